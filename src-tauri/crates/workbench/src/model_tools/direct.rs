//! The model's calls with no script around them: `extract`, `read_source` and declared tools.

use std::sync::Arc;

use chrono::NaiveDate;
use readback_store::Durability;
use readback_types::{Error, Fields, Result, Source, SourceId, ellipsize};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::present::{RESULT_BYTES, fit};
use super::{ModelCall, ModelResult, parse_arguments};
use crate::gate::{self, ExtractOptions, ReadSourceCall, ReaderCall, ReaderInput, Task, ToolCall, ToolReply};
use crate::run::{Ending, Plan, Run};
use crate::{Workbench, json};

/// What `read_source` gives unless told otherwise, in characters.
const PAGE: usize = 8000;
const MATCHES_SHOWN: usize = 20;
const MATCH_CONTEXT_BYTES: usize = 200;

pub(super) async fn run(workbench: &Workbench, plan: Plan, call: &ModelCall<'_>) -> Result<ModelResult> {
    let run = Run::begin(workbench, plan).await?;
    let work = async {
        match call.name {
            "extract" => extract(&run, parse_arguments(call)?).await,
            "read_source" => read_source(&run, parse_arguments(call)?).await,
            "bash" => Ok(command_output(&call_tool(&run, "bash", Some(parse_arguments(call)?)).await?)),
            name => Ok(ordinary(&call_tool(&run, name, Some(parse_arguments(call)?)).await?)),
        }
    };
    let result = run.until_stopped(work).await;
    let mut ending = Ending::of(&result);
    let mut result = result.unwrap_or_else(|mut error| {
        error.message.extend(run.effects.lock().in_full().map(|effects| format!("\n\n{effects}")));
        ModelResult::failure(error)
    });
    if result.is_error {
        ending
            .error
            .get_or_insert_with(|| Error::new(readback_types::ErrorCode::Tool, ellipsize(&result.text, 2000)).into());
    }
    result.run = Some(run.finish(ending).await.row.summary.id);
    Ok(result)
}

async fn call_tool(run: &Arc<Run>, name: &str, arguments: Option<Box<RawValue>>) -> Result<ToolReply> {
    let arguments = arguments.map_or_else(|| crate::api::encode(serde_json::Map::new()), Ok)?;
    gate::pass(run, ToolCall { name: name.into(), arguments }, None).await
}

fn ordinary(reply: &ToolReply) -> ModelResult {
    let text = fit(&reply.source.text_with_gaps(), RESULT_BYTES, || reply.source.id);
    ModelResult {
        text,
        images: ToolReply::images(Some(reply.form), reply.json.as_ref()),
        is_error: reply.is_error,
        run: None,
    }
}

/// As a terminal shows it, which takes fewer tokens than the JSON that a script gets.
fn command_output(reply: &ToolReply) -> ModelResult {
    #[derive(Deserialize)]
    struct Ended {
        output: String,
        exit_code: i32,
    }
    let text = match serde_json::from_str(&reply.source.text) {
        Ok(Ended { output, exit_code: 0 }) => output,
        Ok(Ended { output, exit_code }) => format!("{output}\nCommand exited with code {exit_code}."),
        Err(_) => return ordinary(reply),
    };
    ModelResult { text: fit(&text, RESULT_BYTES, || reply.source.id), ..ModelResult::default() }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ExtractArguments {
    tool: Option<String>,
    args: Option<Box<RawValue>>,
    source: Option<SourceId>,
    fields: Fields,
    reference_date: Option<NaiveDate>,
}

async fn extract(run: &Arc<Run>, arguments: ExtractArguments) -> Result<ModelResult> {
    let (input, fallback) = match (&arguments.tool, arguments.source) {
        (Some(tool), None) => {
            let reply = call_tool(run, tool, arguments.args).await?;
            if reply.is_error {
                return Ok(led_by("Extraction skipped: the tool reported an error.", ordinary(&reply)));
            }
            (ReaderInput::From(reply.source.clone(), reply.origins.to_vec()), Some(ordinary(&reply)))
        }
        (None, Some(source)) => (ReaderInput::Saved(source), None),
        _ => return Err(Error::invalid("extract takes either tool (with args) or source.")),
    };
    let options = ExtractOptions { reference_date: arguments.reference_date, ..ExtractOptions::default() };
    let reading = gate::pass(run, ReaderCall { input, task: Task::Extract(arguments.fields), options }, None).await;
    let is_saved = run.workbench.store.flush(Durability::Process).await.is_ok();
    match (reading, fallback) {
        (Ok(reading), Some(fallback)) if !is_saved => {
            Ok(led_by(&json::to_string(&reading.judged.result(None)), fallback))
        }
        (Ok(reading), _) => {
            Ok(ModelResult { text: fit(&reading.json, RESULT_BYTES, || reading.source), ..ModelResult::default() })
        }
        (Err(error), Some(fallback)) => Ok(led_by(&format!("Extraction failed: {error}"), fallback)),
        (Err(error), None) => Err(error.during("Extraction failed")),
    }
}

fn led_by(lead: &str, result: ModelResult) -> ModelResult {
    ModelResult { text: format!("{lead}\n\n{}", result.text), ..result }
}

#[derive(Deserialize)]
struct ReadArguments {
    source: String,
    offset: Option<usize>,
    limit: Option<usize>,
    find: Option<String>,
}

async fn read_source(run: &Arc<Run>, arguments: ReadArguments) -> Result<ModelResult> {
    let Source { id, document, .. } = gate::pass(run, ReadSourceCall { reference: arguments.source }, None).await?;
    let text = &document.text;
    let (offset, total) = (arguments.offset.unwrap_or(0), text.chars().count());
    let byte_at = |text: &str, offset: usize| text.char_indices().nth(offset).map_or(text.len(), |(byte, _)| byte);
    let rest = &text[byte_at(text, offset)..];
    let shown = match arguments.find.filter(|needle| !needle.is_empty()) {
        Some(needle) => matches(rest, offset, &needle),
        None => {
            let end = byte_at(rest, arguments.limit.unwrap_or(PAGE)).min(rest.floor_char_boundary(RESULT_BYTES - 100));
            let next = offset + rest[..end].chars().count();
            match end < rest.len() {
                true => {
                    format!("{}\n[Characters {offset} to {next} of {total}. Go on with offset {next}.]", &rest[..end])
                }
                false if rest.is_empty() => format!("[The source has {total} characters.]"),
                false => rest.into(),
            }
        }
    };
    Ok(ModelResult { text: fit(&shown, RESULT_BYTES, || id), ..ModelResult::default() })
}

/// The words around each match, with its offset. Latin letters match in either case.
fn matches(text: &str, first_offset: usize, needle: &str) -> String {
    let found: Vec<usize> =
        text.to_ascii_lowercase().match_indices(&needle.to_ascii_lowercase()).map(|(at, _)| at).collect();
    let mut shown = format!("{} matches for {needle:?}.", found.len());
    for &at in found.iter().take(MATCHES_SHOWN) {
        let start = text.floor_char_boundary(at.saturating_sub(MATCH_CONTEXT_BYTES));
        let end = text.ceil_char_boundary(at + needle.len() + MATCH_CONTEXT_BYTES);
        shown += &format!("\n[offset {}] {}", first_offset + text[..start].chars().count(), &text[start..end]);
    }
    shown
}
