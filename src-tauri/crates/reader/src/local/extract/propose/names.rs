//! Finds the names of companies, people and places.

use std::ops::Range;

use super::addresses;
use super::chunks::{is_calendar, is_small};
use crate::glossary::{is_label_word, list, terms};
use crate::intent::{Intent, Shape};
use crate::local::extract::Source;
use crate::local::extract::candidates::{Candidates, Kind};
use crate::local::extract::labels::is_abbreviated;
use crate::local::extract::rank::Clue;
use crate::local::words::{has_digit, is_capitalised, range_of, tokens};
use crate::score::letters_and_digits;

/// How far from the top a letterhead goes, in lines.
const HEADING_LINES: usize = 5;

pub fn has_legal_form(name: &str) -> bool {
    name.split([' ', '\n', '(']).skip(1).any(is_legal_form)
}

pub fn is_owner(text: &str, name: &Range<usize>) -> bool {
    let mut before = text[..name.start].split_whitespace().rev();
    let is_parent = before.next() == Some("of") && before.next().is_some_and(|word| list("company_parts").has(word));
    is_parent || text[name.end..].starts_with("'s ") || text[name.end..].starts_with("’s ")
}

fn is_legal_form(word: &str) -> bool {
    let plain = word.replace(['.', ','], "");
    (is_capitalised(word) || word == "plc") && list("legal_forms").has(&plain)
}

/// A bill seldom labels its sender, who is in the letterhead, the small print and the mail address.
pub fn propose_sender(source: &Source, intent: &Intent, found: &mut Candidates) {
    if intent.shape != Shape::Company {
        return;
    }
    let (text, pieces) = (source.page.text.as_str(), &source.labels.pieces);
    let top = pieces.iter().take(2 * HEADING_LINES).next_back().map_or(0, |piece| piece.end);
    let address = addresses::find(&source.page, 0..top).into_iter().next();
    let mut heading = letterhead(text, pieces, !source.document.source().layout.pages.is_empty());
    heading.retain(|name| {
        has_legal_form(&text[name.clone()]) || !address.as_ref().is_some_and(|address| address.contains(&name.start))
    });
    let over_address = address.and_then(|address| heading.iter().rposition(|name| name.end <= address.start));
    for (index, range) in heading.into_iter().enumerate() {
        let is_formal = has_legal_form(&text[range.clone()]) || addresses::follows(text, range.end);
        let clues = &mut found.add_text(source, intent, Kind::Letterhead, range).clues;
        clues.extend([(Clue::Letterhead, true), (Clue::FormalLetterhead, is_formal)]);
        clues.extend((over_address == Some(index)).then_some((Clue::OverAddress, true)));
        clues.extend((index == 0 && !source.page.is_upper_case).then_some((Clue::Topmost, true)));
    }
    let parts = pieces.iter().filter(|_| source.labels.is_form).map(|piece| &text[piece.clone()]);
    for part in parts.flat_map(|piece| piece.split(['|', '•', '●', '·', ':', '–']).flat_map(|part| part.split(" - ")))
    {
        let words: Vec<_> = tokens(text, range_of(text, part))
            .take(7)
            .take_while(|word| !text[word.clone()].starts_with(char::is_numeric))
            .collect();
        if let Some(last) = words.iter().skip(1).rfind(|word| is_legal_form(&text[(*word).clone()])) {
            let name = text[words[0].start..last.end].trim_end_matches(',');
            found.add_text(source, intent, Kind::Letterhead, range_of(text, name));
        }
    }
    let sites = text.split_whitespace().filter_map(|word| word.split_once('@').or(word.split_once("www.")));
    let sites: Vec<_> = sites.take(20).map(|(_, site)| letters_and_digits(site)).collect();
    for (key, candidate) in &mut found.by_value {
        let start = &key[..key.floor_char_boundary(5)];
        candidate.clues.extend([(Clue::InDomain, start.len() > 3 && sites.iter().any(|site| site.starts_with(start)))]);
    }
}

/// The short lines at the top, where a receipt or a letter names its sender with no label.
fn letterhead(text: &str, lines: &[Range<usize>], is_printed: bool) -> Vec<Range<usize>> {
    let is_heading = |line: &Range<usize>| {
        let small = text[line.clone()].split(' ').filter(|word| word.starts_with(char::is_lowercase)).count();
        // A sentence may break after its subject, and a page may have a stamp or a scribble at its top.
        let runs_on = !is_printed
            && text[line.end..].split_whitespace().next().is_some_and(|next| next.chars().all(char::is_lowercase));
        line.len() < 70 && small < if is_printed { 4 } else { 2 } && !runs_on
    };
    let mut names: Vec<Range<usize>> = Vec::new();
    for line in lines.iter().take(HEADING_LINES).cloned().take_while(is_heading) {
        let said = &text[line.clone()];
        let tokens: Vec<_> = tokens(text, line.clone()).collect();
        let registered = |token: &&Range<usize>| text[(*token).clone()].bytes().filter(u8::is_ascii_digit).count() > 4;
        let last = tokens
            .iter()
            .take_while(|token| !registered(token))
            .filter(|token| is_legal_form(&text[(*token).clone()]))
            .last();
        let is_plain =
            !said.contains([':', '=', '%']) && !list("not_letterhead").is_in(said) && !list("streets").is_in(said);
        let name = said
            .split(" (")
            .next()
            .filter(|name| name.bytes().filter(u8::is_ascii_digit).count() < 3 && name.len() > 2)
            .filter(|name| !terms(name).iter().all(|term| is_label_word(term)));
        match (last, names.last_mut()) {
            _ if !is_plain => {}
            (Some(last), Some(above)) if is_legal_form(&text[tokens[0].clone()]) || said.starts_with(['(', '&']) => {
                above.end = last.end
            }
            (_, Some(above)) if text[above.clone()].ends_with('&') || list("trades").has(said) => above.end = line.end,
            (Some(last), _) => names.push(line.start..last.end),
            (None, _) => names.extend(name.filter(|name| is_capitalised(name)).map(|name| range_of(text, name))),
        }
    }
    names
}

/// Runs of capitalised words,, such as "Bank of Tern Inc".
pub fn names(text: &str, within: Range<usize>) -> Vec<Range<usize>> {
    let (mut names, mut open): (Vec<Range<usize>>, bool) = (Vec::new(), false);
    let mut joined = false;
    for token in tokens(text, within) {
        let written = &text[token.clone()];
        let word = written.trim_matches(|letter: char| !letter.is_alphanumeric() && letter != '&');
        // "Fern's unit" belongs to Fern, but "at Fern's." is a name.
        let next = text[token.end..].split_whitespace().next();
        let owner = word.strip_suffix("'s").or(word.strip_suffix("’s"));
        let ends_name = |next: &str| is_legal_form(next) || is_capitalised(next) && list("bodies").has(next);
        let word = owner.filter(|_| written.ends_with('s') && !next.is_none_or(ends_name)).unwrap_or(word);
        let range = range_of(text, word);
        let last = names.last().map_or("", |name| &text[name.clone()]);
        let is_complete = last.rsplit(' ').next().is_some_and(is_legal_form);
        let gap = names.last().map_or("", |name| &text[name.end..range.start]);
        if open
            && written == "of"
            && last.rsplit(' ').next().is_some_and(|word| list("company_parts").has(word) || list("regions").has(word))
        {
            names.truncate(names.len() - usize::from(list("regions").has(last)));
            open = false;
        }
        if open && !joined && !is_complete && list("name_joins").has(written) && !gap.contains('\n') {
            joined = true;
            continue;
        }
        let looks_like_name = (is_capitalised(word) || is_legal_form(word)) && (open || !has_digit(word));
        let is_epithet = || list("personal_titles").has(word) || word.ends_with("-based");
        let is_mid_name = open && !joined;
        let is_name = looks_like_name && !is_epithet() && (is_mid_name || !is_opener(text, &range));
        let is_suffix = is_legal_form(word) && matches!(gap, " " | ", ");
        let continues =
            is_suffix || open && !is_complete && !gap.contains(['\n', '(', '"', '“']) && !gap.contains("  ");
        match names.last_mut() {
            Some(name) if is_name && continues => name.end = range.end,
            _ if is_name => names.push(range.clone()),
            _ => {}
        }
        let trailing = &text[range.end..token.end];
        open = is_name && (trailing.is_empty() || trailing == "." && is_abbreviated(word));
        joined = false;
    }
    let is_date = |name: &Range<usize>| {
        text[name.clone()].split([' ', ',']).all(|word| is_calendar(word) || !word.starts_with(char::is_alphabetic))
    };
    names
        .into_iter()
        .flat_map(|name| separate(text, name))
        .filter(|name| !is_date(name) && !is_legal_form(&text[name.clone()]))
        .collect()
}

/// A small word whose capital comes from its place, or from being "I".
fn is_opener(text: &str, word: &Range<usize>) -> bool {
    let said = &text[word.clone()];
    let is_acronym = said.len() > 1 && said.len() < 4 && said.bytes().all(|byte| byte.is_ascii_uppercase());
    let is_grammar = list("capitalised_grammar").has(said.split(['\'', '’']).next().unwrap_or(said));
    is_grammar || is_small(said) && !is_acronym && starts_sentence(text, word.start)
}

pub fn starts_sentence(text: &str, at: usize) -> bool {
    let before = text[..at].trim_end_matches([' ', '"', '“']);
    before.is_empty()
        || before.ends_with(['\n', '!', '?', ':'])
        || before.strip_suffix('.').is_some_and(|rest| !is_abbreviated(rest))
}

/// "Ann Holm of Tern Labs" and "Tern and Oak" are two names each, but "Bank of Tern" and "Oak and Ash Co" are one.
fn separate(text: &str, name: Range<usize>) -> Vec<Range<usize>> {
    let said = &text[name.clone()];
    let of = said
        .split_once(" of ")
        .filter(|(left, _)| left.rsplit_once(' ').is_some_and(|(_, last)| !list("bodies").has(last)));
    match of
        .or_else(|| said.split_once(" and ").filter(|(_, right)| !has_legal_form(said) && !list("bodies").is_in(right)))
    {
        Some((left, right)) => vec![range_of(text, left), range_of(text, right)],
        None => vec![name],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_names_with_their_legal_forms() {
        let text =
            "The Bank of Tern, Inc. and Leeds-based Oak and Ash Co sold Fern's unit to J. Moss in the State of Utah.";
        let found: Vec<_> = names(text, 0..text.len()).into_iter().map(|range| &text[range]).collect();
        assert_eq!(found, ["Bank of Tern, Inc", "Oak and Ash Co", "Fern", "J. Moss", "Utah"]);
    }
}
