//! Collections: a name, its fields or questions, and one table that grows from a folder or from scripts.

mod consent;
mod definition;
mod filing;
mod matching;
mod reading_back;
mod scan;
mod update;
mod watch;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use readback_review::export::ExportFormat;
use readback_review::{ReadingsPage, TableView};
use readback_settings::FileLock;
use readback_store::RunSummary;
use readback_store::collections::CollectionTally;
use readback_store::review::QueueFilter;
use readback_types::{Error, ErrorCode, Origin, Result, SessionId, ellipsize};
use serde::Serialize;
use ts_rs::TS;

pub use self::definition::Definition;
use self::definition::{checked_name, existing_folder};
pub(crate) use self::filing::extract_into;
pub(crate) use self::reading_back::ReadCollectionCall;
pub use self::update::UpdateReport;
use crate::gate::Task;
use crate::review::{Export, ExportSummary};
use crate::{FrontEnd, Topic, Workbench};

const LOCK_RETRY: Duration = Duration::from_millis(50);
/// How long a change waits for an update to end.
const LOCK_PATIENCE: Duration = Duration::from_secs(5);

commands! {
    collections() -> Vec<CollectionSummary>;
    create_collection(name: String, definition: Definition) -> ();
    edit_collection(name: String, new_name: String, definition: Definition, names_reader: bool) -> ();
    update_collection(name: String, again: bool) -> UpdateReport;
    remove_collection(name: String) -> ();
    collection_page(name: String, view: TableView, offset: u32, limit: u32) -> ReadingsPage;
    save_collection_export(name: String, format: ExportFormat, path: PathBuf) -> ExportSummary;
}

type Collection = readback_store::collections::Collection<Definition>;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CollectionSummary {
    pub name: String,
    /// The session that holds its updates.
    pub session: SessionId,
    pub definition: Definition,
    #[serde(flatten)]
    pub tally: CollectionTally,
    pub open: u32,
    /// When an update last ended.
    pub checked_at: Option<i64>,
    /// Why that update fell short.
    pub problem: Option<String>,
    /// The update that this process is running.
    pub running: Option<RunSummary>,
}

fn open_in(collection: &str) -> QueueFilter {
    QueueFilter { collection: Some(collection.into()), ..QueueFilter::default() }
}

impl Workbench {
    async fn all_collections(&self) -> Result<Vec<Collection>> {
        self.store.collections().await
    }

    async fn find_collection(&self, name: &str) -> Result<Option<Collection>> {
        Ok(self.all_collections().await?.into_iter().find(|collection| collection.name == name.trim()))
    }

    async fn collection(&self, name: &str) -> Result<Collection> {
        if let Some(collection) = self.find_collection(name).await? {
            return Ok(collection);
        }
        if self.front_end == FrontEnd::Agent {
            return Err(Error::not_found(format!("There is no collection \"{}\".", ellipsize(name, 80))));
        }
        let names = Vec::from_iter(self.all_collections().await?.into_iter().map(|it| format!("\"{}\"", it.name)));
        let others = match names.is_empty() {
            true => "`readback collection add` makes one".into(),
            false => format!("There are {}", ellipsize(&names.join(", "), 300)),
        };
        Err(Error::not_found(format!("There is no collection \"{}\". {others}.", ellipsize(name, 80))))
    }

    pub async fn collection_definition(&self, name: &str) -> Result<Definition> {
        Ok(self.collection(name).await?.definition)
    }

    pub async fn collections(&self) -> Result<Vec<CollectionSummary>> {
        let mut summaries = Vec::new();
        for Collection { id, name, definition, checked_at, problem } in self.all_collections().await? {
            let running = self.live_runs.lock().values().find(|run| run.session.id == id).map(|run| run.summary());
            let (tally, open) =
                (self.store.collection_tally(&id).await?, self.store.count_open(&open_in(&name)).await?);
            summaries.push(CollectionSummary {
                name,
                session: id,
                definition,
                tally,
                open,
                checked_at,
                problem,
                running,
            });
        }
        Ok(summaries)
    }

    /// A folder or reader that it already had may be away just now.
    async fn checked(&self, mut definition: Definition, before: Option<&Definition>) -> Result<Definition> {
        definition.task.check()?;
        definition.options().check()?;
        if definition.task.names().is_empty() {
            return Err(Error::invalid("A collection needs a field or a question."));
        }
        if before.is_none_or(|before| before.folder != definition.folder) {
            definition.folder = definition.folder.as_deref().map(existing_folder).transpose()?;
        }
        if definition.reader.is_some() && before.is_none_or(|before| before.reader != definition.reader) {
            self.reader_endpoint(Task::from(definition.task.clone()).kind(), definition.reader.as_ref()).await?;
        }
        Ok(definition)
    }

    pub async fn create_collection(&self, name: String, definition: Definition) -> Result<()> {
        let (name, definition) = (checked_name(&name)?, self.checked(definition, None).await?);
        let create = |before: Option<Definition>| match before {
            Some(_) => Err(Error::new(ErrorCode::Conflict, format!("A collection is already named \"{name}\"."))),
            None => Ok(definition.clone().replacing(None, name)),
        };
        let id = self.store.change_collection(name, create).await?;
        self.events.changed(Topic::Reviews);
        self.give_consent(&id, &definition)
    }

    /// Makes the collection, or adds to the one of this name. True if it is new.
    pub async fn add_collection(&self, name: String, added: Definition) -> Result<bool> {
        let Some(Collection { definition: before, .. }) = self.find_collection(&name).await? else {
            return self.create_collection(name, added).await.map(|()| true);
        };
        let folder = added.folder.as_deref().map(existing_folder).transpose()?;
        if let Some((old, new)) = before.folder.as_ref().zip(folder.as_ref())
            && old != new
            && old.is_dir()
        {
            let advice = "Choose another name, or move it with `readback collection edit --folder`";
            let message = format!("The collection \"{name}\" already reads {}. {advice}.", old.display());
            return Err(Error::new(ErrorCode::Conflict, message));
        }
        let names_reader = added.reader.is_some();
        let definition = Definition {
            task: before.task.merged(&added.task)?,
            folder: folder.or(before.folder),
            text_column: added.text_column.or(before.text_column),
            locale: added.locale.or(before.locale),
            reader: added.reader.or(before.reader),
        };
        self.edit_collection(name.clone(), name, definition, names_reader).await.map(|()| false)
    }

    /// The cells of fields that changed are empty until the next update reads them. Their reviews are kept.
    /// `names_reader`: the person chose this reader for this folder just now, which for a hosted one is consent.
    pub async fn edit_collection(
        &self,
        name: String,
        new_name: String,
        definition: Definition,
        names_reader: bool,
    ) -> Result<()> {
        let (collection, new_name) = (self.collection(&name).await?, checked_name(&new_name)?);
        let definition = self.checked(definition, Some(&collection.definition)).await?;
        let _idle = self.interrupt_updates(&collection).await?;
        // A folder that was renamed can no longer be named in a consent, so its own goes with it.
        let folders = collection.definition.folder.clone().zip(definition.folder.clone());
        let renamed = folders.filter(|(old, new)| old != new && !old.exists());
        let (old, new) = renamed.map(|(old, new)| (Origin::Path(old), Origin::Path(new))).unzip();
        let keeps_reader = collection.definition.reader == definition.reader;
        let carries_consent = old.is_some() && keeps_reader && self.has_consent(&collection.id, &collection.definition);
        if let Some((old, new)) = old.as_ref().zip(new.as_ref()) {
            self.store.replace_origin(&collection.id, old, new).await?;
            self.session_states.lock().remove(&collection.id);
        }
        let edit = |before: Option<Definition>| match before {
            Some(before) => Ok(definition.clone().replacing(Some(&before), new_name)),
            None => Err(Error::not_found(format!("The collection \"{name}\" has been removed."))),
        };
        self.store.change_collection(&collection.name, edit).await?;
        self.events.changed(Topic::Reviews);
        self.end_consents(&collection.id, Some(&definition), old.as_ref())?;
        if names_reader || carries_consent { self.give_consent(&collection.id, &definition) } else { Ok(()) }
    }

    /// Erases its rows, with the sources and reviews that nothing else uses. Its folder is left alone.
    pub async fn remove_collection(&self, name: String) -> Result<()> {
        let collection = self.collection(&name).await?;
        let idle = self.interrupt_updates(&collection).await?;
        self.end_consents(&collection.id, None, None)?;
        self.store.delete_session(&collection.id).await?;
        idle.discard();
        self.session_states.lock().remove(&collection.id);
        self.events.changed(Topic::Sessions);
        self.reviews_changed().await;
        Ok(())
    }

    /// One process at a time updates or changes a collection.
    fn try_lock_collection(&self, id: &SessionId) -> Result<Option<FileLock>> {
        self.settings.try_lock(&format!("collection-{id}"))
    }

    async fn interrupt_updates(&self, Collection { id, name, .. }: &Collection) -> Result<FileLock> {
        let began = Instant::now();
        while began.elapsed() < LOCK_PATIENCE {
            if let Some(lock) = self.try_lock_collection(id)? {
                return Ok(lock);
            }
            self.live_runs.lock().values().filter(|run| run.session.id == *id).for_each(|run| run.stop.cancel());
            tokio::time::sleep(LOCK_RETRY).await;
        }
        Err(Error::new(ErrorCode::Conflict, format!("\"{name}\" is being updated. Try again when that has ended.")))
    }

    pub async fn collection_page(
        &self,
        name: String,
        view: TableView,
        offset: u32,
        limit: u32,
    ) -> Result<ReadingsPage> {
        let Collection { id, definition, .. } = self.collection(&name).await?;
        self.store.collection_page((&id, definition.task.names()), &view, offset, limit).await
    }

    pub async fn export_collection(&self, name: String, format: ExportFormat) -> Result<Export> {
        let collection = self.collection(&name).await?;
        let ReadingsPage { columns, rows, .. } = self.collection_page(name, TableView::default(), 0, u32::MAX).await?;
        let mut warnings = Vec::from_iter(collection.problem.map(|it| format!("The last update fell short: {it}")));
        let unread = rows.iter().filter(|row| row.fields.len() < columns.len()).count();
        warnings.extend((unread > 0).then(|| format!("Rows with a field that the next update will read: {unread}.")));
        self.export_readings((rows, collection.definition.task.asked()), open_in(&collection.name), format, warnings)
            .await
    }

    pub async fn save_collection_export(
        &self,
        name: String,
        format: ExportFormat,
        path: PathBuf,
    ) -> Result<ExportSummary> {
        self.save_export(self.export_collection(name, format).await?, &path).await
    }
}
