//! Readback's shared vocabulary, with no I/O.

mod currency;
mod document;
mod error;
mod field;
mod id;
pub mod lesson;
mod model;
mod question;
mod reading;
mod run;
mod server;
mod source;
mod span;
mod table;
mod text;
mod tool;

pub use currency::default_currency;
pub use document::{
    BETWEEN_CELLS, Cell, Document, Gap, Layout, OcrEngine, Page, Rect, Region, RegionKind, Word, overlapping,
};
pub use error::{Error, ErrorCode, Result};
pub use field::{FieldSpec, FieldType, Fields};
pub use id::{CallId, FieldId, MessageId, PromptId, ReadingId, RunId, SessionId};
pub use model::{Api, Effort, Endpoint, Metered, ModelInfo, ModelKind, ModelRef, Price, Usage};
pub use question::{Answer, Classification, Question, Questions};
pub use reading::{
    Candidate, DEFAULT_THRESHOLD, Extraction, FieldStatus, JudgedField, Objection, Reason, ReferenceDate, Rule,
};
pub use run::{CallStatus, OutputItem, RunKind, RunStatus};
pub use server::{Approval, Exposure, ServerConfig};
pub use source::{FileId, Origin, Source, SourceFile, SourceId};
pub use span::Span;
pub use table::{Heading, JudgedTable, TableCheck, TableRow};
#[cfg(windows)]
pub use text::CREATE_NO_WINDOW;
pub use text::{ellipsize, json_leaves, now_ms};
pub use tool::{Image, ToolDefinition};
