//! The lines that are drawn on a page: they part cells, part rows, and strike words out.

use std::ops::Range;

use readback_types::Rect;

use super::middle;

pub struct Rules {
    /// From the top.
    level: Vec<Rect>,
    /// From the left.
    upright: Vec<Rect>,
}

fn centre(rect: Rect) -> f32 {
    (rect.left + rect.right) / 2.0
}

/// The rules, sorted by `place`, that lie in `range`.
fn within(rules: &[Rect], range: Range<f32>, place: fn(Rect) -> f32) -> impl Iterator<Item = &Rect> {
    let first = rules.partition_point(|rule| place(*rule) < range.start);
    rules[first..].iter().take_while(move |rule| place(**rule) <= range.end)
}

impl Rules {
    pub fn new(rules: &[Rect]) -> Self {
        let (mut level, mut upright): (Vec<Rect>, Vec<Rect>) =
            rules.iter().partition(|rule| rule.width() > rule.height());
        level.sort_by(|a, b| middle(*a).total_cmp(&middle(*b)));
        upright.sort_by(|a, b| centre(*a).total_cmp(&centre(*b)));
        Self { level, upright }
    }

    /// Whether a line stands between two words of a row.
    pub fn part(&self, left: Rect, right: Rect) -> bool {
        let (slack, y) = (0.1 * left.height(), middle(left));
        within(&self.upright, left.right - slack..right.left + slack, centre)
            .any(|rule| rule.top < y - 3.0 * slack && y + 3.0 * slack < rule.bottom)
    }

    /// Whether a line passes `x` between two rows.
    pub fn divide(&self, upper: Rect, lower: Rect, x: f32) -> bool {
        within(&self.level, middle(upper)..middle(lower), middle).any(|rule| rule.left <= x && x <= rule.right)
    }

    /// The sides of the small box that is drawn around some words, if both lie in `room`.
    pub fn walls(&self, words: Rect, room: Range<f32>) -> Option<Range<f32>> {
        let (y, reach, slack) = (middle(words), 4.0 * words.height(), 0.1 * words.height());
        let walls =
            |range| within(&self.upright, range, centre).filter(|it| it.top < y && y < it.bottom).map(|it| centre(*it));
        let sides = walls(room.start - 1.0..words.left + slack).last()?..walls(words.right - slack..room.end).next()?;
        let is_closed = |range| {
            within(&self.level, range, middle).any(|rule| rule.left < sides.start + 2.0 && sides.end - 2.0 < rule.right)
        };
        (is_closed(y - reach..y) && is_closed(y..y + reach)).then_some(sides)
    }

    /// Whether a line runs through a word. One that meets an upright line is a box's edge, which the word overran.
    pub fn strike(&self, word: Rect) -> bool {
        let (height, slack) = (word.height(), 0.2 * word.width());
        let meets_upright = |rule: &Rect| {
            within(&self.upright, rule.left - 1.0..rule.right + 1.0, centre)
                .any(|side| (side.top - middle(*rule)).abs().min((side.bottom - middle(*rule)).abs()) < 1.5)
        };
        within(&self.level, word.top + 0.35 * height..word.top + 0.66 * height, middle)
            .any(|rule| rule.left <= word.left + slack && word.right - slack <= rule.right && !meets_upright(rule))
    }
}
