//! The process that parses files. A parser can panic or run away on an odd one, and cannot be bounded from inside.
//!
//! It gets `Order`s, and answers with `Report`s. Each message is a line of JSON.

mod piece;
mod process;
mod serve;

use std::path::PathBuf;
use std::pin::Pin;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use readback_ocr::Engines;
use readback_types::{Document, Error, ErrorCode, Image, Page, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout};

use crate::ocr::FAINT;
use crate::{File, Sheet, known, unreadable};
use piece::Place;
pub(crate) use piece::read_piece;
use process::{Process, Resting};
pub use serve::serve;

/// The argument that makes one of our programs the worker.
pub const WORKER_FLAG: &str = "--document-worker";

/// The processor time to parse a file, and then for each scan in it.
const TO_PARSE: Duration = Duration::from_secs(60);
const TO_SCAN: Duration = Duration::from_secs(120);
/// By the clock, a busy machine may take this many times as long.
const SLOWEST: u32 = 5;
/// After this, a file's further scans are a gap.
const TO_SCAN_ALL: Duration = Duration::from_secs(30 * 60);
/// A file with more pieces that end a worker is refused.
const MOST_FATAL_PIECES: usize = 3;
const CRASHED: &str = "it is damaged, too large to unpack, or uses a feature that is not supported. Save it again.";
/// The causes that say nothing of the file itself.
pub(crate) const NEEDS_OCR: &str = "it needs OCR.";
pub(crate) const NO_WORKER: &str = "the file reader did not start";
const READERS_AT_ONCE: usize = 4;
const PAINTERS_AT_ONCE: usize = 2;

/// Is called when a file turns out to hold a scan. It may download the weights.
pub type FindEngines = Arc<dyn Fn() -> Pin<Box<dyn Future<Output = Result<Engines>> + Send>> + Send + Sync>;

#[derive(Serialize, Deserialize)]
enum Order {
    /// The file's bytes follow its line.
    Work(Request),
    /// The answer to `Report::Scan`.
    Engines(Result<Engines>),
}

#[derive(Clone, Serialize, Deserialize)]
struct Request {
    name: String,
    size: usize,
    task: Task,
    /// The pieces in which earlier workers died.
    fatal: Vec<Place>,
}

#[derive(Clone, Serialize, Deserialize)]
enum Task {
    Read,
    Sheets,
    Picture { page: Page, width: u32 },
}

#[derive(Serialize, Deserialize)]
enum Report<T> {
    /// It has met a scan, and waits for `Order::Engines`.
    Scan,
    At(Place),
    Done(Result<T>),
}

enum Ending<T> {
    Answered(Answer<T>),
    Died(Place),
}

struct Answer<T> {
    value: T,
    /// What was found when it met a scan.
    engines: Option<Result<Engines>>,
    /// No worker died on the way.
    is_whole: bool,
}

#[derive(Clone)]
pub(crate) struct Workers {
    program: PathBuf,
    pub code: &'static str,
    pub find_engines: FindEngines,
    readers: Arc<Semaphore>,
    /// Apart, so that a person who is reviewing never waits for a batch.
    painters: Arc<Semaphore>,
    resting: Arc<Resting>,
}

impl Workers {
    pub fn new(program: PathBuf, find_engines: FindEngines) -> Self {
        let [readers, painters] = [READERS_AT_ONCE, PAINTERS_AT_ONCE].map(|count| Arc::new(Semaphore::new(count)));
        Self { program, code: "", find_engines, readers, painters, resting: Arc::default() }
    }

    pub async fn end_resting(&self) {
        while let Some(worker) = self.resting.take() {
            worker.kill().await;
        }
    }

    /// With the terms on which it would come out the same again. It has none if a passing fault may have left a gap.
    pub async fn read(&self, file: &File) -> Result<(Document, Option<String>)> {
        let _turn = self.readers.acquire().await;
        let Answer::<Document> { value: document, engines, is_whole } = self.run(file, Task::Read).await?;
        let scans_were_read = engines.is_none() || document.gaps.iter().all(|gap| gap.cause == FAINT);
        let engines = engines.transpose().ok().filter(|_| is_whole && scans_were_read);
        Ok((document, engines.map(|engines| known::terms(self.code, file, engines.as_ref()))))
    }

    pub async fn sheets(&self, file: &File) -> Result<Vec<Sheet>> {
        let _turn = self.readers.acquire().await;
        self.run(file, Task::Sheets).await.map(|answer| answer.value)
    }

    pub async fn picture(&self, file: &File, page: &Page, width: u32) -> Result<Image> {
        let _turn = self.painters.acquire().await;
        self.run(file, Task::Picture { page: page.clone(), width }).await.map(|answer| answer.value)
    }

    async fn run<T: DeserializeOwned>(&self, file: &File, task: Task) -> Result<Answer<T>> {
        let mut request = Request { name: file.name.clone(), size: file.bytes.len(), task, fatal: Vec::new() };
        // One that dies after other files says nothing of this one, so a new one starts over.
        if let Some(worker) = self.resting.take()
            && let Ending::Answered(answer) = self.run_in(worker, file, &request).await?
        {
            return Ok(answer);
        }
        loop {
            let worker = Process::start(&self.program);
            let worker = worker.map_err(|cause| unreadable(&file.name, format!("{NO_WORKER} ({cause}).")))?;
            match self.run_in(worker, file, &request).await? {
                Ending::Answered(answer) => return Ok(answer),
                Ending::Died(place) if !place.is_empty() && request.fatal.len() < MOST_FATAL_PIECES => {
                    request.fatal.push(place)
                }
                Ending::Died(_) => return Err(unreadable(&file.name, CRASHED)),
            }
        }
    }

    async fn run_in<T: DeserializeOwned>(
        &self,
        mut worker: Process,
        file: &File,
        request: &Request,
    ) -> Result<Ending<T>> {
        worker.send(&Order::Work(request.clone()), &file.bytes).await;
        let mut scanning: Option<(Result<Engines>, Instant)> = None;
        let mut place = Place::new();
        loop {
            let allowed = if scanning.is_some() { TO_SCAN } else { TO_PARSE };
            let late = || unreadable(&file.name, format!("it took over {} s. Split it into parts.", allowed.as_secs()));
            match timeout(SLOWEST * allowed, worker.report()).await.map_err(|_| late())? {
                Some(Report::Done(outcome)) => {
                    // After a scan it holds much memory.
                    if outcome.is_ok() && scanning.is_none() {
                        self.resting.keep(worker);
                    } else {
                        let _ = worker.end().await;
                    }
                    let (value, engines) = (outcome?, scanning.map(|(engines, _)| engines));
                    return Ok(Ending::Answered(Answer { value, engines, is_whole: request.fatal.is_empty() }));
                }
                Some(Report::At(next)) => place = next,
                Some(Report::Scan) => {
                    let (engines, since) = match scanning.take() {
                        Some(begun) => begun,
                        None => ((self.find_engines)().await.map_err(without_engine), Instant::now()),
                    };
                    worker.send(&Order::Engines(permit(&engines, since.elapsed())), &[]).await;
                    scanning = Some((engines, since));
                }
                None => {
                    let was_late = worker.end().await.is_ok_and(ran_out_of_time);
                    return if was_late { Err(late()) } else { Ok(Ending::Died(place)) };
                }
            }
        }
    }
}

fn without_engine(error: Error) -> Error {
    Error::new(ErrorCode::Settings, format!("{NEEDS_OCR} {error}"))
}

fn permit(engines: &Result<Engines>, spent: Duration) -> Result<Engines> {
    if spent < TO_SCAN_ALL {
        return engines.clone();
    }
    let minutes = TO_SCAN_ALL.as_secs() / 60;
    Err(Error::new(ErrorCode::Limit, format!("OCR stops after {minutes} minutes on one file. Split it into parts.")))
}

#[cfg(unix)]
fn ran_out_of_time(status: ExitStatus) -> bool {
    std::os::unix::process::ExitStatusExt::signal(&status) == Some(libc::SIGXCPU)
}

#[cfg(not(unix))]
fn ran_out_of_time(_: ExitStatus) -> bool {
    false
}
