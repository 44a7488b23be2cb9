//! A field's mentions, found for a stretch of the text only when a rule looks there.
//!
//! A large sheet has millions of numbers, and the judge needs those near a few places.

use std::cell::OnceCell;
use std::ops::Range;

use super::Case;
use crate::find::{Document, Mention, overlapping};
use crate::intent::Intent;

/// A stretch also has the mentions this many bytes before and after it, which are its own ones' neighbours.
const MARGIN: usize = 1 << 10;

pub(super) struct Mentions {
    /// In bytes.
    stretch: usize,
    found: Vec<OnceCell<Vec<Mention>>>,
}

impl Mentions {
    pub fn of(document: &Document, intent: &Intent) -> Self {
        let stretch = document.stretch_for(intent);
        Self { stretch, found: vec![OnceCell::new(); document.text().len() / stretch + 1] }
    }

    /// These stand for all that the text has.
    pub fn only(mentions: Vec<Mention>) -> Self {
        Self { stretch: isize::MAX as usize, found: vec![mentions.into()] }
    }
}

impl<'a> Case<'a> {
    /// Those that stand near this byte, in order.
    pub(super) fn mentions_near(&self, at: usize) -> &[Mention] {
        let Mentions { stretch, found } = &self.mentions;
        let start = at / stretch * stretch;
        let within = start.saturating_sub(MARGIN)..start + stretch + MARGIN;
        found[at / stretch].get_or_init(|| self.document.mentions_within(&self.intent, within))
    }

    /// Those that `range` touches, in order.
    pub(super) fn mentions_in<'s>(&'s self, range: &Range<usize>) -> impl Iterator<Item = &'s Mention> + use<'a, 's> {
        let (stretch, range) = (self.mentions.stretch, range.clone());
        let first = range.start / stretch;
        (first..=range.end.min(self.text.len()) / stretch).flat_map(move |index| {
            let touched = overlapping(self.mentions_near(index * stretch), &range, |mention| &mention.range);
            touched.iter().filter(move |mention| (mention.range.start / stretch).max(first) == index)
        })
    }
}
