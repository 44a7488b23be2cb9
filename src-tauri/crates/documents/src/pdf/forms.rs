//! What people add to a page: the values and ticks of its form, and strike-outs.
//!
//! A field mostly carries a drawing of its value, which is read like any other text. Where it has none, or one that
//! may be stale, the value is typed out here: as glyphs for the text, and on an overlay for the picture.

use std::fmt::Write;

use hayro::hayro_interpret::{RectExt, TransformExt};
use hayro::hayro_syntax::content::TypedIter;
use hayro::hayro_syntax::content::ops::TypedInstruction;
use hayro::hayro_syntax::object::{self, Array, Dict, Name, Object, Stream};
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, Point, Rect, Vec2};

use super::glyph::{ASCENT, Glyph, Layer};

const TICKED: char = '☒';
const UNTICKED: char = '☐';

/// Values are typed in Courier, whose characters are all this wide.
const PITCH: f64 = 0.6;
const LARGEST_TYPE: f64 = 10.0;
const SMALLEST_TYPE: f64 = 2.0;
const PADDING: f64 = 2.0;

// Flags of an annotation, and then of a field.
const UNSHOWN: u32 = 1 << 1 | 1 << 5;
const MULTILINE: u32 = 1 << 12;
const PASSWORD: u32 = 1 << 13;
const PUSH_BUTTON: u32 = 1 << 16;
const COMB: u32 = 1 << 24;

struct Field {
    bounds: Rect,
    value: Value,
    is_drawn: bool,
}

enum Value {
    Text { text: String, is_multiline: bool },
    Tick(bool),
}

/// Puts each field's value in the place of whatever the field drew.
pub fn fill_in(page: &Page, glyphs: &mut Vec<Glyph>) {
    let fields = fields(page);
    let is_replaced = |glyph: &Glyph| fields.iter().any(|field| field.bounds.contains(glyph.centre()));
    glyphs.retain(|glyph| glyph.layer != Layer::Annotation || !is_replaced(glyph));
    glyphs.extend(fields.iter().flat_map(Field::glyphs));
}

/// A PDF of one page, the size of this one, with the values that its fields do not draw.
pub fn overlay(page: &Page) -> Option<Vec<u8>> {
    let (width, height) = page.render_dimensions();
    let mut content = String::new();
    for field in fields(page) {
        match (&field.value, field.is_drawn) {
            (Value::Tick(false), _) | (Value::Tick(true), true) => continue,
            (_, true) => {
                let Rect { x0, y0, x1, y1 } = field.bounds.inset(-1.0);
                writeln!(content, "1 g {x0} {y0} {} {} re f 0 g", x1 - x0, y1 - y0).ok()?;
            }
            _ => {}
        }
        for Glyph { letter, start: Point { x, y }, width, size, .. } in field.glyphs() {
            let x = x + (width - PITCH * size) / 2.0;
            let letter = if letter == TICKED { 'X' } else { letter }.to_string();
            let (bytes, _, is_missing) = encoding_rs::WINDOWS_1252.encode(&letter);
            let code = if is_missing { b'?' } else { bytes[0] };
            writeln!(content, "BT /F {size} Tf 1 0 0 -1 {x} {y} Tm <{code:02x}> Tj ET").ok()?;
        }
    }
    if content.is_empty() {
        return None;
    }
    let content = format!("1 0 0 -1 0 {height} cm\n{content}");
    let font = "<< /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding /WinAnsiEncoding >>";
    let pdf = format!(
        "%PDF-1.4\n1 0 obj\n<< /Type /Catalog /Pages 2 0 R >>\nendobj\n\
         2 0 obj\n<< /Type /Pages /Count 1 /Kids [3 0 R] >>\nendobj\n\
         3 0 obj\n<< /Type /Page /MediaBox [0 0 {width} {height}] /Resources << /Font << /F {font} >> >> \
         /Contents 4 0 R >>\nendobj\n\
         4 0 obj\n<< /Length {} >>\nstream\n{content}\nendstream\nendobj\ntrailer\n<< /Root 1 0 R >>\n%%EOF\n",
        content.len()
    );
    Some(pdf.into_bytes())
}

/// The lines of a reviewer's strike-outs, which need not carry a drawing.
pub fn strike_outs(page: &Page) -> Vec<Rect> {
    let to_page = page.initial_transform(true).to_kurbo();
    let mut lines = Vec::new();
    for mark in annotations(page, "StrikeOut") {
        let numbers = mark.get::<Vec<f64>>("QuadPoints").unwrap_or_default();
        for quad in numbers.as_chunks::<8>().0 {
            let corners = quad.as_chunks().0.iter().map(|&[x, y]| to_page * Point::new(x, y));
            let area = corners.map(|corner| Rect::from_points(corner, corner)).reduce(|a, b| a.union(b));
            lines.extend(area.map(|area| Rect::from_center_size(area.center(), (area.width(), 0.0))));
        }
    }
    lines
}

fn annotations<'a>(page: &Page<'a>, subtype: &'static str) -> impl Iterator<Item = Dict<'a>> + use<'a> {
    let all = page.raw().get::<Array>("Annots").into_iter().flat_map(|list| Vec::from_iter(list.filter_iter::<Dict>()));
    all.filter(move |it| it.get::<Name>("Subtype").is_some_and(|name| name.as_str() == subtype))
        .filter(|it| it.get::<u32>("F").unwrap_or(0) & UNSHOWN == 0)
}

/// The check boxes, and the text fields whose own drawing will not do.
fn fields(page: &Page) -> Vec<Field> {
    let mut widgets = annotations(page, "Widget").peekable();
    let form = widgets.peek().and_then(|_| super::catalog(page)?.get::<Dict>("AcroForm"));
    let is_stale = form.and_then(|form| form.get::<bool>("NeedAppearances")).unwrap_or(false);
    let (to_page, paper) = (page.initial_transform(true).to_kurbo(), super::paper(page));
    let fields = widgets.filter_map(|widget| Field::of(&widget, to_page, is_stale));
    fields.filter(|field| field.bounds.area() > 1.0 && paper.contains(field.bounds.center())).collect()
}

impl Field {
    fn of(widget: &Dict, to_page: Affine, is_stale: bool) -> Option<Self> {
        let bounds = to_page.transform_rect_bbox(widget.get::<object::Rect>("Rect")?.to_kurbo());
        let flags = inherited(widget, "Ff").and_then(Object::into_i32).unwrap_or(0) as u32;
        let appearances = widget.get::<Dict>("AP");
        if inherited(widget, "FT").and_then(Object::into_name).is_some_and(|kind| kind.as_str() == "Btn") {
            let states = appearances.and_then(|all| all.get::<Dict>("N"));
            let shown = widget.get::<Name>("AS");
            let value = inherited(widget, "V").and_then(text_of);
            let state = if is_stale { value } else { shown.as_ref().map(|name| name.as_str().to_owned()).or(value) };
            // The buttons of one radio group share a value, which names the state of one of them.
            let is_on = |state: &str| {
                !["Off", ""].contains(&state) && states.as_ref().is_none_or(|all| all.contains_key(state))
            };
            let is_drawn = states.is_some() && shown.is_some_and(|name| is_on(name.as_str()));
            let value = Value::Tick(state.is_some_and(|state| is_on(&state)));
            return (flags & PUSH_BUTTON == 0).then_some(Self { bounds, value, is_drawn });
        }
        let is_drawn = appearances.and_then(|all| all.get::<Stream>("N")).is_some_and(|drawing| has_text(&drawing));
        if flags & PASSWORD != 0 || (is_drawn && !is_stale && flags & COMB == 0) {
            return None;
        }
        let text = text_of(inherited(widget, "V")?)?;
        let value =
            Value::Text { text: option_label(widget, &text).unwrap_or(text), is_multiline: flags & MULTILINE != 0 };
        Some(Self { bounds, value, is_drawn })
    }

    fn glyphs(&self) -> Vec<Glyph> {
        let (bounds, largest) = (self.bounds, LARGEST_TYPE.min(self.bounds.height()));
        let glyph = |letter, x, top, size| {
            let (start, along) = (Point::new(x, top + ASCENT * size), Vec2::new(1.0, 0.0));
            Glyph { letter, start, along, width: PITCH * size, size, layer: Layer::Annotation, frame: 0 }
        };
        let (text, is_multiline) = match &self.value {
            Value::Text { text, is_multiline } => (text, *is_multiline),
            Value::Tick(is_on) => {
                let letter = if *is_on { TICKED } else { UNTICKED };
                // It spans the box's own outline, which would otherwise part it from its label.
                let tick = glyph(letter, bounds.x0 - PADDING, bounds.center().y - largest / 2.0, largest);
                return vec![Glyph { width: bounds.width() + 2.0 * PADDING, ..tick }];
            }
        };
        // The type shrinks until the value fits.
        let (mut size, room) = (largest, bounds.width() - 2.0 * PADDING);
        let lines = loop {
            let lines = wrapped(text, (room / (PITCH * size)) as usize);
            let most = if is_multiline { (bounds.height() / size) as usize } else { text.lines().count() };
            if lines.len() <= most && lines.iter().all(|line| line.len() as f64 * PITCH * size <= room)
                || size <= SMALLEST_TYPE
            {
                break lines;
            }
            size *= 0.9;
        };
        let top = if is_multiline { bounds.y0 + PADDING } else { bounds.center().y - size * lines.len() as f64 / 2.0 };
        let places = lines.iter().enumerate().flat_map(|(row, line)| (0..line.len()).map(move |column| (row, column)));
        let typed = places.map(|(row, column)| {
            glyph(lines[row][column], bounds.x0 + PADDING + PITCH * size * column as f64, top + size * row as f64, size)
        });
        typed.collect()
    }
}

fn wrapped(text: &str, width: usize) -> Vec<Vec<char>> {
    let mut lines = Vec::new();
    for paragraph in text.lines() {
        let mut line = Vec::new();
        for word in paragraph.split_whitespace() {
            if !line.is_empty() && line.len() + word.chars().count() > width {
                lines.push(std::mem::take(&mut line));
            }
            line.extend(word.chars().chain([' ']));
        }
        lines.push(line);
    }
    lines
}

fn inherited<'a>(widget: &Dict<'a>, key: &str) -> Option<Object<'a>> {
    std::iter::successors(Some(widget.clone()), |field| field.get("Parent")).take(32).find_map(|field| field.get(key))
}

/// A list's option can be a pair: the value that is stored, and the words that are shown.
fn option_label(widget: &Dict, value: &str) -> Option<String> {
    inherited(widget, "Opt")?.into_array()?.filter_iter::<Array>().find_map(|pair| {
        let mut texts = pair.iter::<Object>().filter_map(text_of);
        (texts.next()? == value).then(|| texts.next())?
    })
}

fn has_text(drawing: &Stream) -> bool {
    let Ok(content) = drawing.decoded() else { return false };
    let mut instructions = TypedIter::new(&content);
    while let Some(instruction) = instructions.next() {
        match instruction {
            TypedInstruction::ShowText(shown) if shown.0.as_bytes().is_empty() => {}
            TypedInstruction::ShowText(_)
            | TypedInstruction::ShowTexts(_)
            | TypedInstruction::NextLineAndShowText(_)
            | TypedInstruction::XObject(_) => return true,
            _ => {}
        }
    }
    false
}

pub fn text_of(value: Object) -> Option<String> {
    let text = match value {
        Object::String(text) => decode(text.as_bytes()),
        Object::Stream(text) => decode(&text.decoded().ok()?),
        Object::Name(name) => name.as_str().into(),
        Object::Array(choices) => {
            Vec::from_iter(choices.filter_iter::<object::String>().map(|it| decode(it.as_bytes()))).join(", ")
        }
        _ => return None,
    };
    Some(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// A string is Unicode with a byte order mark, or else in PDF's own variant of Latin-1.
fn decode(bytes: &[u8]) -> String {
    const FROM_128: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{fffd}€";
    if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(bytes) {
        return encoding.decode(bytes).0.into_owned();
    }
    let letter = |byte: u8| byte.checked_sub(128).and_then(|at| FROM_128.chars().nth(at.into())).unwrap_or(byte.into());
    bytes.iter().copied().map(letter).collect()
}
