//! Questions for a classifier, and its answers, in the shape that scripts use.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

pub type Questions = IndexMap<String, Question>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Question {
    /// `criteria` maps each label to what it means.
    Choice { instructions: Value, criteria: IndexMap<String, Value> },
    /// `criteria` describes each level, the lowest first.
    Score { instructions: Value, criteria: Vec<Value> },
    /// `criteria` may describe `true` and `false`.
    #[serde(alias = "noul")]
    Bool {
        instructions: Value,
        #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
        criteria: IndexMap<String, Value>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Answer {
    Choice {
        choice: String,
        probabilities: IndexMap<String, f64>,
        confidence: f64,
    },
    /// `score` is the expected level, from 0.
    Score {
        score: f64,
        confidence: f64,
    },
    /// The probability of yes.
    Bool {
        probability: f64,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Classification {
    /// One for each question, in the caller's order.
    pub answers: IndexMap<String, Answer>,
    /// Text past a stated limit was left out.
    pub truncated: bool,
    /// The model that the service says answered, since aliases move.
    pub served_by: Option<String>,
    pub response_id: Option<String>,
}
