//! A collection's rows: filing a reading as one, and following the files of its folder.

use std::collections::HashMap;

use readback_types::{CallId, FieldId, FileId, Result, RunId, SessionId, SourceId, now_ms};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sqlx::SqliteConnection;

use crate::column::{storage_error, to_json};
use crate::writer::Batch;
use crate::{Durability, Store};

pub type RowId = i64;

#[derive(Clone, Debug, Deserialize)]
pub struct CollectionRow {
    pub id: RowId,
    pub label: String,
    pub source: SourceId,
    pub content: FileId,
    /// Why it gave no text.
    pub error: Option<String>,
    /// Its source's, as JSON, if it has any.
    pub gaps: Option<String>,
    pub from_folder: bool,
    pub removed: bool,
    /// The fields that it has a cell for.
    pub names: Vec<String>,
}

/// A row, as the fields that were its cells at some moment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CellSet {
    pub label: String,
    pub error: Option<String>,
    pub removed: bool,
    /// The place in time of the run that wrote it.
    pub position: i64,
    pub fields: Vec<FieldId>,
}

/// A file whose rows are current for as long as it has this stamp.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KnownFile {
    pub path: String,
    pub stamp: String,
    pub labels: Vec<String>,
}

#[derive(Default)]
pub struct FolderChanges {
    /// Rows whose file has another name now, or is back.
    pub moved: Vec<(RowId, String)>,
    pub removed: Vec<RowId>,
    /// The paths that are no longer known.
    pub forgotten: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum RowTarget {
    /// The row with this label is added or replaced. A replay leaves alone what a later run wrote.
    Label { label: String, from_folder: bool, is_replay: bool },
    /// The reading is of this row's own source.
    Row(RowId),
}

/// Makes the reading of a call, if it gave one, part of a collection.
#[derive(Clone, Debug)]
pub struct RowFiling {
    pub collection: SessionId,
    pub target: RowTarget,
    pub run: RunId,
    pub call: CallId,
    /// The run's place in time.
    pub position: i64,
}

/// Sorts "line 9" before "line 10".
fn sort_key(label: &str) -> String {
    let letters = Vec::from_iter(label.to_lowercase().chars());
    let padded = |run: &[char]| {
        let width = if run[0].is_ascii_digit() { 12 } else { 0 };
        format!("{:0>width$}", String::from_iter(run))
    };
    letters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(padded).collect()
}

impl Store {
    /// `select` gives one JSON array, which is much faster than many rows.
    async fn list_of<T: DeserializeOwned>(&self, select: &'static str, collection: &SessionId) -> Result<Vec<T>> {
        let list = sqlx::query_scalar(select).bind(collection.as_str());
        let list: String = list.fetch_one(self.reader().await).await.map_err(storage_error)?;
        serde_json::from_str(&list).map_err(storage_error)
    }

    pub async fn collection_rows(&self, collection: &SessionId) -> Result<Vec<CollectionRow>> {
        let select = "SELECT json_group_array(json_array(id, label, source, content, error,
                (SELECT nullif(gaps, '[]') FROM source_files WHERE source_files.source = collection_rows.source),
                json(iif(from_folder, 'true', 'false')), json(iif(removed, 'true', 'false')),
                json((SELECT json_group_array(name) FROM collection_cells WHERE row = id))))
            FROM collection_rows WHERE collection = ?";
        self.list_of(select, collection).await
    }

    /// In the table's order.
    pub async fn collection_cells(&self, collection: &SessionId) -> Result<Vec<CellSet>> {
        let select = "SELECT json_group_array(json_array(label, error, json(iif(removed, 'true', 'false')), position,
                json((SELECT json_group_array(field) FROM collection_cells WHERE row = id))) ORDER BY sort_key, id)
            FROM collection_rows WHERE collection = ?";
        self.list_of(select, collection).await
    }

    /// By path.
    pub async fn known_files(&self, collection: &SessionId) -> Result<HashMap<String, KnownFile>> {
        let select =
            "SELECT json_group_array(json_array(path, stamp, json(labels))) FROM collection_files WHERE collection = ?";
        let files: Vec<KnownFile> = self.list_of(select, collection).await?;
        Ok(files.into_iter().map(|file| (file.path.clone(), file)).collect())
    }

    /// All or none.
    pub async fn apply_folder_changes(&self, collection: &SessionId, changes: &FolderChanges) -> Result<()> {
        let moved = Vec::from_iter(changes.moved.iter().map(|(row, label)| (row, label, sort_key(label))));
        // Moved rows first give up their labels, which two of them may be swapping.
        let write = "UPDATE collection_rows SET removed = 1
                WHERE id IN (SELECT value FROM json_each(?3) UNION ALL SELECT value ->> 0 FROM json_each(?2));
            UPDATE collection_rows SET removed = 0, label = moved.value ->> 1, sort_key = moved.value ->> 2
                FROM json_each(?2) moved WHERE collection_rows.id = moved.value ->> 0;
            UPDATE readings SET label = cell.label FROM (
                SELECT DISTINCT reading, moved.value ->> 1 AS label FROM json_each(?2) moved
                CROSS JOIN collection_cells ON row = moved.value ->> 0 CROSS JOIN fields ON fields.id = field) cell
                WHERE readings.id = cell.reading;
            DELETE FROM collection_files WHERE collection = ?1 AND path IN (SELECT value FROM json_each(?4))";
        let write = sqlx::query(write).bind(collection.as_str()).bind(to_json(&moved));
        let write = write.bind(to_json(&changes.removed)).bind(to_json(&changes.forgotten));
        let mut transaction = self.begin(Durability::Process).await?;
        write.execute(&mut *transaction).await.map_err(storage_error)?;
        transaction.commit().await.map_err(storage_error)
    }

    pub async fn end_update(&self, collection: &SessionId, known: &[KnownFile], problem: Option<&str>) -> Result<()> {
        let write = "REPLACE INTO collection_files (collection, path, stamp, labels)
                SELECT ?1, value ->> 'path', value ->> 'stamp', value -> 'labels' FROM json_each(?2);
            UPDATE collections SET checked_at = ?3, problem = ?4 WHERE id = ?1";
        let write = sqlx::query(write).bind(collection.as_str()).bind(to_json(&known)).bind(now_ms()).bind(problem);
        let mut transaction = self.begin(Durability::Process).await?;
        write.execute(&mut *transaction).await.map_err(storage_error)?;
        transaction.commit().await.map_err(storage_error)
    }

    /// Its reading must have been queued.
    pub fn queue_row_filing(&self, filing: RowFiling) {
        self.writer.queue(0, |batch| batch.row_filings.push(filing));
    }
}

pub(crate) async fn write(connection: &mut SqliteConnection, batch: &Batch) -> sqlx::Result<()> {
    for filing in &batch.row_filings {
        if let Some(row) = write_row(connection, filing).await? {
            write_cells(connection, filing, row).await?;
        }
    }
    Ok(())
}

/// `None` if the call gave no reading, the collection is gone, or the row is newer.
async fn write_row(connection: &mut SqliteConnection, filing: &RowFiling) -> sqlx::Result<Option<RowId>> {
    let start = |statement: &'static str| sqlx::query_scalar(statement).bind(filing.run.as_str()).bind(filing.call);
    let write = match &filing.target {
        RowTarget::Row(row) => start(
            "UPDATE collection_rows SET source = r.source, error = r.error
             FROM readings r WHERE run = ?1 AND call = ?2 AND collection_rows.id = ?3 RETURNING collection_rows.id",
        )
        .bind(*row),
        RowTarget::Label { label, from_folder, is_replay } => start(
            "INSERT INTO collection_rows (collection, label, sort_key, source, content, error, from_folder, position)
             SELECT ?3, ?4, ?5, r.source, ifnull(file, r.source), error, ?6, ?7
             FROM readings r LEFT JOIN source_files USING (source)
             WHERE run = ?1 AND call = ?2 AND ?3 IN (SELECT id FROM collections)
             ON CONFLICT (collection, label) WHERE NOT removed DO UPDATE SET source = excluded.source,
                 content = excluded.content, error = excluded.error, from_folder = ?6, position = ?7
                 WHERE NOT ?8 OR position <= ?7
             RETURNING id",
        )
        .bind(filing.collection.as_str())
        .bind(label.as_str())
        .bind(sort_key(label))
        .bind(*from_folder)
        .bind(filing.position)
        .bind(*is_replay),
    };
    Ok(write.fetch_all(connection).await?.pop())
}

async fn write_cells(connection: &mut SqliteConnection, filing: &RowFiling, row: RowId) -> sqlx::Result<()> {
    // What a script brings is bound by its origins wherever the collection's rows go.
    let write = "DELETE FROM collection_cells WHERE row = ?3 AND name IN (
            SELECT name FROM readings JOIN fields ON reading = readings.id WHERE run = ?1 AND call = ?2);
        INSERT INTO collection_cells (row, name, field)
            SELECT ?3, name, fields.id FROM readings JOIN fields ON reading = readings.id WHERE run = ?1 AND call = ?2;
        INSERT OR IGNORE INTO session_origins (session, origin)
            SELECT ?4, origin.value FROM readings JOIN sources ON sources.id = source, json_each(origins) origin
            WHERE run = ?1 AND call = ?2 AND session != ?4";
    let write = sqlx::query(write).bind(filing.run.as_str()).bind(filing.call).bind(row);
    write.bind(filing.collection.as_str()).execute(connection).await.map(drop)
}

#[cfg(test)]
mod tests {
    #[test]
    fn labels_sort_by_their_numbers_and_whatever_their_case() {
        let mut labels = ["b.csv:10", "B.csv:9", "a2", "a"];
        labels.sort_by_key(|label| super::sort_key(label));
        assert_eq!(labels, ["a", "a2", "B.csv:9", "b.csv:10"]);
    }
}
