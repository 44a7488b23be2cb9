//! Starts a server so that neither it nor its descendants outlive us, however we end.

use std::io;
use std::process::Stdio;

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::process::Command;

use crate::launch::Program;

/// Dropping it ends the whole process tree.
pub(super) struct Process {
    pub child: Box<dyn ChildWrapper>,
    #[cfg(unix)]
    _guard: tokio::process::Child,
}

fn command(program: &Program) -> Command {
    let mut command = Command::new(&program.path);
    command.args(&program.args).env_clear().envs(&program.environment);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    if let Some(folder) = &program.folder {
        command.current_dir(folder);
    }
    command
}

/// A shell joins the server's process group and waits on a pipe from us. The kernel closes that pipe even
/// when we are killed; the shell then gives the group time to end, terminates it, and kills what is left.
#[cfg(unix)]
pub(super) fn start(program: &Program) -> io::Result<Process> {
    const GUARD: &str = "trap '' TERM HUP INT; read _; sleep 1; kill -s TERM 0; sleep 2; kill -s KILL 0";

    let mut server = command(program);
    server.process_group(0);
    let mut child = CommandWrap::from(server).spawn()?;
    let group = child.id().and_then(|id| i32::try_from(id).ok()).ok_or(io::ErrorKind::NotFound)?;
    let mut guard = Command::new("/bin/sh");
    guard.args(["-c", GUARD]).env_clear().current_dir("/").process_group(group);
    match guard.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn() {
        Ok(guard) => Ok(Process { child, _guard: guard }),
        Err(cause) => child.start_kill().and(Err(cause)),
    }
}

/// A job object ends its processes when its last handle closes.
#[cfg(windows)]
pub(super) fn start(program: &Program) -> io::Result<Process> {
    use process_wrap::tokio::{CreationFlags, JobObject, KillOnDrop};

    let no_console = CreationFlags(readback_types::CREATE_NO_WINDOW);
    let child = CommandWrap::from(command(program)).wrap(no_console).wrap(KillOnDrop).wrap(JobObject).spawn()?;
    Ok(Process { child })
}
