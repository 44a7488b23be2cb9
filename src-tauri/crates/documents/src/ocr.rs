//! OCR as the formats see it.

use image::RgbImage;
use readback_types::{Error, ErrorCode, OcrEngine, Result};

use crate::page::PlacedWord;

pub(crate) struct Ocr;

pub(crate) struct Scan {
    /// In pixels of the upright picture.
    pub words: Vec<PlacedWord>,
    pub width: f32,
    /// Clockwise quarter turns that set the picture upright.
    pub turns: u8,
    pub engine: OcrEngine,
    /// The cause of a gap, if much of the text could not be made out.
    pub unread: Option<String>,
}

impl Ocr {
    pub fn none() -> Self {
        Self
    }

    /// An error's message is a cause, for `unreadable` or a gap.
    pub fn read(&self, _: &RgbImage) -> Result<Scan> {
        Err(Error::new(ErrorCode::Settings, "the PDF has no text layer. Run it through an OCR program first."))
    }
}
