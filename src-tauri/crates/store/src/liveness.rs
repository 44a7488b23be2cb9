//! Which processes are using the record, so that recovery spares their runs.
//!
//! Each holds a lock on a file of its own, which the system releases however the process ends.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use readback_types::{Result, RunId};
use sqlx::SqlitePool;

use crate::column::{is_passing, storage_error, to_json};

pub(crate) struct Liveness {
    pub process: String,
    folder: PathBuf,
    _lock: File,
}

impl Liveness {
    pub fn announce(home: &Path) -> io::Result<Self> {
        let folder = home.join("processes");
        fs::create_dir_all(&folder)?;
        let process = RunId::generate().to_string();
        let lock = File::create(folder.join(&process))?;
        lock.lock()?;
        Ok(Self { process, folder, _lock: lock })
    }

    pub fn withdraw(&self) {
        let _ = fs::remove_file(self.folder.join(&self.process));
    }

    /// As a JSON array. Also removes the files of the dead.
    pub fn live_processes(&self) -> Result<String> {
        let mut live = Vec::new();
        for entry in fs::read_dir(&self.folder).map_err(storage_error)? {
            let entry = entry.map_err(storage_error)?;
            if File::open(entry.path()).is_ok_and(|file| file.try_lock().is_err()) {
                live.push(entry.file_name().to_string_lossy().into_owned());
            } else {
                let _ = fs::remove_file(entry.path());
            }
        }
        Ok(to_json(&live))
    }

    pub async fn end_orphaned_runs(&self, writer: &SqlitePool) -> Result<()> {
        let live = self.live_processes()?;
        let orphans: Vec<String> = sqlx::query_scalar(
            "SELECT id FROM runs WHERE status = 'running' AND process NOT IN (SELECT value FROM json_each(?))",
        )
        .bind(live)
        .fetch_all(writer)
        .await
        .map_err(storage_error)?;
        for run in orphans {
            let end = "UPDATE calls SET
                     error = iif(status = 'running' AND has_effect,
                         'Readback ended during this call. It may have taken effect.', 'Readback ended first.'),
                     status = 'cancelled'
                   WHERE run = ?1 AND status IN ('running', 'waiting');
                 UPDATE runs SET status = 'interrupted',
                     tally = json_set(tally, '$.calls', (SELECT count(*) FROM calls WHERE run = ?1),
                         '$.finished', (SELECT count(*) FROM calls WHERE run = ?1),
                         '$.failed', (SELECT count(*) FROM calls WHERE run = ?1 AND status != 'ok'))
                   WHERE id = ?1 AND status = 'running'";
            // A full disk must not keep the record from opening. The next process tries again.
            if let Some(cause) = sqlx::query(end).bind(run).execute(writer).await.err().filter(|it| !is_passing(it)) {
                return Err(storage_error(cause));
            }
        }
        Ok(())
    }
}
