//! The one queue: the fields that want a review and have none, each question asked once.

use std::collections::HashSet;

use futures::TryStreamExt;
use readback_types::{FieldId, ModelRef, Result, RunId, Span};
use serde::Deserialize;
use sqlx::query::Query;
use sqlx::sqlite::{SqliteArguments, SqliteRow};
use sqlx::{AssertSqlSafe, QueryBuilder, Row, Sqlite};
use ts_rs::TS;

use super::documents::{RUN_TITLE, TITLE, no_such_field};
use super::field::{FIELD_COLUMNS, FIELD_TABLES, field_from};
use crate::column::{Columns, storage_error, to_json, to_name};
use crate::{Durability, Store};
use readback_review::{Doubt, QueueEntry, QueueFacets, ReviewField};

/// An earlier reading than `r` has its layout.
const IS_LATER: &str = "EXISTS (SELECT 1 FROM reading_layouts l WHERE l.reading = r.id AND NOT is_first)";

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct QueueFilter {
    pub run: Option<RunId>,
    /// The name of a collection.
    pub collection: Option<String>,
    pub field: Option<String>,
    pub doubt: Option<Doubt>,
    /// Only guesses at least this confident.
    pub confidence: Option<f64>,
}

impl QueueFilter {
    fn select(&self, columns: &str, tables: &str) -> QueryBuilder<Sqlite> {
        let mut query =
            QueryBuilder::new(format!("SELECT {columns} FROM {tables} WHERE doubt IS NOT NULL AND verdict IS NULL"));
        if let Some(run) = &self.run {
            query.push(" AND r.run = ").push_bind(run.as_str());
        }
        if let Some(collection) = &self.collection {
            let cells = " AND place IN (SELECT f.rowid FROM fields f CROSS JOIN collection_cells ON field = f.id
                CROSS JOIN collection_rows r ON r.id = row WHERE f.doubt IS NOT NULL
                    AND collection = (SELECT id FROM collections WHERE name = ";
            query.push(cells).push_bind(collection).push("))");
        }
        if let Some(field) = &self.field {
            query.push(" AND name = ").push_bind(field);
        }
        if let Some(doubt) = &self.doubt {
            query.push(" AND doubt = ").push_bind(to_name(doubt));
        }
        if let Some(confidence) = self.confidence {
            query.push(" AND confidence >= ").push_bind(confidence);
        }
        query
    }
}

impl Store {
    pub async fn count_open(&self, filter: &QueueFilter) -> Result<u32> {
        // Without the join, the sidebar's count needs nothing but an index.
        let tables = if filter.run.is_some() { FIELD_TABLES } else { "reviewed_fields" };
        let mut count = filter.select("count(DISTINCT review_key)", tables);
        count.build_query_scalar().fetch_one(self.reader().await).await.map_err(storage_error)
    }

    /// The first `limit` open fields. Where a question was put twice, the first stands for both.
    ///
    /// The first document of each layout leads, as its reviews may settle the others, which follow. Both go the oldest
    /// first. Classifiers' answers come last, the least sure first.
    pub async fn open_fields(&self, filter: &QueueFilter, limit: usize) -> Result<Vec<QueueEntry>> {
        let in_order = "readings r CROSS JOIN reviewed_fields f ON reading = r.id";
        let parts = [
            (in_order, format!(" AND doubt != 'requested' AND NOT {IS_LATER} ORDER BY")),
            (in_order, format!(" AND doubt != 'requested' AND {IS_LATER} ORDER BY")),
            (FIELD_TABLES, " AND doubt = 'requested' ORDER BY round(ifnull(confidence, 0) * 1e6),".into()),
        ];
        let (mut asked, mut ids) = (HashSet::new(), Vec::new());
        for (tables, part) in parts {
            let mut query = filter.select("f.id, review_key", tables);
            query.push(part).push(" r.run, r.call, position");
            let mut rows = query.build_query_as::<(String, String)>().fetch(self.reader().await);
            while ids.len() < limit
                && let Some((id, key)) = rows.try_next().await.map_err(storage_error)?
            {
                if asked.insert(key) {
                    ids.push(FieldId::from(id));
                }
            }
        }
        self.entries(&ids).await
    }

    /// Any field in the form of an entry, open or not.
    pub async fn queue_entry(&self, id: &FieldId) -> Result<QueueEntry> {
        self.entries(std::slice::from_ref(id)).await?.pop().ok_or_else(|| no_such_field(id))
    }

    /// In the queue's order.
    pub async fn entries(&self, ids: &[FieldId]) -> Result<Vec<QueueEntry>> {
        let select = format!(
            "SELECT {FIELD_COLUMNS}, r.source, r.run, {TITLE} AS title,
                 iif(doubt IS 'requested', format('~%07d', round(ifnull(confidence, 0) * 1e6)), iif({IS_LATER}, '', '0'))
                     || format('%s%010d%04d', r.run, r.call, position) AS rank
             FROM {FIELD_TABLES} WHERE f.id IN (SELECT value FROM json_each(?)) ORDER BY rank"
        );
        sqlx::query(AssertSqlSafe(select))
            .bind(to_json(&ids))
            .try_map(|row: SqliteRow| {
                let ReviewField { id, reading, name, doubt, guess_text, judged, .. } = field_from(&row)?;
                Ok(QueueEntry {
                    id,
                    field: name,
                    span: Span::around(&judged.spans),
                    text: guess_text,
                    guess: judged.guess,
                    confidence: judged.confidence,
                    reason: doubt,
                    further_doubt: judged.further_doubt,
                    source: row.named("source")?,
                    title: row.try_get("title")?,
                    run: row.named("run")?,
                    reading,
                    place: row.try_get("rank")?,
                })
            })
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }

    pub async fn queue_facets(&self) -> Result<QueueFacets> {
        let select = format!(
            "WITH open AS MATERIALIZED (
                SELECT reading, name, doubt, review_key FROM reviewed_fields WHERE doubt IS NOT NULL AND verdict IS NULL)
            SELECT 'field' AS facet, name, '' AS title, count(DISTINCT review_key) AS count FROM open GROUP BY name
            UNION ALL SELECT 'doubt', doubt, '', count(DISTINCT review_key) FROM open GROUP BY doubt
            UNION ALL SELECT 'run', runs.id, {RUN_TITLE}, count(DISTINCT review_key)
                FROM open JOIN readings ON readings.id = reading JOIN runs ON runs.id = run GROUP BY runs.id"
        );
        let rows = sqlx::query(AssertSqlSafe(select)).fetch_all(self.reader().await).await.map_err(storage_error)?;
        let mut facets = QueueFacets::default();
        let mut add = |row: &SqliteRow| {
            let count = row.try_get("count")?;
            match row.try_get("facet")? {
                "field" => drop(facets.fields.insert(row.try_get("name")?, count)),
                "doubt" => facets.doubts.push((row.named("name")?, count)),
                _ => facets.runs.insert(0, (row.named("name")?, row.try_get("title")?, count)),
            }
            Ok::<_, sqlx::Error>(())
        };
        rows.iter().try_for_each(&mut add).map_err(storage_error)?;
        Ok(facets)
    }

    /// Queues a random sample of a reader's accepted values that nobody has seen. Gives its size.
    pub async fn draw_spot_check(&self, reader: &ModelRef, field: Option<&str>, size: u32) -> Result<u32> {
        let draw = "UPDATE fields SET doubt = 'spot_check' WHERE rowid IN (
            SELECT max(place) FROM reviewed_fields JOIN readings ON readings.id = reading
            WHERE reader = ?1 AND ifnull(name = ?2, TRUE) AND status = 'accepted' AND verdict IS NULL
            GROUP BY review_key HAVING count(doubt) = 0 ORDER BY random() LIMIT ?3)";
        self.change(sqlx::query(draw).bind(reader.to_string()).bind(field).bind(size)).await
    }

    /// Makes the queue hold just those answers of a run or a collection that are less sure than `below`, and counts them.
    pub async fn queue_answers(&self, within: QueueFilter, below: f64) -> Result<u32> {
        let mark = "UPDATE fields SET doubt = iif(ifnull(confidence, 0) < ?2, 'requested', NULL)
            WHERE ifnull(doubt = 'requested', TRUE) AND status = 'accepted'
                AND (SELECT kind FROM readings WHERE id = reading) = 'classifier'
                AND id IN (SELECT fields.id FROM readings JOIN fields ON reading = readings.id WHERE run = ?1
                    UNION ALL SELECT field FROM collections JOIN collection_rows r ON collection = collections.id
                    JOIN collection_cells ON row = r.id WHERE collections.name = ?3)";
        let mark = sqlx::query(mark).bind(within.run.as_ref().map(RunId::as_str)).bind(below).bind(&within.collection);
        self.change(mark).await?;
        let requested = QueueFilter { doubt: Some(Doubt::Requested), ..within };
        self.count_open(&requested).await
    }

    /// Takes the open fields that pass `filter` out of the queue, with no review. Names them.
    pub async fn withdraw(&self, filter: &QueueFilter) -> Result<Vec<FieldId>> {
        let mut select = filter.select("f.id", FIELD_TABLES);
        let ids: Vec<String> =
            select.build_query_scalar().fetch_all(self.reader().await).await.map_err(storage_error)?;
        let withdraw = "REPLACE INTO withdrawals (field, doubt)
                SELECT id, doubt FROM fields WHERE id IN (SELECT value FROM json_each(?1)) AND doubt IS NOT NULL;
            UPDATE fields SET doubt = NULL WHERE id IN (SELECT value FROM json_each(?1))";
        self.change(sqlx::query(withdraw).bind(to_json(&ids))).await?;
        Ok(ids.into_iter().map(FieldId::from).collect())
    }

    /// The withdrawn fields with no review: those of a run, or the spot checks, or else all.
    pub async fn withdrawn(&self, run: Option<&RunId>, doubt: Option<Doubt>) -> Result<Vec<FieldId>> {
        let select =
            "SELECT f.id FROM withdrawals w CROSS JOIN reviewed_fields f ON f.id = w.field JOIN readings r ON r.id = reading
             WHERE verdict IS NULL AND ifnull(r.run = ?, TRUE) AND ifnull(w.doubt = ?, TRUE)";
        let select = sqlx::query(select).bind(run.map(RunId::as_str)).bind(doubt.as_ref().map(to_name));
        select.try_map(|row: SqliteRow| row.named("id")).fetch_all(self.reader().await).await.map_err(storage_error)
    }

    /// Of a run, a collection, or else the whole record.
    pub async fn count_withdrawn_guesses(&self, within: &QueueFilter) -> Result<u32> {
        let select = "SELECT count(DISTINCT review_key)
            FROM withdrawals w CROSS JOIN reviewed_fields f ON f.id = w.field JOIN readings r ON r.id = reading
            WHERE verdict IS NULL AND status IN ('uncertain', 'rejected') AND ifnull(r.run = ?1, TRUE)
                AND (?2 IS NULL OR EXISTS (SELECT 1 FROM collection_cells cell JOIN collection_rows ON collection_rows.id = row
                    WHERE cell.field = f.id AND collection = (SELECT id FROM collections WHERE name = ?2)))";
        let select = sqlx::query_scalar(select).bind(within.run.as_ref().map(RunId::as_str)).bind(&within.collection);
        select.fetch_one(self.reader().await).await.map_err(storage_error)
    }

    /// Puts withdrawn fields back in the queue.
    pub async fn restore(&self, fields: &[FieldId]) -> Result<()> {
        let restore = "UPDATE fields SET doubt = w.doubt FROM withdrawals w
                WHERE w.field = fields.id AND w.field IN (SELECT value FROM json_each(?1));
            DELETE FROM withdrawals WHERE field IN (SELECT value FROM json_each(?1))";
        self.change(sqlx::query(restore).bind(to_json(&fields))).await.map(drop)
    }

    /// Counts the rows that it changed.
    pub(super) async fn change(&self, update: Query<'_, Sqlite, SqliteArguments>) -> Result<u32> {
        let mut transaction = self.begin(Durability::Process).await?;
        let changed = update.execute(&mut *transaction).await.map_err(storage_error)?.rows_affected();
        transaction.commit().await.map_err(storage_error)?;
        Ok(changed as u32)
    }
}
