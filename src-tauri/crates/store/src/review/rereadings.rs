//! The layouts of the readings that may be read again, and the fields that were.

use readback_review::Doubt;
use readback_review::learning::LessonChange;
use readback_types::lesson::{Fingerprint, LessonId};
use readback_types::{FieldId, FieldSpec, JudgedField, ReadingId, Result, RunId, SourceId};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use super::lessons::version;
use crate::column::{Columns, storage_error, to_json, to_name};
use crate::{Durability, Store};

/// A field with no review that is open or absent, or has a learned value.
pub struct Unreviewed {
    pub field: FieldId,
    pub name: String,
    pub reading: ReadingId,
    pub fingerprint: Fingerprint,
    pub is_open: bool,
    pub is_absent: bool,
    pub learned_from: Option<LessonId>,
}

pub struct Rereading {
    pub field: FieldId,
    pub judged: JudgedField,
    pub doubt: Option<Doubt>,
    /// The new lesson that it was read again for.
    pub cause: Option<LessonId>,
}

/// A field of a run as it stands since it was read again.
pub struct ReadAgain {
    pub source: SourceId,
    pub name: String,
    pub spec: FieldSpec,
    pub judged: JudgedField,
}

fn fingerprint_from(row: &SqliteRow) -> sqlx::Result<Fingerprint> {
    Ok(Fingerprint::from_bytes(row.try_get("fingerprint")?))
}

impl Store {
    /// Has the readings sorted in which a field with one of these names is absent.
    pub async fn note_absences(&self, names: &[&str]) -> Result<()> {
        let insert = "INSERT OR IGNORE INTO reading_layouts (reading)
            SELECT reading FROM fields WHERE status = 'absent' AND name IN (SELECT value FROM json_each(?))";
        self.change(sqlx::query(insert).bind(to_json(&names))).await.map(drop)
    }

    /// The oldest readings with no fingerprint yet, each with the first `head` characters of its text.
    pub async fn unsorted_readings(&self, head: usize, limit: u32) -> Result<Vec<(ReadingId, String)>> {
        let select = "SELECT reading, ifnull((SELECT substr(text, 1, ?1) FROM sources WHERE id = source), '') AS head
            FROM (SELECT reading, source FROM reading_layouts LEFT JOIN readings ON id = reading
                  WHERE is_first IS NULL ORDER BY run, call LIMIT ?2)";
        let select = sqlx::query(select).bind(head as i64).bind(limit);
        let select = select.try_map(|row: SqliteRow| Ok((row.named("reading")?, row.try_get("head")?)));
        select.fetch_all(self.reader().await).await.map_err(storage_error)
    }

    /// Of the first reading of each layout, the newest first.
    pub async fn known_layouts(&self, limit: u32) -> Result<Vec<Fingerprint>> {
        let select = "SELECT fingerprint FROM reading_layouts WHERE is_first = 1 ORDER BY reading DESC LIMIT ?";
        let select = sqlx::query(select).bind(limit).try_map(|row: SqliteRow| fingerprint_from(&row));
        select.fetch_all(self.reader().await).await.map_err(storage_error)
    }

    /// Each with whether it is the first of its layout.
    pub async fn save_layouts(&self, sorted: &[(ReadingId, Fingerprint, bool)]) -> Result<()> {
        let update =
            "UPDATE reading_layouts SET fingerprint = ?2, is_first = ?3 WHERE reading = ?1 AND is_first IS NULL";
        let mut transaction = self.begin(Durability::Process).await?;
        for (reading, fingerprint, is_first) in sorted {
            let update = sqlx::query(update).bind(reading.as_str()).bind(fingerprint.to_bytes()).bind(is_first);
            update.execute(&mut *transaction).await.map_err(storage_error)?;
        }
        transaction.commit().await.map_err(storage_error)
    }

    /// The oldest first.
    pub async fn lesson_changes(&self) -> Result<Vec<LessonChange>> {
        let select = "SELECT id, lesson, name, fingerprint, is_new, is_contrary,
                EXISTS (SELECT 1 FROM lessons WHERE lessons.id = lesson AND showing ->> 'was_missed') AS was_missed
            FROM lesson_changes ORDER BY id";
        sqlx::query(select)
            .try_map(|row: SqliteRow| {
                Ok(LessonChange {
                    id: row.try_get("id")?,
                    lesson: row.try_get("lesson")?,
                    name: row.try_get("name")?,
                    fingerprint: fingerprint_from(&row)?,
                    is_new: row.try_get("is_new")?,
                    is_contrary: row.try_get("is_contrary")?,
                    was_missed: row.try_get("was_missed")?,
                })
            })
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }

    pub async fn delete_lesson_changes(&self, up_to: i64) -> Result<()> {
        self.change(sqlx::query("DELETE FROM lesson_changes WHERE id <= ?").bind(up_to)).await.map(drop)
    }

    /// Those with one of these names, in the queue's order. A person's own question about a value is left to them,
    /// and what has left its collection's table must not come back to the queue.
    pub async fn unreviewed_fields(
        &self,
        names: &[&str],
        with_learned: bool,
        with_absent: bool,
    ) -> Result<Vec<Unreviewed>> {
        let select = "SELECT f.id, f.name, f.reading, fingerprint, doubt IS NOT NULL AS is_open,
                status = 'absent' AS is_absent, judged ->> '$.learned.lesson' AS learned_from
            FROM reading_layouts l CROSS JOIN readings r ON r.id = l.reading CROSS JOIN reviewed_fields f ON f.reading = r.id
            WHERE f.name IN (SELECT value FROM json_each(?1)) AND kind = 'extractor' AND r.error IS NULL
                AND ifnull(doubt NOT IN ('spot_check', 'reviewed_before'),
                    ?2 AND status != 'uncertain' AND learned_from IS NOT NULL OR ?3 AND status = 'absent')
                AND spec ->> 'type' != 'table' AND fingerprint IS NOT NULL AND verdict IS NULL
                AND (r.session NOT IN (SELECT id FROM collections) OR EXISTS (SELECT 1 FROM collection_cells WHERE field = f.id))
            ORDER BY r.run, r.call";
        sqlx::query(select)
            .bind(to_json(&names))
            .bind(with_learned)
            .bind(with_absent)
            .try_map(|row: SqliteRow| {
                Ok(Unreviewed {
                    field: row.named("id")?,
                    name: row.try_get("name")?,
                    reading: row.named("reading")?,
                    fingerprint: fingerprint_from(&row)?,
                    is_open: row.try_get("is_open")?,
                    is_absent: row.try_get("is_absent")?,
                    learned_from: row.try_get("learned_from")?,
                })
            })
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }

    /// The threshold that a reading's call named, and what the reader first said for each field that was read again.
    pub async fn first_reading(&self, reading: &ReadingId) -> Result<(Option<f64>, Vec<(FieldId, JudgedField)>)> {
        let select = "SELECT CAST(arguments ->> 'threshold' AS REAL) AS threshold,
                (SELECT json_group_array(json_array(field, json(original))) FROM fields JOIN rereadings ON field = fields.id
                 WHERE reading = r.id) AS originals
            FROM readings r JOIN calls ON calls.run = r.run AND calls.id = r.call WHERE r.id = ?";
        let select = sqlx::query(select).bind(reading.as_str());
        let select = select.try_map(|row: SqliteRow| Ok((row.try_get("threshold")?, row.json("originals")?)));
        select.fetch_optional(self.reader().await).await.map(Option::unwrap_or_default).map_err(storage_error)
    }

    /// Leaves a field that was reviewed or withdrawn meanwhile. Saves nothing, and gives false, if the lessons have
    /// changed since `lessons_version`.
    pub async fn save_rereadings(&self, rereadings: &[Rereading], lessons_version: i64) -> Result<bool> {
        let note = "INSERT INTO rereadings (field, original, settled_by)
            SELECT id, judged, CASE WHEN ?2 IS NOT NULL THEN NULL
                WHEN doubt IS NOT NULL OR status = 'absent' AND judged ->> 'learned' IS NULL THEN ?3
                ELSE (SELECT settled_by FROM rereadings WHERE field = id) END
            FROM reviewed_fields WHERE id = ?1 AND verdict IS NULL AND id NOT IN (SELECT field FROM withdrawals)
            ON CONFLICT (field) DO UPDATE SET settled_by = excluded.settled_by";
        let update =
            "UPDATE fields SET doubt = ?2, guess = ?3, status = ?4, confidence = ?5, judged = ?6 WHERE id = ?1";
        let mut transaction = self.begin(Durability::Process).await?;
        if version(&mut *transaction).await? != lessons_version {
            return Ok(false);
        }
        for Rereading { field, judged, doubt, cause } in rereadings {
            let of_field =
                |statement: &'static str| sqlx::query(statement).bind(field.as_str()).bind(doubt.as_ref().map(to_name));
            if of_field(note).bind(*cause).execute(&mut *transaction).await.map_err(storage_error)?.rows_affected() > 0
            {
                let update = of_field(update).bind(to_json(&judged.guess)).bind(to_name(&judged.status));
                let update = update.bind(judged.confidence).bind(to_json(judged));
                update.execute(&mut *transaction).await.map_err(storage_error)?;
            }
        }
        transaction.commit().await.map(|()| true).map_err(storage_error)
    }

    /// The fields that the reviews of these fields took out of the queue, each question once, with the lesson that did it.
    pub async fn settled_by(&self, reviewed: &[FieldId]) -> Result<Vec<(FieldId, LessonId)>> {
        let select = "SELECT min(f.id) AS id, settled_by FROM fields own JOIN lessons USING (review_key)
            JOIN rereadings ON settled_by = lessons.id JOIN reviewed_fields f ON f.id = rereadings.field
            WHERE own.id IN (SELECT value FROM json_each(?)) AND f.verdict IS NULL GROUP BY f.review_key";
        let select = sqlx::query(select).bind(to_json(&reviewed));
        let select = select.try_map(|row: SqliteRow| Ok((row.named("id")?, row.try_get("settled_by")?)));
        select.fetch_all(self.reader().await).await.map_err(storage_error)
    }

    /// In this run, the one that it replays and their other replays. The oldest first.
    pub async fn read_again_in_family(&self, run: &RunId) -> Result<Vec<ReadAgain>> {
        let select = "SELECT r.source, f.name, spec, judged
            FROM runs JOIN readings r ON r.run = runs.id JOIN fields f ON f.reading = r.id JOIN rereadings ON field = f.id
            WHERE root = (SELECT root FROM runs WHERE id = ?) ORDER BY runs.id";
        sqlx::query(select)
            .bind(run.as_str())
            .try_map(|row: SqliteRow| {
                let (source, name) = (row.named("source")?, row.try_get("name")?);
                Ok(ReadAgain { source, name, spec: row.json("spec")?, judged: row.json("judged")? })
            })
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }
}
