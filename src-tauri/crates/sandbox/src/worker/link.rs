//! The worker's end of the pipe. Any failure on it means that the parent has gone, so the worker exits.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::Thread;

use parking_lot::Mutex;

use crate::frame::{Frame, HEARTBEAT, Header, Kind};

/// Calls leave in batches of this size, so that the first are under way while the script makes the rest.
const BATCH_BYTES: usize = 8 * 1024;

static INBOX: LazyLock<Mutex<BufReader<File>>> =
    LazyLock::new(|| Mutex::new(BufReader::with_capacity(64 * 1024, unbuffered(io::stdin()))));
static OUTBOX: LazyLock<Mutex<Outbox>> =
    LazyLock::new(|| Mutex::new(Outbox { pipe: unbuffered(io::stdout()), batch: Vec::new() }));
static RUNNING: AtomicBool = AtomicBool::new(false);
static WAITING: AtomicBool = AtomicBool::new(false);

struct Outbox {
    pipe: File,
    batch: Vec<u8>,
}

impl Outbox {
    fn flush(&mut self) {
        or_exit(self.pipe.write_all(&self.batch).ok());
        self.batch.clear();
    }
}

#[cfg(unix)]
fn unbuffered(stream: impl std::os::fd::AsFd) -> File {
    or_exit(stream.as_fd().try_clone_to_owned().ok()).into()
}

#[cfg(windows)]
fn unbuffered(stream: impl std::os::windows::io::AsHandle) -> File {
    or_exit(stream.as_handle().try_clone_to_owned().ok()).into()
}

fn or_exit<T>(value: Option<T>) -> T {
    value.unwrap_or_else(|| std::process::exit(0))
}

pub fn send(kind: Kind, id: u32, line: Option<u32>, head: &str, body: &str) {
    let mut outbox = OUTBOX.lock();
    Header::new(kind, id, line, head, body).write(&mut outbox.batch);
    outbox.batch.extend_from_slice(head.as_bytes());
    if outbox.batch.len() + body.len() < BATCH_BYTES {
        outbox.batch.extend_from_slice(body.as_bytes());
    } else {
        WAITING.store(true, Relaxed);
        outbox.flush();
        or_exit(outbox.pipe.write_all(body.as_bytes()).ok());
        WAITING.store(false, Relaxed);
    }
}

pub fn flush() {
    OUTBOX.lock().flush();
}

pub fn receive() -> Frame {
    let mut inbox = INBOX.lock();
    if inbox.buffer().is_empty() {
        WAITING.store(true, Relaxed);
        flush();
        #[cfg(unix)]
        stay_awake_briefly(inbox.get_ref());
    }
    let mut header = [0; Header::LEN];
    or_exit(inbox.read_exact(&mut header).ok());
    let header = or_exit(Header::read(&header));
    let [head, body] = [header.head_len, header.body_len].map(|len| {
        let mut text = vec![0; len];
        or_exit(inbox.read_exact(&mut text).ok());
        text
    });
    WAITING.store(false, Relaxed);
    or_exit(Frame::new(header, head, body))
}

/// A quick tool answers in less time than a core takes to sleep and wake. Other work still goes first.
#[cfg(unix)]
fn stay_awake_briefly(pipe: &File) {
    use std::os::fd::AsRawFd;
    use std::time::{Duration, Instant};

    let until = Instant::now() + Duration::from_micros(200);
    let mut watched = libc::pollfd { fd: pipe.as_raw_fd(), events: libc::POLLIN, revents: 0 };
    // SAFETY: the pointer is to one live `pollfd`.
    while unsafe { libc::poll(&mut watched, 1, 0) } == 0 && Instant::now() < until {
        std::thread::yield_now();
    }
}

/// Starts or stops the thread that is in [`beat`].
pub fn set_running(running: bool, heart: &Thread) {
    RUNNING.store(running, Relaxed);
    if running {
        heart.unpark();
    }
}

/// Reports computing time from outside the engine, which cannot interrupt every built-in.
/// Each beat also sends the calls of a script that never pauses, and notices a dead parent.
pub fn beat() -> ! {
    loop {
        while !RUNNING.load(Relaxed) {
            std::thread::park();
        }
        std::thread::sleep(HEARTBEAT);
        if RUNNING.load(Relaxed) && !WAITING.load(Relaxed) {
            send(Kind::Heartbeat, 0, None, "", "");
            flush();
        }
    }
}
