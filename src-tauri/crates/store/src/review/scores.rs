//! What the scorecard is made of: how much each reader read and spent, and the fields that people reviewed.

use readback_types::{ModelKind, ModelRef, Result};
use serde::Serialize;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Row};
use ts_rs::TS;

use super::documents::RUN_TITLE;
use super::field::{FIELD_COLUMNS, FIELD_TABLES, field_from};
use crate::Store;
use crate::column::{Columns, storage_error, to_name};
use readback_review::scores::{FieldCounts, ScoredField};

/// The field `f` of the reading `r` holds what its reader said.
const OWN_ANSWER: &str = "r.error IS NULL AND f.doubt IS NOT 'reviewed_before'";
/// A document counts once for each name, however often and in whatever words it was read.
const ONE_QUESTION: &str = "r.document, f.name, iif(r.kind = 'classifier', f.review_key, NULL)";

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

/// How much of one run's reading needed a person.
#[derive(Clone, Debug, Serialize, TS, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct RunEffort {
    pub title: String,
    pub started_at: i64,
    pub fields: u32,
    /// Those that the reader left to a review.
    pub needed: u32,
    /// Those that it accepted from a lesson.
    pub learned: u32,
}

impl Store {
    /// The latest runs that read fields, the oldest first. Replays are left out.
    pub async fn run_efforts(&self, limit: u32) -> Result<Vec<RunEffort>> {
        let select = format!(
            "SELECT {RUN_TITLE} AS title, started_at, count(*) AS fields, sum(f.status IN ('uncertain', 'rejected')) AS needed,
                sum(f.status = 'accepted' AND instr(judged, '\"learned\":{{') > 0) AS learned
            FROM runs JOIN readings r ON r.run = runs.id JOIN fields f ON reading = r.id
            WHERE r.kind = 'extractor' AND {OWN_ANSWER} AND runs.id IN (SELECT id FROM runs WHERE replay_of IS NULL
                AND EXISTS (SELECT 1 FROM readings WHERE run = runs.id AND kind = 'extractor') ORDER BY id DESC LIMIT ?)
            GROUP BY runs.id ORDER BY runs.id"
        );
        sqlx::query_as(AssertSqlSafe(select)).bind(limit).fetch_all(self.reader().await).await.map_err(storage_error)
    }

    pub async fn field_counts(&self) -> Result<Vec<FieldCounts>> {
        let select = format!(
            "SELECT reader, kind, name, sum(status = 'accepted') AS accepted, sum(status = 'absent') AS absent,
                sum(status IN ('uncertain', 'rejected')) AS abstained
            FROM (SELECT reader, kind, name, status, max(f.rowid) FROM readings r JOIN fields f ON reading = r.id
                  WHERE {OWN_ANSWER} GROUP BY reader, {ONE_QUESTION})
            GROUP BY reader, kind, name"
        );
        sqlx::query(AssertSqlSafe(select))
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

    /// Each reader's newest answer to each field of a document that has a verdict.
    pub async fn scored_fields(&self) -> Result<Vec<ScoredField>> {
        let select = format!(
            "SELECT {FIELD_COLUMNS}, r.reader, max(f.place), total(f.doubt = 'spot_check') > 0 AS drawn,
                 (SELECT manner FROM reviews WHERE review_key = f.review_key ORDER BY id DESC LIMIT 1) AS manner
             FROM {FIELD_TABLES}
             WHERE r.document IN (SELECT document FROM reviews) AND {OWN_ANSWER} AND f.verdict IS NOT NULL
             GROUP BY r.reader, {ONE_QUESTION}"
        );
        sqlx::query(AssertSqlSafe(select))
            .try_map(|row: SqliteRow| {
                let (reader, manner, was_drawn) = (row.named("reader")?, row.named("manner")?, row.try_get("drawn")?);
                Ok(ScoredField { reader, field: field_from(&row)?, manner, was_drawn })
            })
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }

    /// Over all of a reader's calls, or over those that asked for `field`.
    pub async fn reader_spend(&self, reader: &ModelRef, kind: ModelKind, field: Option<&str>) -> Result<ReaderSpend> {
        let select = "WITH made AS (
                SELECT r.source, usage, ms FROM readings r JOIN calls ON calls.run = r.run AND calls.id = r.call
                WHERE reader = ?1 AND kind = ?2 AND NOT replayed AND NOT kept AND r.error IS NULL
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
