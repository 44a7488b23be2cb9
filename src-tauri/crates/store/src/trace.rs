//! A run's calls without their bodies, counted and paged for the waterfall.

use readback_types::{CallId, CallStatus, Result, RunId, SourceId};
use serde::{Deserialize, Serialize};
use sqlx::sqlite::SqliteRow;
use sqlx::{QueryBuilder, Row, Sqlite};
use ts_rs::TS;

use crate::Store;
use crate::column::{Columns, storage_error, to_name};

/// A reader's arguments only refer to its input. `NULL` for any other call.
const READER_INPUT: &str =
    "iif(name IN ('extract', 'classify'), (SELECT text FROM sources WHERE sources.id = source), NULL)";

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CallSummary {
    pub id: CallId,
    pub name: String,
    /// The first 160 characters of its arguments, or of a reader's input.
    pub preview: String,
    pub status: CallStatus,
    pub line: Option<u32>,
    pub has_effect: bool,
    pub replayed: bool,
    pub kept: bool,
    pub start_ms: f64,
    pub wait_ms: f64,
    pub ms: Option<f64>,
    pub cost: Option<f64>,
    pub source: Option<SourceId>,
}

/// The calls that share a name, a script line and a status.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TraceGroup {
    pub name: String,
    pub line: Option<u32>,
    pub status: CallStatus,
    pub count: u32,
    pub first: CallId,
    pub start_ms: f64,
    pub end_ms: f64,
    pub cost: Option<f64>,
}

/// Where a call stands among the calls of its tool.
#[derive(Clone, Debug, Serialize, TS)]
pub struct CallPlace {
    pub name: String,
    pub index: u32,
}

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct CallFilter {
    pub name: Option<String>,
    pub status: Option<CallStatus>,
    pub line: Option<u32>,
    /// Looked for in the name, the arguments, the error and a reader's input.
    pub text: Option<String>,
}

impl CallFilter {
    fn select(&self, columns: &str, run: &RunId) -> QueryBuilder<Sqlite> {
        let mut query = QueryBuilder::new(format!("SELECT {columns} FROM calls WHERE run = "));
        query.push_bind(run.as_str());
        if let Some(name) = &self.name {
            query.push(" AND name = ").push_bind(name);
        }
        if let Some(status) = &self.status {
            query.push(" AND status = ").push_bind(to_name(status));
        }
        if let Some(line) = self.line {
            query.push(" AND line = ").push_bind(line);
        }
        if let Some(text) = &self.text {
            let searched = format!("lower(concat_ws(' ', name, arguments, error, {READER_INPUT}))");
            query.push(format!(" AND instr({searched}, lower(")).push_bind(text).push("))");
        }
        query
    }
}

impl Store {
    /// In the order of each group's first call.
    pub async fn trace_groups(&self, run: &RunId, filter: &CallFilter) -> Result<Vec<TraceGroup>> {
        let columns = "name, line, status, count(*) AS count, min(id) AS first, min(start_ms) AS start_ms,
                       max(start_ms + wait_ms + ifnull(ms, 0.0)) AS end_ms, sum(usage ->> 'cost' * 1.0) AS cost";
        let mut query = filter.select(columns, run);
        query.push(" GROUP BY line, name, status ORDER BY first");
        query
            .build()
            .try_map(|row: SqliteRow| {
                Ok(TraceGroup {
                    name: row.try_get("name")?,
                    line: row.try_get("line")?,
                    status: row.named("status")?,
                    count: row.try_get("count")?,
                    first: row.try_get("first")?,
                    start_ms: row.try_get("start_ms")?,
                    end_ms: row.try_get("end_ms")?,
                    cost: row.try_get("cost")?,
                })
            })
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }

    /// `None` if the call does not pass the filter.
    pub async fn call_place(&self, run: &RunId, filter: CallFilter, call: CallId) -> Result<Option<CallPlace>> {
        let reader = self.reader().await;
        let mut query = filter.select("name", run);
        let name = query.push(" AND id = ").push_bind(call).build_query_scalar().fetch_optional(reader).await;
        let Some(name): Option<String> = name.map_err(storage_error)? else { return Ok(None) };
        let mut query = CallFilter { name: Some(name.clone()), ..filter }.select("count(*)", run);
        let index = query.push(" AND id < ").push_bind(call).build_query_scalar().fetch_one(reader).await;
        Ok(Some(CallPlace { name, index: index.map_err(storage_error)? }))
    }

    pub async fn trace_page(
        &self,
        run: &RunId,
        filter: &CallFilter,
        offset: u32,
        limit: u32,
    ) -> Result<Vec<CallSummary>> {
        let columns = format!(
            "id, name, substr(ifnull({READER_INPUT}, arguments), 1, 160) AS preview, status, line, has_effect, replayed,
             kept, start_ms, wait_ms, ms, usage ->> 'cost' * 1.0 AS cost, source"
        );
        let mut query = filter.select(&columns, run);
        query.push(" ORDER BY id LIMIT ").push_bind(limit).push(" OFFSET ").push_bind(offset);
        query
            .build()
            .try_map(|row: SqliteRow| {
                Ok(CallSummary {
                    id: row.try_get("id")?,
                    name: row.try_get("name")?,
                    preview: row.try_get("preview")?,
                    status: row.named("status")?,
                    line: row.try_get("line")?,
                    has_effect: row.try_get("has_effect")?,
                    replayed: row.try_get("replayed")?,
                    kept: row.try_get("kept")?,
                    start_ms: row.try_get("start_ms")?,
                    wait_ms: row.try_get("wait_ms")?,
                    ms: row.try_get("ms")?,
                    cost: row.try_get("cost")?,
                    source: row.named("source")?,
                })
            })
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }
}
