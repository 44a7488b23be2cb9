//! What the models said of one source before: passes on the device, and a hosted reader's answers.
//!
//! Only that is kept. Ranking, the judge, thresholds and reviews apply anew to each reading.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use readback_types::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A hash of this version of Readback, and of all but the source that an answer depends on.
#[derive(Clone, Copy)]
pub(crate) struct Key(i64);

impl Key {
    pub fn of(terms: &impl Serialize) -> Self {
        let terms = serde_json::to_vec(&(env!("CARGO_PKG_VERSION"), terms)).expect("it is plain data");
        Self(i64::from_le_bytes(blake3::hash(&terms).as_bytes().as_chunks().0[0]))
    }
}

/// The answers of one call, as JSON by key. With none from earlier, the reading is a fresh one.
#[derive(Debug, Default)]
pub struct Kept {
    earlier: HashMap<i64, String>,
    added: Mutex<HashMap<i64, String>>,
    was_used: AtomicBool,
}

impl Kept {
    pub fn new(earlier: HashMap<i64, String>) -> Self {
        Self { earlier, ..Self::default() }
    }

    pub fn was_used(&self) -> bool {
        self.was_used.load(Ordering::Relaxed)
    }

    /// Whether earlier answers stood in for all the work of the models.
    pub fn sufficed(&self) -> bool {
        self.was_used() && self.added.lock().is_empty()
    }

    pub fn take_added(&self) -> HashMap<i64, String> {
        std::mem::take(&mut *self.added.lock())
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, Key(key): Key) -> Option<T> {
        let answer = serde_json::from_str(self.earlier.get(&key)?).ok()?;
        self.was_used.store(true, Ordering::Relaxed);
        Some(answer)
    }

    pub(crate) fn put(&self, Key(key): Key, answer: &impl Serialize) {
        self.added.lock().extend(serde_json::to_string(answer).map(|answer| (key, answer)));
    }

    /// Voids an earlier answer, where a newer one has another key.
    pub(crate) fn void(&self, key: Key) {
        self.put(key, &());
    }

    /// The earlier answer, or else that of `ask`.
    pub(crate) async fn or_ask<T: Serialize + DeserializeOwned, F: Future<Output = Result<T>>>(
        &self,
        key: Key,
        ask: impl FnOnce() -> F,
    ) -> Result<T> {
        match self.get(key) {
            Some(answer) => Ok(answer),
            None => ask().await.inspect(|answer| self.put(key, answer)),
        }
    }

    /// An answer to each query. `run` gets those that the model, which `model` identifies, has not answered before.
    pub(crate) async fn or_run<Q: Serialize, T: Serialize + DeserializeOwned, F: Future<Output = Result<Vec<T>>>>(
        &self,
        model: impl FnOnce() -> Result<String>,
        queries: Vec<Q>,
        run: impl FnOnce(Vec<Q>) -> F,
    ) -> Result<Vec<T>> {
        if queries.is_empty() {
            return Ok(Vec::new());
        }
        let model = model()?;
        let keys = Vec::from_iter(queries.iter().map(|query| Key::of(&(&model, query))));
        let known: Vec<Option<T>> = keys.iter().map(|key| self.get(*key)).collect();
        let open = queries.into_iter().zip(&known).filter(|(_, known)| known.is_none()).map(|(query, _)| query);
        let mut new = run(Vec::from_iter(open)).await?.into_iter();
        let answer = |(known, key): (Option<T>, Key)| known.or_else(|| new.next().inspect(|new| self.put(key, new)));
        Ok(known.into_iter().zip(keys).filter_map(answer).collect())
    }
}
