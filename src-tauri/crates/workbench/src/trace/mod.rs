//! Reading the record: runs, their calls, and sources.

mod preview;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use readback_reader::lineage::{self, Moment};
use readback_store::{CallFilter, CallPlace, CallRow, CallSummary, ResultForm, RunSummary, TraceGroup};
use readback_types::{
    CallId, CallStatus, Gap, Image, OcrEngine, Origin, OutputItem, Result, RunId, SessionId, Source, SourceId, Usage,
};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::Workbench;
use crate::gate::ToolReply;
use crate::workbench::blocking;

commands! {
    runs(session: Option<SessionId>, limit: u32) -> Vec<RunSummary>;
    run_detail(run: RunId) -> RunDetail;
    run_preview(run: RunId) -> preview::RunPreview;
    trace_groups(run: RunId, filter: CallFilter) -> Vec<TraceGroup>;
    call_place(run: RunId, filter: CallFilter, call: CallId) -> Option<CallPlace>;
    trace_page(run: RunId, filter: CallFilter, offset: u32, limit: u32) -> Vec<CallSummary>;
    call_detail(run: RunId, call: CallId) -> CallDetail;
    call_lineage(run: RunId, call: CallId) -> Vec<CallId>;
    source(id: SourceId) -> SavedSource;
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RunDetail {
    pub summary: RunSummary,
    pub script: Option<String>,
    pub script_name: Option<String>,
    pub inputs: Value,
    pub workspace: Option<PathBuf>,
    /// JSON, with its digits as the script wrote them.
    pub value: Option<String>,
    pub output: Vec<OutputItem>,
    /// The first run and all its replays, the oldest first.
    pub family: Vec<RunSummary>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CallDetail {
    pub id: CallId,
    pub name: String,
    /// JSON, as the caller wrote it.
    pub arguments: Arc<String>,
    pub status: CallStatus,
    pub line: Option<u32>,
    pub has_effect: bool,
    pub replayed: bool,
    pub kept: bool,
    pub wait_ms: f64,
    pub ms: Option<f64>,
    pub usage: Option<Usage>,
    pub error: Option<String>,
    /// A tool's text, or a reader's input.
    pub source: Option<SourceId>,
    /// That source's text.
    pub text: Option<Arc<String>>,
    /// A reader's answer or a tool's whole reply, as JSON, where the text does not say it all.
    pub result: Option<Arc<String>>,
    pub form: Option<ResultForm>,
    pub images: Vec<Image>,
}

#[derive(Serialize, TS)]
pub struct SavedSource {
    pub text: Arc<String>,
    pub origins: Vec<Origin>,
    /// The engines that read its scanned pages.
    pub ocr: Vec<OcrEngine>,
    pub gaps: Vec<Gap>,
}

/// For each `wanted` call to a reader, the calls that its input came from.
fn inputs_of(calls: &[(CallRow, Option<Source>)], wanted: impl Fn(&CallRow) -> bool) -> HashMap<CallId, Vec<CallId>> {
    let (mut readers, mut results) = (Vec::new(), Vec::new());
    for (call, source) in calls {
        let Some(source) = source else { continue };
        if !matches!(call.name.as_str(), "extract" | "classify") {
            let end = call.start_ms + call.wait_ms + call.ms.unwrap_or(f64::INFINITY);
            results.push((Moment { id: call.id, ms: end }, source));
        } else if wanted(call) {
            readers.push((Moment { id: call.id, ms: call.start_ms }, source));
        }
    }
    lineage::trace(readers, results)
}

impl Workbench {
    /// The newest first.
    pub async fn runs(&self, session: Option<SessionId>, limit: u32) -> Result<Vec<RunSummary>> {
        let runs = self.store.runs(session.as_ref(), limit).await?;
        Ok(runs.into_iter().map(|run| self.up_to_date(run)).collect())
    }

    /// The record has only part of a live run's tally.
    pub(crate) fn up_to_date(&self, run: RunSummary) -> RunSummary {
        match self.live_runs.lock().get(&run.id) {
            Some(live) if run.ms.is_none() => live.summary(),
            _ => run,
        }
    }

    pub async fn run_detail(&self, run: RunId) -> Result<RunDetail> {
        let row = self.store.run(&run).await?;
        Ok(RunDetail {
            family: self.store.run_family(&row.summary.root).await?,
            summary: self.up_to_date(row.summary),
            script: row.setup.script,
            script_name: row.setup.script_name,
            inputs: row.setup.inputs,
            workspace: row.setup.workspace,
            value: row.value,
            output: row.output,
        })
    }

    pub async fn trace_groups(&self, run: RunId, filter: CallFilter) -> Result<Vec<TraceGroup>> {
        self.store.trace_groups(&run, &filter).await
    }

    pub async fn call_place(&self, run: RunId, filter: CallFilter, call: CallId) -> Result<Option<CallPlace>> {
        self.store.call_place(&run, filter, call).await
    }

    pub async fn trace_page(
        &self,
        run: RunId,
        filter: CallFilter,
        offset: u32,
        limit: u32,
    ) -> Result<Vec<CallSummary>> {
        self.store.trace_page(&run, &filter, offset, limit).await
    }

    pub async fn call_detail(&self, run: RunId, call: CallId) -> Result<CallDetail> {
        let (call, source) = self.store.call(&run, call).await?;
        Ok(CallDetail {
            images: ToolReply::images(call.form, call.result.as_ref()),
            id: call.id,
            name: call.name,
            arguments: call.arguments,
            status: call.status,
            line: call.line,
            has_effect: call.has_effect,
            replayed: call.replayed,
            kept: call.kept,
            wait_ms: call.wait_ms,
            ms: call.ms,
            usage: call.usage,
            error: call.error,
            source: call.source,
            text: source.map(|source| source.text.clone()),
            result: call.result,
            form: call.form,
        })
    }

    /// For a reader's call: the calls that its input came from.
    pub async fn call_lineage(&self, run: RunId, call: CallId) -> Result<Vec<CallId>> {
        let calls = self.store.calls(&run).await?;
        let trace = move || Ok(inputs_of(&calls, |reader| reader.id == call).remove(&call).unwrap_or_default());
        blocking(trace).await
    }

    /// Every call of a run, each with the calls that its input came from.
    pub async fn whole_trace(&self, run: RunId) -> Result<Vec<(CallRow, Vec<CallId>)>> {
        self.store.run(&run).await?;
        let calls = self.store.calls(&run).await?;
        let mut links = inputs_of(&calls, |_| true);
        let link = |(call, _): (CallRow, _)| {
            let from = links.remove(&call.id).unwrap_or_default();
            (call, from)
        };
        Ok(calls.into_iter().map(link).collect())
    }

    pub async fn source(&self, id: SourceId) -> Result<SavedSource> {
        let (source, origins) = self.store.source(id).await?;
        Ok(SavedSource { text: source.text.clone(), origins, ocr: source.ocr_engines(), gaps: source.gaps.clone() })
    }
}
