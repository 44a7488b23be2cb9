//! The one error type: a code for programs, and a sentence that names the cause and the next step.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    /// The caller's arguments are wrong.
    Invalid,
    NotFound,
    /// Not possible in the present state.
    Conflict,
    /// Input past a stated limit.
    Limit,
    /// A settings file, key or secret is missing or broken.
    Settings,
    /// The record or another file of ours could not be read or written.
    Storage,
    /// A user's file holds no text that we can read.
    Unreadable,
    /// A rule or a person said no.
    Denied,
    Cancelled,
    Timeout,
    /// A service or server cannot be reached just now.
    Unavailable,
    RateLimited,
    QuotaSpent,
    /// A service refused our key.
    Unauthorized,
    SignInRequired,
    /// The request is too long for the model.
    Overflow,
    /// A model or its service failed for good.
    Model,
    /// A tool or its server failed.
    Tool,
    Script,
    /// Readback itself ended first, as in a crash.
    Interrupted,
    /// A fault in Readback.
    Internal,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS, thiserror::Error)]
#[error("{message}")]
#[ts(rename = "ApiError")]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
    /// How long the service asked us to wait.
    #[serde(skip)]
    pub retry_after: Option<Duration>,
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), retry_after: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Invalid, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::NotFound, message)
    }

    pub fn cancelled() -> Self {
        Self::new(ErrorCode::Cancelled, "Stopped.")
    }

    /// For work that panicked. A front end keeps quiet about what was cancelled, so this must not pass for that.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        Self::new(ErrorCode::Internal, format!("Readback met a fault of its own: {cause}. Please report it."))
    }

    /// Leads the message with what was being attempted.
    pub fn during(mut self, attempt: impl std::fmt::Display) -> Self {
        self.message = format!("{attempt}: {}", self.message);
        self
    }

    /// Whether the same request may succeed a little later.
    pub fn is_transient(&self) -> bool {
        matches!(self.code, ErrorCode::Timeout | ErrorCode::Unavailable | ErrorCode::RateLimited)
    }
}
