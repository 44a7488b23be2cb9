//! Any ordinary file as one `Document`: its text in reading order, its layout, and what could not be read.

mod builder;
mod csv;
mod enclosed;
mod file;
mod flow;
mod format;
mod html;
mod json;
mod known;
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
use std::sync::Arc;

pub use readback_ocr::{Engines, Tesseract, Weights};
use readback_types::{Document, Error, ErrorCode, FileId, Image, Page, Result, Source};

pub use file::{File, MAX_FILE_BYTES, read_error, unreadable};
pub use format::{Format, is_binary_text};
pub use known::Recall;
use ocr::Ocr;
pub use plain::{decode, layout_of};
pub use sheets::{Sheet, is_sheet_name};
pub use worker::{FindEngines, WORKER_FLAG, serve};
use worker::{NEEDS_OCR, NO_WORKER, Workers};

#[derive(Clone)]
pub struct FileReader {
    workers: Workers,
    recall: Option<Recall>,
}

impl FileReader {
    /// `worker_program` must call `serve` when its first argument is `WORKER_FLAG`.
    pub fn new(worker_program: PathBuf, find_engines: FindEngines) -> Self {
        Self { workers: Workers::new(worker_program, find_engines), recall: None }
    }

    /// `code` identifies the parsers. A document that others made is not recalled.
    pub fn built_from(mut self, code: &'static str) -> Self {
        self.workers.code = code;
        self
    }

    /// The same reader, asking `recall` for a file's document before it parses the file.
    pub fn recalling(&self, recall: Option<Recall>) -> Self {
        Self { workers: self.workers.clone(), recall }
    }

    /// The file's document, with the bytes that it is known by.
    pub async fn source(&self, file: File) -> Result<Source> {
        let (document, terms) = match self.known(&file).await {
            Some(document) => (document, None),
            None => self.parse(&file).await?,
        };
        blocking(move || Ok(Source::read_from(file.name, file.bytes, document, terms))).await
    }

    pub async fn read(&self, file: &File) -> Result<Document> {
        Ok(self.parse(file).await?.0)
    }

    async fn known(&self, file: &File) -> Option<Document> {
        let recall = self.recall.as_ref().filter(|_| Format::of(file).needs_worker())?;
        let bytes = file.bytes.clone();
        let (terms, document) = recall(blocking(move || Ok(FileId::of(&*bytes))).await.ok()?).await?;
        known::still_hold(&terms, file, &self.workers).await.then(|| Arc::unwrap_or_clone(document))
    }

    /// A format that needs no worker is parsed as fast as it would be recalled, and has no terms.
    async fn parse(&self, file: &File) -> Result<(Document, Option<String>)> {
        if Format::of(file).needs_worker() {
            return self.workers.read(file).await;
        }
        let file = file.clone();
        blocking(move || Ok((format::convert(&file, &Ocr::none())?, None))).await
    }

    /// Those of `files` that would now be read further. Each comes with its error, or the causes of its gaps.
    pub async fn worth_another_try<T>(&self, files: Vec<(T, &str)>) -> Vec<T> {
        let wants_ocr = files.iter().any(|(_, cause)| cause.contains(NEEDS_OCR));
        let has_ocr = wants_ocr && (self.workers.find_engines)().await.is_ok();
        let has_passed = |cause: &str| cause.contains(NO_WORKER) || has_ocr && cause.contains(NEEDS_OCR);
        files.into_iter().filter(|(_, cause)| has_passed(cause)).map(|(file, _)| file).collect()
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

    /// Ends the workers that wait for another file.
    pub async fn shutdown(&self) {
        self.workers.end_resting().await;
    }
}

/// Runs blocking work on a file off the async threads.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let failed = |cause| Err(Error::new(ErrorCode::Unreadable, format!("The file could not be handled: {cause}.")));
    tokio::task::spawn_blocking(work).await.unwrap_or_else(failed)
}

#[cfg(test)]
mod tests;
