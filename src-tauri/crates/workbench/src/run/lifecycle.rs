//! A run in progress: what its calls share, its progress, and its recorded end.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::{Duration, Instant};

use chrono::Local;
use parking_lot::Mutex;
use readback_sandbox::Clock;
use readback_settings::Preferences;
use readback_store::{CallRow, Durability, RunRow, RunSetup, RunSummary, Session, StoreScope, Tally};
use readback_types::{
    CallId, CallStatus, Error, ErrorCode, Origin, OutputItem, Result, RunId, RunKind, RunStatus, SessionId, Source,
    SourceId, Usage, ellipsize, now_ms,
};
use readback_workspace::Workspace;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::effects::Effects;
use super::plan::{Ending, Finished, Plan, Started};
use super::recording::{Recall, Recording};
use super::stored::Stores;
use super::times::Times;
use super::withheld::Withheld;
use crate::grants::{Allowed, Grant, Lease, Leases, Terms};
use crate::prompts::Decision;
use crate::session_state::SessionState;
use crate::workbench::caught;
use crate::{Event, Topic, Workbench};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

pub(crate) struct Run {
    pub workbench: Workbench,
    pub id: RunId,
    pub kind: RunKind,
    pub is_trial: bool,
    pub session: Arc<SessionState>,
    pub setup: RunSetup,
    pub preferences: Preferences,
    pub workspace: Option<Workspace>,
    pub stop: CancellationToken,
    pub leases: Leases,
    /// By tool: the result that its shape is later worked out from.
    pub last_results: Mutex<HashMap<String, SourceId>>,
    pub has_readings: AtomicBool,
    pub effects: Mutex<Effects>,
    pub withheld: Mutex<Withheld>,
    pub(super) start: RunSummary,
    pub clock: Clock,
    pub(super) stores: Stores,
    shared: Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
    began: Instant,
    recording: Option<Mutex<Recording>>,
    tally: Mutex<Tally>,
    cancelled_calls: AtomicU32,
    has_news: AtomicBool,
}

impl Run {
    pub async fn begin(workbench: &Workbench, plan: Plan) -> Result<Arc<Self>> {
        let preferences = workbench.settings.preferences()?;
        let workspace =
            plan.workspace.as_deref().map(|folder| Workspace::open(folder, workbench.files.clone())).transpose()?;
        let workspace = workspace.map(|it| it.hiding(crate::preferences::private_variables(&workbench.settings)));
        let id = RunId::generate();
        let start = RunSummary {
            id: id.clone(),
            session: plan.session.id.clone(),
            message: plan.message,
            tool_call: plan.tool_call,
            kind: plan.kind,
            title: plan.title,
            status: RunStatus::Running,
            root: plan.replay_of.as_ref().map_or(&id, |earlier| &earlier.summary.root).clone(),
            replay_of: plan.replay_of.as_ref().map(|earlier| earlier.summary.id.clone()),
            started_at: now_ms(),
            ms: None,
            tally: Tally::default(),
            error: None,
        };
        let (setup, clock, recording, is_settled) = match plan.replay_of {
            Some(earlier) => {
                // The record answers even when `mcp.json` is broken.
                let catalog = workbench.catalog(workspace.as_ref().map(Workspace::root)).ok();
                let family = workbench.store.run_family(&start.root).await?;
                // Whichever run is replayed, the clock is the family's: its latest run has read it furthest.
                let latest = workbench.store.run(&family.last().unwrap_or(&earlier.summary).id).await?;
                let RunSetup { clock, called_stores, .. } = latest.setup;
                let setup =
                    RunSetup { script: plan.script, inputs: plan.inputs, clock, called_stores, ..earlier.setup };
                let clock = serde_json::from_value(setup.clock.clone()).unwrap_or_else(|_| Clock::live());
                let clock = clock.with_readings(workbench.store.clock_readings(&start.root).await?);
                let times = Times(clock.times().collect());
                let recording = Recording::load(&workbench.store, catalog, times, &family, &earlier.summary.id).await?;
                (setup, clock, Some(Mutex::new(recording)), family.iter().any(|run| run.status == RunStatus::Ok))
            }
            None => {
                let (now, clock) = (Local::now(), Clock::live());
                let mut setup = RunSetup {
                    script: plan.script,
                    script_name: plan.script_name,
                    inputs: plan.inputs,
                    workspace: workspace.as_ref().map(|workspace| workspace.root().into()),
                    seed: fastrand::u64(..),
                    clock: json!(clock),
                    today: now.date_naive(),
                    locale: preferences.locale.clone(),
                    position: now.timestamp_micros(),
                    ..RunSetup::default()
                };
                if plan.kind == RunKind::Script {
                    setup.store = workbench.store.store_snapshot(&StoreScope::of(&start, &setup)).await?;
                }
                (setup, clock, None, false)
            }
        };
        let run = Arc::new(Self {
            workbench: workbench.clone(),
            id,
            kind: plan.kind,
            is_trial: plan.is_trial,
            session: workbench.session_state(&plan.session),
            stores: Stores::new(&start, &setup, is_settled),
            setup,
            clock,
            preferences,
            workspace,
            stop: plan.stop,
            leases: Leases::default(),
            last_results: Mutex::default(),
            has_readings: AtomicBool::new(false),
            start,
            shared: Mutex::default(),
            began: Instant::now(),
            recording,
            tally: Mutex::default(),
            effects: Mutex::default(),
            withheld: Mutex::default(),
            cancelled_calls: AtomicU32::new(0),
            has_news: AtomicBool::new(false),
        });
        workbench.live_runs.lock().insert(run.id.clone(), run.clone());
        run.save_start();
        workbench.events.emit(Event::RunStarted { run: Box::new(run.start.clone()) });
        tokio::spawn(run.clone().report_progress());
        Ok(run)
    }

    /// The run's one `T`, made at first use. In it, an area above keeps what the run's calls share.
    pub fn shared<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let part = self.shared.lock().entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(T::default())).clone();
        part.downcast().expect("it is filed under its own type")
    }

    pub(super) fn save_start(&self) {
        let (summary, setup) = (self.start.clone(), self.stores.applied_to(&self.setup));
        self.workbench.store.queue_run(RunRow { summary, setup, value: None, output: Vec::new(), shown_source: None });
    }

    /// Waits until all of the run so far is in the record.
    pub async fn commit(&self, durability: Durability) -> Result<()> {
        self.workbench.store.flush_since(self.began, durability).await
    }

    /// Does `work` in the background, and then finishes the run.
    pub fn spawn(self: Arc<Self>, work: impl Future<Output = Ending> + Send + 'static) -> Started {
        let (session, run, tasks) = (self.session.id.clone(), self.id.clone(), self.workbench.tasks.clone());
        let task = tasks.spawn(async move {
            let ending = caught(work).await.unwrap_or_else(|fault| Ending::of::<()>(&Err(fault)));
            self.finish(ending).await
        });
        Started { session, run, task }
    }

    /// Drops `work`, and so ends its calls, if the run is stopped first.
    pub async fn until_stopped<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.stop.run_until_cancelled(work).await.unwrap_or_else(|| Err(Error::cancelled()))
    }

    /// Saves the run's end and waits for the commit. No call may be in flight.
    pub async fn finish(&self, mut ending: Ending) -> Finished {
        let store = &self.workbench.store;
        let status = match &ending.error {
            None => RunStatus::Ok,
            Some(error) if error.code == ErrorCode::Cancelled => RunStatus::Cancelled,
            Some(_) => RunStatus::Failed,
        };
        if let Some(text) = self.effects.lock().held_back() {
            ending.output.push(OutputItem::Console { text });
        }
        if let Some(error) = ending.error.as_mut().filter(|_| self.kind == RunKind::Script) {
            error.message.extend(self.effects.lock().in_brief().map(|effects| format!("\n\n{effects}")));
        }
        let setup = self.stores.applied_to(&self.setup);
        if status == RunStatus::Ok {
            self.queue_writes(ending.store_writes);
        }
        for (tool, source) in self.last_results.lock().drain() {
            store.queue_last_result(tool, source);
        }
        let summary =
            RunSummary { status, ms: Some(self.ms_at(Instant::now())), error: ending.error, ..self.summary() };
        let row =
            RunRow { summary, setup, value: ending.value, output: ending.output, shown_source: ending.shown_source };
        store.queue_run(row.clone());
        let had_effects = self.effects.lock().any_sent();
        let unsaved = self.commit(if had_effects { Durability::Disk } else { Durability::Process }).await.err();
        self.stores.release();
        self.leases.end();
        self.workbench.live_runs.lock().remove(&self.id);
        self.stop.cancel();
        self.workbench.events.emit(Event::RunEnded { run: Box::new(row.summary.clone()) });
        if self.has_readings.load(Ordering::Relaxed) {
            self.workbench.events.changed(Topic::Reviews);
        }
        Finished { row, unsaved, withheld: self.withheld.lock().clone() }
    }

    async fn report_progress(self: Arc<Self>) {
        while self.stop.run_until_cancelled(tokio::time::sleep(PROGRESS_INTERVAL)).await.is_some() {
            if self.workbench.take_stop_request(&self.id) {
                self.stop.cancel();
            }
            if self.has_news.swap(false, Ordering::Relaxed) {
                let (session, run, tally) = (self.session.id.clone(), self.id.clone(), *self.tally.lock());
                self.workbench.events.emit(Event::RunProgress { session, run, tally });
            }
        }
    }

    /// The run as it stands now.
    pub fn summary(&self) -> RunSummary {
        RunSummary { tally: *self.tally.lock(), ..self.start.clone() }
    }

    /// To the microsecond.
    pub fn ms_at(&self, moment: Instant) -> f64 {
        moment.duration_since(self.began).as_micros() as f64 / 1e3
    }

    pub fn touch(&self) {
        self.has_news.store(true, Ordering::Relaxed);
    }

    pub fn tally<T>(&self, change: impl FnOnce(&mut Tally) -> T) -> T {
        self.touch();
        change(&mut self.tally.lock())
    }

    pub fn count_call(&self) -> CallId {
        self.tally(|tally| {
            tally.calls += 1;
            tally.calls
        })
    }

    pub fn count_ended(&self, call: &CallRow) {
        self.tally(|tally| {
            tally.finished += 1;
            tally.failed += u32::from(call.status != CallStatus::Ok);
            tally.kept += u32::from(call.kept);
            if let Some(usage) = call.usage {
                *tally.usage.get_or_insert(Usage::FREE) += usage;
            }
        });
        self.cancelled_calls.fetch_add(u32::from(call.status == CallStatus::Cancelled), Ordering::Relaxed);
        self.effects.lock().add(call);
    }

    /// For a script that succeeded, and may think that it did more than it did.
    pub fn describe_unawaited(&self) -> Option<String> {
        let count = self.cancelled_calls.load(Ordering::Relaxed);
        let advice = "Await each async function that you call. forEach does not: use Promise.all.";
        (count > 0)
            .then(|| format!("Calls cancelled because the script ended without awaiting them: {count}. {advice}"))
    }

    pub fn folder(&self) -> Option<&Path> {
        self.workspace.as_ref().map(Workspace::root)
    }

    pub fn is_replay(&self) -> bool {
        self.recording.is_some()
    }

    /// Must be asked in the order that the calls are made.
    pub fn recall(&self, name: &str, arguments: &str) -> Recall {
        self.recording
            .as_ref()
            .map_or(Recall::Unanswered(None, None), |recording| recording.lock().next(name, arguments))
    }

    pub fn note_time(&self, time: i64, count: u32) {
        self.workbench.store.queue_clock_reading(&self.start.root, (time, count));
        if let Some(recording) = &self.recording {
            recording.lock().times.0.insert(time);
        }
    }

    pub fn release_recorded_answer(&self) {
        if let Some(recording) = &self.recording {
            recording.lock().release_next();
        }
    }

    /// Keeps a yes for as long as the person said. One for "once" is given back, for its calls to hold.
    pub fn grant(&self, lasts: Decision, allowed: Allowed, terms: Terms) -> Result<Option<Lease>> {
        let session = (lasts != Decision::Always).then(|| self.session.id.clone());
        let (grants, grant) = (&self.workbench.grants, Grant { allowed, lasts, session, terms });
        match lasts {
            Decision::Once => return grants.lease(grant).map(Some),
            Decision::Run => self.leases.add(grants.lease(grant)?),
            Decision::Session => self.session.leases.add(grants.lease(grant)?),
            Decision::Always => grants.keep(&grant)?,
            Decision::No => {}
        }
        Ok(None)
    }

    /// Whether a yes for this run or its session covers it.
    pub fn has_lease(&self, allowed: &Allowed, now: &Terms) -> bool {
        self.leases.cover(allowed, now) || self.session.leases.cover(allowed, now)
    }

    /// Loads a saved source, whose origins thereby enter the session.
    /// Another agent gets only its own session's, and is not told whether any other exists.
    pub async fn open_source(&self, id: SourceId) -> Result<(Source, Vec<Origin>)> {
        if self.is_guest() && !self.workbench.store.session_has_source(&self.session.id, id).await? {
            return Err(Error::not_found(format!("This session has no {id}. Fetch it again.")));
        }
        let (source, origins) = self.workbench.store.source(id).await?;
        origins.iter().for_each(|origin| self.session.admit(origin));
        Ok((source, origins))
    }
}

impl Workbench {
    /// The session named, or else a new one.
    pub(crate) async fn session_for(
        &self,
        id: Option<&SessionId>,
        title: &str,
        workspace: Option<PathBuf>,
    ) -> Result<Session> {
        if let Some(id) = id {
            return self.store.session(id).await;
        }
        let session = self.store.create_session(&ellipsize(title, 80), workspace).await?;
        self.events.changed(Topic::Sessions);
        Ok(session)
    }
}
