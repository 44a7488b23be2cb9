//! What another agent is told. Some clients show their model the tools' descriptions and nothing else.

use std::path::Path;

use readback_types::ToolDefinition;
use serde_json::json;

use crate::Workbench;
use crate::model_tools::own_tools;

/// The tools' JSON stays under this, which leaves room for the reply around it within 4,000 bytes.
const MOST_BYTES: usize = 3900;
const PURPOSE: &str = "Readback reaches the user's MCP servers through scripts, and reads typed fields from text, PDFs \
    and scans. Doubtful values wait for the user's review in Readback.";
const WORKSPACE: &str = "In the user's folder, tools.ls({path}) gives names, one a line, and tools.read({path}) a \
    file's text, PDFs too. api() has more.";

/// An agent has skills and an `AGENTS.md` of its own, so ours are left out.
pub(super) async fn instructions(workbench: &Workbench, workspace: Option<&Path>) -> String {
    format!("{PURPOSE}\n\n{}", workbench.tools_section(workspace).await.unwrap_or_default())
}

/// Our model's tools, with as much as fits of what its system prompt says of the servers.
pub(super) fn described(workbench: &Workbench, workspace: Option<&Path>) -> Vec<ToolDefinition> {
    let with = |servers: &str| {
        let mut tools = Vec::from(own_tools());
        for tool in &mut tools {
            tool.read_only = tool.name == "read_source";
            if tool.name == "codemode" {
                // Some clients cut a long description, so this comes early.
                let (lead, api) = tool.description.split_once('\n').unwrap_or((&tool.description, ""));
                let parts = [lead, servers, workspace.map_or("", |_| WORKSPACE), api];
                tool.description = Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n");
            }
        }
        tools
    };
    let fits = |tools: &Vec<ToolDefinition>| {
        let declared = |tool: &ToolDefinition| json!({ "name": tool.name, "description": tool.description, "inputSchema": tool.input_schema });
        json!(Vec::from_iter(tools.iter().map(declared))).to_string().len() <= MOST_BYTES
    };
    server_lines(workbench).iter().map(|servers| with(servers)).find(fits).unwrap_or_else(|| with(""))
}

/// Ways to name the servers, the fullest first. A broken `mcp.json` shows when a script needs a server.
fn server_lines(workbench: &Workbench) -> Vec<String> {
    let Ok(catalog) = workbench.catalog(None) else { return Vec::new() };
    match catalog.server_ids().as_slice() {
        [] => Vec::new(),
        ids => vec![
            catalog.prompt_section(),
            format!("MCP servers: {}.", ids.join(", ")),
            format!("api() lists the {} MCP servers.", ids.len()),
        ],
    }
}
