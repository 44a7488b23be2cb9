//! What a provider's refusal means: whether to retry, shorten the history or stop, and what to tell the person.

use std::time::Duration;

use readback_pace::http::status_error;
use readback_pace::proxy;
use readback_types::{Endpoint, Error, ErrorCode, Result, Usage, ellipsize};
use reqwest::header::HeaderMap;
use secrecy::ExposeSecret;
use serde_json::Value;

use crate::Request;

/// Providers share no code for these, so their words decide.
const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "exceeds the context window",
    "maximum context length",
    "prompt is too long",
    "prompt too long",
    "request_too_large",
    "exceeds the maximum number of tokens",
    "exceeds the available context size",
    "context window limit",
    "max_tokens_exceeded",
    "greater than the context length",
    "maximum prompt length",
    "reduce the length of the messages",
];
/// Saved reasoning holds only for the account that made it, and for some models only after the very same prompt.
const STALE_REASONING: &[&str] =
    &["signature", "`thinking`", "thinking block", "encrypted content", "encrypted_content", "reasoning_content"];
const QUOTA: &[&str] =
    &["insufficient_quota", "credit balance is too low", "billing_hard_limit", "daily free allocation"];
const IMAGES: &[&str] = &["image", "multimodal", "multi-modal"];
const RATE_LIMIT: &[&str] = &["rate limit", "rate_limit"];
const PASSING: &[&str] = &["overloaded", "server_error", "api_error"];
/// Workers AI's codes for a spent daily allowance.
const SPENT_ALLOWANCE: [u64; 2] = [3036, 4006];

/// The error for a failing status, or for an error object that came with status 200. `Unreadable` stands for refused
/// images, and `Conflict` for refused reasoning.
pub fn refusal(endpoint: &Endpoint, status: u16, headers: &HeaderMap, body: &str) -> Error {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let places = ["/error", "/response/error", "/errors/0", "/0/error"];
    let detail = places.iter().find_map(|place| json.pointer(place)).unwrap_or(&json);
    let code = detail["code"].as_u64();
    let stated_status = code.filter(|code| status == 200 && (400..600).contains(code));
    let mut error = status_error(stated_status.map_or(status, |code| code as u16), headers, "");

    let lower = if json.is_null() { body.to_lowercase() } else { detail.to_string().to_lowercase() };
    let mentions = |fragments: &[&str]| fragments.iter().any(|fragment| lower.contains(fragment));
    if mentions(QUOTA) || code.is_some_and(|code| SPENT_ALLOWANCE.contains(&code)) {
        error.code = ErrorCode::QuotaSpent;
    } else if mentions(OVERFLOW) && !mentions(RATE_LIMIT) {
        error.code = ErrorCode::Overflow;
    } else if mentions(STALE_REASONING) && matches!(status, 400 | 422) {
        error.code = ErrorCode::Conflict;
    } else if mentions(IMAGES) && (error.code == ErrorCode::Model || status == 500) {
        // llama.cpp gives 500 for an image that its model cannot take.
        error.code = ErrorCode::Unreadable;
    } else if mentions(&["api_key_invalid"]) {
        error.code = ErrorCode::Unauthorized;
    } else if status == 200 && mentions(RATE_LIMIT) {
        error.code = ErrorCode::RateLimited;
    } else if status == 200 && mentions(PASSING) {
        error.code = ErrorCode::Unavailable;
    }
    error.retry_after = error.retry_after.or_else(|| stated_delay(detail));

    let words = detail["message"].as_str().or(detail.as_str()).or(detail["detail"].as_str()).unwrap_or(body);
    let words = without_secrets(endpoint, words.trim());
    let provider = &endpoint.model.provider;
    let next_step = match (error.code, status) {
        (ErrorCode::Unauthorized, _) => " Check its key in Settings.",
        (ErrorCode::QuotaSpent, _) => " Add credit there, or choose another model.",
        (ErrorCode::Overflow, _) => " Send less, or choose a model with a larger context.",
        (ErrorCode::Model, 300..400 | 404 | 405) => " Check the model's id and the provider's baseUrl.",
        _ if error.is_transient() => " Try again shortly.",
        _ => "",
    };
    let outcome = if status == 200 { "failed".into() } else { format!("answered {status}") };
    error.message = format!("{provider} {outcome}: {}.{next_step}", ellipsize(&words, 500).trim_end_matches('.'));
    error.message += &proxy::blame_answer(&endpoint.base_url);
    error
}

/// Ollama cuts a prompt that passes its context size, and answers all the same. Only its count shows that.
pub fn check_prompt_was_whole(endpoint: &Endpoint, request: Request<'_>, usage: Usage) -> Result<()> {
    /// Its context is never smaller, so a lower count only leaves out cached tokens.
    const SMALLEST_CUT_PROMPT: u64 = 1000;
    if endpoint.model.provider != "ollama" {
        return Ok(());
    }
    let sent = request.least_tokens();
    let read = usage.total_tokens() - usage.output;
    if read < SMALLEST_CUT_PROMPT || read * 2 > sent {
        return Ok(());
    }
    let message = format!(
        "Ollama read only {read} of the prompt's {sent} or so tokens. Start it with a larger OLLAMA_CONTEXT_LENGTH, \
         and give that as the model's contextWindow in models.json."
    );
    Err(Error::new(ErrorCode::Overflow, message))
}

/// Gemini puts its `Retry-After` in the body.
fn stated_delay(error: &Value) -> Option<Duration> {
    let delay = error["details"].as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
}

/// Some services quote the key that they refused.
fn without_secrets(endpoint: &Endpoint, text: &str) -> String {
    let secrets = endpoint.key.iter().chain(endpoint.headers.iter().map(|(_, value)| value));
    let secrets = secrets.map(|secret| secret.expose_secret().trim_start_matches("Bearer "));
    // A short one is a placeholder such as "ollama", and may be an ordinary word of the message.
    secrets.filter(|secret| secret.len() >= 8).fold(text.to_owned(), |text, secret| text.replace(secret, "[key]"))
}
