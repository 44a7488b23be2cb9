//! The readings of a run or a collection as a table: one row a source, sorted, filtered and paged.

use indexmap::IndexSet;
use readback_types::{FieldId, Result, RunId, RunKind, RunStatus, SessionId};
use serde::Serialize;
use serde_json::Value;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Row};
use ts_rs::TS;

use super::documents::{RUN_TITLE, TITLE};
use crate::column::{Columns, storage_error, to_json};
use crate::{Store, Tally};
use readback_review::{ReadingsPage, ResultRow, TableSort, TableView, value_text};

/// The rows of run `?1`. A failed call keeps one. With `?2`, readings that asked different things of a source share one.
const RUN_ROWS: &str = "WITH inputs AS (
        SELECT id AS reading, call, source, label, error,
            iif(?2, (SELECT name FROM fields WHERE reading = readings.id AND position = 0), NULL) AS asked
        FROM readings WHERE run = ?1
        UNION ALL SELECT NULL, id, ifnull(source, arguments ->> 'source'), arguments ->> 'label', ifnull(error, status), name
        FROM calls WHERE run = ?1 AND name IN ('extract', 'classify') AND status IN ('error', 'denied', 'cancelled')
            AND id NOT IN (SELECT call FROM readings WHERE run = ?1)
    ), rows AS (
        SELECT min(call) AS call, min(call) AS rank, source, label, max(error) AS error, NULL AS removed,
            json_group_array(reading) FILTER (WHERE reading IS NOT NULL) AS parts
        FROM (SELECT *, row_number() OVER (PARTITION BY source, label, asked ORDER BY call) AS nth FROM inputs)
        GROUP BY source, label, nth)";
const RUN_FIELDS: &str = "json_each(r.parts) part CROSS JOIN reviewed_fields f ON reading = part.value";

const COLLECTION_ROWS: &str = "WITH rows AS NOT MATERIALIZED (
    SELECT id AS call, sort_key AS rank, source, label, error, removed FROM collection_rows WHERE collection = ?1)";
const COLLECTION_FIELDS: &str =
    "collection_cells cell CROSS JOIN reviewed_fields f ON f.id = field AND cell.row = r.call";

/// Where a table's rows and cells are.
struct Layout<'a> {
    /// Defines `rows`, for the owner `?1`.
    rows: &'static str,
    /// Joins the fields `f` of the row `r`.
    fields: &'static str,
    owner: &'a str,
    can_share_rows: bool,
    columns: IndexSet<String>,
}

impl Layout<'_> {
    /// The cells of the row `r`, each with the JSON that it shows.
    fn cells(&self) -> String {
        format!(
            "(SELECT f.id, f.name, doubt, verdict, confidence, ifnull(verdict, guess) AS shown FROM {})",
            self.fields
        )
    }

    /// What leads the order, with the column as `?3`.
    fn sort_key(&self, sort: &TableSort) -> String {
        let cells = self.cells();
        match sort {
            TableSort { by_confidence: true, .. } => {
                format!("(SELECT min(iif(verdict IS NULL, confidence, 1)) FROM {cells} WHERE ifnull(name = ?3, TRUE))")
            }
            TableSort { column: None, .. } => TITLE.into(),
            _ => format!("(SELECT ifnull(shown ->> 'amount', shown ->> '$') FROM {cells} WHERE name = ?3)"),
        }
    }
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

impl Store {
    /// The newest first, without the updates of collections.
    pub async fn result_runs(&self, limit: u32) -> Result<Vec<ResultRun>> {
        let select = format!(
            "SELECT id, {RUN_TITLE} AS title, kind, status, tally, started_at, replay_of IS NOT NULL AS is_replay FROM runs
             WHERE (EXISTS (SELECT * FROM readings WHERE run = runs.id) OR value LIKE '[{{%')
                 AND session NOT IN (SELECT id FROM collections) ORDER BY id DESC LIMIT ?"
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
        let layout = Layout { rows: RUN_ROWS, fields: RUN_FIELDS, owner: run.as_str(), can_share_rows, columns };
        self.page(layout, view, offset, limit).await
    }

    pub async fn collection_page(
        &self,
        (collection, columns): (&SessionId, Vec<String>),
        view: &TableView,
        offset: u32,
        limit: u32,
    ) -> Result<ReadingsPage> {
        let (owner, columns) = (collection.as_str(), IndexSet::from_iter(columns));
        let layout = Layout { rows: COLLECTION_ROWS, fields: COLLECTION_FIELDS, owner, can_share_rows: false, columns };
        self.page(layout, view, offset, limit).await
    }

    /// The rows whose title or cells show `wanted`, in either case, as a JSON array.
    async fn rows_showing(&self, layout: &Layout<'_>, wanted: &str) -> Result<String> {
        let select = format!(
            "{} SELECT json_group_array(json_array(call, {TITLE}, json((SELECT json_group_array(json(shown)) FROM {}))))
             FROM rows r",
            layout.rows,
            layout.cells()
        );
        let select = sqlx::query_scalar(AssertSqlSafe(select)).bind(layout.owner).bind(layout.can_share_rows);
        let rows: String = select.fetch_one(self.reader().await).await.map_err(storage_error)?;
        let rows: Vec<(i64, String, Vec<Value>)> = serde_json::from_str(&rows).map_err(storage_error)?;
        let wanted = wanted.to_lowercase();
        let shows = |text: &str| text.to_lowercase().contains(&wanted);
        let found =
            rows.iter().filter(|(_, title, cells)| shows(title) || cells.iter().any(|it| shows(&value_text(it))));
        Ok(to_json(&Vec::from_iter(found.map(|(row, ..)| row))))
    }

    async fn page(&self, layout: Layout<'_>, view: &TableView, offset: u32, limit: u32) -> Result<ReadingsPage> {
        let showing = match view.text.as_deref().filter(|text| !text.is_empty()) {
            Some(wanted) => Some(self.rows_showing(&layout, wanted).await?),
            None => None,
        };
        let (rows, cells) = (layout.rows, layout.cells());
        let key = view.sort.as_ref().map_or("NULL".into(), |sort| layout.sort_key(sort));
        let order = match &view.sort {
            Some(TableSort { descending: true, .. }) => "key COLLATE NOCASE DESC NULLS LAST, rank, call",
            Some(_) => "key COLLATE NOCASE NULLS LAST, rank, call",
            None => "rank, call",
        };
        // Counted apart, the whole table's first page needs only an index.
        let total =
            if showing.is_some() || view.needs_attention { "count(*) OVER ()" } else { "(SELECT count(*) FROM rows)" };
        let select = format!(
            "{rows} SELECT r.*, {TITLE} AS title, (SELECT json_group_array(id) FROM {cells}) AS fields FROM (
                 SELECT *, {key} AS key, {total} AS total FROM rows r
                 WHERE (?4 IS NULL OR call IN (SELECT value FROM json_each(?4)))
                     AND (NOT ?5 OR error IS NOT NULL OR EXISTS (SELECT * FROM {cells} WHERE doubt IS NOT NULL AND verdict IS NULL))
                 ORDER BY {order} LIMIT ?6 OFFSET ?7) r
             ORDER BY {order}"
        );
        let found: Vec<(ResultRow, Vec<FieldId>, u32)> = sqlx::query(AssertSqlSafe(select))
            .bind(layout.owner)
            .bind(layout.can_share_rows)
            .bind(view.sort.as_ref().and_then(|sort| sort.column.as_deref()))
            .bind(showing)
            .bind(view.needs_attention)
            .bind(limit)
            .bind(offset)
            .try_map(|row: SqliteRow| {
                let result = ResultRow {
                    call: row.try_get("call")?,
                    title: row.try_get("title")?,
                    label: row.try_get("label")?,
                    source: row.named("source")?,
                    error: row.try_get("error")?,
                    removed: row.try_get("removed")?,
                    fields: Vec::new(),
                };
                Ok((result, row.json("fields")?, row.try_get("total")?))
            })
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)?;
        let total = found.first().map_or(0, |(_, _, total)| *total);
        let mut fields = self.fields_by_id(&Vec::from_iter(found.iter().flat_map(|(_, ids, _)| ids.clone()))).await?;
        let fill = |(row, ids, _): (ResultRow, Vec<FieldId>, _)| {
            let mut fields = Vec::from_iter(ids.iter().filter_map(|id| fields.remove(id)));
            fields.sort_by_cached_key(|field| layout.columns.get_index_of(&field.name));
            ResultRow { fields, ..row }
        };
        let rows = found.into_iter().map(fill).collect();
        Ok(ReadingsPage { columns: Vec::from_iter(layout.columns), rows, offset, total })
    }
}
