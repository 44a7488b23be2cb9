//! Words beside a number that change its value and that we do not work out. Such a number is found, but unsettled.

use super::Document;
use super::context::line_before;
use super::cursor::Cursor;
use super::lexicon::lexicon;
use super::units::{CENTS, MEASURES, SCALES, currency};

lexicon!(
    CHANGES_AFTER = "dozen|dozens|halves|thirds|quarters|fifths|tenths|and a half|and a quarter|below zero|\
    x 10^|x10^|× 10|×10|^|cr|teur|t€|tusd|tchf|tkr|mkr|msek|mnok|meur|keur"
);
lexicon!(AND = "and");
lexicon!(POINT = "point");
lexicon!(
    PARTS_OF = "quarter of|quarter of a|third of|third of a|quarters of|quarters of a|quarter|half|tens of|hundreds of"
);

/// `start` and `end` enclose the number with its sign, scale and currency. `tail` counts its last group of digits.
pub fn has_remainder(start: Cursor<'_>, end: Cursor<'_>, is_money: bool, tail: usize, document: &Document) -> bool {
    let words = &start.text[start.to(end)];
    let is_round_amount = is_money && tail != 2 && words.ends_with(|c: char| c.is_ascii_digit());
    // "$42⁹⁹", "10⁶", "2⅓", and feet with inches: 5'11".
    let goes_on = end.peek().is_some_and(char::is_numeric) && !end.at_digit() || end.continues_with("'’′");
    goes_on
        || CHANGES_AFTER.at(end.maybe(" ")).is_some()
        || has_second_measure(end)
        || has_second_part(words, end, is_money)
        || is_round_amount && is_cut_amount(words, end, tail)
        || !words.contains(char::is_numeric) && is_part_of_phrase(start, end, document)
}

fn is_cut_amount(words: &str, end: Cursor<'_>, tail: usize) -> bool {
    let next = end.maybe(" ");
    // "₹5L" and "$2T" have a scale that we do not know, and a scan's "$42.1O" a letter for a digit.
    let has_letter = end.at_letter() && !end.rest().starts_with("ish");
    // The cents of "$42 99" were in small type.
    let has_loose_cents = tail == 0 && next.digits(2..=2).is_some_and(|(_, end)| end.at_line_end());
    // "$20 250 g" is a price and a weight.
    let is_spaced = words.strip_prefix(['$', '£']).is_some_and(|digits| digits.trim().contains(' '));
    has_letter || has_loose_cents || is_spaced && next.at_letter()
}

/// "12 quid 50", "3 dollars and 50 cents", "2 point 5" or "1 million 200 thousand".
fn has_second_part(words: &str, end: Cursor<'_>, is_money: bool) -> bool {
    fn past_figure(here: Cursor<'_>, most_digits: usize) -> Option<Cursor<'_>> {
        here.maybe(" ").digits(1..=most_digits).map(|(_, end)| end)
    }
    let next = end.maybe(" ");
    let past_currency = currency(next).filter(|_| !is_money && !words.contains(['.', ','])).map(|(_, end)| end);
    let is_last = |end: Cursor<'_>| !end.continues_with(".,:/") && !end.spaces().at_letter();
    past_currency.and_then(|end| past_figure(end, 2)).is_some_and(is_last)
        || is_money && past_figure(AND.skip(next), 2).is_some_and(|end| CENTS.at(end.spaces()).is_some())
        || POINT.past(next).is_some_and(|end| end.spaces().at_digit())
        || past_figure(next, 3).is_some_and(|end| SCALES.at(end.spaces()).is_some()) && SCALES.is_in(words)
}

/// Either half of "twelve fifty", or the end of "a buck fifty" or "a quarter of a million".
fn is_part_of_phrase(start: Cursor<'_>, end: Cursor<'_>, document: &Document) -> bool {
    let (before, spelled) = (line_before(start.text, start.at), document.spelled());
    let is_number = |word: Cursor<'_>| spelled.cardinal(word).is_some_and(|(_, end)| end.peek().is_none());
    let previous =
        before.strip_suffix(' ').and_then(|before| before.rsplit(' ').next()).map(|word| Cursor::new(word, 0));
    let is_thousands = |next: Cursor<'_>| next.eat("kK").is_some_and(|end| !end.at_letter());
    end.eat(" ").is_some_and(|next| spelled.cardinal(next).is_some() || is_thousands(next))
        || previous.is_some_and(|word| word.text == "buck" || currency(word).is_some() || is_number(word))
        || SCALES.is_in(&start.text[start.to(end)]) && PARTS_OF.ending(before).is_some()
}

/// "2 lb 4 oz", "5 ft 11" or "1m80".
fn has_second_measure(end: Cursor<'_>) -> bool {
    let Some(((dimension, size), unit_end)) = MEASURES.at(end.maybe(" ")) else { return false };
    let Some((_, second_end)) = unit_end.maybe(" ").digits(1..=3) else { return false };
    match MEASURES.at(second_end.maybe(" ")) {
        Some(((second, second_size), _)) => second == dimension && second_size < size,
        None => unit_end.at_digit() || end.text[end.to(unit_end)].trim().starts_with('f'),
    }
}
