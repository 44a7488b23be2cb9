//! A table as Review and the command line show it, a page of rows at a time.

use std::collections::HashMap;

use readback_types::{FieldSpec, Heading, JudgedField, Span, TableCheck};
use serde::Serialize;
use ts_rs::TS;

use super::{ReviewedTable, RowId, is_doubtful};
use crate::{Asked, Doubt, FieldState, value_text};

const CHECKS_LISTED: usize = 20;
const DOUBTS_LISTED: usize = 200;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TablePage {
    pub columns: Vec<ColumnView>,
    /// All that the table has in the source, from left to right.
    pub headings: Vec<Heading>,
    pub total: usize,
    pub offset: usize,
    pub rows: Vec<RowView>,
    pub checks: Vec<CheckView>,
    /// The row and column of the first things to decide, in order. A doubtful row has no column.
    pub doubts: Vec<(usize, Option<usize>)>,
    pub doubt_count: usize,
    /// A script gets its rows.
    pub counts: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ColumnView {
    pub name: String,
    pub spec: FieldSpec,
    pub heading: Option<Heading>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct RowView {
    pub id: RowId,
    pub span: Span,
    pub cells: Vec<CellView>,
    /// The checks that fail on it.
    pub problems: Vec<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CellView {
    pub state: FieldState,
    pub doubt: Option<Doubt>,
    /// With a person's verdict as its guess, where there is one.
    pub judged: JudgedField,
    /// That guess, as a person would type it.
    pub text: String,
    pub candidate_texts: Vec<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct CheckView {
    pub text: String,
    pub holds: bool,
    pub row: Option<usize>,
    /// The printed total, or the words that were not read.
    pub span: Option<Span>,
}

impl ReviewedTable {
    /// The first of them. Those about the whole table come before those about a row.
    pub fn checks(&self) -> Vec<CheckView> {
        let mut checks = Vec::from_iter(&self.table.checks);
        checks.sort_by_key(|check| (check.row(), check.holds()));
        let view = |check: &TableCheck| CheckView {
            text: check.to_string(),
            holds: check.holds(),
            row: check.row(),
            span: match check {
                TableCheck::Sum { span, .. } | TableCheck::Unread { span } => *span,
                _ => None,
            },
        };
        checks.into_iter().take(CHECKS_LISTED).map(view).collect()
    }

    fn row_view(&self, index: usize, problems: Vec<String>) -> RowView {
        let row = &self.table.rows[index];
        let cell = |(column, (judged, spec)): (usize, (&JudgedField, &FieldSpec))| {
            let decided = self.decided.get(&(index, column)).copied();
            let doubt = Doubt::about(&Asked::Field(FieldSpec { required: None, ..spec.clone() }), judged);
            CellView {
                state: decided.unwrap_or(judged.status.into()),
                doubt,
                judged: judged.clone(),
                text: value_text(&judged.guess),
                candidate_texts: judged.candidates.iter().map(|candidate| value_text(&candidate.value)).collect(),
            }
        };
        let cells = row.cells.values().zip(self.columns().values()).enumerate().map(cell).collect();
        RowView { id: self.ids[index], span: row.span, cells, problems }
    }

    pub fn page(&self, offset: usize, limit: usize) -> TablePage {
        let total = self.ids.len();
        let shown = offset.min(total)..offset.saturating_add(limit).min(total);
        let mut problems = HashMap::<_, Vec<_>>::new();
        let mut doubts = Vec::new();
        for (row, check) in self.table.failed_checks().filter_map(|check| Some((check.row()?, check))) {
            // A doubtful cell is the likeliest cause, and comes first.
            if !self.table.rows[row].cells.values().any(is_doubtful) {
                doubts.push((row, None));
            }
            if shown.contains(&row) {
                problems.entry(row).or_default().push(check.to_string());
            }
        }
        doubts.extend(self.table.doubtful_cells().map(|(row, column, _)| (row, self.columns().get_index_of(column))));
        doubts.sort_unstable();
        doubts.dedup();
        let doubt_count = doubts.len();
        doubts.truncate(DOUBTS_LISTED);
        let column = |(name, spec): (&String, &FieldSpec)| ColumnView {
            name: name.clone(),
            spec: spec.clone(),
            heading: self.table.headings.get(name).cloned(),
        };
        TablePage {
            columns: self.columns().iter().map(column).collect(),
            headings: self.read.headings(),
            total,
            offset: shown.start,
            rows: shown.map(|index| self.row_view(index, problems.remove(&index).unwrap_or_default())).collect(),
            checks: self.checks(),
            doubts,
            doubt_count,
            counts: self.counts(),
        }
    }
}
