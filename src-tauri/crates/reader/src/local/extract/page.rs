//! A source prepared for reading: its real line breaks, its windows, and passages as the models like them.

use std::collections::HashMap;
use std::ops::Range;

use crate::glossary::{Terms, related, terms};
use crate::local::words::{parts, range_of};

const BRIEF_BYTES: usize = 400;
/// A text up to this size is one window.
const SHORT_BYTES: usize = 1400;
const WINDOW_BYTES: usize = 800;
const OVERLAP_BYTES: usize = 160;
const REPORTED: &str = " said it ";

pub struct Page {
    /// The source with the same offsets, but with wrapped paragraphs on one line each.
    pub text: String,
    /// Mostly in capitals, which the models read badly.
    pub is_upper_case: bool,
    /// A short note or message.
    pub is_brief: bool,
    windows: Vec<(Range<usize>, Terms)>,
    /// How many windows hold each term.
    spread: HashMap<String, usize>,
}

/// Part of a page as running text.
pub struct Passage {
    pub text: String,
    /// The page's offset for each byte.
    origins: Vec<usize>,
}

impl Page {
    pub fn new(source: &str) -> Self {
        let text = unwrap(source);
        let count = |case: fn(&u8) -> bool| text.bytes().filter(case).count();
        let is_upper_case = count(u8::is_ascii_uppercase) > 2 * count(u8::is_ascii_lowercase);
        let size = if text.len() <= SHORT_BYTES { SHORT_BYTES } else { WINDOW_BYTES };
        let window = |part: Range<usize>| (widen(&text, &part, OVERLAP_BYTES, 0), terms(&text[part]));
        let windows: Vec<_> = parts(&text, size).into_iter().map(window).collect();
        let mut spread = HashMap::new();
        for term in windows.iter().flat_map(|(_, terms)| terms) {
            *spread.entry(term.clone()).or_default() += 1;
        }
        Self { is_brief: text.len() < BRIEF_BYTES, text, is_upper_case, windows, spread }
    }

    /// The lines that are not blank, trimmed.
    pub fn lines_in(&self, part: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        self.text[part].lines().map(str::trim).filter(|line| !line.is_empty()).map(|line| range_of(&self.text, line))
    }

    /// The terms of the window that ends at or after this byte.
    pub fn terms_near(&self, at: usize) -> &Terms {
        &self.windows[self.windows.partition_point(|(range, _)| range.end < at)].1
    }

    pub fn mentions(&self, any: &Terms) -> bool {
        any.iter().any(|term| self.spread.contains_key(term))
    }

    /// The windows that pass `allowed`, the likeliest to speak of `wanted` first.
    pub fn ranked_windows(&self, wanted: &Terms, allowed: impl Fn(&Range<usize>) -> bool) -> Vec<Range<usize>> {
        let (count, related) = (self.windows.len(), &related(wanted) - wanted);
        let rarity = |term: &String| (count as f64 / self.spread[term] as f64).ln_1p();
        let score = |index: usize, terms: &Terms| {
            let matched = |wanted: &Terms| wanted.intersection(terms).map(rarity).sum::<f64>();
            let matched = matched(wanted) + 0.5 * matched(&related);
            // Where no word matches, what stands out from the rest is likelier than boilerplate, and so are the ends.
            let unusual = terms.iter().filter(|term| self.spread[*term] == 1 && term.starts_with(char::is_alphabetic));
            let place = if index == 0 { 2.0 } else { f64::from(index + 1 == count) * 0.5 };
            matched + place + unusual.count().min(5) as f64 * 0.2
        };
        let windows = self.windows.iter().enumerate().filter(|(_, (range, _))| allowed(range));
        let mut scored: Vec<_> = windows.map(|(index, (range, terms))| (score(index, terms), range)).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().map(|(_, range)| range.clone()).collect()
    }

    /// Ends each line as a sentence, collapses white space and markup, and softens capitals.
    pub fn passage(&self, range: Range<usize>) -> Passage {
        let (mut text, mut origins) = (String::new(), Vec::new());
        let mut last = ' ';
        let mut skipped = 0..0;
        for (at, character) in self.text[range.clone()].char_indices() {
            // The models lose track of who "it" is in "Tern said it sold Oak", so they get "Tern sold Oak".
            if self.text[range.start + at..range.end].starts_with(REPORTED) {
                skipped = at..at + REPORTED.len() - 1;
            }
            match character {
                _ if skipped.contains(&at) => {}
                '\n' if last != ' ' || text.ends_with(' ') => {
                    text.truncate(text.trim_end().len());
                    origins.truncate(text.len());
                    text += if text.ends_with(['.', ',', ':', ';', '!', '?']) { " " } else { ". " };
                }
                _ if character.is_whitespace() || "*\u{feff}".contains(character) => {
                    text += if last == ' ' { "" } else { " " };
                }
                _ if self.is_upper_case && last.is_ascii_alphabetic() => text.push(character.to_ascii_lowercase()),
                _ => text.push(character),
            }
            origins.resize(text.len(), range.start + at);
            last = text.chars().next_back().unwrap_or(' ');
        }
        Passage { text, origins }
    }

    /// Where a passage's bytes came from.
    pub fn origin(&self, passage: &Passage, bytes: &Range<usize>) -> Range<usize> {
        passage.origins[bytes.start]..self.text.ceil_char_boundary(passage.origins[bytes.end - 1] + 1)
    }
}

/// Adds up to `before` and `after` bytes to `range`, in whole sentences or else whole words.
pub fn widen(text: &str, range: &Range<usize>, before: usize, after: usize) -> Range<usize> {
    let gaps = ["\n", ". ", " "];
    let mut start = text.floor_char_boundary(range.start.saturating_sub(before));
    if start > 0 {
        let early = &text[start..text.floor_char_boundary(start + (range.start - start) / 2)];
        start += gaps.iter().find_map(|gap| Some(early.find(gap)? + gap.len())).unwrap_or(0);
    }
    let mut end = text.floor_char_boundary(range.end + after);
    if end < text.len() {
        let middle = text.floor_char_boundary(range.end + after / 3);
        end = gaps.iter().find_map(|gap| text[middle..end].rfind(gap)).map_or(end, |at| middle + at);
    }
    start..end
}

/// Turns the breaks inside hard-wrapped paragraphs into spaces, and JSON's `\n` into a break.
fn unwrap(source: &str) -> String {
    let mut text = source.replace('\r', " ");
    if text.trim_start().starts_with(['{', '[']) {
        text = text.replace("\\n", " \n").replace("\\r", "  ");
    }
    let lines: Vec<&str> = text.split('\n').collect();
    let is_prose = |line: &str| line.split(' ').filter(|word| word.starts_with(char::is_lowercase)).count() > 3;
    let runs_on = |pair: &&[&str]| {
        let is_cut =
            lines.len() > 2 && pair[0].ends_with(char::is_alphabetic) && is_prose(pair[0]) && is_prose(pair[1]);
        pair[0].len() > 45 && (pair[1].starts_with(char::is_lowercase) || is_cut) && !is_entry(pair[1])
    };
    let is_wrapped = lines.windows(2).filter(runs_on).count() * 6 >= lines.len();
    let mut joined = String::with_capacity(text.len());
    for (index, pair) in lines.windows(2).enumerate() {
        let is_full = pair[0].len() > 45 || index == 0 && pair[0].len() > 12 && pair[1].len() > 45;
        let continues = !pair[1].starts_with(char::is_whitespace) && !pair[1].is_empty() && !is_entry(pair[1]);
        joined += pair[0];
        joined.push(if is_wrapped && is_full && continues && !is_entry(pair[0]) { ' ' } else { '\n' });
    }
    joined + lines[lines.len() - 1]
}

/// A bullet, a table row or a "Label: value" line.
fn is_entry(line: &str) -> bool {
    line.starts_with(['-', '*', '•', '|', '>']) || line.split_once(": ").is_some_and(|(label, _)| label.len() < 24)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_passage_maps_back_to_the_source() {
        let page = Page::new("🧾  GRAND TOTAL \r\n\r\n**42,10 €**\nTHANK YOU");
        let passage = page.passage(0..page.text.len());
        assert_eq!(passage.text, "🧾 Grand Total. 42,10 €. Thank You");
        let start = passage.text.find("42").unwrap();
        assert_eq!(&page.text[page.origin(&passage, &(start..start + "42,10 €".len()))], "42,10 €");
    }
}
