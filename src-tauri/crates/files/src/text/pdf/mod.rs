//! A PDF's text layer. The parser can panic or run away on odd files, so it runs in a worker process.

mod document;
mod layout;

use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Output, Stdio};
use std::sync::Arc;
use std::time::Duration;

use readback_types::Result;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::sync::Semaphore;

use super::unreadable;

/// The argument that makes one of our programs the PDF worker.
pub const WORKER_FLAG: &str = "--pdf-worker";

const DEADLINE: Duration = Duration::from_secs(60);
const WORKERS_AT_ONCE: usize = 4;
/// The worker's exit status when its output is the cause of a failure.
const REFUSED: i32 = 3;
const ADVICE: &str = "Open it and print it to a new PDF, or save it as text.";

#[derive(Clone)]
pub(super) struct PdfReader {
    program: PathBuf,
    workers: Arc<Semaphore>,
}

impl PdfReader {
    pub fn new(program: PathBuf) -> Self {
        Self { program, workers: Arc::new(Semaphore::new(WORKERS_AT_ONCE)) }
    }

    pub async fn text(&self, name: &str, bytes: Vec<u8>) -> Result<String> {
        let _turn = self.workers.acquire().await;
        let late = |_| unreadable(name, format!("the PDF took over {} s. Split it into parts.", DEADLINE.as_secs()));
        let output = tokio::time::timeout(DEADLINE, self.run_worker(bytes)).await.map_err(late)?;
        let output = output.map_err(|cause| unreadable(name, format!("the PDF reader did not start ({cause}).")))?;
        let said = String::from_utf8_lossy(&output.stdout);
        match output.status.code() {
            Some(0) => Ok(said.into_owned()),
            Some(REFUSED) => Err(unreadable(name, said)),
            _ => {
                Err(unreadable(name, format!("the PDF is damaged, or uses a feature that is not supported. {ADVICE}")))
            }
        }
    }

    async fn run_worker(&self, bytes: Vec<u8>) -> std::io::Result<Output> {
        let mut command = Command::new(&self.program);
        command.arg(WORKER_FLAG).env_clear().kill_on_drop(true);
        let mut worker = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        if let Some(mut input) = worker.stdin.take() {
            // A worker that died early shows in its exit status.
            let _ = input.write_all(&bytes).await;
        }
        worker.wait_with_output().await
    }
}

/// Reads one PDF from standard input, prints its text and exits.
pub fn serve() -> ! {
    #[cfg(unix)]
    limit_resources();
    let mut bytes = Vec::new();
    let text = std::io::stdin()
        .read_to_end(&mut bytes)
        .map_err(|cause| cause.to_string())
        .and_then(|_| document::text(&bytes));
    let (Ok(said) | Err(said)) = &text;
    let mut output = std::io::stdout();
    let sent = output.write_all(said.as_bytes()).and_then(|()| output.flush());
    std::process::exit(if text.is_ok() && sent.is_ok() { 0 } else { REFUSED })
}

/// Bounds a runaway parse, even one whose parent is gone.
#[cfg(unix)]
fn limit_resources() {
    const MEMORY: u64 = 2 << 30;
    for (resource, most) in
        [(libc::RLIMIT_CPU, DEADLINE.as_secs() + 1), (libc::RLIMIT_DATA, MEMORY), (libc::RLIMIT_CORE, 0)]
    {
        // SAFETY: the pointer is to a live `rlimit`. A refusal means that a tighter limit is already set.
        unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most }) };
    }
}
