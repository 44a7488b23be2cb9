//! Finds postal addresses, as a block of lines or inside a sentence.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::names::has_legal_form;
use crate::glossary::{list, words};
use crate::local::extract::labels::is_abbreviated;
use crate::local::extract::page::Page;
use crate::local::words::{has_digit, is_capitalised, range_of, tokens};

const MAX_LINES: usize = 5;

pub fn find(page: &Page, within: Range<usize>) -> Vec<Range<usize>> {
    let text = page.text.as_str();
    let lines: Vec<&str> = page.lines_in(within).map(|line| &text[line]).collect();
    let mut found: Vec<Range<usize>> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let (range, below) = (range_of(text, line), &lines[index + 1..lines.len().min(index + MAX_LINES)]);
        if found.last().is_some_and(|last| range.start < last.end) {
            continue;
        }
        let first = if opens_block(line, below) { Some(range.clone()) } else { in_sentence(text, range.clone()) };
        let Some(mut address) = first else { continue };
        for next in below.iter().take(if address.end + 1 < range.end { 0 } else { MAX_LINES }) {
            let place = range_of(text, next);
            if text[address.end..place.start].matches('\n').count() > 1 || !continues(&text[address.clone()], next) {
                break;
            }
            address.end = place.end;
        }
        found.push(range_of(text, text[address].trim_end_matches([',', '.'])));
    }
    found
}

/// Whether an address or a phone number stands in the few lines after `at`.
pub fn follows(text: &str, at: usize) -> bool {
    let mut lines = text[at..text.floor_char_boundary(at + 400)].lines().skip(1).take(MAX_LINES);
    lines.any(|line| {
        has_postcode(line) || has_digit(line) && (list("streets").is_in(line) || list("phones").is_in(line))
    })
}

/// Its last line has no postcode, or the line above or below might belong to it.
pub fn is_open_ended(text: &str, address: &Range<usize>) -> bool {
    let next = text[address.end..].lines().nth(1).unwrap_or_default().trim();
    let above = text[..address.start].rsplit('\n').nth(1).unwrap_or_default();
    let starts_above = list("parts_of_building").is_in(above) && !has_legal_form(above);
    !text[address.clone()].lines().last().is_some_and(has_postcode) || !is_other(next) || starts_above
}

/// A line that names a street, or premises just above a street or a postcode.
fn opens_block(line: &str, below: &[&str]) -> bool {
    let plain = line.strip_prefix("NO:").or(line.strip_prefix("No:")).unwrap_or(line);
    if is_other(plain)
        || has_legal_form(line)
        || line.split(' ').filter(|word| word.starts_with(char::is_lowercase)).count() > 1
    {
        return false;
    }
    let mut below = below.iter().take(2).take_while(|line| !is_other(line));
    if list("streets").is_in(line) {
        return has_digit(line) || below.any(|line| has_postcode(line));
    }
    let is_premises =
        list("premises").is_in(line) && !list("registrations").is_in(line) || line.ends_with(',') && has_digit(line);
    is_premises && below.any(|line| list("streets").is_in(line) || has_postcode(line))
}

/// From a house number before a street to the last capitalised word after it.
fn in_sentence(text: &str, line: Range<usize>) -> Option<Range<usize>> {
    let tokens: Vec<_> = tokens(text, line).collect();
    let word = |at: usize| text[tokens[at].clone()].trim_matches(|letter: char| !letter.is_alphanumeric());
    let is_house_number =
        |at: &usize| word(*at).starts_with(|letter: char| letter.is_ascii_digit()) && !has_price(word(*at));
    let mut streets = (1..tokens.len()).filter(|&at| list("streets").has(word(at)) && !has_price(word(at - 1)));
    let (first, street) =
        streets.find_map(|street| Some(((street.saturating_sub(4)..street).find(is_house_number)?, street)))?;
    let goes_on = |&at: &usize| {
        let ended = text[..tokens[at - 1].end].strip_suffix('.').is_some_and(|before| !is_abbreviated(before));
        let is_part = is_capitalised(word(at)) || has_digit(word(at)) || list("premises").has(word(at));
        is_part && !ended && !text[tokens[at].clone()].ends_with(':')
    };
    let last = (street + 1..tokens.len()).take_while(goes_on).last().unwrap_or(street);
    Some(tokens[first].start..range_of(text, word(last)).end)
}

fn continues(so_far: &str, line: &str) -> bool {
    // After the postcode, only a region or a country may follow.
    let is_region = so_far.lines().last().is_some_and(has_postcode) && words(line).len() <= 3 && !has_digit(line);
    !is_other(line)
        && !line.starts_with(char::is_lowercase)
        && (!has_postcode(so_far) || is_region || so_far.ends_with(','))
}

/// A line that is clearly no part of an address.
fn is_other(line: &str) -> bool {
    let is_marked = line.contains([':', '@', '$']) || line.starts_with(['(', '-', '*']);
    line.is_empty() || line.len() > 80 || is_marked || list("not_address").is_in(line) || has_price(line)
}

fn has_price(text: &str) -> bool {
    static PRICE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[0-9]{1,3}\.[0-9]{2}($| )").expect("a fixed pattern"));
    PRICE.is_match(text)
}

fn has_postcode(text: &str) -> bool {
    static POSTCODE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(^|[ ,.\n])([0-9]{5,6}|[A-Z]{1,2}[0-9][A-Z0-9]? [0-9][A-Z][A-Z0-9])($|[ ,.\n]|-[0-9]{4})")
            .expect("a fixed pattern")
    });
    POSTCODE.is_match(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_an_address_in_a_block_and_in_a_sentence() {
        let text = "Tern Ltd\nUnit 4, Mill Yard\n12 Quay Road\nLeeds LS1 4AB\nTel 0113 4960\nSend it to 9 Elm St, Dover. Thanks";
        let found: Vec<_> = find(&Page::new(text), 0..text.len()).into_iter().map(|range| &text[range]).collect();
        assert_eq!(found, ["Unit 4, Mill Yard\n12 Quay Road\nLeeds LS1 4AB", "9 Elm St, Dover"]);
    }
}
