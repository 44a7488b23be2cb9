//! The queue as it is shown.

use indexmap::IndexMap;
use readback_types::{FieldId, ReadingId, Reason, RunId, SourceId, Span};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::Doubt;

#[derive(Clone, Debug, Serialize, TS)]
pub struct QueueEntry {
    pub id: FieldId,
    pub field: String,
    #[serde(serialize_with = "crate::table::serialize_briefly")]
    #[ts(as = "Value")]
    pub guess: Value,
    /// The guess, as a person would write it.
    pub text: String,
    pub confidence: Option<f64>,
    /// `None` for a field that is not in the queue.
    pub reason: Option<Doubt>,
    /// What else stands against a guess of low confidence.
    #[serde(rename = "furtherDoubt", skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub further_doubt: Option<Reason>,
    pub source: SourceId,
    /// From the start of the guess's first words to the end of its last.
    pub span: Option<Span>,
    /// Names its document.
    pub title: String,
    pub run: RunId,
    pub reading: ReadingId,
    /// Sorts as the queue does.
    pub place: String,
}

/// What the queue can be filtered by, with how many open fields each choice has.
#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct QueueFacets {
    pub fields: IndexMap<String, u32>,
    pub doubts: Vec<(Doubt, u32)>,
    /// With each run's title.
    pub runs: Vec<(RunId, String, u32)>,
}
