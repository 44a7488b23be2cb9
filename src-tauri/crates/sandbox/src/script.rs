//! A script to run, and how it ended.

use readback_types::{Error, ErrorCode, OutputItem};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::Clock;

#[derive(Clone, Debug)]
pub struct Script {
    /// The body of an async function, perhaps led by an options line.
    pub code: String,
    /// The script's `inputs`. `null` stands for `{}`.
    pub inputs: Value,
    /// Seeds `Math.random`.
    pub seed: u64,
    pub clock: Clock,
}

#[derive(Debug)]
pub struct Outcome {
    /// What the script returned, unless that was `undefined`. It is not repeated in `output`.
    pub value: Option<Box<RawValue>>,
    /// Kept however the script ended.
    pub output: Vec<OutputItem>,
    pub error: Option<ScriptError>,
    /// Keys with their JSON, or `None` where deleted. Empty if the script failed.
    pub store_writes: Vec<(String, Option<String>)>,
    pub max_output_tokens: usize,
}

/// The saved script that a key belongs to, if `runScript` called one, and the key as that script wrote it.
pub fn split_store_key(key: &str) -> (Option<&str>, &str) {
    key.strip_prefix('\0').and_then(|rest| rest.split_once('\0')).map_or((None, key), |(name, key)| (Some(name), key))
}

#[derive(Clone, Debug, PartialEq)]
pub struct ScriptError {
    pub code: ErrorCode,
    pub message: String,
    pub line: Option<u32>,
}

impl From<Error> for ScriptError {
    fn from(Error { code, message, .. }: Error) -> Self {
        Self { code, message, line: None }
    }
}
