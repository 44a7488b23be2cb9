//! How each API is addressed, and the options that it needs for caching and reasoning.

use readback_types::{Api, Endpoint, Error, ModelInfo, Price, Result};
use rig_core::DynModel;
use rig_core::catalog::{Catalog, ModelSpec};
use rig_core::completion::{CacheRetention, CompletionRequest, OnUnsupported, ToolDefinition};
use rig_core::message::ToolName;
use rig_core::operation::Completion;
use rig_core::providers::anthropic::wire::AnthropicConfig;
use rig_core::providers::gemini::{self, GeminiConfig};
use rig_core::providers::openai::wire::{BodyRewrite, DEEPSEEK, Dialect, OPENAI, OPENROUTER, OpenAIConfig};
use rig_core::providers::registry::ProviderId;
use serde_json::json;

use super::history;
use super::transport::{Transport, headers};
use crate::{Request, schema};

/// Anthropic requires a cap, and Workers AI's own is a few hundred tokens. Every current model takes this one.
const DEFAULT_OUTPUT_TOKENS: u64 = 8192;
const SMALLEST_OUTPUT_TOKENS: u64 = 256;
const THINKING_BUDGET_TOKENS: u64 = 4096;
const THINKING_BINDING_BETA: &str = "thinking-binding-controls-2026-08-01";

pub fn model(endpoint: &Endpoint) -> Result<DynModel<Completion>> {
    let (base, id) = (endpoint.base_url.as_str(), endpoint.model.id.as_str());
    let http = Transport(headers(endpoint)?);
    let openai = || OpenAIConfig::with_key(&dialect(endpoint), "").with_base_url(base);
    Ok(match endpoint.model.api {
        Api::OpenAiCompletions => openai().connect(http).chat(id).erase(),
        Api::OpenAiResponses => openai().connect(http).responses(id).erase(),
        Api::AnthropicMessages => {
            let mut config = AnthropicConfig::new("").with_base_url(base);
            if is_new_reasoner(&endpoint.model) {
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

pub fn request(endpoint: &Endpoint, ours: Request<'_>) -> CompletionRequest {
    let model = &endpoint.model;
    let tools = ours.tools.iter().filter_map(|tool| {
        let name = ToolName::new(&tool.name).ok()?;
        Some(ToolDefinition::new(name, &tool.description, schema::for_api(&tool.input_schema, model.api)))
    });
    let request = CompletionRequest::from(history::to_send(endpoint, ours)).tools(tools.collect());
    let reasoner = || facts(model).filter(|spec| ours.reasoning && spec.reasoning.supported);
    let is_new = ours.reasoning && is_new_reasoner(model);
    let mut options = json!({});
    match model.api {
        Api::OpenAiResponses => {
            options = json!({"store": false, "include": ["reasoning.encrypted_content"]});
            if let Some(key) = ours.cache_key {
                options["prompt_cache_key"] = key.into();
            }
            if is_new || reasoner().is_some() {
                options["reasoning"] = json!({"summary": "auto"});
            }
        }
        Api::AnthropicMessages => match reasoner() {
            None if is_new => {
                // Its thinking is bound to the prompt before it, which a summary or a new day changes.
                let binding = json!({"prefix_mismatch_behavior": "drop_block"});
                options["thinking"] = json!({"type": "adaptive", "display": "summarized", "block_binding": binding});
            }
            Some(spec) if spec.compat.adaptive_thinking => {
                options["thinking"] = json!({"type": "adaptive", "display": "summarized"});
            }
            Some(_) if model.max_tokens.is_none_or(|cap| cap > THINKING_BUDGET_TOKENS) => {
                options["thinking"] = json!({"type": "enabled", "budget_tokens": THINKING_BUDGET_TOKENS});
            }
            _ => {}
        },
        Api::Gemini if is_new || reasoner().is_some() => {
            options["generationConfig"] = json!({"thinkingConfig": {"includeThoughts": true}});
        }
        Api::OpenAiCompletions if model.provider == "openrouter" => {
            return request.cache(CacheRetention::Short).on_unsupported(OnUnsupported::Ignore);
        }
        Api::OpenAiCompletions => return request.max_tokens(output_cap(model, ours)),
        _ => return request,
    }
    request.additional_params(options)
}

/// Some servers refuse a cap that the prompt leaves no room for, so it takes at most half of the estimated room.
fn output_cap(model: &ModelInfo, request: Request<'_>) -> Option<u64> {
    let cap = model.max_tokens.or(model.provider.starts_with("cloudflare-").then_some(DEFAULT_OUTPUT_TOKENS))?;
    let room = model.context_window.map_or(u64::MAX, |window| window.saturating_sub(request.least_tokens()));
    Some(cap.min(SMALLEST_OUTPUT_TOKENS.max(room / 2)))
}

/// A model that is newer than rig's catalogue, of a generation in which all of its family reason.
fn is_new_reasoner(model: &ModelInfo) -> bool {
    let generations = match (model.provider.as_str(), model.id.split('-').next()) {
        ("openai", Some("gpt")) if !model.id.contains("-chat") => 5..20,
        ("anthropic", Some("claude")) => 5..20,
        ("google", Some("gemini")) => 3..20,
        _ => return false,
    };
    let generation = model.id.split(['-', '.']).find_map(|part| part.parse::<u32>().ok());
    generation.is_some_and(|generation| generations.contains(&generation)) && facts(model).is_none()
}

/// rig's catalogue entry. A provider of the person's own may serve anything under a known id, so it has none.
fn facts(model: &ModelInfo) -> Option<&'static ModelSpec> {
    let vendor = match model.provider.as_str() {
        "google" => gemini::PROVIDER_NAME,
        known @ ("openai" | "anthropic" | "openrouter") => known,
        _ => return None,
    };
    Catalog::builtin().find(ProviderId::catalog(vendor)?, &model.id)
}

/// Fills in the limits, price and image input of a well-known model, where they are not set.
pub fn with_known_facts(mut model: ModelInfo) -> ModelInfo {
    let Some(spec) = facts(&model) else { return model };
    model.context_window = model.context_window.or(spec.context_window.map(u64::from));
    model.max_tokens = model.max_tokens.or(spec.max_output_tokens.map(u64::from));
    model.cost = model.cost.or(spec.pricing.map(|pricing| Price {
        input: pricing.input,
        output: pricing.output,
        cache_read: pricing.cache_read.unwrap_or(pricing.input),
        cache_write: pricing.cache_write.unwrap_or(pricing.input),
    }));
    if spec.input.image && !model.input.iter().any(|kind| kind == "image") {
        model.input.push("image".into());
    }
    model
}
