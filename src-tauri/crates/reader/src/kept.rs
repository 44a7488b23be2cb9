//! What the models said of one source before: passes on the device, and a hosted reader's answers.
//!
//! Only that is kept. Ranking, the judge, thresholds and reviews apply anew to each reading.

use std::collections::HashMap;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

use futures::future::BoxFuture;
use parking_lot::Mutex;
use readback_types::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A hash of all but the source that an answer depends on.
#[derive(Clone, Copy)]
pub(crate) struct Key(i64);

/// Gives the earlier answers that these keys have, as JSON.
pub type Recall = Box<dyn Fn(Vec<i64>) -> BoxFuture<'static, HashMap<i64, String>> + Send + Sync>;

/// The answers of one call. With no way to recall earlier ones, the reading is a fresh one.
#[derive(Default)]
pub struct Kept {
    /// Identifies the code that asks the models.
    code: &'static str,
    recall: Option<Recall>,
    added: Mutex<HashMap<i64, String>>,
    was_used: AtomicBool,
}

impl fmt::Debug for Kept {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Kept").finish_non_exhaustive()
    }
}

impl Kept {
    pub fn new(code: &'static str, recall: Option<Recall>) -> Self {
        Self { code, recall, ..Self::default() }
    }

    pub(crate) fn key(&self, terms: &impl Serialize) -> Key {
        let terms = serde_json::to_vec(&(self.code, terms)).expect("it is plain data");
        Key(i64::from_le_bytes(blake3::hash(&terms).as_bytes().as_chunks().0[0]))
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

    /// The earlier answer for each key.
    pub(crate) async fn get<T: DeserializeOwned>(&self, keys: &[Key]) -> Vec<Option<T>> {
        let keys = Vec::from_iter(keys.iter().map(|key| key.0));
        let earlier = match &self.recall {
            Some(recall) => recall(keys.clone()).await,
            None => HashMap::new(),
        };
        let answers = Vec::from_iter(keys.iter().map(|key| serde_json::from_str::<T>(earlier.get(key)?).ok()));
        self.was_used.fetch_or(answers.iter().any(Option::is_some), Ordering::Relaxed);
        answers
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
        let earlier = self.get::<T>(&[key]).await.pop().flatten();
        match earlier {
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
        let keys = Vec::from_iter(queries.iter().map(|query| self.key(&(&model, query))));
        let known: Vec<Option<T>> = self.get(&keys).await;
        let open = queries.into_iter().zip(&known).filter(|(_, known)| known.is_none()).map(|(query, _)| query);
        let mut new = run(Vec::from_iter(open)).await?.into_iter();
        let answer = |(known, key): (Option<T>, Key)| known.or_else(|| new.next().inspect(|new| self.put(key, new)));
        Ok(known.into_iter().zip(keys).filter_map(answer).collect())
    }
}
