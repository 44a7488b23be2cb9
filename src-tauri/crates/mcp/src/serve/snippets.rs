//! What to paste into other agents, so that they start `readback mcp serve`.

use serde::Serialize;
use serde_json::{Value, json};
use ts_rs::TS;

/// Reading a folder, or waiting for a person, takes longer than the minute that clients allow by default.
const TIMEOUT_SECONDS: u32 = 600;

#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "AgentSnippet")]
pub struct Snippet {
    pub id: &'static str,
    pub client: &'static str,
    /// Where it goes, as a sentence.
    pub place: &'static str,
    pub text: String,
}

/// `home` is given where it is not the usual one.
pub fn snippets(program: &str, home: Option<&str>) -> Vec<Snippet> {
    let entry = |more: Value| {
        let mut entry = json!({ "command": program, "args": ["mcp", "serve"] });
        for (key, value) in more.as_object().into_iter().flatten() {
            entry[key] = value.clone();
        }
        if let Some(home) = home {
            entry["env"] = json!({ "READBACK_HOME": home });
        }
        json!({ "readback": entry })
    };
    let in_json = |more| format!("{:#}", json!({ "mcpServers": entry(more) }));
    let in_toml = |more| toml::to_string(&json!({ "mcp_servers": entry(more) })).unwrap_or_default().trim_end().into();

    let variable = home.map(|home| format!("READBACK_HOME={home}"));
    let mut words = vec!["claude", "mcp", "add", "readback", "--scope", "user"];
    words.extend(variable.iter().flat_map(|variable| ["--env", variable]));
    words.extend(["--", program, "mcp", "serve"]);
    vec![
        Snippet {
            id: "claude-code",
            client: "Claude Code",
            place: "Run this in a terminal.",
            text: shlex::try_join(words).unwrap_or_default(),
        },
        Snippet { id: "cursor", client: "Cursor", place: "Add this to ~/.cursor/mcp.json.", text: in_json(json!({})) },
        Snippet {
            id: "codex",
            client: "Codex",
            place: "Add this to ~/.codex/config.toml.",
            text: in_toml(json!({ "tool_timeout_sec": TIMEOUT_SECONDS })),
        },
        Snippet {
            id: "pi",
            client: "Pi",
            place: "Add this to ~/.pi/agent/mcp.json.",
            text: in_json(json!({ "exposure": "direct", "timeout": TIMEOUT_SECONDS })),
        },
    ]
}
