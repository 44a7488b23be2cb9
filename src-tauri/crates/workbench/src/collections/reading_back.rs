//! `readCollection`. The record keeps which fields the rows had, so a replay sees those rows with today's reviews.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use readback_review::{FieldState, ReviewField};
use readback_store::ResultForm;
use readback_store::collections::CellSet;
use readback_types::{Error, ErrorCode, FieldId, Reason, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Collection;
use super::filing::ScriptRows;
use crate::gate::{self, Call, Entry};
use crate::json;
use crate::run::{Recorded, Run};

pub(crate) struct ReadCollectionCall {
    name: String,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    /// There was no such collection. That is recorded as an answer, since the script may go on to make it.
    missing: Option<Error>,
    columns: Vec<String>,
    rows: Vec<CellSet>,
    /// In a replay: what the script got for each row. It stands in for fields that have since been erased.
    #[serde(skip)]
    given: Vec<Value>,
}

/// As `extract` gives it. A field that has not been read is uncertain.
fn row_json(row: &CellSet, columns: &[String], fields: &HashMap<FieldId, ReviewField>) -> Value {
    let mut result = json!({ "id": row.label, "values": {} });
    for name in columns {
        let field = row.fields.iter().filter_map(|id| fields.get(id)).find(|field| field.name == *name);
        result["values"][name] = field.map_or(Value::Null, |field| field.value.clone());
        match field.map(|field| (field.state, &field.judged)) {
            None | Some((FieldState::Unreadable, _)) => {
                result["uncertain"][name] = json!({ "guess": null, "confidence": null, "reason": Reason::Unread });
            }
            Some((FieldState::Uncertain, judged)) => {
                result["uncertain"][name] = json!({ "guess": judged.guess, "confidence": judged.confidence });
                if let Some(reason) = judged.reason {
                    result["uncertain"][name]["reason"] = json!(reason);
                }
                if let Some(problem) = judged.problem.as_ref().filter(|_| judged.table.is_some()) {
                    result["uncertain"][name]["problem"] = json!(problem);
                }
            }
            Some((FieldState::Rejected, judged)) => result["rejected"][name] = json!(judged.problem),
            Some(_) => {}
        }
    }
    if let Some(error) = &row.error {
        result["error"] = json!(error);
    }
    if row.removed {
        result["removed"] = true.into();
    }
    result
}

impl ReadCollectionCall {
    pub fn new(arguments: &[Value]) -> Result<Self> {
        let name = arguments.first().and_then(Value::as_str).map(|name| Self { name: name.trim().into() });
        name.ok_or_else(|| Error::invalid("readCollection() takes the name of a collection."))
    }

    /// The rows that this script has added so far. A replay may add some that its first run failed to.
    async fn own_rows(&self, run: &Run) -> Result<Vec<CellSet>> {
        let Some(collection) = run.workbench.find_collection(&self.name).await? else { return Ok(Vec::new()) };
        let mut rows = run.workbench.store.collection_cells(&collection.id).await?;
        let given = run.shared::<ScriptRows>();
        let labels = given.labels.lock();
        rows.retain(|row| {
            row.position == run.setup.position && labels.contains(&(self.name.clone(), row.label.clone()))
        });
        Ok(rows)
    }
}

impl Call for ReadCollectionCall {
    type Target = Result<Collection>;
    type Outcome = Snapshot;
    type Answer = Result<Arc<String>>;

    fn describe(&self) -> (String, Arc<String>) {
        ("read_collection".into(), Arc::new(json!({ "name": self.name }).to_string()))
    }

    async fn validate(&mut self, entry: &mut Entry) -> Result<Self::Target> {
        match entry.run.workbench.collection(&self.name).await {
            Err(error) if error.code != ErrorCode::NotFound => Err(error),
            found => Ok(found),
        }
    }

    /// What follows is also bound by the origins of the rows.
    async fn authorize(&self, found: &Self::Target, entry: &mut Entry) -> Result<()> {
        let Ok(Collection { id, name, .. }) = found else { return Ok(()) };
        gate::require_collection(id, name, entry).await
    }

    async fn run(&self, found: Self::Target, entry: &mut Entry) -> Result<Snapshot> {
        let Ok(collection) = found else { return Ok(Snapshot { missing: found.err(), ..Snapshot::default() }) };
        let store = &entry.run.workbench.store;
        let rows = store.collection_cells(&collection.id).await?;
        store.session(&collection.id).await?.origins.iter().for_each(|origin| entry.run.session.admit(origin));
        Ok(Snapshot { columns: collection.definition.task.names(), rows, ..Snapshot::default() })
    }

    fn recall(&self, Recorded { call, .. }: Recorded) -> Result<Snapshot> {
        let given = serde_json::from_str(&call.result.unwrap_or_default()).map_err(Error::internal)?;
        let snapshot = serde_json::from_str(&call.judged.unwrap_or_default()).map_err(Error::internal)?;
        Ok(Snapshot { given, ..snapshot })
    }

    async fn save(
        &self,
        Snapshot { missing, columns, rows, given }: Snapshot,
        entry: &mut Entry,
    ) -> Result<Self::Answer> {
        // Only removed rows can share a label.
        let key = |at: usize, row: &CellSet| (row.label.clone(), row.removed.then_some(at));
        let mut rows: IndexMap<_, _> = rows.into_iter().enumerate().map(|(at, row)| (key(at, &row), row)).collect();
        if entry.row.replayed {
            rows.extend(self.own_rows(&entry.run).await?.into_iter().map(|row| (key(0, &row), row)));
        }
        let rows = Vec::from_iter(rows.into_values());
        let ids = Vec::from_iter(rows.iter().flat_map(|row| row.fields.clone()));
        let fields = entry.run.workbench.store.fields_by_id(&ids).await?;
        let as_json = |(at, row): (usize, &CellSet)| match given.get(at) {
            Some(given) if row.fields.iter().any(|id| !fields.contains_key(id)) => given.clone(),
            _ => row_json(row, &columns, &fields),
        };
        let result = Arc::new(json::to_string(&Vec::from_iter(rows.iter().enumerate().map(as_json))));
        for ReviewField { name, review_key, state, .. } in ids.iter().filter_map(|id| fields.get(id)) {
            entry.run.withheld.lock().note(
                name,
                review_key,
                matches!(state, FieldState::Uncertain | FieldState::Rejected),
            );
        }
        let snapshot = Snapshot { missing, columns, rows, given: Vec::new() };
        entry.row.judged = Some(Arc::new(json::to_string(&snapshot)));
        entry.row.form = Some(ResultForm::Json);
        entry.row.result = Some(result.clone());
        Ok(match snapshot.missing {
            Some(error) if entry.row.replayed => Err(error.during("When the script first ran")),
            missing => missing.map_or(Ok(result), Err),
        })
    }
}
