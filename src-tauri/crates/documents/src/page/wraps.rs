//! Puts a table's row on one line, though its cells wrap or are centred.

use super::phrases::Phrase;
use super::rows::Row;
use super::{Rules, middle, shared_width};

/// The most blank space between the lines of one cell.
const LINE_GAP: f32 = 0.65;
const MOST_LINES: usize = 12;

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

/// Moves what is centred beside a cell of several lines up to that cell's first line.
pub fn top_aligned<'a>(mut rows: Vec<Row<'a>>, rules: &Rules) -> Vec<Row<'a>> {
    let mut at = 1;
    while at + 1 < rows.len() {
        let is_tight = |upper: &Row, lower: &Row| {
            let x = lower.phrases[0].bounds.right;
            (-1.0..LINE_GAP).contains(&lower.gap_to(upper)) && !rules.divide(upper.line, lower.line, x)
        };
        let is_under =
            |row: &Row, phrase: &Phrase| row.phrases.iter().any(|it| shared_width(it.bounds, phrase.bounds) > 0.0);
        let [upper, row, lower] = &rows[at - 1..=at + 1] else { break };
        let is_stack = is_tight(upper, lower) || (is_tight(upper, row) && is_tight(row, lower));
        let is_stack = is_stack && lower.phrases.iter().all(|phrase| is_under(upper, phrase));
        let is_alone = |phrase: &Phrase| !is_under(upper, phrase);
        let is_wordy = |row: &Row| !row.phrases.iter().any(|it| it.is_figure() || it.ends_with_colon());
        if is_stack && is_tight(upper, lower) && is_wordy(upper) && row.phrases.iter().all(is_alone) {
            // It stands between two lines. The cell may have more above and below.
            let carries_on =
                |line: &Row, next: &Row| is_wordy(next) && next.phrases.iter().all(|it| is_under(line, it));
            let goes_on = |step: &usize| {
                let (Some(above), Some(below)) = (at.checked_sub(step + 1), rows.get(at + step + 1)) else {
                    return false;
                };
                let pitch = middle(lower.line) - middle(upper.line);
                let is_next =
                    |a: &Row, b: &Row| is_tight(a, b) && (middle(b.line) - middle(a.line) - pitch).abs() < 0.1 * pitch;
                is_next(&rows[above], &rows[above + 1])
                    && is_next(&rows[at + step], below)
                    && carries_on(upper, &rows[above])
                    && carries_on(lower, below)
            };
            let first = at - 1 - (1..).take_while(goes_on).count();
            let row = rows.remove(at);
            lift(&mut rows[first], row.phrases);
        } else if is_stack
            && upper.phrases.len() >= 3
            && is_item(upper)
            && let [stacked, last] = &row.phrases[..]
            && !is_alone(stacked)
            && is_under(lower, stacked)
            && last.is_figure()
            && last.bounds.left > upper.bounds.right
        {
            let last = rows[at].phrases.split_off(1);
            lift(&mut rows[at - 1], last);
        }
        at += 1;
    }
    rows
}

fn lift<'a>(row: &mut Row<'a>, phrases: Vec<Phrase<'a>>) {
    row.phrases.extend(phrases);
    row.phrases.sort_by(|a, b| a.bounds.left.total_cmp(&b.bounds.left));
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
    let last = below.take(MOST_LINES).last().unwrap_or(at);
    // Figures stand level with a cell's last line, its middle or its first.
    let above = (free..at).rev().take_while(|&line| gap_under(line) < LINE_GAP && is_words_alone(&rows[line]));
    let highest = above.take(MOST_LINES).last().unwrap_or(at);

    for first in highest..=at {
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
    let mut others = lines.iter().filter(|row| !std::ptr::eq(*row, item)).flat_map(|row| &row.phrases);
    let phrases = || lines.iter().flat_map(|row| &row.phrases);
    let is_stacked = |phrase: &Phrase| phrases().filter(|it| shared_width(it.bounds, phrase.bounds) > 0.0).count() > 1;
    !verdicts.is_empty()
        && !verdicts.contains(&false)
        && others.all(is_stacked)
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
