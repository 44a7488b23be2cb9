//! What a name says of its value. The words are in `words.txt`.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::{Found, looks};

pub(crate) fn list(name: &str) -> &'static [&'static str] {
    static LISTS: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
        let lines = include_str!("words.txt").lines().filter(|line| !line.starts_with('#'));
        lines.filter_map(|line| line.split_once(' ')).map(|(name, words)| (name, words.split(' ').collect())).collect()
    });
    &LISTS[name]
}

pub(crate) fn is_listed(name: &str, word: &str) -> bool {
    list(name).iter().any(|listed| listed.eq_ignore_ascii_case(word))
}

pub(crate) fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

/// In lower case, and less the number that tells one key from the next.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for c in name.chars() {
        if c.is_ascii_uppercase() && last.is_ascii_lowercase() {
            spaced.push(' ');
        }
        spaced.push(c.to_ascii_lowercase());
        last = c;
    }
    spaced.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()).map(String::from).collect()
}

fn is_about_one(words: &[String]) -> bool {
    // A webhook's address is its key.
    let is_webhook = words.iter().any(|word| word == "webhook") && words.last().is_some_and(|last| last == "url");
    matches!(words, [first, _, ..] if is_listed("first-word", first))
        || (!is_webhook && words.last().is_some_and(|last| is_listed("last-word", last)))
}

fn is_telling(word: &str) -> bool {
    let has_ending = list("secret-ending").iter().any(|ending| word.ends_with(ending));
    (is_listed("secret", word) || has_ending) && !is_listed("lookalike", word)
}

/// The words that make it a secret's name.
fn telling(words: &[String]) -> Vec<&str> {
    let tells = |&(at, word): &(usize, &String)| {
        let qualifier = word.trim_end_matches('s').strip_suffix("key").map(|joined| match (joined, at) {
            ("", 1..) => &words[at - 1],
            _ => joined,
        });
        is_telling(word) && !qualifier.is_some_and(|qualifier| is_listed("lookup-key", qualifier))
    };
    words.iter().enumerate().filter(tells).map(|(_, word)| word.as_str()).collect()
}

pub fn is_secret_name(name: &str) -> bool {
    let words = words(name);
    !telling(&words).is_empty() && !is_about_one(&words)
}

/// Whether `value` is a secret as a whole. A flag's name has its dashes.
pub(crate) fn judge(name: &str, value: &str) -> Option<Found> {
    let scheme = value.split_once(' ').filter(|(scheme, _)| is_listed("scheme", scheme));
    let start = scheme.map_or(0, |(scheme, _)| scheme.len() + 1);
    let (words, rest) = (words(name), &value[start..]);
    let found = |start: usize, is_sure| Some(Found::new(name, start..value.len(), is_sure));
    if looks::is_key(rest) || (rest.contains("-----BEGIN") && rest.contains("PRIVATE KEY") && rest.starts_with('-')) {
        return found(start, true);
    }
    if matches!(name, "-u" | "--user") {
        let password = value.split_once(':').filter(|(_, password)| password.contains(char::is_alphabetic));
        return found(password?.0.len() + 1, true);
    }
    if words.last().is_some_and(|last| is_listed("login", last))
        && let Some((user, _)) = value.split_once(':').filter(|(_, password)| looks::is_password(password))
    {
        return found(user.len() + 1, true);
    }
    if looks::is_setting(rest) {
        return None;
    }
    // The name of something beside a secret, over a value that looks like one.
    let is_hinted = words.iter().any(|word| is_telling(word) || is_listed("doubtful", word));
    let is_suspect = is_hinted && (scheme.is_some() || (looks::is_password(rest) && looks::is_scrambled(rest)));
    if is_about_one(&words) {
        return found(start, false).filter(|_| is_suspect);
    }
    let (telling, is_word) = (telling(&words), rest.chars().all(|c| c.is_ascii_lowercase()));
    if !telling.is_empty() {
        let is_vague = telling.iter().all(|word| is_listed("vague", word))
            && !words.iter().any(|word| is_listed("explicit", word));
        return found(start, !(is_vague && is_word));
    }
    let has_parts = rest.contains(['=', '@', ':']);
    match name {
        // A data source's name that has parts is judged by them.
        _ if words.last().is_some_and(|last| last == "dsn") && !has_parts => found(0, !is_word),
        "-p" | "-P" if !looks::is_port_or_package(rest) => found(0, looks::is_password(rest)),
        _ if name.len() == 2 && name.starts_with('-') && looks::is_password(rest) && !has_parts => found(0, false),
        _ if is_suspect || (looks::is_random(rest) && !looks::is_uuid(rest)) => found(start, false),
        _ => None,
    }
}

/// MySQL's `-pPASSWORD`.
pub(crate) fn attached_password(argument: &str) -> Option<Found> {
    let password = argument.strip_prefix("-p")?;
    looks::is_password(password).then(|| Found::new("p", 2..argument.len(), false))
}
