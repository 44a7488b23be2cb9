//! A run's use of `store`, such that runs side by side lose none of each other's writes.
//!
//! Runs that load take turns, so that each builds on the last. One whose loaded value has changed anyway stores nothing.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use chrono::Utc;
use parking_lot::Mutex;
use readback_settings::FileLock;
use readback_store::{RunSetup, StoreScope, StoreSnapshot};
use readback_types::{Error, ErrorCode, Result};
use tokio::sync::OnceCell;

use super::Run;
use crate::grants::digest;
use crate::workbench::blocking;

const LIMIT_MIB: usize = 64;
/// How long a run waits for its turn. The one before it may be waiting for a person, or may never store anything.
const PATIENCE: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(20);

pub(super) struct Stored {
    pub scope: StoreScope,
    /// An earlier run of its family has succeeded, and this one only replaces what that wrote.
    is_settled: bool,
    has_waited: OnceCell<()>,
    state: Mutex<State>,
}

struct State {
    snapshot: StoreSnapshot,
    position: i64,
    loaded: HashSet<String>,
    turn: Option<FileLock>,
    /// Held from the check of its writes to their commit.
    writing: Option<FileLock>,
}

impl Stored {
    pub fn new(scope: StoreScope, setup: &RunSetup, is_settled: bool) -> Self {
        let (snapshot, position) = (setup.store.clone(), setup.position);
        let state = State { snapshot, position, loaded: HashSet::new(), turn: None, writing: None };
        Self { scope, is_settled, has_waited: OnceCell::new(), state: Mutex::new(state) }
    }

    /// `setup`, with the store that the run has really seen and its place among other runs' writes.
    pub fn applied_to(&self, setup: &RunSetup) -> RunSetup {
        let state = self.state.lock();
        RunSetup { store: state.snapshot.clone(), position: state.position, ..setup.clone() }
    }

    pub fn release(&self) {
        let mut state = self.state.lock();
        state.writing = None;
        state.turn.take().into_iter().for_each(FileLock::discard);
    }
}

impl Run {
    /// The JSON that an earlier run stored, whose origins thereby enter the session.
    pub(super) async fn load(&self, key: &str) -> Result<Option<String>> {
        if !self.is_replay() {
            self.stored.has_waited.get_or_try_init(|| self.take_turn()).await?;
        }
        let snapshot = {
            let mut state = self.stored.state.lock();
            state.loaded.insert(key.into());
            state.snapshot.clone()
        };
        let value = self.workbench.store.stored_value(&self.stored.scope, &snapshot, key).await?;
        Ok(value.map(|(json, origins)| {
            origins.iter().for_each(|origin| self.session.admit(origin));
            json
        }))
    }

    async fn take_turn(&self) -> Result<()> {
        let (name, began) = (format!("store-{}", digest(&self.stored.scope.key())), Instant::now());
        let mut turn = self.workbench.settings.try_lock(&name)?;
        while turn.is_none() && began.elapsed() < PATIENCE {
            tokio::time::sleep(PAUSE).await;
            turn = self.workbench.settings.try_lock(&name)?;
        }
        let snapshot = self.workbench.store.store_snapshot(&self.stored.scope).await?;
        {
            let mut state = self.stored.state.lock();
            (state.turn, state.snapshot, state.position) = (turn, snapshot, Utc::now().timestamp_micros());
        }
        self.save_start();
        Ok(())
    }

    /// Refuses writes that pass the limit, or that would undo another run's or be undone by it.
    pub(super) async fn check_writes(&self, writes: &[(String, Option<String>)]) -> Result<()> {
        if writes.is_empty() {
            return Ok(());
        }
        let (settings, store, scope) = (self.workbench.settings.clone(), &self.workbench.store, &self.stored.scope);
        let writing = blocking(move || settings.lock("store")).await?;
        if store.store_bytes_after(scope, writes).await? > LIMIT_MIB << 20 {
            let advice = "Free a key with store(key, undefined).";
            let message = format!("The store would pass {LIMIT_MIB} MiB, so nothing was stored. {advice}");
            return Err(Error::new(ErrorCode::Limit, message));
        }
        let (snapshot, mut updated) = {
            let state = self.stored.state.lock();
            let keys = writes.iter().map(|(key, _)| key.as_str());
            (state.snapshot.clone(), Vec::from_iter(keys.filter(|key| state.loaded.contains(*key))))
        };
        updated.retain(|_| !self.stored.is_settled);
        if let Some(key) = store.stored_since(scope, &snapshot, &updated).await? {
            let advice = "A new run starts from the new value.";
            let message =
                format!("Another run stored \"{key}\" after this one loaded it, so nothing was stored. {advice}");
            return Err(Error::new(ErrorCode::Conflict, message));
        }
        let mut state = self.stored.state.lock();
        state.writing = Some(writing);
        if !self.is_replay() {
            state.position = Utc::now().timestamp_micros();
        }
        Ok(())
    }
}
