//! What a person typed or selected, read as a field's value or a question's answer.

use std::borrow::Cow;

use readback_types::{Error, ErrorCode, FieldSpec, Fields, Question, ReferenceDate, Result, Span, ellipsize};
use serde_json::{Map, Value};

use crate::{Asked, ReviewField, ReviewedReading, Verdict};

/// The reader's parser. It takes the words, their field, the text around them, the reference date and the locale.
type ParseValue = fn(&str, &FieldSpec, &str, ReferenceDate, Option<&str>) -> Result<Value>;

/// The longest correction, in characters.
const MAX_CORRECTION: usize = 20_000;
const LABELS_LISTED: usize = 12;
/// How much of a source counts on each side of a correction's words, in bytes.
const CONTEXT_BYTES: usize = 16_000;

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
            let is_named = |meaning: &Value| meaning.as_str().is_some_and(|name| name.to_lowercase() == lowercase);
            let level = level.or_else(|| criteria.iter().position(is_named));
            (level.map(Value::from), format!("a level from 0 to {}, or its name", criteria.len().saturating_sub(1)))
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

/// A whole table, as a JSON array of rows. A cell that is left out is empty.
fn parse_rows(text: &str, columns: &Fields, document: &ReviewedReading, parse_value: ParseValue) -> Result<Value> {
    let names = Value::from_iter(columns.keys().map(|name| (name.clone(), "…")));
    let advice =
        || Error::invalid(format!("A table is written as JSON rows, like [{names}]. Or correct one cell by its id."));
    let rows: Vec<Map<String, Value>> = serde_json::from_str(text).map_err(|_| advice())?;
    if rows.is_empty() || rows.iter().flat_map(Map::keys).any(|name| !columns.contains_key(name)) {
        return Err(advice());
    }
    let parse_row = |(index, row): (usize, &Map<String, Value>)| {
        let cell = |(name, spec): (&String, _)| {
            // A number in JSON is written alike under every locale.
            let (words, locale) = match row.get(name).unwrap_or(&Value::Null) {
                Value::Null => return Ok((name.clone(), Value::Null)),
                Value::String(words) => (words.clone(), document.locale.as_deref()),
                other => (other.to_string(), None),
            };
            let value = parse_value(&words, spec, "", document.reference_date_or_today(), locale);
            Ok((name.clone(), value.map_err(|error| error.during(format_args!("Row {}, \"{name}\"", index + 1)))?))
        };
        columns.iter().map(cell).collect::<Result<Value>>()
    };
    rows.iter().enumerate().map(parse_row).collect()
}

/// Where a typed value stands in the source: at the reader's candidate for it, else at the one place with those words.
fn locate(value: &Value, typed: &str, field: &ReviewField, source: &str) -> Vec<Span> {
    let seen_by_reader = Verdict { value: value.clone(), spans: Vec::new() }.spans_in(&field.judged);
    if !seen_by_reader.is_empty() {
        return seen_by_reader;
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

/// What gives the words at byte `place` their meaning: the text around them, and the head, which has a mail's date.
/// A correction is checked at each keystroke, and to find every number in a long source takes seconds.
fn context(source: &str, place: usize) -> Cow<'_, str> {
    let [head, start, end] = [CONTEXT_BYTES, place.saturating_sub(CONTEXT_BYTES), place + CONTEXT_BYTES]
        .map(|byte| source.floor_char_boundary(byte));
    if start <= head { source[..end].into() } else { format!("{}\n\n{}", &source[..head], &source[start..end]).into() }
}

pub fn correction(
    text: &str,
    selected: Vec<Span>,
    field: &ReviewField,
    document: &ReviewedReading,
    source: &str,
    parse_value: ParseValue,
) -> Result<Verdict> {
    if text.trim().is_empty() {
        return Err(Error::invalid("A correction needs a value. If the source gives none, mark the field absent."));
    }
    if text.chars().nth(MAX_CORRECTION).is_some() {
        return Err(Error::new(ErrorCode::Limit, format!("A correction holds at most {MAX_CORRECTION} characters.")));
    }
    if let Some(columns) = field.columns() {
        return Ok(Verdict { value: parse_rows(text, columns, document, parse_value)?, spans: Vec::new() });
    }
    let spec = match &field.ask {
        Asked::Question(question) => return Ok(Verdict { value: parse_answer(text, question)?, spans: Vec::new() }),
        Asked::Field(spec) => spec,
    };
    if selected.iter().any(|span| span.to_bytes(source).is_none()) {
        return Err(Error::invalid("The selected words lie outside the source."));
    }
    // A file with no text has a note for a source, which is no evidence of anything.
    let source = if document.error.is_some() { "" } else { source };
    let day = document.reference_date_or_today();
    let start_of = |spans: &[Span]| Some(spans.first()?.to_bytes(source)?.start);
    let place = start_of(&selected).or_else(|| memchr::memmem::find(source.as_bytes(), text.trim().as_bytes()));
    let context = context(source, place.or_else(|| start_of(&field.spans)).unwrap_or(0));
    let value = field.completed(parse_value(text, spec, &context, day, document.locale.as_deref())?);
    let is_selected = !selected.is_empty() && !source.is_empty();
    Ok(Verdict { spans: if is_selected { selected } else { locate(&value, text.trim(), field, source) }, value })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_context_in_a_long_source_is_its_head_and_the_text_around_the_words() {
        let filler = "🧾 nothing\n".repeat(100_000);
        let source = format!("Date: 1 May 2026\n{filler}Total 1.234,50{filler}");
        let near = context(&source, source.find("1.234,50").unwrap());
        assert!(near.starts_with("Date: 1 May 2026") && near.contains("Total 1.234,50"));
        assert!(near.len() < 4 * CONTEXT_BYTES);
        assert_eq!(context("Total 5", 6), "Total 5");
    }
}
