//! Sets a page's words upright, however the page or they are turned.

use std::collections::BTreeMap;

use hayro::hayro_syntax::page::Page as PdfPage;
use hayro::kurbo::{self, Affine, Vec2};
use readback_types::{Page, Rect};

use super::words::Word;
use crate::page::PlacedWord;

/// Words whose directions differ by fewer degrees are laid out together.
const SAME_DIRECTION: f64 = 4.0;

/// A page that is ready to be written.
pub struct Sheet {
    pub page: Page,
    pub words: Vec<PlacedWord>,
    pub rules: Vec<Rect>,
    /// Why some of it was not read.
    pub unread: Option<String>,
}

impl Sheet {
    /// With no `turns` given, the page is turned so that most of its words are upright.
    pub fn new(source: &PdfPage, words: Vec<Word>, rules: &[kurbo::Rect], turns: Option<u8>) -> Self {
        let directions = directions(&words);
        let turns =
            turns.unwrap_or_else(|| directions.first().map_or(0, |main| (-main / 90.0).round().rem_euclid(4.0) as u8));
        let (mut width, mut height) = source.render_dimensions();
        let mut turn = Affine::IDENTITY;
        for _ in 0..turns {
            turn = Affine::new([0.0, 1.0, -1.0, 0.0, height.into(), 0.0]) * turn;
            (width, height) = (height, width);
        }

        // Words in another direction, such as a watermark or a note in the margin, are read after the rest.
        let centre = kurbo::Point::new(width.into(), height.into()).midpoint(kurbo::Point::ZERO);
        let levellers = Vec::from_iter(directions.iter().zip(1..).map(|(direction, place)| {
            let slant = difference(direction + 90.0 * f64::from(turns), 0.0);
            let is_main = place == 1 && slant.abs() <= 45.0;
            let below = if is_main { 0.0 } else { f64::from(place) * f64::from(width + height) };
            Affine::translate((0.0, below)) * Affine::rotate_about(-slant.to_radians(), centre) * turn
        }));
        let placed = words.into_iter().map(|word| {
            let own = degrees(word.along);
            let direction = directions.iter().position(|direction| difference(own, *direction).abs() < SAME_DIRECTION);
            let level = word.bounds(direction.map_or(turn, |at| levellers[at]));
            PlacedWord { bounds: plain(word.bounds(turn)), level: plain(level), text: word.text, confidence: None }
        });
        Self {
            page: Page { width, height, turns, ..Page::default() },
            words: placed.collect(),
            rules: rules.iter().map(|rule| plain(turn.transform_rect_bbox(*rule))).collect(),
            unread: None,
        }
    }

    pub fn unread(source: &PdfPage, cause: &str) -> Self {
        Self { unread: Some(cause.into()), ..Self::new(source, Vec::new(), &[], None) }
    }
}

fn plain(kurbo::Rect { x0, y0, x1, y1 }: kurbo::Rect) -> Rect {
    [x0, y0, x1, y1].map(|side| side as f32).into()
}

/// Clockwise from level.
fn degrees(along: Vec2) -> f64 {
    along.angle().to_degrees()
}

fn difference(a: f64, b: f64) -> f64 {
    (a - b + 180.0).rem_euclid(360.0) - 180.0
}

/// The directions that the words run in, with the commonest first.
fn directions(words: &[Word]) -> Vec<f64> {
    let mut letters = BTreeMap::new();
    for word in words {
        *letters.entry((degrees(word.along) * 10.0).round() as i32).or_insert(0) += word.text.len();
    }
    let mut tenths = Vec::from_iter(letters);
    tenths.sort_by_key(|&(tenths, letters)| (std::cmp::Reverse(letters), tenths.abs()));
    let mut directions: Vec<f64> = Vec::new();
    for direction in tenths.into_iter().map(|(tenths, _)| f64::from(tenths) / 10.0) {
        if directions.iter().all(|other| difference(direction, *other).abs() >= SAME_DIRECTION - 0.1) {
            directions.push(direction);
        }
    }
    directions
}
