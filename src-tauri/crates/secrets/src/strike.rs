//! Striking known secrets out of a text, in one pass, in each spelling that JSON or an address gives them.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::names::{is_listed, is_name_character, is_secret_name};

const STRUCK_OUT: &str = "[secret]";
const SHORTEST_SECRET: usize = 4;
/// A shorter value would match ordinary words and data, so even in a log it goes only where it stands as a password.
const SHORTEST_DISTINCT: usize = 6;
/// A value of letters alone or digits alone may, up to this length, also be a word or a number, as `postgres` is.
const LONGEST_WORD: usize = 10;
/// From this length on, a value is nowhere by chance.
const SHORTEST_KEY: usize = 16;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

#[derive(Clone, Copy, PartialEq)]
pub enum Strictness {
    /// For logs and errors: wherever it stands.
    Everywhere,
    /// For data, which must stay right: a password that is also a word goes only where it stands as a password.
    SparingWords,
}

#[derive(Clone, Default)]
pub struct Striker {
    spellings: BTreeSet<String>,
    searcher: OnceLock<AhoCorasick>,
}

/// As the inside of a JSON string. Some writers also escape what `is_escaped` picks.
fn escaped(text: &str, is_escaped: fn(char) -> bool) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '\t' => "\\t".into(),
        '/' if is_escaped(c) => "\\/".into(),
        c if is_escaped(c) => c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
        c => c.into(),
    };
    text.chars().map(escape).collect()
}

fn spellings(secret: &str) -> BTreeSet<String> {
    /// JavaScript's, Python's, Go's and PHP's.
    const WRITERS: [fn(char) -> bool; 4] =
        [|_| false, |c| !c.is_ascii(), |c| "<>&".contains(c), |c| c == '/' || !c.is_ascii()];
    let in_address = [utf8_percent_encode(secret, RESERVED).into(), percent_decode_str(secret).decode_utf8_lossy()];
    let mut spellings = BTreeSet::from_iter(in_address.map(Cow::into_owned).into_iter().chain([secret.into()]));
    // A result is JSON, whose text is often JSON again.
    for _ in 0..2 {
        let written = Vec::from_iter(spellings.iter().flat_map(|text| WRITERS.map(|writer| escaped(text, writer))));
        spellings.extend(written);
    }
    spellings
}

impl Striker {
    pub fn add(&mut self, secret: &str) {
        // The token of `Bearer TOKEN`, and the keys in a file of credentials, are also quoted alone.
        let token = secret.split_once(' ').filter(|(scheme, _)| is_listed("scheme", scheme)).map(|(_, token)| token);
        let inner = crate::in_value("", secret).into_iter().map(|found| &secret[found.range]);
        let is_json = secret.starts_with('{') && secret.contains('\n');
        let whole = secret.lines().map(str::trim).filter(|line| !is_json && !line.starts_with("-----"));
        for part in whole.chain(token).chain(inner).filter(|part| part.len() >= SHORTEST_SECRET) {
            if !self.spellings.contains(part) {
                self.spellings.extend(spellings(part));
                self.searcher.take();
            }
        }
    }

    /// Adds the secrets that one of our own environment's variables surely holds.
    pub fn add_variable(&mut self, name: &str, value: &str) {
        let sure = crate::in_value(name, value).into_iter().filter(|found| found.is_sure);
        sure.for_each(|found| self.add(&value[found.range]));
    }

    /// `None` if plain `text` holds no secret.
    pub fn strike(&self, text: &str, strictness: Strictness) -> Option<String> {
        self.strike_where(text, strictness, |_, _| true)
    }

    /// As `strike`, and what was JSON still is.
    pub fn strike_json(&self, json: &str, strictness: Strictness) -> Option<String> {
        // Whether `read` is inside a string. The search moves on only as far as the next finding.
        let (mut read, mut in_string) = (0, false);
        self.strike_where(json, strictness, |start, end| {
            let mut pass = |to: usize| {
                let mut met_quote = false;
                while read < to {
                    let step = match json.as_bytes()[read..] {
                        [b'\\', b'u', ..] => 6,
                        [b'\\', ..] => 2,
                        [b'"', ..] => {
                            (in_string, met_quote) = (!in_string, true);
                            1
                        }
                        _ => 1,
                    };
                    read += step;
                }
                (read == to && in_string, met_quote)
            };
            pass(start).0 && pass(end) == (true, false)
        })
    }

    fn strike_where(
        &self,
        text: &str,
        strictness: Strictness,
        mut fits: impl FnMut(usize, usize) -> bool,
    ) -> Option<String> {
        if self.spellings.is_empty() {
            return None;
        }
        let searcher = self.searcher.get_or_init(|| {
            let mut builder = AhoCorasick::builder();
            builder.match_kind(MatchKind::LeftmostLongest).kind(Some(AhoCorasickKind::ContiguousNFA));
            builder.build(&self.spellings).expect("secrets are far below the searcher's limits")
        });
        let (mut struck, mut copied) = (String::new(), 0);
        for found in searcher.find_iter(text) {
            let (before, after) = (&text[..found.start()], &text[found.end()..]);
            if is_meant(before, &text[found.range()], after, strictness) && fits(found.start(), found.end()) {
                struck.extend([&text[copied..found.start()], STRUCK_OUT]);
                copied = found.end();
            }
        }
        (copied > 0).then(|| struck + &text[copied..])
    }
}

/// Whether this is the secret, and not the same letters by chance.
fn is_meant(before: &str, secret: &str, after: &str, strictness: Strictness) -> bool {
    let is_short = secret.len() < SHORTEST_DISTINCT;
    if (strictness == Strictness::Everywhere && !is_short) || secret.len() >= SHORTEST_KEY {
        return true;
    }
    let is_all = |kind: fn(&u8) -> bool| secret.as_bytes().iter().all(kind);
    let is_word = secret.len() <= LONGEST_WORD && (is_all(u8::is_ascii_lowercase) || is_all(u8::is_ascii_digit));
    let follows_escape = ["\\n", "\\t", "\\r"].iter().any(|escape| before.ends_with(escape));
    let is_joined = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let stands_alone = (follows_escape || !before.ends_with(is_joined)) && !after.starts_with(is_joined);
    let stands_as_password = || {
        let lead = before.trim_end_matches(['"', '\'', '\\', ' ', '=', ':', ',']);
        let name = &lead[lead.trim_end_matches(is_name_character).len()..];
        let is_value = name.starts_with('-') || before[lead.len()..].contains(['=', ':']);
        (is_value && is_secret_name(name)) || (before.ends_with(':') && after.starts_with('@'))
    };
    stands_alone && (!(is_word || is_short) || stands_as_password())
}
