//! The text of a file as people save it: plain text, JSON, HTML, e-mail or PDF.

mod html;
mod json;
mod mail;
pub mod pdf;

use std::fmt::Display;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use readback_types::{Error, ErrorCode, Result};

use crate::blocking;
use pdf::PdfReader;

pub const MAX_FILE_BYTES: u64 = 128 << 20;
/// Two spaces, so that neighbouring cells never read as one number with a space in it.
const BETWEEN_CELLS: &str = "  ";

#[derive(Clone)]
pub struct FileReader {
    pdf: PdfReader,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Plain,
    Json,
    Html,
    Mail,
    Pdf,
    Image,
    Office,
}

impl Format {
    pub fn of(name: &str, bytes: &[u8]) -> Self {
        match extension(name).as_str() {
            _ if bytes.starts_with(b"%PDF-") => Self::Pdf,
            "pdf" => Self::Pdf,
            "json" => Self::Json,
            "html" | "htm" | "xhtml" => Self::Html,
            "eml" | "mht" | "mhtml" => Self::Mail,
            "png" | "jpg" | "jpeg" | "gif" | "webp" | "heic" | "tif" | "tiff" | "bmp" => Self::Image,
            "doc" | "docx" | "xls" | "xlsx" | "ppt" | "pptx" | "odt" | "ods" | "rtf" | "pages" | "msg" => Self::Office,
            _ => Self::Plain,
        }
    }
}

impl FileReader {
    /// `worker_program` must call `serve` when its first argument is `WORKER_FLAG`.
    pub fn new(worker_program: PathBuf) -> Self {
        Self { pdf: PdfReader::new(worker_program) }
    }

    pub async fn read(&self, path: &Path) -> Result<String> {
        self.text(&path.display().to_string(), self.bytes(path).await?).await
    }

    pub async fn bytes(&self, path: &Path) -> Result<Vec<u8>> {
        let (path, shown) = (path.to_owned(), path.display().to_string());
        let open = move || {
            std::fs::File::open(path).map_err(|cause| read_error(&shown, cause)).and_then(|file| read_all(&shown, file))
        };
        blocking(open).await
    }

    /// The end of `name` tells the format. Plain text keeps its line ends, so that offsets match the file.
    pub async fn text(&self, name: &str, bytes: Vec<u8>) -> Result<String> {
        check_size(name, bytes.len() as u64)?;
        let owned_name = name.to_owned();
        match Format::of(name, &bytes) {
            Format::Plain => decode(name, &bytes),
            Format::Json => Ok(json::unescaped(decode(name, &bytes)?)),
            Format::Html => blocking(move || Ok(html::text(&decode(&owned_name, &bytes)?))).await,
            Format::Mail => mail::text(name, bytes, &self.pdf).await,
            Format::Pdf => self.pdf.text(name, bytes).await,
            Format::Image => Err(unreadable(name, "it is an image. Turn it into text with an OCR program first.")),
            Format::Office => Err(unreadable(
                name,
                format!(".{} files are not supported. Save it as PDF, HTML, .eml or plain text.", extension(name)),
            )),
        }
    }
}

/// Plain text: UTF-8, or UTF-16 with a byte order mark.
pub fn decode(name: &str, bytes: &[u8]) -> Result<String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') {
        let causes = "it holds binary data, or is UTF-16 with no byte order mark";
        return Err(unreadable(name, format!("{causes}. Save it as UTF-8 text.")));
    }
    if malformed {
        let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).unwrap_or(0) + 1;
        return Err(unreadable(name, format!("line {line} is not in the UTF-8 encoding. Save the file as UTF-8.")));
    }
    // Excel for Mac can still end lines with CR alone. Offsets stay the same.
    Ok(if text.contains('\n') { text.into_owned() } else { text.replace('\r', "\n") })
}

pub(crate) fn extension(name: &str) -> String {
    Path::new(name).extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

pub(crate) fn read_all(name: &str, file: std::fs::File) -> Result<Vec<u8>> {
    let size = file.metadata().map_err(|cause| read_error(name, cause))?.len();
    check_size(name, size)?;
    // A pipe states no size, so the limit also bounds the read.
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(|cause| read_error(name, cause))?;
    check_size(name, bytes.len() as u64)?;
    Ok(bytes)
}

fn check_size(name: &str, size: u64) -> Result<()> {
    if size <= MAX_FILE_BYTES {
        return Ok(());
    }
    let limit = MAX_FILE_BYTES >> 20;
    Err(Error::new(ErrorCode::Limit, format!("{name} is over the limit of {limit} MiB a file. Split it into parts.")))
}

pub(crate) fn read_error(name: &str, cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::NotFound => Error::not_found(format!("{name} does not exist. Check the path.")),
        io::ErrorKind::IsADirectory => unreadable(name, "it is a folder. Name a file in it."),
        _ => unreadable(name, format!("{cause}. Check the path and its permissions.")),
    }
}

pub(crate) fn unreadable(name: &str, cause: impl Display) -> Error {
    Error::new(ErrorCode::Unreadable, format!("Could not read {name}: {cause}"))
}

/// Drops the padding that page and table layout leave: spaces at line ends, and runs of blank lines.
fn without_padding(text: &str) -> String {
    let mut tidy = String::with_capacity(text.len());
    for line in text.lines().map(str::trim_end) {
        if !line.is_empty() || !(tidy.is_empty() || tidy.ends_with("\n\n")) {
            tidy.push_str(line);
            tidy.push('\n');
        }
    }
    tidy.truncate(tidy.trim_end().len());
    tidy
}

#[cfg(test)]
mod tests;
