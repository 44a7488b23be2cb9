//! Lessons: those that wait to be studied, the library of the rest, and forgetting.

use readback_review::learning::{LayoutLessons, NewLabel, StoredLesson};
use readback_types::lesson::{Fingerprint, Learned, LessonId, Showing};
use readback_types::{FieldId, ReadingId, Result};
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Row, SqliteExecutor};

use super::documents::TITLE;
use crate::column::{Columns, storage_error, to_json};
use crate::{Durability, Store};

pub struct Unstudied {
    pub lesson: LessonId,
    /// A field that its review holds for, if any is left, and that field's reading.
    pub field: Option<(FieldId, ReadingId)>,
}

pub struct Studied {
    pub lesson: LessonId,
    pub topic: String,
    pub fingerprint: Fingerprint,
    pub showing: Showing,
}

/// It grows whenever a lesson comes or goes.
pub(super) async fn version(connection: impl SqliteExecutor<'_>) -> Result<i64> {
    let select = sqlx::query_scalar("SELECT ifnull(max(seq), 0) FROM sqlite_sequence WHERE name = 'lesson_changes'");
    select.fetch_one(connection).await.map_err(storage_error)
}

fn learned_from(row: &SqliteRow) -> sqlx::Result<Learned> {
    Ok(Learned { lesson: row.try_get("id")?, review: row.named("field")?, source: row.named("source")? })
}

impl Store {
    pub async fn lessons_version(&self) -> Result<i64> {
        version(self.reader().await).await
    }

    /// Those of one source come together.
    pub async fn unstudied_lessons(&self) -> Result<Vec<Unstudied>> {
        let select = "SELECT lessons.id, fields.id AS field, fields.reading
            FROM lessons JOIN reviews ON reviews.id = review LEFT JOIN fields ON fields.id = ifnull(
                (SELECT id FROM fields WHERE id = lessons.field),
                (SELECT max(f.id) FROM readings r JOIN fields f ON f.reading = r.id
                 WHERE r.document = reviews.document AND f.review_key = lessons.review_key))
            WHERE topic IS NULL ORDER BY lessons.source, fields.reading";
        sqlx::query(select)
            .try_map(|row: SqliteRow| {
                let field = row.named::<Option<_>>("field")?.zip(row.named("reading")?);
                Ok(Unstudied { lesson: row.try_get("id")?, field })
            })
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }

    /// A lesson whose review has been undone meanwhile stays gone.
    pub async fn save_lessons(&self, studied: &[Studied]) -> Result<()> {
        let update = "UPDATE lessons SET topic = ?2, fingerprint = ?3, new_label = ?4, showing = ?5
            WHERE id = ?1 AND topic IS NULL";
        let mut transaction = self.begin(Durability::Process).await?;
        for Studied { lesson, topic, fingerprint, showing } in studied {
            let update = sqlx::query(update).bind(lesson).bind(topic).bind(fingerprint.to_bytes());
            let update = update.bind(&showing.new_label).bind(to_json(showing));
            update.execute(&mut *transaction).await.map_err(storage_error)?;
        }
        transaction.commit().await.map_err(storage_error)
    }

    /// Counts those that there were. Their reviews stay.
    pub async fn delete_lessons(&self, ids: &[LessonId]) -> Result<u32> {
        let delete =
            sqlx::query("DELETE FROM lessons WHERE id IN (SELECT value FROM json_each(?))").bind(to_json(&ids));
        self.change(delete).await
    }

    /// One for each reviewed source, with its lessons still as JSON.
    pub async fn layout_lessons(&self) -> Result<Vec<LayoutLessons>> {
        let select = r#"SELECT source, fingerprint, max(id) AS newest,
                '[' || group_concat(format('[%d,"%s","%s",%s]', id, field, topic, showing)) || ']' AS lessons
            FROM lessons WHERE topic IS NOT NULL GROUP BY source"#;
        sqlx::query(select)
            .try_map(|row: SqliteRow| {
                let fingerprint = Fingerprint::from_bytes(row.try_get("fingerprint")?);
                Ok(LayoutLessons::new(
                    row.named("source")?,
                    fingerprint,
                    row.try_get("newest")?,
                    row.try_get("lessons")?,
                ))
            })
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }

    /// The newest first, without a label that a later review of the same field turned down.
    pub async fn new_labels(&self) -> Result<Vec<NewLabel>> {
        let select = "SELECT id, field, source, topic, new_label, showing ->> '$.places[0].label' AS written
            FROM lessons WHERE new_label IS NOT NULL GROUP BY topic, new_label
            HAVING max(id) > (SELECT ifnull(max(id), 0) FROM lessons later WHERE later.id > lessons.id
                AND later.topic = lessons.topic AND later.showing ->> '$.refused.label' = written)
            ORDER BY id DESC";
        sqlx::query(select)
            .try_map(|row: SqliteRow| {
                Ok(NewLabel { topic: row.try_get("topic")?, label: row.try_get("new_label")?, by: learned_from(&row)? })
            })
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }

    /// The oldest first.
    pub async fn stored_lessons(&self) -> Result<Vec<StoredLesson>> {
        let select = format!(
            "SELECT lessons.id, lessons.field, lessons.source, lessons.name, fingerprint, showing, reviews.value,
                 reviews.created_at, ifnull({TITLE}, lessons.source) AS title
             FROM lessons JOIN reviews ON reviews.id = review
             LEFT JOIN readings r ON r.id = (SELECT min(id) FROM readings WHERE document = reviews.document)
             WHERE topic IS NOT NULL ORDER BY lessons.id"
        );
        sqlx::query(AssertSqlSafe(select))
            .try_map(|row: SqliteRow| {
                Ok(StoredLesson {
                    by: learned_from(&row)?,
                    name: row.try_get("name")?,
                    title: row.try_get("title")?,
                    value: row.json("value")?,
                    created_at: row.try_get("created_at")?,
                    fingerprint: Fingerprint::from_bytes(row.try_get("fingerprint")?),
                    showing: row.json("showing")?,
                })
            })
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }
}
