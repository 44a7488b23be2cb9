//! Ending a turn whose process died, with the words that had arrived.

use readback_store::Durability;
use readback_types::{Error, ErrorCode, Result, SessionId};

use super::{ChatEvent, MessageBody, MessageView, Totals};
use crate::Workbench;

impl Workbench {
    /// Comes before a session is read or claimed. If its turn is another live process's, or cannot be ended just now,
    /// the session is left as it is.
    pub(super) async fn recover(&self, session: &SessionId) {
        let _alone = self.turns.recovering.lock().await;
        let is_open =
            self.turns.get(session).is_none() && matches!(self.store.open_turn_words(session).await, Ok(Some(_)));
        if is_open {
            let _ = self.end_open_turn(session).await;
        }
    }

    async fn end_open_turn(&self, session: &SessionId) -> Result<()> {
        self.store.flush(Durability::Process).await?;
        let claim = self.try_open_turn(session)?.idle()?;
        claim.turn.close();
        // Its own process may have ended it meanwhile.
        let Some(text) = self.store.open_turn_words(session).await? else { return Ok(()) };
        let head = self.store.session(session).await?.head;
        let had_ended = match &head {
            Some(head) => matches!(
                self.message(head.clone()).await?.body,
                MessageBody::Assistant { totals: Some(_), .. } | MessageBody::Interrupted { .. }
            ),
            None => true,
        };
        if !text.is_empty() || !had_ended {
            let error = Error::new(ErrorCode::Interrupted, "Readback crashed or was killed before this turn ended.");
            let message = MessageView::new(head, MessageBody::Interrupted { error, text, totals: Totals::NONE }, None);
            self.store.queue_message(message.to_save(session, None));
            claim.turn.emit(ChatEvent::BranchChanged { session: session.clone() });
        }
        self.store.queue_turn_end(session);
        self.store.flush(Durability::Process).await
    }
}
