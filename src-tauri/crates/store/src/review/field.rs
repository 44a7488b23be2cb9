//! A field as a person reviews it. A classifier's answer takes the same form.

use readback_types::{
    Answer, Candidate, FieldId, FieldSpec, FieldStatus, JudgedField, ModelKind, Question, ReadingId, Span,
};
use serde::Serialize;
use serde_json::Value;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use ts_rs::TS;

use super::Doubt;
use crate::Verdict;
use crate::column::Columns;

/// What [`ReviewField::from_row`] reads, from `reviewed_fields f` and its `readings r`.
pub(super) const FIELD_COLUMNS: &str = "f.id, f.reading, f.name, f.review_key, f.doubt, f.confidence, f.spec, f.judged,
    f.verdict, (SELECT iif(source = r.source, spans, '[]') FROM reviews WHERE review_key = f.review_key
        ORDER BY id DESC LIMIT 1) AS verdict_spans,
    r.kind, r.error IS NOT NULL AS unreadable";
pub(super) const FIELD_TABLES: &str = "readings r JOIN reviewed_fields f ON f.reading = r.id";

/// What the reader was asked.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Asked {
    Field(FieldSpec),
    Question(Question),
}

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

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ReviewField {
    pub id: FieldId,
    pub reading: ReadingId,
    pub name: String,
    #[serde(skip)]
    pub review_key: String,
    pub ask: Asked,
    pub state: FieldState,
    /// Why it waits in the queue, while it does.
    pub doubt: Option<Doubt>,
    /// What counts: a person's verdict, else an accepted guess, else `null`.
    pub value: Value,
    /// The words of the verdict, else of the guess.
    pub spans: Vec<Span>,
    /// What the reader made of it. For a question the guess is a label, a level or a boolean.
    pub judged: JudgedField,
}

impl ReviewField {
    pub(super) fn from_row(row: &SqliteRow) -> sqlx::Result<Self> {
        let (ask, judged) = if row.named::<ModelKind>("kind")? == ModelKind::Classifier {
            let question = row.json("spec")?;
            let judged = judge_answer(&question, row.json("judged")?, row.try_get("confidence")?);
            (Asked::Question(question), judged)
        } else {
            (Asked::Field(row.json("spec")?), row.json("judged")?)
        };
        let is_reviewed = row.try_get::<Option<&str>, _>("verdict")?.is_some();
        let is_unreadable: bool = row.try_get("unreadable")?;
        let (value, spans) = match is_reviewed {
            true => {
                let verdict = Verdict { value: row.json("verdict")?, spans: row.json("verdict_spans")? };
                (verdict.value.clone(), verdict.spans_in(&judged))
            }
            false => (judged.value(), judged.spans.clone()),
        };
        let has_answered = !is_unreadable && judged.status != FieldStatus::Rejected;
        let state = match judged.status {
            _ if is_reviewed && has_answered && same_value(&value, &judged.guess) => FieldState::Confirmed,
            _ if is_reviewed => FieldState::Corrected,
            _ if is_unreadable => FieldState::Unreadable,
            FieldStatus::Accepted => FieldState::Accepted,
            FieldStatus::Absent => FieldState::Absent,
            FieldStatus::Uncertain => FieldState::Uncertain,
            FieldStatus::Rejected => FieldState::Rejected,
        };
        Ok(Self {
            id: row.named("id")?,
            reading: row.named("reading")?,
            name: row.try_get("name")?,
            review_key: row.try_get("review_key")?,
            doubt: if is_reviewed { None } else { row.named("doubt")? },
            ask,
            state,
            value,
            spans,
            judged,
        })
    }

    pub fn is_reviewed(&self) -> bool {
        matches!(self.state, FieldState::Confirmed | FieldState::Corrected)
    }

    /// Whether the reader said something that a person could agree with. "It is not there" counts.
    pub fn has_guess(&self) -> bool {
        self.state != FieldState::Unreadable && self.judged.status != FieldStatus::Rejected
    }
}

/// Without an answer, as for a file with no text, every possible one is a candidate.
fn judge_answer(question: &Question, answer: Option<Answer>, confidence: Option<f64>) -> JudgedField {
    let candidate = |value: Value, confidence| Candidate { value, span: None, confidence };
    let possible = || match question {
        Question::Choice { criteria, .. } => {
            criteria.keys().map(|label| candidate(label.as_str().into(), None)).collect()
        }
        Question::Score { criteria, .. } => (0..criteria.len()).map(|level| candidate(level.into(), None)).collect(),
        Question::Bool { .. } => vec![candidate(true.into(), None), candidate(false.into(), None)],
    };
    let (guess, mut candidates): (Value, Vec<_>) = match answer {
        None => return JudgedField { candidates: possible(), ..JudgedField::default() },
        Some(Answer::Choice { choice, mut probabilities, .. }) => {
            probabilities.sort_by(|_, a, _, b| b.total_cmp(a));
            (choice.into(), probabilities.into_iter().map(|(label, p)| candidate(label.into(), Some(p))).collect())
        }
        Some(Answer::Score { score, .. }) => ((score.round() as u64).into(), possible()),
        Some(Answer::Bool { probability }) => {
            let (yes, no) =
                (candidate(true.into(), Some(probability)), candidate(false.into(), Some(1.0 - probability)));
            ((probability >= 0.5).into(), vec![yes, no])
        }
    };
    candidates.retain(|candidate| candidate.value != guess);
    JudgedField { status: FieldStatus::Accepted, guess, confidence, candidates, ..JudgedField::default() }
}

/// Equality in which `42` is `42.0`.
pub fn same_value(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same_value(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same_value(a, b)))
        }
        _ => a == b,
    }
}
