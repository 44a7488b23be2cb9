//! Whether the words beside a value make it another kind of thing than the field asks for.

use std::ops::Range;

use readback_types::{FieldSpec, FieldType};

use super::rules::Spot;
use crate::find::context::{line_after, line_before, plain_words};
use crate::find::currency::{decimals, declared_currency};
use crate::find::cursor::{Cursor, is_digit};
use crate::find::text::has_digit;
use crate::find::units::{COUNTED, MEASURES, SCALES};
use crate::find::{Form, json};
use crate::glossary::terms;
use crate::intent::{Intent, Shape};
use crate::lang::words;

/// How far above an amount a heading such as "in thousands" may stand, and a JSON amount's currency from it, in bytes.
const HEADING_REACH: usize = 4096;

words!(fit: TERM_AFTER, TERM_BEFORE, SUBTOTAL, EACH, MORE_TO_ADD, CODE_LABELS, MINOR_UNITS, SCALED_TABLE);
words!(fit: SCALE_KEYS, PAGING_KEYS);
words!(asks: CODE, CALENDAR_PART, WHOLE, SHARE);

pub(super) fn other_kind<'a>(spot: &Spot<'a>) -> Option<&'a str> {
    let intent = spot.intent;
    let Some(mention) = spot.mention.filter(|_| spot.is_amount()) else {
        // "Order date: 10/20/2026" gives no order number.
        return spot.itself_if(intent.shape == Shape::Code && spot.case.document.is_date(&spot.range));
    };
    let label = line_before(spot.text, spot.range.start).trim_end_matches([' ', ':', '=']);
    let (label, next) = (label.rsplit(", ").next().unwrap_or(label), line_after(spot.text, spot.range.end));
    let is_misfit = match mention.form {
        // The 2 of "Nov 2" is no quantity.
        Form::Embedded => !intent.asks(&CODE) && !intent.asks(&CALENDAR_PART),
        Form::Percent if SHARE.ending(&intent.named).is_some() => return None,
        Form::Percent => spot.is_money() || intent.is_count && !intent.is_percent,
        Form::Money => intent.is_count && !intent.is_money && intent.spec.unit.is_none() && !MEASURES.is_in(spot.words),
        Form::Plain | Form::Worded => false,
    };
    // "Half of $80" and "$5 more than before" leave the price to be worked out.
    let term = || TERM_AFTER.ending(label).or_else(|| TERM_BEFORE.opening(next));
    spot.itself_if(is_misfit)
        .or_else(|| (spot.is_money() && !intent.asks(&COUNTED)).then(|| no_money(spot, label, next))?)
        .or_else(|| WHOLE.ending(&intent.named).and_then(|_| term()))
        .or_else(|| (spot.is_money() && intent.concept == Some("total")).then(|| part_of_total(spot, label, next))?)
}

/// "3 items", "Order 7781", "10m", the `"total": 2` of a page of results, and "5 pounds of flour".
fn no_money<'a>(spot: &Spot<'a>, label: &'a str, next: &'a str) -> Option<&'a str> {
    if spot.mention?.form == Form::Money {
        return spot.itself_if(MEASURES.ending(spot.words).is_some() && next.starts_with(" of "));
    }
    let is_label = |word: &&str| next.trim_start()[word.len()..].trim_start().starts_with(':');
    let paging = || json::sibling(spot.text, spot.range.start, &PAGING_KEYS).map(|(key, _)| key);
    (COUNTED.opening(next).filter(|word| !is_label(word)))
        .or_else(|| MEASURES.opening(next).filter(|unit| unit.len() > 1 || next.starts_with('m')))
        .or_else(|| COUNTED.ending(label).filter(|_| !has_digit(label)))
        .or_else(|| CODE_LABELS.ending(label.trim_end_matches('.')).or_else(paging).filter(|_| is_whole(spot)))
}

fn is_whole(spot: &Spot<'_>) -> bool {
    spot.words.chars().all(is_digit)
}

/// "$12 each", "2 x $10" and "Subtotal $100".
fn part_of_total<'a>(spot: &Spot<'a>, label: &'a str, next: &'a str) -> Option<&'a str> {
    let count = ["@", " x", " ×"].iter().find_map(|times| label.strip_suffix(times));
    let is_factor = count.is_some_and(|count| count.trim_end().ends_with(is_digit))
        || Cursor::from(next).spaces().eat("x×").is_some_and(|times| times.spaces().at_digit());
    (EACH.opening(next).or_else(|| MORE_TO_ADD.opening(next)).or(spot.itself_if(is_factor)))
        // A bill with nothing to add states the same figure again.
        .or_else(|| {
            SUBTOTAL.ending(label).filter(|label| {
                !terms(label).is_subset(&spot.intent.name) && spot.text.matches(spot.words).nth(1).is_none()
            })
        })
}

/// Neither the amount nor its field says what scale it is in.
fn may_be_scaled(spot: &Spot<'_>) -> bool {
    let asked =
        format!("{} {}", spot.intent.wording, plain_words(spot.intent.spec.unit.as_deref().unwrap_or_default()));
    let is_scaled = spot.mention.is_none_or(|own| own.form == Form::Percent) || SCALES.is_in(spot.words);
    spot.is_amount() && !is_scaled && !MINOR_UNITS.is_in(&asked) && !SCALES.is_in(&asked)
}

/// A column that is headed `price_cents` or "Sales (millions)".
pub(super) fn is_other_scale_in(heading: &str, spot: &Spot<'_>) -> bool {
    let words = plain_words(heading);
    may_be_scaled(spot) && (MINOR_UNITS.is_in(&words) || SCALED_TABLE.is_in(heading) || SCALES.ending(&words).is_some())
}

/// `"amount_cents": 4210`, or a figure under the heading "in thousands".
pub(super) fn other_scale<'a>(spot: &Spot<'a>) -> Option<&'a str> {
    let (text, Range { start, end }) = (spot.text, spot.range.clone());
    if !may_be_scaled(spot) {
        return None;
    }
    let key = line_before(text, start).rsplit([',', '{', ';', '.']).next()?;
    let sibling = line_after(text, end).split(['}', '{']).next()?;
    let above = &text[text.ceil_char_boundary(start.saturating_sub(HEADING_REACH))..start];
    // "In thousands of homes" is no heading.
    let is_heading = |(words, ()): &(Range<usize>, ())| {
        let rest = &above[words.end..];
        let goes_on = rest.starts_with(|c: char| c.is_ascii_digit() || c == '.' || c == '\'');
        let is_in_figure = goes_on || above[..words.start].ends_with(is_digit);
        let is_in_prose = rest.starts_with(" of ") && !line_before(above, words.start).contains('(');
        !is_in_figure && !is_in_prose
    };
    let near = &text[start - above.len()..text.floor_char_boundary(end + HEADING_REACH)];
    let is_in_cents = MINOR_UNITS.ending(&plain_words(key)).is_some() && key.contains(':')
        || spot.intent.is_money && key.trim_end().ends_with("\":") && may_be_minor_units(spot, near);
    let scale = json::sibling(text, start, &SCALE_KEYS).filter(|_| spot.intent.is_money && is_whole(spot));
    (is_in_cents.then_some(key).or(scale.map(|(key, _)| key)).or_else(|| sibling.matches("\"cents\"").next()))
        .or_else(|| SCALED_TABLE.all(above).find(is_heading).map(|(words, ())| &above[words]))
}

/// Payment services write whole cents, beside a currency's code and with no fraction in any amount.
fn may_be_minor_units(spot: &Spot<'_>, json: &str) -> bool {
    let number = FieldSpec { kind: FieldType::Number, description: None, unit: None, ..spot.intent.spec.clone() };
    let is_fractional_amount = |(at, mark): (usize, &str)| {
        Cursor::new(json, at + mark.len()).spaces().digits(1..=9).is_some_and(|(_, end)| end.continues_with("."))
            && json[..at].rsplit('"').next().is_some_and(|key| Intent::new(key, &number).is_money)
    };
    // A code in lower case is the mark of one such service, and a key such as `total_money` of another.
    let least = |code: &str| if json.contains(code) && !json.contains("_money\"") { 1000 } else { 50 };
    let is_large = |code| decimals(code) > 0 && spot.words.parse::<i64>().is_ok_and(|whole| whole.abs() >= least(code));
    declared_currency(json).is_some_and(is_large) && !json.match_indices("\":").any(is_fractional_amount)
}
