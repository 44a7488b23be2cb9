//! Runs scripts in QuickJS, in a worker process that can be killed. It knows only "call this, here is the answer".
//!
//! [`Sandbox`] is the parent's side. `worker/` is the child's, and the globals that scripts see are in `js/`.

mod clock;
mod frame;
mod host;
mod limits;
mod options;
mod process;
mod request;
mod script;
mod supervisor;
mod worker;

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use readback_types::{Error, ErrorCode};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

pub use clock::Clock;
use frame::{Kind, Start};
pub use host::{Host, Input, Reply, Request};
pub use limits::{Limits, STORE_BYTES};
use options::Options;
use process::Process;
pub use script::{Outcome, Script, ScriptError, split_store_key};
use supervisor::Supervisor;
pub use worker::serve;

/// A program given this as its first argument must call [`serve`].
pub const WORKER_FLAG: &str = "--script-worker";

/// Each running script has a process to itself and a new engine. One idle process is kept for the next.
pub struct Sandbox {
    program: PathBuf,
    limits: Limits,
    idle: Mutex<Option<Process>>,
}

impl Sandbox {
    pub fn new(program: PathBuf) -> Self {
        Self::with_limits(program, Limits::default())
    }

    pub fn with_limits(program: PathBuf, limits: Limits) -> Self {
        Self { program, limits, idle: Mutex::default() }
    }

    /// Starts the idle worker ahead of need. A failure shows when a script is run.
    pub fn warm(&self) {
        let mut idle = self.idle.lock();
        if idle.is_none() {
            *idle = Process::spawn(&self.program).ok();
        }
    }

    pub async fn run(&self, script: Script, host: Arc<dyn Host>, cancel: CancellationToken) -> Outcome {
        let mut outcome = Outcome {
            value: None,
            output: Vec::new(),
            error: None,
            store_writes: Vec::new(),
            max_output_tokens: Options::default().max_output_tokens(),
        };
        match self.start(script) {
            Ok((mut worker, options)) => {
                outcome.max_output_tokens = options.max_output_tokens();
                let supervisor = Supervisor::new(host, self.limits, options.timeout(), &mut outcome);
                if supervisor.run(&mut worker, &cancel).await {
                    self.idle.lock().get_or_insert(worker);
                } else {
                    drop(worker);
                    self.warm();
                }
            }
            Err(error) => outcome.error = Some(error),
        }
        if outcome.error.is_some() {
            outcome.store_writes.clear();
        }
        outcome
    }

    fn start(&self, Script { code, inputs, seed, clock }: Script) -> Result<(Process, Options), ScriptError> {
        let code = code.trim_start_matches('\u{feff}');
        let options = Options::of(code)?;
        let inputs = if inputs == Value::Null { "{}".into() } else { inputs.to_string() };
        let start = Start { inputs, seed, live: clock.is_live(), time_zone: clock.zone_variable(), clock };
        let start = serde_json::to_string(&start).map_err(|cause| Error::invalid(cause.to_string()))?;
        let mut worker = self.take_worker()?;
        worker.sender.queue(Kind::Start, 0, None, &start, Arc::new(code.into()));
        Ok((worker, options))
    }

    fn take_worker(&self) -> Result<Process, Error> {
        let idle = self.idle.lock().take().and_then(|mut worker| worker.is_alive().then_some(worker));
        idle.map_or_else(|| Process::spawn(&self.program), Ok).map_err(|cause| {
            let program = self.program.display();
            let message = format!("The script worker {program} could not be started: {cause}. Restart Readback.");
            Error::new(ErrorCode::Unavailable, message)
        })
    }
}
