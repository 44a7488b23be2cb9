//! Learning from reviews: `study` makes their lessons, `settle` reads again what those concern, and a run's readers
//! draw on the library.
//!
//! The record notes what is left to do, so any process takes up what another one left.

mod in_runs;
mod settle;
mod study;

use std::sync::Arc;

use parking_lot::Mutex;
use readback_review::QueueEntry;
use readback_review::learning::{self, Library, ListedLesson};
use readback_types::lesson::LessonId;
use readback_types::{FieldId, Result};
use serde::Serialize;
use ts_rs::TS;

pub(crate) use self::in_runs::RunLearning;
use crate::workbench::blocking;
use crate::{FrontEnd, Topic, Workbench};

const SETTLED_LISTED: usize = 200;

commands! {
    lessons() -> Vec<ListedLesson>;
    forget_lessons(lessons: Vec<LessonId>) -> u32;
    last_settled(decisions: Vec<Vec<FieldId>>) -> Option<Settled>;
}

#[derive(Default)]
pub(crate) struct Learning {
    /// With the version of the lessons that it holds.
    library: Mutex<(i64, Arc<Library>)>,
    settling: tokio::sync::Mutex<()>,
    sorting: tokio::sync::Mutex<()>,
}

/// The fields that some reviews took out of the queue.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Settled {
    pub count: u32,
    /// The first of them.
    pub entries: Vec<QueueEntry>,
    /// To forget these puts them back.
    pub lessons: Vec<LessonId>,
}

impl Workbench {
    /// With its version. It holds every review that stands now.
    async fn library(&self) -> Result<(i64, Arc<Library>)> {
        // A full disk must not stop reading. The reviews are studied once there is room.
        let _ = self.study_reviews().await;
        let version = self.store.lessons_version().await?;
        if self.learning.library.lock().0 < version {
            let (reviewed, labels) = tokio::try_join!(self.store.layout_lessons(), self.store.new_labels())?;
            let library = blocking(move || Ok(Arc::new(Library::new(reviewed, labels)))).await?;
            let mut kept = self.learning.library.lock();
            if kept.0 < version {
                *kept = (version, library);
            }
        }
        Ok(self.learning.library.lock().clone())
    }

    /// Tells the front end that reviews have changed, and learns from that. The window does not wait for it. What
    /// fails here stays noted in the record, and the review itself is saved.
    pub(crate) async fn reviews_changed(&self) {
        self.events.changed(Topic::Reviews);
        self.catch_up().await;
    }

    /// Takes up what an upgrade, or a process that ended, has left to learn.
    pub(crate) async fn resume_learning(&self) {
        let has_changes = self.store.lesson_changes().await.is_ok_and(|changes| !changes.is_empty());
        if has_changes || self.store.unstudied_lessons().await.is_ok_and(|unstudied| !unstudied.is_empty()) {
            self.catch_up().await;
        }
    }

    async fn catch_up(&self) {
        if self.front_end == FrontEnd::Window {
            let workbench = self.clone();
            self.tasks.spawn(async move { workbench.stopping.run_until_cancelled(workbench.settle()).await });
        } else {
            let _ = Box::pin(self.settle()).await;
        }
    }

    pub async fn lessons(&self) -> Result<Vec<ListedLesson>> {
        self.study_reviews().await?;
        let stored = self.store.stored_lessons().await?;
        blocking(move || Ok(learning::list(stored))).await
    }

    /// Their reviews stay, and what they settled goes back to the queue. Counts those that there were.
    pub async fn forget_lessons(&self, lessons: Vec<LessonId>) -> Result<u32> {
        let count = self.store.delete_lessons(&lessons).await?;
        self.reviews_changed().await;
        Ok(count)
    }

    /// Of the first of `decisions` that settled any. Each is the fields that were reviewed together.
    pub async fn last_settled(&self, decisions: Vec<Vec<FieldId>>) -> Result<Option<Settled>> {
        for reviewed in decisions {
            let settled = self.settled_by(reviewed).await?;
            if settled.count > 0 {
                return Ok(Some(settled));
            }
        }
        Ok(None)
    }

    pub async fn settled_by(&self, reviewed: Vec<FieldId>) -> Result<Settled> {
        let (fields, mut lessons): (Vec<_>, Vec<_>) = self.store.settled_by(&reviewed).await?.into_iter().unzip();
        lessons.sort_unstable();
        lessons.dedup();
        let entries = self.store.entries(&fields[..fields.len().min(SETTLED_LISTED)]).await?;
        Ok(Settled { count: fields.len() as u32, entries, lessons })
    }
}
