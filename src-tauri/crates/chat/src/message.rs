//! A conversation's messages, in the one form that we store and send to every provider.

use readback_types::{Image, ModelRef};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

/// About what providers charge for a screenshot.
const TOKENS_PER_IMAGE: u64 = 1500;

/// A rough count, for when no provider has given the real one.
pub fn estimate_tokens(text: &str) -> u64 {
    text.len().div_ceil(4) as u64
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "ChatRole")]
pub enum Role {
    /// The person, and the results of tools.
    User,
    Assistant,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "ChatMessage")]
pub struct Message {
    pub role: Role,
    /// In the order that they arrived.
    pub blocks: Vec<Block>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(skip)]
    pub replay: Option<Replay>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
#[ts(rename = "ChatBlock")]
pub enum Block {
    Text { text: String },
    Reasoning { text: String },
    Image(Image),
    ToolCall(ToolCall),
    ToolResult(ToolResult),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "ChatToolCall")]
pub struct ToolCall {
    /// Unique within its message.
    pub id: String,
    pub name: String,
    /// Always an object.
    pub arguments: Value,
    /// Why the call must not run: its arguments were malformed or cut short.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "ChatToolResult")]
pub struct ToolResult {
    pub call_id: String,
    pub text: String,
    pub images: Vec<Image>,
    pub is_error: bool,
}

/// A reply as its provider needs it back, with signatures and encrypted reasoning. It goes only to the model that
/// made it. Any other model, and a later version that cannot read it, gets the message's blocks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    pub(crate) model: ModelRef,
    pub(crate) turn: Value,
}

impl Message {
    pub fn new(role: Role, blocks: Vec<Block>) -> Self {
        Self { role, blocks, replay: None }
    }

    pub fn user(text: impl Into<String>) -> Self {
        Self::new(Role::User, vec![Block::Text { text: text.into() }])
    }

    /// Its text blocks, joined.
    pub fn text(&self) -> String {
        let texts = self.blocks.iter().filter_map(|block| match block {
            Block::Text { text } => Some(text.as_str()),
            _ => None,
        });
        texts.collect::<Vec<_>>().join("\n\n")
    }

    pub fn tool_calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.blocks.iter().filter_map(|block| match block {
            Block::ToolCall(call) => Some(call),
            _ => None,
        })
    }
}

impl Block {
    pub fn images(&self) -> &[Image] {
        match self {
            Self::Image(image) => std::slice::from_ref(image),
            Self::ToolResult(result) => &result.images,
            _ => &[],
        }
    }

    pub(crate) fn images_mut(&mut self) -> &mut [Image] {
        match self {
            Self::Image(image) => std::slice::from_mut(image),
            Self::ToolResult(result) => &mut result.images,
            _ => &mut [],
        }
    }

    /// Puts a note in the place of its images, if it has any.
    pub fn leave_out_images(&mut self, because: &str) {
        let note = format!("[An image is left out here, because {because}.]");
        match self {
            Self::Image(_) => *self = Self::Text { text: note },
            Self::ToolResult(result) if !result.images.is_empty() => {
                result.images.clear();
                result.text = format!("{}\n{note}", result.text);
            }
            _ => {}
        }
    }

    pub fn estimated_tokens(&self) -> u64 {
        match self {
            Self::Text { text } | Self::Reasoning { text } => estimate_tokens(text),
            Self::Image(_) => TOKENS_PER_IMAGE,
            Self::ToolCall(call) => estimate_tokens(&call.name) + estimate_tokens(&call.arguments.to_string()),
            Self::ToolResult(result) => estimate_tokens(&result.text) + result.images.len() as u64 * TOKENS_PER_IMAGE,
        }
    }
}
