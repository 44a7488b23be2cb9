//! Tells which values of an entry are secrets, and takes them out of it.

use readback_types::ServerConfig;
use serde_json::Value;

const SECRET_ENDINGS: [&str; 10] = [
    "token",
    "secret",
    "password",
    "passwd",
    "passphrase",
    "apikey",
    "credential",
    "credentials",
    "cookie",
    "authorization",
];
const SECRET_WORDS: [&str; 8] = ["key", "keys", "pat", "pass", "pwd", "auth", "bearer", "webhook"];
/// `TOKEN_FILE` and `AUTH_MODE` say something about a secret, and are not one.
const HARMLESS_LAST_WORDS: [&str; 12] =
    ["file", "path", "dir", "mode", "type", "method", "limit", "enabled", "name", "user", "username", "endpoint"];
const KEY_PREFIXES: [&str; 14] = [
    "sk-",
    "sk_",
    "rk_",
    "ghp_",
    "gho_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "ntn_",
    "lin_api_",
    "hf_",
    "AIza",
    "eyJ",
];

fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let words: Vec<_> = name.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    let is_telling =
        |word: &&str| SECRET_WORDS.contains(word) || SECRET_ENDINGS.iter().any(|ending| word.ends_with(ending));
    words.iter().any(is_telling) && !words.last().is_some_and(|last| HARMLESS_LAST_WORDS.contains(last))
}

fn looks_like_key(value: &str) -> bool {
    let is_one_word = value.len() >= 20 && value.chars().all(|c| c.is_ascii_alphanumeric() || "-_.=".contains(c));
    is_one_word
        && value.contains(|c: char| c.is_ascii_digit())
        && KEY_PREFIXES.iter().any(|prefix| value.starts_with(prefix))
}

/// The password in `scheme://user:password@host`.
fn password_in(address: &str) -> Option<&str> {
    let authority = address.split_once("://")?.1.split('/').next()?;
    Some(authority.rsplit_once('@')?.0.split_once(':')?.1).filter(|password| !password.is_empty())
}

pub(crate) fn is_secret(name: &str, value: &str) -> bool {
    let is_setting = matches!(value, "" | "true" | "false" | "0" | "1")
        || (value.starts_with(['/', '~']) && (value.contains('.') || std::path::Path::new(value).exists()));
    let carries_one = looks_like_key(value) || value.contains("Bearer ") || password_in(value).is_some();
    carries_one || (is_secret_name(name) && !is_setting)
}

/// Each `${...}` in `text`.
pub(crate) fn references(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices("${").filter_map(|(at, _)| Some(&text[at..=at + text[at..].find('}')?]))
}

pub(crate) fn is_secret_reference(reference: &str) -> bool {
    reference.starts_with("${secret:") || is_secret_name(reference.trim_end_matches('}'))
}

/// The names of the stored secrets that an entry refers to.
pub fn stored_names(config: &ServerConfig) -> Vec<String> {
    let json = serde_json::json!(config).to_string();
    references(&json)
        .filter_map(|reference| Some(reference.strip_prefix("${secret:")?.strip_suffix('}')?.into()))
        .collect()
}

/// The variables that an entry refers to and that hold a secret.
pub fn variables(config: &ServerConfig) -> Vec<String> {
    let json = serde_json::json!(config).to_string();
    let names = references(&json).filter_map(|reference| {
        let inside = reference.strip_prefix("${")?.strip_suffix('}')?;
        inside.strip_prefix("env:").unwrap_or(inside).split(":-").next()
    });
    names.filter(|name| std::env::var(name).is_ok_and(|value| is_secret(name, &value))).map(String::from).collect()
}

/// A secret that is written in clear.
pub struct Found<'a> {
    /// The variable, header, flag or parameter that holds it.
    pub label: &'a str,
    pub value: &'a str,
}

/// Puts what `replace` gives in the place of each secret that is written in clear.
pub fn take_out(config: &mut ServerConfig, mut replace: impl FnMut(Found<'_>) -> String) {
    let mut taker = Taker(&mut replace);
    for (name, value) in config.env.iter_mut().chain(&mut config.headers) {
        *value = taker.value(name, value);
    }
    let mut flag = String::new();
    for argument in &mut config.args {
        let label = std::mem::take(&mut flag);
        let pair = argument.find(['=', ':']).map(|at| argument.split_at(at + 1));
        let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_=:".contains(c));
        *argument =
            match pair.filter(|(name, value)| is_name(name) && !value.starts_with("//") && !is_secret_name(&label)) {
                Some((name, value)) => {
                    let (space, value) = value.split_at(value.len() - value.trim_start().len());
                    format!("{name}{space}{}", taker.value(name.trim_matches(['-', '=', ':']), value))
                }
                None if argument.starts_with('-') => {
                    flag = argument.trim_start_matches('-').into();
                    // A switch such as `--no-auth` takes no value.
                    flag.retain(|_| !argument.starts_with("--no-"));
                    continue;
                }
                None => taker.value(&label, argument),
            };
    }
    if let Some(url) = &mut config.url {
        *url = taker.address(url);
    }
    if let Some(Value::String(secret)) = config.oauth.as_mut().and_then(|oauth| oauth.get_mut("clientSecret")) {
        *secret = taker.value("clientSecret", secret);
    }
}

struct Taker<'a>(&'a mut dyn FnMut(Found<'_>) -> String);

impl Taker<'_> {
    fn value(&mut self, label: &str, value: &str) -> String {
        let is_command = value.starts_with('!') && value.contains(' ');
        if value.contains("://") && !value.contains(' ') && !is_secret_name(label) {
            self.address(value)
        } else if value.contains("${") || is_command || !(value.starts_with('!') || is_secret(label, value)) {
            value.into()
        } else {
            let (scheme, value) = value.split_at(if value.starts_with("Bearer ") { "Bearer ".len() } else { 0 });
            format!("{scheme}{}", self.0(Found { label: if label.is_empty() { "key" } else { label }, value }))
        }
    }

    fn address(&mut self, address: &str) -> String {
        let (base, query) = address.split_once('?').map_or((address, None), |(base, query)| (base, Some(query)));
        let mut kept = match password_in(base).filter(|password| !password.contains("${")) {
            Some(value) => {
                let stand_in = self.0(Found { label: "password", value });
                base.replacen(&format!(":{value}@"), &format!(":{stand_in}@"), 1)
            }
            None => base.into(),
        };
        for (position, parameter) in query.iter().flat_map(|query| query.split('&')).enumerate() {
            kept.push(if position == 0 { '?' } else { '&' });
            kept += &match parameter.split_once('=') {
                Some((name, value)) => format!("{name}={}", self.value(name, value)),
                None => parameter.into(),
            };
        }
        kept
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn secrets_are_taken_from_every_place_and_settings_are_left() {
        let entry = |secret: &str, key: &str| {
            json!({
                "args": ["--api-key", secret, format!("--token={secret}"), "-e", format!("DB_PASSWORD={secret}"), "--no-auth",
                    "folder", "--header", format!("Authorization: Bearer {secret}"), format!("postgres://me:{secret}@db/x"), key],
                "env": { "GITHUB_PAT": secret, "TOKEN_FILE": "a.txt", "KEYBOARD": "us", "MAX_TOKENS": "500", "API_KEY": "${MINE}" },
                "url": format!("https://example.com/mcp?team=a&apiKey={secret}"),
                "headers": { "X-Api-Key": secret, "Accept-Language": "de", "Authorization": "!gh auth token" },
                "oauth": { "clientId": "me", "clientSecret": secret },
            })
        };
        let mut config = serde_json::from_value(entry("hunter2", "ghp_0123456789abcdefghij")).unwrap();
        take_out(&mut config, |found| format!("<{}>", found.value.len()));
        assert_eq!(json!(config), entry("<7>", "<24>"));
    }
}
