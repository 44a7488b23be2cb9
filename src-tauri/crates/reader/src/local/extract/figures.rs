//! What a bill's own arithmetic says about its total.

use std::collections::HashSet;

use super::ask::Ask;
use super::candidates::{Candidate, Candidates};
use super::page::Page;
use super::terms::{listed, meet};

/// In cents.
#[derive(Default)]
pub struct Figures {
    /// What was handed over less the change.
    paid: HashSet<i64>,
    /// Every figure, if the bill speaks of rounding.
    rounded: HashSet<i64>,
    /// Where the last "grand total" or the like stands.
    last_word: Option<usize>,
}

impl Figures {
    pub fn of(candidates: &Candidates, ask: &Ask, page: &Page) -> Self {
        let is_total =
            meet(&ask.all, listed!("total amount pay paid")) && !meet(&ask.all, listed!("tax before sub discount"));
        if !ask.is_money || !is_total {
            return Self::default();
        }
        let places = candidates
            .0
            .values()
            .flat_map(|candidate| candidate.places.iter().map(move |place| (place, cents(candidate))));
        let mut places: Vec<_> = places.collect();
        places.sort_by_key(|(place, _)| place.range.start);
        let paid =
            places.windows(2).filter(|pair| pair[1].0.fit.is_change).map(|pair| pair[0].1.saturating_sub(pair[1].1));
        let is_rounded = page.mentions(listed!("rounding rnd adjustment adj"));
        Self {
            last_word: places
                .iter()
                .rfind(|(place, cents)| place.fit.is_last_word() && *cents > 0)
                .map(|(place, _)| place.range.start),
            paid: paid.filter(|paid| *paid > 0).collect(),
            rounded: places.iter().map(|(_, cents)| *cents).filter(|_| is_rounded).collect(),
        }
    }

    pub fn is_balanced(&self, candidate: &Candidate) -> bool {
        self.paid.contains(&cents(candidate))
    }

    /// The bill goes on to round it to five cents or to give a final total, or the cash and change give another sum.
    pub fn is_overtaken(&self, candidate: &Candidate) -> bool {
        let cents = cents(candidate);
        let below = cents - cents % 5;
        let is_rounded =
            cents != below && [below, below.saturating_add(5)].iter().any(|near| self.rounded.contains(near));
        let is_interim = self.last_word.is_some_and(|last| {
            candidate.places.iter().all(|place| place.range.start < last && !place.fit.is_last_word())
        });
        !self.is_balanced(candidate) && (is_rounded || is_interim || !self.paid.is_empty())
    }
}

fn cents(candidate: &Candidate) -> i64 {
    (candidate.number.unwrap_or_default().abs() * 100.0).round() as i64
}
