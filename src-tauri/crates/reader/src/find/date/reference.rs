//! The day that a document's relative and year-less dates count from.

use std::ops::Range;
use std::sync::LazyLock;

use chrono::NaiveDate;
use readback_types::ReferenceDate;
use regex::Regex;

use crate::find::context::line_before;

/// A mail's headers and a letter's date stand within this many bytes of the start.
const HEAD: usize = 4096;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a fixed pattern")
}

static MAIL_HEADER: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?im-u)(^|")(from|subject|sender|von|betreff)"?:"#));
static MAIL_DATE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?i-u)(^|")(date|sent|gesendet|sent_?at)"?:\s*"?$"#));
static OWN_DATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)^\s*((invoice|order|issue|statement|receipt) date|date( of issue)?|dated|issued|(rechnungs)?datum|fecha)\s*:?\s*$",
    )
});
static QUOTED_MAIL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?im-u)wrote:\s*$|^>|-+ ?(forwarded|original) message|^begin forwarded message"));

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
    /// From here on, the text is an older mail with a "tomorrow" of its own.
    pub quoted_from: Option<usize>,
}

impl Reference {
    /// `full_dates` are the document's dates that need no reference, in order.
    pub fn of(text: &str, given: ReferenceDate, full_dates: &[(Range<usize>, NaiveDate)]) -> Self {
        let head = &text[..text.floor_char_boundary(HEAD)];
        let labelled = |label: &Regex| {
            let mut in_head = full_dates.iter().take_while(|(range, _)| range.start < HEAD);
            in_head.find(|(range, _)| label.is_match(line_before(text, range.start))).map(|(_, date)| *date)
        };
        let (date, basis) = match given {
            ReferenceDate::Given(date) => (date, Basis::Known),
            ReferenceDate::Today(today) => (labelled(&MAIL_DATE).filter(|_| MAIL_HEADER.is_match(head)))
                .map(|date| (date, Basis::Known))
                .or_else(|| labelled(&OWN_DATE).map(|date| (date, Basis::Stated)))
                .unwrap_or((today, Basis::Today)),
        };
        Self { date, basis, quoted_from: QUOTED_MAIL.find(text).map(|quote| quote.start()) }
    }
}
