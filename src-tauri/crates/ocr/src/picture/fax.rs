//! A TIFF page in one of the fax encodings. The `tiff` library knows only Group 4, and only one order of bits.

use hayro_ccitt::{DecodeSettings, EncodingMode};
use image::{GrayImage, imageops};
use readback_types::Result;
use tiff::tags::Tag;

use super::damaged;
use super::tiff::{Decoder, number};

const GROUP_3_OPTIONS: Tag = Tag::Unknown(292);
const LOW_BIT_FIRST: u32 = 2;
const BLACK_IS_ZERO: u32 = 1;

struct Rows {
    width: u32,
    pixels: Vec<u8>,
}

impl hayro_ccitt::Decoder for Rows {
    fn push_row(&mut self, changes: &[u32]) {
        let start = self.pixels.len();
        for (&end, shade) in changes.iter().chain([&self.width]).zip([u8::MAX, 0].into_iter().cycle()) {
            self.pixels.resize(self.pixels.len().max(start + end.min(self.width) as usize), shade);
        }
    }
}

/// `None` if the page is in another encoding, or in tiles.
pub fn page(decoder: &mut Decoder, bytes: &[u8], width: u32, height: u32) -> Result<Option<GrayImage>> {
    let compression = number(decoder, Tag::Compression);
    let encoding = match compression {
        Some(3) if number(decoder, GROUP_3_OPTIONS).unwrap_or(0) & 1 == 1 => EncodingMode::Group3_2D,
        Some(2 | 3) => EncodingMode::Group3_1D,
        Some(4) => EncodingMode::Group4,
        _ => return Ok(None),
    };
    let [Ok(starts), Ok(lengths)] = [Tag::StripOffsets, Tag::StripByteCounts].map(|tag| decoder.get_tag_u64_vec(tag))
    else {
        return Ok(None);
    };
    let strip_height = number(decoder, Tag::RowsPerStrip).unwrap_or(height).clamp(1, height);
    let is_reversed = number(decoder, Tag::FillOrder) == Some(LOW_BIT_FIRST);
    let mut rows = Rows { width, pixels: Vec::new() };
    for ((start, length), top) in starts.into_iter().zip(lengths).zip((0..height).step_by(strip_height as usize)) {
        let strip = bytes.get(start as usize..).and_then(|rest| rest.get(..length as usize));
        let strip = strip.ok_or_else(|| damaged("it is cut short"))?.iter();
        let strip = Vec::from_iter(strip.map(|&byte| if is_reversed { byte.reverse_bits() } else { byte }));
        let settings = DecodeSettings {
            columns: width,
            rows: strip_height.min(height - top),
            end_of_block: false,
            end_of_line: compression == Some(3),
            rows_are_byte_aligned: compression == Some(2),
            encoding,
            strict: false,
            cancel: None,
        };
        hayro_ccitt::decode(&strip, &mut rows, &settings).map_err(damaged)?;
    }
    let mut picture = GrayImage::from_raw(width, height, rows.pixels).ok_or_else(|| damaged("rows are missing"))?;
    if number(decoder, Tag::PhotometricInterpretation) == Some(BLACK_IS_ZERO) {
        imageops::invert(&mut picture);
    }
    Ok(Some(picture))
}
