//! Reads `table` fields, with no model. `docs/tables.md` describes the method and its measured quality.
//!
//! `find` gives every `sheet` that a source may hold. `matching` pairs the caller's columns with a sheet's, the
//! `ledger` works out its `arithmetic`, and `choice` picks the best and has its `cells` judged. `quoted` does the same
//! for a chat model's rows, and `recheck` for a person's.

mod arithmetic;
mod cells;
mod choice;
mod find;
mod ledger;
mod matching;
mod quoted;
mod recheck;
mod sheet;
mod words;

use readback_types::{FieldSpec, FieldStatus, Heading, JudgedField, JudgedTable, TableRow};

use self::cells::{Reading, Spans};
use self::matching::Wanted;
pub use self::recheck::check;
use self::sheet::Sheet;
use crate::find::Document;
use crate::proposal::Proposal;

/// A table with more is refused.
pub const MOST_ROWS: usize = 20_000;

/// The tables of one source.
pub struct Tables<'a> {
    document: &'a Document,
    spans: Spans<'a>,
    sheets: Vec<Sheet>,
}

impl<'a> Tables<'a> {
    pub fn of(document: &'a Document) -> Self {
        Self { document, spans: Spans::new(document.text()), sheets: find::sheets(document.source()) }
    }

    /// A chat model's rows, or else the source's own. `is_truncated` says that the model was not sent all of it.
    pub(crate) fn judge(
        &self,
        name: &str,
        spec: &FieldSpec,
        proposal: Proposal,
        is_truncated: bool,
        threshold: f64,
    ) -> JudgedField {
        let own = self.read(name, spec, threshold);
        let is_answered = !proposal.rows.is_empty() || proposal.problem.is_some();
        if is_answered { self.quoted(spec, proposal, own, is_truncated, threshold) } else { own }
    }

    /// The table that a field asks for.
    pub fn read(&self, name: &str, spec: &FieldSpec, threshold: f64) -> JudgedField {
        let columns = spec.columns.iter().flat_map(|columns| columns.iter());
        let lesson = self.document.lessons().of_layout(name).iter().find(|own| !own.showing.columns.is_empty());
        let taught = |column: &str| lesson.and_then(|lesson| lesson.showing.columns.get(column));
        let wanted = Vec::from_iter(columns.map(|(name, spec)| Wanted::new(name, spec, taught(name))));
        JudgedField { learned: lesson.map(|lesson| lesson.by.clone()), ..self.choose(name, spec, &wanted, threshold) }
    }
}

/// One cell for each row of `table`, read under another of its headings.
pub fn read_column(
    document: &Document,
    table: &JudgedTable,
    name: &str,
    spec: &FieldSpec,
    heading: &Heading,
    threshold: f64,
) -> Vec<JudgedField> {
    let Tables { spans, sheets, .. } = Tables::of(document);
    let place = |sheet: &Sheet, row: &TableRow| {
        let at = sheet.rows.partition_point(|own| spans.of(&own.range).1 <= row.span.0);
        sheet
            .rows
            .get(at)
            .is_some_and(|own| spans.of(&own.range).0 < row.span.1 && row.span.0 < row.span.1)
            .then_some(at)
    };
    let has_heading = |sheet: &&Sheet| {
        let column = sheet.columns.get(heading.index);
        column.is_some_and(|own| {
            own.heading == heading.text && own.range.as_ref().map(|range| spans.of(range)) == heading.span
        })
    };
    let likeness = |sheet: &&Sheet| {
        let is_same = |row: &&TableRow| place(sheet, row).is_some_and(|at| spans.of(&sheet.rows[at].range) == row.span);
        let is_as_wide = sheet.columns.len() == table.headings.len() + table.other_headings.len();
        (
            table.rows.iter().filter_map(|row| place(sheet, row)).count(),
            is_as_wide,
            table.rows.iter().filter(is_same).count(),
        )
    };
    let Some(sheet) = sheets.iter().filter(has_heading).max_by_key(likeness) else {
        return vec![JudgedField::default(); table.rows.len()];
    };
    let cells = Reading { document, spans: &spans, name, spec, confidence: 1.0, threshold }.cells(sheet, heading.index);
    table.rows.iter().map(|row| place(sheet, row).map(|at| cells[at].clone()).unwrap_or_default()).collect()
}

fn too_long(rows: usize) -> JudgedField {
    let problem = format!(
        "The table has {rows} rows, and at most {MOST_ROWS} are read. Split the source, or parse it in a script."
    );
    JudgedField { status: FieldStatus::Rejected, problem: Some(problem), ..JudgedField::default() }
}
