//! Calls to extractors and classifiers.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use chrono::NaiveDate;
use readback_pace::Window;
use readback_reader::{ClassifyRequest, ExtractRequest, Kept, Recall};
use readback_settings::Preferences;
use readback_store::{Origins, ResultForm, Store};
use readback_types::{
    CallStatus, Classification, Endpoint, Error, ErrorCode, Fields, Image, ModelKind, ModelRef, Origin, Questions,
    ReferenceDate, Result, RunKind, Source, SourceId, Usage,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::{Mutex, OnceCell, Semaphore};
use ts_rs::TS;

use super::reading::{self, Judged, Reading};
use super::{Call, Entry, chat_aids, consent};
use crate::inputs::{READING_CODE, Unreadable, laid_out};
use crate::run::{Recorded, Run};
use crate::workbench::blocking;
use crate::{Workbench, json};

/// A hosted reader's calls in flight, at first and at most.
const HOSTED_WINDOW: (usize, usize) = (32, 64);
const ON_DEVICE_WINDOW: (usize, usize) = (4, 4);
/// How many of a run's calls may stand in the readers' shared queues, ahead of another run's.
const RUN_SHARE: usize = 96;

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(optional_fields)]
pub struct ExtractOptions {
    #[serde(default, deserialize_with = "model_by_name_or_entry", skip_serializing_if = "Option::is_none")]
    #[ts(as = "Option<ModelRef>", optional)]
    pub model: Option<ModelRef>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference_date: Option<NaiveDate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locale: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold: Option<f64>,
    /// Names the reading in Results and Review.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Uses nothing that was kept from an earlier reading.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fresh: Option<bool>,
}

fn model_by_name_or_entry<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<ModelRef>, D::Error> {
    let written = Value::deserialize(deserializer)?;
    match (written["provider"].as_str(), written["id"].as_str()) {
        (Some(provider), Some(id)) => Ok(Some(ModelRef::new(provider, id))),
        _ => serde_json::from_value(written).map_err(serde::de::Error::custom),
    }
}

impl ExtractOptions {
    pub(crate) fn check(&self) -> Result<()> {
        self.locale.as_deref().map(readback_reader::find::check_locale).transpose()?;
        self.threshold.map(Preferences::check_threshold).transpose().map(drop)
    }

    /// A trial measures the time and cost of reading.
    pub(crate) fn is_fresh(&self, run: &Run) -> bool {
        self.fresh == Some(true) || run.is_trial
    }

    pub(crate) fn parse(written: Value) -> Result<Self> {
        let advice = "extract takes the options model, referenceDate (YYYY-MM-DD), locale, threshold, fresh, label and collection";
        serde_json::from_value(written).map_err(|cause| Error::invalid(format!("{advice}: {cause}")))
    }
}

#[derive(Clone)]
pub(crate) enum Task {
    Extract(Fields),
    Classify { questions: Questions, state_is_json: bool, images: Vec<Image> },
}

impl Task {
    pub fn classify(questions: Value, state_is_json: bool, images: Vec<Image>) -> Result<Self> {
        let advice = "Questions map ids to {type: \"choice\" | \"score\" | \"bool\", instructions, criteria}";
        let questions =
            serde_json::from_value(questions).map_err(|cause| Error::invalid(format!("{advice}: {cause}")))?;
        Ok(Self::Classify { questions, state_is_json, images })
    }

    pub fn kind(&self) -> ModelKind {
        match self {
            Self::Extract(_) => ModelKind::Extractor,
            Self::Classify { .. } => ModelKind::Classifier,
        }
    }
}

pub(crate) enum ReaderInput {
    /// Text that a script put together, from anything in the session.
    Composed(Source),
    /// Text with known origins.
    From(Source, Vec<Origin>),
    Saved(SourceId),
    Unreadable(Box<Unreadable>, Origin),
}

impl ReaderInput {
    fn source_id(&self) -> SourceId {
        match self {
            Self::Composed(source) | Self::From(source, _) => source.id,
            Self::Unreadable(unreadable, _) => unreadable.source.id,
            Self::Saved(id) => *id,
        }
    }
}

pub(crate) struct ReaderCall {
    pub input: ReaderInput,
    pub task: Task,
    /// A classifier uses only `model`, `label` and `fresh`.
    pub options: ExtractOptions,
}

/// What a run's reader calls share.
pub(super) struct RunReaders {
    endpoints: Mutex<HashMap<ModelRef, Result<Arc<Endpoint>>>>,
    pub(super) reviewed_documents: OnceCell<HashSet<SourceId>>,
    share: Semaphore,
}

impl Default for RunReaders {
    fn default() -> Self {
        Self { endpoints: Mutex::default(), reviewed_documents: OnceCell::new(), share: Semaphore::new(RUN_SHARE) }
    }
}

impl Run {
    /// As it was when the run first used this reader.
    pub(crate) async fn endpoint(&self, reader: &ModelRef, kind: ModelKind) -> Result<Arc<Endpoint>> {
        let readers = self.shared::<RunReaders>();
        let mut endpoints = readers.endpoints.lock().await;
        if !endpoints.contains_key(reader) {
            endpoints.insert(reader.clone(), self.workbench.reader_endpoint(kind, Some(reader)).await.map(Arc::new));
        }
        endpoints[reader].clone()
    }
}

fn reader_for(preferences: &Preferences, kind: ModelKind, named: Option<&ModelRef>) -> ModelRef {
    let Preferences { default_extractor, default_classifier, .. } = preferences;
    named.unwrap_or(if kind == ModelKind::Classifier { default_classifier } else { default_extractor }).clone()
}

impl Workbench {
    /// The reader named, or else the default one.
    pub(crate) async fn reader_endpoint(&self, kind: ModelKind, named: Option<&ModelRef>) -> Result<Endpoint> {
        let settings = self.settings.clone();
        let reader = reader_for(&settings.preferences()?, kind, named);
        blocking(move || settings.endpoint(&reader, kind)).await
    }
}

pub(crate) struct Target {
    endpoint: Arc<Endpoint>,
    source: Source,
    origins: Vec<Origin>,
}

/// A reader's answer before reviews, as the record keeps it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub reader: ModelRef,
    pub judged: Judged,
}

impl ReaderCall {
    pub fn reader(&self, run: &Run) -> ModelRef {
        reader_for(&run.preferences, self.task.kind(), self.options.model.as_ref())
    }

    pub(super) fn reference_date(&self, run: &Run) -> ReferenceDate {
        self.options.reference_date.map_or(ReferenceDate::Today(run.setup.today), ReferenceDate::Given)
    }

    pub(super) fn locale(&self, run: &Run) -> Option<String> {
        self.options.locale.clone().or_else(|| run.setup.locale.clone())
    }

    /// The source to read, which is saved, and its origins where they are known.
    async fn open_input(&self, entry: &mut Entry) -> Result<(Source, Vec<Origin>)> {
        let run = entry.run.clone();
        let (given, origins) = match &self.input {
            ReaderInput::Composed(source) => (source.clone(), None),
            ReaderInput::From(source, origins) => (source.clone(), Some(origins.clone())),
            ReaderInput::Saved(id) => run.open_source(*id).await.map(|(source, origins)| (source, Some(origins)))?,
            ReaderInput::Unreadable(unreadable, origin) => {
                return Err(reading::save_unreadable(self, unreadable, &Origins::new([origin]), entry).await);
            }
        };
        let written_origins = origins.as_ref().map_or_else(|| run.session.mixed_origins(), Origins::new);
        let (file, fresh) = (given.file.clone(), self.options.is_fresh(&run));
        let read = match self.task {
            Task::Extract(_) => run.workbench.read_brought(given, fresh).await,
            Task::Classify { state_is_json: true, .. } => Ok(given),
            Task::Classify { .. } => run.workbench.read_brought(given, fresh).await.and_then(require_text),
        };
        match read {
            Ok(source) => {
                run.workbench.store.queue_source(&source, &written_origins);
                entry.row.source = Some(source.id);
                Ok((source, origins.unwrap_or_default()))
            }
            Err(error) if error.code == ErrorCode::Unreadable => {
                let unreadable = Unreadable::new(error, file.as_ref().map(|file| (file.id, file.name.as_str())));
                Err(reading::save_unreadable(self, &unreadable, &written_origins, entry).await)
            }
            Err(error) => Err(error),
        }
    }

    async fn read(&self, target: &Target, entry: &mut Entry) -> Result<Outcome> {
        let run = entry.run.clone();
        let (workbench, reader) = (&run.workbench, self.reader(&run));
        let (start, widest) = if reader.is_on_device() { ON_DEVICE_WINDOW } else { HOSTED_WINDOW };
        let ticket = workbench
            .reader_windows
            .lock()
            .entry(reader.clone())
            .or_insert_with(|| Window::new(start, widest))
            .ticket()
            .guarded(consent::guard(&reader, entry));
        entry.show(CallStatus::Running);
        let source = &target.source;
        let recall = (!self.options.is_fresh(&run)).then(|| kept_answers(workbench.store.clone(), source.id));
        let kept = Arc::new(Kept::new(READING_CODE, recall));
        let chat = Box::pin(chat_aids::gather(&run, &target.endpoint, self.task.kind(), source)).await?;
        let (judged, usage) = match self.task.clone() {
            Task::Extract(mut fields) => {
                if self.options.threshold.is_none() {
                    fields.default_thresholds(&run.preferences.field_thresholds);
                }
                let threshold = self.options.threshold.unwrap_or(run.preferences.threshold);
                let request = ExtractRequest {
                    document: laid_out(source).await?,
                    lessons: run.lessons(source, &fields).await?,
                    fields,
                    reference_date: self.reference_date(&run),
                    locale: self.locale(&run),
                    threshold,
                    chat,
                    kept: kept.clone(),
                };
                let metered = Box::pin(workbench.readers.extract(&target.endpoint, &request, &ticket)).await;
                (metered.result.map(Judged::Fields), metered.usage)
            }
            Task::Classify { questions, state_is_json, images } => {
                let request = ClassifyRequest {
                    state: source.text.clone(),
                    state_is_json,
                    questions,
                    images,
                    chat,
                    kept: kept.clone(),
                };
                let metered = Box::pin(workbench.readers.classify(&target.endpoint, &request, &ticket)).await;
                let answers = metered.result.map(|answers| Classification {
                    truncated: answers.truncated || !source.gaps.is_empty(),
                    ..answers
                });
                (answers.map(Judged::Answers), metered.usage)
            }
        };
        // A chat model that was sent nothing counts as kept, even if its check on the device ran again.
        let was_spared =
            if reader.is_on_device() { kept.sufficed() } else { ticket.admitted().is_none() && kept.was_used() };
        entry.row.kept = judged.is_ok() && was_spared;
        entry.row.usage = if entry.row.kept { Some(Usage::FREE) } else { usage };
        if judged.is_ok() && !run.is_trial {
            workbench.store.queue_kept(source.id, kept.take_added());
        }
        if let Some(moment) = ticket.admitted() {
            entry.sent_at(moment);
        }
        let mut judged = judged?;
        if let (Judged::Fields(extraction), Some(currency), false) =
            (&mut judged, &run.preferences.currency, run.is_trial)
        {
            extraction.fields.values_mut().for_each(|field| field.default_currency(currency));
        }
        Ok(Outcome { reader, judged })
    }
}

fn kept_answers(store: Store, source: SourceId) -> Recall {
    Box::new(move |keys| {
        let store = store.clone();
        Box::pin(async move { store.kept(source, keys).await })
    })
}

/// An extractor leaves the fields of a file that was all gaps to review. A classifier would answer about nothing.
fn require_text(source: Source) -> Result<Source> {
    match source.gaps.first().zip(source.file.as_ref()).filter(|_| source.text.trim().is_empty()) {
        Some((gap, file)) => Err(readback_documents::unreadable(&file.name, &gap.cause)),
        None => Ok(source),
    }
}

impl Call for ReaderCall {
    type Target = Target;
    /// With the source that was read.
    type Outcome = (Outcome, Source);
    type Answer = Reading;

    fn describe(&self) -> (String, Arc<String>) {
        #[derive(Serialize)]
        struct Arguments<'a> {
            source: SourceId,
            #[serde(skip_serializing_if = "Option::is_none")]
            fields: Option<&'a Fields>,
            #[serde(skip_serializing_if = "Option::is_none")]
            questions: Option<&'a Questions>,
            #[serde(skip_serializing_if = "<[Image]>::is_empty")]
            images: &'a [Image],
            #[serde(flatten)]
            options: &'a ExtractOptions,
        }
        let (name, fields, questions, images) = match &self.task {
            Task::Extract(fields) => ("extract", Some(fields), None, &[][..]),
            Task::Classify { questions, images, .. } => ("classify", None, Some(questions), &images[..]),
        };
        let arguments = Arguments { source: self.input.source_id(), fields, questions, images, options: &self.options };
        (name.into(), Arc::new(json::to_string(&arguments)))
    }

    async fn validate(&mut self, entry: &mut Entry) -> Result<Target> {
        let run = entry.run.clone();
        self.options.check()?;
        let (source, origins) = Box::pin(self.open_input(entry)).await?;
        let endpoint = run.endpoint(&self.reader(&run), self.task.kind()).await?;
        Ok(Target { endpoint, source, origins })
    }

    async fn authorize(&self, target: &Target, entry: &mut Entry) -> Result<()> {
        let reader = self.reader(&entry.run);
        if reader.is_on_device() {
            return Ok(());
        }
        // A script can mix text, so only a direct call is judged by its own source.
        let origins =
            if entry.run.kind == RunKind::Direct { target.origins.clone() } else { entry.run.session.origins() };
        consent::require(&reader, origins, entry).await
    }

    async fn run(&self, target: Target, entry: &mut Entry) -> Result<(Outcome, Source)> {
        let readers = entry.run.shared::<RunReaders>();
        let _share = readers.share.acquire().await.map_err(|_| Error::cancelled())?;
        Ok((Box::pin(self.read(&target, entry)).await?, target.source))
    }

    fn recall(&self, recorded: Recorded) -> Result<(Outcome, Source)> {
        let (call, source) = recorded.into_parts()?;
        let outcome = serde_json::from_str(&call.judged.unwrap_or_default())
            .map_err(|cause| Error::new(ErrorCode::Storage, format!("A recorded reading cannot be read: {cause}.")))?;
        Ok((outcome, source))
    }

    async fn save(&self, (outcome, source): (Outcome, Source), entry: &mut Entry) -> Result<Reading> {
        entry.row.source = Some(source.id);
        entry.row.judged = Some(Arc::new(json::to_string(&outcome)));
        let reading = Box::pin(reading::save(self, outcome, &source, entry)).await?;
        entry.row.form = Some(ResultForm::Json);
        entry.row.result = Some(reading.json.clone());
        Ok(reading)
    }
}
