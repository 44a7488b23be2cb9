//! The values that a field could have, before any model has read the text.

use std::ops::Range;

use indexmap::IndexMap;
use readback_types::FieldSpec;

use super::ask::{Ask, Shape};
use super::chunks::is_small;
use super::fit::Fit;
use super::labels::{Entry, is_abbreviated, label_of};
use super::page::Page;
use super::terms::{listed, meet, terms};
use super::{names, shapes};
use crate::find::{Document, Form, overlapping};
use crate::local::words::{among, has_digit, is_capitalised, range_of, tokens, words};

const MAX_LIST_BYTES: usize = 64 << 10;

/// A source, with what all its fields share.
pub struct Source<'a> {
    pub document: &'a Document,
    pub page: &'a Page,
    pub entries: &'a [Entry],
}

/// One value, with each place that states it.
pub struct Candidate {
    /// Never empty.
    pub places: Vec<Place>,
    pub kind: Kind,
    pub number: Option<f64>,
}

pub struct Place {
    pub range: Range<usize>,
    pub fit: Fit,
    pub form: Form,
    /// A date that leans on the reference date.
    pub is_relative: bool,
    /// The log odds that the answering model gave it, if it read this place.
    pub pointed: Option<f64>,
}

impl Place {
    pub fn new(range: Range<usize>, fit: Fit) -> Self {
        Self { range, fit, form: Form::Plain, is_relative: false, pointed: None }
    }
}

/// How a candidate was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// By the look that the field's values have.
    Shaped,
    /// After a label.
    Entry,
    /// After a label, but it reads like a sentence or holds more than a value.
    Remark,
    /// "TBD" or the like after the field's label. It is never chosen, and keeps the models from choosing its words.
    Blank,
    Letterhead,
    Name,
    /// A run of lower-case words in a short message.
    Chunk,
    /// By the answering model alone.
    Phrase,
}

/// By what they say, in the order that they were found.
#[derive(Default)]
pub struct Candidates(pub IndexMap<String, Candidate>);

impl Candidates {
    pub fn find(source: &Source, name: &str, spec: &FieldSpec, ask: &Ask) -> Self {
        let mut found = Self::default();
        let text = source.page.text.as_str();
        let mut floor = 0;
        let mut label = |range: &Range<usize>, form| {
            let mut label = label_of(source.page, source.entries, range, floor);
            // "INV-0042" labels itself.
            let prefix =
                text[range.clone()].split(|letter: char| !letter.is_alphabetic()).next().map(terms).unwrap_or_default();
            if ask.shape == Shape::Code
                && meet(&prefix, listed!("invoice order po sku"))
                && !meet(&label.terms, &ask.core(&ask.all))
            {
                label.terms = prefix;
            }
            // A rate is part of a label such as "VAT 20%".
            floor = if matches!(form, Form::Percent) { floor } else { range.end };
            Fit::of(ask, &label)
        };
        if ask.shape == Shape::Typed {
            let lists: Vec<_> = source
                .entries
                .iter()
                .filter(|entry| ask.is_list && Fit::of_entry(ask, entry).is_exact)
                .map(|entry| list_at(text, &entry.value))
                .collect();
            let mentions = source.document.mentions(&crate::intent::Intent::new(name, spec)).into_iter();
            for mention in mentions.filter(|mention| mention.range.end <= text.len()) {
                let (mut fit, reading) = (label(&mention.range, mention.form), &mention.readings[0]);
                if ask.is_list {
                    // A list's label stands before its first item alone.
                    fit.is_set_out = !overlapping(&lists, &mention.range, |list| list).is_empty();
                    fit.is_exact |= fit.is_set_out;
                }
                if mention.form != Form::Embedded {
                    let number = reading.as_f64().or(reading["amount"].as_f64());
                    let key = number.map_or_else(|| reading.to_string(), |number| number.to_string());
                    let is_relative = mention.reference_date.is_some();
                    let place = Place { form: mention.form, is_relative, ..Place::new(mention.range, fit) };
                    found.add(key, Kind::Shaped, place).number = number;
                }
            }
            return found;
        }
        let shaped = shapes::find(ask.shape, source.page, source.document);
        for range in &shaped {
            let fit = label(range, Form::Plain);
            // "Ordered 3000 envelopes" has no order number.
            let is_quantity =
                fit.counts_other && text[..range.start].ends_with("ed ") && text[range.clone()].parse::<u16>().is_ok();
            if !fit.is_other_code && !is_quantity {
                found.add_text(text, Kind::Shaped, range.clone(), fit);
            }
        }
        for entry in source.entries {
            let fit = Fit::of_entry(ask, entry);
            let next = shaped.get(shaped.partition_point(|range| range.end <= entry.value.start));
            if (fit.covers || fit.overlap > 0.0 && ask.is_open())
                && next.is_none_or(|range| range.start >= entry.value.end)
            {
                let values = entry_values(source, ask, entry);
                if values.is_empty() {
                    found.add_text(text, Kind::Blank, entry.value.clone(), Fit::default());
                }
                for (range, kind) in values {
                    found.add_text(text, kind, range, fit.clone());
                }
            }
        }
        if ask.shape == Shape::Company {
            for range in names::letterhead(source.page) {
                found.add_text(text, Kind::Letterhead, range, Fit::default());
            }
        }
        found
    }

    pub fn add_text(&mut self, text: &str, kind: Kind, range: Range<usize>, fit: Fit) -> &mut Candidate {
        self.add(key(&text[range.clone()]), kind, Place::new(range, fit))
    }

    pub fn add(&mut self, key: String, kind: Kind, place: Place) -> &mut Candidate {
        let candidate = self.0.entry(key).or_insert(Candidate { places: Vec::new(), kind, number: None });
        if candidate.places.last().is_none_or(|last| last.range != place.range) {
            candidate.places.push(place);
        }
        candidate
    }
}

/// Texts that differ only in case, spacing and punctuation are one value.
pub fn key(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The value of an entry without what the writer added around it, or the items of a list. A blank has none.
fn entry_values(source: &Source, ask: &Ask, entry: &Entry) -> Vec<(Range<usize>, Kind)> {
    const BLANKS: &str =
        "na tbd tba tbc none null nil unknown unassigned notspecified notprovided notgiven notavailable";
    const HEDGES: &str = "maybe probably possibly perhaps likely presumably";
    const CLAUSE_WORDS: &str = "i we you they will be is are was to not no yet see ask or if once when same follow follows \
        pending awaiting waiting later unknown tbd tbc ll";
    let text = source.page.text.as_str();
    let mut value = &text[entry.value.clone()];
    let quoted = value
        .strip_prefix('"')
        .and_then(|rest| Some(&rest[..rest.match_indices('"').find(|(at, _)| !rest[..*at].ends_with('\\'))?.0]));
    if let Some(quoted) = quoted {
        value = quoted;
    } else if ask.shape != Shape::Remark && !ask.is_list {
        value = without_aside(value, ask.shape);
    }
    if ask.shape != Shape::Remark {
        let first = tokens(text, range_of(text, value)).find(|token| !among(&text[token.clone()], HEDGES));
        value = first.map_or("", |first| &text[first.start..range_of(text, value).end]);
    }
    let value = value.trim_end_matches(['.', '?', '!', ' ', '}', ']']).trim_start_matches(['#', '[']);

    if key(value).is_empty() || among(&key(value), BLANKS) || value.starts_with('{') {
        return Vec::new();
    }
    let range = range_of(text, value);
    if ask.is_list {
        let items = source.document.list_items(list_at(text, &range));
        return items.into_iter().map(|item| (item, Kind::Entry)).collect();
    }
    let said = words(value);
    let is_clause_word = |word: &&String| among(word, CLAUSE_WORDS);
    let is_clause = said.first().is_some_and(|first| is_clause_word(&first))
        || said.iter().filter(is_clause_word).count() > usize::from(is_capitalised(value));
    // A status may well be "pending" or "not shipped".
    let is_clause =
        is_clause && (said.len() > 3 || !meet(&ask.all, listed!("status state"))) && !among(value, "no will");
    if is_clause && ask.is_strict() && !has_digit(value) {
        return Vec::new();
    }
    let is_odd = match ask.shape {
        Shape::Remark => false,
        Shape::Code => said.len() > 1 && value.contains(' ') || value.contains(char::is_lowercase),
        Shape::Email | Shape::Phone | Shape::Link => true,
        Shape::Address => terms(value).len() < 3,
        _ => is_clause || said.len() > 8,
    };
    vec![(range, if is_odd && quoted.is_none() { Kind::Remark } else { Kind::Entry })]
}

/// Cuts "UPS (tracking to follow)", "Paid. Thanks!" and "DHL, leaves tonight" to their first part.
fn without_aside(value: &str, shape: Shape) -> &str {
    let starts_aside = |&(at, mark): &(usize, &str)| {
        let (before, after) = (&value[..at], &value[at + mark.len()..]);
        match mark {
            "(" | "<" => {
                before.ends_with(' ') && after.find(')').is_none_or(|end| end + 1 == after.trim_end_matches('.').len())
            }
            "." | "!" => after.starts_with(' ') && !is_abbreviated(before),
            "|" | ";" => true,
            "," if shape == Shape::Place || shape == Shape::Address => after.split(' ').take(3).any(is_small),
            // "Ann Holm, Tern Labs" is Ann Holm, but "De Souza, Ana" and "Tern Labs, Inc" are whole.
            "," if shape == Shape::Name && before.contains(' ') && after.trim().contains(' ') => true,
            _ => {
                after.strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_lowercase))
                    && !before.starts_with(char::is_lowercase)
            }
        }
    };
    let aside = value.match_indices(['(', '<', '.', '!', '|', ';', ',', '-', '–', '—']).find(starts_aside);
    aside.map_or(value, |(at, _)| value[..at].trim_end())
}

/// The lines of the list that starts with `first`: bulleted or numbered ones, or plain ones under a label.
fn list_at(text: &str, first: &Range<usize>) -> Range<usize> {
    let is_under_label = text[..first.start].trim_end_matches([' ', '\t']).ends_with('\n');
    let is_item = |line: &&str| {
        let line = line.trim();
        let is_numbered = line.trim_start_matches(|letter: char| letter.is_ascii_digit()).starts_with(['.', ')']);
        line.starts_with(['-', '*', '•']) || is_numbered || is_under_label && !line.is_empty() && !line.contains(':')
    };
    let rest = &text[first.end..text.floor_char_boundary(first.end + MAX_LIST_BYTES)];
    let last = rest.split('\n').skip(1).take_while(is_item).last();
    first.start..last.map_or(first.end, |line| range_of(text, line.trim_end()).end)
}
