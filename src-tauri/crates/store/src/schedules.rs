//! Saved scripts' schedules, and the turns that they have taken.

use std::path::PathBuf;

use readback_types::{Result, RunId, SessionId};
use serde_json::Value;
use sqlx::query::Query;
use sqlx::sqlite::{SqliteArguments, SqliteRow};
use sqlx::{Row, Sqlite};

use crate::column::{Columns, storage_error, to_json};
use crate::{Durability, Store};

#[derive(Clone, Debug)]
pub struct ScheduleRow {
    pub script: String,
    pub written: String,
    pub cron: String,
    pub inputs: Value,
    pub workspace: Option<PathBuf>,
    /// Its times up to this one have had their turn.
    pub since: i64,
    pub last: LastTurn,
}

impl ScheduleRow {
    fn folder(&self) -> Option<String> {
        self.workspace.as_ref().map(|folder| folder.to_string_lossy().into_owned())
    }
}

#[derive(Clone, Debug, Default)]
pub struct LastTurn {
    /// Set until it ends, and still if its process died first.
    pub underway_since: Option<i64>,
    pub session: Option<SessionId>,
    pub run: Option<RunId>,
    /// Why it has no run.
    pub problem: Option<String>,
}

impl Store {
    pub async fn schedules(&self) -> Result<Vec<ScheduleRow>> {
        let select = "SELECT script, written, cron, inputs, workspace, since, underway_since, last_run, problem,
                (SELECT id FROM sessions WHERE id = session) AS session
            FROM schedules ORDER BY script COLLATE NOCASE";
        let select = sqlx::query(select).try_map(|row: SqliteRow| {
            Ok(ScheduleRow {
                script: row.try_get("script")?,
                written: row.try_get("written")?,
                cron: row.try_get("cron")?,
                inputs: row.json("inputs")?,
                workspace: row.named("workspace")?,
                since: row.try_get("since")?,
                last: LastTurn {
                    underway_since: row.try_get("underway_since")?,
                    session: row.named("session")?,
                    run: row.named("last_run")?,
                    problem: row.try_get("problem")?,
                },
            })
        });
        select.fetch_all(self.reader().await).await.map_err(storage_error)
    }

    /// Saving over a schedule keeps its last turn, and `since` too if its times are the same. A session keeps its
    /// folder, so another folder takes another session.
    pub async fn save_schedule(&self, row: &ScheduleRow) -> Result<()> {
        let save = "INSERT INTO schedules (script, written, cron, inputs, workspace, since)
            SELECT name, ?2, ?3, ?4, ?5, ?6 FROM scripts WHERE name = ?1
            ON CONFLICT (script) DO UPDATE SET written = ?2, cron = ?3, inputs = ?4, workspace = ?5,
                since = iif(cron = ?3, min(since, ?6), ?6), session = iif(workspace IS ?5, session, NULL)";
        let save = sqlx::query(save).bind(&row.script).bind(&row.written).bind(&row.cron);
        self.change_schedule(save.bind(to_json(&row.inputs)).bind(row.folder()).bind(row.since)).await.map(drop)
    }

    /// False if the script had none.
    pub async fn delete_schedule(&self, script: &str) -> Result<bool> {
        self.change_schedule(sqlx::query("DELETE FROM schedules WHERE script = ?").bind(script)).await
    }

    /// Saves `row.last`, and moves `since` on to that of `row`. False if the schedule is gone.
    pub async fn note_turn(&self, row: &ScheduleRow) -> Result<bool> {
        let note = "UPDATE schedules SET since = max(since, ?), underway_since = ?, last_run = ?, problem = ?,
            session = iif(workspace IS ?, ?, session) WHERE script = ?";
        let note = sqlx::query(note)
            .bind(row.since)
            .bind(row.last.underway_since)
            .bind(row.last.run.as_ref().map(RunId::as_str))
            .bind(row.last.problem.as_deref())
            .bind(row.folder())
            .bind(row.last.session.as_ref().map(SessionId::as_str));
        self.change_schedule(note.bind(&row.script)).await
    }

    /// Moves `since` back to `moment`.
    pub async fn rewind_schedule(&self, script: &str, moment: i64) -> Result<()> {
        let rewind = sqlx::query("UPDATE schedules SET since = min(since, ?) WHERE script = ?");
        self.change_schedule(rewind.bind(moment).bind(script)).await.map(drop)
    }

    async fn change_schedule(&self, change: Query<'_, Sqlite, SqliteArguments>) -> Result<bool> {
        let mut transaction = self.begin(Durability::Disk).await?;
        let changed = change.execute(&mut *transaction).await.map_err(storage_error)?.rows_affected() > 0;
        transaction.commit().await.map(|()| changed).map_err(storage_error)
    }

    /// In any process, whoever started it.
    pub async fn is_script_running(&self, script: &str) -> Result<bool> {
        let select = "SELECT EXISTS (SELECT 1 FROM runs WHERE status = 'running' AND setup ->> 'scriptName' = ?)";
        sqlx::query_scalar(select).bind(script).fetch_one(self.reader().await).await.map_err(storage_error)
    }

    pub async fn is_scheduled_run_going(&self, script: &str) -> Result<bool> {
        let select = "SELECT EXISTS (
            SELECT 1 FROM schedules JOIN runs ON runs.id = last_run WHERE script = ? AND status = 'running')";
        sqlx::query_scalar(select).bind(script).fetch_one(self.reader().await).await.map_err(storage_error)
    }

    /// How many unreviewed doubts this run was the first to raise.
    pub async fn new_doubts(&self, run: &RunId) -> Result<u32> {
        let select =
            "SELECT count(DISTINCT review_key) FROM readings JOIN reviewed_fields AS own ON reading = readings.id
            WHERE run = ? AND doubt IS NOT NULL AND verdict IS NULL AND NOT EXISTS (
                SELECT 1 FROM fields WHERE review_key = own.review_key AND doubt IS NOT NULL AND rowid < own.place)";
        sqlx::query_scalar(select).bind(run.as_str()).fetch_one(self.reader().await).await.map_err(storage_error)
    }
}
