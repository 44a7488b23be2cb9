//! The judge's rules for the cells of one column of a table. A cell's context is the cell, and its heading.

use std::cell::OnceCell;
use std::ops::Range;

use readback_types::{FieldSpec, Rule};

use super::leftover::NO_VALUE;
use super::mentions::Mentions;
use super::rules::{Spot, illegible, struck};
use super::{Case, Doubt, fit, hedge};
use crate::find::{Document, Mention};
use crate::intent::Intent;

/// Whether the words are a way of leaving a cell empty.
pub fn is_blank(words: &str) -> bool {
    words.chars().all(|c| c.is_whitespace() || "-–—_.?".contains(c)) || NO_VALUE.whole(words).is_some()
}

/// The objections to each cell, which is given as its parts and the place of its value among `mentions`.
pub fn doubts<'c>(
    document: &Document,
    (name, spec): (&str, &FieldSpec),
    heading: &str,
    mentions: Vec<Mention>,
    cells: impl Iterator<Item = (&'c [Range<usize>], Option<usize>)>,
) -> Vec<Vec<Doubt>> {
    let (text, revisions) = (document.text(), OnceCell::new());
    let mentions = Mentions::only(mentions);
    let case = Case { document, text, intent: Intent::new(name, spec), mentions, revisions: &revisions };
    let mentions = case.mentions_near(0);
    let spot = |range: &Range<usize>, cell: &Range<usize>, mention| Spot {
        case: &case,
        intent: &case.intent,
        text,
        range: range.clone(),
        words: &text[range.clone()],
        before: &text[cell.start.min(range.start)..range.start],
        after: &text[range.end..cell.end.max(range.end)],
        mention,
        earlier: &[],
        later: &[],
    };
    // What puts one amount in cents or in thousands does so for the whole column.
    let first = mentions.first().map(|first| spot(&first.range, &first.range, Some(first)));
    let scale = first.filter(|first| !first.intent.is_count && !first.intent.is_percent).and_then(|first| {
        let above = fit::other_scale(&first).map(|words| Some(case.range_of(words)));
        above.or(fit::is_other_scale_in(heading, &first).then_some(None))
    });
    let judge = |(parts, mention): (&[Range<usize>], Option<usize>)| {
        let mut doubts = Vec::new();
        let mut raise =
            |rule, words: Option<&str>| doubts.extend(words.map(|words| (rule, Some(case.range_of(words)))));
        match mention.map(|at| &mentions[at]) {
            None => parts.iter().map(|part| spot(part, part, None)).for_each(|spot| {
                raise(Rule::Illegible, illegible(&spot));
                raise(Rule::Struck, struck(&spot));
            }),
            Some(own) => {
                let part = parts.iter().find(|part| part.contains(&own.range.start)).unwrap_or(&own.range);
                let spot = spot(&own.range, part, Some(own));
                raise(Rule::Illegible, illegible(&spot));
                raise(Rule::Struck, struck(&spot));
                if spot.range != *part {
                    raise(Rule::SetAside, hedge::set_aside(&spot));
                    raise(Rule::Rough, hedge::rough(&spot));
                    raise(Rule::Questioned, hedge::questioned(&spot));
                }
                raise(Rule::Unsettled, spot.itself_if(own.is_unsettled));
                doubts.extend(scale.clone().map(|words| (Rule::OtherScale, words)));
            }
        }
        doubts
    };
    cells.map(judge).collect()
}
