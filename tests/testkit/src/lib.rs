//! Throw-away homes and stand-in servers for the product and window tests.

mod home;
mod keychain;
mod manual;
mod orders;
mod output;
pub mod pdf;
pub mod providers;
mod services;
#[cfg(unix)]
mod terminal;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use home::{Home, user_variables};
pub use keychain::Keychain;
pub use manual::example;
pub use orders::Orders;
pub use output::Output;
pub use services::Services;
#[cfg(unix)]
pub use terminal::Terminal;

/// How long anything may take on a busy machine.
const PATIENCE: Duration = Duration::from_secs(60);

/// A path under `tests/`.
pub fn tests_path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(relative)
}

/// Tries until `attempt` gives something, and fails the test if it never does.
#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match attempt() {
            Some(value) => return value,
            None => assert!(Instant::now() < deadline, "waited in vain for {what}"),
        }
        std::thread::sleep(Duration::from_millis(25));
    }
}
