//! The layout's own word on what a value is: "Label: value" entries, table headings, and the words before a value.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::page::Page;
use super::terms::{Terms, label_terms, term, terms};
use crate::local::words::{among, range_of, words};

const MAX_LABEL_BYTES: usize = 48;
const MAX_LABEL_WORDS: usize = 6;
const ABBREVIATIONS: &str =
    "no nr num ref inv acct amt qty incl inc excl approx est tel mr mrs ms dr st co ltd corp jr sr ave rd";

/// A label with its value.
pub struct Entry {
    pub label: Terms,
    pub value: Range<usize>,
    /// The label is a column's heading.
    pub is_cell: bool,
}

/// What the words around a value call it.
#[derive(Clone, Debug, Default)]
pub struct Label {
    pub terms: Terms,
    /// It is set out as a label, not just the words before the value in a sentence.
    pub is_set_out: bool,
    /// Further numbers follow, and the label covers them all.
    pub is_row: bool,
    /// It announces a coming day, as "arrives" and "by" do.
    pub is_coming: bool,
    /// A telling word follows the value at once.
    pub has_noun: bool,
    /// The two words after the value, as in "4 guests".
    pub after: Terms,
}

/// Every entry of the page, in order.
pub fn entries(page: &Page) -> Vec<Entry> {
    let text = page.text.as_str();
    let lines: Vec<&str> = page.lines().map(|line| &text[line]).collect();
    let (mut entries, mut headings) = (Vec::new(), Vec::new());
    for (index, line) in lines.iter().enumerate() {
        let cells = cells(line);
        let entry = |label: &str, value: &str, is_cell| Entry {
            label: label_terms(label),
            value: range_of(text, value),
            is_cell,
        };
        if cells.len() > 2 && cells.len() == headings.len() {
            let filled =
                headings.iter().zip(cells).filter(|(_, cell): &(&&str, &str)| cell.contains(char::is_alphanumeric));
            entries.extend(filled.map(|(heading, cell)| entry(heading, cell, true)));
            continue;
        }
        let is_heading = !line.contains(|letter: char| letter.is_ascii_digit() || letter == ':');
        headings = if is_heading { cells.clone() } else { Vec::new() };
        let mut pairs = pairs(line);
        if let ([], &[label, value]) = (&pairs[..], &cells[..]) {
            pairs.push((label, value));
        }
        for (label, value) in pairs {
            // A label alone on its line names the next one.
            let below = lines.get(index + 1).copied().filter(|next| self::pairs(next).is_empty());
            let value = Some(value).filter(|value| !value.is_empty()).or(below.filter(|_| line.ends_with([':', '*'])));
            entries.extend(value.map(|value| entry(label, value, false)));
        }
    }
    entries
}

/// The cells of a row of a Markdown, tab-separated or comma-separated table.
fn cells(line: &str) -> Vec<&str> {
    let is_csv = !line.contains(", ") && !line.contains('"') && line.matches(',').count() > 1;
    let Some(mark) = ['|', '\t'].into_iter().find(|mark| line.contains(*mark)).or(is_csv.then_some(',')) else {
        return Vec::new();
    };
    line.trim_matches('|').split(mark).map(str::trim).collect()
}

/// The `(label, value)` pairs of a line. A value ends where the next label starts.
fn pairs(line: &str) -> Vec<(&str, &str)> {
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

/// The label of the value at `range`. `floor` is the end of the value before it.
pub fn label_of(page: &Page, entries: &[Entry], range: &Range<usize>, floor: usize) -> Label {
    let text = page.text.as_str();
    let rest = text[range.end..text.floor_char_boundary(range.end + 40)].split('\n').next().unwrap_or_default();
    let clause = rest.split([',', '.', ';', ':', '|']).next().unwrap_or_default();
    let after = words(clause).iter().take(2).filter_map(|word| term(word)).collect();
    let entry = entries[..entries.partition_point(|entry| entry.value.start <= range.start)].last();
    if let Some(entry) = entry.filter(|entry| entry.is_cell && range.end <= entry.value.end) {
        return Label { terms: entry.label.clone(), is_set_out: true, after, ..Label::default() };
    }

    let reach = text.floor_char_boundary(range.start.saturating_sub(3 * MAX_LABEL_BYTES));
    let mut lines = text[reach..range.start].rsplit('\n');
    let mut before = lines.next().unwrap_or_default();
    if !before.contains(char::is_alphanumeric) {
        let above = lines.find(|line| !line.trim().is_empty()).unwrap_or(before);
        before = if above.contains(|letter: char| letter.is_ascii_digit()) { before } else { above };
    }
    let line = range_of(text, before);
    let before = &text[floor.clamp(line.start, line.end)..line.end];
    let named = before.trim_end_matches(|letter: char| !letter.is_alphanumeric() && letter != '#');
    let phrase = last_clause(after_values(named));
    let is_marked = before[named.len()..].contains([':', '：', '=', '|', '\t']) || named.ends_with('#');
    let fills_line = phrase.len() == named.len() && floor <= line.start && !rest.contains(char::is_alphanumeric);
    let said = words(phrase);

    let is_row =
        rest.starts_with(' ') && rest.split_whitespace().next().is_some_and(|next| next.parse::<f64>().is_ok());
    let is_label = (is_marked || fills_line) && said.len() <= MAX_LABEL_WORDS && !named.ends_with('#');
    let terms = match is_label {
        true => terms(phrase),
        false => last_phrase(&said),
    };
    let terms = terms.into_iter().filter(|term| !term.starts_with(|letter: char| letter.is_ascii_digit())).collect();
    let is_sentence = !is_marked && said.iter().any(|word| among(word, "i we you it they will was were if"));
    let is_deadline = said.last().is_some_and(|word| word == "by") || phrase.ends_with("later than");
    let is_coming = is_deadline || said.iter().rev().take(2).any(|word| among(word, "arrives arriving arrival eta"));
    let has_noun = words(clause).first().is_some_and(|word| term(word).is_some() && !among(word, "each per only back"));
    Label { terms, is_set_out: (is_marked || is_label) && !is_row && !is_sentence, is_row, is_coming, has_noun, after }
}

/// The last run of telling words. In "the tracking number for your order is", it is the run before "for".
fn last_phrase(words: &[String]) -> Terms {
    let is_predicate = words.last().is_some_and(|word| among(word, "is was"));
    let qualifier = words.iter().rposition(|word| word == "for").filter(|at| is_predicate && words.len() - at <= 5);
    let words = &words[..qualifier.unwrap_or(words.len())];
    let is_filler = |word: &&String| term(word).is_none();
    let run = words.iter().rev().skip_while(is_filler).take_while(|word| !is_filler(word)).take(4);
    terms(&run.fold(String::new(), |later, word| format!("{word} {later}")))
}

/// What follows the last code, date or long number.
fn after_values(text: &str) -> &str {
    let last = text
        .split_whitespace()
        .rfind(|token| token.bytes().filter(u8::is_ascii_digit).count() > 2 && !token.contains('%'));
    let value = last.and_then(|token| {
        token
            .split_inclusive(|letter: char| letter.is_ascii_digit())
            .rfind(|part| part.ends_with(|letter: char| letter.is_ascii_digit()))
    });
    value.map_or(text, |value| &text[range_of(text, value).end..])
}

fn last_clause(text: &str) -> &str {
    let mut start = 0;
    for (at, mark) in text.match_indices([',', ';', '|', '.', '!', '?', ':', '/', '{', '–', '—', '\t']) {
        let (before, after) = (&text[..at], &text[at + mark.len()..]);
        let is_inner = [".", "/"].contains(&mark) && (!after.starts_with(' ') || is_abbreviated(before));
        // In "Total: about 40" the label is still what leads the colon.
        let is_label_end = mark == ":" && terms(after).is_empty();
        if !is_inner && !is_label_end {
            start = at + mark.len();
        }
    }
    &text[start..]
}

/// Whether a full stop after `text` belongs to its last word.
pub fn is_abbreviated(text: &str) -> bool {
    let word = text.rsplit([' ', '.', '(']).next().unwrap_or_default();
    among(word, ABBREVIATIONS) || word.chars().count() == 1 && word.starts_with(char::is_uppercase)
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
