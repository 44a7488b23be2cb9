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
        let stretched = stretched_spaces(run);
        let is_stretched = |a: &PlacedWord, b: &PlacedWord| stretched.iter().any(|space| are_alike(*space, gap(a, b)));
        let split = run.chunk_by(|a, b| gap(a, b) < cell_gap(a, b) || is_stretched(a, b));
        parts.extend(split.map(|part| (part, !stretched.is_empty())));
    }
    let mut cells = Vec::from_iter(parts.iter().map(|(part, _)| part[0].level.union(part[part.len() - 1].level)));
    cells.sort_by(|a, b| middle(*a).total_cmp(&middle(*b)));
    let phrases = parts.iter().flat_map(|&(part, is_justified)| {
        let cells = &cells;
        part.chunk_by(move |a, b| is_justified || !is_tight_column_edge(a, b, cells))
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

fn are_alike(gap: f32, other: f32) -> bool {
    (gap - other).abs() < 0.08 * gap
}

/// The widths of the spaces in justified prose, where three or more in a row are stretched alike.
fn stretched_spaces(run: &[&PlacedWord]) -> Vec<f32> {
    let steps = Vec::from_iter(run.windows(2).map(|pair| (gap(pair[0], pair[1]), pair[0], pair[1])));
    let is_prose = |steps: &&[(f32, &PlacedWord, &PlacedWord)]| {
        let (space, a, b) = steps[0];
        let lower_case = steps.iter().filter(|(.., word)| word.text.starts_with(char::is_lowercase)).count();
        // A typewriter parts its cells with two spaces.
        let is_stretched = space > TIGHT_CELL_GAP * a.level.height() && (space / pitch(a, b) - 2.0).abs() > 0.01;
        is_stretched && steps.len() >= 3 && 2 * lower_case >= steps.len()
    };
    steps.chunk_by(|a, b| are_alike(a.0, b.0)).filter(is_prose).map(|steps| steps[0].0).collect()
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
