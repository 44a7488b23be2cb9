//! Reviews of tables, each with the edits that a person had made by then.

use std::collections::HashMap;

use readback_review::table::{TableEdits, TableReview};
use readback_review::{Manner, ReviewKind, Verdict};
use readback_types::{FieldId, Result, SourceId};
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteExecutor};

use super::documents::no_such_field;
use super::verdicts::append;
use crate::column::{Columns, storage_error, to_json};
use crate::{Durability, Store};

/// Where a table's reviews stand. It changes with each review or undo of a field of that name in its document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TableVersion {
    pub document: SourceId,
    last_review: Option<i64>,
}

async fn version_of(executor: impl SqliteExecutor<'_>, field: &FieldId) -> Result<TableVersion> {
    let select =
        "SELECT r.document, (SELECT max(id) FROM reviews WHERE document = r.document AND name = f.name) AS last
        FROM fields f JOIN readings r ON r.id = f.reading WHERE f.id = ?";
    let select = sqlx::query(select).bind(field.as_str()).try_map(|row: SqliteRow| {
        Ok(TableVersion { document: row.named("document")?, last_review: row.try_get("last")? })
    });
    select.fetch_optional(executor).await.map_err(storage_error)?.ok_or_else(|| no_such_field(field))
}

impl Store {
    pub async fn table_version(&self, field: &FieldId) -> Result<TableVersion> {
        version_of(self.reader().await, field).await
    }

    /// The review that stands on each key of a document's tables, the oldest first, as they bear on its text `source`.
    pub async fn table_reviews(&self, document: SourceId, source: SourceId) -> Result<Vec<TableReview>> {
        let history = "SELECT id, review_key, action = 'undo' FROM reviews
            WHERE document = ? AND spec ->> 'type' = 'table' ORDER BY id";
        let history = sqlx::query_as::<_, (i64, String, bool)>(history).bind(document.to_string());
        let mut by_key = HashMap::<_, Vec<_>>::new();
        for (id, key, is_undo) in history.fetch_all(self.reader().await).await.map_err(storage_error)? {
            let reviews = by_key.entry(key).or_default();
            if is_undo {
                reviews.pop();
            } else {
                reviews.push(id);
            }
        }
        let standing = Vec::from_iter(by_key.values().filter_map(|reviews| reviews.last()));
        let select = "SELECT review_key, name, spec, day, reviews.value, edits, source = ?2 AS is_on_same_text,
                iif(source = ?2, spans, '[]') AS spans
            FROM reviews LEFT JOIN table_edits ON review = id WHERE id IN (SELECT value FROM json_each(?1)) ORDER BY id";
        sqlx::query(select)
            .bind(to_json(&standing))
            .bind(source.to_string())
            .try_map(|row: SqliteRow| {
                let verdict = Verdict { value: row.json("value")?, spans: row.json("spans")? };
                Ok(TableReview {
                    key: row.try_get("review_key")?,
                    name: row.try_get("name")?,
                    spec: row.json("spec")?,
                    day: row.named("day")?,
                    verdict: row.try_get::<Option<&str>, _>("value")?.map(|_| verdict),
                    edits: row.json("edits")?,
                    is_on_same_text: row.try_get("is_on_same_text")?,
                })
            })
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }

    /// Saves edits that were made on `version`. If another review has come since, it saves nothing and says so.
    pub async fn save_table_review(
        &self,
        (field, version): (&FieldId, TableVersion),
        kind: ReviewKind,
        edits: &TableEdits,
        verdict: Option<&Verdict>,
    ) -> Result<bool> {
        let spans = to_json(&verdict.map_or(&[][..], |verdict| &verdict.spans));
        let row = (field, kind, (verdict.map(|verdict| to_json(&verdict.value)), spans, Manner::Single));
        let insert =
            sqlx::query("INSERT INTO table_edits (review, edits) SELECT max(id), ? FROM reviews").bind(to_json(edits));
        let mut transaction = self.begin(Durability::Disk).await?;
        if version_of(&mut *transaction, field).await? != version {
            return Ok(false);
        }
        append(&mut transaction, &[row], false).await?;
        insert.execute(&mut *transaction).await.map_err(storage_error)?;
        transaction.commit().await.map_err(storage_error)?;
        Ok(true)
    }
}
