//! A person's decisions about a table. Each gives the edits as they stand after it.

use readback_types::{Error, ErrorCode, FieldType, Heading, JudgedField, JudgedTable, Result, Span, TableCheck};
use serde_json::Value;

use super::edits::{Fate, Repointed, RowEdit};
use super::{ReviewedTable, RowId, TableEdits, is_doubtful};
use crate::{Verdict, same_value};

fn conflict(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::Conflict, message)
}

fn as_read(cell: &JudgedField) -> Verdict {
    Verdict { value: cell.guess.clone(), spans: cell.spans.clone() }
}

impl RowEdit {
    pub(super) fn decide(&mut self, column: &str, verdict: Verdict) {
        self.cells.entry(column.into()).or_default().push(verdict);
    }
}

impl TableEdits {
    /// Adds a row at `span`, after the row `after` if that was added at the same place.
    pub(super) fn add(&mut self, span: Span, after: Option<RowId>, read: &[RowId]) -> RowId {
        let taken = self.rows.keys().chain(read).filter(|id| id.span == span).map(|id| id.nth + 1).max();
        let id = RowId { span, nth: taken.unwrap_or(0) };
        let anchor = after.filter(|after| self.has_added(*after)).and_then(|after| self.rows.get_index_of(&after));
        let row = RowEdit { added_to: Some(read.len()), ..RowEdit::default() };
        self.rows.shift_insert(anchor.map_or(0, |anchor| anchor + 1), id, row);
        id
    }
}

impl ReviewedTable {
    pub fn index_of(&self, row: RowId) -> Result<usize> {
        let found = self.ids.iter().position(|id| *id == row);
        found.ok_or_else(|| Error::not_found(format!("The table has no row {row}. It may have been removed.")))
    }

    /// With its column's name.
    pub fn cell(&self, row: RowId, column: usize) -> Result<(&String, &JudgedField)> {
        let cell = self.table.rows[self.index_of(row)?].cells.get_index(column);
        cell.ok_or_else(|| Error::not_found(format!("The table has no column {column}.")))
    }

    /// The table under other edits.
    pub fn with(&self, edits: TableEdits) -> Self {
        self.read.edited(edits)
    }

    fn change(&self, edits: &mut TableEdits, row: RowId, change: impl FnOnce(&mut RowEdit)) {
        let edit = edits.rows.entry(row).or_default();
        if let Some(index) = self.read.ids.iter().position(|id| *id == row) {
            edit.seen = self.read.table.rows[index].guess();
        }
        change(edit);
    }

    fn changed(&self, row: RowId, column: Option<&String>, change: impl FnOnce(&mut RowEdit)) -> TableEdits {
        let mut edits = TableEdits { latest: Some((row, column.cloned())), ..self.edits.clone() };
        self.change(&mut edits, row, change);
        edits
    }

    /// An amount with no currency takes its column's, where the column has just one.
    pub fn completed(&self, column: &str, mut value: Value) -> Value {
        let signs = self.table.rows.iter().filter_map(|row| row.cells.get(column)?.guess.get("currency"));
        let mut signs = signs.filter(|sign| !sign.is_null());
        let only = signs.next().filter(|first| signs.all(|sign| sign == *first));
        if let Some((currency, only)) = value.get_mut("currency").filter(|sign| sign.is_null()).zip(only) {
            *currency = only.clone();
        }
        value
    }

    pub fn decide_cell(&self, row: RowId, column: usize, verdict: Verdict) -> Result<TableEdits> {
        let (name, _) = self.cell(row, column)?;
        Ok(self.changed(row, Some(name), |edit| edit.decide(name, verdict)))
    }

    pub fn accept_cell(&self, row: RowId, column: usize) -> Result<TableEdits> {
        match self.cell(row, column)? {
            (name, cell) if is_doubtful(cell) && cell.guess.is_null() => {
                Err(conflict(format!("This \"{name}\" has no guess to accept. Correct it, or mark it absent.")))
            }
            (_, cell) => self.decide_cell(row, column, as_read(cell)),
        }
    }

    /// The row belongs to the table, and the guesses in it are right.
    pub fn accept_row(&self, row: RowId) -> Result<TableEdits> {
        let cells = self.table.rows[self.index_of(row)?].cells.iter();
        Ok(self.changed(row, None, |edit| {
            edit.fate = Some(Fate::Kept);
            for (column, cell) in cells.filter(|(_, cell)| is_doubtful(cell) && !cell.guess.is_null()) {
                edit.decide(column, as_read(cell));
            }
        }))
    }

    pub fn remove_row(&self, row: RowId) -> Result<TableEdits> {
        self.index_of(row)?;
        Ok(self.changed(row, None, |edit| edit.fate = Some(Fate::Removed)))
    }

    /// Adds an empty row after `after`, or first. It takes the place of any words there that were not read.
    pub fn add_row(&self, after: Option<RowId>) -> Result<TableEdits> {
        let next = self.ids.get(after.map(|row| self.index_of(row)).transpose()?.map_or(0, |index| index + 1));
        let (from, to) = (after.map_or(0, |row| row.span.1), next.map_or(usize::MAX, |row| row.span.0));
        let unread = self.table.checks.iter().find_map(|check| match check {
            TableCheck::Unread { span } => span.filter(|span| from <= span.0 && span.1 <= to),
            _ => None,
        });
        let place = after.map(|row| row.span.1).or(next.map(|row| row.span.0)).unwrap_or(0);
        let mut edits = self.edits.clone();
        let id = edits.add(unread.unwrap_or(Span(place, place)), after, &self.read.ids);
        Ok(TableEdits { latest: Some((id, None)), ..edits })
    }

    /// Joins a row and the next: texts run on, and any other value may stand in only one of them.
    pub fn merge_rows(&self, row: RowId) -> Result<TableEdits> {
        let index = self.index_of(row)?;
        let [upper, lower, ..] = &self.table.rows[index..] else {
            return Err(Error::invalid("The last row has no row below it to merge with."));
        };
        let mut joined = Vec::new();
        for (column, spec) in self.columns().iter().filter(|(column, _)| !lower.cells[*column].guess.is_null()) {
            let (above, below) = (&upper.cells[column], &lower.cells[column]);
            let value = match (&above.guess, &below.guess) {
                (Value::String(a), Value::String(b)) if spec.kind == FieldType::Text => format!("{a} {b}").into(),
                (a, b) if a.is_null() || same_value(a, b) => b.clone(),
                _ => {
                    return Err(conflict(format!(
                        "The two rows differ in \"{column}\". Empty one of those cells first."
                    )));
                }
            };
            joined.push((column, Verdict { value, spans: [&above.spans[..], &below.spans[..]].concat() }));
        }
        let mut edits = self.remove_row(self.ids[index + 1])?;
        self.change(&mut edits, row, |edit| {
            joined.into_iter().for_each(|(column, verdict)| edit.decide(column, verdict))
        });
        Ok(edits)
    }

    /// Reads a column under the heading at `index` with `read`, which gives a cell for each of the reader's rows.
    /// What was decided about its cells under the other heading goes.
    pub fn repoint(
        &self,
        column: &str,
        index: usize,
        read: impl FnOnce(&JudgedTable, &Heading) -> Vec<JudgedField>,
    ) -> Result<TableEdits> {
        let heading = self.read.headings().into_iter().find(|heading| heading.index == index);
        let heading = heading.ok_or_else(|| Error::not_found("The table has no such heading."))?;
        let cells = self.read.ids.iter().copied().zip(read(&self.read.table, &heading)).collect();
        let mut edits = self.edits.clone();
        edits.repointed.insert(column.into(), Repointed { heading, cells });
        edits.confirmed.remove(column);
        let read_rows = edits.rows.values_mut().filter(|row| row.added_to.is_none());
        read_rows.filter_map(|row| row.cells.get_mut(column)).for_each(Vec::clear);
        Ok(edits)
    }

    /// The table is right as it stands, whatever its checks say.
    pub fn confirm(&self, reader_has_guess: bool) -> Result<TableEdits> {
        if !reader_has_guess && self.filled_rows().next().is_none() {
            return Err(conflict("The table has no rows to confirm. Add them, or mark it absent."));
        }
        let mut edits = self.edits.clone();
        for (index, column, cell) in self.table.doubtful_cells() {
            let edit = edits.rows.entry(self.ids[index]).or_default();
            if self.is_blank(index) { edit.fate = Some(Fate::Removed) } else { edit.decide(column, as_read(cell)) }
        }
        edits.confirmed = self.columns().keys().cloned().collect();
        Ok(edits)
    }

    /// Whether the field's last review was about this row or cell, so that undoing that review takes it back.
    pub fn was_last_decided(&self, row: RowId, column: Option<usize>) -> bool {
        let place = |name: &String| self.columns().get_index_of(name);
        self.latest.as_ref().is_some_and(|(last, name)| *last == row && name.as_ref().and_then(place) == column)
    }

    /// Takes back the last decision about one cell, or about a row.
    pub fn revert(&self, row: RowId, column: Option<usize>) -> Result<TableEdits> {
        let name = column.map(|column| self.cell(row, column)).transpose()?.map(|(name, _)| name);
        let mut edits = self.edits.clone();
        let undone = edits.rows.get_mut(&row).and_then(|edit| match name {
            Some(name) => edit.cells.get_mut(name)?.pop().map(drop),
            None => edit.fate.take().map(drop).or_else(|| edit.added_to.map(|_| edit.fate = Some(Fate::Removed))),
        });
        undone.ok_or_else(|| conflict(format!("This {} has no review to undo.", name.map_or("row", |_| "cell"))))?;
        // What was confirmed is no longer what stands.
        edits.confirmed.clear();
        Ok(edits)
    }
}
