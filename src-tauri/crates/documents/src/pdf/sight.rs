//! Which glyphs a person can see. The shapes over and under a glyph mostly tell, and the page's pixels tell the rest.

use hayro::hayro_interpret::FillRule;
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Point, Rect, Shape as _};
use image::RgbImage;

use super::drawing::{Drawing, Fill, Ink, Run, Shape};
use super::glyph::{Glyph, Layer};
use super::{picture, scans, words};
use crate::paint::{FAINTEST, SMALLEST_TYPE, WHITE, painted, stands_out};

const PIXELS_TO_A_POINT: f32 = 1.5;

#[derive(PartialEq)]
enum Sight {
    Seen,
    Hidden,
    /// Outside its clipping box.
    Cut,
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
        judged.extend(glyphs.iter().map(|glyph| (*glyph, judge(glyph, run, &under, &over, is_scan))));
    }

    keep_words_whole(&mut judged);

    // Where most of a scan's text is unseen, that is its OCR layer, and decoding the picture would only be slow.
    let count = |kind: Sight| judged.iter().filter(|(_, sight)| *sight == kind).count();
    let (seen, on_pictures) = (count(Sight::Seen), count(Sight::OnPicture));
    let has_layer = is_scan && on_pictures > seen;
    // An OCR program also reads the stamps that were already text.
    let stamps = judged.iter().filter(|(glyph, sight)| on_pictures > 0 && *sight == Sight::Seen && !glyph.is_space());
    let stamps = Vec::from_iter(stamps.map(|(glyph, _)| glyph.bounds().inflate(0.3 * glyph.size, 0.0)));

    let to_inspect = |glyph: &Glyph, sight: &Sight| match sight {
        Sight::Unsure if !glyph.is_space() => Some(glyph.bounds()),
        Sight::OnPicture if !glyph.is_space() && !has_layer => Some(glyph.bounds().inflate(glyph.size, 0.0)),
        _ => None,
    };
    let area = judged.iter().filter_map(|(glyph, sight)| to_inspect(glyph, sight)).reduce(|a, b| a.union(b));
    let area = area.map(|area| area.inflate(1.0, 1.0).intersect(drawing.page));
    let pixels = area.map(|area| (area, picture::of(page, area, PIXELS_TO_A_POINT)));
    let shows = |spot: Rect| {
        pixels.as_ref().is_some_and(|(area, pixels)| {
            has_ink(
                pixels,
                (spot - area.origin().to_vec2()).scale_from_origin(f64::from(pixels.width()) / area.width()),
            )
        })
    };
    let kept = judged.iter().filter(|(glyph, sight)| to_inspect(glyph, sight).is_none_or(shows));
    let kept = kept.filter_map(|(glyph, sight)| match sight {
        Sight::Hidden | Sight::Cut => None,
        Sight::OnPicture if stamps.iter().any(|stamp| stamp.contains(glyph.centre())) => None,
        Sight::OnPicture => Some(Glyph { layer: Layer::Scan, ..*glyph }),
        Sight::Seen | Sight::Unsure => Some(*glyph),
    });
    kept.collect()
}

/// A word that overruns its cell is read to its end, since part of a number is a wrong number.
/// It is squeezed into the part that shows, so that it does not mingle with the next cell.
fn keep_words_whole(judged: &mut [(Glyph, Sight)]) {
    let are_joined = |a: &Glyph, b: &Glyph| {
        let (gap, rise) = a.step_to(b);
        a.frame == b.frame && !a.is_space() && !b.is_space() && gap.abs().max(rise.abs()) < words::WORD_GAP
    };
    for word in judged.chunk_by_mut(|a, b| are_joined(&a.0, &b.0)) {
        let mut seen = word.iter().filter(|(_, sight)| *sight == Sight::Seen).map(|(glyph, _)| *glyph);
        let Some(first) = seen.next().filter(|_| word.iter().any(|(_, sight)| *sight == Sight::Cut)) else { continue };
        let last = seen.next_back().unwrap_or(first);
        let width = first.start.distance(last.start.midpoint(last.end())) / word.len() as f64;
        for (at, (glyph, sight)) in word.iter_mut().enumerate() {
            (glyph.start, glyph.width) = (first.start + first.along * (width * at as f64), width);
            if *sight == Sight::Cut {
                *sight = Sight::Seen;
            }
        }
    }
}

fn judge(glyph: &Glyph, run: &Run, under: &[&Shape], over: &[&Shape], is_scan: bool) -> Sight {
    let (centre, slack) = (glyph.centre(), 0.1 * glyph.size);
    if glyph.size < SMALLEST_TYPE || run.clip.area() < 1.0 {
        return Sight::Hidden;
    }
    if !run.clip.inflate(slack, slack).contains(centre) {
        return Sight::Cut;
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
                if [core.origin(), Point::new(core.x1, core.y1)].iter().all(|corner| holds(shape, *corner)) {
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
    let mut paper = Some(WHITE);
    for shape in beneath.clone() {
        paper = match shape.fill {
            Fill::Flat(colour) => painted(paper, Some(colour)),
            _ => None,
        };
    }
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
