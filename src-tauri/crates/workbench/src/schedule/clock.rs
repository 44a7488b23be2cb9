//! This computer's clock, as the cron search needs it.

use std::cmp::Ordering;

use chrono::{DateTime, Local};
use croner::errors::CronError;
use croner::time::{CivilDateTime, CronDateTime, Resolution, Weekday};

/// `Local` alone gives the two instants of a repeated hour in either order, and counts that hour's end into it.
#[derive(Clone)]
pub(super) struct Moment(pub DateTime<Local>);

impl CronDateTime for Moment {
    fn resolve_civil(&self, civil: CivilDateTime) -> Result<Resolution<Self>, CronError> {
        let mut instants = match self.0.resolve_civil(civil)? {
            Resolution::Single(only) => vec![only],
            Resolution::Ambiguous(one, other) => vec![one.min(other), one.max(other)],
            Resolution::Gap => Vec::new(),
        };
        instants.retain(|instant| instant.with_timezone(&Local).to_civil() == civil);
        Ok(match instants[..] {
            [first, second] => Resolution::Ambiguous(Self(first), Self(second)),
            [only] => Resolution::Single(Self(only)),
            _ => Resolution::Gap,
        })
    }

    fn to_civil(&self) -> CivilDateTime {
        self.0.to_civil()
    }

    fn civil_weekday(&self) -> Weekday {
        self.0.civil_weekday()
    }

    fn checked_add_seconds(&self, seconds: i64) -> Option<Self> {
        self.0.checked_add_seconds(seconds).map(Self)
    }

    fn cmp_instant(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}
