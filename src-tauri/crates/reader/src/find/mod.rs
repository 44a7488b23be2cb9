//! Value finders: every number, date, time and duration in a source, with each value that its words can mean.
//!
//! They choose nothing. A reader picks among their mentions, and the judge checks a reader's answer against them.

pub(crate) mod context;
pub(crate) mod currency;
pub(crate) mod cursor;
pub(crate) mod date;
mod duration;
mod excerpt;
pub(crate) mod json;
mod language;
mod locale;
mod number;
mod numeral;
mod remainder;
mod spelled;
pub(crate) mod text;
mod time;
mod typed;
pub(crate) mod units;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use chrono::{Datelike, NaiveDate};
use readback_types::lesson::Lessons;
pub(crate) use readback_types::overlapping;
use readback_types::{FieldType, ReferenceDate, Result};
use serde_json::Value;

pub(crate) use self::excerpt::rough_figure;
use self::language::Detected;
use self::locale::{Conventions, DecimalMark, Evidence};
use self::spelled::Spelled;
pub(crate) use self::typed::{amount, json_number};
use crate::intent::Intent;
use crate::lang;

/// A text of more bytes than this is searched in stretches, so that all its numbers are never in memory at once.
const LARGE: usize = 256 << 10;
const STRETCH: usize = 8 << 10;
const RUN_UP: usize = 256;

/// Words that state a value.
#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    /// In bytes. For a number it takes in the sign and scale ("12.5 mln"), and for money the currency too.
    pub range: Range<usize>,
    /// Each value that the words can mean, in the field's type, the likeliest first. Never empty.
    pub readings: Vec<Value>,
    pub form: Form,
    /// It has several readings, or one that rests on a guess, such as "tomorrow" in an undated note.
    pub is_unsettled: bool,
    /// The reference date, if its readings depend on it.
    pub reference_date: Option<NaiveDate>,
}

impl Mention {
    /// Its likeliest number. A date or a time has none, and gives NaN.
    pub(crate) fn figure(&self) -> f64 {
        amount(&self.readings[0]).as_f64().unwrap_or(f64::NAN)
    }
}

/// What kind of thing a mention is, as a hint for choosing between mentions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Plain,
    /// A number beside a currency.
    Money,
    Percent,
    /// A number in words, or a relative date.
    Worded,
    /// Digits inside a date, a time or a code.
    Embedded,
}

/// A source with the conventions that it follows. Each kind of value is searched for once, at first use.
pub struct Document {
    source: Arc<readback_types::Document>,
    reference_date: ReferenceDate,
    conventions: Conventions,
    lessons: Lessons,
    found: Found,
}

#[derive(Default)]
struct Found {
    language: OnceLock<Detected>,
    spelled: OnceLock<Spelled>,
    numbers: OnceLock<Vec<number::Number>>,
    decimal_mark: OnceLock<Evidence<DecimalMark>>,
    declared_currency: OnceLock<Option<&'static str>>,
    dates: OnceLock<Vec<date::Date>>,
    full_dates: OnceLock<Vec<(Range<usize>, NaiveDate)>>,
    reference: OnceLock<date::Reference>,
    times: OnceLock<Vec<time::Time>>,
}

/// Refuses a name that is no locale, so that a typing mistake does not pass for having none.
pub fn check_locale(name: &str) -> Result<()> {
    Conventions::of(name).map(drop)
}

impl Document {
    /// Bare text, with no layout.
    pub fn new(text: Arc<String>, reference_date: ReferenceDate, locale: Option<&str>) -> Self {
        Self::of(Arc::new(readback_types::Document { text, ..Default::default() }), reference_date, locale)
    }

    pub fn of(source: Arc<readback_types::Document>, reference_date: ReferenceDate, locale: Option<&str>) -> Self {
        let conventions = locale.and_then(|name| Conventions::of(name).ok()).unwrap_or_default();
        Self { source, reference_date, conventions, lessons: Lessons::default(), found: Found::default() }
    }

    /// With what reviews have taught about its layout.
    pub fn taught(self, lessons: Lessons) -> Self {
        Self { lessons, ..self }
    }

    pub fn lessons(&self) -> &Lessons {
        &self.lessons
    }

    /// Words that are said about this document, and so share its day and its locale.
    pub(crate) fn alone(&self, words: &str) -> Self {
        Self {
            conventions: self.conventions,
            ..Self::new(Arc::new(words.into()), ReferenceDate::Given(self.reference_day()), None)
        }
    }

    pub fn text(&self) -> &str {
        &self.source.text
    }

    /// The text with its layout and gaps.
    pub fn source(&self) -> &readback_types::Document {
        &self.source
    }

    /// The language that it is in, if that has a file in `lang/`. With too few words to tell, it is English.
    pub fn language(&self) -> Option<&'static lang::Language> {
        self.detected().file()
    }

    /// Every mention of the field's type (or item type), in order. Text has none.
    pub fn mentions(&self, intent: &Intent) -> Vec<Mention> {
        self.mentions_within(intent, 0..self.text().len())
    }

    /// The same, found a stretch at a time, for a caller that keeps only some.
    pub(crate) fn each_mention(&self, intent: &Intent) -> impl Iterator<Item = Mention> {
        self.stretches(self.stretch_for(intent)).flat_map(move |stretch| self.mentions_within(intent, stretch))
    }

    /// How many bytes to search at once. Numbers and durations can be found in any part alone, and dates and times not.
    pub(crate) fn stretch_for(&self, intent: &Intent) -> usize {
        if intent.kind.is_numeric() && self.text().len() > LARGE { STRETCH } else { self.text().len() + 1 }
    }

    /// Those that start within a stretch of that size, or more.
    pub(crate) fn mentions_within(&self, intent: &Intent, within: Range<usize>) -> Vec<Mention> {
        match intent.kind {
            FieldType::Number | FieldType::Integer | FieldType::Money => typed::numbers(self, intent, within),
            FieldType::Date => typed::dates(self, intent),
            FieldType::Time => typed::times(self, intent),
            FieldType::Datetime => typed::datetimes(self, intent),
            FieldType::Duration => typed::durations(self, intent, within),
            FieldType::Text | FieldType::List | FieldType::NumberList | FieldType::DateList | FieldType::Table => {
                Vec::new()
            }
        }
    }

    fn stretches(&self, size: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        (0..self.text().len()).step_by(size).map(move |start| start..start + size)
    }

    /// What to scan for the values that start `within`: a scan that begins inside a value soon falls into step.
    fn with_run_up(&self, within: &Range<usize>) -> Range<usize> {
        let text = self.text();
        text.floor_char_boundary(within.start.saturating_sub(RUN_UP))..text.len().min(within.end + RUN_UP)
    }

    /// Codes such as `B-1001`, `INV/2026/0042` or `1Z999AA10123456784`, without a leading `#`.
    pub fn ids(&self) -> Vec<Range<usize>> {
        text::codes(self.text()).filter(|code| !self.is_date(code)).collect()
    }

    /// Whether these words are within a date. A long run of digits may as well be a code.
    pub(crate) fn is_date(&self, words: &Range<usize>) -> bool {
        let is_all_digits = self.text()[words.clone()].bytes().all(|byte| byte.is_ascii_digit()) && words.len() > 4;
        let holds = |date: &date::Date| date.range.start <= words.start && words.end <= date.range.end;
        !is_all_digits && overlapping(self.dates(), words, |date| &date.range).iter().any(holds)
    }

    /// Whether a date or a time of day has any of these words.
    pub(crate) fn is_dated(&self, words: &Range<usize>) -> bool {
        self.search_side_by_side();
        let (dates, times) =
            (overlapping(self.dates(), words, |own| &own.range), overlapping(self.times(), words, |own| &own.range));
        !dates.is_empty() || !times.is_empty()
    }

    /// The items of an enumeration such as "a, b and c", or of bulleted lines.
    pub fn list_items(&self, within: Range<usize>) -> Vec<Range<usize>> {
        text::list_items(self.text(), within)
    }

    /// Whether the text is clearly in a language other than English.
    pub fn is_foreign(&self) -> bool {
        matches!(self.detected(), Detected::Foreign(_))
    }

    /// The day that relative dates count from: the caller's, else the source's own, else today.
    pub(crate) fn reference_day(&self) -> NaiveDate {
        self.search_side_by_side();
        self.reference().date
    }

    /// The year in which the source is being read.
    fn year(&self) -> i32 {
        let (ReferenceDate::Given(day) | ReferenceDate::Today(day)) = self.reference_date;
        day.year()
    }

    fn detected(&self) -> Detected {
        *self.found.language.get_or_init(|| Detected::of(self.text()))
    }

    pub(crate) fn spelled(&self) -> &Spelled {
        self.found.spelled.get_or_init(|| Spelled(self.detected().number_words()))
    }

    fn numbers(&self, within: Range<usize>) -> Cow<'_, [number::Number]> {
        match within.start == 0 && within.end >= self.text().len() {
            true => Cow::Borrowed(self.found.numbers.get_or_init(|| number::find(self, within))),
            false => Cow::Owned(number::find(self, within)),
        }
    }

    fn decimal_mark(&self) -> Evidence<DecimalMark> {
        let size = if self.text().len() > LARGE { STRETCH } else { LARGE };
        let signs = || self.stretches(size).flat_map(|stretch| number::marks_shown(self, stretch));
        *self.found.decimal_mark.get_or_init(|| signs().collect())
    }

    fn declared_currency(&self) -> Option<&'static str> {
        *self.found.declared_currency.get_or_init(|| currency::declared_currency(self.text()))
    }

    fn dates(&self) -> &[date::Date] {
        self.found.dates.get_or_init(|| date::find(self))
    }

    /// Dates and times are most of the work in a large text, and a number is not known without both.
    fn search_side_by_side(&self) {
        if self.text().len() > LARGE && self.found.times.get().is_none() {
            std::thread::scope(|scope| {
                scope.spawn(|| self.dates());
                self.times();
            });
        }
    }

    pub(crate) fn full_dates(&self) -> &[(Range<usize>, NaiveDate)] {
        self.found.full_dates.get_or_init(|| date::full_dates(self))
    }

    fn reference(&self) -> date::Reference {
        *self.found.reference.get_or_init(|| date::Reference::of(&self.source, self.reference_date, self.full_dates()))
    }

    fn times(&self) -> &[time::Time] {
        self.found.times.get_or_init(|| time::find(self))
    }
}

/// Drops the noise that binary arithmetic leaves in the last digits.
fn tidy(value: f64) -> f64 {
    format!("{value:.11e}").parse().unwrap_or(value)
}
