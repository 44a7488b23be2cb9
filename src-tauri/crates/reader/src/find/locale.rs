//! What a locale says about numbers and dates, from the GNU C library's locale data.

use pure_rust_locales::{Locale, locale_match};
use readback_types::{Error, Result};

use crate::lang::{self, Language};

pub fn locales_of(language: &Language) -> impl Iterator<Item = Locale> {
    language.phrases("language", "locales").map(|name| Locale::try_from(name).expect("a known locale"))
}

/// The locales whose names and signs are read. Each language's main one comes first.
pub fn locales() -> impl Iterator<Item = Locale> {
    lang::all().iter().flat_map(locales_of)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

/// The part that a date in digits begins with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    Day,
    Month,
    Year,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Conventions {
    pub mark: Option<DecimalMark>,
    pub order: Option<Order>,
}

impl Conventions {
    /// Reads `de`, `en-MY`, `zh-Hant-TW` or `pt_BR.UTF-8`.
    pub fn of(name: &str) -> Result<Self> {
        let mut parts = name.trim().split(['.', '@']).next().unwrap_or_default().split(['-', '_']);
        let language = parts.next().unwrap_or_default().to_lowercase();
        let region = parts.find(|part| part.len() == 2).map(str::to_uppercase);
        let listed = |region: &str| Locale::try_from(format!("{language}_{region}").as_str()).ok();
        // Capitals alone name a country, and "UK" or "CA" must not pass for Ukrainian or Catalan.
        let is_country = region.is_none() && !name.contains(char::is_lowercase);
        let home = || {
            locales()
                .find(|own| !is_country && own.to_string().starts_with(&format!("{language}_")))
                .or_else(|| listed(&language.to_uppercase()))
        };
        match (region.as_deref().and_then(listed), language.as_str(), region) {
            // The Philippines writes dates both ways, and bare "en" names no country.
            (Some(Locale::en_PH), ..) | (None, "en", None) => Ok(Self { mark: Some(DecimalMark::Point), order: None }),
            (Some(Locale::es_US), ..) => Ok(Self::from(Locale::en_US)),
            (Some(locale), ..) => Ok(Self::from(locale)),
            (None, "en", Some(region)) => {
                let local = Locale::try_from(format!("{}_{region}", region.to_lowercase()).as_str());
                Ok(Self::from(local.unwrap_or(Locale::en_GB)))
            }
            _ => home().map(Self::from).ok_or_else(|| {
                Error::invalid(format!("\"{name}\" is not a locale that Readback knows. Write one as en-US or de-DE."))
            }),
        }
    }
}

impl From<Locale> for Conventions {
    fn from(locale: Locale) -> Self {
        let mark = match locale_match!(locale => LC_NUMERIC::DECIMAL_POINT) {
            "," => DecimalMark::Comma,
            _ => DecimalMark::Point,
        };
        let order = locale_match!(locale => LC_TIME::D_FMT).chars().find_map(|c| match c {
            'd' | 'e' => Some(Order::Day),
            'm' | 'b' | 'B' | 'D' => Some(Order::Month),
            'y' | 'Y' | 'F' => Some(Order::Year),
            _ => None,
        });
        Self { mark: Some(mark), order }
    }
}

/// What a document's own unambiguous values say about a convention.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evidence<T> {
    None,
    For(T),
    Mixed,
}

impl<T: Copy + PartialEq> Evidence<T> {
    pub fn and(self, sign: T) -> Self {
        if self == Self::None || self == Self::For(sign) { Self::For(sign) } else { Self::Mixed }
    }

    /// A document that contradicts itself is not settled by `fallback`.
    pub fn or(self, fallback: impl FnOnce() -> Option<T>) -> Option<T> {
        match self {
            Self::None => fallback(),
            Self::For(convention) => Some(convention),
            Self::Mixed => None,
        }
    }
}

impl<T: Copy + PartialEq> FromIterator<T> for Evidence<T> {
    fn from_iter<I: IntoIterator<Item = T>>(signs: I) -> Self {
        signs.into_iter().fold(Self::None, Self::and)
    }
}
