//! What the source itself calls each value: a label beside or above it, a row's or a column's heading, or its key.

mod fit;
mod grid;
mod keys;
mod lead;
mod pairs;

use std::ops::Range;
use std::sync::Arc;

use readback_types::{Cell, Layout, overlapping};

pub use self::fit::Fit;
pub use self::lead::is_abbreviated;
use super::page::Page;
use crate::glossary::{Terms, label_terms, list};

const MAX_LABEL_BYTES: usize = 64;
const MAX_LABEL_WORDS: usize = 7;

/// Where a label stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Via {
    /// It is only the words before the value in a sentence.
    #[default]
    Sentence,
    Beside,
    Above,
    /// It heads a row of several values.
    Row,
    Column,
    Key,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Label {
    /// The same for all the values that share it.
    pub words: Range<usize>,
    pub terms: Arc<Terms>,
    /// What else heads the value, the nearest first: the table's other heading, a section, the enclosing keys.
    pub context: Vec<Arc<Terms>>,
    pub via: Via,
    /// A colon or the markup makes it a label.
    pub is_marked: bool,
    /// It stands above this value, and has another beside it.
    pub is_taken: bool,
    /// The value may go on in the line above or below.
    pub is_wrapped: bool,
}

pub struct Entry {
    pub label: Label,
    pub value: Range<usize>,
}

pub struct Labels {
    /// By where their values start. A value has one for each of its labels.
    pub entries: Vec<Entry>,
    /// The cells, and the lines that have none, in order.
    pub pieces: Vec<Range<usize>>,
    /// It is laid out in cells or keys, more than written in sentences.
    pub is_form: bool,
    fits: fit::Fits,
}

impl Labels {
    pub fn new(page: &Page, source: &str, layout: &Layout) -> Self {
        let text = page.text.as_str();
        let (mut entries, written) = keys::scan(&source[..text.len()]);
        let is_written = |cell: &&Cell| {
            overlapping(&written, &cell.range, |part| part).first().is_some_and(|part| part.end >= cell.range.end)
        };
        let mut cells: Vec<Cell> = layout.cells.iter().filter(is_written).cloned().collect();
        let beside = cells.windows(2).filter(|pair| (pair[0].grid, pair[0].row) == (pair[1].grid, pair[1].row)).count();
        let lines = written.iter().flat_map(|part| page.lines_in(part.clone()));
        let loose = lines.filter(|line| overlapping(&cells, line, |cell| &cell.range).is_empty());
        let loose: Vec<_> = loose.zip(0..).map(|(line, row)| grid::loose_cell(line, row)).collect();
        cells.extend(loose);
        cells.sort_by_key(|cell| cell.range.start);
        let is_form = (beside + entries.len()) * 4 > cells.len();
        entries.extend(grid::entries(text, &cells, layout.pages.is_empty()));
        // "Order / Revision" is also just "Order".
        let first_parts =
            entries.iter().filter(|entry| entry.label.via != Via::Key).filter_map(|Entry { label, value }| {
                let first = label_terms(text[label.words.clone()].split_once('/')?.0);
                let terms = Arc::new(&first | &(&*label.terms & &list("type_words").terms));
                Some(Entry { label: Label { terms, ..label.clone() }, value: value.clone() })
            });
        entries.extend(Vec::from_iter(first_parts));
        entries.sort_by_key(|entry| entry.value.start);
        Self { entries, pieces: cells.into_iter().map(|cell| cell.range).collect(), is_form, fits: Default::default() }
    }

    /// Those whose value holds the start of `range`, the innermost first.
    pub fn around(&self, range: &Range<usize>) -> impl Iterator<Item = &Entry> {
        let earlier = &self.entries[..self.entries.partition_point(|entry| entry.value.start < range.end)];
        let start = range.start;
        earlier.iter().rev().take(6).filter(move |entry| start < entry.value.end)
    }
}
