//! Any ordinary file as one `Document`: its text in reading order, its layout, and what could not be read.

mod builder;
mod csv;
mod enclosed;
mod file;
mod flow;
mod format;
mod html;
mod json;
mod mail;
mod ocr;
mod office;
mod page;
mod paint;
mod pdf;
mod picture;
mod plain;
mod sheets;
mod table;
mod worker;
mod xml;

use std::path::PathBuf;

pub use readback_ocr::{Engines, Tesseract, Weights};
use readback_types::{Document, Error, ErrorCode, Image, Page, Result, Source};

pub use file::{File, MAX_FILE_BYTES, read_error, unreadable};
pub use format::{Format, is_binary_text};
use ocr::Ocr;
pub use plain::{decode, layout_of};
pub use sheets::{Sheet, is_sheet_name};
use worker::Workers;
pub use worker::{FindEngines, WORKER_FLAG, serve};

#[derive(Clone)]
pub struct FileReader {
    workers: Workers,
}

impl FileReader {
    /// `worker_program` must call `serve` when its first argument is `WORKER_FLAG`.
    pub fn new(worker_program: PathBuf, find_engines: FindEngines) -> Self {
        Self { workers: Workers::new(worker_program, find_engines) }
    }

    /// The file's document, with the bytes that it is known by.
    pub async fn source(&self, file: File) -> Result<Source> {
        let document = self.read(&file).await?;
        blocking(move || Ok(Source::read_from(file.name, file.bytes, document))).await
    }

    pub async fn read(&self, file: &File) -> Result<Document> {
        if Format::of(file).needs_worker() {
            return self.workers.read(file).await;
        }
        let file = file.clone();
        blocking(move || format::convert(&file, &Ocr::none())).await
    }

    /// The rows of a CSV file or a workbook.
    pub async fn sheets(&self, file: File) -> Result<Vec<Sheet>> {
        if Format::of(&file).needs_worker() {
            return self.workers.sheets(&file).await;
        }
        blocking(move || sheets::read(&file)).await
    }

    /// A page of the file's document as it is shown, `width` pixels wide. A photo is never enlarged.
    pub async fn picture(&self, file: &File, page: &Page, width: u32) -> Result<Image> {
        self.workers.picture(file, page, width).await
    }
}

/// Runs blocking work on a file off the async threads.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let failed = |cause| Err(Error::new(ErrorCode::Unreadable, format!("The file could not be handled: {cause}.")));
    tokio::task::spawn_blocking(work).await.unwrap_or_else(failed)
}

#[cfg(test)]
mod tests;
