//! Models of every kind: their names, where they are reached, and what they cost.

use std::fmt;
use std::ops::AddAssign;
use std::str::FromStr;

use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Error, Result};

/// Written `provider/id`. The id may hold further slashes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(into = "String", try_from = "String")]
#[ts(type = "string")]
pub struct ModelRef {
    pub provider: String,
    pub id: String,
}

impl ModelRef {
    pub fn new(provider: impl Into<String>, id: impl Into<String>) -> Self {
        Self { provider: provider.into(), id: id.into() }
    }

    /// Every other reader is hosted, and needs consent.
    pub fn is_on_device(&self) -> bool {
        self.provider == "local"
    }
}

impl fmt::Display for ModelRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.provider, self.id)
    }
}

impl FromStr for ModelRef {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.split_once('/') {
            Some((provider, id)) if !provider.is_empty() && !id.is_empty() => Ok(Self::new(provider, id)),
            _ => Err(Error::invalid(format!(
                "\"{name}\" is not a model name. Write it as provider/id, such as local/extractor."
            ))),
        }
    }
}

impl TryFrom<String> for ModelRef {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        name.parse()
    }
}

impl From<ModelRef> for String {
    fn from(model: ModelRef) -> Self {
        model.to_string()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum ModelKind {
    #[default]
    Chat,
    Classifier,
    Extractor,
    Ocr,
}

/// A wire protocol, named as in `models.json`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub enum Api {
    #[serde(rename = "openai-completions")]
    OpenAiCompletions,
    #[serde(rename = "openai-responses")]
    OpenAiResponses,
    #[serde(rename = "anthropic-messages")]
    AnthropicMessages,
    #[serde(rename = "google-generative-ai")]
    Gemini,
    /// `POST {base_url}/systemone`.
    #[serde(rename = "typesafe-system-one")]
    SystemOne,
    /// `POST {base_url}/run`, where the base ends in `/ai`.
    #[serde(rename = "cloudflare-workers-ai-system-one")]
    WorkersAi,
    #[serde(rename = "on-device")]
    OnDevice,
}

/// How hard a chat model reasons, the least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    Off,
    Minimal,
    Low,
    Medium,
    High,
    XHigh,
    Max,
}

/// US dollars for a million tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write: f64,
}

/// A catalogue entry, in the shape that scripts see.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ModelInfo {
    #[serde(rename = "type")]
    pub kind: ModelKind,
    pub provider: String,
    pub id: String,
    pub name: String,
    pub api: Api,
    /// `text`, and `image` if it takes them.
    pub input: Vec<String>,
    pub context_window: Option<u64>,
    pub max_tokens: Option<u64>,
    /// `None` when the price is unknown.
    pub cost: Option<Price>,
    /// Whether it takes a reasoning effort, where its provider's list or `models.json` says so.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub reasoning: Option<bool>,
}

impl ModelInfo {
    pub fn reference(&self) -> ModelRef {
        ModelRef::new(&self.provider, &self.id)
    }
}

/// All that is needed to call one model.
#[derive(Clone, Debug)]
pub struct Endpoint {
    pub model: ModelInfo,
    /// With no trailing slash. For an on-device model: the user's own model folder, or empty.
    pub base_url: String,
    pub key: Option<SecretString>,
    pub headers: Vec<(String, SecretString)>,
}

/// Tokens used. `input` leaves out the cached ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    /// US dollars; `None` when the price is unknown.
    pub cost: Option<f64>,
}

impl Usage {
    /// The start of a sum: no tokens, at a known cost of nothing.
    pub const FREE: Self = Self { input: 0, output: 0, cache_read: 0, cache_write: 0, cost: Some(0.0) };

    pub fn total_tokens(&self) -> u64 {
        self.input + self.output + self.cache_read + self.cache_write
    }

    /// Fills in the cost from a price list, unless the service already gave it.
    pub fn priced(mut self, price: Option<Price>) -> Self {
        let listed = |price: Price| {
            let input = self.input as f64 * price.input + self.output as f64 * price.output;
            let cache = self.cache_read as f64 * price.cache_read + self.cache_write as f64 * price.cache_write;
            (input + cache) / 1e6
        };
        self.cost = self.cost.or(price.map(listed));
        self
    }
}

/// One unknown cost makes the sum unknown.
impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input += other.input;
        self.output += other.output;
        self.cache_read += other.cache_read;
        self.cache_write += other.cache_write;
        self.cost = self.cost.zip(other.cost).map(|(a, b)| a + b);
    }
}

/// A reader's result with what it cost, since a malformed answer is billed too.
#[derive(Debug)]
pub struct Metered<T> {
    pub result: Result<T>,
    pub usage: Option<Usage>,
}
