//! Makes a table read as it would from a spreadsheet: each row on one line, and each cell in its column.

use readback_types::Rect;

use super::phrases::Phrase;
use super::rows::Row;
use super::{Rules, middle, shared_width};

/// The most blank space between the lines of one cell, and between the rows of one table.
const LINE_GAP: f32 = 0.65;
const ROW_GAP: f32 = 3.0;

/// Joins the lines of each wrapped cell.
pub fn unwrapped<'a>(rows: Vec<Row<'a>>, rules: &Rules) -> Vec<Row<'a>> {
    let mut joins = vec![false; rows.len()];
    let mut free = 0;
    for at in 0..rows.len() {
        if at >= free && is_item(&rows[at]) {
            let (first, last) = lines_of_item(&rows, at, free, rules);
            joins[first + 1..=last].fill(true);
            free = last + 1;
        }
    }
    let mut joined: Vec<Row> = Vec::new();
    for (row, joins) in rows.into_iter().zip(joins) {
        match joined.last_mut().filter(|_| joins) {
            Some(upper) => join(upper, row),
            None => joined.push(row),
        }
    }
    joined
}

/// A row with figures that a wrapped cell can belong to.
fn is_item(row: &Row) -> bool {
    row.phrases.len() >= 2
        && row.phrases[1..].iter().any(Phrase::is_figure)
        && !row.phrases.iter().any(Phrase::ends_with_colon)
}

/// The first and last line of the table's row whose figures are in `rows[at]`. Lines before `free` are taken.
fn lines_of_item(rows: &[Row], at: usize, free: usize, rules: &Rules) -> (usize, usize) {
    let item = &rows[at];
    let is_ruled = |upper: &Row, lower: &Row| rules.divide(upper.line, lower.line, item.phrases[0].bounds.right);
    let gap_under = |upper: usize| match rows.get(upper + 1) {
        Some(lower) if !is_ruled(&rows[upper], lower) && middle(lower.line) > middle(rows[upper].line) => {
            lower.gap_to(&rows[upper])
        }
        _ => f32::INFINITY,
    };
    let is_words_alone = |row: &Row| {
        let clashes = |phrase: &Phrase| {
            let mut beneath = item.phrases.iter().filter(|cell| shared_width(cell.bounds, phrase.bounds) > 0.0);
            beneath.next().is_some_and(Phrase::is_figure) || beneath.next().is_some()
        };
        row.phrases.len() <= item.phrases.len() && !row.phrases.iter().any(|it| it.is_figure() || clashes(it))
    };
    let below = (at + 1..rows.len()).take_while(|&line| gap_under(line - 1) < LINE_GAP && is_words_alone(&rows[line]));
    let last = below.last().unwrap_or(at);
    // Figures stand level with a cell's first line, or with its middle.
    let above = (free..at).rev().take_while(|&line| gap_under(line) < LINE_GAP && is_words_alone(&rows[line]));
    let first = above.take(last - at + 1).last().unwrap_or(at);

    for first in [first, at] {
        let inner = (first..last).map(gap_under).fold(f32::MIN, f32::max);
        let outer = gap_under(last).min(first.checked_sub(1).map_or(f32::INFINITY, gap_under));
        let is_set_apart = outer > inner + 0.15;
        let nearby = &rows[first.saturating_sub(3)..rows.len().min(last + 4)];
        if first < last && wraps(&rows[first..=last], item, nearby, is_set_apart) {
            return (first, last);
        }
    }
    (at, at)
}

/// Whether the lines are those of cells that ran out of room, in a table that other rows `nearby` share.
fn wraps(lines: &[Row], item: &Row, nearby: &[Row], is_set_apart: bool) -> bool {
    let has_its_columns = |row: &&Row| {
        let shared =
            item.phrases.iter().filter(|cell| row.phrases.iter().any(|it| shared_width(it.bounds, cell.bounds) > 0.0));
        row.phrases.len() >= item.phrases.len() && shared.count() >= item.phrases.len().min(3)
    };
    let carries_on = |line: usize, lower: &Phrase| {
        let mut above = lines[..line].iter().rev().flat_map(|row| &row.phrases);
        let upper = above.find(|upper| shared_width(upper.bounds, lower.bounds) > 0.0)?;
        let column = nearby.iter().filter(has_its_columns).chain(lines).flat_map(|row| &row.phrases);
        let column = column.filter(|cell| shared_width(cell.bounds, upper.bounds) > 0.0);
        let room = column.map(|cell| cell.bounds.width()).fold(0.0, f32::max);
        let is_full = upper.words.len() > 1 && upper.bounds.width() + lower.words[0].level.width() > 0.95 * room;
        let is_mid_sentence = lower.words[0].text.starts_with(char::is_lowercase);
        Some(is_full && (is_mid_sentence || (is_set_apart && item.phrases.len() >= 3)))
    };
    let later = lines.iter().enumerate().skip(1).flat_map(|(at, row)| row.phrases.iter().map(move |it| (at, it)));
    let verdicts = Vec::from_iter(later.filter_map(|(at, phrase)| carries_on(at, phrase)));
    let others = lines.iter().filter(|row| !std::ptr::eq(*row, item)).flat_map(|row| &row.phrases);
    let phrases = || lines.iter().flat_map(|row| &row.phrases);
    let is_stacked = |phrase: &Phrase| phrases().filter(|it| shared_width(it.bounds, phrase.bounds) > 0.0).count() > 1;
    !verdicts.is_empty()
        && !verdicts.contains(&false)
        && others.into_iter().all(is_stacked)
        && nearby.iter().filter(has_its_columns).count() >= 2
}

fn join<'a>(upper: &mut Row<'a>, lower: Row<'a>) {
    upper.bounds = upper.bounds.union(lower.bounds);
    for phrase in lower.phrases {
        match upper.phrases.iter_mut().find(|cell| shared_width(cell.bounds, phrase.bounds) > 0.0) {
            Some(cell) => {
                cell.bounds = cell.bounds.union(phrase.bounds);
                cell.words.extend(phrase.words);
            }
            None => upper.phrases.push(phrase),
        }
    }
    upper.phrases.sort_by(|a, b| a.bounds.left.total_cmp(&b.bounds.left));
}

/// Finds each run of rows whose cells line up, and numbers its columns. A leftward page's rows are then reversed.
pub fn number_columns(rows: &mut [Row], is_leftward: bool) {
    let mut start = 0;
    while start < rows.len() {
        let mut columns = Vec::from_iter(rows[start].phrases.iter().map(|phrase| phrase.bounds));
        let mut end = start + 1;
        while let Some(row) = rows.get(end)
            && rows[start].phrases.len() > 1
            && (-1.0..ROW_GAP).contains(&row.gap_to(&rows[end - 1]))
            && (row.phrases.len() > 1 || row.follows(&rows[end - 1]))
            && let Some(wider) = with_row(&columns, row)
        {
            columns = wider;
            rows[end].continues_table = true;
            end += 1;
        }
        for row in &mut rows[start..end] {
            let mut next = 0;
            for phrase in &mut row.phrases {
                let place = columns.partition_point(|column| column.right <= phrase.bounds.left);
                phrase.column = next.max(place as u32);
                next = phrase.column + 1;
            }
            if is_leftward {
                row.phrases.reverse();
            }
        }
        start = end;
    }
}

/// The columns widened by a row, unless one of its cells spans two, or two share one, or most are in none.
fn with_row(columns: &[Rect], row: &Row) -> Option<Vec<Rect>> {
    let (mut wider, mut last, mut matched) = (columns.to_vec(), None, 0);
    for Phrase { bounds, .. } in &row.phrases {
        let first = columns.partition_point(|column| column.right <= bounds.left);
        match columns[first..].iter().take_while(|column| column.left < bounds.right).count() {
            0 => wider.push(*bounds),
            1 if last != Some(first) => {
                wider[first] = wider[first].union(*bounds);
                (last, matched) = (Some(first), matched + 1);
            }
            _ => return None,
        }
    }
    wider.sort_by(|a, b| a.left.total_cmp(&b.left));
    (2 * matched >= row.phrases.len().min(columns.len())).then(|| without_strays(wider, row))
}

/// A heading that is set to the left of its figures overlaps none of them. Where a row has a cell in a new column and
/// none in the old one beside it, and is otherwise full, the two are one column.
fn without_strays(mut columns: Vec<Rect>, row: &Row) -> Vec<Rect> {
    let is_filled = |column: Rect| row.phrases.iter().any(|phrase| shared_width(phrase.bounds, column) > 0.0);
    let is_new = |column: Rect| row.phrases.iter().any(|phrase| phrase.bounds == column);
    let new = columns.iter().filter(|column| is_new(**column)).count();
    if columns.len() == row.phrases.len() + new {
        columns.dedup_by(|right, left| {
            let is_one = !is_filled(*left) && is_new(*right);
            if is_one {
                *left = left.union(*right);
            }
            is_one
        });
    }
    columns
}
