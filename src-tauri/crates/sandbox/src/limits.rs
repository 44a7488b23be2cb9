//! What one script may use.

use std::time::Duration;

pub(crate) const MIB: usize = 1 << 20;
pub(crate) const HEAP_BYTES: usize = 256 * MIB;
/// Granted on top for each call that is open at once: what the engine needs just to wait for it.
pub(crate) const HEAP_BYTES_PER_OPEN_CALL: usize = 2048;
/// Keys and JSON that one run may store.
pub const STORE_BYTES: usize = 64 * MIB;
pub(crate) const OUTPUT_CHARS: usize = 16 * MIB;
pub(crate) const OUTPUT_ITEMS: usize = 100_000;
/// Past either of these, the script is paused until some of its calls have ended.
pub(crate) const OPEN_CALLS: usize = 120_000;
pub(crate) const OPEN_CALL_BYTES: usize = 256 * MIB;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Time spent computing, for a script with no `timeout_ms`. Waiting for calls does not count.
    pub computing: Duration,
    pub calls: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { computing: Duration::from_secs(30), calls: 1_000_000 }
    }
}
