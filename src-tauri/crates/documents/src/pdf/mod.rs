//! PDFs, read as they look.
//!
//! `drawing` records what a page paints, `sight` drops the glyphs that cannot be seen, and `forms` adds what was
//! filled in. `words` joins the glyphs, `scans` adds what OCR reads, and `placing` sets it all upright for `page`.

mod drawing;
mod fonts;
mod forms;
mod glyph;
mod picture;
mod placing;
mod scans;
mod sight;
mod words;

use hayro::hayro_interpret::InterpreterCache;
use hayro::hayro_syntax::object::{Dict, Object, Stream};
use hayro::hayro_syntax::page::Page as PdfPage;
use hayro::hayro_syntax::{DecryptionError, LoadPdfError, Pdf};
use hayro::kurbo::Rect;
use image::RgbImage;
use readback_types::{Document, Error, ErrorCode, Page, Result};

use self::drawing::Drawing;
use self::placing::Sheet;
use crate::builder::Builder;
use crate::ocr::Ocr;
use crate::worker::read_piece;
use crate::{File, MAX_FILE_BYTES, page, unreadable};

const MOST_PAGES: usize = 5000;
const DAMAGED: &str = "it is damaged. Get a new copy of the file.";

pub(crate) fn read(file: &File, ocr: &Ocr) -> Result<Document> {
    let pdf = open(file)?;
    let (count, stated) = (pdf.pages().len(), stated_pages(&pdf).unwrap_or(0));
    let too_large =
        |what: String| Error::new(ErrorCode::Limit, format!("{} has {what}. Split it into parts.", file.name));
    if count > MOST_PAGES {
        return Err(too_large(format!("{count} pages, which is over the limit of {MOST_PAGES}")));
    }

    let (mut builder, cache) = (Builder::default(), InterpreterCache::new());
    for (index, source) in pdf.pages().iter().enumerate() {
        let sheet = read_piece(index, || read_page(source, &cache, ocr));
        let Sheet { page, words, rules, unread } = sheet.unwrap_or_else(|cause| Sheet::unread(source, cause));
        if let Some(cause) = unread {
            builder.gap(format!("{}page {}", if words.is_empty() { "" } else { "part of " }, index + 1), cause);
        }
        page::write(&mut builder, Page { index, ..page }, words, &rules);
        if builder.text.len() as u64 > MAX_FILE_BYTES {
            return Err(too_large(format!("over {} MiB of text", MAX_FILE_BYTES >> 20)));
        }
    }
    if stated > count {
        builder.gap(format!("{} of its {stated} pages", stated - count), DAMAGED);
    }
    if builder.text.is_empty() {
        return Err(unreadable(&file.name, builder.gaps.first().map_or("its pages show no text.", |gap| &gap.cause)));
    }
    Ok(builder.finish())
}

/// One page on white, `width` pixels wide unless that would be very large.
pub(crate) fn render(file: &File, index: usize, width: u32) -> Result<RgbImage> {
    let pdf = open(file)?;
    let missing = || Error::not_found(format!("{} has no page {}.", file.name, index + 1));
    let page = pdf.pages().get(index).ok_or_else(missing)?;
    Ok(picture::of(page, paper(page), width as f32 / page.render_dimensions().0))
}

fn open(file: &File) -> Result<Pdf> {
    let cause = match Pdf::new(file.bytes.clone()) {
        Ok(pdf) if !pdf.pages().is_empty() => return Ok(pdf),
        Err(LoadPdfError::Decryption(DecryptionError::PasswordProtected)) => {
            "it is locked with a password. Open it and save a copy without one."
        }
        Err(LoadPdfError::Decryption(_)) => "it is locked in a way that is not supported. Print it to a new PDF.",
        _ if file.bytes.is_empty() => "it is empty. Get a new copy of the file.",
        _ => "it is damaged or is not a PDF. Get a new copy of the file.",
    };
    Err(unreadable(&file.name, cause))
}

/// The page as it is shown, in points.
fn paper(page: &PdfPage) -> Rect {
    let (width, height) = page.render_dimensions();
    Rect::new(0.0, 0.0, width.into(), height.into())
}

fn catalog<'a>(page: &PdfPage<'a>) -> Option<Dict<'a>> {
    page.xref().get(page.xref().root_id())
}

/// The parser passes over a page that it cannot find.
fn stated_pages(pdf: &Pdf) -> Option<usize> {
    catalog(pdf.pages().first()?)?.get::<Dict>("Pages")?.get("Count")
}

fn read_page<'a>(page: &'a PdfPage<'a>, cache: &InterpreterCache<'a>, ocr: &Ocr) -> Sheet {
    let drawing = Drawing::of(page, cache);
    let mut glyphs = sight::visible(&drawing, page);
    forms::fill_in(page, &mut glyphs);
    let needs_ocr = scans::needs_ocr(&drawing, &glyphs);
    let words = words::of(glyphs);
    let mut sheet = if needs_ocr {
        scans::read(page, words, &drawing.rules, ocr)
    } else {
        Sheet::new(page, words, &drawing.rules, None)
    };
    if drawing.lacks_a_font || has_broken_content(page) {
        sheet.unread = Some(DAMAGED.into());
    }
    sheet
}

/// The parser takes content that it cannot find or unpack for a blank.
fn has_broken_content(page: &PdfPage) -> bool {
    match page.raw().get::<Object>("Contents") {
        Some(Object::Stream(stream)) => {
            page.page_stream().is_none_or(|content| content.is_empty() && stream.raw_data().len() > 32)
        }
        Some(Object::Array(parts)) => {
            parts.filter_iter::<Stream>().filter(|part| part.decoded().is_ok()).count() < parts.raw_iter().count()
        }
        _ => page.raw().get_ref("Contents").is_some(),
    }
}

#[cfg(test)]
mod tests;
