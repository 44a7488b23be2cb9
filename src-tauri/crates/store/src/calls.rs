//! Calls in full, as the gate saves them and as a replay reads them back.

use std::sync::Arc;

use readback_types::{CallId, CallStatus, Error, Result, RunId, Source, SourceId, Usage};
use serde::{Deserialize, Serialize};
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Row, SqliteConnection};
use ts_rs::TS;

use crate::Store;
use crate::column::{Columns, storage_error, to_json, to_name};
use crate::sources::source_from;
use crate::writer::{Batch, insert};

/// What a call's caller received. Where a row has no `result`, its source's text stands in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum ResultForm {
    /// An MCP `CallToolResult`; with no `result`, one that holds a single block of text.
    Mcp,
    Text,
    Json,
}

#[derive(Clone, Debug)]
pub struct CallRow {
    pub run: RunId,
    pub id: CallId,
    pub name: String,
    /// JSON, as the caller wrote it.
    pub arguments: Arc<String>,
    pub status: CallStatus,
    pub line: Option<u32>,
    /// The tool is not read-only.
    pub has_effect: bool,
    /// Answered from the record.
    pub replayed: bool,
    /// Its reader did no work, as its answers were kept.
    pub kept: bool,
    /// It left our queue, so its tool or reader may have had it.
    pub sent: bool,
    /// Since the run began.
    pub start_ms: f64,
    /// In our queue, or for a person.
    pub wait_ms: f64,
    /// From the end of the wait.
    pub ms: Option<f64>,
    pub usage: Option<Usage>,
    /// A tool's text, or a reader's input.
    pub source: Option<SourceId>,
    pub error: Option<String>,
    pub form: Option<ResultForm>,
    pub result: Option<Arc<String>>,
    /// JSON: a reader's answer before reviews.
    pub judged: Option<Arc<String>>,
}

impl CallRow {
    /// A call that has only just been made.
    pub fn started(run: RunId, id: CallId, name: String, arguments: Arc<String>) -> Self {
        Self {
            run,
            id,
            name,
            arguments,
            status: CallStatus::Running,
            line: None,
            has_effect: false,
            replayed: false,
            kept: false,
            sent: false,
            start_ms: 0.0,
            wait_ms: 0.0,
            ms: None,
            usage: None,
            source: None,
            error: None,
            form: None,
            result: None,
            judged: None,
        }
    }
}

/// Calls with their sources, but for the layouts.
const WITH_SOURCES: &str = "SELECT run, calls.id, calls.name, arguments, status, line, has_effect, replayed, kept, sent, start_ms,
        wait_ms, ms, usage, calls.source, error, form, result, judged,
        text, file, source_files.name AS file_name, is_read, gaps, NULL AS layout
    FROM calls LEFT JOIN sources ON sources.id = calls.source LEFT JOIN source_files ON source_files.source = calls.source";

fn call_with_source(row: SqliteRow) -> sqlx::Result<(CallRow, Option<Source>)> {
    let shared = |column| row.try_get::<Option<String>, _>(column).map(|text| text.map(Arc::new));
    let call = CallRow {
        run: row.named("run")?,
        id: row.try_get("id")?,
        name: row.try_get("name")?,
        arguments: shared("arguments")?.unwrap_or_default(),
        status: row.named("status")?,
        line: row.try_get("line")?,
        has_effect: row.try_get("has_effect")?,
        replayed: row.try_get("replayed")?,
        kept: row.try_get("kept")?,
        sent: row.try_get("sent")?,
        start_ms: row.try_get("start_ms")?,
        wait_ms: row.try_get("wait_ms")?,
        ms: row.try_get("ms")?,
        usage: row.json("usage")?,
        source: row.named("source")?,
        error: row.try_get("error")?,
        form: row.named("form")?,
        result: shared("result")?,
        judged: shared("judged")?,
    };
    let source = call.source.map(|id| source_from(id, &row)).transpose()?.flatten();
    Ok((call, source))
}

impl Store {
    pub fn queue_call(&self, call: CallRow) {
        const ROW_BYTES: usize = 200;
        let bytes = ROW_BYTES + call.arguments.len() + call.result.as_ref().map_or(0, |result| result.len());
        // Until it is saved, a crash leaves this call in doubt.
        let ends_effect = call.has_effect && call.sent && call.ms.is_some();
        self.writer.queue(bytes, |batch| {
            batch.calls.insert((call.run.clone(), call.id), call);
        });
        if ends_effect {
            self.writer.hurry();
        }
    }

    pub async fn call(&self, run: &RunId, id: CallId) -> Result<(CallRow, Option<Source>)> {
        sqlx::query(AssertSqlSafe(format!("{WITH_SOURCES} WHERE run = ? AND calls.id = ?")))
            .bind(run.as_str())
            .bind(id)
            .try_map(call_with_source)
            .fetch_optional(self.reader().await)
            .await
            .map_err(storage_error)?
            .ok_or_else(|| Error::not_found(format!("Run {run} has no call {id}.")))
    }

    /// Whether the run sent any call that can change something.
    pub async fn sent_effects(&self, run: &RunId) -> Result<bool> {
        let select = sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM calls WHERE run = ? AND has_effect AND sent)");
        select.bind(run.as_str()).fetch_one(self.reader().await).await.map_err(storage_error)
    }

    /// Every call of a run, in order.
    pub async fn calls(&self, run: &RunId) -> Result<Vec<(CallRow, Option<Source>)>> {
        sqlx::query(AssertSqlSafe(format!("{WITH_SOURCES} WHERE run = ? ORDER BY calls.id")))
            .bind(run.as_str())
            .try_map(call_with_source)
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }
}

pub(crate) async fn write(connection: &mut SqliteConnection, batch: &Batch) -> sqlx::Result<()> {
    let head = "REPLACE INTO calls (run, id, name, status, line, has_effect, replayed, start_ms, wait_ms, ms, usage,
                    source, error, arguments, form, result, judged, sent, kept) ";
    insert(connection, (head, ""), batch.calls.values(), |mut row, call| {
        row.push_bind(call.run.as_str())
            .push_bind(call.id)
            .push_bind(&call.name)
            .push_bind(to_name(&call.status))
            .push_bind(call.line)
            .push_bind(call.has_effect)
            .push_bind(call.replayed)
            .push_bind(call.start_ms)
            .push_bind(call.wait_ms)
            .push_bind(call.ms)
            .push_bind(call.usage.as_ref().map(to_json))
            .push_bind(call.source.map(String::from))
            .push_bind(call.error.as_deref())
            .push_bind(call.arguments.clone())
            .push_bind(call.form.as_ref().map(to_name))
            .push_bind(call.result.clone())
            .push_bind(call.judged.clone())
            .push_bind(call.sent)
            .push_bind(call.kept);
    })
    .await
}
