//! Collections. Each has a session of its own, so its runs, sources and reviews are kept and erased as any session's.

mod rows;

use std::path::PathBuf;

use readback_types::{Error, ErrorCode, Origin, Result, SessionId, now_ms};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Row};
use ts_rs::TS;

pub(crate) use self::rows::write;
pub use self::rows::{CellSet, CollectionRow, FolderChanges, KnownFile, RowFiling, RowId, RowTarget};
use crate::column::{Columns, storage_error, to_json};
use crate::{Durability, Store};

const SELECT: &str = "SELECT id, name, definition, checked_at, problem FROM collections";

/// `D` says what it reads, and from where.
#[derive(Clone, Debug, PartialEq)]
pub struct Collection<D> {
    /// Also that of its session.
    pub id: SessionId,
    pub name: String,
    pub definition: D,
    /// When an update last ended.
    pub checked_at: Option<i64>,
    /// Why that update fell short.
    pub problem: Option<String>,
}

/// A collection's new name and definition, and what of its table they outdate.
pub struct CollectionChange<D> {
    pub name: String,
    pub definition: D,
    /// The fields whose cells leave the table.
    pub outdated: Vec<String>,
    /// Its files must be looked at afresh, as in another folder.
    pub forgets_files: bool,
}

#[derive(Clone, Debug, Default, Serialize, TS, sqlx::FromRow)]
pub struct CollectionTally {
    pub rows: u32,
    pub removed: u32,
    pub unreadable: u32,
}

fn collection_from<D: DeserializeOwned>(row: SqliteRow) -> sqlx::Result<Collection<D>> {
    Ok(Collection {
        id: row.named("id")?,
        name: row.try_get("name")?,
        definition: row.json("definition")?,
        checked_at: row.try_get("checked_at")?,
        problem: row.try_get("problem")?,
    })
}

impl Store {
    pub async fn collections<D: DeserializeOwned + Send + Unpin>(&self) -> Result<Vec<Collection<D>>> {
        let select = sqlx::query(AssertSqlSafe(format!("{SELECT} ORDER BY name COLLATE NOCASE")));
        select.try_map(collection_from).fetch_all(self.reader().await).await.map_err(storage_error)
    }

    /// The name and folder of the collection that owns this session, if one does.
    pub async fn collection_of(&self, session: &SessionId) -> Result<Option<(String, Option<PathBuf>)>> {
        let select = sqlx::query("SELECT name, definition ->> 'folder' AS folder FROM collections WHERE id = ?");
        let select = select.bind(session.as_str());
        let select = select.try_map(|row: SqliteRow| Ok((row.try_get("name")?, row.named("folder")?)));
        select.fetch_optional(self.reader().await).await.map_err(storage_error)
    }

    /// Makes or changes the collection `name`. No other process writes between what `change` sees and what it gives.
    pub async fn change_collection<D: Serialize + DeserializeOwned + Send + Unpin>(
        &self,
        name: &str,
        change: impl FnOnce(Option<D>) -> Result<CollectionChange<D>> + Send,
    ) -> Result<SessionId> {
        let mut transaction = self.begin(Durability::Disk).await?;
        let select = sqlx::query(AssertSqlSafe(format!("{SELECT} WHERE name = ?"))).bind(name);
        let found = select.try_map(collection_from).fetch_optional(&mut *transaction).await.map_err(storage_error)?;
        let (id, before) = found.map_or_else(|| (SessionId::generate(), None), |it| (it.id, Some(it.definition)));
        let CollectionChange { name, definition, outdated, forgets_files } = change(before)?;
        let write = "INSERT INTO collections (id, name, definition) VALUES (?1, ?2, ?3)
                ON CONFLICT (id) DO UPDATE SET name = ?2, definition = ?3;
            INSERT INTO sessions (id, title, created_at, updated_at) VALUES (?1, ?2, ?4, ?4)
                ON CONFLICT (id) DO UPDATE SET title = ?2;
            DELETE FROM collection_cells WHERE ?5 != '[]' AND name IN (SELECT value FROM json_each(?5))
                AND row IN (SELECT id FROM collection_rows WHERE collection = ?1);
            DELETE FROM collection_files WHERE ?6 AND collection = ?1";
        let write = sqlx::query(write).bind(id.as_str()).bind(&name).bind(to_json(&definition)).bind(now_ms());
        match write.bind(to_json(&outdated)).bind(forgets_files).execute(&mut *transaction).await {
            Err(sqlx::Error::Database(cause)) if cause.is_unique_violation() => {
                return Err(Error::new(ErrorCode::Conflict, format!("Another collection is named \"{name}\".")));
            }
            written => written.map_err(storage_error)?,
        };
        transaction.commit().await.map_err(storage_error).map(|()| id)
    }

    pub async fn replace_origin(&self, collection: &SessionId, old: &Origin, new: &Origin) -> Result<()> {
        let write = sqlx::query("UPDATE OR REPLACE session_origins SET origin = ? WHERE session = ? AND origin = ?");
        let write = write.bind(to_json(new)).bind(collection.as_str()).bind(to_json(old));
        let mut transaction = self.begin(Durability::Process).await?;
        write.execute(&mut *transaction).await.map_err(storage_error)?;
        transaction.commit().await.map_err(storage_error)
    }

    pub async fn collection_tally(&self, id: &SessionId) -> Result<CollectionTally> {
        let select = "SELECT count(*) AS rows, count(*) FILTER (WHERE removed) AS removed,
                count(error) FILTER (WHERE NOT removed) AS unreadable
            FROM collection_rows WHERE collection = ?";
        sqlx::query_as(select).bind(id.as_str()).fetch_one(self.reader().await).await.map_err(storage_error)
    }

    /// Moves the readings that a session's scripts gave to collections into those, each under a copy of its run and
    /// its call, whose threshold still binds when it is read again.
    pub(crate) async fn hand_over_to_collections(&self, session: &SessionId) -> Result<()> {
        const HELD: &str = "WITH held AS MATERIALIZED (
            SELECT DISTINCT readings.id AS reading, run, call, collection, run || '-' || collection AS copy
            FROM runs JOIN readings ON run = runs.id JOIN fields ON fields.reading = readings.id
            JOIN collection_cells ON field = fields.id JOIN collection_rows ON collection_rows.id = row
            WHERE runs.session = ?1 AND collection != ?1)";
        // Asked first, since a session must be deletable on a disk with no room for a write.
        let any = sqlx::query_scalar(AssertSqlSafe(format!("{HELD} SELECT EXISTS (SELECT 1 FROM held)")));
        let any: bool = any.bind(session.as_str()).fetch_one(self.reader().await).await.map_err(storage_error)?;
        if !any {
            return Ok(());
        }
        let hand_over = format!(
            "{HELD} INSERT OR IGNORE INTO runs
                 (id, session, kind, title, status, process, root, started_at, ms, tally, setup, output)
             SELECT copy, collection, 'batch', (SELECT name FROM collections WHERE id = collection), 'ok', process,
                 copy, started_at, ms, tally,
                 json_set(setup, '$.script', NULL, '$.scriptName', NULL, '$.inputs', NULL, '$.workspace', NULL), '[]'
             FROM held JOIN runs ON runs.id = run GROUP BY copy;
             {HELD} INSERT OR IGNORE INTO calls
                 (run, id, name, status, has_effect, replayed, start_ms, wait_ms, ms, source, error, arguments)
             SELECT copy, id, name, status, 0, 0, start_ms, wait_ms, ms, source, error, arguments
             FROM held JOIN calls ON calls.run = held.run AND calls.id = held.call;
             {HELD} UPDATE readings SET session = collection, run = copy FROM held WHERE reading = readings.id"
        );
        let mut transaction = self.begin(Durability::Disk).await?;
        let hand_over = sqlx::query(AssertSqlSafe(hand_over)).bind(session.as_str());
        hand_over.execute(&mut *transaction).await.map_err(storage_error)?;
        transaction.commit().await.map_err(storage_error)
    }
}
