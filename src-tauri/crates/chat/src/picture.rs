//! Scaling down the images that some provider would refuse for their size, such as a phone's photos.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageDecoder, ImageReader, Pixel, Rgba};
use readback_types::Image;

/// Anthropic's limits, which are the strictest.
const MOST_BASE64_BYTES: usize = 5_000_000;
const LONGEST_EDGE: u32 = 8000;
/// More than any provider keeps, and few enough to stay under the limit on bytes.
const SCALED_PIXELS: f64 = 3e6;
const JPEG_QUALITY: u8 = 85;

/// An image within the limits, or one that cannot be decoded, stays as it is. Scaling takes a while.
pub fn fit_image(image: Image) -> Image {
    match scaled_jpeg(&image) {
        Some(jpeg) => Image { data: BASE64_STANDARD.encode(jpeg), mime_type: "image/jpeg".into() },
        None => image,
    }
}

fn scaled_jpeg(image: &Image) -> Option<Vec<u8>> {
    let bytes = Cursor::new(BASE64_STANDARD.decode(&image.data).ok()?);
    let mut decoder = ImageReader::new(bytes).with_guessed_format().ok()?.into_decoder().ok()?;
    let (width, height) = decoder.dimensions();
    let edge = width.max(height);
    if image.data.len() <= MOST_BASE64_BYTES && edge <= LONGEST_EDGE {
        return None;
    }
    // A small file can describe an enormous picture.
    image::Limits::default().reserve(decoder.total_bytes()).ok()?;
    let scale = (SCALED_PIXELS / (f64::from(width) * f64::from(height))).sqrt().min(1.0);
    let edge = ((f64::from(edge) * scale) as u32).min(LONGEST_EDGE);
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
    Some(jpeg)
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
