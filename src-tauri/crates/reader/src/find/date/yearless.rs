//! Supplies the year, and if need be the month, of a date that is written without one.

use std::ops::Range;

use chrono::{Datelike, NaiveDate};

use super::reference::Basis;
use super::relative::add_months;
use super::tense::Tense;
use super::written::Parts;
use super::{Date, Resolved};
use crate::find::Document;
use crate::find::context::{sentence_around, sentence_before, word_count};
use crate::find::cursor::{Cursor, scan};
use crate::lang::words;

/// With only today to go by, a year-less date further away than this is ambiguous.
const NEAR_DAYS: i64 = 60;
/// A date that is "due" and passed this recently may be overdue, and not next year's.
const OVERDUE_DAYS: i64 = 90;
/// In a sentence whose tense we miss, a date further away than this may as well be the other year's.
const UNTENSED_DAYS: i64 = 100;

words!(date: NAMED_YEARS: i32, pub NAMED_MONTHS: i64, BEFORE_YEAR, EXPIRY);

/// The last such day up to `origin`, and the next one from it.
fn around(parts: Parts, origin: NaiveDate) -> Option<(NaiveDate, NaiveDate)> {
    let nth = |step: i32| match parts.month {
        Some(month) => NaiveDate::from_ymd_opt(origin.year() + step, month, parts.day),
        None => add_months(origin.with_day(1)?, step.into())?.with_day(parts.day),
    };
    let last = (0..=8).filter_map(|step| nth(-step)).find(|day| *day <= origin)?;
    Some((last, (0..=8).filter_map(nth).find(|day| *day >= origin)?))
}

pub struct Yearless<'a> {
    pub document: &'a Document,
    pub date: &'a Date,
    pub parts: Parts,
    pub tense: Option<Tense>,
}

impl Yearless<'_> {
    pub fn complete(&self, range_start: Option<&Resolved>, resolved: &mut Resolved) {
        let (reference, start) = (self.document.reference(), self.date.range.start);
        resolved.reference = Some(reference.date);
        if let Some(start) = range_start.filter(|start| !start.days.is_empty())
            && let Some((_, end)) = around(self.parts, start.days[0])
            && (end - start.days[0]).num_days() < 200
        {
            resolved.days.push(end);
            resolved.is_unsettled |= start.is_unsettled;
            return;
        }
        let days = self.counted_from(reference.date);
        let Some(&day) = days.first() else { return };
        let is_quoted = !reference.holds_at(start);
        let lacks_month = self.parts.month.is_none() && (reference.basis != Basis::Known || is_quoted);
        let is_far_from_today = reference.basis == Basis::Today && (day - reference.date).num_days().abs() > NEAR_DAYS;
        // An era's year, or two digits of one: 令和6年11月2日.
        let follows_year = self.document.text()[..start]
            .strip_suffix(['年', '년'])
            .is_some_and(|year| year.ends_with(char::is_numeric));
        resolved.is_unsettled |= lacks_month || is_far_from_today || self.may_lack_its_day() || follows_year;
        let nearby = self.in_period_nearby(reference.date);
        // A year that the sentence names settles a tense that leaves two days.
        if let Some(named) = nearby.filter(|named| days.contains(named)) {
            return resolved.days.push(named);
        }
        resolved.days.extend(nearby);
        if (reference.basis == Basis::Today || is_quoted) && self.date.weekday != Some(day.weekday()) {
            // An old note's own full dates speak against the reference date's year.
            let full = self.document.full_dates();
            let nearest = full.get(full.partition_point(|(range, _)| range.start < start).saturating_sub(1));
            resolved.days.extend(nearest.and_then(|(_, origin)| self.counted_from(*origin).first().copied()));
        }
        resolved.days.extend(days);
    }

    /// The days that it can be if it was written on `origin`, the likeliest first.
    fn counted_from(&self, origin: NaiveDate) -> Vec<NaiveDate> {
        let (text, range) = (self.document.text(), &self.date.range);
        let following = Cursor::new(text, range.end).maybe(",").gap();
        let leading = sentence_before(text, range.start).trim_end_matches([',', ' ', 'の']);
        let opening = leading.trim_end_matches(" the").trim_end_matches(" on").trim_end_matches(',');
        let trailing = NAMED_YEARS.past(following).or(NAMED_MONTHS.past(following)).map(|end| &text[following.to(end)]);
        let is_period = |words: &&str| NAMED_YEARS.whole(words).is_some() || NAMED_MONTHS.whole(words).is_some();
        if let Some(day) = trailing.or(Some(opening).filter(is_period)).and_then(|words| self.in_period(words, origin))
        {
            return vec![day];
        }
        let Some((last, next)) = around(self.parts, origin) else { return Vec::new() };
        let is_named = |day: NaiveDate| Some(day.weekday()) == self.date.weekday;
        let (since, until) = ((origin - last).num_days(), (next - origin).num_days());
        let is_sentence =
            word_count(leading) >= 2 && leading.ends_with(char::is_alphabetic) && !leading.ends_with("date");
        match self.tense {
            Some(Tense::Past) => vec![last],
            Some(Tense::Future) => vec![next],
            _ if is_named(last) != is_named(next) => vec![if is_named(last) { last } else { next }],
            Some(Tense::LikelyPast) if since < until => vec![last],
            Some(Tense::LikelyPast) => vec![next, last],
            Some(Tense::Due | Tense::Present) if self.parts.month.is_none() => vec![next],
            Some(Tense::Due) if since <= OVERDUE_DAYS => vec![last, next],
            Some(Tense::Due) => vec![next],
            // "We meet on the 20th", said on the 24th.
            _ if self.parts.month.is_none() && since < until => vec![next, last],
            Some(Tense::Present) if until < since => vec![next],
            _ if is_sentence && since.min(until) > UNTENSED_DAYS => vec![next, last],
            _ => vec![if since < until { last } else { next }],
        }
    }

    /// Its day in the year or month that `words` name, as "next year" does.
    fn in_period(&self, words: &str, origin: NaiveDate) -> Option<NaiveDate> {
        match self.parts.month {
            Some(month) => {
                NaiveDate::from_ymd_opt(origin.year() + NAMED_YEARS.all(words).next()?.1, month, self.parts.day)
            }
            None => add_months(origin.with_day(1)?, NAMED_MONTHS.all(words).next()?.1)?.with_day(self.parts.day),
        }
    }

    /// Its day in a period that stands elsewhere in its sentence: "In 2019, on March 3".
    fn in_period_nearby(&self, origin: NaiveDate) -> Option<NaiveDate> {
        let text = self.document.text();
        let sentence = sentence_around(text, &self.date.range);
        let year = |here: Cursor<'_>| {
            let (year, end) =
                here.digits(4..=4).filter(|(year, _)| (1950..origin.year() + 10).contains(&(*year as i32)))?;
            let is_free = here.previous().is_none_or(|c| c.is_whitespace() || c == '(')
                && !end.at_letter()
                && !end.continues_with(".,:-/");
            // "Your 2019 Honda" and "Suite 2010" date nothing.
            let is_year = BEFORE_YEAR.ending(sentence_before(text, here.at)).is_some()
                || here.at > self.date.range.start && !end.spaces().at_letter()
                || text.get(end.at..self.date.range.start).is_some_and(|gap| word_count(gap) == 0);
            (is_free && is_year).then_some((year as i32, Cursor::new(text, end.at)))
        };
        let is_loose = |(range, _): &(Range<usize>, i32)| !self.document.is_date(range);
        let in_year = || {
            NaiveDate::from_ymd_opt(
                scan(text, sentence.clone(), year).find(is_loose)?.1,
                self.parts.month?,
                self.parts.day,
            )
        };
        self.in_period(&text[sentence.clone()], origin).or_else(in_year)
    }

    /// A card that "expires 11/27" does so in 2027.
    fn may_lack_its_day(&self) -> bool {
        let text = self.document.text();
        let years_ahead = self.parts.day as i32 - self.document.year() % 100;
        text[self.date.range.clone()].split_once('/').is_some_and(|(_, last)| last.parse() == Ok(self.parts.day))
            && (-1..10).contains(&years_ahead)
            && EXPIRY.is_in(sentence_before(text, self.date.range.start))
    }
}
