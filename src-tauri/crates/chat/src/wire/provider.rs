//! How each API is addressed, and the options that it needs.

use readback_types::{Api, Endpoint, Error, ModelInfo, Result};
use reqwest::header::HeaderValue;
use rig_core::DynModel;
use rig_core::completion::{CacheRetention, CompletionRequest, OnUnsupported, ToolDefinition};
use rig_core::message::ToolName;
use rig_core::operation::Completion;
use rig_core::providers::anthropic::wire::AnthropicConfig;
use rig_core::providers::gemini::GeminiConfig;
use rig_core::providers::openai::wire::{BodyRewrite, DEEPSEEK, Dialect, OPENAI, OPENROUTER, OpenAIConfig};
use serde_json::json;

use super::concessions::Concessions;
use super::facts::facts;
use super::transport::Transport;
use super::{history, reasoning};
use crate::{Request, schema};

/// For a service that needs a cap. Every current model takes this one.
const DEFAULT_OUTPUT_TOKENS: u64 = 8192;
const SMALLEST_OUTPUT_TOKENS: u64 = 256;
const THINKING_BINDING_BETA: &str = "thinking-binding-controls-2026-08-01";

pub fn model(endpoint: &Endpoint, cache_key: Option<&str>, mut http: Transport) -> Result<DynModel<Completion>> {
    let (base, id) = (endpoint.base_url.as_str(), endpoint.model.id.as_str());
    // Workers AI finds its cached prompt by this.
    if let Some(Ok(key)) = cache_key.filter(|_| is_at_cloudflare(&endpoint.model)).map(HeaderValue::try_from) {
        http.headers.entry("x-session-affinity").or_insert(key);
    }
    let openai = || OpenAIConfig::with_key(&dialect(endpoint), "").with_base_url(base);
    Ok(match endpoint.model.api {
        Api::OpenAiCompletions => openai().connect(http).chat(id).erase(),
        Api::OpenAiResponses => openai().connect(http).responses(id).erase(),
        Api::AnthropicMessages => {
            let mut config = AnthropicConfig::new("").with_base_url(base);
            if reasoning::is_new_reasoner(&endpoint.model) {
                config = config.with_beta(THINKING_BINDING_BETA);
            }
            let mut model = config.connect(http).completion(id);
            let cap = endpoint.model.max_tokens.or(model.wire.default_max_tokens).unwrap_or(DEFAULT_OUTPUT_TOKENS);
            model.wire = model.wire.with_prompt_caching().with_default_max_tokens(cap);
            model.erase()
        }
        Api::Gemini => {
            GeminiConfig::new("").with_base_url(base.trim_end_matches("/v1beta")).connect(http).completion(id).erase()
        }
        Api::SystemOne | Api::WorkersAi | Api::OnDevice => {
            let model = endpoint.model.reference();
            return Err(Error::invalid(format!("{model} is a reader and cannot chat. Choose a chat model.")));
        }
    })
}

fn dialect(endpoint: &Endpoint) -> Dialect {
    match endpoint.model.provider.as_str() {
        "openai" => OPENAI,
        "openrouter" => OPENROUTER,
        provider => {
            let mut compatible = Dialect::gateway("compatible", "", "");
            // All that this rewrite does is send text as a string, not a list of parts, which every server takes.
            compatible.quirks.rewrite = BodyRewrite::Perplexity;
            if provider == "deepseek" || endpoint.base_url.starts_with(DEEPSEEK.base_url) {
                compatible.quirks.reasoning_field = DEEPSEEK.quirks.reasoning_field;
            }
            compatible
        }
    }
}

pub fn request(endpoint: &Endpoint, ours: Request<'_>, concessions: Concessions) -> CompletionRequest {
    let model = &endpoint.model;
    let tools = ours.tools.iter().filter_map(|tool| {
        let name = ToolName::new(&tool.name).ok()?;
        Some(ToolDefinition::new(name, &tool.description, schema::for_api(&tool.input_schema, model.api)))
    });
    let mut request = CompletionRequest::from(history::to_send(endpoint, ours)).tools(tools.collect());
    let mut options = reasoning::options(model, ours, concessions);
    match model.api {
        Api::OpenAiResponses => {
            options["store"] = false.into();
            options["include"] = json!(["reasoning.encrypted_content"]);
            if let Some(key) = ours.cache_key {
                options["prompt_cache_key"] = key.into();
            }
        }
        Api::OpenAiCompletions => {
            request = request.max_tokens(concessions.affordable_tokens.or_else(|| output_cap(model, ours)));
            if model.provider == "openrouter" {
                request = request.cache(CacheRetention::Short).on_unsupported(OnUnsupported::Ignore);
            }
        }
        _ => {}
    }
    request.additional_params(options)
}

/// Anthropic requires a cap, which is at least this.
pub fn least_anthropic_cap(model: &ModelInfo) -> u64 {
    model.max_tokens.or_else(|| facts(model)?.max_output_tokens.map(u64::from)).unwrap_or(DEFAULT_OUTPUT_TOKENS)
}

/// Some servers refuse a cap that the prompt leaves no room for, so it takes at most half of the estimated room.
fn output_cap(model: &ModelInfo, request: Request<'_>) -> Option<u64> {
    // With none, Workers AI stops after a few hundred tokens.
    let cap = model.max_tokens.or(is_at_cloudflare(model).then_some(DEFAULT_OUTPUT_TOKENS))?;
    let room = model.context_window.map_or(u64::MAX, |window| window.saturating_sub(request.least_tokens()));
    Some(cap.min(SMALLEST_OUTPUT_TOKENS.max(room / 2)))
}

fn is_at_cloudflare(model: &ModelInfo) -> bool {
    model.provider.starts_with("cloudflare-") || is_on_workers_ai(model)
}

/// Under any provider's name, and through any gateway.
pub fn is_on_workers_ai(model: &ModelInfo) -> bool {
    model.provider == "cloudflare-workers-ai" || model.id.contains("@cf/")
}
