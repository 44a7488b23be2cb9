//! Plain words as cron. Every word must have its place, and what cron cannot say exactly is refused.

use chrono::Weekday;

/// When a day that is named with no time starts its run.
const USUAL_HOUR: u32 = 8;
/// Each with its usual hour, and the hours that it covers. Those past 24 are on the day after.
const PARTS_OF_DAY: [(&str, u32, std::ops::Range<u32>); 4] =
    [("morning", USUAL_HOUR, 0..12), ("afternoon", 14, 12..18), ("evening", 19, 17..24), ("night", 22, 18..30)];
const DAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const ORDINALS: [&str; 4] = ["first", "second", "third", "fourth"];
/// Other ways to say what the grammar knows, as whole words. They are replaced in this order.
#[rustfmt::skip]
const SYNONYMS: &[(&str, &str)] = &[
    ("in the", ""), ("the", ""), ("o'clock", ""), ("each", "every"), ("once a", "every"), ("once an", "every"),
    ("once every", "every"), ("every 1", "every"), ("everyday", "every day"), ("nightly", "every night"),
    ("midday", "noon"), ("half an hour", "half hour"), ("one", "1"), ("two", "2"), ("three", "3"), ("four", "4"),
    ("five", "5"), ("six", "6"), ("seven", "7"), ("eight", "8"), ("nine", "9"), ("ten", "10"), ("eleven", "11"),
    ("twelve", "12"), ("fifteen", "15"), ("twenty", "20"), ("thirty", "30"),
];

pub(super) fn to_cron(written: &str) -> Option<String> {
    let text = written.to_lowercase().replace(',', " and ").replace('-', " to ").replace('’', "'");
    let text = text.replace("a.m.", "am").replace("p.m.", "pm");
    let spaced = format!(" {} ", Vec::from_iter(text.trim().trim_end_matches('.').split_whitespace()).join(" "));
    let text =
        SYNONYMS.iter().fold(spaced, |text, (said, known)| text.replace(&format!(" {said} "), &format!(" {known} ")));
    let mut words = Vec::from_iter(text.split_whitespace());
    words.dedup_by(|one, other| *one == "and" && *other == "and");
    let times = take_times(&mut words)?;
    match interval(&words) {
        Some(cron) => times.is_empty().then_some(cron),
        None => on_days(&words, &times),
    }
}

/// "every 15 minutes", "hourly on weekdays". The step must divide the next unit, as cron starts anew with each.
fn interval(words: &[&str]) -> Option<String> {
    let (pace, days) = match words.iter().position(|word| *word == "on") {
        Some(at) => (&words[..at], weekdays(&words[at + 1..])?),
        None => (words, "*".into()),
    };
    let (count, unit) = match pace {
        ["hourly"] => (1, "hour"),
        ["every", "half", "hour"] => (30, "minute"),
        ["every", unit] => (1, *unit),
        ["every", count, unit] => (count.parse().ok()?, *unit),
        _ => return None,
    };
    let step = |whole: u32| match count {
        1 => Some("*".to_owned()),
        _ => (count < whole && whole.is_multiple_of(count)).then(|| format!("*/{count}")),
    };
    let time = match singular(unit) {
        "second" => format!("{} * *", step(60)?),
        "minute" | "min" if count == 60 => "0 *".into(),
        "minute" | "min" => format!("{} *", step(60)?),
        "hour" => format!("0 {}", step(24)?),
        _ => return None,
    };
    Some(format!("{time} * * {days}"))
}

/// "every weekday morning", "on the 1st of each month".
fn on_days(words: &[&str], times: &[Time]) -> Option<String> {
    let part = words.last().and_then(|last| PARTS_OF_DAY.iter().find(|(name, ..)| *name == singular(last)));
    let words = &words[..words.len() - usize::from(part.is_some())];
    let (day_of_month, weekday) = match words {
        [] | ["every"] if part.is_some() => ("*".into(), "*".into()),
        ["daily"] | ["every", "day"] => ("*".into(), "*".into()),
        ["weekly"] | ["every", "week"] => ("*".into(), "MON".into()),
        ["monthly"] | ["every", "month"] => ("1".into(), "*".into()),
        ["monthly", "on", days @ ..] | ["every", "month", "on", days @ ..] => within_month(days)?,
        ["on", days @ .., "of", "every", "month"]
        | ["on", days @ .., "of", "month"]
        | [days @ .., "of", "every", "month"]
        | [days @ .., "of", "month"] => within_month(days)?,
        ["weekly", "on", days @ ..] | ["every", "week", "on", days @ ..] | ["every" | "on", days @ ..] | days => {
            ("*".into(), weekdays(days)?)
        }
    };
    let is_daily = day_of_month == "*" && weekday == "*";
    let hour_of = |time: &Time| match part {
        None => Some(time.hour),
        Some((.., hours)) => {
            let mut readings = (time.hour..).step_by(if time.is_exact { 24 } else { 12 }).take(3);
            readings.find(|hour| hours.contains(hour) && (*hour < 24 || is_daily)).map(|hour| hour % 24)
        }
    };
    let (minute, hours) = match times {
        [] => (0, part.map_or(USUAL_HOUR, |(_, usual, _)| *usual).to_string()),
        [first, rest @ ..] => {
            // Cron pairs every minute with every hour, and "at 8 and 5pm" leaves the 8 in doubt.
            let is_alike = |time: &Time| time.minute == first.minute && time.has_half == first.has_half;
            rest.iter().all(is_alike).then_some(())?;
            (first.minute, joined(times.iter().map(|time| Some(hour_of(time)?.to_string())))?)
        }
    };
    Some(format!("{minute} {hours} {day_of_month} * {weekday}"))
}

struct Time {
    hour: u32,
    minute: u32,
    /// It says am or pm, or is a word.
    has_half: bool,
    /// It cannot mean twelve hours later.
    is_exact: bool,
}

/// Takes "at 8:30 am and 5:30 pm" out of the words. Only a bare number needs the "at".
fn take_times(words: &mut Vec<&str>) -> Option<Vec<Time>> {
    let is_time = |at: usize| {
        let is_marked = words[at].parse::<u32>().is_err() || matches!(words.get(at + 1), Some(&("am" | "pm")));
        is_marked && time(words[at]).is_some()
    };
    if let Some(first) = (0..words.len()).find(|at| is_time(*at)).filter(|_| !words.contains(&"at")) {
        words.insert(first, "at");
    }
    let Some(at) = words.iter().position(|word| *word == "at") else { return Some(Vec::new()) };
    let belongs = |word: &str| matches!(word, "and" | "am" | "pm") || time(word).is_some();
    let length = words[at + 1..].iter().take_while(|word| belongs(word)).count();
    let clause = Vec::from_iter(words.drain(at..=at + length).skip(1));
    // A comma may have set the clause off.
    let clause = clause.strip_suffix(&["and"]).unwrap_or(&clause);
    words.pop_if(|word| *word == "and");
    let is_one_time = |words: &[&str]| matches!(words, [_] | [_, "am" | "pm"]);
    clause.split(|word| *word == "and").map(|one| time(&one.concat()).filter(|_| is_one_time(one))).collect()
}

fn time(word: &str) -> Option<Time> {
    let word = match word {
        "noon" => "12pm",
        "midnight" => "12am",
        word => word,
    };
    let half = [("am", 0), ("pm", 12)].into_iter().find_map(|(name, from)| Some((word.strip_suffix(name)?, from)));
    let digits = half.map_or(word, |(digits, _)| digits);
    let (hour, minute) = digits.split_once([':', '.']).unwrap_or((digits, "00"));
    let (hour, minute): (u32, u32) = (hour.parse().ok()?, minute.parse().ok().filter(|_| minute.len() == 2)?);
    let hour = match half {
        Some((_, from)) => (1..=12).contains(&hour).then_some(hour % 12 + from)?,
        None => hour,
    };
    let (has_half, is_exact) = (half.is_some(), half.is_some() || hour > 12 || digits.starts_with('0'));
    (hour < 24 && minute < 60).then_some(Time { hour, minute, has_half, is_exact })
}

/// "thursdays", "thurs", "thu".
fn day(word: &str) -> Option<Weekday> {
    let word = singular(word);
    DAYS.iter().find(|day| word.len() >= 3 && day.starts_with(word))?.parse().ok()
}

fn name(day: Weekday) -> String {
    day.to_string().to_uppercase()
}

/// "weekdays", "monday and thursday", "mon to fri".
fn weekdays(words: &[&str]) -> Option<String> {
    joined(words.split(|word| *word == "and").map(|item| match item {
        [word] if singular(word) == "weekday" => Some("MON-FRI".into()),
        [word] if singular(word) == "weekend" => Some("SAT,SUN".into()),
        [word] => day(word).map(name),
        [first, "to" | "through", last] => {
            let (first, last) = (day(first)?, day(last)?);
            let days = std::iter::successors(Some(first), |day| (*day != last).then(|| day.succ()));
            joined(days.map(|day| Some(name(day))))
        }
        _ => None,
    }))
}

/// Cron's day of the month and of the week, for "first monday" or "1st and 15th".
fn within_month(words: &[&str]) -> Option<(String, String)> {
    if let [ordinal, word] = words
        && let Some(day) = day(word)
    {
        let week = ORDINALS.iter().position(|known| known == ordinal).map(|at| (at + 1).to_string());
        let week = week.or((*ordinal == "last").then(|| "L".into()))?;
        return Some(("*".into(), format!("{}#{week}", name(day))));
    }
    Some((days_of_month(words)?, "*".into()))
}

/// "1st and 15th", "last day". A day that some months lack is refused.
fn days_of_month(words: &[&str]) -> Option<String> {
    let words = words.strip_suffix(&["day"]).unwrap_or(words);
    joined(words.split(|word| *word == "and").map(|item| match item {
        ["first"] => Some("1".into()),
        ["last"] => Some("L".into()),
        [word] => {
            let number = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending))?;
            number.parse::<u32>().ok().filter(|day| (1..=28).contains(day)).map(|day| day.to_string())
        }
        _ => None,
    }))
}

fn singular(word: &str) -> &str {
    word.strip_suffix('s').unwrap_or(word)
}

fn joined(items: impl Iterator<Item = Option<String>>) -> Option<String> {
    Some(items.collect::<Option<Vec<_>>>()?.join(","))
}
