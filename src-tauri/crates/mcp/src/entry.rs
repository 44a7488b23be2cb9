//! What makes an entry of `mcp.json` usable.

use std::path::Path;
use std::time::Duration;

use readback_types::{Error, ErrorCode, Result, ServerConfig};
use serde_json::json;
use url::{Host, Url};

use crate::secrets;

pub(crate) const STATELESS_REVISION: &str = "2026-07-28";
pub(crate) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
const LONGEST_TIMEOUT_SECONDS: f64 = 86_400.0 * 365.0;
const LONGEST_NAME: usize = 64;

pub(crate) const LEGACY_SSE_ADVICE: &str = "uses the legacy SSE transport, which Readback does not speak. Try its \
    streamable HTTP address, often the same one with /mcp in place of /sse, or bridge it with the command \
    `npx -y mcp-remote ADDRESS`.";

pub(crate) fn settings_error(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::Settings, message)
}

/// The rule for new names. One that is already in `mcp.json` is taken as it is.
pub fn check_name(name: &str) -> Result<()> {
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    if is_plain && (1..=LONGEST_NAME).contains(&name.len()) {
        return Ok(());
    }
    Err(Error::invalid(format!("A server's name is 1 to {LONGEST_NAME} letters, digits, _ and -. Choose another.")))
}

/// Everything that can be told without expanding a value or starting anything.
pub fn check(config: &ServerConfig) -> Result<()> {
    let command = config.command.as_deref().filter(|command| !command.trim().is_empty());
    let problem = match (command, &config.url, config.transport.as_deref()) {
        (None, None, _) => "needs a \"command\" to start or a \"url\" to call.".into(),
        (Some(_), Some(_), _) => "has both a \"command\" and a \"url\". Keep one.".into(),
        (None, _, Some("sse")) => format!("{LEGACY_SSE_ADVICE} Then remove \"type\": \"sse\"."),
        (Some(_), _, Some(kind)) if kind != "stdio" => {
            format!("has a \"command\", so its \"type\" cannot be {kind:?}.")
        }
        (None, _, Some(kind)) if !kind.to_lowercase().ends_with("http") => {
            format!("has a \"url\", so its \"type\" must be \"http\", not {kind:?}.")
        }
        _ if config.timeout.is_some_and(|seconds| seconds <= 0.0) => "needs a \"timeout\" above 0 seconds.".into(),
        _ if !matches!(config.protocol.as_deref(), None | Some("auto" | STATELESS_REVISION)) => {
            format!("has an unknown \"protocol\". Use \"auto\" or \"{STATELESS_REVISION}\".")
        }
        (_, Some(url), _) if !url.contains("${") => return parse_url(url).map(drop),
        _ => return Ok(()),
    };
    Err(settings_error(format!("This server {problem}")))
}

/// The error leaves the address out, as it may hold a key.
pub(crate) fn parse_url(text: &str) -> Result<Url> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| settings_error("The server's \"url\" is not a web address. Write it as https://example.com/mcp."))
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

pub(crate) fn timeout(config: &ServerConfig) -> Duration {
    let seconds = config.timeout.map(|seconds| seconds.min(LONGEST_TIMEOUT_SECONDS));
    seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).unwrap_or(DEFAULT_TIMEOUT)
}

/// Makes `folder` the one that a command runs in, if the entry names something by its path from there.
/// That path would otherwise mean another file whenever Readback is started elsewhere.
pub fn anchor(config: &mut ServerConfig, folder: &Path) {
    let is_there = |word: &str| !word.is_empty() && Path::new(word).is_relative() && folder.join(word).exists();
    let program = config.command.iter().filter(|command| command.contains(['/', '\\']));
    let mut paths = program.chain(&config.args).filter_map(|word| word.rsplit('=').next());
    let cwd = match &config.cwd {
        Some(cwd) if is_there(cwd) => folder.join(cwd).components().collect(),
        None if paths.any(is_there) => folder.to_owned(),
        _ => return,
    };
    config.cwd = Some(cwd.display().to_string());
}

/// Changes when the entry would reach another server, or reach it in another way.
pub fn fingerprint(config: &ServerConfig) -> String {
    let ServerConfig { command, args, env, cwd, url, headers, oauth, transport, protocol, .. } = config;
    let reach = json!([command, args, env, cwd, url, headers, oauth, transport, protocol]);
    blake3::hash(reach.to_string().as_bytes()).to_hex().to_string()
}

/// The command line or address, as it would be typed. Secrets written in clear are masked.
pub fn describe(config: &ServerConfig) -> String {
    let config = secrets::replaced(config, |value| value.is_in_clear().then(|| secrets::MASK.into()));
    let is_plain =
        |word: &str| !word.is_empty() && !word.contains(|c: char| c.is_whitespace() || "'\"\\|&;<>()`".contains(c));
    // One pair of quotes where that will do, so that a shell line stays readable.
    let quote = |word: &String| match word {
        word if is_plain(word) => word.clone(),
        word if word.contains('\'') && !word.contains(['"', '$', '`', '\\', '!']) => format!("\"{word}\""),
        word => format!("'{}'", word.replace('\'', r"'\''")),
    };
    let variables = config.env.iter().map(|(name, value)| format!("{name}={}", quote(value)));
    let folder = config.cwd.iter().filter(|cwd| !cwd.is_empty()).map(|cwd| format!("cd {} &&", quote(cwd)));
    let words = folder.chain(variables).chain(config.command.iter().chain(&config.args).map(quote));
    config.url.clone().unwrap_or_else(|| words.collect::<Vec<_>>().join(" "))
}
