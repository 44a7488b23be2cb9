//! The process that parses files. A parser can panic or run away on an odd one, and cannot be bounded from inside.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Output, Stdio};
use std::sync::Arc;
use std::time::Duration;

use readback_types::{Document, Result};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::sync::Semaphore;

use crate::{File, format, read_error, unreadable};

/// The argument that makes one of our programs the worker.
pub const WORKER_FLAG: &str = "--document-worker";

const DEADLINE: Duration = Duration::from_secs(60);
const WORKERS_AT_ONCE: usize = 4;

#[derive(Clone)]
pub(crate) struct Workers {
    program: PathBuf,
    turns: Arc<Semaphore>,
}

impl Workers {
    pub fn new(program: PathBuf) -> Self {
        Self { program, turns: Arc::new(Semaphore::new(WORKERS_AT_ONCE)) }
    }

    pub async fn read(&self, file: &File) -> Result<Document> {
        let _turn = self.turns.acquire().await;
        let failed = |cause: String| unreadable(&file.name, cause);
        let late = |_| failed(format!("it took over {} s. Split it into parts.", DEADLINE.as_secs()));
        let output = tokio::time::timeout(DEADLINE, self.run(file)).await.map_err(late)?;
        let output = output.map_err(|cause| failed(format!("the file reader did not start ({cause}).")))?;
        let damaged = |_| failed("it is damaged, or uses a feature that is not supported. Save it again.".into());
        serde_json::from_slice(&output.stdout).map_err(damaged)?
    }

    async fn run(&self, file: &File) -> io::Result<Output> {
        let mut command = Command::new(&self.program);
        command.args([WORKER_FLAG, &file.name]).env_clear().kill_on_drop(true);
        let mut worker = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        if let Some(mut input) = worker.stdin.take() {
            // A worker that died early gives no answer.
            let _ = input.write_all(&file.bytes).await;
        }
        worker.wait_with_output().await
    }
}

/// Reads one file from standard input, prints its document or the error as JSON, and exits.
pub fn serve() -> ! {
    #[cfg(unix)]
    limit_resources();
    let (name, mut bytes) = (std::env::args().nth(2).unwrap_or_default(), Vec::new());
    let read = io::copy(&mut io::stdin(), &mut bytes).map_err(|cause| read_error(&name, cause));
    let document = read.and_then(|_| format::convert(&File::new(name, bytes)?));
    let mut output = io::BufWriter::new(io::stdout().lock());
    let sent = serde_json::to_writer(&mut output, &document).map_err(io::Error::from).and_then(|()| output.flush());
    std::process::exit(sent.is_err().into())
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
