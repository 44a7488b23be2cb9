//! The edits that turn a table into the rows of a verdict, which may have been given on another reading.

use readback_types::{Span, TableRow};
use serde_json::Value;

use super::edits::Fate;
use super::ids::overlap;
use super::{ReadTable, ReviewedTable, RowId, TableEdits, is_doubtful};
use crate::{FieldState, ReviewField, Verdict, same_value};

/// How far ahead a row's match is looked for. One that is not found is added, which gives the same values.
const LOOK_AHEAD: usize = 200;

/// A row of a verdict.
struct Given<'a> {
    values: &'a Value,
    span: Option<Span>,
}

impl Given<'_> {
    fn agreements(&self, row: &TableRow, columns: &[&str]) -> impl Iterator<Item = bool> {
        columns.iter().map(|column| same_value(&self.values[*column], &row.cells[*column].guess))
    }

    /// By its place where both have one, and else by its values.
    fn is(&self, row: &TableRow, columns: &[&str]) -> bool {
        match self.span.filter(|span| span.0 < span.1 && row.span.0 < row.span.1) {
            Some(span) => overlap(span, row.span) > 0,
            None => self.agreements(row, columns).all(|agrees| agrees),
        }
    }

    fn resembles(&self, row: &TableRow, columns: &[&str]) -> bool {
        let mut filled =
            self.agreements(row, columns).zip(columns).filter(|(_, column)| !self.values[**column].is_null());
        self.span.is_none() && filled.any(|(agrees, _)| agrees)
    }
}

impl ReviewedTable {
    /// The edits under which `columns` hold just the verdict's rows.
    pub(super) fn aligned_with(&self, verdict: &Verdict, columns: &[&str]) -> TableEdits {
        let values = verdict.value.as_array().map_or(&[][..], Vec::as_slice);
        let span = |index: usize| (verdict.spans.len() == values.len()).then(|| verdict.spans[index]);
        let given =
            Vec::from_iter(values.iter().enumerate().map(|(index, values)| Given { values, span: span(index) }));
        let rows = Vec::from_iter(self.filled_rows());
        let mut edits = self.edits.clone();
        let remove = |edits: &mut TableEdits, rows: &[(RowId, &TableRow)]| {
            rows.iter().for_each(|(id, _)| edits.rows.entry(*id).or_default().fate = Some(Fate::Removed));
        };

        let (mut rest, mut previous) = (rows.as_slice(), None::<RowId>);
        for (index, one) in given.iter().enumerate() {
            let found = rest.iter().take(LOOK_AHEAD).position(|(_, row)| one.is(row, columns)).or_else(|| {
                let (_, next) = rest.first()?;
                let is_spoken_for = given.get(index + 1).is_some_and(|later| later.is(next, columns));
                (one.resembles(next, columns) && !is_spoken_for).then_some(0)
            });
            let (id, row) = match found {
                Some(skipped) => {
                    remove(&mut edits, &rest[..skipped]);
                    let (id, row) = rest[skipped];
                    rest = &rest[skipped + 1..];
                    (id, Some(row))
                }
                None => {
                    let place =
                        previous.map_or(0, |row| if edits.has_added(row) { row.span.0 } else { row.span.0 + 1 });
                    let span = one.span.filter(|span| span.0 >= place).unwrap_or(Span(place, place));
                    (edits.add(span, previous, &self.read.ids), None)
                }
            };
            previous = Some(id);
            let is_added = edits.has_added(id);
            if is_added {
                edits.rows[&id].added_to = Some(self.read.ids.len());
            }
            for column in columns {
                let value = &one.values[*column];
                let stands = row.map(|row| &row.cells[*column]).is_some_and(|cell| {
                    // An added row's empty cell may be yet to fill.
                    same_value(value, &cell.guess) && (!is_doubtful(cell) || is_added)
                });
                if !stands {
                    let spans = row.map(|row| row.cells[*column].spans.clone()).unwrap_or_default();
                    edits.rows.entry(id).or_default().decide(column, Verdict { value: value.clone(), spans });
                }
            }
        }
        remove(&mut edits, rest);
        edits
    }
}

/// How many cells of a reviewed table its reader had right, and how many a person gave otherwise or added.
pub(crate) fn score_cells(field: &ReviewField) -> Option<(usize, usize)> {
    let columns = field.columns()?;
    let read = ReadTable::new(columns, &field.judged, |_, _| Vec::new());
    let names = Vec::from_iter(columns.keys().map(String::as_str));
    let verdict = Verdict { value: field.value.clone(), spans: Vec::new() };
    let reviewed = read.edited(read.edited(TableEdits::default()).aligned_with(&verdict, &names));
    let wrong = reviewed.decided.values().filter(|state| **state == FieldState::Corrected).count();
    Some((reviewed.ids.len() * names.len() - wrong, wrong))
}
