//! The time as a script reads it: recorded on a first run, and read back on a replay.

use readback_types::now_ms;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clock {
    /// Milliseconds since the Unix epoch.
    started: i64,
    /// Milliseconds since `started`, each with how many times in a row it was read.
    readings: Vec<(i64, u32)>,
    /// The time zone's name, or its `TZ`.
    zone: Option<String>,
    /// A saved clock is never live.
    #[serde(skip)]
    live: bool,
}

impl Clock {
    /// The real time, for a first run.
    pub fn live() -> Self {
        Self { started: now_ms(), readings: Vec::new(), zone: current_zone(), live: true }
    }

    pub(crate) fn is_live(&self) -> bool {
        self.live
    }

    /// A saved clock, with the readings that [`crate::Host::clock_was_read`] has been told of since.
    pub fn with_readings(mut self, readings: Vec<(i64, u32)>) -> Self {
        self.readings.extend(readings.into_iter().map(|(time, count)| (time - self.started, count)));
        self
    }

    /// The times that have been read.
    pub fn times(&self) -> impl Iterator<Item = i64> {
        self.readings.iter().map(|(elapsed, _)| self.started + elapsed)
    }

    /// The worker's `TZ`: ours, unless the run began in another zone.
    pub(crate) fn zone_variable(&self) -> Option<String> {
        let earlier = self.zone.clone().filter(|_| !self.live && self.zone != current_zone());
        earlier.or_else(|| std::env::var("TZ").ok())
    }
}

fn current_zone() -> Option<String> {
    std::env::var("TZ").ok().or_else(|| iana_time_zone::get_timezone().ok())
}

/// Gives out a clock's readings, then lets time run on from the last of them.
pub(crate) struct ClockReader {
    started: i64,
    /// The next one last.
    recorded: Vec<(i64, u32)>,
    last: i64,
    /// How far the script's time is behind the real time, once the record has run out.
    lag: Option<i64>,
}

pub(crate) enum Reading {
    Recorded(i64),
    New(i64),
}

impl ClockReader {
    pub fn new(clock: Clock, live: bool) -> Self {
        let Clock { started, readings: mut recorded, .. } = clock;
        recorded.reverse();
        Self { started, recorded, last: started, lag: live.then_some(0) }
    }

    pub fn started(&self) -> i64 {
        self.started
    }

    pub fn read(&mut self) -> Reading {
        let Some((elapsed, repeats)) = self.recorded.last_mut() else {
            let now = now_ms();
            return Reading::New(now - *self.lag.get_or_insert(now - self.last));
        };
        self.last = self.started + *elapsed;
        *repeats = repeats.saturating_sub(1);
        if *repeats == 0 {
            self.recorded.pop();
        }
        Reading::Recorded(self.last)
    }
}
