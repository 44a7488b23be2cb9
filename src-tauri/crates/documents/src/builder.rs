//! Writes a document's text, and its layout with it.

use std::ops::Range;
use std::sync::Arc;

use readback_types::{Document, Gap, Layout};

#[derive(Default)]
pub(crate) struct Builder {
    pub text: String,
    pub layout: Layout,
    pub gaps: Vec<Gap>,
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
        self.layout.cells.iter().map(|cell| cell.grid + 1).max().unwrap_or(0)
    }

    pub fn gap(&mut self, what: impl Into<String>, cause: impl Into<String>) {
        self.gaps.push(Gap { what: what.into(), cause: cause.into() });
    }

    pub fn finish(self) -> Document {
        Document { text: Arc::new(self.text), layout: self.layout, gaps: self.gaps }
    }
}
