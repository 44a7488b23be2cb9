//! What a page paints, in order: glyphs, filled shapes, pictures and ruling lines.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hayro::hayro_interpret::font::GlyphRun;
use hayro::hayro_interpret::hayro_cmap::BfString;
use hayro::hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, FillRule, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, InterpreterWarning, Paint, RenderContent, SoftMask, TransformExt, interpret_page,
};
use hayro::hayro_syntax::object::Dict;
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, BezPath, PathEl, PathSeg, Rect, Shape as _};

use super::glyph::{Glyph, Layer, UNKNOWN};
use super::{fonts, forms};
use crate::paint::Colour;

const THICKEST_RULE: f64 = 2.5;
const SHORTEST_RULE: f64 = 4.0;
const TALLEST_OUTLINED_LETTER: f64 = 30.0;

/// Glyphs that were painted at once.
pub struct Run {
    pub glyphs: Range<usize>,
    pub ink: Ink,
    pub clip: Rect,
    /// How many shapes were painted before it.
    pub over: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ink {
    Flat(Colour),
    /// A pattern, or a colour that is masked or blended.
    Mixed,
    None,
}

pub struct Shape {
    /// Clipped.
    pub bounds: Rect,
    /// Unless it fills its bounds.
    pub outline: Option<(BezPath, FillRule)>,
    pub fill: Fill,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fill {
    Flat(Colour),
    /// It may hide what is under it, but only its pixels can tell.
    Mixed,
    Picture {
        is_opaque: bool,
        pixels: f64,
    },
}

/// What the clips and groups that are open do to the paint.
#[derive(Clone, Copy)]
struct State {
    clip: Rect,
    is_clip_exact: bool,
    opacity: f32,
    is_mixed: bool,
}

pub struct Drawing {
    pub page: Rect,
    pub glyphs: Vec<Glyph>,
    pub runs: Vec<Run>,
    pub shapes: Vec<Shape>,
    pub rules: Vec<Rect>,
    /// Small curved shapes, which may be letters that were turned into outlines.
    pub outlines: usize,
    pub lacks_a_font: bool,
    layer: Layer,
    frame: u32,
    state: State,
    outer: Vec<State>,
    /// For each open span of marked content: its first run, and the text that it says it shows.
    spans: Vec<(usize, Option<String>)>,
}

impl Drawing {
    /// `cache` holds fonts with no outlines, so it must never be used to render.
    pub fn of<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> Self {
        let bounds = super::paper(page);
        let mut drawing = Self {
            page: bounds,
            glyphs: Vec::new(),
            runs: Vec::new(),
            shapes: Vec::new(),
            rules: Vec::new(),
            outlines: 0,
            lacks_a_font: false,
            layer: Layer::Page,
            frame: 0,
            state: State { clip: bounds, is_clip_exact: true, opacity: 1.0, is_mixed: false },
            outer: Vec::new(),
            spans: Vec::new(),
        };
        let lacks_a_font = Arc::new(AtomicBool::new(false));
        for (layer, render_content) in
            [(Layer::Page, RenderContent::PAGE), (Layer::Annotation, RenderContent::ANNOTATIONS)]
        {
            let lacks_a_font = lacks_a_font.clone();
            let settings = InterpreterSettings {
                font_resolver: Arc::new(|_| Some((fonts::empty_font(), 0))),
                warning_sink: Arc::new(move |warning| {
                    lacks_a_font.fetch_or(matches!(warning, InterpreterWarning::UnsupportedFont), Ordering::Relaxed);
                }),
                render_content,
                ..Default::default()
            };
            let mut context =
                Context::new(page.initial_transform(true).to_kurbo(), bounds, cache, page.xref(), settings);
            drawing.layer = layer;
            interpret_page(page, &mut context, &mut drawing);
        }
        drawing.rules.extend(forms::strike_outs(page));
        drawing.lacks_a_font = lacks_a_font.load(Ordering::Relaxed);
        drawing
    }

    fn ink(&self, props: &DrawProps) -> Ink {
        let is_mixed = self.state.is_mixed || props.soft_mask.is_some() || props.blend_mode != BlendMode::Normal;
        let Paint::Color(colour) = &props.paint else { return Ink::Mixed };
        let [red, green, blue, opacity] = colour.to_rgba().components();
        match opacity * self.state.opacity {
            opacity if is_mixed && opacity > 0.0 => Ink::Mixed,
            opacity => Ink::Flat([red, green, blue, opacity]),
        }
    }

    fn push(&mut self, state: State) {
        self.outer.push(std::mem::replace(&mut self.state, state));
    }

    fn pop(&mut self) {
        self.state = self.outer.pop().unwrap_or(self.state);
    }

    fn add_rule(&mut self, line: Rect) {
        if line.size().min_side() <= THICKEST_RULE
            && line.size().max_side() >= SHORTEST_RULE
            && line.overlaps(self.state.clip)
        {
            self.rules.push(line.intersect(self.state.clip));
        }
    }

    fn add_shape(&mut self, bounds: Rect, outline: Option<(BezPath, FillRule)>, fill: Fill) {
        let bounds = bounds.intersect(self.state.clip);
        if bounds.area() > 0.0 {
            self.shapes.push(Shape { bounds, outline, fill });
        }
    }

    fn add_fill(&mut self, bounds: Rect, outline: Option<(BezPath, FillRule)>, ink: Ink) {
        match ink {
            Ink::Flat(colour) if self.state.is_clip_exact => self.add_shape(bounds, outline, Fill::Flat(colour)),
            _ => self.add_shape(bounds, outline, Fill::Mixed),
        }
    }
}

/// Whether a line in this ink shows on white paper.
fn shows(ink: Ink) -> bool {
    !matches!(ink, Ink::Flat([red, green, blue, opacity]) if (1.0 - red.min(green).min(blue)) * opacity < 0.03)
}

/// Filling and clipping close each part of a path.
fn closed(path: &BezPath) -> BezPath {
    let parts = path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)));
    parts.flat_map(|part| part.iter().copied().chain([PathEl::ClosePath])).collect()
}

fn is_square_on(transform: Affine) -> bool {
    let [a, b, c, d, ..] = transform.as_coeffs();
    (a * b).abs() + (c * d).abs() < 1e-3 * transform.determinant().abs()
}

impl<'a> Device<'a> for Drawing {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let first = self.glyphs.len();
        let clip = self.state.clip;
        if self.runs.last().is_none_or(|last| last.clip != clip) {
            self.frame += 1;
            // A cell's edge parts it from its neighbour, though no line is drawn.
            self.add_rule(Rect { x1: clip.x0, ..clip });
        }
        fonts::add_glyphs(run, props.transform, self.layer, self.frame, &mut self.glyphs);
        let ink = if matches!(mode, DrawMode::Invisible) { Ink::None } else { self.ink(&props) };
        self.runs.push(Run { glyphs: first..self.glyphs.len(), ink, clip, over: self.shapes.len() });
    }

    fn draw_rect(&mut self, rect: &Rect, props: DrawProps<'a>, mode: &DrawMode) {
        if !matches!(mode, DrawMode::Fill(_)) || !is_square_on(props.transform) {
            return self.draw_path(&rect.to_path(0.1), props, mode);
        }
        let (bounds, ink) = (props.transform.transform_rect_bbox(*rect), self.ink(&props));
        if bounds.size().min_side() > THICKEST_RULE {
            self.add_fill(bounds, None, ink);
        } else if shows(ink) {
            self.add_rule(bounds);
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let (path, ink) = (props.transform * path, self.ink(&props));
        let path = if matches!(mode, DrawMode::Stroke(_)) { path } else { closed(&path) };
        let bounds = path.control_box();
        let is_curved = path.elements().iter().any(|part| matches!(part, PathEl::CurveTo(..) | PathEl::QuadTo(..)));
        let (is_line, fill) = match mode {
            // A marker's stroke can black words out.
            DrawMode::Stroke(stroke) => {
                let reach = f64::from(stroke.line_width) * props.transform.determinant().abs().sqrt() / 2.0;
                if reach > THICKEST_RULE {
                    return self.add_fill(bounds.inflate(reach, reach), None, Ink::Mixed);
                }
                (true, None)
            }
            DrawMode::Fill(rule) | DrawMode::FillAndStroke(rule, _) => {
                (!is_curved && 2.0 * path.area().abs() < THICKEST_RULE * path.perimeter(1.0), Some(*rule))
            }
            DrawMode::Invisible => return,
        };
        if is_line && shows(ink) {
            for segment in path.segments().filter(|segment| matches!(segment, PathSeg::Line(_))) {
                self.add_rule(segment.bounding_box());
            }
        }
        if let Some(rule) = fill.filter(|_| !is_line) {
            let parts = path.elements().iter().filter(|part| matches!(part, PathEl::MoveTo(_))).count();
            if is_curved && (bounds.height() < TALLEST_OUTLINED_LETTER || parts > 20) {
                self.outlines += parts;
            }
            self.add_fill(bounds, Some((path, rule)), ink);
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let frame = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        let is_solid = matches!(&image, Image::Raster(raster)
            if !["SMask", "Mask", "SMaskInData"].iter().any(|key| raster.stream().dict().contains_key(key)));
        let State { is_clip_exact, opacity, is_mixed, .. } = self.state;
        let is_opaque = is_solid && is_clip_exact && opacity == 1.0 && !is_mixed && is_square_on(props.transform);
        self.add_shape(
            props.transform.transform_rect_bbox(frame),
            None,
            Fill::Picture { is_opaque, pixels: frame.area() },
        );
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let text = properties.and_then(|properties| forms::text_of(properties.get("ActualText")?));
        self.spans.push((self.runs.len(), text));
    }

    /// A span's own text may differ from what it shows, so it stands in only for glyphs that their font cannot name.
    fn end_marked_content(&mut self) {
        let Some((first_run, Some(text))) = self.spans.pop() else { return };
        let Some(start) = self.runs.get(first_run).map(|run| run.glyphs.start) else { return };
        let span = &self.glyphs[start..];
        let (Some(&first), Some(last)) = (span.first(), span.last()) else { return };
        let (reach, is_unnamed) = (last.end() - first.start, span.iter().any(|glyph| glyph.letter == UNKNOWN));
        if is_unnamed && reach.cross(first.along).abs() < first.size {
            self.glyphs.truncate(start);
            fonts::spell(
                Some(BfString::String(text)),
                Glyph { width: reach.dot(first.along), ..first },
                &mut self.glyphs,
            );
            self.runs.truncate(first_run + 1);
            self.runs[first_run].glyphs.end = self.glyphs.len();
        }
    }

    fn push_clip_rect(&mut self, rect: &Rect) {
        self.push(State { clip: self.state.clip.intersect(rect.abs()), ..self.state });
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        let bounds = clip.path.control_box();
        let is_clip_exact =
            self.state.is_clip_exact && (closed(&clip.path).area().abs() / bounds.area() - 1.0).abs() < 0.001;
        self.push(State { clip: self.state.clip.intersect(bounds), is_clip_exact, ..self.state });
    }

    fn pop_clip(&mut self) {
        self.pop();
    }

    fn push_transparency_group(
        &mut self,
        opacity: f32,
        mask: Option<SoftMask<'a>>,
        blend: BlendMode,
        _: bool,
        _: bool,
    ) {
        let is_mixed = self.state.is_mixed || mask.is_some() || blend != BlendMode::Normal;
        self.push(State { opacity: self.state.opacity * opacity, is_mixed, ..self.state });
    }

    fn pop_transparency_group(&mut self) {
        self.pop();
    }
}
