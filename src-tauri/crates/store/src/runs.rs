//! Runs: how each was set up, and how it ended.

use std::collections::BTreeMap;
use std::path::PathBuf;

use chrono::NaiveDate;
use readback_types::{
    Error, ErrorCode, MessageId, OutputItem, Result, RunId, RunKind, RunStatus, SessionId, SourceId, Usage,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Row, SqliteConnection};
use ts_rs::TS;

use crate::column::{Columns, storage_error, to_json, to_name};
use crate::writer::{Batch, insert};
use crate::{Store, StoreSnapshot};

/// A run saves its tally only at its end, so until then its calls are counted.
const SUMMARY_COLUMNS: &str =
    "id, session, message, tool_call, kind, title, status, root, replay_of, started_at, ms, error,
    iif(status = 'running', (
        SELECT json_set(tally, '$.calls', count(*), '$.finished', count(calls.ms),
            '$.failed', count(*) FILTER (WHERE calls.status NOT IN ('running', 'waiting', 'ok')))
        FROM calls WHERE run = runs.id), tally) AS tally";

/// A run without its bodies.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RunSummary {
    pub id: RunId,
    pub session: SessionId,
    /// Its place in the conversation.
    pub message: Option<MessageId>,
    /// The model's id for the call that started it.
    pub tool_call: Option<String>,
    pub kind: RunKind,
    pub title: String,
    pub status: RunStatus,
    /// Itself, or the run that it and its fellow replays go back to.
    pub root: RunId,
    pub replay_of: Option<RunId>,
    pub started_at: i64,
    pub ms: Option<f64>,
    pub tally: Tally,
    pub error: Option<RunError>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    pub calls: u32,
    /// How many there will be, if that is known.
    pub expected: Option<u32>,
    pub finished: u32,
    pub failed: u32,
    /// Calls that were answered from what their readers said before.
    #[serde(default)]
    pub kept: u32,
    /// Fields that it put up for review.
    pub doubtful: u32,
    /// The text that its tools returned.
    pub tool_bytes: u64,
    /// Its readers' usage, if it called any.
    pub usage: Option<Usage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RunError {
    pub code: ErrorCode,
    pub message: String,
    pub line: Option<u32>,
}

impl std::fmt::Display for RunError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl From<Error> for RunError {
    fn from(error: Error) -> Self {
        Self { code: error.code, message: error.message, line: None }
    }
}

/// All that a replay restores.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunSetup {
    pub script: Option<String>,
    /// The saved script whose `store` it uses in place of the session's.
    pub script_name: Option<String>,
    pub inputs: Value,
    pub workspace: Option<PathBuf>,
    pub seed: u64,
    /// The sandbox's clock, at the start. [`Store::clock_readings`] has the rest.
    pub clock: Value,
    pub today: NaiveDate,
    pub locale: Option<String>,
    /// The root's place in time, in microseconds, which orders `store` writes.
    pub position: i64,
    pub store: StoreSnapshot,
    /// The `store` and `position` of each saved script that it called.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub called_stores: BTreeMap<String, (StoreSnapshot, i64)>,
}

#[derive(Clone, Debug)]
pub struct RunRow {
    pub summary: RunSummary,
    pub setup: RunSetup,
    /// JSON, as the script wrote it.
    pub value: Option<String>,
    pub output: Vec<OutputItem>,
    /// The whole of a result that reached the model cut.
    pub shown_source: Option<SourceId>,
}

fn summary(row: &SqliteRow) -> sqlx::Result<RunSummary> {
    Ok(RunSummary {
        id: row.named("id")?,
        session: row.named("session")?,
        message: row.named("message")?,
        tool_call: row.try_get("tool_call")?,
        kind: row.named("kind")?,
        title: row.try_get("title")?,
        status: row.named("status")?,
        root: row.named("root")?,
        replay_of: row.named("replay_of")?,
        started_at: row.try_get("started_at")?,
        ms: row.try_get("ms")?,
        tally: row.json("tally")?,
        error: row.json("error")?,
    })
}

impl Store {
    pub fn queue_run(&self, run: RunRow) {
        self.writer.queue(0, |batch| {
            batch.runs.insert(run.summary.id.clone(), run);
        });
    }

    pub async fn run(&self, id: &RunId) -> Result<RunRow> {
        sqlx::query(AssertSqlSafe(format!(
            "SELECT {SUMMARY_COLUMNS}, setup, value, output, shown_source FROM runs WHERE id = ?"
        )))
        .bind(id.as_str())
        .try_map(|row: SqliteRow| {
            Ok(RunRow {
                summary: summary(&row)?,
                setup: row.json("setup")?,
                value: row.try_get("value")?,
                output: row.json("output")?,
                shown_source: row.named("shown_source")?,
            })
        })
        .fetch_optional(self.reader().await)
        .await
        .map_err(storage_error)?
        .ok_or_else(|| Error::not_found(format!("There is no run {id}. `readback runs` shows them.")))
    }

    /// The newest runs first, of one session or of all.
    pub async fn runs(&self, session: Option<&SessionId>, limit: u32) -> Result<Vec<RunSummary>> {
        let filter = if session.is_some() { "session = ?1" } else { "?1 IS NULL" };
        sqlx::query(AssertSqlSafe(format!(
            "SELECT {SUMMARY_COLUMNS} FROM runs WHERE {filter} ORDER BY id DESC LIMIT ?2"
        )))
        .bind(session.map(SessionId::as_str))
        .bind(limit)
        .try_map(|row| summary(&row))
        .fetch_all(self.reader().await)
        .await
        .map_err(storage_error)
    }

    /// The runs at these messages of a session, the oldest first.
    pub async fn runs_at(&self, session: &SessionId, messages: &[MessageId]) -> Result<Vec<RunSummary>> {
        self.runs_along(session, messages, false).await
    }

    /// As `runs_at`. `from_start` adds the runs before the session's first message.
    pub async fn runs_along(
        &self,
        session: &SessionId,
        messages: &[MessageId],
        from_start: bool,
    ) -> Result<Vec<RunSummary>> {
        let filter = "session = ? AND (message IN (SELECT value FROM json_each(?)) OR message IS NULL AND ?)";
        sqlx::query(AssertSqlSafe(format!("SELECT {SUMMARY_COLUMNS} FROM runs WHERE {filter} ORDER BY id")))
            .bind(session.as_str())
            .bind(to_json(&messages))
            .bind(from_start)
            .try_map(|row| summary(&row))
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }

    /// A run and its replays, the oldest first.
    pub async fn run_family(&self, root: &RunId) -> Result<Vec<RunSummary>> {
        sqlx::query(AssertSqlSafe(format!("SELECT {SUMMARY_COLUMNS} FROM runs WHERE root = ? ORDER BY id")))
            .bind(root.as_str())
            .try_map(|row| summary(&row))
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }
}

pub(crate) async fn write(connection: &mut SqliteConnection, batch: &Batch, process: &str) -> sqlx::Result<()> {
    let head = "REPLACE INTO runs (id, session, message, tool_call, kind, title, status, process, root, replay_of,
                    started_at, ms, tally, error, shown_source, setup, value, output) ";
    insert(connection, (head, ""), batch.runs.values(), |mut row, run| {
        let summary = &run.summary;
        row.push_bind(summary.id.as_str())
            .push_bind(summary.session.as_str())
            .push_bind(summary.message.as_ref().map(MessageId::as_str))
            .push_bind(summary.tool_call.as_deref())
            .push_bind(to_name(&summary.kind))
            .push_bind(&summary.title)
            .push_bind(to_name(&summary.status))
            .push_bind(process)
            .push_bind(summary.root.as_str())
            .push_bind(summary.replay_of.as_ref().map(RunId::as_str))
            .push_bind(summary.started_at)
            .push_bind(summary.ms)
            .push_bind(to_json(&summary.tally))
            .push_bind(summary.error.as_ref().map(to_json))
            .push_bind(run.shown_source.map(String::from))
            .push_bind(to_json(&run.setup))
            .push_bind(run.value.as_deref())
            .push_bind(to_json(&run.output));
    })
    .await
}
