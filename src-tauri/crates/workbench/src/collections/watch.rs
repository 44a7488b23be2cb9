//! While the window is open, each collection follows its folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use readback_types::{Error, Result, SessionId};
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::Definition;
use super::update::{Cause, SETTLING};
use crate::workbench::blocking;
use crate::{Event, Topic, Workbench};

/// How often a folder is looked at that is away, or that cannot be watched.
const UNWATCHED_INTERVAL: Duration = Duration::from_secs(10);
/// A network folder reports no changes that others make, so even a watched one is looked at this often.
const WATCHED_INTERVAL: Duration = Duration::from_secs(120);

/// The record may lie within the folder, and its changes are no news.
fn watch(folder: &Path, home: PathBuf, changed: Arc<Notify>) -> Result<RecommendedWatcher> {
    let home = home.canonicalize().ok().filter(|home| home.starts_with(folder));
    let on_event = move |event: notify::Result<notify::Event>| {
        let is_ours = |path: &PathBuf| home.as_ref().is_some_and(|home| path.starts_with(home));
        if !event.is_ok_and(|event| event.kind.is_access() || event.paths.first().is_some_and(is_ours)) {
            changed.notify_one();
        }
    };
    let config = notify::Config::default().with_follow_symlinks(false);
    let mut watcher = RecommendedWatcher::new(on_event, config).map_err(Error::internal)?;
    watcher.watch(folder, RecursiveMode::Recursive).map_err(Error::internal)?;
    Ok(watcher)
}

fn may_change_collections(event: &Event) -> bool {
    matches!(event, Event::RecordChanged | Event::Changed { topic: Topic::Reviews })
}

impl Workbench {
    pub(crate) fn watch_collections(&self) {
        let (workbench, mut events) = (self.clone(), self.subscribe());
        self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned(async move {
            let mut followed = HashMap::<SessionId, (Definition, DropGuard)>::new();
            loop {
                // The update that follows a person's edit goes first, so that Stop ends the only one.
                sleep(SETTLING).await;
                while events.try_recv().is_ok() {}
                let Ok(collections) = workbench.all_collections().await else { continue };
                followed.retain(|id, (known, _)| collections.iter().any(|it| it.id == *id && it.definition == *known));
                for collection in collections {
                    let Some(folder) = collection.definition.folder.clone() else { continue };
                    followed.entry(collection.id.clone()).or_insert_with(|| {
                        let stop = workbench.stopping.child_token();
                        workbench.tasks.spawn(workbench.clone().follow_folder(collection.id, folder, stop.clone()));
                        (collection.definition, stop.drop_guard())
                    });
                }
                while events.recv().await.is_some_and(|event| !may_change_collections(&event)) {}
            }
        }));
    }

    async fn follow_folder(self, id: SessionId, folder: PathBuf, stop: CancellationToken) {
        let mut cause = Cause::FolderChanged;
        while !stop.is_cancelled() {
            // Set up anew each time, since the folder may have been replaced or mounted again.
            let changed = Arc::new(Notify::new());
            let (watched, home, notified) = (folder.clone(), self.settings.home().to_owned(), changed.clone());
            let watcher = blocking(move || watch(&watched, home, notified)).await.ok();
            let is_arriving = self.update(&id, cause).await.is_ok_and(|it| it.arriving > 0 && it.error.is_none());
            let patience = match watcher {
                _ if is_arriving => Duration::ZERO,
                Some(_) => WATCHED_INTERVAL,
                None => UNWATCHED_INTERVAL,
            };
            let is_due = is_arriving || !folder.is_dir();
            let until_due = async {
                let has_changed = timeout(patience, changed.notified()).await.is_ok();
                cause = if has_changed || is_due { Cause::FolderChanged } else { Cause::Routine };
                sleep(SETTLING).await;
            };
            stop.run_until_cancelled(until_due).await;
        }
    }
}
