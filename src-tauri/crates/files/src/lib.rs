//! A file's text, and the workspace tools.

mod text;
mod workspace;

pub use text::pdf::{WORKER_FLAG, serve};
pub use text::{FileReader, MAX_FILE_BYTES, decode};
pub use workspace::{ToolOutput, Workspace};

/// Runs blocking work off the async threads.
async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> readback_types::Result<T> + Send + 'static,
) -> readback_types::Result<T> {
    use readback_types::{Error, ErrorCode};

    let failed = |cause| Err(Error::new(ErrorCode::Unreadable, format!("The file could not be handled: {cause}.")));
    tokio::task::spawn_blocking(work).await.unwrap_or_else(failed)
}
