//! Finds the lines of text. The graph gives each pixel's chance of lying in the core of one.

use std::path::Path;

use image::{RgbImage, imageops};
use readback_types::{Rect, Result};
use rten::Model;
use rten_imageproc::{IMAGENET_MEAN, IMAGENET_STD_DEV, RetrievalMode, find_contours};
use rten_tensor::NdTensor;
use rten_tensor::prelude::*;

use super::{failed, load_graph, run};
use crate::frame::{Frame, quantile};
use crate::picture::resized;

/// The time goes with the pixels, so a first look takes few.
const FIRST_LOOK: f32 = 600_000.0;
/// But a long receipt is not shrunk to a sliver.
const LEAST_SIDE: f32 = 448.0;
const MOST_PIXELS: f32 = 8_000_000.0;
const MOST_ENLARGED: f32 = 2.0;
/// Lines lower than this, in the graph's pixels, run together or go unseen.
const LEAST_HEIGHT: f32 = 11.0;
const GOOD_HEIGHT: f32 = 18.0;
/// The graph's memory goes with its input, so a large picture goes through in overlapping tiles.
const TILE: u32 = 1408;
const OVERLAP: u32 = 64;
/// The graph takes only multiples of this.
const STEP: u32 = 32;

const IN_CORE: f32 = 0.3;
const LEAST_MEAN: f32 = 0.5;
/// How far a core grows to take in its letters, against its area over its perimeter.
const GROWTH: f32 = 1.6;

pub struct Detector(Model);

impl Detector {
    pub fn load(path: &Path) -> Result<Self> {
        load_graph(path).map(Self)
    }

    /// Each frame lies within 45° of level. Small print gets a second, closer look.
    pub fn lines(&self, picture: &RgbImage) -> Result<Vec<Frame>> {
        let Frame { width, height, .. } = Frame::around(picture);
        let to_hold = |pixels: f32| (pixels / (width * height)).sqrt();
        let most = to_hold(MOST_PIXELS).min(MOST_ENLARGED);
        let scale = to_hold(FIRST_LOOK).max((LEAST_SIDE / width.min(height)).min(1.0)).min(most);
        let frames = self.look(picture, scale)?;
        let sizes = frames.iter().map(|frame| (frame.height.min(frame.width), frame.height.max(frame.width)));
        let closer = match quantile(sizes, 0.1) {
            Some(small) if small * scale >= LEAST_HEIGHT => return Ok(frames),
            Some(small) => (GOOD_HEIGHT / small).min(most),
            None => (2.0 * scale).min(1.0).min(most),
        };
        if closer > 1.2 * scale { self.look(picture, closer) } else { Ok(frames) }
    }

    fn look(&self, picture: &RgbImage, scale: f32) -> Result<Vec<Frame>> {
        let side = |side: u32| ((side as f32 * scale / STEP as f32).round() as u32).max(1) * STEP;
        let small = resized(picture, side(picture.width()), side(picture.height()));
        let chances = self.chances(&small)?;
        let back = [picture.width() as f32 / small.width() as f32, picture.height() as f32 / small.height() as f32];
        let cores = find_contours(chances.map(|&chance| chance > IN_CORE).view(), RetrievalMode::External);
        let frames = cores.iter().filter_map(|outline| {
            let corners = outline.iter().flat_map(|point| {
                let corner = |[x, y]: [i32; 2]| [(point.x + x) as f32 * back[0], (point.y + y) as f32 * back[1]];
                [[0, 0], [1, 0], [0, 1], [1, 1]].map(corner)
            });
            let core = enclosing(&Vec::from_iter(corners));
            let is_text =
                core.width.min(core.height) * scale >= 2.5 && mean_within(&core, &chances, back) >= LEAST_MEAN;
            let growth = GROWTH * core.width * core.height / (core.width + core.height);
            is_text.then_some(Frame { width: core.width + growth, height: core.height + growth, ..core })
        });
        Ok(frames.collect())
    }

    fn chances(&self, picture: &RgbImage) -> Result<NdTensor<f32, 2>> {
        let mut chances = NdTensor::zeros([picture.height() as usize, picture.width() as usize]);
        for [top, bottom, first_row] in tiles(picture.height()) {
            for [left, right, first_column] in tiles(picture.width()) {
                let tile = imageops::crop_imm(picture, left, top, right - left, bottom - top).to_image();
                let found = run::<4>(&self.0, &tile, [IMAGENET_MEAN, IMAGENET_STD_DEV], None)?;
                if found.shape() != [1, 1, tile.height() as usize, tile.width() as usize] {
                    return Err(failed("the detector gave no map of the picture"));
                }
                let range = |start: u32, end: u32| start as usize..end as usize;
                let kept = found.slice((0, 0, (first_row - top) as usize.., (first_column - left) as usize..));
                chances.slice_mut((range(first_row, bottom), range(first_column, right))).copy_from(&kept);
            }
        }
        Ok(chances)
    }
}

/// Each tile's start and end along one side, and the place from which it takes over from the one before.
fn tiles(side: u32) -> impl Iterator<Item = [u32; 3]> {
    let stride = side.div_ceil(side.div_ceil(TILE)).next_multiple_of(STEP);
    let tile = move |from: u32| [from.saturating_sub(OVERLAP), (from + stride + OVERLAP).min(side), from];
    (0..side).step_by(stride as usize).map(tile)
}

/// The smallest frame around the points. `rten_imageproc::min_area_rect` goes wrong where many lie on one line.
fn enclosing(points: &[[f32; 2]]) -> Frame {
    let at_angle = |degrees: f32| {
        let axes = Frame { centre: [0.0; 2], angle: degrees.to_radians(), width: 0.0, height: 0.0 };
        let (sin, cos) = axes.angle.sin_cos();
        let places = points.iter().map(|[x, y]| [x * cos + y * sin, y * cos - x * sin]);
        let extent = places.map(|[along, down]| Rect::from([along, down, along, down])).reduce(Rect::union);
        let extent = extent.unwrap_or_default();
        let centre = axes.point((extent.left + extent.right) / 2.0, (extent.top + extent.bottom) / 2.0);
        Frame { centre, width: extent.width(), height: extent.height(), ..axes }
    };
    let smaller = |a: Frame, b: Frame| if b.width * b.height < a.width * a.height { b } else { a };
    [3.0, 0.2].into_iter().fold(at_angle(0.0), |best, step: f32| {
        (-15..=15).map(|steps| at_angle(best.angle.to_degrees() + steps as f32 * step)).fold(best, smaller)
    })
}

/// Along the middle of the frame's longer side, where even a bent line has its core.
fn mean_within(frame: &Frame, chances: &NdTensor<f32, 2>, back: [f32; 2]) -> f32 {
    const SAMPLES: usize = 32;
    let frame = frame.turned((frame.height > frame.width).into());
    let sample = |at: usize| {
        let [x, y] = frame.point(((at as f32 + 0.5) / SAMPLES as f32 - 0.5) * frame.width, 0.0);
        chances.get([(y / back[1]) as usize, (x / back[0]) as usize]).copied().unwrap_or(0.0)
    };
    (0..SAMPLES).map(sample).sum::<f32>() / SAMPLES as f32
}
