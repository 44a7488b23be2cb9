//! A few well-known servers to start from.

use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Copy, Debug, Serialize, TS)]
#[ts(rename = "ServerPreset")]
pub struct Preset {
    pub title: &'static str,
    pub description: &'static str,
    /// What its README would have the user paste.
    pub text: &'static str,
}

pub fn presets() -> Vec<Preset> {
    let preset = |(title, description, text)| Preset { title, description, text };
    [
        (
            "Files",
            "Read and write one folder. Needs Node.js.",
            "npx -y @modelcontextprotocol/server-filesystem /path/to/folder",
        ),
        ("Memory", "Notes that last between chats. Needs Node.js.", "npx -y @modelcontextprotocol/server-memory"),
        ("Fetch", "Web pages as text. Needs uv.", "uvx mcp-server-fetch"),
        ("Time", "Clocks and time zones. Needs uv.", "uvx mcp-server-time"),
        ("Linear", "Issues and projects. Signs in.", "https://mcp.linear.app/mcp"),
        ("Notion", "Pages and databases. Signs in.", "https://mcp.notion.com/mcp"),
    ]
    .map(preset)
    .into()
}
