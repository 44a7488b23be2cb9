//! What the judge made of an extractor's answers.

use chrono::NaiveDate;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::Span;

pub const DEFAULT_THRESHOLD: f64 = 0.8;

/// The day that "tomorrow" and year-less dates count from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ReferenceDate {
    /// The caller named it.
    Given(NaiveDate),
    /// Nobody did. The source's own date, if it has one, comes first.
    Today(NaiveDate),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum FieldStatus {
    Accepted,
    /// The source does not say.
    #[default]
    Absent,
    Uncertain,
    /// The answer has the wrong type, or cannot exist.
    Rejected,
}

/// Why a confident answer is uncertain all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    NotInSource,
    Hedged,
    Ambiguous,
    Conflict,
    Language,
    /// A page, an attachment or a stretch of text was not read.
    Unread,
    /// The field's label is there, and its value cannot be read as the type.
    Unparsed,
    /// OCR is unsure of the value's words, or they hold a character that was lost.
    Illegible,
}

/// Another value that the field could have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Candidate {
    pub value: Value,
    pub span: Option<Span>,
    pub confidence: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct JudgedField {
    pub status: FieldStatus,
    /// The best typed value, accepted or not; `null` if there is none.
    pub guess: Value,
    pub confidence: Option<f64>,
    pub reason: Option<Reason>,
    /// What would stand against a guess of low confidence if a lower threshold let it by.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub further_doubt: Option<Reason>,
    /// Why it was rejected.
    pub problem: Option<String>,
    /// The words of the guess: one span, or one for each item of a list.
    pub spans: Vec<Span>,
    /// The best first, without the guess itself.
    pub candidates: Vec<Candidate>,
    /// The reference date, if the guess depends on it.
    pub reference_date: Option<NaiveDate>,
}

impl JudgedField {
    /// The guess if it was accepted, and else `null`.
    pub fn value(&self) -> Value {
        if self.status == FieldStatus::Accepted { self.guess.clone() } else { Value::Null }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Extraction {
    /// Every field that was asked for, in the caller's order.
    pub fields: IndexMap<String, JudgedField>,
    /// Text past a stated limit was left out.
    pub truncated: bool,
}
