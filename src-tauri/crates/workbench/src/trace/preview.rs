//! A run in few bytes, for a card in the conversation.

use readback_types::{OutputItem, Result, RunId, SessionId, ellipsize};
use serde::Serialize;
use ts_rs::TS;

use crate::Workbench;

const RESULT_CHARACTERS: usize = 4000;

#[derive(Serialize, TS)]
pub struct RunPreview {
    pub session: SessionId,
    pub script: Option<String>,
    /// The start of its value's JSON, or else of the first text that it printed.
    pub result: Option<String>,
}

impl Workbench {
    pub async fn run_preview(&self, run: RunId) -> Result<RunPreview> {
        let row = self.store.run(&run).await?;
        let printed = row.output.iter().find_map(|item| match item {
            OutputItem::Text { text } | OutputItem::Console { text } => Some(text),
            OutputItem::Image(_) => None,
        });
        let result = row.value.as_ref().or(printed).map(|text| ellipsize(text, RESULT_CHARACTERS).into_owned());
        Ok(RunPreview { session: row.summary.session, script: row.setup.script, result })
    }
}
