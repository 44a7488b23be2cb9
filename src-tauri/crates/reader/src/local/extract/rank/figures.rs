//! What a bill's own arithmetic says about its amounts.

use std::collections::HashSet;

use super::{Clue, Clues};
use crate::find::Form;
use crate::glossary::list;
use crate::intent::Intent;
use crate::local::extract::candidates::{Candidate, Candidates, Place};
use crate::local::extract::page::Page;

/// The terms of a sum stand within this many amounts of each other.
const NEAR: usize = 8;
/// The concepts of a sum's three terms.
const TERMS: [&str; 3] = ["subtotal", "tax", "total"];

/// In cents.
#[derive(Default)]
pub struct Figures {
    /// Which of [`TERMS`] the field asks for.
    term: Option<usize>,
    /// Each net amount, what was added to it, and their total. The greatest comes last.
    sums: Vec<[i64; 3]>,
    /// What was handed over less the change.
    paid: HashSet<i64>,
    /// Every figure, if the bill speaks of rounding.
    rounded: HashSet<i64>,
    /// Where the last "grand total" or the like stands.
    last_word: Option<usize>,
    largest: i64,
}

impl Figures {
    pub fn of(candidates: &Candidates, intent: &Intent, page: &Page) -> Self {
        let concept = intent.concept.map(|concept| if concept == "amount_due" { "total" } else { concept });
        let Some(term) = TERMS.iter().position(|term| intent.is_money && Some(*term) == concept) else {
            return Self::default();
        };
        let places =
            candidates.by_value.values().flat_map(|one| one.places.iter().map(move |place| (place, cents(one))));
        let mut places: Vec<_> = places.filter(|(place, _)| place.is_precise && place.form != Form::Percent).collect();
        places.sort_by_key(|(place, _)| place.range.start);
        let mut sums: Vec<_> =
            (0..places.len()).flat_map(|at| sums_ending(&places[at.saturating_sub(NEAR)..=at])).collect();
        sums.sort_by_key(|sum| sum[2]);
        let paid = places.windows(2).filter(|pair| is(pair[1].0, "change")).map(|pair| pair[0].1 - pair[1].1);
        let is_rounded = page.mentions(&list("rounding").terms);
        let last_word = places.iter().rfind(|(place, cents)| is_last_word(place) && *cents > 0);
        Self {
            term: Some(term),
            sums,
            last_word: last_word.map(|(place, _)| place.range.start),
            paid: paid.filter(|paid| *paid > 0).collect(),
            rounded: places.iter().map(|(_, cents)| *cents).filter(|_| is_rounded).collect(),
            largest: places.iter().filter(|(place, _)| !is(place, "tendered")).map(|one| one.1).max().unwrap_or(0),
        }
    }

    pub fn note(&self, clues: &mut Clues, candidate: &Candidate) {
        let (Some(term), cents) = (self.term, cents(candidate)) else { return };
        let whole = self.sums.last().map_or(0, |sum| sum[2]);
        let adds_up = self.sums.iter().any(|sum| sum[2] == whole && sum[term] == cents);
        let is_part = self.sums.iter().any(|sum| sum.contains(&cents));
        clues.extend([(Clue::AddsUp, adds_up), (Clue::OtherPart, is_part && !adds_up)]);
        // "Net total" may be the total, but not where a tax is added to it.
        if term != 0 && !adds_up && self.sums.iter().any(|sum| sum[0] == cents) && is(candidate.best_place(), TERMS[0])
        {
            clues.extend([(Clue::Akin, false), (Clue::OtherConcept, true)]);
        }
        if TERMS[term] != "total" {
            return;
        }
        // The bill goes on to round it to five cents or to give a final total, or the cash and change give another sum.
        let below = cents - cents % 5;
        let is_rounded = cents != below && [below, below + 5].iter().any(|near| self.rounded.contains(near));
        let is_before = |last| candidate.places.iter().all(|place| place.range.start < last && !is_last_word(place));
        let is_balanced = self.paid.contains(&cents);
        let is_overtaken = self.last_word.is_some_and(is_before) || !self.paid.is_empty();
        clues.extend([
            (Clue::Balanced, is_balanced),
            (Clue::RoundedAway, is_rounded && !is_balanced),
            (Clue::Overtaken, is_overtaken && !is_balanced),
            (Clue::Largest, cents == self.largest && self.largest > 0),
            (Clue::Zero, cents == 0),
        ]);
    }
}

/// The ways in which the last amount is an earlier one plus a tax, or plus all the charges between them.
fn sums_ending(amounts: &[(&Place, i64)]) -> Vec<[i64; 3]> {
    let Some((&(last, total), earlier)) = amounts.split_last() else { return Vec::new() };
    let mut sums = Vec::new();
    for (at, &(_, net)) in earlier.iter().enumerate().filter(|_| !is(last, "tendered")) {
        let charge = |&(place, cents): &(&Place, i64)| match place.fit.concepts.first() {
            Some(&("tax" | "shipping" | "fee" | "tip")) => cents,
            Some(&"discount") => -cents,
            _ => 0,
        };
        let added = total - net;
        // Three amounts in a row need no labels.
        let is_tax = |(index, &(place, cents)): (usize, &(&Place, i64))| {
            cents == added && 3 * added < net && (is(place, "tax") || index == at + 1 && index + 1 == earlier.len())
        };
        let is_sum =
            earlier[at + 1..].iter().map(charge).sum::<i64>() == added || earlier.iter().enumerate().any(is_tax);
        sums.extend((is_sum && added != 0 && net > 0).then_some([net, added, total]));
    }
    sums
}

fn is(place: &Place, concept: &str) -> bool {
    place.fit.concepts.contains(&concept)
}

fn is_last_word(place: &Place) -> bool {
    let has = |clue| place.fit.clues.has(clue);
    has(Clue::Final) && (has(Clue::ExactSetOut) || has(Clue::Covering)) && !has(Clue::InColumn)
}

fn cents(candidate: &Candidate) -> i64 {
    (candidate.number().unwrap_or_default().abs() * 100.0).min(1e15).round() as i64
}
