//! The values of an entry that could be sealed, and which of them are secrets.

use std::collections::HashSet;
use std::ops::Range;

use readback_secrets::{Found, in_arguments, in_value};
use readback_types::ServerConfig;
use serde_json::Value;

pub const MASK: &str = "***";
/// With this much text around its secrets, a value may hold another that the rule has missed.
const ROOM_FOR_MORE: usize = 24;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Secret,
    MaybeSecret,
    Plain,
    /// A reference to the stored secret of this name.
    Sealed(String),
}

/// A variable's, header's or argument's value, or a secret inside one.
#[derive(Clone, Debug)]
pub struct EntryValue {
    /// No other value of the entry has it.
    pub label: String,
    pub text: String,
    pub kind: Kind,
    slot: usize,
    range: Range<usize>,
}

impl EntryValue {
    pub fn is_in_clear(&self) -> bool {
        matches!(self.kind, Kind::Secret | Kind::MaybeSecret)
    }
}

/// Each text of an entry in which `${…}` expands, but for its folder.
fn slots(config: &mut ServerConfig) -> Vec<&mut String> {
    let client_secret = match config.oauth.as_mut().and_then(|oauth| oauth.get_mut("clientSecret")) {
        Some(Value::String(secret)) => Some(secret),
        _ => None,
    };
    let named = config.env.values_mut().chain(config.headers.values_mut());
    named.chain(&mut config.args).chain(&mut config.command).chain(&mut config.url).chain(client_secret).collect()
}

type Finding = (Vec<Found>, Option<(String, usize)>);

/// For each of [`slots`]: its secrets, and the name and start of its value as a whole, if that can be sealed.
fn findings(config: &ServerConfig) -> Vec<Finding> {
    let named = |name: &str, value: &str| (in_value(name, value), Some((name.to_owned(), 0)));
    let variables = config.env.iter().chain(&config.headers).map(|(name, value)| match value.starts_with('!') {
        true if value.contains(' ') => (Vec::new(), None),
        // A password, which only the secret store keeps from being run.
        true => (vec![Found { label: name.clone(), range: 0..value.len(), is_sure: true }], None),
        false => named(name, value),
    });
    let whole = |at: usize, argument: &str| {
        let flag = at.checked_sub(1).map(|before| &config.args[before]).filter(|flag| !flag.contains('='));
        match (argument.strip_prefix('-'), flag.and_then(|flag| flag.strip_prefix("--"))) {
            (Some(own), _) => {
                own.split_once('=').map(|(name, _)| (name.trim_start_matches('-').into(), name.len() + 2))
            }
            (None, Some(flag)) if !flag.is_empty() => Some((flag.into(), 0)),
            (None, _) => Some((format!("argument-{}", at + 1), 0)),
        }
    };
    let found = in_arguments(config.command.as_deref().unwrap_or_default(), &config.args);
    let arguments = found.into_iter().zip(config.args.iter().enumerate().map(|(at, argument)| whole(at, argument)));
    let command =
        config.command.iter().map(|line| (in_value("", line), line.contains(' ').then(|| ("command".into(), 0))));
    let client_secret = config.oauth.as_ref().and_then(|oauth| oauth["clientSecret"].as_str());
    let others = config.url.iter().map(|url| (in_value("", url), Some(("address".into(), 0))));
    variables
        .chain(arguments)
        .chain(command)
        .chain(others)
        .chain(client_secret.map(|it| named("clientSecret", it)))
        .collect()
}

/// In the entry's order. Those that its `notSecret` names are plain.
pub fn values(config: &ServerConfig) -> Vec<EntryValue> {
    let (mut values, mut labels) = (Vec::new(), HashSet::new());
    for (slot, (text, (found, whole))) in slots(&mut config.clone()).into_iter().zip(findings(config)).enumerate() {
        let references = Vec::from_iter(readback_secrets::references(text));
        let sealed = references.iter().filter_map(|range| {
            let name = stored_name(&text[range.clone()])?;
            Some((name.rsplit('/').next()?.to_owned(), range.clone(), Kind::Sealed(name.into())))
        });
        let covered: usize = found.iter().map(|found| found.range.len()).sum();
        let is_offered = |(_, start): &(String, usize)| {
            references.is_empty() && text.len() - start > if covered == 0 { 0 } else { covered + ROOM_FOR_MORE }
        };
        let whole = whole.filter(is_offered).map(|(name, start)| (name, start..text.len(), Kind::Plain));
        let in_clear = found.into_iter().map(|Found { label, range, is_sure }| {
            // `$${` would be no reference.
            let start = text[..range.start].trim_end_matches('$').len();
            (label, start..range.end, if is_sure { Kind::Secret } else { Kind::MaybeSecret })
        });
        let mut parts = Vec::from_iter(sealed.chain(in_clear));
        parts.sort_by_key(|(_, range, _)| range.start);
        for (name, range, kind) in parts.into_iter().chain(whole) {
            let numbered = (2..).map(|number| format!("{name}-{number}"));
            let label = std::iter::once(name.clone()).chain(numbered).find(|label| labels.insert(label.clone()));
            let label = label.unwrap_or_default();
            let is_cleared = config.not_secret.contains(&label) && !matches!(kind, Kind::Sealed(_));
            let kind = if is_cleared { Kind::Plain } else { kind };
            values.push(EntryValue { label, text: text[range.clone()].into(), kind, slot, range });
        }
    }
    values
}

/// The entry with what `replace` gives in the place of each value. A value that is replaced takes its parts with it,
/// and `replace` is not asked about those.
pub fn replaced(config: &ServerConfig, mut replace: impl FnMut(&EntryValue) -> Option<String>) -> ServerConfig {
    let mut values = values(config);
    values.sort_by_key(|value| (value.slot, value.range.start, usize::MAX - value.range.end));
    let mut swaps: Vec<(EntryValue, String)> = Vec::new();
    for value in values {
        if !swaps.last().is_some_and(|(outer, _)| outer.slot == value.slot && value.range.start < outer.range.end) {
            swaps.extend(replace(&value).map(|text| (value, text)));
        }
    }
    let mut config = config.clone();
    let mut slots = slots(&mut config);
    swaps.into_iter().rev().for_each(|(value, text)| slots[value.slot].replace_range(value.range, &text));
    config
}

/// Each `${...}` in `text`.
pub(crate) fn references(text: &str) -> impl Iterator<Item = &str> {
    readback_secrets::references(text).map(|range| &text[range])
}

pub(crate) fn stored_name(reference: &str) -> Option<&str> {
    reference.strip_prefix("${secret:")?.strip_suffix('}')
}

pub(crate) fn variable_name(reference: &str) -> Option<&str> {
    let inside = reference.strip_prefix("${")?.strip_suffix('}')?;
    inside.strip_prefix("env:").unwrap_or(inside).split(":-").next()
}

/// The name that a server's OAuth tokens are stored under.
pub fn sign_in_name(server: &str) -> String {
    format!("sign-in/{server}")
}

/// The names of the stored secrets that an entry refers to.
pub fn stored_names(entry: &impl serde::Serialize) -> Vec<String> {
    references(&serde_json::json!(entry).to_string()).filter_map(stored_name).map(String::from).collect()
}

/// The variables that an entry refers to and that hold a secret, by their own name or by the place that they fill.
pub fn variables(config: &ServerConfig) -> Vec<String> {
    let json = serde_json::json!(config).to_string();
    let secret_variable = |reference: &str| {
        let name = variable_name(reference)?;
        let value = std::env::var(name).ok()?;
        let fills_secret = || {
            let quoted = Value::from(value.as_str()).to_string();
            let filled = serde_json::from_str(&json.replace(reference, &quoted[1..quoted.len() - 1]));
            filled.is_ok_and(|filled| values(&filled).iter().any(|found| found.is_in_clear() && found.text == value))
        };
        (!in_value(name, &value).is_empty() || fills_secret()).then(|| name.to_owned())
    };
    references(&json).filter_map(secret_variable).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn secrets_are_taken_from_every_part_of_an_entry() {
        let entry = |secret: &str| {
            json!({
                "command": format!("/bin/shop --api-key {secret}"),
                "args": ["--token", secret, "--token", secret, "--seed-key", "a1", "folder"],
                "env": { "GITHUB_PAT": secret, "TOKEN_FILE": "a.txt", "MAX_TOKENS": "500", "API_KEY": "${MINE}" },
                "url": format!("https://example.com/mcp?team=a&apiKey={secret}"),
                "headers": { "X-Api-Key": secret, "Accept-Language": "de", "Authorization": "!gh auth token" },
                "oauth": { "clientId": "me", "clientSecret": secret },
                "notSecret": ["seed-key"],
            })
        };
        let (config, mut labels) = (serde_json::from_value(entry("hunter2")).unwrap(), Vec::new());
        let masked = replaced(&config, |value| {
            labels.extend(value.is_in_clear().then(|| value.label.clone()));
            value.is_in_clear().then(|| MASK.into())
        });
        assert_eq!(json!(masked), entry(MASK));
        assert_eq!(labels, ["GITHUB_PAT", "X-Api-Key", "token", "token-2", "api-key", "apiKey", "clientSecret"]);
    }
}
