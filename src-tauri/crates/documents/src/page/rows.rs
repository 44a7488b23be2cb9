//! Sets phrases into the lines that they stand on.

use readback_types::Rect;

use super::phrases::Phrase;
use super::{middle, share_a_line, shared_width};

/// More blank space than this between two lines starts a paragraph.
pub const PARAGRAPH_GAP: f32 = 1.1;

pub struct Row<'a> {
    /// From the left, and never empty.
    pub phrases: Vec<Phrase<'a>>,
    pub bounds: Rect,
    /// The box of its smallest type. A large title reaches into the lines beside it.
    pub line: Rect,
    /// It carries on the table above it, however much space parts them.
    pub continues_table: bool,
}

impl Row<'_> {
    /// The blank space up to a row above, in heights of the type.
    pub fn gap_to(&self, above: &Self) -> f32 {
        (self.bounds.top - above.bounds.bottom) / self.line.height().min(above.line.height())
    }

    /// Whether it is in the same paragraph or table as the row that is read before it.
    pub fn follows(&self, above: &Self) -> bool {
        self.continues_table || (self.bounds.bottom > above.bounds.top && self.gap_to(above) < PARAGRAPH_GAP)
    }

    fn has_room_for(&self, bounds: Rect) -> bool {
        let is_stacked = |other: Rect| {
            shared_width(other, bounds) > 0.0 && (middle(other) - middle(bounds)).abs() > 0.3 * self.line.height()
        };
        share_a_line(self.line, bounds) && !self.phrases.iter().any(|phrase| is_stacked(phrase.bounds))
    }
}

/// From the top.
pub fn of(mut phrases: Vec<Phrase>) -> Vec<Row> {
    phrases.sort_by(|a, b| middle(a.bounds).total_cmp(&middle(b.bounds)));
    let mut rows: Vec<Row> = Vec::new();
    for phrase in phrases {
        let bounds = phrase.bounds;
        match rows.last_mut().filter(|row| row.has_room_for(bounds)) {
            Some(row) => {
                row.bounds = row.bounds.union(bounds);
                if bounds.height() < 0.8 * row.line.height() {
                    row.line = bounds;
                }
                row.phrases.push(phrase);
            }
            None => rows.push(Row { phrases: vec![phrase], bounds, line: bounds, continues_table: false }),
        }
    }
    for row in &mut rows {
        row.phrases.sort_by(|a, b| a.bounds.left.total_cmp(&b.bounds.left));
    }
    rows
}
