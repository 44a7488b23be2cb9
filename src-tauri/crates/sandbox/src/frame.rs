//! The messages between a worker and its parent: a fixed header, then two texts.

use std::time::Duration;

use bytes::{Buf, BufMut};
use serde::{Deserialize, Serialize};

use crate::Clock;

/// How much computing one [`Kind::Heartbeat`] stands for.
pub const HEARTBEAT: Duration = Duration::from_millis(50);

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind { $($(#[$doc])* $name,)* }

        impl Kind {
            /// In the order of their codes, each with the name that the prelude knows it by.
            pub const ALL: &[(Self, &str)] = &[$((Self::$name, stringify!($name)),)*];
        }
    };
}

kinds! {
    // To the worker. All but `Start` answer the call numbered `id`.
    /// Head: a [`Start`]. Body: the code.
    Start,
    Undefined,
    Json,
    String,
    /// Head: the source reference.
    ToolResult,
    /// Head: the source reference.
    ToolText,
    /// Body: the message.
    Rejected,

    // Calls from the worker.
    /// Head: the name. Body: the arguments.
    Tool,
    /// Head: all but the input's text, as JSON. Body: that text.
    Extract,
    /// Like `Extract`.
    Classify,
    /// Head: the reference.
    ReadSource,
    /// Head: the key.
    Load,
    /// Head: the function. Body: its arguments.
    Lookup,

    // Reports from the worker.
    Text,
    Console,
    /// Head: the media type. Body: base64.
    Image,
    /// Head: the key. Body: the JSON, or nothing to delete it.
    Store,
    /// Head: a time that was read, `id` times in a row.
    Clock,
    Heartbeat,
    /// In a replay: the script can do nothing until another call ends.
    Idle,
    /// Body: the JSON, or nothing. For this and the next two, `id` is 1 if the worker can take another script.
    Returned,
    /// Body: the message.
    Threw,
    OutOfMemory,
}

#[derive(Serialize, Deserialize)]
pub struct Start {
    /// JSON.
    pub inputs: String,
    pub seed: u64,
    pub clock: Clock,
    pub live: bool,
    /// Its `TZ`, since the worker has no environment.
    pub time_zone: Option<String>,
}

#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub kind: Kind,
    pub id: u32,
    pub line: Option<u32>,
    pub head_len: usize,
    pub body_len: usize,
}

impl Header {
    pub const LEN: usize = 17;

    pub fn new(kind: Kind, id: u32, line: Option<u32>, head: &str, body: &str) -> Self {
        Self { kind, id, line, head_len: head.len(), body_len: body.len() }
    }

    pub fn write(self, out: &mut impl BufMut) {
        out.put_u8(self.kind as u8);
        for number in [self.id, self.line.unwrap_or(0), self.head_len as u32, self.body_len as u32] {
            out.put_u32_le(number);
        }
    }

    /// `None` if the bytes are no header.
    pub fn read(bytes: &[u8; Self::LEN]) -> Option<Self> {
        let mut bytes = &bytes[..];
        let (kind, _) = *Kind::ALL.get(usize::from(bytes.get_u8()))?;
        let [id, line, head_len, body_len] = [(); 4].map(|()| bytes.get_u32_le());
        Some(Self { kind, id, line: (line > 0).then_some(line), head_len: head_len as _, body_len: body_len as _ })
    }
}

#[derive(Debug)]
pub struct Frame {
    pub kind: Kind,
    pub id: u32,
    pub line: Option<u32>,
    pub head: String,
    pub body: String,
}

impl Frame {
    /// `None` if the texts are not UTF-8.
    pub fn new(Header { kind, id, line, .. }: Header, head: Vec<u8>, body: Vec<u8>) -> Option<Self> {
        Some(Self { kind, id, line, head: String::from_utf8(head).ok()?, body: String::from_utf8(body).ok()? })
    }
}
