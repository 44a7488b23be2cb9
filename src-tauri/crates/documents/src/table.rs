//! Writes a table of any format the same way: a row on a line, and a `Cell` for each cell that holds words.

use std::ops::Range;

use readback_types::{BETWEEN_CELLS, Cell};

use crate::builder::Builder;
use crate::flow::{Flow, Look};

/// A cell with more lines than this is a part of the page, whatever stands beside it.
const MOST_LINES: usize = 12;

pub(crate) struct Slot {
    pub columns: Range<u32>,
    pub is_heading: bool,
    pub content: Builder,
}

impl Slot {
    /// A value of a table of data, which never lays out a page.
    pub fn of_value(column: usize, value: &str, is_heading: bool) -> Self {
        let mut flow = Flow::default();
        flow.write(&on_one_line(value.lines().map(str::trim).filter(|line| !line.is_empty())), Look::TYPED);
        Self { columns: column as u32..column as u32 + 1, is_heading, content: flow.out }
    }

    fn holds_rows(&self) -> bool {
        self.content.layout.cells.iter().any(|cell| cell.column > 0)
    }

    fn lines(&self) -> impl Iterator<Item = &str> {
        self.content.text.lines().map(str::trim).filter(|line| !line.is_empty())
    }
}

/// How a row's cells are set.
enum Setting {
    OneLine,
    /// A label, and a value such as an address that keeps its lines.
    Hanging,
    /// Each cell is a list, and its lines pair off with those beside them.
    Paired,
    /// One cell after another, since the table only lays out the page.
    Stacked,
}

impl Setting {
    fn of(slots: &[Slot]) -> Self {
        let heights = Vec::from_iter(slots.iter().map(|slot| slot.lines().count()));
        let is_part_of_page = |(slot, &height): (&Slot, &usize)| {
            height > MOST_LINES
                || slot.holds_rows() && (height > 1 || slots.len() == 1)
                || !slot.content.layout.regions.is_empty()
        };
        let is_of_figures = |slot: &Slot| slot.lines().all(is_figure);
        match (slots, &heights[..]) {
            _ if slots.iter().zip(&heights).any(is_part_of_page) => Self::Stacked,
            _ if heights.iter().all(|&height| height == 1) => Self::OneLine,
            ([first, .., last], [height, ..])
                if heights.iter().all(|other| other == height)
                    && (is_of_figures(last) || first.lines().all(|line| line.ends_with(':'))) =>
            {
                Self::Paired
            }
            ([_, _], [1, _]) => Self::Hanging,
            ([_, last], _) if is_of_figures(last) => Self::OneLine,
            ([_, _, _, ..], _)
                if slots.iter().any(is_of_figures)
                    || 2 * heights.iter().filter(|&&height| height > 1).count() <= slots.len() =>
            {
                Self::OneLine
            }
            _ => Self::Stacked,
        }
    }
}

/// Such as an amount, a count or a date.
fn is_figure(words: &str) -> bool {
    let letters = words.chars().filter(|c| c.is_alphabetic()).count();
    words.contains(|c: char| c.is_ascii_digit()) && letters <= "EUR".len()
}

#[derive(Default)]
pub(crate) struct Table {
    out: Builder,
    /// Where the open grid starts in the layout's cells.
    first: usize,
    /// The grid and row of the next line.
    next: Cell,
    /// Under a row of headings, a row is a record however long its cells are.
    is_headed: bool,
}

impl Table {
    pub fn row(&mut self, mut slots: Vec<Slot>) {
        slots.retain(|slot| slot.lines().next().is_some());
        if slots.is_empty() {
            return;
        }
        let is_record =
            self.is_headed && slots.len() > 1 && slots.iter().all(|slot| !slot.is_heading && !slot.holds_rows());
        self.is_headed |= slots.len() > 1 && slots.iter().all(|slot| slot.is_heading);
        match if is_record { Setting::OneLine } else { Setting::of(&slots) } {
            Setting::OneLine => self.line(slots.iter().map(|slot| (slot, on_one_line(slot.lines())))),
            Setting::Hanging => self.line(slots.iter().map(|slot| (slot, Vec::from_iter(slot.lines()).join("\n")))),
            Setting::Paired => {
                for at in 0..slots[0].lines().count() {
                    self.line(slots.iter().filter_map(|slot| Some((slot, slot.lines().nth(at)?.to_owned()))));
                }
            }
            Setting::Stacked => {
                self.end_grid();
                for slot in slots {
                    self.out.end_line();
                    self.out.append(slot.content);
                }
                (self.first, self.next) =
                    (self.out.layout.cells.len(), Cell { grid: self.out.next_grid(), ..Cell::default() });
            }
        }
    }

    pub fn finish(mut self) -> Builder {
        self.end_grid();
        self.out
    }

    fn line<'a>(&mut self, cells: impl Iterator<Item = (&'a Slot, String)>) {
        self.out.end_line();
        for (at, (slot, words)) in cells.enumerate() {
            self.out.push(if at > 0 { BETWEEN_CELLS } else { "" });
            let (range, Range { start, end }) = (self.out.push(&words), slot.columns.clone());
            let cell = Cell {
                range,
                column: start,
                left: start as f32,
                right: end as f32,
                is_heading: slot.is_heading,
                ..self.next
            };
            self.out.layout.cells.push(cell);
        }
        self.next.row += 1;
    }

    fn end_grid(&mut self) {
        let Builder { text, layout, .. } = &mut self.out;
        if layout.cells.len() == self.first + 1 {
            // A box around some words.
            layout.cells.pop();
        }
        let cells = &mut layout.cells[self.first..];
        drop_empty_columns(cells);
        if !cells.iter().any(|cell| cell.is_heading) {
            mark_headings(text, cells);
        }
    }
}

/// Two figures are kept apart, so that they never read as one.
fn on_one_line<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.fold(String::new(), |joined, line| {
        let is_between_digits = joined.ends_with(char::is_numeric) && line.starts_with(char::is_numeric);
        let between = if is_between_digits { BETWEEN_CELLS } else { " " };
        if joined.is_empty() { line.to_owned() } else { joined + between + line }
    })
}

fn drop_empty_columns(cells: &mut [Cell]) {
    let used = Vec::from_iter(std::collections::BTreeSet::from_iter(cells.iter().map(|cell| cell.column)));
    let place = |column: u32| used.partition_point(|&other| other < column) as u32;
    for cell in cells {
        cell.column = place(cell.column);
        (cell.left, cell.right) = (cell.column as f32, place(cell.right as u32) as f32);
    }
}

/// Where the format has no word for it, a heading is a row of names that opens a run of rows with figures.
/// Two columns are as likely to be labels beside their values.
fn mark_headings(text: &str, cells: &mut [Cell]) {
    let mut rows = Vec::from_iter(cells.chunk_by_mut(|a, b| a.row == b.row));
    let mut rest = &mut rows[..];
    let (mut width_above, mut headed_width) = (0, 0);
    while let [row, below @ ..] = rest {
        let words = |cell: &Cell| &text[cell.range.clone()];
        let is_name = |cell| !is_figure(words(cell)) && !words(cell).ends_with(':');
        let has_figures_below = || below.iter().take(3).flat_map(|row| row.iter()).any(|cell| is_figure(words(cell)));
        if row.len() > width_above.max(headed_width).max(2) && has_figures_below() && row.iter().all(is_name) {
            row.iter_mut().for_each(|cell| cell.is_heading = true);
            headed_width = row.len();
        }
        (width_above, rest) = (row.len(), below);
    }
}

/// Numbers the grids in order. Pages often make each row a table of its own, so a lone row joins a row like it above.
pub(crate) fn number_grids(text: &str, cells: &mut [Cell]) {
    // The last cell of the grid above, and how many its row has.
    let mut above: Option<(Cell, usize)> = None;
    for grid in cells.chunk_by_mut(|a, b| a.grid == b.grid) {
        let last_row = grid[grid.len() - 1].row;
        let width = grid.iter().rev().take_while(|cell| cell.row == last_row).count();
        let (number, first_row) = match &above {
            Some((last, last_width))
                if width == grid.len()
                    && (width, grid[width - 1].right) == (*last_width, last.right)
                    && text[last.range.end..grid[0].range.start].trim().is_empty() =>
            {
                (last.grid, last.row + 1)
            }
            Some((last, _)) => (last.grid + 1, 0),
            None => (0, 0),
        };
        grid.iter_mut().for_each(|cell| (cell.grid, cell.row) = (number, cell.row + first_row));
        above = Some((grid[grid.len() - 1].clone(), width));
    }
}
