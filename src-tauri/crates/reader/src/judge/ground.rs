//! Gives a reader's pick its type, and finds its words in the source.

use std::ops::Range;
use std::sync::Arc;

use readback_types::{FieldType, Reason, ReferenceDate, Region, RegionKind, Word, ellipsize};
use serde_json::{Value, json};

use super::{Case, Finding};
use crate::find::context::sentence_before;
use crate::find::text::{is_whole, places, trimmed};
use crate::find::{Document, Form, Mention, json_number};
use crate::lang::words;
use crate::parse::noun;
use crate::proposal::Pick;
use crate::score::is_same_time;

/// Of a value's places in the source, this many are weighed.
const MOST_PLACES: usize = 50;

words!(ground: pub NO_VALUE);

impl Case<'_> {
    /// `Err` says why the pick cannot be a value of this field. `None` is a way of saying "absent".
    pub(super) fn ground(&self, pick: &Pick, earlier: &[Finding]) -> Result<Option<Finding>, String> {
        let range = pick.range.clone().filter(|range| self.text.get(range.clone()).is_some());
        let finding = match (&pick.value, range) {
            (Some(Value::Null), _) | (None, None) => None,
            (None, Some(range)) if self.kind == FieldType::Text => self.words_at(trimmed(self.text, range)),
            (None, Some(range)) => Some(self.value_at(&range)?),
            (Some(value), range) if self.kind == FieldType::Text => self.find_words(value, range)?,
            (Some(value), range) => Some(self.find_value(value, range, earlier)?),
        };
        let confidence = pick.confidence.filter(|confidence| (0.0..=1.0).contains(confidence));
        Ok(finding.map(|finding| Finding { confidence, ..finding }))
    }

    fn words_at(&self, range: Range<usize>) -> Option<Finding> {
        let words = self.text[range.clone()].split_whitespace().collect::<Vec<_>>().join(" ");
        let doubt = if is_whole(self.text, &range) { self.doubt(&range) } else { Some(Reason::NotInSource) };
        says_something(&words).then(|| Finding { range: Some(range), doubt, ..unplaced(words.into()) })
    }

    fn find_words(&self, value: &Value, hint: Option<Range<usize>>) -> Result<Option<Finding>, String> {
        let words = value.as_str().ok_or_else(|| self.wrong_type(value))?.trim();
        let near = hint.map(|hint| places(self.text, words, hint)).filter(|near| !near.is_empty());
        let places = near.unwrap_or_else(|| places(self.text, words, 0..self.text.len()));
        let found = places.into_iter().map(|range| Finding {
            doubt: self.doubt(&range),
            range: Some(range),
            ..unplaced(words.into())
        });
        Ok(says_something(words).then(|| self.likeliest(found).unwrap_or_else(|| unplaced(words.into()))))
    }

    fn value_at(&self, range: &Range<usize>) -> Result<Finding, String> {
        match self.mentions_in(range) {
            [] => Err(self.wrong_type(&self.text[range.clone()].into())),
            [only] => Ok(self.finding(only, &only.readings[0])),
            [first, ..] => Ok(Finding { doubt: Some(Reason::Ambiguous), ..self.finding(first, &first.readings[0]) }),
        }
    }

    fn find_value(&self, value: &Value, hint: Option<Range<usize>>, earlier: &[Finding]) -> Result<Finding, String> {
        let meanings = self.meanings(value).ok_or_else(|| self.wrong_type(value))?;
        let near = hint.map(|hint| self.mentions_in(&hint)).unwrap_or_default();
        let search = |mentions: &[Mention]| {
            let mut found = mentions.iter().filter_map(|mention| {
                let reading = meanings
                    .iter()
                    .find_map(|meaning| mention.readings.iter().find(|reading| is_reading(meaning, reading)))?;
                Some(self.finding(mention, reading))
            });
            if !self.is_list() {
                return self.likeliest(found);
            }
            // A list's items follow one another, so a repeated value takes its next place.
            let passed = earlier.last().and_then(|item| item.range.as_ref()).map_or(0, |range| range.end);
            let first = found.next()?;
            let is_ahead = |item: &Finding| item.range.as_ref().is_some_and(|range| range.start >= passed);
            Some(if is_ahead(&first) { first } else { found.find(is_ahead).unwrap_or(first) })
        };
        let guess = match self.kind {
            FieldType::Money => json!({ "amount": meanings[0], "currency": null }),
            _ => meanings[0].clone(),
        };
        Ok(search(near).or_else(|| search(&self.mentions)).unwrap_or_else(|| {
            // The same words with another sign or year are found, but their meaning is in dispute.
            match self.mentions.iter().find(|mention| is_nearly(&meanings[0], mention)) {
                Some(mention) => {
                    Finding { value: guess, doubt: Some(Reason::Ambiguous), ..self.finding(mention, &Value::Null) }
                }
                None => unplaced(guess),
            }
        }))
    }

    /// What a reader's value can mean in the field's type. For money, that is its amount.
    fn meanings(&self, value: &Value) -> Option<Vec<Value>> {
        if let FieldType::Date | FieldType::Time | FieldType::Datetime = self.kind {
            let written = value.as_str()?.trim();
            let reference = ReferenceDate::Given(self.document.reference_day());
            let mut mentions = Document::new(Arc::new(written.into()), reference, None).mentions(self.name, self.spec);
            return mentions.pop().filter(|_| mentions.is_empty()).map(|mention| mention.readings);
        }
        let number = if self.kind == FieldType::Money { amount(value) } else { value }.as_f64()?;
        (self.kind != FieldType::Integer || number.fract() == 0.0)
            .then(|| vec![json_number(number, self.spec.decimals)])
    }

    pub(super) fn finding(&self, mention: &Mention, reading: &Value) -> Finding {
        let is_cut_out = mention.form == Form::Embedded && !is_whole(self.text, &mention.range);
        let doubt = is_cut_out.then_some(Reason::NotInSource).or_else(|| self.doubt(&mention.range));
        Finding {
            value: reading.clone(),
            range: Some(mention.range.clone()),
            confidence: None,
            doubt: doubt.or(mention.is_unsettled.then_some(Reason::Ambiguous)),
            reference_date: mention.reference_date,
        }
    }

    fn doubt(&self, range: &Range<usize>) -> Option<Reason> {
        let mention = self.mentions_in(range).first();
        let source = self.document.source();
        let is_illegible =
            self.text[range.clone()].contains('\u{fffd}') || source.words_in(range).iter().any(Word::is_illegible);
        let is_struck = |region: &Region| {
            region.kind == RegionKind::Struck && region.range.start < range.end && range.start < region.range.end
        };
        (is_illegible.then_some(Reason::Illegible))
            .or_else(|| {
                (source.layout.regions.iter().any(is_struck) || self.is_hedged(range)).then_some(Reason::Hedged)
            })
            .or_else(|| self.doubt_from_neighbours(range))
            .or_else(|| self.is_misfit(range, mention).then_some(Reason::Ambiguous))
    }

    /// Of a value's places: one that the field's words lead up to, and among equals one with no doubt on it.
    fn likeliest(&self, places: impl Iterator<Item = Finding>) -> Option<Finding> {
        places.take(MOST_PLACES).min_by_key(|place| {
            let is_named =
                place.range.as_ref().is_some_and(|range| self.is_named_in(sentence_before(self.text, range.start)));
            (place.doubt == Some(Reason::NotInSource), !is_named, place.doubt.is_some())
        })
    }

    /// The other values that a finding's words can mean.
    pub(super) fn other_readings(&self, finding: &Finding) -> Vec<Finding> {
        let mentions = finding.range.iter().flat_map(|range| self.mentions_in(range));
        let readings = mentions.flat_map(|mention| &mention.readings);
        readings.map(|reading| Finding { value: reading.clone(), confidence: None, ..finding.clone() }).collect()
    }

    fn wrong_type(&self, value: &Value) -> String {
        format!("{} is not {}.", ellipsize(&value.to_string(), 80), noun(self.kind))
    }
}

fn unplaced(value: Value) -> Finding {
    Finding { value, range: None, confidence: None, doubt: Some(Reason::NotInSource), reference_date: None }
}

fn says_something(words: &str) -> bool {
    words.contains(|c: char| !c.is_whitespace() && !"-–—_.?".contains(c)) && NO_VALUE.whole(words).is_none()
}

fn amount(value: &Value) -> &Value {
    value.get("amount").unwrap_or(value)
}

fn is_reading(meaning: &Value, reading: &Value) -> bool {
    match (meaning, reading) {
        (Value::String(a), Value::String(b)) => is_same_time(a, b),
        _ => meaning.as_f64().is_some() && meaning.as_f64() == amount(reading).as_f64(),
    }
}

fn is_nearly(meaning: &Value, mention: &Mention) -> bool {
    match (meaning, &mention.readings[0]) {
        (Value::String(a), Value::String(b)) => mention.reference_date.is_some() && a.get(4..) == b.get(4..),
        (_, reading) => meaning.as_f64().is_some_and(|number| amount(reading).as_f64() == Some(-number)),
    }
}
