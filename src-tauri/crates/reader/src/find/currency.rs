//! Currencies, from ISO 4217, the locale data and `[currencies]` in each language.

use std::sync::LazyLock;

use iso_currency::{Currency, IntoEnumIterator};
use pure_rust_locales::{Locale, locale_match};

use super::context::line_before;
use super::cursor::{Cursor, scan};
use super::json;
use super::locale::locales;
use crate::lang::{self, Lexicon, words};

words!(number: NO_CURRENCY, CURRENCY_LABELS);

/// Each sign's ISO code, or the sign itself if currencies share it, and its spelling if its capitals matter.
static SIGNS: LazyLock<Lexicon<(&str, Option<&str>)>> = LazyLock::new(|| {
    let listed = lang::entries("currencies")
        .map(|(code, sign)| (sign.to_owned(), (code, sign.contains(char::is_uppercase).then_some(sign))));
    let standard = Currency::iter().filter(|own| !own.is_fund() && !own.is_special()).flat_map(|own| {
        [own.code().into(), own.name().into(), format!("{}s", own.name()), own.symbol().symbol]
            .map(|sign| (sign, own.code()))
    });
    let local = locales().map(|locale| (locale_match!(locale => LC_MONETARY::CURRENCY_SYMBOL).into(), code_in(locale)));
    let known = standard
        .chain(local)
        .filter(|(sign, _): &(String, _)| NO_CURRENCY.whole(sign).is_none())
        .flat_map(|(sign, code)| [sign.trim_end_matches('.').to_owned(), sign].map(|sign| (sign, (code, None))));
    // A letter or two may be anything.
    Lexicon::new(listed.chain(known.filter(|(sign, _)| sign.len() > 2 || !sign.is_ascii())))
});

fn code_in(locale: Locale) -> &'static str {
    locale_match!(locale => LC_MONETARY::INT_CURR_SYMBOL).trim()
}

pub fn currency(here: Cursor<'_>) -> Option<(&'static str, Cursor<'_>)> {
    let ((code, spelling), end) = SIGNS.at(here)?;
    let written = &here.text[here.to(end)];
    // One letter is a currency only before its amount: "R273", but not the code "R000412".
    let is_placed =
        written.len() > 1 || !end.follows_letter() || end.peek() != Some('0') && end.maybe(" ").digits(1..=4).is_some();
    (is_placed && spelling.is_none_or(|spelling| spelling == written)).then_some((code, end))
}

pub fn is_code(currency: &str) -> bool {
    Currency::from_code(currency).is_some()
}

/// Whether two currencies, as [`currency`] gives them, can be the same one.
pub fn may_be_same(one: &str, other: &str) -> bool {
    let covers = |sign: &str, code: &str| {
        let is_sign = |word: &str| SIGNS.whole(word).is_some_and(|(own, _)| own == sign);
        let is_named = |own: Currency| own.symbol().symbol.contains(sign) || own.name().split(' ').any(is_sign);
        !is_code(sign) && Currency::from_code(code).map_or(sign == "$" && code == "pesos", is_named)
    };
    one == other || covers(one, other) || covers(other, one)
}

/// How many decimals its amounts have.
pub fn decimals(currency: &str) -> u16 {
    Currency::from_code(currency).and_then(Currency::exponent).unwrap_or(if currency == "BTC" { 8 } else { 2 })
}

/// Whether its own writers group thousands with a point.
pub fn is_point_grouped(currency: &str) -> bool {
    static CODES: LazyLock<Vec<&str>> = LazyLock::new(|| {
        locales()
            .filter(|locale| locale_match!(*locale => LC_MONETARY::MON_DECIMAL_POINT) == ",")
            .map(code_in)
            .collect()
    });
    CODES.contains(&currency) || currency == "kr"
}

/// The currency in a label such as "Total (EUR):", or in the amount's own JSON object.
pub fn labelled_currency(text: &str, at: usize) -> Option<&'static str> {
    in_label(text, at).or_else(|| Some(currency(json::sibling(text, at, &CURRENCY_LABELS)?.1)?.0))
}

fn in_label(text: &str, at: usize) -> Option<&'static str> {
    let line = line_before(text, at);
    let label = line.rsplit(|c: char| c.is_ascii_digit()).next().unwrap_or(line);
    let (range, code) = scan(label, 0..label.len(), currency).last()?;
    let follows_amount = label.len() < line.len() && label[..range.start].trim().is_empty();
    (!follows_amount && !label[range.end..].contains(char::is_alphabetic)).then_some(code)
}

/// The currency of a line such as "Currency: EUR", if the document names only one so.
pub fn declared_currency(text: &str) -> Option<&'static str> {
    let mut declared = CURRENCY_LABELS.all(text).filter_map(|(label, ())| {
        currency(Cursor::new(text, label.end).maybe("\"").maybe(":").spaces().maybe("\"")).map(|(code, _)| code)
    });
    declared.next().filter(|first| declared.all(|other| other == *first))
}
