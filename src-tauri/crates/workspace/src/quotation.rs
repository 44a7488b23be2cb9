//! Finding the text that an edit quotes. Models retype quotes, dashes and line ends, so those may differ.

use std::ops::Range;

#[derive(Debug, PartialEq)]
pub enum Found {
    Once(Range<usize>),
    Several,
    Nowhere,
}

/// An exact match wins over a loose one. A match never splits a CRLF.
pub fn find(text: &str, quoted: &str) -> Found {
    match occurrences(text, quoted) {
        Found::Nowhere => {}
        Found::Once(place) if quoted.starts_with('\n') && text[..place.start].ends_with('\r') => {
            return Found::Once(place.start - 1..place.end);
        }
        exact => return exact,
    }
    let plain = |text| String::from_iter(plain_characters(text).map(|(_, plain)| plain));
    let plain_text = plain(text);
    let place = match occurrences(&plain_text, &plain(quoted)) {
        Found::Once(place) => place,
        unclear => return unclear,
    };
    let (before, length) = (plain_text[..place.start].chars().count(), plain_text[place].chars().count());
    let matched = plain_characters(text).skip(before).take(length).map(|(place, _)| place);
    matched.reduce(|first, last| first.start..last.end).map_or(Found::Nowhere, Found::Once)
}

fn occurrences(text: &str, part: &str) -> Found {
    match (text.find(part), text.rfind(part)) {
        (Some(first), Some(last)) if first == last => Found::Once(first..first + part.len()),
        (Some(_), _) => Found::Several,
        _ => Found::Nowhere,
    }
}

/// Each character's place and plain form. A line end takes in the blanks before it.
fn plain_characters(text: &str) -> impl Iterator<Item = (Range<usize>, char)> {
    let mut next_line = 0;
    text.split_inclusive('\n').flat_map(move |line| {
        let start = next_line;
        next_line += line.len();
        let words = if line.ends_with('\n') { line.trim_end() } else { line };
        let line_end = line.ends_with('\n').then_some((start + words.len()..next_line, '\n'));
        words.char_indices().map(move |(at, c)| (start + at..start + at + c.len_utf8(), plain_form(c))).chain(line_end)
    })
}

fn plain_form(character: char) -> char {
    match character {
        '\u{2018}'..='\u{201B}' => '\'',
        '\u{201C}'..='\u{201F}' => '"',
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '\u{A0}' | '\u{2002}'..='\u{200A}' | '\u{202F}' | '\u{205F}' | '\u{3000}' => ' ',
        other => other,
    }
}
