//! Whether a value accounts for the words under its label. A word or figure that is left over may change it.

use std::sync::LazyLock;

use readback_types::{BETWEEN_CELLS, FieldType, Rule};

use super::hedge::{CUES, PLACEHOLDERS};
use super::rivals::range_ends;
use super::rules::Spot;
use super::{Case, Doubt};

use crate::find::context::{PARTICLES, line_after, word_count};
use crate::find::currency::currency;
use crate::find::cursor::{is_digit, is_space, scan};
use crate::find::date::BESIDE_DATES;
use crate::find::text::{has_digit, label_places};
use crate::find::units::MEASURES;
use crate::lang::{self, Lexicon, words};

/// These part a value from the next cell or JSON value, and from the next clause.
const CELL_ENDS: [&str; 5] = ["  ", "\t", "|", "\"", "}"];
const CLAUSE_ENDS: [&str; 13] = [", ", "; ", ". ", "! ", " - ", " – ", " — ", " / ", "(", "（", "[", "•", "·"];
const PUNCTUATION: &str = ".,;:!?*†‡'‘’“”«»()[]{<>#=+±-–—/\\_~@&^、。，：）،";
/// A figure further than this many words after a value belongs to a remark.
const FIGURE_REACH: usize = 3;
/// A text this short, in bytes, may be one value and nothing else.
const LONE_VALUE: usize = 64;

words!(context: SMALL_WORDS, pub NO_VALUE);

/// What changes no value, and what other rules have weighed.
static KNOWN: LazyLock<Lexicon> = LazyLock::new(|| {
    let lists = "language.common context.harmless context.small_words context.particles number.counted fit.each \
        hedge.roughly hedge.estimates hedge.bounds hedge.amount_bounds hedge.bounds_after";
    let lists = lists.split(' ').filter_map(|list| list.split_once('.'));
    let phrases = lists.flat_map(|(table, key)| lang::all().iter().flat_map(move |own| own.phrases(table, key)));
    Lexicon::new(phrases.map(|phrase| (phrase, ())))
});

pub(super) fn leftover(spot: &Spot<'_>) -> Option<Doubt> {
    let words = named_by_number(spot).or_else(|| next_sentence(spot)).or_else(|| stranger(spot))?;
    Some((Rule::Leftover, Some(spot.case.range_of(words))))
}

/// A form prints a thing's number and its name in two cells, and a field that asks for more than a code may want both.
fn named_by_number<'a>(spot: &Spot<'a>) -> Option<&'a str> {
    let is_bare_number = spot.is_text() && spot.words.chars().all(is_digit);
    let next_cell = line_after(spot.text, spot.range.end).strip_prefix(BETWEEN_CELLS)?.split(BETWEEN_CELLS).next()?;
    let is_name = next_cell.starts_with(char::is_alphabetic) && colons(next_cell).next().is_none();
    (is_bare_number && is_name && !spot.intent.is_only_code()).then_some(next_cell)
}

/// In a message, a remark may follow a labelled text. On a printed page, all in its cell is the label's.
fn next_sentence<'a>(spot: &Spot<'a>) -> Option<&'a str> {
    let is_printed = !spot.case.document.source().layout.pages.is_empty();
    let rest = line_after(spot.text, spot.range.end).split(BETWEEN_CELLS).next()?.strip_prefix(". ")?;
    (is_printed && spot.is_text() && !spot.is_code() && slot(spot).is_some()).then_some(rest)
}

fn stranger<'a>(spot: &Spot<'a>) -> Option<&'a str> {
    let (lead, tail) = slot(spot).filter(|_| range_ends(spot).is_none())?;
    let is_gap = |c: char| is_space(c) || PUNCTUATION.contains(c);
    let (is_rate, is_set_off) = (tail.trim_start().starts_with('/'), tail.starts_with(','));
    let (lead, tail) = (lead.trim_end_matches(is_gap), tail.trim_start_matches(is_gap));
    let (previous, next) = (lead.rsplit(' ').next()?.trim_start_matches(is_gap), tail.split(' ').next()?);
    let is_dated = |word: &str| spot.case.document.is_dated(&spot.case.range_of(word));
    let is_figure = |word: &&str| {
        let range = spot.case.range_of(word);
        let is_repeat =
            spot.case.mentions_in(&range).any(|other| spot.mention.is_some_and(|own| own.readings == other.readings));
        has_digit(word) && !word.contains('%') && !is_dated(word) && !is_repeat && !spot.case.is_struck(&range)
    };
    let is_small = |word: &str| word.is_empty() || SMALL_WORDS.whole(word).or(PARTICLES.whole(word)).is_some();
    if spot.is_text() {
        // A code ends where prose begins, and a name at a small word.
        [previous, next].into_iter().find(|word| if spot.is_code() { is_figure(word) } else { !is_small(word) })
    } else {
        let lacks_currency = spot.intent.kind == FieldType::Money && spot.mention?.readings[0]["currency"].is_null();
        let is_known = |word: &str, is_listed: bool| match word.trim_end_matches('.').chars().count() {
            0 => true,
            // A letter or two beside an amount may be its currency, or its country.
            ..=2 if spot.is_money() && is_small(word) => {
                word.starts_with(char::is_lowercase) && (word.len() > 1 || !lacks_currency)
            }
            ..=2 if lacks_currency => false,
            _ if spot.is_calendar() && (BESIDE_DATES.is_in(word) || is_dated(word)) => true,
            _ => is_listed || has_digit(word) || spot.intent.terms_in(word) > 0,
        };
        let aside = line_after(spot.text, spot.range.end).split("  ").next()?;
        let lost =
            scan(aside, 0..aside.len(), currency).next().filter(|_| lacks_currency).map(|(sign, _)| &aside[sign]);
        let is_measured = is_rate || !spot.is_money() && MEASURES.opening(tail).is_some();
        let is_counted = spot.intent.is_count && tail.starts_with(char::is_alphabetic);
        let is_ended = is_measured || is_counted || is_set_off || is_known(next, KNOWN.opening(tail).is_some());
        let is_led = is_known(previous, KNOWN.ending(lead).is_some());
        let near = tail.split(' ').take(FIGURE_REACH).take_while(|word| !is_measured && !is_dated(word));
        let mut words = lead.split(' ').chain(near);
        words.find(is_figure).or((!is_led).then_some(previous)).or((!is_ended).then_some(next)).or(lost)
    }
}

/// The words before and after the value that share its place under the field's label.
fn slot<'a>(spot: &Spot<'a>) -> Option<(&'a str, &'a str)> {
    let before = spot.before.rsplit('\n').next()?;
    // A label straight under the field's own is among the value's words: "Price: De: R$ 199".
    let is_own = |(at, _): &(usize, &str)| spot.intent.is_named_by(&before[..*at]) && !has_digit(&before[*at..]);
    let cut = (colons(before).next().filter(|own| !spot.is_text() && is_own(own)).or_else(|| colons(before).last()))
        .into_iter()
        .chain(CELL_ENDS.iter().filter_map(|end| before.rmatch_indices(end).next()))
        .max();
    // With no label, a few capitals may be a currency, and a figure may be part of the price: "3 for $10".
    let is_sign = before.len() <= 4 && !before.contains(char::is_lowercase);
    let is_lone = spot.text.len() <= LONE_VALUE && (is_sign || spot.text.starts_with(is_digit)) && spot.is_money();
    let (label, lead) = match cut {
        Some((at, mark)) => (&before[..at], &before[at + mark.len()..]),
        None => before.split_at(if is_lone { 0 } else { before.len() }),
    };
    // The words beside a date that rests on the reference date may be the rest of it: "mardi, 3 xyz 2014".
    let is_open = spot.mention.is_some_and(|own| own.reference_date.is_some());
    let clause_ends = |keeps_commas: bool| CLAUSE_ENDS.iter().skip(usize::from(keeps_commas));
    let lead = clause_ends(is_open || !lead.contains(char::is_alphabetic))
        .fold(lead, |lead, end| lead.rsplit(end).next().unwrap_or(lead));
    let ends = CELL_ENDS.iter().chain(clause_ends(is_open));
    let tail = ends.fold(line_after(spot.text, spot.range.end), |tail, end| tail.split(end).next().unwrap_or(tail));
    let is_labelled = match word_count(label) {
        0 => spot.is_money() && word_count(tail) <= 1,
        _ if spot.is_text() => {
            cut.is_some() && spot.intent.is_named_by(label.rsplit("  ").find(|cell| !cell.is_empty())?)
        }
        _ if cut.is_some() => spot.intent.is_named_by(label) || spot.intent.terms_in(label) > 0,
        // "Your deposit of" opens a sentence.
        _ => spot.intent.is_named_by(label) && SMALL_WORDS.ending(label).is_none(),
    };
    // Where another label follows, there is no telling where it starts.
    is_labelled.then_some((lead, if colons(tail).next().is_some() { &tail[..0] } else { tail }))
}

/// The colons that end a label, and are not in a time.
fn colons(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.match_indices([':', '：'])
        .filter(|(at, colon)| !text[..*at].ends_with(is_digit) || !text[at + colon.len()..].starts_with(is_digit))
}

impl<'a> Case<'a> {
    /// The words after "Label:" on its line, if they say something.
    pub(super) fn words_after(&self, label_end: usize) -> Option<&'a str> {
        let line = line_after(self.text, label_end).trim_start_matches([' ', '"', '*', '.']);
        let words = line.strip_prefix([':', '#'])?.trim_start_matches([' ', '"', '*', '#']).split('"').next()?;
        let words = words.trim_end_matches([' ', ',', ';', ':', '}']);
        (words.contains(char::is_alphanumeric) && NO_VALUE.whole(words).is_none()).then_some(words)
    }

    /// Where the reader found no number or date: the words under the field's own name, or a lone value with no label.
    pub(super) fn unparsed(&self, name: &str, is_only_field: bool) -> Option<&'a str> {
        let labels = [name, &self.intent.named].into_iter().flat_map(|label| label_places(self.text, label));
        let mut stated =
            labels.filter(|label| self.stands_alone(label)).filter_map(|label| self.words_after(label.end));
        let is_lone = is_only_field
            && self.text.len() <= LONE_VALUE
            && word_count(self.text) <= 5
            && self.text.contains(char::is_numeric)
            && !self.text.contains(": ");
        let lone = || (is_lone && !KNOWN.is_in(self.text)).then_some(self.text.trim());
        stated.find(|words| CUES.whole(words).is_none() && PLACEHOLDERS.whole(words).is_none()).or_else(lone)
    }
}
