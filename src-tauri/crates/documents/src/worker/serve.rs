//! The worker's own side.

use std::io::{self, BufRead, BufWriter, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;
use std::{panic, process, thread};

use readback_types::Error;
use serde::Serialize;

use super::{Order, Report, Request, TO_PARSE, TO_SCAN, Task, piece};
use crate::ocr::Ocr;
use crate::{File, format, picture, sheets};

/// A caught panic may have left a library in a state that would spoil the next file.
static HAS_PANICKED: AtomicBool = AtomicBool::new(false);

/// Does the tasks that standard input brings, one after another.
pub fn serve() -> ! {
    limit_memory();
    panic::set_hook(Box::new(|_| HAS_PANICKED.store(true, Ordering::Relaxed)));
    let orders = Orders::listen();
    while let Some((Order::Work(request), bytes)) = orders.next() {
        if work(request, bytes, orders.clone()).is_err() || HAS_PANICKED.load(Ordering::Relaxed) {
            break;
        }
    }
    process::exit(1)
}

fn work(Request { name, task, fatal, .. }: Request, bytes: Vec<u8>, orders: Orders) -> io::Result<()> {
    allow(TO_PARSE);
    piece::watch(fatal, |place| drop(report::<()>(&Report::At(place.clone()))));
    let file = File::new(name, bytes);
    let ocr = Ocr::new(move || {
        allow(TO_SCAN);
        match report::<()>(&Report::Scan).ok().and_then(|()| orders.next()) {
            Some((Order::Engines(engines), _)) => engines,
            _ => Err(Error::cancelled()),
        }
    });
    match task {
        Task::Read => report(&Report::Done(file.and_then(|file| format::convert(&file, &ocr)))),
        Task::Sheets => report(&Report::Done(file.and_then(|file| sheets::read(&file)))),
        Task::Picture { page, width } => {
            report(&Report::Done(file.and_then(|file| picture::of_page(&file, &page, width))))
        }
    }
}

/// An order, with the bytes that followed it.
type Received = (Order, Vec<u8>);

#[derive(Clone)]
struct Orders(Arc<Mutex<mpsc::Receiver<Received>>>);

impl Orders {
    /// When they end, the parent has gone or lost interest, and so the worker ends too, whatever it is doing.
    fn listen() -> Self {
        let (sender, orders) = mpsc::channel();
        thread::spawn(move || {
            let mut input = io::stdin().lock();
            while receive(&mut input).is_ok_and(|received| sender.send(received).is_ok()) {}
            process::exit(0)
        });
        Self(Arc::new(Mutex::new(orders)))
    }

    fn next(&self) -> Option<Received> {
        self.0.lock().ok()?.recv().ok()
    }
}

fn receive(input: &mut io::StdinLock) -> io::Result<Received> {
    let mut line = String::new();
    input.read_line(&mut line)?;
    let order = serde_json::from_str(&line)?;
    let mut bytes = vec![0; if let Order::Work(request) = &order { request.size } else { 0 }];
    input.read_exact(&mut bytes)?;
    Ok((order, bytes))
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
