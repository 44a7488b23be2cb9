//! One entry of `mcp.json`.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
#[ts(optional_fields)]
pub struct ServerConfig {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub env: IndexMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub headers: IndexMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oauth: Option<Value>,
    /// `stdio`, `http` or `streamable-http`. Inferred when absent.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub transport: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protocol: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enabled: Option<bool>,
    /// Seconds that a request may stay silent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exposure: Option<Exposure>,
    /// By tool name or glob.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub tool_exposure: IndexMap<String, Exposure>,
    /// By tool name or glob.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub tool_approval: IndexMap<String, Approval>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allow_hosted_readers: Option<bool>,
    /// The labels of values that look like secrets and are none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_secret: Vec<String>,
}

impl ServerConfig {
    const GUARDS: [&str; 5] = ["toolApproval", "toolExposure", "exposure", "enabled", "disabled"];

    /// The key that holds tools back which `key` is, or is a slip for.
    pub fn guard_spelled(key: &str) -> Option<&'static str> {
        let distance = |guard: &&str| strsim::osa_distance(&letters(key), &letters(guard));
        Self::GUARDS.into_iter().min_by_key(distance).filter(|guard| distance(guard) <= 2)
    }

    /// Whether a key that we do not read seems meant to hold tools back, so that ignoring it would let them run.
    pub fn is_unread_guard(key: &str, value: &Value) -> bool {
        let is_rule = |value: &Value| ["deny", "ask", "hidden"].iter().any(|rule| value == rule);
        let is_about_tools = || letters(key).contains("tool") || letters(key).starts_with("deny");
        let is_spelled_so = Self::guard_spelled(key).is_some();
        // A nested switch, as in `"cache": {"enabled": true}`, is about something else.
        let is_or_holds_rule = |(key, value): (&String, &Value)| {
            is_rule(value) || ((value.is_array() || value.is_object()) && Self::is_unread_guard(key, value))
        };
        match value {
            Value::Array(items) => !items.is_empty() && (is_spelled_so || is_about_tools()),
            Value::Object(rules) => {
                !rules.is_empty() && (is_spelled_so || is_about_tools() || rules.iter().any(is_or_holds_rule))
            }
            // Other clients' words for `enabled`.
            Value::Bool(false) if ["active", "isactive", "isenabled"].contains(&letters(key).as_str()) => true,
            value => !value.is_null() && (is_spelled_so || is_rule(value)),
        }
    }

    pub fn unread_guard_advice(key: &str) -> String {
        let meant = match Self::guard_spelled(key) {
            Some("enabled" | "disabled") => r#""enabled": false"#.into(),
            Some(guard) => format!("\"{guard}\""),
            None => r#""toolApproval", "toolExposure" or "enabled""#.into(),
        };
        format!("\"{key}\" is not read as it is written, so it would guard nothing. Write {meant}, or remove it.")
    }
}

fn letters(key: &str) -> String {
    key.chars().filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect()
}

/// How a tool reaches the chat model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Exposure {
    /// Callable from scripts; its schema stays out of the prompt.
    #[default]
    #[serde(alias = "deferred", alias = "codemode-deferred")]
    Codemode,
    /// Also declared to the model.
    Direct,
    Hidden,
}

/// Ordered from the most to the least permissive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Approval {
    Allow,
    Ask,
    Deny,
}
