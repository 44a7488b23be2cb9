//! What the worker remembers about the running script, outside the engine's heap.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use super::heap::Usage;
use super::link;
use crate::clock::{ClockReader, Reading};
use crate::frame::{Frame, Kind, Start};
use crate::limits::STORE_BYTES;

pub struct Run {
    pub random: fastrand::Rng,
    memory: Rc<Usage>,
    clock: ClockReader,
    is_replay: bool,
    /// A time and how often it was read, which the parent has yet to hear of.
    unreported: Option<(i64, u32)>,
    has_printed: bool,
    last_call: u32,
    open_calls: u32,
    /// Answers that came while the script was blocked on another.
    set_aside: VecDeque<Frame>,
    /// JSON by key; empty where deleted.
    writes: BTreeMap<String, String>,
    written_bytes: usize,
}

impl Run {
    pub fn new(start: Start, memory: Rc<Usage>) -> Self {
        Self {
            random: fastrand::Rng::with_seed(start.seed),
            memory,
            clock: ClockReader::new(start.clock, start.live),
            is_replay: !start.live,
            unreported: None,
            has_printed: false,
            last_call: 0,
            open_calls: 0,
            set_aside: VecDeque::new(),
            writes: BTreeMap::new(),
            written_bytes: 0,
        }
    }

    pub fn started(&self) -> i64 {
        self.clock.started()
    }

    pub fn now(&mut self) -> i64 {
        match self.clock.read() {
            Reading::Recorded(time) => time,
            Reading::New(time) => {
                match &mut self.unreported {
                    Some((last, count)) if *last == time => *count += 1,
                    _ => {
                        self.report_clock();
                        self.unreported = Some((time, 1));
                    }
                }
                time
            }
        }
    }

    fn report_clock(&mut self) {
        if let Some((time, count)) = self.unreported.take() {
            link::send(Kind::Clock, count, None, &time.to_string(), "");
        }
    }

    /// The times that may have shaped a frame go ahead of it, so that a killed run can be replayed too.
    fn send(&mut self, kind: Kind, id: u32, line: Option<u32>, head: &str, body: &str) {
        self.report_clock();
        link::send(kind, id, line, head, body);
    }

    /// Output leaves at once, since the worker may be killed at any moment.
    pub fn print(&mut self, kind: Kind, line: Option<u32>, head: &str, body: &str) {
        self.has_printed = true;
        self.send(kind, 0, line, head, body);
        link::flush();
    }

    pub fn call(&mut self, kind: Kind, line: Option<u32>, head: &str, body: &str) -> u32 {
        self.last_call += 1;
        self.open_calls += 1;
        self.memory.allow_for_open_calls(self.open_calls as usize);
        self.send(kind, self.last_call, line, head, body);
        self.last_call
    }

    pub fn answer_to(&mut self, id: u32) -> Frame {
        loop {
            let answer = link::receive();
            if answer.id == id {
                self.open_calls -= 1;
                return answer;
            }
            self.set_aside.push_back(answer);
        }
    }

    /// `None` if no call is open.
    pub fn next_answer(&mut self) -> Option<Frame> {
        self.open_calls = self.open_calls.checked_sub(1)?;
        if self.is_replay && self.set_aside.is_empty() {
            link::send(Kind::Idle, 0, None, "", "");
        }
        Some(self.set_aside.pop_front().unwrap_or_else(link::receive))
    }

    /// It has called, printed or stored something.
    pub fn has_acted(&self) -> bool {
        self.last_call > 0 || self.has_printed || !self.writes.is_empty()
    }

    pub fn stored(&self, key: &str) -> Option<&String> {
        self.writes.get(key)
    }

    /// False if the write would pass the limit.
    pub fn store(&mut self, key: String, json: String) -> bool {
        let replaced = self.writes.get(&key).map_or(0, |old| key.len() + old.len());
        let bytes = self.written_bytes - replaced + key.len() + json.len();
        if bytes <= STORE_BYTES {
            self.written_bytes = bytes;
            self.writes.insert(key, json);
        }
        bytes <= STORE_BYTES
    }

    pub fn finish(&mut self, ending: Ending, reusable: bool) {
        let (kind, line, body) = match ending {
            Ending::Returned(json) => {
                self.writes.iter().for_each(|(key, json)| link::send(Kind::Store, 0, None, key, json));
                (Kind::Returned, None, json)
            }
            Ending::Threw { message, line } => (Kind::Threw, line, message),
            Ending::OutOfMemory { line } => (Kind::OutOfMemory, line, String::new()),
        };
        self.send(kind, reusable.into(), line, "", &body);
        link::flush();
    }
}

pub enum Ending {
    /// JSON, or nothing for `undefined`.
    Returned(String),
    Threw {
        message: String,
        line: Option<u32>,
    },
    OutOfMemory {
        line: Option<u32>,
    },
}
