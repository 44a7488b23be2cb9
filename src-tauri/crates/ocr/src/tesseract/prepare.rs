//! Makes a photo look like the scan that Tesseract expects: level, and evenly lit.

use image::imageops::{self, FilterType};
use image::{GrayImage, Luma, RgbImage};

use crate::frame::Frame;

const MOST_SKEW_DEGREES: f32 = 15.0;
const SKEW_STEP_DEGREES: f32 = 0.2;
/// The paper's brightness is taken from patches, so many to the picture's shorter side.
const PATCHES: u32 = 16;
const INK: u8 = 170;

pub struct Sheet {
    /// Where it lies on the picture.
    pub frame: Frame,
    grey: GrayImage,
}

impl Sheet {
    pub fn new(picture: &RgbImage) -> Self {
        let (whole, grey) = (Frame::around(picture), evenly_lit(picture));
        let angle = skew(&grey);
        if angle.abs().to_degrees() < 2.0 * SKEW_STEP_DEGREES {
            return Self { frame: whole, grey };
        }
        let room = Frame { angle, ..whole }.bounds();
        let frame = Frame { angle, width: room.width().round(), height: room.height().round(), ..whole };
        Self { frame, grey: evenly_lit(&frame.cut(picture, frame.width as u32, frame.height as u32)) }
    }

    pub fn at(&self, scale: f32) -> GrayImage {
        let side = |side: u32| ((side as f32 * scale) as u32).max(1);
        imageops::resize(&self.grey, side(self.grey.width()), side(self.grey.height()), FilterType::Triangle)
    }
}

/// A dark picture may be light type, as a screenshot in a dark theme is.
pub fn negative_if_dark(picture: &RgbImage) -> Option<RgbImage> {
    let dark = picture.iter().filter(|light| **light < 100).count();
    (3 * dark > 2 * picture.len()).then(|| {
        let mut negative = picture.clone();
        imageops::invert(&mut negative);
        negative
    })
}

/// Each pixel against the brightest near it.
fn evenly_lit(picture: &RgbImage) -> GrayImage {
    let mut grey = imageops::grayscale(picture);
    let (width, height) = grey.dimensions();
    let patch = (width.min(height) / PATCHES).max(32);
    let mut paper = GrayImage::from_pixel(width.div_ceil(patch), height.div_ceil(patch), Luma([1]));
    for (x, y, pixel) in grey.enumerate_pixels() {
        let brightest = &mut paper[(x / patch, y / patch)][0];
        *brightest = pixel[0].max(*brightest);
    }
    let paper = imageops::resize(&paper, width, height, FilterType::Triangle);
    for (pixel, paper) in grey.iter_mut().zip(paper.iter()) {
        *pixel = (f32::from(*pixel) * 255.0 / f32::from(*paper)) as u8;
    }
    grey
}

/// The angle along which the ink falls into the sharpest rows.
fn skew(grey: &GrayImage) -> f32 {
    let ink = || grey.enumerate_pixels().filter(|(.., pixel)| pixel[0] < INK).map(|(x, y, _)| (x as f32, y as f32));
    let ink = Vec::from_iter(ink().step_by(ink().count() / 40_000 + 1));
    let (width, height) = (grey.width() as f32, grey.height() as f32);
    let row_height = (width.min(height) / 400.0).max(2.0);
    let sharpness = |angle: f32| {
        let (sin, cos) = angle.sin_cos();
        let mut rows = vec![0_i64; ((2.0 * width + height) / row_height) as usize + 1];
        ink.iter().for_each(|(x, y)| rows[((width + y * cos - x * sin) / row_height) as usize] += 1);
        rows.windows(2).map(|pair| (pair[1] - pair[0]).pow(2)).sum::<i64>()
    };
    let steps = (MOST_SKEW_DEGREES / SKEW_STEP_DEGREES) as i32;
    let angle = |step: i32| (step as f32 * SKEW_STEP_DEGREES).to_radians();
    (-steps..=steps).max_by_key(|&step| (sharpness(angle(step)), -step.abs())).map_or(0.0, angle)
}
