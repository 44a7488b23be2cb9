//! What a script can ask of the program that runs it.

use std::sync::Arc;

use futures::future::BoxFuture;
use readback_types::{Image, ModelRef, Result, SourceId};
use serde_json::Value;
use serde_json::value::RawValue;

/// Answers a script's calls.
pub trait Host: Send + Sync + 'static {
    /// Invoked in script order. The sandbox drives the futures, and drops the unfinished ones when the run ends.
    /// An `Err` rejects the script's promise with an `Error` that has the message and the call's `line`.
    fn call(self: Arc<Self>, request: Request, line: Option<u32>) -> BoxFuture<'static, Result<Reply>>;

    /// Whether a call is waiting for a person just now. That time does not count toward `timeout_ms`.
    fn awaits_person(&self) -> bool {
        false
    }

    /// The script has read a new `time`, `count` times in a row. It is told before any call that the time may have shaped.
    fn clock_was_read(&self, _time: i64, _count: u32) {}

    /// In a replay: the script can go no further until another call ends. A host that ends one call each time decides
    /// the order in which the script sees its answers.
    fn script_is_idle(&self) {}
}

#[derive(Debug)]
pub enum Request {
    /// `name` is as the script wrote it, with dots for nested access. `arguments` is an object.
    Tool {
        name: String,
        arguments: Box<RawValue>,
    },
    /// `options` is an object.
    Extract {
        input: Input,
        fields: Value,
        options: Value,
    },
    /// `model` is `None` for the global `classify()`. With `state_is_json`, a text `state` is an object's JSON.
    Classify {
        model: Option<ModelRef>,
        state: Input,
        state_is_json: bool,
        questions: Value,
        images: Vec<Image>,
        fresh: bool,
    },
    ReadSource {
        source: String,
    },
    /// A value that an earlier run stored. The script is blocked until the answer comes.
    Load {
        key: String,
    },
    /// `api`, `searchTools`, `describeTool`, `describeNamespace`, `ALL_TOOLS`, `toolNames`, one of the `models` look-ups,
    /// `readSkill`, `readScript`, `openFields`, or `runScript`, which is answered with the saved code.
    Lookup {
        function: String,
        arguments: Vec<Value>,
    },
}

/// What a reader is to read.
#[derive(Debug, PartialEq)]
pub enum Input {
    Text(String),
    /// The script passed a tool result or a source reference.
    Source(SourceId),
    /// The script passed a block that holds a file.
    File {
        base64: String,
        uri: Option<String>,
        mime_type: Option<String>,
    },
}

#[derive(Clone, Debug)]
pub enum Reply {
    Undefined,
    Json(Arc<String>),
    Text(Arc<String>),
    /// A `CallToolResult` as it came.
    ToolResult {
        json: Arc<String>,
        source: SourceId,
    },
    /// Stands for `{content: [{type: "text", text}]}`, and saves a parse.
    ToolText {
        text: Arc<String>,
        source: SourceId,
    },
}
