//! A table under review: its rows by the page, and a person's edits, each checked and saved as it is made.

use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;
use readback_reader::find::Document;
use readback_reader::parse_value;
use readback_review::table::{CheckView, PartId, ReadTable, ReviewedTable, RowId, TableEdits, TablePage};
use readback_review::{Asked, ReviewField, ReviewKind, ReviewedReading, Verdict, correction};
use readback_store::review::TableVersion;
use readback_types::{DEFAULT_THRESHOLD, Error, FieldId, FieldSpec, Heading, Result, Span};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::ReviewAction;
use crate::Workbench;
use crate::inputs::laid_out;
use crate::workbench::blocking;

/// A `column` is its index in the field's definition.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum TableAction {
    /// Any decision that a field takes, about one cell.
    Cell {
        row: RowId,
        column: usize,
        action: ReviewAction,
    },
    /// It belongs to the table, and its guesses are right.
    KeepRow {
        row: RowId,
    },
    RemoveRow {
        row: RowId,
    },
    AddRow {
        after: Option<RowId>,
    },
    /// With the row below.
    MergeRows {
        row: RowId,
    },
    /// Reads the column under the heading with this index.
    Repoint {
        column: usize,
        heading: usize,
    },
    /// The table is right as it stands.
    Confirm,
    /// Takes back the last decision about a cell, or about a row.
    Revert {
        row: RowId,
        column: Option<usize>,
    },
}

/// What a cell's correction would be saved as, and what the checks would then say.
#[derive(Clone, Debug, Serialize, TS)]
pub struct CellPreview {
    pub value: Value,
    pub text: String,
    pub checks: Vec<CheckView>,
}

/// The table that was last looked at. A long one takes too long to load for each page and each key press.
#[derive(Default)]
pub(crate) struct LastTable(Mutex<Option<Arc<OpenTable>>>);

/// What no review changes.
struct Filed {
    field: ReviewField,
    spec: FieldSpec,
    /// Without its fields.
    reading: ReviewedReading,
    read: Arc<ReadTable>,
}

struct OpenTable {
    filed: Arc<Filed>,
    version: TableVersion,
    table: ReviewedTable,
}

impl OpenTable {
    fn column(&self, index: usize) -> Result<(&String, &FieldSpec)> {
        self.table
            .columns()
            .get_index(index)
            .ok_or_else(|| Error::not_found(format!("The table has no column {index}.")))
    }

    fn read_correction(
        &self,
        (row, column): (RowId, usize),
        text: &str,
        selected: Vec<Span>,
        source: &str,
    ) -> Result<Verdict> {
        let ((name, spec), (_, cell)) = (self.column(column)?, self.table.cell(row, column)?);
        let ReviewField { id, reading, review_key, .. } = &self.filed.field;
        let (ids, asked) =
            ((id.clone(), reading.clone(), review_key.clone()), (name.clone(), Asked::Field(spec.clone())));
        let (field, was_selected) = (ReviewField::new(ids, asked, cell.clone(), None, false), !selected.is_empty());
        let Verdict { value, mut spans } =
            correction(text, selected, &field, &self.filed.reading, source, parse_value)?;
        // The same words may well stand in another row. What was typed stays linked to its own cell.
        let place = self.table.table().rows[self.table.index_of(row)?].span;
        if !was_selected && !spans.first().is_some_and(|span| place.0 <= span.0 && span.1 <= place.1) {
            spans.clone_from(&cell.spans);
        }
        Ok(Verdict { value: self.table.completed(name, value), spans })
    }
}

impl Workbench {
    async fn filed_table(&self, id: &FieldId) -> Result<Arc<Filed>> {
        let mut field = self.store.fields(std::slice::from_ref(id)).await?.remove(0);
        let (Asked::Field(spec), Some(columns)) = (&field.ask, field.columns()) else {
            return Err(Error::invalid(format!("\"{}\" is not a table, so it has no rows.", field.name)));
        };
        let (spec, read) = (spec.clone(), ReadTable::new(columns, &field.judged, readback_reader::table::check));
        field.judged.table = None;
        let reading = ReviewedReading { fields: Vec::new(), ..self.store.document(&field.reading).await? };
        Ok(Arc::new(Filed { field, spec, reading, read }))
    }

    async fn open_table(&self, id: &FieldId) -> Result<Arc<OpenTable>> {
        let version = self.store.table_version(id).await?;
        let last = self.last_table.0.lock().clone().filter(|last| last.filed.field.id == *id);
        let filed = match last {
            Some(last) if last.version == version => return Ok(last),
            Some(last) => last.filed.clone(),
            None => self.filed_table(id).await?,
        };
        let reviews = self.store.table_reviews(version.document, filed.reading.source).await?;
        let open = blocking(move || {
            let Filed { field, spec, read, .. } = &*filed;
            let table = read.reviewed((&field.review_key, &field.name, spec), &field.judged, &reviews);
            Ok(Arc::new(OpenTable { filed, version, table }))
        });
        open.await.inspect(|open| *self.last_table.0.lock() = Some(open.clone()))
    }

    pub async fn table_page(&self, field: FieldId, offset: usize, limit: usize) -> Result<TablePage> {
        Ok(self.open_table(&field).await?.table.page(offset, limit))
    }

    /// The heading of each column, as a person left it.
    pub(crate) async fn reviewed_headings(&self, field: &FieldId) -> Result<IndexMap<String, Heading>> {
        Ok(self.open_table(field).await?.table.table().headings.clone())
    }

    /// The page of just the row of `part`, or of none if the row is gone.
    pub async fn table_row(&self, part: &PartId) -> Result<TablePage> {
        let table = &self.open_table(&part.field).await?.table;
        Ok(table.index_of(part.row).map_or_else(|_| table.page(0, 0), |index| table.page(index, 1)))
    }

    async fn cell_correction(
        &self,
        open: Arc<OpenTable>,
        cell: (RowId, usize),
        text: String,
        spans: Vec<Span>,
    ) -> Result<Verdict> {
        let source = self.store.source_text(open.filed.reading.source).await?;
        blocking(move || open.read_correction(cell, &text, spans, &source)).await
    }

    pub async fn preview_cell(
        &self,
        field: FieldId,
        row: RowId,
        column: usize,
        text: String,
        spans: Vec<Span>,
    ) -> Result<CellPreview> {
        let open = self.open_table(&field).await?;
        let verdict = self.cell_correction(open.clone(), (row, column), text, spans).await?;
        blocking(move || {
            let value = verdict.value.clone();
            let text = Asked::Field(open.column(column)?.1.clone()).describe(&value);
            Ok(CellPreview {
                value,
                text,
                checks: open.table.with(open.table.decide_cell(row, column, verdict)?).checks(),
            })
        })
        .await
    }

    async fn repoint(&self, open: Arc<OpenTable>, column: usize, heading: usize) -> Result<TableEdits> {
        let source = laid_out(&self.store.source(open.filed.reading.source).await?.0).await?;
        let usual = self.settings.preferences().map_or(DEFAULT_THRESHOLD, |preferences| preferences.threshold);
        blocking(move || {
            let (Filed { reading, spec: whole, .. }, (name, spec)) = (&*open.filed, open.column(column)?);
            let document = Document::of(source, reading.reference_date_or_today(), reading.locale.as_deref());
            let threshold = spec.threshold.or(whole.threshold).unwrap_or(usual);
            open.table.repoint(name, heading, |table, heading| {
                readback_reader::table::read_column(&document, table, name, spec, heading, threshold)
            })
        })
        .await
    }

    async fn edits_after(&self, open: &Arc<OpenTable>, action: TableAction) -> Result<TableEdits> {
        let table = &open.table;
        match action {
            TableAction::Cell { row, column, action } => {
                let verdict = match action {
                    ReviewAction::Accept => return table.accept_cell(row, column),
                    ReviewAction::Pick { index } => Verdict::picked(table.cell(row, column)?.1, index)?,
                    ReviewAction::Correct { text, spans } => {
                        self.cell_correction(open.clone(), (row, column), text, spans).await?
                    }
                    ReviewAction::Reject => Verdict { value: Value::Null, spans: Vec::new() },
                };
                table.decide_cell(row, column, verdict)
            }
            TableAction::KeepRow { row } => table.accept_row(row),
            TableAction::RemoveRow { row } => table.remove_row(row),
            TableAction::AddRow { after } => table.add_row(after),
            TableAction::MergeRows { row } => table.merge_rows(row),
            TableAction::Repoint { column, heading } => self.repoint(open.clone(), column, heading).await,
            TableAction::Confirm => table.confirm(open.filed.field.has_guess()),
            TableAction::Revert { row, column } => table.revert(row, column),
        }
    }

    /// Saves one decision about a table. If that makes the table whole, it counts from then on.
    pub async fn edit_table(&self, field: FieldId, action: TableAction) -> Result<()> {
        let kind = if matches!(action, TableAction::Confirm) { ReviewKind::Accept } else { ReviewKind::Correct };
        // Another process may decide another cell meanwhile. This decision is then made again, on top of that one.
        loop {
            let open = self.open_table(&field).await?;
            if matches!(action, TableAction::Revert { row, column } if open.table.was_last_decided(row, column)) {
                return self.undo_reviews(vec![field]).await;
            }
            let (edits, version) = (self.edits_after(&open, action.clone()).await?, open.version);
            let (verdict, edited) = blocking(move || {
                let edited = open.table.with(edits);
                Ok((edited.verdict(), edited))
            })
            .await?;
            if self.store.save_table_review((&field, version), kind, edited.edits(), verdict.as_ref()).await? {
                self.reviews_changed().await;
                return Ok(());
            }
        }
    }
}
