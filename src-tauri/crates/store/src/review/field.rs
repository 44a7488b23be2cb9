//! Rows of `fields`, with the verdict that stands on each.

use readback_review::{Asked, ReviewField, Verdict, judge_answer};
use readback_types::{Answer, ModelKind};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use crate::column::Columns;

/// What [`field_from`] reads, from `reviewed_fields f` and its `readings r`.
pub(super) const FIELD_COLUMNS: &str = "f.id, f.reading, f.name, f.review_key, f.doubt, f.spec, f.judged, f.verdict,
    (SELECT iif(source = r.source, spans, '[]') FROM reviews WHERE review_key = f.review_key
        ORDER BY id DESC LIMIT 1) AS verdict_spans,
    r.kind, r.error IS NOT NULL AS unreadable";
pub(super) const FIELD_TABLES: &str = "readings r JOIN reviewed_fields f ON f.reading = r.id";

/// Reads `kind` and `spec`.
pub(super) fn asked_from(row: &SqliteRow) -> sqlx::Result<Asked> {
    Ok(match row.named("kind")? {
        ModelKind::Classifier => Asked::Question(row.json("spec")?),
        _ => Asked::Field(row.json("spec")?),
    })
}

pub(super) fn field_from(row: &SqliteRow) -> sqlx::Result<ReviewField> {
    let ask = asked_from(row)?;
    let judged = match &ask {
        Asked::Question(question) => judge_answer(question, row.json::<Option<Answer>>("judged")?.as_ref()),
        Asked::Field(_) => row.json("judged")?,
    };
    let ids = (row.named("id")?, row.named("reading")?, row.try_get("review_key")?);
    let field =
        ReviewField::new(ids, (row.try_get("name")?, ask), judged, row.named("doubt")?, row.try_get("unreadable")?);
    Ok(match row.try_get::<Option<&str>, _>("verdict")? {
        Some(_) => field.decided(Verdict { value: row.json("verdict")?, spans: row.json("verdict_spans")? }),
        None => field,
    })
}
