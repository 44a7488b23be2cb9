//! Which glyphs a person can see. The shapes over and under a glyph mostly tell, and the page's pixels tell the rest.

use std::cell::LazyCell;

use hayro::hayro_interpret::FillRule;
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Point, Rect, Shape as _};
use image::RgbImage;

use super::drawing::{Colour, Drawing, Fill, Ink, Run, Shape};
use super::glyph::{Glyph, Layer};
use super::{picture, scans};

/// In points.
const SMALLEST_TYPE: f64 = 1.2;
/// The least difference in red, green or blue, from 0 to 1.
const FAINTEST: f32 = 0.06;
const PIXELS_TO_A_POINT: f32 = 1.5;
const WHITE: Colour = [1.0; 4];

#[derive(PartialEq)]
enum Sight {
    Seen,
    Hidden,
    /// Seen if the page has ink there.
    Unsure,
    /// It is an OCR layer's text if the picture there has ink.
    OnPicture,
}

/// The glyphs that show, with the text layer of a scan.
pub fn visible<'a>(drawing: &Drawing, page: &'a Page<'a>) -> Vec<Glyph> {
    let is_scan = scans::pictured_share(drawing) > 0.5;
    let mut judged = Vec::with_capacity(drawing.glyphs.len());
    for run in &drawing.runs {
        let glyphs = &drawing.glyphs[run.glyphs.clone()];
        let Some(bounds) = glyphs.iter().map(Glyph::bounds).reduce(|a, b| a.union(b)) else { continue };
        let [under, over] = <[_; 2]>::from(drawing.shapes.split_at(run.over))
            .map(|shapes| Vec::from_iter(shapes.iter().filter(|shape| shape.bounds.overlaps(bounds))));
        judged.extend(glyphs.iter().map(|glyph| (glyph, judge(glyph, run, &under, &over, is_scan))));
    }

    // Where most of a scan's text is unseen, that is its OCR layer, and decoding the picture would only be slow.
    let has_layer = is_scan && 2 * judged.iter().filter(|(_, sight)| *sight == Sight::OnPicture).count() > judged.len();
    let pixels = LazyCell::new(|| picture::of(page, PIXELS_TO_A_POINT));
    let shows = |area: Rect| has_ink(&pixels, area.scale_from_origin(f64::from(pixels.width()) / drawing.page.width()));
    let seen = judged.into_iter().filter_map(|(glyph, sight)| match sight {
        _ if glyph.is_space() && sight != Sight::Hidden => Some(*glyph),
        Sight::Seen => Some(*glyph),
        Sight::Hidden => None,
        Sight::Unsure => shows(glyph.bounds()).then_some(*glyph),
        Sight::OnPicture => (has_layer || shows(glyph.bounds().inflate(glyph.size, 0.0)))
            .then_some(Glyph { layer: Layer::Scan, ..*glyph }),
    });
    seen.collect()
}

fn judge(glyph: &Glyph, run: &Run, under: &[&Shape], over: &[&Shape], is_scan: bool) -> Sight {
    let (centre, slack) = (glyph.centre(), 0.1 * glyph.size);
    if glyph.size < SMALLEST_TYPE || run.clip.area() < 1.0 || !run.clip.inflate(slack, slack).contains(centre) {
        return Sight::Hidden;
    }
    let core = Rect::from_center_size(centre, glyph.bounds().size() * 0.5);
    let mut is_unsure = false;
    for shape in over.iter().rev().filter(|shape| shape.bounds.contains_rect(core) && holds(shape, centre)) {
        match shape.fill {
            Fill::Picture { is_opaque: true, pixels } if is_scan && pixels >= scans::FEWEST_PIXELS => {
                return Sight::OnPicture;
            }
            Fill::Picture { .. } if run.ink == Ink::None => return Sight::OnPicture,
            Fill::Picture { is_opaque: true, .. } => return Sight::Hidden,
            Fill::Flat([.., opacity]) if opacity > 1.0 - FAINTEST => {
                if shape.outline.is_none() {
                    return Sight::Hidden;
                }
                is_unsure = true;
            }
            Fill::Flat(_) => {}
            Fill::Picture { .. } => is_unsure |= !is_scan,
            Fill::Mixed => is_unsure = true,
        }
    }

    let mut beneath = under.iter().filter(|shape| holds(shape, centre));
    let paper = beneath.clone().fold(Some(WHITE), |paper, shape| match shape.fill {
        Fill::Flat(colour @ [.., 1.0]) => Some(colour),
        Fill::Flat(colour) => paper.map(|paper| blend(colour, paper)),
        _ => None,
    });
    let stands_out =
        |ink: Colour, paper: Colour| (0..3).any(|at| (blend(ink, paper)[at] - paper[at]).abs() >= FAINTEST);
    match (run.ink, paper) {
        (Ink::None | Ink::Flat([.., 0.0]), None) if beneath.any(|shape| matches!(shape.fill, Fill::Picture { .. })) => {
            Sight::OnPicture
        }
        // The words may be drawn as outlines, with unseen text over them to search by.
        (Ink::None | Ink::Flat([.., 0.0]), _) if under.iter().chain(over).any(|shape| is_letter(shape, glyph)) => {
            Sight::Seen
        }
        (Ink::None | Ink::Flat([.., 0.0]), _) => Sight::Hidden,
        (Ink::Flat(ink), Some(paper)) if !stands_out(ink, paper) => Sight::Hidden,
        (Ink::Flat(ink), None) if !stands_out(ink, WHITE) => Sight::Unsure,
        (Ink::Mixed, _) => Sight::Unsure,
        _ if is_unsure => Sight::Unsure,
        _ => Sight::Seen,
    }
}

fn is_letter(shape: &Shape, glyph: &Glyph) -> bool {
    let near = glyph.bounds().inflate(glyph.size, 0.0);
    shape.outline.as_ref().is_some_and(|(path, _)| path.elements().len() > 12)
        && shape.bounds.height() < 1.5 * glyph.size
        && shape.bounds.overlaps(near)
}

fn holds(shape: &Shape, point: Point) -> bool {
    shape.bounds.contains(point)
        && shape.outline.as_ref().is_none_or(|(path, rule)| match rule {
            FillRule::NonZero => path.winding(point) != 0,
            FillRule::EvenOdd => path.winding(point) % 2 != 0,
        })
}

fn blend(ink: Colour, paper: Colour) -> Colour {
    let mix = |at: usize| ink[at] * ink[3] + paper[at] * (1.0 - ink[3]);
    [mix(0), mix(1), mix(2), 1.0]
}

fn has_ink(picture: &RgbImage, area: Rect) -> bool {
    let (mut least, mut most) = ([u8::MAX; 3], [0; 3]);
    for y in area.y0 as u32..picture.height().min(area.y1.ceil() as u32) {
        for x in area.x0 as u32..picture.width().min(area.x1.ceil() as u32) {
            for (at, value) in picture.get_pixel(x, y).0.into_iter().enumerate() {
                (least[at], most[at]) = (least[at].min(value), most[at].max(value));
            }
        }
    }
    (0..3).any(|at| f32::from(most[at].saturating_sub(least[at])) >= FAINTEST * 255.0)
}
