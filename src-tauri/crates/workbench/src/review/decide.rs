//! A person's decisions about fields, checked and saved.

use std::sync::Arc;

use chrono::Local;
use readback_store::Verdict;
use readback_store::review::{Asked, Document, Review, ReviewField, ReviewKind, same_value};
use readback_types::{Error, ErrorCode, FieldId, Question, ReferenceDate, Result, Span, ellipsize};
use serde::Deserialize;
use serde_json::Value;
use ts_rs::TS;

use super::ReviewDocument;
use crate::workbench::blocking;
use crate::{Topic, Workbench};

/// The longest correction, in characters.
const MAX_CORRECTION: usize = 20_000;
const LABELS_LISTED: usize = 12;

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ReviewAction {
    /// The reader's guess is right.
    Accept,
    /// One of the reader's other candidates is right.
    Pick { index: usize },
    /// `text` is read as the field's type. `spans` are the words that it was selected from.
    Correct { text: String, spans: Vec<Span> },
    /// The source does not say.
    Reject,
}

fn acceptance(field: &ReviewField) -> Review {
    let verdict = Verdict { value: field.judged.guess.clone(), spans: field.judged.spans.clone() };
    Review { field: field.id.clone(), kind: ReviewKind::Accept, verdict }
}

/// A label, a level or a boolean.
fn parse_answer(text: &str, question: &Question) -> Result<Value> {
    let (text, lowercase) = (text.trim(), text.trim().to_lowercase());
    let (answer, choices) = match question {
        Question::Choice { criteria, .. } => {
            let exact = criteria.get_key_value(text).map(|(label, _)| label);
            let label = exact.or_else(|| criteria.keys().find(|label| label.to_lowercase() == lowercase));
            let listed = Vec::from_iter(criteria.keys().take(LABELS_LISTED).map(String::as_str)).join(", ");
            let more = if criteria.len() > LABELS_LISTED { ", …" } else { "" };
            (label.cloned().map(Value::from), format!("one of {listed}{more}"))
        }
        Question::Score { criteria, .. } => {
            let level = text.parse::<usize>().ok().filter(|level| *level < criteria.len());
            (level.map(Value::from), format!("a level from 0 to {}", criteria.len().saturating_sub(1)))
        }
        Question::Bool { .. } => {
            let yes = [("yes", true), ("true", true), ("no", false), ("false", false)];
            (yes.iter().find(|(word, _)| *word == lowercase).map(|(_, yes)| Value::from(*yes)), "yes or no".into())
        }
    };
    answer.ok_or_else(|| {
        Error::invalid(format!("\"{}\" does not answer this question. Give {choices}.", ellipsize(text, 60)))
    })
}

/// Where a typed value stands in the source: at the reader's candidate for it, else at the one place with those words.
fn locate(value: &Value, typed: &str, field: &ReviewField, source: &str) -> Vec<Span> {
    if same_value(value, &field.judged.guess) {
        return field.judged.spans.clone();
    }
    let candidate = field.judged.candidates.iter().find(|candidate| same_value(&candidate.value, value));
    if let Some(span) = candidate.and_then(|candidate| candidate.span) {
        return vec![span];
    }
    let continues = |neighbours: &mut dyn Iterator<Item = char>| match neighbours.next() {
        Some('.' | ',') => neighbours.next().is_some_and(|beyond| beyond.is_ascii_digit()),
        next => next.is_some_and(|next| next.is_ascii_alphanumeric()),
    };
    let places = memchr::memmem::find_iter(source.as_bytes(), typed).map(|start| start..start + typed.len());
    let mut whole = places.filter(|place| {
        !continues(&mut source[..place.start].chars().rev()) && !continues(&mut source[place.end..].chars())
    });
    match (whole.next(), whole.next()) {
        (Some(only), None) => vec![Span::from_bytes(source, only)],
        _ => Vec::new(),
    }
}

fn correction(
    text: &str,
    selected: Vec<Span>,
    field: &ReviewField,
    document: &Document,
    source: &str,
) -> Result<Verdict> {
    let spec = match &field.ask {
        Asked::Question(question) => return Ok(Verdict { value: parse_answer(text, question)?, spans: Vec::new() }),
        Asked::Field(spec) => spec,
    };
    if selected.iter().any(|span| span.to_bytes(source).is_none()) {
        return Err(Error::invalid("The selected words lie outside the source."));
    }
    // A file with no text has a note for a source, which is no evidence of anything.
    let source = if document.error.is_some() { "" } else { source };
    let day = document.reference_date.unwrap_or_else(|| ReferenceDate::Today(Local::now().date_naive()));
    let value = readback_reader::parse_value(text, spec, source, day, document.locale.as_deref())?;
    let is_selected = !selected.is_empty() && !source.is_empty();
    Ok(Verdict { spans: if is_selected { selected } else { locate(&value, text.trim(), field, source) }, value })
}

impl Workbench {
    async fn field(&self, id: FieldId) -> Result<ReviewField> {
        Ok(self.store.fields(&[id]).await?.remove(0))
    }

    async fn read_correction(&self, field: ReviewField, text: String, selected: Vec<Span>) -> Result<Verdict> {
        if text.trim().is_empty() {
            return Err(Error::invalid("A correction needs a value. If the source gives none, mark the field absent."));
        }
        if text.chars().nth(MAX_CORRECTION).is_some() {
            return Err(Error::new(
                ErrorCode::Limit,
                format!("A correction holds at most {MAX_CORRECTION} characters."),
            ));
        }
        let document = self.store.document(&field.reading).await?;
        let source: Arc<String> = self.store.source(document.source).await?.0.text;
        blocking(move || correction(&text, selected, &field, &document, &source)).await
    }

    /// The value that `text` would be saved as.
    pub async fn check_correction(&self, field: FieldId, text: String) -> Result<Value> {
        Ok(self.read_correction(self.field(field).await?, text, Vec::new()).await?.value)
    }

    /// Gives the field's document as it stands once the review is on the disk.
    pub async fn review_field(&self, field: FieldId, action: ReviewAction) -> Result<ReviewDocument> {
        let field = self.field(field).await?;
        let review = |kind, verdict| Review { field: field.id.clone(), kind, verdict };
        let review = match action {
            ReviewAction::Accept if field.has_guess() => acceptance(&field),
            ReviewAction::Accept => {
                let message = format!("\"{}\" has no guess to accept. Correct it, or mark it absent.", field.name);
                return Err(Error::new(ErrorCode::Conflict, message));
            }
            ReviewAction::Pick { index } => {
                let picked =
                    field.judged.candidates.get(index).ok_or_else(|| Error::invalid("There is no such candidate."))?;
                review(ReviewKind::Correct, Verdict { value: picked.value.clone(), spans: Vec::from_iter(picked.span) })
            }
            ReviewAction::Correct { text, spans } => {
                review(ReviewKind::Correct, self.read_correction(field.clone(), text, spans).await?)
            }
            ReviewAction::Reject if matches!(field.ask, Asked::Question(_)) => {
                return Err(Error::invalid("An answer cannot be absent. Correct it to the right one."));
            }
            ReviewAction::Reject => review(ReviewKind::Reject, Verdict { value: Value::Null, spans: Vec::new() }),
        };
        self.store.save_review(&review).await?;
        self.events.changed(Topic::Reviews);
        self.review_document(field.reading).await
    }

    /// Accepts those of `fields` that have a guess and no review, and names them.
    pub async fn accept_fields(&self, fields: Vec<FieldId>) -> Result<Vec<FieldId>> {
        let fields = self.store.fields(&fields).await?;
        let reviews = fields.iter().filter(|field| field.has_guess()).map(acceptance).collect();
        self.store.save_first_reviews(reviews).await.inspect(|_| self.events.changed(Topic::Reviews))
    }

    /// Each field goes back to the review before its last, or to none.
    pub async fn undo_reviews(&self, fields: Vec<FieldId>) -> Result<()> {
        self.store.fields(&fields).await?;
        self.store.undo_reviews(&fields).await.inspect(|()| self.events.changed(Topic::Reviews))
    }
}
