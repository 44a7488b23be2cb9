//! The figures for tables, which count cells. An empty cell counts as none.

use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::score::is_equivalent;

/// A row's partner is looked for this many rows from its own place, or further where the tables' lengths differ.
const REACH: usize = 100;

/// A share is `None` when it would be of nothing.
#[derive(Clone, Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TableScore {
    /// Labelled with rows, and not as absent.
    pub present: u32,
    pub accepted: u32,
    /// Best guesses, accepted or not, with every cell right.
    pub exact: u32,
    /// Tables present that were reported absent.
    pub lost: u32,
    /// In accepted tables: the correct cells, and the greater of the cells given and the cells expected.
    pub correct_cells: u32,
    pub accepted_cells: u32,
    /// The F1 of the best guess's cells, averaged over the tables present.
    pub f1: Option<f64>,
    /// Correct cells ÷ accepted cells.
    pub precision: Option<f64>,
}

/// One table beside its label.
pub(super) struct MarkedTable<'a> {
    pub expected: &'a Value,
    pub guess: &'a Value,
    pub is_accepted: bool,
    pub is_lost: bool,
}

fn rows(table: &Value) -> &[Value] {
    table.as_array().map_or(&[], Vec::as_slice)
}

fn cells(row: &Value) -> impl Iterator<Item = (&String, &Value)> {
    row.as_object().into_iter().flatten().filter(|(_, cell)| !cell.is_null())
}

fn cell_count(table: &Value) -> usize {
    rows(table).iter().flat_map(cells).count()
}

/// With rows paired by their overlap, the greatest first.
fn correct_cells(expected: &Value, guess: &Value) -> usize {
    let (expected, given) = (rows(expected), rows(guess));
    let reach = REACH + expected.len().abs_diff(given.len()).min(REACH);
    let mut pairs = Vec::new();
    for (at, row) in expected.iter().enumerate() {
        for (other, guess) in given.iter().enumerate().take(at + reach).skip(at.saturating_sub(reach)) {
            let shared = cells(row).filter(|(column, cell)| is_equivalent(cell, &guess[*column])).count();
            pairs.extend((shared > 0).then_some((shared, at, other)));
        }
    }
    pairs.sort_by_key(|&(shared, at, other)| (usize::MAX - shared, at.abs_diff(other)));
    let mut is_paired = [vec![false; expected.len()], vec![false; given.len()]];
    pairs.retain(|&(_, at, other)| {
        let is_free = !is_paired[0][at] && !is_paired[1][other];
        if is_free {
            (is_paired[0][at], is_paired[1][other]) = (true, true);
        }
        is_free
    });
    pairs.iter().map(|(shared, ..)| shared).sum()
}

pub(super) fn is_exact(expected: &Value, guess: &Value) -> bool {
    cell_count(expected) == cell_count(guess) && correct_cells(expected, guess) == cell_count(guess)
}

impl TableScore {
    pub(super) fn of<'a>(tables: impl Iterator<Item = MarkedTable<'a>>) -> Self {
        let (mut score, mut f1_sum) = (Self::default(), 0.0);
        for MarkedTable { expected, guess, is_accepted, is_lost } in tables {
            let (correct, wanted, given) = (correct_cells(expected, guess), cell_count(expected), cell_count(guess));
            if wanted > 0 {
                score.present += 1;
                score.exact += u32::from(2 * correct == wanted + given);
                score.lost += u32::from(is_lost);
                f1_sum += 2.0 * correct as f64 / (wanted + given) as f64;
            }
            if is_accepted {
                score.accepted += 1;
                score.correct_cells += correct as u32;
                score.accepted_cells += wanted.max(given) as u32;
            }
        }
        let share = |part: f64, whole: u32| (whole > 0).then(|| part / f64::from(whole));
        Self {
            f1: share(f1_sum, score.present),
            precision: share(score.correct_cells.into(), score.accepted_cells),
            ..score
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_missing_row_and_a_wrong_cell_both_cost() {
        let expected = json!([{"a": "Mug", "b": 1}, {"a": "Tea", "b": 2}, {"a": "Pot", "b": null}]);
        let guess = json!([{"a": "tea", "b": 2.0}, {"a": "Mug", "b": 7}]);
        let table = MarkedTable { expected: &expected, guess: &guess, is_accepted: true, is_lost: false };
        let score = TableScore::of([table].into_iter());
        assert_eq!((score.f1, score.precision, score.exact), (Some(6.0 / 9.0), Some(3.0 / 5.0), 0));
    }
}
