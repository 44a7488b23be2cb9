//! Text values: where a quote stands in the source, codes, and the items of a list.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};
use unicode_normalization::UnicodeNormalization;

use super::context::line_before;
use super::cursor::{Cursor, ends_with_escape, is_digit, is_letter};
use crate::lang::words;

/// More places than this add nothing to a judgement.
const MOST_PLACES: usize = 200;

static CODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[A-Za-z0-9]+(?:[-/_.][A-Za-z0-9]+)*").expect("a fixed pattern"));
static BULLET: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\s*(?:[-*•·–]|\(?[0-9a-z]{1,2}[.)])\s+(?:\[.\]\s+)?").expect("a fixed pattern"));
static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[,;]\s+(?:(?:and|und|et) )?|\s(?:and|und|et|y)\s|[;、，\n]|,").expect("a fixed pattern")
});

words!(context: NAME_ENDINGS);

fn is_word_part(c: char) -> bool {
    is_letter(c) || is_digit(c)
}

pub fn has_digit(text: &str) -> bool {
    text.contains(is_digit)
}

/// Whether `range` cuts no token: `2.1` is not in `42.10`, nor `1001` in `B-1001`, nor "ups" in "pick-ups".
pub fn is_whole(text: &str, range: &Range<usize>) -> bool {
    let (before, inside, after) = (&text[..range.start], &text[range.clone()], &text[range.end..]);
    let binds = |edge: Option<char>, mut outside: std::iter::Take<&mut dyn Iterator<Item = char>>, is_start: bool| {
        let (Some(edge), Some(next)) = (edge.filter(|c| is_word_part(*c)), outside.next()) else { return false };
        let beyond = outside.next().filter(|c| is_word_part(*c));
        let is_in_code = beyond.into_iter().chain(outside).take_while(|c| !c.is_whitespace()).any(is_digit);
        match (next, beyond) {
            _ if is_word_part(next) => true,
            ('_' | '@', Some(_)) => true,
            ('-' | '‐' | '‑', Some(beyond)) => {
                let joins_code = is_digit(edge) || is_digit(beyond) || edge.is_uppercase() && is_in_code;
                joins_code || is_start && edge.is_lowercase()
            }
            ('/' | '–', Some(beyond))
                if edge.is_uppercase() && is_digit(beyond) || is_digit(edge) && beyond.is_uppercase() =>
            {
                // A slash also parts two whole codes, as in "A-100/A-101", and the steps of a web address.
                let is_whole_code = has_digit(inside) && inside.contains(char::is_alphabetic) && inside.len() > 4;
                !(is_whole_code && is_in_code || line_before(text, range.start).contains("://"))
            }
            ('.', Some(beyond)) => is_digit(edge) && is_digit(beyond) || edge.is_lowercase() && beyond.is_lowercase(),
            ('/' | ':', Some(beyond)) => is_digit(edge) && is_digit(beyond),
            // A comma inside a number, and not one between two cells.
            (',', Some(beyond)) => {
                is_digit(edge) && is_digit(beyond) && inside.chars().all(is_digit) && inside.len() <= 3
            }
            _ => false,
        }
    };
    let (backward, forward): (&mut dyn Iterator<Item = char>, &mut dyn Iterator<Item = char>) =
        (&mut before.chars().rev(), &mut after.chars());
    (ends_with_escape(before) || !binds(inside.chars().next(), Iterator::take(backward, 12), true))
        && !binds(inside.chars().next_back(), Iterator::take(forward, 12), false)
}

/// Matches `quote` whatever its case, line breaks, accents' encoding, style of quotation marks or JSON escapes.
fn loose_pattern(quote: &str) -> Option<Regex> {
    let piece = |c: char| match c {
        '\'' | '’' | '‘' => "['’‘]".to_owned(),
        '"' | '“' | '”' => r#"\\?["“”]"#.to_owned(),
        '-' | '‐' | '‑' | '–' | '—' => "[-‐‑–—]".to_owned(),
        '/' | '\\' => format!(r"\\?{}", regex::escape(&c.to_string())),
        _ if c.is_ascii() => regex::escape(&c.to_string()),
        _ => {
            let escaped: String = c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!(r"\\u{unit:04x}")).collect();
            format!("(?:{c}|{}|{escaped})", regex::escape(&c.nfd().collect::<String>()))
        }
    };
    let composed: String = quote.nfc().collect();
    let words =
        composed.split_whitespace().map(|word| word.trim_end_matches(',').chars().map(piece).collect::<String>());
    let pattern = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(r"(?:[\s,]|\\[nrt])+");
    RegexBuilder::new(&pattern).case_insensitive(true).build().ok().filter(|_| !pattern.is_empty())
}

/// Where `quote` stands in `within` as whole tokens. Exact matches, if there are any, are the only ones.
pub fn places(text: &str, quote: &str, within: Range<usize>) -> Vec<Range<usize>> {
    let quote = quote.trim();
    let part = &text[within.clone()];
    let exact = whole_ones(text, within.start, part.match_indices(quote).map(|(at, _)| at..at + quote.len()));
    if !exact.is_empty() {
        return exact;
    }
    let loose = |pattern: Regex| whole_ones(text, within.start, pattern.find_iter(part).map(|found| found.range()));
    loose_pattern(quote).map(loose).unwrap_or_default()
}

/// Where `label` stands as whole tokens, in capitals or not.
pub fn label_places(text: &str, label: &str) -> Vec<Range<usize>> {
    let Some(first) = label.bytes().next() else { return Vec::new() };
    let starts = memchr::memchr2_iter(first.to_ascii_lowercase(), first.to_ascii_uppercase(), text.as_bytes());
    let is_label =
        |range: &Range<usize>| text.get(range.clone()).is_some_and(|words| words.eq_ignore_ascii_case(label));
    whole_ones(text, 0, starts.map(|at| at..at + label.len()).filter(is_label))
}

fn whole_ones(text: &str, offset: usize, found: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let shifted = found.map(|range| offset + range.start..offset + range.end);
    shifted.filter(|range| !range.is_empty() && is_whole(text, range)).take(MOST_PLACES).collect()
}

/// Tokens with digits that are neither short numbers nor amounts.
pub fn codes(text: &str) -> impl Iterator<Item = Range<usize>> {
    CODE.find_iter(text).filter_map(|found| {
        let escape = usize::from(found.start() > 0 && ends_with_escape(&text[..=found.start()]));
        let label = ["No.", "NO.", "no.", "Nr."]
            .iter()
            .find(|label| found.as_str().starts_with(**label))
            .map_or(escape, |label| label.len());
        let range = found.start() + label..found.end();
        let code = &text[range.clone()];
        let digits = code.bytes().filter(u8::is_ascii_digit).count();
        let is_amount = code.contains('.') && code.parse::<f64>().is_ok()
            || Cursor::new(text, range.end).continues_with(",") && digits <= 3;
        let has_capital = code.bytes().any(|byte| byte.is_ascii_uppercase());
        (!is_amount && (digits >= 3 || digits > 0 && has_capital && code.len() >= 3)).then_some(range)
    })
}

/// `range` without the spaces and stray punctuation at its ends.
pub fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let is_stray = |c: char| c.is_whitespace() || ",;:".contains(c);
    let rest = text[range.clone()].trim_start_matches(is_stray);
    let start = range.end - rest.len();
    start..start + rest.trim_end_matches(is_stray).len()
}

pub fn list_items(text: &str, within: Range<usize>) -> Vec<Range<usize>> {
    let part = &text[within.clone()];
    let mut items = Vec::new();
    if part.lines().skip(1).any(|line| BULLET.is_match(line)) {
        let mut start = within.start;
        for line in part.split_inclusive('\n') {
            items.push(start + BULLET.find(line).map_or(0, |bullet| bullet.end())..start + line.len());
            start += line.len();
        }
    } else {
        let mut start = 0;
        let is_prose = part.contains(", ") || part.contains(" and ");
        let (mut depth, mut counted) = (0, 0);
        for separator in SEPARATOR.find_iter(part) {
            depth += part[counted..separator.start()]
                .chars()
                .map(|c| i32::from(c == '(') - i32::from(c == ')'))
                .sum::<i32>();
            counted = separator.start();
            let next = Cursor::new(part, separator.end());
            let is_in_number = next.continues_from(",") && next.digits(3..=3).is_some();
            let is_wrap = separator.as_str() == "\n" && is_prose;
            let is_inside = depth > 0 || is_in_number || is_wrap || NAME_ENDINGS.at(next).is_some();
            if !is_inside {
                items.push(within.start + start..within.start + separator.start());
                start = separator.end();
            }
        }
        let last = &part[start..];
        let has_full_stop = last.ends_with('.') && NAME_ENDINGS.ending(&last[..last.len() - 1]).is_none();
        items.push(within.start + start..within.end - usize::from(has_full_stop));
    }
    items.into_iter().map(|item| trimmed(text, item)).filter(|item| !item.is_empty()).collect()
}
