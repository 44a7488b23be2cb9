//! What a reader hands to the judge. All ranges are bytes of the whole source.

use std::ops::Range;

use readback_types::lesson::Learned;
use readback_types::{FieldSpec, FieldType, Fields, Reason, Result, Rule, ellipsize};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One value that a reader puts forward. It has a value, a range, or both.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pick {
    /// As the reader wrote it. With `None`, the judge reads the value from the words at `range`.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "null_too")]
    pub value: Option<Value>,
    /// Where the reader saw it. With `None`, the judge searches the source for `value`.
    pub range: Option<Range<usize>>,
    pub confidence: Option<f64>,
}

/// A reader's `null` is a value.
fn null_too<'de, D: serde::Deserializer<'de>>(written: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(written).map(Some)
}

impl Pick {
    /// Points at words, and leaves their reading to the judge.
    pub fn at(range: Range<usize>, confidence: f64) -> Self {
        Self { value: None, range: Some(range), confidence: Some(confidence) }
    }
}

/// A reader's answer for one field. The default means that the source does not say.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    /// For a list, its items from all windows. Otherwise each window's answer: the most confident one is the guess,
    /// and two confident ones that differ are a conflict.
    pub picks: Vec<Pick>,
    /// Runners-up to offer in review, the best first. They conflict with nothing.
    pub alternatives: Vec<Pick>,
    /// Why the reader gave no usable answer, which is not the same as an absent one.
    pub problem: Option<String>,
    /// The answer rests on understanding a language that the reader does not know.
    pub unknown_language: bool,
    /// What the reader itself knows against its answer, such as a quote that is not in the source.
    pub doubt: Option<Reason>,
    /// For a table: each window with the rows that the reader wrote for it. Cells go by their column's place, as a
    /// kept answer must hold none of the caller's names.
    pub rows: Vec<(Range<usize>, Vec<Vec<Value>>)>,
    /// The review that showed where the first pick stands.
    #[serde(skip)]
    pub learned: Option<Learned>,
    /// The objections that a person overruled at that place of this layout, each with its bare words.
    #[serde(skip)]
    pub overruled: Vec<(Rule, String)>,
}

impl Proposal {
    pub(crate) fn unusable(problem: impl Into<String>) -> Self {
        Self { problem: Some(problem.into()), ..Self::default() }
    }

    pub(crate) fn not_a_list(value: &Value) -> Self {
        Self::unusable(format!("{} is not a list.", ellipsize(&value.to_string(), 80)))
    }

    /// Adds another window's answer.
    pub(crate) fn absorb(&mut self, other: Self) {
        self.picks.extend(other.picks);
        self.rows.extend(other.rows);
        self.problem = self.problem.take().or(other.problem);
        self.doubt = self.doubt.or(other.doubt);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Proposals {
    /// One for each field, in the caller's order.
    pub fields: Vec<Proposal>,
    /// Text past a stated limit was left out.
    pub truncated: bool,
}

impl Proposals {
    /// Has `read` answer the fields that are no tables, if there are any. The judge reads the tables itself.
    pub(crate) async fn without_tables<F>(fields: &Fields, read: impl FnOnce(Fields) -> F) -> Result<Self>
    where
        F: Future<Output = Result<Self>>,
    {
        let is_asked = |spec: &FieldSpec| spec.kind != FieldType::Table;
        let answered = match fields.only(is_asked) {
            Some(asked) => read(asked).await?,
            None => Self::default(),
        };
        let mut answers = answered.fields.into_iter();
        let all = fields.values().map(|spec| is_asked(spec).then(|| answers.next()).flatten().unwrap_or_default());
        Ok(Self { fields: all.collect(), ..answered })
    }
}
