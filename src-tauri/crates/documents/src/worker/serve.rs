//! The worker's own side.

use std::io::{self, BufWriter, Read, Write};
use std::sync::{Mutex, mpsc};
use std::time::Duration;
use std::{process, thread};

use readback_types::Error;
use serde::Serialize;

use super::{Report, Request, TO_PARSE, TO_SCAN, Task, piece};
use crate::ocr::Ocr;
use crate::{File, format, picture, sheets};

/// Does the one task that standard input brings, and exits.
pub fn serve() -> ! {
    limit_memory();
    allow(TO_PARSE);
    process::exit(work().is_err().into())
}

fn work() -> io::Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let Request { name, size, task, fatal } = serde_json::from_str(&line)?;
    piece::watch(fatal, |place| drop(report::<()>(&Report::At(place.clone()))));
    let mut bytes = vec![0; size];
    io::stdin().read_exact(&mut bytes)?;
    let file = File::new(name, bytes);
    let answers = Mutex::new(listen());
    let ocr = Ocr::new(move || {
        allow(TO_SCAN);
        let answer = report::<()>(&Report::Scan).ok().and_then(|()| answers.lock().ok()?.recv().ok());
        answer.and_then(|line| serde_json::from_str(&line).ok()).unwrap_or_else(|| Err(Error::cancelled()))
    });
    match task {
        Task::Read => report(&Report::Done(file.and_then(|file| format::convert(&file, &ocr)))),
        Task::Sheets => report(&Report::Done(file.and_then(|file| sheets::read(&file)))),
        Task::Picture { page, width } => {
            report(&Report::Done(file.and_then(|file| picture::of_page(&file, &page, width))))
        }
    }
}

/// The parent's further lines. When they end, it has gone or lost interest, and so the worker ends too.
fn listen() -> mpsc::Receiver<String> {
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || {
        let _ = io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line));
        process::exit(1)
    });
    lines
}

fn report<T: Serialize>(report: &Report<T>) -> io::Result<()> {
    let mut output = BufWriter::new(io::stdout().lock());
    serde_json::to_writer(&mut output, report)?;
    output.write_all(b"\n").and_then(|()| output.flush())
}

#[cfg(unix)]
fn limit_memory() {
    const MEMORY: u64 = 2 << 30;
    for (resource, most) in [(libc::RLIMIT_DATA, MEMORY), (libc::RLIMIT_CORE, 0)] {
        // SAFETY: the pointer is to a live `rlimit`. A refusal means that a tighter limit is already set.
        unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most }) };
    }
}

/// Has the system end the worker once it has used this much more processor time.
#[cfg(unix)]
fn allow(more: Duration) {
    // SAFETY: both are plain numbers, for which zero is valid, and the pointers are to live values.
    unsafe {
        let (mut used, mut limit): (libc::timespec, libc::rlimit) = std::mem::zeroed();
        libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut used);
        libc::getrlimit(libc::RLIMIT_CPU, &mut limit);
        limit.rlim_cur = limit.rlim_max.min(used.tv_sec as u64 + more.as_secs() + 1);
        libc::setrlimit(libc::RLIMIT_CPU, &limit);
    }
}

#[cfg(not(unix))]
fn limit_memory() {}

#[cfg(not(unix))]
fn allow(_: Duration) {}
