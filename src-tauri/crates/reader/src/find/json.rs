//! What stands around a value in JSON. It looks only nearby, so a cut or embedded result serves as well as a whole one.

use std::ops::Range;

use super::context::REACH;
use super::cursor::Cursor;
use crate::lang::Lexicon;

/// A string longer than this, in bytes, is not followed to its ends.
const LONGEST_STRING: usize = 8192;

/// The key with which `text` ends, as in `"total": `.
fn last_key(text: &str) -> Option<&str> {
    text.trim_end().strip_suffix("\":")?.rsplit('"').next()
}

/// The stretch of its own object that a value stands in, up to the next brace on each side.
fn members(text: &str, at: usize) -> Option<Range<usize>> {
    let before = text[text.ceil_char_boundary(at.saturating_sub(REACH))..at].rsplit(['{', '}']).next()?;
    last_key(before.strip_suffix('"').unwrap_or(before))?;
    let after = text[at..text.floor_char_boundary(at + REACH)].split(['{', '}']).next()?;
    Some(at - before.len()..at + after.len())
}

/// One of `keys` in the same object as the value at `at`, and where that key's value starts.
pub fn sibling<'a>(text: &'a str, at: usize, keys: &Lexicon) -> Option<(&'a str, Cursor<'a>)> {
    let members = members(text, at)?;
    text[members.clone()].match_indices("\":").find_map(|(offset, mark)| {
        let end = members.start + offset + mark.len();
        let key = last_key(&text[members.start..end])?;
        keys.whole(key).map(|()| (key, Cursor::new(text, end).spaces().maybe("\"")))
    })
}

/// The key of the object that holds the value at `at`.
pub fn parent(text: &str, at: usize) -> Option<&str> {
    last_key(text[..members(text, at)?.start].strip_suffix('{')?)
}

/// The string that holds `at`, if it is the value of a key, and that key.
pub fn string_around(text: &str, at: usize) -> Option<(&str, Range<usize>)> {
    let is_bound = |at: &usize| !text[..*at].ends_with('\\');
    let from = text.ceil_char_boundary(at.saturating_sub(LONGEST_STRING));
    let opening = text[from..at].rmatch_indices('"').map(|(offset, _)| from + offset).find(is_bound)?;
    let key = last_key(&text[..opening])?;
    let rest = &text[at..text.floor_char_boundary(at + LONGEST_STRING)];
    Some((key, opening + 1..rest.match_indices('"').map(|(offset, _)| at + offset).find(is_bound)?))
}
