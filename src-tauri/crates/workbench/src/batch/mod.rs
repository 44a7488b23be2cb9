//! A reader over files, with no script.

mod folder;
mod inputs;
mod lines;

use std::path::PathBuf;
use std::sync::Arc;

use futures::{Stream, StreamExt};
use indexmap::IndexMap;
use readback_review::table::{PartId, RowId};
use readback_types::lesson::Learned;
use readback_types::{
    Error, ErrorCode, FieldId, FieldStatus, Fields, JudgedField, Origin, Questions, Result, RunKind, Span, TableRow,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tokio::sync::mpsc;
use ts_rs::TS;

pub(crate) use self::inputs::{Input, MAX_INPUTS, label_of, too_many};
pub use self::lines::TextColumn;
use crate::Workbench;
pub use crate::gate::ExtractOptions;
use crate::gate::{self, Judged, ReaderCall, Reading, Task};
use crate::run::{Ending, Plan, Run, Started};

/// Inputs that are loaded or being read at one time.
pub(crate) const IN_HAND: usize = 64;

commands! {
    start_batch(request: BatchRequest) -> Started;
    is_folder(path: PathBuf) -> bool;
    sheet_headings(paths: Vec<PathBuf>) -> Vec<String>;
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct BatchRequest {
    /// A folder stands for its files, and a `.jsonl` file for its lines.
    pub paths: Vec<PathBuf>,
    /// With it, a CSV file or a workbook stands for its lines too.
    #[ts(optional)]
    pub text_column: Option<TextColumn>,
    pub task: BatchTask,
    pub options: ExtractOptions,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum BatchTask {
    Fields(Fields),
    Questions(Questions),
}

impl BatchTask {
    /// Refuses once what every input would fail on.
    pub(crate) fn check(&self) -> Result<()> {
        match self {
            Self::Fields(_) => Ok(()),
            Self::Questions(questions) => readback_reader::check_questions(questions),
        }
    }
}

impl From<BatchTask> for Task {
    fn from(task: BatchTask) -> Self {
        match task {
            BatchTask::Fields(fields) => Self::Extract(fields),
            BatchTask::Questions(questions) => Self::Classify { questions, state_is_json: false, images: Vec::new() },
        }
    }
}

/// Each input's id and result, in the order of the inputs.
pub type BatchResults = mpsc::UnboundedReceiver<(Value, Result<Map<String, Value>>)>;

#[derive(Serialize)]
struct FieldDetail<'a> {
    id: Option<String>,
    status: FieldStatus,
    guess: &'a Value,
    confidence: Option<f64>,
    span: Option<Span>,
    #[serde(skip_serializing_if = "Option::is_none")]
    learned: Option<&'a Learned>,
    /// A table's, each by column.
    #[serde(skip_serializing_if = "Option::is_none")]
    rows: Option<Vec<IndexMap<&'a String, FieldDetail<'a>>>>,
}

impl<'a> FieldDetail<'a> {
    fn of(id: Option<String>, field: &'a JudgedField) -> Self {
        let JudgedField { status, guess, confidence, spans, .. } = field;
        Self {
            id,
            status: *status,
            guess,
            confidence: *confidence,
            span: Span::around(spans),
            learned: field.learned.as_ref(),
            rows: None,
        }
    }

    fn of_rows(field: &FieldId, rows: &'a [TableRow], ids: Option<&Vec<RowId>>) -> Vec<IndexMap<&'a String, Self>> {
        let cells = |(row, id): (&'a TableRow, RowId)| {
            let id = |column| PartId { field: field.clone(), row: id, column: Some(column) }.to_string();
            row.cells.iter().enumerate().map(|(index, (name, cell))| (name, Self::of(Some(id(index)), cell))).collect()
        };
        rows.iter().zip(ids.cloned().unwrap_or_else(|| RowId::of_each(rows))).map(cells).collect()
    }
}

/// What a script would get, how its file was read, and for an extraction each field's id and place.
fn detailed(reading: &Reading) -> Map<String, Value> {
    let mut result = reading.judged.result(Some(reading.source));
    let about_the_file = [("gaps", json!(reading.gaps)), ("ocr", json!(reading.ocr))];
    for (key, list) in about_the_file.into_iter().filter(|(_, list)| list[0] != Value::Null) {
        result.entry(key).or_insert(list);
    }
    if let Judged::Fields(extraction) = &reading.judged {
        let details = extraction.fields.iter().map(|(name, field)| {
            let id = reading.field_ids.get(name);
            let rows = id.zip(field.table.as_ref());
            let rows = rows.map(|(id, table)| FieldDetail::of_rows(id, &table.rows, reading.row_ids.get(name)));
            (name, FieldDetail { rows, ..FieldDetail::of(id.map(FieldId::to_string), field) })
        });
        result.insert("fields".into(), json!(IndexMap::<_, _>::from_iter(details)));
    }
    result
}

impl Run {
    /// Reads `inputs` side by side, and gives each one's id and reading in order.
    pub(crate) fn read_all(
        self: &Arc<Self>,
        inputs: Vec<Input>,
        task: Task,
        options: ExtractOptions,
    ) -> impl Stream<Item = (Value, Result<Reading>)> + use<> {
        let (run, workbench, fresh) = (self.clone(), self.workbench.clone(), options.is_fresh(self));
        let loaded = futures::stream::iter(inputs).map(move |input| input.load(workbench.clone(), fresh)).buffered(4);
        let read = move |(id, input): (Value, _)| {
            let label = Some(label_of(&id));
            let call = ReaderCall { input, task: task.clone(), options: ExtractOptions { label, ..options.clone() } };
            let reading = gate::pass(&run, call, None);
            async move { (id, reading.await) }
        };
        loaded.map(read).buffered(IN_HAND)
    }
}

impl Workbench {
    pub async fn start_batch(&self, request: BatchRequest) -> Result<Started> {
        Ok(self.follow_batch(request).await?.0)
    }

    /// An input that fails is reported, and the batch goes on.
    pub async fn follow_batch(&self, request: BatchRequest) -> Result<(Started, BatchResults)> {
        request.task.check()?;
        let (roots, inputs) = self.list_inputs(&request.paths, request.text_column.as_ref()).await?;
        let task = Task::from(request.task);
        let verb = if matches!(task, Task::Extract(_)) { "Extract" } else { "Classify" };
        let title = match roots.as_slice() {
            [only] => format!("{verb} {}", only.file_name().unwrap_or(only.as_os_str()).to_string_lossy()),
            _ => format!("{verb} {} inputs", inputs.len()),
        };
        request.options.check()?;
        // A reader that cannot be set up fails the batch, rather than each of its inputs.
        self.reader_endpoint(task.kind(), request.options.model.as_ref()).await?;
        let session = self.session_for(None, &title, None).await?;
        let run = Run::begin(self, Plan::new(self, RunKind::Batch, &title, session)).await?;
        roots.into_iter().for_each(|root| run.session.admit(&Origin::Path(root)));

        let (updates, receiver) = mpsc::unbounded_channel();
        let total = inputs.len();
        run.tally(|tally| tally.expected = Some(total as u32));
        let mut readings = run.read_all(inputs, task, request.options).boxed();
        let work = async move {
            let (mut failed, mut first_failure) = (0, None);
            while let Some((id, reading)) = readings.next().await {
                if let Err(error) = &reading {
                    failed += 1;
                    first_failure.get_or_insert_with(|| error.clone());
                }
                let _ = updates.send((id, reading.map(|reading| detailed(&reading))));
            }
            match first_failure {
                Some(first) if total == 1 => Err(first),
                Some(first) => Err(Error::new(
                    ErrorCode::Unreadable,
                    format!("{failed} of {total} inputs failed. The first: {first}"),
                )),
                None => Ok(()),
            }
        };
        Ok((run.clone().spawn(async move { Ending::of(&run.until_stopped(work).await) }), receiver))
    }
}
