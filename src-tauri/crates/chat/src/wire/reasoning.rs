//! Which efforts a model has, and how each API is asked to reason.

use readback_types::Effort::{High, Low, Max, Medium, Minimal, Off, XHigh};
use readback_types::{Api, Effort, ModelInfo};
use serde::Serialize;
use serde_json::{Value, json};
use ts_rs::TS;

use super::concessions::Concessions;
use super::facts::facts;
use super::provider::least_anthropic_cap;
use crate::Request;

/// For a model whose own are unknown, or that takes a number of tokens.
const USUAL_EFFORTS: [Effort; 3] = [Low, Medium, High];
const SMALLEST_ANTHROPIC_BUDGET: u64 = 1024;

#[derive(Clone, Debug, Serialize, TS)]
pub struct EffortChoices {
    /// The least first. Empty for a model that takes no effort.
    pub offered: Vec<Effort>,
    /// The nearest of them to the one that was wanted.
    pub used: Option<Effort>,
}

pub fn effort_choices(model: &ModelInfo, wanted: Option<Effort>) -> EffortChoices {
    let offered = efforts(model);
    let used = wanted.and_then(|wanted| {
        let candidates = offered.iter().rev().copied().filter(|effort| *effort != Off || wanted == Off);
        candidates.min_by_key(|effort| (*effort as u8).abs_diff(wanted as u8))
    });
    EffortChoices { offered, used }
}

fn efforts(model: &ModelInfo) -> Vec<Effort> {
    let known = facts(model).map(|spec| &spec.reasoning).filter(|known| known.supported);
    let known = match (model.reasoning, known) {
        (Some(false), _) => return Vec::new(),
        (_, Some(known)) => known,
        (stated, None) if stated.is_some() || is_new_reasoner(model) => return USUAL_EFFORTS.into(),
        (_, None) => return Vec::new(),
    };
    let has_levels = !known.levels.is_empty();
    // OpenRouter turns an effort into whatever a model takes that can be switched at all.
    let is_adjustable = known.budget.is_some() || model.provider == "openrouter" && known.can_disable;
    let is_offered = |effort: &Effort| match effort {
        Off => known.can_disable,
        _ if has_levels => known.levels.iter().any(|level| json!(effort) == level.as_str()),
        _ => is_adjustable && USUAL_EFFORTS.contains(effort),
    };
    [Off, Minimal, Low, Medium, High, XHigh, Max].into_iter().filter(is_offered).collect()
}

/// A model that is newer than rig's catalogue, of a generation in which all of its family reason.
pub fn is_new_reasoner(model: &ModelInfo) -> bool {
    let generations = match (model.provider.as_str(), model.id.split('-').next()) {
        ("openai", Some("gpt")) if !model.id.contains("-chat") => 5..20,
        ("anthropic", Some("claude")) => 5..20,
        ("google", Some("gemini")) => 3..20,
        _ => return false,
    };
    let generation = model.id.split(['-', '.']).find_map(|part| part.parse::<u32>().ok());
    generation.is_some_and(|generation| generations.contains(&generation)) && facts(model).is_none()
}

/// The members of a request's body that ask for reasoning.
pub fn options(model: &ModelInfo, request: Request<'_>, concessions: Concessions) -> Value {
    let effort = effort_choices(model, request.effort).used;
    let is_known_to_reason = facts(model).map_or_else(|| is_new_reasoner(model), |spec| spec.reasoning.supported);
    let mut options = json!({});
    if !request.reasoning || !is_known_to_reason && effort.is_none() {
        return options;
    }
    let level = effort.map(|effort| if effort == Off { json!("none") } else { json!(effort) });
    match (model.api, level) {
        (Api::OpenAiResponses, level) => {
            if let Some(level) = level {
                options["reasoning"]["effort"] = level;
            }
            if effort != Some(Off) && !concessions.no_summary {
                options["reasoning"]["summary"] = "auto".into();
            }
        }
        (Api::OpenAiCompletions, Some(level)) if model.provider == "openrouter" => {
            options["reasoning"]["effort"] = level
        }
        (Api::OpenAiCompletions, Some(level)) => options["reasoning_effort"] = level,
        (Api::AnthropicMessages, _) => options = anthropic(model, effort),
        (Api::Gemini, _) => options["generationConfig"]["thinkingConfig"] = gemini(model, effort),
        _ => {}
    }
    options
}

fn anthropic(model: &ModelInfo, effort: Option<Effort>) -> Value {
    let quirks = facts(model).map(|spec| &spec.compat);
    if effort == Some(Off) {
        let off = quirks.and_then(|quirks| quirks.thinking_off.as_deref());
        return json!({"thinking": {"type": off.unwrap_or("disabled")}});
    }
    let is_new = is_new_reasoner(model);
    if !is_new && !quirks.is_some_and(|quirks| quirks.adaptive_thinking) {
        // Thinking counts towards the cap, and must leave room for the answer.
        let budget = budget(effort).min(least_anthropic_cap(model) * 3 / 4);
        let thinking = json!({"type": "enabled", "budget_tokens": budget});
        return if budget < SMALLEST_ANTHROPIC_BUDGET { json!({}) } else { json!({"thinking": thinking}) };
    }
    let mut options = json!({"thinking": {"type": "adaptive", "display": "summarized"}});
    if is_new {
        // Its thinking is bound to the prompt before it, which a summary or a new day changes.
        options["thinking"]["block_binding"] = json!({"prefix_mismatch_behavior": "drop_block"});
    }
    if let Some(effort) = effort {
        options["output_config"]["effort"] = json!(effort);
    }
    options
}

fn gemini(model: &ModelInfo, effort: Option<Effort>) -> Value {
    let budgets = facts(model).and_then(|spec| spec.reasoning.budget.as_ref());
    match (effort, budgets) {
        (None, _) => json!({"includeThoughts": true}),
        (Some(Off), Some(_)) => json!({"thinkingBudget": 0}),
        (Some(Off), None) => json!({"thinkingLevel": Minimal}),
        (Some(_), Some(_)) => json!({"includeThoughts": true, "thinkingBudget": budget(effort)}),
        (Some(level), None) => json!({"includeThoughts": true, "thinkingLevel": level}),
    }
}

/// An effort in tokens. Each is within the range of every model that takes a number.
fn budget(effort: Option<Effort>) -> u64 {
    match effort {
        None => 4096,
        Some(Off | Minimal | Low) => 2048,
        Some(Medium) => 8192,
        Some(High | XHigh | Max) => 24_576,
    }
}
