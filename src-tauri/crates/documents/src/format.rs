//! Tells a file's format, and hands it to the module that reads it.

use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use readback_types::{Document, Result};

use crate::builder::Builder;
use crate::enclosed::Parts;
use crate::ocr::Ocr;
use crate::plain::decode_markup;
use crate::{File, csv, decode, html, json, layout_of, mail, office, pdf, picture, unreadable, xml};

/// How much of a file's start tells its format.
const HEAD_BYTES: usize = 16 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    /// Markdown and code too.
    Plain,
    Json,
    Csv,
    Xml,
    Html,
    Mail,
    Pdf,
    Image,
    /// Word, Excel, PowerPoint, OpenDocument, RTF, and Outlook's messages.
    Office,
}

impl Format {
    /// By its bytes where they tell, and else by its name.
    pub fn of(file: &File) -> Self {
        Self::by_signature(&file.bytes).unwrap_or_else(|| {
            let head = encoding_rs::UTF_8.decode(&file.bytes[..file.bytes.len().min(HEAD_BYTES)]).0;
            let extension = file.extension();
            match (Self::by_content(&head, &extension), Self::by_extension(&extension)) {
                // Many programs export a table of text under Excel's name.
                (None, _) if extension == "xls" && !is_binary_text(&head) && head.contains(['\t', ';', ',']) => {
                    Self::Csv
                }
                (by_content, by_name) => by_content.or(by_name).unwrap_or(Self::Plain),
            }
        })
    }

    /// The format of a tool's text, given the name of the file that it may be. It is plain unless that is sure, since
    /// the tool may have converted the file.
    pub fn of_text(text: &str, name_hint: Option<&str>) -> Self {
        let extension = name_hint.map_or("txt".into(), extension);
        let head = text[..text.floor_char_boundary(HEAD_BYTES)].trim_start_matches('\u{feff}');
        match (Self::by_content(head, &extension), Self::by_extension(&extension)) {
            _ if head.starts_with(office::RTF) => Self::Office,
            (Some(format), _) | (None, Some(format @ (Self::Json | Self::Csv | Self::Xml))) => format,
            (None, Some(Self::Html)) if head.trim_start().starts_with('<') || head.contains("</") => Self::Html,
            (None, Some(Self::Mail)) if mail::has_headers(head) => Self::Mail,
            _ if json::has_escapes(text) => Self::Json,
            _ => Self::Plain,
        }
    }

    /// Whether a file of this name is text that reads otherwise than it is written.
    pub fn is_markup_name(name: &str) -> bool {
        let extension = extension(name);
        extension == "rtf"
            || matches!(
                Self::by_extension(&extension),
                Some(Self::Json | Self::Csv | Self::Xml | Self::Html | Self::Mail)
            )
    }

    pub(crate) fn usual_extension(self) -> &'static str {
        match self {
            Self::Plain => "md",
            Self::Json => "json",
            Self::Csv => "csv",
            Self::Xml => "xml",
            Self::Html => "html",
            Self::Mail => "eml",
            Self::Pdf => "pdf",
            Self::Image => "png",
            Self::Office => "rtf",
        }
    }

    /// Programs parse and edit such a file as text, so the workspace's `read` gives it as it is written.
    pub fn is_data(self) -> bool {
        matches!(self, Self::Plain | Self::Json | Self::Csv | Self::Xml)
    }

    /// Its parser can panic, run away or unpack without bound.
    pub(crate) fn needs_worker(self) -> bool {
        !matches!(self, Self::Plain | Self::Json | Self::Csv)
    }

    fn by_signature(bytes: &[u8]) -> Option<Self> {
        match bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start() {
            start if start.starts_with(b"%PDF-") => Some(Self::Pdf),
            _ if office::has_signature(bytes) => Some(Self::Office),
            _ => picture::is_picture(bytes).then_some(Self::Image),
        }
    }

    pub(crate) fn by_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "pdf" => Self::Pdf,
            "json" | "jsonl" | "ndjson" => Self::Json,
            "csv" | "tsv" => Self::Csv,
            "xml" => Self::Xml,
            "html" | "htm" | "xhtml" => Self::Html,
            "eml" | "mht" | "mhtml" => Self::Mail,
            "png" | "jpg" | "jpeg" | "gif" | "webp" | "heic" | "tif" | "tiff" | "bmp" => Self::Image,
            "msg" | "pages" | "numbers" => Self::Office,
            _ => return anydoc::Format::from_extension(extension).map(|_| Self::Office),
        })
    }

    /// What the start of a text shows it to be. Markdown, code and templates stay text whatever they hold.
    fn by_content(head: &str, extension: &str) -> Option<Self> {
        let is_nameless = matches!(extension, "bin" | "dat" | "tmp") || extension.chars().all(|c| c.is_ascii_digit());
        let named = Self::by_extension(extension);
        if !is_nameless && extension != "txt" && named.is_none() {
            return None;
        }
        let start = head.trim_start();
        let is_free = is_nameless || named == Some(Self::Office);
        match start.as_bytes() {
            _ if html::is_page(start, is_free) => Some(Self::Html),
            _ if mail::is_message(start) => Some(Self::Mail),
            _ if !is_free => None,
            [b'<', b'?', b'x', b'm', b'l', ..] => Some(Self::Xml),
            [b'{' | b'[', ..] if is_nameless && start[1..].trim_start().starts_with(['"', '{', '[']) => {
                Some(Self::Json)
            }
            _ => (is_nameless && csv::is_table(start)).then_some(Self::Csv),
        }
    }
}

pub(crate) fn extension(name: &str) -> String {
    Path::new(name).extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// Whether its first bytes alone tell its format.
pub(crate) fn has_signature(bytes: &[u8]) -> bool {
    Format::by_signature(bytes).is_some()
}

/// Whether this is a binary file that was decoded as text, or is mostly such a file in base64.
pub fn is_binary_text(text: &str) -> bool {
    let head = &text[..text.floor_char_boundary(HEAD_BYTES)];
    let is_junk = |c: &char| {
        *c == char::REPLACEMENT_CHARACTER || c.is_control() && !c.is_whitespace() && !"\x07\x08\x1b".contains(*c)
    };
    let junk = head.chars().filter(is_junk).count();
    let is_signed = Format::by_signature(head.as_bytes()).is_some_and(|format| format == Format::Pdf || junk > 0);
    is_signed || junk >= 4 && junk * 8 > head.chars().count() || is_mostly_base64_file(text)
}

fn is_mostly_base64_file(text: &str) -> bool {
    let is_outside = |byte: &u8| !byte.is_ascii_alphanumeric() && !b"+/-_\r\n\\".contains(byte);
    let (before, after) = text.as_bytes().split_at(text.len() / 2);
    let start = before.iter().rposition(is_outside).map_or(0, |at| at + 1);
    let run = &text.as_bytes()[start..before.len() + after.iter().position(is_outside).unwrap_or(after.len())];
    let opens_a_file = |line: &[u8]| {
        let standard = line.iter().take(48).map(|&byte| match byte {
            b'-' => b'+',
            b'_' => b'/',
            _ => byte,
        });
        BASE64_STANDARD.decode(Vec::from_iter(standard)).is_ok_and(|bytes| has_signature(&bytes))
    };
    run.len() >= 64
        && run.len() * 2 > text.len()
        && run.split(|&byte| byte == b'\n').take(3).any(opens_a_file)
        && !text.trim_start().starts_with('<')
        && !mail::has_headers(text)
}

/// Reads a file on this thread, with no caps on time or memory.
pub(crate) fn convert(file: &File, ocr: &Ocr) -> Result<Document> {
    convert_at(file, ocr, 0)
}

/// `depth` counts the files that this one lies within.
pub(crate) fn convert_at(file: &File, ocr: &Ocr, depth: usize) -> Result<Document> {
    let File { name, bytes } = file;
    let as_written = |text: String| Document { layout: layout_of(&text), text: Arc::new(text), gaps: Vec::new() };
    match Format::of(file) {
        Format::Plain => decode(name, bytes).map(as_written),
        Format::Json => Ok(json::unescaped(decode(name, bytes)?).into()),
        Format::Csv => Ok(csv::read(&decode(name, bytes)?).finish()),
        Format::Xml => decode_markup(name, bytes, None)
            .map(|text| xml::read(&text).map_or_else(|| as_written(text), Builder::finish)),
        Format::Pdf => pdf::read(file, ocr),
        Format::Image => picture::read(file, ocr),
        Format::Html | Format::Mail | Format::Office => Ok(parts(file)?.read(ocr, depth)),
    }
}

fn parts(file: &File) -> Result<Parts> {
    let File { name, bytes } = file;
    let mut parts = match Format::of(file) {
        Format::Html => html::read(name, &decode_markup(name, bytes, None)?)?,
        Format::Mail => mail::read(file)?,
        Format::Office if mail::is_outlook(bytes) => mail::read_outlook(file)?,
        Format::Office => office::read(file)?,
        _ => Parts::default(),
    };
    parts.body.add_layout_of_text();
    Ok(parts)
}

/// The file that a page's `attachment` leads to.
pub(crate) fn attachment(file: &File, path: &[usize]) -> Result<File> {
    path.iter().try_fold(file.clone(), |outer, &index| {
        let enclosed = parts(&outer)?.enclosed.into_iter().nth(index);
        enclosed.map(|enclosed| enclosed.file).ok_or_else(|| unreadable(&outer.name, "it has no such attachment."))
    })
}
