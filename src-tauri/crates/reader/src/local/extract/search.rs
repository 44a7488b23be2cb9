//! The search for one field's value, in steps between which the models run for all fields at once.

use std::ops::Range;

use readback_encoder::{Query, TokenScore};
use readback_types::FieldSpec;

use super::ask::{Ask, Shape};
use super::candidates::{Candidate, Candidates, Kind, Place, Source};
use super::evidence::{Evidence, gather};
use super::figures::Figures;
use super::page::{Page, Passage, widen};
use super::pointing;
use super::terms::{Terms, listed, meet, terms};
use crate::find::Document;
use crate::local::{log_sum, probability};
use crate::proposal::{Pick, Proposal};

/// The confidence in a value that the text labels just as the field is named.
const LABELLED: f64 = 0.97;
/// Below this, the best candidate is no guess, and the source is taken not to say.
const FLOOR: f64 = 0.12;
/// Two candidates with log odds above this, and near each other, are a conflict.
const CONFLICT: f64 = 2.5;
const MAX_CONFLICTING: usize = 8;
/// How many windows the answering model reads in each round. It goes on only while it has found nothing.
pub const ROUNDS: [usize; 2] = [2, 10];
const FOUND: f64 = -2.0;
/// How many candidates the NLI model checks, and how far behind the best one may be, in log odds.
const CHECKED: usize = 3;
const CHECKED_ITEMS: usize = 12;
const HOPELESS: f64 = 4.0;
/// From log odds this low, the NLI model cannot make a candidate a likely one.
const PAST_SAVING: f64 = -4.0;
/// The bytes before and after a value that the NLI model sees.
const CONTEXT: (usize, usize) = (280, 140);

/// A candidate's words, and its log odds.
type Weighed = (Range<usize>, f64);

pub struct Claim {
    words: Range<usize>,
    log_odds: f64,
    probability: f64,
    field: Terms,
}

pub struct Search {
    ask: Ask,
    candidates: Candidates,
    /// The labels alone decide.
    settled: Option<Vec<Range<usize>>>,
    /// The windows left to read, the likeliest first.
    unread: Vec<Range<usize>>,
    /// Those of this round.
    passages: Vec<Passage>,
    /// Indices of candidates.
    checked: Vec<(usize, Evidence)>,
}

impl Search {
    pub fn new(source: &Source, name: &str, spec: &FieldSpec) -> Self {
        let ask = Ask::new(name, spec);
        let candidates = Candidates::find(source, name, spec, &ask);
        let settled = settle(&candidates, &ask, source.page);
        let is_open = ask.is_open();
        let mut starts: Vec<usize> =
            candidates.0.values().flat_map(|candidate| &candidate.places).map(|place| place.range.start).collect();
        starts.sort_unstable();
        let holds_candidate = |window: &Range<usize>| {
            starts.get(starts.partition_point(|&start| start < window.start)).is_some_and(|&start| start < window.end)
        };
        let needs_pointing = settled.is_none() && (is_open || source.page.is_brief || candidates.0.len() > CHECKED);
        let unread =
            source.page.ranked_windows(&ask.all, |window| needs_pointing && (is_open || holds_candidate(window)));
        Self { ask, candidates, settled, unread, passages: Vec::new(), checked: Vec::new() }
    }

    /// Its question on each of the next `count` windows.
    pub fn questions(&mut self, page: &Page, count: usize) -> Vec<Query> {
        let has_found =
            self.candidates.0.values().any(|candidate| candidate.pointed().is_some_and(|odds| odds > FOUND));
        let count = if has_found { 0 } else { count.min(self.unread.len()) };
        self.passages = self.unread.drain(..count).map(|window| page.passage(window)).collect();
        self.passages
            .iter()
            .map(|passage| Query { prompt: self.ask.question.clone(), text: passage.text.clone() })
            .collect()
    }

    pub fn take_answers(&mut self, page: &Page, answers: &mut impl Iterator<Item = Vec<TokenScore>>) {
        for (passage, scores) in self.passages.iter().zip(answers) {
            pointing::take_in(&mut self.candidates, &self.ask, page, passage, scores);
        }
    }

    /// A claim for each of the best few candidates.
    pub fn statements(&mut self, page: &Page) -> Vec<Query> {
        if self.settled.is_some() {
            return Vec::new();
        }
        self.checked = gather(&self.candidates, &self.ask, page).into_iter().enumerate().collect();
        self.checked.retain(|(index, _)| self.candidates.0[*index].kind != Kind::Blank);
        self.checked.sort_by(|a, b| b.1.log_odds(&self.ask).total_cmp(&a.1.log_odds(&self.ask)));
        self.checked.truncate(if self.ask.is_list { CHECKED_ITEMS } else { CHECKED });
        // In a story, the answering model finds the right kind of name more surely than the right one.
        let lag = if self.ask.is_open() && !page.is_brief && !page.is_upper_case { 1.5 * HOPELESS } else { HOPELESS };
        let best = self.checked.first().map_or(0.0, |(_, evidence)| evidence.log_odds(&self.ask));
        self.checked
            .retain(|(_, evidence)| self.ask.is_list || evidence.log_odds(&self.ask) > (best - lag).max(PAST_SAVING));
        let mut queries = Vec::new();
        for (index, _) in &self.checked {
            let candidate = &self.candidates.0[*index];
            let context = page.passage(widen(&page.text, &candidate.best_place().range, CONTEXT.0, CONTEXT.1));
            let statements = self.ask.statements(&page.passage(words_of(candidate)).text, page);
            queries.extend(statements.into_iter().map(|prompt| Query { prompt, text: context.text.clone() }));
        }
        queries
    }

    /// Takes the log odds of each of its statements.
    pub fn take_entailments(&mut self, page: &Page, entailments: &mut impl Iterator<Item = f64>) {
        let wordings = self.ask.statements("", page).len();
        for (_, evidence) in &mut self.checked {
            evidence.take_entailments(&Vec::from_iter(entailments.take(wordings)), page);
        }
    }

    /// The words that it might choose.
    pub fn claims(&self) -> Vec<Claim> {
        let settled = self.settled.as_ref().map(|ranges| vec![(ranges[0].clone(), 2.0 * HOPELESS)]);
        let weighed = settled.unwrap_or_else(|| self.weighed());
        let total = log_sum(weighed.iter().map(|(_, odds)| *odds).chain([0.0]));
        let claim = |(words, log_odds): Weighed| Claim {
            words,
            log_odds,
            probability: (log_odds - total).exp(),
            field: self.ask.core(&self.ask.name),
        };
        weighed.into_iter().filter(|_| !self.ask.is_list && !self.ask.is_plain()).map(claim).collect()
    }

    /// The best first.
    fn weighed(&self) -> Vec<Weighed> {
        let weigh = |(index, evidence): &(usize, Evidence)| {
            (words_of(&self.candidates.0[*index]), evidence.log_odds(&self.ask))
        };
        let mut weighed: Vec<_> = self.checked.iter().map(weigh).collect();
        weighed.sort_by(|a, b| b.1.total_cmp(&a.1));
        weighed
    }

    pub fn conclude(mut self, claims: &[Claim], document: &Document) -> Proposal {
        if let Some(settled) = self.settled {
            return Proposal {
                picks: settled.into_iter().map(|range| Pick::at(range, LABELLED)).collect(),
                ..Proposal::default()
            };
        }
        // "The date" or a list may well share its words with another field, and so may "total" with "order total".
        let field = self.ask.core(&self.ask.name);
        let rivals = || claims.iter().filter(|claim| !claim.field.is_subset(&field) && !field.is_subset(&claim.field));
        for (index, evidence) in self.checked.iter_mut().filter(|_| !self.ask.is_plain() && !self.ask.is_list) {
            let (words, odds) = (words_of(&self.candidates.0[*index]), evidence.log_odds(&self.ask));
            let claims = || rivals().filter(|claim| claim.words == words);
            evidence.contested = claims().map(|claim| claim.probability).fold(0.0, f64::max);
            evidence.taken =
                claims().map(|claim| (claim.log_odds - odds).min(HOPELESS) * claim.probability).fold(0.0, f64::max);
        }
        let weighed = self.weighed();
        let split = |(words, odds): &Weighed| {
            document.list_items(words.clone()).into_iter().map(|item| (item, *odds)).collect::<Vec<_>>()
        };
        let weighed =
            if self.ask.is_list && self.ask.is_open() { weighed.iter().flat_map(split).collect() } else { weighed };
        let (picks, alternatives) = if self.ask.is_list { choose_items(weighed) } else { choose_one(weighed) };
        Proposal { picks, alternatives, unknown_language: document.is_foreign(), ..Proposal::default() }
    }
}

/// A name is given in its first, full form.
fn words_of(candidate: &Candidate) -> Range<usize> {
    if candidate.kind == Kind::Name { &candidate.places[0] } else { candidate.best_place() }.range.clone()
}

/// The candidates compete with each other and with "the source does not say", whose log odds are 0.
fn choose_one(weighed: Vec<Weighed>) -> (Vec<Pick>, Vec<Pick>) {
    if let [(first, best), (second, next), ..] = &weighed[..]
        && *next > CONFLICT
        && best - next < 1.0
    {
        return (
            [first, second].map(|range| Pick::at(range.clone(), probability(*next).min(LABELLED))).into(),
            Vec::new(),
        );
    }
    let total = log_sum(weighed.iter().map(|(_, odds)| *odds).chain([0.0]));
    let mut picks: Vec<_> =
        weighed.into_iter().map(|(range, odds)| Pick::at(range, (odds - total).exp().min(LABELLED))).collect();
    let has_guess = picks.first().is_some_and(|pick| pick.confidence >= Some(FLOOR));
    let alternatives = picks.split_off(has_guess.into());
    (picks, alternatives)
}

/// Each item stands alone. One that was nearly chosen casts doubt on the list, and the models may have missed others.
fn choose_items(weighed: Vec<Weighed>) -> (Vec<Pick>, Vec<Pick>) {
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
    let (mut settled, figures) = (Vec::new(), Figures::of(candidates, ask, page));
    for candidate in candidates.0.values() {
        match candidate.places.iter().find(is_labelled).filter(|_| candidate.kind != Kind::Remark) {
            Some(_) if figures.is_overtaken(candidate) => {}
            Some(place) => settled.push(place.range.clone()),
            None if candidate.places.iter().any(is_rival) => return None,
            None => {}
        }
    }
    if !ask.is_list {
        settled.truncate(MAX_CONFLICTING);
    }
    let end = settled.iter().map(|range| range.end).max()?;
    let later = &page.text[end..page.text.floor_char_boundary(end + 1000)];
    let revising = listed!("instead correction corrected actually moved rescheduled changed revised postponed delayed");
    (!meet(&terms(later), revising)).then_some(settled)
}
