//! "Label: value" within one line or cell.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{MAX_LABEL_BYTES, MAX_LABEL_WORDS};
use crate::glossary::words;

/// The `(label, value)` pairs of a line. A value ends where the next label starts.
pub fn pairs(line: &str) -> Vec<(&str, &str)> {
    static MARK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"[^\d\s]\s*(:)(?:[^/]|$)|\d\s*(:)\s|(：)|\w\s*(=)\s*[^=>]|\w ?(\.{4,})|^[^\d:]{2,24} ([-–]) "#)
            .expect("a fixed pattern")
    });
    static GAP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\s{2,}|[\t|;{·•]|[,!?]\s|,\x22| [/–—-] |\w{5}\. ").expect("a fixed pattern"));
    let mut found: Vec<(Range<usize>, usize)> = Vec::new();
    for mark in MARK.captures_iter(line).filter_map(|captures| captures.iter().skip(1).flatten().next()) {
        let reach = line.floor_char_boundary(mark.start().saturating_sub(3 * MAX_LABEL_BYTES));
        let floor = found.last().map_or(0, |(_, value)| *value).max(reach);
        let before = line[floor..mark.start()].trim_end();
        let is_first = found.is_empty();
        let after_value =
            || before.rfind(|letter: char| letter.is_ascii_digit()).and_then(|at| Some(at + before[at..].find(' ')?));
        let last_word = || before.trim_start().rfind(' ').map(|at| at + before.len() - before.trim_start().len());
        let start = GAP.find_iter(before).last().map(|gap| gap.end() - usize::from(gap.as_str() == ",\""));
        let start = if is_first {
            start.or(Some(0))
        } else {
            start.filter(|&at| !before[..at].trim().is_empty()).or_else(after_value).or_else(last_word)
        };
        let Some(label) = start.map(|start| floor + start..floor + before.len()) else { continue };
        if label.len() <= MAX_LABEL_BYTES && words(&line[label.clone()]).len() <= MAX_LABEL_WORDS {
            found.push((label, mark.end()));
        }
    }
    let ends = found.iter().skip(1).map(|(label, _)| label.start).chain([line.len()]);
    let edge = |letter: char| letter.is_whitespace() || "*|;,/·•–—-".contains(letter);
    found
        .iter()
        .zip(ends)
        .map(|((label, start), end)| (line[label.clone()].trim(), line[*start..end].trim_matches(edge)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_a_line_into_labels_and_values() {
        let expected = [("Carrier", "Royal Mail"), ("Ship to", "Leeds at 10:30")];
        assert_eq!(pairs("Carrier: Royal Mail | Ship to: Leeds at 10:30"), expected);
        assert_eq!(pairs("INV NO.: 1170 SOLD BY: NICOLE"), [("INV NO.", "1170"), ("SOLD BY", "NICOLE")]);
        assert_eq!(pairs("see https://example.com at 9:15"), []);
    }
}
