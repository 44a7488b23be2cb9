//! The day that a document's relative and year-less dates count from.

use std::ops::Range;

use chrono::NaiveDate;
use readback_types::{Document, ReferenceDate, RegionKind};

use crate::find::context::line_before;
use crate::lang::words;

/// A mail's headers and a letter's date stand within this many bytes of the start.
const HEAD: usize = 4096;
/// A mail's date stands within this many bytes of its other headers.
const HEADERS: usize = 1024;

words!(mail: SENDERS, RECIPIENTS, SENT, OWN_DATE);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Basis {
    /// The caller's date, or a mail's own.
    Known,
    /// The date that a document gives itself. It supplies years, but may not be the day of writing.
    Stated,
    Today,
}

#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub date: NaiveDate,
    pub basis: Basis,
    /// Where the mail that gave the date begins.
    own_from: usize,
    /// From here on, the text is an older mail with a "tomorrow" of its own.
    quoted_from: Option<usize>,
}

impl Reference {
    /// `full_dates` are the document's dates that need no reference, in order.
    pub fn of(source: &Document, given: ReferenceDate, full_dates: &[(Range<usize>, NaiveDate)]) -> Self {
        let text = source.text.as_str();
        let mut mails = full_dates.iter().filter_map(|(range, date)| Some((headers_start(text, range.start)?, *date)));
        let first = mails.next();
        let second = mails.find(|(_, date)| Some(*date) != first.map(|(_, date)| date)).map(|(start, _)| start);
        // In JSON a body may stand before its date, so several mails leave none of it dated.
        let second = second.map(|start| if text.trim_start().starts_with(['[', '{']) { 0 } else { start });
        let older = source.layout.regions.iter().find(|region| region.kind != RegionKind::Struck);
        let quoted_from = older.map(|older| older.range.start).into_iter().chain(second).min();
        let stated = || {
            let mut in_head = full_dates.iter().take_while(|(range, _)| range.start < HEAD);
            in_head
                .find(|(range, _)| {
                    OWN_DATE.whole(line_before(text, range.start).trim_end_matches([' ', ':'])).is_some()
                })
                .map(|(_, date)| *date)
        };
        let (date, basis, own_from) = match (given, first.filter(|(start, _)| *start < HEAD)) {
            (ReferenceDate::Given(date), _) => (date, Basis::Known, 0),
            (_, Some((start, date))) => (date, Basis::Known, start),
            (ReferenceDate::Today(today), None) => {
                stated().map_or((today, Basis::Today, 0), |date| (date, Basis::Stated, 0))
            }
        };
        Self { date, basis, own_from, quoted_from }
    }

    /// Whether the words at `at` were written on the reference date.
    pub fn holds_at(&self, at: usize) -> bool {
        self.own_from <= at && self.quoted_from.is_none_or(|quote| at < quote)
    }
}

/// The names of a line's header, or of its keys if it is JSON.
fn keys(line: &str) -> impl Iterator<Item = &str> {
    line.match_indices(':').filter_map(|(at, _)| line[..at].trim_end_matches('"').rsplit('"').next())
}

/// Whether `at` is on a line such as "Subject: …".
pub fn is_in_header(text: &str, at: usize) -> bool {
    let is_header = |key| [&SENDERS, &RECIPIENTS, &SENT].iter().any(|headers| headers.whole(key).is_some());
    keys(line_before(text, at)).next().is_some_and(is_header)
}

/// Whether this line names a mail's sender or subject.
pub fn opens_mail(line: &str) -> bool {
    keys(line).any(|key| SENDERS.whole(key).is_some())
}

/// If the date at `at` is a mail's own, where that mail's block of headers begins.
fn headers_start(text: &str, at: usize) -> Option<usize> {
    let label = line_before(text, at);
    SENT.whole(keys(label).last().filter(|_| label.trim_end_matches([' ', '"']).ends_with(':'))?)?;
    let near = text.ceil_char_boundary(at.saturating_sub(HEADERS))..text.floor_char_boundary(at + HEADERS);
    let is_filled = |line: &&str| !line.trim().is_empty();
    let above: usize = text[near.start..at].split_inclusive('\n').rev().take_while(is_filled).map(str::len).sum();
    let mut lines = text[at - above..near.end].lines().take_while(is_filled);
    let start = if label.contains('"') { 0 } else { at - above };
    lines.any(opens_mail).then_some(start)
}
