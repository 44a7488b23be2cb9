//! `runs`, `trace` and `source`.

use readback_store::CallRow;
use readback_types::{CallId, CallStatus, Result, SourceId, Usage, ellipsize};
use serde::Serialize;
use serde_json::json;
use serde_json::value::RawValue;

use crate::context::{Context, Exit};
use crate::output;

#[derive(clap::Args)]
pub struct RunsArgs {
    /// Only this session's
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: u32,
}

#[derive(clap::Args)]
pub struct TraceArgs {
    run: String,
}

#[derive(clap::Args)]
pub struct SourceArgs {
    /// Such as source:9f2c…, from a trace or a result's fullResult
    #[arg(value_name = "REF")]
    reference: String,
    /// Print where it came from, which engine read its scans and what was not read, as JSON
    #[arg(long)]
    about: bool,
}

pub async fn runs(args: RunsArgs, context: &Context) -> Result<Exit> {
    let runs = context.workbench.runs(args.session.map(Into::into), args.limit).await?;
    if context.json {
        output::json(&runs);
    } else {
        let rows = runs.into_iter().map(|run| {
            let (started, calls) = (output::time(run.started_at), run.tally.calls.to_string());
            [run.id.to_string(), started, output::name(&run.status), calls, run.title]
        });
        output::table(["RUN", "STARTED", "STATUS", "CALLS", "TITLE"], rows);
    }
    Ok(Exit::Done)
}

#[derive(Serialize)]
struct TracedCall<'a> {
    id: CallId,
    name: &'a str,
    arguments: Option<&'a RawValue>,
    status: CallStatus,
    line: Option<u32>,
    ms: Option<f64>,
    source: Option<SourceId>,
    /// For a reader: the calls that its input came from.
    #[serde(skip_serializing_if = "<[CallId]>::is_empty")]
    from: &'a [CallId],
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    replayed: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    kept: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    usage: Option<Usage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
}

impl<'a> TracedCall<'a> {
    fn of((call, from): &'a (CallRow, Vec<CallId>)) -> Self {
        Self {
            id: call.id,
            name: &call.name,
            arguments: serde_json::from_str(&call.arguments).ok(),
            status: call.status,
            line: call.line,
            ms: call.ms.map(|ms| (ms * 1e3).round() / 1e3),
            source: call.source,
            from,
            replayed: call.replayed,
            kept: call.kept,
            usage: call.usage,
            error: call.error.as_deref(),
        }
    }

    fn cells(self) -> [String; 7] {
        let shown = |value: Option<String>| value.unwrap_or_else(|| "-".into());
        let arguments = ellipsize(self.arguments.map_or("", RawValue::get), 60);
        let error = self.error.map(|error| format!("  {}", ellipsize(error, 200))).unwrap_or_default();
        [
            self.id.to_string(),
            shown(self.line.map(|line| line.to_string())),
            if self.replayed {
                "replayed".into()
            } else if self.kept {
                "kept".into()
            } else {
                output::name(&self.status)
            },
            shown(self.ms.map(|ms| format!("{ms:.1}"))),
            self.name.into(),
            shown(self.source.map(String::from)),
            format!("{arguments}{error}"),
        ]
    }
}

pub async fn trace(args: TraceArgs, context: &Context) -> Result<Exit> {
    let calls = context.workbench.whole_trace(args.run.into()).await?;
    let calls = calls.iter().map(TracedCall::of);
    match context.json {
        true => output::json(&Vec::from_iter(calls)),
        false => {
            output::table(["CALL", "LINE", "STATUS", "MS", "NAME", "SOURCE", "ARGUMENTS"], calls.map(TracedCall::cells))
        }
    }
    Ok(Exit::Done)
}

pub async fn source(args: SourceArgs, context: &Context) -> Result<Exit> {
    let source = context.workbench.source(args.reference.parse()?).await?;
    if args.about {
        output::json(&json!({ "origins": source.origins, "ocr": source.ocr, "gaps": source.gaps }));
    } else {
        output::write(&source.text);
    }
    Ok(Exit::Done)
}
