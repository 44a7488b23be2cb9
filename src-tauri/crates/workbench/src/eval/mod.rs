//! Scoring readers, and a user's own parser, on a labelled set. Each gets a trial run, which reviews do not touch.

mod curve;
mod set;

use std::path::PathBuf;
use std::sync::Arc;

use futures::{FutureExt, StreamExt};
use indexmap::IndexSet;
use readback_reader::metrics::{Answers, Given};
pub use readback_reader::metrics::{EvalReport, LearningPoint, ReaderScore};
use readback_reader::score::verdict;
use readback_review::learning::Library;
use readback_store::{RunSummary, Session};
use readback_types::{
    Error, ErrorCode, FieldStatus, JudgedField, ModelKind, ModelRef, Origin, Result, RunKind, RunStatus, Source,
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::oneshot;
use ts_rs::TS;

use self::set::{Content, Row};
use crate::Workbench;
use crate::batch::{BatchTask, ExtractOptions, IN_HAND};
use crate::gate::{self, Judged, ReaderCall, ReaderInput, Task};
use crate::learning::RunLearning;
use crate::run::{Ending, Plan, Run};

/// Calls a user's script once a row. It adds no line ahead of that script, whose errors keep their line numbers.
const EACH_ROW: [&str; 2] = [
    "const parseRow = async (inputs) => { ",
    "\n};
const outcomes = [];
for (const row of inputs.rows) {
  outcomes.push(await parseRow(row).then((value) => ({ value }), (error) => ({ error: String(error) })));
}
return outcomes;",
];

const FILES_IN_HAND: usize = 4;

commands! {
    eval(request: EvalRequest) -> EvalReport;
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct EvalRequest {
    /// Lines of `{id, text | file, expected | label}`, each perhaps with `accept`, `fields`, `referenceDate` and `locale`.
    pub set: PathBuf,
    /// For the rows that have no fields of their own.
    pub task: Option<BatchTask>,
    /// With no reader and no script, the default reader is scored.
    pub readers: Vec<ModelRef>,
    pub scripts: Vec<EvalScript>,
    /// Only this many rows, from the top.
    pub limit: Option<u32>,
    /// Review this many rows from the top as their labels say, and score the others.
    #[ts(optional)]
    pub learn: Option<u32>,
    /// Its `model` is not used.
    pub options: ExtractOptions,
}

/// It gets `inputs.text` and `inputs.id`, and returns an object of fields, or a label.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct EvalScript {
    pub name: String,
    pub code: String,
}

/// What a row gives its readers, and where that came from.
type Loaded = Result<(Source, Vec<Origin>)>;

/// A finished run, with each row's answers.
type Trial = (RunSummary, Vec<Result<Answers>>);

impl Workbench {
    /// The readers take turns, so that each one's time is its own. Stopping a reader's run ends the whole.
    pub async fn eval(&self, request: EvalRequest) -> Result<EvalReport> {
        let set = &request.set;
        let text = readback_documents::File::open(set)
            .await
            .and_then(|file| readback_documents::decode(&file.name, &file.bytes))?;
        let origins = [Origin::Path(set.canonicalize().unwrap_or_else(|_| set.clone()))];
        self.eval_lines(request, &text, &origins, &origins).await
    }

    /// As `eval`, with `text` for the set's content. A hosted reader needs consent for all of `origins`,
    /// and for the rows' files. The rows' own texts are saved as coming from `saved_as`.
    pub(crate) async fn eval_lines(
        &self,
        request: EvalRequest,
        text: &str,
        origins: &[Origin],
        saved_as: &[Origin],
    ) -> Result<EvalReport> {
        let EvalRequest { set, task, mut readers, scripts, limit, learn, options } = request;
        options.check()?;
        task.as_ref().map(BatchTask::check).transpose()?;
        let rows = set::rows(&set, text, task.as_ref(), &options, limit.map_or(usize::MAX, |limit| limit as usize))?;
        let kind = Task::from(rows[0].task.clone()).kind();
        let learn = learn.map(|count| count as usize);
        if learn.is_some() && (kind != ModelKind::Extractor || !scripts.is_empty()) {
            return Err(Error::invalid(
                "Only a reader of fields learns from reviews, and not a classifier or a script.",
            ));
        }
        if let Some(count) = learn.filter(|count| *count >= rows.len()) {
            let advice = format!("The set has {} rows, so reviewing {count} leaves none to score.", rows.len());
            return Err(Error::invalid(advice));
        }
        if readers.is_empty() && scripts.is_empty() {
            readers.push(self.reader_endpoint(kind, None).await?.model.reference());
        }
        for reader in &readers {
            self.reader_endpoint(kind, Some(reader)).await?;
        }
        let threshold = options.threshold.unwrap_or(self.settings.preferences()?.threshold);
        let title = format!("Evaluate {}", set.file_name().unwrap_or_default().to_string_lossy());
        let session = self.session_for(None, &title, None).await?;
        let loads: Vec<_> = rows.iter().map(|row| self.load_row(row, saved_as)).collect();
        let inputs: Vec<Loaded> = futures::stream::iter(loads).buffered(FILES_IN_HAND).collect().await;
        let state = self.session_state(&session);
        let rows_origins = inputs.iter().flatten().flat_map(|(_, origins)| origins);
        origins.iter().chain(rows_origins).for_each(|origin| state.admit(origin));

        let unscored = rows.iter().flat_map(Row::unscored).collect::<IndexSet<_>>().into_iter().cloned().collect();
        let mut report =
            EvalReport { rows: (rows.len() - learn.unwrap_or(0)) as u32, threshold, readers: Vec::new(), unscored };
        for reader in readers {
            if let Some(count) = learn {
                let learning = self.try_learning((&reader, &session), (&rows, &inputs), count, threshold);
                report.readers.push(Box::pin(learning).await?);
                continue;
            }
            let plan = self.trial(RunKind::Batch, &reader.to_string(), &session);
            let (run, read) = self.try_reader(plan, &reader, &rows, &inputs, None).await?;
            let trial = (run, read.into_iter().map(|judged| judged.map(answers)).collect());
            report.readers.push(score(reader.to_string(), trial, &rows, threshold)?);
        }
        for EvalScript { name, code } in scripts {
            let trial = self.try_script(self.trial(RunKind::Script, &name, &session), &code, &rows, &inputs).await?;
            report.readers.push(score(name, trial, &rows, threshold)?);
        }
        Ok(report)
    }

    fn trial(&self, kind: RunKind, name: &str, session: &Session) -> Plan {
        Plan { is_trial: true, ..Plan::new(self, kind, &format!("Evaluate {name}"), session.clone()) }
    }

    async fn load_row(&self, row: &Row, text_origins: &[Origin]) -> Loaded {
        match &row.content {
            Content::Text(text) => Ok((Source::new(text.clone()), text_origins.to_vec())),
            Content::File(path) => {
                let source = self.read_path(path, true).await.map_err(|unreadable| unreadable.error)?;
                Ok((source, vec![Origin::Path(path.clone())]))
            }
        }
    }

    async fn try_reader(
        &self,
        plan: Plan,
        reader: &ModelRef,
        rows: &[Row],
        inputs: &[Loaded],
        library: Option<Arc<Library>>,
    ) -> Result<(RunSummary, Vec<Result<Judged>>)> {
        let call = |(row, input): (&Row, &Loaded)| {
            input.clone().map(|(source, origins)| ReaderCall {
                input: ReaderInput::From(source, origins),
                task: row.task.clone().into(),
                options: ExtractOptions { model: Some(reader.clone()), ..row.options.clone() },
            })
        };
        let calls: Vec<_> = rows.iter().zip(inputs).map(call).collect();
        let run = Run::begin(self, plan).await?;
        run.shared::<RunLearning>().for_trial.get_or_init(|| library.unwrap_or_default());
        run.tally(|tally| tally.expected = Some(inputs.iter().flatten().count() as u32));
        let (sender, receiver) = oneshot::channel();
        let started = run.clone().spawn(async move {
            let read = |call: Result<ReaderCall>| {
                let reading = call.map(|call| gate::pass(&run, call, None));
                async move { Ok::<_, Error>(reading?.await?.judged) }
            };
            let all = futures::stream::iter(calls).map(read).buffered(IN_HAND).collect::<Vec<_>>().boxed();
            let all = run.until_stopped(all.map(Ok)).await;
            Ending::of(&all.map(|all| sender.send(all)))
        });
        Ok((started.finished().await?.row.summary, receiver.await.unwrap_or_default()))
    }

    async fn try_script(&self, mut plan: Plan, code: &str, rows: &[Row], inputs: &[Loaded]) -> Result<Trial> {
        let options_line = code
            .split_inclusive('\n')
            .next()
            .filter(|line| line.trim_start().starts_with("// @options"))
            .unwrap_or_default();
        plan.script = Some([options_line, EACH_ROW[0], &code[options_line.len()..], EACH_ROW[1]].concat());
        let readable = rows.iter().zip(inputs).filter_map(|(row, input)| {
            let (source, _) = input.as_ref().ok()?;
            Some(json!({ "id": row.id, "text": source.text.as_str() }))
        });
        plan.inputs = json!({ "rows": readable.collect::<Value>() });
        let finished = self.spawn_script(plan).await?.finished().await?.row;
        let outcomes: Vec<Value> =
            finished.value.and_then(|value| serde_json::from_str(&value).ok()).unwrap_or_default();
        let mut outcomes = outcomes.iter();
        let answers = rows.iter().zip(inputs).map_while(|(row, input)| match input {
            Ok(_) => Some(returned(outcomes.next()?, &row.task)),
            Err(error) => Some(Err(error.clone())),
        });
        Ok((finished.summary, answers.collect()))
    }
}

fn answers(judged: Judged) -> Answers {
    match judged {
        Judged::Fields(extraction) => (extraction.fields.into_iter())
            .map(|(name, JudgedField { guess, status, confidence, reason, .. })| {
                (name, Given { guess, status, confidence, reason })
            })
            .collect(),
        Judged::Answers(classification) => (classification.answers.iter())
            .map(|(id, answer)| {
                let (guess, probability) = verdict(answer);
                (
                    id.clone(),
                    Given { guess, status: FieldStatus::Accepted, confidence: Some(probability), reason: None },
                )
            })
            .collect(),
    }
}

/// What a user's script gave for a row. Whatever is not null counts as accepted.
fn returned(outcome: &Value, task: &BatchTask) -> Result<Answers> {
    if let Some(error) = outcome["error"].as_str() {
        return Err(Error::new(ErrorCode::Script, error));
    }
    let given = |(name, guess): (&String, &Value)| {
        (name.clone(), Given { guess: guess.clone(), status: FieldStatus::Accepted, ..Given::default() })
    };
    match (&outcome["value"], task) {
        (Value::Null, _) => Ok(Answers::new()),
        (value @ Value::Object(own), _) => Ok(value["values"].as_object().unwrap_or(own).iter().map(given).collect()),
        (label, BatchTask::Questions(questions)) => Ok(questions.keys().take(1).map(|id| given((id, label))).collect()),
        (_, BatchTask::Fields(_)) => {
            Err(Error::new(ErrorCode::Script, "The script must return an object of fields, such as { total: 42.1 }."))
        }
    }
}

fn score(reader: String, (run, outcomes): Trial, rows: &[Row], threshold: f64) -> Result<ReaderScore> {
    if run.status == RunStatus::Cancelled {
        return Err(Error::cancelled());
    }
    let first_failure = outcomes.iter().find_map(|outcome| outcome.as_ref().err().map(ToString::to_string));
    let mut answers: Vec<_> = outcomes.into_iter().map(Result::ok).collect();
    answers.resize(rows.len(), None);
    let failed = answers.iter().filter(|answers| answers.is_none()).count() as u32;
    let ended_early = || (failed > 0).then(|| "The script ended early. Use return, and not exit().".into());
    let mut score = ReaderScore {
        reader,
        run: run.id,
        failed,
        error: run.error.map(|error| error.to_string()).or(first_failure).or_else(ended_early),
        usage: run.tally.usage,
        ms: run.ms.unwrap_or_default(),
        fields: Default::default(),
        total: None,
        tables: Default::default(),
        table_total: None,
        questions: Default::default(),
        misses: Vec::new(),
        learning: Vec::new(),
    };
    score.add_up(&Vec::from_iter(rows.iter().map(Row::labelled)), &answers, threshold);
    Ok(score)
}
