//! The one policy for retries and for calls in flight.

pub mod http;
mod retry;
mod window;

pub use retry::{Retry, retry};
pub use window::{Permit, Ticket, Window};
