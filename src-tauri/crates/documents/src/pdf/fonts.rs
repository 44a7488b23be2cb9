//! What a font says of its glyphs: their letters, widths and sizes.

use std::sync::Arc;

use hayro::hayro_interpret::font::{self, FontData, GlyphRun};
use hayro::hayro_interpret::hayro_cmap::BfString;
use hayro::kurbo::{Affine, Vec2};
use unicode_normalization::UnicodeNormalization;

use super::glyph::{Glyph, Layer, UNKNOWN};
use crate::page::in_reading_order;

/// Fonts give their measures in thousandths of the type's size.
const EM: f64 = 1000.0;

pub fn add_glyphs(run: &GlyphRun, to_page: Affine, layer: Layer, frame: u32, glyphs: &mut Vec<Glyph>) {
    let scale = type3_scale(run);
    for glyph in run.glyphs() {
        let [a, b, c, d, x, y] = (to_page * glyph.transform()).as_coeffs();
        let unit = (a * a + b * b).sqrt();
        let (along, size) = (Vec2::new(a, b) / unit, (a * d - b * c).abs() / unit * EM * scale);
        let (start, width) = ((x, y).into(), advance(glyph) * unit);
        if (x + y + size + width).is_finite() {
            spell(glyph.as_unicode(), Glyph { letter: UNKNOWN, start, along, width, size, layer, frame }, glyphs);
        }
    }
}

fn advance(glyph: &font::Glyph) -> f64 {
    let advance = match glyph {
        font::Glyph::Outline(glyph) => glyph.advance_width(),
        font::Glyph::Type3(glyph) => glyph.advance_width(),
    };
    advance.unwrap_or(0.0).into()
}

/// A Type 3 font may be drawn at any scale, so its stated size means little. Its widths tell what to multiply that by.
fn type3_scale(run: &GlyphRun) -> f64 {
    if !run.glyphs().first().is_some_and(|glyph| matches!(**glyph, font::Glyph::Type3(_))) {
        return 1.0;
    }
    let mean = run.glyphs().iter().map(|glyph| advance(glyph)).sum::<f64>() / run.glyphs().len() as f64 / EM;
    if mean <= 0.0 || (0.15..1.5).contains(&mean) { 1.0 } else { 2.0 * mean }
}

/// Adds a glyph's letters, which share its width if it is a ligature.
pub fn spell(text: Option<BfString>, place: Glyph, glyphs: &mut Vec<Glyph>) {
    let is_presentation_form = |c: char| matches!(c, '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}');
    let plain = |letter: char| match letter {
        _ if letter.is_whitespace() || matches!(letter, '\u{200b}' | '\u{feff}') => ' ',
        '\u{ad}' => '-',
        // Some programs give a Windows-1252 code, such as the euro sign's, as if it were Unicode.
        '\u{80}'..='\u{9f}' => {
            encoding_rs::WINDOWS_1252.decode(&[letter as u8]).0.chars().find(|c| !c.is_control()).unwrap_or(UNKNOWN)
        }
        '\u{e000}'..='\u{f8ff}' => UNKNOWN,
        _ if letter.is_control() => UNKNOWN,
        _ => letter,
    };
    let mut letters = match text {
        None => return glyphs.push(place),
        Some(BfString::Char(c)) if !is_presentation_form(c) => return glyphs.push(Glyph { letter: plain(c), ..place }),
        Some(BfString::Char(c)) => Vec::from_iter(c.nfkc()),
        Some(BfString::String(text)) => Vec::from_iter(text.chars()),
    };
    // Glyphs are kept from the left, whichever way they are read.
    in_reading_order(&mut letters, |letter| Some(*letter));
    let width = place.width / letters.len() as f64;
    for (at, letter) in letters.into_iter().enumerate() {
        let start = place.start + place.along * (width * at as f64);
        glyphs.push(Glyph { letter: plain(letter), start, width, ..place });
    }
}

/// hayro stretches a substitute font's glyphs to the PDF's widths, which would count each width twice. It does not
/// stretch a glyph of no width, so fonts that are not embedded are replaced by this TrueType font of one blank.
pub fn empty_font() -> FontData {
    let table = |set_at: usize, value: u16| {
        let mut table = [0; 56];
        table[set_at..set_at + 2].copy_from_slice(&value.to_be_bytes());
        table
    };
    let (units_per_em, metric_count, glyph_count) = (table(18, 1000), table(34, 1), table(4, 1));
    let tables = [(b"head", units_per_em), (b"hhea", metric_count), (b"hmtx", [0; 56]), (b"maxp", glyph_count)];
    let mut font = vec![0, 1, 0, 0, 0, 4, 0, 0, 0, 0, 0, 0];
    for (at, (tag, _)) in (0..).zip(&tables) {
        let (checksum, offset, length) = (0_u32, 12 + 4 * 16 + 56 * at, 56);
        font.extend([**tag, checksum.to_be_bytes(), u32::to_be_bytes(offset), u32::to_be_bytes(length)].concat());
    }
    font.extend(tables.iter().flat_map(|(_, table)| table));
    Arc::new(font)
}
