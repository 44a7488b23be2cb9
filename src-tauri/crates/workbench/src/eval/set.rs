//! A labelled set: one JSON object a line.

use std::path::{Path, PathBuf};

use chrono::NaiveDate;
use readback_reader::metrics::{Labelled, Task};
use readback_reader::parse_value;
use readback_reader::score::option_chosen;
use readback_types::{Error, FieldSpec, FieldType, Fields, Question, Questions, ReferenceDate, Result};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::batch::{BatchTask, ExtractOptions};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line {
    #[serde(default)]
    id: Value,
    text: Option<String>,
    /// Of any type, like `fields`: an export of reviews has a key for each of the user's fields, whatever its name.
    #[serde(default)]
    file: Value,
    #[serde(default)]
    fields: Value,
    #[serde(default)]
    expected: Map<String, Value>,
    #[serde(default)]
    accept: Map<String, Value>,
    #[serde(default)]
    label: Value,
    reference_date: Option<NaiveDate>,
    locale: Option<String>,
}

pub(super) struct Row {
    pub id: Value,
    pub content: Content,
    pub task: BatchTask,
    /// The set's, with the row's own locale and reference date.
    pub options: ExtractOptions,
    pub expected: Map<String, Value>,
    pub accept: Map<String, Value>,
}

pub(super) enum Content {
    Text(String),
    /// Its full path.
    File(PathBuf),
}

fn names(task: &BatchTask) -> Vec<&str> {
    match task {
        BatchTask::Fields(fields) => fields.keys().map(String::as_str).collect(),
        BatchTask::Questions(questions) => questions.keys().map(String::as_str).collect(),
    }
}

impl Row {
    pub fn labelled(&self) -> Labelled<'_> {
        let task = match &self.task {
            BatchTask::Fields(fields) => Task::Fields(fields),
            BatchTask::Questions(questions) => Task::Questions(questions),
        };
        Labelled { id: &self.id, task, expected: &self.expected, accept: &self.accept }
    }

    /// The names of its labels that no field or question asks for.
    pub fn unscored(&self) -> impl Iterator<Item = &String> {
        let asked = names(&self.task);
        self.expected.keys().filter(move |name| !asked.contains(&name.as_str()))
    }
}

/// The rows that label something that they are asked, with every label under `expected`.
pub(super) fn rows(
    path: &Path,
    text: &str,
    task: Option<&BatchTask>,
    options: &ExtractOptions,
    limit: usize,
) -> Result<Vec<Row>> {
    let folder = path.parent().unwrap_or(path);
    let key = if matches!(task, Some(BatchTask::Questions(_))) { "label" } else { "expected" };
    let mut rows = Vec::new();
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        let row = serde_json::from_str(line)
            .map_err(|cause| {
                let cause = cause.to_string().replace(" at line 1 column", " at column");
                Error::invalid(format!(r#"{cause}. Write each line as {{"id": …, "text": "…", "{key}": …}}."#))
            })
            .and_then(|line: Line| line.into_row(number, folder, task, options))
            .map_err(|error| Error::invalid(format!("{}, line {number}: {error}", path.display())))?;
        if row.unscored().count() < row.expected.len() {
            rows.push(row);
        }
        if rows.len() >= limit {
            break;
        }
    }
    if rows.is_empty() {
        let wanted = match task {
            Some(BatchTask::Questions(_)) => "a \"label\"".into(),
            Some(fields) => format!("{} under \"expected\"", names(fields).join(" or ")),
            None => "one of its fields under \"expected\"".into(),
        };
        return Err(Error::invalid(format!(
            "No line of {} has {wanted}, so there is nothing to score.",
            path.display()
        )));
    }
    Ok(rows)
}

impl Line {
    fn into_row(self, number: u32, folder: &Path, task: Option<&BatchTask>, options: &ExtractOptions) -> Result<Row> {
        let Self { id, text, file, fields, mut expected, mut accept, label, reference_date, locale } = self;
        let content = match (text, file.as_str()) {
            (Some(text), _) => Content::Text(text),
            (None, Some(file)) => Content::File(folder.join(file).canonicalize().map_err(|cause| {
                let cause = cause.kind();
                Error::invalid(format!("{file} cannot be read: {cause}. Give its path from the set's folder."))
            })?),
            (None, None) => return Err(Error::invalid(r#"it has no "text" and no "file". Give it one of them."#)),
        };
        // Under `fields`, an export of reviews says how each was read, which defines nothing.
        let defines = fields.as_object().is_some_and(|all| all.values().any(|field| field.get("status").is_none()));
        let task = match (task, defines.then_some(fields)) {
            (Some(task @ BatchTask::Questions(_)), _) | (Some(task), None) => task.clone(),
            (_, Some(own)) => BatchTask::Fields(Fields::try_from(own)?),
            (None, None) => {
                let advice = "Name them with --field total:money or --fields FILE, or give a --question FILE.";
                return Err(Error::invalid(format!(r#"it has no "fields" of its own. {advice}"#)));
            }
        };
        let id = if id.is_null() { number.into() } else { id };
        let options = ExtractOptions {
            reference_date: reference_date.or(options.reference_date),
            locale: locale.or_else(|| options.locale.clone()),
            label: Some(id.as_str().map_or_else(|| id.to_string(), str::to_owned)),
            ..options.clone()
        };
        options.check()?;
        match &task {
            BatchTask::Questions(questions) => add_answers(&mut expected, label, questions)?,
            BatchTask::Fields(fields) => {
                let reference = options.reference_date.map_or_else(ReferenceDate::today, ReferenceDate::Given);
                for (name, label) in expected.iter_mut().chain(&mut accept) {
                    if let Some(spec) = fields.get(name) {
                        *label = typed(label.take(), spec, reference, options.locale.as_deref())
                            .map_err(|error| error.during(format!("the label of \"{name}\"")))?;
                    }
                }
            }
        }
        Ok(Row { id, content, task, options, expected, accept })
    }
}

/// `label` is the answer to a lone question, or the answers by question.
fn add_answers(expected: &mut Map<String, Value>, label: Value, questions: &Questions) -> Result<()> {
    match label {
        Value::Object(by_question) => expected.extend(by_question),
        label if questions.len() == 1 && !label.is_null() => expected.extend(questions.keys().cloned().zip([label])),
        _ => {}
    }
    expected.retain(|_, label| !label.is_null());
    let is_unknown = |(id, question): &(&String, &Question)| {
        expected.get(*id).is_some_and(|label| option_chosen(question, label).is_none())
    };
    match questions.iter().find(is_unknown) {
        Some((id, _)) => Err(Error::invalid(format!(
            "the label {} is not among the question's answers. Correct it, or add it to the criteria.",
            expected[id]
        ))),
        None => Ok(()),
    }
}

/// A label in its field's type. Spreadsheets write `"1,234.50"` and `"14 Nov 2026"`, and leave a code's quotes off.
fn typed(label: Value, spec: &FieldSpec, reference: ReferenceDate, locale: Option<&str>) -> Result<Value> {
    let item = FieldSpec { kind: spec.kind.item().unwrap_or(spec.kind), ..spec.clone() };
    match label {
        Value::Object(row) if let Some(columns) = &spec.columns => {
            let cell = |(name, cell): (String, Value)| {
                Some(typed(cell, columns.get(&name)?, reference, locale).map(|cell| (name, cell)))
            };
            row.into_iter().filter_map(cell).collect::<Result<_>>().map(Value::Object)
        }
        Value::String(words) if spec.columns.is_some() && !words.trim().is_empty() => {
            Err(Error::invalid("a table's label is an array of rows, each an object of its columns."))
        }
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
