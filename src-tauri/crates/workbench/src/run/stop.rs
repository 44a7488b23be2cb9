//! Stopping a run, whichever process has it.
//!
//! Another process is asked by a file in the home's `stops/`. A run looks for its file as it reports its progress, and
//! removes it to say that it has heard.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use readback_types::{Error, ErrorCode, Result, RunId, RunStatus};
use tokio::time::{sleep, timeout};

use crate::Workbench;

const PATIENCE: Duration = Duration::from_secs(5);
const PAUSE: Duration = Duration::from_millis(50);

impl Workbench {
    pub async fn stop_run(&self, run: RunId) -> Result<()> {
        if let Some(run) = self.live_runs.lock().get(&run) {
            run.stop.cancel();
            return Ok(());
        }
        if !self.is_running(&run).await {
            return Ok(());
        }
        let request = self.stop_requests().join(run.as_str());
        fs::create_dir_all(self.stop_requests()).and_then(|()| fs::write(&request, "")).map_err(|cause| {
            Error::new(ErrorCode::Storage, format!("Could not write {}: {cause}.", request.display()))
        })?;
        let heard = timeout(PATIENCE, async {
            while request.exists() && self.is_running(&run).await {
                sleep(PAUSE).await;
            }
        });
        let heard = heard.await;
        let _ = fs::remove_file(&request);
        let message = "The agent, window or command that started this run does not answer. Stop it there.";
        heard.map_err(|_| Error::new(ErrorCode::Conflict, message))
    }

    /// Whether another process has asked for this run to stop.
    pub(super) fn take_stop_request(&self, run: &RunId) -> bool {
        fs::remove_file(self.stop_requests().join(run.as_str())).is_ok()
    }

    fn stop_requests(&self) -> PathBuf {
        self.settings.home().join("stops")
    }

    async fn is_running(&self, run: &RunId) -> bool {
        self.store.run(run).await.is_ok_and(|run| run.summary.status == RunStatus::Running)
    }
}
