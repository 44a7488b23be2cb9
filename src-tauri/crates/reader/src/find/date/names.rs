//! The names of months and weekdays, from the GNU C library's locale data.

use chrono::Weekday;
use pure_rust_locales::Locale::{self, *};
use pure_rust_locales::locale_match;
use unicode_normalization::UnicodeNormalization;

use crate::find::lexicon::lexicon;

/// Croatian is left out, as its months have the names of other months in Polish and Czech.
const LOCALES: [Locale; 21] = [
    de_DE, de_AT, fr_FR, es_ES, it_IT, pt_BR, nl_NL, sv_SE, da_DK, nb_NO, fi_FI, pl_PL, cs_CZ, ro_RO, hu_HU, tr_TR,
    ru_RU, uk_UA, el_GR, id_ID, ms_MY,
];

#[derive(Clone, Copy, Debug)]
pub struct Name<T> {
    pub meaning: T,
    /// An abbreviation that may be an ordinary word, such as "out", "set" or "sat".
    pub is_weak: bool,
}

/// Each name as it is and without its accents, with its place in the list.
fn named<T>(names: &'static [&str], meaning: fn(usize) -> T, is_weak: bool) -> impl Iterator<Item = (String, Name<T>)> {
    names.iter().enumerate().map(move |(place, name)| {
        let name = name.trim().trim_end_matches('.');
        let bare: String = name.nfd().filter(|c| !unicode_normalization::char::is_combining_mark(*c)).collect();
        (format!("{name}|{bare}"), Name { meaning: meaning(place), is_weak })
    })
}

fn months() -> Vec<(String, Name<u32>)> {
    let month = |place| place as u32 + 1;
    let mut names = vec![("sept".to_owned(), Name { meaning: 9, is_weak: false })];
    names.extend(named(locale_match!(en_US => LC_TIME::ABMON), month, false));
    for locale in [en_US].into_iter().chain(LOCALES) {
        names.extend(named(locale_match!(locale => LC_TIME::MON), month, false));
        names.extend(named(locale_match!(locale => LC_TIME::ALT_MON).unwrap_or_default(), month, false));
    }
    // The abbreviations of the later locales clash with one another.
    for locale in &LOCALES[..10] {
        names.extend(named(locale_match!(*locale => LC_TIME::ABMON), month, true));
    }
    names
}

fn weekdays() -> Vec<(String, Name<Weekday>)> {
    let weekday = |place| (0..place).fold(Weekday::Sun, |day, _| day.succ());
    let mut names: Vec<_> =
        named(&["sun", "mon", "tue|tues", "wed|weds", "thu|thur|thurs", "fri", "sat"], weekday, true).collect();
    for locale in [en_US].iter().chain(&LOCALES[..10]).chain(&[pl_PL, ru_RU, ja_JP, zh_CN]) {
        names.extend(named(locale_match!(*locale => LC_TIME::DAY), weekday, false));
    }
    names
}

lexicon!(pub MONTHS: Name<u32> = months());
lexicon!(pub WEEKDAYS: Name<Weekday> = weekdays());
