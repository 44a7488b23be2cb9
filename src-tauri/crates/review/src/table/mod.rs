//! A table under review.
//!
//! A review of a table holds all of a person's [`TableEdits`] so far. It has a value, and so counts, only once the table
//! is whole or confirmed. Edits name rows by their place, so they can be laid over any later reading of the document.

mod align;
mod brief;
mod decide;
mod edits;
mod history;
mod ids;
mod view;

use std::collections::HashMap;
use std::sync::Arc;

use readback_types::{FieldStatus, Fields, JudgedField, JudgedTable, Reason, TableCheck, TableRow};
use serde_json::Value;

pub(crate) use self::align::score_cells;
pub use self::brief::{count as count_rows, describe_change, rows_of};
pub(crate) use self::brief::{serialize_briefly, serialize_without_rows};
pub use self::edits::TableEdits;
pub use self::history::TableReview;
pub use self::ids::{PartId, RowId};
pub use self::view::{CellView, CheckView, ColumnView, RowView, TablePage};
use crate::{FieldState, Verdict};

/// Does a table's sums again, from its cells and the printed totals in its checks.
pub type Recheck = fn(&JudgedTable, &Fields) -> Vec<TableCheck>;

/// A table as its reader left it.
pub struct ReadTable {
    columns: Fields,
    table: JudgedTable,
    ids: Vec<RowId>,
    is_accepted: bool,
    /// No cell or check says why it was not accepted, so only a person's word on the whole table settles it.
    needs_confirming: bool,
    reason: Option<Reason>,
    recheck: Recheck,
}

impl ReadTable {
    pub fn new(columns: &Fields, judged: &JudgedField, recheck: Recheck) -> Arc<Self> {
        let table = judged.table.as_deref().cloned().unwrap_or_default();
        let is_accepted = judged.status == FieldStatus::Accepted;
        let needs_confirming = table.rows.is_empty() || !is_accepted && table.problem().is_none();
        let (columns, ids) = (columns.clone(), RowId::of_each(&table.rows));
        Arc::new(Self { columns, ids, table, is_accepted, needs_confirming, reason: judged.reason, recheck })
    }
}

/// A table with a person's edits laid over it.
pub struct ReviewedTable {
    read: Arc<ReadTable>,
    edits: TableEdits,
    table: JudgedTable,
    ids: Vec<RowId>,
    /// By row and column.
    decided: HashMap<(usize, usize), FieldState>,
    /// A verdict stands on this very field.
    has_verdict: bool,
    /// The edits were made under another description or reference date.
    is_on_other_terms: bool,
    /// What the last review of this very field decided.
    latest: Option<(RowId, Option<String>)>,
}

fn is_doubtful(cell: &JudgedField) -> bool {
    cell.status.is_in_doubt()
}

impl ReviewedTable {
    pub fn columns(&self) -> &Fields {
        &self.read.columns
    }

    pub fn table(&self) -> &JudgedTable {
        &self.table
    }

    pub fn edits(&self) -> &TableEdits {
        &self.edits
    }

    /// A row that was added, and has no value yet.
    fn is_blank(&self, index: usize) -> bool {
        self.table.rows[index].cells.values().all(|cell| cell.guess.is_null()) && self.edits.has_added(self.ids[index])
    }

    fn filled_rows(&self) -> impl Iterator<Item = (RowId, &TableRow)> {
        (0..self.ids.len())
            .filter(|index| !self.is_blank(*index))
            .map(|index| (self.ids[index], &self.table.rows[index]))
    }

    /// The ids of the rows of [`Self::outcome`].
    pub fn row_ids(&self) -> Vec<RowId> {
        if self.counts() { self.filled_rows().map(|(id, _)| id).collect() } else { self.ids.clone() }
    }

    /// Whether it is whole, or a person has vouched for what is not.
    fn is_settled(&self) -> bool {
        let confirmed = &self.edits.confirmed;
        let is_waived =
            |check: &TableCheck| matches!(check, TableCheck::Sum { column, .. } if confirmed.contains(column));
        let is_whole = self.table.doubtful_cells().next().is_none() && self.table.failed_checks().all(is_waived);
        let is_vouched_for = !self.read.needs_confirming || !confirmed.is_empty();
        is_whole && is_vouched_for || self.columns().keys().all(|column| confirmed.contains(column))
    }

    fn value(&self) -> Value {
        let rows = Vec::from_iter(self.filled_rows().map(|(_, row)| row.guess()));
        if rows.is_empty() { Value::Null } else { rows.into() }
    }

    /// What to save with the edits: the rows if they now count, and nothing while the table stays open.
    /// One that the judge accepted is in no queue to return to, so it goes on counting, with the person's values.
    pub fn verdict(&self) -> Option<Verdict> {
        let counts = !self.edits.is_empty() && (self.read.is_accepted || self.is_settled());
        counts.then(|| Verdict { value: self.value(), spans: self.filled_rows().map(|(_, row)| row.span).collect() })
    }

    fn is_asked_again(&self) -> bool {
        let as_read = || self.read.table.rows.iter().map(TableRow::guess).collect::<Value>();
        let rows = || self.filled_rows().map(|(_, row)| row.guess()).collect::<Value>();
        self.is_on_other_terms && !crate::same_value(&rows(), &as_read())
    }

    /// Whether a caller gets its rows.
    pub fn counts(&self) -> bool {
        self.has_verdict || self.is_settled() && !self.is_asked_again()
    }

    /// Whether any review bears on it.
    pub fn is_touched(&self) -> bool {
        self.has_verdict || !self.edits.is_empty()
    }

    /// The field as its caller gets it.
    pub fn outcome(&self) -> JudgedField {
        let mut table = self.table.clone();
        if !self.counts() {
            let mut field = JudgedField::from(table);
            let reason = self.is_asked_again().then_some(Reason::ReviewedBefore);
            field.reason = reason.or(field.reason).or(self.read.reason.filter(|_| self.read.needs_confirming));
            return JudgedField { status: FieldStatus::Uncertain, ..field };
        }
        let mut blanks = (0..self.ids.len()).map(|index| self.is_blank(index));
        table.rows.retain(|_| blanks.next() == Some(false));
        table.checks.retain(TableCheck::holds);
        for cell in table.rows.iter_mut().flat_map(|row| row.cells.values_mut()).filter(|cell| is_doubtful(cell)) {
            *cell = Verdict { value: cell.guess.clone(), spans: Vec::new() }.overrule(cell);
        }
        let field = JudgedField::from(table);
        JudgedField { confidence: if self.has_verdict { Some(1.0) } else { field.confidence }, ..field }
    }
}
