//! A file that was parsed before, and need not be again.

use std::pin::Pin;
use std::sync::Arc;

use readback_ocr::Engines;
use readback_types::{Document, FileId};

use crate::File;
use crate::worker::Workers;

/// Gives a file's latest document, with the terms on which it was made.
pub type Recall =
    Arc<dyn Fn(FileId) -> Pin<Box<dyn Future<Output = Option<(String, Arc<Document>)>> + Send>> + Send + Sync>;

/// All but its bytes that a file's document depends on. `engines` are those that read its scans, if it has any.
pub(crate) fn terms(code: &str, file: &File, engines: Option<&Engines>) -> String {
    let engines = engines.map(Engines::identity).unwrap_or_default();
    format!("{code} {:?} {engines}", file.extension())
}

/// Whether the file would be read on these terms now.
pub(crate) async fn still_hold(earlier: &str, file: &File, workers: &Workers) -> bool {
    let Workers { code, find_engines, .. } = workers;
    match earlier.strip_prefix(&terms(code, file, None)) {
        None => false,
        Some("") => true,
        Some(_) => find_engines().await.is_ok_and(|engines| terms(code, file, Some(&engines)) == earlier),
    }
}
