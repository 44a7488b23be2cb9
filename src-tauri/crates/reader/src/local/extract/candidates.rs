//! The values that a field could have, as the proposers hand them to the ranker.

use std::ops::Range;

use indexmap::IndexMap;
use readback_types::lesson::Learned;
use readback_types::{RegionKind, overlapping};
use serde_json::Value;

use super::Source;
use super::labels::Fit;
use super::propose::Teaching;
use super::rank::{CLIP, Clue, Clues};
use crate::find::context::line_before;
use crate::find::{Form, amount};
use crate::intent::Intent;
use crate::local::log_sum;
use crate::score::letters_and_digits;

/// By what they say, in the order that they were found.
#[derive(Default)]
pub struct Candidates {
    pub by_value: IndexMap<String, Candidate>,
    /// The field's label stands at words that are not of its type.
    pub is_unparsed: bool,
    /// The field's label stands at "n/a" or the like.
    pub is_blank: bool,
    /// The places that lessons speak for, the weightiest first.
    pub teachings: Vec<Teaching>,
    /// The review that found the field absent, though it had a guess like one here.
    pub refused_by: Option<Learned>,
}

/// One value, with each place that states it.
pub struct Candidate {
    /// Never empty.
    pub places: Vec<Place>,
    pub kind: Kind,
    /// What its proposers have to say for it, wherever it stands.
    pub clues: Clues,
    /// Its likeliest reading, unless it is text.
    pub value: Option<Value>,
}

pub struct Place {
    pub range: Range<usize>,
    pub fit: Fit,
    pub form: Form,
    /// Money has a currency or cents, and a date does not lean on the reference date.
    pub is_precise: bool,
    /// The log odds that the answering model gave it, if it read this place.
    pub pointed: Option<f64>,
}

/// How a candidate was first found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// By the look that the field's values have.
    Shaped,
    /// Under a label.
    Entry,
    /// Under a label, but it reads like a sentence or holds more than a value.
    Remark,
    /// "TBD" or the like under the field's label. It is never chosen, and keeps the models from choosing its words.
    Blank,
    Letterhead,
    Name,
    /// A run of lower-case words in a short message.
    Chunk,
    /// By the answering model alone.
    Phrase,
}

impl Place {
    /// `floor` is the end of the value of this type before it.
    pub fn new(source: &Source, intent: &Intent, range: Range<usize>, form: Form, floor: usize) -> Self {
        let mut fit = Fit::at(source, intent, &range, form, floor);
        let regions = overlapping(&source.document.source().layout.regions, &range, |region| &region.range);
        let is_in = |kind| regions.iter().any(|region| region.kind == kind);
        // A mail inside JSON has no regions.
        let is_quoted = is_in(RegionKind::Quoted) || line_before(&source.page.text, range.start).starts_with("> ");
        fit.clues.extend([(Clue::Quoted, is_quoted), (Clue::Struck, is_in(RegionKind::Struck))]);
        Self { range, fit, form, is_precise: true, pointed: None }
    }

    pub fn rank(&self) -> f64 {
        self.fit.clues.first_guess() + 0.3 * self.pointed.unwrap_or(-2.0 * CLIP)
    }
}

impl Candidate {
    pub fn pointed(&self) -> Option<f64> {
        Some(log_sum(self.places.iter().filter_map(|place| place.pointed))).filter(|odds| odds.is_finite())
    }

    /// The place that most likely answers the field, and of equals the first.
    pub fn best_place(&self) -> &Place {
        self.places.iter().rev().max_by(|a, b| a.rank().total_cmp(&b.rank())).expect("a candidate has a place")
    }

    /// A name is given in its first, full form.
    pub fn words(&self) -> Range<usize> {
        let best = self.best_place();
        let is_short = self.kind == Kind::Name && best.range.len() != self.places[0].range.len();
        if is_short { &self.places[0] } else { best }.range.clone()
    }

    pub fn number(&self) -> Option<f64> {
        self.value.as_ref().and_then(|value| amount(value).as_f64())
    }
}

impl Candidates {
    /// Texts that differ only in case, spacing and punctuation are one value.
    pub fn add_text(&mut self, source: &Source, intent: &Intent, kind: Kind, range: Range<usize>) -> &mut Candidate {
        let key = letters_and_digits(&source.page.text[range.clone()]);
        self.add(key, kind, Place::new(source, intent, range, Form::Plain, 0))
    }

    pub fn add(&mut self, key: String, kind: Kind, place: Place) -> &mut Candidate {
        let new = || Candidate { places: Vec::new(), kind, clues: Clues::default(), value: None };
        let candidate = self.by_value.entry(key).or_insert_with(new);
        if candidate.places.iter().rev().take(8).all(|known| known.range != place.range) {
            candidate.places.push(place);
        }
        candidate
    }

    pub fn places(&self) -> impl Iterator<Item = &Place> {
        self.by_value.values().flat_map(|candidate| &candidate.places)
    }
}
