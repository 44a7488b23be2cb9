//! The names of months and weekdays, from the locale data of every language.

use std::sync::LazyLock;

use indexmap::IndexMap;
use pure_rust_locales::locale_match;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::find::cursor::{Cursor, is_letter};
use crate::find::locale::{locales, locales_of};
use crate::lang::{self, Lexicon};

#[derive(Clone, Copy, Debug)]
pub struct Name {
    /// A month from 1, or a weekday from Sunday's 0.
    pub number: u32,
    /// It may be an ordinary word, such as "out", "set" or "sat".
    pub is_weak: bool,
    /// It has another number in another language, as "listopada" has.
    pub is_disputed: bool,
}

/// Each name as it is and without its accents.
fn lexicon<'a>(names: impl Iterator<Item = (&'a str, u32, bool)>) -> Lexicon<Name> {
    let mut all = IndexMap::new();
    for (name, number, is_short) in names.filter(|(name, ..)| name.starts_with(char::is_alphabetic)) {
        let name = name.trim_end_matches([' ', '.', '॰']).to_lowercase();
        for name in [name.nfd().filter(|c| !is_combining_mark(*c)).collect(), name] {
            let is_weak = is_short && name.chars().all(|c| c < 'Ͱ');
            let known = all.entry(name).or_insert(Name { number, is_weak, is_disputed: false });
            known.is_disputed |= known.number != number;
        }
    }
    Lexicon::new(all)
}

fn listed(table: &'static str, is_short: bool) -> impl Iterator<Item = (&'static str, u32, bool)> {
    lang::entries(table).map(move |(number, name)| (name, number.parse().expect("a number"), is_short))
}

pub static MONTHS: LazyLock<Lexicon<Name>> = LazyLock::new(|| {
    let mut names = Vec::from_iter(listed("date.months", false));
    for (language, locale) in lang::all().iter().flat_map(|own| locales_of(own).map(move |locale| (own.code, locale))) {
        let full =
            [locale_match!(locale => LC_TIME::MON), locale_match!(locale => LC_TIME::ALT_MON).unwrap_or_default()];
        let full = || full.into_iter().flat_map(|names| names.iter().copied().zip(1..));
        names.extend(full().map(|(name, month)| (name, month, language == "other" && name.len() <= 4)));
        let short = locale_match!(locale => LC_TIME::ABMON).iter().copied().zip(1..);
        // People cut a name where they like: "fév", "févr".
        let cut = |(name, month): (&'static str, u32)| {
            name.char_indices().skip(3).take(2).map(move |(at, _)| (&name[..at], month))
        };
        let cut = full().filter(|_| !["en", "other"].contains(&language)).flat_map(cut);
        names.extend(short.chain(cut).map(|(name, month)| (name, month, language != "en")));
    }
    lexicon(names.into_iter())
});

/// A month with an ending that its grammar adds: "tammikuuta" or "januára".
pub fn inflected_month(start: Cursor<'_>) -> Option<(Name, Cursor<'_>)> {
    let word = start.rest().split(|c| !is_letter(c)).next()?;
    let mut stems =
        word.char_indices().rev().take(3).map(|(at, _)| &word[..at]).filter(|stem| stem.chars().nth(4).is_some());
    Some((
        Name { is_weak: true, ..stems.find_map(|stem| MONTHS.whole(stem))? },
        Cursor::new(start.text, start.at + word.len()),
    ))
}

pub static WEEKDAYS: LazyLock<Lexicon<Name>> = LazyLock::new(|| {
    let full = locales().flat_map(|locale| {
        locale_match!(locale => LC_TIME::DAY).iter().zip(0..).map(|(name, day)| (*name, day, false))
    });
    lexicon(listed("date.short_weekdays", true).chain(full).chain(listed("date.weekdays", false)))
});

/// No strangers beside a date: a weekday, even one as short as "Do" or "vr", and the "г." of a year.
pub static BESIDE_DATES: LazyLock<Lexicon> = LazyLock::new(|| {
    let days =
        locales().flat_map(|own| [locale_match!(own => LC_TIME::ABDAY), locale_match!(own => LC_TIME::DAY)]).flatten();
    let listed = lang::all().iter().flat_map(|language| language.phrases("date", "harmless"));
    Lexicon::new(days.map(|name| name.trim_end_matches([' ', '.'])).chain(listed).map(|name| (name, ())))
});
