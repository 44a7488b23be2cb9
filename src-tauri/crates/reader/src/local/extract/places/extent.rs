//! Where a text value ends: noted in one document, and followed in another.

use std::ops::Range;

use readback_types::lesson::Extent;

use super::surroundings::{cell_at, piece_at};
use crate::learn::bare;
use crate::local::extract::Source;
use crate::local::words::{has_digit, range_of, tokens};

/// How many more lines than its teacher's a value may have.
const MORE_LINES: usize = 2;

/// The first word of a line, or none after an empty line and at the end.
fn opening(source: &Source, index: usize) -> String {
    let (text, pieces) = (source.page.text.as_str(), &source.labels.pieces);
    let follows = |piece: &&Range<usize>| text[pieces[index - 1].end..piece.start].matches('\n').count() < 2;
    let first = pieces.get(index).filter(follows).map(|piece| bare(&text[piece.clone()]));
    first.unwrap_or_default().split(' ').next().unwrap_or_default().into()
}

pub fn is_code(words: &str) -> bool {
    has_digit(words) && !words.contains(char::is_whitespace)
}

pub fn note(source: &Source, range: &Range<usize>) -> Option<Extent> {
    let (text, cell) = (source.page.text.as_str(), cell_at(source, range.start)?);
    let Some(rest) = text.get(range.end..cell.end) else {
        let (first, last) = (piece_at(source, range.start)?, piece_at(source, range.end - 1)?);
        return Some(Extent::Lines(last - first, opening(source, last + 1)));
    };
    let value = &text[range.clone()];
    let next = rest.split_whitespace().next().unwrap_or_default();
    let ends_token = rest.starts_with(' ') || !next.contains(char::is_alphanumeric);
    Some(match next.chars().next() {
        None => Extent::Cell,
        _ if is_code(value) && ends_token => Extent::Token,
        Some(first) if first.is_alphanumeric() => Extent::Word(bare(next)),
        Some(first) => {
            // A full stop that ends a sentence is not one inside a name.
            let mark = if next.len() == first.len_utf8() { format!("{first} ") } else { first.into() };
            Extent::Mark(mark.clone(), value.matches(&mark).count())
        }
    })
}

/// The value that starts at `start`, and whether it ends as its teacher's did.
pub fn follow(source: &Source, start: usize, extent: &Extent) -> Option<(Range<usize>, bool)> {
    let (text, cell) = (source.page.text.as_str(), cell_at(source, start)?);
    let rest = &text[start..cell.end];
    let (end, is_sure) = match extent {
        Extent::Cell => (cell.end, true),
        Extent::Token => {
            let token = rest.split_whitespace().next()?.trim_end_matches(|c: char| !c.is_alphanumeric());
            (start + token.len(), true)
        }
        Extent::Mark(mark, passed) => {
            let at = format!("{rest} ").match_indices(mark.as_str()).nth(*passed).map(|(at, _)| at);
            (at.map_or(cell.end, |at| start + at), true)
        }
        Extent::Word(word) => {
            let is_stop = |said: &str| if word.is_empty() { has_digit(said) } else { bare(said) == *word };
            let stop = tokens(text, start..cell.end).skip(1).find(|token| is_stop(&text[token.clone()]));
            stop.map_or((cell.end, false), |stop| (stop.start, true))
        }
        Extent::Lines(more, next) => {
            let (pieces, first) = (&source.labels.pieces, piece_at(source, start)?);
            let mut lasts = (first + 1..=first + more + MORE_LINES).take_while(|last| *last < pieces.len());
            let last = lasts.find(|last| opening(source, last + 1) == *next);
            (pieces.get(last.unwrap_or(first + more))?.end, last.is_some())
        }
    };
    let value = text[start..end].trim_end_matches([' ', ',', ';']);
    (!value.is_empty()).then(|| (range_of(text, value), is_sure))
}
