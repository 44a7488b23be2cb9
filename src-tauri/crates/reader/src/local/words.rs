//! Words of field names, labels and questions.

use std::ops::Range;

pub use crate::glossary::words;

/// Whether `word` is in a list written with spaces, in any case.
pub fn among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}

pub fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

/// The runs of `text[within]` between white space, as ranges of `text`.
pub fn tokens(text: &str, within: Range<usize>) -> impl DoubleEndedIterator<Item = Range<usize>> {
    text[within].split_whitespace().map(|token| range_of(text, token))
}

/// Where `part`, a slice of `text`, lies in it.
pub fn range_of(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr() as usize - text.as_ptr() as usize;
    start..start + part.len()
}

pub fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
}

pub fn capitalise(text: &str) -> String {
    let mut rest = text.chars();
    rest.next().into_iter().flat_map(char::to_uppercase).chain(rest).collect()
}

/// Splits `text` into parts of at most `size` bytes, at the end of a line or sentence where there is one.
pub fn parts(text: &str, size: usize) -> Vec<Range<usize>> {
    let (mut parts, mut start) = (Vec::new(), 0);
    while start < text.len() {
        let mut end = text.floor_char_boundary(start + size);
        if end < text.len() {
            let half = text.floor_char_boundary(start + size / 2);
            let gap = ["\n", ". ", " "].iter().find_map(|gap| Some(text[half..end].rfind(gap)? + gap.len()));
            end = gap.map_or(end, |gap| half + gap);
        }
        parts.push(start..end);
        start = end;
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_identifiers_into_words() {
        assert_eq!(words("orderTotal, due_date PO#"), ["order", "total", "due", "date", "po", "#"]);
    }

    #[test]
    fn parts_cover_the_text_and_never_split_a_character() {
        let text = "한🧾".repeat(50) + " One. Two\nthree";
        for size in 8..40 {
            assert_eq!(parts(&text, size).into_iter().map(|part| &text[part]).collect::<String>(), text);
        }
    }
}
