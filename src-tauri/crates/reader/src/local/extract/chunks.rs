//! Finds the phrases of a short message, whose writer may have used no capitals to mark its names.

use std::ops::Range;

use super::terms::is_filler;
use crate::local::words::{among, range_of, tokens};

/// Words that frame a message and are no part of any value.
const FRAMING: &str = "hi hello hey dear thanks thank thx ok okay yes yeah no not sorry lol btw sure best regards cheers \
    need needs want wants like love get got find show give tell let make take put add play book send pay call text ask \
    set open turn use try see go going look looking check remind confirm says said join each some any all something \
    anything everything somewhere anywhere up out off into onto near via w after before until till since over under \
    now again very really too only called named him them ur u im where why while because one two three four five six";
const CALENDAR: &str = "monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thurs fri january \
    february march july september october november december jan feb mar apr jun jul aug sep sept oct nov dec today \
    tonight tomorrow yesterday noon morning afternoon evening next last pm";

/// A word of grammar or of framing, with "I'm" and "don't".
pub fn is_small(word: &str) -> bool {
    let stem = word.split(['\'', '’']).next().unwrap_or(word).to_lowercase();
    is_filler(&stem) || among(&stem, FRAMING) || word.ends_with("n't") || word.ends_with("n’t")
}

pub fn is_calendar(word: &str) -> bool {
    among(word, CALENDAR)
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
