//! A labelled set: one JSON object a line.

use std::path::Path;

use chrono::NaiveDate;
use readback_reader::parse_value;
use readback_reader::score::option_chosen;
use readback_types::{Error, FieldSpec, FieldType, Question, ReferenceDate, Result};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::batch::{BatchTask, ExtractOptions};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Row {
    #[serde(default)]
    pub id: Value,
    pub text: String,
    /// By field or question. `null` and `[]` mean absent, and a missing key unlabelled.
    #[serde(default)]
    pub expected: Map<String, Value>,
    /// Further right values, by field.
    #[serde(default)]
    pub accept: Map<String, Value>,
    #[serde(default)]
    label: Value,
    pub reference_date: Option<NaiveDate>,
    pub locale: Option<String>,
}

/// The rows that label something of `task`, with every label under `expected`.
pub(super) fn rows(
    path: &Path,
    text: &str,
    task: &BatchTask,
    options: &ExtractOptions,
    limit: usize,
) -> Result<Vec<Row>> {
    let (names, key): (Vec<&str>, _) = match task {
        BatchTask::Fields(fields) => (fields.keys().map(String::as_str).collect(), "expected"),
        BatchTask::Questions(questions) => (questions.keys().map(String::as_str).collect(), "label"),
    };
    let mut rows = Vec::new();
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        let faulty = |fault: String| Error::invalid(format!("{}, line {number}: {fault}", path.display()));
        let mut row: Row = serde_json::from_str(line).map_err(|cause| {
            let cause = cause.to_string().replace(" at line 1 column", " at column");
            faulty(format!(r#"{cause}. Write each line as {{"id": …, "text": "…", "{key}": …}}."#))
        })?;
        if let BatchTask::Questions(questions) = task {
            match row.label.take() {
                Value::Object(by_question) => row.expected.extend(by_question),
                label if questions.len() == 1 && !label.is_null() => drop(row.expected.insert(names[0].into(), label)),
                _ => {}
            }
            row.expected.retain(|_, label| !label.is_null());
            let is_unknown = |(id, question): &(&String, &Question)| {
                row.expected.get(*id).is_some_and(|label| option_chosen(question, label).is_none())
            };
            if let Some((id, _)) = questions.iter().find(is_unknown) {
                return Err(faulty(format!(
                    "the label {} is not among the question's answers. Correct it, or add it to the criteria.",
                    row.expected[id]
                )));
            }
        }
        if let BatchTask::Fields(fields) = task {
            let today = ReferenceDate::Today(chrono::Local::now().date_naive());
            let reference = row.reference_date.or(options.reference_date).map_or(today, ReferenceDate::Given);
            let locale = row.locale.as_deref().or(options.locale.as_deref());
            for (name, label) in row.expected.iter_mut().chain(&mut row.accept) {
                if let Some(spec) = fields.get(name) {
                    *label = typed(label.take(), spec, reference, locale)
                        .map_err(|error| faulty(format!("the label of \"{name}\": {error}")))?;
                }
            }
        }
        if row.id.is_null() {
            row.id = number.into();
        }
        if names.iter().any(|name| row.expected.contains_key(*name)) {
            rows.push(row);
        }
        if rows.len() >= limit {
            break;
        }
    }
    if rows.is_empty() {
        let wanted =
            if key == "label" { "a \"label\"".into() } else { format!("{} under \"expected\"", names.join(" or ")) };
        return Err(Error::invalid(format!(
            "No line of {} has {wanted}, so there is nothing to score.",
            path.display()
        )));
    }
    Ok(rows)
}

/// A label in its field's type. Spreadsheets write `"1,234.50"` and `"14 Nov 2026"`, and leave a code's quotes off.
fn typed(label: Value, spec: &FieldSpec, reference: ReferenceDate, locale: Option<&str>) -> Result<Value> {
    let item = FieldSpec { kind: spec.kind.item().unwrap_or(spec.kind), ..spec.clone() };
    match label {
        Value::Array(items) => {
            let spec = |one: &Value| if one.is_array() { spec } else { &item };
            items.into_iter().map(|one| typed(one.clone(), spec(&one), reference, locale)).collect()
        }
        Value::String(words) if words.trim().is_empty() => Ok(Value::Null),
        Value::String(words) if spec.kind != FieldType::Text => match parse_value(&words, spec, "", reference, locale)?
        {
            // An amount that is labelled with no currency matches any.
            Value::Object(money) if money["currency"].is_null() => Ok(money["amount"].clone()),
            value => Ok(value),
        },
        Value::Number(digits) if item.kind == FieldType::Text => Ok(digits.to_string().into()),
        other => Ok(other),
    }
}
