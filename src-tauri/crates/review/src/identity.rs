//! Which readings a review binds.
//!
//! A review belongs to a document and to a field's name, type and unit, whatever the day, locale, reader or threshold.
//! Two things are only its terms: the description's words, and the day that a relative date counts from.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use readback_types::{FieldSpec, FieldType, Fields, Image, JudgedField, Question, SourceId};
use serde::Serialize;
use serde_json::{Value, json};
use ts_rs::TS;

use crate::Verdict;

/// Fields that share a key share their reviews, and one entry in the queue.
pub type ReviewKey = String;

/// What the reader was asked.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Asked {
    Field(FieldSpec),
    Question(Question),
}

/// The verdict that stands on one key of a document.
#[derive(Clone, Debug)]
pub struct PastReview {
    pub key: ReviewKey,
    /// The field's name and definition. Without them, only the key itself finds it.
    pub asked: Option<(String, Asked)>,
    /// The reference date, if the reviewed guess depended on it.
    pub day: Option<NaiveDate>,
    pub verdict: Verdict,
}

/// One field or question of a new reading.
pub struct Subject<'a> {
    pub document: SourceId,
    pub name: &'a str,
    pub ask: &'a Asked,
    pub judged: &'a JudgedField,
    /// What a classifier was shown beside the text.
    pub images: &'a [Image],
    pub locale: Option<&'a str>,
}

/// What a document's reviews mean for a subject.
#[derive(Debug, PartialEq)]
pub enum Binding<'a> {
    Unreviewed,
    /// A person has answered this very question.
    Holds(&'a Verdict),
    /// A person has answered it under another description, or counting from another day.
    OnOtherTerms(&'a Verdict),
}

fn key_of(parts: &impl Serialize) -> ReviewKey {
    blake3::hash(&serde_json::to_vec(parts).expect("it is plain data")).to_hex()[..32].into()
}

/// Without case and punctuation.
fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// In the order of their names, as a table is the same in whatever order its columns are asked for.
fn by_column<T>(columns: &Fields, aspect: fn(&Asked) -> T) -> BTreeMap<&String, T> {
    columns.iter().map(|(name, spec)| (name, aspect(&Asked::Field(spec.clone())))).collect()
}

impl Asked {
    /// What must be equal, beside the name, for one review to speak of both.
    pub(crate) fn kind(&self) -> Value {
        match self {
            Self::Field(FieldSpec { columns: Some(columns), .. }) => json!(by_column(columns, Self::kind)),
            Self::Field(FieldSpec { kind, unit, .. }) => {
                let usual = (*kind == FieldType::Duration).then_some("seconds");
                json!([kind, unit.as_deref().or(usual).map(str::to_lowercase)])
            }
            Self::Question(Question::Choice { criteria, .. }) => {
                json!(std::collections::BTreeSet::from_iter(criteria.keys()))
            }
            // A yes or a level means nothing apart from its question.
            Self::Question(_) => json!(self.wording()),
        }
    }

    pub(crate) fn wording(&self) -> Vec<String> {
        match self {
            Self::Field(spec) => {
                let of_columns =
                    spec.columns.iter().flat_map(|columns| by_column(columns, Self::wording).into_values());
                let own = words(spec.description.as_deref().unwrap_or_default());
                own.into_iter().chain(of_columns.map(|words| words.join(" "))).collect()
            }
            Self::Question(question) => words(&json!(question).to_string()),
        }
    }
}

/// What lessons are filed under: the same for the same field, in the same words, of any document.
pub fn topic(name: &str, spec: &FieldSpec) -> String {
    let ask = Asked::Field(spec.clone());
    key_of(&(name, ask.kind(), ask.wording()))
}

impl Subject<'_> {
    /// The key to file it under, and what `reviews` (the newest first) make of it.
    pub fn bind<'a>(&self, reviews: &'a [PastReview]) -> (ReviewKey, Binding<'a>) {
        let own_key = self.own_key();
        if reviews.is_empty() {
            return (own_key, Binding::Unreviewed);
        }
        let (kind, wording, format_1_key) = (self.ask.kind(), self.ask.wording(), self.format_1_key());
        let is_same_field = |review: &&PastReview| {
            let is_same = |(name, ask): &(String, Asked)| name == self.name && ask.kind() == kind;
            self.images.is_empty() && review.asked.as_ref().is_some_and(is_same)
        };
        let has_same_terms = |review: &PastReview| {
            let is_same_day = self.relative_to().zip(review.day).is_none_or(|(now, then)| now == then);
            is_same_day && review.asked.as_ref().is_some_and(|(_, ask)| ask.wording() == wording)
        };
        let holds = |review: &&PastReview| {
            review.key == own_key || review.key == format_1_key || is_same_field(review) && has_same_terms(review)
        };
        match (reviews.iter().find(holds), reviews.iter().find(is_same_field)) {
            (Some(review), _) => (review.key.clone(), Binding::Holds(&review.verdict)),
            (None, Some(review)) => (own_key, Binding::OnOtherTerms(&review.verdict)),
            (None, None) => (own_key, Binding::Unreviewed),
        }
    }

    fn relative_to(&self) -> Option<NaiveDate> {
        self.judged.reference_date.filter(|_| self.judged.is_relative)
    }

    fn own_key(&self) -> ReviewKey {
        match self.ask {
            Asked::Field(_) => {
                key_of(&(self.document, self.name, self.ask.kind(), self.ask.wording(), self.relative_to()))
            }
            Asked::Question(_) => self.format_1_key(),
        }
    }

    /// All that is known of a format 1 review whose reading was deleted.
    fn format_1_key(&self) -> ReviewKey {
        match self.ask {
            Asked::Field(spec) => {
                let definition = (self.name, spec.kind, &spec.description, &spec.unit, spec.decimals);
                key_of(&(self.document, definition, self.locale, self.judged.reference_date))
            }
            Asked::Question(question) => key_of(&(self.document, json!(question).to_string(), self.images)),
        }
    }
}
