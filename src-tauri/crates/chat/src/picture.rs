//! Scaling down the images that some provider would refuse for their size, alone or together.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageDecoder, ImageReader, Pixel, Rgba};
use parking_lot::Mutex;
use readback_types::Image;

use crate::{Message, Role};

/// What one image may have. Bytes are those of its base64.
#[derive(Clone, Copy, Hash)]
struct Limits {
    edge: u32,
    bytes: usize,
}

// These are Anthropic's limits, which are the strictest.
const ALONE: Limits = Limits { edge: 8000, bytes: 5_000_000 };
const FEW_IMAGES: usize = 20;
const EDGE_AMONG_MANY: u32 = 2000;
const MOST_IMAGES: usize = 100;
/// Of a request's 32 MB, this leaves room for a full context of text.
const MOST_BYTES_TOGETHER: usize = 27_000_000;

/// More than any provider keeps, and few enough to stay under the limit on bytes.
const SCALED_PIXELS: usize = 3_000_000;
const JPEG_QUALITY: u8 = 85;

/// An image within the limits, or one that cannot be decoded, stays as it is. Scaling takes a while.
pub fn fit_image(image: Image) -> Image {
    scaled(&image, ALONE, false).unwrap_or(image)
}

/// For a service that takes few formats. `None` if the image cannot be decoded.
pub fn as_jpeg(image: &Image) -> Option<Image> {
    scaled(image, ALONE, true)
}

/// Makes a request's images fit together. If scaling is not enough, the oldest give way to a note.
pub(crate) fn fit_together(messages: &mut [Message]) {
    /// The last request's work, since the next one of a conversation has the same images.
    static SCALED: Mutex<Option<HashMap<u64, Option<Image>>>> = Mutex::new(None);

    let shown = messages.iter_mut().filter(|message| message.role == Role::User);
    let mut blocks = Vec::from_iter(shown.flat_map(|message| &mut message.blocks));
    let sizes = Vec::from_iter(blocks.iter().flat_map(|block| block.images()).map(|image| image.data.len()));
    let mut limits = ALONE;
    if sizes.len() > FEW_IMAGES {
        limits.edge = EDGE_AMONG_MANY;
    }
    if sizes.iter().sum::<usize>() > MOST_BYTES_TOGETHER {
        // An even share, which seldom changes, so that the provider's cache holds.
        limits.bytes = limits.bytes.min(MOST_BYTES_TOGETHER / sizes.len().min(MOST_IMAGES).next_power_of_two());
    }

    let (mut earlier, mut done) = (SCALED.lock().take().unwrap_or_default(), HashMap::new());
    let (mut count, mut bytes) = (0, 0);
    for block in blocks.iter_mut().rev() {
        count += block.images().len();
        for image in block.images_mut().iter_mut().filter(|_| count <= MOST_IMAGES) {
            let key = BuildHasherDefault::<DefaultHasher>::default().hash_one((&image.data, limits));
            let work = || earlier.remove(&key).unwrap_or_else(|| scaled(image, limits, false));
            if let Some(smaller) = done.entry(key).or_insert_with(work) {
                *image = smaller.clone();
            }
            bytes += image.data.len();
        }
        if count > MOST_IMAGES || bytes > MOST_BYTES_TOGETHER {
            block.leave_out_images("one request has no room for so many");
        }
    }
    *SCALED.lock() = Some(done);
}

/// A JPEG within the limits. `None` for an image that is within them already, unless `always`.
fn scaled(image: &Image, limits: Limits, always: bool) -> Option<Image> {
    let bytes = Cursor::new(BASE64_STANDARD.decode(&image.data).ok()?);
    let mut decoder = ImageReader::new(bytes).with_guessed_format().ok()?.into_decoder().ok()?;
    let (width, height) = decoder.dimensions();
    let edge = width.max(height);
    if image.data.len() <= limits.bytes && edge <= limits.edge && !always {
        return None;
    }
    // A small file can describe an enormous picture.
    image::Limits::default().reserve(decoder.total_bytes()).ok()?;
    // A photo takes about half a byte for each pixel.
    let pixels = SCALED_PIXELS.min(limits.bytes * 2) as f64;
    let scale = (pixels / (f64::from(width) * f64::from(height))).sqrt().min(1.0);
    let edge = ((f64::from(edge) * scale) as u32).min(limits.edge);
    let orientation = decoder.orientation().ok()?;
    let mut picture = DynamicImage::from_decoder(decoder).ok()?.thumbnail(edge, edge);
    picture.apply_orientation(orientation);

    // JPEG has no transparency, and dark text on nothing would vanish into black.
    let mut pixels = picture.into_rgba8();
    for pixel in pixels.pixels_mut() {
        let mut paper = Rgba([255; 4]);
        paper.blend(pixel);
        *pixel = paper;
    }
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY).encode_image(&pixels).ok()?;
    Some(Image { data: BASE64_STANDARD.encode(jpeg), mime_type: "image/jpeg".into() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clear_png(width: u32, padding: usize) -> Image {
        let mut png = Vec::new();
        image::RgbaImage::new(width, 10).write_to(&mut Cursor::new(&mut png), image::ImageFormat::Png).unwrap();
        png.resize(png.len() + padding, 0);
        Image { data: BASE64_STANDARD.encode(png), mime_type: "image/png".into() }
    }

    #[test]
    fn only_an_image_past_a_limit_is_changed() {
        assert_eq!(fit_image(clear_png(8000, 0)), clear_png(8000, 0));
        for (image, size) in [(clear_png(16_000, 0), (8000, 5)), (clear_png(20, 4_000_000), (20, 10))] {
            let fitted = fit_image(image);
            let picture = image::load_from_memory(&BASE64_STANDARD.decode(&fitted.data).unwrap()).unwrap().into_rgb8();
            assert_eq!((fitted.mime_type.as_str(), picture.dimensions()), ("image/jpeg", size));
            assert_eq!(picture[(0, 0)].0, [255; 3]);
        }
    }
}
