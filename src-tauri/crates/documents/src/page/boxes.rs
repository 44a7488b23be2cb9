//! The boxes of a printed form.

use readback_types::Rect;

use super::rows::Row;
use super::{PlacedWord, Rules, share_a_line};

/// A row of fewer one-character boxes may be a table's.
const SHORTEST_COMB: usize = 5;
/// The widest gap between their characters.
const COMB_GAP: f32 = 1.2;

/// Joins what is written one character to a box, such as an account number.
pub fn with_combs_joined(words: Vec<PlacedWord>, rules: &Rules) -> Vec<PlacedWord> {
    let (mut singles, mut words): (Vec<_>, Vec<_>) = words.into_iter().partition(|word| word.text.chars().count() == 1);
    singles.sort_by(|a, b| {
        a.level.top.round().total_cmp(&b.level.top.round()).then(a.level.left.total_cmp(&b.level.left))
    });
    let are_next = |a: Rect, b: Rect| {
        share_a_line(a, b) && (0.0..COMB_GAP * a.height()).contains(&(b.left - a.right)) && rules.part(a, b)
    };
    for comb in singles.chunk_by(|a, b| are_next(a.level, b.level)) {
        if comb.len() < SHORTEST_COMB {
            words.extend_from_slice(comb);
            continue;
        }
        words.extend(comb.iter().cloned().reduce(|word, next| PlacedWord {
            text: word.text + &next.text,
            bounds: word.bounds.union(next.bounds),
            level: word.level.union(next.level),
            confidence: word.confidence.into_iter().chain(next.confidence).reduce(f32::min),
        }));
    }
    words
}

/// Gives a cell the width of its box, so that a label in one corner is above a value in the other.
pub fn widen(rows: &mut [Row], rules: &Rules, page_width: f32) {
    for row in rows {
        for at in 0..row.phrases.len() {
            let before = at.checked_sub(1).map_or(f32::MIN, |before| row.phrases[before].bounds.right);
            let after = row.phrases.get(at + 1).map_or(f32::MAX, |after| after.bounds.left);
            let bounds = &mut row.phrases[at].bounds;
            // Anything wider is a frame around the page.
            if let Some(walls) = rules.walls(*bounds, before..after).filter(|it| it.end - it.start < 0.6 * page_width) {
                (bounds.left, bounds.right) = (bounds.left.min(walls.start + 0.5), bounds.right.max(walls.end - 0.5));
            }
        }
    }
}
