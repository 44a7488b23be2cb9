//! Finds text values by their look: codes, contact details, addresses and names.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::ask::Shape;
use super::labels::is_abbreviated;
use super::page::Page;
use crate::find::Document;
use crate::local::words::{among, is_capitalised, range_of, tokens, words};

const LEGAL_FORMS: &str = "inc incorporated corp corporation co company ltd limited llc llp lp plc gmbh ag sa nv bv ab \
    oy spa srl pty pte pvt sdn bhd berhad s/b";
const STREETS: &str = "street st road rd avenue ave lane ln drive dr boulevard blvd way court ct place square terrace \
    close crescent highway hwy parkway row rue via calle avenida strasse straße jalan jln lorong persiaran lebuh";
const PREMISES: &str = "no lot level floor flr unit suite block flat apt apartment building box";
/// How far from the top a letterhead goes, in lines.
const HEADING_LINES: usize = 5;
const MAX_ADDRESS_LINES: usize = 5;

/// Every value of a shape that has a strict look, in order.
pub fn find(shape: Shape, page: &Page, document: &Document) -> Vec<Range<usize>> {
    static EMAIL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\w.+%-]+@[\w-]+(\.[\w-]+)+").expect("valid"));
    static LINK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?i)(https?://|www\.)[^\s<>"]*[\w/=]"#).expect("valid"));
    static PHONE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(\+|\(|\b)[0-9](\)? ?[.-]? ?\(?[0-9]){6,14}\b").expect("valid"));
    let text = page.text.as_str();
    let all = |pattern: &'static Regex| pattern.find_iter(text).map(|found| found.range());
    match shape {
        Shape::Email => all(&EMAIL).collect(),
        Shape::Link => all(&LINK).collect(),
        Shape::Phone => all(&PHONE).filter(|range| !is_date(&text[range.clone()])).collect(),
        Shape::Code => codes(text, document),
        Shape::Address => addresses(page),
        _ => Vec::new(),
    }
}

fn is_date(text: &str) -> bool {
    static DATE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^((19|20)\d\d[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-](19|20)?\d\d)\b").expect("valid")
    });
    DATE.is_match(text)
}

/// The document's codes, and plain digits too, which may come in groups.
fn codes(text: &str, document: &Document) -> Vec<Range<usize>> {
    static DIGITS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\b([A-Z]{2}[0-9]{2}|1Z)( [A-Z0-9]{2,4}){3,7}( [0-9]{1,3})?\b|\b[0-9]{4}( [0-9]{4}){2,}( [0-9]{2})?\b|\b[0-9]{3,}([/-][0-9]+)*\b|#[0-9]{1,2}\b").expect("valid")
    });
    let stands_alone = |range: &Range<usize>| {
        let (before, after) = (text[..range.start].trim_end_matches(' '), &text[range.end..]);
        let has_fraction =
            after.starts_with(['.', ',']) && after[1..].starts_with(|letter: char| letter.is_ascii_digit());
        let is_fraction = text[..range.start]
            .strip_suffix(['.', ','])
            .is_some_and(|whole| whole.ends_with(|letter: char| letter.is_ascii_digit()));
        !before.ends_with(['$', '€', '£']) && !has_fraction && !is_fraction && !is_date(&text[range.clone()])
    };
    let digits =
        DIGITS.find_iter(text).map(|found| range_of(text, found.as_str().trim_start_matches('#'))).filter(stands_alone);
    let mut codes: Vec<_> = document.ids().into_iter().filter(|id| id.end <= text.len()).chain(digits).collect();
    codes.sort_by_key(|code| (code.start, usize::MAX - code.end));
    codes.dedup_by(|inner, outer| inner.start < outer.end);
    codes
}

fn has_word(text: &str, list: &str) -> bool {
    words(text).iter().any(|word| among(word, list))
}

fn addresses(page: &Page) -> Vec<Range<usize>> {
    let text = page.text.as_str();
    let lines: Vec<_> = page.lines().collect();
    let mut found: Vec<Range<usize>> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if found.last().is_some_and(|last| line.start < last.end) {
            continue;
        }
        let next = lines.get(index + 1).map_or("", |next| &text[next.clone()]);
        let Some(first) = address_in(text, line, next) else { continue };
        let mut end = first.end;
        let below = lines[index + 1..].iter().take(if end + 1 < line.end { 0 } else { MAX_ADDRESS_LINES - 1 });
        for line in below {
            let so_far = &text[first.start..end];
            if text[end..line.start].matches('\n').count() > 1 || !continues_address(so_far, &text[line.clone()]) {
                break;
            }
            end = line.end;
        }
        found.push(range_of(text, text[first.start..end].trim_end_matches([',', '.'])));
    }
    found
}

/// From a house number to the last capitalised word after it, if a street is named on the way or just below.
fn address_in(text: &str, line: &Range<usize>, next_line: &str) -> Option<Range<usize>> {
    let has_digit = |text: &str| text.contains(|letter: char| letter.is_ascii_digit());
    let whole = &text[line.clone()];
    if !has_digit(whole) && !has_word(whole, PREMISES) && !has_word(whole, STREETS) {
        return None;
    }
    let is_block = whole.len() < 80 && !whole.contains(':') && !has_legal_form(whole);
    let is_block = is_block && whole.split_whitespace().filter(|word| word.starts_with(char::is_lowercase)).count() < 2;
    let is_premises = has_word(whole, PREMISES) && !has_word(whole, "co reg company gst vat tax roc order invoice");
    if is_block
        && (has_word(whole, STREETS) && (has_digit(whole) || has_digit(next_line))
            || is_premises && (has_word(next_line, STREETS) || has_postcode(next_line)))
    {
        return Some(line.clone());
    }
    let tokens: Vec<_> = tokens(text, line.clone()).collect();
    let word = |at: usize| text[tokens[at].clone()].trim_matches(|letter: char| !letter.is_alphanumeric());
    let (first, street) = (1..tokens.len()).filter(|&at| among(word(at), STREETS)).find_map(|street| {
        let number =
            (street.saturating_sub(4)..street).find(|&at| word(at).starts_with(|letter: char| letter.is_ascii_digit()));
        Some((number?, street))
    })?;
    let goes_on = |&at: &usize| {
        let ended = text[..tokens[at - 1].end].strip_suffix('.').is_some_and(|before| !is_abbreviated(before));
        !ended
            && !text[tokens[at].clone()].ends_with(':')
            && (is_capitalised(word(at)) || has_digit(word(at)) || among(word(at), PREMISES))
    };
    let last = (street + 1..tokens.len()).take_while(goes_on).last().unwrap_or(street);
    Some(tokens[first].start..range_of(text, word(last)).end)
}

fn has_postcode(text: &str) -> bool {
    static POSTCODE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(^|[\s,.])([0-9]{5,6}|[A-Z]{1,2}[0-9][A-Z0-9]? [0-9][A-Z][A-Z0-9])($|[\s,.-])").expect("valid")
    });
    POSTCODE.is_match(text)
}

fn continues_address(so_far: &str, line: &str) -> bool {
    const OTHER: &str =
        "tel phone fax email www gst vat tax reg invoice receipt bill order date cash total thank thanks";
    let is_other = line.len() > 60
        || line.contains([':', '@', '$'])
        || line.starts_with(['(', '#', '-', '*'])
        || has_word(line, OTHER);
    // After the postcode, only a region or a country may follow.
    let last_line = so_far.rsplit('\n').next().unwrap_or(so_far);
    let is_region =
        has_postcode(last_line) && words(line).len() <= 3 && !line.contains(|letter: char| letter.is_ascii_digit());
    !is_other && !line.starts_with(char::is_lowercase) && (!has_postcode(so_far) || is_region || so_far.ends_with(','))
}

pub fn has_legal_form(name: &str) -> bool {
    name.split([' ', '\n', '(']).skip(1).any(is_legal_form)
}

fn is_legal_form(word: &str) -> bool {
    is_capitalised(word) && among(&word.replace(['.', ','], ""), LEGAL_FORMS)
}

/// The short lines at the top, where a receipt or a letter names its sender with no label.
pub fn letterhead(page: &Page) -> Vec<Range<usize>> {
    const TITLES: &str = "receipt invoice welcome order copy bill tel gst thank thanks hi hello dear";
    let text = page.text.as_str();
    let mut names: Vec<Range<usize>> = Vec::new();
    for line in page.lines().take(HEADING_LINES).take_while(|line| line.len() < 70) {
        let said = &text[line.clone()];
        let tokens: Vec<_> = tokens(text, line.clone()).collect();
        let registered = |token: &&Range<usize>| text[(*token).clone()].bytes().filter(u8::is_ascii_digit).count() > 4;
        let last = tokens
            .iter()
            .take_while(|token| !registered(token))
            .filter(|token| is_legal_form(&text[(*token).clone()]))
            .last();
        let is_plain =
            !said.contains(':') && !has_word(said, TITLES) && !has_word(said, STREETS) && !has_word(said, "no reg");
        let name = said
            .split(" (")
            .next()
            .filter(|name| name.bytes().filter(u8::is_ascii_digit).count() < 3 && name.len() > 2);
        match (last, names.last_mut()) {
            _ if !is_plain => {}
            (Some(last), Some(above)) if is_legal_form(&text[tokens[0].clone()]) || said.starts_with(['(', '&']) => {
                above.end = last.end
            }
            (Some(last), _) => names.push(line.start..last.end),
            (None, _) => names.extend(name.filter(|name| is_capitalised(name)).map(|name| range_of(text, name))),
        }
    }
    names
}

/// Runs of capitalised words, such as "Bank of Tern Inc".
pub fn names(text: &str, within: Range<usize>) -> Vec<Range<usize>> {
    const JOINS: &str = "of and & de van von der la du";
    const OPENERS: &str = "the a an it in on at he she we i they this that under for by as if but and hi hello hey dear \
        thanks please your our my its";
    let (mut names, mut open): (Vec<Range<usize>>, bool) = (Vec::new(), false);
    let mut joined = false;
    for token in tokens(text, within) {
        let written = &text[token.clone()];
        let word = written.trim_matches(|letter: char| !letter.is_alphanumeric() && letter != '&');
        let word = word.strip_suffix("'s").or(word.strip_suffix("’s")).unwrap_or(word);
        let range = range_of(text, word);
        let last = names.last().map_or("", |name| &text[name.clone()]);
        let is_complete = last.rsplit(' ').next().is_some_and(is_legal_form);
        let gap = names.last().map_or("", |name| &text[name.end..range.start]);
        if open && !joined && !is_complete && among(written, JOINS) && !gap.contains('\n') {
            joined = true;
            continue;
        }
        let is_name = is_capitalised(word) && !word.ends_with("-based") && (open && !joined || !among(word, OPENERS));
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
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    fn slices(text: &str, ranges: Vec<Range<usize>>) -> Vec<&str> {
        ranges.into_iter().map(|range| &text[range]).collect()
    }

    #[test]
    fn finds_names_with_their_legal_forms() {
        let text = "The Bank of Tern, Inc. and Leeds-based Oak and Ash Co sold Fern's unit to J. Moss.";
        assert_eq!(
            slices(text, names(text, 0..text.len())),
            ["Bank of Tern, Inc", "Oak and Ash Co", "Fern", "J. Moss"]
        );
    }

    #[test]
    fn finds_an_address_in_a_block_and_in_a_sentence() {
        let text = "Tern Ltd\nUnit 4, Mill Yard\n12 Quay Road\nLeeds LS1 4AB\nTel 0113 4960\nSend it to 9 Elm St, Dover. Thanks";
        let found = slices(text, addresses(&Page::new(text)));
        assert_eq!(found, ["Unit 4, Mill Yard\n12 Quay Road\nLeeds LS1 4AB", "9 Elm St, Dover"]);
    }
}
