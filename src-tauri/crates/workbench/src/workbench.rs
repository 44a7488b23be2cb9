//! The parts that every command shares, and their start and end.

use std::collections::HashMap;
use std::ops::Deref;
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use futures::FutureExt;
use parking_lot::Mutex;
use readback_documents::FileReader;
use readback_mcp::Servers;
use readback_pace::Window;
use readback_reader::Readers;
use readback_sandbox::Sandbox;
use readback_settings::Settings;
use readback_store::Store;
use readback_types::{Error, ErrorCode, ModelRef, Result, RunId, SessionId};
use tokio::sync::{OnceCell, mpsc};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::conversation::Turns;
use crate::events::{Event, Events};
use crate::gate::Flags;
use crate::grants::Grants;
use crate::inputs::{FormerFiles, READING_CODE, parsed_files};
use crate::preferences::engine_finder;
use crate::prompts::Prompts;
use crate::review::OpenSources;
use crate::run::Run;
use crate::session_state::SessionState;
use crate::tools::Catalogs;

/// Who, if anyone, can answer a prompt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FrontEnd {
    Window,
    Terminal,
    /// The user of another agent, if its client takes questions.
    Agent,
    /// Nobody: "ask" means no.
    #[default]
    Headless,
}

impl FrontEnd {
    /// Why a question found nobody.
    pub(crate) fn silence(self) -> &'static str {
        if self == Self::Agent { "this client takes no questions" } else { "there is no terminal to ask on" }
    }

    /// How to give an answer beforehand, as the start of a sentence.
    pub(crate) fn how_to_pass(self, flags: &str) -> String {
        match self {
            Self::Agent => format!("The user can add {flags} to `readback mcp serve` in this client's settings"),
            _ => format!("Pass {flags}"),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `None`: `READBACK_HOME`, else the platform's usual folder.
    pub home: Option<PathBuf>,
    /// The folder that holds `.agents`. `None`: the user's own.
    pub user_folder: Option<PathBuf>,
    pub front_end: FrontEnd,
    /// Globs of the tools for which the answer is yes.
    pub allow: Vec<String>,
    /// That yes also covers the calls that were on their way when an earlier run ended.
    pub resend: bool,
    /// The servers and paths whose text hosted readers may have.
    pub allow_hosted: Vec<String>,
}

/// Turns this process into a script or file worker, if it was started as one. Call it first in `main`.
pub fn become_worker_if_asked() {
    match std::env::args_os().nth(1) {
        Some(flag) if flag == readback_sandbox::WORKER_FLAG => readback_sandbox::serve(),
        Some(flag) if flag == readback_documents::WORKER_FLAG => readback_documents::serve(),
        _ => {}
    }
}

/// `READBACK_HOME`, else the platform's usual folder. It is made if it is missing.
pub fn home_folder() -> Result<PathBuf> {
    Ok(Settings::open(None)?.home().into())
}

/// The whole product but for its face. Cheap to clone.
#[derive(Clone)]
pub struct Workbench(Arc<Parts>);

pub struct Parts {
    pub(crate) front_end: FrontEnd,
    pub(crate) flags: Flags,
    pub(crate) grants: Grants,
    pub(crate) settings: Settings,
    pub(crate) user_folder: Option<PathBuf>,
    pub(crate) store: Store,
    pub(crate) events: Events,
    pub(crate) prompts: Prompts,
    pub(crate) sandbox: Sandbox,
    pub(crate) files: FileReader,
    pub(crate) former_files: OnceCell<FormerFiles>,
    pub(crate) learning: crate::learning::Learning,
    pub(crate) open_sources: OpenSources,
    pub(crate) last_table: crate::review::LastTable,
    pub(crate) readers: Arc<Readers>,
    pub(crate) reader_windows: Mutex<HashMap<ModelRef, Arc<Window>>>,
    pub(crate) server_pool: OnceLock<Servers>,
    pub(crate) catalogs: Catalogs,
    pub(crate) downloads: crate::preferences::Downloads,
    pub(crate) session_states: Mutex<HashMap<SessionId, Arc<SessionState>>>,
    pub(crate) live_runs: Mutex<HashMap<RunId, Arc<Run>>>,
    pub(crate) turns: Turns,
    /// Work in the background, which `shutdown` waits for.
    pub(crate) tasks: TaskTracker,
    /// The parent of every Stop.
    pub(crate) stopping: CancellationToken,
}

impl Deref for Workbench {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl Workbench {
    pub async fn open(options: Options) -> Result<Self> {
        let flags = Flags::new(&options)?;
        let settings = Settings::open(options.home)?;
        let program = std::env::current_exe().map_err(|cause| {
            Error::new(ErrorCode::Storage, format!("Readback cannot find its own program: {cause}."))
        })?;
        let store = {
            let _opening = settings.lock("record")?;
            Store::open(settings.home()).await?
        };
        let events = Events::default();
        let downloads = events.clone();
        let on_download = Arc::new(move |progress| downloads.emit(Event::Download(progress)));
        let readers = Arc::new(Readers::new(settings.home().join("cache"), on_download));
        let files = FileReader::new(program.clone(), engine_finder(settings.clone(), readers.clone(), events.clone()));
        let files = files.built_from(READING_CODE).recalling(Some(parsed_files(store.clone())));
        let workbench = Self(Arc::new(Parts {
            front_end: options.front_end,
            flags,
            grants: Grants::new(settings.home(), events.clone()),
            readers,
            settings,
            user_folder: options.user_folder.or_else(std::env::home_dir),
            store,
            prompts: Prompts::new(events.clone(), options.front_end),
            events,
            sandbox: Sandbox::new(program),
            files,
            former_files: OnceCell::new(),
            learning: Default::default(),
            open_sources: OpenSources::default(),
            last_table: Default::default(),
            reader_windows: Mutex::default(),
            server_pool: OnceLock::new(),
            catalogs: Catalogs::default(),
            downloads: Default::default(),
            session_states: Mutex::default(),
            live_runs: Mutex::default(),
            turns: Turns::default(),
            tasks: TaskTracker::new(),
            stopping: CancellationToken::new(),
        }));
        // With no room to write, it is done at the next start.
        let _ = workbench.rekey_former_fields().await;
        workbench.resume_learning().await;
        if options.front_end == FrontEnd::Window {
            workbench.settings.keep_secrets_in_memory();
            workbench.connect_servers_soon();
            workbench.watch_collections();
        }
        Ok(workbench)
    }

    /// Every event from now on, in order.
    pub fn subscribe(&self) -> mpsc::UnboundedReceiver<Event> {
        self.events.subscribe()
    }

    /// Stops every turn and run. Each still records its end.
    pub fn stop_all(&self) {
        self.stopping.cancel();
    }

    /// Stops all work, closes the record and ends the servers.
    pub async fn shutdown(&self) -> Result<()> {
        self.stop_all();
        self.tasks.close();
        self.tasks.wait().await;
        let (closed, ()) = tokio::join!(self.store.close(), self.files.shutdown());
        if let Some(servers) = self.server_pool.get() {
            servers.shutdown().await;
        }
        closed
    }
}

/// Runs work that may block, such as a look in the keychain, off the async threads.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
}

/// Turns a panic into an error, so that whoever waits for `work` hears of it.
pub(crate) async fn caught<T>(work: impl Future<Output = T>) -> Result<T> {
    AssertUnwindSafe(work).catch_unwind().await.map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Error::internal(message.unwrap_or("a panic"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_is_reported_as_a_fault_with_its_words() {
        let fail = || -> Result<()> { panic!("out of range") };
        for error in [blocking(fail).await.unwrap_err(), caught(async { fail() }).await.unwrap_err()] {
            assert!(error.code == ErrorCode::Internal && error.message.contains("out of range"), "{error:?}");
        }
    }
}
