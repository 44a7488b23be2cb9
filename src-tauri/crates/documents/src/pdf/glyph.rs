//! One character on a page. Places are in points from the top left of the page as it is shown.

use hayro::kurbo::{Point, Rect, Vec2};

/// A character whose font does not say what it is.
pub const UNKNOWN: char = char::REPLACEMENT_CHARACTER;

/// PDFs give no ascent, so every font is taken to rise this far, and to drop the rest of its size.
pub const ASCENT: f64 = 0.8;

#[derive(Clone, Copy, Debug)]
pub struct Glyph {
    pub letter: char,
    /// On the baseline.
    pub start: Point,
    /// Of length 1.
    pub along: Vec2,
    pub width: f64,
    pub size: f64,
    pub layer: Layer,
    /// Which of the page's clipped boxes it was drawn in. Reports often give each cell its own.
    pub frame: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layer {
    Page,
    /// The unseen text that an OCR program laid over or under a scan.
    Scan,
    /// Form fields, stamps and notes.
    Annotation,
}

impl Glyph {
    pub fn up(&self) -> Vec2 {
        Vec2::new(self.along.y, -self.along.x)
    }

    pub fn end(&self) -> Point {
        self.start + self.along * self.width
    }

    pub fn centre(&self) -> Point {
        self.start + self.along * (self.width / 2.0) + self.up() * ((ASCENT - 0.5) * self.size)
    }

    pub fn bounds(&self) -> Rect {
        let (x, y) = (self.along.x.abs(), self.along.y.abs());
        Rect::from_center_size(self.centre(), (x * self.width + y * self.size, y * self.width + x * self.size))
    }

    pub fn is_space(&self) -> bool {
        self.letter == ' '
    }

    /// How far `next` starts after this one's end, and how far above it, in sizes of the larger type.
    pub fn step_to(&self, next: &Self) -> (f64, f64) {
        let step = (next.start - self.end()) / self.size.max(next.size);
        (step.dot(self.along), step.dot(self.up()))
    }
}
