//! The turns that are going on. A session has one at most, across all processes.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use readback_chat::Progress;
use readback_settings::FileLock;
use readback_store::Store;
use readback_types::{Error, ErrorCode, Result, SessionId};
use tokio_util::sync::CancellationToken;

use super::{ChatEvent, TurnActivity, TurnState};
use crate::events::Events;
use crate::{Event, Topic, Workbench};

#[derive(Default)]
pub(crate) struct Turns {
    live: Mutex<HashMap<SessionId, Arc<LiveTurn>>>,
    /// Held while a crashed turn is ended, so that no reader takes that for a turn of its own.
    pub(super) recovering: tokio::sync::Mutex<()>,
}

impl Turns {
    pub(super) fn get(&self, session: &SessionId) -> Option<Arc<LiveTurn>> {
        self.live.lock().get(session).cloned()
    }
}

/// What a turn shares with the commands that arrive while it runs.
pub(super) struct LiveTurn {
    pub session: SessionId,
    pub stop: CancellationToken,
    ended: CancellationToken,
    inbox: Mutex<Inbox>,
    state: Mutex<TurnState>,
    events: Events,
    store: Store,
}

#[derive(Default)]
struct Inbox {
    has_held_message: bool,
    has_new_settings: bool,
    /// The turn takes no further message.
    is_closed: bool,
}

impl LiveTurn {
    /// False if the turn is ending, so that the message needs another.
    pub fn note_held_message(&self) -> bool {
        let mut inbox = self.inbox.lock();
        inbox.has_held_message = true;
        !inbox.is_closed && !self.stop.is_cancelled()
    }

    pub fn take_held_message(&self) -> bool {
        std::mem::take(&mut self.inbox.lock().has_held_message)
    }

    pub fn note_new_settings(&self) {
        self.inbox.lock().has_new_settings = true;
    }

    pub fn take_new_settings(&self) -> bool {
        std::mem::take(&mut self.inbox.lock().has_new_settings)
    }

    /// False, and still open, if a message has come in.
    pub fn close_unless_held(&self) -> bool {
        let mut inbox = self.inbox.lock();
        inbox.is_closed = !inbox.has_held_message;
        inbox.is_closed
    }

    pub fn close(&self) {
        self.inbox.lock().is_closed = true;
    }

    pub async fn ended(&self) {
        self.ended.cancelled().await;
    }

    pub async fn until_stopped<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.stop.run_until_cancelled(work).await.unwrap_or_else(|| Err(Error::cancelled()))
    }

    pub fn state(&self) -> TurnState {
        self.state.lock().clone()
    }

    pub fn emit(&self, event: ChatEvent) {
        self.events.emit(Event::Chat(event));
    }

    pub fn begin(&self, activity: TurnActivity) {
        self.state.lock().activity = activity;
        self.clear_progress();
        self.emit(ChatEvent::TurnActivity { session: self.session.clone(), activity });
    }

    pub fn clear_progress(&self) {
        self.state.lock().progress.clear();
        self.store.queue_turn_open(&self.session);
    }

    pub fn report(&self, progress: Progress) {
        let mut state = self.state.lock();
        state.absorb(&progress);
        match &progress {
            Progress::Text { text, .. } if state.activity == TurnActivity::Replying => {
                self.store.queue_turn_words(&self.session, text)
            }
            Progress::Retry { .. } => self.store.queue_turn_open(&self.session),
            _ => {}
        }
        self.emit(ChatEvent::ReplyProgress { session: self.session.clone(), sequence: state.sequence, progress });
    }
}

/// The sole right to move a session's head, until dropped.
pub(super) struct Claim {
    pub turn: Arc<LiveTurn>,
    /// Sent as the session becomes idle.
    pub last_event: Option<Box<ChatEvent>>,
    workbench: Workbench,
    lock: Option<FileLock>,
}

impl Claim {
    /// For a session that no longer exists.
    pub fn discard(mut self) {
        self.lock.take().into_iter().for_each(FileLock::discard);
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.turn.close();
        let mut turns = self.workbench.turns.live.lock();
        turns.remove(&self.turn.session);
        self.lock = None;
        self.last_event.take().into_iter().for_each(|event| self.turn.emit(*event));
        self.workbench.events.changed(Topic::Sessions);
        self.turn.ended.cancel();
    }
}

pub(super) enum Opening {
    Idle(Claim),
    Busy(Arc<LiveTurn>),
}

impl Opening {
    pub fn idle(self) -> Result<Claim> {
        match self {
            Self::Idle(claim) => Ok(claim),
            Self::Busy(_) => Err(Error::new(ErrorCode::Conflict, "This session is busy. Stop its turn, or wait.")),
        }
    }
}

impl Workbench {
    /// Claims the session, or gives the turn that has it. Waits for one that is ending.
    pub(super) async fn open_turn(&self, session: &SessionId) -> Result<Opening> {
        self.recover(session).await;
        loop {
            match self.try_open_turn(session)? {
                Opening::Busy(turn) if turn.stop.is_cancelled() || turn.inbox.lock().is_closed => turn.ended().await,
                opening => return Ok(opening),
            }
        }
    }

    /// Claims the session for work that answers no message. One that arrives meanwhile waits.
    pub(super) async fn lock_session(&self, session: &SessionId) -> Result<Claim> {
        self.open_turn(session).await?.idle().inspect(|claim| claim.turn.close())
    }

    pub(super) fn try_open_turn(&self, session: &SessionId) -> Result<Opening> {
        let mut turns = self.turns.live.lock();
        if let Some(turn) = turns.get(session) {
            return Ok(Opening::Busy(turn.clone()));
        }
        let Some(lock) = self.settings.try_lock(&format!("session-{session}"))? else {
            let message = "Another Readback process has a turn going in this session. Stop it there, or wait.";
            return Err(Error::new(ErrorCode::Conflict, message));
        };
        let turn = Arc::new(LiveTurn {
            session: session.clone(),
            stop: self.stopping.child_token(),
            ended: CancellationToken::new(),
            inbox: Mutex::default(),
            state: Mutex::default(),
            events: self.events.clone(),
            store: self.store.clone(),
        });
        turns.insert(session.clone(), turn.clone());
        Ok(Opening::Idle(Claim { turn, last_event: None, workbench: self.clone(), lock: Some(lock) }))
    }
}
