//! When a hosted reader's earlier answer holds, so that it is not asked and billed again.

use std::mem::take;

use chrono::NaiveDate;
use readback_types::{
    Answer, Classification, Extraction, FieldSpec, FieldStatus, JudgedField, Question, ReferenceDate, Result, Rule,
};
use secrecy::ExposeSecret;
use serde::Serialize;

use super::{Call, system_one};
use crate::find::Document;
use crate::kept::{Kept, Key};
use crate::proposal::Proposals;
use crate::{ClassifyRequest, ExtractRequest};

/// The reference date, and where it stands among the source's own dates.
#[derive(Clone, Copy)]
pub struct Timeline {
    pub day: NaiveDate,
    dates_passed: usize,
}

impl Timeline {
    pub fn of(document: &Document) -> Self {
        let day = document.reference_day();
        Self { day, dates_passed: document.full_dates().iter().filter(|(_, date)| *date < day).count() }
    }
}

/// An answer that owes nothing to the reference date also holds on other days.
pub struct EarlierAnswer<'a> {
    kept: &'a Kept,
    on_this_day: Key,
    on_any_day: Key,
}

impl<'a> EarlierAnswer<'a> {
    pub fn to(call: &Call<'_>, request: &'a ExtractRequest, Timeline { day, dates_passed }: Timeline) -> Self {
        let ExtractRequest { kept, fields, reference_date, chat, .. } = request;
        let as_sent = |spec: &FieldSpec| FieldSpec { threshold: None, required: None, ..spec.clone() };
        let asked = Vec::from_iter(fields.iter().map(|(name, spec)| (name, as_sent(spec))));
        let is_given = matches!(reference_date, ReferenceDate::Given(_));
        // Told the day, a chat model can choose "the next payment" among dates that are written in full.
        let for_chat = chat.as_ref().map(|aids| (aids.pictures.len(), dates_passed));
        let key = |day: Option<NaiveDate>| call.key(kept, &(&asked, for_chat, day));
        Self { kept, on_this_day: key(Some(day)), on_any_day: key(is_given.then_some(day)) }
    }

    pub async fn get(&self) -> Option<Proposals> {
        self.kept.get::<Proposals>(&[self.on_this_day, self.on_any_day]).await.into_iter().flatten().next()
    }

    /// Takes a new answer, with what the judge made of it. One that failed for some field is asked for again.
    pub fn replace(&self, answer: &Proposals, judged: &Extraction) {
        let is_dated = judged.fields.values().any(owes_to_day);
        let (holds, other) =
            if is_dated { (self.on_this_day, self.on_any_day) } else { (self.on_any_day, self.on_this_day) };
        self.kept.void(other);
        let has_failed = answer.fields.iter().any(|field| field.problem.is_some())
            || judged.fields.values().any(|field| field.status == FieldStatus::Rejected);
        match has_failed {
            true => self.kept.void(holds),
            false => self.kept.put(holds, answer),
        }
    }
}

/// A value that is not in the source may have been counted from words that our finders do not know.
fn owes_to_day(field: &JudgedField) -> bool {
    match &field.table {
        Some(table) => table.rows.iter().flat_map(|row| row.cells.values()).any(owes_to_day),
        None => field.reference_date.is_some() || field.objections.iter().any(|own| own.rule == Rule::NotInSource),
    }
}

/// A System One classifier's earlier answers, or else new ones.
///
/// They are kept by place and without the caller's ids and labels, which must not outlast the caller's session.
pub async fn classify(call: &Call<'_>, request: &ClassifyRequest) -> Result<Classification> {
    let ClassifyRequest { questions, state_is_json, images, kept, .. } = request;
    let places = || (0usize..).map(|place| place.to_string());
    let ask = || async {
        let answered = system_one::classify(call, request).await?;
        Ok(renamed(answered, places().map(|place| (place, places()))))
    };
    let labels = |question: &Question| match question {
        Question::Choice { criteria, .. } => Vec::from_iter(criteria.keys().cloned()),
        _ => Vec::new(),
    };
    let by_place = kept.or_ask(call.key(kept, &(questions, state_is_json, images)), ask).await?;
    Ok(renamed(by_place, questions.iter().map(|(id, question)| (id.clone(), labels(question)))))
}

/// `names` has an id for each answer, and a label for each of its options.
fn renamed(
    mut answered: Classification,
    names: impl Iterator<Item = (String, impl IntoIterator<Item = String>)>,
) -> Classification {
    for (mut answer, (id, labels)) in take(&mut answered.answers).into_values().zip(names) {
        if let Answer::Choice { choice, probabilities, .. } = &mut answer {
            let chosen = take(choice);
            for ((former, probability), label) in take(probabilities).into_iter().zip(labels) {
                if former == chosen {
                    choice.clone_from(&label);
                }
                probabilities.insert(label, probability);
            }
        }
        answered.answers.insert(id, answer);
    }
    answered
}

impl Call<'_> {
    /// For this reader's answer to `task`. The API key and the price change no answer.
    pub(crate) fn key(&self, kept: &Kept, task: &impl Serialize) -> Key {
        let (model, endpoint) = (&self.endpoint.model, self.endpoint);
        let limits = (&model.input, model.context_window, model.max_tokens);
        let headers = Vec::from_iter(endpoint.headers.iter().map(|(name, value)| (name, value.expose_secret())));
        kept.key(&(&model.provider, &model.id, model.api, limits, &endpoint.base_url, headers, task))
    }
}
