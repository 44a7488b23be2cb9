//! How Readback knows itself among the servers that it is given, so that it never calls itself.

use std::path::Path;
use std::sync::LazyLock;

use readback_types::{Result, ServerConfig};
use regex::Regex;
use serde_json::{Value, json};

use crate::entry::settings_error;

/// Tells homes apart, and gives no path away.
fn mark(cache_dir: &Path) -> String {
    let home = cache_dir.parent().unwrap_or(cache_dir);
    let home = home.canonicalize().unwrap_or_else(|_| home.into());
    blake3::hash(home.as_os_str().as_encoded_bytes()).to_hex()[..16].into()
}

pub(super) fn about(cache_dir: &Path, instructions: String) -> rmcp::model::ServerConfig {
    let about = json!({
        "protocolVersion": "2025-11-25",
        "capabilities": { "tools": {}, "experimental": { "readback": { "home": mark(cache_dir) } } },
        "serverInfo": { "name": "readback", "title": "Readback", "version": env!("CARGO_PKG_VERSION") },
        "instructions": instructions,
    });
    serde_json::from_value(about).expect("the server's description is fixed and valid")
}

/// `about` is a server's answer to the handshake, which is the same however its command is spelled or wrapped.
pub(crate) fn refuse_itself(name: &str, about: &Value, cache_dir: &Path) -> Result<()> {
    match about["capabilities"]["experimental"]["readback"]["home"].as_str() {
        Some(home) if home == mark(cache_dir) => Err(settings_error(format!(
            "The server \"{name}\" is this Readback itself. Remove it: `readback mcp serve` is for other agents."
        ))),
        _ => Ok(()),
    }
}

/// Whether an entry says `readback mcp serve`, so that an import can leave it out without starting it.
pub fn is_our_command(config: &ServerConfig) -> bool {
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i)\breadback(\.exe)?["']?\s(.*\s)?mcp\s(.*\s)?serve\b"#).expect("the pattern is valid")
    });
    COMMAND.is_match(&Vec::from_iter(config.command.iter().chain(&config.args).map(String::as_str)).join(" "))
}
