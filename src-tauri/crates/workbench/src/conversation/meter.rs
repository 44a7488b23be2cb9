//! What fills a session's prompt, and how much tool output stayed out of it.

use readback_chat::{Block, estimate_tokens};
use readback_types::{ModelRef, Result, SessionId};
use serde::Serialize;
use ts_rs::TS;

use super::MessageBody;
use super::history::{History, tool_tokens};
use crate::Workbench;

/// The parts are estimates in tokens, scaled so that they add up to `used`.
#[derive(Clone, Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ContextMeter {
    pub model: Option<ModelRef>,
    /// The model's context in tokens, if it is known.
    pub window: Option<u64>,
    /// The next request's tokens.
    pub used: u64,
    /// `used` rests on the provider's own count for the last reply.
    pub measured: bool,
    /// The system prompt, with the person's instructions.
    pub system: u64,
    /// The workspace's `AGENTS.md`.
    pub workspace_instructions: u64,
    /// The list of skills. One that has been read is among the tool results.
    pub skills: u64,
    /// The declared tools.
    pub tools: u64,
    pub summary: u64,
    /// What the person and the model wrote, scripts included.
    pub conversation: u64,
    pub attachments: u64,
    pub tool_results: u64,
    /// The text that tools returned to the runs whose results are in the prompt.
    pub tool_bytes: u64,
    /// The text that those runs passed on to the model.
    pub tool_bytes_shown: u64,
}

impl Workbench {
    pub async fn context_meter(&self, session: SessionId) -> Result<ContextMeter> {
        let session = self.store.session(&session).await?;
        let setup = self.model_setup(&session).await?;
        let history = History::load(&self.store, session.head.as_ref()).await?;
        let model = self.chat_model(session.model.clone()).ok();
        let endpoint = match &model {
            Some(model) => self.chat_endpoint(model.clone()).await.ok(),
            None => None,
        };
        let ids: Vec<_> = history.views().iter().map(|view| view.id.clone()).collect();
        let runs = self.store.runs_at(&session.id, &ids).await?;
        let called = runs.iter().filter(|run| run.tool_call.is_some());
        let [workspace_instructions, skills] =
            [&setup.surroundings.instructions, &setup.surroundings.skills].map(|part| estimate_tokens(part));
        let mut meter = ContextMeter {
            model,
            window: endpoint.and_then(|endpoint| endpoint.model.context_window),
            used: history.tokens(&setup),
            measured: history.is_measured(),
            system: estimate_tokens(&setup.system).saturating_sub(workspace_instructions + skills),
            workspace_instructions,
            skills,
            tools: tool_tokens(&setup),
            tool_bytes: called.map(|run| run.tally.tool_bytes).sum(),
            ..ContextMeter::default()
        };
        for (view, message) in history.shown() {
            let tokens: u64 = message.blocks.iter().map(Block::estimated_tokens).sum();
            match &view.body {
                MessageBody::User { text, .. } => {
                    meter.conversation += estimate_tokens(text);
                    meter.attachments += tokens - estimate_tokens(text);
                }
                MessageBody::ToolResult { text, .. } => {
                    meter.tool_results += tokens;
                    meter.tool_bytes_shown += text.len() as u64;
                }
                MessageBody::Summary { .. } => meter.summary += tokens,
                _ => meter.conversation += tokens,
            }
        }
        meter.scale_parts();
        Ok(meter)
    }
}

impl ContextMeter {
    fn scale_parts(&mut self) {
        let others = [
            &mut self.workspace_instructions,
            &mut self.skills,
            &mut self.tools,
            &mut self.summary,
            &mut self.conversation,
            &mut self.attachments,
            &mut self.tool_results,
        ];
        let estimated = self.system + others.iter().map(|part| **part).sum::<u64>();
        self.system = self.used;
        for part in others {
            *part = *part * self.used / estimated.max(1);
            self.system -= *part;
        }
    }
}
