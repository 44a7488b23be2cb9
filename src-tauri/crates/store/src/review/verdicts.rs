//! Writing reviews. Each is on the disk before its call returns, and none is ever changed: an undo is one more row.

use readback_types::{Error, ErrorCode, FieldId, Result, SessionId, SourceId, now_ms};
use serde::Serialize;
use serde_json::Value;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Row, SqliteConnection};

use super::ReviewField;
use super::documents::{TITLE, no_such_field};
use super::field::{FIELD_COLUMNS, FIELD_TABLES};
use crate::column::{Columns, storage_error, to_json, to_name};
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

/// Adds a row for the field's key. With `only_first`, not if the key has a verdict. Says whether it did.
async fn append(
    connection: &mut SqliteConnection,
    field: &FieldId,
    kind: ReviewKind,
    (value, spans): Stored,
    only_first: bool,
) -> Result<bool> {
    let insert = "INSERT INTO reviews (review_key, source, field, action, value, spans, created_at)
        SELECT review_key, source, f.id, ?2, ?3, ?4, ?5 FROM reviewed_fields f JOIN readings ON readings.id = reading
        WHERE f.id = ?1 AND NOT (?6 AND verdict IS NOT NULL)";
    let insert = sqlx::query(insert).bind(field.as_str()).bind(to_name(&kind)).bind(value).bind(spans);
    let inserted = insert.bind(now_ms()).bind(only_first).execute(connection).await.map_err(storage_error)?;
    Ok(inserted.rows_affected() > 0)
}

fn stored(verdict: &Verdict) -> Stored {
    (Some(to_json(&verdict.value)), to_json(&verdict.spans))
}

impl Store {
    pub async fn save_review(&self, review: &Review) -> Result<()> {
        let mut transaction = self.begin(Durability::Disk).await?;
        if !append(&mut transaction, &review.field, review.kind, stored(&review.verdict), false).await? {
            return Err(no_such_field(&review.field));
        }
        transaction.commit().await.map_err(storage_error)
    }

    /// Saves those of `reviews` whose field has no verdict yet, all or none, and names them.
    /// So a review that another process saved a moment ago is never overruled unseen.
    pub async fn save_first_reviews(&self, reviews: Vec<Review>) -> Result<Vec<FieldId>> {
        let mut transaction = self.begin(Durability::Disk).await?;
        let mut saved = Vec::new();
        for Review { field, kind, verdict } in reviews {
            if append(&mut transaction, &field, kind, stored(&verdict), true).await? {
                saved.push(field);
            }
        }
        transaction.commit().await.map_err(storage_error)?;
        Ok(saved)
    }

    /// Takes back each field's last review that still stands, all or none.
    pub async fn undo_reviews(&self, fields: &[FieldId]) -> Result<()> {
        let select = "SELECT action = 'undo', value, spans FROM reviews
            WHERE review_key = (SELECT review_key FROM fields WHERE id = ?) ORDER BY id";
        let mut transaction = self.begin(Durability::Disk).await?;
        for field in fields {
            let history = sqlx::query_as::<_, (bool, Option<String>, String)>(select).bind(field.as_str());
            let mut standing: Vec<Stored> = Vec::new();
            for (is_undo, value, spans) in history.fetch_all(&mut *transaction).await.map_err(storage_error)? {
                if is_undo {
                    standing.pop();
                } else {
                    standing.push((value, spans));
                }
            }
            if standing.pop().is_none() {
                return Err(Error::new(ErrorCode::Conflict, format!("Field {field} has no review to undo.")));
            }
            let restored = standing.pop().unwrap_or((None, "[]".into()));
            append(&mut transaction, field, ReviewKind::Undo, restored, false).await?;
        }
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
                 AND r.source IN (SELECT source FROM reviews WHERE created_at >= ?2)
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
