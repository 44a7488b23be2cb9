//! Asking a chat model for its next message.

use std::borrow::Cow;

use readback_types::{Effort, Endpoint, Error, ErrorCode, Metered, Result, ToolDefinition, Usage};
use serde::Serialize;
use ts_rs::TS;

use crate::{Block, Message, Tab, estimate_tokens, picture, wire};

#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolDefinition],
    /// A call with no result is sent with one that says so.
    pub messages: &'a [Message],
    /// The same for every request of a conversation, so that its provider can find the cached prompt.
    pub cache_key: Option<&'a str>,
    /// Asks a model that can reason to do so, and to show it.
    pub reasoning: bool,
    /// A model gets the nearest that it has, if it has any. `None` leaves it to the provider.
    pub effort: Option<Effort>,
}

impl Request<'_> {
    /// An estimate that leaves out what servers count in different ways: tools, reasoning and attached images.
    pub(crate) fn least_tokens(&self) -> u64 {
        let blocks = self.messages.iter().flat_map(|message| &message.blocks);
        let words = blocks.filter(|block| !matches!(block, Block::Reasoning { .. } | Block::Image(_)));
        estimate_tokens(self.system) + words.map(Block::estimated_tokens).sum::<u64>()
    }
}

/// A message that the provider finished. A cut or refused one is an error.
#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    pub message: Message,
    /// `None` when the provider gave no counts.
    pub usage: Option<Usage>,
    /// It ended at the model's output limit.
    pub hit_output_limit: bool,
}

/// A reply on its way. `block` tells the pieces of one block from another's, since calls can interleave.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[ts(rename = "ReplyProgress")]
pub enum Progress {
    Text {
        block: usize,
        text: String,
    },
    Reasoning {
        block: usize,
        text: String,
    },
    ToolCall {
        block: usize,
        name: String,
    },
    /// A piece of a call's JSON.
    Arguments {
        block: usize,
        text: String,
    },
    /// All that came before is void: the request is sent again after the wait.
    Retry {
        number: usize,
        wait_ms: u64,
        cause: String,
    },
}

/// Streams the next message, and retries faults that may pass. Dropping the future cancels the request or the wait.
/// What the attempts that bring no reply have used goes on `tab`.
pub async fn stream(
    endpoint: &Endpoint,
    request: Request<'_>,
    tab: &Tab,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Reply> {
    let announce = |retry: readback_pace::Retry<'_>| {
        let (wait_ms, cause) = (retry.wait.as_millis() as u64, retry.cause.message.clone());
        progress(Progress::Retry { number: retry.number, wait_ms, cause });
    };
    readback_pace::retry(|| attempt(endpoint, request, tab, progress), announce).await
}

/// One attempt at a whole answer to one question, for callers that do their own pacing.
pub async fn complete(endpoint: &Endpoint, system: &str, question: &Message) -> Metered<String> {
    let request = Request { system, messages: std::slice::from_ref(question), ..Request::default() };
    let tab = Tab::default();
    match attempt(endpoint, request, &tab, &|_| {}).await {
        Ok(Reply { usage, hit_output_limit: true, .. }) => {
            let model = endpoint.model.reference();
            let message = format!("{model} reached its output limit before it finished. Ask for less at a time.");
            Metered { result: Err(Error::new(ErrorCode::Model, message)), usage }
        }
        Ok(reply) => Metered { result: Ok(reply.message.text()), usage: reply.usage },
        Err(error) => Metered { result: Err(error), usage: tab.take() },
    }
}

async fn attempt(
    endpoint: &Endpoint,
    request: Request<'_>,
    tab: &Tab,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Reply> {
    let messages = with_fitting_images(request.messages).await?;
    wire::ask(endpoint, Request { messages: &messages, ..request }, tab, progress).await
}

async fn with_fitting_images(messages: &[Message]) -> Result<Cow<'_, [Message]>> {
    if messages.iter().flat_map(|message| &message.blocks).all(|block| block.images().is_empty()) {
        return Ok(messages.into());
    }
    let mut messages = messages.to_vec();
    let fit = move || {
        picture::fit_together(&mut messages);
        messages
    };
    Ok(tokio::task::spawn_blocking(fit).await.map_err(Error::internal)?.into())
}
