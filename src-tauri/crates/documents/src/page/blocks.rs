//! Takes apart columns of prose and blocks that only stand side by side, so that each is read to its end.
//!
//! A table that is taken apart is ruined, while blocks that are left together still have their cells. So both sides
//! of a gutter must make sense alone.

use std::collections::HashMap;
use std::ops::Range;

use super::phrases::Phrase;
use super::rows::{self, Row};
use super::{Rules, direction};

const NARROWEST_GUTTER: f32 = 0.7;
/// A heading may stand this far above its block, and an address may have such a gap within it.
const BLANK_LINE: f32 = 2.0;
const MOST_COLUMNS: usize = 8;

/// What stands on one side of a gutter.
#[derive(Clone, Copy, PartialEq)]
enum Block {
    Prose,
    /// An address, or other short lines under a heading with a colon.
    Address,
    /// Each line has a label with a colon, and its value.
    Labelled,
    /// Each line is two cells that may be a label and its value.
    Pairs,
    Other,
}

/// Rows that are two blocks, one on each side of `x`.
struct Split {
    rows: Range<usize>,
    x: f32,
}

type Lines<'r, 'a> = Vec<&'r [Phrase<'a>]>;

pub fn in_order<'a>(phrases: Vec<Phrase<'a>>, rules: &Rules) -> Vec<Row<'a>> {
    let mut ordered = Vec::new();
    arrange(phrases, rules, MOST_COLUMNS, &mut ordered);
    ordered
}

fn arrange<'a>(phrases: Vec<Phrase<'a>>, rules: &Rules, depth: usize, ordered: &mut Vec<Row<'a>>) {
    let rows = rows::of(phrases);
    let splits = if depth == 0 { Vec::new() } else { splits(&rows, rules) };
    let (mut rows, mut done) = (rows.into_iter(), 0);
    for split in splits {
        if split.rows.start < done {
            continue;
        }
        ordered.extend(rows.by_ref().take(split.rows.start - done));
        let phrases = rows.by_ref().take(split.rows.len()).flat_map(|row| row.phrases);
        let mut sides: [Vec<Phrase>; 2] = phrases.partition(|phrase| phrase.bounds.left < split.x).into();
        if direction::is_leftward(sides.iter().flatten().flat_map(Phrase::texts).filter_map(direction::initial)) {
            sides.reverse();
        }
        for side in sides {
            arrange(side, rules, depth - 1, ordered);
        }
        done = split.rows.end;
    }
    ordered.extend(rows);
}

/// From the top, and the longest first. They may overlap.
fn splits(rows: &[Row], rules: &Rules) -> Vec<Split> {
    let mut splits = Vec::new();
    // The row down to which each gutter has been followed.
    let mut followed = HashMap::new();
    for (at, row) in rows.iter().enumerate() {
        let margin = rows[at.saturating_sub(1)].phrases[0].bounds.right.min(row.phrases[0].bounds.right);
        for phrase in row.phrases.iter().filter(|phrase| phrase.bounds.left > margin) {
            let (edge, height) = (phrase.bounds.left, row.line.height());
            let end = followed.entry(edge as i32).or_insert(0);
            if at < *end {
                continue;
            }
            let (left, x) = (edge - NARROWEST_GUTTER * height, edge - 0.3 * height);
            let is_clear = |row: &&Row| row.phrases.iter().all(|it| it.bounds.right < left || it.bounds.left > x);
            *end = at + rows[at..].iter().take_while(is_clear).count();
            let start = at - rows[..at].iter().rev().take_while(is_clear).count();
            for parting in [rows::PARAGRAPH_GAP, BLANK_LINE] {
                splits.extend(splits_along(rows, start..*end, x, parting, rules));
            }
        }
    }
    splits
        .sort_by(|a, b| (a.rows.start.cmp(&b.rows.start)).then(b.rows.end.cmp(&a.rows.end)).then(a.x.total_cmp(&b.x)));
    splits
}

/// Judges each paragraph of the rows that a gutter runs through. A blank as tall as `parting` ends one.
fn splits_along(rows: &[Row], gutter: Range<usize>, x: f32, parting: f32, rules: &Rules) -> Vec<Split> {
    let mut splits: Vec<Split> = Vec::new();
    // Whether the last split is of prose that the next paragraph may carry on.
    let mut is_flowing = false;
    let (mut start, mut heading) = (gutter.start, None);
    for band in rows[gutter].chunk_by(|a, b| b.gap_to(a) < parting && !rules.divide(a.line, b.line, x)) {
        let (end, [left, right]) = (start + band.len(), sides(band, x));
        let is_plain = left.iter().chain(&right).all(|line| line.len() == 1 && !line[0].is_figure());
        let kinds = (kind(&left), kind(&right));
        is_flowing &= start > 0 && !rules.divide(rows[start - 1].line, band[0].line, x);
        let is_more_prose = match kinds {
            (Block::Prose, Block::Prose) => true,
            (Block::Prose, _) | (_, Block::Prose) => is_plain,
            _ => false,
        };
        if let Some(last) = splits.last_mut().filter(|_| is_flowing && is_more_prose) {
            last.rows.end = end;
        } else if stand_alone(kinds) || are_twin_tables(&left, &right) {
            let heading = heading.filter(|&at: &usize| band[0].gap_to(&rows[at]) < BLANK_LINE);
            splits.push(Split { rows: heading.unwrap_or(start)..end, x });
            is_flowing = kinds == (Block::Prose, Block::Prose);
        } else {
            is_flowing &= is_plain;
        }
        heading = (band.len() == 1 && is_plain).then_some(start);
        start = end;
    }
    splits
}

fn sides<'r, 'a>(rows: &'r [Row<'a>], x: f32) -> [Lines<'r, 'a>; 2] {
    let halves = rows.iter().map(|row| row.phrases.split_at(row.phrases.partition_point(|it| it.bounds.left < x)));
    let mut sides: [Lines; 2] = halves.unzip().into();
    sides.iter_mut().for_each(|side| side.retain(|line| !line.is_empty()));
    sides
}

fn stand_alone(sides: (Block, Block)) -> bool {
    match sides {
        (Block::Other, _) | (_, Block::Other) => false,
        (Block::Address, _) | (_, Block::Address) => true,
        (Block::Pairs, _) | (_, Block::Pairs) => false,
        (left, right) => left == Block::Prose || right == Block::Prose,
    }
}

/// Two tables under the same headings, each with no cell to spare.
fn are_twin_tables(left: &Lines, right: &Lines) -> bool {
    let ([first, _, ..], [second, _, ..]) = (&left[..], &right[..]) else { return false };
    let is_same_heading = |(a, b): (&Phrase, &Phrase)| !a.is_figure() && a.texts().eq(b.texts());
    first.len() >= 2
        && first.len() == second.len()
        && first.iter().zip(*second).all(is_same_heading)
        && left.iter().chain(right).all(|line| line.len() <= first.len())
        && !right[1][0].is_figure()
}

fn kind(lines: &Lines) -> Block {
    let is_label = |line: &&[Phrase]| {
        let mut words = line.iter().flat_map(Phrase::texts);
        line.len() <= 2 && words.by_ref().take(5).any(|word| word.ends_with(':')) && words.next().is_some()
    };
    let is_pair = |line: &&[Phrase]| is_label(line) || (line.len() == 2 && !line[0].is_figure());
    let most =
        |test: &dyn Fn(&&[Phrase]) -> bool| 3 * lines.iter().filter(|line| test(line)).count() >= 2 * lines.len();
    match lines.len() {
        0 | 1 => Block::Other,
        _ if are_addresses(lines) => Block::Address,
        _ if most(&is_label) => Block::Labelled,
        _ if is_prose(lines) => Block::Prose,
        _ if most(&is_pair) && !lines[0][0].is_figure() && !most(&ends_with_amount) => Block::Pairs,
        _ => Block::Other,
    }
}

fn ends_with_amount(line: &&[Phrase]) -> bool {
    let has_cents = |word: &str| matches!(word.as_bytes(), [.., b'.' | b',', b'0'..=b'9', b'0'..=b'9']);
    line.last().is_some_and(|phrase| phrase.texts().any(has_cents))
}

/// Long lines, which either break in mid-sentence or are too long for a table's cells.
fn is_prose(lines: &Lines) -> bool {
    let phrases = || lines.iter().copied().flatten();
    let length = |phrase: &Phrase| phrase.texts().map(|word| word.len() + 1).sum::<usize>();
    let all = phrases().map(length).sum::<usize>() as f32;
    let share =
        |test: &dyn Fn(&Phrase) -> bool| phrases().filter(|it| test(it)).map(length).sum::<usize>() as f32 / all;
    let is_long = |phrase: &Phrase| length(phrase) > 20;
    let runs_on = |phrase: &Phrase| phrase.words[0].text.starts_with(|c: char| c.is_alphabetic() && !c.is_uppercase());
    let is_sentence = |phrase: &Phrase| phrase.words.len() >= 5;
    let has_figures = 4 * phrases().filter(|phrase| phrase.is_figure()).count() > lines.len();
    !has_figures
        && share(&is_long) >= 0.7
        && (share(&runs_on) >= 0.25 || (lines.len() >= 3 && share(&is_sentence) >= 0.8))
}

/// One address, or several side by side.
fn are_addresses(lines: &Lines) -> bool {
    let is_address = |column: usize| is_address(&Vec::from_iter(lines.iter().filter_map(|line| line.get(column))));
    let columns = lines.iter().map(|line| line.len()).max().unwrap_or(0);
    (3..=10).contains(&lines.len()) && (0..columns).all(is_address)
}

fn is_address(lines: &[&Phrase]) -> bool {
    let [first, rest @ ..] = lines else { return false };
    if rest.len() < 2 || rest.iter().any(|line| line.ends_with_colon()) {
        return false;
    }
    let has_number = |line: &&Phrase| line.texts().any(|word| word.contains(char::is_numeric));
    let towns = Vec::from_iter((0..lines.len()).filter(|&at| names_a_town(lines[at])));
    let has_street_and_town =
        matches!(towns[..], [town] | [_, town] if town >= 2 && lines[1..town].iter().any(has_number));
    has_street_and_town || (first.ends_with_colon() && !rest[0].is_figure())
}

/// A name with a postcode: "Austin, TX 78701", "D-10115 Berlin" or "Leeds LS1 4AP".
fn names_a_town(line: &Phrase) -> bool {
    let is_postcode = |word: &str| {
        word.trim_end_matches(',').split('-').any(|part| match part.as_bytes() {
            [b'0'..=b'9', b'A'..=b'Z', b'A'..=b'Z' | b'0'..=b'9'] => true,
            digits => (4..=6).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit),
        })
    };
    let has_name = line.texts().any(|word| word.chars().filter(|c| c.is_alphabetic()).count() >= 2);
    line.words.len() >= 2 && has_name && line.texts().any(is_postcode) && !line.texts().any(|word| word.ends_with(':'))
}
