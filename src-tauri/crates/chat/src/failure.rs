//! What a provider's refusal means: whether to retry, shorten the history or stop, and what to tell the person.

use std::time::Duration;

use readback_pace::http::status_error;
use readback_pace::{LONGEST_WAIT, proxy};
use readback_types::{Endpoint, Error, ErrorCode, Result, Usage, ellipsize};
use reqwest::header::HeaderMap;
use secrecy::ExposeSecret;
use serde_json::Value;

use crate::Request;

/// Providers share few codes, so their words decide.
struct Sign {
    means: ErrorCode,
    /// Given the status, and what that alone would mean.
    applies: fn(u16, ErrorCode) -> bool,
    words: &'static [&'static str],
    unless: &'static [&'static str],
}

const fn sign(means: ErrorCode, words: &'static [&'static str]) -> Sign {
    Sign { means, applies: |_, _| true, words, unless: &[] }
}

const RATE_LIMIT: &[&str] = &["rate limit", "rate_limit"];
const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "exceeds the context window",
    "maximum context length",
    "prompt is too long",
    "prompt too long",
    "request_too_large",
    "exceeds the maximum number of tokens",
    "exceeds the maximum allowed input length",
    "exceeds the available context size",
    "context window limit",
    "max_tokens_exceeded",
    "greater than the context length",
    "longer than the model's context length",
    "range of input length should be",
    "maximum prompt length",
    "reduce the length of the messages",
];
/// Google names a daily quota `…PerDay…`.
const QUOTA: &[&str] =
    &["insufficient_quota", "credit balance is too low", "billing_hard_limit", "daily free allocation", "perday"];
/// Saved reasoning holds only for the account that made it, and for some models only after the very same prompt.
const STALE_REASONING: &[&str] =
    &["signature", "`thinking`", "thinking block", "encrypted content", "encrypted_content", "reasoning_content"];

/// The first that fits decides.
const SIGNS: &[Sign] = &[
    sign(ErrorCode::QuotaSpent, QUOTA),
    // It is larger than a whole minute's allowance, so no wait helps.
    sign(ErrorCode::Overflow, &["request too large"]),
    Sign { unless: RATE_LIMIT, ..sign(ErrorCode::Overflow, OVERFLOW) },
    Sign { applies: |status, _| matches!(status, 400 | 422), ..sign(ErrorCode::Conflict, STALE_REASONING) },
    // llama.cpp gives 500 for an image that its model cannot take.
    Sign {
        applies: |status, code| code == ErrorCode::Model || status == 500,
        ..sign(ErrorCode::Unreadable, &["image", "multimodal", "multi-modal"])
    },
    sign(ErrorCode::Unauthorized, &["api_key_invalid"]),
    Sign { applies: |status, _| status == 200, ..sign(ErrorCode::RateLimited, RATE_LIMIT) },
    Sign {
        applies: |status, _| status == 200,
        ..sign(ErrorCode::Unavailable, &["overloaded", "server_error", "api_error"])
    },
];
/// Workers AI's codes for a spent daily allowance.
const SPENT_ALLOWANCE: [u64; 2] = [3036, 4006];

/// The error for a failing status, or for an error object that came with status 200. `Unreadable` stands for refused
/// images, and `Conflict` for refused reasoning.
pub fn refusal(endpoint: &Endpoint, status: u16, headers: &HeaderMap, body: &str) -> Error {
    let detail = detail_of(body);
    let code = detail["code"].as_u64();
    let stated_status = code.filter(|code| status == 200 && (400..600).contains(code));
    let mut error = status_error(stated_status.map_or(status, |code| code as u16), headers, "");

    let lower = detail.to_string().to_lowercase();
    let mentions = |fragments: &[&str]| fragments.iter().any(|fragment| lower.contains(fragment));
    let fits = |sign: &&Sign| (sign.applies)(status, error.code) && mentions(sign.words) && !mentions(sign.unless);
    error.code = match code {
        Some(code) if SPENT_ALLOWANCE.contains(&code) => ErrorCode::QuotaSpent,
        _ => SIGNS.iter().find(fits).map_or(error.code, |sign| sign.means),
    };
    error.retry_after = error.retry_after.or_else(|| stated_delay(&detail));

    let words = without_secrets(endpoint, words_of(&detail).trim());
    let provider = &endpoint.model.provider;
    let outcome = if status == 200 { "failed".into() } else { format!("answered {status}") };
    let (words, next_step) = (ellipsize(&words, 500), next_step(&error, status));
    let colon = if words.is_empty() { "" } else { ": " };
    error.message = format!("{provider} {outcome}{colon}{}.{next_step}", words.trim_end_matches('.'));
    error.message += &proxy::blame_answer(&endpoint.base_url);
    error
}

/// A body's error object, or else its text.
fn detail_of(body: &str) -> Value {
    let places = ["/error", "/response/error", "/errors/0", "/0/error", ""];
    match serde_json::from_str::<Value>(body) {
        Ok(json) => {
            let stated = places.iter().filter_map(|place| json.pointer(place)).find(|detail| !detail.is_null());
            stated.cloned().unwrap_or_default()
        }
        Err(_) if body.trim_start().starts_with('<') => page_in_brief(body).into(),
        Err(_) => body.into(),
    }
}

/// What a web server or a proxy sends in a service's place.
fn page_in_brief(html: &str) -> String {
    let page = dom_query::Document::from(html);
    let line = |part: dom_query::Selection<'_>| Vec::from_iter(part.text().split_whitespace()).join(" ");
    let mut lines = Vec::from_iter(page.select("title, h1, pre").iter().map(line).filter(|line| !line.is_empty()));
    lines.dedup();
    if lines.is_empty() {
        "a web page".into()
    } else {
        format!("a web page, “{}”", ellipsize(&lines.join(": "), 160))
    }
}

fn words_of(detail: &Value) -> String {
    let stated = detail["message"].as_str().or(detail.as_str()).or(detail["detail"].as_str());
    let own = stated.map_or_else(|| detail.to_string(), str::to_owned);
    // OpenRouter says only that its upstream failed, and passes that one's answer on.
    let upstream = match &detail["metadata"]["raw"] {
        Value::Null => return own,
        Value::String(body) => detail_of(body),
        body => detail_of(&body.to_string()),
    };
    format!("{}: {}", own.trim_end_matches('.'), words_of(&upstream))
}

fn next_step(error: &Error, status: u16) -> String {
    let long_wait = error.retry_after.filter(|wait| *wait > LONGEST_WAIT);
    let step = match (error.code, status, long_wait.map(|wait| wait.as_secs().div_ceil(60))) {
        (ErrorCode::Unauthorized, ..) => "Check its key in Settings.",
        (ErrorCode::QuotaSpent, ..) => "Add credit there, or choose another model.",
        (ErrorCode::Overflow, ..) => "Send less, or choose a model with a larger context.",
        (ErrorCode::Model, 300..400 | 404 | 405, _) => "Check the model's id and the provider's baseUrl.",
        _ if !error.is_transient() => return String::new(),
        (.., Some(minutes @ ..120)) => &format!("Try again in {minutes} minutes, or choose another model."),
        (.., Some(minutes)) => &format!("Try again in {} hours, or choose another model.", minutes.div_ceil(60)),
        (.., None) => "Try again shortly.",
    };
    format!(" {step}")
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
