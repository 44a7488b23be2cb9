//! The stdio transport: one message a line, over a child's pipes.

mod lines;
mod process;

use std::convert::Infallible;
use std::io;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use readback_types::{Error, ErrorCode, Result, ellipsize};
use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::sync::{Notify, mpsc};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use self::lines::{Line, Lines};
use self::process::Process;
use crate::inbox::{Inbox, MESSAGE_BYTES, Sorted};
use crate::launch::Program;
use crate::log::LogKind;

const CHUNK_BYTES: usize = 64 << 10;
const STDERR_LINE_BYTES: usize = 8 << 10;
/// How long a dying server's exit status and last output are awaited.
const LAST_WORDS: Duration = Duration::from_millis(300);
const LINES_QUOTED: usize = 6;

/// Lines on their way to the server. Those queued together go out in one write.
#[derive(Default)]
pub(crate) struct Outbox {
    queued: Mutex<Vec<u8>>,
    filled: Notify,
}

impl Outbox {
    pub fn push(&self, json: &str) {
        let mut queued = self.queued.lock();
        let start = queued.len();
        queued.extend_from_slice(json.as_bytes());
        // In JSON these can only be spacing, and here they would end the message.
        for at in memchr::memchr2_iter(b'\n', b'\r', json.as_bytes()) {
            queued[start + at] = b' ';
        }
        queued.push(b'\n');
        drop(queued);
        if start == 0 {
            self.filled.notify_one();
        }
    }
}

/// rmcp's end of the pipes.
pub(crate) struct Pipes {
    outbox: Arc<Outbox>,
    messages: mpsc::UnboundedReceiver<ServerJsonRpcMessage>,
}

impl Transport<RoleClient> for Pipes {
    type Error = Infallible;

    fn send(&mut self, message: ClientJsonRpcMessage) -> impl Future<Output = Result<(), Infallible>> + Send + 'static {
        if let Ok(json) = serde_json::to_string(&message) {
            self.outbox.push(&json);
        }
        std::future::ready(Ok(()))
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        self.messages.recv().await
    }

    async fn close(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}

/// Starts the server, which runs until the inbox's calls are closed. The task ends once all is written.
pub(crate) fn start(program: &Program, inbox: Arc<Inbox>) -> Result<(Pipes, Arc<Outbox>, JoinHandle<()>)> {
    let mut process = process::start(program).map_err(|cause| start_error(program, &cause))?;
    let child = &mut process.child;
    let (Some(stdin), Some(stdout), Some(stderr)) =
        (child.stdin().take(), child.stdout().take(), child.stderr().take())
    else {
        return Err(start_error(program, &io::ErrorKind::BrokenPipe.into()));
    };
    let (outbox, (for_rmcp, messages)) = (Arc::<Outbox>::default(), mpsc::unbounded_channel());
    let reader = Reader { inbox: inbox.clone(), for_rmcp: for_rmcp.clone(), has_warned: false };
    let outputs = [tokio::spawn(reader.run(stdout)), tokio::spawn(log_stderr(stderr, inbox.clone()))];
    let writer = tokio::spawn(write(stdin, outbox.clone(), inbox.clone()));
    tokio::spawn(async move {
        supervise(process, outputs.map(AbortOnDropHandle::new), &inbox).await;
        // Held until now, so that a handshake learns of the end only after its cause is known.
        drop(for_rmcp);
    });
    Ok((Pipes { outbox: outbox.clone(), messages }, outbox, writer))
}

fn start_error(program: &Program, cause: &io::Error) -> Error {
    let advice = match cause.kind() {
        io::ErrorKind::NotFound => "The file is there, so the interpreter named on its first line is missing.",
        io::ErrorKind::PermissionDenied => "Make the file executable.",
        _ => "If it is a script, make its interpreter the command and the script an argument.",
    };
    Error::new(ErrorCode::Unavailable, format!("Could not start {}: {cause}. {advice}", program.path.display()))
}

async fn write(mut stdin: ChildStdin, outbox: Arc<Outbox>, inbox: Arc<Inbox>) {
    let mut closed = std::pin::pin!(inbox.calls.closed());
    loop {
        let is_last = tokio::select! {
            biased;
            () = outbox.filled.notified() => false,
            _ = &mut closed => true,
        };
        let batch = std::mem::take(&mut *outbox.queued.lock());
        if stdin.write_all(&batch).await.is_err() {
            sleep(LAST_WORDS * 3).await;
            return inbox.calls.close(inbox.unavailable("stopped reading its input."));
        }
        if is_last {
            return;
        }
    }
}

async fn supervise(mut process: Process, [mut stdout, mut stderr]: [AbortOnDropHandle<()>; 2], inbox: &Inbox) {
    // A launcher may end well and leave its child serving, so only a failing exit counts.
    let failure = async { process.child.wait().await.ok().filter(|status| !status.success()) };
    let status = tokio::select! {
        _ = inbox.calls.closed() => {
            drop(process);
            // A server that logs while it shuts down would otherwise die of a broken pipe.
            let _ = timeout(Duration::from_secs(3), stderr).await;
            return;
        }
        Some(status) = failure => {
            let _ = timeout(LAST_WORDS, &mut stdout).await;
            Some(status)
        }
        _ = &mut stdout => None,
    };
    let status = match status {
        None => timeout(LAST_WORDS, process.child.wait()).await.ok().and_then(Result::ok),
        known => known,
    };
    let _ = timeout(LAST_WORDS, &mut stderr).await;
    inbox.calls.close(exit_error(status, inbox));
}

fn exit_error(status: Option<ExitStatus>, inbox: &Inbox) -> Error {
    let deed = status.map_or("closed its output.".into(), |status| format!("ended ({status})."));
    let mut error = inbox.unavailable(&deed);
    let printed = inbox.log.since_start();
    let telling: Vec<_> = printed
        .iter()
        .filter(|line| line.contains(char::is_alphanumeric) && !line.trim_start().starts_with("at "))
        .collect();
    if !telling.is_empty() {
        error.message += " Its log ends:";
    }
    for line in &telling[telling.len().saturating_sub(LINES_QUOTED)..] {
        error.message += &format!("\n  {}", ellipsize(line, 300));
    }
    error
}

struct Reader {
    inbox: Arc<Inbox>,
    for_rmcp: mpsc::UnboundedSender<ServerJsonRpcMessage>,
    has_warned: bool,
}

impl Reader {
    async fn run(mut self, mut stdout: ChildStdout) {
        let (mut lines, mut chunk) = (Lines::new(MESSAGE_BYTES), Vec::with_capacity(CHUNK_BYTES));
        while let Ok(1..) = stdout.read_buf(&mut chunk).await {
            lines.feed(&chunk, |line| self.take(line));
            chunk.clear();
        }
        self.take(lines.take());
    }

    fn take(&mut self, line: Line<'_>) {
        match line {
            Line::Whole(text) => match self.inbox.sort(text) {
                Sorted::Reply(_) => {}
                Sorted::Message(text) => match serde_json::from_str(&text) {
                    Ok(message) => drop(self.for_rmcp.send(message)),
                    Err(_) => self.noise(&text),
                },
                Sorted::Noise(text) => {
                    // Text printed with no newline runs into the reply that follows it.
                    let reply = [r#"{"jsonrpc""#, r#"{"result""#].iter().filter_map(|start| text.find(start)).min();
                    let reply = reply.filter(|at| *at > 0 && !text.starts_with('{') && text.contains(r#""result""#));
                    self.noise(&text[..reply.unwrap_or(text.len())]);
                    if let Some(at) = reply {
                        self.take(Line::Whole(text[at..].into()));
                    }
                }
            },
            Line::Overlong(ends) => match self.inbox.owner_of(&ends) {
                Some(id) => self.inbox.calls.settle(id, Err(self.inbox.too_large())),
                None => self.noise(&ends),
            },
        }
    }

    fn noise(&mut self, text: &str) {
        if text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}').is_empty() {
            return;
        }
        if !std::mem::replace(&mut self.has_warned, true) {
            let warning = "The server prints text on standard output, which is meant for messages. It is skipped.";
            self.inbox.log.push(LogKind::Warning, warning);
        }
        self.inbox.log.push(LogKind::Stdout, &text[..text.floor_char_boundary(STDERR_LINE_BYTES)]);
    }
}

async fn log_stderr(mut stderr: ChildStderr, inbox: Arc<Inbox>) {
    let (mut lines, mut chunk) = (Lines::new(STDERR_LINE_BYTES), Vec::with_capacity(CHUNK_BYTES));
    let log = |line: Line<'_>| match line {
        Line::Whole(text) => inbox.log.push(LogKind::Stderr, &text),
        Line::Overlong(ends) => inbox.log.push(LogKind::Stderr, &ends),
    };
    loop {
        tokio::select! {
            read = stderr.read_buf(&mut chunk) => match read {
                Ok(1..) => lines.feed(&chunk, log),
                _ => return log(lines.take()),
            },
            // A prompt, such as one for a password, has no newline.
            () = sleep(LAST_WORDS), if lines.has_partial() => log(lines.take()),
        }
        chunk.clear();
    }
}
