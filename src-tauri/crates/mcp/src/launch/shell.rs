//! What only a shell can tell: the login `PATH`, and the output of a `!command` value.

use std::ffi::OsString;
use std::process::Stdio;
use std::time::{Duration, Instant};

use readback_types::{Error, ErrorCode, Result};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::environment::{Environment, key};

const PROFILE_TIMEOUT: Duration = Duration::from_secs(5);
const COMMAND_TIMEOUT: Duration = Duration::from_secs(30);

/// The login shell's `PATH`, asked for once by all servers together.
#[derive(Default)]
pub(crate) struct LoginPath(Mutex<Option<(Instant, Option<OsString>)>>);

impl LoginPath {
    /// An answer older than `max_age` is fetched again, as the user may have installed something since.
    pub(super) async fn get(&self, environment: &Environment, max_age: Duration) -> Option<OsString> {
        let mut known = self.0.lock().await;
        if known.as_ref().is_none_or(|(at, _)| at.elapsed() > max_age) {
            let path = timeout(PROFILE_TIMEOUT, ask_login_shell(environment)).await.ok().flatten();
            *known = Some((Instant::now(), path));
        }
        known.as_ref()?.1.clone()
    }
}

async fn ask_login_shell(environment: &Environment) -> Option<OsString> {
    const MARKER: &str = "readback-environment-follows";
    if cfg!(windows) {
        return None;
    }
    let mut shell = Command::new(environment.get(&key("SHELL")).map_or("/bin/sh".as_ref(), OsString::as_os_str));
    shell.args(["-ilc", &format!("echo {MARKER}; /usr/bin/env")]).env_clear().envs(environment);
    shell.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
    // SAFETY: `setsid` is async-signal-safe. It keeps an interactive shell from taking our terminal.
    #[cfg(unix)]
    unsafe {
        shell.pre_exec(|| if libc::setsid() < 0 { Err(std::io::Error::last_os_error()) } else { Ok(()) });
    }
    let mut shell = shell.spawn().ok()?;
    // Line by line, since a profile may leave a daemon holding the pipe open.
    let mut lines = BufReader::new(shell.stdout.take()?).split(b'\n');
    while !lines.next_segment().await.ok()??.ends_with(MARKER.as_bytes()) {}
    loop {
        if let Some(path) = lines.next_segment().await.ok()??.strip_prefix(b"PATH=") {
            return Some(String::from_utf8_lossy(path).into_owned().into());
        }
    }
}

/// The trimmed output of `line`. Nothing that it prints enters an error, as that may be a secret.
pub(super) async fn output_of(line: &str, environment: &Environment) -> Result<String> {
    let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("/bin/sh", "-c") };
    let mut command = Command::new(shell);
    command.args([flag, line]).env_clear().envs(environment).stdin(Stdio::null()).kill_on_drop(true);
    #[cfg(windows)]
    command.creation_flags(readback_types::CREATE_NO_WINDOW);
    let problem = match timeout(COMMAND_TIMEOUT, command.output()).await {
        Ok(Ok(output)) if output.status.success() => return Ok(String::from_utf8_lossy(&output.stdout).trim().into()),
        Ok(Ok(output)) => format!("failed ({})", output.status),
        Ok(Err(cause)) => format!("did not start ({cause})"),
        Err(_) => format!("took over {} s", COMMAND_TIMEOUT.as_secs()),
    };
    let message =
        format!("A value that starts with ! is run as a command, and this one {problem}. Try it in a terminal.");
    Err(Error::new(ErrorCode::Settings, message))
}
