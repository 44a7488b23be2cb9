//! The parent's side of one run: passes calls to the host, gathers output, and enforces the limits.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use readback_types::{Error, ErrorCode, Image, OutputItem, Result};
use serde_json::value::RawValue;
use tokio::task::coop;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::frame::{Frame, HEARTBEAT, Kind};
use crate::limits::{HEAP_BYTES, MIB, OPEN_CALL_BYTES, OPEN_CALLS, OUTPUT_CHARS, OUTPUT_ITEMS};
use crate::process::{Process, Sender};
use crate::{Host, Limits, Outcome, Reply, ScriptError, request};

struct Answer {
    id: u32,
    line: Option<u32>,
    request_bytes: usize,
    reply: Result<Reply>,
}

pub struct Supervisor<'a> {
    host: Arc<dyn Host>,
    limits: Limits,
    timeout: Option<Duration>,
    outcome: &'a mut Outcome,
    open_calls: FuturesUnordered<BoxFuture<'static, Answer>>,
    open_call_bytes: usize,
    calls: u32,
    output_chars: usize,
    computed: Duration,
    worker_is_reusable: bool,
}

/// `Some` once the script has returned.
type Progress = Result<Option<()>, ScriptError>;

impl<'a> Supervisor<'a> {
    pub fn new(host: Arc<dyn Host>, limits: Limits, timeout: Option<Duration>, outcome: &'a mut Outcome) -> Self {
        Self {
            host,
            limits,
            timeout,
            outcome,
            open_calls: FuturesUnordered::new(),
            open_call_bytes: 0,
            calls: 0,
            output_chars: 0,
            computed: Duration::ZERO,
            worker_is_reusable: false,
        }
    }

    /// Fills in the outcome, and says whether the worker can take another script.
    pub async fn run(mut self, worker: &mut Process, cancel: &CancellationToken) -> bool {
        self.outcome.error = self.supervise(worker, cancel).await.err();
        self.worker_is_reusable && worker.sender.is_empty()
    }

    async fn supervise(&mut self, worker: &mut Process, cancel: &CancellationToken) -> Result<(), ScriptError> {
        let mut cancelled = std::pin::pin!(cancel.cancelled());
        let mut deadline = std::pin::pin!(deadline(self.timeout, self.host.clone()));
        loop {
            let has_room = self.open_calls.len() < OPEN_CALLS && self.open_call_bytes < OPEN_CALL_BYTES;
            if !has_room {
                self.host.script_is_idle();
            }
            // Writing comes last, so that the answers that are ready together leave together.
            tokio::select! {
                biased;
                () = &mut cancelled => return Err(Error::cancelled().into()),
                timeout = &mut deadline => return Err(timed_out(timeout)),
                // Under the task's budget, every open call would be polled in vain each time it ran out.
                Some(answer) = coop::unconstrained(self.open_calls.next()) => {
                    self.open_call_bytes -= answer.request_bytes;
                    send(answer, &mut worker.sender);
                }
                read = worker.receiver.read(), if has_room => {
                    read.map_err(crashed)?;
                    while let Some(frame) = worker.receiver.next_frame().map_err(crashed)? {
                        if self.receive(frame)?.is_some() {
                            return Ok(());
                        }
                    }
                }
                written = worker.sender.write(), if !worker.sender.is_empty() => written.map_err(crashed)?,
            }
            coop::consume_budget().await;
        }
    }

    fn receive(&mut self, frame: Frame) -> Progress {
        match frame.kind {
            Kind::Tool | Kind::Extract | Kind::Classify | Kind::ReadSource | Kind::Load | Kind::Lookup => {
                self.call(frame)?;
            }
            Kind::Text | Kind::Console | Kind::Image => self.print(frame)?,
            Kind::Store => {
                self.outcome.store_writes.push((frame.head, Some(frame.body).filter(|json| !json.is_empty())))
            }
            Kind::Clock => self.host.clock_was_read(frame.head.parse().map_err(|_| garbled())?, frame.id),
            Kind::Heartbeat => self.count_computing()?,
            Kind::Idle => self.host.script_is_idle(),
            Kind::Returned | Kind::Threw | Kind::OutOfMemory => return self.finish(frame).map(Some),
            _ => return Err(garbled()),
        }
        Ok(None)
    }

    fn call(&mut self, Frame { kind, id, line, head, body }: Frame) -> Result<(), ScriptError> {
        self.calls += 1;
        if self.calls > self.limits.calls {
            let message = format!("The script made more than {} calls. Split the work into runs.", self.limits.calls);
            return Err(ScriptError { code: ErrorCode::Limit, message, line });
        }
        let request_bytes = head.len() + body.len();
        self.open_call_bytes += request_bytes;
        let reply = match request::decode(kind, head, body) {
            Ok(request) => self.host.clone().call(request, line),
            Err(error) => std::future::ready(Err(error)).boxed(),
        };
        self.open_calls.push(reply.map(move |reply| Answer { id, line, request_bytes, reply }).boxed());
        Ok(())
    }

    fn print(&mut self, Frame { kind, line, head, body, .. }: Frame) -> Result<(), ScriptError> {
        self.count_output(&body, self.outcome.output.len() + 1, line)?;
        self.outcome.output.push(match kind {
            Kind::Text => OutputItem::Text { text: body },
            Kind::Console => OutputItem::Console { text: body },
            _ => OutputItem::Image(Image { data: body, mime_type: head }),
        });
        Ok(())
    }

    fn count_output(&mut self, text: &str, items: usize, line: Option<u32>) -> Result<(), ScriptError> {
        self.output_chars += text.chars().count();
        if self.output_chars <= OUTPUT_CHARS && items <= OUTPUT_ITEMS {
            return Ok(());
        }
        let message = format!(
            "The script's output passed {OUTPUT_CHARS} characters or {OUTPUT_ITEMS} items. \
             Print a summary, and keep the rest with store()."
        );
        Err(ScriptError { code: ErrorCode::Limit, message, line })
    }

    fn count_computing(&mut self) -> Result<(), ScriptError> {
        self.computed += HEARTBEAT;
        match self.timeout {
            // The deadline stands still while a person is asked, but a loop beside the question does not.
            Some(timeout) if self.computed > timeout + HEARTBEAT => Err(timed_out(timeout)),
            None if self.computed > self.limits.computing => {
                let message = format!(
                    "The script timed out after {:?} of computing. Look for an endless loop, \
                     or allow more with a first line such as // @options: {{\"timeout_ms\": 120000}}",
                    self.limits.computing
                );
                Err(Error::new(ErrorCode::Timeout, message).into())
            }
            _ => Ok(()),
        }
    }

    fn finish(&mut self, Frame { kind, id, line, body, .. }: Frame) -> Result<(), ScriptError> {
        self.worker_is_reusable = id == 1;
        match kind {
            Kind::Threw => Err(ScriptError { code: ErrorCode::Script, message: body, line }),
            Kind::OutOfMemory => {
                let message = format!(
                    "The script ran out of memory: it may use {} MB. Filter or add up large data as it comes.",
                    HEAP_BYTES / MIB
                );
                Err(ScriptError { code: ErrorCode::Limit, message, line })
            }
            _ if body.is_empty() => Ok(()),
            _ => {
                self.count_output(&body, 0, None)?;
                self.outcome.value = Some(RawValue::from_string(body).map_err(|_| garbled())?);
                Ok(())
            }
        }
    }
}

fn send(Answer { id, line, reply, .. }: Answer, sender: &mut Sender) {
    let (kind, source, body) = match reply {
        Ok(Reply::Undefined) => (Kind::Undefined, None, Arc::default()),
        Ok(Reply::Json(json)) => (Kind::Json, None, json),
        Ok(Reply::Text(text)) => (Kind::String, None, text),
        Ok(Reply::ToolResult { json, source }) => (Kind::ToolResult, Some(source), json),
        Ok(Reply::ToolText { text, source }) => (Kind::ToolText, Some(source), text),
        Err(error) => (Kind::Rejected, None, Arc::new(error.message)),
    };
    sender.queue(kind, id, line, &source.map(String::from).unwrap_or_default(), body);
}

/// Ends once `timeout` has passed, leaving out the time spent waiting for a person.
async fn deadline(timeout: Option<Duration>, host: Arc<dyn Host>) -> Duration {
    let Some(timeout) = timeout else { return std::future::pending().await };
    let mut left = timeout;
    while !left.is_zero() {
        let began = Instant::now();
        tokio::time::sleep(left.min(HEARTBEAT)).await;
        if !host.awaits_person() {
            left = left.saturating_sub(began.elapsed());
        }
    }
    timeout
}

fn timed_out(timeout: Duration) -> ScriptError {
    let message = format!("The script timed out after {} ms, the timeout_ms of its options line.", timeout.as_millis());
    Error::new(ErrorCode::Timeout, message).into()
}

fn crashed(cause: io::Error) -> ScriptError {
    let message = format!("The script's worker process crashed or was killed ({cause}). Run the script again.");
    Error::new(ErrorCode::Script, message).into()
}

fn garbled() -> ScriptError {
    crashed(io::ErrorKind::InvalidData.into())
}
