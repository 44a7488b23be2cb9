//! Finds the tables among a page's rows, and numbers their columns.

use readback_types::Rect;

use super::phrases::Phrase;
use super::rows::Row;
use super::shared_width;

/// The most blank space between the rows of one table.
const ROW_GAP: f32 = 3.0;

/// Finds each run of rows whose cells line up, and numbers its columns. A leftward page's rows are then reversed.
pub fn number(rows: &mut [Row], is_leftward: bool) {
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
            // A blank that is larger than the one before it starts a new section.
            let usual = if end > start + 1 { rows[end - 1].gap_to(&rows[end - 2]) } else { ROW_GAP };
            rows[end].continues_table = rows[end].gap_to(&rows[end - 1]) < usual + 0.8;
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
