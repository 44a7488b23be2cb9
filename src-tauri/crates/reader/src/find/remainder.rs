//! Words beside a number that change its value and that we do not work out. Such a number is found, but unsettled.

use super::Document;
use super::context::{line_before, past_and};
use super::currency::currency;
use super::cursor::Cursor;
use super::spelled::DECIMAL_POINT;
use super::units::{CENTS, MEASURES, SCALES};
use crate::lang::words;

words!(number: CHANGES_AFTER, PARTS_OF);

/// `start` and `end` enclose the number with its sign, scale and currency. `tail` counts its last group of digits.
pub fn has_remainder(start: Cursor<'_>, end: Cursor<'_>, is_money: bool, tail: usize, document: &Document) -> bool {
    let (words, next) = (&start.text[start.to(end)], end.maybe(" "));
    let is_round_amount = is_money && tail != 2 && words.ends_with(|c: char| c.is_ascii_digit());
    let raised = if is_round_amount { end.maybe(".,").maybe(" ") } else { end };
    // "$42⁹⁹", "10⁶" and "2⅓".
    let has_raised_digits = raised.peek().is_some_and(char::is_numeric) && !raised.at_digit();
    // The end of "12:50 kr".
    let follows_colon = is_money && start.at_digit() && start.continues_from(":");
    // "₹5L" has a scale that we do not know, and a scan's "$42.1O" a letter for a digit.
    let runs_into_letter = is_round_amount && end.at_letter();
    // "$1,29900".
    let has_lost_its_point = is_money && tail == 5 && !words.contains("0.") && !words.contains("0,");
    // "$20 250 g".
    let is_spaced = || words.strip_prefix(['$', '£']).is_some_and(|digits| digits.trim().contains(' '));
    let is_price_and_weight = is_round_amount && next.at_letter() && is_spaced();
    let is_spelled_in_part = || !words.contains(char::is_numeric) && is_part_of_phrase(start, end, document);

    let is_misread =
        has_raised_digits || follows_colon || runs_into_letter || has_lost_its_point || is_price_and_weight;
    is_misread || goes_on(words, end, is_money) || is_spelled_in_part()
}

/// Whether what follows `words` adds to them or changes them.
fn goes_on(words: &str, end: Cursor<'_>, is_money: bool) -> bool {
    let next = end.maybe(" ");
    // 5'11".
    let has_inches = end.continues_with("'’′");
    let has_spelled_decimals = || DECIMAL_POINT.past(next).is_some_and(|end| end.spaces().at_digit());
    // "3 dollars and 50 cents".
    let has_cents =
        || is_money && past_figure(past_and(next).unwrap_or(next)).is_some_and(|unit| CENTS.at(unit).is_some());
    // "1 million 200 thousand".
    let has_second_scale = || past_figure(next).is_some_and(|unit| SCALES.at(unit).is_some() && SCALES.is_in(words));
    let has_second_part = || has_second_measure(next) || has_cents() || has_second_scale();
    has_inches || CHANGES_AFTER.at(next).is_some() || has_spelled_decimals() || has_second_part()
}

fn past_figure(here: Cursor<'_>) -> Option<Cursor<'_>> {
    here.maybe(" ").digits(1..=3).map(|(_, end)| end.maybe(" "))
}

/// Either half of "twelve fifty", or the end of "a buck fifty" or "a quarter of a million".
fn is_part_of_phrase(start: Cursor<'_>, end: Cursor<'_>, document: &Document) -> bool {
    let (before, spelled) = (line_before(start.text, start.at), document.spelled());
    let is_number = |word: Cursor<'_>| spelled.cardinal(word).is_some_and(|(_, end)| end.peek().is_none());
    let previous = before.strip_suffix(' ').and_then(|before| before.rsplit(' ').next());
    let is_thousands = |next: Cursor<'_>| next.eat("kK").is_some_and(|end| !end.at_letter());
    let is_first_half = end.eat(" ").is_some_and(|next| spelled.cardinal(next).is_some() || is_thousands(next));
    let is_second_half = || previous.map(Cursor::from).is_some_and(|word| currency(word).is_some() || is_number(word));
    let is_divided_scale = || SCALES.is_in(&start.text[start.to(end)]) && PARTS_OF.ending(before).is_some();
    is_first_half || is_second_half() || is_divided_scale()
}

/// "2 lb 4 oz", "5 ft 11" or "1m80".
fn has_second_measure(unit: Cursor<'_>) -> bool {
    let Some(((dimension, size), unit_end)) = MEASURES.at(unit) else { return false };
    past_figure(unit_end).is_some_and(|second| match MEASURES.at(second) {
        Some(((second, second_size), _)) => second == dimension && second_size < size,
        None => unit_end.at_digit() || MEASURES.whole("ft") == Some((dimension, size)),
    })
}
