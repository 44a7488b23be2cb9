//! A table as the source has it, before it is matched to what a caller asks for. All ranges are bytes of the source.

use std::ops::Range;

use super::words::{Label, Role, Shape};
use crate::score::letters_and_digits;

/// How many of a column's cells show what kind it is.
const SAMPLE: usize = 60;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// The format itself says where each row and cell is.
    #[default]
    Markup,
    Json,
    /// Its cells stand under a header.
    Alignment,
    /// It has no header.
    Run,
}

#[derive(Clone, Debug, Default)]
pub struct Sheet {
    pub origin: Origin,
    /// The words over it. A table that was joined from several has one for each.
    pub captions: Vec<String>,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    pub summaries: Vec<Summary>,
    /// Words in or just after it that may be a row, and were not read as one.
    pub strays: Vec<Range<usize>>,
    /// The source breaks off within it.
    pub is_cut: bool,
    /// Other tables have its headings, and it is also offered joined to them.
    pub is_part: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Column {
    pub heading: String,
    pub range: Option<Range<usize>>,
    pub role: Option<Role>,
    /// No row has it as a cell of its own: it is two columns together, or a value that holds for all rows.
    pub is_derived: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Row {
    pub range: Range<usize>,
    pub cells: Vec<Cell>,
    /// It is shipping, tax or the like, and has no quantity or date as the items do.
    pub is_extra: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cell {
    /// One for each line that it wraps over. An empty cell has none.
    pub parts: Vec<Range<usize>>,
    /// A mark beside it, or its column, makes it negative.
    pub is_debit: bool,
}

/// A line with a total, a tax or a balance.
#[derive(Clone, Debug)]
pub struct Summary {
    pub label: Label,
    pub words: String,
    /// Each with the column that it stands in, if any.
    pub figures: Vec<(Option<usize>, Cell)>,
    /// How many rows come before it.
    pub after: usize,
    /// Other things stand between it and the rows, so it may be about something else.
    pub is_far: bool,
}

impl Column {
    pub fn new(heading: String, range: Option<Range<usize>>) -> Self {
        Self { role: Role::of(&heading), heading, range, is_derived: false }
    }
}

impl From<Range<usize>> for Cell {
    fn from(part: Range<usize>) -> Self {
        Self { parts: Vec::from_iter(Some(part).filter(|part| !part.is_empty())), is_debit: false }
    }
}

impl Cell {
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    pub fn words(&self, text: &str) -> String {
        Vec::from_iter(self.parts.iter().map(|part| &text[part.clone()])).join(" ")
    }

    pub fn range(&self) -> Option<Range<usize>> {
        around(self.parts.iter().cloned())
    }
}

pub fn around(ranges: impl IntoIterator<Item = Range<usize>>) -> Option<Range<usize>> {
    ranges.into_iter().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
}

pub fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

/// What the first cells of a column are like. Shares are of those that are filled.
#[derive(Clone, Copy, Debug, Default)]
pub struct Profile {
    pub filled: f64,
    pub numbers: f64,
    pub dates: f64,
    pub percents: f64,
    /// Letters in a cell, on average.
    pub letters: f64,
}

impl Sheet {
    pub fn range(&self) -> Range<usize> {
        around(self.rows.first().into_iter().chain(self.rows.last()).map(|row| row.range.clone())).unwrap_or_default()
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = &Cell> {
        self.rows.iter().map(move |row| &row.cells[column])
    }

    pub fn with_role(&self, role: Role) -> Option<usize> {
        self.columns.iter().position(|column| column.role == Some(role))
    }

    pub fn profile(&self, column: usize, text: &str) -> Profile {
        let filled = || self.column(column).filter(|cell| !cell.is_empty());
        let mut cells = Vec::from_iter(filled().take(SAMPLE).map(|cell| cell.words(text)));
        cells.retain(|cell| cell.contains(char::is_alphanumeric));
        let mean = |of: &dyn Fn(&str) -> usize| {
            cells.iter().map(|cell| of(cell)).sum::<usize>() as f64 / cells.len().max(1) as f64
        };
        Profile {
            filled: if cells.is_empty() { 0.0 } else { filled().count() as f64 / self.rows.len() as f64 },
            numbers: mean(&|cell| (Shape::of(cell) == Shape::Number).into()),
            dates: mean(&|cell| (Shape::of(cell) == Shape::Date).into()),
            percents: mean(&|cell| cell.contains('%').into()),
            letters: mean(&|cell| cell.chars().filter(|c| c.is_alphabetic()).count()),
        }
    }

    /// Each row is one line, and fills the columns that most rows do. No column lacks a heading.
    pub fn is_regular(&self) -> bool {
        let is_even = |column: usize| {
            let filled = self.column(column).filter(|cell| !cell.is_empty()).count();
            let is_named = !self.columns[column].heading.is_empty() || filled == 0;
            let is_whole = self.column(column).all(|cell| cell.parts.len() <= 1);
            is_named && is_whole && (filled == self.rows.len() || 2 * filled <= self.rows.len())
        };
        (0..self.columns.len()).all(is_even)
    }

    /// Its headings, whatever their case and punctuation. Tables with the same ones are parts of one.
    pub fn header(&self) -> Vec<String> {
        let named = self.columns.iter().map(|column| letters_and_digits(&column.heading));
        named.filter(|heading| !heading.is_empty()).collect()
    }

    pub fn add_column(&mut self, column: Column, cells: Vec<Cell>) {
        self.columns.push(column);
        self.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.cells.push(cell));
    }

    /// Adds the rows of a table that goes on where this one ends. Its columns are known by their headings.
    pub fn append(&mut self, other: &Self) {
        let mut places = Vec::new();
        for column in &other.columns {
            let heading = letters_and_digits(&column.heading);
            let is_same =
                |at: &usize| !places.contains(at) && letters_and_digits(&self.columns[*at].heading) == heading;
            let place = (0..self.columns.len()).find(is_same).unwrap_or(self.columns.len());
            if place == self.columns.len() {
                self.add_column(column.clone(), vec![Cell::default(); self.rows.len()]);
            }
            places.push(place);
        }
        let (before, width) = (self.rows.len(), self.columns.len());
        for mut summary in other.summaries.iter().cloned() {
            summary.after += before;
            summary.figures.iter_mut().for_each(|(column, _)| *column = column.map(|column| places[column]));
            self.summaries.push(summary);
        }
        for row in &other.rows {
            let mut cells = vec![Cell::default(); width];
            row.cells.iter().zip(&places).for_each(|(cell, place)| cells[*place] = cell.clone());
            self.rows.push(Row { cells, range: row.range.clone(), is_extra: row.is_extra });
        }
        self.strays.extend(other.strays.iter().cloned());
        self.is_cut |= other.is_cut;
    }

    /// Makes summaries of the rows that `is_summary` picks by their place.
    pub fn demote(&mut self, text: &str, is_summary: impl Fn(usize, &Row) -> bool) {
        let (mut kept_before, mut demoted) = (vec![0], Vec::new());
        for (at, row) in std::mem::take(&mut self.rows).into_iter().enumerate() {
            if is_summary(at, &row) {
                let cells = row.cells.into_iter().enumerate().filter(|(_, cell)| !cell.is_empty());
                let (figures, words): (Vec<_>, Vec<_>) =
                    cells.partition(|(_, cell)| Shape::of(&cell.words(text)) == Shape::Number);
                demoted.push(Summary {
                    label: Label::Extra,
                    words: Vec::from_iter(words.iter().map(|(_, cell)| cell.words(text))).join(" "),
                    figures: figures.into_iter().map(|(column, cell)| (Some(column), cell)).collect(),
                    after: at,
                    is_far: false,
                });
            } else {
                self.rows.push(row);
            }
            kept_before.push(self.rows.len());
        }
        self.summaries.extend(demoted);
        self.summaries
            .sort_by_key(|summary| summary.figures.first().and_then(|(_, cell)| cell.range()).map(|at| at.start));
        self.summaries.iter_mut().for_each(|summary| summary.after = kept_before[summary.after]);
        self.summaries.sort_by_key(|summary| summary.after);
    }
}
