//! The search for one field's value, in steps between which the models run for all fields at once.

use std::ops::Range;

use readback_encoder::{Query, TokenScore};
use readback_types::FieldSpec;
use serde_json::Value;

use super::candidates::Candidates;
use super::page::{Passage, widen};
use super::propose::{add_labels, pointing, propose};
use super::rank::{CLIP, Clue, Clues, Weights, gather};
use super::{Source, wording};
use crate::glossary::Terms;
use crate::intent::Intent;
use crate::local::log_sum;

/// With this confidence from labels and layout alone, no model runs.
const SURE: f64 = 0.9;
/// How many windows the answering model reads in each round. It goes on only while it has found nothing.
pub const ROUNDS: [usize; 3] = [1, 2, 9];
const FOUND: f64 = -2.0;
/// Of a form, whose labels were all looked at, it reads this many windows and then only those with the field's name.
const FORM_WINDOWS: usize = 2;
/// How many candidates the NLI model checks, and how far behind the best one may be, in log odds.
const CHECKED: usize = 3;
const CHECKED_ITEMS: usize = 12;
const HOPELESS: f64 = 4.0;
/// From log odds this low, the NLI model cannot make a candidate a likely one.
const PAST_SAVING: f64 = -4.0;
/// The bytes before and after a value that the NLI model sees, in prose and in a form.
const CONTEXT: [(usize, usize); 2] = [(280, 140), (120, 40)];

/// A candidate as the ranker sees it.
#[derive(Clone)]
pub struct Contender {
    pub words: Range<usize>,
    pub value: Value,
    pub clues: Clues,
    /// Against "the source does not say".
    pub log_odds: f64,
    /// Where the models look at it.
    place: Range<usize>,
}

pub struct Search {
    pub intent: Intent,
    pub(super) candidates: Candidates,
    /// The best first.
    pub contenders: Vec<Contender>,
    pub has_consulted: bool,
    /// The windows left to read, the likeliest first.
    pub(super) unread: Vec<Range<usize>>,
    /// Those of this round.
    passages: Vec<Passage>,
}

impl Search {
    pub fn new(source: &Source, name: &str, spec: &FieldSpec) -> Self {
        let mut intent = Intent::new(name, spec);
        add_labels(source, &mut intent);
        let candidates = propose(source, &intent);
        let (contenders, unread, passages) = Default::default();
        let mut search = Self { intent, candidates, contenders, has_consulted: false, unread, passages };
        search.gather(source);
        search
    }

    fn gather(&mut self, source: &Source) {
        let contender = |(index, clues): (usize, Clues)| {
            let candidate = &self.candidates.by_value[index];
            let (words, place) = (candidate.words(), candidate.best_place().range.clone());
            let value = candidate.value.clone().unwrap_or_else(|| source.page.text[words.clone()].into());
            Contender { words, value, clues, log_odds: 0.0, place }
        };
        self.contenders = gather(source, &self.intent, &self.candidates).into_iter().map(contender).collect();
    }

    /// Which of the weights apply.
    pub fn case(&self) -> usize {
        Weights::case(self.intent.is_strict(), self.has_consulted)
    }

    /// Weighs its contenders, against the claims that other fields have to the same words.
    pub(super) fn weigh(&mut self, weights: &Weights, claims: &[Claim]) {
        // "The date" or a list may well share its words with another field, and so may "total" with "order total".
        let (case, field) = (self.case(), self.intent.core(&self.intent.name));
        let is_rival = |claim: &&Claim| !claim.field.is_subset(&field) && !field.is_subset(&claim.field);
        let rivals: Vec<_> = claims.iter().filter(|_| self.can_claim()).filter(is_rival).collect();
        for Contender { words, clues, log_odds, .. } in &mut self.contenders {
            clues.extend([(Clue::Contested, 0.0), (Clue::Taken, 0.0)]);
            let own = weights.log_odds(case, clues);
            let claims = || rivals.iter().filter(|claim| claim.words == *words);
            let lead = claims().map(|claim| (claim.log_odds - own).min(HOPELESS) * claim.probability);
            let contested = claims().map(|claim| claim.probability).fold(0.0, f64::max);
            clues.extend([(Clue::Contested, contested), (Clue::Taken, lead.fold(0.0, f64::max))]);
            *log_odds = weights.log_odds(case, clues);
        }
        self.contenders.sort_by(|a, b| b.log_odds.total_cmp(&a.log_odds));
    }

    fn can_claim(&self) -> bool {
        !self.intent.is_list && !self.intent.is_plain()
    }

    /// The words that it might choose.
    pub(super) fn claims(&self) -> impl Iterator<Item = Claim> {
        self.contenders.iter().take(if self.can_claim() { CHECKED } else { 0 }).map(|contender| Claim {
            words: contender.words.clone(),
            log_odds: contender.log_odds,
            probability: self.probability(contender.log_odds),
            field: self.intent.core(&self.intent.name),
        })
    }

    /// The contenders compete with each other and with "the source does not say", whose log odds are 0.
    pub fn probability(&self, log_odds: f64) -> f64 {
        (log_odds - log_sum(self.contenders.iter().map(|contender| contender.log_odds).chain([0.0]))).exp()
    }

    /// Turns to the models, unless the labels leave no doubt or only one that the models cannot settle.
    pub(super) fn consult_if_in_doubt(&mut self, source: &Source) {
        let (intent, best) = (&self.intent, self.contenders.first());
        let has = |clue| best.is_some_and(|best| best.clues.has(clue));
        let is_foreign = source.document.is_foreign();
        let is_set_out =
            [Clue::ExactSetOut, Clue::AddsUp, Clue::WholeSource, Clue::SoleInFragment].into_iter().any(has);
        let needs_reading = !is_set_out && !source.labels.is_form;
        let is_settled = match best {
            _ if has(Clue::Taught) => true,
            _ if intent.is_list => has(Clue::ExactSetOut),
            _ if !is_foreign && (has(Clue::Quoted) || has(Clue::Revised) && !source.labels.is_form) => false,
            Some(best) if self.probability(best.log_odds) >= SURE && !needs_reading => true,
            _ if self.candidates.is_blank && self.probability(0.0) >= SURE => true,
            None => intent.is_strict(),
            _ if is_foreign => source.labels.is_form || has(Clue::Labelled),
            _ => source.labels.is_form && (has(Clue::ExactSetOut) || has(Clue::Generic)) && !has(Clue::LikeLabel),
        };
        self.has_consulted = !is_settled;
        let is_open = intent.is_open() || best.is_none();
        if is_settled || !(is_open || source.page.is_brief || self.candidates.by_value.len() > CHECKED) {
            return;
        }
        let mut starts: Vec<usize> = self.candidates.places().map(|place| place.range.start).collect();
        starts.sort_unstable();
        let holds_candidate = |window: &Range<usize>| {
            starts.get(starts.partition_point(|&start| start < window.start)).is_some_and(|&start| start < window.end)
        };
        self.unread = source.page.ranked_windows(&intent.all, |window| is_open || holds_candidate(window));
        if source.labels.is_form || is_foreign {
            let mut rest = self.unread.split_off(FORM_WINDOWS.min(self.unread.len()));
            let name = intent.core(&intent.name);
            rest.retain(|window| is_open && !is_foreign && name.is_subset(source.page.terms_near(window.end)));
            self.unread.extend(rest);
        }
    }

    /// Whether the answering model has pointed at a candidate, and so reads no further.
    pub(super) fn has_found(&self) -> bool {
        self.candidates.by_value.values().any(|one| one.pointed().is_some_and(|odds| odds > FOUND))
    }

    /// Its question on each of the next `count` windows.
    pub(super) fn questions(&mut self, source: &Source, count: usize) -> Vec<Query> {
        let count = if self.has_found() { 0 } else { count.min(self.unread.len()) };
        self.passages = self.unread.drain(..count).map(|window| source.page.passage(window)).collect();
        let query = |passage: &Passage| Query { prompt: wording::question(&self.intent), text: passage.text.clone() };
        self.passages.iter().map(query).collect()
    }

    pub(super) fn take_answers(&mut self, source: &Source, answers: &mut impl Iterator<Item = Vec<TokenScore>>) {
        for (passage, scores) in self.passages.iter().zip(answers) {
            pointing::take_in(source, &self.intent, &mut self.candidates, passage, scores);
        }
        if !self.passages.is_empty() {
            self.gather(source);
        }
    }

    /// A claim for each of the best few contenders.
    pub(super) fn statements(&mut self, source: &Source) -> Vec<Query> {
        let (page, intent, mut queries) = (&source.page, &self.intent, Vec::new());
        // In a story, the answering model finds the right kind of name more surely than the right one.
        let lag = if intent.is_open() && !page.is_brief && !page.is_upper_case { 1.5 * HOPELESS } else { HOPELESS };
        let least = self.contenders.first().map_or(0.0, |best| (best.log_odds - lag).max(PAST_SAVING));
        let (before, after) = CONTEXT[usize::from(source.labels.is_form)];
        for (rank, contender) in self.contenders.iter_mut().enumerate().filter(|_| self.has_consulted) {
            let is_checked =
                if intent.is_list { rank < CHECKED_ITEMS } else { rank < CHECKED && contender.log_odds > least };
            contender.clues.extend([(Clue::Unchecked, !is_checked)]);
            if is_checked {
                let context = page.passage(widen(&page.text, &contender.place, before, after)).text;
                let statements =
                    wording::statements(intent, &page.passage(contender.words.clone()).text, page.is_brief);
                queries.extend(statements.into_iter().map(|prompt| Query { prompt, text: context.clone() }));
            }
        }
        queries
    }

    /// Takes the log odds of each of its statements.
    pub(super) fn take_entailments(&mut self, source: &Source, entailments: &mut impl Iterator<Item = f64>) {
        let (page, wordings) = (&source.page, wording::statements(&self.intent, "", source.page.is_brief).len());
        for Contender { clues, .. } in
            self.contenders.iter_mut().filter(|one| self.has_consulted && !one.clues.has(Clue::Unchecked))
        {
            let mean = entailments.take(wordings).map(|odds| odds.clamp(-CLIP, CLIP)).sum::<f64>() / wordings as f64;
            // The model cannot tell an older message from the newer one.
            let mean = if clues.has(Clue::Superseded) { mean.min(0.0) } else { mean };
            if page.is_upper_case || source.labels.is_form {
                clues
                    .extend([(if page.is_upper_case { Clue::EntailedInCapitals } else { Clue::EntailedInForm }, mean)]);
            } else {
                let in_brief = if page.is_brief { mean } else { 0.0 };
                clues.extend([
                    (Clue::Entailed, mean),
                    (Clue::EntailedInBrief, in_brief),
                    (Clue::Refuted, mean.min(0.0)),
                ]);
            }
        }
    }
}

pub struct Claim {
    words: Range<usize>,
    log_odds: f64,
    probability: f64,
    field: Terms,
}
