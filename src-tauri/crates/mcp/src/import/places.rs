//! Where other clients keep their servers.

use std::path::PathBuf;

use etcetera::BaseStrategy;
use etcetera::base_strategy::choose_native_strategy;
use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "ImportPlace")]
pub struct Place {
    pub client: &'static str,
    pub path: PathBuf,
}

/// The settings files that exist, the user's own and those of the current folder's project.
pub fn usual_places() -> Vec<Place> {
    let Ok(folders) = choose_native_strategy() else { return Vec::new() };
    let (home, here) = (folders.home_dir(), std::env::current_dir().unwrap_or_default());
    let apps = if cfg!(target_os = "macos") { folders.data_dir() } else { folders.config_dir() };
    let moved =
        |variable: &str, usual: &str| std::env::var_os(variable).map_or_else(|| home.join(usual), PathBuf::from);
    let candidates = [
        ("Claude Desktop", apps.join("Claude/claude_desktop_config.json")),
        ("Claude Code", moved("CLAUDE_CONFIG_DIR", "").join(".claude.json")),
        ("Claude Code", here.join(".mcp.json")),
        ("Cursor", home.join(".cursor/mcp.json")),
        ("Cursor", here.join(".cursor/mcp.json")),
        ("VS Code", apps.join("Code/User/mcp.json")),
        ("VS Code", apps.join("Code/User/settings.json")),
        ("VS Code", apps.join("Code - Insiders/User/mcp.json")),
        ("VS Code", here.join(".vscode/mcp.json")),
        ("Codex", moved("CODEX_HOME", ".codex").join("config.toml")),
        ("Pi", moved("PI_CODING_AGENT_DIR", ".pi/agent").join("mcp.json")),
        ("Pi", here.join(".pi/mcp.json")),
    ];
    let mut places: Vec<_> = candidates
        .into_iter()
        .filter(|(_, path)| path.is_file())
        .map(|(client, path)| Place { client, path })
        .collect();
    places.dedup_by(|one, other| one.path == other.path);
    places
}
