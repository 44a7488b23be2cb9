//! TIFF, as scanners and fax machines write it. `image` reads only a first page, and few of their encodings.

use std::io::Cursor;

use image::imageops::FilterType;
use image::metadata::Orientation;
use image::{DynamicImage, GrayAlphaImage, GrayImage, RgbImage, RgbaImage};
use readback_types::Result;
use tiff::decoder::ifd::Value;
use tiff::decoder::{DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffResult};

use super::{check_size, damaged, fax, refused};

const MOST_PAGES: usize = 2000;
/// The bits of `NewSubfileType` that mark a thumbnail and a mask.
const NOT_A_PAGE: u32 = 0b101;
const SEPARATE_PLANES: u32 = 2;
const PALETTE: u32 = 3;

pub type Decoder<'a> = tiff::decoder::Decoder<Cursor<&'a [u8]>>;

pub fn size(bytes: &[u8]) -> Option<(u32, u32)> {
    open(bytes).ok()?.dimensions().ok()
}

/// Each page's place among the file's images. One that cannot be reached counts as the last page, and so is missed.
pub fn pages(bytes: &[u8]) -> Result<Vec<usize>> {
    let (mut decoder, mut pages) = (open(bytes)?, vec![0]);
    for place in 1..=MOST_PAGES {
        if !decoder.more_images() {
            return Ok(pages);
        }
        if decoder.next_image().is_err() {
            return Ok([pages, vec![place]].concat());
        }
        if number(&mut decoder, Tag::NewSubfileType).unwrap_or(0) & NOT_A_PAGE == 0 {
            pages.push(place);
        }
    }
    Err(refused(format!("it is over the limit of {MOST_PAGES} pages. Split it into parts.")))
}

pub fn page(bytes: &[u8], index: usize) -> Result<(DynamicImage, Orientation)> {
    let place = *pages(bytes)?.get(index).ok_or_else(|| refused(format!("it has no page {}.", index + 1)))?;
    let mut decoder = open(bytes)?;
    decoder.seek_to_image(place).map_err(damaged)?;
    let (width, height) = decoder.dimensions().map_err(damaged)?;
    check_size((width, height))?;
    let mut picture = match fax::page(&mut decoder, bytes, width, height)? {
        Some(picture) => picture.into(),
        None if number(&mut decoder, Tag::PhotometricInterpretation) == Some(PALETTE) => {
            from_palette(&mut decoder, bytes, place).ok_or_else(|| damaged("its palette cannot be read"))?.into()
        }
        None => pixels(&mut decoder, width, height).map_err(damaged)?.ok_or_else(|| damaged("its colours are rare"))?,
    };
    // A fax's pixels may be twice as high as they are wide.
    if let (Some(across), Some(down)) =
        (density(&mut decoder, Tag::XResolution), density(&mut decoder, Tag::YResolution))
        && (1.2..=4.2).contains(&(across / down).max(down / across))
    {
        let height = (height as f32 * across / down) as u32;
        check_size((width, height))?;
        picture = picture.resize_exact(width, height, FilterType::Triangle);
    }
    let orientation = number(&mut decoder, Tag::Orientation).and_then(|code| Orientation::from_exif(code as u8));
    Ok((picture, orientation.unwrap_or(Orientation::NoTransforms)))
}

pub fn number(decoder: &mut Decoder, tag: Tag) -> Option<u32> {
    decoder.find_tag_unsigned(tag).ok()?
}

fn open(bytes: &[u8]) -> Result<Decoder<'_>> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = 512 << 20;
    Ok(Decoder::new(Cursor::new(bytes)).map_err(damaged)?.with_limits(limits))
}

fn density(decoder: &mut Decoder, tag: Tag) -> Option<f32> {
    match decoder.find_tag(tag).ok()?? {
        Value::Rational(dots, units) => Some(dots as f32 / units as f32),
        _ => None,
    }
}

/// The library refuses a palette, so it is given a copy that calls the indices shades of grey.
fn from_palette(decoder: &mut Decoder, bytes: &[u8], place: usize) -> Option<RgbImage> {
    // The entry that says so: its tag, type, count and value.
    let (entry, value): (&[u8], _) = match bytes[0] {
        b'I' => (&[6, 1, 3, 0, 1, 0, 0, 0, 3, 0], 8),
        _ => (&[1, 6, 0, 3, 0, 0, 0, 1, 0, 3], 9),
    };
    let (start, mut copy) = (decoder.ifd_pointer()?.0 as usize, bytes.to_vec());
    copy[start + bytes.get(start..)?.windows(entry.len()).position(|it| it == entry)? + value] = 1;
    let mut grey = open(&copy).ok()?;
    grey.seek_to_image(place).ok()?;
    let (width, height) = grey.dimensions().ok()?;
    let shades = pixels(&mut grey, width, height).ok()??.into_luma8();
    // All the reds, then the greens, then the blues.
    let palette = decoder.get_tag_u16_vec(Tag::ColorMap).ok().filter(|palette| palette.len() >= 3)?;
    let count = palette.len() / 3;
    Some(RgbImage::from_fn(width, height, |x, y| {
        let index = usize::from(shades[(x, y)][0]) * (count - 1) / 255;
        [0, 1, 2].map(|light| (palette[light * count + index] >> 8) as u8).into()
    }))
}

fn pixels(decoder: &mut Decoder, width: u32, height: u32) -> TiffResult<Option<DynamicImage>> {
    let colours = decoder.colortype()?;
    let mut samples = match decoder.read_image()? {
        DecodingResult::U8(samples) => samples,
        DecodingResult::U16(samples) => samples.into_iter().map(|sample| (sample >> 8) as u8).collect(),
        _ => return Ok(None),
    };
    // Of separate planes, only the first is read.
    let is_one_plane = number(decoder, Tag::PlanarConfiguration) == Some(SEPARATE_PLANES);
    Ok(match colours {
        ColorType::Gray(bits @ (1 | 2 | 4)) => {
            let (bits, most) = (u32::from(bits), (1 << bits) - 1);
            let shade = |x: u32, y: u32| {
                let byte = samples.get((y * (width * bits).div_ceil(8) + x * bits / 8) as usize).unwrap_or(&u8::MAX);
                [((byte >> (8 - bits - x * bits % 8)) & most) * (u8::MAX / most)].into()
            };
            Some(GrayImage::from_fn(width, height, shade).into())
        }
        ColorType::Gray(_) => GrayImage::from_raw(width, height, samples).map(Into::into),
        ColorType::RGB(_) | ColorType::RGBA(_) if is_one_plane => {
            GrayImage::from_raw(width, height, samples).map(Into::into)
        }
        ColorType::GrayA(_) | ColorType::Multiband { num_samples: 2, .. } => {
            GrayAlphaImage::from_raw(width, height, samples).map(Into::into)
        }
        ColorType::RGB(_) => RgbImage::from_raw(width, height, samples).map(Into::into),
        ColorType::RGBA(_) => RgbaImage::from_raw(width, height, samples).map(Into::into),
        ColorType::YCbCr(_) => {
            for pixel in samples.chunks_exact_mut(3) {
                let (light, blue, red) =
                    (f32::from(pixel[0]), f32::from(pixel[1]) - 128.0, f32::from(pixel[2]) - 128.0);
                let shifts = [1.402 * red, -0.344 * blue - 0.714 * red, 1.772 * blue];
                pixel.copy_from_slice(&shifts.map(|shift| (light + shift) as u8));
            }
            RgbImage::from_raw(width, height, samples).map(Into::into)
        }
        ColorType::CMYK(_) => {
            let light = |inks: &[u8]| [0, 1, 2].map(|ink| (u32::from(!inks[ink]) * u32::from(!inks[3]) / 255) as u8);
            RgbImage::from_raw(width, height, samples.chunks_exact(4).flat_map(light).collect()).map(Into::into)
        }
        _ => None,
    })
}
