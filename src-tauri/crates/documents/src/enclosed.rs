//! The files within a file: a mail's attachments, and the pictures set in a text.

use readback_types::{Document, Region, RegionKind, Result};

use crate::builder::Builder;
use crate::file::cause_of;
use crate::ocr::Ocr;
use crate::worker::read_piece;
use crate::{File, Format, format, unreadable};

const MAX_DEPTH: usize = 20;
/// Each takes about a second to read.
const MOST_PICTURES: usize = 12;
const MOST_WORDS_IN_A_LOGO: usize = 6;

/// A file's own words, and the files within it.
#[derive(Default)]
pub(crate) struct Parts {
    pub body: Builder,
    pub enclosed: Vec<Enclosed>,
}

pub(crate) struct Enclosed {
    pub file: File,
    /// It is listed by name, and not set in the text.
    pub is_attached: bool,
}

impl From<Builder> for Parts {
    fn from(body: Builder) -> Self {
        Self { body, enclosed: Vec::new() }
    }
}

impl Parts {
    pub fn enclose(&mut self, name: &str, bytes: Vec<u8>, is_attached: bool) {
        let name = Vec::from_iter(name.split_whitespace()).join(" ");
        self.enclosed.push(Enclosed { file: File { name, bytes: bytes.into() }, is_attached });
    }

    /// The body, and after it each file that it encloses. One that cannot be read is a gap.
    pub fn read(self, ocr: &Ocr, depth: usize) -> Document {
        let Self { body: mut out, enclosed } = self;
        let mut pictures = 0;
        for (index, Enclosed { file, is_attached }) in enclosed.into_iter().enumerate() {
            if !is_attached && is_decoration(&file) {
                continue;
            }
            let what = format!("the {} {}", if is_attached { "attachment" } else { "embedded file" }, file.name);
            if is_attached {
                out.end_paragraph();
                out.push(&format!("Attachment: {}", file.name));
            }
            pictures += usize::from(!is_attached);
            if !is_attached && pictures > MOST_PICTURES {
                out.gap(what, format!("only the first {MOST_PICTURES} are read. Save it as a file of its own."));
                continue;
            }
            match read_within(&file, index, ocr, depth) {
                Ok(document) if !is_attached && is_logo(&file, &document) => {}
                Ok(document) => add(&mut out, document, &file, index, &what),
                Err(error) => out.gap(what, cause_of(&file.name, &error)),
            }
        }
        out.finish()
    }
}

fn read_within(file: &File, index: usize, ocr: &Ocr, depth: usize) -> Result<Document> {
    if depth == MAX_DEPTH {
        return Err(unreadable(
            &file.name,
            format!("it lies over {MAX_DEPTH} files deep. Save it as a file of its own."),
        ));
    }
    read_piece(index, || format::convert_at(file, ocr, depth + 1)).map_err(|cause| unreadable(&file.name, cause))?
}

fn add(out: &mut Builder, mut document: Document, file: &File, index: usize, what: &str) {
    document.layout.pages.iter_mut().for_each(|page| page.attachment.insert(0, index));
    document.gaps.iter_mut().for_each(|gap| gap.what = format!("{} of {what}", gap.what));
    if !document.text.is_empty() {
        out.end_paragraph();
    }
    let range = out.append(document.into());
    if Format::of(file) == Format::Mail || crate::mail::is_outlook(&file.bytes) {
        out.layout.regions.push(Region { range, kind: RegionKind::Forwarded });
    }
}

/// A logo, an icon or a rule: too small to be a picture of a text.
fn is_decoration(file: &File) -> bool {
    match readback_ocr::picture::size(&file.bytes) {
        Some((width, height)) => width.min(height) < 120 || u64::from(width) * u64::from(height) < 100_000,
        None => file.bytes.len() < 4 << 10 || file.extension().starts_with("svg"),
    }
}

/// A picture of which OCR made a few doubtful words, and no figure. It must not leave its whole text in doubt.
fn is_logo(file: &File, read: &Document) -> bool {
    let has_figure = read.text.as_bytes().windows(2).any(|pair| pair.iter().all(u8::is_ascii_digit));
    let was_seen = Format::of(file) == Format::Image
        && read.layout.pages.len() == 1
        && !read.text.contains(char::REPLACEMENT_CHARACTER);
    was_seen && !read.gaps.is_empty() && (1..=MOST_WORDS_IN_A_LOGO).contains(&read.layout.words.len()) && !has_figure
}
