//! The chat models that a provider says it serves. Fetching them also tests the key.

use readback_pace::http::{client, transport_error};
use readback_types::{Api, Endpoint, Error, ErrorCode, ModelInfo, ModelKind, Price, Result};
use serde_json::Value;

use crate::failure::refusal;
use crate::wire::{headers, with_known_facts};

/// OpenAI and local servers list models of every kind together, with nothing but the id to tell them apart.
const NOT_FOR_CHAT: &[&str] =
    &["embed", "whisper", "tts", "dall-e", "gpt-image", "moderation", "transcribe", "realtime"];

/// As OpenRouter, Gemini, Anthropic, vLLM, Groq and llama.cpp state it.
const CONTEXT_WINDOW: &[&str] =
    &["/context_length", "/inputTokenLimit", "/max_input_tokens", "/max_model_len", "/context_window", "/meta/n_ctx"];

/// The endpoint's own model id is not used. One attempt.
pub async fn list_models(endpoint: &Endpoint) -> Result<Vec<ModelInfo>> {
    let base = &endpoint.base_url;
    if endpoint.model.provider == "openrouter" && endpoint.key.is_some() {
        // Its list is public, so it proves nothing about the key.
        get(endpoint, &format!("{base}/key")).await?;
    }
    let url = match (endpoint.model.api, base.strip_suffix("/ai/v1")) {
        (Api::AnthropicMessages, _) => format!("{}/v1/models?limit=1000", base.trim_end_matches("/v1")),
        (Api::Gemini, _) => format!("{}/v1beta/models?pageSize=1000", base.trim_end_matches("/v1beta")),
        (_, Some(account)) => format!("{account}/ai/models/search?task=Text%20Generation&per_page=100"),
        (_, None) => format!("{base}/models"),
    };
    let body = get(endpoint, &url).await?;
    // Ollama with no model installed answers `"data": null`.
    let Some(entries) = ["data", "models", "result"].iter().find_map(|key| body.get(key)) else {
        let message = format!("{} gave no list of models. Check the provider's baseUrl.", endpoint.model.provider);
        return Err(Error::new(ErrorCode::Model, message));
    };
    let mut models: Vec<_> = entries.as_array().into_iter().flatten().filter_map(|it| model(endpoint, it)).collect();
    models.sort_by(|a, b| a.id.cmp(&b.id));
    Ok(models)
}

async fn get(endpoint: &Endpoint, url: &str) -> Result<Value> {
    let response = client(url).get(url).headers(headers(endpoint)?).send().await.map_err(transport_error)?;
    let (status, headers) = (response.status(), response.headers().clone());
    let body = response.text().await.map_err(transport_error)?;
    if !status.is_success() {
        return Err(refusal(endpoint, status.as_u16(), &headers, &body));
    }
    Ok(serde_json::from_str(&body).unwrap_or_default())
}

fn model(endpoint: &Endpoint, entry: &Value) -> Option<ModelInfo> {
    let first = |places: &[&str]| places.iter().find_map(|place| entry.pointer(place).filter(|value| !value.is_null()));
    let lists = |place: &str, wanted: &str| Some(entry.pointer(place)?.as_array()?.iter().any(|item| item == wanted));
    // Workers AI's `id` is a UUID.
    let id = first(if entry.get("task").is_some() { &["/name"] } else { &["/id", "/name"] })?.as_str()?;
    let id = if endpoint.model.api == Api::Gemini { id.trim_start_matches("models/") } else { id };
    if NOT_FOR_CHAT.iter().any(|word| id.contains(word))
        || lists("/supportedGenerationMethods", "generateContent") == Some(false)
    {
        return None;
    }
    let name = first(&["/display_name", "/displayName", "/name"]).and_then(Value::as_str).unwrap_or(id);
    let count = |places: &[&str]| first(places).and_then(Value::as_u64);
    let mut input = vec!["text".to_owned()];
    input.extend((lists("/architecture/input_modalities", "image") == Some(true)).then(|| "image".to_owned()));
    Some(with_known_facts(ModelInfo {
        kind: ModelKind::Chat,
        provider: endpoint.model.provider.clone(),
        id: id.to_owned(),
        name: name.to_owned(),
        api: endpoint.model.api,
        input,
        context_window: count(CONTEXT_WINDOW).or_else(|| property(entry, "context_window")?.parse().ok()),
        max_tokens: count(&["/top_provider/max_completion_tokens", "/outputTokenLimit", "/max_tokens"]),
        cost: price(&entry["pricing"]),
        reasoning: lists("/supported_parameters", "reasoning").filter(|reasons| *reasons),
    }))
}

/// One of the facts that Workers AI lists for a model.
fn property<'a>(entry: &'a Value, name: &str) -> Option<&'a str> {
    entry["properties"].as_array()?.iter().find(|property| property["property_id"] == name)?["value"].as_str()
}

/// OpenRouter gives dollars for one token, as text, and -1 where the price varies.
fn price(pricing: &Value) -> Option<Price> {
    let rate = |key: &str| pricing[key].as_str()?.parse::<f64>().ok().filter(|rate| *rate >= 0.0).map(|it| it * 1e6);
    let input = rate("prompt")?;
    Some(Price {
        input,
        output: rate("completion")?,
        cache_read: rate("input_cache_read").unwrap_or(input),
        cache_write: rate("input_cache_write").unwrap_or(input),
    })
}
