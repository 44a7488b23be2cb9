//! A source as lines of pieces, each with its extent across the line.

use std::ops::Range;

use readback_types::{Cell, Document, Rect};

use crate::find::text::has_digit;
use crate::local::words::{range_of, tokens};
use crate::table::words::{Shape, is_amount, is_currency};

/// What parts a description from its amount in running text, and what opens an item of a list.
const LEADERS: &str = " .:=@…–—-|*•·>";
/// The place of a listed line's last amount. Those before it count down.
const LAST_PLACE: f32 = 9.0;

/// What a line's extents are measured in. Lines compare only within one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frame {
    /// Columns, by markup or by delimiters.
    Marked,
    /// Places in a line of words that ends in amounts.
    Listed,
    /// Characters.
    Typed,
    Page,
}

#[derive(Clone, Debug)]
pub struct Piece {
    pub range: Range<usize>,
    pub left: f32,
    pub right: f32,
    pub shape: Shape,
}

#[derive(Clone, Debug)]
pub struct Line {
    /// In the order of the text, and never empty.
    pub pieces: Vec<Piece>,
    pub frame: Frame,
    pub grid: Option<u32>,
    pub page: Option<usize>,
    pub is_heading: bool,
    /// In the page's units, or in lines.
    pub top: f32,
    pub bottom: f32,
    pub type_height: f32,
}

impl Piece {
    pub fn new(text: &str, range: Range<usize>, left: f32, right: f32) -> Self {
        Self { shape: Shape::of(&text[range.clone()]), range, left, right }
    }

    pub fn is_figure(&self) -> bool {
        self.shape != Shape::Words
    }

    /// Negative where they stand apart.
    pub fn shared(&self, left: f32, right: f32) -> f32 {
        self.right.min(right) - self.left.max(left)
    }

    /// Where each of its words stands.
    pub fn words(&self, source: &Document) -> Vec<Self> {
        let text = source.text.as_str();
        let count = |to: usize| text[self.range.start..to].chars().count() as f32;
        let across = |at: usize| self.left + (self.right - self.left) * count(at) / count(self.range.end);
        let placed = |word: Range<usize>| match source.words_in(&word) {
            [own] => Self::new(text, word, own.bounds.left, own.bounds.right),
            _ => Self::new(text, word.clone(), across(word.start), across(word.end)),
        };
        tokens(text, self.range.clone()).map(placed).collect()
    }

    /// These words, which follow one another, as one piece.
    pub fn joining(text: &str, words: &[Self]) -> Self {
        let (first, last) = (&words[0], &words[words.len() - 1]);
        Self::new(text, first.range.start..last.range.end, first.left.min(last.left), first.right.max(last.right))
    }
}

impl Line {
    pub fn range(&self) -> Range<usize> {
        self.pieces[0].range.start..self.pieces[self.pieces.len() - 1].range.end
    }

    pub fn has_figure(&self) -> bool {
        self.pieces.iter().any(Piece::is_figure)
    }

    /// The blank space up to a line above, in heights of the type.
    pub fn gap_to(&self, above: &Self) -> f32 {
        match self.page == above.page {
            true => (self.top - above.bottom) / self.type_height.min(above.type_height),
            false => f32::INFINITY,
        }
    }

    /// The same line by its words alone: a date, a description, and the amounts that end it.
    pub fn listed(&self, text: &str) -> Self {
        let mut words = Vec::from_iter(tokens(text, self.range()));
        let said = |word: &Range<usize>| &text[word.clone()];
        let is_leader = |word: &Range<usize>| said(word).chars().all(|c| LEADERS.contains(c));
        let mut figures = Vec::<Range<usize>>::new();
        // A till prints a tax code after an amount.
        words.pop_if(|last| last.len() == 1 && said(last).starts_with(char::is_uppercase));
        while figures.len() < 4 {
            while words.pop_if(|last| is_leader(last)).is_some() {}
            let is_signed =
                |sign: &Range<usize>, figure: &Range<usize>| is_currency(said(sign)) && has_digit(said(figure));
            let length = match &words[..] {
                [.., figure, sign] if is_signed(sign, figure) => 2,
                [.., sign, figure] if is_signed(sign, figure) => 2,
                [.., _] => 1,
                [] => break,
            };
            // "1 039,99" is one number.
            let is_group = |at: usize| {
                let (thousands, rest) = (said(&words[at - 1]), said(&words[at]).as_bytes());
                let is_close = text[words[at - 1].end..words[at].start].chars().count() == 1;
                let are_digits =
                    thousands.bytes().chain(rest.iter().copied().take(3)).all(|byte| byte.is_ascii_digit());
                is_close && thousands.len() <= 3 && are_digits && rest.get(3) == Some(&b',')
            };
            let length = length + usize::from(words.len() > length + 1 && is_group(words.len() - length));
            let figure = words[words.len() - length].start..words[words.len() - 1].end;
            let is_quantity = || figures.len() == 2 && words.len() > 1;
            if Shape::of(said(&figure)) != Shape::Number || !(is_amount(said(&figure)) || is_quantity()) {
                break;
            }
            words.truncate(words.len() - length);
            figures.push(figure);
        }
        let mut rest = &words[words.iter().take_while(|word| is_leader(word)).count()..];
        let mut pieces = Vec::new();
        let dated = |count: &usize| Shape::of(&text[rest[0].start..rest[count - 1].end]) == Shape::Date;
        let ends_date = |count: &usize| has_digit(said(&rest[count - 1])) || *count == 2 && !dated(&1);
        if let Some(count) = (1..rest.len().min(4)).filter(dated).rfind(ends_date) {
            pieces.push(Piece::new(text, rest[0].start..rest[count - 1].end, 0.0, 1.0));
            rest = &rest[count..];
        }
        if let (Some(first), Some(last)) = (rest.first(), rest.last()) {
            let words = text[first.start..last.end].trim_end_matches([':', ',']).trim_end_matches("..");
            pieces.push(Piece { range: range_of(text, words), left: 1.0, right: 2.0, shape: Shape::Words });
        }
        for (back, figure) in figures.into_iter().enumerate().rev() {
            pieces.push(Piece::new(text, figure, LAST_PLACE - back as f32, LAST_PLACE - back as f32 + 1.0));
        }
        if pieces.is_empty() {
            pieces.push(Piece { range: self.range(), left: 1.0, right: 2.0, shape: Shape::Words });
        }
        Self { pieces, frame: Frame::Listed, grid: None, is_heading: false, ..*self }
    }
}

/// Every line that has words, in order.
pub fn of(source: &Document) -> Vec<Line> {
    let text = source.text.as_str();
    let (mut lines, mut done) = (Vec::new(), 0);
    let mut number = 0.0;
    for grid in source.layout.cells.chunk_by(|a, b| a.grid == b.grid) {
        let is_marked = grid.iter().all(|cell| cell.left == cell.column as f32);
        for row in grid.chunk_by(|a, b| a.row == b.row) {
            add_loose(text, done..row[0].range.start.max(done), &mut number, &mut lines);
            lines.push(of_cells(source, row, is_marked, number));
            done = row[row.len() - 1].range.end;
        }
    }
    add_loose(text, done..text.len(), &mut number, &mut lines);
    split_delimited(text, &mut lines);
    lines
}

fn of_cells(source: &Document, row: &[Cell], is_marked: bool, number: f32) -> Line {
    let text = source.text.as_str();
    let pieces = row.iter().map(|cell| Piece::new(text, cell.range.clone(), cell.left, cell.right)).collect();
    let page = source.page_at(row[0].range.start);
    let frame = match page {
        Some(_) => Frame::Page,
        None if is_marked => Frame::Marked,
        None => Frame::Typed,
    };
    let is_heading = row.iter().all(|cell| cell.is_heading);
    let (top, bottom) = (number, number + 1.0);
    let mut line = Line { pieces, frame, grid: Some(row[0].grid), page, is_heading, top, bottom, type_height: 1.0 };
    let words = source.words_in(&line.range());
    if let Some(bounds) = words.iter().map(|word| word.bounds).reduce(Rect::union) {
        let height = words.iter().map(|word| word.bounds.height()).sum::<f32>() / words.len() as f32;
        (line.top, line.bottom, line.type_height) = (bounds.top, bounds.bottom, height.max(1.0));
    }
    line
}

/// The lines that are in no grid. `number` counts those that are blank or have words, and so not the rules.
fn add_loose(text: &str, within: Range<usize>, number: &mut f32, lines: &mut Vec<Line>) {
    let mut is_rule = false;
    for (at, line) in text[within].split('\n').enumerate() {
        *number += f32::from(at > 0 && !is_rule);
        let words = line.trim();
        is_rule = at > 0 && !words.is_empty() && !words.contains(char::is_alphanumeric);
        if words.contains(char::is_alphanumeric) {
            let left = (line.len() - line.trim_start().len()) as f32;
            let pieces = vec![Piece::new(text, range_of(text, words), left, left + words.chars().count() as f32)];
            let (frame, top, bottom) = (Frame::Typed, *number, *number + 1.0);
            lines.push(Line {
                pieces,
                frame,
                grid: None,
                page: None,
                is_heading: false,
                top,
                bottom,
                type_height: 1.0,
            });
        }
    }
}

/// CSV that came as plain text: names over lines that each have as many values.
fn split_delimited(text: &str, lines: &mut [Line]) {
    let mut at = 0;
    while at < lines.len() {
        let first = &text[lines[at].range()];
        let is_name = |name: &&str| name.len() < 50 && !name.contains([':', '{']) && Shape::of(name) == Shape::Words;
        let parts_names = |mark: &char| {
            let is_prose = first.contains(&format!("{mark} ")) || first.ends_with(['.', *mark]);
            lines[at].grid.is_none() && first.contains(*mark) && !is_prose && values(first, *mark).iter().all(is_name)
        };
        let Some(mark) = [';', '|', ','].into_iter().find(parts_names) else {
            at += 1;
            continue;
        };
        let width = values(first, mark).len();
        let is_record = |line: &&Line| 2 * values(&text[line.range()], mark).len() > width.max(2);
        let count = lines[at..].iter().take_while(is_record).count();
        let grid = Some(u32::MAX - at as u32);
        for (row, line) in lines[at..at + count].iter_mut().enumerate().filter(|_| count > 1) {
            let filled = values(&text[line.range()], mark).into_iter().enumerate().filter(|(_, own)| !own.is_empty());
            let piece = |(column, own)| Piece::new(text, range_of(text, own), column as f32, column as f32 + 1.0);
            let pieces = Vec::from_iter(filled.map(piece));
            if !pieces.is_empty() {
                *line = Line { pieces, frame: Frame::Marked, grid, is_heading: row == 0, ..*line };
            }
        }
        at += count.max(1);
    }
}

fn values(line: &str, mark: char) -> Vec<&str> {
    let mut is_quoted = false;
    let parts = line.split(|c| {
        is_quoted ^= c == '"';
        c == mark && !is_quoted
    });
    parts
        .map(str::trim)
        .map(|part| part.strip_prefix('"').and_then(|own| own.strip_suffix('"')).unwrap_or(part))
        .collect()
}
