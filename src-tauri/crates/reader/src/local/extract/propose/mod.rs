//! The proposers. Each adds [`Candidates`], with clues of its own if it has any, and none of them decides anything.
//!
//! To add one, list it in [`PROPOSERS`] and name its clues in `rank/clues.rs`. The answering model's proposer,
//! [`pointing`], runs later, and only where these leave doubt.

mod addresses;
mod chunks;
mod entries;
mod learned;
mod names;
pub mod pointing;
mod shapes;

use std::collections::VecDeque;
use std::ops::Range;

use readback_types::{BETWEEN_CELLS, overlapping};

pub use self::entries::without_aside;
pub use self::learned::{Teaching, add_labels, reading_in};
use super::Source;
use super::candidates::{Candidate, Candidates, Kind, Place};
use super::rank::{Clue, Clues};
use crate::find::{Form, amount};
use crate::glossary::{list, meet};
use crate::intent::{Intent, Shape};
use crate::local::words::{has_digit, is_capitalised};

const PROPOSERS: [fn(&Source, &Intent, &mut Candidates); 7] = [
    typed,
    shapes::propose,
    entries::propose,
    shapes::propose_currency,
    names::propose_sender,
    learned::propose,
    mark_record,
];

/// In a source with more values of one kind than this, the rest count only near the field's words.
const PLENTY: usize = 4000;

/// Keeps a huge sheet from costing minutes. Where thousands of values stand by the field's words, none is sure anyway.
fn worth_weighing<T>(
    source: &Source,
    intent: &Intent,
    values: impl IntoIterator<Item = T>,
    place: fn(&T) -> &Range<usize>,
) -> Vec<T> {
    let is_near = |value: &T| {
        meet(source.page.terms_near(place(value).end), &intent.related)
            || source.labels.around(place(value)).any(|entry| meet(&entry.label.terms, &intent.all))
    };
    let length = source.page.text.len();
    let values = values.into_iter().take_while(|value| place(value).start < length);
    let (mut early, mut late, mut last) = (Vec::new(), VecDeque::new(), VecDeque::new());
    for value in values.filter(|value| place(value).end <= length) {
        last.push_back(value);
        let passed = (last.len() > PLENTY / 2).then(|| last.pop_front()).flatten();
        let Some(value) = passed.filter(|value| early.len() < PLENTY / 2 || is_near(value)) else { continue };
        if early.len() < PLENTY {
            early.push(value)
        } else {
            late.push_back(value)
        }
        if late.len() > PLENTY / 2 {
            late.pop_front();
        }
    }
    early.into_iter().chain(late).chain(last).collect()
}

pub fn propose(source: &Source, intent: &Intent) -> Candidates {
    let mut found = Candidates::default();
    PROPOSERS.iter().for_each(|proposer| proposer(source, intent, &mut found));
    found
}

/// Every number, date, time or duration.
fn typed(source: &Source, intent: &Intent, found: &mut Candidates) {
    let (text, mut floor) = (source.page.text.as_str(), 0);
    for mention in worth_weighing(source, intent, source.document.each_mention(intent), |mention| &mention.range) {
        let (range, form) = (mention.range.clone(), mention.form);
        if form != Form::Embedded {
            let has_cents = text[range.clone()].rsplit_once(['.', ',']).is_some_and(|(_, digits)| digits.len() > 1);
            let is_precise = match intent.is_money {
                true => form == Form::Money || form == Form::Plain && has_cents,
                false => mention.reference_date.is_none(),
            };
            let reading = &mention.readings[0];
            let number = amount(reading).as_f64();
            let key = number.map_or_else(|| reading.to_string(), |number| number.to_string());
            let place = Place { is_precise, ..Place::new(source, intent, range.clone(), form, floor) };
            found.add(key, Kind::Shaped, place).value = Some(reading.clone());
        }
        // A rate is part of a label such as "VAT 20%".
        floor = if form == Form::Percent { floor } else { range.end };
    }
}

/// "The carrier of order 1042" is on a line that has 1042, or else is the first labelled value after it.
fn mark_record(source: &Source, intent: &Intent, found: &mut Candidates) {
    let text = source.page.text.as_str();
    let words = intent.gist.iter().flat_map(|gist| gist.split(' '));
    let mut codes = words.map(|word| word.trim_matches(|letter: char| !letter.is_alphanumeric()));
    let is_code = |word: &&str| word.len() > 3 && has_digit(word);
    let Some(code) = codes.clone().rfind(|word| is_code(word) && text.contains(word)).or_else(|| codes.rfind(is_code))
    else {
        return;
    };
    let is_whole = |&(at, _): &(usize, &str)| {
        !text[..at].ends_with(char::is_numeric) && !text[at + code.len()..].starts_with(char::is_numeric)
    };
    let stated: Vec<_> = text.match_indices(code).filter(is_whole).take(8).collect();
    let is_missing = stated.is_empty() && intent.of_record().is_some();
    let mut records = Vec::new();
    for (at, _) in stated {
        let line = text[..at].rfind('\n').unwrap_or(0)..text[at..].find('\n').map_or(text.len(), |end| at + end);
        let labelled =
            || found.places().filter(|place| place.fit.is_named() && !text[place.range.clone()].contains(code));
        let is_row = line.len() < 400 && labelled().any(|place| line.contains(&place.range.start));
        let fullest = labelled().map(|place| place.fit.clues.first_guess()).fold(f64::MIN, f64::max);
        let next = labelled().filter(|place| place.range.start > at && place.fit.clues.first_guess() > fullest - 0.5);
        records.extend(if is_row {
            Some(line)
        } else {
            next.map(|place| place.range.clone()).min_by_key(|next| next.start)
        });
    }
    for place in found.by_value.values_mut().flat_map(|candidate| &mut candidate.places) {
        let is_in = records.iter().any(|record| record.contains(&place.range.start));
        place
            .fit
            .clues
            .extend([(Clue::InRecord, is_in), (Clue::OutsideRecord, !is_in && (is_missing || !records.is_empty()))]);
        // The record picks the row, so its column's other values are no rivals.
        place.fit.clues.extend(is_in.then_some((Clue::InColumn, false)));
    }
}

/// Notes what the look of a text says for it.
pub fn note_look(clues: &mut Clues, source: &Source, intent: &Intent, candidate: &Candidate) {
    let (text, range, kind) = (source.page.text.as_str(), &candidate.best_place().range, candidate.kind);
    let said = &text[range.clone()];
    let is_address = intent.shape == Shape::Address && kind == Kind::Shaped;
    let is_found = matches!(kind, Kind::Name | Kind::Chunk | Kind::Phrase);
    let is_loose = |word: &str| !is_capitalised(word) && (chunks::is_small(word) || has_digit(word));
    let is_indefinite =
        || text[..range.start].split_whitespace().next_back().is_some_and(|word| list("indefinite").has(word));
    let piece = overlapping(&source.labels.pieces, range, |piece| piece).first().filter(|piece| piece.len() < 80);
    let rest = piece.and_then(|piece| text.get(range.end..piece.end)).unwrap_or_default();
    let is_single = candidate.places.len() == 1 && !said.contains(' ');
    let is_lower = intent.is_proper() && !said.contains(char::is_uppercase) && said.contains(char::is_lowercase);
    clues.extend([
        (Clue::Improper, is_lower && (text.contains(char::is_uppercase) || is_indefinite())),
        (Clue::Opener, is_found && is_single && names::starts_sentence(text, range.start)),
        (Clue::Compound, kind == Kind::Phrase && intent.shape != Shape::Remark && said.split(' ').any(is_loose)),
        (Clue::EndsInBrackets, said.ends_with(')')),
        (Clue::PartOfCell, is_found && source.labels.is_form && rest.contains(char::is_alphanumeric)),
        (Clue::Chunk, kind == Kind::Chunk),
        (Clue::Name, kind == Kind::Name),
        (Clue::Remark, kind == Kind::Remark || is_address && source.labels.is_form && said.contains(BETWEEN_CELLS)),
        (Clue::Address, is_address),
        (
            Clue::OpenEnded,
            is_address && addresses::is_open_ended(text, range) || intent.shape == Shape::Address && is_found,
        ),
        (Clue::LegalForm, intent.is_open() && names::has_legal_form(&text[candidate.places[0].range.clone()])),
        (Clue::Owner, intent.is_open() && names::is_owner(text, range)),
    ]);
}
