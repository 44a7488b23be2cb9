//! Sorts what a server sends. Replies to our requests are handed over as text, unparsed; the rest is rmcp's.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use readback_types::{Error, ErrorCode};
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::sync::watch;

use crate::calls::{Calls, FIRST_ID};
use crate::log::Log;
use crate::roots::Roots;

/// The largest message that is read.
pub const MESSAGE_BYTES: usize = 128 << 20;
/// How much of each end of a broken message is searched for its id.
pub(crate) const EDGE_BYTES: usize = 512;

pub(crate) struct Inbox {
    pub server: String,
    pub calls: Calls,
    pub log: Log,
    pub tool_list: watch::Sender<ListChanges>,
    /// Why the latest HTTP request found nobody there. The session is kept, as the server may only be out of reach.
    pub unreachable: watch::Sender<Option<Error>>,
}

/// How many changes of a list the server has announced, and how many of them we have fetched.
#[derive(Clone, Copy, Default)]
pub(crate) struct ListChanges {
    pub announced: u64,
    pub fetched: u64,
}

pub(crate) enum Sorted<'a> {
    /// It answered this request of ours.
    Reply(u64),
    /// Another JSON-RPC message.
    Message(Cow<'a, str>),
    Noise(Cow<'a, str>),
}

#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(borrow)]
    jsonrpc: Option<&'a RawValue>,
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    method: Option<&'a RawValue>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
}

/// Some servers send a number back as a string.
pub(crate) fn our_id(id: &str) -> Option<u64> {
    id.trim_matches('"').parse().ok().filter(|id| *id >= FIRST_ID)
}

impl Inbox {
    pub fn new(server: &str, log: &Log, roots: Roots) -> Self {
        Self {
            server: server.into(),
            calls: Calls::new(roots),
            log: log.of_connection(),
            tool_list: watch::Sender::default(),
            unreachable: watch::Sender::default(),
        }
    }

    pub fn tools_changed(&self) {
        self.tool_list.send_modify(|changes| changes.announced += 1);
    }

    pub fn sort<'a>(&self, text: Cow<'a, str>) -> Sorted<'a> {
        if !text.trim_start().starts_with('{') {
            return Sorted::Noise(text);
        }
        let envelope: Envelope = match serde_json::from_str(&text) {
            Ok(envelope) => envelope,
            Err(cause) => return self.sort_broken(text, &cause),
        };
        let id = envelope.id.filter(|_| envelope.method.is_none()).and_then(|id| our_id(id.get()));
        let Some(id) = id else {
            // Noted here, so that they are known before the reply of the call that caused them.
            match envelope.method.map(RawValue::get) {
                Some(r#""notifications/tools/list_changed""#) => self.tools_changed(),
                Some(r#""roots/list""#) => drop(self.calls.settle_roots()),
                _ => {}
            }
            return if envelope.jsonrpc.is_some() { Sorted::Message(text) } else { Sorted::Noise(text) };
        };
        let reply = match (envelope.error, envelope.result) {
            (Some(error), _) => Err(self.refusal(error.get())),
            (None, Some(result)) => {
                let start = result.get().as_ptr() as usize - text.as_ptr() as usize;
                let range = start..start + result.get().len();
                Ok(cut(text, range))
            }
            (None, None) => Err(self.fault("sent a reply with neither a result nor an error.")),
        };
        self.calls.settle(id, reply);
        Sorted::Reply(id)
    }

    /// A reply that is not JSON still ends its request, and is handed over whole so that it can be seen.
    fn sort_broken<'a>(&self, text: Cow<'a, str>, cause: &serde_json::Error) -> Sorted<'a> {
        let Some(id) = self.owner_of(&text) else { return Sorted::Noise(text) };
        let reply = match cause.is_data() {
            true => Err(self.fault(&format!("sent a malformed reply: {cause}."))),
            false => Ok(text.into_owned()),
        };
        self.calls.settle(id, reply);
        Sorted::Reply(id)
    }

    /// The request that a message answers, judged by its two ends alone.
    pub fn owner_of(&self, text: &str) -> Option<u64> {
        fn pattern(source: &str) -> Regex {
            let source = source.replace("ID", r#""id" : "?([0-9]+)"?"#).replace("RPC", r#""jsonrpc" : "2\.0""#);
            Regex::new(&source.replace(' ', r"\s*")).expect("the pattern is fixed and valid")
        }
        static LEADING: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"^ \{ (?:RPC , )?ID , (?:RPC , )?"(?:result|error)""#));
        static TRAILING: LazyLock<Regex> = LazyLock::new(|| pattern(r"ID (?:, RPC )?\} $"));
        static REPLY: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^ \{ (?:RPC , )?"(?:result|error)" : \{"#));

        let head = &text[..text.floor_char_boundary(EDGE_BYTES)];
        let tail = &text[text.ceil_char_boundary(text.len().saturating_sub(EDGE_BYTES))..];
        match LEADING.captures(head) {
            Some(found) => our_id(&found[1]),
            None if !REPLY.is_match(head) => None,
            None => TRAILING.captures(tail).map_or_else(|| self.calls.only(), |found| our_id(&found[1])),
        }
    }

    /// The error for a JSON-RPC error object.
    pub fn refusal(&self, error: &str) -> Error {
        let fields: Value = serde_json::from_str(error).unwrap_or_default();
        let mut words = fields["message"].as_str().unwrap_or(error).to_owned();
        if !fields["data"].is_null() {
            words += &format!(" {}", fields["data"]);
        }
        let code = if fields["code"] == -32601 { ErrorCode::NotFound } else { ErrorCode::Tool };
        Error { code, ..self.fault(&format!("answered with an error: {words}")) }
    }

    pub fn too_large(&self) -> Error {
        let words = format!("sent a result past the limit of {} MiB. Ask for less at a time.", MESSAGE_BYTES >> 20);
        Error { code: ErrorCode::Limit, ..self.fault(&words) }
    }

    /// `deed` continues "The server NAME".
    pub fn fault(&self, deed: &str) -> Error {
        Error::new(ErrorCode::Tool, format!("The server \"{}\" {}", self.server, self.log.clean(deed)))
    }

    pub fn unavailable(&self, deed: &str) -> Error {
        Error { code: ErrorCode::Unavailable, ..self.fault(deed) }
    }
}

/// Keeps a large message's own buffer.
fn cut(text: Cow<'_, str>, range: Range<usize>) -> String {
    match text {
        Cow::Borrowed(text) => text[range].to_owned(),
        Cow::Owned(mut text) => {
            text.truncate(range.end);
            text.drain(..range.start);
            text
        }
    }
}

/// Bytes that are not UTF-8 become U+FFFD.
pub(crate) fn decode(bytes: Cow<'_, [u8]>) -> Cow<'_, str> {
    match bytes {
        Cow::Borrowed(bytes) => str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed),
        Cow::Owned(bytes) => {
            String::from_utf8(bytes).unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into_owned()).into()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn inbox() -> Inbox {
        Inbox::new("shop", &Log::default(), Roots::default())
    }

    /// The outcome of the first of two requests, once `line` has come.
    fn outcome(line: &str) -> Option<Result<String, ErrorCode>> {
        let inbox = inbox();
        let (id, mut reply) = inbox.calls.open(None).unwrap();
        let _other = inbox.calls.open(None).unwrap();
        inbox.sort(line.replace("ID", &id.to_string()).into());
        reply.try_recv().ok().map(|reply| reply.map_err(|error| error.code))
    }

    #[test]
    fn a_result_keeps_its_exact_text() {
        let result = r#"{"z": 123456789012345678901234567890, "a": "\ud83d", "n": 1.10}"#;
        assert_eq!(outcome(&format!(r#"{{"result": {result}, "jsonrpc":"2.0","id":ID}}"#)), Some(Ok(result.into())));
        assert_eq!(outcome(r#"{"jsonrpc":"2.0","id":"ID","result":{}}"#), Some(Ok("{}".into())));
    }

    #[test]
    fn a_broken_reply_ends_its_own_request_only() {
        assert!(matches!(outcome(r#"{"jsonrpc": "2.0", "id": ID, "result": {"n": NaN}}"#), Some(Ok(_))));
        assert!(matches!(outcome(r#"{"result":{"n":NaN},"jsonrpc":"2.0","id":ID}"#), Some(Ok(_))));
        assert_eq!(outcome(r#"{"jsonrpc":"2.0","id":ID}"#), Some(Err(ErrorCode::Tool)));
        assert_eq!(outcome(r#"{"result":{"row":{"id":ID}"#.replace("ID}", "ID, ").as_str()), None);
        assert_eq!(outcome(r#"{"jsonrpc":"2.0","id":ID,"method":"ping"}"#), None);
    }

    #[test]
    fn mangled_messages_never_panic() {
        let mut random = fastrand::Rng::with_seed(6);
        let sample = r#"{"jsonrpc":"2.0","id":1000000,"result":{"content":[{"text":"한🧾\n"}]}}"#.repeat(12);
        for _ in 0..2000 {
            let mut bytes = sample.as_bytes()[..random.usize(..sample.len())].to_vec();
            bytes.retain(|_| random.u8(..) > 2);
            let inbox = inbox();
            let _waiting = inbox.calls.open(None);
            inbox.sort(decode(bytes.into()));
        }
    }
}
