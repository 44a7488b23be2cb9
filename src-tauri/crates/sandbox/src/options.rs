//! The `// @options: {...}` line that may lead a script.

use std::time::Duration;

use readback_types::ErrorCode;
use serde::Deserialize;

use crate::ScriptError;

const EXAMPLE: &str = r#"// @options: {"max_output_tokens": 2000, "timeout_ms": 60000}"#;

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Options {
    max_output_tokens: Option<usize>,
    timeout_ms: Option<std::num::NonZeroU32>,
}

impl Options {
    pub fn of(code: &str) -> Result<Self, ScriptError> {
        let refuse = |line, message| ScriptError { code: ErrorCode::Invalid, message, line: Some(line) };
        let mut written = code.lines().zip(1..).filter_map(|(text, line)| {
            Some((text.trim_start().strip_prefix("//")?.trim_start().strip_prefix("@options:")?, line))
        });
        let first = written.next();
        if let Some((_, line)) = first.into_iter().chain(written).find(|&(_, line)| line > 1) {
            return Err(refuse(line, "The // @options: line must be the first line of the script.".into()));
        }
        let Some((json, line)) = first else { return Ok(Self::default()) };
        serde_json::from_str(json).map_err(|cause| {
            let cause = cause.to_string();
            let cause = cause.split(" at line ").next().unwrap_or_default();
            refuse(line, format!("The @options line is not valid: {cause}. Write it as {EXAMPLE}"))
        })
    }

    pub fn max_output_tokens(&self) -> usize {
        self.max_output_tokens.unwrap_or(10_000)
    }

    pub fn timeout(&self) -> Option<Duration> {
        self.timeout_ms.map(|ms| Duration::from_millis(ms.get().into()))
    }
}
