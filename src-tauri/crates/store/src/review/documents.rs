//! Readings with their fields, one at a time or summed over a run.

use std::collections::{HashMap, HashSet};

use readback_types::{Error, FieldId, ReadingId, Result, RunId};
use serde::Serialize;
use serde_json::Value;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Row};
use ts_rs::TS;

use super::field::{FIELD_COLUMNS, FIELD_TABLES, field_from};
use crate::Store;
use crate::column::{Columns, storage_error, to_json};
use readback_review::{ReviewField, ReviewedReading};

/// What names the reading `r` in a list: its label, else the start of its text. A long text is not loaded for that.
pub(super) const TITLE: &str = "coalesce(r.label,
    (SELECT substr(text, 1, 100) FROM sources WHERE id = r.source AND octet_length(text) < 100000), r.source)";

/// What names a row of `runs` in a list. The model's runs are all called after its tool, so they take their chat's title.
pub(super) const RUN_TITLE: &str =
    "ifnull((SELECT nullif(sessions.title, '') FROM runs root JOIN sessions ON sessions.id = root.session
    WHERE root.id = runs.root AND root.tool_call IS NOT NULL), runs.title)";

const MAY_HAVE_CHANGED: &str =
    "(f.review_key IN (SELECT review_key FROM reviews) OR f.id IN (SELECT field FROM rereadings))";

/// What a run's readings come to. A field that was read twice counts once in `open`.
#[derive(Clone, Debug, Default, Serialize, TS, sqlx::FromRow)]
pub struct ReadingsTally {
    pub readings: u32,
    pub unreadable: u32,
    pub fields: u32,
    pub answers: u32,
    pub open: u32,
    pub reviewed: u32,
    /// The reader found nothing, and nobody has looked.
    pub absent: u32,
}

impl Store {
    pub async fn document(&self, id: &ReadingId) -> Result<ReviewedReading> {
        let found = self.documents(std::slice::from_ref(id)).await?.pop();
        found.ok_or_else(|| Error::not_found("This document is gone. Its session may have been deleted."))
    }

    /// In the order of `ids`, without those that are gone.
    pub async fn documents(&self, ids: &[ReadingId]) -> Result<Vec<ReviewedReading>> {
        let select = format!(
            "SELECT r.id, r.label, r.source, r.reader, r.session, r.run, r.call, r.truncated, r.error, r.locale,
                 r.reference_date, {TITLE} AS title, {RUN_TITLE} AS run_title, calls.line,
                 iif(first.tool_call IS NULL, NULL, first.message) AS message
             FROM json_each(?) wanted CROSS JOIN readings r ON r.id = wanted.value JOIN runs ON runs.id = r.run
             LEFT JOIN runs first ON first.id = runs.root LEFT JOIN calls ON calls.run = r.run AND calls.id = r.call
             ORDER BY wanted.key"
        );
        let mut documents = sqlx::query(AssertSqlSafe(select))
            .bind(to_json(&ids))
            .try_map(|row: SqliteRow| {
                Ok(ReviewedReading {
                    id: row.named("id")?,
                    title: row.try_get("title")?,
                    label: row.try_get("label")?,
                    source: row.named("source")?,
                    reader: row.named("reader")?,
                    session: row.named("session")?,
                    run: row.named("run")?,
                    run_title: row.try_get("run_title")?,
                    call: row.try_get("call")?,
                    line: row.try_get("line")?,
                    message: row.named("message")?,
                    truncated: row.try_get("truncated")?,
                    error: row.try_get("error")?,
                    locale: row.try_get("locale")?,
                    reference_date: row.json("reference_date")?,
                    fields: Vec::new(),
                })
            })
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)?;
        let mut fields = self.fields_of(ids).await?;
        for document in &mut documents {
            document.fields = fields.remove(&document.id).unwrap_or_default();
        }
        Ok(documents)
    }

    pub(super) async fn fields_of(&self, readings: &[ReadingId]) -> Result<HashMap<ReadingId, Vec<ReviewField>>> {
        let mut by_reading: HashMap<_, Vec<_>> = HashMap::new();
        for field in self.fields_where("r.id", &readings).await? {
            by_reading.entry(field.reading.clone()).or_default().push(field);
        }
        Ok(by_reading)
    }

    /// Fails unless every one of them exists.
    pub async fn fields(&self, ids: &[FieldId]) -> Result<Vec<ReviewField>> {
        let fields = self.fields_where("f.id", &ids).await?;
        let found: HashSet<_> = fields.iter().map(|field| &field.id).collect();
        match ids.iter().find(|id| !found.contains(id)) {
            Some(id) => Err(no_such_field(id)),
            None => Ok(fields),
        }
    }

    /// Those of them that are still in the record.
    pub async fn fields_by_id(&self, ids: &[FieldId]) -> Result<HashMap<FieldId, ReviewField>> {
        Ok(self.fields_where("f.id", &ids).await?.into_iter().map(|field| (field.id.clone(), field)).collect())
    }

    async fn fields_where(&self, column: &str, ids: &(impl Serialize + Sync)) -> Result<Vec<ReviewField>> {
        let select = format!(
            "SELECT {FIELD_COLUMNS} FROM {FIELD_TABLES} WHERE {column} IN (SELECT value FROM json_each(?)) ORDER BY f.place"
        );
        let select = sqlx::query(AssertSqlSafe(select)).bind(to_json(ids));
        select.try_map(|row| field_from(&row)).fetch_all(self.reader().await).await.map_err(storage_error)
    }

    pub async fn readings_tally(&self, run: &RunId) -> Result<ReadingsTally> {
        let select = format!(
            "SELECT count(DISTINCT r.id) AS readings,
                 (SELECT count(error) FROM readings WHERE run = ?1) AS unreadable,
                 count(*) FILTER (WHERE kind = 'extractor') AS fields,
                 count(*) FILTER (WHERE kind = 'classifier') AS answers,
                 count(DISTINCT review_key) FILTER (WHERE doubt IS NOT NULL AND verdict IS NULL) AS open,
                 count(verdict) AS reviewed,
                 count(*) FILTER (WHERE status = 'absent' AND doubt IS NULL AND verdict IS NULL AND r.error IS NULL) AS absent
             FROM {FIELD_TABLES} WHERE r.run = ?1"
        );
        let select = sqlx::query_as(AssertSqlSafe(select)).bind(run.as_str());
        select.fetch_one(self.reader().await).await.map_err(storage_error)
    }

    /// The fields that the run read, or got from a collection, and that have ever been reviewed or read again. Each comes with what
    /// the run's script was given for it.
    pub async fn received_by(&self, run: &RunId) -> Result<Vec<Received>> {
        let select = format!(
            "SELECT {FIELD_COLUMNS}, {TITLE} AS title, calls.result, f.place
             FROM {FIELD_TABLES} JOIN calls ON calls.run = r.run AND calls.id = r.call
             WHERE r.run = ?1 AND calls.result IS NOT NULL AND {MAY_HAVE_CHANGED}
             UNION ALL SELECT {FIELD_COLUMNS}, row.value ->> 'label', calls.result -> row.key, f.place
             FROM calls, json_each(calls.judged, '$.rows') row, json_each(row.value, '$.fields') cell
             CROSS JOIN reviewed_fields f ON f.id = cell.value CROSS JOIN readings r ON r.id = f.reading
             WHERE calls.run = ?1 AND calls.name = 'read_collection' AND r.kind = 'extractor' AND r.run != ?1
                 AND {MAY_HAVE_CHANGED}
             ORDER BY place"
        );
        sqlx::query(AssertSqlSafe(select))
            .bind(run.as_str())
            .try_map(|row: SqliteRow| {
                let (field, title) = (field_from(&row)?, row.try_get("title")?);
                Ok(Received { field, title, judged: row.json("judged")?, result: row.json("result")? })
            })
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }

    /// The readings with a reviewed field, and with `or_open` those with a field in the queue too.
    /// Of readings that asked the same of the same document, only the newest.
    pub async fn reviewed_readings(&self, or_open: bool) -> Result<Vec<ReadingId>> {
        let select = "SELECT max(id) AS id FROM (
                SELECT r.id, r.run, r.call, r.label, group_concat(review_key) AS keys FROM readings r JOIN reviewed_fields ON reading = r.id
                GROUP BY r.id HAVING max(verdict IS NOT NULL OR ? AND doubt IS NOT NULL))
            GROUP BY label, keys ORDER BY run, call";
        let select = sqlx::query(select).bind(or_open).try_map(|row: SqliteRow| row.named("id"));
        select.fetch_all(self.reader().await).await.map_err(storage_error)
    }
}

pub struct Received {
    pub field: ReviewField,
    pub title: String,
    /// The reader's own `JudgedField` or `Answer`.
    pub judged: Value,
    /// The whole result of the call.
    pub result: Value,
}

pub(super) fn no_such_field(id: &FieldId) -> Error {
    let id = readback_types::ellipsize(id.as_str(), 40);
    Error::not_found(format!("There is no field {id}. `readback review list` shows the open ones."))
}
