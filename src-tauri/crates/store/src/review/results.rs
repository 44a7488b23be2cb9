//! A run's readings as a table: one row a source, sorted, filtered and paged in SQL.

use indexmap::IndexSet;
use readback_types::{ReadingId, Result, RunId, RunKind, RunStatus};
use serde::Serialize;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Row};
use ts_rs::TS;

use super::documents::{RUN_TITLE, TITLE};
use crate::column::{Columns, storage_error};
use crate::{Store, Tally};
use readback_review::{ResultRow, TableSort, TableView};

/// The rows of run `?1`. A failed call keeps one. With `?7`, readings that asked different things of a source share one.
const ROWS: &str = "WITH inputs AS (
        SELECT id AS reading, call, source, label, error,
            iif(?7, (SELECT name FROM fields WHERE reading = readings.id AND position = 0), NULL) AS asked
        FROM readings WHERE run = ?1
        UNION ALL SELECT NULL, id, ifnull(source, arguments ->> 'source'), arguments ->> 'label', ifnull(error, status), name
        FROM calls WHERE run = ?1 AND name IN ('extract', 'classify') AND status IN ('error', 'denied', 'cancelled')
            AND id NOT IN (SELECT call FROM readings WHERE run = ?1)
    ), rows AS (
        SELECT min(call) AS call, source, label, max(error) AS error,
            json_group_array(reading) FILTER (WHERE reading IS NOT NULL) AS parts
        FROM (SELECT *, row_number() OVER (PARTITION BY source, label, asked ORDER BY call) AS nth FROM inputs)
        GROUP BY source, label, nth)";
/// The cells of the row `r`, each with the JSON that it shows.
const CELLS: &str = "(SELECT name, doubt, verdict, confidence, ifnull(verdict, guess) AS shown
    FROM json_each(r.parts) part CROSS JOIN reviewed_fields ON reading = part.value)";
/// `shown`, in the words that the window has for it.
const CELL_TEXT: &str = "CASE json_type(shown) WHEN 'true' THEN 'yes' WHEN 'false' THEN 'no'
    WHEN 'object' THEN format('%s%.2f %s', shown ->> 'currency', shown ->> 'amount', shown ->> 'currency')
    ELSE shown ->> '$' END";
/// How much of a filter counts, in characters. SQLite refuses a very long pattern.
const FILTER_LENGTH: usize = 2000;

#[derive(Clone, Debug, Serialize, TS)]
pub struct ReadingsPage {
    /// In the order that they were first asked for.
    pub columns: Vec<String>,
    pub rows: Vec<ResultRow>,
    /// The position of the first row.
    pub offset: u32,
    /// How many rows pass the filters.
    pub total: u32,
}

/// A run that has a table to show.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ResultRun {
    pub id: RunId,
    pub title: String,
    pub kind: RunKind,
    pub status: RunStatus,
    pub tally: Tally,
    pub started_at: i64,
    pub is_replay: bool,
}

/// A GLOB pattern for any text that holds `wanted`, in either case. SQLite's own `lower` knows only ASCII.
fn containing(wanted: &str) -> String {
    let either_case = |letter: char| match letter {
        '*' | '?' | '[' => format!("[{letter}]"),
        _ if letter.is_alphabetic() => format!("[{letter}{}{}]", letter.to_lowercase(), letter.to_uppercase()),
        _ => letter.into(),
    };
    format!("*{}*", String::from_iter(wanted.chars().take(FILTER_LENGTH).map(either_case)))
}

fn sort_key(sort: Option<&TableSort>) -> String {
    match sort {
        None => "call".into(),
        Some(TableSort { by_confidence: true, .. }) => {
            format!("(SELECT min(iif(verdict IS NULL, confidence, 1)) FROM {CELLS} WHERE ifnull(name = ?2, TRUE))")
        }
        Some(TableSort { column: None, .. }) => TITLE.into(),
        Some(_) => format!("(SELECT ifnull(shown ->> 'amount', shown ->> '$') FROM {CELLS} WHERE name = ?2)"),
    }
}

impl Store {
    /// The newest first.
    pub async fn result_runs(&self, limit: u32) -> Result<Vec<ResultRun>> {
        let select = format!(
            "SELECT id, {RUN_TITLE} AS title, kind, status, tally, started_at, replay_of IS NOT NULL AS is_replay FROM runs
             WHERE EXISTS (SELECT * FROM readings WHERE run = runs.id) OR value LIKE '[{{%' ORDER BY id DESC LIMIT ?"
        );
        sqlx::query(AssertSqlSafe(select))
            .bind(limit)
            .try_map(|row: SqliteRow| {
                Ok(ResultRun {
                    id: row.named("id")?,
                    title: row.try_get("title")?,
                    kind: row.named("kind")?,
                    status: row.named("status")?,
                    tally: row.json("tally")?,
                    started_at: row.try_get("started_at")?,
                    is_replay: row.try_get("is_replay")?,
                })
            })
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }

    /// Each different list of names that the run asked for, the earliest first.
    async fn names_asked(&self, run: &RunId) -> Result<Vec<Vec<String>>> {
        let select = "SELECT (SELECT json_group_array(name) FROM fields WHERE reading = readings.id) AS names
            FROM readings WHERE run = ? GROUP BY names ORDER BY min(call)";
        let select = sqlx::query(select).bind(run.as_str()).try_map(|row: SqliteRow| row.json("names"));
        select.fetch_all(self.reader().await).await.map_err(storage_error)
    }

    pub async fn readings_page(&self, run: &RunId, view: &TableView, offset: u32, limit: u32) -> Result<ReadingsPage> {
        let names = self.names_asked(run).await?.concat();
        let columns = IndexSet::<_>::from_iter(names.iter().cloned());
        // Where two lists have a name in common, a shared row could hide one of its values.
        let can_share_rows = columns.len() == names.len();
        let key = sort_key(view.sort.as_ref());
        let direction = if view.sort.as_ref().is_some_and(|sort| sort.descending) { "DESC" } else { "ASC" };
        let order = format!("key COLLATE NOCASE {direction} NULLS LAST, call");
        let select = format!(
            "{ROWS} SELECT r.*, {TITLE} AS title FROM (
                 SELECT *, {key} AS key, count(*) OVER () AS total FROM rows r
                 WHERE (?3 IS NULL OR {TITLE} GLOB ?3 OR EXISTS (SELECT * FROM {CELLS} WHERE {CELL_TEXT} GLOB ?3))
                     AND (NOT ?4 OR error IS NOT NULL OR EXISTS (SELECT * FROM {CELLS} WHERE doubt IS NOT NULL AND verdict IS NULL))
                 ORDER BY {order} LIMIT ?5 OFFSET ?6) r
             ORDER BY {order}"
        );
        let found: Vec<(ResultRow, Vec<ReadingId>, u32)> = sqlx::query(AssertSqlSafe(select))
            .bind(run.as_str())
            .bind(view.sort.as_ref().and_then(|sort| sort.column.as_deref()))
            .bind(view.text.as_deref().filter(|text| !text.is_empty()).map(containing))
            .bind(view.needs_attention)
            .bind(limit)
            .bind(offset)
            .bind(can_share_rows)
            .try_map(|row: SqliteRow| {
                let result = ResultRow {
                    call: row.try_get("call")?,
                    title: row.try_get("title")?,
                    label: row.try_get("label")?,
                    source: row.named("source")?,
                    error: row.try_get("error")?,
                    fields: Vec::new(),
                };
                Ok((result, row.json("parts")?, row.try_get("total")?))
            })
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)?;
        let total = found.first().map_or(0, |(_, _, total)| *total);
        let readings: Vec<_> = found.iter().flat_map(|(_, readings, _)| readings.clone()).collect();
        let mut fields = self.fields_of(&readings).await?;
        let fill = |(row, readings, _): (ResultRow, Vec<ReadingId>, _)| {
            let mut fields = Vec::from_iter(readings.iter().filter_map(|reading| fields.remove(reading)).flatten());
            fields.sort_by_cached_key(|field| columns.get_index_of(&field.name));
            ResultRow { fields, ..row }
        };
        let rows = found.into_iter().map(fill).collect();
        Ok(ReadingsPage { columns: Vec::from_iter(columns), rows, offset, total })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_filter_has_both_cases_of_any_letter_and_no_wildcard() {
        assert_eq!(super::containing("Ü 5*?["), "*[ÜüÜ] 5[*][?][[]*");
    }
}
