//! The requests of one connection that wait for a reply.

use std::collections::BTreeMap;
use std::time::Duration;

use parking_lot::Mutex;
use readback_types::{Error, ErrorCode, Result, SessionId};
use serde_json::Value;
use tokio::sync::oneshot;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::roots::{Caller, Roots};

/// Ids below this one are rmcp's own.
pub(crate) const FIRST_ID: u64 = 1_000_000;

pub(crate) const NOT_SENT_AGAIN: &str = "The request may have taken effect, so it was not sent again.";

pub(crate) type Reply = oneshot::Receiver<Result<String>>;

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
    roots: Roots,
}

struct Waiting {
    reply: oneshot::Sender<Result<String>>,
    /// `None` for a request that we make for ourselves.
    caller: Option<Caller>,
    heard: Instant,
    /// Why a question that the server asked meanwhile reached nobody.
    unasked: Option<Error>,
}

/// The error of a request that was not sent, and belongs on another connection.
fn misdirected() -> Error {
    Error::new(ErrorCode::Conflict, "The server's connection changed before the request was sent. Try again.")
}

impl Calls {
    pub fn new(roots: Roots) -> Self {
        Self { state: Mutex::new(State { roots, ..State::default() }), closed: CancellationToken::new() }
    }

    pub fn open(&self, caller: Option<&Caller>) -> Result<(u64, Reply)> {
        let (reply, receiver) = oneshot::channel();
        let waiting = Waiting { reply, caller: caller.cloned(), heard: Instant::now(), unasked: None };
        let mut state = self.state.lock();
        if let Some(ending) = &state.ending {
            return Err(ending.clone());
        }
        if caller.is_some_and(|caller| !state.roots.admit(&caller.folder)) {
            return Err(misdirected());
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

    /// Whether anyone but ourselves waits for a reply.
    pub fn has_caller(&self) -> bool {
        self.state.lock().waiting.values().any(|waiting| waiting.caller.is_some())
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
        Some(waiting.caller.as_ref().and_then(|caller| caller.session.clone()))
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
        let mut sessions = state.waiting.values().filter_map(|waiting| waiting.caller.as_ref()?.session.as_ref());
        let session = sessions.next().filter(|first| sessions.all(|other| other == *first)).cloned();
        Question { calls: self, askers: state.waiting.keys().copied().collect(), session }
    }

    pub fn roots(&self) -> Roots {
        self.state.lock().roots.clone()
    }

    /// The server has asked for its roots. Under the same lock as `open`, so that no other folder's call slips in.
    pub fn settle_roots(&self) -> Roots {
        let State { roots, waiting, .. } = &mut *self.state.lock();
        roots.settle(waiting.values().filter_map(|waiting| Some(&waiting.caller.as_ref()?.folder)));
        roots.clone()
    }

    /// Resolves once nothing has been asked for a whole `period`, and then takes no more requests.
    pub async fn close_when_idle(&self, period: Duration) {
        loop {
            tokio::time::sleep(period / 4).await;
            let mut state = self.state.lock();
            if state.waiting.is_empty() && state.last_reply.is_none_or(|(_, at)| at.elapsed() >= period) {
                state.ending.get_or_insert_with(misdirected);
                return;
            }
        }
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

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn from(folder: &str) -> Caller {
        Caller { session: None, folder: Some(Path::new(folder).into()) }
    }

    #[test]
    fn a_connection_is_shared_until_its_server_asks_for_roots() {
        let calls = Calls::new(Roots::default());
        let _a = calls.open(Some(&from("/a"))).unwrap();
        let (b, _) = calls.open(Some(&from("/b"))).unwrap();
        calls.settle(b, Ok("{}".into()));
        assert!(matches!(calls.settle_roots(), Roots::Told(folder) if folder == from("/a").folder));
        let is_let_in = |caller: Caller| calls.open(Some(&caller)).is_ok();
        assert_eq!([from("/a"), from("/b"), Caller::default()].map(is_let_in), [true, false, false]);
    }

    #[tokio::test]
    async fn only_an_idle_connection_is_closed() {
        let (calls, period) = (Calls::new(Roots::default()), Duration::from_millis(4));
        let (id, _) = calls.open(None).unwrap();
        assert!(tokio::time::timeout(period * 5, calls.close_when_idle(period)).await.is_err());
        calls.settle(id, Ok("{}".into()));
        calls.close_when_idle(period).await;
        assert_eq!(calls.open(None).unwrap_err().code, ErrorCode::Conflict);
    }
}
