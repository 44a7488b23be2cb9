//! When a hosted extractor's earlier answer holds, so that it is not asked and billed again.

use chrono::NaiveDate;
use indexmap::IndexMap;
use readback_types::{Extraction, FieldSpec, FieldType, Fields, JudgedField, ReferenceDate, Rule};
use secrecy::ExposeSecret;
use serde::Serialize;

use super::Call;
use crate::ExtractRequest;
use crate::kept::{Kept, Key};
use crate::proposal::Proposals;

/// An answer that owes nothing to the reference date also holds on other days.
pub struct EarlierAnswer<'a> {
    kept: &'a Kept,
    fields: &'a Fields,
    on_this_day: Key,
    on_any_day: Key,
}

impl<'a> EarlierAnswer<'a> {
    pub fn to(call: &Call<'_>, request: &'a ExtractRequest, day: NaiveDate) -> Self {
        let ExtractRequest { kept, fields, reference_date, chat, .. } = request;
        let as_sent = |spec: &FieldSpec| FieldSpec { threshold: None, required: None, ..spec.clone() };
        let asked = Vec::from_iter(fields.iter().map(|(name, spec)| (name, as_sent(spec))));
        let is_given = matches!(reference_date, ReferenceDate::Given(_));
        let pictures = chat.as_ref().map(|aids| aids.pictures.len());
        let key = |day: Option<NaiveDate>| call.key(&(&asked, pictures, day));
        Self { kept, fields, on_this_day: key(Some(day)), on_any_day: key(is_given.then_some(day)) }
    }

    pub fn get(&self) -> Option<Proposals> {
        self.kept.get(self.on_this_day).or_else(|| self.kept.get(self.on_any_day))
    }

    /// Takes a new answer, with what the judge made of it.
    pub fn replace(&self, answer: &Proposals, judged: &Extraction) {
        let is_dated = any_owes_to_day(self.fields, &judged.fields);
        let (holds, other) =
            if is_dated { (self.on_this_day, self.on_any_day) } else { (self.on_any_day, self.on_this_day) };
        self.kept.void(other);
        self.kept.put(holds, answer);
    }
}

fn any_owes_to_day(specs: &Fields, fields: &IndexMap<String, JudgedField>) -> bool {
    specs.values().zip(fields.values()).any(|(spec, field)| match spec.columns.as_ref().zip(field.table.as_ref()) {
        Some((columns, table)) => table.rows.iter().any(|row| any_owes_to_day(columns, &row.cells)),
        None => owes_to_day(spec, field),
    })
}

/// A date that is not in the source may have been counted from words that our finders do not know.
fn owes_to_day(spec: &FieldSpec, field: &JudgedField) -> bool {
    let is_date = matches!(spec.kind.item().unwrap_or(spec.kind), FieldType::Date | FieldType::Datetime);
    let is_unplaced = field.objections.iter().any(|objection| objection.rule == Rule::NotInSource);
    field.reference_date.is_some() || is_date && is_unplaced
}

impl Call<'_> {
    /// For this reader's answer to `task`. The API key and the price change no answer.
    pub(crate) fn key(&self, task: &impl Serialize) -> Key {
        let (model, endpoint) = (&self.endpoint.model, self.endpoint);
        let limits = (&model.input, model.context_window, model.max_tokens);
        let headers = Vec::from_iter(endpoint.headers.iter().map(|(name, value)| (name, value.expose_secret())));
        Key::of(&(&model.provider, &model.id, model.api, limits, &endpoint.base_url, headers, task))
    }
}
