//! The cells of Markdown tables, and of lines that are aligned with spaces or tabs.

use std::ops::Range;

use readback_types::{BETWEEN_CELLS, Cell};

use super::range_in;

const BARS: [char; 3] = ['|', '│', '║'];
const TAB_STOP: usize = 8;
/// How many lines with no gap in them, such as a wrapped description, a run of aligned lines may pass over.
const LONE_LINES: usize = 3;

pub fn cells(text: &str) -> Vec<Cell> {
    let lines = Vec::from_iter(text.lines().map(|line| line.trim_end_matches([' ', '\r'])));
    let mut grids = Grids { text, cells: Vec::new() };
    let (mut at, mut taken) = (0, 0);
    while at < lines.len() {
        let barred = barred_lines(&lines[at..]);
        if barred > 0 {
            grids.add_barred(&lines[at..at + barred]);
            at += barred;
        } else if has_gap(lines[at]) {
            // A label may stand alone over the run, and a value under it.
            let first = if at > taken { at - 1 } else { at };
            at += aligned_lines(&lines[at..]);
            at += usize::from(at < lines.len() && !has_gap(lines[at]) && barred_lines(&lines[at..]) == 0);
            grids.add_aligned(&lines[first..at]);
        } else {
            at += 1;
            continue;
        }
        taken = at;
    }
    grids.cells
}

/// A line that is only drawn, such as `|---|--:|` or `=====`.
fn is_rule(line: &str) -> bool {
    let is_drawn = |c| matches!(c, '-' | '=' | '_' | '+' | ':' | '|' | ' ' | '\t' | '─'..='╿');
    line.chars().all(is_drawn) && (line.contains("--") || line.contains(['=', '_', '─', '═']) || line.contains(":-"))
}

/// Past its indent and a reply's quote marks.
fn content(line: &str) -> &str {
    let is_quoted = line.starts_with("> ") || line.starts_with(">>");
    line.trim_start_matches(|c: char| c.is_whitespace() || is_quoted && c == '>')
}

/// How many of the lines make a table with bars between its cells.
fn barred_lines(lines: &[&str]) -> usize {
    let [first, second, ..] = lines else { return 0 };
    let is_framed = |line: &str| content(line).starts_with(BARS) && line.ends_with(BARS);
    let is_ruled = || is_rule(content(second)) && second.contains(['|', '+', '┼']);
    if !(is_framed(first) && is_framed(second) || is_ruled() && first.contains(BARS)) {
        return 0;
    }
    lines.iter().take_while(|line| line.contains(BARS) || is_rule(content(line))).count()
}

/// How many of the lines belong with the first, which has a gap. The last of them has one too.
fn aligned_lines(lines: &[&str]) -> usize {
    let mut last = 0;
    for (at, line) in lines.iter().enumerate().skip(1) {
        if at - last > LONE_LINES + 1 || barred_lines(&lines[at..]) > 0 {
            break;
        }
        if has_gap(line) {
            let is_parted = lines[last..at].iter().any(|line| content(line).is_empty());
            if is_parted && pieces(line).count() != pieces(lines[last]).count() {
                break;
            }
            last = at;
        }
    }
    last + 1
}

fn has_gap(line: &str) -> bool {
    (line.contains(BETWEEN_CELLS) || line.contains('\t')) && pieces(line).nth(1).is_some() && !is_rule(line)
}

/// The words between a line's gaps.
fn pieces(line: &str) -> impl Iterator<Item = &str> {
    let mut rest = content(line);
    std::iter::from_fn(move || {
        let (bytes, mut words) = (rest.as_bytes(), 1);
        let end = (0..bytes.len()).find(|&at| match bytes[at..] {
            [b'\t', ..] => true,
            // Typists leave two spaces after a sentence.
            [b' ', b' ', next, ..] => !(words > 3 && b".?!".contains(&bytes[at - 1]) && next.is_ascii_uppercase()),
            [b' ', ..] => {
                words += 1;
                false
            }
            _ => false,
        });
        let (piece, after) = rest.split_at(end.unwrap_or(rest.len()));
        rest = after.trim_start();
        (!piece.is_empty()).then(|| piece.trim_end())
    })
}

/// A line's pieces, each with its extent in characters.
fn placed(line: &str) -> Vec<(&str, Range<usize>)> {
    let (mut byte, mut across) = (0, 0);
    let mut advance = |to: usize| {
        let step = |across, c| if c == '\t' { (across / TAB_STOP + 1) * TAB_STOP } else { across + 1 };
        across = line[std::mem::replace(&mut byte, to)..to].chars().fold(across, step);
        across
    };
    let place = |piece| {
        let range = range_in(line, piece);
        (piece, advance(range.start)..advance(range.end))
    };
    pieces(line).map(place).collect()
}

struct Grids<'a> {
    text: &'a str,
    cells: Vec<Cell>,
}

impl Grids<'_> {
    fn next_grid(&self) -> u32 {
        self.cells.last().map_or(0, |cell| cell.grid + 1)
    }

    fn add(&mut self, words: &str, row: &Cell, column: usize, across: Range<usize>) {
        let words = words.trim();
        let words = words.strip_prefix("**").and_then(|bold| bold.strip_suffix("**")).unwrap_or(words).trim();
        if !words.is_empty() {
            let (left, right) = (across.start as f32, across.end as f32);
            self.cells.push(Cell { range: range_in(self.text, words), column: column as u32, left, right, ..*row });
        }
    }

    fn add_barred(&mut self, lines: &[&str]) {
        let mut row = Cell { grid: self.next_grid(), ..Cell::default() };
        for (at, line) in lines.iter().map(|line| content(line)).enumerate() {
            if at > 0 && is_rule(line) && line.chars().filter(|c| !" |:".contains(*c)).count() > 1 {
                continue;
            }
            row.is_heading = at == 0 && lines.get(1).is_some_and(|next| is_rule(content(next)));
            let mut previous = ' ';
            let is_bar = |c| std::mem::replace(&mut previous, c) != '\\' && BARS.contains(&c);
            for (column, words) in line.strip_prefix(BARS).unwrap_or(line).split(is_bar).enumerate() {
                self.add(words, &row, column, column..column + 1);
            }
            row.row += 1;
        }
    }

    fn add_aligned(&mut self, lines: &[&str]) {
        let lines = Vec::from_iter(lines.iter().copied().filter(|line| !content(line).is_empty() && !is_rule(line)));
        let grid = self.next_grid();
        let row = |row: usize| Cell { grid, row: row as u32, ..Cell::default() };

        // Where each row has as many tabs as the next, two together are an empty cell.
        let tabs = Vec::from_iter(lines.iter().filter(|line| has_gap(line)).map(|line| line.matches('\t').count()));
        let is_indented = || lines.iter().filter(|line| has_gap(line)).all(|line| line.starts_with('\t'));
        if tabs.len() > 1 && tabs.iter().all(|&count| count > 0 && count == tabs[0]) && !is_indented() {
            for (at, line) in lines.iter().enumerate() {
                for (column, words) in line.split('\t').enumerate() {
                    self.add(words, &row(at), column, column..column + 1);
                }
            }
            return;
        }

        let rows = Vec::from_iter(lines.iter().map(|line| placed(line)));
        let bands = bands(&rows);
        let is_aligned = bands.windows(2).all(|pair| pair[0].end <= pair[1].start);
        let is_even = || rows.iter().all(|row| row.len() == 1 || row.len() == bands.len());
        let is_joined = || {
            rows.iter()
                .flat_map(|row| row.windows(2))
                .all(|pair| pair[1].1.start - pair[0].1.end == BETWEEN_CELLS.len())
        };
        // Cells that do not stand under one another are known by their order.
        let is_by_order = !is_aligned && (is_even() || is_joined());
        for (at, pieces) in rows.iter().enumerate() {
            let (spare, mut free) = (bands.len() - pieces.len(), 0);
            for (index, (words, across)) in pieces.iter().enumerate() {
                if is_by_order {
                    self.add(words, &row(at), index, index..index + 1 + spare);
                    continue;
                }
                let reached = bands.partition_point(|band| band.end <= across.start);
                let column = reached.clamp(free, index + spare);
                self.add(words, &row(at), column, across.clone());
                free = column + 1;
            }
        }
    }
}

/// Each column's extent, over the rows that have the most cells.
fn bands(rows: &[Vec<(&str, Range<usize>)>]) -> Vec<Range<usize>> {
    let most = rows.iter().map(Vec::len).max().unwrap_or(0);
    let mut full = rows.iter().filter(|row| row.len() == most);
    let mut bands = Vec::from_iter(full.next().into_iter().flatten().map(|(_, across)| across.clone()));
    for row in full {
        for (band, (_, across)) in bands.iter_mut().zip(row) {
            *band = band.start.min(across.start)..band.end.max(across.end);
        }
    }
    bands
}
