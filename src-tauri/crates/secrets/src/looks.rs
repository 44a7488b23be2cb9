//! What a value's own look says of it.

use std::path::Path;

use crate::names::{is_listed, is_name_character, list};
use crate::{Found, offset_in};

/// A switch, a mode or a file, which is no secret under any name.
pub fn is_setting(value: &str) -> bool {
    let is_file = value
        .rsplit(['/', '\\'])
        .next()
        .and_then(|file| file.rsplit_once('.'))
        .is_some_and(|(stem, ending)| is_listed("file-ending", ending) && !is_scrambled(stem));
    // Base64 may start with a slash too.
    let is_there = |folder: &Path| folder.parent().is_some() && folder.exists();
    let is_path = ["~/", "./", "../"].iter().any(|start| value.starts_with(start))
        || (value.starts_with('/')
            && (value == "/" || value.contains('.') || Path::new(value).ancestors().any(is_there)));
    value.trim().is_empty() || is_listed("setting", value) || is_path || (is_file && !value.contains(' '))
}

/// `$TOKEN` or `$(command)`, which a shell fills in.
pub(crate) fn is_shell_reference(value: &str) -> bool {
    let is_name = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_uppercase())
            && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
    };
    value.strip_prefix('$').is_some_and(|rest| rest.starts_with('(') || is_name(rest))
}

/// It starts as a well-known service's keys do.
pub(crate) fn is_key(value: &str) -> bool {
    let has_no_words = |rest: &str| {
        let has = |kind: fn(&u8) -> bool| rest.as_bytes().iter().any(kind);
        has(u8::is_ascii_digit)
            || (has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase))
            || !rest.contains(['-', '_'])
    };
    value.len() >= 20
        && value.chars().all(|c| is_name_character(c) || c == '=')
        && list("key-prefix").iter().filter_map(|prefix| value.strip_prefix(prefix)).any(has_no_words)
}

/// A long run of letters and digits, in no order.
pub(crate) fn is_random(value: &str) -> bool {
    let is_base64 = value.ends_with('=') || value.contains('+');
    let is_part = |c: char| c.is_ascii_alphanumeric() || "-_+".contains(c) || (is_base64 && c == '/');
    let has_long_run = value.split(['-', '_']).any(|run| run.len() >= 12);
    value.len() >= 24 && value.trim_end_matches('=').chars().all(is_part) && has_long_run && turns(value) >= 3
}

/// It has a digit with a letter after it, which names such as `shop2` or `oauth2-proxy` lack.
pub(crate) fn is_scrambled(value: &str) -> bool {
    value.len() >= 8 && turns(value) > 0
}

fn turns(value: &str) -> usize {
    value.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_alphabetic()).count()
}

/// More often an id than a key.
pub(crate) fn is_uuid(value: &str) -> bool {
    value.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

/// Letters mixed with digits, signs or capitals, as no word is.
pub(crate) fn is_password(value: &str) -> bool {
    value.len() >= 6
        && value.contains(char::is_alphabetic)
        && value.contains(|c: char| c.is_ascii_digit() || c.is_uppercase() || "!#$%^&*+?".contains(c))
        && !value.contains([' ', '/', '.'])
}

/// What else follows `-p`: `8080:80/tcp`, `3.12`, `@scope/package`.
pub(crate) fn is_port_or_package(value: &str) -> bool {
    let ports = value.trim_end_matches("/tcp").trim_end_matches("/udp");
    let is_number = |part: &str| part.len() <= 5 && part.chars().all(|c| c.is_ascii_digit());
    ports.split([':', '.', '-']).all(is_number) || (value.starts_with('@') && value.contains('/'))
}

/// The well-known keys and bearer tokens anywhere in `text`.
pub(crate) fn find(text: &str) -> Vec<Found> {
    let mut found = Vec::new();
    for word in text.split(|c| !is_name_character(c)).filter(|word| is_key(word)) {
        let start = offset_in(text, word);
        let padding = text[start + word.len()..].bytes().take_while(|byte| *byte == b'=').count();
        found.push(Found::new("key", start..start + word.len() + padding, true));
    }
    for (at, scheme) in text.match_indices("Bearer ") {
        let start = at + scheme.len();
        let length = text[start..].find([' ', '"', '\'', '\\', '\n']).unwrap_or(text.len() - start);
        found.push(Found::new("token", start..start + length, true));
    }
    found
}
