//! PP-OCR: one graph finds the lines of text, and another reads each.

mod detect;
mod ink;
mod recognise;
mod weights;

use std::fmt::Display;
use std::path::Path;

use image::RgbImage;
use readback_types::{Error, ErrorCode, OcrEngine, Rect, Result};
use rten::{Model, ModelOptions, RunOptions};
use rten_tensor::NdTensor;

use crate::doubt::{self, Bars};
use crate::frame::{Frame, quantile};
use crate::picture::turned;
use crate::{Scan, ScannedWord};
use detect::Detector;
use recognise::{Line, Recogniser};
pub use weights::Weights;

const BARS: Bars = Bars { letters: 0.7, digits: 0.95 };
/// Bounds the time that a page can take.
const MOST_LINES: usize = 3000;
/// A box this many times as long as it is high shows which way its text runs.
const LONG: f32 = 2.5;
/// Lines are tried both ways up, so many at a time, until the scores of one way lead clearly.
const PROBES: usize = 3;
const PROBE_ROUNDS: usize = 4;
const CLEAR_LEAD: f32 = 1.0;
/// Lines that read this well are not upside down.
const SURELY_UPRIGHT: f32 = 0.95;
/// A page that reads worse than this either way up is left as it is.
const READABLE: f32 = 0.6;
/// The detector leaves this share of a box's height clear, above the letters and again below.
const MARGIN: f32 = 0.12;

pub struct PpOcr {
    detector: Detector,
    recogniser: Recogniser,
}

impl PpOcr {
    pub(crate) fn load(weights: &Weights) -> Result<Self> {
        Ok(Self { detector: Detector::load(&weights.detector)?, recogniser: Recogniser::load(&weights.recogniser)? })
    }

    pub(crate) fn read(&self, picture: &RgbImage) -> Result<Scan> {
        let mut frames = self.detector.lines(picture)?;
        let turns = self.turns(picture, &frames)?;
        let picture = turned(picture, turns);
        if turns != 0 {
            frames = self.detector.lines(&picture)?;
        }
        if frames.len() > MOST_LINES {
            let message = format!("it has over {MOST_LINES} pieces of text on one page. Split it into parts.");
            return Err(Error::new(ErrorCode::Unreadable, message));
        }
        let skew = quantile(frames.iter().filter(|frame| is_long(frame)).map(|frame| (frame.angle, frame.width)), 0.5);
        let page = Frame { angle: skew.unwrap_or(0.0), ..Frame::around(&picture) };
        let (sideways, mut frames): (Vec<_>, Vec<_>) = frames.into_iter().partition(|frame| is_long(&frame.turned(1)));
        for frame in frames.iter_mut().filter(|frame| !is_long(frame)) {
            frame.angle = page.angle;
        }

        let mut words = Vec::new();
        for line in self.recogniser.read(&picture, &frames)? {
            words.extend(words_of(line, |word| word.level(&page)));
        }
        // A note up the margin would cut across every line, so it is laid under the page.
        let mut foot = page.width + page.height;
        for frame in sideways {
            let ways = self.recogniser.read(&picture, &[0, 1, 3].map(|turns| frame.turned(turns)))?;
            let Some(line) = ways.into_iter().max_by(|a, b| a.evidence().total_cmp(&b.evidence())) else { continue };
            let (whole, is_upright) = (line.frame, line.frame == frame);
            foot += 2.0 * frame.width;
            words.extend(words_of(line, |word| {
                let Rect { left, top, right, bottom } = word.level(&whole);
                if is_upright { word.level(&page) } else { [left, foot, right, foot + bottom - top].into() }
            }));
        }
        doubt::weigh(&mut words, &BARS);
        Ok(Scan { words, turns, engine: OcrEngine::PpOcr, second_failure: None })
    }

    /// The boxes show whether the text runs across or down, and a few of them are read to tell which end is up.
    fn turns(&self, picture: &RgbImage, frames: &[Frame]) -> Result<u8> {
        let long = |turns: u8| Vec::from_iter(frames.iter().map(|frame| frame.turned(turns)).filter(is_long));
        let length = |frames: &[Frame]| frames.iter().map(|frame| frame.width).sum::<f32>();
        let (across, down) = (long(0), long(1));
        let (turns, mut probes) = if length(&down) > length(&across) { (1, down) } else { (0, across) };
        // About a dozen letters: enough to tell, and quick to read.
        let misfit = |frame: &Frame| (frame.width / frame.height - 6.0).abs();
        probes.sort_by(|a, b| misfit(a).total_cmp(&misfit(b)));
        let (mut lead, mut reads_flipped) = (0.0, false);
        for probes in probes.chunks(PROBES).take(PROBE_ROUNDS) {
            let score = |flip: u8| -> Result<f32> {
                let frames = Vec::from_iter(probes.iter().map(|frame| frame.turned(flip)));
                Ok(self.recogniser.read(picture, &frames)?.iter().map(Line::score).sum())
            };
            let as_it_is = score(0)?;
            if lead >= 0.0 && as_it_is >= SURELY_UPRIGHT * PROBES as f32 {
                break;
            }
            let flipped = score(2)?;
            lead += as_it_is - flipped;
            reads_flipped |= flipped >= READABLE * probes.len() as f32;
            if lead.abs() > CLEAR_LEAD {
                break;
            }
        }
        Ok(if lead < 0.0 && reads_flipped { turns + 2 } else { turns })
    }
}

fn is_long(frame: &Frame) -> bool {
    frame.width >= LONG * frame.height
}

fn words_of(line: Line, level: impl Fn(&Frame) -> Rect) -> Vec<ScannedWord> {
    let word = |text: String, left: f32, right: f32, score: f32| {
        let frame = line.frame.part(Rect { left, top: MARGIN, right, bottom: 1.0 - MARGIN });
        ScannedWord { text, bounds: frame.bounds(), level: level(&frame), confidence: score }
    };
    line.words.into_iter().map(|read| word(read.text, read.left, read.right, read.score)).collect()
}

fn load_graph(path: &Path) -> Result<Model> {
    ModelOptions::with_all_ops().prepack_weights(true).load_file(path).map_err(|cause| unusable(path, cause))
}

fn unusable(path: &Path, cause: impl Display) -> Error {
    let next = "Replace the file, or remove local/ocr in Settings to fetch it again.";
    Error::new(ErrorCode::Model, format!("the OCR model {} cannot be used ({cause}). {next}", path.display()))
}

/// Runs a graph on one picture. Both take blue, green and red planes, each less its mean and over its deviation.
fn run<const N: usize>(
    graph: &Model,
    picture: &RgbImage,
    [mean, deviation]: [[f32; 3]; 2],
    options: Option<RunOptions>,
) -> Result<NdTensor<f32, N>> {
    let mut planes = Vec::with_capacity(picture.len());
    for plane in 0..3 {
        let value = |pixel: &[u8]| (f32::from(pixel[2 - plane]) / 255.0 - mean[plane]) / deviation[plane];
        planes.extend(picture.chunks_exact(3).map(value));
    }
    let input = NdTensor::from_data([1, 3, picture.height() as usize, picture.width() as usize], planes);
    graph.run_one(input.into(), options).map_err(failed)?.try_into().map_err(failed)
}

fn failed(cause: impl Display) -> Error {
    Error::new(ErrorCode::Model, format!("the OCR model failed ({cause}). Check that its files are PP-OCR's."))
}
