//! Saved text, stored once by its hash.

use std::sync::Arc;

use readback_types::{Error, Origin, Result, Source, SourceId};
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteConnection};

use crate::Store;
use crate::column::{Columns, storage_error, to_json};
use crate::writer::{Batch, insert};

/// A list of origins, written out once for the many rows that share it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Origins(pub(crate) Arc<String>);

impl Origins {
    pub fn new<'a>(origins: impl IntoIterator<Item = &'a Origin>) -> Self {
        Self(Arc::new(to_json(&Vec::from_iter(origins))))
    }
}

impl Store {
    /// Text that is already saved gains any origins that it lacked.
    pub fn queue_source(&self, source: &Source, origins: &Origins) {
        self.writer.queue(source.text.len(), |batch| {
            batch.sources.insert((source.id, origins.clone()), source.clone());
        });
    }

    pub async fn source(&self, id: SourceId) -> Result<(Source, Vec<Origin>)> {
        sqlx::query("SELECT origins, text FROM sources WHERE id = ?")
            .bind(id.to_string())
            .try_map(|row: SqliteRow| {
                Ok((
                    Source { id, file: None, document: Arc::new(row.try_get::<String, _>("text")?.into()) },
                    row.json("origins")?,
                ))
            })
            .fetch_optional(self.reader().await)
            .await
            .map_err(storage_error)?
            .ok_or_else(|| Error::not_found(format!("There is no {id}. Its session may have been deleted.")))
    }

    /// Without loading its text.
    pub async fn source_origins(&self, id: SourceId) -> Result<Vec<Origin>> {
        let select = sqlx::query("SELECT origins FROM sources WHERE id = ?").bind(id.to_string());
        let origins = select.try_map(|row: SqliteRow| row.json("origins")).fetch_optional(self.reader().await);
        origins.await.map(Option::unwrap_or_default).map_err(storage_error)
    }

    pub fn queue_last_result(&self, tool: String, source: SourceId) {
        self.writer.queue(0, |batch| {
            batch.last_results.insert(tool, source);
        });
    }

    /// Each tool that has been called, with its latest result.
    pub async fn last_results(&self) -> Result<Vec<(String, SourceId)>> {
        sqlx::query("SELECT tool, source FROM last_results JOIN sources ON sources.id = source")
            .try_map(|row: SqliteRow| Ok((row.try_get("tool")?, row.named("source")?)))
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }
}

pub(crate) async fn write(connection: &mut SqliteConnection, batch: &Batch) -> sqlx::Result<()> {
    let merge_origins = " ON CONFLICT (id) DO UPDATE SET origins = (
            SELECT json_group_array(json(value)) FROM (
                SELECT value FROM json_each(sources.origins) UNION SELECT value FROM json_each(excluded.origins)))
        WHERE sources.origins != excluded.origins
            AND EXISTS (SELECT value FROM json_each(excluded.origins) EXCEPT SELECT value FROM json_each(sources.origins))";
    let sources = batch.sources.iter();
    let head = "INSERT INTO sources (id, origins, text) ";
    insert(connection, (head, merge_origins), sources, |mut row, ((id, origins), source)| {
        row.push_bind(id.to_string()).push_bind(origins.0.clone()).push_bind(source.text.clone());
    })
    .await?;
    let head = "REPLACE INTO last_results (tool, source) ";
    insert(connection, (head, ""), batch.last_results.iter(), |mut row, (tool, source)| {
        row.push_bind(tool).push_bind(source.to_string());
    })
    .await
}
