//! Writing reviews. Each is on the disk before its call returns, and none is ever changed: an undo is one more row.

use std::collections::HashMap;

use readback_types::{Error, ErrorCode, FieldId, Result, SessionId, SourceId, now_ms};
use serde::Serialize;
use serde_json::Value;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Row, SqliteConnection};

use super::ReviewField;
use super::documents::{TITLE, no_such_field};
use super::field::{FIELD_COLUMNS, FIELD_TABLES};
use crate::column::{Columns, storage_error, to_json};
use crate::{Durability, Store, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ReviewKind {
    Accept,
    Correct,
    /// The source does not say.
    Reject,
    Undo,
}

pub struct Review {
    pub field: FieldId,
    pub kind: ReviewKind,
    pub verdict: Verdict,
}

/// A field whose reviews have changed since some moment.
pub struct ChangedField {
    pub field: ReviewField,
    pub title: String,
    pub source: SourceId,
    /// The value that counted at that moment.
    pub before: Value,
}

/// A row's `value` and `spans`.
type Stored = (Option<String>, String);

/// A row that is yet to be added.
type NewRow<'a> = (&'a FieldId, ReviewKind, Stored);

/// Adds one row for each field's key, and names those fields. With `only_first`, not for a key that has a verdict.
/// It is one statement, so that a bulk accept does not keep other writers waiting.
async fn append(connection: &mut SqliteConnection, rows: &[NewRow<'_>], only_first: bool) -> Result<Vec<FieldId>> {
    let insert = "INSERT INTO reviews (review_key, source, document, field, action, value, spans, created_at)
        SELECT review_key, source, document, f.id, given.value ->> 1, given.value ->> '$[2][0]', given.value ->> '$[2][1]', ?2
        FROM json_each(?1) given CROSS JOIN reviewed_fields f ON f.id = given.value ->> 0
            JOIN readings ON readings.id = reading
        WHERE NOT (?3 AND verdict IS NOT NULL) GROUP BY review_key RETURNING field";
    let insert = sqlx::query(insert).bind(to_json(&rows)).bind(now_ms()).bind(only_first);
    insert.try_map(|row: SqliteRow| row.named("field")).fetch_all(connection).await.map_err(storage_error)
}

impl Review {
    fn row(&self) -> NewRow<'_> {
        (&self.field, self.kind, (Some(to_json(&self.verdict.value)), to_json(&self.verdict.spans)))
    }
}

impl Store {
    pub async fn save_review(&self, review: &Review) -> Result<()> {
        let mut transaction = self.begin(Durability::Disk).await?;
        if append(&mut transaction, &[review.row()], false).await?.is_empty() {
            return Err(no_such_field(&review.field));
        }
        transaction.commit().await.map_err(storage_error)
    }

    /// Saves those of `reviews` whose field has no verdict yet, all or none, and names them.
    /// So a review that another process saved a moment ago is never overruled unseen.
    pub async fn save_first_reviews(&self, reviews: Vec<Review>) -> Result<Vec<FieldId>> {
        let rows = Vec::from_iter(reviews.iter().map(Review::row));
        let mut transaction = self.begin(Durability::Disk).await?;
        let saved = append(&mut transaction, &rows, true).await?;
        transaction.commit().await.map_err(storage_error)?;
        Ok(saved)
    }

    /// Takes back each field's last review that still stands, all or none.
    pub async fn undo_reviews(&self, fields: &[FieldId]) -> Result<()> {
        let select = "SELECT fields.id, action = 'undo', value, iif(reviews.source = readings.source, spans, '[]')
            FROM fields JOIN reviews USING (review_key) JOIN readings ON readings.id = reading
            WHERE fields.id IN (SELECT value FROM json_each(?)) ORDER BY reviews.id";
        let history = sqlx::query_as::<_, (String, bool, Option<String>, String)>(select).bind(to_json(&fields));
        let mut transaction = self.begin(Durability::Disk).await?;
        let mut standing: HashMap<String, Vec<Stored>> = HashMap::new();
        for (field, is_undo, value, spans) in history.fetch_all(&mut *transaction).await.map_err(storage_error)? {
            let reviews = standing.entry(field).or_default();
            if is_undo {
                reviews.pop();
            } else {
                reviews.push((value, spans));
            }
        }
        let mut rows = Vec::new();
        for field in fields {
            let Some([earlier @ .., _]) = standing.get(field.as_str()).map(Vec::as_slice) else {
                return Err(Error::new(ErrorCode::Conflict, format!("Field {field} has no review to undo.")));
            };
            rows.push((field, ReviewKind::Undo, earlier.last().cloned().unwrap_or((None, "[]".into()))));
        }
        append(&mut transaction, &rows, false).await?;
        transaction.commit().await.map_err(storage_error)
    }

    /// The session's fields with a review or an undo since then, each question once.
    pub async fn fields_reviewed_since(&self, session: &SessionId, since_ms: i64) -> Result<Vec<ChangedField>> {
        let select = format!(
            "SELECT {FIELD_COLUMNS}, {TITLE} AS title, r.source, min(f.place) AS first,
                 (SELECT value FROM reviews WHERE review_key = f.review_key AND created_at < ?2
                  ORDER BY id DESC LIMIT 1) AS earlier
             FROM {FIELD_TABLES}
             WHERE r.run IN (SELECT id FROM runs WHERE session = ?1)
                 AND r.document IN (SELECT document FROM reviews WHERE created_at >= ?2)
                 AND f.review_key IN (SELECT review_key FROM reviews WHERE created_at >= ?2)
             GROUP BY f.review_key ORDER BY first"
        );
        sqlx::query(AssertSqlSafe(select))
            .bind(session.as_str())
            .bind(since_ms)
            .try_map(|row: SqliteRow| {
                let field = ReviewField::from_row(&row)?;
                let was_reviewed = row.try_get::<Option<&str>, _>("earlier")?.is_some();
                let before = if was_reviewed { row.json("earlier")? } else { field.judged.value() };
                Ok(ChangedField { field, title: row.try_get("title")?, source: row.named("source")?, before })
            })
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }
}
