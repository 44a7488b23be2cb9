//! Learning from reviews: what a layout is known by, what a review shows, and reading again with no model.

use std::sync::{Arc, LazyLock};

use chrono::NaiveDate;
use readback_types::lesson::Fingerprint;
use readback_types::{Extraction, FieldSpec, FieldStatus, ReferenceDate};
use regex::Regex;

use crate::ExtractRequest;
use crate::find::text::has_digit;
use crate::find::{Document, Form};
use crate::glossary::words;
use crate::intent::Intent;
use crate::judge::judge;
use crate::local::extract::without_models;
pub use crate::local::extract::{Reviewed, study};

/// A layout is known by its first so many marks, in the first so many characters.
const MARKS: usize = 64;
pub const HEAD_CHARACTERS: usize = 8000;
/// A phrase of up to this many words is one mark, and a longer one gives this many pairs of words.
const PHRASE_WORDS: usize = 4;
/// How many lines from the top a mail names its sender.
const HEADER_LINES: usize = 6;

/// FNV-1a. The record keeps these hashes, so it must never change.
fn hash(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// The wordy phrases between a text's figures, gaps and punctuation.
pub(crate) fn marks(text: &str) -> impl Iterator<Item = u32> {
    static BREAK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\\n|  |\. |[\n\t:,;|"{}\[\]()：，。]|[A-Za-z./_-]*[0-9][A-Za-z0-9./_-]*"#)
            .expect("a fixed pattern")
    });
    BREAK.split(text).flat_map(|phrase| {
        let phrase = phrase.to_lowercase();
        let words = Vec::from_iter(phrase.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 1));
        let size = if words.len() <= PHRASE_WORDS { words.len().max(1) } else { 2 };
        Vec::from_iter(words.windows(size).take(PHRASE_WORDS).map(|words| hash(&words.join(" "))))
    })
}

/// It needs only the text, so a PDF, its scan and the same form in a mail are one layout.
pub fn fingerprint(text: &str) -> Fingerprint {
    let head = &text[..text.char_indices().nth(HEAD_CHARACTERS).map_or(text.len(), |(at, _)| at)];
    let mut found = Vec::with_capacity(MARKS);
    for mark in marks(head) {
        if let Err(place) = found.binary_search(&mark) {
            found.insert(place, mark);
        }
        if found.len() == MARKS {
            break;
        }
    }
    let from = head.lines().take(HEADER_LINES).find_map(|line| line.strip_prefix("From: "));
    let address = from.and_then(|from| from.split([' ', '<', '>']).rfind(|word| word.contains('@')));
    let address = address.map(str::to_lowercase);
    let domain = address.as_deref().and_then(|address| address.rsplit('@').next());
    Fingerprint { sender: address.as_deref().map_or(0, hash), domain: domain.map_or(0, hash), marks: found }
}

/// Its words with no figure in them, in lower case.
pub(crate) fn bare(text: &str) -> String {
    let wordy = text.split_whitespace().filter(|token| !has_digit(token));
    Vec::from_iter(wordy.flat_map(words)).join(" ")
}

/// Whether these words count from the reference date, as "tomorrow" does.
pub fn is_relative(words: &str, spec: &FieldSpec, day: NaiveDate) -> bool {
    let mentions =
        Document::new(Arc::new(words.into()), ReferenceDate::Given(day), None).mentions(&Intent::new("", spec));
    mentions.iter().any(|mention| mention.reference_date.is_some() && mention.form == Form::Worded)
}

/// What labels and lessons alone make of a source. A field that the models would have been asked about is in doubt.
pub fn read_again(request: &ExtractRequest) -> Extraction {
    let document = Arc::new(request.to_document());
    let (proposals, are_final) = without_models(document.clone(), &request.fields);
    let mut extraction = judge(&document, &request.fields, proposals, request.threshold);
    for (field, is_final) in extraction.fields.values_mut().zip(are_final) {
        let is_turned_down = field.status == FieldStatus::Absent && field.learned.is_some();
        if !is_final && !is_turned_down {
            (field.status, field.learned) = (FieldStatus::Uncertain, None);
        }
    }
    extraction
}
