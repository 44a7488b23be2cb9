//! Lengths of time.

use std::ops::Range;

use super::context::{LINKS, ONE, past_and};
use super::cursor::{Cursor, scan};
use super::locale::DecimalMark;
use super::numeral::{fraction, json_literal, numeral, vulgar_fraction};
use super::units::{AND_A_PART, MONTHS, Measure, PERIODS, WORKING_TIME, labelled};
use super::{Document, tidy};
use crate::lang::words;

pub const MINUTE: f64 = 60.0;
const HOUR: f64 = 3600.0;
pub const DAY: f64 = 86_400.0;
/// The calendar's mean month.
pub const MONTH: f64 = 2_629_746.0;

words!(duration: FRACTIONS: f64, QUALIFIERS, TERMS);

#[derive(Clone, Debug)]
pub struct Duration {
    pub range: Range<usize>,
    length: Length,
    /// It counts business days or hours, which are no fixed stretch of the calendar.
    pub is_working_time: bool,
}

/// A unit of time, in seconds.
pub fn period(here: Cursor<'_>) -> Option<(f64, Cursor<'_>)> {
    PERIODS.at(here).map(|(unit, end)| (seconds(unit), end))
}

fn seconds((dimension, size): Measure) -> f64 {
    if dimension == MONTHS { size * MONTH } else { size }
}

/// Months are kept apart, as they have no fixed number of seconds.
#[derive(Clone, Copy, Debug, Default)]
struct Length {
    seconds: f64,
    months: f64,
    /// What else the words can mean, as a multiple.
    rival: Option<f64>,
}

impl Length {
    fn add(&mut self, count: f64, unit: f64) {
        if unit >= MONTH { self.months += count * unit / MONTH } else { self.seconds += count * unit }
    }
}

impl Duration {
    /// Each length that it can be in `unit`, and whether the conversion is exact.
    pub fn in_unit(&self, unit: Option<&str>) -> (Vec<f64>, bool) {
        let unit = unit.and_then(|unit| period(unit.into())).map_or(1.0, |(unit, _)| unit);
        let Length { seconds, months, rival } = self.length;
        let count = (seconds + months * MONTH) / unit;
        let is_exact = if unit >= MONTH { seconds == 0.0 } else { months == 0.0 };
        ([1.0].into_iter().chain(rival).map(|times| tidy(count * times)).collect(), is_exact)
    }
}

/// Those that start `within`.
pub fn find(document: &Document, within: Range<usize>) -> Vec<Duration> {
    let text = document.text();
    let read = |here| {
        let here = Some(here).filter(|here: &Cursor<'_>| !here.follows_letter() && !here.continues_from(".,:/"))?;
        let worded = || in_words(here, document).or_else(|| range_start(here, document));
        iso(here)
            .or_else(|| stopwatch(here))
            .or_else(worded)
            .or_else(|| payment_terms(here))
            .or_else(|| under_unit(here))
    };
    let duration = |(range, length): (Range<usize>, Length)| {
        // The start of "3-5 business days" has its unit further on.
        let unit = PERIODS.all(&text[range.start..text.floor_char_boundary(range.end + 32)]).next();
        Duration { is_working_time: unit.is_some_and(|(_, (dimension, _))| dimension == WORKING_TIME), range, length }
    };
    scan(text, document.with_run_up(&within), read)
        .filter(|(range, _)| within.contains(&range.start))
        .map(duration)
        .collect()
}

/// `PT1H30M` or `P2W`.
fn iso(start: Cursor<'_>) -> Option<(Length, Cursor<'_>)> {
    let (mut here, mut length, mut is_time) = (start.eat("P")?, Length::default(), false);
    for _ in 0..7 {
        is_time |= here.peek() == Some('T');
        let Some((count, end)) = here.maybe("T").digits(1..=6) else { break };
        let letter = end.peek().filter(|letter| if is_time { "HMS" } else { "YMWD" }.contains(*letter))?;
        let unit = if letter == 'M' && !is_time { MONTH } else { period(letter.to_string().as_str().into())?.0 };
        length.add(count.into(), unit);
        here = end.take(|_| true)?;
    }
    (here.at > start.at + 1 && !here.at_letter()).then_some((length, here))
}

/// "Net 30".
fn payment_terms(start: Cursor<'_>) -> Option<(Length, Cursor<'_>)> {
    let (days, end) = TERMS.past(start)?.maybe(" -").digits(1..=3)?;
    let is_alone = !end.continues_with(".,") && !end.spaces().at_letter();
    is_alone.then_some((Length { seconds: f64::from(days) * DAY, ..Length::default() }, end))
}

/// "Duration (min): 45" or `"duration_ms": 5400`.
fn under_unit(start: Cursor<'_>) -> Option<(Length, Cursor<'_>)> {
    let (numeral, end) = json_literal(start).or_else(|| numeral(Some(start).filter(|here| here.at_digit())?, false))?;
    let unit = labelled(start.text, start.at, &PERIODS).filter(|(dimension, _)| *dimension != WORKING_TIME)?;
    let mut length = Length::default();
    length.add(numeral.under(DecimalMark::Point), seconds(unit));
    (numeral.both().is_none() && !end.at_letter() && !end.continues_with("-/:")).then_some((length, end))
}

/// `1:30:00`, or `1:30`, which is hours or minutes unless a unit follows.
fn stopwatch(start: Cursor<'_>) -> Option<(Length, Cursor<'_>)> {
    let (first, end) = start.digits(1..=3)?;
    let (second, end) = end.eat(":")?.digits(2..=2).filter(|(count, _)| *count < 60)?;
    let minutes = f64::from(first * 60 + second);
    let (seconds, rival, end) = match (end.eat(":").and_then(|next| next.digits(2..=2)), period(end.spaces())) {
        (Some((third, end)), _) => (minutes * MINUTE + f64::from(third), None, end),
        (None, Some((unit, end))) if unit == HOUR || unit == MINUTE => (minutes * unit / 60.0, None, end),
        _ => (minutes * MINUTE, Some(1.0 / 60.0), end),
    };
    super::time::CLOCK_WORDS.at(end.spaces()).is_none().then_some((Length { seconds, months: 0.0, rival }, end))
}

/// A count and its unit, and what else the count can mean.
fn term<'a>(start: Cursor<'a>, document: &Document) -> Option<(f64, Option<f64>, f64, Cursor<'a>)> {
    let (mut count, mut rival, mut end) = if let Some((part, end)) = fraction(start) {
        (part, None, end)
    } else if start.at_digit() {
        let (numeral, end) = numeral(start, false)?;
        let count = numeral.under(document.conventions.mark.unwrap_or(DecimalMark::Point));
        let both = numeral.both().filter(|_| document.conventions.mark.is_none());
        (count, both.map(|(small, large)| if count == large { small / large } else { large / small }), end)
    } else {
        let (count, end) = vulgar_fraction(start)
            .or_else(|| FRACTIONS.at(start))
            .or_else(|| document.spelled().cardinal(start))
            .or_else(|| Some((1.0, ONE.past(start)?)))?;
        (count, None, end)
    };
    let part = vulgar_fraction(end.maybe(" ")).or_else(|| fraction(end.eat(" ")?));
    if let Some((part, part_end)) = part.or_else(|| AND_A_PART.at(end.gap())) {
        (count, end) = (count + part, part_end);
    }
    // Contracts say it twice: "thirty (30) days".
    if let Some((repeated, repeat_end)) = end.gap().eat("(").and_then(|inside| inside.digits(1..=4)) {
        rival = (f64::from(repeated) != count && count > 0.0).then(|| f64::from(repeated) / count);
        end = repeat_end.eat(")")?;
    }
    let unit_start = QUALIFIERS.skip(end.eat("-").unwrap_or(end.gap()));
    let (unit, unit_end) = period(unit_start)?;
    let is_initial = unit_end.at - unit_start.at == 1;
    (!is_initial || start.at_digit() && (unit_start.at == end.at || unit == HOUR || unit == 1.0))
        .then_some((count, rival, unit, unit_end))
}

/// The "3" of "3-5 days".
fn range_start<'a>(start: Cursor<'a>, document: &Document) -> Option<(Length, Cursor<'a>)> {
    let (count, end) = match start.at_digit() {
        true => numeral(start, false).map(|(numeral, end)| (numeral.under(DecimalMark::Point), end))?,
        false => document.spelled().cardinal(start)?,
    };
    let (last, _, unit, _) = term(LINKS.past(end.spaces())?.spaces(), document)?;
    let mut length = Length::default();
    length.add(count, unit);
    (count < last).then_some((length, end))
}

/// "90 min", "two and a half hours", "1h30" or "2 years, 3 months".
fn in_words<'a>(start: Cursor<'a>, document: &Document) -> Option<(Length, Cursor<'a>)> {
    let (count, rival, mut unit, mut end) = term(start, document)?;
    let mut length = Length { rival, ..Length::default() };
    length.add(count, unit);
    let next_term = |end: Cursor<'a>| {
        let next = end.spaces().maybe(",.").spaces();
        term(past_and(next).unwrap_or(next), document)
    };
    // "3 days, 2 nights" is not five days, so each unit must be smaller than the last.
    while let Some((count, _, smaller, term_end)) =
        next_term(end).filter(|term| term.2 < unit && (unit <= HOUR || end.peek() != Some('.')))
    {
        length.add(count, smaller);
        (unit, end) = (smaller, term_end);
    }
    if let Some((part, part_end)) = AND_A_PART.at(end.gap()) {
        length.add(part, unit);
        end = part_end;
    } else if let Some((minutes @ ..60, minutes_end)) = end.maybe(" ").digits(2..=2).filter(|_| unit == HOUR)
        && !minutes_end.continues_with(".,:/")
    {
        let hours = length.seconds;
        length.add(minutes.into(), MINUTE);
        // In "2 hours 20 miles" the second number counts something else.
        if !end.at_digit() && minutes_end.spaces().at_letter() {
            length.rival = Some(hours / length.seconds);
        }
        end = minutes_end;
    }
    (!end.at_digit()).then_some((length, end))
}
