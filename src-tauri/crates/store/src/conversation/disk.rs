//! The space that sessions and saved scripts take, and what goes with a deleted session.

use readback_types::{Result, SessionId};
use serde::Serialize;
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteConnection};
use ts_rs::TS;

use crate::Store;
use crate::column::{Columns, storage_error};
use crate::erase::{Bulk, Erasable, STORE_VALUES};

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SessionDiskUse {
    pub id: SessionId,
    /// The row is no session's, but that of the `store` of the saved script `title`. Its id is `script:NAME`.
    pub is_script: bool,
    /// The session is that of the collection `title`.
    pub is_collection: bool,
    pub title: String,
    pub updated_at: i64,
    /// About what deleting it frees.
    pub bytes: u64,
    /// Its sources that other sessions use too.
    pub shared_bytes: u64,
}

impl Store {
    /// The largest first.
    pub async fn session_disk_use(&self) -> Result<Vec<SessionDiskUse>> {
        // `total` skips NULLs, and `octet_length` needs only a row's header.
        let select = "WITH sizes (session, own, shared) AS (
                SELECT session, total(octet_length(body)) + total(octet_length(brief)) + total(octet_length(replay))
                    + total(octet_length(c0)), 0
                FROM messages LEFT JOIN message_search_content AS searched ON searched.id = number GROUP BY session
                UNION ALL SELECT session,
                    total(octet_length(setup) + octet_length(output)) + total(octet_length(value)), 0
                FROM runs GROUP BY session
                UNION ALL SELECT session, total(?1 + octet_length(arguments)) + total(octet_length(result))
                    + total(octet_length(judged)), 0
                FROM runs JOIN calls ON calls.run = runs.id GROUP BY session
                UNION ALL SELECT session, total(?1 + octet_length(spec) + octet_length(judged)), 0
                FROM readings JOIN fields ON fields.reading = readings.id GROUP BY session
                UNION ALL SELECT scope, total(octet_length(value)), 0 FROM store_values GROUP BY scope
                UNION ALL SELECT session, size * (users = 1), size * (users > 1) FROM (
                    SELECT session, count(*) OVER (PARTITION BY source) AS users,
                        octet_length(text) + ifnull(octet_length(layout), 0) + (SELECT total(?2 + octet_length(answer))
                            FROM kept_answers WHERE kept_answers.source = sources.id) AS size
                    FROM (SELECT DISTINCT * FROM session_sources) LEFT JOIN source_files USING (source)
                    JOIN sources ON sources.id = source
                    UNION ALL SELECT session, count(*) OVER (PARTITION BY file), octet_length(bytes)
                    FROM (SELECT DISTINCT session, file FROM session_sources JOIN source_files USING (source))
                    JOIN files ON files.id = file))
            SELECT id, 0 AS is_script, id IN (SELECT id FROM collections) AS is_collection, title,
                updated_at, CAST(ifnull(own, 0) AS INTEGER) AS bytes,
                CAST(ifnull(shared, 0) AS INTEGER) AS shared_bytes
            FROM sessions LEFT JOIN (SELECT session, total(own) AS own, total(shared) AS shared FROM sizes GROUP BY session)
                ON session = id
            UNION ALL SELECT scope, 1, 0, substr(scope, length('script:') + 1), max(position) / 1000,
                CAST(total(octet_length(value)) + ?1 * count(*) AS INTEGER), 0
            FROM store_values WHERE scope GLOB 'script:*' GROUP BY scope
            ORDER BY bytes DESC";
        /// A row's ids, numbers and index entries.
        const ROW_BYTES: u32 = 150;
        sqlx::query(select)
            .bind(ROW_BYTES)
            .bind(crate::kept::ROW_BYTES as u32)
            .try_map(|row: SqliteRow| {
                Ok(SessionDiskUse {
                    id: row.named("id")?,
                    is_script: row.try_get("is_script")?,
                    is_collection: row.try_get("is_collection")?,
                    title: row.try_get("title")?,
                    updated_at: row.try_get("updated_at")?,
                    bytes: row.try_get("bytes")?,
                    shared_bytes: row.try_get("shared_bytes")?,
                })
            })
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }

    /// Also erases the sources that no other session uses, with their files and reviews, and gives the space back.
    pub async fn delete_session(&self, id: &SessionId) -> Result<()> {
        self.hand_over_to_collections(id).await?;
        self.erase(id).await.map(drop)
    }
}

const ERASE_SOURCES: &str = "DELETE FROM sources WHERE id IN (SELECT value FROM json_each(?1));
    DELETE FROM reviews WHERE source NOT IN (SELECT id FROM sources)
        AND NOT EXISTS (SELECT 1 FROM readings WHERE document = reviews.document);
    DELETE FROM former_files WHERE document NOT IN (SELECT document FROM reviews);
    DELETE FROM last_results WHERE source IN (SELECT value FROM json_each(?1))";

impl Erasable for SessionId {
    const BULK: &'static [Bulk] = &[
        STORE_VALUES,
        Bulk {
            select: "SELECT json_group_array(source) FROM (SELECT source FROM session_sources WHERE session = ?1
                         EXCEPT SELECT source FROM session_sources WHERE session != ?1)",
            delete: ERASE_SOURCES,
        },
        Bulk {
            select: "SELECT json_group_array(calls.rowid) FROM runs JOIN calls ON run = runs.id WHERE session = ?1",
            delete: "DELETE FROM calls WHERE rowid IN (SELECT value FROM json_each(?1))",
        },
        Bulk {
            select: "SELECT json_group_array(id) FROM readings WHERE session = ?1",
            delete: "DELETE FROM readings WHERE id IN (SELECT value FROM json_each(?1))",
        },
        Bulk {
            select: "SELECT json_group_array(id) FROM runs WHERE session = ?1",
            delete: "DELETE FROM runs WHERE id IN (SELECT value FROM json_each(?1))",
        },
        Bulk {
            select: "SELECT json_group_array(number) FROM messages WHERE session = ?1",
            delete: "DELETE FROM message_search WHERE rowid IN (SELECT value FROM json_each(?1));
                     DELETE FROM messages WHERE number IN (SELECT value FROM json_each(?1))",
        },
    ];

    fn owner(&self) -> String {
        self.to_string()
    }

    async fn delete(&self, connection: &mut SqliteConnection) -> sqlx::Result<bool> {
        let used = "SELECT json_group_array(DISTINCT source) FROM session_sources WHERE session = ?";
        let used: String = sqlx::query_scalar(used).bind(self.as_str()).fetch_one(&mut *connection).await?;
        let delete = sqlx::query("DELETE FROM sessions WHERE id = ?").bind(self.as_str());
        let existed = delete.execute(&mut *connection).await?.rows_affected() > 0;
        erase_unused(connection, &used).await.map(|()| existed)
    }
}

/// Erases those of `sources`, a JSON array, that no session uses any more.
pub(super) async fn erase_unused(connection: &mut SqliteConnection, sources: &str) -> sqlx::Result<()> {
    let unused = "SELECT json_group_array(value) FROM (SELECT value FROM json_each(?) EXCEPT SELECT source FROM session_sources)";
    let unused: String = sqlx::query_scalar(unused).bind(sources).fetch_one(&mut *connection).await?;
    sqlx::query(ERASE_SOURCES).bind(unused).execute(connection).await.map(drop)
}
