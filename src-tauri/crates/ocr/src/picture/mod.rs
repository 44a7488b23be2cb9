//! A picture file's pages, as a viewer shows them. An error's message is a cause, to follow "Could not read NAME: ".

mod fax;
mod tiff;

use std::borrow::Cow;
use std::fmt::Display;
use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Rgb, RgbImage, imageops};
use readback_types::{Error, ErrorCode, Result};

const MOST_PIXELS: u64 = 120_000_000;
const MOST_SIDE: u32 = 65_500;
const JPEG_QUALITY: u8 = 88;

/// By its first bytes. It may be of a kind that cannot be decoded.
pub fn is_picture(bytes: &[u8]) -> bool {
    match image::guess_format(bytes) {
        // Their marks are so short that a text may start with them.
        Ok(ImageFormat::Bmp | ImageFormat::Gif) => size(bytes).is_some_and(|_| bytes.contains(&0)),
        Ok(format) if format.reading_enabled() => true,
        _ => is_heif(bytes) || is_tiff(bytes),
    }
}

/// From the header alone.
pub fn size(bytes: &[u8]) -> Option<(u32, u32)> {
    if is_tiff(bytes) { tiff::size(bytes) } else { reader(bytes).ok()?.into_dimensions().ok() }
}

pub fn page_count(bytes: &[u8]) -> Result<usize> {
    if is_tiff(bytes) { tiff::pages(bytes).map(|pages| pages.len()) } else { Ok(1) }
}

/// Turned as the file asks, and with white behind it.
pub fn page(bytes: &[u8], index: usize) -> Result<RgbImage> {
    if is_heif(bytes) {
        return Err(refused("it is a HEIC or AVIF picture, which Readback cannot open. Save it as JPEG or PNG."));
    }
    let (mut picture, orientation) = if is_tiff(bytes) { tiff::page(bytes, index)? } else { only_page(bytes)? };
    picture.apply_orientation(orientation);
    if !picture.has_alpha() {
        return Ok(picture.into_rgb8());
    }
    let picture = picture.into_rgba8();
    Ok(RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue, alpha] = picture[(x, y)].0.map(u32::from);
        Rgb([red, green, blue].map(|light| (255 - (255 - light) * alpha / 255) as u8))
    }))
}

/// A JPEG that lacks its end still decodes, with grey for what is missing.
pub fn is_cut_short(bytes: &[u8]) -> bool {
    let Some(mut rest) = bytes.strip_prefix(&[0xff, 0xd8]) else { return false };
    // The headers are passed over, as they may hold a whole thumbnail.
    while let [0xff, 0xc0..=0xcf | 0xdb..=0xfe, high, low, ..] = *rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    !rest.windows(2).any(|pair| pair == [0xff, 0xd9])
}

/// After clockwise quarter turns.
pub fn turned(picture: &RgbImage, turns: u8) -> Cow<'_, RgbImage> {
    match turns % 4 {
        0 => Cow::Borrowed(picture),
        1 => Cow::Owned(imageops::rotate90(picture)),
        2 => Cow::Owned(imageops::rotate180(picture)),
        _ => Cow::Owned(imageops::rotate270(picture)),
    }
}

pub fn resized(picture: &RgbImage, width: u32, height: u32) -> RgbImage {
    imageops::resize(picture, width.max(1), height.max(1), imageops::FilterType::Triangle)
}

pub fn jpeg(picture: &RgbImage) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let encoded = JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY).encode_image(picture);
    encoded.map(|()| bytes).map_err(|cause| refused(format!("its page cannot be drawn ({cause}).")))
}

fn only_page(bytes: &[u8]) -> Result<(DynamicImage, Orientation)> {
    let mut decoder = reader(bytes)?.into_decoder().map_err(damaged)?;
    check_size(decoder.dimensions())?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    Ok((DynamicImage::from_decoder(decoder).map_err(damaged)?, orientation))
}

fn reader(bytes: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>> {
    let other = |_| refused("it is not a JPEG, PNG, WebP, TIFF, GIF or BMP picture. Save it as one of those.");
    Ok(ImageReader::with_format(Cursor::new(bytes), image::guess_format(bytes).map_err(other)?))
}

fn is_tiff(bytes: &[u8]) -> bool {
    matches!(bytes, [b'I', b'I', b'*' | b'+', 0, ..] | [b'M', b'M', 0, b'*' | b'+', ..])
}

fn is_heif(bytes: &[u8]) -> bool {
    matches!(bytes.get(4..11), Some(b"ftyphei" | b"ftyphev" | b"ftypmif" | b"ftypmsf" | b"ftypavi"))
}

fn check_size((width, height): (u32, u32)) -> Result<()> {
    match u64::from(width) * u64::from(height) {
        0 => Err(damaged("it has no pixels")),
        ..=MOST_PIXELS if width.max(height) <= MOST_SIDE => Ok(()),
        _ => Err(refused(format!(
            "it has {width} by {height} pixels, over the limit of {} million, or {MOST_SIDE} a side. Make it smaller.",
            MOST_PIXELS / 1_000_000
        ))),
    }
}

fn damaged(cause: impl Display) -> Error {
    let cause = cause.to_string();
    refused(format!("the picture is damaged or of an unusual kind ({}). Save it again as PNG or JPEG.", cause.trim()))
}

fn refused(cause: impl Into<String>) -> Error {
    Error::new(ErrorCode::Unreadable, cause)
}
