//! Dates that count from another day: "tomorrow", "in two weeks", "next Friday".

use chrono::{Datelike, Days, Months, NaiveDate, TimeDelta, Weekday};

use super::names::{MONTHS, Name, WEEKDAYS};
use super::tense::Tense;
use crate::find::Document;
use crate::find::context::{ONE, past_and, sentence_before};
use crate::find::cursor::{Cursor, scan};
use crate::find::duration::{DAY, MONTH, period};
use crate::find::units::{AND_A_PART, PERIODS, WORKING_TIME};
use crate::lang::words;

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Which {
    Bare,
    This,
    Coming,
    Next,
    Last,
    /// A week after the coming one.
    WeekAfter,
    /// In the week that is this many from the present one.
    InWeek(i64),
}

#[derive(Clone, Copy, Debug)]
pub enum Relative {
    Days(i64),
    Months(i64),
    EndOfMonth(i64),
    Weekday(Weekday, Which),
}

words!(date: NAMED_DAYS: i64, NAMED_WEEKS: i64, MONTH_ENDS: i64, LEADING: Which, TRAILING: Which, COUNT_LEADS: i64);
words!(date: COUNT_ENDS: i64, MORNINGS, BEFORE_MORNING, BEFORE_WEEKDAY, OTHER_ORIGIN, OTHER_WEEK, OCCASIONS);

pub fn relative<'a>(start: Cursor<'a>, document: &Document) -> Option<(Relative, Cursor<'a>)> {
    let month_end = || MONTH_ENDS.at(start).map(|(months, end)| (Relative::EndOfMonth(months), end));
    let found =
        named(start).or_else(month_end).or_else(|| weekday(start, document)).or_else(|| counted(start, document));
    found.filter(|(_, end)| document.detected().has_word(&start.text[start.to(*end)]))
}

fn named(start: Cursor<'_>) -> Option<(Relative, Cursor<'_>)> {
    let (days, end) = NAMED_DAYS.at(start)?;
    let is_morning =
        MORNINGS.at(start).is_some() && BEFORE_MORNING.ending(sentence_before(start.text, start.at)).is_some();
    (!is_morning).then_some((Relative::Days(days), end))
}

/// "Next week" or "in two weeks".
fn week<'a>(start: Cursor<'a>, document: &Document) -> Option<(Which, Cursor<'a>)> {
    let (weeks, end) = NAMED_WEEKS.at(start).or_else(|| match counted(start, document)? {
        (Relative::Days(days), end) if days % 7 == 0 => Some((days / 7, end)),
        _ => None,
    })?;
    Some((Which::InWeek(weeks), end))
}

pub fn weekday_of(name: Name) -> Weekday {
    (0..name.number).fold(Weekday::Sun, |day, _| day.succ())
}

fn weekday<'a>(start: Cursor<'a>, document: &Document) -> Option<(Relative, Cursor<'a>)> {
    let leading = NAMED_WEEKS.at(start).map(|(weeks, end)| (Which::InWeek(weeks), end)).or_else(|| LEADING.at(start));
    let (name, end) = WEEKDAYS.at(leading.map_or(start, |(_, end)| end.gap()))?;
    let trailing = week(end.gap(), document).or_else(|| TRAILING.at(end.gap()));
    let before = sentence_before(start.text, start.at);
    let is_introduced =
        leading.is_some() || start.peek().is_some_and(char::is_uppercase) || BEFORE_WEEKDAY.ending(before).is_some();
    if name.is_weak && !is_introduced
        || OTHER_WEEK.ending(before).is_some()
        || trailing.is_none() && names_other_week(end.gap())
    {
        return None;
    }
    let which = trailing.or(leading).map_or(Which::Bare, |(which, _)| which);
    Some((Relative::Weekday(weekday_of(name), which), trailing.map_or(end, |(_, end)| end)))
}

/// The week that a sentence is about: "Next week we meet on Sunday".
pub fn named_week(sentence: &str, document: &Document) -> Option<Which> {
    let mut weeks = scan(sentence, 0..sentence.len(), |here| week(here, document)).map(|(_, week)| week);
    weeks.find(|week| *week != Which::InWeek(0))
}

/// "Friday after lunch" and "Friday before 5" are still the coming Friday.
fn names_other_week(after: Cursor<'_>) -> bool {
    let is_occasion =
        |next: Cursor<'_>| next.peek().is_none_or(|c| c.is_uppercase() || c == '.') || OCCASIONS.at(next).is_some();
    OTHER_ORIGIN.past(after).is_some_and(|end| is_occasion(end.gap()))
        || COUNT_LEADS.past(after).is_some_and(|end| MONTHS.at(end.gap()).is_some())
}

fn counted<'a>(start: Cursor<'a>, document: &Document) -> Option<(Relative, Cursor<'a>)> {
    let leading = COUNT_LEADS.at(start);
    let count_start = leading.map_or(start, |(_, end)| end.gap());
    let (count, end) = ONE.past(count_start).map(|end| (1, end)).or_else(|| document.spelled().count(count_start))?;
    let is_calendar = PERIODS
        .at(end.gap())
        .is_some_and(|((dimension, _), unit_end)| dimension != WORKING_TIME && unit_end.at > end.gap().at + 1);
    let (period, end) =
        period(end.gap()).filter(|(period, _)| is_calendar && *period >= DAY && !start.continues_from("-–.,"))?;
    // "In two weeks and three days" is not in two weeks.
    if AND_A_PART.at(end.spaces()).is_some()
        || past_and(end.spaces()).is_some_and(|next| document.spelled().count(next).is_some())
    {
        return None;
    }
    let (direction, end) = COUNT_ENDS
        .at(end.gap())
        .or(leading.filter(|_| OTHER_ORIGIN.at(end.gap()).is_none()).map(|(direction, _)| (direction, end)))?;
    let times = direction * i64::from(count);
    let (months, days) = ((period / MONTH) as i64, (period / DAY) as i64);
    Some((if months > 0 { Relative::Months(months * times) } else { Relative::Days(days * times) }, end))
}

pub fn add_months(date: NaiveDate, months: i64) -> Option<NaiveDate> {
    let count = Months::new(months.unsigned_abs().try_into().ok()?);
    if months < 0 { date.checked_sub_months(count) } else { date.checked_add_months(count) }
}

impl Relative {
    /// Each day that it can mean, the likeliest first.
    pub fn resolve(self, origin: NaiveDate, tense: Option<Tense>) -> Vec<NaiveDate> {
        let after = |days: i64| origin.checked_add_signed(TimeDelta::try_days(days)?);
        match self {
            Self::Days(days) => after(days).into_iter().collect(),
            Self::Months(months) => add_months(origin, months).into_iter().collect(),
            Self::EndOfMonth(months) => {
                let next = origin.with_day(1).and_then(|first| add_months(first, months + 1));
                next.and_then(|next| next.checked_sub_days(Days::new(1))).into_iter().collect()
            }
            Self::Weekday(day, which) => {
                let in_week =
                    i64::from(day.num_days_from_monday()) - i64::from(origin.weekday().num_days_from_monday());
                let (coming, past) =
                    (if in_week > 0 { in_week } else { in_week + 7 }, if in_week < 0 { in_week } else { in_week - 7 });
                let is_past = tense == Some(Tense::Past);
                let mut days = match which {
                    Which::InWeek(weeks) => vec![in_week + 7 * weeks],
                    // Said on a Monday, "next Friday" is this week's to some and next week's to others.
                    Which::Next => vec![in_week + 7, coming],
                    Which::Last => vec![past, in_week - 7],
                    Which::WeekAfter if in_week == 0 => vec![coming, coming + 7],
                    Which::WeekAfter => vec![coming + 7],
                    Which::Coming => vec![coming],
                    Which::This if in_week == 0 => vec![0],
                    Which::Bare if in_week == 0 => vec![if is_past { past } else { coming }, 0],
                    Which::This | Which::Bare if tense == Some(Tense::LikelyPast) => vec![past, coming],
                    Which::This | Which::Bare if tense == Some(Tense::Unclear) => vec![coming, past],
                    Which::This | Which::Bare => vec![if is_past { past } else { coming }],
                };
                days.dedup();
                days.into_iter().filter_map(after).collect()
            }
        }
    }
}
