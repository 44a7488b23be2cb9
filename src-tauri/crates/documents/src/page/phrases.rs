//! Joins words into phrases, each of which becomes a cell.

use readback_types::Rect;

use super::{PlacedWord, Rules, direction, middle, share_a_line};

/// A gap that parts cells, unless the line is justified.
const CELL_GAP: f32 = 0.8;
/// A gap that parts cells where the rows nearby have a column's edge.
const TIGHT_CELL_GAP: f32 = 0.45;
const WIDEST_SPACE: f32 = 2.0;

pub struct Phrase<'a> {
    /// Never empty.
    pub words: Vec<&'a PlacedWord>,
    pub bounds: Rect,
    pub column: u32,
}

impl<'a> Phrase<'a> {
    fn new(words: &[&'a PlacedWord]) -> Self {
        let bounds = words.iter().fold(words[0].level, |bounds, word| bounds.union(word.level));
        let mut words = words.to_vec();
        direction::in_reading_order(&mut words, |word| direction::initial(&word.text));
        Self { words, bounds, column: 0 }
    }

    pub fn texts(&self) -> impl Iterator<Item = &'a str> {
        self.words.iter().map(|word| word.text.as_str())
    }

    /// An amount, a count, a date or a code.
    pub fn is_figure(&self) -> bool {
        let count = |test: fn(char) -> bool| self.texts().flat_map(str::chars).filter(|c| test(*c)).count();
        count(char::is_numeric) >= count(char::is_alphabetic).max(1)
    }

    pub fn ends_with_colon(&self) -> bool {
        self.texts().last().is_some_and(|word| word.ends_with([':', '：']))
    }
}

pub fn of<'a>(words: &'a [PlacedWord], rules: &Rules) -> Vec<Phrase<'a>> {
    let runs = runs(words, rules);
    let mut parts = Vec::new();
    for run in &runs {
        let space = justified_space(run).unwrap_or(0.0);
        parts.extend(run.chunk_by(|a, b| gap(a, b) < cell_gap(a, b).max(1.1 * space)).map(|part| (part, space)));
    }
    let mut boxes = Vec::from_iter(parts.iter().map(|(part, _)| part[0].level.union(part[part.len() - 1].level)));
    boxes.sort_by(|a, b| middle(*a).total_cmp(&middle(*b)));
    let phrases = parts.iter().flat_map(|&(part, space)| {
        let boxes = &boxes;
        part.chunk_by(move |a, b| space > 0.0 || !is_tight_column_edge(a, b, boxes))
    });
    phrases.map(Phrase::new).collect()
}

/// Words of one line, from the left, with no rule or very wide gap among them.
fn runs<'a>(words: &'a [PlacedWord], rules: &Rules) -> Vec<Vec<&'a PlacedWord>> {
    let mut words = Vec::from_iter(words);
    words.sort_by(|a, b| a.level.left.total_cmp(&b.level.left));
    let mut runs: Vec<Vec<&PlacedWord>> = Vec::new();
    // Each run that a word could still join, with its last word's box.
    let mut open: Vec<(usize, Rect)> = Vec::new();
    for word in words {
        let next = word.level;
        open.retain(|(_, last)| next.left - last.right < WIDEST_SPACE * last.height());
        let is_before = |last: Rect| {
            let (small, large) = (last.height().min(next.height()), last.height().max(next.height()));
            share_a_line(last, next) && next.left > last.right - 0.5 * small && large < 2.5 * small
        };
        let distance = |last: Rect| (next.left - last.right).abs() + 4.0 * (middle(last) - middle(next)).abs();
        let before = open.iter_mut().filter(|(_, last)| is_before(*last));
        match before.min_by(|a, b| distance(a.1).total_cmp(&distance(b.1))) {
            Some((run, last)) if !rules.part(*last, next) => {
                runs[*run].push(word);
                *last = next;
            }
            _ => {
                open.push((runs.len(), next));
                runs.push(vec![word]);
            }
        }
    }
    runs
}

fn gap(a: &PlacedWord, b: &PlacedWord) -> f32 {
    b.level.left - a.level.right
}

/// The mean width of a character.
fn pitch(a: &PlacedWord, b: &PlacedWord) -> f32 {
    (a.level.width() + b.level.width()) / (a.text.chars().count() + b.text.chars().count()) as f32
}

/// Wide or letter-spaced type has wide spaces.
fn cell_gap(a: &PlacedWord, b: &PlacedWord) -> f32 {
    (CELL_GAP * a.level.height().max(b.level.height())).max(1.4 * pitch(a, b))
}

/// The width of the spaces in a line of prose, where most are stretched alike.
fn justified_space(run: &[&PlacedWord]) -> Option<f32> {
    let mut gaps = Vec::from_iter(run.windows(2).map(|pair| gap(pair[0], pair[1])));
    gaps.sort_by(f32::total_cmp);
    let usual = *gaps.get(gaps.len() / 2)?;
    let alike = gaps.iter().filter(|gap| (**gap - usual).abs() < 0.1 * usual).count();
    let lower_case = run.iter().filter(|word| word.text.starts_with(char::is_lowercase)).count();
    let is_stretched = usual > TIGHT_CELL_GAP * run[0].level.height();
    (is_stretched && alike >= 3 && 3 * alike >= 2 * gaps.len() && 2 * lower_case >= run.len()).then_some(usual)
}

/// Whether a gap that is wider than a space parts two figures, or lies at the edge of a cell in a row nearby.
/// `cells` are sorted from the top.
fn is_tight_column_edge(a: &PlacedWord, b: &PlacedWord, cells: &[Rect]) -> bool {
    let (height, y) = (a.level.height(), middle(a.level));
    let is_typewriter_space = (gap(a, b) - pitch(a, b)).abs() < 0.02 * height;
    if gap(a, b) < TIGHT_CELL_GAP * height || is_typewriter_space || a.confidence.is_some() {
        return false;
    }
    let is_figure =
        |word: &PlacedWord| word.text.contains(char::is_numeric) && !word.text.contains(char::is_alphabetic);
    if is_figure(a) && is_figure(b) && pitch(a, b) < 0.58 * height {
        return true;
    }
    let first = cells.partition_point(|cell| middle(*cell) < y - 4.0 * height);
    let mut nearby = cells[first..].iter().take_while(|cell| middle(**cell) < y + 4.0 * height);
    nearby.any(|cell| (cell.right - a.level.right).abs().min((cell.left - b.level.left).abs()) < 0.03 * height)
}
