//! Readers that run elsewhere: System One classifiers, Clairic, and any chat model.

pub mod again;
pub mod chat;
pub mod clairic;
mod route;
pub mod second_opinion;
pub mod system_one;
mod windows;

use parking_lot::Mutex;
use readback_pace::Ticket;
use readback_types::{Endpoint, Error, ErrorCode, Usage};

/// One call to a hosted reader, which may take several requests.
pub struct Call<'a> {
    endpoint: &'a Endpoint,
    ticket: &'a Ticket,
    /// What the requests have used so far, those with malformed answers included.
    usage: Mutex<Option<Usage>>,
}

impl<'a> Call<'a> {
    pub fn new(endpoint: &'a Endpoint, ticket: &'a Ticket) -> Self {
        Self { endpoint, ticket, usage: Mutex::new(None) }
    }

    pub fn usage(&self) -> Option<Usage> {
        *self.usage.lock()
    }

    fn bill(&self, usage: Option<Usage>) {
        if let Some(usage) = usage {
            *self.usage.lock().get_or_insert(Usage::FREE) += usage;
        }
    }

    fn malformed(&self, what: impl std::fmt::Display) -> Error {
        let model = self.endpoint.model.reference();
        Error::new(
            ErrorCode::Model,
            format!("{model} gave an answer that cannot be used: {what}. Try again, or choose another reader."),
        )
    }

    /// The most text for one request: 100 KiB, or less if the model's context or `reserved` bytes of questions say so.
    fn capacity(&self, reserved: usize, bytes_per_token: usize) -> usize {
        let context = self.endpoint.model.context_window.map_or(usize::MAX, |tokens| tokens as usize * bytes_per_token);
        context.min(windows::LARGEST).saturating_sub(reserved).max(windows::SMALLEST)
    }
}
