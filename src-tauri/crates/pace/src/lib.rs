//! The one policy for retries and for calls in flight.

pub mod http;
pub mod proxy;
mod retry;
mod window;

pub use retry::{LONGEST_WAIT, Retry, retry};
pub use window::{Permit, Ticket, Window};
