//! Sources and their files, each stored once by its hash.

use std::sync::Arc;

use readback_types::{Document, Error, FileId, Origin, Result, SessionId, Source, SourceFile, SourceId};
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

/// Reads `text` and the columns of `source_files`, from outer joins.
pub(crate) fn source_from(id: SourceId, row: &SqliteRow) -> sqlx::Result<Option<Source>> {
    let Some(text) = row.try_get::<Option<String>, _>("text")? else { return Ok(None) };
    let (mut document, mut file) = (Document::from(text), None);
    if let Some(id) = row.named("file")? {
        let (name, is_read) = (row.try_get("file_name")?, row.try_get("is_read")?);
        file = Some(Arc::new(SourceFile { id, name, is_read, bytes: None, terms: None }));
        document.gaps = row.json("gaps")?;
        document.layout = row.json::<Option<_>>("layout")?.unwrap_or_default();
    }
    Ok(Some(Source { id, document: Arc::new(document), file }))
}

fn no_such_source(id: SourceId) -> Error {
    Error::not_found(format!("There is no {id}. Its session may have been deleted."))
}

impl Store {
    /// Text that is already saved gains any origins that it lacked.
    pub fn queue_source(&self, source: &Source, origins: &Origins) {
        let file_bytes = source.file.as_ref().and_then(|file| file.bytes.as_ref()).map_or(0, |bytes| bytes.len());
        self.writer.queue(source.text.len() + file_bytes, |batch| {
            batch.sources.insert((source.id, origins.clone()), source.clone());
        });
    }

    pub async fn source(&self, id: SourceId) -> Result<(Source, Vec<Origin>)> {
        let select = "SELECT origins, text, file, name AS file_name, is_read, gaps, layout
            FROM sources LEFT JOIN source_files ON source = id WHERE id = ?";
        sqlx::query(select)
            .bind(id.to_string())
            .try_map(|row: SqliteRow| Ok(source_from(id, &row)?.zip(row.json("origins")?)))
            .fetch_optional(self.reader().await)
            .await
            .map_err(storage_error)?
            .flatten()
            .ok_or_else(|| no_such_source(id))
    }

    pub async fn session_has_source(&self, session: &SessionId, id: SourceId) -> Result<bool> {
        let select =
            sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM session_sources WHERE session = ? AND source = ?)");
        select.bind(session.as_str()).bind(id.to_string()).fetch_one(self.reader().await).await.map_err(storage_error)
    }

    /// The source that a file gave when it was last parsed, and the terms of that.
    pub async fn parsed_file(&self, file: FileId) -> Result<Option<(String, Source)>> {
        let select = "SELECT terms, source, text, parsed_files.file, name AS file_name, is_read, gaps, layout
            FROM parsed_files JOIN source_files USING (source) JOIN sources ON id = source WHERE parsed_files.file = ?";
        let parsed = |row: SqliteRow| Ok(Some(row.try_get("terms")?).zip(source_from(row.named("source")?, &row)?));
        let found = sqlx::query(select).bind(file.to_string()).try_map(parsed).fetch_optional(&self.readers);
        found.await.map(Option::flatten).map_err(storage_error)
    }

    /// Without loading its layout.
    pub async fn source_text(&self, id: SourceId) -> Result<String> {
        let select = sqlx::query_scalar("SELECT text FROM sources WHERE id = ?").bind(id.to_string());
        select.fetch_optional(self.reader().await).await.map_err(storage_error)?.ok_or_else(|| no_such_source(id))
    }

    /// Whether it was read from a file, and so may have pages and gaps.
    pub async fn was_read_from_file(&self, id: SourceId) -> Result<bool> {
        let select = sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM source_files WHERE source = ? AND is_read)");
        select.bind(id.to_string()).fetch_one(self.reader().await).await.map_err(storage_error)
    }

    pub async fn file_bytes(&self, id: FileId) -> Result<Vec<u8>> {
        let select = sqlx::query_scalar("SELECT bytes FROM files WHERE id = ?").bind(id.to_string());
        let bytes = select.fetch_optional(self.reader().await).await.map_err(storage_error)?;
        bytes.ok_or_else(|| Error::not_found("The file is not in the record. Its session may have been deleted."))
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
    write_files(connection, batch).await?;
    let head = "REPLACE INTO last_results (tool, source) ";
    insert(connection, (head, ""), batch.last_results.iter(), |mut row, (tool, source)| {
        row.push_bind(tool).push_bind(source.to_string());
    })
    .await
}

async fn write_files(connection: &mut SqliteConnection, batch: &Batch) -> sqlx::Result<()> {
    let files = Vec::from_iter(batch.sources.values().filter_map(|source| Some((source, source.file.as_deref()?))));
    let parsed =
        Vec::from_iter(files.iter().filter_map(|(source, file)| Some((source, file.id, file.terms.as_ref()?))));
    let head = "REPLACE INTO parsed_files (file, source, terms) ";
    insert(connection, (head, ""), parsed.into_iter(), |mut row, (source, file, terms)| {
        row.push_bind(file.to_string()).push_bind(source.id.to_string()).push_bind(terms);
    })
    .await?;
    let (parsed, others): (Vec<_>, Vec<_>) = files.iter().partition(|(_, file)| file.terms.is_some());
    let head = "INSERT OR IGNORE INTO source_files (source, file, name, is_read, gaps, layout) ";
    // A newer parser may find other cells in the same text, which is the same source.
    let relaid = " ON CONFLICT (source) DO UPDATE SET layout = excluded.layout WHERE layout != excluded.layout";
    for (rows, tail) in [(parsed, relaid), (others, "")] {
        insert(connection, (head, tail), rows.into_iter(), |mut row, &(source, file): &(&Source, &SourceFile)| {
            row.push_bind(source.id.to_string())
                .push_bind(file.id.to_string())
                .push_bind(&file.name)
                .push_bind(file.is_read)
                .push_bind(to_json(&source.gaps))
                .push_bind(to_json(&file.is_read.then_some(&source.layout)));
        })
        .await?;
    }
    let bytes = Vec::from_iter(files.iter().filter_map(|(_, file)| Some((file.id, file.bytes.clone()?))));
    insert(connection, ("INSERT OR IGNORE INTO files (id, bytes) ", ""), bytes.into_iter(), |mut row, (id, bytes)| {
        row.push_bind(id.to_string()).push_bind(bytes);
    })
    .await
}
