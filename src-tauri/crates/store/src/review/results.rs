//! A run's readings as a table: one row a source, sorted, filtered and paged in SQL.

use readback_types::{CallId, ModelKind, ReadingId, Result, RunId, RunStatus, SourceId};
use serde::{Deserialize, Serialize};
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Row};
use ts_rs::TS;

use super::documents::TITLE;
use super::{Document, ReviewField};
use crate::Store;
use crate::column::{Columns, storage_error};

/// The rows of run `?1`. An extraction and a classification of one source share a row, and a failed call keeps one.
const ROWS: &str = "WITH inputs AS (
        SELECT id AS reading, call, source, label, kind, error FROM readings WHERE run = ?1
        UNION ALL SELECT NULL, id, ifnull(source, arguments ->> 'source'), arguments ->> 'label', name, ifnull(error, status)
        FROM calls WHERE run = ?1 AND name IN ('extract', 'classify') AND status IN ('error', 'denied', 'cancelled')
            AND id NOT IN (SELECT call FROM readings WHERE run = ?1)
    ), rows AS (
        SELECT min(call) AS call, source, label, min(reading) AS first, max(reading) AS last, max(error) AS error
        FROM (SELECT *, row_number() OVER (PARTITION BY source, label, kind ORDER BY call) AS nth FROM inputs)
        GROUP BY source, label, nth)";
const ROW_FIELDS: &str = "reviewed_fields WHERE reading IN (first, last)";
/// The JSON that a cell shows.
const SHOWN: &str = "coalesce(verdict, judged -> 'guess', judged -> 'choice', judged -> 'score',
    iif(judged ->> 'probability' >= 0.5, 'true', 'false'))";

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct TableView {
    pub sort: Option<TableSort>,
    /// Only rows with this in a cell.
    pub text: Option<String>,
    /// Only rows with an open field or a failure.
    pub needs_attention: bool,
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TableSort {
    /// `None`: the rows' titles.
    pub column: Option<String>,
    pub by_confidence: bool,
    pub descending: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ResultColumn {
    pub name: String,
    pub kind: ModelKind,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ResultRow {
    pub call: CallId,
    pub title: String,
    pub label: Option<String>,
    pub source: SourceId,
    /// Why it has no values.
    pub error: Option<String>,
    pub fields: Vec<ReviewField>,
}

impl From<Document> for ResultRow {
    fn from(Document { call, title, label, source, error, fields, .. }: Document) -> Self {
        Self { call, title, label, source, error, fields }
    }
}

/// A run that has a table to show.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ResultRun {
    pub id: RunId,
    pub title: String,
    pub status: RunStatus,
    pub started_at: i64,
    pub is_replay: bool,
}

impl Store {
    /// The newest first.
    pub async fn result_runs(&self, limit: u32) -> Result<Vec<ResultRun>> {
        let select = "SELECT id, title, status, started_at, replay_of IS NOT NULL AS is_replay FROM runs
            WHERE EXISTS (SELECT * FROM readings WHERE run = runs.id) OR value LIKE '[{%' ORDER BY id DESC LIMIT ?";
        sqlx::query(select)
            .bind(limit)
            .try_map(|row: SqliteRow| {
                Ok(ResultRun {
                    id: row.named("id")?,
                    title: row.try_get("title")?,
                    status: row.named("status")?,
                    started_at: row.try_get("started_at")?,
                    is_replay: row.try_get("is_replay")?,
                })
            })
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }

    /// In the order that they were first asked for.
    pub async fn result_columns(&self, run: &RunId) -> Result<Vec<ResultColumn>> {
        let select = "SELECT name, kind FROM readings JOIN fields ON reading = readings.id WHERE run = ?
            GROUP BY name ORDER BY min(call * 1000 + position)";
        sqlx::query(select)
            .bind(run.as_str())
            .try_map(|row: SqliteRow| Ok(ResultColumn { name: row.try_get("name")?, kind: row.named("kind")? }))
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }

    /// A page of rows, and how many there are in all.
    pub async fn result_rows(
        &self,
        run: &RunId,
        view: &TableView,
        offset: u32,
        limit: u32,
    ) -> Result<(Vec<ResultRow>, u32)> {
        let key = match &view.sort {
            None => "call".into(),
            Some(TableSort { column: None, .. }) => "label".into(),
            Some(TableSort { by_confidence: true, .. }) => {
                format!("(SELECT iif(verdict IS NULL, confidence, 1) FROM {ROW_FIELDS} AND name = ?2)")
            }
            Some(_) => {
                format!("(SELECT ifnull({SHOWN} ->> 'amount', {SHOWN} ->> '$') FROM {ROW_FIELDS} AND name = ?2)")
            }
        };
        let direction = if view.sort.as_ref().is_some_and(|sort| sort.descending) { "DESC" } else { "ASC" };
        let order = format!("key COLLATE NOCASE {direction} NULLS LAST, call");
        let select = format!(
            "{ROWS} SELECT r.*, {TITLE} AS title FROM (
                 SELECT *, {key} AS key, count(*) OVER () AS total FROM rows
                 WHERE (?3 IS NULL OR instr(lower(label), lower(?3))
                        OR EXISTS (SELECT * FROM {ROW_FIELDS} AND instr(lower({SHOWN} ->> '$'), lower(?3))))
                     AND (NOT ?4 OR error IS NOT NULL OR EXISTS (SELECT * FROM {ROW_FIELDS} AND queued AND verdict IS NULL))
                 ORDER BY {order} LIMIT ?5 OFFSET ?6) r
             ORDER BY {order}"
        );
        let found: Vec<(ResultRow, Vec<ReadingId>, u32)> = sqlx::query(AssertSqlSafe(select))
            .bind(run.as_str())
            .bind(view.sort.as_ref().and_then(|sort| sort.column.as_deref()))
            .bind(view.text.as_deref().filter(|text| !text.is_empty()))
            .bind(view.needs_attention)
            .bind(limit)
            .bind(offset)
            .try_map(|row: SqliteRow| {
                let readings: [Option<ReadingId>; 2] = [row.named("first")?, row.named("last")?];
                let result = ResultRow {
                    call: row.try_get("call")?,
                    title: row.try_get("title")?,
                    label: row.try_get("label")?,
                    source: row.named("source")?,
                    error: row.try_get("error")?,
                    fields: Vec::new(),
                };
                Ok((result, readings.into_iter().flatten().collect(), row.try_get("total")?))
            })
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)?;
        let total = found.first().map_or(0, |(_, _, total)| *total);
        let readings: Vec<_> = found.iter().flat_map(|(_, readings, _)| readings.clone()).collect();
        let mut fields = self.fields_of(&readings).await?;
        let fill = |(row, readings, _): (ResultRow, Vec<ReadingId>, _)| ResultRow {
            fields: readings.iter().filter_map(|reading| fields.remove(reading)).flatten().collect(),
            ..row
        };
        Ok((found.into_iter().map(fill).collect(), total))
    }
}
