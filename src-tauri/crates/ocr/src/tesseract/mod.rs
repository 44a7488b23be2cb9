//! An installed Tesseract. It is often sure of a wrong digit, so a page is read twice, and the readings must agree.

mod lines;
mod prepare;
mod program;

use std::borrow::Cow;

use image::RgbImage;
use readback_types::{OcrEngine, Rect, Result};

use crate::doubt::{self, Bars};
use crate::frame::{Frame, quantile};
use crate::picture::turned;
use crate::{Scan, ScannedWord};
use prepare::Sheet;
use program::Found;
pub use program::Tesseract;

const BARS: Bars = Bars { letters: 0.6, digits: 0.88 };
/// The most that a word can score when the readings differ.
const DISPUTED: f32 = 0.3;
/// A page whose mean score is this high is upright.
const SURELY_UPRIGHT: f32 = 0.7;
/// The height in pixels at which type is read best.
const GOOD_HEIGHT: f32 = 46.0;
const FIRST_PIXELS: f32 = 4_000_000.0;
const MOST_PIXELS: f32 = 24_000_000.0;
/// Tesseract takes no longer side.
const MOST_SIDE: f32 = 32_000.0;

struct Reading {
    turns: u8,
    sheet: Sheet,
    scale: f32,
    words: Vec<Found>,
}

impl Reading {
    /// Text that is the wrong way up reads as many short, unsure words.
    fn evidence(&self) -> f32 {
        self.words.iter().map(|word| word.score.powi(4) * (word.length() - 1.0)).sum()
    }

    fn is_upright(&self) -> bool {
        let length: f32 = self.words.iter().map(Found::length).sum();
        let sure = self.words.iter().filter(|word| word.length() > 2.0).map(|word| word.score * word.length());
        sure.sum::<f32>() > SURELY_UPRIGHT * length
    }
}

impl Tesseract {
    pub(crate) fn read(&self, picture: &RgbImage) -> Result<Scan> {
        let whole = Frame::around(picture);
        let to_hold =
            |pixels: f32| (pixels / (whole.width * whole.height)).sqrt().min(MOST_SIDE / whole.width.max(whole.height));
        let look_at = |picture: &RgbImage, turns: u8| -> Result<Reading> {
            let (sheet, scale) = (Sheet::new(&turned(picture, turns)), to_hold(FIRST_PIXELS).min(1.0));
            Ok(Reading { words: self.words(&sheet.at(scale))?, turns, sheet, scale })
        };
        let (mut first, mut picture) = (look_at(picture, 0)?, Cow::Borrowed(picture));
        if let Some(negative) = prepare::negative_if_dark(&picture) {
            let other = look_at(&negative, 0)?;
            if other.evidence() > first.evidence() {
                (first, picture) = (other, Cow::Owned(negative));
            }
        }
        for turns in [2, 1, 3] {
            if !first.is_upright() {
                let other = look_at(&picture, turns)?;
                first = if other.evidence() > 1.5 * first.evidence() { other } else { first };
            }
        }

        let heights = first.words.iter().map(|word| (word.share.height() * first.sheet.frame.height, word.length()));
        let good = quantile(heights, 0.5).map_or(2.0, |height| GOOD_HEIGHT / height).min(4.0).min(to_hold(MOST_PIXELS));
        // At nearly the same size, it would make the same mistakes.
        let scale = if (0.75..1.33).contains(&(good / first.scale)) { first.scale * 1.4 } else { good };
        let second = self.words(&first.sheet.at(scale.min(to_hold(MOST_PIXELS))))?;
        let place = |word: Found| {
            let frame = first.sheet.frame.part(word.share);
            let (bounds, level) = (frame.bounds(), frame.level(&first.sheet.frame));
            ScannedWord { text: word.text, bounds, level, confidence: word.score }
        };
        let mut words = Vec::from_iter(compared(second, &first.words).into_iter().map(place));
        doubt::weigh(&mut words, &BARS);
        Ok(Scan { words, turns: first.turns, engine: OcrEngine::Tesseract, second_failure: None })
    }
}

/// The words of one reading, scored by whether the other bears them out, and then the words that only the other has.
fn compared(mut words: Vec<Found>, others: &[Found]) -> Vec<Found> {
    let missed = others.iter().filter(|other| !words.iter().any(|word| meet(word.share, other.share)));
    let missed = Vec::from_iter(missed.map(|other| Found { score: other.score.min(DISPUTED), ..other.clone() }));
    for word in &mut words {
        let there = Vec::from_iter(others.iter().filter(|other| meet(word.share, other.share)));
        word.score = match there.iter().find(|other| other.text == word.text) {
            Some(other) => (word.score + other.score) / 2.0,
            None => word.score.min(DISPUTED),
        };
    }
    [words, missed].concat()
}

fn meet(a: Rect, b: Rect) -> bool {
    let shared_height = a.bottom.min(b.bottom) - a.top.max(b.top);
    a.left < b.right && b.left < a.right && shared_height > 0.5 * a.height().min(b.height())
}
