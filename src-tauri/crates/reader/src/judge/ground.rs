//! Gives a reader's pick its type, and finds its words in the source.

use std::ops::Range;

use readback_types::{FieldType, Rule, ellipsize};
use serde_json::{Value, json};

use super::column::is_blank;
use super::rules::Spot;
use super::{Case, Finding};
use crate::find::context::sentence_before;
use crate::find::text::{is_whole, places, trimmed};
use crate::find::{Form, Mention, amount, json_number};
use crate::parse::noun;
use crate::proposal::Pick;
use crate::score::is_same_time;

/// Of a value's places in the source, this many are weighed.
const MOST_PLACES: usize = 50;

impl Case<'_> {
    /// `Err` says why the pick cannot be a value of this field. `None` is a way of saying "absent".
    pub(super) fn ground(&self, pick: &Pick, earlier: &[Finding]) -> Result<Option<Finding>, String> {
        let range = pick.range.clone().filter(|range| self.text.get(range.clone()).is_some());
        let is_text = self.intent.kind == FieldType::Text;
        let finding = match (&pick.value, range) {
            (Some(Value::Null), _) | (None, None) => return Ok(None),
            (None, Some(range)) if is_text => self.checked(self.words_finding(&self.text[trimmed(self.text, range)])),
            (None, Some(range)) => self.value_at(&range)?,
            (Some(value), range) if is_text => self.find_words(value, range)?,
            (Some(value), range) => self.find_value(value, range, earlier)?,
        };
        let confidence = pick.confidence.filter(|confidence| (0.0..=1.0).contains(confidence));
        Ok((!finding.value.as_str().is_some_and(is_blank)).then_some(Finding { confidence, ..finding }))
    }

    pub(super) fn words_finding(&self, words: &str) -> Finding {
        let value = words.split_whitespace().collect::<Vec<_>>().join(" ").into();
        Finding { value, range: Some(self.range_of(words)), ..Finding::default() }
    }

    /// With what the rules have against its place.
    fn checked(&self, finding: Finding) -> Finding {
        let Some(spot) = finding.range.clone().map(|range| Spot::new(self, range)) else { return finding };
        let is_cut_out = spot.mention.is_none_or(|own| own.form == Form::Embedded) && !is_whole(self.text, &spot.range);
        let doubts = if is_cut_out { vec![(Rule::NotInSource, Some(spot.range))] } else { spot.doubts() };
        Finding { doubts, ..finding }
    }

    fn find_words(&self, value: &Value, hint: Option<Range<usize>>) -> Result<Finding, String> {
        let words = value.as_str().ok_or_else(|| self.wrong_type(value))?.trim();
        let near = hint.map(|hint| places(self.text, words, hint)).filter(|near| !near.is_empty());
        let places = near.unwrap_or_else(|| places(self.text, words, 0..self.text.len()));
        let found =
            places.into_iter().map(|range| Finding { value: words.into(), range: Some(range), ..Finding::default() });
        Ok(self.likeliest(found).unwrap_or_else(|| unplaced(words.into())))
    }

    fn value_at(&self, range: &Range<usize>) -> Result<Finding, String> {
        let mut mentions = self.mentions_in(range);
        let Some(first) = mentions.next() else {
            return Err(self.wrong_type(&self.text[range.clone()].into()));
        };
        let mut finding = self.checked(Finding::of(first, &first.readings[0]));
        finding.doubts.splice(..0, mentions.next().map(|second| (Rule::Leftover, Some(second.range.clone()))));
        Ok(finding)
    }

    fn find_value(&self, value: &Value, hint: Option<Range<usize>>, earlier: &[Finding]) -> Result<Finding, String> {
        let meanings = self.meanings(value).ok_or_else(|| self.wrong_type(value))?;
        let search = |within: &Range<usize>| {
            let mut found = self.mentions_in(within).filter_map(|mention| {
                let reading = |meaning| mention.readings.iter().find(|reading| is_reading(meaning, reading));
                Some(Finding::of(mention, meanings.iter().find_map(reading)?))
            });
            if !self.intent.is_list {
                return self.likeliest(found);
            }
            // A list's items follow one another, so a repeated value takes its next place.
            let passed = earlier.last().and_then(|item| item.range.as_ref()).map_or(0, |range| range.end);
            let first = found.next()?;
            let is_ahead = |item: &Finding| item.range.as_ref().is_some_and(|range| range.start >= passed);
            Some(self.checked(if is_ahead(&first) { first } else { found.find(is_ahead).unwrap_or(first) }))
        };
        let whole = 0..self.text.len();
        Ok(hint.and_then(|hint| search(&hint)).or_else(|| search(&whole)).unwrap_or_else(|| {
            let is_money = self.intent.kind == FieldType::Money;
            let guess = if is_money { json!({ "amount": meanings[0], "currency": null }) } else { meanings[0].clone() };
            // The same words with another sign or year are found, but their meaning is in dispute.
            match self.mentions_in(&whole).find(|mention| is_nearly(&meanings[0], mention)) {
                Some(own) => {
                    Finding { doubts: vec![(Rule::Unsettled, Some(own.range.clone()))], ..Finding::of(own, &guess) }
                }
                None => unplaced(guess),
            }
        }))
    }

    /// What a reader's value can mean in the field's type. For money, that is its amount.
    fn meanings(&self, value: &Value) -> Option<Vec<Value>> {
        let is_calendar = self.intent.kind.is_calendar();
        if is_calendar || value.is_string() {
            let words = value.as_str()?.trim();
            let mentions = self.document.alone(words).mentions(&self.intent);
            let [only] = mentions.as_slice() else { return None };
            let readings = only.readings.iter().map(|reading| amount(reading).clone());
            return (is_calendar || only.range.len() == words.len()).then(|| readings.collect());
        }
        let number = if self.intent.kind == FieldType::Money { amount(value) } else { value }.as_f64()?;
        (self.intent.kind != FieldType::Integer || number.fract() == 0.0)
            .then(|| vec![json_number(number, self.intent.spec.decimals)])
    }

    /// Of a value's places: one that the field's words lead up to, and among equals one with no doubt on it.
    fn likeliest(&self, places: impl Iterator<Item = Finding>) -> Option<Finding> {
        places.take(MOST_PLACES).map(|place| self.checked(place)).min_by_key(|place| {
            let leading = place.range.as_ref().map_or("", |range| sentence_before(self.text, range.start));
            let first = place.doubts.first().map(|(rule, _)| *rule);
            (first == Some(Rule::NotInSource), self.intent.terms_in(leading) == 0, first.is_some())
        })
    }

    fn wrong_type(&self, value: &Value) -> String {
        format!("{} is not {}.", ellipsize(&value.to_string(), 80), noun(self.intent.kind))
    }
}

fn unplaced(value: Value) -> Finding {
    Finding { value, doubts: vec![(Rule::NotInSource, None)], ..Finding::default() }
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
