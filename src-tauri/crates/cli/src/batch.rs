//! `extract` and `classify`.

use std::path::PathBuf;

use chrono::NaiveDate;
use readback_review::table::rows_of;
use readback_review::value_text;
use readback_types::{ErrorCode, Gap, ModelRef, Result};
use readback_workbench::batch::{BatchRequest, BatchTask, ExtractOptions, TextColumn};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::context::{Context, Exit};
use crate::input::{self, FieldArgs, LONE_QUESTION};
use crate::{output, script};

type Line = Map<String, Value>;

#[derive(clap::Args)]
pub struct BatchArgs {
    /// Files or folders. Each line {"id", "text"} of a .jsonl file is one input
    #[arg(value_name = "FILE", required = true)]
    paths: Vec<PathBuf>,
    /// The reader, in place of the default one. A hosted one is sent these files
    #[arg(long, value_name = "PROVIDER/MODEL")]
    reader: Option<ModelRef>,
    /// Read again what was read before. A hosted reader bills it again
    #[arg(long)]
    fresh: bool,
    #[command(flatten)]
    columns: ColumnArgs,
}

#[derive(clap::Args)]
pub struct ColumnArgs {
    /// Each line of a CSV file or workbook is one input, with its text under this heading
    #[arg(long, value_name = "HEADING")]
    text_column: Option<String>,
    /// The column that names each line, in place of its file and number
    #[arg(long, value_name = "HEADING", requires = "text_column")]
    id_column: Option<String>,
}

impl ColumnArgs {
    pub fn read(self) -> Option<TextColumn> {
        Some(TextColumn { text: self.text_column?, id: self.id_column })
    }
}

impl BatchArgs {
    pub fn consented_paths(&self) -> Vec<String> {
        self.paths.iter().filter(|_| self.reader.is_some()).map(|path| input::consent_for(path)).collect()
    }
}

#[derive(clap::Args)]
pub struct ExtractArgs {
    #[command(flatten)]
    pub batch: BatchArgs,
    #[command(flatten)]
    fields: FieldArgs,
    /// The day that "tomorrow" and dates with no year count from
    #[arg(long, value_name = "YYYY-MM-DD", value_parser = input::day)]
    reference_date: Option<NaiveDate>,
    /// Settles 1,234 and 03/04/2026 where the text does not, such as en-US or de-DE
    #[arg(long)]
    locale: Option<String>,
    /// The least confidence at which a value is accepted [default: 0.8]
    #[arg(long, value_name = "0..1")]
    threshold: Option<f64>,
}

#[derive(clap::Args)]
pub struct ClassifyArgs {
    #[command(flatten)]
    pub batch: BatchArgs,
    /// A JSON file such as {"type": "choice", "instructions": "…", "criteria": {"label": "meaning"}}
    #[arg(long, value_name = "FILE")]
    question: PathBuf,
}

pub async fn extract(args: ExtractArgs, context: &Context) -> Result<Exit> {
    let ExtractArgs {
        batch: BatchArgs { paths, reader: model, fresh, columns },
        fields,
        reference_date,
        locale,
        threshold,
    } = args;
    let options =
        ExtractOptions { model, reference_date, locale, threshold, label: None, fresh: fresh.then_some(true) };
    let task = BatchTask::Fields(fields.read()?);
    run(BatchRequest { paths, text_column: columns.read(), task, options }, describe_fields, context).await
}

pub async fn classify(args: ClassifyArgs, context: &Context) -> Result<Exit> {
    let task = BatchTask::Questions(input::questions(&args.question)?);
    let options = ExtractOptions {
        model: args.batch.reader,
        fresh: args.batch.fresh.then_some(true),
        ..ExtractOptions::default()
    };
    let (paths, text_column) = (args.batch.paths, args.batch.columns.read());
    run(BatchRequest { paths, text_column, task, options }, describe_answers, context).await
}

async fn run(request: BatchRequest, describe: fn(&Line) -> String, context: &Context) -> Result<Exit> {
    let (started, mut results) = context.workbench.follow_batch(request).await?;
    while let Some((id, result)) = results.recv().await {
        match result {
            Ok(line) if context.json => output::json(&Line::from_iter([("id".into(), id)].into_iter().chain(line))),
            Ok(line) => {
                let cut =
                    if line.get("truncated") == Some(&true.into()) { " (only in part: it is too long)" } else { "" };
                out!("{}{cut}{}", plain(&id), describe(&line));
                let gaps = line.get("gaps").and_then(|gaps| Vec::<Gap>::deserialize(gaps).ok());
                gaps.iter().flatten().for_each(|gap| out!("  {gap}"));
            }
            Err(error) => {
                if context.json {
                    output::json(&json!({ "id": id, "error": error.message }));
                }
                // An unreadable file's message names it.
                note!("error: {}", if error.code == ErrorCode::Unreadable { error } else { error.during(plain(&id)) });
            }
        }
    }
    let finished = started.finished().await?;
    finished.unsaved.map_or(Ok(()), Err)?;
    let run = finished.row.summary;
    if let Some(error) = run.error.as_ref().filter(|error| error.code == ErrorCode::Cancelled || run.tally.calls > 1) {
        note!("error: {error}");
    }
    if !context.json {
        script::note_summary(&run);
    }
    Ok(Exit::done_if(run.error.is_none()))
}

/// A value as a person would write it, or a dash for none. A table has a line for each row.
pub fn plain(value: &Value) -> String {
    let cells = |row: &Value| Vec::from_iter(row.as_object().into_iter().flat_map(Map::values).map(plain)).join(" | ");
    match rows_of(value) {
        Some(rows) => rows.iter().map(|row| format!("\n    {}", cells(row))).collect(),
        None if value.is_null() => "-".into(),
        None => value_text(value),
    }
}

fn describe_fields(line: &Line) -> String {
    let values = line["values"].as_object().into_iter().flatten();
    let width = values.clone().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let describe = |(name, value): (&String, &Value)| {
        let entry = |section: &str| line.get(section)?.get(name);
        let shown = match (entry("uncertain"), entry("rejected")) {
            (Some(doubt), _) if doubt["problem"].is_string() => {
                format!("? (uncertain: {}){}", plain(&doubt["problem"]), plain(&doubt["guess"]))
            }
            (Some(doubt), _) => {
                let confidence = doubt["confidence"].as_f64().map(|confidence| format!("confidence {confidence:.2}"));
                let why = doubt["reason"].as_str().map(|reason| reason.replace('_', " ")).or(confidence);
                format!("? {} (uncertain: {})", plain(&doubt["guess"]), why.as_deref().unwrap_or("no confidence"))
            }
            (_, Some(problem)) => format!("! {}", plain(problem)),
            _ => plain(value),
        };
        format!("\n  {name:width$}  {shown}")
    };
    values.map(describe).collect()
}

fn describe_answers(line: &Line) -> String {
    let describe = |(id, answer): (&String, &Value)| {
        let number = |value: &Value| format!("{:.2}", value.as_f64().unwrap_or_default());
        let shown = match answer["type"].as_str()? {
            "choice" => {
                let choice = answer["choice"].as_str()?;
                format!("{choice} ({})", number(&answer["probabilities"][choice]))
            }
            "score" => format!("score {}", number(&answer["score"])),
            _ => format!("probability of yes {}", number(&answer["probability"])),
        };
        Some(if id == LONE_QUESTION { format!("\t{shown}") } else { format!("\n  {id}  {shown}") })
    };
    line.iter().filter_map(describe).collect()
}
