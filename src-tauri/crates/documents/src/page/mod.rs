//! From words with boxes to a page's text and layout, for PDFs and scans alike.
//!
//! Words join into `phrases`, and phrases into `rows`. `blocks` takes apart what only stands side by side, `wraps`
//! mends a table's rows, and `columns` numbers its cells. Distances are in heights of the type, so any unit will do.

mod blocks;
mod boxes;
mod columns;
mod direction;
mod phrases;
mod rows;
mod rules;
mod wraps;

use readback_types::{BETWEEN_CELLS, Cell, Page, Rect, Region, RegionKind, Word};

pub(crate) use self::direction::in_reading_order;
use self::rows::Row;
use self::rules::Rules;
use crate::builder::Builder;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PlacedWord {
    pub text: String,
    /// On the page as it is shown.
    pub bounds: Rect,
    /// With the page's skew or the word's own rotation taken out. Lines and columns are found from this.
    pub level: Rect,
    pub confidence: Option<f32>,
}

/// Writes one page in reading order, and fills in its `range`. `rules` are its level and upright lines.
///
/// The page is one grid, whose rows are the lines of the text. Each table in it numbers its columns from 0.
pub(crate) fn write(builder: &mut Builder, page: Page, mut words: Vec<PlacedWord>, rules: &[Rect]) {
    words.retain(|word| !word.text.is_empty() && <[f32; 4]>::from(word.level).iter().all(|side| side.is_finite()));
    let rules = Rules::new(rules);
    let words = boxes::with_combs_joined(words, &rules);
    let rows = blocks::in_order(phrases::of(&words, &rules), &rules);
    let mut rows = wraps::unwrapped(wraps::top_aligned(rows, &rules), &rules);
    boxes::widen(&mut rows, &rules, page.width);
    let is_leftward = direction::is_leftward(words.iter().filter_map(|word| direction::initial(&word.text)));
    columns::number(&mut rows, is_leftward);

    if !rows.is_empty() {
        builder.end_paragraph();
    }
    let (start, grid) = (builder.text.len(), builder.next_grid());
    for (number, row) in rows.iter().enumerate() {
        match number.checked_sub(1) {
            Some(above) if row.follows(&rows[above]) => builder.end_line(),
            Some(_) => builder.end_paragraph(),
            None => {}
        }
        write_row(builder, row, grid, number as u32, &rules);
    }
    builder.layout.pages.push(Page { range: start..builder.text.len(), ..page });
}

fn write_row(builder: &mut Builder, row: &Row, grid: u32, number: u32, rules: &Rules) {
    for (at, phrase) in row.phrases.iter().enumerate() {
        if at > 0 {
            builder.push(BETWEEN_CELLS);
        }
        let start = builder.text.len();
        for (at, word) in phrase.words.iter().enumerate() {
            if at > 0 {
                builder.push(" ");
            }
            write_word(builder, word, rules.strike(word.level));
        }
        let (range, Rect { left, right, .. }) = (start..builder.text.len(), phrase.bounds);
        let cell = Cell { range, grid, row: number, column: phrase.column, left, right, is_heading: false };
        builder.layout.cells.push(cell);
    }
}

fn write_word(builder: &mut Builder, word: &PlacedWord, is_struck: bool) {
    let range = builder.push(&word.text);
    if is_struck {
        match builder.layout.regions.last_mut() {
            Some(last) if last.kind == RegionKind::Struck && last.range.end + 1 == range.start => {
                last.range.end = range.end;
            }
            _ => builder.layout.regions.push(Region { range: range.clone(), kind: RegionKind::Struck }),
        }
    }
    // Finer boxes would only lengthen the record.
    let bounds = <[f32; 4]>::from(word.bounds).map(|side| (side * 10.0).round() / 10.0).into();
    builder.layout.words.push(Word { range, bounds, confidence: word.confidence });
}

fn middle(rect: Rect) -> f32 {
    (rect.top + rect.bottom) / 2.0
}

/// How much of their widths two boxes share. It is negative if they stand apart.
fn shared_width(a: Rect, b: Rect) -> f32 {
    a.right.min(b.right) - a.left.max(b.left)
}

fn share_a_line(a: Rect, b: Rect) -> bool {
    a.bottom.min(b.bottom) - a.top.max(b.top) > 0.5 * a.height().min(b.height())
}
