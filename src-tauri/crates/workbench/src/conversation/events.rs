//! What a turn reports while it runs.

use readback_chat::Progress;
use readback_store::conversation::Totals;
use readback_types::{Error, SessionId};
use serde::Serialize;
use ts_rs::TS;

use super::MessageView;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ChatEvent {
    TurnStarted {
        session: SessionId,
    },
    /// The turn has moved on, and any earlier progress is void.
    TurnActivity {
        session: SessionId,
        activity: TurnActivity,
    },
    /// A piece of the reply that is on its way. `sequence` counts a turn's pieces from 1.
    ReplyProgress {
        session: SessionId,
        sequence: u64,
        progress: Progress,
    },
    /// The branch has grown by one message, which may be abridged. A reply takes the place of its progress.
    MessageAdded {
        session: SessionId,
        message: Box<MessageView>,
    },
    /// A message has joined or left those that wait.
    QueueChanged {
        session: SessionId,
    },
    /// The session now shows another branch.
    BranchChanged {
        session: SessionId,
    },
    /// A stopped turn has an error with the code `cancelled`.
    TurnEnded {
        session: SessionId,
        error: Option<Error>,
        totals: Totals,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum TurnActivity {
    #[default]
    Preparing,
    Summarising,
    Replying,
    /// The reply's calls are running.
    Calling,
}

/// A turn as it stands, for a front end that comes in late.
#[derive(Clone, Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TurnState {
    pub activity: TurnActivity,
    /// The reply so far.
    pub progress: Vec<Progress>,
    /// That of the last `replyProgress` event that `progress` holds.
    pub sequence: u64,
}

impl TurnState {
    pub(super) fn absorb(&mut self, piece: &Progress) {
        use Progress::{Arguments, Reasoning, Retry, Text};

        self.sequence += 1;
        match (self.progress.last_mut(), piece) {
            (Some(Text { block, text }), Text { block: same, text: more })
            | (Some(Reasoning { block, text }), Reasoning { block: same, text: more })
            | (Some(Arguments { block, text }), Arguments { block: same, text: more })
                if block == same =>
            {
                text.push_str(more);
            }
            (Some(Retry { .. }), _) | (_, Retry { .. }) => self.progress = vec![piece.clone()],
            _ => self.progress.push(piece.clone()),
        }
    }

    /// The words of the reply so far.
    pub(super) fn text(&self) -> String {
        let texts = self.progress.iter().filter_map(|piece| match piece {
            Progress::Text { text, .. } => Some(text.as_str()),
            _ => None,
        });
        texts.collect()
    }
}
