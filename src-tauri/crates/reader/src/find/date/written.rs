//! Dates as they are written, before the missing parts and the order are settled.

use chrono::{NaiveDate, Weekday};

use super::names::{MONTHS, WEEKDAYS, inflected_month};
use super::relative::{Relative, relative, weekday_of};
use super::yearless::NAMED_MONTHS;
use crate::find::Document;
use crate::find::context::{LINKS, PARTICLES, line_before};
use crate::find::currency::currency;
use crate::find::cursor::{Cursor, DASHES};
use crate::find::locale::Order;
use crate::find::units::{COUNTED, PERCENT, SCALES};
use crate::lang::words;

words!(date: ORDINAL_ENDINGS, FILLERS, THE, VERBS);

/// What the Buddhist era, which Thailand counts in, is ahead.
const BUDDHIST_YEARS: u32 = 543;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Year {
    Full(i32),
    /// Its last two digits.
    Short(i32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parts {
    pub year: Option<Year>,
    pub month: Option<u32>,
    pub day: u32,
}

impl Parts {
    fn exists(self) -> bool {
        let year = match self.year {
            Some(Year::Full(year)) => year,
            Some(Year::Short(year)) => 2000 + year,
            None => 2000,
        };
        NaiveDate::from_ymd_opt(year, self.month.unwrap_or(1), self.day).is_some()
    }
}

#[derive(Clone, Debug)]
pub enum Shape {
    Named(Parts),
    /// Digits alone: each order under which they are a date.
    Digits {
        orders: Vec<(Order, Parts)>,
        separator: char,
    },
    Relative(Relative),
}

#[derive(Clone, Debug)]
pub struct Written {
    pub shape: Shape,
    /// The weekday written beside it.
    pub weekday: Option<Weekday>,
    /// Its month or its year may be another.
    pub is_unsettled: bool,
}

/// `previous` is where the last date ended, if it named its month first, as in "Nov 2-5".
pub fn read<'a>(start: Cursor<'a>, previous: Option<usize>, document: &Document) -> Option<(Written, Cursor<'a>)> {
    let weekday = WEEKDAYS.at(start);
    let first = weekday.map_or(start, |(_, end)| THE.skip(end.maybe(".").maybe(",").spaces().maybe("(").spaces()));
    let named = || {
        let (parts, end) = year_first(first, document)
            .or_else(|| day_first(first, document))
            .or_else(|| month_first(first, document))
            .or_else(|| bare_day(first, previous, weekday.is_some(), document))?;
        parts.exists().then_some((Shape::Named(parts), end))
    };
    let Some((mut shape, mut end)) = in_digits(first).or_else(named) else {
        let (relative, end) = relative(start, document)?;
        return Some((Written { shape: Shape::Relative(relative), weekday: None, is_unsettled: false }, end));
    };
    let words = &start.text[first.to(end)];
    let mut is_unsettled = MONTHS.all(words).any(|(_, month)| month.is_disputed);
    // Digits that are no year of ours may be one of another calendar.
    let is_year = |(other, end): &(u32, Cursor<'_>)| {
        if *other < 1000 { end.at_line_end() } else { COUNTED.at(end.spaces()).is_none() }
    };
    if let Shape::Named(Parts { year: year @ None, month: Some(_), .. }) = &mut shape
        && let Some((other, other_end)) =
            before_year(end).digits(2..=4).filter(|other| is_year(other) && !end.at_line_end())
    {
        let is_buddhist = (2400..2700).contains(&other);
        is_unsettled |= !(is_buddhist && words.contains(|c| ('ก'..='ฮ').contains(&c)));
        if is_buddhist {
            (*year, end) = (Some(Year::Full((other - BUDDHIST_YEARS) as i32)), other_end);
        }
    }
    // "Nov 3 (Tuesday)" is one date.
    let bracketed = end.spaces().eat("(").and_then(|inside| WEEKDAYS.at(inside));
    let trailing = bracketed.and_then(|(name, end)| Some((name, end.eat(")")?)));
    let closed = end.eat(")").filter(|_| first.previous() == Some('(') && first.at > start.at);
    let weekday = weekday.or(trailing).map(|(name, _)| weekday_of(name));
    Some((Written { shape, weekday, is_unsettled }, trailing.map(|(_, end)| end).or(closed).unwrap_or(end)))
}

fn before_year(end: Cursor<'_>) -> Cursor<'_> {
    FILLERS.skip(end.maybe(".").spaces().maybe(",،").gap())
}

fn full_year(here: Cursor<'_>) -> Option<(Year, Cursor<'_>)> {
    here.digits(4..=4).filter(|(year, _)| (1600..2200).contains(year)).map(|(year, end)| (Year::Full(year as i32), end))
}

fn any_year(here: Cursor<'_>) -> Option<(Year, Cursor<'_>)> {
    full_year(here).or_else(|| here.digits(2..=2).map(|(year, end)| (Year::Short(year as i32), end)))
}

/// Whether the digits that end here are an amount or a time of day.
fn is_quantity(end: Cursor<'_>) -> bool {
    let next = end.spaces();
    let has_fraction = end.continues_with(":.,") && end.maybe(",").digits(4..=4).is_none();
    let has_unit = || PERCENT.at(next).is_some() || SCALES.at(next).is_some();
    let has_currency = || currency(next).is_some_and(|(_, after)| !after.spaces().at_digit());
    has_fraction || has_unit() || has_currency() || crate::find::time::CLOCK_WORDS.at(next).is_some()
}

/// Whether no noun follows that the digits could be counting.
fn is_complete(end: Cursor<'_>) -> bool {
    !end.spaces().at_letter() || PARTICLES.at(end.spaces()).is_some() || NAMED_MONTHS.at(end.spaces()).is_some()
}

/// `03/04/2026`, `3.4.26`, `11/2`, `2.11.` or `20261102`.
fn in_digits(start: Cursor<'_>) -> Option<(Shape, Cursor<'_>)> {
    if !start.at_digit() || start.follows_letter() || start.continues_from(".") {
        return None;
    }
    if let Some((packed, end)) = start.digits(8..=8).filter(|(packed, _)| (1990..2100).contains(&(packed / 10_000))) {
        let parts = Parts {
            year: Some(Year::Full(packed as i32 / 10_000)),
            month: Some(packed / 100 % 100),
            day: packed % 100,
        };
        let is_alone = !matches!(start.previous(), Some('-' | '#' | '/'))
            && !end.continues_with("-./")
            && (!end.at_letter() || end.continues_with("T"));
        return (is_alone && parts.exists()).then_some((Shape::Named(parts), end));
    }
    let (first, after_first) = start.digits(1..=2)?;
    // A slash before it parts it from a number only if it has none of its own: "70402918/26.06.2025".
    let separator =
        after_first.maybe(" ").peek().filter(|c| "/.-".contains(*c) && (*c == '.' || !start.continues_from("/")))?;
    let second_start = after_first.maybe(" ").take(|_| true)?.maybe(" ");
    let is_spaced = second_start.at > after_first.at + 1;
    let (second, after_second) = second_start.digits(1..=2)?;
    let closed = after_second.maybe(if is_spaced { " " } else { "" }).take(|c| c == separator);
    let year = closed.and_then(|closed| {
        full_year(closed.maybe(if is_spaced || separator == '.' { " " } else { "" }))
            .or(any_year(closed).filter(|_| !is_spaced))
    });
    let end = match (year, separator) {
        (Some((_, end)), _) => end,
        // Only a whole date follows a comma as the next cell of a row, and not as a fraction.
        _ if is_spaced || start.continues_from(",/") => return None,
        (None, '/') if closed.is_none() && (first, second) != (24, 7) && !is_quantity(after_second) => after_second,
        // "2.11." is a date in German, and a number at the end of a sentence in English.
        (None, '.') if closed?.spaces().peek().is_some_and(|c| c.is_lowercase() || ",)-–".contains(c)) => closed?,
        _ => return None,
    };
    let joiners = if separator == '-' { "-./" } else { "./" };
    if end.continues_with(joiners) || end.at_digit() || separator == '-' && start.continues_from("-") {
        return None;
    }
    let year = year.map(|(year, _)| year);
    let mut orders = vec![
        (Order::Month, Parts { year, month: Some(first), day: second }),
        (Order::Day, Parts { year, month: Some(second), day: first }),
    ];
    if let Some(Year::Short(day)) = year.filter(|_| after_first.at - start.at == 2) {
        orders
            .push((Order::Year, Parts { year: Some(Year::Short(first as i32)), month: Some(second), day: day as u32 }));
    }
    orders.retain(|(_, parts)| parts.exists());
    (!orders.is_empty()).then_some((Shape::Digits { orders, separator }, end))
}

/// `2026-11-02`, `2026 Nov 2`, `2026. 11. 2`, `2026. gada 2. novembris`, `2026年11月2日` or `11月2日`.
fn year_first<'a>(start: Cursor<'a>, document: &Document) -> Option<(Parts, Cursor<'a>)> {
    let year = full_year(start);
    let month_start = year.and_then(|(_, end)| end.spaces().eat("年년")).map_or(start, Cursor::spaces);
    if let Some((month, end)) = month_start.digits(1..=2)
        && let Some(day_start) = end.spaces().eat("月월")
    {
        let (day, end) = day_start.spaces().digits(1..=2)?;
        return Some((
            Parts { year: year.map(|(year, _)| year), month: Some(month), day },
            end.spaces().eat("日号일").or(year.map(|_| end))?,
        ));
    }
    let (year, end) = year.filter(|_| !start.continues_from("./"))?;
    // Further into a line, four digits and a space are as often a code.
    let opens_value = || line_before(start.text, start.at).trim_end().chars().next_back().is_none_or(|c| c == ':');
    let month = end.eat(" ").filter(|next| next.at_letter() && opens_value());
    if let Some(next) = FILLERS.past(end.maybe(".").spaces()).map(Cursor::spaces).or(month) {
        let (parts, end) = month_first(next, document).or_else(|| day_first(next, document))?;
        return parts.year.is_none().then_some((Parts { year: Some(year), ..parts }, end));
    }
    let separator = end.peek().filter(|c| "/.".contains(*c) || DASHES.contains(*c))?;
    let space = if separator == '.' { " " } else { "" };
    let month_start = end.take(|_| true)?.maybe(space);
    let (month, end) =
        month_start.digits(1..=2).or_else(|| MONTHS.at(month_start).map(|(name, end)| (name.number, end)))?;
    let (day, end) = end.take(|c| c == separator || c == ' ' && end.follows_letter())?.maybe(space).digits(1..=2)?;
    (!end.continues_with(".")).then_some((Parts { year: Some(year), month: Some(month), day }, end))
}

/// A day of the month, and whether it is marked as an ordinal.
fn day<'a>(start: Cursor<'a>, document: &Document) -> Option<(u32, bool, Cursor<'a>)> {
    match start.digits(1..=2) {
        Some((day, end)) => Some(ORDINAL_ENDINGS.past(end).map_or((day, false, end), |end| (day, true, end))),
        None => document.spelled().ordinal(start).map(|(day, end)| (day, true, end)),
    }
}

/// The year after a day and a month. Two digits count only where they are plainly a year.
fn trailing_year(end: Cursor<'_>, is_tight: bool) -> Option<(Year, Cursor<'_>)> {
    let spaced = before_year(end);
    let is_last = |(_, end): &(Year, Cursor<'_>)| {
        end.at_line_end()
            || end.spaces().peek().is_some_and(|c| c.is_uppercase() || ".,;)".contains(c))
            || end.spaces().digits(1..=2).is_some_and(|(_, end)| end.continues_with(":"))
    };
    let year = match end.eat("-/.").filter(|_| is_tight).or(Some(end).filter(|end| end.at_digit())) {
        Some(tight) if tight.at_digit() => any_year(tight),
        _ => full_year(spaced)
            .or_else(|| any_year(spaced.eat("'’")?))
            .or_else(|| any_year(end.eat(" ").filter(|_| end.follows_letter())?).filter(is_last)),
    };
    // A full stop ends the sentence unless it ends an abbreviation, and a line of its own is not this date's year.
    year.filter(|(year, year_end)| {
        let ends_cell = year_end.eat(",:").is_some() && (is_tight || matches!(year, Year::Full(_)));
        // A word after a full year is seldom its currency or scale: "2014 р." and "2014 Grand Hotel" are dates.
        let has_word = matches!(year, Year::Full(_)) && year_end.spaces().at_letter();
        let is_amount = !ends_cell && !has_word && is_quantity(*year_end);
        let starts_other_date = year_end.continues_with("/") || end.at_line_end() && year_end.continues_with("-");
        !is_amount && !starts_other_date && COUNTED.at(year_end.spaces()).is_none()
    })
}

/// `2 Nov`, `2nd of November 2026`, `2. März`, `02-NOV-26` or `02NOV2026`.
fn day_first<'a>(start: Cursor<'a>, document: &Document) -> Option<(Parts, Cursor<'a>)> {
    if start.follows_letter() || start.continues_from(".:/") || start.previous().is_some_and(|c| "$£€#".contains(c))
    {
        return None;
    }
    let (day, is_ordinal, day_end) = day(start, document)?;
    let tight = day_end.eat("-/.").filter(|next| next.at_letter());
    let spaced = if is_ordinal { day_end.gap() } else { day_end.maybe(".").spaces() };
    let month_start = tight.unwrap_or(FILLERS.skip(spaced).maybe("בל"));
    let (month, month_end) = MONTHS.at(month_start).or_else(|| inflected_month(month_start))?;
    let year = trailing_year(month_end, tight.is_some());
    let is_verb = is_verb(month_start) && month_end.spaces().at_letter() && month_start.at == spaced.at && !is_ordinal;
    let is_worded = !start.at_digit() && month_start.at == spaced.at;
    // In "Room 12 March 3" the month belongs to the day after it.
    let day_follows = || {
        !is_ordinal
            && month_end
                .eat(" ")
                .and_then(|next| self::day(next, document))
                .is_some_and(|(.., end)| !is_quantity(end) && is_complete(end))
    };
    let may_be_other_word = || is_verb || month.is_weak && !document.is_foreign();
    let may_be_other_number = || start.continues_from(",") || is_worded || tight.is_none() && day_follows();
    if year.is_none() && (may_be_other_word() || may_be_other_number()) {
        return None;
    }
    Some((
        Parts { year: year.map(|(year, _)| year), month: Some(month.number), day },
        year.map_or(month_end, |(_, end)| end),
    ))
}

fn is_verb(month: Cursor<'_>) -> bool {
    VERBS.at(month).is_some() && month.peek().is_some_and(char::is_lowercase)
}

/// `Nov 2`, `November the 2nd, 2026` or `Nov-02-26`.
fn month_first<'a>(start: Cursor<'a>, document: &Document) -> Option<(Parts, Cursor<'a>)> {
    let (month, month_end) = MONTHS.at(start)?;
    let tight = month_end.eat("-/");
    let is_short = start.text[start.to(month_end)].chars().count() <= 4;
    let day_start = tight.unwrap_or(THE.skip(month_end.maybe(if is_short { "." } else { "" }).gap()));
    let (day, _, end) = day(day_start, document).filter(|_| day_start.at_digit() || !is_verb(start))?;
    if is_quantity(end) || end.at_letter() || tight.is_none() && end.continues_with("/") {
        return None;
    }
    let year = trailing_year(end, tight.is_some()).filter(|_| end.peek() != Some('.'));
    // "Mar" is also Tuesday: "mar. 5 mai 2014".
    let is_weekday = year.is_none() && day_first(day_start, document).is_some_and(|(parts, _)| parts.year.is_some());
    if is_weekday || month.is_weak && !matches!(year, Some((Year::Full(_), _))) {
        return None;
    }
    Some((Parts { year: year.map(|(year, _)| year), month: Some(month.number), day }, year.map_or(end, |(_, end)| end)))
}

/// A day with no month of its own: "the 3rd", or one end of "2-5 May" and "May 2-5, 2026".
fn bare_day<'a>(
    start: Cursor<'a>,
    previous: Option<usize>,
    after_weekday: bool,
    document: &Document,
) -> Option<(Parts, Cursor<'a>)> {
    if start.follows_letter() || start.continues_from(".,:/") {
        return None;
    }
    let (day, is_ordinal, end) = day(start, document).filter(|(.., end)| !end.at_letter() && !is_quantity(*end))?;
    let parts = Parts { year: None, month: None, day };

    if previous
        .is_some_and(|previous| start.at - previous < 16 && LINKS.whole(&start.text[previous..start.at]).is_some())
    {
        let year = trailing_year(end, false);
        let is_dashed = start.previous().is_some_and(|c| DASHES.contains(c));
        return (year.is_some() || is_ordinal || is_dashed || is_complete(end))
            .then(|| (Parts { year: year.map(|(year, _)| year), ..parts }, year.map_or(end, |(_, end)| end)));
    }
    let dotted = end.maybe(".");
    if LINKS.past(dotted.spaces()).is_some_and(|next| day_first(next.spaces(), document).is_some()) {
        return Some((parts, dotted));
    }
    let is_introduced = is_ordinal && (after_weekday || THE.ending(line_before(start.text, start.at)).is_some());
    (is_introduced && (start.at_digit() && is_complete(end) && end.peek() != Some('-') || end.continues_with(DASHES)))
        .then_some((parts, end))
}
