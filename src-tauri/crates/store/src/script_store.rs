//! The values that scripts keep with `store`.

use std::collections::{BTreeMap, HashSet};

use readback_types::{Error, ErrorCode, MessageId, Origin, Result, RunId, SessionId};
use serde::{Deserialize, Serialize};
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Row, SqliteConnection};

use crate::column::{Columns, storage_error, to_json};
use crate::writer::{Batch, insert};
use crate::{Origins, RunSetup, RunSummary, Store};

/// The replaced values that a session or saved script keeps for replays, beside those that its last run replaced.
const OLD_VALUES_MIB: usize = 8;

/// The rows of the scope `?1` that the branch ending at `?2` sees.
const IN_SCOPE: &str = "scope = ?1 AND (message IS NULL OR message IN (
    WITH RECURSIVE branch (id) AS (SELECT ?2 UNION ALL SELECT parent FROM messages JOIN branch USING (id))
    SELECT id FROM branch))";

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

    /// The same for all branches of a session.
    pub fn key(&self) -> String {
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

/// A store as it was at one moment.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum StoreSnapshot {
    /// The version of all stores, and a row of this one by which to tell whether it has since been deleted.
    Version(i64, Option<i64>),
    /// Format 1 listed each key's row and size.
    Rows(BTreeMap<String, (i64, usize)>),
}

impl Default for StoreSnapshot {
    fn default() -> Self {
        Self::Version(0, None)
    }
}

impl StoreSnapshot {
    fn version(&self) -> i64 {
        match self {
            Self::Version(version, _) => *version,
            Self::Rows(rows) => rows.values().map(|(row, _)| *row).max().unwrap_or(0),
        }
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
        let select = "SELECT ifnull((SELECT seq FROM sqlite_sequence WHERE name = 'store_values'), 0),
                             (SELECT id FROM store_values WHERE scope = ? LIMIT 1)";
        let select = sqlx::query_as(select).bind(scope.key()).fetch_one(self.reader().await);
        select.await.map(|(version, row)| StoreSnapshot::Version(version, row)).map_err(storage_error)
    }

    /// A value's JSON, and the origins that its writer had seen. One that is no longer kept is an error.
    pub async fn stored_value(
        &self,
        scope: &StoreScope,
        snapshot: &StoreSnapshot,
        key: &str,
    ) -> Result<Option<(String, Vec<Origin>)>> {
        let (seen, bound, witness) = match snapshot {
            StoreSnapshot::Version(version, row) => ("id <= ?4 AND (current OR retired_by > ?4)", *version, *row),
            StoreSnapshot::Rows(rows) => match rows.get(key) {
                Some((row, _)) => ("id = ?4", *row, Some(*row)),
                None => return Ok(None),
            },
        };
        let select = format!(
            "SELECT value, origins, dropped FROM store_values WHERE {IN_SCOPE} AND key = ?3 AND {seen}
             ORDER BY position DESC, id DESC LIMIT 1"
        );
        let select = sqlx::query(AssertSqlSafe(select)).bind(scope.key()).bind(scope.message()).bind(key).bind(bound);
        let select = select.try_map(|row: SqliteRow| {
            Ok((row.try_get::<Option<String>, _>("value")?, row.json("origins")?, row.try_get::<bool, _>("dropped")?))
        });
        let gone = |why: &str| {
            let message =
                format!("The value that load(\"{key}\") had at this point is no longer kept: {why}. Start a new run.");
            Err(Error::new(ErrorCode::NotFound, message))
        };
        match select.fetch_optional(self.reader().await).await.map_err(storage_error)? {
            Some((_, _, true)) => gone(&format!("a store keeps {OLD_VALUES_MIB} MiB of old values")),
            Some((value, origins, false)) => Ok(value.map(|value| (value, origins))),
            None if witness.is_none() => Ok(None),
            None => {
                let exists = sqlx::query_scalar::<_, bool>("SELECT ? IN (SELECT id FROM store_values)").bind(witness);
                let exists = exists.fetch_one(self.reader().await).await.map_err(storage_error)?;
                if exists { Ok(None) } else { gone("its saved script was deleted") }
            }
        }
    }

    /// One of `keys` that a run has written since the snapshot, if there is any.
    pub async fn stored_since(
        &self,
        scope: &StoreScope,
        snapshot: &StoreSnapshot,
        keys: &[&str],
    ) -> Result<Option<String>> {
        let select = "SELECT key FROM store_values
                      WHERE scope = ? AND key IN (SELECT value FROM json_each(?)) AND id > ? AND current LIMIT 1";
        let select = sqlx::query_scalar(select).bind(scope.key()).bind(to_json(&keys)).bind(snapshot.version());
        select.fetch_optional(self.reader().await).await.map_err(storage_error)
    }

    /// The bytes that the store would hold after `writes`, which name each key once.
    pub async fn store_bytes_after(&self, scope: &StoreScope, writes: &[(String, Option<String>)]) -> Result<usize> {
        let mut connection = self.reader().await.acquire().await.map_err(storage_error)?;
        let mut held = values_in_use(&mut connection, &scope.key(), scope.message()).await.map_err(storage_error)?;
        for (key, _) in writes {
            held.remove(key);
        }
        let written = writes.iter().filter_map(|(_, value)| Some(value.as_ref()?.len()));
        Ok(held.values().map(|(_, bytes)| *bytes).chain(written).sum())
    }

    /// The JSON that a run stored under each key, or `None` where it deleted one.
    pub async fn values_stored_by(&self, scope: &StoreScope, run: &RunId) -> Result<Vec<(String, Option<String>)>> {
        let select = sqlx::query_as(
            "SELECT key, value FROM store_values WHERE scope = ? AND run = ? AND NOT dropped ORDER BY id",
        );
        select.bind(scope.key()).bind(run.as_str()).fetch_all(self.reader().await).await.map_err(storage_error)
    }
}

/// The row and the size of each key's value, on the branch that ends at `message`.
async fn values_in_use(
    connection: &mut SqliteConnection,
    scope: &str,
    message: Option<&str>,
) -> sqlx::Result<BTreeMap<String, (i64, usize)>> {
    let select = format!(
        "SELECT key, id, ifnull(octet_length(value), 0) FROM store_values WHERE {IN_SCOPE} AND current ORDER BY position, id"
    );
    let select = sqlx::query_as(AssertSqlSafe(select)).bind(scope).bind(message);
    let writes: Vec<(String, i64, u32)> = select.fetch_all(connection).await?;
    let mut newest = BTreeMap::new();
    newest.extend(writes.into_iter().map(|(key, row, bytes)| (key, (row, bytes as usize))));
    Ok(newest)
}

/// Drops the oldest of the values that no branch sees any more.
async fn drop_old_values(connection: &mut SqliteConnection, writes: &StoreWrites) -> sqlx::Result<()> {
    let scope = writes.scope.key();
    let select = "SELECT id, key, current, octet_length(value) FROM store_values
                  WHERE scope = ? AND octet_length(value) ORDER BY id DESC";
    let mut rows: Vec<(i64, String, bool, u32)> =
        sqlx::query_as(select).bind(&scope).fetch_all(&mut *connection).await?;
    let mut room = OLD_VALUES_MIB << 20;
    if rows.iter().map(|(.., bytes)| *bytes as usize).sum::<usize>() <= room {
        return Ok(());
    }
    let leaves = "SELECT id FROM messages AS leaf WHERE session = ?1 AND NOT queued
                  AND NOT EXISTS (SELECT 1 FROM messages WHERE session = ?1 AND parent = leaf.id)";
    let leaves: Vec<String> = sqlx::query_scalar(leaves).bind(&scope).fetch_all(&mut *connection).await?;
    let ends = Vec::from_iter(leaves.iter().map(|leaf| Some(leaf.as_str())).chain([writes.scope.message()]));
    for end in ends {
        let in_use = values_in_use(connection, &scope, end).await?;
        rows.retain(|(row, key, ..)| in_use.get(key).is_none_or(|(used, _)| used != row));
    }
    let mut just_replaced: HashSet<&String> = writes.values.iter().map(|(key, _)| key).collect();
    let mut dropped = Vec::new();
    for (row, key, is_current, bytes) in &rows {
        let is_needed = *is_current && just_replaced.remove(key);
        if !is_needed && *bytes as usize > room {
            dropped.push(*row);
        }
        room = room.saturating_sub(*bytes as usize);
    }
    let update = "UPDATE store_values SET value = NULL, origins = '[]', dropped = 1
                  WHERE id IN (SELECT listed.value FROM json_each(?) AS listed);
                  PRAGMA incremental_vacuum";
    sqlx::query(update).bind(to_json(&dropped)).execute(connection).await.map(drop)
}

pub(crate) async fn write(connection: &mut SqliteConnection, batch: &Batch) -> sqlx::Result<()> {
    for writes in &batch.store_writes {
        let scope = writes.scope.key();
        let retire = sqlx::query(
            "UPDATE sqlite_sequence SET seq = seq + 1 WHERE name = 'store_values';
             UPDATE store_values SET current = 0, retired_by = (SELECT seq FROM sqlite_sequence WHERE name = 'store_values')
             WHERE scope = ? AND position = ? AND root = ? AND current",
        );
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
        drop_old_values(connection, writes).await?;
    }
    Ok(())
}
