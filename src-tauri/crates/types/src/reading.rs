//! What the judge made of an extractor's answers.

use chrono::NaiveDate;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::lesson::Learned;
use crate::{JudgedTable, Span};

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

impl ReferenceDate {
    pub fn today() -> Self {
        Self::Today(chrono::Local::now().date_naive())
    }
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

impl FieldStatus {
    /// Its value is withheld until a person has reviewed it.
    pub fn is_in_doubt(self) -> bool {
        matches!(self, Self::Uncertain | Self::Rejected)
    }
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
    /// A person gave another value, under another description or reference date.
    ReviewedBefore,
    /// A check of a table failed, so a row may be missing, doubled or misread.
    Incomplete,
}

/// A rule of the judge. Each comment says what the words of its objection are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    /// The value, which is cut from a longer token. With no words, it is nowhere in the source.
    NotInSource,
    /// The value, which OCR may have misread.
    Illegible,
    /// The value, which is struck out.
    Struck,
    /// What makes it an example, or calls it off.
    SetAside,
    /// A blank to fill, or what makes it only part of a code.
    Placeholder,
    /// What makes it an estimate or a limit.
    Rough,
    /// The question mark.
    Questioned,
    /// What doubts or denies it.
    Doubted,
    /// The other choice that is offered, or the "or".
    Alternative,
    /// The other end of its range.
    RangeEnd,
    /// What makes it another kind of thing than the field asks for, such as a count or a subtotal.
    OtherKind,
    /// What puts it in cents or in thousands.
    OtherScale,
    /// The value, which can be read in more than one way, or has a unit or time zone that would be lost.
    Unsettled,
    /// A word or figure beside it that was not understood.
    Leftover,
    /// What replaces it, or marks it as an earlier value.
    Replaced,
    /// Another value under the same label.
    StatedOtherwise,
    /// Another value in the same row.
    RivalInRow,
    /// What a newer message says in its place.
    NewerMessage,
    /// Another confident answer of the reader.
    Disagreement,
    /// The words under the field's label, which are no value of its type.
    Unparsed,
}

impl Rule {
    pub fn reason(self) -> Reason {
        use Rule::*;
        match self {
            NotInSource => Reason::NotInSource,
            Illegible => Reason::Illegible,
            Struck | SetAside | Placeholder | Rough | Questioned | Doubted | Alternative => Reason::Hedged,
            RangeEnd | OtherKind | OtherScale | Unsettled | Leftover => Reason::Ambiguous,
            Replaced | StatedOtherwise | RivalInRow | NewerMessage | Disagreement => Reason::Conflict,
            Unparsed => Reason::Unparsed,
        }
    }
}

/// What a rule has against a guess.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Objection {
    pub rule: Rule,
    /// The words that raised it.
    pub span: Option<Span>,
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
    /// The weightiest first. A guess of low confidence has them too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<Objection>>", optional)]
    pub objections: Vec<Objection>,
    /// Why it was rejected, or what keeps a table from being whole.
    pub problem: Option<String>,
    /// The words of the guess: one span, or one for each item of a list.
    pub spans: Vec<Span>,
    /// The best first, without the guess itself.
    pub candidates: Vec<Candidate>,
    /// The reference date, if the guess depends on it.
    pub reference_date: Option<NaiveDate>,
    /// The guess counts from that date, as "tomorrow" does, and takes more than its year from it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(skip)]
    pub is_relative: bool,
    /// The review that showed where it stands.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub learned: Option<Learned>,
    /// For a `table` field. Its `guess` is then the rows' guesses, as an array of objects.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub table: Option<Box<JudgedTable>>,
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
