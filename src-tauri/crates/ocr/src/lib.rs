//! Pictures, and the words in them, each with its box and how sure the engine is of it.
//!
//! Lines, columns and reading order are left to `documents`. Reading blocks for seconds, so it belongs in a worker.

mod doubt;
mod frame;
mod paddle;
pub mod picture;
mod tesseract;

use image::RgbImage;
use readback_types::{OcrEngine, Rect, Result, Word};
use serde::{Deserialize, Serialize};

use paddle::PpOcr;
pub use paddle::Weights;
pub use tesseract::Tesseract;

/// Stands for text that was seen and could not be read.
const UNREAD: &str = "\u{fffd}";
/// With more of its text in doubt than this, a page may hide a label as well as a value.
const MOST_IN_DOUBT: f32 = 0.35;

/// Where the engines are.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Engines {
    /// Tesseract takes the pages whose script PP-OCR does not know.
    PpOcr(Weights, Option<Tesseract>),
    Tesseract(Tesseract),
}

impl Engines {
    /// It changes with whatever could change what they read.
    pub fn identity(&self) -> String {
        let (weights, tesseract) = match self {
            Self::PpOcr(weights, tesseract) => (Some(weights), tesseract.as_ref()),
            Self::Tesseract(tesseract) => (None, Some(tesseract)),
        };
        let graphs = weights.into_iter().flat_map(|weights| [&weights.detector, &weights.recogniser]);
        let files = graphs.chain(tesseract.map(|tesseract| &tesseract.program));
        let stamps = files.map(|file| file.metadata().ok().map(|file| (file.len(), file.modified().ok())));
        format!("{:?} {:?}", Vec::from_iter(stamps), tesseract.map(|tesseract| &tesseract.languages))
    }
}

/// The engines, loaded.
pub enum Scanner {
    PpOcr(Box<PpOcr>, Option<Tesseract>),
    Tesseract(Tesseract),
}

pub struct Scan {
    pub words: Vec<ScannedWord>,
    /// Clockwise quarter turns that set the picture upright.
    pub turns: u8,
    pub engine: OcrEngine,
    /// Why the second engine, which might have made out more, did not read it.
    pub second_failure: Option<String>,
}

/// In pixels of the upright picture.
#[derive(Clone, Debug)]
pub struct ScannedWord {
    pub text: String,
    pub bounds: Rect,
    /// Where it would stand if the page were not skewed.
    pub level: Rect,
    /// Under `Word::LEGIBLE` if it may be misread.
    pub confidence: f32,
}

impl Scanner {
    pub fn load(engines: Engines) -> Result<Self> {
        Ok(match engines {
            Engines::PpOcr(weights, second) => Self::PpOcr(Box::new(PpOcr::load(&weights)?), second),
            Engines::Tesseract(tesseract) => Self::Tesseract(tesseract),
        })
    }

    /// An error's message is a cause, to follow "Could not read NAME: ".
    pub fn read(&self, picture: &RgbImage) -> Result<Scan> {
        match self {
            Self::Tesseract(tesseract) => tesseract.read(picture),
            Self::PpOcr(first, second) => {
                let scan = first.read(picture)?;
                let second =
                    second.as_ref().filter(|second| scan.is_partly_unread() && second.knows_more_than_english());
                Ok(match second.map(|second| second.read(picture)) {
                    Some(Ok(other)) if !other.is_partly_unread() && other.legible() > scan.legible() => other,
                    Some(Err(failure)) => Scan { second_failure: Some(failure.message), ..scan },
                    _ => scan,
                })
            }
        }
    }
}

impl Scan {
    /// Whether so much is in doubt that the page cannot count as read.
    pub fn is_partly_unread(&self) -> bool {
        let whole: f32 = self.words.iter().map(ScannedWord::length).sum();
        whole - self.legible() > MOST_IN_DOUBT * whole
    }

    /// The length of the text that is not in doubt.
    fn legible(&self) -> f32 {
        self.words.iter().filter(|word| word.confidence >= Word::LEGIBLE).map(ScannedWord::length).sum()
    }
}

impl ScannedWord {
    fn length(&self) -> f32 {
        self.level.width()
    }
}
