//! Pages whose words are in pixels or outlines, which OCR must read.

use hayro::hayro_syntax::page::Page;
use hayro::kurbo;
use readback_types::Rect;

use super::drawing::{Drawing, Fill};
use super::glyph::{Glyph, Layer, UNKNOWN};
use super::picture;
use super::placing::Sheet;
use super::words::Word;
use crate::ocr::Ocr;
use crate::page::PlacedWord;

/// A picture with fewer is a patch of colour or an icon.
pub const FEWEST_PIXELS: f64 = 10_000.0;
const PIXELS_TO_A_POINT: f32 = 200.0 / 72.0;
/// A stamp, a header or a caption has fewer letters than this. A page that is set on a letterhead has more.
const FEW_LETTERS: usize = 150;
/// Fewer unseen letters are only a label, and no reading of the scan.
const SMALLEST_LAYER: usize = 40;

fn pictures(drawing: &Drawing) -> impl Iterator<Item = kurbo::Rect> {
    // Some scanners store a page as thin strips, so it is the detail that counts and not the size.
    let is_detailed = |fill, area: f64| matches!(fill, Fill::Picture { pixels, .. } if pixels > 0.25 * area);
    drawing.shapes.iter().filter(move |shape| is_detailed(shape.fill, shape.bounds.area())).map(|shape| shape.bounds)
}

/// How much of the page is pictures, from 0.
pub fn pictured_share(drawing: &Drawing) -> f64 {
    pictures(drawing).map(|picture| picture.area()).sum::<f64>() / drawing.page.area()
}

/// `glyphs` are those that show.
pub fn needs_ocr(drawing: &Drawing, glyphs: &[Glyph]) -> bool {
    let letters = || glyphs.iter().filter(|glyph| !glyph.is_space());
    let (count, share) = (letters().count(), pictured_share(drawing));
    let unknown = letters().filter(|glyph| glyph.letter == UNKNOWN).count();
    // A few on a full page are mostly a bar code. They stay in the text, where no value with one is accepted.
    let has_unknown_word = || glyphs.windows(3).any(|three| three.iter().all(|glyph| glyph.letter == UNKNOWN));
    if 10 * unknown > count.max(20) || (60 * unknown > count && has_unknown_word()) {
        return true;
    }
    if count == 0 {
        return drawing.outlines > 2 || drawing.shapes.iter().any(|shape| matches!(shape.fill, Fill::Picture { .. }));
    }
    if letters().filter(|glyph| glyph.layer == Layer::Scan).count() >= SMALLEST_LAYER {
        return false;
    }
    let is_under_little_text = || {
        let (body, pictures) =
            (drawing.page.inflate(0.0, -0.1 * drawing.page.height()), Vec::from_iter(pictures(drawing)));
        let places = letters().filter(|glyph| glyph.layer == Layer::Page).map(Glyph::centre);
        places.filter(|place| body.contains(*place) && pictures.iter().any(|it| it.contains(*place))).count()
            < FEW_LETTERS
    };
    drawing.outlines > count.max(FEW_LETTERS / 2)
        || (share > 0.08 && count < FEW_LETTERS)
        || (share > 0.25 && is_under_little_text())
}

/// The page's own words, with those that only OCR can read.
pub fn read<'a>(page: &'a Page<'a>, mut words: Vec<Word>, rules: &[kurbo::Rect], ocr: &Ocr) -> Sheet {
    words.retain(|word| !word.text.contains(UNKNOWN));
    let scan = match ocr.read(&picture::of(page, super::paper(page), PIXELS_TO_A_POINT)) {
        Ok(scan) => scan,
        Err(error) => return Sheet { unread: Some(error.message), ..Sheet::new(page, words, rules, None) },
    };
    let mut sheet = Sheet::new(page, words, rules, (!scan.words.is_empty()).then_some(scan.turns));
    let scale = sheet.page.width / scan.width;
    let in_points = |rect: Rect| Rect::from(<[f32; 4]>::from(rect).map(|side| side * scale));
    let scanned =
        scan.words.into_iter().map(|it| PlacedWord { bounds: in_points(it.bounds), level: in_points(it.level), ..it });
    let scanned = Vec::from_iter(scanned.filter(|word| !is_among(word.bounds, &sheet.words)));
    sheet.page.ocr = (!scanned.is_empty()).then_some(scan.engine);
    sheet.words.extend(scanned);
    Sheet { unread: scan.unread, ..sheet }
}

/// Whether OCR has only read some of the page's own words again. A large stamp lies over words that are not its own.
fn is_among(scanned: Rect, own: &[PlacedWord]) -> bool {
    let shared = |it: Rect| {
        let width = it.right.min(scanned.right) - it.left.max(scanned.left);
        width.max(0.0) * (it.bottom.min(scanned.bottom) - it.top.max(scanned.top)).max(0.0)
    };
    let alike = own.iter().filter(|word| word.bounds.height() < 2.0 * scanned.height());
    alike.map(|word| shared(word.bounds)).sum::<f32>() > 0.3 * scanned.width() * scanned.height()
}
