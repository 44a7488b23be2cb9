//! The telling words of a text, translated and stemmed so that different wordings compare equal.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::lang;

pub type Terms = BTreeSet<String>;

/// The lengths in bytes of a word that is tried as a compound.
const COMPOUND: std::ops::Range<usize> = 6..40;

#[derive(Default)]
struct Dictionary {
    /// By their first word, the longest first.
    phrases: HashMap<String, Vec<Phrase>>,
    joints: Vec<&'static str>,
}

struct Phrase {
    words: Vec<String>,
    /// None for filler.
    terms: Vec<String>,
    /// Its language runs words together.
    compounds: bool,
}

static DICTIONARY: LazyLock<Dictionary> = LazyLock::new(|| {
    let mut dictionary = Dictionary::default();
    for language in lang::all() {
        let listed = |name| language.phrases("reading", name).flat_map(str::split_whitespace);
        dictionary.joints.extend(listed("compound_joints"));
        let compounds = listed("compound_joints").next().is_some();
        let mut add = |key: &str, phrase: &str, compounds| {
            let (words, terms) = (plain_words(phrase), key.split_whitespace().map(stem).collect());
            dictionary.phrases.entry(words[0].clone()).or_default().push(Phrase { words, terms, compounds });
        };
        listed("filler").for_each(|word| add("", word, false));
        language.entries("terms").for_each(|(key, phrase)| add(key, phrase, compounds));
        language.entries("terms").flat_map(|(key, _)| key.split_whitespace()).for_each(|key| add(key, key, false));
    }
    for phrases in dictionary.phrases.values_mut() {
        phrases.sort_by_key(|phrase| usize::MAX - phrase.words.len());
        phrases.dedup_by(|later, earlier| later.words == earlier.words);
    }
    dictionary
});

impl Dictionary {
    fn word(&self, word: &str) -> Option<&Phrase> {
        self.phrases.get(word)?.iter().find(|phrase| phrase.words.len() == 1)
    }

    fn part(&self, word: &str) -> Option<&Phrase> {
        self.word(word).filter(|phrase| !phrase.terms.is_empty() && word.len() > 1)
    }

    /// The terms of a word that is all listed words, such as "rechnung-s-datum".
    fn whole(&self, word: &str) -> Option<Vec<String>> {
        let split = |at| {
            let (head, rest) = word.split_at_checked(at)?;
            let head = self.part(head)?;
            let mut rests = [""].iter().chain(&self.joints).filter_map(|joint| rest.strip_prefix(joint));
            Some([head.terms.clone(), rests.find_map(|rest| self.whole(rest))?].concat())
        };
        self.part(word).map(|phrase| phrase.terms.clone()).or_else(|| (3..word.len()).rev().find_map(split))
    }

    /// The same for a word with one unknown end, such as "zähler-nummer".
    fn partly(&self, word: &str) -> Option<Vec<String>> {
        let with = |known: &str, unknown: &str| {
            let phrase = self.part(known).filter(|phrase| phrase.compounds && known.len() > 4)?;
            Some([phrase.terms.clone(), vec![stem(unknown)]].concat())
        };
        let mut splits = (4..word.len() - 3).filter_map(|at| word.split_at_checked(at));
        splits.find_map(|(head, tail)| with(tail, head).or_else(|| with(head, tail).filter(|_| head.len() > 5)))
    }

    fn unlisted(&self, word: &str) -> Vec<String> {
        let singular = word.strip_suffix('s').filter(|singular| singular.len() > 3).and_then(|word| self.part(word));
        let is_long = COMPOUND.contains(&word.len()) && word.starts_with(char::is_alphabetic);
        let compound = || is_long.then(|| self.whole(word).or_else(|| self.partly(word))).flatten();
        singular.map(|phrase| phrase.terms.clone()).or_else(compound).unwrap_or_else(|| vec![stem(word)])
    }
}

fn stem(word: &str) -> String {
    if word.len() > 3 { Stemmer::create(Algorithm::English).stem(word).into_owned() } else { word.to_owned() }
}

/// In lower case, with `order_total` and `orderTotal` as two words each. `#` is a word, and so is `%` with no number.
pub fn words(text: &str) -> Vec<String> {
    let (mut words, mut last) = (Vec::<String>::new(), ' ');
    for character in text.chars() {
        let continues = last.is_alphanumeric() && !(last.is_lowercase() && character.is_uppercase());
        let is_sign =
            character == '#' || character == '%' && !words.last().is_some_and(|word| word.ends_with(char::is_numeric));
        match words.last_mut() {
            Some(word) if continues && character.is_alphanumeric() => word.extend(character.to_lowercase()),
            _ if character.is_alphanumeric() || is_sign => words.push(character.to_lowercase().collect()),
            _ => {}
        }
        last = character;
    }
    words
}

/// Without accents, and with "N°" as "No".
fn plain_words(text: &str) -> Vec<String> {
    if text.is_ascii() {
        return words(text);
    }
    let plain: String = text.nfkd().filter(|character| !is_combining_mark(*character)).collect();
    words(&plain.replace("n°", "no ").replace("N°", "No ").replace('ß', "ss"))
}

pub fn terms(text: &str) -> Terms {
    let (words, mut terms) = (plain_words(text), Terms::new());
    let mut rest = &words[..];
    while let Some(first) = rest.first() {
        let phrase = DICTIONARY.phrases.get(first).into_iter().flatten().find(|phrase| rest.starts_with(&phrase.words));
        terms.extend(phrase.map_or_else(|| DICTIONARY.unlisted(first), |phrase| phrase.terms.clone()));
        rest = &rest[phrase.map_or(1, |phrase| phrase.words.len())..];
    }
    terms
}

/// Like [`terms`], but "Ship to" and "Ship from" differ.
pub fn label_terms(label: &str) -> Terms {
    let (mut words, all) = (words(label), terms(label));
    let direction = words.pop().filter(|last| super::list("directions").has(last) && terms(&words.join(" ")) == all);
    all.into_iter().chain(direction).collect()
}

pub fn meet(a: &Terms, b: &Terms) -> bool {
    !a.is_disjoint(b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_has_the_same_terms_in_each_language() {
        let alike = [
            "invoiceNumber|Inv #|Rechnungsnr.|Rechnungs-Nr|Facture N°|Factuurnummer|Nº de factura|Numero fattura",
            "due_date|Fälligkeitsdatum|Date d'échéance|Vervaldatum|Fecha de vencimiento|Data de vencimento",
            "total excluding tax|Total HT|Totaal excl. BTW|Summe ohne MwSt.|Total sin IVA|Totale IVA esclusa",
        ];
        for labels in alike {
            let all: BTreeSet<Terms> = labels.split('|').map(terms).collect();
            assert_eq!(all.len(), 1, "{all:?}");
        }
        assert_ne!(label_terms("Ship to"), label_terms("Ship from"));
        assert_eq!(label_terms("Bill to"), terms("client"));
    }
}
