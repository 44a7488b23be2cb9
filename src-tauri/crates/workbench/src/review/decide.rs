//! A person's decisions about fields, checked and saved.

use readback_reader::parse_value;
use readback_review::{Asked, Manner, Review, ReviewField, ReviewKind, Verdict, correction, same_value};
use readback_types::{Error, ErrorCode, FieldId, Result, Span};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::{ReviewDocument, TableAction};
use crate::Workbench;
use crate::workbench::blocking;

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

/// What a correction would be saved as.
#[derive(Clone, Debug, Serialize, TS)]
pub struct CorrectionPreview {
    pub value: Value,
    pub text: String,
}

fn acceptance(field: &ReviewField, manner: Manner) -> Review {
    let verdict = Verdict { value: field.judged.guess.clone(), spans: field.judged.spans.clone() };
    Review { field: field.id.clone(), kind: ReviewKind::Accept, manner, verdict }
}

impl Workbench {
    async fn field(&self, id: FieldId) -> Result<ReviewField> {
        Ok(self.store.fields(&[id]).await?.remove(0))
    }

    async fn read_correction(&self, field: ReviewField, text: String, selected: Vec<Span>) -> Result<Verdict> {
        let document = self.store.document(&field.reading).await?;
        let source = self.store.source_text(document.source).await?;
        let mut verdict =
            blocking(move || correction(&text, selected, &field, &document, &source, parse_value)).await?;
        if let Some(currency) = self.settings.preferences().ok().and_then(|preferences| preferences.currency) {
            readback_types::default_currency(&mut verdict.value, &currency);
        }
        Ok(verdict)
    }

    pub async fn check_correction(&self, field: FieldId, text: String, spans: Vec<Span>) -> Result<CorrectionPreview> {
        let field = self.field(field).await?;
        let value = self.read_correction(field.clone(), text, spans).await?.value;
        Ok(CorrectionPreview { text: field.ask.describe(&value), value })
    }

    /// Gives the field's document as it stands once the review is on the disk.
    pub async fn review_field(&self, field: FieldId, action: ReviewAction) -> Result<ReviewDocument> {
        let field = self.field(field).await?;
        let review = |kind, verdict| Review { field: field.id.clone(), kind, manner: Manner::Single, verdict };
        let review = match action {
            ReviewAction::Accept if field.columns().is_some() => {
                self.edit_table(field.id.clone(), TableAction::Confirm).await?;
                return self.review_document(field.reading).await;
            }
            ReviewAction::Accept if field.has_guess() => acceptance(&field, Manner::Single),
            ReviewAction::Accept => {
                let message = format!("\"{}\" has no guess to accept. Correct it, or mark it absent.", field.name);
                return Err(Error::new(ErrorCode::Conflict, message));
            }
            ReviewAction::Pick { index } => review(ReviewKind::Correct, Verdict::picked(&field.judged, index)?),
            ReviewAction::Correct { text, spans } => {
                review(ReviewKind::Correct, self.read_correction(field.clone(), text, spans).await?)
            }
            ReviewAction::Reject if matches!(field.ask, Asked::Question(_)) => {
                return Err(Error::invalid("An answer cannot be absent. Correct it to the right one."));
            }
            ReviewAction::Reject => review(ReviewKind::Reject, Verdict { value: Value::Null, spans: Vec::new() }),
        };
        self.store.save_review(&review).await?;
        // First, so that it does not wait behind the queries that the event sets off.
        let document = self.review_document(field.reading).await;
        self.reviews_changed().await;
        document
    }

    /// Accepts those of `fields` that have a guess and no review, and names them.
    pub async fn accept_fields(&self, fields: Vec<FieldId>, manner: Manner) -> Result<Vec<FieldId>> {
        let fields = self.store.fields(&fields).await?;
        let reviews =
            fields.iter().filter(|field| field.can_pass_unopened()).map(|field| acceptance(field, manner)).collect();
        let accepted = self.store.save_first_reviews(reviews).await?;
        self.reviews_changed().await;
        Ok(accepted)
    }

    /// Refuses if a lesson has changed the guess of one of these fields since it was shown with this one.
    pub async fn check_shown(&self, shown: Vec<(FieldId, Value)>) -> Result<()> {
        let fields = self.store.fields(&Vec::from_iter(shown.iter().map(|(id, _)| id.clone()))).await?;
        let was_shown = |field: &&ReviewField| {
            field.judged.table.is_some()
                || shown.iter().any(|(id, guess)| *id == field.id && same_value(guess, &field.judged.guess))
        };
        fields.iter().find(|field| !was_shown(field)).map_or(Ok(()), |field| {
            Err(Error::new(
                ErrorCode::Conflict,
                format!("A review has just changed the guess for \"{}\". Look at it again.", field.name),
            ))
        })
    }

    /// Each field goes back to the review before its last, or to none.
    pub async fn undo_reviews(&self, fields: Vec<FieldId>) -> Result<()> {
        self.store.fields(&fields).await?;
        self.store.undo_reviews(&fields).await?;
        self.reviews_changed().await;
        Ok(())
    }
}
