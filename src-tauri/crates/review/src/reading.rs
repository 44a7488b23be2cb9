//! Readings with their reviews applied: one by one, and as the rows of a table.

use readback_types::{CallId, MessageId, ModelRef, ReadingId, ReferenceDate, RunId, SessionId, SourceId};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::ReviewField;

/// A reading, and its place in the record.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ReviewedReading {
    pub id: ReadingId,
    pub title: String,
    pub label: Option<String>,
    pub source: SourceId,
    pub reader: ModelRef,
    pub session: SessionId,
    pub run: RunId,
    pub run_title: String,
    pub call: CallId,
    pub line: Option<u32>,
    /// The chat turn that started its run, if one did.
    pub message: Option<MessageId>,
    pub truncated: bool,
    /// Why the file gave no text.
    pub error: Option<String>,
    #[serde(skip)]
    pub locale: Option<String>,
    #[serde(skip)]
    pub reference_date: Option<ReferenceDate>,
    pub fields: Vec<ReviewField>,
}

impl ReviewedReading {
    pub fn reference_date_or_today(&self) -> ReferenceDate {
        self.reference_date.unwrap_or_else(ReferenceDate::today)
    }
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ResultRow {
    /// In a collection, the row's own number.
    pub call: CallId,
    pub title: String,
    pub label: Option<String>,
    pub source: SourceId,
    /// Why it has no values.
    pub error: Option<String>,
    /// In a collection: whether its file has left the folder.
    pub removed: Option<bool>,
    pub fields: Vec<ReviewField>,
}

impl From<ReviewedReading> for ResultRow {
    fn from(ReviewedReading { call, title, label, source, error, fields, .. }: ReviewedReading) -> Self {
        Self { call, title, label, source, error, removed: None, fields }
    }
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ReadingsPage {
    /// In the order that they were first asked for.
    pub columns: Vec<String>,
    pub rows: Vec<ResultRow>,
    /// The position of the first row.
    pub offset: u32,
    /// How many rows pass the filters.
    pub total: u32,
}

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct TableView {
    pub sort: Option<TableSort>,
    /// Only rows with this in a cell.
    pub text: Option<String>,
    /// Only rows with an open field or a failure.
    pub needs_attention: bool,
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TableSort {
    /// `None`: the rows' titles, or with `by_confidence` each row's least confident value.
    pub column: Option<String>,
    pub by_confidence: bool,
    pub descending: bool,
}
