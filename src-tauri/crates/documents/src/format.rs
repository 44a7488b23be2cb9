//! Tells a file's format, and hands it to the module that reads it.

use readback_types::{Document, Result};

use crate::ocr::Ocr;
use crate::{File, decode, html, json, mail, pdf, picture, unreadable};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Plain,
    Json,
    Html,
    Mail,
    Pdf,
    Image,
    Office,
}

impl Format {
    pub fn of(file: &File) -> Self {
        match file.extension().as_str() {
            _ if file.bytes.starts_with(b"%PDF-") => Self::Pdf,
            _ if picture::is_picture(&file.bytes) => Self::Image,
            "pdf" => Self::Pdf,
            "json" => Self::Json,
            "html" | "htm" | "xhtml" => Self::Html,
            "eml" | "mht" | "mhtml" => Self::Mail,
            "png" | "jpg" | "jpeg" | "gif" | "webp" | "heic" | "tif" | "tiff" | "bmp" => Self::Image,
            "doc" | "docx" | "xls" | "xlsx" | "ppt" | "pptx" | "odt" | "ods" | "rtf" | "pages" | "msg" => Self::Office,
            _ => Self::Plain,
        }
    }

    /// Programs parse and edit such a file as text, so the workspace's `read` gives it as it is written.
    pub fn is_data(self) -> bool {
        matches!(self, Self::Plain | Self::Json)
    }

    /// Its parser can panic, run away or unpack without bound.
    pub(crate) fn needs_worker(self) -> bool {
        matches!(self, Self::Mail | Self::Pdf | Self::Image | Self::Office)
    }
}

/// Reads a file on this thread, with no caps on time or memory.
pub(crate) fn convert(file: &File, ocr: &Ocr) -> Result<Document> {
    let File { name, bytes } = file;
    let text = match Format::of(file) {
        Format::Plain => decode(name, bytes)?,
        Format::Json => json::unescaped(decode(name, bytes)?),
        Format::Html => html::text(&decode(name, bytes)?),
        Format::Mail => mail::text(name, bytes.to_vec())?,
        Format::Pdf => return pdf::read(file, ocr),
        Format::Image => return picture::read(file, ocr),
        Format::Office => {
            let advice = "Save it as PDF, HTML, .eml or plain text.";
            return Err(unreadable(name, format!(".{} files are not supported. {advice}", file.extension())));
        }
    };
    Ok(text.into())
}

pub(crate) fn attachment(file: &File, path: &[usize]) -> Result<File> {
    if path.is_empty() { Ok(file.clone()) } else { Err(unreadable(&file.name, "its attachments cannot be shown yet.")) }
}
