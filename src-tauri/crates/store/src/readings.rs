//! What readers made of sources.

use readback_review::{Doubt, ReviewKey};
use readback_types::{
    CallId, FieldId, FieldStatus, ModelKind, ModelRef, ReadingId, ReferenceDate, RunId, SessionId, SourceId, now_ms,
};
use serde_json::Value;
use sqlx::SqliteConnection;

use crate::Store;
use crate::column::{to_json, to_name};
use crate::writer::{Batch, insert};

#[derive(Clone, Debug)]
pub struct ReadingRow {
    pub id: ReadingId,
    pub session: SessionId,
    pub run: RunId,
    pub call: CallId,
    pub source: SourceId,
    /// What its reviews belong to.
    pub document: SourceId,
    pub kind: ModelKind,
    pub reader: ModelRef,
    pub label: Option<String>,
    pub locale: Option<String>,
    pub reference_date: Option<ReferenceDate>,
    pub truncated: bool,
    /// Why a file gave no text. Its fields are then for entry by hand.
    pub error: Option<String>,
    pub fields: Vec<FieldRow>,
}

/// An extractor's field, or a classifier's answer.
#[derive(Clone, Debug)]
pub struct FieldRow {
    pub id: FieldId,
    pub name: String,
    pub review_key: ReviewKey,
    /// Why it wants a review, until its key has one.
    pub doubt: Option<Doubt>,
    pub guess: Value,
    pub status: FieldStatus,
    pub confidence: Option<f64>,
    /// JSON: a `FieldSpec` or a `Question`.
    pub spec: String,
    /// JSON: a `JudgedField` or an `Answer`, before reviews.
    pub judged: String,
}

impl Store {
    pub fn queue_reading(&self, reading: ReadingRow) {
        let bytes = reading.fields.iter().map(|field| field.spec.len() + field.judged.len()).sum();
        self.writer.queue(bytes, |batch| batch.readings.push(reading));
    }
}

pub(crate) async fn write(connection: &mut SqliteConnection, batch: &Batch) -> sqlx::Result<()> {
    let now = now_ms();
    let head =
        "INSERT INTO readings (id, session, run, call, source, document, kind, reader, label, locale, reference_date,
                    truncated, error, created_at) ";
    insert(connection, (head, ""), batch.readings.iter(), |mut row, reading| {
        row.push_bind(reading.id.as_str())
            .push_bind(reading.session.as_str())
            .push_bind(reading.run.as_str())
            .push_bind(reading.call)
            .push_bind(reading.source.to_string())
            .push_bind(reading.document.to_string())
            .push_bind(to_name(&reading.kind))
            .push_bind(reading.reader.to_string())
            .push_bind(reading.label.as_deref())
            .push_bind(reading.locale.as_deref())
            .push_bind(reading.reference_date.as_ref().map(to_json))
            .push_bind(reading.truncated)
            .push_bind(reading.error.as_deref())
            .push_bind(now);
    })
    .await?;
    let mut fields = Vec::new();
    for reading in &batch.readings {
        fields.extend((0u32..).zip(&reading.fields).map(|(position, field)| (&reading.id, position, field)));
    }
    let head =
        "INSERT INTO fields (id, reading, position, name, review_key, doubt, guess, status, confidence, spec, judged) ";
    insert(connection, (head, ""), fields.into_iter(), |mut row, (reading, position, field)| {
        row.push_bind(field.id.as_str())
            .push_bind(reading.as_str())
            .push_bind(position)
            .push_bind(&field.name)
            .push_bind(&field.review_key)
            .push_bind(field.doubt.as_ref().map(to_name))
            .push_bind(to_json(&field.guess))
            .push_bind(to_name(&field.status))
            .push_bind(field.confidence)
            .push_bind(&field.spec)
            .push_bind(&field.judged);
    })
    .await
}
