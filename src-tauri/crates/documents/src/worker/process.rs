//! A worker's process, and those that rest between two files. Starting the window's program takes far longer than
//! parsing an ordinary file.

use std::io;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::time::{Instant, sleep};

use super::{Order, Report, WORKER_FLAG};

/// A worker that gets no further file in this time is ended.
const LONGEST_REST: Duration = Duration::from_secs(5);

/// Dropping it kills it.
pub(super) struct Process {
    child: Child,
    input: ChildStdin,
    reports: Lines<BufReader<ChildStdout>>,
}

impl Process {
    pub fn start(program: &Path) -> io::Result<Self> {
        let mut command = Command::new(program);
        command.arg(WORKER_FLAG).env_clear().kill_on_drop(true);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        #[cfg(windows)]
        command.creation_flags(readback_types::CREATE_NO_WINDOW);
        let mut child = command.spawn()?;
        let (input, output) = (child.stdin.take().expect("it is piped"), child.stdout.take().expect("it is piped"));
        Ok(Self { child, input, reports: BufReader::new(output).lines() })
    }

    /// A worker that has died takes no order, which shows when it gives no report.
    pub async fn send(&mut self, order: &Order, bytes: &[u8]) {
        let line = serde_json::to_string(order).unwrap_or_default() + "\n";
        let _ = self.input.write_all(line.as_bytes()).await;
        let _ = self.input.write_all(bytes).await;
    }

    pub async fn report<T: DeserializeOwned>(&mut self) -> Option<Report<T>> {
        serde_json::from_str(&self.reports.next_line().await.ok()??).ok()
    }

    pub async fn end(mut self) -> io::Result<ExitStatus> {
        drop(self.input);
        self.child.wait().await
    }

    pub async fn kill(mut self) {
        let _ = self.child.kill().await;
    }
}

/// Each with the time at which its rest began.
#[derive(Default)]
pub(super) struct Resting(Mutex<Vec<(Instant, Process)>>);

impl Resting {
    pub fn take(&self) -> Option<Process> {
        self.all().pop().map(|(_, process)| process)
    }

    pub fn keep(self: &Arc<Self>, process: Process) {
        self.all().push((Instant::now(), process));
        let resting = Arc::downgrade(self);
        tokio::spawn(async move {
            sleep(LONGEST_REST).await;
            if let Some(resting) = resting.upgrade() {
                resting.all().retain(|(since, _)| since.elapsed() < LONGEST_REST);
            }
        });
    }

    fn all(&self) -> MutexGuard<'_, Vec<(Instant, Process)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
