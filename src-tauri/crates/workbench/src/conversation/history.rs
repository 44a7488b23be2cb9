//! The end of a branch, as far back as the model still reads it.

use readback_chat::{Block, Message, Replay, Role, ToolCall, estimate_tokens};
use readback_store::Store;
use readback_store::conversation::{MessageRow, Reach};
use readback_types::{MessageId, ModelRef, Result};

use super::{MessageBody, MessageView, PromptPart};
use crate::model_tools::ModelSetup;

#[derive(Default)]
pub(super) struct History {
    /// In the order of the branch, where a summary follows the messages that it keeps.
    views: Vec<MessageView>,
    /// In the model's order, where a summary comes first.
    prompt: Vec<Message>,
    /// For each message of `prompt`, its index in `views`.
    places: Vec<usize>,
    /// The provider's count of tokens for a request with this many of `prompt`'s messages.
    measured: Option<(usize, u64)>,
}

pub(super) fn tool_tokens(setup: &ModelSetup) -> u64 {
    let parts = setup.tools.iter().map(|tool| format!("{} {} {}", tool.name, tool.description, tool.input_schema));
    parts.map(|declaration| estimate_tokens(&declaration)).sum()
}

pub(super) fn tokens_of(messages: &[Message]) -> u64 {
    messages.iter().flat_map(|message| &message.blocks).map(Block::estimated_tokens).sum()
}

impl History {
    pub async fn load(store: &Store, head: Option<&MessageId>) -> Result<Self> {
        let mut history = Self::default();
        if let Some(head) = head {
            for row in store.branch(head, Reach::Context).await? {
                history.push_row(row)?;
            }
        }
        Ok(history)
    }

    pub fn push_row(&mut self, mut row: MessageRow) -> Result<&MessageView> {
        let replay = row.replay.take().and_then(|json| serde_json::from_str(&json).ok());
        Ok(self.push(MessageView::read(row)?, replay))
    }

    pub fn push(&mut self, view: MessageView, replay: Option<Replay>) -> &MessageView {
        let place = self.views.len();
        match (view.body.for_model(replay), &view.body) {
            (Some(message), MessageBody::Summary { .. }) => {
                let earlier = ..usize::from(self.summary().is_some());
                self.prompt.splice(earlier, [message]);
                self.places.splice(earlier, [place]);
                self.measured = None;
            }
            (Some(message), _) => {
                self.prompt.push(message);
                self.places.push(place);
                let counted = view.usage.filter(|usage| usage.total_tokens() > 0);
                self.measured = counted.map(|usage| (self.prompt.len(), usage.total_tokens())).or(self.measured);
            }
            (None, _) => {}
        }
        self.views.push(view);
        &self.views[place]
    }

    pub fn views(&self) -> &[MessageView] {
        &self.views
    }

    pub fn head(&self) -> Option<&MessageId> {
        self.views.last().map(|view| &view.id)
    }

    pub fn prompt(&self) -> &[Message] {
        &self.prompt
    }

    /// Each message of the prompt, with what it was made from.
    pub fn shown(&self) -> impl DoubleEndedIterator<Item = (&MessageView, &Message)> + ExactSizeIterator {
        self.places.iter().map(|place| &self.views[*place]).zip(&self.prompt)
    }

    pub fn summary(&self) -> Option<&str> {
        if let MessageBody::Summary { text } = &self.shown().next()?.0.body { Some(text) } else { None }
    }

    /// How many of the branch's last messages it takes to hold the prompt from `start` on.
    pub fn length_from(&self, start: usize) -> usize {
        self.places.get(start).map_or(0, |place| self.views.len() - place)
    }

    /// The person or a tool has had the last word.
    pub fn awaits_reply(&self) -> bool {
        let mut bodies = self.views.iter().rev().map(|view| &view.body);
        let last = bodies.find(|body| body.is_said());
        last.is_none_or(|body| !matches!(body, MessageBody::Assistant { .. })) && !self.prompt.is_empty()
    }

    /// The last reply, and those of its calls that have no result.
    pub fn open_calls(&self) -> Option<(MessageId, Vec<ToolCall>)> {
        let is_result = |view: &&MessageView| matches!(view.body, MessageBody::ToolResult { .. });
        let mut latest = self.shown().rev().map(|(view, _)| view).peekable();
        let answered = std::iter::from_fn(|| latest.next_if(is_result)).count();
        let reply = latest.next()?;
        let open: Vec<_> = reply.body.tool_calls().skip(answered).cloned().collect();
        (!open.is_empty()).then(|| (reply.id.clone(), open))
    }

    /// The size of the next request.
    pub fn tokens(&self, setup: &ModelSetup) -> u64 {
        let (covered, tokens) =
            self.measured.unwrap_or_else(|| (0, estimate_tokens(&setup.system) + tool_tokens(setup)));
        tokens + tokens_of(&self.prompt[covered..])
    }

    pub fn is_measured(&self) -> bool {
        self.measured.is_some()
    }

    pub fn holds(&self, part: PromptPart) -> bool {
        let is_image = |block: &Block| !block.images().is_empty();
        self.prompt.iter().any(|message| match part {
            PromptPart::Images => message.role == Role::User && message.blocks.iter().any(is_image),
            PromptPart::Reasoning => message.replay.is_some(),
        })
    }

    /// Takes out of the prompt what `model` has been sent and has refused.
    pub fn leave_out_parts_refused_by(&mut self, model: &ModelRef) {
        for part in [PromptPart::Images, PromptPart::Reasoning] {
            let is_refusal = |view: &MessageView| match &view.body {
                MessageBody::Notice { refused: Some((by, what)), .. } => by == model && *what == part,
                _ => false,
            };
            let Some(refusal) = self.views.iter().rposition(is_refusal) else { continue };
            for (message, _) in self.prompt.iter_mut().zip(&self.places).filter(|(_, place)| **place < refusal) {
                match (part, message.role) {
                    (PromptPart::Images, Role::User) => {
                        message.blocks.iter_mut().for_each(|block| block.leave_out_images("the model refused it"));
                    }
                    (PromptPart::Images, Role::Assistant) => {}
                    (PromptPart::Reasoning, _) => message.replay = None,
                }
            }
        }
    }
}
