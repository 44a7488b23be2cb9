//! One request to one provider, through rig-core. Its API changes often, so nothing outside this module names it.

mod concessions;
mod facts;
mod history;
mod provider;
mod reasoning;
mod transport;

use std::sync::Arc;

use futures::StreamExt;
use parking_lot::Mutex;
use readback_types::{Endpoint, Error, ErrorCode, Result, Usage};
use rig_core::completion::{CompletionRequest, CompletionResponse, FinishReason};
use rig_core::message::StopReason;
use rig_core::operation::Completion;
use rig_core::streaming::{Item, StreamEvent};
use rig_core::{DynModel, ProviderError};

pub use facts::with_known_facts;
pub use reasoning::{EffortChoices, effort_choices};
pub use transport::headers;

use self::concessions::Concessions;
use self::transport::Transport;
use crate::failure::{check_prompt_was_whole, refusal};
use crate::spending::{RunningCounts, stated_cost};
use crate::{Message, Progress, Reply, Request, Tab};

/// Gemini's reason for a reply that it would go on with, if asked.
const CONTINUATION: &str = "CONTINUATION";

/// Puts a request's counts on the tab when it is dropped, unless a reply has taken them over.
struct Unanswered<'a> {
    endpoint: &'a Endpoint,
    counts: Arc<Mutex<RunningCounts>>,
    tab: Option<&'a Tab>,
}

impl Drop for Unanswered<'_> {
    fn drop(&mut self) {
        if let Some(tab) = self.tab
            && let Some(usage) = self.counts.lock().usage(&self.endpoint.model)
        {
            tab.add(usage);
        }
    }
}

/// Asks again at once where the refusal says what to change.
pub async fn ask(
    endpoint: &Endpoint,
    request: Request<'_>,
    tab: &Tab,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Reply> {
    let is_bare_call = |message: &Message| message.tool_calls().next().is_some() && message.text().is_empty();
    let mut concessions = Concessions::known_for(endpoint);
    loop {
        let mut unanswered = Unanswered { endpoint, counts: Arc::default(), tab: Some(tab) };
        let (headers, counts) = (headers(endpoint)?, unanswered.counts.clone());
        let http = Transport { headers, counts, empty_content: concessions.empty_content };
        let model = provider::model(endpoint, request.cache_key, http)?;
        let error = match exchange(model, provider::request(endpoint, request, concessions), progress).await {
            Ok(response) => {
                concessions.remember_for(endpoint);
                return reply(endpoint, request, response).inspect(|_| unanswered.tab = None);
            }
            Err(error) => error,
        };
        let next = error.provider_response().and_then(|refused| {
            let has_bare_calls = request.messages.iter().any(is_bare_call);
            concessions.after(endpoint.model.api, refused.status?.as_u16(), &refused.body, has_bare_calls)
        });
        concessions = next.ok_or_else(|| failure(endpoint, error))?;
    }
}

async fn exchange(
    model: DynModel<Completion>,
    request: CompletionRequest,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<CompletionResponse, ProviderError> {
    let mut events = model.stream(request)?;
    while let Some(item) = events.next().await {
        let Item::Event(event) = item? else { continue };
        let block = event.part().index();
        progress(match event {
            StreamEvent::Text { text, .. } => Progress::Text { block, text },
            StreamEvent::Reasoning { text, .. } => Progress::Reasoning { block, text },
            StreamEvent::Start { name: Some(name), .. } => Progress::ToolCall { block, name: name.into() },
            StreamEvent::Arguments { json, .. } => Progress::Arguments { block, text: json },
            StreamEvent::Start { .. } | StreamEvent::End { .. } => continue,
        });
    }
    events.finish().await
}

fn reply(endpoint: &Endpoint, request: Request<'_>, mut response: CompletionResponse) -> Result<Reply> {
    if matches!(response.finish_reason(), Some(FinishReason::Other(reason)) if reason == CONTINUATION) {
        response = response.with_finish_reason(FinishReason::Length);
    }
    match response.stop() {
        StopReason::Error(reason) | StopReason::Aborted(reason) => {
            Err(refusal(endpoint, 200, &Default::default(), &reason))
        }
        stop => {
            let hit_output_limit = stop == StopReason::Length;
            let usage = usage(endpoint, &response);
            usage.map_or(Ok(()), |usage| check_prompt_was_whole(endpoint, request, usage))?;
            Ok(Reply { message: history::received(endpoint, response, hit_output_limit), usage, hit_output_limit })
        }
    }
}

fn usage(endpoint: &Endpoint, response: &CompletionResponse) -> Option<Usage> {
    let counts = &response.usage;
    let cache_read = counts.cached_input_tokens.unwrap_or(0);
    let cache_write = counts.cache_creation_input_tokens.unwrap_or(0);
    let input = counts.input_tokens?.saturating_sub(cache_read + cache_write);
    // What the service says it charged comes first, then the person's price list, then rig's.
    let charged = stated_cost(&response.raw["usage"]);
    let usage = Usage { input, output: counts.output_tokens.unwrap_or(0), cache_read, cache_write, cost: charged };
    let usage = usage.priced(endpoint.model.cost);
    // rig takes a mere fee for the whole.
    let rigs = counts.cost.filter(|_| response.raw["usage"]["is_byok"] != true);
    Some(Usage { cost: usage.cost.or(rigs.map(|cost| cost.total)), ..usage })
}

fn failure(endpoint: &Endpoint, error: ProviderError) -> Error {
    if let Some(response) = error.provider_response() {
        let status = response.status.map_or(200, |status| status.as_u16());
        return refusal(endpoint, status, &response.headers.clone().unwrap_or_default(), &response.body);
    }
    let model = endpoint.model.reference();
    match transport::our_error(&error) {
        Some(ours) => ours.clone(),
        None if error.is_retryable() => {
            Error::new(ErrorCode::Unavailable, format!("The reply from {model} broke off before its end. Try again."))
        }
        None => Error::new(ErrorCode::Model, format!("The exchange with {model} failed: {error}")),
    }
}
