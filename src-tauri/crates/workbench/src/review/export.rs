//! Choosing what to export, and saying what the reader of an export should know.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use readback_review::export::{ExportFormat, ExportRow, ItemsCsv, OpenFields, Readings, ReturnedTable, Table};
use readback_review::{Asked, Doubt, FieldState, ReadingsPage, ResultRow, ReviewedReading, TableView};
use readback_store::PastExport;
use readback_store::review::QueueFilter;
use readback_types::{Error, FileId, Result, RunId, RunStatus};
use serde::Serialize;
use ts_rs::TS;

use crate::Workbench;
use crate::output_file::write_file;

pub struct Export {
    pub bytes: Vec<u8>,
    pub summary: ExportSummary,
    pub(super) format: ExportFormat,
    pub(super) items: Vec<ItemsCsv>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ExportSummary {
    pub rows: usize,
    /// Fields that still wait for a review.
    pub open: u32,
    /// In sentences: how many are open, and anything else that is missing or out of date.
    pub notes: Vec<String>,
    /// In sentences: the files that were written beside it.
    pub beside: Vec<String>,
}

impl Export {
    fn new(table: &Table, format: ExportFormat, open: OpenFields, warnings: Vec<String>) -> Result<Self> {
        let notes = [open.notes(warnings.is_empty()), warnings].concat();
        let open = open.withheld + open.to_check;
        let bytes = table.write(format, &notes)?;
        let items = if format.is_csv() { table.items_as_csv()? } else { Vec::new() };
        Ok(Self {
            bytes,
            items,
            summary: ExportSummary { rows: table.row_count(), open, notes, beside: Vec::new() },
            format,
        })
    }
}

impl Workbench {
    /// So that it is not read back as a document. An export must not fail for want of that.
    pub async fn note_export(&self, bytes: &[u8], path: Option<&Path>) {
        let path = path.and_then(|path| path.canonicalize().ok());
        if !bytes.is_empty() {
            let _ = self
                .store
                .note_export(PastExport { content: FileId::of(bytes), bytes: bytes.len() as u64, path })
                .await;
        }
    }

    async fn write_export(&self, bytes: &[u8], format: ExportFormat, path: &Path) -> Result<()> {
        // Without the mark, Excel takes UTF-8 for the system's old code page.
        let mark = if format.is_csv() && !bytes.is_ascii() { "\u{feff}" } else { "" };
        let bytes = [mark.as_bytes(), bytes].concat();
        write_file(path, &bytes)?;
        self.note_export(&bytes, Some(path)).await;
        Ok(())
    }

    pub async fn save_export(&self, export: Export, path: &Path) -> Result<ExportSummary> {
        let Export { bytes, mut summary, format, items } = export;
        self.write_export(&bytes, format, path).await?;
        let mut written = Vec::new();
        for ItemsCsv { field, bytes, .. } in items {
            let beside = self.path_beside(path, &field, &written).await?;
            self.write_export(&bytes, format, &beside).await?;
            let name = beside.file_name().unwrap_or_default().display();
            summary.beside.push(format!("The items of \"{field}\" are in {name}."));
            written.push(beside);
        }
        Ok(summary)
    }

    async fn open_fields(&self, within: QueueFilter, absent: u32) -> Result<OpenFields> {
        let count = async |doubt| self.store.count_open(&QueueFilter { doubt, ..within.clone() }).await;
        let to_check = count(Some(Doubt::SpotCheck)).await? + count(Some(Doubt::Requested)).await?;
        let withdrawn = self.store.count_withdrawn_guesses(&within).await?;
        Ok(OpenFields { withheld: count(None).await?.saturating_sub(to_check), to_check, absent, withdrawn })
    }

    async fn export_row(&self, row: ResultRow) -> Result<ExportRow> {
        let has_quotes = row.fields.iter().any(|field| !field.spans.is_empty());
        let text = if has_quotes { self.store.source_text(row.source).await? } else { String::new() };
        Ok(ExportRow::new(row, &text))
    }

    /// The array of objects that the run returned, unless it has none or `readings` are asked for.
    pub async fn export_run(&self, run: RunId, readings: bool, format: ExportFormat) -> Result<Export> {
        let row = self.store.run(&run).await?;
        let mut warnings = Vec::new();
        if matches!(row.summary.status, RunStatus::Running | RunStatus::Cancelled | RunStatus::Interrupted) {
            warnings.push("The run has not come to its end, so rows may be missing.".into());
        }
        let within = QueueFilter { run: Some(run.clone()), ..QueueFilter::default() };
        let Some(table) = row.value.as_deref().filter(|_| !readings).and_then(ReturnedTable::parse) else {
            let ReadingsPage { rows, .. } = self.store.readings_page(&run, &TableView::default(), 0, u32::MAX).await?;
            if rows.is_empty() {
                let message = format!("Run {run} returned no array of objects and read no fields, so it has no table.");
                return Err(Error::not_found(message));
            }
            return self.export_readings((rows, IndexMap::new()), within, format, warnings).await;
        };
        if !self.unapplied_corrections(&row.summary).await?.is_empty() {
            let advice = "Replay it and export the replay";
            warnings.push(format!(
                "The run returned these rows before your latest reviews. {advice}: readback replay {run}"
            ));
        }
        let failed = row.summary.tally.failed;
        warnings.extend((failed > 0).then(|| format!("{failed} of the run's calls failed, so values may be missing.")));
        let open = self.open_fields(within, self.store.readings_tally(&run).await?.absent).await?;
        Export::new(&Table::Returned(table), format, open, warnings)
    }

    /// The rows of a run or a collection, whose open fields are those `within` the filter.
    pub(crate) async fn export_readings(
        &self,
        (results, columns): (Vec<ResultRow>, IndexMap<String, Asked>),
        within: QueueFilter,
        format: ExportFormat,
        mut warnings: Vec<String>,
    ) -> Result<Export> {
        let (total, failed) = (results.len(), results.iter().filter(|result| result.error.is_some()).count());
        let column = if format == ExportFormat::Values { "status" } else { "error" };
        warnings.extend(
            (failed > 0).then(|| format!("{failed} of {total} inputs could not be read: see the {column} column.")),
        );
        let fields = results.iter().flat_map(|result| &result.fields);
        let absent = fields.filter(|field| field.state == FieldState::Absent && field.doubt.is_none()).count();
        let open = self.open_fields(within, absent as u32).await?;
        let mut rows = Vec::new();
        for result in results {
            rows.push(match format {
                ExportFormat::Values => ExportRow::new(result, ""),
                _ => self.export_row(result).await?,
            });
        }
        Export::new(&Table::Readings(Readings { rows, columns }), format, open, warnings)
    }

    /// Every document with a review or an open field. JSON Lines is an `eval` set, so it leaves out those with no review.
    pub async fn export_reviews(&self, format: ExportFormat) -> Result<Export> {
        let readings = self.store.reviewed_readings(format != ExportFormat::Jsonl).await?;
        self.export_documents(self.store.documents(&readings).await?, format).await
    }

    pub(super) async fn export_documents(
        &self,
        documents: Vec<ReviewedReading>,
        format: ExportFormat,
    ) -> Result<Export> {
        let mut rows = Vec::new();
        for document in documents {
            let is_example = format == ExportFormat::Jsonl;
            rows.push(if is_example {
                let text = self.store.source_text(document.source).await?;
                ExportRow::example(document, &text)
            } else {
                self.export_row(document.into()).await?
            });
        }
        let table = Table::Readings(Readings { rows, columns: IndexMap::new() });
        Export::new(&table, format, self.open_fields(QueueFilter::default(), 0).await?, Vec::new())
    }

    pub async fn save_run_export(
        &self,
        run: RunId,
        readings: bool,
        format: ExportFormat,
        path: PathBuf,
    ) -> Result<ExportSummary> {
        self.save_export(self.export_run(run, readings, format).await?, &path).await
    }

    pub async fn save_review_export(&self, format: ExportFormat, path: PathBuf) -> Result<ExportSummary> {
        self.save_export(self.export_reviews(format).await?, &path).await
    }
}
