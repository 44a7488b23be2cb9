//! What any file or text becomes before a reader sees it. Every range is in bytes of the document's `text`.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Parts the cells of a row. Two spaces, so that neighbours never read as one number with a space in it.
pub const BETWEEN_CELLS: &str = "  ";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    /// In reading order, with a label beside its value and a table's row on one line.
    pub text: Arc<String>,
    pub layout: Layout,
    pub gaps: Vec<Gap>,
}

impl From<String> for Document {
    /// Text alone, with no layout.
    fn from(text: String) -> Self {
        Self { text: Arc::new(text), ..Self::default() }
    }
}

/// Each list is in the order of the text. The record stores this as JSON, so a change needs a default or a migration.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    pub pages: Vec<Page>,
    /// The words that stand on pages.
    pub words: Vec<Word>,
    pub cells: Vec<Cell>,
    pub regions: Vec<Region>,
}

/// A page of a PDF, or a picture.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Page {
    pub range: Range<usize>,
    /// As it is shown, after `turns`: in points for a PDF and pixels for a picture.
    pub width: f32,
    pub height: f32,
    /// The attachments to open, each within the last, to reach its file. Empty for the file itself.
    pub attachment: Vec<usize>,
    /// Its place in that file, from 0.
    pub index: usize,
    /// Clockwise quarter turns that set it upright, after any that the file itself asks for.
    pub turns: u8,
    /// Who read it, if it is a scan.
    pub ocr: Option<OcrEngine>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum OcrEngine {
    PpOcr,
    Tesseract,
}

/// In its page's units, from the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(from = "[f32; 4]", into = "[f32; 4]")]
#[ts(as = "[f32; 4]")]
pub struct Rect {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

impl From<[f32; 4]> for Rect {
    fn from([left, top, right, bottom]: [f32; 4]) -> Self {
        Self { left, top, right, bottom }
    }
}

impl From<Rect> for [f32; 4] {
    /// To a tenth, which halves the JSON of a page.
    fn from(Rect { left, top, right, bottom }: Rect) -> Self {
        [left, top, right, bottom].map(|edge| (edge * 10.0).round() / 10.0)
    }
}

impl Rect {
    pub fn width(self) -> f32 {
        self.right - self.left
    }

    pub fn height(self) -> f32 {
        self.bottom - self.top
    }

    /// The smallest box that holds both.
    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "WrittenWord", into = "WrittenWord")]
pub struct Word {
    pub range: Range<usize>,
    pub bounds: Rect,
    /// From 0 to 1, if OCR read it.
    pub confidence: Option<f32>,
}

/// With no keys, as a long file has very many.
type WrittenWord = (usize, usize, Rect, Option<f32>);

impl From<WrittenWord> for Word {
    fn from((start, end, bounds, confidence): WrittenWord) -> Self {
        Self { range: start..end, bounds, confidence }
    }
}

impl From<Word> for WrittenWord {
    fn from(Word { range, bounds, confidence }: Word) -> Self {
        (range.start, range.end, bounds, confidence)
    }
}

impl Word {
    /// Each engine's scores are scaled so that a word under this may be misread.
    pub const LEGIBLE: f32 = 0.9;

    pub fn is_illegible(&self) -> bool {
        self.confidence.is_some_and(|confidence| confidence < Self::LEGIBLE)
    }
}

/// Words that stand together on one row, apart from their neighbours. It is never empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub range: Range<usize>,
    /// The table, sheet, page or run of aligned lines that it is in. The rest is comparable only within one grid.
    pub grid: u32,
    /// From the top. Cells side by side share it.
    pub row: u32,
    /// From the left. The cells of one column of a table share it.
    pub column: u32,
    /// Its extent across the grid: in the page's units, in characters, or in columns where markup gives them.
    /// One cell is above another where these overlap.
    pub left: f32,
    pub right: f32,
    /// The markup calls it a heading.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_heading: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Region {
    pub range: Range<usize>,
    pub kind: RegionKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum RegionKind {
    /// An older message, under a reply.
    Quoted,
    /// A message that is being passed on.
    Forwarded,
    Struck,
}

/// A page, an attachment or a stretch of text that could not be read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Gap {
    /// Such as "page 3" or "the attachment scan.heic".
    pub what: String,
    /// Such as "it is locked with a password."
    pub cause: String,
}

impl std::fmt::Display for Gap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Not read: {}. Cause: {}", self.what, self.cause)
    }
}

impl Document {
    /// For someone who gets the text alone, and must know if it is not all.
    pub fn text_with_gaps(&self) -> Arc<String> {
        if self.gaps.is_empty() {
            return self.text.clone();
        }
        let notes = String::from_iter(self.gaps.iter().map(|gap| format!("\n\n[{gap}]")));
        Arc::new(format!("{}{notes}", self.text.trim_end()).trim_start().into())
    }

    /// The engines that read its scanned pages.
    pub fn ocr_engines(&self) -> Vec<OcrEngine> {
        let mut engines = Vec::from_iter(self.layout.pages.iter().filter_map(|page| page.ocr));
        engines.sort_unstable();
        engines.dedup();
        engines
    }

    /// The words on pages that `range` touches.
    pub fn words_in(&self, range: &Range<usize>) -> &[Word] {
        overlapping(&self.layout.words, range, |word| &word.range)
    }

    pub fn cells_in(&self, range: &Range<usize>) -> &[Cell] {
        overlapping(&self.layout.cells, range, |cell| &cell.range)
    }

    /// The index in `layout.pages` of the page that holds this byte.
    pub fn page_at(&self, at: usize) -> Option<usize> {
        let pages = &self.layout.pages;
        let index = pages.partition_point(|page| page.range.end <= at);
        pages.get(index).is_some_and(|page| page.range.start <= at).then_some(index)
    }
}

/// The items that `range` touches. They must be in order, and not overlap one another.
pub fn overlapping<'a, T>(items: &'a [T], range: &Range<usize>, place: impl Fn(&T) -> &Range<usize>) -> &'a [T] {
    let rest = &items[items.partition_point(|item| place(item).end <= range.start)..];
    &rest[..rest.partition_point(|item| place(item).start < range.end)]
}
