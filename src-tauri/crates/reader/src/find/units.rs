//! Scales and units of measure.

use std::sync::LazyLock;

use super::context::{line_before, plain_words};
use super::json;
use crate::lang::{self, Lexicon, words};

words!(number: pub SCALES: i32, pub PERCENT, pub CENTS, pub COUNTED, pub AND_A_PART: f64);

/// A dimension, which is a table of `[units]`, and a size in it.
pub type Measure = (&'static str, f64);

pub const TIME: &str = "seconds";
pub const WORKING_TIME: &str = "working_seconds";
pub const MONTHS: &str = "months";

fn sizes(dimension: &'static str) -> Vec<(&'static str, Measure)> {
    let sized = |(size, name): (&str, _)| (name, (dimension, size.parse().expect("a size")));
    lang::entries(&format!("units.{dimension}")).map(sized).collect()
}

pub static PERIODS: LazyLock<Lexicon<Measure>> =
    LazyLock::new(|| Lexicon::new([TIME, WORKING_TIME, MONTHS].into_iter().flat_map(sizes)));

pub static MEASURES: LazyLock<Lexicon<Measure>> = LazyLock::new(|| {
    let converted = ["grams", "metres", "litres", TIME, WORKING_TIME, MONTHS].into_iter().flat_map(sizes);
    Lexicon::new(converted.chain(lang::entries("units.unconverted").map(|(unit, name)| (name, (unit, 1.0)))))
});

words!(number: UNIT_KEYS);

/// The unit that a label gives to the number at `at`: "Weight (g):", `"weight_g":`, or `"unit": "g"` beside it.
pub fn labelled(text: &str, at: usize, units: &Lexicon<Measure>) -> Option<Measure> {
    let label = line_before(text, at).trim_end_matches([' ', ':']).strip_suffix([')', ']', '"'])?;
    let last = label.rsplit(|c: char| !c.is_alphabetic() && c != '%').next()?;
    (units.whole(last).or_else(|| units.whole(plain_words(last).rsplit(' ').next()?)))
        .or_else(|| Some(units.at(json::sibling(text, at, &UNIT_KEYS)?.1)?.0))
}
