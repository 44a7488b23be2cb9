//! What a person decided, and what that makes of a reader's answer.

use readback_types::{Answer, Candidate, Error, FieldId, FieldStatus, JudgedField, Reason, Result, Span};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// `null` for absent. For a question: the label, the level or a boolean.
    pub value: Value,
    /// None where it was typed in, or was given on another text of the same file.
    pub spans: Vec<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ReviewKind {
    Accept,
    Correct,
    /// The source does not say.
    Reject,
    Undo,
}

/// How a review was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Manner {
    Single,
    /// With the other fields of its document.
    Document,
    Bulk,
}

impl Manner {
    /// A person had the field beside its source. Only such a review scores a reader, or teaches it.
    pub fn is_inspected(self) -> bool {
        self != Self::Bulk
    }
}

pub struct Review {
    pub field: FieldId,
    pub kind: ReviewKind,
    pub manner: Manner,
    pub verdict: Verdict,
}

impl Verdict {
    /// One of the reader's other candidates.
    pub fn picked(judged: &JudgedField, index: usize) -> Result<Self> {
        let picked = judged.candidates.get(index).ok_or_else(|| Error::invalid("There is no such candidate."))?;
        Ok(Self { value: picked.value.clone(), spans: Vec::from_iter(picked.span) })
    }

    /// Its own words, or else those at which the reader saw the same value.
    pub fn spans_in(&self, judged: &JudgedField) -> Vec<Span> {
        if !self.spans.is_empty() {
            return self.spans.clone();
        }
        if same_value(&self.value, &judged.guess) {
            return judged.spans.clone();
        }
        let candidate = judged.candidates.iter().find(|candidate| same_value(&candidate.value, &self.value));
        Vec::from_iter(candidate.and_then(|candidate| candidate.span))
    }

    /// The field as its caller gets it.
    pub fn overrule(&self, judged: &JudgedField) -> JudgedField {
        JudgedField {
            status: if self.value.is_null() { FieldStatus::Absent } else { FieldStatus::Accepted },
            guess: self.value.clone(),
            confidence: Some(1.0),
            spans: self.spans_in(judged),
            ..JudgedField::default()
        }
    }

    pub fn overrule_answer(&self, answer: &mut Answer) {
        match (answer, &self.value) {
            (Answer::Choice { choice, probabilities, confidence }, Value::String(label)) => {
                probabilities.values_mut().for_each(|probability| *probability = 0.0);
                probabilities.insert(label.clone(), 1.0);
                (*choice, *confidence) = (label.clone(), 1.0);
            }
            (Answer::Score { score, confidence }, Value::Number(level)) => {
                (*score, *confidence) = (level.as_f64().unwrap_or(*score), 1.0)
            }
            (Answer::Bool { probability }, Value::Bool(yes)) => *probability = f64::from(*yes),
            _ => {}
        }
    }

    /// The field under a verdict that was given on other terms. Where the reader agrees, that settles it. Otherwise
    /// the person is asked again, with their own value as the guess and the reader's as the first candidate.
    pub fn weigh_against(&self, judged: &JudgedField) -> JudgedField {
        let settled = JudgedField {
            reference_date: judged.reference_date,
            is_relative: judged.is_relative,
            ..self.overrule(judged)
        };
        if same_value(&self.value, &judged.guess) {
            return JudgedField { confidence: judged.confidence, candidates: judged.candidates.clone(), ..settled };
        }
        let own =
            Candidate { value: judged.guess.clone(), span: Span::around(&judged.spans), confidence: judged.confidence };
        let candidates = [own].into_iter().chain(judged.candidates.iter().cloned());
        JudgedField {
            status: FieldStatus::Uncertain,
            reason: Some(Reason::ReviewedBefore),
            confidence: None,
            candidates: candidates
                .filter(|other| !other.value.is_null() && !same_value(&other.value, &self.value))
                .collect(),
            ..settled
        }
    }
}

/// Equality in which `42` is `42.0`. A change of case or order is a change, unlike for the reader's `is_equivalent`.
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
