//! The on-device reader's check of a chat model. It overrules nothing: where it is sure of another answer, a person
//! decides.

use std::ops::Range;

use readback_types::{
    Answer, Candidate, DEFAULT_THRESHOLD, Extraction, FieldStatus, JudgedField, Question, Reason, Span,
};

use crate::proposal::Proposals;
use crate::score::{is_equivalent, option_chosen, verdict};

/// The confidence of a chat model's answer that stands, and of one that is in dispute.
pub const UNDISPUTED: f64 = 0.9;
pub const DISPUTED: f64 = 0.6;

/// The stretch of `text` that the quotes for each field lie in.
pub fn quoted_spans(text: &str, proposals: &Proposals) -> Vec<Option<Span>> {
    let around = |a: Range<usize>, b: Range<usize>| a.start.min(b.start)..a.end.max(b.end);
    (proposals.fields.iter())
        .map(|field| field.picks.iter().filter_map(|pick| pick.range.clone()).reduce(around))
        .map(|range| Some(Span::from_bytes(text, range?)))
        .collect()
}

/// Withholds the fields in dispute, whatever the threshold.
pub fn check_fields(extraction: &mut Extraction, quoted: &[Option<Span>], on_device: Extraction) {
    for ((field, quoted), own) in extraction.fields.values_mut().zip(quoted).zip(on_device.fields.into_values()) {
        check_field(field, *quoted, own);
    }
}

fn check_field(field: &mut JudgedField, quoted: Option<Span>, own: JudgedField) {
    // A table has been held against the on-device reader's already.
    if field.table.is_some() || own.table.is_some() || is_equivalent(&own.guess, &field.guess) {
        return;
    }
    // The caller's threshold is left out of this, or a stricter one would let more by.
    let is_sure = own.confidence.is_some_and(|confidence| confidence >= DEFAULT_THRESHOLD)
        && !own.guess.is_null()
        && own.reason.or(own.further_doubt).is_none();
    if field.guess.is_null() {
        if is_sure && field.status != FieldStatus::Rejected {
            *field = own;
            dispute(field);
        }
        return;
    }
    // Words that do not state the value are no evidence for it.
    let is_quoted = |span: &Span| quoted.is_some_and(|quoted| quoted.0 < span.1 && span.0 < quoted.1);
    if is_sure || !field.spans.iter().all(is_quoted) {
        dispute(field);
    }
    if !own.guess.is_null() {
        field.candidates.retain(|candidate| !is_equivalent(&candidate.value, &own.guess));
        let span = Span::around(&own.spans);
        field.candidates.insert(0, Candidate { value: own.guess, span, confidence: own.confidence });
    }
}

fn dispute(field: &mut JudgedField) {
    (field.status, field.confidence) = (FieldStatus::Uncertain, Some(DISPUTED));
    field.further_doubt = field.further_doubt.or(field.reason.is_none().then_some(Reason::Conflict));
}

/// Whether the on-device classifier is sure of another option than the chat model's.
pub fn disputes(own: &Answer, question: &Question, option: usize) -> bool {
    let (answer, probability) = verdict(own);
    probability >= DEFAULT_THRESHOLD && option_chosen(question, &answer) != Some(option)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn found(guess: Value, confidence: f64) -> JudgedField {
        let (status, spans) = (FieldStatus::Accepted, vec![Span(6, 8)]);
        JudgedField { status, guess, confidence: Some(confidence), spans, ..JudgedField::default() }
    }

    #[test]
    fn only_a_sure_and_undoubted_rival_withholds_a_quoted_value() {
        let is_accepted = |quoted: Span, own: JudgedField| {
            let mut field = found(json!(42), UNDISPUTED);
            check_field(&mut field, Some(quoted), own);
            field.status == FieldStatus::Accepted
        };
        let (quote, other_words) = (Span(0, 8), Span(0, 5));
        assert!(is_accepted(quote, JudgedField::default()));
        assert!(is_accepted(quote, found(json!(7), 0.7)));
        assert!(is_accepted(quote, JudgedField { reason: Some(Reason::Conflict), ..found(json!(7), 0.97) }));
        assert!(!is_accepted(quote, JudgedField { status: FieldStatus::Uncertain, ..found(json!(7), 0.85) }));
        assert!(!is_accepted(other_words, JudgedField::default()));
        assert!(is_accepted(other_words, found(json!(42), 0.3)));
    }
}
