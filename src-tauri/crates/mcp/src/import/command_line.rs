//! A command line from a README: the server's own, or another client's command to add it.

use std::path::Path;
use std::sync::LazyLock;

use readback_types::{Error, Result, ServerConfig};
use regex::Regex;
use serde_json::{Value, json};
use url::Url;

use super::oauth::claude_code_redirect;
use crate::entry::is_loopback;

/// Splits a line as a shell would, but leaves the backslashes of a Windows path alone.
pub fn split_command(line: &str) -> Result<Vec<String>> {
    let line = line.replace("\r\n", "\n").replace("\\\n", " ");
    let line = if line.contains(":\\") && !line.contains('\'') { line.replace('\\', "\\\\") } else { line };
    shlex::split(&line).ok_or_else(|| Error::invalid("The command has a quote that is never closed."))
}

/// `word` as a whole address, if it is one. People leave the scheme out, as in `localhost:3000/mcp`.
fn address(word: &str) -> Option<String> {
    if word.starts_with("https://") || word.starts_with("http://") {
        return Some(word.into());
    }
    static HOST_FIRST: LazyLock<Regex> = LazyLock::new(|| {
        // A host with a port, a domain with a path, or a domain of three parts. `server.py` is a program.
        let pattern =
            r"^(?:(?:[\w.-]+|\[[\da-f:]+\]):\d+(?:/.*)?|localhost/.*|(?:[\w-]+\.)+\w+/.*|(?:[\w-]+\.){2,}[a-z]+)$";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let is_host = HOST_FIRST.is_match(word) && !Path::new(word).exists() && which::which(word).is_err();
    let plain = Url::parse(&format!("http://{word}")).ok().filter(|_| is_host)?;
    Some(format!("{}://{word}", if is_loopback(&plain) { "http" } else { "https" }))
}

/// Gives an entry's address the scheme that was left out.
pub fn complete_address(config: &mut ServerConfig) {
    config.url = config.url.take().map(|url| address(url.trim()).unwrap_or(url));
}

pub(super) fn assignment(word: &str) -> Option<(&str, &str)> {
    word.split_once('=')
        .filter(|(name, _)| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
}

/// The server's name, if the line gives one, and its entry.
pub(super) fn parse(text: &str) -> Result<(Option<String>, Value)> {
    static BARE_VARIABLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$([A-Z_][A-Z0-9_]+)\b").expect("the pattern is valid"));

    let joined = text.replace("\r\n", "\n").replace("\\\n", " ");
    let lines: Vec<_> =
        joined.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let line = lines.join("\n");
    let line = line.strip_prefix("$ ").or(line.strip_prefix("> ")).unwrap_or(&line);
    let words = split_command(&BARE_VARIABLE.replace_all(line, "$${$1}"))?;
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let inline = |json: &str| {
        serde_json::from_str(json)
            .map_err(|cause| Error::invalid(format!("The JSON in this command is not valid: {cause}.")))
    };
    match words.as_slice() {
        [_, "--add-mcp", json] => Ok((None, inline(json)?)),
        [_, "mcp", "add-json", rest @ ..] => {
            let at = rest.iter().position(|word| word.starts_with('{')).filter(|at| *at > 0);
            let at = at.ok_or_else(|| Error::invalid("add-json takes a name and a JSON object."))?;
            Ok((Some(rest[at - 1].into()), inline(rest[at])?))
        }
        _ if lines.len() > 1 || words.iter().any(|word| matches!(*word, "&&" | "||" | "|" | ";")) => {
            Err(Error::invalid("This is more than one command. Paste only the one that starts the server."))
        }
        [] => Err(Error::invalid("Paste a JSON block, a command line or an address.")),
        [_, "mcp", "add", rest @ ..] => Ok(added(rest)),
        words => Ok((None, target(json!({}), words))),
    }
}

fn target(mut entry: Value, mut words: &[&str]) -> Value {
    while let [first, rest @ ..] = words {
        match assignment(first) {
            Some((name, value)) => entry["env"][name] = value.into(),
            None if *first == "env" => {}
            None => break,
        }
        words = rest;
    }
    match words {
        [word] if address(word).is_some() => entry["url"] = json!(word),
        [] => {}
        command => entry["command"] = json!(command),
    }
    entry
}

/// What follows `mcp add` for Claude Code, Codex, Pi and Readback.
fn added(words: &[&str]) -> (Option<String>, Value) {
    let (mut name, mut entry, mut rest) = (None, json!({}), Vec::new());
    let mut words = words.iter().copied().peekable();
    while let Some(word) = words.next() {
        let (flag, attached) = word
            .split_once('=')
            .filter(|_| word.starts_with("--"))
            .map_or((word, None), |(flag, value)| (flag, Some(value)));
        let mut value = || attached.or_else(|| words.next()).unwrap_or_default();
        match flag {
            "--" => break,
            "-l" | "--local" => {}
            "-s" | "--scope" => drop(value()),
            "-t" | "--transport" => entry["type"] = value().into(),
            "--url" => entry["url"] = value().into(),
            "--cwd" => entry["cwd"] = value().into(),
            "--bearer-token-env-var" => entry["bearer_token_env_var"] = value().into(),
            "--client-id" | "--oauth-client-id" => entry["oauth"]["clientId"] = value().into(),
            "--callback-port" => entry["oauth"]["callbackUrl"] = claude_code_redirect(value()).into(),
            "--oauth-callback-port" => entry["oauth"]["callbackPort"] = json!(value().parse::<u16>().ok()),
            "-H" | "--header" => {
                let (header, text) = value().split_once([':', '=']).unwrap_or_default();
                entry["headers"][header.trim()] = text.trim().into();
            }
            "-e" | "--env" => {
                let mut next = Some(value());
                while let Some((variable, text)) = next.and_then(assignment) {
                    entry["env"][variable] = text.into();
                    next = words.next_if(|word| assignment(word).is_some());
                }
            }
            // Reported as left out.
            _ if word.starts_with('-') => entry[flag] = true.into(),
            _ if name.is_none() => name = Some(word.into()),
            _ if address(word).is_some() => entry["url"] = word.into(),
            _ => {
                rest.push(word);
                break;
            }
        }
    }
    rest.extend(words.skip_while(|word| *word == "--"));
    (name, target(entry, &rest))
}
