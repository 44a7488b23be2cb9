//! What the words of a table say: the shape of a cell, the role of a heading, and the label of a line that is no row.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::find::currency::currency;
use crate::find::cursor::{Cursor, is_digit};
use crate::find::date::MONTHS;
use crate::find::text::has_digit;
use crate::glossary::{Family, Terms, terms, words};
use crate::lang::{self, words};

/// Longer words than these, in bytes, are no figure, and no heading or label.
const LONGEST_FIGURE: usize = 40;
const LONGEST_LABEL: usize = 80;

words!(table: CARRIED, OPENING, CLOSING, PARTS);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Words,
    /// With a sign, a currency or a unit, perhaps.
    Number,
    Date,
}

impl Shape {
    pub fn of(cell: &str) -> Self {
        if cell.len() > LONGEST_FIGURE || !has_digit(cell) {
            return Self::Words;
        }
        let is_mark = |c: char| !c.is_alphanumeric();
        let tokens = Vec::from_iter(cell.split_whitespace().map(|token| token.trim_matches(is_mark)));
        let named = Vec::from_iter(tokens.iter().filter(|token| token.starts_with(char::is_alphabetic)));
        let is_month = |word: &str| MONTHS.whole(word).is_some();
        let is_written_date = || {
            named.len() <= 3
                && named.iter().all(|word| word.len() <= 3 || is_month(word))
                && cell.split(|c: char| !c.is_alphabetic()).any(|word| word.len() >= 3 && is_month(word))
        };
        if is_date_in_digits(cell.split([' ', 'T']).next().unwrap_or(cell)) && named.len() <= 1 || is_written_date() {
            return Self::Date;
        }
        let figure = past_currency(cell.trim_start_matches(is_mark)).trim_start_matches(is_mark);
        let first = figure.split_whitespace().next().unwrap_or_default();
        let is_number = figure.starts_with(is_digit)
            && first.chars().filter(|c| c.is_alphabetic()).count() <= 3
            && figure.split_whitespace().filter(|word| word.starts_with(char::is_alphabetic)).count()
                <= if is_amount(first) || figure.len() < cell.len() { 2 } else { 1 };
        if is_number { Self::Number } else { Self::Words }
    }
}

fn past_currency(words: &str) -> &str {
    currency(Cursor::from(words)).map_or(words, |(_, end)| end.rest())
}

/// `2026-03-04`, `4.3.26`, `04.03.` or `03/04`.
fn is_date_in_digits(word: &str) -> bool {
    let Some(mark) = word.chars().find(|c| "./-".contains(*c)) else { return false };
    let lengths = word.split(mark).map(|part| part.bytes().all(|byte| byte.is_ascii_digit()).then_some(part.len()));
    match lengths.collect::<Option<Vec<_>>>().as_deref() {
        Some([4, 1..=2, 1..=2] | [1..=2, 1..=2, 0 | 2 | 4]) => true,
        Some([2, 2]) => mark != '.',
        _ => false,
    }
}

pub fn is_currency(words: &str) -> bool {
    currency(Cursor::from(words)).is_some_and(|(_, end)| end.peek().is_none())
}

/// A figure with cents or a currency's sign.
pub fn is_amount(figure: &str) -> bool {
    let digits = figure.trim_end_matches(|c: char| !is_digit(c));
    let has_cents = matches!(digits.as_bytes(), [.., b'0'..=b'9', b'.' | b',', b'0'..=b'9', b'0'..=b'9']);
    let has_currency = || figure.split(|c: char| is_digit(c) || " .,-()".contains(c)).any(is_currency);
    !digits.is_empty() && !figure.contains('%') && (has_cents || has_currency())
}

/// The part that a column plays. Of two that a heading names equally, the earlier holds: "Tax amount" is the tax.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Balance,
    Debit,
    Credit,
    Date,
    Discount,
    Tax,
    Currency,
    Quantity,
    Code,
    Price,
    Amount,
    Unit,
    Description,
    Position,
}

#[derive(Default)]
struct Headings {
    whole: HashMap<String, Role>,
    by_terms: Vec<(Terms, Role)>,
}

static HEADINGS: LazyLock<Headings> = LazyLock::new(|| {
    let mut headings = Headings::default();
    for (role, phrase) in lang::entries("table.roles") {
        let role = serde_json::from_value(role.into()).expect("a role");
        headings.whole.entry(words(phrase).join(" ")).or_insert(role);
        if !phrase.starts_with('=') {
            headings.by_terms.push((terms(phrase), role));
        }
    }
    headings
});

impl Role {
    /// The role that a heading names, and whether it says nothing else.
    pub fn named_by(heading: &str) -> Option<(Self, bool)> {
        let mut said = words(Some(heading).filter(|heading| heading.len() <= LONGEST_LABEL)?);
        said.retain(|word| word.len() != 3 || !is_currency(word));
        if let Some(role) = HEADINGS.whole.get(&said.join(" ")) {
            return Some((*role, true));
        }
        static TAXED: LazyLock<[Terms; 2]> = LazyLock::new(|| ["including excluding", "tax"].map(terms));
        let all = telling_terms(heading);
        let core = if all.is_disjoint(&TAXED[0]) { all.clone() } else { &(&all - &TAXED[0]) - &TAXED[1] };
        let held = HEADINGS.by_terms.iter().filter(|(own, _)| !own.is_empty() && own.is_subset(&core));
        let best = held.min_by_key(|(own, role)| (usize::MAX - own.len(), *role));
        // "Incl. VAT" stands over an amount.
        let bare = (core.is_empty() && !all.is_empty()).then_some((Self::Amount, false));
        best.map(|(own, role)| (*role, own.len() == all.len())).or(bare)
    }

    pub fn of(heading: &str) -> Option<Self> {
        Self::named_by(heading).map(|(role, _)| role)
    }

    /// Its figures are what a row is worth, and add up.
    pub fn is_value(self) -> bool {
        matches!(self, Self::Amount | Self::Debit | Self::Credit)
    }

    pub fn is_number(self) -> bool {
        self.is_value() || matches!(self, Self::Balance | Self::Quantity | Self::Price)
    }
}

/// Without the words that any table has, such as "line".
pub fn telling_terms(text: &str) -> Terms {
    static ROW_WORDS: LazyLock<Terms> = LazyLock::new(|| {
        lang::all().iter().flat_map(|own| own.phrases("table", "row_words")).flat_map(terms).collect()
    });
    &terms(text) - &ROW_WORDS
}

/// What a line with an amount is, if it is no item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    /// The sum of the rows themselves.
    Subtotal,
    Total,
    /// Shipping, tax, a discount or a payment, which stand between the two.
    Extra,
    /// A sum so far, at a page's edge.
    Carried,
    Opening,
    Closing,
    /// A balance that is not said to be either.
    Balance,
    /// "Of which …".
    Part,
    /// An amount in a line of nothing else, which may be the sum.
    Bare,
}

impl Label {
    pub fn of(label: &str) -> Option<Self> {
        if PARTS.opening(label).is_some() {
            return Some(Self::Part);
        }
        let named = Vec::from_iter(label.split_whitespace().filter(|word| word.len() > 1 && !has_digit(word)));
        // A word of one letter may be a footnote's mark, or a part of the phrase: "Suma y sigue".
        let spelled = Vec::from_iter(label.split_whitespace().filter(|word| !has_digit(word))).join(" ");
        let label = Some(named.join(" ")).filter(|label| label.len() <= LONGEST_LABEL)?;
        for (phrases, kind) in [(&OPENING, Self::Opening), (&CLOSING, Self::Closing), (&CARRIED, Self::Carried)] {
            if [&label, &spelled].iter().any(|label| phrases.opening(label).or_else(|| phrases.ending(label)).is_some())
            {
                return Some(kind);
            }
        }
        let all = terms(&label);
        let (concepts, is_whole) = Family::Amount.named_by(&all);
        let names = |wanted: &[&str]| concepts.iter().any(|named| wanted.contains(&named.concept));
        let surely = |wanted: &[&str]| concepts.iter().any(|named| named.is_sure && wanted.contains(&named.concept));
        let says_total = |word: &&str| terms(word).iter().any(|term| term == "total" || term == "subtotal");
        let is_totalled = || named.first().is_some_and(says_total) || named.last().is_some_and(says_total);
        let is_short = is_whole || all.len() <= 3;
        let is_dated = || named.iter().skip(1).all(|word| word.len() <= 3 || MONTHS.whole(word).is_some());
        let extras = ["tax", "tax_rate", "discount", "shipping", "rounding", "tip"];
        let payments = ["paid", "deposit", "tendered", "change", "fee"];
        match () {
            _ if is_whole && surely(&["subtotal"]) => Some(Self::Subtotal),
            _ if is_whole && surely(&["total", "amount_due"]) => Some(Self::Total),
            _ if is_short && surely(&extras) || is_whole && names(&payments) => Some(Self::Extra),
            _ if is_totalled() => Some(Self::Total),
            _ if is_dated() && Role::of(named.first()?) == Some(Role::Balance) => Some(Self::Balance),
            _ => None,
        }
    }

    /// Whether the words name a charge and nothing else, as "Sales tax 8%" does and "Tax advice" does not.
    pub fn is_plain(label: &str) -> bool {
        let named = Vec::from_iter(label.split_whitespace().filter(|word| word.len() > 1 && !has_digit(word)));
        Family::Amount.named_by(&terms(&named.join(" "))).1
    }

    pub fn is_total(self) -> bool {
        matches!(self, Self::Subtotal | Self::Total)
    }

    pub fn is_balance(self) -> bool {
        matches!(self, Self::Opening | Self::Closing | Self::Balance | Self::Carried)
    }
}
