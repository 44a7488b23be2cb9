//! Readings as rows: the typed values first, and then what stands behind each.

use indexmap::IndexMap;
use readback_types::{FieldId, FieldType, ReferenceDate, SourceId, Span, ellipsize};
use serde_json::{Map, Value, json};

use super::sheet::{Cell, Sheet};
use crate::{Asked, FieldState, ResultRow, ReviewField, ReviewedReading};

/// The longest quote, in characters.
const QUOTE_LENGTH: usize = 2000;
const EVIDENCE_COLUMNS: [&str; 5] = ["status", "confidence", "quote", "start_code_point", "end_code_point"];

pub struct ExportRow {
    id: String,
    source: SourceId,
    error: Option<String>,
    fields: IndexMap<String, ExportField>,
    /// What makes its line of JSON an example for `eval`.
    example: Map<String, Value>,
}

struct ExportField {
    id: FieldId,
    kind: Option<FieldType>,
    value: Value,
    state: FieldState,
    /// The reader's, in its own guess.
    confidence: Option<f64>,
    quote: Option<String>,
    span: Option<Span>,
}

impl ExportField {
    fn new(field: ReviewField, text: &str) -> (String, Self) {
        // The words of a guess would give the guess away as well as its value.
        let spans = if field.value.is_null() { &[][..] } else { &field.spans };
        let words: Vec<_> = spans.iter().filter_map(|span| span.slice(text)).collect();
        let exported = Self {
            kind: if let Asked::Field(spec) = &field.ask { Some(spec.kind) } else { None },
            quote: (!words.is_empty()).then(|| ellipsize(&words.join(" … "), QUOTE_LENGTH).into()),
            span: Span::around(spans),
            confidence: field.judged.confidence.filter(|_| field.state != FieldState::Corrected),
            id: field.id,
            value: field.value,
            state: field.state,
        };
        (field.name, exported)
    }

    /// The value, and a currency if it has one.
    fn cells(&self) -> [Cell; 2] {
        match (self.kind, &self.value) {
            (Some(FieldType::Money), value) => [(&value["amount"]).into(), (&value["currency"]).into()],
            (Some(FieldType::Date), Value::String(day)) => [Cell::Date(day.clone()), Cell::Empty],
            (_, value) => [value.into(), Cell::Empty],
        }
    }

    /// In the order of [`EVIDENCE_COLUMNS`].
    fn evidence(&self) -> [Cell; 5] {
        let (start, end) = self.span.map(|Span(start, end)| (start, end)).unzip();
        [json!(self.state), json!(self.confidence), json!(self.quote), json!(start), json!(end)]
            .map(|value| (&value).into())
    }
}

impl ExportRow {
    /// `text` is that of its source, which only a field with spans needs.
    pub fn new(row: ResultRow, text: &str) -> Self {
        Self {
            id: row.label.unwrap_or_else(|| row.source.to_string()),
            source: row.source,
            error: row.error,
            fields: row.fields.into_iter().map(|field| ExportField::new(field, text)).collect(),
            example: Map::new(),
        }
    }

    /// A row that `eval` can also score a reader on: only what a person reviewed is expected.
    pub fn example(reading: ReviewedReading, text: &str) -> Self {
        let ReviewedReading { fields, locale, reference_date, error, .. } = &reading;
        let mut example = Map::new();
        // No reader can be expected to find what was entered by hand for a file with no text.
        let reviewed: Vec<_> = fields.iter().filter(|field| field.is_reviewed() && error.is_none()).collect();
        if let [only @ ReviewField { ask: Asked::Question(_), .. }] = reviewed[..] {
            example.insert("label".into(), only.value.clone());
        } else {
            example
                .insert("expected".into(), reviewed.iter().map(|field| (&field.name, field.value.clone())).collect());
        }
        let day = match reference_date {
            Some(ReferenceDate::Given(day)) => Some(*day),
            _ => reviewed.iter().find_map(|field| field.judged.reference_date),
        };
        example.extend(day.map(|day| ("referenceDate".into(), json!(day))));
        example.extend(locale.as_ref().map(|locale| ("locale".into(), json!(locale))));
        example.insert("text".into(), text.into());
        Self { example, ..Self::new(reading.into(), text) }
    }
}

/// Every field's name, and whether it holds money.
fn field_names(rows: &[ExportRow]) -> IndexMap<&str, bool> {
    let mut names = IndexMap::new();
    for (name, field) in rows.iter().flat_map(|row| &row.fields) {
        *names.entry(name.as_str()).or_default() |= field.kind == Some(FieldType::Money);
    }
    names
}

/// A name of ours gives way to a user's field, behind underscores.
fn own(name: &str, fields: &IndexMap<&str, bool>) -> String {
    if fields.contains_key(name) { own(&format!("_{name}"), fields) } else { name.into() }
}

fn sheet(rows: &[ExportRow], with_evidence: bool) -> Sheet {
    let names = field_names(rows);
    let mut header = vec![own("id", &names)];
    for (name, is_money) in &names {
        header.push((*name).into());
        header.extend(is_money.then(|| own(&format!("{name}.currency"), &names)));
    }
    for name in names.keys().filter(|_| with_evidence) {
        header.extend(EVIDENCE_COLUMNS.map(|column| own(&format!("{name}.{column}"), &names)));
    }
    header.extend(["source", "error"].map(|column| own(column, &names)));
    let cells = |row: &ExportRow| {
        let mut cells = vec![Cell::Text(row.id.clone())];
        for (name, is_money) in &names {
            let value = row.fields.get(*name).map_or([const { Cell::Empty }; 2], ExportField::cells);
            cells.extend(value.into_iter().take(1 + usize::from(*is_money)));
        }
        for name in names.keys().filter(|_| with_evidence) {
            cells.extend(row.fields.get(*name).map_or([const { Cell::Empty }; 5], ExportField::evidence));
        }
        cells.extend([Cell::Text(row.source.to_string()), (&json!(row.error)).into()]);
        cells
    };
    Sheet { name: "Values", header, rows: rows.iter().map(cells).collect() }
}

pub(super) fn wide_sheet(rows: &[ExportRow]) -> Sheet {
    sheet(rows, true)
}

/// The values alone, and then a row for each field.
pub(super) fn two_sheets(rows: &[ExportRow]) -> [Sheet; 2] {
    let header = ["id", "field", "value", "currency"].into_iter().chain(EVIDENCE_COLUMNS).chain(["source"]);
    let mut details = Sheet { name: "Details", header: header.map(String::from).collect(), rows: Vec::new() };
    for row in rows {
        for (name, field) in &row.fields {
            let cells = [Cell::Text(row.id.clone()), Cell::Text(name.clone())].into_iter().chain(field.cells());
            details.rows.push(cells.chain(field.evidence()).chain([Cell::Text(row.source.to_string())]).collect());
        }
    }
    [sheet(rows, false), details]
}

pub(super) fn json_lines(rows: &[ExportRow]) -> Vec<u8> {
    const EVAL_KEYS: [&str; 7] = ["id", "text", "expected", "accept", "label", "referenceDate", "locale"];
    let names = field_names(rows);
    let mut lines = String::new();
    for row in rows {
        // `eval` needs its own keys, so in an example it is the user's field that gives way.
        let is_example = !row.example.is_empty();
        let mut line = Map::from_iter([(if is_example { "id".into() } else { own("id", &names) }, json!(row.id))]);
        let mut details = Map::new();
        for (name, field) in &row.fields {
            let key = if is_example && EVAL_KEYS.contains(&name.as_str()) { own(name, &names) } else { name.clone() };
            line.insert(key, field.value.clone());
            let ExportField { id, state, confidence, quote, span, .. } = field;
            let detail =
                json!({"id": id, "status": state, "confidence": confidence, "quote": quote, "spanCodePoints": span});
            details.insert(name.clone(), detail);
        }
        line.insert(own("fields", &names), details.into());
        line.insert(own("source", &names), json!(row.source));
        line.extend(row.error.as_ref().map(|error| (own("error", &names), json!(error))));
        line.extend(row.example.clone());
        lines += &(Value::from(line).to_string() + "\n");
    }
    lines.into()
}
