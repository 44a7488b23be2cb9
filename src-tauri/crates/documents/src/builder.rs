//! Writes a document's text, and its layout with it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use readback_types::{BETWEEN_CELLS, Cell, Document, Gap, Layout, Page, Region, Word};

use crate::{plain, table};

#[derive(Default)]
pub(crate) struct Builder {
    pub text: String,
    pub layout: Layout,
    pub gaps: Vec<Gap>,
    /// How many cells `next_grid` has seen, and its answer then.
    counted_grids: std::cell::Cell<(usize, u32)>,
}

impl From<Document> for Builder {
    fn from(Document { text, layout, gaps }: Document) -> Self {
        Self { text: Arc::unwrap_or_clone(text), layout, gaps, ..Self::default() }
    }
}

impl Builder {
    /// Gives where the text now stands.
    pub fn push(&mut self, text: &str) -> Range<usize> {
        let start = self.text.len();
        self.text.push_str(text);
        start..self.text.len()
    }

    /// Ends the line, unless nothing is on it.
    pub fn end_line(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
    }

    /// Leaves one blank line before what comes next.
    pub fn end_paragraph(&mut self) {
        self.end_line();
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// A number that no cell's grid has yet.
    pub fn next_grid(&self) -> u32 {
        let (counted, next) = self.counted_grids.get();
        let cells = &self.layout.cells;
        let next = cells.get(counted..).unwrap_or(cells).iter().fold(next, |next, cell| next.max(cell.grid + 1));
        self.counted_grids.set((cells.len(), next));
        next
    }

    /// Adds another text with its layout and gaps, and gives where it now stands.
    pub fn append(&mut self, other: Self) -> Range<usize> {
        let (range, first_grid) = (self.push(&other.text), self.next_grid());
        let moved = |old: &Range<usize>| old.start + range.start..old.end + range.start;
        let Layout { pages, words, cells, regions } = other.layout;
        self.layout.pages.extend(pages.into_iter().map(|page| Page { range: moved(&page.range), ..page }));
        self.layout.words.extend(words.into_iter().map(|word| Word { range: moved(&word.range), ..word }));
        let cell = |cell: Cell| Cell { range: moved(&cell.range), grid: cell.grid + first_grid, ..cell };
        self.layout.cells.extend(cells.into_iter().map(cell));
        self.layout.regions.extend(regions.into_iter().map(|region| Region { range: moved(&region.range), ..region }));
        self.gaps.extend(other.gaps);
        range
    }

    /// Adds what the text shows of itself: its regions, and the cells of aligned lines outside its tables.
    pub fn add_layout_of_text(&mut self) {
        let mut regions = plain::regions(&self.text);
        // The markup knows where the message under an introduction ends, and so where an answer below it starts.
        let ends =
            HashMap::<_, _>::from_iter(self.layout.regions.iter().map(|region| (region.range.start, region.range.end)));
        for Region { range, .. } in regions.iter_mut().filter(|region| region.range.end == self.text.len()) {
            let below =
                self.text[range.clone()].split_once('\n').map(|(_, below)| range.end - below.trim_start().len());
            range.end = below.and_then(|below| ends.get(&below).copied()).unwrap_or(range.end);
        }
        self.layout.regions.extend(regions);
        let (first_grid, end) = (self.next_grid(), self.text.len());
        let (mut cells, mut from) = (Vec::new(), 0);
        for marked_up in std::mem::take(&mut self.layout.cells).into_iter().map(Some).chain([None]) {
            let until = marked_up.as_ref().map_or(end..end, |cell| cell.range.clone());
            if until.start - from > BETWEEN_CELLS.len() {
                let moved = |cell: Cell| Cell {
                    range: cell.range.start + from..cell.range.end + from,
                    grid: cell.grid + first_grid,
                    ..cell
                };
                cells.extend(plain::cells(&self.text[from..until.start]).into_iter().map(moved));
            }
            cells.extend(marked_up);
            from = until.end;
        }
        table::number_grids(&self.text, &mut cells);
        self.layout.cells = cells;
        self.counted_grids.take();
    }

    pub fn gap(&mut self, what: impl Into<String>, cause: impl Into<String>) {
        self.gaps.push(Gap { what: what.into(), cause: cause.into() });
    }

    pub fn finish(mut self) -> Document {
        self.layout.regions = plain::flattened(self.layout.regions);
        Document { text: Arc::new(self.text), layout: self.layout, gaps: self.gaps }
    }
}
