//! What the person has done beside the conversation, told to the model once, before its next reply.

use std::collections::{HashMap, HashSet};

use readback_store::RunSummary;
use readback_types::{Result, RunId, RunStatus};
use serde_json::json;

use super::MessageBody;
use super::turn::Turn;

const SAVED_SCRIPTS_TOLD: usize = 3;

impl Turn {
    pub async fn tell_news(&mut self) -> Result<()> {
        if let Some(text) = self.workbench.corrections_since(&self.session.id, self.reviews_told_until()).await? {
            self.append(MessageBody::Corrections { text }, None, None);
        }
        let runs_told = self.history.views().iter().filter_map(|view| match &view.body {
            MessageBody::Replay { run, .. } | MessageBody::ToolResult { run: Some(run), .. } => Some(run.clone()),
            _ => None,
        });
        let told: HashSet<RunId> = runs_told.collect();
        let views = self.history.views();
        let from_start = views.first().is_none_or(|first| first.parent.is_none());
        let messages = Vec::from_iter(views.iter().map(|view| view.id.clone()));
        let runs = self.workbench.store.runs_along(&self.session.id, &messages, from_start).await?;
        self.tell_of_replays(&runs, &told).await?;
        self.tell_of_saved_scripts(&runs, &told).await
    }

    /// Those that the person ran in the conversation, and may now ask about.
    async fn tell_of_saved_scripts(&mut self, runs: &[RunSummary], told: &HashSet<RunId>) -> Result<()> {
        let firsts = Vec::from_iter(runs.iter().filter(|run| run.replay_of.is_none() && run.tool_call.is_none()));
        for first in &firsts[firsts.len().saturating_sub(SAVED_SCRIPTS_TOLD)..] {
            let latest = runs.iter().rfind(|run| run.root == first.id && run.status != RunStatus::Running);
            let Some(run) = latest.map(|run| &run.id).filter(|run| !told.contains(*run)) else { continue };
            let setup = self.workbench.store.run(run).await?.setup;
            let Some(name) = setup.script_name else { continue };
            let lead = format!("The user ran their saved script {}, as run {run}.", json!(name));
            let text = self.workbench.account_of(&self.session, run, &lead).await?;
            self.append(MessageBody::Replay { text, run: run.clone() }, None, None);
        }
        Ok(())
    }

    /// The model knows the reviews that it was told of, and those before any message that it has answered.
    fn reviews_told_until(&self) -> i64 {
        let mut is_answered = false;
        let known = self.history.views().iter().rev().find(|view| {
            is_answered |= matches!(view.body, MessageBody::Assistant { .. });
            matches!((&view.body, is_answered), (MessageBody::Corrections { .. }, _) | (MessageBody::User { .. }, true))
        });
        known.map_or(0, |view| view.created_at)
    }

    /// Each replay of its scripts that changed something, and the latest one if it ended otherwise than the model knows.
    async fn tell_of_replays(&mut self, runs: &[RunSummary], told: &HashSet<RunId>) -> Result<()> {
        let succeeded = runs.iter().filter(|run| run.status == RunStatus::Ok);
        let latest: HashMap<&RunId, &RunId> = succeeded.map(|run| (&run.root, &run.id)).collect();
        let mut known: HashMap<&RunId, &RunSummary> = HashMap::new();
        for run in runs {
            if run.replay_of.is_none() || told.contains(&run.id) {
                known.insert(&run.root, run);
                continue;
            }
            let first = runs.iter().find(|first| first.id == run.root);
            let Some(call) = first.and_then(|first| first.tool_call.as_ref()) else { continue };
            let is_latest = latest.get(&run.root) == Some(&&run.id);
            let is_news = is_latest && self.ends_otherwise(known[&run.root], run).await?;
            if is_news || run.status != RunStatus::Running && self.workbench.store.sent_effects(&run.id).await? {
                let lead = format!(
                    "The user resumed the script of your call {call} from its record, with their reviews applied, as run {}. \
                     Calls that had succeeded were not sent again.",
                    run.id
                );
                let text = self.workbench.account_of(&self.session, &run.id, &lead).await?;
                self.append(MessageBody::Replay { text, run: run.id.clone() }, None, None);
                known.insert(&run.root, run);
            }
        }
        Ok(())
    }

    async fn ends_otherwise(&self, known: &RunSummary, replay: &RunSummary) -> Result<bool> {
        if (known.status, known.tally.doubtful) != (replay.status, replay.tally.doubtful) {
            return Ok(true);
        }
        let (known, replay) = (self.workbench.store.run(&known.id).await?, self.workbench.store.run(&replay.id).await?);
        Ok((known.value, known.output) != (replay.value, replay.output))
    }
}
