//! The steps of connecting, where they stopped, and the likely fix.

use std::time::Instant;

use readback_types::Error;
use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Find,
    Start,
    Handshake,
    List,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "CheckupStepStatus")]
pub enum StepStatus {
    /// Not reached.
    Waiting,
    Running,
    Done,
    Failed,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "CheckupStep")]
pub struct Step {
    pub title: &'static str,
    pub status: StepStatus,
    /// What was found, or what went wrong.
    pub detail: String,
    pub ms: u64,
}

/// The latest attempt to connect.
#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Checkup {
    pub steps: Vec<Step>,
    /// What the log suggests, when the error does not say it all.
    pub fix: Option<&'static str>,
    #[serde(skip)]
    #[ts(skip)]
    step_began: Option<Instant>,
}

impl Checkup {
    pub(crate) fn begin(is_remote: bool) -> Self {
        let [find, start] =
            if is_remote { ["Check the address", "Reach the server"] } else { ["Find the command", "Start it"] };
        let step = |title| Step { title, status: StepStatus::Waiting, detail: String::new(), ms: 0 };
        let mut steps: Vec<_> = [find, start, "Handshake", "List tools"].map(step).into();
        steps[0].status = StepStatus::Running;
        Self { steps, fix: None, step_began: Some(Instant::now()) }
    }

    pub(crate) fn passed(&mut self, stage: Stage, detail: String) {
        self.end(stage as usize, StepStatus::Done, detail);
        if let Some(next) = self.steps.get_mut(stage as usize + 1) {
            next.status = StepStatus::Running;
        }
    }

    pub(crate) fn failed(&mut self, error: &Error, printed: &[String]) {
        if let Some(running) = self.steps.iter().position(|step| step.status == StepStatus::Running) {
            self.end(running, StepStatus::Failed, error.message.clone());
            self.fix = likely_fix(&printed.join("\n").to_lowercase()).filter(|_| running > Stage::Start as usize);
        }
    }

    fn end(&mut self, position: usize, status: StepStatus, detail: String) {
        let ms = self.step_began.replace(Instant::now()).map_or(0, |began| began.elapsed().as_millis() as u64);
        if let Some(step) = self.steps.get_mut(position) {
            *step = Step { title: step.title, status, detail, ms };
        }
    }
}

fn likely_fix(log: &str) -> Option<&'static str> {
    const FIXES: &[(&[&str], &str)] = &[
        (
            &["e404", "not found in the package registry", "no matching distribution"],
            "No package has that name. Check its spelling.",
        ),
        (
            &["modulenotfounderror", "no module named"],
            "A Python package is missing. Install it, or run the server with uvx.",
        ),
        (
            &["cannot find module", "cannot find package"],
            "Node cannot find a file or package. Use a full path, and run npm install in the server's folder.",
        ),
        (&["can't open file"], "Python cannot find the script. Give its full path."),
        (&["docker daemon", "docker.sock"], "Start Docker, and check that your user may use it."),
        (&["eaddrinuse", "address already in use"], "Its port is taken. Stop the other copy, or choose another port."),
        (
            &["ebadengine", "unsupported engine", "requires-python", "requires python"],
            "The server needs a newer Node.js or Python.",
        ),
        (
            &["enotfound", "eai_again", "econnrefused", "failed to fetch"],
            "It could not reach the network. Check the connection and any proxy.",
        ),
        (
            &["command not found", ": not found", "env: "],
            "A program that it needs is not on the PATH. Install it, or set PATH in the server's environment.",
        ),
        (
            &["api key", "api_key", "_token", "environment variable", "unauthorized"],
            "It seems to need a key. Add the variable that its README names to its environment.",
        ),
        (&["eacces", "permission denied"], "It was refused access to a file. Check that file's permissions."),
        (&["enoent", "no such file", "does not exist"], "A path in its arguments does not exist. Use full paths."),
        (
            &["listening on", "running on http"],
            "It seems to serve HTTP. Add it by its address, or pass its option for stdio.",
        ),
        (&["usage:"], "It does not accept these arguments. Compare them with its README."),
    ];
    FIXES.iter().find(|(signs, _)| signs.iter().any(|sign| log.contains(sign))).map(|(_, fix)| *fix)
}
