//! Scoring readers, and a user's own parser, on a labelled set. Each gets a trial run, which reviews do not touch.

mod scores;
mod set;

use std::path::PathBuf;

use futures::{FutureExt, StreamExt};
use readback_reader::score::verdict;
use readback_store::{RunSummary, Session};
use readback_types::{Error, ErrorCode, FieldStatus, ModelRef, Origin, Result, RunKind, RunStatus, Source};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::oneshot;
use ts_rs::TS;

use self::scores::{Answers, Given};
pub use self::scores::{CalibrationBin, EvalMiss, EvalReport, FieldScore, QuestionScore, ReaderScore};
use self::set::Row;
use crate::Workbench;
use crate::batch::{BatchTask, ExtractOptions, IN_HAND};
use crate::gate::{self, Judged, ReaderCall, ReaderInput, Task};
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

commands! {
    eval(request: EvalRequest) -> EvalReport;
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct EvalRequest {
    /// Lines of `{id, text, expected | label}`, each perhaps with `accept`, `referenceDate` and `locale`.
    pub set: PathBuf,
    pub task: BatchTask,
    /// With no reader and no script, the default reader is scored.
    pub readers: Vec<ModelRef>,
    pub scripts: Vec<EvalScript>,
    /// Only this many rows, from the top.
    pub limit: Option<u32>,
    /// Its `model` is not used.
    pub options: ExtractOptions,
}

/// It gets `inputs.text` and `inputs.id`, and returns an object of fields, or a label.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct EvalScript {
    pub name: String,
    pub code: String,
}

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
    /// and the rows are saved as coming from `saved_as`.
    pub(crate) async fn eval_lines(
        &self,
        request: EvalRequest,
        text: &str,
        origins: &[Origin],
        saved_as: &[Origin],
    ) -> Result<EvalReport> {
        let EvalRequest { set, task, mut readers, scripts, limit, options } = request;
        options.check()?;
        task.check()?;
        let rows = set::rows(&set, text, &task, &options, limit.map_or(usize::MAX, |limit| limit as usize))?;
        let kind = Task::from(task.clone()).kind();
        if readers.is_empty() && scripts.is_empty() {
            readers.push(self.reader_endpoint(kind, None).await?.model.reference());
        }
        for reader in &readers {
            self.reader_endpoint(kind, Some(reader)).await?;
        }
        let threshold = options.threshold.unwrap_or(self.settings.preferences()?.threshold);
        let title = format!("Evaluate {}", set.file_name().unwrap_or_default().to_string_lossy());
        let session = self.session_for(None, &title, None).await?;
        origins.iter().for_each(|origin| self.session_state(&session).admit(origin));

        let mut report = EvalReport { rows: rows.len() as u32, threshold, readers: Vec::new() };
        for reader in readers {
            let options = ExtractOptions { model: Some(reader.clone()), ..options.clone() };
            let trial = self
                .try_reader(self.trial(RunKind::Batch, &reader.to_string(), &session), saved_as, &rows, &task, &options)
                .await?;
            report.readers.push(score(reader.to_string(), trial, &task, &rows, threshold)?);
        }
        for EvalScript { name, code } in scripts {
            let trial = self.try_script(self.trial(RunKind::Script, &name, &session), &code, &rows, &task).await?;
            report.readers.push(score(name, trial, &task, &rows, threshold)?);
        }
        Ok(report)
    }

    fn trial(&self, kind: RunKind, name: &str, session: &Session) -> Plan {
        Plan { is_trial: true, ..Plan::new(self, kind, &format!("Evaluate {name}"), session.clone()) }
    }

    async fn try_reader(
        &self,
        plan: Plan,
        origins: &[Origin],
        rows: &[Row],
        task: &BatchTask,
        options: &ExtractOptions,
    ) -> Result<Trial> {
        let call = |row: &Row| ReaderCall {
            input: ReaderInput::From(Source::new(row.text.clone()), origins.to_vec()),
            task: task.clone().into(),
            options: ExtractOptions {
                reference_date: row.reference_date.or(options.reference_date),
                locale: row.locale.clone().or_else(|| options.locale.clone()),
                label: Some(row.id.as_str().map_or_else(|| row.id.to_string(), str::to_owned)),
                ..options.clone()
            },
        };
        let calls: Vec<_> = rows.iter().map(call).collect();
        let run = Run::begin(self, plan).await?;
        run.tally(|tally| tally.expected = Some(rows.len() as u32));
        let (sender, receiver) = oneshot::channel();
        let started = run.clone().spawn(async move {
            let readings = futures::stream::iter(calls).map(|call| gate::pass(&run, call, None)).buffered(IN_HAND);
            let all =
                readings.map(|reading| reading.map(|reading| answers(reading.judged))).collect::<Vec<_>>().boxed();
            let all = run.until_stopped(all.map(Ok)).await;
            Ending::of(&all.map(|all| sender.send(all)))
        });
        Ok((started.finished().await?.row.summary, receiver.await.unwrap_or_default()))
    }

    async fn try_script(&self, mut plan: Plan, code: &str, rows: &[Row], task: &BatchTask) -> Result<Trial> {
        let options_line = code
            .split_inclusive('\n')
            .next()
            .filter(|line| line.trim_start().starts_with("// @options"))
            .unwrap_or_default();
        plan.script = Some([options_line, EACH_ROW[0], &code[options_line.len()..], EACH_ROW[1]].concat());
        plan.inputs =
            json!({ "rows": rows.iter().map(|row| json!({ "id": row.id, "text": row.text })).collect::<Value>() });
        let finished = self.spawn_script(plan).await?.finished().await?.row;
        let outcomes: Vec<Value> =
            finished.value.and_then(|value| serde_json::from_str(&value).ok()).unwrap_or_default();
        Ok((finished.summary, outcomes.iter().map(|outcome| returned(outcome, task)).collect()))
    }
}

fn answers(judged: Judged) -> Answers {
    match judged {
        Judged::Fields(extraction) => (extraction.fields.into_iter())
            .map(|(name, field)| {
                let is_accepted = field.status == FieldStatus::Accepted;
                (name, Given { guess: field.guess, is_accepted, confidence: field.confidence, reason: field.reason })
            })
            .collect(),
        Judged::Answers(classification) => (classification.answers.iter())
            .map(|(id, answer)| {
                let (guess, probability) = verdict(answer);
                (id.clone(), Given { guess, is_accepted: true, confidence: Some(probability), reason: None })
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
        (name.clone(), Given { guess: guess.clone(), is_accepted: true, ..Given::default() })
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

fn score(
    reader: String,
    (run, outcomes): Trial,
    task: &BatchTask,
    rows: &[Row],
    threshold: f64,
) -> Result<ReaderScore> {
    if run.status == RunStatus::Cancelled {
        return Err(Error::cancelled());
    }
    let first_failure = outcomes.iter().find_map(|outcome| outcome.as_ref().err().map(ToString::to_string));
    let mut answers: Vec<Answers> = outcomes.iter().map(|outcome| outcome.clone().unwrap_or_default()).collect();
    answers.resize(rows.len(), Answers::new());
    let failed = rows.len().saturating_sub(outcomes.iter().flatten().count()) as u32;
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
        questions: Default::default(),
        misses: Vec::new(),
    };
    score.add_up(task, rows, &answers, threshold);
    Ok(score)
}
