//! What a person has changed in a table, and the table that results.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;
use readback_types::{
    FieldSpec, FieldStatus, FieldType, Heading, JudgedField, JudgedTable, Reason, TableCheck, TableRow,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::ids::overlap;
use super::{ReadTable, ReviewedTable, RowId};
use crate::{FieldState, Verdict, same_value};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TableEdits {
    pub(super) repointed: IndexMap<String, Repointed>,
    /// Added rows that share a place stand in this order.
    pub(super) rows: IndexMap<RowId, RowEdit>,
    /// The columns that the table had when a person confirmed it.
    pub(super) confirmed: BTreeSet<String>,
    /// The row, or the cell, that this very review decided.
    pub(super) latest: Option<(RowId, Option<String>)>,
}

/// A column, read under the heading that a person chose.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Repointed {
    pub heading: Heading,
    pub cells: HashMap<RowId, JudgedField>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct RowEdit {
    /// For a row that a person added: how many the reader had found. A reading with another count may have this row.
    pub added_to: Option<usize>,
    pub fate: Option<Fate>,
    /// Each cell's verdicts, of which the last stands.
    pub cells: IndexMap<String, Vec<Verdict>>,
    /// What the reader saw, by which the row is found in another text of the same file.
    pub seen: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Fate {
    /// It belongs to the table, whatever a check says of it.
    Kept,
    Removed,
}

impl TableEdits {
    pub(super) fn is_empty(&self) -> bool {
        let is_untouched = |row: &RowEdit| match row.added_to {
            Some(_) => row.fate == Some(Fate::Removed),
            None => row.fate.is_none() && row.cells.values().all(Vec::is_empty),
        };
        self.repointed.is_empty() && self.confirmed.is_empty() && self.rows.values().all(is_untouched)
    }

    pub(super) fn has_added(&self, row: RowId) -> bool {
        self.rows.get(&row).is_some_and(|edit| edit.added_to.is_some())
    }

    fn fate(&self, row: RowId) -> Option<Fate> {
        self.rows.get(&row)?.fate
    }
}

/// A cell that nobody has read.
fn unread() -> JudgedField {
    JudgedField { status: FieldStatus::Uncertain, reason: Some(Reason::Unread), ..JudgedField::default() }
}

impl ReadTable {
    /// The rows that stand, in order, each with the reader's own unless a person added it.
    fn rows_under(&self, edits: &TableEdits) -> Vec<(RowId, Option<&TableRow>)> {
        let mut added = Vec::from_iter(edits.rows.keys().copied().filter(|id| edits.has_added(*id)));
        added.sort_by_key(|id| id.span.0);
        let mut added = added.into_iter().peekable();
        let mut rows = Vec::with_capacity(self.ids.len());
        for (id, row) in self.ids.iter().zip(&self.table.rows) {
            while let Some(before) = added.next_if(|added| added.span.0 <= id.span.0) {
                rows.push((before, None));
            }
            rows.push((*id, Some(row)));
        }
        rows.extend(added.map(|id| (id, None)));
        rows.retain(|(id, _)| edits.fate(*id) != Some(Fate::Removed));
        rows
    }

    /// Every heading of the table in the source, from left to right.
    pub(super) fn headings(&self) -> Vec<Heading> {
        let mut headings = Vec::from_iter(self.table.headings.values().chain(&self.table.other_headings).cloned());
        headings.sort_by_key(|heading| heading.index);
        headings.dedup();
        headings
    }

    pub fn edited(self: &Arc<Self>, edits: TableEdits) -> ReviewedTable {
        let mut table = JudgedTable { headings: self.table.headings.clone(), ..JudgedTable::default() };
        let (mut ids, mut decided) = (Vec::new(), HashMap::new());
        for (index, (id, read)) in self.rows_under(&edits).into_iter().enumerate() {
            let mut cells = IndexMap::with_capacity(self.columns.len());
            for (place, column) in self.columns.keys().enumerate() {
                let found = match edits.repointed.get(column) {
                    Some(repointed) => repointed.cells.get(&id).cloned(),
                    None => read.map(|row| row.cells.get(column).cloned().unwrap_or_default()),
                };
                let mut cell = found.unwrap_or_else(unread);
                if let Some(verdict) = edits.rows.get(&id).and_then(|row| row.cells.get(column)?.last()) {
                    let agrees = read.is_some() && same_value(&verdict.value, &cell.guess);
                    decided.insert((index, place), if agrees { FieldState::Confirmed } else { FieldState::Corrected });
                    cell = verdict.overrule(&cell);
                }
                cells.insert(column.clone(), cell);
            }
            ids.push(id);
            table.rows.push(TableRow { span: id.span, cells });
        }
        table.headings.extend(edits.repointed.iter().map(|(column, now)| (column.clone(), now.heading.clone())));
        table.other_headings = self.headings();
        table.other_headings.retain(|other| !table.headings.values().any(|used| used == other));
        table.checks = self.table.checks.clone();
        if !edits.is_empty() {
            table.checks = self.checks_of(&table, &ids, &edits);
        }
        ReviewedTable {
            read: self.clone(),
            edits,
            table,
            ids,
            decided,
            has_verdict: false,
            is_on_other_terms: false,
            latest: None,
        }
    }

    /// The sums are done again. Whatever else the reader held against the table stands until a person has decided it.
    fn checks_of(&self, table: &JudgedTable, ids: &[RowId], edits: &TableEdits) -> Vec<TableCheck> {
        let mut checks = (self.recheck)(table, &self.columns);
        checks.retain(|check| arithmetic_of(check).is_some());
        if edits.confirmed.is_empty() {
            let redone = HashSet::<_>::from_iter(checks.iter().filter_map(arithmetic_of));
            let index_of = HashMap::<_, _>::from_iter(ids.iter().zip(0..));
            let is_added_at = |span| ids.iter().any(|id| overlap(id.span, span) > 0 && edits.has_added(*id));
            let is_edited = |row: usize| {
                let edit = self.ids.get(row).and_then(|id| edits.rows.get(id));
                let has_new_figure = |(column, verdicts): (&String, &Vec<Verdict>)| {
                    let is_figure = |spec: &FieldSpec| {
                        matches!(spec.kind, FieldType::Number | FieldType::Integer | FieldType::Money)
                    };
                    !verdicts.is_empty() && self.columns.get(column).is_some_and(is_figure)
                };
                edit.is_some_and(|edit| edit.cells.iter().any(has_new_figure))
            };
            // One that used a figure from outside the table, or a column which was not asked for, cannot be done again.
            let has_failed = self.table.failed_checks().next().is_some();
            let as_read = if has_failed { (self.recheck)(&self.table, &self.columns) } else { Vec::new() };
            let repeatable = HashSet::<_>::from_iter(as_read.iter().map(|own| (arithmetic_of(own), own.row())));
            let is_redone = |check: &TableCheck| {
                arithmetic_of(check).is_some_and(|sum| redone.contains(&sum))
                    && repeatable.contains(&(arithmetic_of(check), check.row()))
            };
            let is_answered = |check: &TableCheck| match check {
                TableCheck::Unread { span } => span.is_some_and(is_added_at),
                _ => is_redone(check) || arithmetic_of(check).is_some() && check.row().is_some_and(is_edited),
            };
            let standing = self.table.failed_checks().filter(|check| !is_answered(check));
            let standing = Vec::from_iter(standing.filter_map(|check| match check.row() {
                Some(row) => Some(check.on_row(*index_of.get(self.ids.get(row)?)?)),
                None => Some(check.clone()),
            }));
            checks.extend(standing);
            let added_to = |row: &usize| edits.rows.get(&ids[*row]).and_then(|edit| edit.added_to);
            let may_be_read = (0..ids.len()).filter(|row| added_to(row).is_some_and(|count| count != self.ids.len()));
            checks.extend(may_be_read.map(|row| TableCheck::Unsure { row }));
        }
        checks.retain(|check| check.row().is_none_or(|row| edits.fate(ids[row]) != Some(Fate::Kept)));
        checks
    }
}

/// A piece of arithmetic, whether it holds or fails.
#[derive(PartialEq, Eq, Hash)]
enum Arithmetic<'a> {
    Sum(&'a str),
    Products,
    Balances,
}

fn arithmetic_of(check: &TableCheck) -> Option<Arithmetic<'_>> {
    match check {
        TableCheck::Sum { column, .. } => Some(Arithmetic::Sum(column)),
        TableCheck::Products { .. } | TableCheck::Product { .. } => Some(Arithmetic::Products),
        TableCheck::Balances { .. } | TableCheck::Balance { .. } => Some(Arithmetic::Balances),
        _ => None,
    }
}
