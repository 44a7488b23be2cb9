//! What rig's catalogue knows of a model.

use readback_types::{ModelInfo, Price};
use rig_core::catalog::{Catalog, ModelSpec};
use rig_core::providers::gemini;
use rig_core::providers::registry::ProviderId;

/// rig's catalogue entry. A provider of the person's own may serve anything under a known id, so it has none.
pub fn facts(model: &ModelInfo) -> Option<&'static ModelSpec> {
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
