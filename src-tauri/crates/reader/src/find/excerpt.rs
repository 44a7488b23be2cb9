//! Words that are taken out of a source to be read by themselves, as a table's column is.

use std::sync::Arc;

use readback_types::ReferenceDate;

use super::Document;
use super::cursor::{Cursor, is_digit};
use super::language::Detected;
use super::locale::DecimalMark;
use super::numeral::numeral;

impl Document {
    /// Only its own values show its conventions. What they leave open stays unsettled, for the source to decide.
    pub(crate) fn excerpt(&self, words: String) -> Self {
        let excerpt = Self::new(Arc::new(words), self.reference_date, None);
        excerpt
            .found
            .language
            .get_or_init(|| Some(self.detected()).filter(|_| self.is_foreign()).unwrap_or(Detected::Unclear));
        excerpt
    }

    /// The same for dates with no year, from the rows that start at `start`. They are near the latest date above them.
    pub(crate) fn dated_excerpt(&self, words: String, start: usize) -> (Self, bool) {
        let above = self.full_dates().iter().take_while(|(range, _)| range.start < start).map(|(_, day)| *day).max();
        let reference_date = above.map_or(self.reference_date, ReferenceDate::Given);
        (Self { reference_date, conventions: self.conventions, ..self.excerpt(words) }, above.is_some())
    }
}

/// The likelier value of the first number in a cell, which is enough to see whether figures add up.
pub fn rough_figure(words: &str) -> Option<f64> {
    let start = words.find(is_digit)?;
    let (numeral, _) = numeral(Cursor::new(words, start), true)?;
    let value = numeral.both().map_or(numeral.under(DecimalMark::Point), |(_, grouped)| grouped);
    Some(if words[..start].contains(['-', '−', '(']) || words.ends_with('-') { -value } else { value })
}
