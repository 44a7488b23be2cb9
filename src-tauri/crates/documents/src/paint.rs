//! Whether type can be seen on what lies behind it.

use hayro::vello_cpu::color::{Srgb, parse_color};

/// Red, green, blue and opacity, each from 0 to 1.
pub(crate) type Colour = [f32; 4];

pub(crate) const WHITE: Colour = [1.0; 4];
/// The least difference in red, green or blue, from 0 to 1.
pub(crate) const FAINTEST: f32 = 0.06;
/// In points.
pub(crate) const SMALLEST_TYPE: f64 = 1.2;

/// As CSS writes it.
pub(crate) fn colour(written: &str) -> Option<Colour> {
    Some(parse_color(written).ok()?.to_alpha_color::<Srgb>().components)
}

/// From six hexadecimal digits.
pub(crate) fn hex(digits: &str) -> Option<Colour> {
    colour(&format!("#{digits}"))
}

/// The paper once it is painted with `fill`. `None` is a picture, or any colour that is not known.
pub(crate) fn painted(paper: Option<Colour>, fill: Option<Colour>) -> Option<Colour> {
    match fill? {
        opaque @ [.., 1.0] => Some(opaque),
        fill => paper.map(|paper| blend(fill, paper)),
    }
}

pub(crate) fn stands_out(ink: Colour, paper: Colour) -> bool {
    (0..3).any(|at| (blend(ink, paper)[at] - paper[at]).abs() >= FAINTEST)
}

/// Only where both are known: to drop words that show is worse than to read some that do not.
pub(crate) fn blends_in(ink: Option<Colour>, paper: Option<Colour>) -> bool {
    ink.zip(paper).is_some_and(|(ink, paper)| !stands_out(ink, paper))
}

fn blend(ink: Colour, paper: Colour) -> Colour {
    let mix = |at: usize| ink[at] * ink[3] + paper[at] * (1.0 - ink[3]);
    [mix(0), mix(1), mix(2), 1.0]
}
