//! Readings as rows: the typed values first, and then what stands behind each.

use indexmap::IndexMap;
use readback_types::{FieldId, FieldType, Fields, Question, ReferenceDate, SourceId, Span, ellipsize};
use serde_json::{Map, Value, json};

use super::items::{self, Items};
use super::sheet::{Cell, Sheet};
use crate::table::{count_rows, rows_of};
use crate::{Asked, FieldState, ResultRow, ReviewField, ReviewedReading};

/// The longest quote, in characters.
const QUOTE_LENGTH: usize = 2000;
const EVIDENCE_COLUMNS: [&str; 5] = ["status", "confidence", "quote", "start_code_point", "end_code_point"];

pub struct Readings {
    pub rows: Vec<ExportRow>,
    /// A collection's, which it has whatever its rows hold. Any other table has only those of its rows.
    pub columns: IndexMap<String, Asked>,
}

pub struct ExportRow {
    id: String,
    source: SourceId,
    error: Option<String>,
    /// In a collection: whether its file has left the folder.
    removed: Option<bool>,
    fields: IndexMap<String, ExportField>,
    /// What makes its line of JSON an example for `eval`.
    example: Map<String, Value>,
}

struct ExportField {
    id: FieldId,
    kind: Option<FieldType>,
    value: Value,
    /// If it is a table.
    columns: Option<Fields>,
    /// What its second column is called, if it has one: money's `currency`, or the `label` of a scale's level.
    beside: Option<&'static str>,
    level: Option<String>,
    state: FieldState,
    /// The reader's, in its own guess.
    confidence: Option<f64>,
    quote: Option<String>,
    span: Option<Span>,
}

/// A value, and its currency. A table's items have a sheet of their own, so it gives only their number.
pub(super) fn typed_cells(kind: Option<FieldType>, value: &Value) -> [Cell; 2] {
    match (kind, value) {
        (Some(FieldType::Money), value) => [(&value["amount"]).into(), (&value["currency"]).into()],
        (Some(FieldType::Date), Value::String(day)) => [Cell::Date(day.clone()), Cell::Empty],
        (Some(FieldType::Table), Value::Array(rows)) => [Cell::Text(count_rows(rows)), Cell::Empty],
        (_, value) => [value.into(), Cell::Empty],
    }
}

fn second_column(ask: &Asked) -> Option<&'static str> {
    match ask {
        Asked::Field(spec) => (spec.kind == FieldType::Money).then_some("currency"),
        Asked::Question(question) => matches!(question, Question::Score { .. }).then_some("label"),
    }
}

/// Whether an export of readings, by any version, has this as its headings or its first line of JSON.
pub fn starts_an_export(line: &str) -> bool {
    EVIDENCE_COLUMNS.iter().all(|column| line.contains(column)) || line.contains(r#""spanCodePoints":"#)
}

impl ExportField {
    fn new(field: ReviewField, text: &str) -> (String, Self) {
        // The words of a guess would give the guess away as well as its value.
        let spans = if field.value.is_null() { &[][..] } else { &field.spans };
        let words: Vec<_> = spans.iter().filter_map(|span| span.slice(text)).collect();
        let exported = Self {
            kind: if let Asked::Field(spec) = &field.ask { Some(spec.kind) } else { None },
            beside: second_column(&field.ask),
            columns: field.columns().cloned(),
            level: field.ask.level_name(&field.value),
            quote: (!words.is_empty()).then(|| ellipsize(&words.join(" … "), QUOTE_LENGTH).into()),
            span: Span::around(spans),
            confidence: field.judged.confidence.filter(|_| field.state != FieldState::Corrected),
            id: field.id,
            value: field.value,
            state: field.state,
        };
        (field.name, exported)
    }

    /// The value, and what stands beside it.
    fn cells(&self) -> [Cell; 2] {
        let [value, beside] = typed_cells(self.kind, &self.value);
        [value, self.level.clone().map_or(beside, Cell::Text)]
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
            removed: row.removed,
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

/// Every field's name, with that of its second column.
pub(super) type Names<'a> = IndexMap<&'a str, Option<&'static str>>;

fn field_names(Readings { rows, columns }: &Readings) -> Names<'_> {
    let mut names = Names::from_iter(columns.iter().map(|(name, ask)| (name.as_str(), second_column(ask))));
    for (name, field) in rows.iter().flat_map(|row| &row.fields) {
        let beside = names.entry(name.as_str()).or_default();
        *beside = beside.or(field.beside);
    }
    names
}

/// A name of ours gives way to a user's field, behind underscores.
pub(super) fn own(name: &str, fields: &Names) -> String {
    if fields.contains_key(name) { own(&format!("_{name}"), fields) } else { name.into() }
}

/// Each row's id and values.
fn values(rows: &[ExportRow], names: &Names) -> Sheet {
    let mut header = vec![own("id", names)];
    for (name, beside) in names {
        header.push((*name).into());
        header.extend(beside.map(|beside| own(&format!("{name}.{beside}"), names)));
    }
    let cells = |row: &ExportRow| {
        let mut cells = vec![Cell::Text(row.id.clone())];
        for (name, beside) in names {
            let value = row.fields.get(*name).map_or([const { Cell::Empty }; 2], ExportField::cells);
            cells.extend(value.into_iter().take(1 + usize::from(beside.is_some())));
        }
        cells
    };
    Sheet { name: "Values".into(), header, rows: rows.iter().map(cells).collect() }
}

fn sheet(table: &Readings, with_evidence: bool) -> Sheet {
    let (rows, names) = (&table.rows, field_names(table));
    let mut sheet = values(rows, &names);
    for name in names.keys().filter(|_| with_evidence) {
        let header = EVIDENCE_COLUMNS.map(|column| own(&format!("{name}.{column}"), &names));
        let evidence =
            |row: &ExportRow| row.fields.get(*name).map_or([const { Cell::Empty }; 5], ExportField::evidence);
        sheet.append(header, rows.iter().map(evidence));
    }
    let origin = |row: &ExportRow| [Cell::Text(row.source.to_string()), (&json!(row.error)).into()];
    sheet.append(["source", "error"].map(|column| own(column, &names)), rows.iter().map(origin));
    if !table.columns.is_empty() {
        sheet.append([own("removed", &names)], rows.iter().map(|row| [(&json!(row.removed)).into()]));
    }
    sheet
}

pub(super) fn wide_sheet(table: &Readings) -> Sheet {
    sheet(table, true)
}

/// `ok`, or else why each of the row's empty cells is empty, and whether its file is gone.
fn status(row: &ExportRow, names: &Names) -> String {
    let why_empty = |name: &str| match row.fields.get(name).map(|field| field.state) {
        Some(FieldState::Uncertain | FieldState::Rejected) => Some("open"),
        Some(FieldState::Absent) => Some("not found"),
        Some(FieldState::Unreadable) => Some("unreadable"),
        None if row.error.is_some() => Some("unreadable"),
        None => Some("not read"),
        Some(FieldState::Accepted | FieldState::Confirmed | FieldState::Corrected) => None,
    };
    let mut causes = IndexMap::<_, Vec<&str>>::new();
    for name in names.keys() {
        if let Some(cause) = why_empty(name) {
            causes.entry(cause).or_default().push(name);
        }
    }
    let describe = |(cause, names): (&str, Vec<&str>)| match (cause, &row.error) {
        ("unreadable", Some(error)) => format!("{cause}: {error}"),
        _ => format!("{cause}: {}", names.join(", ")),
    };
    let removed = (row.removed == Some(true)).then(|| "removed".to_owned());
    let parts = Vec::from_iter(removed.into_iter().chain(causes.into_iter().map(describe)));
    if parts.is_empty() { "ok".into() } else { parts.join("; ") }
}

pub(super) fn short_sheet(table: &Readings) -> Sheet {
    let (rows, names) = (&table.rows, field_names(table));
    let mut sheet = values(rows, &names);
    sheet.append([own("status", &names)], rows.iter().map(|row| [Cell::Text(status(row, &names))]));
    sheet
}

pub(super) fn item_sheets(Readings { rows, columns }: &Readings) -> Vec<Sheet> {
    let headings = columns.iter().filter_map(|(name, ask)| {
        let Asked::Field(spec) = ask else { return None };
        Some((name.as_str(), Items { document: "", columns: spec.columns.as_ref()?, rows: &[] }))
    });
    items::sheets(headings.chain(rows.iter().flat_map(|row| {
        row.fields.iter().filter_map(|(name, field)| {
            let rows = rows_of(&field.value).unwrap_or_default();
            Some((name.as_str(), Items { document: &row.id, columns: field.columns.as_ref()?, rows }))
        })
    })))
}

pub(super) fn has_one_field(table: &Readings) -> bool {
    field_names(table).len() == 1
}

/// The values alone, and then a row for each field.
pub(super) fn two_sheets(table: &Readings) -> [Sheet; 2] {
    let header = ["id", "field", "value", "currency"].into_iter().chain(EVIDENCE_COLUMNS).chain(["source"]);
    let mut details = Sheet { name: "Details".into(), header: header.map(String::from).collect(), rows: Vec::new() };
    for row in &table.rows {
        for (name, field) in &row.fields {
            let [value, beside] = field.cells();
            let currency = if field.kind == Some(FieldType::Money) { beside } else { Cell::Empty };
            let cells = [Cell::Text(row.id.clone()), Cell::Text(name.clone()), value, currency].into_iter();
            details.rows.push(cells.chain(field.evidence()).chain([Cell::Text(row.source.to_string())]).collect());
        }
    }
    [sheet(table, false), details]
}

pub(super) fn json_lines(table: &Readings) -> Vec<u8> {
    const EVAL_KEYS: [&str; 7] = ["id", "text", "expected", "accept", "label", "referenceDate", "locale"];
    let names = field_names(table);
    let mut lines = String::new();
    for row in &table.rows {
        // `eval` needs its own keys, so in an example it is the user's field that gives way.
        let is_example = !row.example.is_empty();
        let mut line = Map::from_iter([(if is_example { "id".into() } else { own("id", &names) }, json!(row.id))]);
        line.extend(table.columns.keys().map(|name| (name.clone(), Value::Null)));
        let mut details = Map::new();
        for (name, field) in &row.fields {
            let key = if is_example && EVAL_KEYS.contains(&name.as_str()) { own(name, &names) } else { name.clone() };
            line.insert(key, field.value.clone());
            let ExportField { id, state, confidence, quote, span, level, .. } = field;
            let mut detail =
                json!({"id": id, "status": state, "confidence": confidence, "quote": quote, "spanCodePoints": span});
            if let Some(level) = level {
                detail["label"] = json!(level);
            }
            details.insert(name.clone(), detail);
        }
        line.insert(own("fields", &names), details.into());
        line.insert(own("source", &names), json!(row.source));
        line.extend(row.error.as_ref().map(|error| (own("error", &names), json!(error))));
        line.extend((row.removed == Some(true)).then(|| (own("removed", &names), json!(true))));
        line.extend(row.example.clone());
        lines += &(Value::from(line).to_string() + "\n");
    }
    lines.into()
}
