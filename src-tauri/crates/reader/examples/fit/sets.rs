//! Loads the labelled sets, and finds each row's candidates.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::NaiveDate;
use readback_documents::{Engines, File, FileReader, Weights, layout_of};
use readback_reader::find;
use readback_reader::local::extract::Reading;
use readback_types::{Document, Error, Fields, ReferenceDate};
use serde::Deserialize;
use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use crate::{CRATE, Options, Result};

/// For rows that have no reference date of their own.
const NOTES_DATE: NaiveDate = NaiveDate::from_ymd_opt(2026, 10, 14).unwrap();

#[derive(Deserialize)]
struct Listed {
    name: String,
    /// A set, or a folder of sets: in the project, or else in the folder of the public sets.
    path: PathBuf,
    /// The first row, the end and the step, from 0.
    rows: Option<[usize; 3]>,
    locale: Option<String>,
    /// How much each of its fields counts, if not once.
    weight: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line {
    id: Value,
    text: Option<String>,
    file: Option<PathBuf>,
    fields: Option<Map<String, Value>>,
    #[serde(default)]
    expected: Map<String, Value>,
    #[serde(default)]
    accept: Map<String, Value>,
    reference_date: Option<NaiveDate>,
    locale: Option<String>,
}

pub struct Set {
    pub name: String,
    pub rows: Vec<Row>,
    pub model_bytes: usize,
}

pub struct Row {
    pub id: Value,
    pub weight: f64,
    pub document: Arc<find::Document>,
    pub fields: Fields,
    pub reading: Reading,
    expected: Map<String, Value>,
    accept: Map<String, Value>,
}

impl Row {
    /// None if the field has no label, and empty if it is absent.
    pub fn right_values(&self, field: &str) -> Option<Vec<&Value>> {
        let expected = self.expected.get(field)?;
        let accepted = self.accept.get(field).and_then(Value::as_array).into_iter().flatten();
        let is_absent = expected.is_null() || expected.as_array().is_some_and(Vec::is_empty);
        Some(if is_absent { Vec::new() } else { [expected].into_iter().chain(accepted).collect() })
    }
}

pub async fn load(options: &Options) -> Result<Vec<Set>> {
    #[derive(Deserialize)]
    struct List {
        set: Vec<Listed>,
    }
    let list = options.sets.clone().unwrap_or_else(|| Path::new(CRATE).join("examples/fit/sets.toml"));
    let mut sets = Vec::<Set>::new();
    let mut taken = Vec::new();
    for listed in toml::from_str::<List>(&fs::read_to_string(list)?)?.set {
        let own = Path::new(CRATE).join("../../..").join(&listed.path);
        let path = if own.exists() { own } else { options.data.join(&listed.path) };
        let mut files =
            fs::read_dir(&path).map_or(vec![path], |files| files.flatten().map(|file| file.path()).collect());
        files.retain(|file| {
            file.extension().is_some_and(|end| end == "jsonl") && (listed.rows.is_some() || !taken.contains(file))
        });
        files.sort();
        let mut rows = Vec::new();
        for file in &files {
            let [first, end, step] = listed.rows.unwrap_or([0, usize::MAX, 1]);
            let lines = fs::read_to_string(file).map_err(|cause| format!("{}: {cause}", file.display()))?;
            for line in lines.lines().take(end).skip(first).step_by(step) {
                rows.extend(row(options, &listed, file, serde_json::from_str(line)?).await?);
            }
        }
        taken.extend(files);
        sets.push(Set { name: listed.name, rows, model_bytes: 0 });
    }
    Ok(sets)
}

/// None if it asks for no field.
async fn row(options: &Options, listed: &Listed, set: &Path, line: Line) -> Result<Option<Row>> {
    let shared = || serde_json::from_slice(&fs::read(set.with_extension("fields.json")).ok()?).ok();
    let mut fields: Map<_, _> = line.fields.or_else(shared).unwrap_or_default();
    fields.retain(|_, spec| spec["type"] != "table");
    let Ok(fields) = Fields::try_from(Value::Object(fields)) else { return Ok(None) };
    let source = match (line.text, line.file) {
        (Some(text), _) => Document { layout: layout_of(&text), ..text.into() },
        (None, file) => converted(options, &set.with_file_name("").join(file.unwrap_or_default())).await?,
    };
    let day = ReferenceDate::Given(line.reference_date.unwrap_or(NOTES_DATE));
    let document =
        Arc::new(find::Document::of(Arc::new(source), day, line.locale.or(listed.locale.clone()).as_deref()));
    let reading = Reading::start(document.clone(), &fields, &CancellationToken::new());
    Ok(Some(Row {
        id: line.id,
        weight: listed.weight.unwrap_or(1.0),
        document,
        fields,
        reading,
        expected: line.expected,
        accept: line.accept,
    }))
}

async fn converted(options: &Options, path: &Path) -> Result<Document> {
    let cache = &options.cache;
    let file = File::open(path).await?;
    let kept = cache.join("documents").join(format!(
        "{}-{}.json",
        path.file_name().unwrap_or_default().display(),
        file.bytes.len()
    ));
    if let Ok(json) = fs::read(&kept) {
        return Ok(serde_json::from_slice(&json)?);
    }
    let folder = options.ocr.clone();
    let engines = move || {
        let folder = folder.as_ref().ok_or_else(|| Error::invalid("a scan needs --ocr FOLDER."))?;
        Ok(Engines::PpOcr(Weights::find(folder)?, None))
    };
    let files = FileReader::new(std::env::current_exe()?, Arc::new(move || Box::pin(std::future::ready(engines()))));
    let document = files.read(&file).await?;
    fs::create_dir_all(cache.join("documents"))?;
    fs::write(kept, serde_json::to_vec(&document)?)?;
    Ok(document)
}
