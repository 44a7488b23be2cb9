//! Giving each schedule its turns, one at a time across all windows, and telling the person what needs them.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use readback_settings::FileLock;
use readback_store::{LastTurn, ScheduleRow};
use readback_types::{Result, RunStatus, SourceId, ellipsize, now_ms};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{sleep, timeout};

use super::timing::next_after;
use crate::run::{Ending, Finished, Run};
use crate::script::ScriptRequest;
use crate::{Event, Topic, Workbench};

/// A window that is just opening has the processor to itself for this long.
const HEAD_START: Duration = Duration::from_secs(1);
/// Timers stand still while the computer sleeps, and know nothing of a clock that is set, so the clock is read again.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
/// A clock that goes back by more than this was wrong before. After a smaller step, no time has a second turn.
const LONGEST_STEP_BACK_MS: i64 = 3 * 60 * 60 * 1000;
/// A script that keeps failing in the same way says so this often at most.
const REPEAT_AFTER_MS: i64 = 60 * 60 * 1000;
/// Whoever has just answered a question sees the next one unaided.
const ATTENDED_MS: i64 = 1000;
const INTERRUPTED: &str = "It may have taken effect, so it was not run again. You can resume it in Scripts.";

/// For the desktop to show. Both parts are plain text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Notice {
    pub title: String,
    pub body: String,
}

struct Runner {
    workbench: Workbench,
    notify: Box<dyn Fn(Notice) + Send + Sync>,
    /// When each failure was last told.
    failures: Mutex<HashMap<Notice, i64>>,
}

impl Workbench {
    /// From now on, scripts run when they are due.
    pub fn run_schedules(&self, notify: impl Fn(Notice) + Send + Sync + 'static) {
        let runner = Arc::new(Runner { workbench: self.clone(), notify: Box::new(notify), failures: Mutex::default() });
        let mut events = self.subscribe();
        self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned(async move {
            sleep(HEAD_START).await;
            loop {
                let wait = runner.start_those_due().await.unwrap_or(LONGEST_WAIT);
                let _ = timeout(wait, news_for_schedules(&mut events)).await;
            }
        }));
    }
}

/// Waits until a schedule may have changed, or a run that held one up may have ended.
async fn news_for_schedules(events: &mut UnboundedReceiver<Event>) {
    while let Some(event) = events.recv().await {
        if matches!(event, Event::Changed { topic: Topic::Scripts } | Event::RecordChanged | Event::RunEnded { .. }) {
            return;
        }
    }
}

impl Runner {
    /// Gives how long nothing more will be due.
    async fn start_those_due(self: &Arc<Self>) -> Result<Duration> {
        let mut wait = LONGEST_WAIT;
        for row in self.workbench.store.schedules().await? {
            if row.since - now_ms() > LONGEST_STEP_BACK_MS {
                self.workbench.store.rewind_schedule(&row.script, now_ms()).await?;
                self.workbench.events.changed(Topic::Scripts);
            }
            let left = next_after(&row.cron, row.since).map_or(i64::MAX, |next| next - now_ms());
            if left > 0 {
                wait = wait.min(Duration::from_millis(left.unsigned_abs()));
            }
            if left <= 0 || row.last.underway_since.is_some() {
                self.attend_to(&row.script).await?;
            }
        }
        Ok(wait)
    }

    /// The script's lock is held for the whole of a turn, and the system frees it if the process dies.
    async fn attend_to(self: &Arc<Self>, script: &str) -> Result<()> {
        let (settings, store) = (&self.workbench.settings, &self.workbench.store);
        // By its hash, since a lock's name keeps only Latin letters and digits.
        let Some(lock) = settings.try_lock(&format!("schedule {}", SourceId::of(script)))? else { return Ok(()) };
        // Whoever held the lock until now may have taken this turn.
        let found = store.schedules().await?.into_iter().find(|row| row.script == script);
        let Some(mut row) = found else { return Ok(()) };
        if row.last.underway_since.is_some() {
            self.close_after_interruption(&mut row).await?;
        }
        let now = now_ms();
        if next_after(&row.cron, row.since).is_none_or(|next| next > now) || store.is_script_running(script).await? {
            return Ok(());
        }
        row.last = LastTurn { underway_since: Some(now), session: row.last.session.take(), ..LastTurn::default() };
        if store.note_turn(&row).await? {
            self.workbench.tasks.spawn(self.clone().take_turn(row, lock));
        }
        Ok(())
    }

    /// For a turn whose window closed or crashed. It is taken again only if that can repeat no effect.
    async fn close_after_interruption(&self, row: &mut ScheduleRow) -> Result<()> {
        let store = &self.workbench.store;
        let began = row.last.underway_since.take().unwrap_or(row.since);
        if let Some(run) = &row.last.run {
            let status = store.run(run).await.map(|run| run.summary.status);
            if matches!(status, Ok(RunStatus::Ok | RunStatus::Failed)) {
                row.since = row.since.max(began);
            } else if store.sent_effects(run).await? {
                row.since = row.since.max(began);
                self.tell(format!("“{}” was interrupted", row.script), INTERRUPTED);
            }
        }
        store.note_turn(row).await?;
        self.workbench.events.changed(Topic::Scripts);
        Ok(())
    }

    async fn take_turn(self: Arc<Self>, mut row: ScheduleRow, lock: FileLock) {
        let workbench = &self.workbench;
        match self.run(&mut row).await {
            // The next window to open finds the turn underway, and decides what becomes of it.
            _ if workbench.stopping.is_cancelled() => return,
            Ok(finished) => self.tell_outcome(&row.script, finished).await,
            Err(error) => {
                self.tell_failure(&row.script, &error.message);
                row.last.problem = Some(error.message);
            }
        }
        row.since = row.last.underway_since.take().unwrap_or(row.since);
        let _ = workbench.store.note_turn(&row).await;
        drop(lock);
        workbench.events.changed(Topic::Scripts);
    }

    /// Runs the script to its end, and tells of each question on the way.
    async fn run(&self, row: &mut ScheduleRow) -> Result<Finished> {
        let (workbench, mut events) = (&self.workbench, self.workbench.subscribe());
        let request = ScriptRequest {
            name: Some(row.script.clone()),
            session: row.last.session.clone(),
            workspace: row.workspace.clone(),
            inputs: Some(row.inputs.clone()),
            ..ScriptRequest::default()
        };
        let plan = workbench.plan_script(request).await?;
        row.last.session = Some(plan.session.id.clone());
        let run = Run::begin(workbench, plan).await?;
        row.last.run = Some(run.id.clone());
        // No call leaves before the record says whose turn this run is.
        let noted = workbench.store.note_turn(row).await;
        workbench.events.changed(Topic::Scripts);
        let started = run
            .clone()
            .spawn(async move { if noted.is_ok() { run.execute_script().await.0 } else { Ending::of(&noted) } });
        let (mut finished, mut attended_until) = (std::pin::pin!(started.finished()), 0);
        loop {
            tokio::select! {
                finished = &mut finished => return finished,
                Some(event) = events.recv() => match event {
                    Event::PromptOpened { session, .. } if session == row.last.session && now_ms() > attended_until => {
                        self.tell(format!("“{}” has a question", row.script), "It waits for your answer in Readback.");
                    }
                    Event::PromptClosed { .. } => attended_until = now_ms() + ATTENDED_MS,
                    _ => {}
                },
            }
        }
    }

    async fn tell_outcome(&self, script: &str, Finished { row, unsaved, .. }: Finished) {
        let run = row.summary;
        let failure = run.error.filter(|_| run.status == RunStatus::Failed).map(|error| error.to_string());
        if let Some(failure) = failure.or(unsaved.map(|error| error.message)) {
            self.tell_failure(script, &failure);
        }
        match self.workbench.store.new_doubts(&run.id).await.unwrap_or(run.tally.doubtful) {
            0 => {}
            1 => self.tell(format!("“{script}” has 1 new field to review"), "It waits in Review."),
            count => self.tell(format!("“{script}” has {count} new fields to review"), "They wait in Review."),
        }
    }

    fn tell_failure(&self, script: &str, error: &str) {
        let body = ellipsize(error.lines().next().unwrap_or_default(), 200).into();
        let (notice, now) = (Notice { title: format!("“{script}” failed"), body }, now_ms());
        let mut failures = self.failures.lock();
        failures.retain(|_, told| now - *told < REPEAT_AFTER_MS);
        if !failures.contains_key(&notice) {
            failures.insert(notice.clone(), now);
            (self.notify)(notice);
        }
    }

    fn tell(&self, title: String, body: &str) {
        (self.notify)(Notice { title, body: body.into() });
    }
}
