//! The values that a script got as `null` because they wait for a review.

use std::collections::HashSet;

use indexmap::IndexMap;
use readback_store::review::{QueueEntry, QueueFilter};
use readback_types::{Extraction, FieldStatus, Result, ellipsize};
use serde_json::{Value, json};

use super::Run;

const NAMES_TOLD: usize = 12;
const RUNS_SEARCHED: u32 = 1000;

/// By field name: how many values were withheld, and how many were asked for.
#[derive(Clone, Default)]
pub struct Withheld(IndexMap<String, (u32, u32)>);

impl Withheld {
    pub(crate) fn note(&mut self, name: &str, is_withheld: bool) {
        let (withheld, asked) = self.0.entry(name.into()).or_default();
        *withheld += u32::from(is_withheld);
        *asked += 1;
    }

    pub(crate) fn note_fields(&mut self, Extraction { fields, .. }: &Extraction) {
        for (name, field) in fields {
            self.note(name, matches!(field.status, FieldStatus::Uncertain | FieldStatus::Rejected));
        }
    }

    pub fn count(&self) -> u32 {
        self.0.values().map(|(withheld, _)| withheld).sum()
    }

    /// One sentence, if anything was withheld.
    pub fn describe(&self) -> Option<String> {
        let describe =
            |(name, (withheld, asked)): (&String, _)| format!("{} {withheld} of {asked}", json!(ellipsize(name, 40)));
        let mut names =
            Vec::from_iter(self.0.iter().filter(|(_, it)| it.0 > 0).map(|(name, it)| describe((name, *it))));
        if names.len() > NAMES_TOLD {
            names.truncate(NAMES_TOLD);
            names.push("and others".into());
        }
        let lead = match self.count() {
            0 => return None,
            1 => "1 value is".into(),
            count => format!("{count} values are"),
        };
        Some(format!("{lead} withheld for review, and so null: {}.", names.join(", ")))
    }
}

impl Run {
    /// What `openFields()` gives: the session's fields that wait for a review just now, the oldest first.
    pub(super) async fn open_fields(&self) -> Result<Value> {
        let (mut listed, mut open) = (HashSet::new(), Vec::new());
        let runs = self.workbench.runs(Some(self.session.id.clone()), RUNS_SEARCHED).await?;
        for run in runs.iter().rev().filter(|run| run.tally.calls > 0) {
            let filter = QueueFilter { run: Some(run.id.clone()), ..QueueFilter::default() };
            for entry in self.workbench.review_queue(filter, u32::MAX).await? {
                let QueueEntry { field, title, guess, confidence, reason, source, .. } = entry;
                if listed.insert((source, field.clone())) {
                    open.push(json!({
                        "field": field, "label": title, "guess": guess, "confidence": confidence, "reason": reason,
                        "source": source, "run": run.id,
                    }));
                }
            }
        }
        Ok(open.into())
    }
}
