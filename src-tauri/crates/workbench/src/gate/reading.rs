//! A reader's answer on its way to the caller: saved as it came, then overruled by any reviews.

use std::collections::HashMap;
use std::sync::Arc;

use readback_store::{FieldRow, Origins, ReadingRow, Verdict};
use readback_types::{
    Answer, Classification, Error, Extraction, FieldId, FieldSpec, FieldStatus, Gap, JudgedField, ModelRef, OcrEngine,
    Question, ReadingId, Result, Source, SourceId, Usage,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Entry;
use super::reader::{Outcome, ReaderCall, Task};
use crate::inputs::Unreadable;
use crate::json;
use crate::run::Run;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Judged {
    Fields(Extraction),
    Answers(Classification),
}

pub(crate) struct Reading {
    /// With reviews applied.
    pub judged: Judged,
    /// What the caller receives: [`Judged::result`].
    pub json: Arc<String>,
    pub source: SourceId,
    pub gaps: Vec<Gap>,
    pub ocr: Vec<OcrEngine>,
    pub field_ids: HashMap<String, FieldId>,
    pub usage: Option<Usage>,
}

impl Judged {
    /// An extraction's `values`, `uncertain` and `rejected`, or a classifier's answers by question.
    pub fn result(&self, source: Option<SourceId>) -> Map<String, Value> {
        let (mut result, truncated) = match self {
            Self::Fields(extraction) => (sort_by_status(extraction), extraction.truncated),
            Self::Answers(Classification { answers, truncated, .. }) => {
                (answers.iter().map(|(id, answer)| (id.clone(), json!(answer))).collect(), *truncated)
            }
        };
        if truncated {
            result.entry("truncated").or_insert(true.into());
        }
        if let Self::Fields(_) = self {
            result.insert("fullResult".into(), json!(source));
        }
        result
    }
}

fn sort_by_status(extraction: &Extraction) -> Map<String, Value> {
    let mut result = json!({ "values": {} });
    for (name, field) in &extraction.fields {
        result["values"][name] = if field.status == FieldStatus::Accepted { field.guess.clone() } else { Value::Null };
        match field.status {
            FieldStatus::Uncertain => {
                result["uncertain"][name] = json!({ "guess": field.guess, "confidence": field.confidence });
                if let Some(reason) = field.reason {
                    result["uncertain"][name]["reason"] = json!(reason);
                }
            }
            FieldStatus::Rejected => result["rejected"][name] = json!(field.problem),
            FieldStatus::Accepted | FieldStatus::Absent => {}
        }
    }
    result.as_object_mut().map(std::mem::take).unwrap_or_default()
}

fn review_key(parts: &impl Serialize) -> String {
    blake3::hash(json::to_string(parts).as_bytes()).to_hex()[..32].into()
}

/// What was read, and the document that reviews of it belong to.
#[derive(Clone, Copy)]
struct Subject {
    source: SourceId,
    document: SourceId,
}

impl Subject {
    async fn of(source: &Source, run: &Run) -> Result<Self> {
        let document = match &source.file {
            Some(file) => run.workbench.document_of(file.id).await?,
            None => source.id,
        };
        Ok(Self { source: source.id, document })
    }
}

fn field_row(
    call: &ReaderCall,
    subject: Subject,
    entry: &Entry,
    name: &str,
    spec: &FieldSpec,
    field: &JudgedField,
) -> FieldRow {
    // A threshold or `required` changes who is asked, not what is true.
    let definition = (name, spec.kind, &spec.description, &spec.unit, spec.decimals);
    FieldRow {
        id: FieldId::generate(),
        name: name.into(),
        review_key: review_key(&(subject.document, definition, call.locale(&entry.run), field.reference_date)),
        queued: match field.status {
            FieldStatus::Accepted => false,
            FieldStatus::Absent => spec.required == Some(true),
            FieldStatus::Uncertain | FieldStatus::Rejected => true,
        },
        status: field.status,
        confidence: field.confidence,
        spec: json::to_string(spec),
        judged: json::to_string(field),
    }
}

/// There is no `answer` for a file with no text.
fn answer_row(call: &ReaderCall, subject: Subject, id: &str, question: &Question, answer: Option<&Answer>) -> FieldRow {
    let Task::Classify { images, .. } = &call.task else { unreachable!("only a classifier gives answers") };
    let spec = json::to_string(question);
    let confidence = answer.and_then(|answer| match answer {
        Answer::Choice { choice, probabilities, .. } => probabilities.get(choice).copied(),
        Answer::Score { confidence, .. } => Some(*confidence),
        Answer::Bool { probability } => Some(probability.max(1.0 - probability)),
    });
    FieldRow {
        id: FieldId::generate(),
        name: id.into(),
        review_key: review_key(&(subject.document, &spec, images)),
        queued: false,
        status: if answer.is_some() { FieldStatus::Accepted } else { FieldStatus::Absent },
        confidence,
        spec,
        judged: json::to_string(&answer),
    }
}

fn overrule_field(field: &mut JudgedField, verdict: &Verdict) {
    let status = if verdict.value.is_null() { FieldStatus::Absent } else { FieldStatus::Accepted };
    let (guess, spans) = (verdict.value.clone(), verdict.spans_in(field));
    *field = JudgedField { status, guess, confidence: Some(1.0), spans, ..JudgedField::default() };
}

pub(crate) fn overrule_answer(answer: &mut Answer, verdict: &Verdict) {
    match (answer, &verdict.value) {
        (Answer::Choice { choice, probabilities, confidence }, Value::String(label)) => {
            probabilities.values_mut().for_each(|probability| *probability = 0.0);
            probabilities.insert(label.clone(), 1.0);
            (*choice, *confidence) = (label.clone(), 1.0);
        }
        (Answer::Score { score, confidence }, Value::Number(level)) => {
            (*score, *confidence) = (level.as_f64().unwrap_or(*score), 1.0)
        }
        (Answer::Bool { probability }, Value::Bool(yes)) => *probability = f64::from(*yes),
        _ => {}
    }
}

pub(super) async fn save(
    call: &ReaderCall,
    Outcome { reader, mut judged }: Outcome,
    source: &Source,
    entry: &mut Entry,
) -> Result<Reading> {
    let run = &entry.run;
    let (store, subject) = (&run.workbench.store, Subject::of(source, run).await?);
    let reviewed = run.readers.reviewed_documents.get_or_try_init(|| store.reviewed_documents()).await?;
    let verdicts = match reviewed.contains(&subject.document) && !run.is_trial {
        true => store.verdicts(subject.document, source.id).await?,
        false => HashMap::new(),
    };

    let mut rows = Vec::new();
    let truncated = match (&mut judged, &call.task) {
        (Judged::Fields(extraction), Task::Extract(specs)) => {
            for (name, field) in &mut extraction.fields {
                let row = field_row(call, subject, entry, name, &specs[name], field);
                match verdicts.get(&row.review_key) {
                    Some(verdict) => overrule_field(field, verdict),
                    None => run.tally(|tally| tally.doubtful += u32::from(row.queued && !run.is_trial)),
                }
                rows.push(row);
            }
            extraction.truncated
        }
        (Judged::Answers(classification), Task::Classify { questions, .. }) => {
            for (id, answer) in &mut classification.answers {
                let row = answer_row(call, subject, id, &questions[id], Some(answer));
                if let Some(verdict) = verdicts.get(&row.review_key) {
                    overrule_answer(answer, verdict);
                }
                rows.push(row);
            }
            classification.truncated
        }
        _ => unreachable!("an extractor gives fields, and a classifier answers"),
    };
    let field_ids = rows.iter().map(|row| (row.name.clone(), row.id.clone())).collect();
    queue(call, subject, entry, reader, rows, truncated, None);
    let json = Arc::new(json::to_string(&judged.result(Some(source.id))));
    let (gaps, ocr) = (source.gaps.clone(), source.ocr_engines());
    Ok(Reading { judged, json, source: source.id, gaps, ocr, field_ids, usage: entry.row.usage })
}

/// Gives a file with no text a row of empty fields, for entry by hand. Its call fails with the error returned.
pub(super) async fn save_unreadable(
    call: &ReaderCall,
    Unreadable { source, error }: &Unreadable,
    origins: &Origins,
    entry: &mut Entry,
) -> Error {
    entry.run.workbench.store.queue_source(source, origins);
    entry.row.source = Some(source.id);
    let subject = match Subject::of(source, &entry.run).await {
        Ok(subject) => subject,
        Err(error) => return error,
    };
    let rows: Vec<_> = match &call.task {
        Task::Extract(specs) => specs
            .iter()
            .map(|(name, spec)| field_row(call, subject, entry, name, spec, &JudgedField::default()))
            .collect(),
        Task::Classify { questions, .. } => {
            questions.iter().map(|(id, question)| answer_row(call, subject, id, question, None)).collect()
        }
    };
    let required = rows.iter().filter(|row| row.queued && !entry.run.is_trial).count();
    entry.run.tally(|tally| tally.doubtful += required as u32);
    queue(call, subject, entry, call.reader(&entry.run), rows, false, Some(error.message.clone()));
    error.clone()
}

fn queue(
    call: &ReaderCall,
    subject: Subject,
    entry: &Entry,
    reader: ModelRef,
    fields: Vec<FieldRow>,
    truncated: bool,
    error: Option<String>,
) {
    let run = &entry.run;
    if run.is_trial {
        return;
    }
    run.workbench.store.queue_reading(ReadingRow {
        id: ReadingId::generate(),
        session: run.session.id.clone(),
        run: run.id.clone(),
        call: entry.row.id,
        source: subject.source,
        document: subject.document,
        kind: call.task.kind(),
        reader,
        label: call.options.label.clone(),
        locale: call.locale(run),
        reference_date: matches!(call.task, Task::Extract(_)).then(|| call.reference_date(run)),
        truncated,
        error,
        fields,
    });
}
