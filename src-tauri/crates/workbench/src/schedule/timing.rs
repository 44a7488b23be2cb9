//! The times that a schedule names, on this computer's clock.

use chrono::{DateTime, Local};
use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule};
use readback_types::{Error, Result, ellipsize, now_ms};
use serde::Serialize;
use ts_rs::TS;

use super::clock::Moment;
use super::words;

const UPCOMING: usize = 3;
const LONGEST: usize = 200;
const ADVICE: &str = "Write it as in \"every weekday at 8:30\", \"every 15 minutes\" or \"on the 1st of each month at \
    6pm\", or as cron, such as \"30 8 * * MON-FRI\".";

/// What was understood.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Timing {
    pub cron: String,
    /// The cron pattern, put back into words.
    pub meaning: String,
    /// The next few times. The first may have passed, if it is still to have its turn.
    pub upcoming: Vec<i64>,
}

/// A time that the clocks skip comes when they resume, and one that they repeat comes once.
fn parse(cron: &str) -> Result<Cron> {
    let parser = CronParser::builder().fixed_time_rule(FixedTimeRule::NoWildcard).sloppy_ranges(true).build();
    parser.parse(cron).map_err(|cause| Error::invalid(format!("\"{cron}\" is not cron ({cause}). {ADVICE}")))
}

fn times_after(cron: &Cron, moment: i64) -> impl Iterator<Item = i64> {
    let second = DateTime::from_timestamp(moment.div_euclid(1000), 0).unwrap_or_default();
    cron.iter_after(Moment(second.with_timezone(&Local))).map(|time| time.0.timestamp_millis())
}

pub(super) fn next_after(cron: &str, moment: i64) -> Option<i64> {
    times_after(&parse(cron).ok()?, moment).next()
}

impl Timing {
    /// From plain words or cron.
    pub(super) fn read(written: &str) -> Result<Self> {
        let written = written.trim();
        let unclear = || {
            let written = ellipsize(written, LONGEST);
            Error::invalid(format!("\"{written}\" is not a schedule that Readback can keep exactly. {ADVICE}"))
        };
        let is_cron = written.starts_with(|c: char| c.is_ascii_digit() || "*@".contains(c));
        let cron = match words::to_cron(written) {
            _ if written.len() > LONGEST => return Err(unclear()),
            Some(cron) => cron,
            None if is_cron => written.into(),
            None => return Err(unclear()),
        };
        let timing = Self::of(&cron, now_ms())?;
        if timing.upcoming.is_empty() {
            return Err(Error::invalid(format!("\"{written}\" names no time to come. {}", timing.meaning)));
        }
        Ok(timing)
    }

    /// However many times were missed since `since`, they have one turn.
    pub(super) fn of(cron: &str, since: i64) -> Result<Self> {
        let (parsed, now) = (parse(cron)?, now_ms());
        let missed = times_after(&parsed, since).next().filter(|time| *time <= now);
        let upcoming = missed.into_iter().chain(times_after(&parsed, since.max(now))).take(UPCOMING).collect();
        Ok(Self { cron: cron.into(), meaning: parsed.describe(), upcoming })
    }
}
