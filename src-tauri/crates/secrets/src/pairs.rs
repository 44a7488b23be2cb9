//! Names with their values inside a text: a shell script, JSON however often it was encoded, a query, a header or a
//! connection string.

use std::ops::Range;

use percent_encoding::percent_decode_str;

use crate::names::{self, is_name_character};
use crate::{Found, offset_in};

/// A value that is longer is cut here, which keeps the search linear.
const LONGEST_VALUE: usize = 16 << 10;
/// How far around any other name quotes and separators are looked for.
const REACH: usize = 1000;

/// The quote that `text` starts with, with the backslashes that each round of encoding put before it.
fn quote(text: &str) -> Option<&str> {
    let backslashes = text.bytes().take(16).take_while(|byte| *byte == b'\\').count();
    text[backslashes..].starts_with(['"', '\'']).then(|| &text[..=backslashes])
}

/// The length of the text up to the end of a quotation that `opening` began.
fn quoted_length(text: &str, opening: &str) -> usize {
    let (escapes, mark) = opening.split_at(opening.len() - 1);
    let closes = |at: &usize| {
        let backslashes = text[..*at].bytes().rev().take_while(|byte| *byte == b'\\').count();
        backslashes % (2 * escapes.len() + 2) == escapes.len() || (opening == "'")
    };
    text.match_indices(mark).map(|(at, _)| at).find(closes).map_or(text.len(), |at| at - escapes.len())
}

fn starts_with_pair(text: &str) -> bool {
    let rest = text.trim_start_matches(|c| is_name_character(c) || c == ' ');
    text.trim_start().starts_with(|c: char| c.is_ascii_alphabetic())
        && rest.strip_prefix('=').is_some_and(|value| value.starts_with(|c| c != '='))
}

/// The name and the start of the value, if the whole argument is one `NAME=value`. `flag` stands before it.
pub(crate) fn sole_pair<'a>(flag: &str, argument: &'a str) -> Option<(&'a str, usize)> {
    let (name, value) = argument.split_once('=')?;
    let has_more = value.match_indices([';', ' ', '&', ',']).any(|(at, _)| starts_with_pair(&value[at + 1..]));
    (name.chars().all(is_name_character) && (name.starts_with('-') || matches!(flag, "-e" | "--env") || !has_more))
        .then_some((name, name.len() + 1))
}

#[derive(Clone, Copy, PartialEq)]
enum Joint {
    /// `name=value`
    Equals,
    /// `"name": value`
    Member,
    /// `Name: value`
    Header,
    /// `--name value`
    Flag,
    /// `<name>value</name>`
    Element,
}

/// How the name at `name` is joined to a value, and the text from that value on.
fn joint(text: &str, name: Range<usize>) -> Option<(Joint, &str)> {
    let (before, after) = (&text[..name.start], &text[name.end..]);
    let content = after.strip_prefix('>').filter(|_| before.ends_with('<'));
    if let Some(content) = content.filter(|text| text.split_once('<').is_some_and(|(_, tag)| tag.starts_with('/'))) {
        return Some((Joint::Element, content));
    }
    let closing = quote(after);
    let rest = &after[closing.map_or(0, str::len)..];
    let spaced = rest.trim_start_matches(' ');
    if let Some(value) = spaced.strip_prefix('=') {
        return Some((Joint::Equals, if spaced.len() < rest.len() { value.trim_start() } else { value }));
    }
    if let Some(value) = spaced.strip_prefix(':').filter(|value| !value.starts_with("//")) {
        let leads =
            before.trim_end_matches(' ').chars().next_back().is_none_or(|c| "\"'{,=\n".contains(c)) || before == "/";
        let joint = if closing.is_some() { Joint::Member } else { Joint::Header };
        return (closing.is_some() || leads).then_some((joint, value.trim_start()));
    }
    let value = rest.trim_start_matches([' ', '\t', ',']).trim_start_matches("\\\n").trim_start_matches([' ', '\t']);
    let is_flag = text[name].starts_with('-') && value.len() < rest.len();
    (is_flag && !value[quote(value).map_or(0, str::len)..].starts_with(['-', '&', '|', '>']))
        .then_some((Joint::Flag, value))
}

/// The length of the shell's word that `text` starts with.
fn word_length(text: &str) -> usize {
    let ends = |&(at, c): &(usize, char)| (c.is_whitespace() || ";|&<>)".contains(c)) && !text[..at].ends_with('\\');
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}

/// The length of a value that has no quotes of its own.
fn bare_length(before: &str, value: &str, joint: Joint) -> usize {
    let closes_outer = |(at, _): &(usize, char)| quote(&value[*at..]).is_some_and(|quote| before.contains(quote));
    let value = &value[..value.char_indices().find(closes_outer).map_or(value.len(), |(at, _)| at)];
    let until = |ends: &[char]| value.find(ends).unwrap_or(value.len());
    let follows_pair = before.rsplit_once(';').is_some_and(|(earlier, _)| earlier.contains('='));
    let leads_pair = value.split_once(';').is_some_and(|(_, next)| starts_with_pair(next) && !next.starts_with(' '));
    match joint {
        Joint::Member => until(&[',', '}', ']', ' ', '\n']),
        Joint::Element => until(&['<']),
        Joint::Header => until(if before.contains('{') { &[',', '}', '\n'] } else { &['\n'] }),
        Joint::Equals if value.starts_with('{') && value.contains('}') => until(&['}']) + 1,
        Joint::Equals if before.ends_with(['?', '&']) => until(&['&', '#', ' ', '\n']),
        // Only a connection string's values have spaces.
        Joint::Equals if leads_pair || (follows_pair && !before.ends_with("; ")) => until(&[';', '\n']),
        Joint::Equals | Joint::Flag => {
            let ends = |&(at, c): &(usize, char)| match (c, &value[at + c.len_utf8()..]) {
                (';', rest) => rest.is_empty() || rest.starts_with([' ', '\n']),
                ('&' | ',', rest) => rest.starts_with('&') || starts_with_pair(rest),
                _ => c.is_whitespace(),
            };
            value.char_indices().find(ends).map_or(value.len(), |(at, _)| at)
        }
    }
}

/// The value that `rest` starts with, or each text of the list that it starts with.
fn values<'a>(before: &str, mut rest: &'a str, joint: Joint, is_script: bool) -> Vec<&'a str> {
    let is_list = joint == Joint::Member && rest.starts_with('[');
    let mut values = Vec::new();
    if is_list {
        rest = rest[1..].trim_start();
    }
    while let Some(opening) = quote(rest) {
        let (value, after) = rest[opening.len()..].split_at(quoted_length(&rest[opening.len()..], opening));
        values.push(value);
        match after.get(opening.len()..).and_then(|after| after.trim_start().strip_prefix(',')) {
            Some(next) if is_list => rest = next.trim_start(),
            _ => return values,
        }
    }
    if !is_list && (joint == Joint::Equals || !rest.starts_with('{')) {
        let open_quote = before.chars().filter(|c| matches!(c, '"' | '\'')).fold(None, |open, c| match open {
            Some(mark) => Some(mark).filter(|mark| *mark != c),
            None => Some(c),
        });
        let is_word = is_script && open_quote.is_none() && !before.ends_with(['?', '&']);
        values.push(&rest[..if is_word { word_length(rest) } else { bare_length(before, rest, joint) }]);
    }
    values
}

pub(crate) fn find(text: &str, is_script: bool) -> Vec<Found> {
    let (mut found, mut last_name) = (Vec::<Found>::new(), "");
    for name in text.split(|c| !is_name_character(c)).filter(|name| name.contains(char::is_alphabetic)) {
        let (start, name_before) = (offset_in(text, name), std::mem::replace(&mut last_name, name));
        if found.last().is_some_and(|last| last.range.contains(&start)) {
            continue;
        }
        found.extend(names::attached_password(name).map(|found| found.shifted(start)));
        let Some((joint, rest)) = joint(text, start..start + name.len()) else { continue };
        // As in `{"name": "API_TOKEN", "value": "…"}`.
        let name =
            if name.eq_ignore_ascii_case("value") && names::is_secret_name(name_before) { name_before } else { name };
        let before = &text[text.floor_char_boundary(start.saturating_sub(REACH))..start];
        let is_wanted = names::is_secret_name(name) || matches!(name, "-p" | "-P" | "-u" | "--user");
        let rest = &rest[..rest.floor_char_boundary(if is_wanted { LONGEST_VALUE } else { REACH })];
        for value in values(before, rest, joint, is_script) {
            let hides_one = || {
                let decoded = percent_decode_str(value).decode_utf8_lossy();
                let is_encoded = !decoded.contains('%') && value.contains('%');
                (is_encoded && !crate::in_value("", &decoded).is_empty())
                    .then(|| Found::new(name, 0..value.len(), true))
            };
            found.extend(
                names::judge(name, value).or_else(hides_one).map(|found| found.shifted(offset_in(text, value))),
            );
        }
    }
    found
}
