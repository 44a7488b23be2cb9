//! OCR as the formats see it: nothing is looked for or loaded until a scan is met.

use std::sync::OnceLock;

use image::RgbImage;
use readback_ocr::{Engines, Scanner};
use readback_types::{Error, ErrorCode, OcrEngine, Result};

use crate::page::PlacedWord;

/// The cause of a gap that the same engines would leave again.
pub(crate) const FAINT: &str = "much of its text could not be made out. Scan it more sharply or, if it is in another \
                                script, install Tesseract with its language.";

pub(crate) struct Ocr {
    /// Is asked before each scan, and may refuse it.
    permit: Box<dyn Fn() -> Result<Engines> + Send + Sync>,
    scanner: OnceLock<Result<Scanner>>,
}

pub(crate) struct Scan {
    /// In pixels of the upright picture.
    pub words: Vec<PlacedWord>,
    pub width: f32,
    pub height: f32,
    /// Clockwise quarter turns that set the picture upright.
    pub turns: u8,
    pub engine: OcrEngine,
    /// The cause of a gap, if much of the text could not be made out.
    pub unread: Option<String>,
}

impl Ocr {
    pub fn new(permit: impl Fn() -> Result<Engines> + Send + Sync + 'static) -> Self {
        Self { permit: Box::new(permit), scanner: OnceLock::new() }
    }

    /// For formats that hold no pictures.
    pub fn none() -> Self {
        Self::new(|| Err(Error::new(ErrorCode::Settings, "it is a scan, and there is no OCR here.")))
    }

    /// An error's message is a cause, for `unreadable` or a gap.
    pub fn read(&self, picture: &RgbImage) -> Result<Scan> {
        let engines = (self.permit)()?;
        let scan = self.scanner.get_or_init(|| Scanner::load(engines)).as_ref().map_err(Error::clone)?.read(picture)?;
        let unread = scan.is_partly_unread().then(|| match &scan.second_failure {
            Some(cause) => format!("much of its text could not be made out, and {cause}"),
            None => FAINT.into(),
        });
        let (width, height) = (picture.width() as f32, picture.height() as f32);
        let (width, height) = if scan.turns % 2 == 1 { (height, width) } else { (width, height) };
        let words = scan.words.into_iter().map(|word| PlacedWord {
            text: word.text,
            bounds: word.bounds,
            level: word.level,
            confidence: Some(word.confidence),
        });
        Ok(Scan { words: words.collect(), width, height, turns: scan.turns, engine: scan.engine, unread })
    }
}
