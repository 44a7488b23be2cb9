//! Sequences that differ only in their endings, read in one pass.
//!
//! Each has its own first token and ending, which attend to the stem and to each other as they would alone. The stem is
//! there once, and takes the mean of what it would see in each sequence. So a family of one is exact.

use std::iter::{once, repeat_n};
use std::ops::Range;

use crate::math::softmax;

/// A score that softmax turns into nothing.
const UNSEEN: f32 = -1e4;

pub struct Family {
    /// A row for each: every first token, the stem, and then each ending.
    pub(super) ids: Vec<u32>,
    /// Each row's place in its sequence.
    pub(super) places: Vec<usize>,
    stem: Range<usize>,
    endings: Vec<Range<usize>>,
}

impl Family {
    pub fn new(first: u32, stem: &[u32], endings: &[Vec<u32>]) -> Self {
        let mut ids = Vec::from_iter(repeat_n(first, endings.len()).chain(stem.iter().copied()));
        let mut places = Vec::from_iter(repeat_n(0, endings.len()).chain(1..=stem.len()));
        let stem = endings.len()..ids.len();
        let add = |ending: &Vec<u32>| {
            ids.extend(ending);
            places.extend((stem.len() + 1..).take(ending.len()));
            ids.len() - ending.len()..ids.len()
        };
        let endings = endings.iter().map(add).collect();
        Self { ids, places, stem, endings }
    }

    pub fn of_one(first: u32, rest: &[u32]) -> Self {
        Self::new(first, rest, &[Vec::new()])
    }

    pub(super) fn members(&self) -> usize {
        self.endings.len()
    }

    /// The rows that are one member's own.
    fn own_rows(&self, member: usize) -> impl Iterator<Item = usize> {
        once(member).chain(self.endings[member].clone())
    }

    /// Turns the scores that `row` gives each row into its attention to them.
    pub(super) fn weigh(&self, row: usize, scores: &mut [f32]) {
        if self.members() == 1 {
            return softmax(scores);
        }
        if !self.stem.contains(&row) {
            let is_other = |&member: &usize| member != row && !self.endings[member].contains(&row);
            let others = (0..self.members()).filter(is_other).flat_map(|member| self.own_rows(member));
            others.for_each(|other| scores[other] = UNSEEN);
            return softmax(scores);
        }
        softmax(scores);
        let (on_stem, mut stem_factor) = (scores[self.stem.clone()].iter().sum::<f32>(), 0.0);
        for member in 0..self.members() {
            let total = on_stem + self.own_rows(member).map(|own| scores[own]).sum::<f32>();
            let factor = (total.max(f32::MIN_POSITIVE) * self.members() as f32).recip();
            self.own_rows(member).for_each(|own| scores[own] *= factor);
            stem_factor += factor;
        }
        scores[self.stem.clone()].iter_mut().for_each(|score| *score *= stem_factor);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_sees_only_its_own_sequence_and_the_stem_sees_their_mean() {
        let family = Family::new(9, &[1, 2], &[vec![3], vec![4, 5, 6]]);
        assert_eq!(
            (&family.ids[..], &family.places[..]),
            (&[9, 9, 1, 2, 3, 4, 5, 6][..], &[0, 0, 1, 2, 3, 3, 4, 5][..])
        );
        let in_24ths = |row| {
            let mut scores = [0.0; 8];
            family.weigh(row, &mut scores);
            scores.map(|share| (share * 24.0).round() as u32)
        };
        assert_eq!([in_24ths(0), in_24ths(4)], [[6, 0, 6, 6, 6, 0, 0, 0]; 2]);
        assert_eq!([in_24ths(1), in_24ths(7)], [[0, 4, 4, 4, 0, 4, 4, 4]; 2]);
        assert_eq!(in_24ths(2), [3, 2, 5, 5, 3, 2, 2, 2]);
    }
}
