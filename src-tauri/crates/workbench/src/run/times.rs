//! The times that a run and its replays have read, as they show in a call's arguments.
//!
//! A replay hands out recorded times in order, so one that takes another path, as when a failed call now works, gives
//! a call another call's time. It is still the same call.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use chrono::{DateTime, NaiveDateTime};
use regex::{Captures, Regex};

/// Milliseconds or seconds since the epoch, `toISOString`, `toString` and `toUTCString`.
static WRITTEN_TIME: LazyLock<Regex> = LazyLock::new(|| {
    let iso = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{3})?Z?";
    let worded = r"(\w{3} \d\d|\d\d \w{3}) \d{4} \d\d:\d\d:\d\d GMT([+-]\d{4})?";
    Regex::new(&format!(r"(?-u){iso}|{worded}|\d{{10,}}")).expect("the pattern is valid")
});

/// In milliseconds since the epoch.
#[derive(Default)]
pub(super) struct Times(pub BTreeSet<i64>);

impl Times {
    /// `arguments`, with one mark in place of every time that was read from the clock. Any other time is data.
    pub fn masked<'a>(&self, arguments: &'a str) -> Cow<'a, str> {
        if self.0.is_empty() {
            return arguments.into();
        }
        WRITTEN_TIME.replace_all(arguments, |found: &Captures| {
            let was_read = |(time, slack): (i64, i64)| self.0.range(time - slack..=time + slack).next().is_some();
            if parse(&found[0]).is_some_and(was_read) { "\0".to_owned() } else { found[0].to_owned() }
        })
    }
}

/// The time, and by how much it may have been rounded.
fn parse(written: &str) -> Option<(i64, i64)> {
    const SECOND: i64 = 1000;
    if let Ok(number) = written.parse::<i64>() {
        return Some(if written.len() == 10 { (number * SECOND, SECOND - 1) } else { (number, 0) });
    }
    let in_utc = ["%Y-%m-%dT%H:%M:%S%.f", "%d %b %Y %H:%M:%S GMT"]
        .iter()
        .find_map(|format| NaiveDateTime::parse_from_str(written.trim_end_matches('Z'), format).ok());
    let time =
        in_utc.or_else(|| Some(DateTime::parse_from_str(written, "%b %d %Y %H:%M:%S GMT%z").ok()?.naive_utc()))?;
    Some((time.and_utc().timestamp_millis(), if written.contains('.') { 0 } else { SECOND - 1 }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_time_that_was_read_is_masked() {
        let times = Times([1_799_092_800_250].into());
        let read =
            "1799092800250 1799092800 2027-01-04T20:00:00.250Z Jan 05 2027 05:00:00 GMT+0900 04 Jan 2027 20:00:00 GMT";
        assert_eq!(times.masked(read), "\0 \0 \0 \0 \0");
        let data = "1799092800251 17990928002500 2027-01-04T20:00:00.000Z 2027-01-04T21:00:00Z 99999999999999999999";
        assert_eq!(times.masked(data), data);
    }
}
