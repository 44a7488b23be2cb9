//! Dates that count from another day: "tomorrow", "in two weeks", "next Friday".

use chrono::{Datelike, Days, Months, NaiveDate, TimeDelta, Weekday};
use whatlang::Lang;

use super::names::{MONTHS, WEEKDAYS};
use super::tense::Tense;
use crate::find::Document;
use crate::find::context::sentence_before;
use crate::find::cursor::{Cursor, scan};
use crate::find::language::Language;
use crate::find::lexicon::lexicon;

#[derive(Clone, Copy, Debug, PartialEq)]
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

lexicon!(NAMED: Relative = [
    ("today|tonight|this morning|this afternoon|this evening|heute|aujourd'hui|hoy|oggi|hoje|vandaag|idag|сегодня|今日|本日|今天|오늘", Relative::Days(0)),
    ("tomorrow|tmrw|tmr|tomoz|2moro|morgen|demain|mañana|domani|amanhã|imorgon|завтра|明日|明天|내일", Relative::Days(1)),
    ("day after tomorrow|übermorgen|après-demain|pasado mañana|dopodomani|overmorgen|послезавтра|明後日|后天", Relative::Days(2)),
    ("yesterday|last night|gestern|hier|ayer|ieri|ontem|gisteren|igår|вчера|昨日|昨天|어제", Relative::Days(-1)),
    ("day before yesterday|vorgestern|avant-hier|anteayer|eergisteren|позавчера|一昨日|前天", Relative::Days(-2)),
    ("today week|a week today|a week from today", Relative::Days(7)),
    ("tomorrow week|a week tomorrow|a week from tomorrow", Relative::Days(8)),
    ("end of the month|end of this month|end of month", Relative::EndOfMonth(0)),
    ("end of next month", Relative::EndOfMonth(1)),
    ("end of last month", Relative::EndOfMonth(-1)),
]);
lexicon!(
    /// After these, "Morgen" and "mañana" mean the morning.
    BEFORE_MORNING = "guten|am|heute|jeden|la|esta|goede"
);
lexicon!(LEADING: Which = [
    ("this|diesen|ce|este|questo|deze", Which::This),
    ("coming|this coming|kommenden|komende", Which::Coming),
    ("next|nächsten|nächster|próximo|próxima|prossimo|volgende", Which::Next),
    ("last|this past|letzten|vergangenen|pasado|scorso|afgelopen", Which::Last),
    ("a week on|a week from", Which::WeekAfter),
    ("next week|next week on|nächste woche|来週の|来週|下个", Which::InWeek(1)),
    ("last week|last week on|letzte woche|先週の|先週|上个", Which::InWeek(-1)),
]);
lexicon!(TRAILING: Which = [
    ("prochain|próximo|que viene|prossimo", Which::Next),
    ("dernier|pasado|passado|scorso", Which::Last),
    ("this week|of this week", Which::InWeek(0)),
    ("week|after next", Which::WeekAfter),
    ("next week|of next week|nächster woche", Which::InWeek(1)),
    ("last week|of last week", Which::InWeek(-1)),
]);
lexicon!(WEEKS: i64 = [("last week", -1), ("next week|nächste woche", 1), ("week after next|übernächste woche", 2)]);
lexicon!(AND = "and");
lexicon!(PERIODS: Relative = [
    ("day|days|tag|tagen|jour|jours|día|días|giorni|dias|dagen", Relative::Days(1)),
    ("week|weeks|woche|wochen|semaine|semaines|semana|semanas|settimane|weken", Relative::Days(7)),
    ("fortnight", Relative::Days(14)),
    ("month|months|monat|monaten|mois|mes|meses|mesi|maanden", Relative::Months(1)),
    ("year|years|jahr|jahren|ans|años|anni", Relative::Months(12)),
]);
lexicon!(COUNT_LEADS: i64 = [("in|dans|en|dentro de|tra|fra|em", 1), ("vor|il y a|hace|há", -1)]);
lexicon!(COUNT_ENDS: i64 = [("from now|from today", 1), ("ago|fa|geleden", -1)]);
lexicon!(
    /// "In 30 days of delivery" counts from some other day.
    OTHER_ORIGIN = "of|after|from|before|following|nach|après"
);
lexicon!(ONE = "a|an|einer|einem");
lexicon!(BEFORE_WEEKDAY = "on|by|until|till|due|for|before|from|arrives|arriving");
lexicon!(
    /// "The first Monday" and "Monday after Easter" are not the coming Monday.
    OTHER_WEEK = "every|each|jeden|chaque|cada|first|second|third|fourth|1st|2nd|3rd|4th|following|previous|other|that|\
    black|good|cyber|ash|easter"
);
lexicon!(OCCASIONS = "the|that|last|next|each|every|my|our|your|christmas|easter|thanksgiving");
lexicon!(BEFORE_OTHER_WEEK = "after|before|following|of");

pub fn relative<'a>(start: Cursor<'a>, document: &Document) -> Option<(Relative, Cursor<'a>)> {
    named(start, document).or_else(|| weekday(start, document)).or_else(|| counted(start, document))
}

fn named<'a>(start: Cursor<'a>, document: &Document) -> Option<(Relative, Cursor<'a>)> {
    let (relative, end) = NAMED.at(start)?;
    let is_other_word = match start.text[start.to(end)].to_lowercase().as_str() {
        "hier" => document.detected() != Language::Foreign(Lang::Fra),
        "morgen" | "mañana" => BEFORE_MORNING.ending(sentence_before(start.text, start.at)).is_some(),
        _ => false,
    };
    (!is_other_word).then_some((relative, end))
}

fn weekday<'a>(start: Cursor<'a>, document: &Document) -> Option<(Relative, Cursor<'a>)> {
    let leading = LEADING.at(start);
    let (name, end) = WEEKDAYS.at(leading.map_or(start, |(_, end)| end.gap()))?;
    let trailing = TRAILING.at(end.gap()).or_else(|| match counted(end.gap(), document)? {
        (Relative::Days(days), end) if days % 7 == 0 => Some((Which::InWeek(days / 7), end)),
        _ => None,
    });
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
    Some((Relative::Weekday(name.meaning, which), trailing.map_or(end, |(_, end)| end)))
}

/// The week that a sentence is about: "Next week we meet on Sunday".
pub fn named_week(sentence: &str, document: &Document) -> Option<Which> {
    let week = |here| {
        WEEKS.at(here).or_else(|| match counted(here, document)? {
            (Relative::Days(days), end) if days % 7 == 0 => Some((days / 7, end)),
            _ => None,
        })
    };
    scan(sentence, 0..sentence.len(), week).next().map(|(_, weeks)| Which::InWeek(weeks))
}

/// "Friday after lunch" and "Friday before 5" are still the coming Friday.
fn names_other_week(after: Cursor<'_>) -> bool {
    let is_occasion =
        |next: Cursor<'_>| next.peek().is_none_or(|c| c.is_uppercase() || c == '.') || OCCASIONS.at(next).is_some();
    BEFORE_OTHER_WEEK.past(after).is_some_and(|end| is_occasion(end.gap()))
        || COUNT_LEADS.past(after).is_some_and(|end| MONTHS.at(end.gap()).is_some())
}

fn counted<'a>(start: Cursor<'a>, document: &Document) -> Option<(Relative, Cursor<'a>)> {
    let leading = COUNT_LEADS.at(start);
    let count_start = leading.map_or(start, |(_, end)| end.gap());
    let (count, end) = ONE.past(count_start).map(|end| (1, end)).or_else(|| document.spelled().count(count_start))?;
    let (period, end) = PERIODS.at(end.gap()).filter(|_| !start.continues_from("-–.,"))?;
    // "In two weeks and three days" is not in two weeks.
    let goes_on = |next: Cursor<'_>| next.rest().starts_with("a half") || document.spelled().count(next).is_some();
    if AND.past(end.spaces()).map(Cursor::spaces).is_some_and(goes_on) {
        return None;
    }
    let (direction, end) = COUNT_ENDS
        .at(end.gap())
        .or(leading.filter(|_| OTHER_ORIGIN.at(end.gap()).is_none()).map(|(direction, _)| (direction, end)))?;
    let times = direction * i64::from(count);
    match period {
        Relative::Days(days) => Some((Relative::Days(days * times), end)),
        Relative::Months(months) => Some((Relative::Months(months * times), end)),
        _ => None,
    }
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
