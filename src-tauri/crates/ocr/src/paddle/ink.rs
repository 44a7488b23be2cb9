//! Ink that no word accounts for. The recogniser passes in silence over a smudged digit, or a script that it lacks.

use std::ops::Range;

use image::RgbImage;

use super::recognise::LineWord;
use crate::UNREAD;
use crate::frame::quantile;

/// How much stray ink makes a lost character, and a lost word, against the line's height.
const LOST_CHARACTER: f32 = 0.4;
const LOST_WORD: f32 = 0.9;
/// A column holds ink if it is this dark, against the line's darker columns. Rules and leaders are lighter.
const INKED: f32 = 0.3;

/// Adds an unread word for each long stretch of stray ink, and doubts a number that has a short one beside it.
pub fn account_for(strip: &RgbImage, words: Vec<LineWord>) -> Vec<LineWord> {
    let inked = inked_columns(strip);
    let stray = |gap: &Range<f32>| {
        let column = |share: f32| (share * inked.len() as f32) as usize;
        let columns = inked.get(column(gap.start)..column(gap.end)).unwrap_or_default();
        columns.iter().filter(|&&is_inked| is_inked).count() as f32 / strip.height() as f32
    };
    let mut all: Vec<LineWord> = Vec::new();
    for mut next in words.into_iter().map(Some).chain([None]) {
        let gap = all.last().map_or(0.0, |word| word.right)..next.as_ref().map_or(1.0, |word| word.left);
        if stray(&gap) >= LOST_WORD {
            all.push(LineWord { text: UNREAD.into(), left: gap.start, right: gap.end, score: 0.0 });
        } else if stray(&gap) >= LOST_CHARACTER {
            let is_figure = |c: char| c.is_ascii_digit() || c == '.' || c == ',';
            let before = all.last_mut().filter(|word| word.text.ends_with(is_figure));
            let after = next.as_mut().filter(|word| word.text.starts_with(is_figure));
            before.into_iter().chain(after).for_each(|word| word.score = word.score.min(0.5));
        }
        all.extend(next);
    }
    all
}

/// By the middle rows, which every letter crosses. The paper may be the darker of the two.
fn inked_columns(strip: &RgbImage) -> Vec<bool> {
    let shade = |x: u32, y: u32| f32::from(strip[(x, y)][1]);
    let (columns, height) = (0..strip.width(), strip.height());
    let edges = columns.clone().flat_map(|x| [2, height - 3].map(|y| (shade(x, y), 1.0)));
    let paper = quantile(edges, 0.5).unwrap_or_default();
    let ink = |x: u32| (height / 3..2 * height / 3).map(|y| shade(x, y) - paper).sum::<f32>().abs();
    let inks = Vec::from_iter(columns.map(ink));
    let dark = quantile(inks.iter().map(|&ink| (ink, 1.0)), 0.9).unwrap_or_default();
    inks.into_iter().map(|ink| ink > INKED * dark).collect()
}
