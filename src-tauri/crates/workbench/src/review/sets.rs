//! Reviews as sets for `eval`: one for each list of fields, and one for each question.

use std::collections::BTreeSet;
use std::path::PathBuf;

use indexmap::{IndexMap, IndexSet};
use readback_review::export::ExportFormat;
use readback_review::{Asked, ReviewedReading};
use readback_types::{Error, FieldSpec, Fields, ModelKind, ModelRef, Result};
use serde::Serialize;
use serde_json::{Value, json};
use ts_rs::TS;

use super::ExportSummary;
use crate::Workbench;
use crate::batch::{BatchTask, ExtractOptions};
use crate::eval::{EvalReport, EvalRequest};
use crate::output_file::write_file;

#[derive(Clone, Debug, Serialize, TS)]
pub struct ReviewSet {
    /// The JSON of what was asked.
    pub id: String,
    /// The names of its fields, or of its question.
    pub title: String,
    pub kind: ModelKind,
    pub documents: usize,
    pub reviews: usize,
    /// Who read its documents.
    pub readers: Vec<ModelRef>,
}

/// What a document was asked, each time with the fields that belong to that.
fn tasks_of(document: ReviewedReading) -> Result<Vec<(BatchTask, ReviewedReading)>> {
    let mut specs = IndexMap::new();
    let mut tasks = Vec::new();
    for field in &document.fields {
        match &field.ask {
            // Neither changes what is true, so neither makes another set.
            Asked::Field(spec) => {
                drop(specs.insert(&field.name, FieldSpec { threshold: None, required: None, ..spec.clone() }))
            }
            Asked::Question(question) if field.is_reviewed() => {
                let task = BatchTask::Questions([(field.name.clone(), question.clone())].into());
                tasks.push((task, ReviewedReading { fields: vec![field.clone()], ..document.clone() }));
            }
            Asked::Question(_) => {}
        }
    }
    if !specs.is_empty() {
        let task = BatchTask::Fields(Fields::try_from(json!(specs))?);
        tasks.push((task, document));
    }
    Ok(tasks)
}

impl Workbench {
    async fn all_sets(&self) -> Result<IndexMap<String, (BatchTask, Vec<ReviewedReading>)>> {
        let documents = self.store.documents(&self.store.reviewed_readings(false).await?).await?;
        let mut sets = IndexMap::new();
        for document in documents.into_iter().filter(|document| document.error.is_none()) {
            for (task, document) in tasks_of(document)? {
                sets.entry(json!(task).to_string()).or_insert((task, Vec::new())).1.push(document);
            }
        }
        Ok(sets)
    }

    async fn set(&self, id: &str) -> Result<(BatchTask, Vec<ReviewedReading>)> {
        self.all_sets().await?.swap_remove(id).ok_or_else(|| Error::not_found("This set has no reviews any more."))
    }

    pub async fn review_sets(&self) -> Result<Vec<ReviewSet>> {
        let describe = |(id, (task, documents)): (String, (BatchTask, Vec<ReviewedReading>))| {
            let (kind, names): (_, Vec<&str>) = match &task {
                BatchTask::Fields(fields) => (ModelKind::Extractor, fields.keys().map(String::as_str).collect()),
                BatchTask::Questions(questions) => {
                    (ModelKind::Classifier, questions.keys().map(String::as_str).collect())
                }
            };
            let readers = IndexSet::<_>::from_iter(documents.iter().map(|document| document.reader.clone()));
            let reviews =
                documents.iter().flat_map(|document| &document.fields).filter(|field| field.is_reviewed()).count();
            ReviewSet {
                id,
                title: names.join(", "),
                kind,
                documents: documents.len(),
                reviews,
                readers: Vec::from_iter(readers),
            }
        };
        Ok(self.all_sets().await?.into_iter().map(describe).collect())
    }

    /// Writes the set's lines to `path`, and its fields or its question beside them.
    pub async fn save_review_set(&self, set: String, path: PathBuf) -> Result<ExportSummary> {
        let (task, documents) = self.set(&set).await?;
        let (flag, asked): (_, Value) = match task {
            BatchTask::Fields(fields) => ("fields", json!(fields)),
            BatchTask::Questions(questions) => ("question", json!(questions[0])),
        };
        let export = self.export_documents(documents, ExportFormat::Jsonl).await?;
        let beside = path.with_extension(format!("{flag}.json"));
        let mut summary = self.save_export(export, &path).await?;
        write_file(&beside, format!("{asked:#}\n").as_bytes())?;
        let beside = beside.file_name().unwrap_or_default().display();
        summary.notes.push(format!("Give it to readback eval with --{flag} {beside}."));
        Ok(summary)
    }

    /// Runs each of `readers` on the set. A hosted one needs consent for wherever the documents came from.
    pub async fn compare_readers(&self, set: String, readers: Vec<ModelRef>) -> Result<EvalReport> {
        let (task, documents) = self.set(&set).await?;
        let mut origins = BTreeSet::new();
        for document in &documents {
            origins.extend(self.store.source_origins(document.source).await?);
        }
        let lines = self.export_documents(documents, ExportFormat::Jsonl).await?.bytes;
        let options = ExtractOptions::default();
        let request = EvalRequest {
            learn: None,
            set: "your reviews".into(),
            task: Some(task),
            readers,
            scripts: Vec::new(),
            limit: None,
            options,
        };
        self.eval_lines(request, &String::from_utf8_lossy(&lines), &Vec::from_iter(origins), &[]).await
    }
}
