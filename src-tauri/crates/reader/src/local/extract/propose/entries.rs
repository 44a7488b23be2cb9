//! Proposes what stands under the field's labels, and notes a label that has nothing of use under it.

use std::ops::Range;

use readback_types::overlapping;

use super::chunks::is_small;
use super::worth_weighing;
use crate::glossary::{Terms, is_label_word, list, meet, terms, words};
use crate::intent::{Intent, Shape};
use crate::local::extract::Source;
use crate::local::extract::candidates::{Candidates, Kind};
use crate::local::extract::labels::{Entry, Fit, Via, is_abbreviated};
use crate::local::extract::rank::Clue;
use crate::local::words::{has_digit, is_capitalised, range_of, tokens};
use crate::score::letters_and_digits;

const MAX_LIST_BYTES: usize = 64 << 10;

pub fn propose(source: &Source, intent: &Intent, found: &mut Candidates) {
    let text = source.page.text.as_str();
    let mut shaped: Vec<_> = found.places().map(|place| place.range.clone()).collect();
    shaped.sort_by_key(|range| range.start);
    for entry in worth_weighing(source, intent, &source.labels.entries, |entry| &entry.value) {
        let fit = Fit::of(source, intent, &entry.label, &Terms::new());
        let is_exact = fit.clues.has(Clue::Exact);
        let is_near = if intent.is_strict() { fit.covers() && entry.label.via == Via::Key } else { fit.is_named() };
        if !(is_exact || is_near && intent.shape != Shape::Typed) {
            continue;
        }
        let said = &text[entry.value.clone()];
        let is_list = intent.is_list && is_exact;
        let value =
            if is_list && entry.label.via != Via::Key { list_at(text, &entry.value) } else { entry.value.clone() };
        let is_parsed = !overlapping(&shaped, &value, |range| range).is_empty();
        // A code may be written in groups, of which only some look like codes.
        let is_grouped = intent.shape == Shape::Code && is_exact && is_in_groups(said);
        let values = if is_parsed && !is_grouped { Vec::new() } else { values(source, intent, entry, &value) };
        let is_blank = !is_parsed && values.is_empty();
        let is_label = !entry.label.is_marked && terms(said).iter().all(|term| is_label_word(term));
        // A title such as "Invoice" is no label of the invoice's date.
        let is_sum = intent.is_money && entry.label.via == Via::Beside;
        let is_label_of_value = entry.label.is_marked || is_sum || meet(&entry.label.terms, intent.implied);
        let is_its_own = is_exact && !is_label && is_label_of_value && !entry.label.is_taken;
        found.is_blank |= is_its_own && is_blank;
        found.is_unparsed |= is_its_own && !is_parsed && !is_blank && intent.shape == Shape::Typed;
        if intent.shape != Shape::Typed {
            if is_blank && !value.is_empty() {
                found.add_text(source, intent, Kind::Blank, value.clone());
            }
            for (range, kind) in values {
                found.add_text(source, intent, kind, range);
            }
        }
        // A list's label stands before its first item alone.
        if is_list {
            let places = found.by_value.values_mut().flat_map(|candidate| &mut candidate.places);
            places.filter(|place| value.contains(&place.range.start)).for_each(|place| place.fit = fit.clone());
        }
    }
}

fn is_in_groups(value: &str) -> bool {
    let is_group = |group: &str| {
        !group.is_empty() && group.bytes().all(|c| c.is_ascii_digit() || c.is_ascii_uppercase() || b"/-".contains(&c))
    };
    // In "UPS 1Z999", the first word is none of the code.
    let opens =
        |(first, _): (&str, &str)| first.len() < 3 || has_digit(first) || list("self_labelling").meets(&terms(first));
    value.split_once(' ').is_some_and(opens) && value.len() < 48 && has_digit(value) && value.split(' ').all(is_group)
}

/// The value of an entry without what the writer added around it, or the items of a list. A blank has none.
fn values(source: &Source, intent: &Intent, entry: &Entry, whole: &Range<usize>) -> Vec<(Range<usize>, Kind)> {
    let text = source.page.text.as_str();
    let mut value = &text[whole.clone()];
    let is_delimited = entry.label.via == Via::Key;
    let is_printed = source.labels.is_form && !source.document.source().layout.pages.is_empty();
    if intent.shape != Shape::Remark && !is_delimited {
        value = if intent.is_list || is_printed { value } else { without_aside(value, intent.shape) };
        let first = tokens(text, range_of(text, value)).find(|token| !list("hedges").has(&text[token.clone()]));
        value = first.map_or("", |first| &text[first.start..range_of(text, value).end]);
    }
    if !is_delimited {
        value = value.trim_end_matches(['.', '?', '!', ' ', ']', '"', '/', ',']).trim_start_matches(['#', '[', '"']);
    }
    let plain = letters_and_digits(value);
    if plain.is_empty() || list("blanks").has(&plain) {
        return Vec::new();
    }
    let range = range_of(text, value);
    if intent.is_list {
        return source.document.list_items(range).into_iter().map(|item| (item, Kind::Entry)).collect();
    }
    let said = words(value);
    let is_clause_word = |word: &&String| list("clause_words").has(word);
    let is_clause = said.first().is_some_and(|first| is_clause_word(&first))
        || said.iter().filter(is_clause_word).count() > usize::from(is_capitalised(value));
    // A status may well be "pending" or "not shipped".
    let is_status = said.len() <= 3 && list("asks_status").meets(&intent.all);
    let is_clause = is_clause && !is_status && !list("lone_values").has(value);
    if is_clause && intent.is_strict() && !has_digit(value) {
        return Vec::new();
    }
    let is_odd = match intent.shape {
        Shape::Remark => false,
        Shape::Code => {
            let is_called_code = entry.label.is_marked || meet(&entry.label.terms, intent.implied);
            let is_plain_word = !has_digit(value) && (value.contains(char::is_lowercase) || !is_called_code);
            !is_in_groups(value) && (is_plain_word || value.contains([' ', '$', '€', '£']))
        }
        Shape::Email | Shape::Phone | Shape::Link => true,
        Shape::Address => terms(value).len() < 3,
        _ => is_clause || said.len() > if is_printed { 12 } else { 8 },
    };
    vec![(range, if is_odd && !is_delimited { Kind::Remark } else { Kind::Entry })]
}

/// Cuts "UPS (tracking to follow)", "Paid. Thanks!" and "DHL, leaves tonight" to their first part.
pub fn without_aside(value: &str, shape: Shape) -> &str {
    let starts_aside = |&(at, mark): &(usize, &str)| {
        let (before, after) = (&value[..at], &value[at + mark.len()..]);
        match mark {
            "(" | "<" => {
                before.ends_with(' ') && after.find(')').is_none_or(|end| end + 1 == after.trim_end_matches('.').len())
            }
            "." | "!" => after.starts_with(' ') && !is_abbreviated(before),
            "|" | ";" => true,
            "," if shape == Shape::Place || shape == Shape::Address => after.split(' ').take(3).any(is_small),
            // "Ann Holm, Tern Labs" is Ann Holm, but "De Souza, Ana" and "Tern Labs, Inc" are whole.
            "," if shape == Shape::Name && before.contains(' ') && after.trim().contains(' ') => true,
            _ => {
                after.strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_lowercase))
                    && !before.starts_with(char::is_lowercase)
            }
        }
    };
    let aside = value.match_indices(['(', '<', '.', '!', '|', ';', ',', '-', '–', '—']).find(starts_aside);
    aside.map_or(value, |(at, _)| value[..at].trim_end())
}

/// The lines of the list that starts with `first`: bulleted or numbered ones, or plain ones under a label.
fn list_at(text: &str, first: &Range<usize>) -> Range<usize> {
    let is_under_label = text[..first.start].trim_end_matches([' ', '\t']).ends_with('\n');
    let is_item = |line: &&str| {
        let line = line.trim();
        let is_numbered = line.trim_start_matches(|letter: char| letter.is_ascii_digit()).starts_with(['.', ')']);
        line.starts_with(['-', '*', '•']) || is_numbered || is_under_label && !line.is_empty() && !line.contains(':')
    };
    let rest = &text[first.end..text.floor_char_boundary(first.end + MAX_LIST_BYTES)];
    let last = rest.split('\n').skip(1).take_while(is_item).last();
    first.start..last.map_or(first.end, |line| range_of(text, line.trim_end()).end)
}
