//! Tesseract's boxes hug the ink, and it parts a code at its hyphen. This mends both, line by line.

use readback_types::Rect;

use super::program::Found;
use crate::frame::quantile;

/// The room above and below the ink, against its height, that makes a box as high as its type.
const MARGIN: f32 = 0.15;
/// A gap under this share of the page's usual space is none, if it is beside a sign.
const TIGHT: f32 = 0.7;

pub fn mended(words: Vec<Found>) -> Vec<Found> {
    let words = Vec::from_iter(words.chunk_by(|a, b| a.line == b.line).flat_map(as_high_as_the_type));
    let gap = |a: &Found, b: &Found| (b.share.left - a.share.right) / a.share.height();
    let pairs = words.windows(2).filter(|pair| pair[0].line == pair[1].line);
    // The wider gaps lie between columns.
    let space = quantile(pairs.map(|pair| (gap(&pair[0], &pair[1]), 1.0)), 0.3).unwrap_or(0.0);
    let is_sign = |c: char| matches!(c, '-' | '/' | '.');
    let are_one = |a: &Found, b: &Found| {
        a.line == b.line && gap(a, b) < TIGHT * space && (a.text.ends_with(is_sign) || b.text.starts_with(is_sign))
    };
    let join = |a: Found, b: Found| Found {
        text: a.text + &b.text,
        share: a.share.union(b.share),
        score: a.score.min(b.score),
        ..b
    };
    words.chunk_by(are_one).filter_map(|parts| parts.iter().cloned().reduce(join)).collect()
}

fn as_high_as_the_type(line: &[Found]) -> impl Iterator<Item = Found> {
    let middling = |edge: fn(Rect) -> f32| quantile(line.iter().map(|word| (edge(word.share), word.length())), 0.5);
    let (top, bottom) = (middling(|it| it.top).unwrap_or(0.0), middling(|it| it.bottom).unwrap_or(0.0));
    let margin = MARGIN * (bottom - top);
    let fit = move |share: Rect| share.union(Rect { top: top - margin, bottom: bottom + margin, ..share });
    line.iter().map(move |word| Found { share: fit(word.share), ..word.clone() })
}
