//! A field as a person reviews it. A classifier's answer takes the same form.

use readback_types::{FieldId, FieldStatus, Fields, JudgedField, ReadingId, Reason, Span};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::{Asked, Doubt, ReviewKey, Verdict, brief_text, same_value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum FieldState {
    /// By the judge, and seen by nobody.
    Accepted,
    /// The source does not say.
    Absent,
    Uncertain,
    /// The answer has the wrong type, or cannot exist.
    Rejected,
    /// The file gave no text.
    Unreadable,
    /// A person agreed with the reader.
    Confirmed,
    /// A person gave another value, or none.
    Corrected,
}

impl From<FieldStatus> for FieldState {
    fn from(status: FieldStatus) -> Self {
        match status {
            FieldStatus::Accepted => Self::Accepted,
            FieldStatus::Absent => Self::Absent,
            FieldStatus::Uncertain => Self::Uncertain,
            FieldStatus::Rejected => Self::Rejected,
        }
    }
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ReviewField {
    pub id: FieldId,
    pub reading: ReadingId,
    pub name: String,
    #[serde(skip)]
    pub review_key: ReviewKey,
    pub ask: Asked,
    pub state: FieldState,
    /// Why it waits in the queue, while it does.
    pub doubt: Option<Doubt>,
    /// What counts: a person's verdict, else an accepted guess, else `null`.
    #[serde(serialize_with = "crate::table::serialize_briefly")]
    #[ts(as = "Value")]
    pub value: Value,
    /// What a table shows: the verdict, else the guess.
    pub text: String,
    /// The same without its unit or meaning, which a correction starts from.
    pub draft: String,
    pub guess_text: String,
    pub candidate_texts: Vec<String>,
    /// The words of the verdict, else of the guess.
    pub spans: Vec<Span>,
    /// What the reader made of it. For a question the guess is a label, a level or a boolean.
    #[serde(serialize_with = "crate::table::serialize_without_rows")]
    #[ts(as = "JudgedField")]
    pub judged: JudgedField,
}

impl ReviewField {
    /// As the reader left it. `is_unreadable`: its file gave no text.
    pub fn new(
        (id, reading, review_key): (FieldId, ReadingId, ReviewKey),
        (name, ask): (String, Asked),
        judged: JudgedField,
        doubt: Option<Doubt>,
        is_unreadable: bool,
    ) -> Self {
        let state = if is_unreadable { FieldState::Unreadable } else { judged.status.into() };
        let (value, text, spans) = (judged.value(), ask.describe(&judged.guess), judged.spans.clone());
        let (draft, guess_text) = (brief_text(&judged.guess), text.clone());
        let candidate_texts = judged.candidates.iter().map(|candidate| ask.describe(&candidate.value)).collect();
        Self {
            id,
            reading,
            name,
            review_key,
            ask,
            state,
            doubt,
            value,
            text,
            draft,
            guess_text,
            candidate_texts,
            spans,
            judged,
        }
    }

    pub fn decided(self, verdict: Verdict) -> Self {
        let has_answered = !matches!(self.state, FieldState::Unreadable | FieldState::Rejected);
        let agrees = has_answered && same_value(&verdict.value, &self.judged.guess);
        let state = if agrees { FieldState::Confirmed } else { FieldState::Corrected };
        let spans = verdict.spans_in(&self.judged);
        // A table's verdict has a span for each row.
        let spans = if self.columns().is_some() {
            Vec::from_iter(Span::around(&Vec::from_iter(spans.into_iter().filter(|span| span.0 < span.1))))
        } else {
            spans
        };
        let (text, draft) = (self.ask.describe(&verdict.value), brief_text(&verdict.value));
        Self { state, text, draft, doubt: None, spans, value: verdict.value, ..self }
    }

    /// If it is a table.
    pub fn columns(&self) -> Option<&Fields> {
        match &self.ask {
            Asked::Field(spec) => spec.columns.as_ref(),
            Asked::Question(_) => None,
        }
    }

    /// Whether it may be accepted along with others. A table in doubt is confirmed only in its own grid.
    pub fn can_pass_unopened(&self) -> bool {
        self.has_guess() && !(self.columns().is_some() && self.state == FieldState::Uncertain)
    }

    /// A correction, with what it leaves unsaid taken from the value that was shown: an amount keeps its currency.
    pub fn completed(&self, mut correction: Value) -> Value {
        let shown =
            [&self.value, &self.judged.guess].map(|value| &value["currency"]).into_iter().find(|sign| !sign.is_null());
        if let Some((currency, shown)) = correction.get_mut("currency").filter(|sign| sign.is_null()).zip(shown) {
            *currency = shown.clone();
        }
        correction
    }

    pub fn is_reviewed(&self) -> bool {
        matches!(self.state, FieldState::Confirmed | FieldState::Corrected)
    }

    /// Whether the reader said something that a person could agree with. "It is not there" counts, unless the reader
    /// is in doubt of that: confirming a document must not mark absent what may be on a page that was not read.
    pub fn has_guess(&self) -> bool {
        let JudgedField { status, guess, reason, .. } = &self.judged;
        match status {
            _ if self.state == FieldState::Unreadable => false,
            FieldStatus::Accepted | FieldStatus::Absent => true,
            FieldStatus::Uncertain => !guess.is_null() || *reason == Some(Reason::ReviewedBefore),
            FieldStatus::Rejected => false,
        }
    }
}
