//! The day that a document's relative and year-less dates count from.

use std::ops::Range;
use std::sync::LazyLock;

use chrono::NaiveDate;
use readback_types::ReferenceDate;
use regex::Regex;

use crate::find::context::line_before;

/// A mail's headers and a letter's date stand within this many bytes of the start.
const HEAD: usize = 4096;
/// A mail's date stands within this many bytes of its other headers.
const HEADERS: usize = 1024;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a fixed pattern")
}

static MAIL_HEADER: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?im-u)(^|")(from|subject|sender|von|betreff)"?:"#));
static MAIL_DATE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?i-u)(^|")(date|sent|gesendet|sent_?at)"?:\s*"?$"#));
static BLANK_LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\n\r?\n"));
static OWN_DATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)^\s*((invoice|order|issue|statement|receipt) date|date( of issue)?|dated|issued|(rechnungs)?datum|fecha)\s*:?\s*$",
    )
});
static QUOTED_MAIL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?im-u)(wrote|a écrit ?|escribió|escreveu|ha scritto|schreef|schrieb[ -~]{0,80}):\s*$|^>|-+ ?(forwarded|original) message|^begin forwarded message",
    )
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Basis {
    /// The caller's date, or a mail's own.
    Known,
    /// The date that a document gives itself. It supplies years, but may not be the day of writing.
    Stated,
    Today,
}

#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub date: NaiveDate,
    pub basis: Basis,
    /// Where the mail that gave the date begins.
    own_from: usize,
    /// From here on, the text is an older mail with a "tomorrow" of its own.
    pub quoted_from: Option<usize>,
}

impl Reference {
    /// `full_dates` are the document's dates that need no reference, in order.
    pub fn of(text: &str, given: ReferenceDate, full_dates: &[(Range<usize>, NaiveDate)]) -> Self {
        let mut mails = full_dates.iter().filter_map(|(range, date)| Some((headers_start(text, range.start)?, *date)));
        let first = mails.next();
        let second = mails.find(|(_, date)| Some(*date) != first.map(|(_, date)| date)).map(|(start, _)| start);
        // In JSON a body may stand before its date, so several mails leave none of it dated.
        let second = second.map(|start| if text.trim_start().starts_with(['[', '{']) { 0 } else { start });
        let quoted_from = QUOTED_MAIL.find(text).map(|quote| quote.start()).into_iter().chain(second).min();
        let stated = || {
            let mut in_head = full_dates.iter().take_while(|(range, _)| range.start < HEAD);
            in_head.find(|(range, _)| OWN_DATE.is_match(line_before(text, range.start))).map(|(_, date)| *date)
        };
        let (date, basis, own_from) = match (given, first.filter(|(start, _)| *start < HEAD)) {
            (ReferenceDate::Given(date), _) => (date, Basis::Known, 0),
            (_, Some((start, date))) => (date, Basis::Known, start),
            (ReferenceDate::Today(today), None) => {
                stated().map_or((today, Basis::Today, 0), |date| (date, Basis::Stated, 0))
            }
        };
        Self { date, basis, own_from, quoted_from }
    }

    /// Whether the words at `at` were written on the reference date.
    pub fn holds_at(&self, at: usize) -> bool {
        self.own_from <= at && self.quoted_from.is_none_or(|quote| at < quote)
    }
}

/// If the date at `at` is a mail's own, where that mail's block of headers begins.
fn headers_start(text: &str, at: usize) -> Option<usize> {
    if !MAIL_DATE.is_match(line_before(text, at)) {
        return None;
    }
    let near = text.ceil_char_boundary(at.saturating_sub(HEADERS))..text.floor_char_boundary(at + HEADERS);
    let start = BLANK_LINE.find_iter(&text[near.start..at]).last().map_or(near.start, |blank| near.start + blank.end());
    let end = BLANK_LINE.find(&text[at..near.end]).map_or(near.end, |blank| at + blank.start());
    let is_json = line_before(text, at).contains('"');
    MAIL_HEADER.is_match(&text[if is_json { near } else { start..end }]).then_some(if is_json { 0 } else { start })
}
