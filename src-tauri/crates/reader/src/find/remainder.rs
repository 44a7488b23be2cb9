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
    let next = end.maybe(" ");
    let words = &start.text[start.to(end)];
    let is_worded = !words.contains(|c: char| c.is_numeric());
    let is_whole_amount = is_money && tail != 2 && end.previous().is_some_and(|c| c.is_ascii_digit());
    // "$42⁹⁹", "10⁶" and "2⅓".
    end.peek().is_some_and(|c| c.is_numeric() && !end.at_digit())
        || CHANGES_AFTER.at(next).is_some() && !(is_worded && SCALES.at(next).is_some())
        // "₹5L" and "$2T" have a scale that we do not know, and a scan's "$42.1O" a letter for a digit.
        || is_whole_amount && end.at_letter() && !end.rest().starts_with("ish")
        // The cents of "$42 99" were in small type.
        || is_whole_amount && tail == 0 && next.digits(2..=2).is_some_and(|(_, end)| end.at_line_end())
        // "$20 250 g" is a price and a weight.
        || is_whole_amount && words.strip_prefix(['$', '£']).is_some_and(|digits| digits.trim().contains(' ')) && next.at_letter()
        // Feet and inches: 5'11".
        || end.continues_with("'’′")
        || has_second_measure(end)
        || has_second_part(words, end, is_money)
        || is_second_part(start, is_worded, document)
        // "Twelve fifty", "two hundred k" and "a quarter of a million".
        || is_worded && next.at > end.at && (document.spelled().cardinal(next).is_some() || next.eat("kK").is_some_and(|end| !end.at_letter()))
        || is_worded && SCALES.is_in(words) && PARTS_OF.ending(line_before(start.text, start.at)).is_some()
}

/// "12 quid 50", "3 dollars and 50 cents", "2 point 5" or "1 million 200 thousand".
fn has_second_part(words: &str, end: Cursor<'_>, is_money: bool) -> bool {
    let next = end.maybe(" ");
    let figure = |here: Cursor<'_>, most| here.maybe(" ").digits(1..=most).map(|(_, end)| end.at);
    let at = |at| Cursor::new(end.text, at);
    let is_last = |here: usize| !at(here).continues_with(".,:/") && !at(here).spaces().at_letter();
    let cents = currency(next).filter(|_| !is_money && !words.contains(['.', ','])).and_then(|(_, end)| figure(end, 2));
    cents.is_some_and(is_last)
        || is_money && figure(AND.skip(next), 2).is_some_and(|end| CENTS.at(at(end).spaces()).is_some())
        || POINT.past(next).is_some_and(|end| end.spaces().at_digit())
        || figure(next, 3).is_some_and(|end| SCALES.at(at(end).spaces()).is_some()) && SCALES.is_in(words)
}

/// The "fifty" of "two fifty" or "a buck fifty".
fn is_second_part(start: Cursor<'_>, is_worded: bool, document: &Document) -> bool {
    let Some(before) = line_before(start.text, start.at).strip_suffix(' ').filter(|_| is_worded) else { return false };
    let word = Cursor::new(before.rsplit(' ').next().unwrap_or(before), 0);
    word.text == "buck"
        || currency(word).is_some()
        || document.spelled().cardinal(word).is_some_and(|(_, end)| end.peek().is_none())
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
