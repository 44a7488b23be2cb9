//! What readers made of sources, and the reviews that overrule them.

use std::collections::{HashMap, HashSet};

use readback_types::{
    CallId, FieldId, FieldStatus, JudgedField, ModelKind, ModelRef, ReadingId, ReferenceDate, Result, RunId, SessionId,
    SourceId, Span, now_ms,
};
use serde_json::Value;
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteConnection};

use crate::Store;
use crate::column::{Columns, storage_error, to_json, to_name};
use crate::review::same_value;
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
    /// The same for the same question about the same document.
    pub review_key: String,
    /// It wants a review, until its key has one.
    pub queued: bool,
    pub status: FieldStatus,
    pub confidence: Option<f64>,
    /// JSON: a `FieldSpec` or a `Question`.
    pub spec: String,
    /// JSON: a `JudgedField` or an `Answer`, before reviews.
    pub judged: String,
}

/// What a person decided about a field.
#[derive(Clone, Debug)]
pub struct Verdict {
    /// `null` for absent. For a question: the label, the level or a boolean.
    pub value: Value,
    pub spans: Vec<Span>,
}

impl Verdict {
    /// Its own words, or else those at which the reader saw the same value.
    pub fn spans_in(&self, judged: &JudgedField) -> Vec<Span> {
        if !self.spans.is_empty() {
            return self.spans.clone();
        }
        if same_value(&self.value, &judged.guess) {
            return judged.spans.clone();
        }
        let candidate = judged.candidates.iter().find(|candidate| same_value(&candidate.value, &self.value));
        Vec::from_iter(candidate.and_then(|candidate| candidate.span))
    }
}

impl Store {
    pub fn queue_reading(&self, reading: ReadingRow) {
        let bytes = reading.fields.iter().map(|field| field.spec.len() + field.judged.len()).sum();
        self.writer.queue(bytes, |batch| batch.readings.push(reading));
    }

    /// The documents with any review, so that a run need not ask about each of the others.
    pub async fn reviewed_documents(&self) -> Result<HashSet<SourceId>> {
        let select =
            sqlx::query("SELECT DISTINCT document FROM reviews").try_map(|row: SqliteRow| row.named("document"));
        select.fetch_all(self.reader().await).await.map(HashSet::from_iter).map_err(storage_error)
    }

    /// The verdicts that stand on a document, by review key. One that was made on another `source` of it has no spans.
    pub async fn verdicts(&self, document: SourceId, source: SourceId) -> Result<HashMap<String, Verdict>> {
        let select =
            "SELECT review_key, value, iif(source = ?2, spans, '[]') AS spans FROM reviews WHERE value IS NOT NULL
                      AND id IN (SELECT max(id) FROM reviews WHERE document = ?1 GROUP BY review_key)";
        sqlx::query(select)
            .bind(document.to_string())
            .bind(source.to_string())
            .try_map(|row: SqliteRow| {
                Ok((row.try_get("review_key")?, Verdict { value: row.json("value")?, spans: row.json("spans")? }))
            })
            .fetch_all(self.reader().await)
            .await
            .map(HashMap::from_iter)
            .map_err(storage_error)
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
        "INSERT INTO fields (id, reading, position, name, review_key, queued, status, confidence, spec, judged) ";
    insert(connection, (head, ""), fields.into_iter(), |mut row, (reading, position, field)| {
        row.push_bind(field.id.as_str())
            .push_bind(reading.as_str())
            .push_bind(position)
            .push_bind(&field.name)
            .push_bind(&field.review_key)
            .push_bind(field.queued)
            .push_bind(to_name(&field.status))
            .push_bind(field.confidence)
            .push_bind(&field.spec)
            .push_bind(&field.judged);
    })
    .await
}
