//! Giving each of a reply's calls a result, whether it runs, is stopped, or was cut off by a crash.

use futures::StreamExt;
use futures::stream::FuturesOrdered;
use readback_chat::ToolCall;
use readback_store::Session;
use readback_types::{Approval, MessageId, Result};
use tokio_util::sync::CancellationToken;

use super::attachments::fitted;
use super::turn::Turn;
use super::{MessageBody, TurnActivity};
use crate::Workbench;
use crate::model_tools::{ModelCall, ModelResult};

/// Among these is any replay that a crash cut short.
const LATEST_RUNS: u32 = 100;

fn failure(text: &str) -> ModelResult {
    ModelResult { text: text.into(), is_error: true, ..ModelResult::default() }
}

fn told(call: &ToolCall, result: ModelResult) -> MessageBody {
    let ModelResult { text, images, is_error, run, .. } = result;
    MessageBody::ToolResult { call_id: call.id.clone(), name: call.name.clone(), text, images, is_error, run }
}

impl Turn {
    /// In order, but neighbours that only read run side by side.
    pub async fn run_calls(&mut self, reply: &MessageId, calls: &[ToolCall]) {
        self.live.begin(TurnActivity::Calling);
        let (workbench, session, stop) = (self.workbench.clone(), self.session.clone(), self.live.stop.clone());
        for group in calls.chunk_by(|a, b| workbench.only_reads(&session, a) && workbench.only_reads(&session, b)) {
            let mut running = FuturesOrdered::new();
            for call in group {
                running.push_back(workbench.answer_call(&session, reply, call, &stop));
            }
            while let Some(body) = running.next().await {
                self.append(body, None, None);
            }
        }
    }

    /// Calls that an earlier process left without a result are never run again.
    pub async fn close_open_calls(&mut self) -> Result<()> {
        let Some((reply, calls)) = self.history.open_calls() else { return Ok(()) };
        // A replay has its place at the first run's message, which is an earlier one.
        let asked_at = self.history.views().iter().rfind(|view| view.id == reply).map_or(0, |view| view.created_at);
        let mut replays = self.workbench.store.runs(Some(&self.session.id), LATEST_RUNS).await?;
        replays.retain(|run| run.replay_of.is_some() && run.started_at >= asked_at);
        let mut runs = self.workbench.store.runs_at(&self.session.id, &[reply]).await?;
        runs.extend(replays);
        for call in &calls {
            let run = runs.iter().find(|run| run.tool_call.as_ref() == Some(&call.id)).map(|run| run.id.clone());
            let lead = "Readback ended before this call's result was saved.";
            let text = match &run {
                Some(run) => self.workbench.account_of(&self.session, run, lead).await?,
                None => "Not run: Readback ended before this call started.".into(),
            };
            self.append(told(call, ModelResult { run, ..failure(&text) }), None, None);
        }
        Ok(())
    }
}

impl Workbench {
    /// It changes nothing and asks nothing.
    fn only_reads(&self, session: &Session, call: &ToolCall) -> bool {
        if matches!(call.name.as_str(), "read_source" | "codemode" | "extract") {
            return call.name == "read_source";
        }
        let catalog = self.catalog_for(&call.name, session.workspace.as_deref());
        catalog.and_then(|catalog| catalog.resolve(&call.name)).is_ok_and(|tool| {
            tool.definition.read_only && !tool.definition.open_world && tool.approval != Some(Approval::Ask)
        })
    }

    async fn answer_call(
        &self,
        session: &Session,
        reply: &MessageId,
        call: &ToolCall,
        stop: &CancellationToken,
    ) -> MessageBody {
        if let Some(problem) = &call.problem {
            return told(call, failure(&format!("Not run. {problem}")));
        }
        if stop.is_cancelled() {
            return told(call, failure("Not run: the user stopped the turn first."));
        }
        let (id, name, arguments) = (call.id.as_str(), call.name.as_str(), &call.arguments.to_string());
        let mut result =
            self.run_model_call(ModelCall { session, message: Some(reply), id, name, arguments, stop }).await;
        if result.is_error && stop.is_cancelled() {
            result.text += "\nThe user stopped this call before it finished.";
        }
        for image in std::mem::take(&mut result.images) {
            result.images.extend(fitted(image).await);
        }
        told(call, result)
    }
}
