//! The states of runs and calls, and what a script prints.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Image;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum RunKind {
    Script,
    /// One tool call with no script around it.
    Direct,
    /// A reader over files.
    Batch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum RunStatus {
    Running,
    Ok,
    Failed,
    Cancelled,
    /// Its process ended first.
    Interrupted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum CallStatus {
    /// Waiting for a person.
    Waiting,
    Running,
    Ok,
    /// It failed, or the tool answered with `isError`.
    Error,
    Denied,
    /// The run ended first. The call may have taken effect.
    Cancelled,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum OutputItem {
    /// From `text()`.
    Text {
        text: String,
    },
    /// One `console` call.
    Console {
        text: String,
    },
    Image(Image),
}
