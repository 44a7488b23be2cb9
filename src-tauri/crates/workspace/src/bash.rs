//! `bash`: one command, which sees no keys and leaves no process behind.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use readback_secrets::{Strictness, Striker, is_secret_variable};
use readback_types::{Error, ErrorCode, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStdout, Command};

/// Past twice this much output, its start and its end are kept.
const KEPT_AT_EACH_END: usize = 8 << 20;
/// How long to keep reading once the command has ended, in case a daemon holds the pipe.
const LAST_OUTPUT: Duration = Duration::from_secs(1);

#[cfg(unix)]
const LAUNCHER: &str = include_str!("launcher.sh");
#[cfg(not(unix))]
const LAUNCHER: &str = r#"exec bash -c "$1" 2>&1 </dev/null"#;

#[derive(Deserialize)]
pub struct Bash {
    command: String,
    timeout: Option<f64>,
}

/// How a command's environment differs from ours.
#[derive(Clone, Default)]
pub struct Environment {
    pub hidden: Vec<String>,
    pub path: Option<OsString>,
}

impl Environment {
    /// The variables that a command gets, and the secrets of those that it does not: it may find them in a file.
    fn split(&self) -> (Vec<(OsString, OsString)>, Striker) {
        let (mut passed, mut withheld) = (Vec::new(), Striker::default());
        for variable in std::env::vars_os() {
            let (name, value) = (variable.0.to_string_lossy(), variable.1.to_string_lossy());
            if self.hidden.iter().any(|hidden| *hidden == name) || is_secret_variable(&name, &value) {
                withheld.add_variable(&name, &value);
            } else {
                passed.push(variable);
            }
        }
        passed.extend(self.path.clone().map(|path| ("PATH".into(), path)));
        (passed, withheld)
    }
}

pub async fn run(folder: &Path, environment: &Environment, request: Bash) -> Result<Value> {
    let failed =
        |cause| Error::new(ErrorCode::Tool, format!("Could not run bash: {cause}. Check that it is on the PATH."));
    let limit = request.timeout.filter(|&seconds| seconds > 0.0).and_then(|s| Duration::try_from_secs_f64(s).ok());
    let started = Instant::now();
    let (variables, withheld) = environment.split();
    let mut job = Job::start(folder, variables, &request.command).map_err(failed)?;
    let _lifeline = job.child.stdin().take();
    let mut pipe = job.child.stdout().take().expect("standard output is piped");

    let mut output = Output::default();
    let finished = tokio::time::timeout(limit.unwrap_or(Duration::MAX), async {
        tokio::select! {
            status = job.child.wait() => status,
            () = output.read(&mut pipe) => job.child.wait().await,
        }
    });
    let finished = finished.await;
    let seconds = (started.elapsed().as_secs_f64() * 1e3).round() / 1e3;
    drop(job);
    let _ = tokio::time::timeout(LAST_OUTPUT, output.read(&mut pipe)).await;

    let truncated = output.omitted > 0;
    let output = output.into_text();
    let output = withheld.strike(&output, Strictness::SparingWords).unwrap_or(output);
    let Ok(status) = finished else {
        let notice = format!("Command timed out after {} seconds.", request.timeout.unwrap_or_default());
        return Err(Error::new(ErrorCode::Tool, format!("{output}\n{notice}").trim_start()));
    };
    let exit_code = exit_code(status.map_err(failed)?);
    Ok(json!({"output": output, "truncated": truncated, "exit_code": exit_code, "wall_time_seconds": seconds}))
}

/// A command with all that it starts. Dropping it ends them.
struct Job {
    child: Box<dyn ChildWrapper>,
    #[cfg(target_os = "linux")]
    session: Option<u32>,
}

impl Job {
    fn start(folder: &Path, variables: Vec<(OsString, OsString)>, script: &str) -> io::Result<Self> {
        let mut command = Command::new("bash");
        command.args(["-c", LAUNCHER, "bash", script]).current_dir(folder);
        command.env_clear().envs(variables);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());

        let mut command = CommandWrap::from(command);
        // A session of its own also keeps the command from prompting on our terminal.
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessSession);
        #[cfg(windows)]
        command
            .wrap(process_wrap::tokio::CreationFlags(readback_types::CREATE_NO_WINDOW))
            .wrap(process_wrap::tokio::JobObject)
            .wrap(process_wrap::tokio::KillOnDrop);
        let child = command.spawn()?;
        Ok(Self {
            #[cfg(target_os = "linux")]
            session: child.id(),
            child,
        })
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        let _ = self.child.start_kill();
        #[cfg(target_os = "linux")]
        self.session.into_iter().for_each(end_session);
    }
}

/// Programs such as `timeout` leave the process group, but stay in the session.
#[cfg(target_os = "linux")]
fn end_session(session: u32) {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    for process in entries.filter_map(|entry| entry.file_name().to_str()?.parse::<libc::pid_t>().ok()) {
        // SAFETY: neither call touches memory.
        unsafe {
            if libc::getsid(process) == session as libc::pid_t {
                libc::kill(process, libc::SIGKILL);
            }
        }
    }
}

/// As a shell reports it: 128 plus the signal, for a command that was killed.
fn exit_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(1)
}

#[derive(Default)]
struct Output {
    start: Vec<u8>,
    end: VecDeque<u8>,
    omitted: usize,
}

impl Output {
    /// Reads until the pipe closes. Nothing is lost if the future is dropped.
    async fn read(&mut self, pipe: &mut ChildStdout) {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(count @ 1..) = pipe.read(&mut buffer).await {
            let (start, end) = buffer[..count].split_at(count.min(KEPT_AT_EACH_END - self.start.len()));
            self.start.extend(start);
            self.end.extend(end);
            let excess = self.end.len().saturating_sub(KEPT_AT_EACH_END);
            self.end.drain(..excess);
            self.omitted += excess;
        }
    }

    fn into_text(mut self) -> String {
        if self.omitted > 0 {
            self.start.extend(format!("\n[{} bytes left out]\n", self.omitted).bytes());
        }
        self.start.extend(self.end);
        String::from_utf8_lossy(&self.start).into_owned()
    }
}
