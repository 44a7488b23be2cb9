//! Bringing a collection up to date: new and changed files are read, and so is any field that a row lacks.
//!
//! Each row is saved as it is read, and what is left to do follows from the rows alone. So an update that is stopped
//! or killed loses nothing, and the next one goes on from there.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use readback_settings::FileLock;
use readback_store::collections::{CollectionRow, FolderChanges, KnownFile, RowTarget};
use readback_types::{Error, ErrorCode, Origin, Result, RunKind, SessionId};
use serde::Serialize;
use ts_rs::TS;

use super::filing::RowCall;
use super::matching::{Fate, match_rows};
use super::scan::{Item, Scan, Scanner};
use super::{Collection, LOCK_RETRY, open_in};
use crate::batch::{BatchTask, ExtractOptions, IN_HAND, Input};
use crate::gate::{self, ReaderCall, ReaderInput, Task};
use crate::inputs::Unreadable;
use crate::run::{Ending, Plan, Run};
use crate::workbench::caught;
use crate::{Topic, Workbench};

/// To the watcher, a file has finished arriving once it has not been touched for this long.
pub(super) const SETTLING: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct UpdateReport {
    pub added: u32,
    pub changed: u32,
    /// The fields of the whole collection that wait for a review.
    pub open: u32,
    /// Files with another name, or that are back.
    pub renamed: u32,
    pub removed: u32,
    /// Unchanged rows that were read: for a new field, after a passing fault, or again on request.
    pub reread: u32,
    /// Why each of the files that it read gave no text.
    pub unreadable: Vec<String>,
    /// Readback's own exports in the folder, which it left out.
    pub exports: Vec<String>,
    /// Why it fell short. The next update takes up the rest.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub error: Option<Error>,
    /// Files that may still be being written, and were left for later.
    #[serde(skip)]
    pub(super) arriving: u32,
}

/// Why an update runs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cause {
    Asked,
    /// Every field of every row is to be read, with nothing that was kept.
    AskedAnew,
    FolderChanged,
    /// The watcher has heard of no change, and looks all the same.
    Routine,
}

/// One reading to be made.
enum Job {
    /// `path` is that of its file, within the folder.
    Input { input: Input, label: String, path: String, fate: Fate },
    /// From the row's saved source, so its file need not be there.
    Saved { row: CollectionRow, task: BatchTask },
}

/// What became of a job.
struct Done {
    label: String,
    path: Option<String>,
    /// `None`: it was read from its saved source.
    fate: Option<Fate>,
    /// `Ok(Some(_))`: it has a row, which says why it gave no text.
    outcome: Result<Option<String>>,
}

impl Job {
    /// The call, and the row that it is for.
    async fn load(self, run: Arc<Run>, collection: Arc<Collection>, fresh: bool) -> (Done, Result<RowCall>) {
        let (done, target, task, input) = match self {
            Self::Input { input, label, path, fate } => {
                let target = RowTarget::Label { label: label.clone(), from_folder: true, is_replay: false };
                let done = Done { label, path: Some(path), fate: Some(fate), outcome: Ok(None) };
                (done, target, collection.definition.task.clone(), Ok(input.load(run.workbench.clone(), fresh).await.1))
            }
            Self::Saved { row: CollectionRow { id, label, source, error, .. }, task } => {
                let input =
                    run.workbench.store.source(source).await.map(|(source, origins)| match (error, origins.first()) {
                        (Some(cause), Some(origin)) => {
                            let error = Error::new(ErrorCode::Unreadable, cause);
                            ReaderInput::Unreadable(Box::new(Unreadable { source, error }), origin.clone())
                        }
                        _ => ReaderInput::From(source, origins),
                    });
                (Done { label, path: None, fate: None, outcome: Ok(None) }, RowTarget::Row(id), task, input)
            }
        };
        let options = ExtractOptions {
            label: Some(done.label.clone()),
            fresh: fresh.then_some(true),
            ..collection.definition.options()
        };
        let call =
            |input| RowCall::new(ReaderCall { input, task: task.into(), options }, collection.id.clone(), target);
        (done, input.map(call))
    }
}

async fn read(run: Arc<Run>, done: Done, call: Result<RowCall>) -> Done {
    let outcome = match call {
        Ok(call) => gate::pass(&run, call, None).await.map(|answer| answer.unreadable),
        Err(error) => Err(error),
    };
    Done { outcome, ..done }
}

impl UpdateReport {
    fn count(&mut self, Done { label, fate, outcome, .. }: Done) {
        match outcome {
            Ok(unreadable) => {
                self.unreadable.extend(unreadable.filter(|_| fate.is_some()));
                *match fate {
                    Some(Fate::Added) => &mut self.added,
                    Some(Fate::Changed(_)) => &mut self.changed,
                    _ => &mut self.reread,
                } += 1;
            }
            Err(error) => drop(self.error.get_or_insert(error.during(label))),
        }
    }
}

impl Workbench {
    /// It waits for any other update of the collection, in any process. With `again`, everything is read anew.
    pub async fn update_collection(&self, name: String, again: bool) -> Result<UpdateReport> {
        let id = self.collection(&name).await?.id;
        self.update(&id, if again { Cause::AskedAnew } else { Cause::Asked }).await
    }

    pub(super) async fn update(&self, id: &SessionId, cause: Cause) -> Result<UpdateReport> {
        let _awaited_at_shutdown = self.tasks.token();
        let (_turn, has_waited) = match self.try_lock_collection(id)? {
            Some(turn) => (turn, false),
            None => (self.await_turn(id).await?, true),
        };
        let collection = self.all_collections().await?.into_iter().find(|collection| collection.id == *id);
        let collection = Arc::new(collection.ok_or_else(|| Error::not_found("The collection has been removed."))?);
        // The watcher must not take up what a person has just stopped or refused, or what has just failed.
        let would_repeat = cause == Cause::Routine || cause == Cause::FolderChanged && has_waited;
        if let Some(problem) = collection.problem.as_ref().filter(|_| would_repeat) {
            return Err(Error::new(ErrorCode::Cancelled, problem));
        }
        let mut report = UpdateReport::default();
        let (known, failure) = match self.bring_up_to_date(&collection, cause, &mut report).await {
            Ok(known) => (known, None),
            Err(error) => (Vec::new(), Some(error)),
        };
        let problem = failure.as_ref().or(report.error.as_ref()).map(|error| error.message.clone());
        self.store.end_update(id, &known, problem.as_deref()).await?;
        if problem != collection.problem || collection.checked_at.is_none() || report.renamed + report.removed > 0 {
            self.events.changed(Topic::Reviews);
        }
        report.open = self.store.count_open(&open_in(&collection.name)).await?;
        failure.map_or(Ok(report), Err)
    }

    async fn await_turn(&self, id: &SessionId) -> Result<FileLock> {
        while !self.stopping.is_cancelled() {
            match self.try_lock_collection(id)? {
                Some(lock) => return Ok(lock),
                None => tokio::time::sleep(LOCK_RETRY).await,
            }
        }
        Err(Error::cancelled())
    }

    /// The rows that fell short for a cause that has passed, as a scan that was met with no OCR at hand.
    async fn labels_to_retry(&self, rows: &[CollectionRow]) -> HashSet<String> {
        let mut short = Vec::new();
        for row in rows.iter().filter(|row| row.from_folder && !row.removed) {
            short.extend(row.error.as_deref().or(row.gaps.as_deref()).map(|cause| (row.label.clone(), cause)));
        }
        HashSet::from_iter(self.files.worth_another_try(short).await)
    }

    /// Gives the files whose rows are now current.
    async fn bring_up_to_date(
        &self,
        collection: &Arc<Collection>,
        cause: Cause,
        report: &mut UpdateReport,
    ) -> Result<Vec<KnownFile>> {
        let Collection { id, definition, .. } = &**collection;
        let again = cause == Cause::AskedAnew;
        let mut rows = self.store.collection_rows(id).await?;
        let (mut jobs, mut known, mut replaced) = (Vec::new(), Vec::new(), HashSet::new());
        if let Some(folder) = &definition.folder {
            // Looking for OCR may mean a download, which the watcher's routine looks must not repeat.
            let retried = if cause == Cause::Routine { HashSet::new() } else { self.labels_to_retry(&rows).await };
            let mut known_files = if again { Default::default() } else { self.store.known_files(id).await? };
            known_files.values_mut().filter(|file| retried.contains(&file.path)).for_each(|file| file.stamp.clear());
            let scanner = Scanner {
                folder,
                column: definition.text_column.as_ref(),
                rows: &rows,
                known: known_files,
                settling: if matches!(cause, Cause::FolderChanged | Cause::Routine) {
                    SETTLING
                } else {
                    Duration::ZERO
                },
                stop: self.stopping.clone(),
            };
            let Scan { items, opened, forgotten, arriving, exports } = scanner.scan(self).await?;
            let (fates, gone) =
                match_rows(&Vec::from_iter(items.iter().map(|it| (it.label.as_str(), it.content))), &rows);
            let removed = gone.iter().map(|&at| rows[at].id).collect();
            let mut changes = FolderChanges { moved: Vec::new(), removed, forgotten };
            for (Item { label, input, .. }, fate) in items.into_iter().zip(fates) {
                let is_retried = matches!(fate, Fate::Same(at) | Fate::Moved(at) if retried.contains(&rows[at].label));
                if let Fate::Moved(at) = fate {
                    rows[at].label.clone_from(&label);
                    changes.moved.push((rows[at].id, label.clone()));
                }
                let is_read = again || is_retried || matches!(fate, Fate::Added | Fate::Changed(_));
                if let Some((input, path)) = input.filter(|_| is_read) {
                    if let Fate::Same(at) | Fate::Moved(at) | Fate::Changed(at) = fate {
                        replaced.insert(rows[at].id);
                    }
                    jobs.push(Job::Input { input, label, path, fate });
                }
            }
            self.store.apply_folder_changes(id, &changes).await?;
            (report.renamed, report.removed) = (changes.moved.len() as u32, gone.len() as u32);
            (report.arriving, report.exports, known) = (arriving, exports, opened);
        }
        let names = definition.task.names();
        for row in rows.into_iter().filter(|row| !replaced.contains(&row.id)) {
            let is_wanted = |name: &String| again || !row.names.contains(name);
            if names.iter().any(is_wanted) {
                let task = definition.task.only(is_wanted)?;
                jobs.push(Job::Saved { row, task });
            }
        }
        if !jobs.is_empty() {
            let failed = self.run_jobs(collection, jobs, again, report).await?;
            known.retain(|file| !failed.contains(&file.path));
        }
        Ok(known)
    }

    async fn begin_update(&self, Collection { id, name, definition, .. }: &Collection) -> Result<Arc<Run>> {
        // A reader that cannot be set up fails the update, rather than each of its files.
        self.reader_endpoint(Task::from(definition.task.clone()).kind(), definition.reader.as_ref()).await?;
        Run::begin(self, Plan::new(self, RunKind::Batch, name, self.store.session(id).await?)).await
    }

    /// Gives the paths of the files that are still to be read.
    async fn run_jobs(
        &self,
        collection: &Arc<Collection>,
        jobs: Vec<Job>,
        fresh: bool,
        report: &mut UpdateReport,
    ) -> Result<HashSet<String>> {
        let run = self.begin_update(collection).await?;
        collection.definition.folder.iter().for_each(|folder| run.session.admit(&Origin::Path(folder.clone())));
        run.tally(|tally| tally.expected = Some(jobs.len() as u32));
        let (loading, reading, shared) = (run.clone(), run.clone(), collection.clone());
        let loaded =
            futures::stream::iter(jobs).map(move |job| job.load(loading.clone(), shared.clone(), fresh)).buffered(4);
        let all_done = loaded.map(move |(done, call)| read(reading.clone(), done, call)).buffered(IN_HAND).boxed();
        let mut failed = HashSet::new();
        let work = async {
            let mut all_done = all_done;
            while let Some(done) = all_done.next().await {
                failed.extend(done.path.clone().filter(|_| done.outcome.is_err()));
                report.count(done);
            }
            Ok(())
        };
        let ended = caught(run.until_stopped(work)).await.and_then(|ended| ended);
        let outcome = ended.clone().and(report.error.clone().map_or(Ok(()), Err));
        let unsaved = run.finish(Ending::of(&outcome)).await.unsaved;
        ended.and(unsaved.map_or(Ok(failed), Err))
    }
}
