//! A worker process, as its parent holds it.

use std::collections::VecDeque;
use std::io;
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;

use bytes::{Buf, Bytes, BytesMut};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

use crate::WORKER_FLAG;
use crate::frame::{Frame, Header, Kind};

/// The size of one read, and of a body worth sending with no copy.
const CHUNK: usize = 64 * 1024;

/// Dropping it kills the process.
pub struct Process {
    pub child: Child,
    pub sender: Sender,
    pub receiver: Receiver,
}

impl Process {
    pub fn spawn(program: &Path) -> io::Result<Self> {
        let mut command = Command::new(program);
        command.arg(WORKER_FLAG).env_clear().kill_on_drop(true);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        // Ctrl-C in a terminal is for the parent, which stops the run in good order.
        #[cfg(unix)]
        command.process_group(0);
        #[cfg(windows)]
        command.creation_flags(readback_types::CREATE_NO_WINDOW);
        let mut child = command.spawn()?;
        let (stdin, stdout) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let sender = Sender { pipe: stdin, chunks: VecDeque::new(), tail: BytesMut::new() };
        Ok(Self { child, sender, receiver: Receiver { pipe: stdout, buffer: BytesMut::new() } })
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }
}

/// Gathers frames, so that many leave in one write.
pub struct Sender {
    pipe: ChildStdin,
    chunks: VecDeque<Bytes>,
    tail: BytesMut,
}

struct SharedText(Arc<String>);

impl AsRef<[u8]> for SharedText {
    fn as_ref(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

impl Sender {
    pub fn queue(&mut self, kind: Kind, id: u32, line: Option<u32>, head: &str, body: Arc<String>) {
        Header::new(kind, id, line, head, &body).write(&mut self.tail);
        self.tail.extend_from_slice(head.as_bytes());
        if body.len() < CHUNK {
            self.tail.extend_from_slice(body.as_bytes());
        } else {
            self.chunks.extend([self.tail.split().freeze(), Bytes::from_owner(SharedText(body))]);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty() && self.tail.is_empty()
    }

    /// Writes some of what is queued. Safe to cancel.
    pub async fn write(&mut self) -> io::Result<()> {
        match self.chunks.front_mut() {
            Some(chunk) => self.pipe.write_buf(chunk).await?,
            None => self.pipe.write_buf(&mut self.tail).await?,
        };
        self.chunks.pop_front_if(|chunk| chunk.is_empty());
        Ok(())
    }
}

pub struct Receiver {
    pipe: ChildStdout,
    buffer: BytesMut,
}

impl Receiver {
    /// Waits for more bytes. Safe to cancel.
    pub async fn read(&mut self) -> io::Result<()> {
        self.buffer.reserve(CHUNK / 2);
        match self.pipe.read_buf(&mut self.buffer).await? {
            0 => Err(io::ErrorKind::UnexpectedEof.into()),
            _ => Ok(()),
        }
    }

    /// The next frame that has arrived whole.
    pub fn next_frame(&mut self) -> io::Result<Option<Frame>> {
        let Some(header) = self.buffer.first_chunk() else { return Ok(None) };
        let header = Header::read(header).ok_or(io::ErrorKind::InvalidData)?;
        let len = Header::LEN + header.head_len + header.body_len;
        let Some(texts) = self.buffer.get(Header::LEN..len) else { return Ok(None) };
        let (head, body) = texts.split_at(header.head_len);
        let frame = Frame::new(header, head.to_vec(), body.to_vec()).ok_or(io::ErrorKind::InvalidData)?;
        self.buffer.advance(len);
        if len > CHUNK {
            self.buffer = BytesMut::from(&self.buffer[..]); // Gives the large buffer back.
        }
        Ok(Some(frame))
    }
}
