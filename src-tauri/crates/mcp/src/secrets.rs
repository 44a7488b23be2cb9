//! Tells which values of an entry are secrets, and takes them out of it.

use std::sync::LazyLock;

use readback_types::ServerConfig;
use regex::{Captures, Regex};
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
const HARMLESS_LAST_WORDS: &str =
    "file path dir mode type method limit enabled name user username email endpoint domain host port region scope";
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
    words.iter().any(is_telling)
        && !words.last().is_some_and(|last| HARMLESS_LAST_WORDS.split(' ').any(|word| word == *last))
}

fn looks_like_key(value: &str) -> bool {
    let is_one_word = value.len() >= 20 && value.chars().all(|c| c.is_ascii_alphanumeric() || "-_.=".contains(c));
    is_one_word
        && value.contains(|c: char| c.is_ascii_digit())
        && KEY_PREFIXES.iter().any(|prefix| value.starts_with(prefix))
}

/// Hosted servers often carry the key in their address's path: a long run of letters and digits, in no order.
fn is_key_in_path(segment: &str) -> bool {
    let turns = segment.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_alphabetic());
    let is_one_word = segment.len() >= 24 && segment.chars().all(|c| c.is_ascii_alphanumeric() || "-_=".contains(c));
    looks_like_key(segment) || (is_one_word && turns.count() >= 3)
}

/// The password in `scheme://user:password@host`, or the key in `scheme://KEY@host`.
fn password_in(address: &str) -> Option<&str> {
    let credentials = address.split_once("://")?.1.split('/').next()?.rsplit_once('@')?.0;
    let password = credentials.split_once(':').map(|(_, password)| password).filter(|password| !password.is_empty());
    password.or(Some(credentials).filter(|user| looks_like_key(user)))
}

fn is_secret(name: &str, value: &str) -> bool {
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

/// The name that a server's OAuth tokens are stored under.
pub fn sign_in_name(server: &str) -> String {
    format!("sign-in/{server}")
}

/// The names of the stored secrets that an entry refers to.
pub fn stored_names(config: &ServerConfig) -> Vec<String> {
    let json = serde_json::json!(config).to_string();
    references(&json)
        .filter_map(|reference| Some(reference.strip_prefix("${secret:")?.strip_suffix('}')?.into()))
        .collect()
}

/// The variables that an entry refers to and that hold a secret, by their own name or by the place that they fill.
pub fn variables(config: &ServerConfig) -> Vec<String> {
    let json = serde_json::json!(config).to_string();
    let secret_variable = |reference: &str| {
        let inside = reference.strip_prefix("${")?.strip_suffix('}')?;
        let name = inside.strip_prefix("env:").unwrap_or(inside).split(":-").next()?;
        let value = std::env::var(name).ok()?;
        let fills_secret = || {
            let quoted = Value::from(value.as_str()).to_string();
            let filled = serde_json::from_str(&json.replace(reference, &quoted[1..quoted.len() - 1]));
            filled.is_ok_and(|filled| in_clear(&filled).iter().any(|(_, secret)| *secret == value))
        };
        (is_secret(name, &value) || fills_secret()).then(|| name.to_owned())
    };
    references(&json).filter_map(secret_variable).collect()
}

/// The label and value of each secret that is written in clear.
pub fn in_clear(config: &ServerConfig) -> Vec<(String, String)> {
    let mut secrets = Vec::new();
    take_out(&mut config.clone(), |found| {
        secrets.push((found.label.into(), found.value.into()));
        String::new()
    });
    secrets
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

/// A pattern whose groups are all that leads up to a value, its name, and the value.
fn pairs(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is fixed and valid")
}

struct Taker<'a>(&'a mut dyn FnMut(Found<'_>) -> String);

impl Taker<'_> {
    fn value(&mut self, label: &str, value: &str) -> String {
        static JSON_MEMBER: LazyLock<Regex> = LazyLock::new(|| pairs(r#"("([\w-]+)"\s*:\s*")((?:[^"\\]|\\.)*)"#));
        static CONNECTION_PASSWORD: LazyLock<Regex> = LazyLock::new(|| pairs(r"(?i)(;\s*(password|pwd)=)([^;]+)"));

        let is_command = value.starts_with('!') && value.contains(' ');
        let holder = if value.starts_with('{') { &JSON_MEMBER } else { &CONNECTION_PASSWORD };
        if !is_command && !is_secret_name(label) && holder.is_match(value) {
            holder
                .replace_all(value, |pair: &Captures| format!("{}{}", &pair[1], self.value(&pair[2], &pair[3])))
                .into()
        } else if value.contains("://") && !value.contains(' ') && !is_secret_name(label) {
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
                base.replacen(&format!("{value}@"), &format!("{stand_in}@"), 1)
            }
            None => base.into(),
        };
        // Other addresses have hashes in their paths.
        let is_server =
            base.starts_with("http") && (base.contains("mcp") || base.ends_with("/sse")) && !base.contains("git");
        for value in base.split('/').skip(3).filter(|part| is_server && is_key_in_path(part)) {
            kept = kept.replacen(value, &self.0(Found { label: "key", value }), 1);
        }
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
                    "folder", "--header", format!("Authorization: Bearer {secret}"), format!("postgres://me:{secret}@db/x"), key,
                    "--config", json!({ "site": "https://a.example", "apiKey": secret }).to_string(),
                    format!("https://{key}@code.example/a"), format!("https://mcp.example/s/{key}/mcp"),
                    "https://example.com/mcp/reports-of-2026-and-2027", "echo 'no token: set one' >&2"],
                "env": { "GITHUB_PAT": secret, "TOKEN_FILE": "a.txt", "KEYBOARD": "us", "MAX_TOKENS": "500", "API_KEY": "${MINE}",
                    "DATABASE": format!("Server=db;User Id=me;Password={secret};"), "AUTH_DOMAIN": "a.example" },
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
