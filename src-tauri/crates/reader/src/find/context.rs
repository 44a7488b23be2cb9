//! The words around a value, and the words of a field's name.

use std::ops::Range;

use serde::Deserialize;

use super::cursor::{Cursor, ends_with_escape, is_digit};
use crate::lang::words;

/// How far from a value its context reaches, in bytes.
pub(super) const REACH: usize = 160;

words!(context: ABBREVIATIONS, pub LINKS: Link, pub PARTICLES, pub ONE);

/// What the words between two values make of them.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Link {
    Or,
    To,
    And,
    Becomes,
}

/// Past an "and" and the spaces after it.
pub fn past_and(here: Cursor<'_>) -> Option<Cursor<'_>> {
    LINKS.at(here).filter(|(link, _)| *link == Link::And).map(|(_, end)| end.spaces())
}

fn ends_sentence(text: &str, at: usize, c: char) -> bool {
    let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
    match c {
        '。' | '！' | '？' => true,
        '!' | '?' => after.chars().next().is_none_or(|next| !next.is_alphanumeric()),
        '.' => {
            let next = after.trim_start_matches(' ').chars().next();
            let word = before.rsplit(' ').next().unwrap_or(before);
            after.chars().next().is_none_or(|next| next.is_whitespace() || next == '"')
                && !next.is_some_and(|next| is_digit(next) && word.len() <= 3)
                && ABBREVIATIONS.whole(word).is_none()
        }
        // Prose that wraps goes on in lower case, or breaks off after a word in lower case on a full line.
        '\n' => {
            let line = before.rsplit('\n').next().unwrap_or(before).trim_end();
            let is_full = line.len() >= 50 && !line.contains(':');
            let last_word = line.rsplit(' ').next().unwrap_or(line);
            !(is_full && (last_word.chars().all(char::is_lowercase) || after.starts_with(char::is_lowercase)))
        }
        // The seams of JSON.
        '"' => after.starts_with([',', '}', ']']),
        ',' => after.trim_start_matches(' ').starts_with('"') && before.ends_with(is_digit),
        'n' => ends_with_escape(&text[..=at]),
        _ => false,
    }
}

/// The part of the sentence that leads up to `at`.
pub fn sentence_before(text: &str, at: usize) -> &str {
    let start = text.ceil_char_boundary(at.saturating_sub(REACH));
    let near = &text[start..text.floor_char_boundary(at + 8)];
    let leading = &text[start..at];
    let end = leading.char_indices().rev().find(|(at, c)| ends_sentence(near, *at, *c));
    end.map_or(leading, |(at, c)| &leading[at + c.len_utf8()..])
}

/// The rest of the sentence from `at`, with its closing mark.
pub fn sentence_after(text: &str, at: usize) -> &str {
    let start = text.ceil_char_boundary(at.saturating_sub(REACH));
    let near = &text[start..text.floor_char_boundary(at + REACH)];
    let rest = &near[at - start..];
    let end = rest.char_indices().find(|(offset, c)| ends_sentence(near, at - start + offset, *c));
    end.map_or(rest, |(at, c)| &rest[..at + c.len_utf8()])
}

/// The whole sentence that holds `range`.
pub fn sentence_around(text: &str, range: &Range<usize>) -> Range<usize> {
    range.start - sentence_before(text, range.start).len()..range.end + sentence_after(text, range.end).len()
}

pub fn word_count(text: &str) -> usize {
    text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric)).count()
}

/// The part of the line that leads up to `at`.
pub fn line_before(text: &str, at: usize) -> &str {
    let leading = &text[text.ceil_char_boundary(at.saturating_sub(REACH))..at];
    leading.rsplit('\n').next().and_then(|line| line.rsplit("\\n").next()).unwrap_or(leading)
}

/// The rest of the line from `at`.
pub fn line_after(text: &str, at: usize) -> &str {
    let rest = &text[at..text.floor_char_boundary(at + REACH)];
    rest.split(['\r', '\n']).next().and_then(|line| line.split("\\n").next()).unwrap_or(rest).trim_end_matches("\\r")
}

/// A field's name or a label in lower-case words: `orderTotal` and `order_total` give "order total".
pub fn plain_words(name: &str) -> String {
    crate::glossary::words(name).join(" ")
}
