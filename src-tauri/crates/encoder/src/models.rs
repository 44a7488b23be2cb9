//! Loads each model at first use, runs it off the async threads, and unloads it when idle.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{fs, io};

use readback_types::{Error, ErrorCode, Result};
use tokio::sync::{Mutex, Semaphore};
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep};

use crate::answering::Answering;
use crate::entailment::Entailment;
use crate::folder::{self, Config, Tensors};
use crate::hub::{self, Hub};
use crate::math::Kernels;
use crate::network::{self, Network};
use crate::packed::{self, Reader, Writer};
use crate::{Claims, Job, Query, Release, TokenScore};

const IDLE: Duration = Duration::from_secs(60);
/// A batch uses every core. A second one fills the gaps of the first; more would only take memory.
const BATCHES_AT_ONCE: usize = 2;
/// Callers that ask before this long after a failed load get its error, so that a batch does not retry for each item.
const FAILURE_STANDS: Duration = Duration::from_secs(1);
const SILENCE: Duration = Duration::from_secs(60);
/// Scans have a second engine, so a hub that is out of reach gets less patience,
const OCR_SILENCE: Duration = Duration::from_secs(5);
/// and is not asked again until no scan has come for this long.
const OCR_FAILURE_STANDS: Duration = Duration::from_secs(60);

/// Gets the bytes downloaded so far.
pub type Progress = Box<dyn Fn(Job, u64) + Send + Sync>;

/// What a model adds to the shared network: a tokenizer and a head.
pub trait Model: Sized + Send + Sync + 'static {
    const JOB: Job;
    type Input: Send;
    type Output: Send;

    fn write_head(folder: &Path, config: &Config, tensors: &Tensors, file: &mut Writer) -> io::Result<()>;
    fn read_head(folder: &Path, config: &Config, network: Network, file: &mut Reader) -> io::Result<Self>;
    fn run(&self, queries: &[Self::Input], stop: &AtomicBool) -> Result<Vec<Self::Output>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status {
    /// Whether it runs with no network.
    pub ready: bool,
    /// Bytes of the release that are here.
    pub downloaded: u64,
    /// Those and the quantised copies.
    pub on_disk: u64,
}

pub struct Models {
    hub: Hub,
    /// Where quantised copies may go: the first of these that can be written.
    copy_folders: [PathBuf; 2],
    progress: Progress,
    running: Arc<Semaphore>,
    answering: Slot<Answering>,
    entailment: Slot<Entailment>,
    /// Why the OCR model could not be fetched, and when that was last said.
    ocr_failure: Mutex<Option<(Error, Instant)>>,
}

type Slot<M> = Arc<Mutex<State<M>>>;

enum State<M> {
    Unloaded,
    Failed { when: Instant, error: Error },
    Loaded { model: Arc<M>, identity: String, used: Instant },
}

/// Stops the blocking work of a future that was dropped.
#[derive(Default)]
struct StopOnDrop(Arc<AtomicBool>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Models {
    /// Touches neither disk nor network. `spare_folder` takes the quantised copies if the hub's cache is read-only.
    pub fn new(spare_folder: PathBuf, progress: Progress) -> Self {
        let hub = Hub::from_env();
        Self {
            copy_folders: [hub.assets().to_owned(), spare_folder],
            hub,
            progress,
            running: Arc::new(Semaphore::new(BATCHES_AT_ONCE)),
            answering: Arc::new(Mutex::new(State::Unloaded)),
            entailment: Arc::new(Mutex::new(State::Unloaded)),
            ocr_failure: Mutex::default(),
        }
    }

    /// Scores each token of each text as the start and as the end of the answer.
    pub async fn answer(&self, own_folder: Option<&Path>, queries: Vec<Query>) -> Result<Vec<Vec<TokenScore>>> {
        self.run(&self.answering, own_folder, queries).await
    }

    /// The log odds that each text supports each of its statements.
    pub async fn entail(&self, own_folder: Option<&Path>, claims: Vec<Claims>) -> Result<Vec<Vec<f32>>> {
        self.run(&self.entailment, own_folder, claims).await
    }

    /// It changes with whatever could change the model's answers. The model need not be loaded, or even be here.
    pub fn identity(job: Job, own_folder: Option<&Path>) -> Result<String> {
        let weights = match own_folder.map(|root| folder::find(root, job)).transpose()?.flatten() {
            Some(folder) => folder::stamp(&folder),
            None => Release::of(job)[0].revision.into(),
        };
        Ok(format!("{job:?} {} {:?} {weights}", packed::FORMAT, Kernels::chosen()))
    }

    /// The files of the standard OCR model's detector and recogniser, which are fetched if need be.
    pub async fn ocr_graphs(&self) -> Result<[PathBuf; 2]> {
        let mut failure = self.ocr_failure.lock().await;
        let outcome = match failure.take() {
            Some((error, said)) if said.elapsed() < OCR_FAILURE_STANDS && !self.status(Job::Ocr).ready => Err(error),
            _ => self.fetch(Job::Ocr, OCR_SILENCE).await,
        };
        *failure = outcome.clone().err().map(|error| (error, Instant::now()));
        outcome.map(|()| [0, 1].map(|part| self.hub.snapshot(&Release::of(Job::Ocr)[part]).join("inference.onnx")))
    }

    pub fn status(&self, job: Job) -> Status {
        let releases = Release::of(job);
        let downloaded = releases.iter().map(|release| self.hub.bytes_present(release)).sum();
        let copies: u64 = self.copies(job).filter_map(|copy| fs::metadata(copy).ok()).map(|copy| copy.len()).sum();
        Status { ready: releases.iter().all(|release| self.hub.has(release)), downloaded, on_disk: downloaded + copies }
    }

    pub async fn download(&self, job: Job) -> Result<()> {
        self.fetch(job, SILENCE).await
    }

    async fn fetch(&self, job: Job, silence: Duration) -> Result<()> {
        let mut before = 0;
        for release in Release::of(job) {
            self.hub.download(release, silence, &|done| (self.progress)(job, before + done)).await?;
            before += self.hub.bytes_present(release);
        }
        Ok(())
    }

    /// Deletes the standard model's files and every quantised copy for the job. A user's own folder is left alone.
    pub async fn remove(&self, job: Job) -> Result<()> {
        match job {
            Job::Answering => *self.answering.lock().await = State::Unloaded,
            Job::Entailment => *self.entailment.lock().await = State::Unloaded,
            Job::Ocr => {}
        }
        let releases = Release::of(job);
        let removed = releases
            .iter()
            .try_for_each(|release| self.hub.remove(release))
            .and_then(|()| self.copies(job).try_for_each(|copy| hub::remove_file(&copy)));
        removed.map_err(|cause| {
            let next = "Wait for running scripts to end, and check that the Hugging Face cache can be written.";
            Error::new(ErrorCode::Storage, format!("Could not remove {}: {cause}. {next}", releases[0].repository))
        })
    }

    fn copies(&self, job: Job) -> impl Iterator<Item = PathBuf> {
        let files = self.copy_folders.iter().flat_map(fs::read_dir).flatten().flatten();
        files
            .filter(move |file| file.file_name().to_string_lossy().starts_with(job.model_type()))
            .map(|file| file.path())
    }

    async fn run<M: Model>(
        &self,
        slot: &Slot<M>,
        own_folder: Option<&Path>,
        queries: Vec<M::Input>,
    ) -> Result<Vec<M::Output>> {
        if queries.is_empty() {
            return Ok(Vec::new());
        }
        let model = self.loaded(slot, own_folder).await?;
        let turn = self.running.clone().acquire_owned().await;
        let stop = StopOnDrop::default();
        let stopped = stop.0.clone();
        blocking(move || {
            let _turn = turn;
            model.run(&queries, &stopped)
        })
        .await
    }

    async fn loaded<M: Model>(&self, slot: &Slot<M>, wanted_folder: Option<&Path>) -> Result<Arc<M>> {
        let (asked, wanted) = (Instant::now(), Self::identity(M::JOB, wanted_folder)?);
        let mut state = slot.lock().await;
        match &mut *state {
            State::Loaded { model, identity, used } if *identity == wanted => {
                *used = Instant::now();
                return Ok(model.clone());
            }
            State::Failed { when, error } if *when + FAILURE_STANDS > asked => return Err(error.clone()),
            _ => {}
        }
        let model = self.load::<M>(wanted_folder).await.map(Arc::new);
        *state = match model.clone() {
            Ok(model) => {
                tokio::spawn(unload_when_idle(slot.clone(), IDLE));
                State::Loaded { model, identity: wanted, used: Instant::now() }
            }
            Err(error) => State::Failed { when: Instant::now(), error },
        };
        model
    }

    async fn load<M: Model>(&self, own_folder: Option<&Path>) -> Result<M> {
        let (folder, next) = match own_folder.map(|root| folder::find(root, M::JOB)).transpose()?.flatten() {
            Some(folder) => (folder, "Check that the folder holds the whole model."),
            None => {
                self.download(M::JOB).await?;
                (
                    self.hub.snapshot(&Release::of(M::JOB)[0]),
                    "Check the free disk space, or remove the model in Settings to fetch it again.",
                )
            }
        };
        let copy_folders = self.copy_folders.clone();
        blocking(move || {
            open(&folder, &copy_folders).map_err(|cause| {
                Error::new(
                    ErrorCode::Model,
                    format!("Could not load the model in {}: {cause}. {next}", folder.display()),
                )
            })
        })
        .await
    }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let failed = |cause| Error::new(ErrorCode::Model, format!("The on-device model failed: {cause}."));
    spawn_blocking(work).await.map_err(failed)?
}

async fn unload_when_idle<M>(slot: Slot<M>, idle: Duration) {
    loop {
        sleep(idle / 4).await;
        let mut state = slot.lock().await;
        match &*state {
            State::Loaded { model, used, .. } if used.elapsed() < idle || Arc::strong_count(model) > 1 => {}
            State::Loaded { .. } => return *state = State::Unloaded,
            _ => return,
        }
    }
}

/// Maps the quantised copy of the model in `folder`, which is made at first use and again when the weights change.
fn open<M: Model>(folder: &Path, [usual, spare]: &[PathBuf; 2]) -> io::Result<M> {
    let config = Config::read(folder)?;
    config.check()?;
    let weights = fs::canonicalize(folder.join(folder::WEIGHTS));
    let weights = weights.map_err(|cause| folder::invalid(format!("{}: {cause}", folder::WEIGHTS)))?;
    let file = fs::metadata(&weights)?;
    let identity =
        blake3::hash(format!("{} {weights:?} {} {:?}", packed::FORMAT, file.len(), file.modified()?).as_bytes());
    let name = format!("{}-{}.q8", M::JOB.model_type(), &identity.to_hex()[..16]);

    let read = |file: &mut Reader| M::read_head(folder, &config, Network::read(&config, file)?, file);
    let make = |file: &mut Writer| {
        let tensors = Tensors::open(folder)?;
        network::convert(&config, &tensors, file)?;
        M::write_head(folder, &config, &tensors, file)
    };
    packed::read_or_make(&usual.join(&name), read, make).or_else(|cause| match cause.kind() {
        io::ErrorKind::InvalidData => Err(cause),
        _ => packed::read_or_make(&spare.join(&name), read, make),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_idle_model_is_freed_but_never_while_a_batch_holds_it() {
        let in_use = Arc::new(());
        let model = Arc::downgrade(&in_use);
        let slot = Arc::new(Mutex::new(State::Loaded {
            model: in_use.clone(),
            identity: String::new(),
            used: Instant::now(),
        }));
        let idle = Duration::from_millis(4);
        let mut unloading = tokio::spawn(unload_when_idle(slot.clone(), idle));
        assert!(tokio::time::timeout(10 * idle, &mut unloading).await.is_err());

        drop(in_use);
        unloading.await.unwrap();
        assert!(model.upgrade().is_none() && matches!(*slot.lock().await, State::Unloaded));
    }
}
