//! Takes in where the answering model points: it scores known candidates, and adds names and phrases.

use std::ops::Range;

use readback_encoder::TokenScore;

use super::ask::{Ask, Shape};
use super::candidates::{Candidates, Kind, Place, key};
use super::evidence::Fit;
use super::page::{Page, Passage};
use super::shapes;
use crate::find::Form;
use crate::local::words::{among, range_of, tokens};

const MAX_PHRASE_TOKENS: usize = 20;
/// This many starts and ends are paired into phrases.
const BEAM: usize = 4;
/// The model often takes in a currency or a unit, so a start or an end this many bytes outside a value counts too.
const SLACK: usize = 6;

pub fn take_in(candidates: &mut Candidates, ask: &Ask, page: &Page, passage: &Passage, scores: Vec<TokenScore>) {
    let placed = |token: TokenScore| TokenScore { range: page.origin(passage, &token.range), ..token };
    let scores: Vec<_> = scores.into_iter().filter(|token| !token.range.is_empty()).map(placed).collect();
    let (Some(first), Some(last)) = (scores.first(), scores.last()) else { return };
    let window = first.range.start..last.range.end;
    if matches!(ask.shape, Shape::Company | Shape::Name | Shape::Any | Shape::Remark) {
        let names = if page.is_upper_case { Vec::new() } else { shapes::names(&page.text, window.clone()) };
        add_names(candidates, &page.text, &names);
        add_phrases(candidates, ask, &page.text, &names, &scores);
    }
    let slack = if ask.shape == Shape::Typed { SLACK } else { 1 };
    let places = candidates.0.values_mut().flat_map(|candidate| &mut candidate.places);
    for place in places.filter(|place| window.start <= place.range.start && place.range.end <= window.end) {
        let Range { start, end } = place.range;
        let starts = scores.iter().filter(|token| token.range.end + slack > start && token.range.start <= start);
        let ends = scores.iter().filter(|token| token.range.end >= end && token.range.start < end + slack);
        let best = |odds: &mut dyn Iterator<Item = f32>| odds.reduce(f32::max).map(f64::from);
        let odds = best(&mut starts.map(|token| token.start)).zip(best(&mut ends.map(|token| token.end)));
        place.pointed = odds.map(|(start, end)| start + end).into_iter().chain(place.pointed).reduce(f64::max);
    }
}

/// A short form such as "Tern" counts for the full name that came before it.
fn add_names(candidates: &mut Candidates, text: &str, names: &[Range<usize>]) {
    for (index, range) in names.iter().enumerate() {
        let name = &text[range.clone()];
        let is_full_form = |full: &&str| {
            let stands_for = full.starts_with(&format!("{name} ")) || full.starts_with(&format!("{name},"));
            let ends_with = !name.contains(' ') && full.split(' ').skip(1).any(|word| word == name);
            (stands_for || ends_with) && shapes::has_legal_form(full) && !shapes::has_legal_form(name)
        };
        let full = names[..index].iter().map(|earlier| &text[earlier.clone()]).find(is_full_form).unwrap_or(name);
        candidates.add(
            key(full),
            Kind::Name,
            Place { range: range.clone(), fit: Fit::default(), form: Form::Plain, pointed: None },
        );
    }
}

fn add_phrases(candidates: &mut Candidates, ask: &Ask, text: &str, names: &[Range<usize>], scores: &[TokenScore]) {
    let best = |odds: fn(&TokenScore) -> f32| {
        let mut order: Vec<usize> = (0..scores.len()).collect();
        order.sort_by(|&a, &b| odds(&scores[b]).total_cmp(&odds(&scores[a])));
        order.truncate(BEAM);
        order
    };
    let ends = best(|token| token.end);
    for first in best(|token| token.start) {
        for &last in ends.iter().filter(|&&last| first <= last && last < first + MAX_PHRASE_TOKENS) {
            let Some(range) = tidy(text, scores[first].range.start..scores[last].range.end) else { continue };
            let said = &text[range.clone()];
            let cuts_word = text[..range.start].ends_with(char::is_alphanumeric)
                || text[range.end..].starts_with(char::is_alphanumeric);
            // A span that touches a name is that name, or runs on from it into the sentence.
            let touches_name = names.iter().any(|name| {
                name.start < range.end
                    && range.start < name.end
                    && (name.start <= range.start && range.end <= name.end
                        || shapes::has_legal_form(&text[name.clone()])
                        || ask.shape != Shape::Any)
            });
            let is_whole = !cuts_word && !said.contains(['\n', ':']) && (ask.shape == Shape::Remark || !touches_name);
            if is_whole && !candidates.0.contains_key(&key(said)) {
                candidates.add_text(text, Kind::Phrase, range, Fit::default());
            }
        }
    }
}

/// Without leading articles, prepositions and hedges, or punctuation at either end.
fn tidy(text: &str, range: Range<usize>) -> Option<Range<usize>> {
    const LEADS: &str = "the a an to at in on by with via from for maybe probably possibly perhaps";
    let first = tokens(text, range.clone()).find(|token| !among(&text[token.clone()], LEADS))?;
    let phrase = text[first.start..range.end].trim_matches(|letter: char| !letter.is_alphanumeric());
    (!phrase.is_empty()).then(|| range_of(text, phrase))
}
