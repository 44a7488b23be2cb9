//! Reviews. Each is on the disk before its call returns, and none is ever changed: an undo is one more row.

use std::collections::{HashMap, HashSet};

use readback_types::{Error, ErrorCode, FieldId, Result, SessionId, SourceId, now_ms};
use serde_json::Value;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Row, SqliteConnection};

use super::documents::{TITLE, no_such_field};
use super::field::{FIELD_COLUMNS, FIELD_TABLES, asked_from, field_from};
use crate::column::{Columns, storage_error, to_json};
use crate::{Durability, Store};
use readback_review::{Manner, PastReview, Review, ReviewField, ReviewKind, Verdict};

/// A field whose reviews have changed since some moment.
pub struct ChangedField {
    pub field: ReviewField,
    pub title: String,
    pub source: SourceId,
    /// The value that counted at that moment.
    pub before: Value,
    /// A verdict stood on it then.
    pub was_reviewed: bool,
}

/// A row's `value`, `spans` and `manner`.
type Stored = (Option<String>, String, Manner);

/// A row that is yet to be added.
type NewRow<'a> = (&'a FieldId, ReviewKind, Stored);

/// Adds one row for each field's key, and names those fields. With `only_first`, not for a key that has a verdict.
/// It is one statement, so that a bulk accept does not keep other writers waiting.
pub(super) async fn append(
    connection: &mut SqliteConnection,
    rows: &[NewRow<'_>],
    only_first: bool,
) -> Result<Vec<FieldId>> {
    let insert = "INSERT INTO reviews
            (review_key, source, document, kind, name, spec, day, field, action, value, spans, manner, created_at)
        SELECT review_key, source, document, kind, name, spec, day, field, given.value ->> 1,
            given.value ->> '$[2][0]', given.value ->> '$[2][1]', given.value ->> '$[2][2]', ?2
        FROM json_each(?1) given CROSS JOIN review_subjects ON field = given.value ->> 0
        WHERE NOT (?3 AND (SELECT verdict FROM reviewed_fields WHERE id = field) IS NOT NULL)
        GROUP BY review_key RETURNING field";
    let insert = sqlx::query(insert).bind(to_json(&rows)).bind(now_ms()).bind(only_first);
    insert.try_map(|row: SqliteRow| row.named("field")).fetch_all(connection).await.map_err(storage_error)
}

fn row_of(Review { field, kind, manner, verdict }: &Review) -> NewRow<'_> {
    (field, *kind, (Some(to_json(&verdict.value)), to_json(&verdict.spans), *manner))
}

impl Store {
    /// The documents with any review, so that a run need not ask about each of the others.
    pub async fn reviewed_documents(&self) -> Result<HashSet<SourceId>> {
        let select = sqlx::query("SELECT DISTINCT document FROM reviews");
        let select = select.try_map(|row: SqliteRow| row.named("document"));
        select.fetch_all(self.reader().await).await.map(HashSet::from_iter).map_err(storage_error)
    }

    /// The verdicts that stand on a document, the newest first. One that was made on another `source` has no spans.
    pub async fn past_reviews(&self, document: SourceId, source: SourceId) -> Result<Vec<PastReview>> {
        let select =
            "SELECT review_key, kind, name, spec, day, value, iif(source = ?2, spans, '[]') AS spans FROM reviews
            WHERE value IS NOT NULL AND id IN (SELECT max(id) FROM reviews WHERE document = ?1 GROUP BY review_key)
            ORDER BY id DESC";
        sqlx::query(select)
            .bind(document.to_string())
            .bind(source.to_string())
            .try_map(|row: SqliteRow| {
                let asked = match row.try_get::<Option<&str>, _>("spec")? {
                    Some(_) => Some((row.try_get("name")?, asked_from(&row)?)),
                    None => None,
                };
                let verdict = Verdict { value: row.json("value")?, spans: row.json("spans")? };
                Ok(PastReview { key: row.try_get("review_key")?, asked, day: row.named("day")?, verdict })
            })
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }

    pub async fn save_review(&self, review: &Review) -> Result<()> {
        let mut transaction = self.begin(Durability::Disk).await?;
        if append(&mut transaction, &[row_of(review)], false).await?.is_empty() {
            return Err(no_such_field(&review.field));
        }
        transaction.commit().await.map_err(storage_error)
    }

    /// Saves those of `reviews` whose field has no verdict yet, all or none, and names them.
    /// So a review that another process saved a moment ago is never overruled unseen.
    pub async fn save_first_reviews(&self, reviews: Vec<Review>) -> Result<Vec<FieldId>> {
        let rows = Vec::from_iter(reviews.iter().map(row_of));
        let mut transaction = self.begin(Durability::Disk).await?;
        let saved = append(&mut transaction, &rows, true).await?;
        transaction.commit().await.map_err(storage_error)?;
        Ok(saved)
    }

    /// Takes back each field's last review that still stands, all or none.
    pub async fn undo_reviews(&self, fields: &[FieldId]) -> Result<()> {
        let select = "SELECT fields.id, action = 'undo' AS is_undo, value, manner,
                iif(reviews.source = readings.source, spans, '[]') AS spans
            FROM fields JOIN reviews USING (review_key) JOIN readings ON readings.id = reading
            WHERE fields.id IN (SELECT value FROM json_each(?)) ORDER BY reviews.id";
        let history = sqlx::query(select).bind(to_json(&fields)).try_map(|row: SqliteRow| {
            let stored: Stored = (row.try_get("value")?, row.try_get("spans")?, row.named("manner")?);
            Ok((row.try_get::<String, _>("id")?, row.try_get::<bool, _>("is_undo")?, stored))
        });
        let mut transaction = self.begin(Durability::Disk).await?;
        let mut standing: HashMap<String, Vec<Stored>> = HashMap::new();
        for (field, is_undo, stored) in history.fetch_all(&mut *transaction).await.map_err(storage_error)? {
            let reviews = standing.entry(field).or_default();
            if is_undo {
                reviews.pop();
            } else {
                reviews.push(stored);
            }
        }
        let mut rows = Vec::new();
        for field in fields {
            let Some([earlier @ .., _]) = standing.get(field.as_str()).map(Vec::as_slice) else {
                return Err(Error::new(ErrorCode::Conflict, format!("Field {field} has no review to undo.")));
            };
            rows.push((
                field,
                ReviewKind::Undo,
                earlier.last().cloned().unwrap_or((None, "[]".into(), Manner::Single)),
            ));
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
                let field = field_from(&row)?;
                let was_reviewed = row.try_get::<Option<&str>, _>("earlier")?.is_some();
                let before = if was_reviewed { row.json("earlier")? } else { field.judged.value() };
                Ok(ChangedField {
                    field,
                    title: row.try_get("title")?,
                    source: row.named("source")?,
                    before,
                    was_reviewed,
                })
            })
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }
}
