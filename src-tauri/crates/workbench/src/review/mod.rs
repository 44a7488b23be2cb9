//! Reviews, results and the scorecard.

mod corrections;
mod decide;
mod document;
mod export;
mod export_items;
mod former;
mod pages;
mod queue;
mod results;
mod scorecard;
mod sets;
mod table;

use std::path::PathBuf;

use readback_review::TableView;
use readback_review::export::ExportFormat;
use readback_review::scores::ReaderScorecard;
use readback_review::table::{RowId, TablePage};
use readback_review::{Manner, QueueEntry, QueueFacets, ReadingsPage};
use readback_store::review::{QueueFilter, ReaderSpend, ResultRun, RunEffort};
use readback_types::{FieldId, Image, ModelKind, ModelRef, ReadingId, RunId, SourceId, Span};
use serde_json::Value;

pub use self::corrections::RunCorrections;
pub use self::decide::ReviewAction;
pub use self::document::{Excerpt, ReviewDocument};
pub use self::export::{Export, ExportSummary};
pub(crate) use self::pages::OpenSources;
pub use self::pages::{Outline, PageWord};
pub use self::results::{ReturnedPage, RunReadings};
pub use self::sets::ReviewSet;
pub(crate) use self::table::LastTable;
pub use self::table::{CellPreview, TableAction};
use crate::eval::EvalReport;

commands! {
    review_count(filter: QueueFilter) -> u32;
    review_queue(filter: QueueFilter, limit: u32) -> Vec<QueueEntry>;
    review_facets() -> QueueFacets;
    review_entry(field: FieldId) -> QueueEntry;
    review_document(reading: ReadingId) -> ReviewDocument;
    source_excerpt(source: SourceId, start: usize, end: Option<usize>) -> Excerpt;
    page_words(source: SourceId, page: usize) -> Vec<PageWord>;
    page_picture(source: SourceId, page: usize, width: u32) -> Image;
    open_original(reading: ReadingId) -> ();
    check_correction(field: FieldId, text: String, spans: Vec<Span>) -> decide::CorrectionPreview;
    review_field(field: FieldId, action: ReviewAction) -> ReviewDocument;
    accept_fields(fields: Vec<FieldId>, manner: Manner) -> Vec<FieldId>;
    check_shown(shown: Vec<(FieldId, Value)>) -> ();
    undo_reviews(fields: Vec<FieldId>) -> ();
    table_page(field: FieldId, offset: usize, limit: usize) -> TablePage;
    preview_cell(field: FieldId, row: RowId, column: usize, text: String, spans: Vec<Span>) -> CellPreview;
    edit_table(field: FieldId, action: TableAction) -> ();
    queue_answers(within: QueueFilter, below: f64) -> u32;
    spot_check(reader: ModelRef, field: Option<String>, size: u32) -> u32;
    withdraw_fields(filter: QueueFilter) -> Vec<FieldId>;
    restore_fields(fields: Vec<FieldId>) -> ();
    result_runs(limit: u32) -> Vec<ResultRun>;
    run_readings(run: RunId) -> RunReadings;
    readings_page(run: RunId, view: TableView, offset: u32, limit: u32) -> ReadingsPage;
    returned_page(run: RunId, view: TableView, offset: u32, limit: u32) -> ReturnedPage;
    run_corrections(run: RunId) -> RunCorrections;
    save_run_export(run: RunId, readings: bool, format: ExportFormat, path: PathBuf) -> ExportSummary;
    save_review_export(format: ExportFormat, path: PathBuf) -> ExportSummary;
    scorecard() -> Vec<ReaderScorecard>;
    run_efforts() -> Vec<RunEffort>;
    reader_spend(reader: ModelRef, kind: ModelKind, field: Option<String>) -> ReaderSpend;
    review_sets() -> Vec<ReviewSet>;
    save_review_set(set: String, path: PathBuf) -> ExportSummary;
    compare_readers(set: String, readers: Vec<ModelRef>) -> EvalReport;
}
