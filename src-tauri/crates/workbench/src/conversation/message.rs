//! A session's messages: as they are saved, as front ends show them, and as the model reads them.

use std::borrow::Cow;

use indexmap::IndexSet;
use readback_chat::{Block, Message, Replay, Role, ToolCall, ToolResult};
use readback_store::conversation::{MessageRow, NewMessage, Totals};
use readback_types::{
    Error, ErrorCode, Image, MessageId, ModelRef, Result, RunId, SessionId, SourceId, Usage, ellipsize, json_leaves,
    now_ms,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Attachment;
use crate::json;

/// How much of a tool's result, and of what a person typed, an abridged message keeps.
const BRIEF_RESULT_CHARACTERS: usize = 2000;
const BRIEF_TYPED_CHARACTERS: usize = 20_000;
const SUMMARY_LEAD: &str = "The earlier part of this conversation was summarised to make room:";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum MessageBody {
    User {
        text: String,
        attachments: Vec<Attachment>,
    },
    Assistant {
        model: ModelRef,
        blocks: Vec<Block>,
        hit_output_limit: bool,
        /// What the whole turn used, on the message that ends it.
        totals: Option<Totals>,
    },
    /// What the model was told of one call.
    ToolResult {
        call_id: String,
        name: String,
        text: String,
        images: Vec<Image>,
        is_error: bool,
        run: Option<RunId>,
    },
    /// Tells the model what the person has changed in review.
    Corrections {
        text: String,
    },
    /// Tells the model what a replay of its script did.
    Replay {
        text: String,
        run: RunId,
    },
    /// Stands, for the model, for the older messages before it.
    Summary {
        text: String,
    },
    /// For the person alone.
    Notice {
        text: String,
        /// This model is no longer sent that part of the messages that came before.
        refused: Option<(ModelRef, PromptPart)>,
    },
    /// Ends a turn that failed, was stopped or was cut by a crash. The model sees none of it.
    Interrupted {
        error: Error,
        /// The words that had arrived.
        text: String,
        totals: Totals,
    },
}

/// What a model may refuse, and can do without.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum PromptPart {
    Images,
    Reasoning,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct MessageView {
    pub id: MessageId,
    pub parent: Option<MessageId>,
    pub created_at: i64,
    /// The chat model's, for a reply or a summary.
    pub usage: Option<Usage>,
    /// Where the conversation forks here: this message and its siblings, the oldest first.
    pub alternatives: Vec<MessageId>,
    /// Long text is cut and images have no data. The command `message` gives the whole.
    pub abridged: bool,
    pub body: MessageBody,
}

impl MessageView {
    pub(super) fn new(parent: Option<MessageId>, body: MessageBody, usage: Option<Usage>) -> Self {
        let (id, created_at) = (MessageId::generate(), now_ms());
        Self { id, parent, created_at, usage, alternatives: Vec::new(), abridged: false, body }
    }

    pub(super) fn read(row: MessageRow) -> Result<Self> {
        let MessageRow { id, parent, created_at, usage, alternatives, abridged, .. } = row;
        let body = serde_json::from_str(&row.body).map_err(|cause| {
            Error::new(ErrorCode::Storage, format!("Message {id} cannot be read: {cause}. Update Readback."))
        })?;
        Ok(Self { id, parent, created_at, usage, alternatives, abridged, body })
    }

    pub(super) fn abridge(&self) -> Self {
        match self.body.brief() {
            Some(body) => Self { abridged: true, body, ..self.clone() },
            None => self.clone(),
        }
    }

    pub(super) fn to_save(&self, session: &SessionId, replay: Option<&Replay>) -> NewMessage {
        let search_text = self.body.words();
        let mut sources = references(&search_text);
        sources.extend(self.body.attachments().iter().filter_map(Attachment::source));
        NewMessage {
            id: self.id.clone(),
            session: session.clone(),
            parent: self.parent.clone(),
            created_at: self.created_at,
            usage: self.usage,
            keeps: None,
            sources: sources.into_iter().collect(),
            search_text,
            brief: self.body.brief().as_ref().map(json::to_string),
            body: json::to_string(&self.body),
            replay: replay.map(json::to_string),
        }
    }
}

impl MessageBody {
    pub(super) fn attachments(&self) -> &[Attachment] {
        if let Self::User { attachments, .. } = self { attachments } else { &[] }
    }

    /// The person, the model or a tool said it.
    pub(super) fn is_said(&self) -> bool {
        matches!(self, Self::User { .. } | Self::Assistant { .. } | Self::ToolResult { .. })
    }

    /// We tell it to the model beside what the person wrote.
    pub(super) fn is_aside(&self) -> bool {
        matches!(self, Self::Corrections { .. } | Self::Replay { .. })
    }

    pub fn tool_calls(&self) -> impl Iterator<Item = &ToolCall> {
        let blocks = if let Self::Assistant { blocks, .. } = self { &blocks[..] } else { &[] };
        blocks.iter().filter_map(|block| if let Block::ToolCall(call) = block { Some(call) } else { None })
    }

    /// What search finds it by.
    fn words(&self) -> String {
        let parts: Vec<Cow<'_, str>> = match self {
            Self::User { text, attachments } => {
                [text.as_str()].into_iter().chain(attachments.iter().map(Attachment::name)).map(Cow::from).collect()
            }
            Self::Assistant { blocks, .. } => blocks
                .iter()
                .filter_map(|block| match block {
                    Block::Text { text } => Some(text.into()),
                    Block::ToolCall(call) => Some(json_leaves(&call.arguments.to_string()).join(" ").into()),
                    _ => None,
                })
                .collect(),
            Self::ToolResult { text, .. } | Self::Replay { text, .. } | Self::Interrupted { text, .. } => {
                vec![text.into()]
            }
            Self::Corrections { .. } | Self::Summary { .. } | Self::Notice { .. } => Vec::new(),
        };
        parts.join("\n")
    }

    /// Without its heavy parts, if it has any.
    fn brief(&self) -> Option<Self> {
        let mut brief = self.clone();
        match &mut brief {
            Self::User { text, attachments } => {
                *text = ellipsize(text, BRIEF_TYPED_CHARACTERS).into_owned();
                attachments.iter_mut().for_each(Attachment::abridge);
            }
            Self::ToolResult { text, images, .. } => {
                *text = ellipsize(text, BRIEF_RESULT_CHARACTERS).into_owned();
                images.iter_mut().for_each(|image| image.data.clear());
            }
            _ => {}
        }
        (brief != *self).then_some(brief)
    }

    /// `None` for what the model is not shown.
    pub(super) fn for_model(&self, replay: Option<Replay>) -> Option<Message> {
        Some(match self.clone() {
            Self::User { text, attachments } => {
                let blocks = attachments.into_iter().flat_map(Attachment::into_blocks);
                Message::new(Role::User, blocks.chain([Block::Text { text }]).collect())
            }
            Self::Assistant { blocks, .. } => Message { role: Role::Assistant, blocks, replay },
            Self::ToolResult { call_id, text, images, is_error, .. } => {
                Message::new(Role::User, vec![Block::ToolResult(ToolResult { call_id, text, images, is_error })])
            }
            Self::Corrections { text } | Self::Replay { text, .. } => Message::user(text),
            Self::Summary { text } => Message::user(format!("{SUMMARY_LEAD}\n\n{text}")),
            Self::Notice { .. } | Self::Interrupted { .. } => return None,
        })
    }
}

/// The saved sources that a text names, in order.
pub(super) fn references(text: &str) -> IndexSet<SourceId> {
    const LENGTH: usize = "source:".len() + 32;
    text.match_indices("source:").filter_map(|(at, _)| text.get(at..at + LENGTH)?.parse().ok()).collect()
}
