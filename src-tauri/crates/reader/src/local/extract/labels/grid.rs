//! Labels from where cells stand: to the left of a value, above it, or at the head of its row or column.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use readback_types::Cell;

use super::pairs::pairs;
use super::{Entry, Label, MAX_LABEL_BYTES, MAX_LABEL_WORDS, Via};
use crate::glossary::{Terms, is_label_word, label_terms, list};
use crate::local::words::{has_digit, range_of};

/// The grid of the lines that the layout has no cells for.
const LOOSE: u32 = u32::MAX;
/// Blocks side by side on a page interleave their rows, so the cell above may be this many rows up.
const ROWS_UP: usize = 4;
/// How far a box's number may stand from its label, in points.
const NUMBER_GAP: f32 = 9.0;
/// How many lines a heading such as "Seller:" holds for.
const SECTION_LINES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Punctuation or a currency alone.
    Void,
    /// The number of a form's box, just before its label.
    Numbering,
    /// A number, a date or a code.
    Figure,
    /// Few enough words for a label, which may also be a value.
    Words,
    /// A label with its colon, and no value.
    Marked,
    /// "Label: value".
    Pair,
    Prose,
}

struct Slot<'a> {
    cell: &'a Cell,
    role: Role,
    terms: Arc<Terms>,
    pairs: Vec<(&'a str, &'a str)>,
    /// The slot that heads its column.
    heading: Option<usize>,
    /// The slot that heads its block, and how many lines up that is.
    section: Option<(usize, usize)>,
    /// A value stands to its right.
    is_taken: bool,
    /// It is one of several in the first row of its grid.
    is_top: bool,
}

pub fn loose_cell(range: Range<usize>, row: u32) -> Cell {
    Cell { range, grid: LOOSE, row, right: 1.0, ..Cell::default() }
}

impl<'a> Slot<'a> {
    fn new(text: &'a str, cell: &'a Cell, is_alone: bool) -> Self {
        let said = &text[cell.range.clone()];
        // Beside another cell, "VAT - Ireland" is one label.
        let pairs = if is_alone || said.contains([':', '：', '=']) { pairs(said) } else { Vec::new() };
        let last = said.rsplit(" > ").next().unwrap_or(said);
        let is_short = last.len() <= MAX_LABEL_BYTES && last.split_whitespace().count() <= MAX_LABEL_WORDS;
        let (role, terms) = match pairs.last() {
            Some((label, "")) => (Role::Marked, label_terms(label)),
            Some(_) => (Role::Pair, Terms::new()),
            None if !is_short => (Role::Prose, Terms::new()),
            None if has_digit(said) && !said.contains(char::is_alphabetic) => (Role::Figure, Terms::new()),
            None => {
                let all = label_terms(last);
                let mut wordy = all.iter().filter(|term| !has_digit(term) && term.len() > 1);
                // A form may number its labels.
                let unnumbered =
                    said.split_once(' ').filter(|(first, _)| first.len() < 4).map_or(said, |(_, rest)| rest);
                let is_wordy = wordy.clone().count() > 1
                    && !(said.starts_with(char::is_numeric) && has_digit(unnumbered))
                    || wordy.any(|term| is_label_word(term));
                let role = if has_digit(said) && !is_wordy { Role::Figure } else { Role::Words };
                (if all.is_empty() { Role::Void } else { role }, all)
            }
        };
        Self { cell, role, terms: terms.into(), pairs, heading: None, section: None, is_taken: false, is_top: false }
    }

    fn is_label(&self) -> bool {
        matches!(self.role, Role::Words | Role::Marked)
    }
}

/// With `by_column`, rows of equal length line up cell by cell, however their text is padded.
pub fn entries(text: &str, cells: &[Cell], by_column: bool) -> Vec<Entry> {
    let (mut slots, mut rows, mut entries) = (Vec::<Slot>::new(), Vec::<Range<usize>>::new(), Vec::new());
    let mut wrapped = HashSet::new();
    for row in cells.chunk_by(|one, next| (one.grid, one.row) == (next.grid, next.row)) {
        let own = slots.len()..slots.len() + row.len();
        slots.extend(row.iter().map(|cell| Slot::new(text, cell, row.len() == 1)));
        for (index, pair) in own.clone().zip(row.windows(2)).filter(|_| !by_column) {
            let is_number = pair[0].range.len() < 4 && pair[1].left - pair[0].right < NUMBER_GAP;
            if is_number && slots[index].role == Role::Figure && slots[index + 1].role == Role::Words {
                slots[index].role = Role::Numbering;
            }
        }
        for index in own.clone() {
            slots[index].is_top = row.len() > 1
                && rows.last().is_none_or(|last| slots[last.start].cell.grid != row[0].grid)
                && row[0].row == 0;
            if let Some((above, is_alone)) = above(&slots, &rows, index, by_column.then_some(row.len())) {
                (slots[index].heading, slots[index].section) = inherited(text, &slots, index, above, is_alone);
                wrapped.extend(wrapped_value(&slots, above, index).filter(|_| !by_column));
                slots[above].is_taken = !is_alone && !slots[above].cell.is_heading;
            }
            entries.extend(entries_of(text, &slots, own.start, index));
        }
        rows.push(own);
    }
    let mut uses = HashMap::<_, usize>::new();
    let key = |entry: &Entry| (entry.label.words.start, entry.label.via == Via::Above);
    entries.iter().for_each(|(entry, _)| *uses.entry(key(entry)).or_default() += 1);
    let settle = |(mut entry, heading): (Entry, Option<usize>)| {
        entry.label.is_wrapped = entry.label.via == Via::Beside && wrapped.contains(&entry.value.end);
        let is_shared = uses[&key(&entry)] > 1;
        if is_shared {
            entry.label.via = if entry.label.via == Via::Above { Via::Column } else { Via::Row };
        }
        // In a list of labels and values, what stands above a value is no heading.
        let heading = heading.map(|at| &slots[at]).filter(|heading| is_shared || heading.cell.is_heading);
        entry.label.context.splice(..0, heading.map(|heading| heading.terms.clone()));
        entry
    };
    entries.into_iter().map(settle).collect()
}

/// The nearest slot over this one, and whether that has nothing of its own to its right.
fn above(slots: &[Slot], rows: &[Range<usize>], index: usize, length: Option<usize>) -> Option<(usize, bool)> {
    let cell = slots[index].cell;
    let grid = |row: &Range<usize>| slots[row.start].cell.grid;
    // A table's rule may be a loose line.
    let near = rows.iter().rev().take(ROWS_UP).filter(|row| cell.grid == LOOSE || grid(row) != LOOSE);
    let mut near = near.take_while(|row| grid(row) == cell.grid);
    near.find_map(|row| {
        let overlap = |other: &Cell| match length == Some(row.len()) && other.column == cell.column {
            true => f32::INFINITY,
            false => other.right.min(cell.right) - other.left.max(cell.left),
        };
        let over = row
            .clone()
            .filter(|&at| !matches!(slots[at].role, Role::Void | Role::Numbering))
            .map(|at| (at, overlap(slots[at].cell)));
        let (at, _) = over.filter(|(_, overlap)| *overlap > 0.0).max_by(|a, b| a.1.total_cmp(&b.1))?;
        let is_label = |next: &Slot| next.role != Role::Figure && next.terms.iter().any(|term| is_label_word(term));
        Some((
            at,
            slots[at + 1..row.end]
                .first()
                .is_none_or(|next| !next.pairs.is_empty() || next.role == Role::Numbering || is_label(next)),
        ))
    })
}

/// Of two lines that start alike, one has a label to its left and the other stands alone. Gives the first one's end.
fn wrapped_value(slots: &[Slot], above: usize, below: usize) -> Option<usize> {
    let (upper, lower) = (&slots[above], &slots[below]);
    let is_beside = |at: usize, other: usize| slots.get(other).is_some_and(|one| one.cell.row == slots[at].cell.row);
    let is_labelled = |at: usize| at > 0 && is_beside(at, at - 1) && slots[at - 1].is_label();
    let is_stray =
        |at: usize| !is_labelled(at) && slots[at].terms.iter().all(|term| !has_digit(term) && !is_label_word(term));
    let is_block = upper.role == Role::Words && lower.role == Role::Words && upper.cell.row + 1 == lower.cell.row;
    let mut both = [(above, below), (below, above)].into_iter();
    let (value, _) = both.find(|&(value, other)| is_labelled(value) && is_stray(other))?;
    (is_block && (upper.cell.left - lower.cell.left).abs() < 1.0).then_some(slots[value].cell.range.end)
}

/// The heading and the section of a slot, from the one above it.
fn inherited(
    text: &str,
    slots: &[Slot],
    index: usize,
    at: usize,
    is_alone: bool,
) -> (Option<usize>, Option<(usize, usize)>) {
    let (slot, above) = (&slots[index], &slots[at]);
    let marked_up = above.heading.filter(|&heading| slots[heading].cell.is_heading && !above.cell.is_heading);
    let runs_on = slot.role == Role::Figure && above.role == Role::Figure && slot.cell.grid != LOOSE;
    // "Invoice 20417" has its value, and "as Borrower," belongs to the line before it.
    let heads = above.is_label()
        && !text[above.cell.range.clone()].ends_with(',')
        && !above.terms.iter().any(|term| term.len() > 2 && has_digit(term));
    let heading = marked_up.or(heads.then_some(at)).or(above.heading.filter(|_| runs_on));
    let section = above.section.map(|(at, lines)| (at, lines + 1)).filter(|(_, lines)| *lines < SECTION_LINES);
    let opens = above.is_label() && is_alone && (above.role == Role::Marked || !slot.pairs.is_empty());
    (heading, if opens { Some((at, 1)) } else { section })
}

/// Each with the heading of its column, if its label is beside it.
fn entries_of(text: &str, slots: &[Slot], row_start: usize, index: usize) -> Vec<(Entry, Option<usize>)> {
    let slot = &slots[index];
    let to_left = |index: usize| (row_start..index).rev().filter(|&at| slots[at].role != Role::Void);
    let left = to_left(index).find(|&at| slot.role != Role::Figure || slots[at].role != Role::Figure);
    let left = left.filter(|&at| slots[at].is_label());
    // A section may be a path, such as "Supplier > Address".
    let steps = |at: usize| {
        let outer = text[slots[at].cell.range.clone()].rsplit(" > ").skip(1).map(|step| label_terms(step).into());
        [slots[at].terms.clone()].into_iter().chain(outer)
    };
    let context = |others: [Option<usize>; 2]| others.into_iter().flatten().flat_map(steps).collect();
    let section = |at: usize| slots[at].section.map(|(section, _)| section);

    let filled = slot.pairs.iter().filter(|(_, value)| !value.is_empty());
    let inline = |(label, value): &(&str, &str)| Entry {
        label: Label {
            words: range_of(text, label),
            terms: label_terms(label).into(),
            context: context([left, section(index)]),
            via: Via::Beside,
            is_marked: true,
            ..Label::default()
        },
        value: range_of(text, value),
    };
    let mut entries: Vec<_> = filled.map(|pair| (inline(pair), None)).collect();

    let value = text[slot.cell.range.clone()].trim_start_matches([':', ' ']);
    if matches!(slot.role, Role::Marked | Role::Numbering) || !value.contains(char::is_alphanumeric) {
        return entries;
    }
    let mut add = |at: usize, via, others, heading| {
        let Slot { cell, terms, role, is_taken, .. } = &slots[at];
        let is_marked =
            *role == Role::Marked || cell.is_heading || text[cell.range.end..].trim_start().starts_with(':');
        let (words, is_taken) = (cell.range.clone(), *is_taken && via == Via::Above);
        let is_marked = is_marked || via == Via::Above && slots[at].is_top && !is_taken;
        let label = Label {
            words,
            terms: terms.clone(),
            context: context(others),
            via,
            is_marked,
            is_taken,
            is_wrapped: false,
        };
        // It takes a colon or the markup to label "RE: your order", or a sentence from above.
        let is_value = match slot.role {
            Role::Pair => is_marked && (via == Via::Beside || cell.is_heading),
            Role::Prose => is_marked || via == Via::Beside,
            _ => true,
        };
        entries.extend(is_value.then(|| (Entry { label, value: range_of(text, value) }, heading)));
    };
    if let Some(at) = left {
        let outer = to_left(at).next().filter(|&outer| slots[outer].role == Role::Words && is_bare(&slots[at].terms));
        add(at, Via::Beside, [outer, section(at)], slot.heading);
    }
    if let Some(at) = slot.heading.filter(|_| !slot.cell.is_heading) {
        add(at, Via::Above, [left, section(at)], None);
    }
    entries
}

/// It says no more than "Name" or "Date".
fn is_bare(label: &Terms) -> bool {
    label.iter().all(|term| list("type_words").terms.contains(term) || list("name_words").terms.contains(term))
}
