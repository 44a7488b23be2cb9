//! The requests of one connection that wait for a reply.

use std::collections::BTreeMap;
use std::time::Duration;

use parking_lot::Mutex;
use readback_types::{Error, Result, SessionId};
use serde_json::Value;
use tokio::sync::oneshot;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

/// Ids below this one are rmcp's own.
pub(crate) const FIRST_ID: u64 = 1_000_000;

pub(crate) const NOT_SENT_AGAIN: &str = "The request may have taken effect, so it was not sent again.";

pub(crate) type Reply = oneshot::Receiver<Result<String>>;

#[derive(Default)]
pub(crate) struct Calls {
    state: Mutex<State>,
    closed: CancellationToken,
}

#[derive(Default)]
struct State {
    opened: u64,
    waiting: BTreeMap<u64, Waiting>,
    last_reply: Option<(u64, Instant)>,
    open_questions: usize,
    ending: Option<Error>,
}

struct Waiting {
    reply: oneshot::Sender<Result<String>>,
    session: Option<SessionId>,
    heard: Instant,
    /// Why a question that the server asked meanwhile reached nobody.
    unasked: Option<Error>,
}

impl Calls {
    pub fn open(&self, session: Option<&SessionId>) -> Result<(u64, Reply)> {
        let (reply, receiver) = oneshot::channel();
        let waiting = Waiting { reply, session: session.cloned(), heard: Instant::now(), unasked: None };
        let mut state = self.state.lock();
        if let Some(ending) = &state.ending {
            return Err(ending.clone());
        }
        let id = FIRST_ID + state.opened;
        state.opened += 1;
        state.waiting.insert(id, waiting);
        Ok((id, receiver))
    }

    /// A reply that comes late, or twice, changes nothing.
    pub fn settle(&self, id: u64, reply: Result<String>) {
        let mut state = self.state.lock();
        let Some(waiting) = state.waiting.remove(&id) else { return };
        state.last_reply = Some((id, Instant::now()));
        drop(state);
        let _ = waiting.reply.send(match (reply, waiting.unasked) {
            (Ok(result), Some(unasked)) if is_blank(&result) => Err(unasked),
            (reply, _) => reply,
        });
    }

    /// Whether the request was still waiting.
    pub fn abandon(&self, id: u64) -> bool {
        self.state.lock().waiting.remove(&id).is_some()
    }

    /// The request in flight, if there is just one.
    pub fn only(&self) -> Option<u64> {
        let state = self.state.lock();
        state.waiting.keys().next().copied().filter(|_| state.waiting.len() == 1)
    }

    /// Restarts a request's timeout, and gives its session.
    pub fn progressed(&self, id: u64) -> Option<Option<SessionId>> {
        let mut state = self.state.lock();
        let waiting = state.waiting.get_mut(&id)?;
        waiting.heard = Instant::now();
        Some(waiting.session.clone())
    }

    /// How long a request has gone with no sign of life. A reply to an earlier one is such a sign,
    /// since a server may work through them in turn.
    pub fn silence(&self, id: u64) -> Duration {
        let state = self.state.lock();
        let Some(waiting) = state.waiting.get(&id).filter(|_| state.open_questions == 0) else { return Duration::ZERO };
        let earlier_reply = state.last_reply.filter(|(answered, _)| *answered < id).map(|(_, at)| at);
        earlier_reply.map_or(waiting.heard, |at| at.max(waiting.heard)).elapsed()
    }

    /// Stops the timeouts for as long as a person has the server's question.
    pub fn question(&self) -> Question<'_> {
        let mut state = self.state.lock();
        state.open_questions += 1;
        let mut sessions = state.waiting.values().filter_map(|waiting| waiting.session.as_ref());
        let session = sessions.next().filter(|first| sessions.all(|other| other == *first)).cloned();
        Question { calls: self, askers: state.waiting.keys().copied().collect(), session }
    }

    /// Fails every request, now and later. The first cause stands.
    pub fn close(&self, cause: Error) {
        let mut state = self.state.lock();
        let cause = state.ending.get_or_insert(cause).clone();
        self.closed.cancel();
        for waiting in std::mem::take(&mut state.waiting).into_values() {
            let message = format!("{cause}\n{NOT_SENT_AGAIN}");
            let _ = waiting.reply.send(Err(Error::new(cause.code, message)));
        }
    }

    pub fn ending(&self) -> Option<Error> {
        self.state.lock().ending.clone()
    }

    pub async fn closed(&self) -> Error {
        self.closed.cancelled().await;
        self.ending().unwrap_or_else(Error::cancelled)
    }
}

/// A server's open question. The protocol does not say which request it belongs to.
pub(crate) struct Question<'a> {
    calls: &'a Calls,
    askers: Vec<u64>,
    pub session: Option<SessionId>,
}

impl Question<'_> {
    /// Resolves once every request that could have caused the question has ended.
    pub async fn moot(&self) {
        let is_waiting = |id| self.calls.state.lock().waiting.contains_key(id);
        while self.askers.is_empty() || self.askers.iter().any(is_waiting) {
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
    }

    pub fn reached_nobody(&self, cause: &Error) {
        let mut state = self.calls.state.lock();
        for id in &self.askers {
            if let Some(waiting) = state.waiting.get_mut(id) {
                waiting.unasked = Some(cause.clone());
            }
        }
    }
}

impl Drop for Question<'_> {
    fn drop(&mut self) {
        let mut state = self.calls.state.lock();
        state.open_questions -= 1;
        state.waiting.values_mut().for_each(|waiting| waiting.heard = Instant::now());
    }
}

fn is_blank(result: &str) -> bool {
    let Ok(Value::Object(mut result)) = serde_json::from_str(result) else { return false };
    let says_nothing = |block: &Value| block["text"].as_str().is_some_and(|text| text.trim().is_empty());
    let content = result.remove("content").unwrap_or_default();
    result.keys().all(|key| matches!(key.as_str(), "isError" | "_meta"))
        && content.as_array().is_none_or(|blocks| blocks.iter().all(says_nothing))
}
