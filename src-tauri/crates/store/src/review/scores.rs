//! What the scorecard is made of: how much each reader read and spent, and the fields that people reviewed.

use readback_types::{ModelKind, ModelRef, Result};
use serde::Serialize;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Row};
use ts_rs::TS;

use super::ReviewField;
use super::field::{FIELD_COLUMNS, FIELD_TABLES};
use crate::Store;
use crate::column::{Columns, storage_error, to_name};

/// All that one reader said for one field name, reviewed or not. A question that was put twice counts once.
#[derive(Clone, Debug)]
pub struct FieldCounts {
    pub reader: ModelRef,
    pub kind: ModelKind,
    pub name: String,
    pub accepted: u32,
    pub abstained: u32,
    pub absent: u32,
}

/// What a reader's calls took. Replayed calls took nothing, and are left out.
#[derive(Clone, Debug, Default, Serialize, TS, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct ReaderSpend {
    pub calls: u32,
    pub tokens: i64,
    /// US dollars; `None` when a call's price is unknown.
    pub cost: Option<f64>,
    pub ms: f64,
    /// How often a model or script went back to the text of one of those sources.
    pub extra_reads: u32,
}

impl Store {
    pub async fn field_counts(&self) -> Result<Vec<FieldCounts>> {
        let select = "SELECT reader, kind, name, sum(status = 'accepted') AS accepted, sum(status = 'absent') AS absent,
                sum(status IN ('uncertain', 'rejected')) AS abstained
            FROM (SELECT reader, kind, name, status, max(fields.rowid) FROM readings JOIN fields ON reading = readings.id
                  WHERE error IS NULL GROUP BY reader, review_key)
            GROUP BY reader, kind, name";
        sqlx::query(select)
            .try_map(|row: SqliteRow| {
                Ok(FieldCounts {
                    reader: row.named("reader")?,
                    kind: row.named("kind")?,
                    name: row.try_get("name")?,
                    accepted: row.try_get("accepted")?,
                    abstained: row.try_get("abstained")?,
                    absent: row.try_get("absent")?,
                })
            })
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }

    /// Each reader's newest answer to each question with a verdict, and whether a spot check drew it.
    pub async fn scored_fields(&self) -> Result<Vec<(ModelRef, ReviewField, bool)>> {
        let select = format!(
            "SELECT {FIELD_COLUMNS}, r.reader, max(f.place), sum(f.queued = 2) > 0 AS drawn FROM {FIELD_TABLES}
             WHERE r.document IN (SELECT document FROM reviews) AND r.error IS NULL AND f.verdict IS NOT NULL
             GROUP BY r.reader, f.review_key"
        );
        sqlx::query(AssertSqlSafe(select))
            .try_map(|row: SqliteRow| Ok((row.named("reader")?, ReviewField::from_row(&row)?, row.try_get("drawn")?)))
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }

    /// Over all of a reader's calls, or over those that asked for `field`.
    pub async fn reader_spend(&self, reader: &ModelRef, kind: ModelKind, field: Option<&str>) -> Result<ReaderSpend> {
        let select = "WITH made AS (
                SELECT r.source, usage, ms FROM readings r JOIN calls ON calls.run = r.run AND calls.id = r.call
                WHERE reader = ?1 AND kind = ?2 AND NOT replayed AND r.error IS NULL
                    AND (?3 IS NULL OR EXISTS (SELECT * FROM fields WHERE reading = r.id AND name = ?3)))
            SELECT count(*) AS calls, total(ms) AS ms,
                ifnull(sum((usage ->> 'input') + (usage ->> 'output') + (usage ->> 'cacheRead') + (usage ->> 'cacheWrite')), 0) AS tokens,
                iif(count(usage ->> 'cost') = count(*), total(usage ->> 'cost'), NULL) AS cost,
                (SELECT count(*) FROM calls WHERE name = 'read_source' AND status = 'ok' AND NOT replayed
                    AND source IN (SELECT source FROM made)) AS extra_reads
            FROM made";
        let select = sqlx::query_as(select).bind(reader.to_string()).bind(to_name(&kind)).bind(field);
        select.fetch_one(self.reader().await).await.map_err(storage_error)
    }
}
