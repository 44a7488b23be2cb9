//! The values that a script got as `null` because they wait for a review.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use readback_review::{QueueEntry, ReviewKey};
use readback_store::FieldRow;
use readback_store::review::QueueFilter;
use readback_types::{Extraction, Result, SessionId, ellipsize};
use serde_json::{Value, json};

use crate::Workbench;

const NAMES_TOLD: usize = 12;
const RUNS_SEARCHED: u32 = 1000;

/// By field name: whether each value was withheld. One that the script got twice, as from `extract` and then from its
/// collection, counts once.
#[derive(Clone, Default)]
pub struct Withheld(IndexMap<String, HashMap<ReviewKey, bool>>);

fn count_withheld(values: &HashMap<ReviewKey, bool>) -> usize {
    values.values().filter(|is_withheld| **is_withheld).count()
}

impl Withheld {
    pub(crate) fn note(&mut self, name: &str, key: &ReviewKey, is_withheld: bool) {
        *self.0.entry(name.into()).or_default().entry(key.clone()).or_default() |= is_withheld;
    }

    /// `rows` are those that the fields were filed as.
    pub(crate) fn note_fields(&mut self, Extraction { fields, .. }: &Extraction, rows: &[FieldRow]) {
        for (row, field) in rows.iter().filter_map(|row| Some((row, fields.get(&row.name)?))) {
            self.note(&row.name, &row.review_key, field.status.is_in_doubt());
        }
    }

    pub fn count(&self) -> usize {
        self.0.values().map(count_withheld).sum()
    }

    /// One sentence, if anything was withheld.
    pub fn describe(&self) -> Option<String> {
        let describe = |(name, values): (&String, &HashMap<_, _>)| {
            let withheld = count_withheld(values);
            (withheld > 0).then(|| format!("{} {withheld} of {}", json!(ellipsize(name, 40)), values.len()))
        };
        let mut names = Vec::from_iter(self.0.iter().filter_map(describe));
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

impl Workbench {
    /// What `openFields()` gives: the session's fields that wait for a review just now, the oldest first.
    pub(crate) async fn waiting_fields(&self, session: &SessionId) -> Result<Vec<Value>> {
        let (mut listed, mut open) = (HashSet::new(), Vec::new());
        let runs = self.runs(Some(session.clone()), RUNS_SEARCHED).await?;
        for run in runs.iter().rev().filter(|run| run.tally.calls > 0) {
            let filter = QueueFilter { run: Some(run.id.clone()), ..QueueFilter::default() };
            for entry in self.review_queue(filter, u32::MAX).await? {
                let QueueEntry { field, title, guess, confidence, reason, source, .. } = entry;
                if listed.insert((source, field.clone())) {
                    open.push(json!({
                        "field": field, "label": title, "guess": guess, "confidence": confidence, "reason": reason,
                        "source": source, "run": run.id,
                    }));
                }
            }
        }
        Ok(open)
    }
}
