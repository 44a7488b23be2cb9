//! Times of day.

use std::ops::Range;

use chrono::NaiveTime;

use super::Document;
use super::context::{LINKS, PARTICLES, line_before, sentence_after, sentence_before};
use super::cursor::{Cursor, DASHES, scan};
use super::duration::{MINUTE, period};
use crate::lang::words;

/// How far before a time a word such as "dinner" puts its half of the day in doubt, in bytes.
const EVENING_REACH: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Half {
    Morning,
    Afternoon,
    /// The hour is on the 24-hour clock.
    WholeDay,
    /// Late in the evening, or in the small hours.
    Night,
    Unknown,
}

words!(time: pub CLOCK_WORDS: Half, LEADING_HALVES: Half, DAY_PARTS: Option<Half>, NAMED: u32, FRACTIONS: u32);
words!(time: DIRECTIONS: i32, PAST, HALF_HOUR, NEW_CLAUSE, BEFORE_LENGTH, BEFORE_COUNT, BEFORE_HOUR, UNIVERSAL, ZONES);

#[derive(Clone, Debug)]
pub struct Time {
    pub range: Range<usize>,
    /// The likeliest first.
    pub readings: Vec<NaiveTime>,
    pub has_seconds: bool,
    pub zone: Option<Zone>,
}

#[derive(Clone, Debug)]
pub struct Zone {
    pub range: Range<usize>,
    /// Minutes ahead of UTC. A name such as "IST" or "Eastern" has several.
    pub offset: Option<i64>,
}

#[derive(Clone, Copy)]
struct Clock {
    hour: u32,
    /// Negative in "quarter to".
    minutes: i32,
    seconds: Option<u32>,
    half: Half,
}

pub fn find(document: &Document) -> Vec<Time> {
    let text = document.text();
    let is_half_past = |range: &Range<usize>| HALF_HOUR.ending(line_before(text, range.start)).is_some();
    let zoned = |here| {
        let (clock, end): (_, Cursor<'_>) = read(here, document)?;
        let zone = zone(end, clock.seconds.is_some() || here.previous() == Some('T'));
        let end = zone.as_ref().map_or(end, |zone| Cursor::new(text, zone.range.end));
        Some(((clock, zone), end))
    };
    let found: Vec<_> = scan(text, 0..text.len(), zoned).filter(|(range, _)| !is_half_past(range)).collect();
    let uses_whole_day = document.is_foreign() || found.iter().any(|(_, (clock, _))| clock.hour > 12);
    let settle = |(range, (clock, zone)): (Range<usize>, (Clock, Option<Zone>))| {
        let half = match clock.half {
            Half::Unknown => half_in_context(text, &range, clock.hour, uses_whole_day),
            // In speech, "um 3 Uhr" and "abends um 8 Uhr" are after noon.
            Half::WholeDay if clock.hour < 12 && is_spoken_hour(&text[range.clone()]) => {
                half_in_context(text, &range, clock.hour, uses_whole_day)
            }
            stated => stated,
        };
        let (morning, afternoon) = (clock.hour % 12, clock.hour % 12 + 12);
        let hours = match half {
            Half::Morning => vec![morning],
            Half::Afternoon => vec![afternoon],
            Half::Night => vec![if morning < 6 { morning } else { afternoon }],
            Half::WholeDay => vec![clock.hour % 24],
            Half::Unknown => vec![afternoon, morning],
        };
        let at = |hour| {
            Some(
                NaiveTime::from_hms_opt(hour, 0, clock.seconds.unwrap_or(0))?
                    + chrono::TimeDelta::minutes(clock.minutes.into()),
            )
        };
        Time { range, readings: hours.into_iter().filter_map(at).collect(), has_seconds: clock.seconds.is_some(), zone }
    };
    found.into_iter().map(settle).filter(|time| !time.readings.is_empty()).collect()
}

/// "Z", "+02:00", "GMT-5" or "EST". Only after a machine's time (`is_stamp`) is a lone minus no range.
fn zone(end: Cursor<'_>, is_stamp: bool) -> Option<Zone> {
    let start = end.maybe(" ").maybe("(");
    let named =
        ZONES.past(start).filter(|_| start.peek().is_some_and(char::is_uppercase) || !start.rest().starts_with("e"));
    let universal = UNIVERSAL.past(start);
    let sign = universal.map_or(start, |end| end.maybe(" "));
    let offset = || {
        let first = sign.eat(if is_stamp || universal.is_some() { "+-−" } else { "+" })?;
        let packed = first.digits(4..=4).map(|(packed, end)| (packed / 100 * 60 + packed % 100, end));
        let (minutes, end) = packed.or_else(|| {
            let (hours, end) = first.digits(1..=2)?;
            let (minutes, end) = end.eat(":").and_then(|next| next.digits(2..=2)).unwrap_or((0, end));
            Some((hours * 60 + minutes, end))
        })?;
        let ahead = if sign.peek() == Some('+') { 1 } else { -1 };
        (minutes <= 14 * 60 && !end.continues_with(":")).then_some((Some(ahead * i64::from(minutes)), end))
    };
    let (offset, end) = offset().or(universal.map(|end| (Some(0), end))).or(named.map(|end| (None, end)))?;
    Some(Zone { range: start.to(end), offset })
}

fn is_spoken_hour(words: &str) -> bool {
    !words.starts_with('0') && words.ends_with('r')
}

/// Without "am" or "pm", a time from 9:00 on is on the 24-hour clock. An earlier one, or "at 10", may be either.
fn half_in_context(text: &str, range: &Range<usize>, hour: u32, uses_whole_day: bool) -> Half {
    let (before, after) = (sentence_before(text, range.start), sentence_after(text, range.end));
    let before = &before[NEW_CLAUSE.all(before).last().map_or(0, |(word, ())| word.end)..];
    let after = &after[..NEW_CLAUSE.all(after).next().map_or(after.len(), |(word, ())| word.start)];
    let own = DAY_PARTS.last_in(before).flatten().or_else(|| DAY_PARTS.all(after).find_map(|(_, half)| half));
    let nearby = &text[text.ceil_char_boundary(range.start.saturating_sub(EVENING_REACH))..range.start];
    let has_minutes = text[range.clone()].contains([':', '.']);
    match own {
        Some(half) if hour != 12 || half == Half::Night => half,
        _ if hour != 12
            && DAY_PARTS
                .last_in(nearby)
                .flatten()
                .is_some_and(|half| matches!(half, Half::Afternoon | Half::Night)) =>
        {
            Half::Unknown
        }
        _ if hour == 12 || hour >= 9 && has_minutes || hour >= 7 && uses_whole_day && text[range.clone()].len() > 2 => {
            Half::WholeDay
        }
        _ => Half::Unknown,
    }
}

/// "Half past" or "ten minutes to", in minutes. "10 to 11" is a range.
fn offset<'a>(start: Cursor<'a>, document: &Document) -> Option<(i32, Cursor<'a>)> {
    let (minutes, end) =
        FRACTIONS.at(start).or_else(|| document.spelled().count(start).filter(|(count, _)| *count < 30))?;
    let unit_end = period(end.spaces()).filter(|(unit, _)| *unit == MINUTE).map(|(_, end)| end);
    let (direction, end) = DIRECTIONS.at(unit_end.unwrap_or(end).spaces())?;
    let is_past = PAST.ending(&start.text[start.to(end)]).is_some();
    let is_minutes = is_past || unit_end.is_some() || start.at_letter() && (direction > 0 || minutes > 12);
    (is_minutes && (unit_end.is_some() || minutes % 5 == 0)).then_some((direction * minutes as i32, end))
}

fn read<'a>(start: Cursor<'a>, document: &Document) -> Option<(Clock, Cursor<'a>)> {
    if let Some((hour, end)) = NAMED.at(start) {
        return Some((Clock { hour, minutes: 0, seconds: None, half: Half::WholeDay }, end));
    }
    if let Some((half, end)) = LEADING_HALVES.at(start) {
        let (clock, _, end) = digits(end.spaces()).filter(|(clock, ..)| clock.hour <= 12)?;
        return Some((Clock { half, ..clock }, end));
    }
    let offset = offset(start, document);
    let hour_start = offset.map_or(start, |(_, end)| end.gap());
    let (mut clock, is_clock, end) = digits(hour_start).or_else(|| words(hour_start, document))?;
    clock.minutes += offset.map_or(0, |(minutes, _)| minutes);
    // "Am" opens a German date.
    let suffix = CLOCK_WORDS.at(end.spaces()).filter(|(half, _)| {
        *half != Half::Morning || !document.is_foreign() || !end.spaces().rest().starts_with("am ")
    });
    // "A table for 4 tonight" names no hour.
    let suffix = suffix.filter(|(half, _)| {
        *half != Half::Night || is_clock || BEFORE_COUNT.ending(line_before(start.text, start.at)).is_none()
    });
    // Calendars shorten it to "7:30p".
    let initial = |letters, half| end.eat(letters).filter(|end| is_clock && !end.at_letter()).map(|end| (half, end));
    let mut suffix = suffix.or_else(|| initial("pP", Half::Afternoon)).or_else(|| initial("aA", Half::Morning));
    // "14 Uhr 30".
    if let Some((Half::WholeDay, end)) = &mut suffix
        && let Some((minutes @ ..60, minutes_end)) = end.maybe(" ").digits(2..=2).filter(|_| !is_clock)
        && !minutes_end.continues_with(".,:")
        && !minutes_end.rest().starts_with(". ")
        && !minutes_end.spaces().peek().is_some_and(char::is_uppercase)
    {
        (clock.minutes, *end) = (minutes as i32, minutes_end);
    }
    match suffix {
        Some((half, end)) if clock.hour <= 12 && (clock.hour > 0 || half != Half::Afternoon) => {
            return Some((Clock { half, ..clock }, end));
        }
        Some((Half::Afternoon | Half::Night | Half::WholeDay, end)) => {
            return Some((Clock { half: Half::WholeDay, ..clock }, end));
        }
        _ => {}
    }
    // The start of "2-3pm" takes its half of the day from the end.
    let range_end =
        LINKS.past(end.spaces()).and_then(|link| digits(link.spaces()).or_else(|| words(link.spaces(), document)));
    if let Some((last, (half, _))) = range_end.and_then(|(last, _, end)| Some((last, CLOCK_WORDS.at(end.spaces())?))) {
        let half = match half {
            _ if clock.hour > 12 => Half::WholeDay,
            Half::Afternoon if clock.hour % 12 > last.hour % 12 => Half::Morning,
            Half::Morning if clock.hour % 12 > last.hour % 12 => Half::Afternoon,
            same => same,
        };
        return (!document.is_date(&start.to(end))).then_some((Clock { half, ..clock }, end));
    }
    let is_introduced = || {
        let is_last = !end.spaces().at_letter() && !end.rest().starts_with(['%', '/', '€', '-'])
            || PARTICLES.at(end.spaces()).is_some();
        let is_led = || BEFORE_HOUR.ending(sentence_before(start.text, start.at)).is_some();
        is_last && !end.continues_with(".,:") && BEFORE_HOUR.may_end(start.before()) && is_led()
    };
    let is_counted = end.spaces().at_letter() && PARTICLES.at(end.spaces()).is_none();
    (is_clock || offset.is_some() && !is_counted || clock.hour > 0 && is_introduced()).then_some((clock, end))
}

/// Also says whether the digits can be nothing but a time.
fn digits(start: Cursor<'_>) -> Option<(Clock, bool, Cursor<'_>)> {
    let (hour, hour_end) = start.digits(1..=2).filter(|(hour, _)| *hour <= 24)?;
    let is_zone = start.previous() == Some('+')
        || start.continues_from(DASHES)
            && start.before().bytes().rev().take(24).take_while(|byte| *byte != b' ').any(|byte| byte == b'T');
    let is_in_code = start.follows_letter()
        && !start.before()[..start.at - start.previous()?.len_utf8()].ends_with(super::cursor::is_digit);
    if is_zone
        || is_in_code
        || start.continues_from(if hour_end.continues_with(":") { ":./" } else { ":.,/" })
        || start.previous().is_some_and(|c| "$£€#".contains(c))
    {
        return None;
    }
    let sixtieths = |here: Option<Cursor<'_>>, fewest| {
        here?.digits(fewest..=2).filter(|(count, _)| *count < 60).map(|(count, end)| (count, end.at))
    };
    let at = |at| Cursor::new(start.text, at);
    let half = if hour > 12 || hour == 0 || start.peek() == Some('0') { Half::WholeDay } else { Half::Unknown };
    let mut clock = Clock { hour, minutes: 0, seconds: None, half };
    if let Some(mark) = hour_end.eat("時时点시").filter(|mark| mark.eat("間间간").is_none()) {
        let minutes = sixtieths(Some(mark.spaces()), 1)
            .map(|(minutes, end)| (minutes, at(end).maybe("分분")))
            .or(mark.eat("半").map(|end| (30, end)));
        clock.minutes = minutes.map_or(0, |(minutes, _)| minutes as i32);
        return Some((clock, true, minutes.map_or(mark, |(_, end)| end)));
    }
    let Some((minutes, end)) = sixtieths(hour_end.eat(":：.h"), 2) else {
        let mark = hour_end.eat("h").filter(|mark| !mark.at_letter() && !mark.at_digit());
        clock.half = if mark.is_some() { Half::WholeDay } else { clock.half };
        return (!hour_end.continues_with(":")).then_some((
            clock,
            mark.is_some() && hour >= 7 && BEFORE_LENGTH.ending(line_before(start.text, start.at)).is_none(),
            mark.unwrap_or(hour_end),
        ));
    };
    clock.minutes = minutes as i32;
    if hour_end.peek() == Some('h') {
        clock.half = Half::WholeDay;
    }
    let seconds = sixtieths(at(end).eat(":"), 2);
    if seconds.is_some() {
        (clock.seconds, clock.half) = (seconds.map(|(seconds, _)| seconds), Half::WholeDay);
    }
    let fraction = |end: Cursor<'_>| Some(end.eat(".")?.digits(1..=9)?.1.at);
    let end = at(seconds.map_or(end, |(_, end)| fraction(at(end)).unwrap_or(end)));
    let is_dotted = hour_end.peek() == Some('.');
    (!end.continues_with(if is_dotted { ".:" } else { ":" })).then_some((clock, !is_dotted, end))
}

/// "Seven", or "seven thirty".
fn words<'a>(start: Cursor<'a>, document: &Document) -> Option<(Clock, bool, Cursor<'a>)> {
    let spelled = document.spelled();
    let (hour, end) = spelled.count(start).filter(|(hour, _)| start.at_letter() && (1..=12).contains(hour))?;
    let minutes = end.eat(" -").and_then(|next| spelled.count(next)).filter(|(minutes, _)| (10..60).contains(minutes));
    let clock =
        Clock { hour, minutes: minutes.map_or(0, |(minutes, _)| minutes as i32), seconds: None, half: Half::Unknown };
    Some((clock, false, minutes.map_or(end, |(_, end)| end)))
}
