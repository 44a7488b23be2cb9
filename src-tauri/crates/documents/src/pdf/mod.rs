//! What the worker does: the text of each page, and what was typed into its form.

mod layout;

use std::fmt::Display;

use pdf_extract::{Dictionary, Document, Object, decode_text_string, output_doc_page};

use self::layout::Page;
use crate::MAX_FILE_BYTES;
use crate::plain::without_padding;

const ADVICE: &str = "Open it and print it to a new PDF, or save it as text.";

/// An error completes "Could not read FILE: ".
pub fn text(bytes: &[u8]) -> Result<String, String> {
    let damaged = |cause: &dyn Display| format!("it is damaged or is not a PDF ({cause}). {ADVICE}");
    let mut document = Document::load_mem(bytes).map_err(|cause| damaged(&cause))?;
    if document.is_encrypted() && document.decrypt("").is_err() {
        return Err("the PDF needs a password. Open it and save a copy without one.".into());
    }
    let pages = document.get_pages();
    if pages.is_empty() {
        return Err(damaged(&"it has no pages"));
    }
    let (mut text, mut has_words) = (String::new(), false);
    for (number, page) in pages {
        let mut layout = Page::default();
        output_doc_page(&document, &mut layout, number).map_err(|cause| damaged(&cause))?;
        let annotations = document.get_page_annotations(page).unwrap_or_default();
        for (value, corners) in annotations.into_iter().filter_map(|annotation| form_value(&document, annotation)) {
            layout.add_form_value(value, corners);
        }
        let words = layout.into_text();
        if !words.trim().is_empty() {
            has_words = true;
            text.push_str(words.trim());
        } else if document.get_page_images(page).is_ok_and(|images| !images.is_empty()) {
            text.push_str("[A scanned page with no text layer was not read here.]");
        }
        text.push_str("\n\n");
        if text.len() as u64 > MAX_FILE_BYTES {
            return Err("the PDF holds too much text. Split it into parts.".into());
        }
    }
    if !has_words {
        return Err("the PDF has no text layer, so it is probably a scan. Run it through an OCR program first.".into());
    }
    Ok(without_padding(&text))
}

fn form_value(document: &Document, widget: &Dictionary) -> Option<(String, [f64; 4])> {
    let parent = || widget.get_deref(b"Parent", document).and_then(Object::as_dict);
    let value = widget.get_deref(b"V", document).or_else(|_| parent()?.get_deref(b"V", document)).ok()?;
    let corners = widget.get_deref(b"Rect", document).and_then(Object::as_array).ok()?;
    let corners = Vec::from_iter(corners.iter().filter_map(|corner| corner.as_float().ok().map(f64::from)));
    Some((decode_text_string(value).ok()?.replace('\r', "\n"), corners.try_into().ok()?))
}
