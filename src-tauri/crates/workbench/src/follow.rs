//! Following what other processes do to the home, for a window that stays open.
//!
//! The file system only says when to look. It speaks before a commit can be read, and on some systems not at all,
//! so each word from it is followed by looks at growing intervals.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use readback_types::Result;
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use crate::{Event, Topic, Workbench};

const SHORTEST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(4);

/// What a change to each entry of the home puts out of date. A command that has ended may have saved a key or a model.
const ENTRIES: [(&str, &[Topic]); 6] = [
    ("settings.json", &[Topic::Settings]),
    ("models.json", &[Topic::Settings]),
    ("mcp.json", &[Topic::Servers]),
    ("secrets.json", &[Topic::Settings, Topic::Servers]),
    ("grants", &[Topic::Permissions]),
    ("processes", &[Topic::Settings, Topic::Permissions]),
];

type Stamps = [Option<(SystemTime, u64)>; ENTRIES.len()];

fn stamps(home: &Path) -> Stamps {
    ENTRIES.map(|(name, _)| fs::metadata(home.join(name)).and_then(|entry| Ok((entry.modified()?, entry.len()))).ok())
}

fn watch(home: &Path, stirred: Arc<Notify>) -> notify::Result<RecommendedWatcher> {
    let changes = Config::default().with_event_kinds(EventKindMask::CORE);
    let mut watcher = RecommendedWatcher::new(move |_| stirred.notify_one(), changes)?;
    for folder in [home.into(), home.join("grants"), home.join("processes")] {
        fs::create_dir_all(&folder)?;
        watcher.watch(&folder, RecursiveMode::NonRecursive)?;
    }
    Ok(watcher)
}

impl Workbench {
    /// From now on, changes by other processes are events too.
    pub async fn follow_other_processes(&self) {
        let (workbench, stirred) = (self.clone(), Arc::new(Notify::new()));
        // Without it, as when the system has no watches left, the looks still come.
        let watcher = watch(self.settings.home(), stirred.clone());
        let (mut files, mut record) = (stamps(self.settings.home()), self.look_at_record().await.ok());
        self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned(async move {
            let (_watcher, mut pause) = (watcher, LONGEST_PAUSE);
            loop {
                let is_stirred = timeout(pause, stirred.notified()).await.is_ok();
                pause = if is_stirred { SHORTEST_PAUSE } else { LONGEST_PAUSE.min(pause * 2) };
                if is_stirred {
                    sleep(SHORTEST_PAUSE).await;
                }
                let before = std::mem::replace(&mut files, stamps(workbench.settings.home()));
                let changed = ENTRIES.iter().enumerate().filter(|(at, _)| before[*at] != files[*at]);
                changed.flat_map(|(_, (_, topics))| *topics).for_each(|topic| workbench.events.changed(*topic));
                if let Ok(now) = workbench.look_at_record().await
                    && record.replace(now) != Some(now)
                {
                    workbench.events.emit(Event::RecordChanged);
                }
            }
        }));
    }

    /// Differs from the last look if another process has written, or has died in the middle of a run.
    async fn look_at_record(&self) -> Result<(i64, u32)> {
        let (version, running) = self.store.doings_of_others().await?;
        if running > 0
            && let Some(_opening) = self.settings.try_lock("record")?
        {
            self.store.end_orphaned_runs().await?;
            return self.store.doings_of_others().await;
        }
        Ok((version, running))
    }
}
