//! One request to one provider, through rig-core. Its API changes often, so nothing outside this module names it.

mod history;
mod provider;
mod transport;

use futures::StreamExt;
use readback_types::{Endpoint, Error, ErrorCode, Result, Usage};
use rig_core::ProviderError;
use rig_core::completion::CompletionResponse;
use rig_core::message::StopReason;
use rig_core::streaming::{Item, StreamEvent};

pub use provider::with_known_facts;
pub use transport::headers;

use crate::failure::{check_prompt_was_whole, refusal};
use crate::{Progress, Reply, Request};

pub async fn attempt(endpoint: &Endpoint, request: Request<'_>, progress: &(dyn Fn(Progress) + Sync)) -> Result<Reply> {
    let failed = |error| failure(endpoint, error);
    let mut events = provider::model(endpoint)?.stream(provider::request(endpoint, request)).map_err(failed)?;
    while let Some(item) = events.next().await {
        let Item::Event(event) = item.map_err(failed)? else { continue };
        let block = event.part().index();
        progress(match event {
            StreamEvent::Text { text, .. } => Progress::Text { block, text },
            StreamEvent::Reasoning { text, .. } => Progress::Reasoning { block, text },
            StreamEvent::Start { name: Some(name), .. } => Progress::ToolCall { block, name: name.into() },
            StreamEvent::Arguments { json, .. } => Progress::Arguments { block, text: json },
            StreamEvent::Start { .. } | StreamEvent::End { .. } => continue,
        });
    }
    let response = events.finish().await.map_err(failed)?;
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
    let charged = response.raw.pointer("/usage/cost").and_then(serde_json::Value::as_f64);
    let usage = Usage { input, output: counts.output_tokens.unwrap_or(0), cache_read, cache_write, cost: charged };
    let usage = usage.priced(endpoint.model.cost);
    Some(Usage { cost: usage.cost.or(counts.cost.map(|cost| cost.total)), ..usage })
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
