//! The things that documents commonly state, each with the labels that it goes by.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::{Terms, label_terms, list, meet, terms};
use crate::lang;

/// Concepts whose values are of one type, and so can be taken for each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Amount,
    Date,
    Code,
    Name,
}

/// One label of a concept.
#[derive(Debug)]
pub struct Named {
    pub concept: &'static str,
    /// The label means nothing else.
    pub is_sure: bool,
    /// Without the terms that only give the type.
    pub core: Terms,
}

/// In the order of [`Family`]: its table, and the list of the words that only give its type.
const TABLES: [(&str, &str); 4] = [
    ("concepts.amount", "money_words"),
    ("concepts.date", "date_words"),
    ("concepts.code", "code_words"),
    ("concepts.name", "name_words"),
];

static LABELS: LazyLock<[Vec<Named>; 4]> = LazyLock::new(|| {
    TABLES.map(|(table, implied)| {
        let named = |(concept, label): (_, &str)| Named {
            concept,
            is_sure: !label.starts_with('~'),
            core: &label_terms(label) - &list(implied).terms,
        };
        lang::entries(table).map(named).collect()
    })
});

/// The places in `LABELS` of the labels whose core starts with a term, which is empty for an empty core.
static BY_FIRST_TERM: LazyLock<[HashMap<&str, Vec<usize>>; 4]> = LazyLock::new(|| {
    LazyLock::force(&LABELS).each_ref().map(|labels| {
        let mut places: HashMap<_, Vec<_>> = HashMap::new();
        for (place, named) in labels.iter().enumerate() {
            places.entry(named.core.first().map_or("", String::as_str)).or_default().push(place);
        }
        places
    })
});

impl Family {
    /// The longest of its labels that `label` holds, and whether they are all that it says.
    pub fn named_by(self, label: &Terms) -> (Vec<&'static Named>, bool) {
        let core = label - &list(TABLES[self as usize].1).terms;
        let is_held = |named: &&Named| named.core.is_subset(&core);
        let by_first = &BY_FIRST_TERM[self as usize];
        let firsts = core.iter().map(String::as_str).chain((core.is_empty() && !label.is_empty()).then_some(""));
        let mut places = Vec::from_iter(firsts.filter_map(|term| by_first.get(term)).flatten().copied());
        places.sort_unstable();
        let mut held: Vec<_> = places.into_iter().map(|place| &LABELS[self as usize][place]).filter(is_held).collect();
        let longest = held.iter().map(|named| named.core.len()).max();
        held.retain(|named| Some(named.core.len()) == longest);
        (held, longest == Some(core.len()))
    }
}

/// Whether the label says "net" where the field says "gross", or the like.
pub fn are_opposed(field: &Terms, label: &Terms) -> bool {
    static PAIRS: LazyLock<Vec<(Terms, Terms)>> =
        LazyLock::new(|| lang::entries("opposites").map(|(one, other)| (terms(one), terms(other))).collect());
    let takes = |said: &Terms, side: &Terms, other: &Terms| meet(said, side) && !meet(said, other);
    let mut sides = PAIRS.iter().flat_map(|(one, other)| [(one, other), (other, one)]);
    sides.any(|(side, other)| takes(field, side, other) && takes(label, other, side))
}

/// Whether labels commonly have this term.
pub fn is_label_word(term: &str) -> bool {
    static KNOWN: LazyLock<Terms> = LazyLock::new(|| {
        let translated = lang::entries("terms").flat_map(|(key, _)| terms(key));
        let labels = LABELS.iter().flatten().flat_map(|named| named.core.iter());
        labels.chain(&list("label_words").terms).cloned().chain(translated).collect()
    });
    KNOWN.contains(term)
}
