//! The rules that look at a value where it stands. Each gives the words that raise its objection.

use std::ops::Range;

use readback_types::{FieldType, RegionKind, Rule, Word};

use super::{Case, Doubt, fit, hedge, revision, rivals};
use crate::find::context::{sentence_after, sentence_before, word_count};
use crate::find::text::has_digit;
use crate::find::{Mention, overlapping};
use crate::intent::Intent;

type Check = for<'a> fn(&Spot<'a>) -> Option<&'a str>;

/// The first objection gives the field its reason.
const RULES: [(Rule, Check); 13] = [
    (Rule::Illegible, illegible),
    (Rule::Struck, struck),
    (Rule::SetAside, hedge::set_aside),
    (Rule::Placeholder, hedge::placeholder),
    (Rule::Rough, hedge::rough),
    (Rule::Questioned, hedge::questioned),
    (Rule::Doubted, hedge::doubted),
    (Rule::Replaced, revision::replaced),
    (Rule::Alternative, rivals::alternative),
    (Rule::RangeEnd, rivals::range_end),
    (Rule::OtherKind, fit::other_kind),
    (Rule::OtherScale, fit::other_scale),
    (Rule::Unsettled, |spot| spot.mention.filter(|own| own.is_unsettled).map(|_| spot.words)),
];

/// A value's words, and what surrounds them. Each `&str` is a part of the source's text.
pub(super) struct Spot<'a> {
    pub case: &'a Case<'a>,
    pub intent: &'a Intent,
    pub text: &'a str,
    pub range: Range<usize>,
    pub words: &'a str,
    /// The rest of its sentence.
    pub before: &'a str,
    pub after: &'a str,
    /// A text field has none.
    pub mention: Option<&'a Mention>,
    /// The field's other mentions nearby, in order.
    pub earlier: &'a [Mention],
    pub later: &'a [Mention],
}

impl<'a> Spot<'a> {
    pub fn new(case: &'a Case<'a>, range: Range<usize>) -> Self {
        let text = case.text;
        let near = case.mentions_near(range.start);
        let (earlier, rest) = near.split_at(near.partition_point(|own| own.range.start < range.start));
        Self {
            case,
            intent: &case.intent,
            text,
            words: &text[range.clone()],
            before: sentence_before(text, range.start),
            after: sentence_after(text, range.end),
            mention: rest.first(),
            earlier,
            later: rest.get(1..).unwrap_or_default(),
            range,
        }
    }

    pub fn doubts(&self) -> Vec<Doubt> {
        // Text this long is a statement of its own, with its hedges inside it.
        let is_statement = self.is_text() && word_count(self.words) >= 8;
        let rules = RULES.iter().take(if is_statement { 3 } else { RULES.len() });
        rules.filter_map(|(rule, check)| Some((*rule, Some(self.case.range_of(check(self)?))))).collect()
    }

    pub fn is_text(&self) -> bool {
        self.intent.kind == FieldType::Text
    }

    pub fn is_code(&self) -> bool {
        self.is_text() && has_digit(self.words) && word_count(self.words) <= 2
    }

    pub fn is_amount(&self) -> bool {
        matches!(self.intent.kind, FieldType::Number | FieldType::Integer | FieldType::Money)
    }

    /// A number that is only called "amount" may be of anything.
    pub fn is_money(&self) -> bool {
        self.intent.kind == FieldType::Money
            || self.intent.is_money && revision::VAGUE_WORDS.whole(&self.intent.wording).is_none()
    }

    pub fn is_calendar(&self) -> bool {
        self.intent.kind.is_calendar()
    }

    /// Its own words, for an objection that no others raise.
    pub fn itself_if(&self, holds: bool) -> Option<&'a str> {
        holds.then_some(self.words)
    }
}

pub(super) fn illegible<'a>(spot: &Spot<'a>) -> Option<&'a str> {
    let is_misread = spot.case.document.source().words_in(&spot.range).iter().any(Word::is_illegible);
    let lost = char::REPLACEMENT_CHARACTER;
    spot.itself_if(
        is_misread || spot.words.contains(lost) || spot.before.ends_with(lost) || spot.after.starts_with(lost),
    )
}

pub(super) fn struck<'a>(spot: &Spot<'a>) -> Option<&'a str> {
    spot.itself_if(spot.case.is_struck(&spot.range))
}

impl Case<'_> {
    pub(super) fn is_struck(&self, range: &Range<usize>) -> bool {
        let regions = overlapping(&self.document.source().layout.regions, range, |region| &region.range);
        regions.iter().any(|region| region.kind == RegionKind::Struck)
    }
}
