//! Finds text values by their look: codes, contact details and addresses.

use std::ops::Range;
use std::sync::LazyLock;

use readback_types::FieldType;
use regex::Regex;

use super::{addresses, worth_weighing};
use crate::find::currency::is_code;
use crate::find::{Document, Form};
use crate::glossary::{is_label_word, list, terms};
use crate::intent::{Intent, Shape};
use crate::local::extract::Source;
use crate::local::extract::candidates::{Candidates, Kind, Place};
use crate::local::extract::page::Page;
use crate::local::extract::rank::Clue;
use crate::local::words::range_of;
use crate::score::letters_and_digits;

const MOST_CURRENCIES: usize = 200;

pub fn propose(source: &Source, intent: &Intent, found: &mut Candidates) {
    let (text, mut floor) = (source.page.text.as_str(), 0);
    for range in worth_weighing(source, intent, find(intent.shape, &source.page, &source.document), |range| range) {
        let place = Place::new(source, intent, range.clone(), Form::Plain, floor);
        let (said, has) = (&text[range.clone()], |clue| place.fit.clues.has(clue));
        // "Ordered 3000 envelopes" has no order number, and 42 is one only under its label.
        let is_quantity = has(Clue::CountsOther) && text[..range.start].ends_with("ed ") && said.parse::<u16>().is_ok();
        let is_short = said.len() < 3 && !text[..range.start].ends_with('#');
        let is_alone = ![Clue::StartsLate, Clue::Remainder, Clue::InRow, Clue::InColumn].into_iter().any(has);
        floor = if is_short { floor } else { range.end };
        if !is_quantity && (!is_short || has(Clue::ExactSetOut) && is_alone) {
            found.add(letters_and_digits(said), Kind::Shaped, place);
        }
    }
}

/// A document seldom labels its currency, which stands beside its amounts or above them.
pub fn propose_currency(source: &Source, intent: &Intent, found: &mut Candidates) {
    static CURRENCY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b[A-Z]{3}\b|\p{Sc}").expect("a fixed pattern"));
    if intent.kind != FieldType::Text || !list("asks_currency").meets(&intent.name) {
        return;
    }
    let is_sign = |said: &str| said.chars().count() == 1;
    let stated = CURRENCY.find_iter(&source.page.text).filter(|one| is_sign(one.as_str()) || is_code(one.as_str()));
    for one in stated.take(MOST_CURRENCIES) {
        let said = one.as_str();
        let key = if is_sign(said) { said.to_owned() } else { letters_and_digits(said) };
        let place = Place::new(source, intent, one.range(), Form::Plain, 0);
        found.add(key, Kind::Shaped, place).clues.extend([(Clue::Currency, if is_sign(said) { 0.5 } else { 1.0 })]);
    }
}

/// Every value of a shape that has a strict look, in order.
fn find(shape: Shape, page: &Page, document: &Document) -> Vec<Range<usize>> {
    static EMAIL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[\w.+%-]+@[\w-]+(\.[\w-]+)+").expect("a fixed pattern"));
    static LINK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?i)(https?://|www\.)[^\s<>"]*[\w/=]"#).expect("a fixed pattern"));
    static PHONE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(\+|\(|\b)[0-9](\)? ?[.-]? ?\(?[0-9]){6,14}\b").expect("a fixed pattern"));
    let text = page.text.as_str();
    let all = |pattern: &'static Regex| pattern.find_iter(text).map(|found| found.range());
    match shape {
        Shape::Email => all(&EMAIL).collect(),
        Shape::Link => all(&LINK).collect(),
        Shape::Phone => all(&PHONE).filter(|range| !is_date(&text[range.clone()])).collect(),
        Shape::Code => codes(text, document),
        Shape::Address => addresses::find(page, 0..text.len()),
        _ => Vec::new(),
    }
}

fn is_date(text: &str) -> bool {
    static DATE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^((19|20)\d\d[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-](19|20)?\d\d)\b").expect("a fixed pattern")
    });
    DATE.is_match(text)
}

/// The document's codes, with those written in groups, and without amounts.
fn codes(text: &str, document: &Document) -> Vec<Range<usize>> {
    static DIGITS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\b([A-Z]{2}[0-9]{2}|1Z)( [A-Z0-9]{2,4}){3,7}( [0-9]{1,3})?\b|\b[0-9]{4}( [0-9]{4}){2,}( [0-9]{2})?\b|(#|\B |°)[0-9]{1,3}\b| [0-9]{1,2}(?m:$)").expect("a fixed pattern")
    });
    let stands_alone = |range: &Range<usize>| {
        let (before, after) = (text[..range.start].trim_end_matches(' '), &text[range.end..]);
        let has_fraction =
            after.starts_with(['.', ',']) && after[1..].starts_with(|letter: char| letter.is_ascii_digit());
        let is_fraction = text[..range.start]
            .strip_suffix(['.', ','])
            .is_some_and(|whole| whole.ends_with(|letter: char| letter.is_ascii_digit()));
        !before.ends_with(['$', '€', '£']) && !has_fraction && !is_fraction
    };
    let digits = DIGITS.find_iter(text).map(|found| range_of(text, found.as_str().trim_start_matches(['#', ' ', '°'])));
    let mut codes: Vec<_> =
        document.ids().into_iter().filter(|id| id.end <= text.len()).chain(digits).filter(stands_alone).collect();
    // A series or an airline leads its number: "FT 2026/512".
    for code in &mut codes {
        let lead = text[..code.start]
            .strip_suffix(' ')
            .and_then(|before| before.rsplit([' ', '\n']).next())
            .unwrap_or_default();
        let is_series = lead.len() == 2 && lead.bytes().all(|byte| byte.is_ascii_uppercase());
        if is_series
            && text[code.clone()].starts_with(char::is_numeric)
            && terms(lead).iter().any(|term| !is_label_word(term))
        {
            code.start -= 3;
        }
    }
    codes.sort_by_key(|code| (code.start, usize::MAX - code.end));
    codes.dedup_by(|inner, outer| inner.start < outer.end);
    codes
}
