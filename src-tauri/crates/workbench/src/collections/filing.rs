//! A reader's call whose reading becomes a collection's row.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use readback_store::collections::{RowFiling, RowTarget};
use readback_types::{Error, ErrorCode, Fields, Result, SessionId};
use serde_json::{Map, Value, json};

use super::definition::checked_name;
use super::{Collection, Definition};
use crate::batch::BatchTask;
use crate::gate::{self, Call, Entry, ReaderCall, ReaderInput, Task};
use crate::run::{Recorded, Run};

/// What a script's run has given to collections.
#[derive(Default)]
pub(super) struct ScriptRows {
    collections: tokio::sync::Mutex<HashMap<String, Collection>>,
    /// Each collection's name with a row's label, whether the record answered the call or not.
    pub(super) labels: parking_lot::Mutex<HashSet<(String, String)>>,
}

impl ScriptRows {
    /// The collection, which is made if there is none, and gains the fields that it lacks.
    async fn prepare(&self, name: &str, fields: &Fields, entry: &mut Entry) -> Result<Collection> {
        let run = entry.run.clone();
        let (mut prepared, workbench) = (self.collections.lock().await, &run.workbench);
        let has_fields = |collection: &Collection| match &collection.definition.task {
            BatchTask::Fields(known) => fields.keys().all(|name| known.contains_key(name)),
            BatchTask::Questions(_) => false,
        };
        let known = match prepared.get(name).filter(|collection| has_fields(collection)) {
            Some(collection) => Some(collection.clone()),
            None => workbench.find_collection(name).await?,
        };
        if let Some(known) = &known {
            gate::require_collection(&known.id, name, entry).await?;
        }
        let is_new = known.is_none();
        let collection = if let Some(ready) = known.filter(has_fields) {
            ready
        } else {
            let task = BatchTask::Fields(fields.clone());
            let add = |before: Option<Definition>| {
                let before = before.unwrap_or_else(|| Definition::of(task.clone()));
                let task = before.task.merged(&task)?.merged(&before.task)?;
                Ok(Definition { task, ..before }.replacing(None, name))
            };
            workbench.store.change_collection(name, add).await?;
            workbench.collection(name).await?
        };
        if is_new {
            run.own_collection(&collection.id, name)?;
        }
        prepared.insert(name.into(), collection.clone());
        Ok(collection)
    }
}

enum Destination {
    Row(SessionId, RowTarget),
    /// As a script named it. It is looked up only if the record does not answer the call.
    Named(String),
}

pub(super) struct RowCall {
    reader: ReaderCall,
    destination: Destination,
    /// The arguments as they were given, before the collection's locale and reader fill them in.
    description: (String, Arc<String>),
}

pub(super) struct RowAnswer {
    /// What `extract` resolves to.
    pub json: Arc<String>,
    /// Why the input gave no text. Its row says so, and that is no failure.
    pub unreadable: Option<String>,
}

impl RowCall {
    pub fn new(reader: ReaderCall, collection: SessionId, target: RowTarget) -> Self {
        Self { description: reader.describe(), reader, destination: Destination::Row(collection, target) }
    }

    /// With none given, a row is known by its source.
    fn label(&self, entry: &Entry) -> String {
        self.reader.options.label.clone().or(entry.row.source.map(String::from)).unwrap_or_default()
    }

    /// The record's answers are not filed again, so a replay undoes nothing.
    async fn file(&self, entry: &Entry) {
        let run = &entry.run;
        let (collection, target) = match &self.destination {
            Destination::Row(collection, target) => (collection.clone(), target.clone()),
            Destination::Named(name) => {
                let label = self.label(entry);
                run.shared::<ScriptRows>().labels.lock().insert((name.clone(), label.clone()));
                let collection = run.shared::<ScriptRows>().collections.lock().await.get(name).map(|it| it.id.clone());
                let Some(collection) = collection.filter(|_| !entry.row.replayed) else { return };
                (collection, RowTarget::Label { label, from_folder: false, is_replay: run.is_replay() })
            }
        };
        let (id, call, position) = (run.id.clone(), entry.row.id, run.setup.position);
        run.workbench.store.queue_row_filing(RowFiling { collection, target, run: id, call, position });
    }

    fn answer_unreadable(&self, error: Error) -> RowAnswer {
        let names = match &self.reader.task {
            Task::Extract(fields) => Vec::from_iter(fields.keys()),
            Task::Classify { .. } => Vec::new(),
        };
        let values = Map::from_iter(names.into_iter().map(|name| (name.clone(), Value::Null)));
        let json = Arc::new(json!({ "values": values, "error": error.message }).to_string());
        RowAnswer { json, unreadable: Some(error.message) }
    }
}

/// Each step has `Err` for an input that gave no text.
impl Call for RowCall {
    type Target = Result<<ReaderCall as Call>::Target>;
    type Outcome = Result<<ReaderCall as Call>::Outcome>;
    type Answer = RowAnswer;

    fn describe(&self) -> (String, Arc<String>) {
        self.description.clone()
    }

    async fn validate(&mut self, entry: &mut Entry) -> Result<Self::Target> {
        if let (Destination::Named(name), Task::Extract(fields)) = (&self.destination, &self.reader.task) {
            self.reader.options.check()?;
            let run = entry.run.clone();
            let Definition { locale, reader, .. } =
                Box::pin(run.shared::<ScriptRows>().prepare(name, fields, entry)).await?.definition;
            let options = &mut self.reader.options;
            (options.locale, options.model) = (options.locale.take().or(locale), options.model.take().or(reader));
        }
        let has_no_text = matches!(self.reader.input, ReaderInput::Unreadable(..));
        match self.reader.validate(entry).await {
            Err(error) if has_no_text || error.code == ErrorCode::Unreadable => Ok(Err(error)),
            target => target.map(Ok),
        }
    }

    async fn authorize(&self, target: &Self::Target, entry: &mut Entry) -> Result<()> {
        match target {
            Ok(target) => self.reader.authorize(target, entry).await,
            Err(_) => Ok(()),
        }
    }

    async fn run(&self, target: Self::Target, entry: &mut Entry) -> Result<Self::Outcome> {
        match target {
            Ok(target) => self.reader.run(target, entry).await.map(Ok),
            Err(error) => Ok(Err(error)),
        }
    }

    fn recall(&self, recorded: Recorded) -> Result<Self::Outcome> {
        self.reader.recall(recorded).map(Ok)
    }

    async fn save(&self, outcome: Self::Outcome, entry: &mut Entry) -> Result<RowAnswer> {
        let answer = match outcome {
            Ok(outcome) => {
                let reading = self.reader.save(outcome, entry).await?;
                RowAnswer { json: reading.json, unreadable: None }
            }
            Err(error) => self.answer_unreadable(error),
        };
        entry.row.error.clone_from(&answer.unreadable);
        self.file(entry).await;
        Ok(answer)
    }
}

/// A script's `extract` with the option `collection`.
pub(crate) fn extract_into(
    run: &Arc<Run>,
    collection: &Value,
    reader: ReaderCall,
    line: Option<u32>,
) -> Result<impl Future<Output = Result<Arc<String>>> + use<>> {
    let name = checked_name(collection.as_str().unwrap_or_default())?.to_owned();
    let (function, arguments) = reader.describe();
    let mut arguments: Value = serde_json::from_str(&arguments).map_err(Error::internal)?;
    arguments["collection"] = json!(name);
    let description = (function, Arc::new(arguments.to_string()));
    let answer = gate::pass(run, RowCall { reader, destination: Destination::Named(name), description }, line);
    Ok(async move { answer.await.map(|answer| answer.json) })
}
