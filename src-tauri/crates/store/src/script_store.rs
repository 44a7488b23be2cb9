//! The values that scripts keep with `store`.

use std::collections::BTreeMap;

use readback_types::{MessageId, Origin, Result, RunId, SessionId};
use serde::{Deserialize, Serialize};
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteConnection};

use crate::column::{Columns, storage_error};
use crate::writer::{Batch, insert};
use crate::{Origins, RunSetup, RunSummary, Store};

/// Whose values a run sees.
#[derive(Clone, Debug)]
pub enum StoreScope {
    /// Those written on the branch that ends at the message.
    Branch(SessionId, Option<MessageId>),
    Script(String),
}

impl StoreScope {
    pub fn of(run: &RunSummary, setup: &RunSetup) -> Self {
        match &setup.script_name {
            Some(name) => Self::Script(name.clone()),
            None => Self::Branch(run.session.clone(), run.message.clone()),
        }
    }

    pub(crate) fn key(&self) -> String {
        match self {
            Self::Branch(session, _) => session.to_string(),
            Self::Script(name) => format!("script:{name}"),
        }
    }

    fn message(&self) -> Option<&str> {
        match self {
            Self::Branch(_, message) => message.as_ref().map(MessageId::as_str),
            Self::Script(_) => None,
        }
    }
}

/// The row and the size of each key's value, at one moment.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StoreSnapshot(BTreeMap<String, (i64, usize)>);

impl StoreSnapshot {
    /// The bytes that the store would hold after `writes`, which name each key once.
    pub fn bytes_after(&self, writes: &[(String, Option<String>)]) -> usize {
        let held: usize = self.0.values().map(|(_, bytes)| bytes).sum();
        let replaced: usize = writes.iter().filter_map(|(key, _)| Some(self.0.get(key)?.1)).sum();
        let written: usize = writes.iter().filter_map(|(_, value)| Some(value.as_ref()?.len())).sum();
        held + written - replaced
    }
}

/// What one successful run stored. It replaces the writes of the other runs with its root.
pub struct StoreWrites {
    pub scope: StoreScope,
    pub run: RunId,
    pub root: RunId,
    pub position: i64,
    pub origins: Origins,
    /// JSON, or `None` to delete the key.
    pub values: Vec<(String, Option<String>)>,
}

impl Store {
    pub fn queue_store_writes(&self, writes: StoreWrites) {
        self.writer.queue(0, |batch| batch.store_writes.push(writes));
    }

    pub async fn store_snapshot(&self, scope: &StoreScope) -> Result<StoreSnapshot> {
        let select =
            "WITH RECURSIVE branch (id) AS (SELECT ?2 UNION ALL SELECT parent FROM messages JOIN branch USING (id))
                      SELECT key, id, octet_length(value) FROM store_values
                      WHERE scope = ?1 AND current AND (message IS NULL OR message IN branch) ORDER BY position, id";
        let select = sqlx::query_as(select).bind(scope.key()).bind(scope.message());
        let writes: Vec<(String, i64, Option<u32>)> =
            select.fetch_all(self.reader().await).await.map_err(storage_error)?;
        let mut snapshot = StoreSnapshot::default();
        for (key, row, bytes) in writes {
            match bytes {
                Some(bytes) => snapshot.0.insert(key, (row, bytes as usize)),
                None => snapshot.0.remove(&key),
            };
        }
        Ok(snapshot)
    }

    /// A value's JSON, and the origins that its writer had seen.
    pub async fn stored_value(&self, snapshot: &StoreSnapshot, key: &str) -> Result<Option<(String, Vec<Origin>)>> {
        let Some((row, _)) = snapshot.0.get(key) else { return Ok(None) };
        sqlx::query("SELECT value, origins FROM store_values WHERE id = ?")
            .bind(row)
            .try_map(|row: SqliteRow| Ok((row.try_get("value")?, row.json("origins")?)))
            .fetch_optional(self.reader().await)
            .await
            .map_err(storage_error)
    }

    /// The JSON that a run stored under each key, or `None` where it deleted one.
    pub async fn values_stored_by(&self, scope: &StoreScope, run: &RunId) -> Result<Vec<(String, Option<String>)>> {
        let select = sqlx::query_as("SELECT key, value FROM store_values WHERE scope = ? AND run = ? ORDER BY id");
        select.bind(scope.key()).bind(run.as_str()).fetch_all(self.reader().await).await.map_err(storage_error)
    }
}

pub(crate) async fn write(connection: &mut SqliteConnection, batch: &Batch) -> sqlx::Result<()> {
    for writes in &batch.store_writes {
        let scope = writes.scope.key();
        let retire = sqlx::query("UPDATE store_values SET current = 0 WHERE scope = ? AND position = ? AND root = ?");
        retire.bind(&scope).bind(writes.position).bind(writes.root.as_str()).execute(&mut *connection).await?;
        let head = "INSERT INTO store_values (scope, run, root, position, message, current, key, origins, value) ";
        insert(connection, (head, ""), writes.values.iter(), |mut row, (key, value)| {
            row.push_bind(&scope)
                .push_bind(writes.run.as_str())
                .push_bind(writes.root.as_str())
                .push_bind(writes.position)
                .push_bind(writes.scope.message())
                .push_bind(true)
                .push_bind(key)
                .push_bind(writes.origins.0.clone())
                .push_bind(value.as_deref());
        })
        .await?;
    }
    Ok(())
}
