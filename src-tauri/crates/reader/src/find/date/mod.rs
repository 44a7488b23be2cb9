//! Calendar dates: found as written, then completed from the document's conventions and its reference date.

mod names;
mod reference;
mod relative;
mod tense;
mod written;
mod yearless;

use std::ops::Range;

use chrono::{Datelike, NaiveDate, Weekday};

pub use self::names::{BESIDE_DATES, MONTHS};
use self::reference::Basis;
pub use self::reference::{Reference, is_in_header, opens_mail};
use self::relative::{Relative, Which, named_week};
use self::tense::{Tense, tense, tense_after};
use self::written::{Parts, Shape, Written, Year};
use self::yearless::Yearless;
use super::Document;
use super::context::{LINKS, sentence_after, sentence_around, sentence_before};
use super::cursor::{Cursor, scan};
use super::locale::{Evidence, Order};
use crate::lang::words;

/// A weekday this many bytes from a date is that date's own: "Friday at 3pm, Nov 6".
const WEEKDAY_REACH: usize = 14;
/// A two-digit year lies at most this far ahead.
const YEARS_AHEAD: i32 = 25;

words!(date: STATED_ORDERS: Option<Order>);

#[derive(Clone, Debug)]
pub struct Date {
    pub range: Range<usize>,
    /// What it can be, the likeliest first.
    options: Vec<Parts>,
    relative: Option<Relative>,
    weekday: Option<Weekday>,
    /// It ends a range that began at the date before it.
    follows_link: bool,
    is_unsettled: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Resolved {
    /// The likeliest first.
    pub days: Vec<NaiveDate>,
    pub is_unsettled: bool,
    /// The reference date, if it was needed.
    pub reference: Option<NaiveDate>,
}

impl Date {
    pub fn is_relative(&self) -> bool {
        self.relative.is_some()
    }

    /// The one day that it is, if it needs no reference date.
    fn full(&self, document: &Document) -> Option<NaiveDate> {
        let [Parts { year: Some(year), month: Some(month), day }] = self.options[..] else { return None };
        NaiveDate::from_ymd_opt(century(year, document, None), month, day)
    }
}

pub fn find(document: &Document) -> Vec<Date> {
    let text = document.text();
    let mut previous = None;
    let read = |here| {
        let (written, end) = written::read(here, previous, document)?;
        let is_yearless = matches!(written.shape, Shape::Named(Parts { year: None, .. }));
        previous = (is_yearless && !(end.follows_letter() && here.at_digit())).then_some(end.at);
        Some((written, end))
    };
    let found: Vec<(Range<usize>, Written)> = scan(text, 0..text.len(), read).collect();
    let shown = found.iter().filter_map(|(_, written)| order_shown(&written.shape, document));
    let evidence: Evidence<Order> = shown.chain(STATED_ORDERS.all(text).filter_map(|(_, order)| order)).collect();
    let is_european = text.contains('€');
    let mut dates: Vec<Date> = Vec::with_capacity(found.len());
    for (range, Written { shape, weekday, is_unsettled }) in found {
        let (options, relative) = match shape {
            Shape::Named(parts) => (vec![parts], None),
            Shape::Digits { orders, separator } => {
                (choose_order(orders, separator, evidence, is_european, document), None)
            }
            Shape::Relative(relative) => (Vec::new(), Some(relative)),
        };
        let gap = dates.last().map(|last| &text[last.range.end..range.start]).filter(|gap| gap.len() < 16);
        let follows_link = gap.is_some_and(|gap| LINKS.whole(gap).is_some() || gap.trim() == ",");
        dates.push(Date { range, options, relative, weekday, follows_link, is_unsettled });
    }
    for second in (1..dates.len()).chain((1..dates.len()).rev()) {
        if let [first, second] = &mut dates[second - 1..=second]
            && let ([start], [end], true) = (&mut first.options[..], &mut second.options[..], second.follows_link)
        {
            share_parts(start, end);
        }
    }
    dates
}

/// The order that a date such as `25/12/2026` proves.
fn order_shown(shape: &Shape, document: &Document) -> Option<Order> {
    let Shape::Digits { orders, .. } = shape else { return None };
    let may_be_year_first = may_be_year_first(orders, document);
    let mut usual = orders.iter().filter(|(order, _)| may_be_year_first || *order != Order::Year);
    match (usual.next(), usual.next()) {
        (Some((order, parts)), None) if parts.year.is_some() || parts.day > 16 => Some(*order),
        _ => None,
    }
}

/// `26/11/02` begins with its year only where that is the custom, or where nothing else gives a recent date.
fn may_be_year_first(orders: &[(Order, Parts)], document: &Document) -> bool {
    let is_recent =
        |parts: &Parts| parts.year.is_some_and(|year| century(year, document, None).abs_diff(document.year()) <= 2);
    match document.conventions.order {
        Some(order) => order == Order::Year,
        None if document.is_foreign() => !document.detected().is_day_first(),
        None => orders.iter().all(|(order, parts)| is_recent(parts) == (*order == Order::Year)),
    }
}

fn choose_order(
    mut orders: Vec<(Order, Parts)>,
    separator: char,
    evidence: Evidence<Order>,
    is_european: bool,
    document: &Document,
) -> Vec<Parts> {
    let locale = document.conventions.order;
    let is_day_first = document.detected().is_day_first();
    let order = evidence.or(|| match locale {
        // Neither a foreign text nor a dotted date follows an American reader's habit.
        Some(Order::Month) if is_day_first || separator == '.' => None,
        Some(Order::Year) if is_day_first => Some(Order::Day),
        None if is_day_first || separator == '.' && is_european => Some(Order::Day),
        locale => locale,
    });
    if orders.len() > 1 && !may_be_year_first(&orders, document) {
        orders.retain(|(order, _)| *order != Order::Year);
    }
    if orders.iter().any(|(own, _)| Some(*own) == order) {
        orders.retain(|(own, _)| Some(*own) == order);
    } else if separator == '.' {
        orders.sort_by_key(|(order, _)| *order != Order::Day);
    }
    let mut options: Vec<Parts> = orders.into_iter().map(|(_, parts)| parts).collect();
    options.dedup();
    options
}

/// In "2-5 May 2026" and "Dec 28 to Jan 3, 2027", one end completes the other.
fn share_parts(start: &mut Parts, end: &mut Parts) {
    let wraps = u32::from(start.day > end.day);
    match (start.month, end.month) {
        (None, Some(month)) => start.month = Some((month + 11 - wraps) % 12 + 1),
        (Some(month), None) => end.month = Some((month - 1 + wraps) % 12 + 1),
        _ => {}
    }
    let wraps = i32::from(start.month > end.month);
    match (start.year, end.year) {
        (None, Some(Year::Full(year))) => start.year = Some(Year::Full(year - wraps)),
        (Some(Year::Full(year)), None) => end.year = Some(Year::Full(year + wraps)),
        _ => {}
    }
}

fn century(year: Year, document: &Document, tense: Option<Tense>) -> i32 {
    let latest = document.year() + if matches!(tense, Some(Tense::Past | Tense::LikelyPast)) { 5 } else { YEARS_AHEAD };
    match year {
        Year::Full(year) => year,
        Year::Short(year) => latest - (latest - year).rem_euclid(100),
    }
}

/// The dates that need no reference date, in order.
pub fn full_dates(document: &Document) -> Vec<(Range<usize>, NaiveDate)> {
    document.dates().iter().filter_map(|date| Some((date.range.clone(), date.full(document)?))).collect()
}

/// The days that each of the document's dates can be. `field` gives the tense where the sentence has none.
pub fn resolve_all(document: &Document, field: &str) -> Vec<Resolved> {
    let field_tense = tense(field);
    let mut all: Vec<Resolved> = Vec::with_capacity(document.dates().len());
    for date in document.dates() {
        let start = all.last().filter(|_| date.follows_link);
        all.push(resolve(date, document, field_tense, start));
    }
    for (first, pair) in document.dates().windows(2).enumerate() {
        let is_beside = pair[1].range.start - pair[0].range.end <= WEEKDAY_REACH;
        for (named, dated) in [(0, 1), (1, 0)] {
            if let Some(Relative::Weekday(weekday, Which::Bare)) = pair[named].relative
                && let [day] = all[first + dated].days[..]
                && is_beside
                && day.weekday() == weekday
            {
                all[first + named] = all[first + dated].clone();
            }
        }
    }
    all
}

/// The "3" of "Tue 3", which may be the day of the month.
fn day_beside(text: &str, at: usize) -> Option<u32> {
    let (day, end) = Cursor::new(text, at).eat(" ")?.digits(1..=2)?;
    (end.maybe(".,").at_line_end() || end.rest().starts_with(" at ")).then_some(day)
}

fn resolve(date: &Date, document: &Document, field_tense: Option<Tense>, range_start: Option<&Resolved>) -> Resolved {
    let leading = || sentence_before(document.text(), date.range.start);
    let tense = || {
        let is_first = leading().split_whitespace().count() <= 1 && !leading().contains(':');
        let following = || tense_after(sentence_after(document.text(), date.range.end), is_first);
        match tense(leading()).or_else(following) {
            // "The deadline is" and "the order date is" leave it to the field.
            own @ (None | Some(Tense::Present)) => field_tense.filter(|tense| *tense != Tense::Unclear).or(own),
            Some(Tense::LikelyPast) if field_tense == Some(Tense::Past) => field_tense,
            own => own,
        }
    };
    let mut resolved = Resolved { is_unsettled: date.is_unsettled, ..Resolved::default() };
    if let Some(relative) = date.relative {
        let reference = document.reference();
        let start = range_start
            .and_then(|start| start.days.first())
            .filter(|_| matches!(relative, Relative::Weekday(_, Which::Bare)));
        resolved.days =
            start.map_or_else(|| relative.resolve(reference.date, tense()), |start| relative.resolve(*start, None));
        if let Relative::Weekday(day, Which::Bare) = relative
            && let Some(week) = named_week(&document.text()[sentence_around(document.text(), &date.range)], document)
        {
            resolved.days.splice(..0, Relative::Weekday(day, week).resolve(reference.date, None));
        }
        let lacks_reference = reference.basis != Basis::Known || !reference.holds_at(date.range.start);
        // "Two years ago".
        let names_no_day = matches!(relative, Relative::Months(..0));
        // "It was delivered in three days".
        let is_length = || document.text()[date.range.clone()].starts_with("in ") && tense() == Some(Tense::Past);
        let is_contradicted = || {
            day_beside(document.text(), date.range.end)
                .is_some_and(|day| resolved.days.iter().any(|own| own.day() != day))
        };
        let follows_doubt = start.is_some() && range_start.is_some_and(|start| start.is_unsettled);
        resolved.is_unsettled = lacks_reference || names_no_day || is_length() || is_contradicted() || follows_doubt;
        resolved.reference = Some(reference.date);
    }
    for &parts in &date.options {
        match (parts.year, parts.month) {
            (Some(year), Some(month)) => {
                let tense = matches!(year, Year::Short(_)).then(tense).flatten();
                resolved.days.extend(NaiveDate::from_ymd_opt(century(year, document, tense), month, parts.day));
            }
            _ => {
                let month = parts.month.or_else(|| {
                    MONTHS
                        .all(leading())
                        .filter(|(range, month)| {
                            !month.is_weak && leading()[range.start..].starts_with(char::is_uppercase)
                        })
                        .last()
                        .map(|(_, month)| month.number)
                });
                Yearless { document, date, parts: Parts { month, ..parts }, tense: tense() }
                    .complete(range_start, &mut resolved);
            }
        }
    }
    if let Some(weekday) = date.weekday {
        match resolved.days.iter().any(|day| day.weekday() == weekday) {
            true => resolved.days.retain(|day| day.weekday() == weekday),
            false => resolved.is_unsettled = true,
        }
    }
    let mut seen = std::collections::HashSet::new();
    resolved.days.retain(|day| seen.insert(*day));
    resolved.is_unsettled |= resolved.days.len() > 1;
    resolved
}
