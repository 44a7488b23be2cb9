//! Saved scripts that run by themselves while a window is open.

mod clock;
mod runner;
mod timing;
mod words;

use std::path::PathBuf;

use readback_store::{LastTurn, RunSummary, ScheduleRow};
use readback_types::{Error, ErrorCode, Result, now_ms};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

pub use self::runner::Notice;
pub use self::timing::Timing;
use crate::script::check_inputs;
use crate::{Topic, Workbench};

commands! {
    schedules() -> Vec<Schedule>;
    preview_schedule(when: String) -> Timing;
    set_schedule(script: String, when: String, inputs: Option<Value>, workspace: Option<PathBuf>) -> ();
    remove_schedule(script: String) -> ();
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Schedule {
    pub script: String,
    /// As the person put it.
    pub written: String,
    #[serde(flatten)]
    pub timing: Timing,
    pub next: Option<i64>,
    pub inputs: Value,
    pub workspace: Option<PathBuf>,
    pub last: Option<RunSummary>,
    /// Why its last turn has no run.
    pub problem: Option<String>,
}

impl Workbench {
    pub async fn schedules(&self) -> Result<Vec<Schedule>> {
        let mut schedules = Vec::new();
        for ScheduleRow { script, written, cron, inputs, workspace, since, last } in self.store.schedules().await? {
            let timing = Timing::of(&cron, last.underway_since.unwrap_or(since).max(since))?;
            let (next, problem) = (timing.upcoming.first().copied(), last.problem);
            let last = match &last.run {
                // Its session may have been deleted.
                Some(run) => self.store.run(run).await.ok().map(|run| self.up_to_date(run.summary)),
                None => None,
            };
            schedules.push(Schedule { script, written, timing, next, inputs, workspace, last, problem });
        }
        Ok(schedules)
    }

    /// `when` is plain words or cron.
    pub async fn preview_schedule(&self, when: String) -> Result<Timing> {
        Timing::read(&when)
    }

    pub async fn set_schedule(
        &self,
        script: String,
        when: String,
        inputs: Option<Value>,
        workspace: Option<PathBuf>,
    ) -> Result<()> {
        self.store.script(&script).await?;
        check_inputs(inputs.as_ref())?;
        let row = ScheduleRow {
            script,
            written: when.trim().into(),
            cron: Timing::read(&when)?.cron,
            inputs: inputs.unwrap_or_default(),
            workspace: workspace.map(|folder| self.workspace_root(&folder)).transpose()?,
            since: now_ms(),
            last: LastTurn::default(),
        };
        self.store.save_schedule(&row).await?;
        self.events.changed(Topic::Scripts);
        Ok(())
    }

    pub(crate) async fn refuse_beside_schedule(&self, script: &str) -> Result<()> {
        if !self.store.is_scheduled_run_going(script).await? {
            return Ok(());
        }
        let message = format!("\"{script}\" is running on its schedule. Wait, or answer or stop it in the window.");
        Err(Error::new(ErrorCode::Conflict, message))
    }

    /// A run that is going on is left to end.
    pub async fn remove_schedule(&self, script: String) -> Result<()> {
        if !self.store.delete_schedule(&script).await? {
            return Err(Error::not_found(format!("No script \"{script}\" has a schedule.")));
        }
        self.events.changed(Topic::Scripts);
        Ok(())
    }
}
