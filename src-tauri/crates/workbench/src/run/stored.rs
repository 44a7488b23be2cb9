//! A run's use of `store`, such that runs side by side lose none of each other's writes.
//!
//! Runs that load take turns, so that each builds on the last. One whose loaded value has changed anyway stores nothing.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::Utc;
use parking_lot::Mutex;
use readback_sandbox::split_store_key;
use readback_settings::FileLock;
use readback_store::{RunSetup, RunSummary, StoreScope, StoreSnapshot, StoreWrites};
use readback_types::{Error, ErrorCode, Result};
use tokio::sync::OnceCell;

use super::Run;
use crate::grants::digest;
use crate::workbench::blocking;

const LIMIT_MIB: usize = 64;
/// How long a run waits for its turn. The one before it may be waiting for a person, or may never store anything.
const PATIENCE: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(20);

/// Keys with their JSON, or `None` where deleted.
type Writes = Vec<(String, Option<String>)>;

pub(super) struct Stores {
    /// By the saved script that the run has called. Its own store is under `None`.
    open: Mutex<BTreeMap<Option<String>, Arc<Stored>>>,
    /// An earlier run of its family has succeeded, and this one only replaces what that wrote.
    is_settled: bool,
    /// Held from the check of its writes to their commit.
    writing: Mutex<Option<FileLock>>,
}

struct Stored {
    scope: StoreScope,
    /// A replay sees it as the run before did.
    is_restored: bool,
    has_waited: OnceCell<()>,
    state: Mutex<State>,
}

struct State {
    snapshot: StoreSnapshot,
    position: i64,
    loaded: HashSet<String>,
    turn: Option<FileLock>,
}

impl Stored {
    fn new(scope: StoreScope, (snapshot, position): (StoreSnapshot, i64), is_restored: bool) -> Arc<Self> {
        let state = Mutex::new(State { snapshot, position, loaded: HashSet::new(), turn: None });
        Arc::new(Self { scope, is_restored, has_waited: OnceCell::new(), state })
    }
}

impl Stores {
    pub fn new(run: &RunSummary, setup: &RunSetup, is_settled: bool) -> Self {
        let own =
            Stored::new(StoreScope::of(run, setup), (setup.store.clone(), setup.position), run.replay_of.is_some());
        let called = setup.called_stores.iter().map(|(name, seen)| {
            (Some(name.clone()), Stored::new(StoreScope::Script(name.clone()), seen.clone(), true))
        });
        Self { open: Mutex::new(called.chain([(None, own)]).collect()), is_settled, writing: Mutex::default() }
    }

    fn of(&self, called: Option<&str>) -> Arc<Stored> {
        let scope = || StoreScope::Script(called.unwrap_or_default().into());
        let mut open = self.open.lock();
        open.entry(called.map(String::from)).or_insert_with(|| Stored::new(scope(), Default::default(), false)).clone()
    }

    /// Every store that is open, with those of `writes` that go to it.
    fn share_out(&self, writes: Writes) -> Vec<(Arc<Stored>, Writes)> {
        let mut shares = BTreeMap::from_iter(self.open.lock().keys().map(|called| (called.clone(), Writes::new())));
        for (key, json) in writes {
            let (called, key) = split_store_key(&key);
            shares.entry(called.map(String::from)).or_default().push((key.into(), json));
        }
        shares.into_iter().map(|(called, writes)| (self.of(called.as_deref()), writes)).collect()
    }

    /// `setup`, with the stores that the run has really seen and its place among other runs' writes.
    pub fn applied_to(&self, setup: &RunSetup) -> RunSetup {
        let mut setup = setup.clone();
        for (called, stored) in &*self.open.lock() {
            let state = stored.state.lock();
            let seen = (state.snapshot.clone(), state.position);
            match called {
                // It was opened, and the run ended before its turn came.
                Some(_) if state.position == 0 => {}
                Some(name) => drop(setup.called_stores.insert(name.clone(), seen)),
                None => (setup.store, setup.position) = seen,
            }
        }
        setup
    }

    pub fn release(&self) {
        *self.writing.lock() = None;
        self.open.lock().values().filter_map(|stored| stored.state.lock().turn.take()).for_each(FileLock::discard);
    }
}

impl Run {
    /// The JSON that an earlier run stored, whose origins thereby enter the session.
    pub(crate) async fn load(&self, key: &str) -> Result<Option<String>> {
        let (called, key) = split_store_key(key);
        let stored = self.stores.of(called);
        if !stored.is_restored {
            stored.has_waited.get_or_try_init(|| self.take_turn(&stored)).await?;
        }
        let snapshot = {
            let mut state = stored.state.lock();
            state.loaded.insert(key.into());
            state.snapshot.clone()
        };
        let value = self.workbench.store.stored_value(&stored.scope, &snapshot, key).await?;
        Ok(value.map(|(json, origins)| {
            origins.iter().for_each(|origin| self.session.admit(origin));
            json
        }))
    }

    async fn take_turn(&self, stored: &Stored) -> Result<()> {
        let (name, began) = (format!("store-{}", digest(&stored.scope.key())), Instant::now());
        let mut turn = self.workbench.settings.try_lock(&name)?;
        while turn.is_none() && began.elapsed() < PATIENCE {
            tokio::time::sleep(PAUSE).await;
            turn = self.workbench.settings.try_lock(&name)?;
        }
        let snapshot = self.workbench.store.store_snapshot(&stored.scope).await?;
        {
            let mut state = stored.state.lock();
            (state.turn, state.snapshot, state.position) = (turn, snapshot, Utc::now().timestamp_micros());
        }
        self.save_start();
        Ok(())
    }

    /// Refuses writes that pass the limit, or that would undo another run's or be undone by it.
    pub(crate) async fn check_writes(&self, writes: &Writes) -> Result<()> {
        if writes.is_empty() {
            return Ok(());
        }
        let settings = self.workbench.settings.clone();
        let writing = blocking(move || settings.lock("store")).await?;
        for (stored, writes) in self.stores.share_out(writes.clone()) {
            if !writes.is_empty() {
                self.check_writes_to(&stored, &writes).await?;
            }
        }
        *self.stores.writing.lock() = Some(writing);
        Ok(())
    }

    async fn check_writes_to(&self, stored: &Stored, writes: &Writes) -> Result<()> {
        let store = &self.workbench.store;
        if store.store_bytes_after(&stored.scope, writes).await? > LIMIT_MIB << 20 {
            let advice = "Free a key with store(key, undefined).";
            let message = format!("The store would pass {LIMIT_MIB} MiB, so nothing was stored. {advice}");
            return Err(Error::new(ErrorCode::Limit, message));
        }
        let (snapshot, mut updated) = {
            let state = stored.state.lock();
            let keys = writes.iter().map(|(key, _)| key.as_str());
            (state.snapshot.clone(), Vec::from_iter(keys.filter(|key| state.loaded.contains(*key))))
        };
        updated.retain(|_| !(self.stores.is_settled && stored.is_restored));
        if let Some(key) = store.stored_since(&stored.scope, &snapshot, &updated).await? {
            let advice = "A new run starts from the new value.";
            let message =
                format!("Another run stored \"{key}\" after this one loaded it, so nothing was stored. {advice}");
            return Err(Error::new(ErrorCode::Conflict, message));
        }
        if !stored.is_restored {
            stored.state.lock().position = Utc::now().timestamp_micros();
        }
        Ok(())
    }

    /// For a run that has succeeded. A replay's writes replace those of its family, even with none.
    pub(super) fn queue_writes(&self, writes: Writes) {
        for (stored, values) in self.stores.share_out(writes) {
            if stored.is_restored || !values.is_empty() {
                self.workbench.store.queue_store_writes(StoreWrites {
                    scope: stored.scope.clone(),
                    run: self.id.clone(),
                    root: self.start.root.clone(),
                    position: stored.state.lock().position,
                    origins: self.session.mixed_origins(),
                    values,
                });
            }
        }
    }
}
