//! A reader's answer on its way to the caller: saved as it came, then overruled by any reviews.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use readback_review::table::{ReadTable, RowId, TableReview};
use readback_review::{Asked, Binding, Doubt, PastReview, Subject, judge_answer};
use readback_store::{FieldRow, Origins, ReadingRow};
use readback_types::{
    Answer, Classification, Error, Extraction, FieldId, FieldSpec, FieldStatus, Fields, Gap, Image, JudgedField,
    ModelRef, OcrEngine, Question, ReadingId, Reason, Result, RunKind, Source, SourceId, Usage,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Entry;
use super::reader::{Outcome, ReaderCall, RunReaders, Task};
use crate::inputs::Unreadable;
use crate::json;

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
    /// Of each table that was reviewed. The ids of any other follow from its rows.
    pub row_ids: HashMap<String, Vec<RowId>>,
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
                if let Some(problem) = field.problem.as_ref().filter(|_| field.table.is_some()) {
                    result["uncertain"][name]["problem"] = json!(problem);
                }
            }
            FieldStatus::Rejected => result["rejected"][name] = json!(field.problem),
            FieldStatus::Accepted | FieldStatus::Absent => {}
        }
    }
    result.as_object_mut().map(std::mem::take).unwrap_or_default()
}

/// A reading on its way to the record, with the reviews of its document.
struct Filing<'a> {
    call: &'a ReaderCall,
    entry: &'a Entry,
    source: SourceId,
    /// What its reviews belong to.
    document: SourceId,
    locale: Option<String>,
    reviews: Vec<PastReview>,
    table_reviews: Vec<TableReview>,
    rows: Vec<FieldRow>,
    row_ids: HashMap<String, Vec<RowId>>,
}

impl<'a> Filing<'a> {
    async fn open(call: &'a ReaderCall, source: &Source, entry: &'a Entry) -> Result<Self> {
        let (run, store) = (&entry.run, &entry.run.workbench.store);
        let document = match &source.file {
            Some(file) => run.workbench.document_of(file.id).await?,
            None => source.id,
        };
        run.has_readings.store(true, Ordering::Relaxed);
        let readers = run.shared::<RunReaders>();
        let reviewed = readers.reviewed_documents.get_or_try_init(|| store.reviewed_documents()).await?;
        let (reviews, table_reviews) = match reviewed.contains(&document) && !run.is_trial {
            true => (store.past_reviews(document, source.id).await?, store.table_reviews(document, source.id).await?),
            false => Default::default(),
        };
        let (rows, row_ids) = Default::default();
        Ok(Self {
            call,
            entry,
            source: source.id,
            document,
            locale: call.locale(run),
            reviews,
            table_reviews,
            rows,
            row_ids,
        })
    }

    fn subject<'b>(
        &'b self,
        name: &'b str,
        ask: &'b Asked,
        judged: &'b JudgedField,
        images: &'b [Image],
    ) -> Subject<'b> {
        Subject { document: self.document, name, ask, judged, images, locale: self.locale.as_deref() }
    }

    /// Files what the reader said, and leaves in `field` what its caller gets.
    fn add_field(&mut self, name: &str, spec: &FieldSpec, field: &mut JudgedField) {
        if let Some(columns) = &spec.columns {
            return self.add_table(name, spec, columns, field);
        }
        let ask = Asked::Field(spec.clone());
        let (key, binding) = self.subject(name, &ask, field, &[]).bind(&self.reviews);
        if let Binding::OnOtherTerms(verdict) = binding {
            *field = verdict.weigh_against(field);
        }
        let written = (json::to_string(spec), json::to_string(field));
        let row = row_for(name, key, Doubt::about(&ask, field), field, written);
        match binding {
            Binding::Holds(verdict) => *field = verdict.overrule(field),
            _ => self.count(&row),
        }
        self.rows.push(row);
    }

    /// The reader's own rows are always filed, as edits are laid over them. Where edits decide whether the table
    /// counts, and no verdict of its own says so, it is filed with the status and the guess that they give it.
    fn add_table(&mut self, name: &str, spec: &FieldSpec, columns: &Fields, field: &mut JudgedField) {
        let ask = Asked::Field(spec.clone());
        let (key, binding) = self.subject(name, &ask, field, &[]).bind(&self.reviews);
        let has_verdict = matches!(binding, Binding::Holds(_));
        let reviewed = (!self.table_reviews.is_empty()).then(|| {
            let read = ReadTable::new(columns, field, readback_reader::table::check);
            read.reviewed((&key, name, spec), field, &self.table_reviews)
        });
        let reviewed = reviewed.filter(|table| table.is_touched()).map(|table| (table.outcome(), table.row_ids()));
        if let Some((outcome, _)) = &reviewed
            && !has_verdict
            && (outcome.status != FieldStatus::Uncertain
                || outcome.reason == Some(Reason::ReviewedBefore)
                || field.status != outcome.status)
        {
            let (reference_date, is_relative) = (field.reference_date, field.is_relative);
            *field = JudgedField { table: field.table.take(), reference_date, is_relative, ..outcome.clone() };
        }
        let row = row_for(name, key, Doubt::about(&ask, field), field, (json::to_string(spec), json::to_string(field)));
        if !has_verdict {
            self.count(&row);
        }
        self.rows.push(row);
        if let Some((outcome, row_ids)) = reviewed {
            *field = outcome;
            self.row_ids.insert(name.into(), row_ids);
        }
    }

    /// There is no `answer` for a file with no text. An answer is never withheld, so one in doubt is the person's.
    fn add_answer(&mut self, id: &str, question: &Question, images: &[Image], mut answer: Option<&mut Answer>) {
        let (ask, mut judged) = (Asked::Question(question.clone()), judge_answer(question, answer.as_deref()));
        let (key, binding) = self.subject(id, &ask, &judged, images).bind(&self.reviews);
        let mut doubt = None;
        if let (Binding::OnOtherTerms(verdict), Some(answer)) = (&binding, &mut answer)
            && verdict.weigh_against(&judged).reason == Some(Reason::ReviewedBefore)
        {
            verdict.overrule_answer(answer);
            (judged, doubt) = (judge_answer(question, Some(answer)), Some(Doubt::Judged(Reason::ReviewedBefore)));
        }
        let row = row_for(id, key, doubt, &judged, (json::to_string(question), json::to_string(&answer)));
        match (binding, answer) {
            (Binding::Holds(verdict), Some(answer)) => verdict.overrule_answer(answer),
            _ => self.count(&row),
        }
        self.rows.push(row);
    }

    fn count(&self, row: &FieldRow) {
        if row.doubt.is_some() && !self.entry.run.is_trial {
            self.entry.run.tally(|tally| tally.doubtful += 1);
        }
    }

    fn queue(self, reader: ModelRef, truncated: bool, error: Option<String>) {
        let (run, call) = (&self.entry.run, self.call);
        if run.is_trial {
            return;
        }
        run.workbench.store.queue_reading(ReadingRow {
            id: ReadingId::generate(),
            session: run.session.id.clone(),
            run: run.id.clone(),
            call: self.entry.row.id,
            source: self.source,
            document: self.document,
            kind: call.task.kind(),
            reader,
            label: call.options.label.clone(),
            locale: self.locale,
            reference_date: matches!(call.task, Task::Extract(_)).then(|| call.reference_date(run)),
            truncated,
            error,
            fields: self.rows,
        });
    }
}

fn row_for(
    name: &str,
    review_key: String,
    doubt: Option<Doubt>,
    field: &JudgedField,
    (spec, judged): (String, String),
) -> FieldRow {
    let (guess, status, confidence) = (field.guess.clone(), field.status, field.confidence);
    FieldRow { id: FieldId::generate(), name: name.into(), review_key, doubt, guess, status, confidence, spec, judged }
}

pub(super) async fn save(
    call: &ReaderCall,
    Outcome { reader, mut judged }: Outcome,
    source: &Source,
    entry: &Entry,
) -> Result<Reading> {
    if let (Judged::Fields(recalled), Task::Extract(specs), true) = (&mut judged, &call.task, entry.row.replayed) {
        entry.run.update_recalled(source.id, specs, recalled).await?;
    }
    let mut filing = Filing::open(call, source, entry).await?;
    let truncated = match (&mut judged, &call.task) {
        (Judged::Fields(Extraction { fields, truncated }), Task::Extract(specs)) => {
            fields.iter_mut().for_each(|(name, field)| filing.add_field(name, &specs[name], field));
            *truncated
        }
        (Judged::Answers(Classification { answers, truncated, .. }), Task::Classify { questions, images, .. }) => {
            answers.iter_mut().for_each(|(id, answer)| filing.add_answer(id, &questions[id], images, Some(answer)));
            *truncated
        }
        _ => unreachable!("an extractor gives fields, and a classifier answers"),
    };
    if let (Judged::Fields(extraction), RunKind::Script) = (&judged, entry.run.kind) {
        entry.run.withheld.lock().note_fields(extraction, &filing.rows);
    }
    let field_ids = filing.rows.iter().map(|row| (row.name.clone(), row.id.clone())).collect();
    let row_ids = std::mem::take(&mut filing.row_ids);
    filing.queue(reader, truncated, None);
    let json = Arc::new(json::to_string(&judged.result(Some(source.id))));
    let (gaps, ocr) = (source.gaps.clone(), source.ocr_engines());
    Ok(Reading { judged, json, source: source.id, gaps, ocr, field_ids, row_ids, usage: entry.row.usage })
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
    let mut filing = match Filing::open(call, source, entry).await {
        Ok(filing) => filing,
        Err(error) => return error,
    };
    match &call.task {
        Task::Extract(specs) => {
            specs.iter().for_each(|(name, spec)| filing.add_field(name, spec, &mut JudgedField::default()));
        }
        Task::Classify { questions, images, .. } => {
            questions.iter().for_each(|(id, question)| filing.add_answer(id, question, images, None));
        }
    }
    filing.queue(call.reader(&entry.run), false, Some(error.message.clone()));
    error.clone()
}
