//! Takes in where the answering model points: it scores known candidates, and adds names and phrases.

use std::ops::Range;

use readback_encoder::TokenScore;

use super::chunks::{chunks, is_calendar, is_small};
use super::names::{self, has_legal_form};
use crate::find::Form;
use crate::glossary::{list, meet, terms};
use crate::intent::{Intent, Shape};
use crate::local::extract::Source;
use crate::local::extract::candidates::{Candidate, Candidates, Kind, Place};
use crate::local::extract::labels::is_abbreviated;
use crate::local::extract::page::Passage;
use crate::local::words::{is_capitalised, range_of};
use crate::score::letters_and_digits;

const MAX_PHRASE_TOKENS: usize = 20;
/// This many starts and ends are paired into phrases.
const BEAM: usize = 4;
/// A phrase that overlaps a name must beat it by this much, in log odds.
const LEAD: f64 = 1.0;
/// The model often takes in a currency or a unit, so a start or an end this many bytes outside a value counts too.
const SLACK: usize = 6;

pub fn take_in(
    source: &Source,
    intent: &Intent,
    candidates: &mut Candidates,
    passage: &Passage,
    scores: Vec<TokenScore>,
) {
    let page = &source.page;
    let placed = |token: TokenScore| TokenScore { range: page.origin(passage, &token.range), ..token };
    let scores: Vec<_> = scores.into_iter().filter(|token| !token.range.is_empty()).map(placed).collect();
    let (Some(first), Some(last)) = (scores.first(), scores.last()) else { return };
    let window = first.range.start..last.range.end;
    let names =
        if intent.is_open() && !page.is_upper_case { names::names(&page.text, window.clone()) } else { Vec::new() };
    let mut names: Vec<_> = names.into_iter().map(|name| without_opener(&page.text, name, &scores)).collect();
    if matches!(intent.shape, Shape::Name | Shape::Company) {
        // In a long text, a list of names would fill up with headings and with terms such as "Executive".
        let is_term = |name: &str| intent.is_list && !page.is_brief && !name.contains(' ');
        let is_heading = |name: &str| list("contract_headings").is_in(name);
        names.retain(|name| !is_term(&page.text[name.clone()]) && !is_heading(&page.text[name.clone()]));
    }
    add_names(source, intent, candidates, &names);
    if page.is_brief && intent.is_open() && intent.shape != Shape::Remark {
        for chunk in chunks(&page.text).into_iter().filter_map(|chunk| tidy(intent, &page.text, chunk)) {
            let overlaps = |place: &Place| place.range.start < chunk.end && chunk.start < place.range.end;
            if !candidates
                .by_value
                .values()
                .any(|other| other.kind != Kind::Remark && other.places.iter().any(overlaps))
            {
                candidates.add_text(source, intent, Kind::Chunk, chunk);
            }
        }
    }
    let slack = if intent.shape == Shape::Typed { SLACK } else { 1 };
    let places = candidates.by_value.values_mut().flat_map(|candidate| &mut candidate.places);
    for place in places.filter(|place| window.start <= place.range.start && place.range.end <= window.end) {
        let Range { start, end } = place.range;
        let starts = scores.iter().filter(|token| token.range.end + slack > start && token.range.start <= start);
        let ends = scores.iter().filter(|token| token.range.end >= end && token.range.start < end + slack);
        let best = |odds: &mut dyn Iterator<Item = f32>| odds.reduce(f32::max).map(f64::from);
        let odds = best(&mut starts.map(|token| token.start)).zip(best(&mut ends.map(|token| token.end)));
        place.pointed = odds.map(|(start, end)| start + end).into_iter().chain(place.pointed).reduce(f64::max);
    }
    if (intent.is_open() || intent.shape == Shape::Address && candidates.by_value.is_empty())
        && !(intent.is_list && intent.shape == Shape::Name)
    {
        add_phrases(source, intent, candidates, &scores);
    }
}

/// A sentence's first word has a capital anyway, so the model says whether it belongs: "Meet Ann Holm".
fn without_opener(text: &str, name: Range<usize>, scores: &[TokenScore]) -> Range<usize> {
    let start_odds = |at: usize| scores.iter().find(|token| token.range.end > at).map(|token| token.start);
    match text[name.clone()].split_once(' ') {
        Some((first, rest))
            if names::starts_sentence(text, name.start)
                && is_capitalised(rest)
                && rest.contains(' ')
                && !has_legal_form(rest) =>
        {
            let rest = range_of(text, rest);
            if !first.ends_with('.') && start_odds(rest.start) > start_odds(name.start) { rest } else { name }
        }
        _ => name,
    }
}

/// A short form such as "Tern" counts for the full name that came before it.
fn add_names(source: &Source, intent: &Intent, candidates: &mut Candidates, names: &[Range<usize>]) {
    let text = source.page.text.as_str();
    for (index, range) in names.iter().enumerate() {
        let name = &text[range.clone()];
        let is_full_form = |full: &&str| {
            let stands_for = full.starts_with(&format!("{name} ")) || full.starts_with(&format!("{name},"));
            let ends_with = !name.contains(' ') && full.split(' ').skip(1).any(|word| word == name);
            (stands_for || ends_with) && has_legal_form(full) && !has_legal_form(name)
        };
        let full = names[..index].iter().map(|earlier| &text[earlier.clone()]).find(is_full_form).unwrap_or(name);
        // A contract's defined term, as in (the "Company"), only stands for a name.
        let is_defined = || {
            [format!("“{name}”)"), format!("\"{name}\")"), format!("the “{name}”")]
                .iter()
                .any(|form| text.contains(form))
        };
        if !has_legal_form(full) && is_defined() {
            continue;
        }
        candidates.add(letters_and_digits(full), Kind::Name, Place::new(source, intent, range.clone(), Form::Plain, 0));
    }
}

/// The best spans that overlap neither each other nor a candidate that the model likes as much.
fn add_phrases(source: &Source, intent: &Intent, candidates: &mut Candidates, scores: &[TokenScore]) {
    let text = source.page.text.as_str();
    let best = |odds: fn(&TokenScore) -> f32| {
        let mut order: Vec<usize> = (0..scores.len()).collect();
        order.sort_by(|&a, &b| odds(&scores[b]).total_cmp(&odds(&scores[a])));
        order.truncate(BEAM);
        order
    };
    let ends = best(|token| token.end);
    let pairs = best(|token| token.start).into_iter().flat_map(|first| ends.iter().map(move |&last| (first, last)));
    let mut spans: Vec<_> = pairs
        .filter(|&(first, last)| first <= last && last < first + MAX_PHRASE_TOKENS)
        .filter_map(|(first, last)| {
            let range = tidy(intent, text, scores[first].range.start..scores[last].range.end)?;
            Some((range, f64::from(scores[first].start + scores[last].end)))
        })
        .collect();
    spans.sort_by(|a, b| b.1.total_cmp(&a.1));
    for (range, odds) in spans {
        let gives_way = |candidate: &Candidate| {
            let is_firm = !matches!(candidate.kind, Kind::Name | Kind::Chunk)
                || candidate.kind == Kind::Name && intent.shape == Shape::Name && !intent.is_list
                || has_legal_form(&text[candidate.places[0].range.clone()]);
            let overlaps = |place: &&Place| place.range.start < range.end && range.start < place.range.end;
            candidate.places.iter().filter(overlaps).any(|place| {
                is_firm && candidate.kind != Kind::Remark
                    || place.range == range
                    || place.pointed.is_some_and(|own| own + LEAD > odds)
            })
        };
        if !candidates.by_value.values().any(gives_way) {
            candidates.add(
                letters_and_digits(&text[range.clone()]),
                Kind::Phrase,
                Place { pointed: Some(odds), ..Place::new(source, intent, range, Form::Plain, 0) },
            );
        }
    }
}

/// Whole words of one sentence, without the small words that lead them or the field's own name ("room 204").
fn tidy(intent: &Intent, text: &str, range: Range<usize>) -> Option<Range<usize>> {
    let words: Vec<&str> = text[range.clone()].split_whitespace().collect();
    let region = words.windows(2).position(|pair| list("regions").has(pair[0]) && pair[1].eq_ignore_ascii_case("of"));
    let is_lead =
        |word: &&&str| list("leads_phrase").has(word) || !is_capitalised(word) && meet(&terms(word), &intent.name);
    let first = words[region.map_or(0, |at| at + 2)..].iter().find(|word| !is_lead(word))?;
    let phrase = text[range_of(text, first).start..range.end].trim_matches(|letter: char| !letter.is_alphanumeric());
    let is_field =
        |(name, noun): &(&str, &str)| is_capitalised(name) && !is_capitalised(noun) && meet(&terms(noun), &intent.name);
    let phrase = phrase.rsplit_once(' ').filter(is_field).map_or(phrase, |(name, _)| name);
    let range = range_of(text, phrase);
    let cuts_word =
        text[..range.start].ends_with(char::is_alphanumeric) || text[range.end..].starts_with(char::is_alphanumeric);
    let runs_on =
        phrase.contains(['\n', ':']) || phrase.match_indices(". ").any(|(at, _)| !is_abbreviated(&phrase[..at]));
    let mut said = phrase.split_whitespace();
    let is_clause = intent.shape != Shape::Remark && said.clone().any(|word| list("clause_marks").has(word));
    let is_empty =
        said.all(|word| is_small(word) && !is_capitalised(&word[word.ceil_char_boundary(1)..]) || is_calendar(word));
    (!is_empty && !is_clause && !cuts_word && !runs_on).then_some(range)
}
