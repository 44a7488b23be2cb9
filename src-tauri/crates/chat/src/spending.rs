//! What a request costs when it brings no reply, as when it is cut, stopped or refused.

use parking_lot::Mutex;
use readback_types::{Api, ModelInfo, Usage};
use serde_json::{Map, Value};

/// Usage that no reply carries. It outlives a request that is dropped.
#[derive(Debug, Default)]
pub struct Tab(Mutex<Option<Usage>>);

impl Tab {
    pub fn add(&self, usage: Usage) {
        *self.0.lock().get_or_insert(Usage::FREE) += usage;
    }

    pub fn take(&self) -> Option<Usage> {
        self.0.lock().take()
    }
}

/// The dollars that a `usage` object says were charged.
pub fn stated_cost(usage: &Value) -> Option<f64> {
    // With the user's own upstream key at OpenRouter, `cost` is only OpenRouter's fee.
    let upstream = match usage["is_byok"] == true {
        true => usage["cost_details"]["upstream_inference_cost"].as_f64()?,
        false => 0.0,
    };
    Some(usage["cost"].as_f64()? + upstream)
}

/// The counts that a stream has stated so far. rig gives them only for a reply that reaches its end.
#[derive(Default)]
pub(crate) struct RunningCounts {
    unfinished_line: Vec<u8>,
    counts: Map<String, Value>,
}

impl RunningCounts {
    pub fn read(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.unfinished_line.extend(piece);
            if piece.ends_with(b"\n") {
                let line = std::mem::take(&mut self.unfinished_line);
                self.counts.extend(counts_in(&line).into_iter().flatten().filter(|(_, count)| !count.is_null()));
            }
        }
    }

    pub fn usage(&self, model: &ModelInfo) -> Option<Usage> {
        let counts = Value::Object(self.counts.clone());
        let first = |places: &[&str]| places.iter().find_map(|place| counts.pointer(place)?.as_u64());
        let count = |places: &[&str]| first(places).unwrap_or(0);
        let input = first(&["/prompt_tokens", "/input_tokens", "/promptTokenCount"])?;
        let cache_read = count(&[
            "/prompt_tokens_details/cached_tokens",
            "/input_tokens_details/cached_tokens",
            "/cache_read_input_tokens",
            "/cachedContentTokenCount",
        ]);
        let usage = Usage {
            input: if model.api == Api::AnthropicMessages { input } else { input.saturating_sub(cache_read) },
            output: count(&["/completion_tokens", "/output_tokens", "/candidatesTokenCount"])
                .saturating_add(count(&["/thoughtsTokenCount"])),
            cache_read,
            cache_write: count(&["/cache_creation_input_tokens"]),
            cost: stated_cost(&counts),
        };
        Some(usage.priced(model.cost))
    }
}

fn counts_in(line: &[u8]) -> Option<Map<String, Value>> {
    let data = str::from_utf8(line).ok()?.strip_prefix("data:").filter(|data| data.contains("\"usage"))?;
    let event: Value = serde_json::from_str(data).ok()?;
    let places = ["/usage", "/message/usage", "/response/usage", "/usageMetadata"];
    places.iter().find_map(|place| event.pointer(place)?.as_object()).cloned()
}
