//! The search for one field's value, in steps between which the models run for all fields at once.

use std::ops::Range;

use readback_encoder::{Query, TokenScore};
use readback_types::FieldSpec;

use super::ask::{Ask, Shape};
use super::candidates::{Candidate, Candidates, Kind, Place, Source};
use super::evidence::{Evidence, gather};
use super::page::{Page, Passage, widen};
use super::pointing;
use super::terms::{listed, meet, terms};
use crate::local::{log_sum, probability};
use crate::proposal::{Pick, Proposal};

/// The confidence in a value that the text labels just as the field is named.
const LABELLED: f64 = 0.97;
/// Below this, the best candidate is no guess, and the source is taken not to say.
const FLOOR: f64 = 0.08;
/// How many windows the answering model reads.
const WINDOWS: usize = 2;
/// How many candidates the NLI model checks, and how far behind the best one may be, in log odds.
const CHECKED: usize = 3;
const CHECKED_ITEMS: usize = 12;
const HOPELESS: f64 = 5.0;
/// The bytes before and after a value that the NLI model sees.
const CONTEXT: (usize, usize) = (280, 140);

pub struct Search {
    ask: Ask,
    candidates: Candidates,
    /// The labels alone decide.
    settled: Option<Vec<Range<usize>>>,
    passages: Vec<Passage>,
    /// Indices of candidates.
    checked: Vec<(usize, Evidence)>,
}

impl Search {
    pub fn new(source: &Source, name: &str, spec: &FieldSpec) -> Self {
        let ask = Ask::new(name, spec);
        let candidates = Candidates::find(source, name, spec, &ask);
        let settled = settle(&candidates, &ask, source.page);
        let is_open = matches!(ask.shape, Shape::Company | Shape::Name | Shape::Remark | Shape::Any);
        let mut starts: Vec<usize> =
            candidates.0.values().flat_map(|candidate| &candidate.places).map(|place| place.range.start).collect();
        starts.sort_unstable();
        let holds_candidate = |window: &Range<usize>| {
            starts.get(starts.partition_point(|&start| start < window.start)).is_some_and(|&start| start < window.end)
        };
        let mut passages = Vec::new();
        if settled.is_none() && (is_open || candidates.0.len() > CHECKED) {
            let windows = source.page.ranked_windows(&ask.all, |window| is_open || holds_candidate(window));
            passages.extend(windows.into_iter().take(WINDOWS).map(|window| source.page.passage(window)));
        }
        Self { ask, candidates, settled, passages, checked: Vec::new() }
    }

    pub fn questions(&self) -> impl Iterator<Item = Query> {
        self.passages.iter().map(|passage| Query { prompt: self.ask.question.clone(), text: passage.text.clone() })
    }

    /// Takes an answer for each of its questions, and gives the statements to check.
    pub fn take_answers(&mut self, page: &Page, answers: &mut impl Iterator<Item = Vec<TokenScore>>) -> Vec<Query> {
        if self.settled.is_some() {
            return Vec::new();
        }
        for (passage, scores) in self.passages.iter().zip(answers) {
            pointing::take_in(&mut self.candidates, &self.ask, page, passage, scores);
        }
        self.checked = gather(&self.candidates, &self.ask, page).into_iter().enumerate().collect();
        self.checked.sort_by(|a, b| b.1.log_odds(&self.ask).total_cmp(&a.1.log_odds(&self.ask)));
        self.checked.truncate(if self.ask.is_list { CHECKED_ITEMS } else { CHECKED });
        let best = self.checked.first().map_or(0.0, |(_, evidence)| evidence.log_odds(&self.ask));
        self.checked.retain(|(_, evidence)| self.ask.is_list || evidence.log_odds(&self.ask) > best - HOPELESS);
        let statement = |(index, _): &(usize, Evidence)| {
            let candidate = &self.candidates.0[*index];
            let context = widen(&page.text, &candidate.best_place().range, CONTEXT.0, CONTEXT.1);
            Query {
                prompt: self.ask.statement(&page.passage(words_of(candidate)).text),
                text: page.passage(context).text,
            }
        };
        self.checked.iter().map(statement).collect()
    }

    /// Takes the log odds of each of its statements.
    pub fn conclude(mut self, entailments: &mut impl Iterator<Item = f64>, is_foreign: bool) -> Proposal {
        if let Some(settled) = self.settled {
            return Proposal {
                picks: settled.into_iter().map(|range| Pick::at(range, LABELLED)).collect(),
                ..Proposal::default()
            };
        }
        for ((_, evidence), log_odds) in self.checked.iter_mut().zip(entailments) {
            evidence.take_entailment(log_odds);
        }
        // DUMP
        let weigh = |(index, evidence): &(usize, Evidence)| {
            (words_of(&self.candidates.0[*index]), evidence.log_odds(&self.ask))
        };
        let mut weighed: Vec<_> = self.checked.iter().map(weigh).collect();
        weighed.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (picks, alternatives) = if self.ask.is_list { choose_items(weighed) } else { choose_one(weighed) };
        Proposal { picks, alternatives, unknown_language: is_foreign, ..Proposal::default() }
    }
}

/// A name is given in its first, full form.
fn words_of(candidate: &Candidate) -> Range<usize> {
    if candidate.kind == Kind::Name { &candidate.places[0] } else { candidate.best_place() }.range.clone()
}

/// The candidates compete with each other and with "the source does not say", whose log odds are 0.
fn choose_one(weighed: Vec<(Range<usize>, f64)>) -> (Vec<Pick>, Vec<Pick>) {
    let total = log_sum(weighed.iter().map(|(_, odds)| *odds).chain([0.0]));
    let mut picks: Vec<_> =
        weighed.into_iter().map(|(range, odds)| Pick::at(range, (odds - total).exp().min(LABELLED))).collect();
    let has_guess = picks.first().is_some_and(|pick| pick.confidence >= Some(FLOOR));
    let alternatives = picks.split_off(has_guess.into());
    (picks, alternatives)
}

/// Each item stands alone. One that was nearly chosen casts doubt on the list, and the models may have missed others.
fn choose_items(weighed: Vec<(Range<usize>, f64)>) -> (Vec<Pick>, Vec<Pick>) {
    const UNLABELLED_LIST: f64 = 0.75;
    let (mut picks, mut alternatives) = (Vec::<Pick>::new(), Vec::new());
    for (range, odds) in weighed {
        let overlaps =
            picks.iter().flat_map(|pick| &pick.range).any(|other| other.start < range.end && range.start < other.end);
        let is_item = !overlaps && (odds > 0.0 || picks.is_empty() && probability(odds) >= FLOOR);
        if is_item { &mut picks } else { &mut alternatives }
            .push(Pick::at(range, probability(odds).min(UNLABELLED_LIST)));
    }
    picks.sort_by_key(|pick| pick.range.as_ref().map(|range| range.start));
    (picks, alternatives)
}

/// The values whose label is the field's own, unless another label or a correction competes with them.
/// More than one is a conflict, or the items of a list.
fn settle(candidates: &Candidates, ask: &Ask, page: &Page) -> Option<Vec<Range<usize>>> {
    let is_code = |place: &Place| {
        ask.shape == Shape::Code && page.text[place.range.clone()].contains(|letter: char| letter.is_ascii_uppercase())
    };
    let is_labelled = |place: &&Place| place.fit.is_exact && (place.fit.is_set_out || is_code(place));
    let is_rival =
        |place: &Place| place.fit.covers && !place.fit.is_narrowed && (place.fit.is_final || place.fit.is_exact);
    let mut settled = Vec::new();
    for candidate in candidates.0.values() {
        match candidate.places.iter().find(is_labelled).filter(|_| candidate.kind != Kind::Remark) {
            Some(place) => settled.push(place.range.clone()),
            None if candidate.places.iter().any(is_rival) => return None,
            None => {}
        }
    }
    let end = settled.iter().map(|range| range.end).max()?;
    let later = &page.text[end..page.text.floor_char_boundary(end + 1000)];
    let revising = listed!("instead correction corrected actually moved rescheduled changed revised postponed delayed");
    (!meet(&terms(later), revising)).then_some(settled)
}
