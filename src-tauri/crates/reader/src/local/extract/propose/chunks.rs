//! Finds the phrases of a short message, whose writer may have used no capitals to mark its names.

use std::ops::Range;

use crate::glossary::list;
use crate::local::words::{range_of, tokens};

/// A word of grammar or of framing, with "I'm" and "don't".
pub fn is_small(word: &str) -> bool {
    let stem = word.split(['\'', '’']).next().unwrap_or(word).to_lowercase();
    list("filler").has(&stem) || list("framing").has(&stem) || word.ends_with("n't") || word.ends_with("n’t")
}

pub fn is_calendar(word: &str) -> bool {
    list("calendar").has(word)
}

/// Runs of lower-case words between small words, numbers and punctuation.
pub fn chunks(text: &str) -> Vec<Range<usize>> {
    let mut chunks: Vec<Range<usize>> = Vec::new();
    for token in tokens(text, 0..text.len()) {
        let word = text[token].trim_matches(|letter: char| !letter.is_alphanumeric());
        if !word.starts_with(char::is_lowercase) || is_small(word) || is_calendar(word) {
            continue;
        }
        let range = range_of(text, word);
        match chunks.last_mut() {
            Some(last) if &text[last.end..range.start] == " " => last.end = range.end,
            _ => chunks.push(range),
        }
    }
    chunks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_phrases_between_small_words() {
        let text = "hey, i'd like 2 pad thai from bangkok garden tonight";
        let found: Vec<_> = chunks(text).into_iter().map(|range| &text[range]).collect();
        assert_eq!(found, ["pad thai", "bangkok garden"]);
    }
}
