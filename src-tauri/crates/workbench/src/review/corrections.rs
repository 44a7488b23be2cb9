//! How reviews flow back: which runs they put out of date, what a replay changed, and what the chat model is told.

use indexmap::{IndexMap, IndexSet};
use readback_review::table::{count_rows, describe_change, rows_of};
use readback_review::{Asked, Differences, FieldState, Verdict, brief_text, same_value};
use readback_store::review::{ChangedField, Received};
use readback_store::{RunRow, RunSummary, StoreScope};
use readback_types::{Answer, FieldId, OutputItem, Result, RunId, RunKind, RunStatus, SessionId, ellipsize};
use serde::Serialize;
use serde_json::{Value, json};
use ts_rs::TS;

use crate::{Workbench, json};

const CORRECTIONS_LISTED: usize = 50;
const CORRECTIONS_TOLD: usize = 8;
const STALE_RUNS_TOLD: usize = 3;

/// A value that a script would get differently now.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Correction {
    pub field: FieldId,
    pub name: String,
    pub title: String,
    /// As a person would write it, and empty for no value.
    pub before: String,
    pub after: String,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RunCorrections {
    /// Of the run and its replays, the newest that succeeded. It is the one to replay.
    pub current: RunId,
    /// The reviews that `current` has not seen: the first fifty, and their number.
    pub unapplied: Vec<Correction>,
    pub unapplied_count: usize,
    /// The run or a replay of it is going on.
    pub running: bool,
    /// Why the newest replay failed, if it did.
    pub failure: Option<String>,
    /// From the run to `current`, or to the run from the one that it replayed.
    pub changes: Option<Differences>,
}

impl Correction {
    /// Compares with what the script was really given, so no clock is involved.
    fn of(Received { field, title, judged, result }: Received) -> Option<Self> {
        let name = &field.name;
        let (before, has_changed) = match field.ask {
            Asked::Field(_) => {
                let was_doubtful = ["uncertain", "rejected"].iter().any(|list| result[list].get(name).is_some());
                let is_doubtful = matches!(field.state, FieldState::Uncertain | FieldState::Rejected);
                let before = &result["values"][name];
                (before.clone(), was_doubtful != is_doubtful || !same_value(before, &field.value))
            }
            Asked::Question(_) => {
                let mut answer: Answer = serde_json::from_value(judged).ok()?;
                if field.is_reviewed() {
                    Verdict { value: field.value.clone(), spans: Vec::new() }.overrule_answer(&mut answer);
                }
                let before = ["choice", "score", "probability"].iter().find_map(|key| result[name].get(key));
                (before?.clone(), !same_value(&result[name], &json!(answer)))
            }
        };
        has_changed.then(|| Self {
            field: field.id,
            name: field.name,
            title,
            before: brief_text(&before),
            after: brief_text(&field.value),
        })
    }
}

fn printed(run: &RunRow) -> String {
    let text = |item: &OutputItem| match item {
        OutputItem::Text { text } | OutputItem::Console { text } => text.clone(),
        OutputItem::Image(_) => "(image)".into(),
    };
    json::to_string(&Vec::from_iter(run.output.iter().map(text)))
}

/// Whether a script would have got the value withheld before the change, and whether it would now.
fn withheld(ChangedField { field, was_reviewed, .. }: &ChangedField) -> (bool, bool) {
    let is_in_doubt = field.judged.status.is_in_doubt();
    (is_in_doubt && !was_reviewed, is_in_doubt && !field.is_reviewed())
}

fn is_news(change: &ChangedField) -> bool {
    let (was_withheld, is_withheld) = withheld(change);
    was_withheld != is_withheld || !same_value(&change.before, &change.field.value)
}

/// The text of the documents is quoted as JSON, so that none of it reads as ours.
fn describe(change @ ChangedField { field, title, source, before, .. }: &ChangedField) -> String {
    let shown = |value: &Value| ellipsize(&value.to_string(), 120).into_owned();
    let document = if *title == source.to_string() {
        title.clone()
    } else {
        format!("{} ({source})", json!(ellipsize(title, 40)))
    };
    let now = match (withheld(change), &field.value) {
        ((_, true), _) => format!("withheld again, not {}", shown(before)),
        ((true, _), Value::Null) => "absent from its source, and no longer withheld".into(),
        ((true, _), value) if before.is_null() => {
            format!("now {}, and no longer withheld", rows_of(value).map_or_else(|| shown(value), count_rows))
        }
        (_, value) => {
            describe_change(before, value).unwrap_or_else(|| format!("{}, not {}", shown(value), shown(before)))
        }
    };
    format!("- {} of {document} is {now}", json!(field.name))
}

impl Workbench {
    pub(super) async fn unapplied_corrections(&self, run: &RunSummary) -> Result<Vec<Correction>> {
        if run.kind != RunKind::Script || run.status == RunStatus::Running {
            return Ok(Vec::new());
        }
        Ok(self.store.received_by(&run.id).await?.into_iter().filter_map(Correction::of).collect())
    }

    pub async fn run_corrections(&self, run: RunId) -> Result<RunCorrections> {
        let asked = self.store.run(&run).await?;
        let family = self.store.run_family(&asked.summary.root).await?;
        let succeeded = family.iter().rfind(|member| member.status == RunStatus::Ok);
        let current = succeeded.filter(|member| member.id >= run).unwrap_or(&asked.summary);
        let changes = match &current.replay_of {
            _ if current.status != RunStatus::Ok => None,
            _ if current.id != run => Some(self.changes_between(&asked, &self.store.run(&current.id).await?).await?),
            Some(replayed) => Some(self.changes_between(&self.store.run(replayed).await?, &asked).await?),
            None => None,
        };
        let mut unapplied = self.unapplied_corrections(current).await?;
        let unapplied_count = unapplied.len();
        unapplied.truncate(CORRECTIONS_LISTED);
        Ok(RunCorrections {
            current: current.id.clone(),
            unapplied,
            unapplied_count,
            running: family.iter().any(|member| member.status == RunStatus::Running),
            failure: family
                .last()
                .filter(|last| last.id != current.id)
                .and_then(|last| Some(last.error.as_ref()?.to_string())),
            changes,
        })
    }

    async fn changes_between(&self, before: &RunRow, after: &RunRow) -> Result<Differences> {
        let mut changes = Differences::default();
        changes.compare("result", before.value.as_deref(), after.value.as_deref());
        let scope = StoreScope::of(&after.summary, &after.setup);
        let stored_before = IndexMap::<_, _>::from_iter(self.store.values_stored_by(&scope, &before.summary.id).await?);
        let stored_after = IndexMap::<_, _>::from_iter(self.store.values_stored_by(&scope, &after.summary.id).await?);
        for key in IndexSet::<_>::from_iter(stored_before.keys().chain(stored_after.keys())) {
            let [before, after] =
                [&stored_before, &stored_after].map(|stored| stored.get(key).and_then(Option::as_deref));
            changes.compare(&format!("store.{key}"), before, after);
        }
        changes.compare("output", Some(&printed(before)), Some(&printed(after)));
        Ok(changes)
    }

    /// What a turn tells the model of the session's values that reviews have changed since then.
    pub(crate) async fn corrections_since(&self, session: &SessionId, since_ms: i64) -> Result<Option<String>> {
        let mut changed = self.store.fields_reviewed_since(session, since_ms).await?;
        changed.retain(is_news);
        if changed.is_empty() {
            return Ok(None);
        }
        let mut lines = vec![
            "[Readback] The user reviewed extracted values. Results computed from the old ones are out of date.".into(),
        ];
        lines.extend(changed.iter().take(CORRECTIONS_TOLD).map(describe));
        lines.extend(
            (changed.len() > CORRECTIONS_TOLD).then(|| format!("- and {} more", changed.len() - CORRECTIONS_TOLD)),
        );
        lines.push(format!("Fields that still wait for review: {}.", self.waiting_fields(session).await?.len()));

        let (mut roots, mut stale) = (IndexSet::new(), Vec::new());
        let mut latest = self.store.runs(Some(session), 50).await?;
        latest.retain(|run| run.status == RunStatus::Ok && roots.insert(run.root.clone()));
        for run in latest {
            if stale.len() < STALE_RUNS_TOLD && !self.unapplied_corrections(&run).await?.is_empty() {
                stale.push(json!({ "replay": run.id }).to_string());
            }
        }
        if !stale.is_empty() {
            let calls = stale.join(", or for an earlier script with ");
            lines.push(format!("For the new result, call codemode with {calls}."));
        }
        Ok(Some(lines.join("\n")))
    }
}
