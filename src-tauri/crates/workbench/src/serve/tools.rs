//! What another agent is told. Some clients show their model the tools' descriptions and nothing else.

use std::path::Path;

use readback_types::{Result, ToolDefinition, ellipsize};
use serde_json::json;

use crate::Workbench;
use crate::model_tools::own_tools;
use crate::skills::workspace_instructions;
use crate::workbench::blocking;

/// The tools' JSON stays under this, which leaves room for the reply around it within 4,000 bytes.
const MOST_BYTES: usize = 3900;
/// The characters that the names of the saved scripts may take, and those of the skills.
const LONGEST_LIST: usize = 200;
const PURPOSE: &str = "Readback reaches the user's MCP servers through scripts, and reads typed fields from text, PDFs \
    and scans. Doubtful values wait for the user's review in Readback.";
const WORKSPACE: &str = "In the user's folder, tools.ls({path}) gives names, one a line, and tools.read({path}) a \
    file's text, PDFs too. api() has more.";
const NO_WORKSPACE: &str = "For files, the user must add --workspace DIR to `readback mcp serve`.";

/// It starts no server, and a broken `mcp.json` shows when a script needs one.
pub(super) async fn instructions(workbench: &Workbench, workspace: Option<&Path>) -> Result<String> {
    let (tools, folder) = (workbench.tools_section(workspace, i64::MAX).await.ok(), workspace.map(Path::to_owned));
    let theirs = blocking(move || Ok(folder.as_deref().and_then(workspace_instructions))).await?;
    Ok(Vec::from_iter([Some(PURPOSE.into()), tools, theirs].into_iter().flatten()).join("\n\n"))
}

/// The saved scripts and the skills, by name alone: an agent lists many of the same skills itself.
pub(super) async fn belongings(workbench: &Workbench, workspace: Option<&Path>) -> Result<Vec<String>> {
    let scripts = Vec::from_iter(workbench.saved_scripts().await?.into_iter().map(|script| script.name));
    let mut skills = workbench.skills(workspace.map(Path::to_owned)).await?;
    skills.retain(|skill| skill.problem.is_none() && !skill.on_request);
    let skills = Vec::from_iter(skills.into_iter().map(|skill| skill.name));
    let lists = [
        ("Saved scripts, for await runScript(name, inputs?)", scripts),
        ("The user's skills, for await readSkill(name)", skills),
    ];
    let lists = lists.into_iter().filter(|(_, names)| !names.is_empty());
    Ok(lists.map(|(lead, names)| format!("{lead}: {}.", ellipsize(&json!(names).to_string(), LONGEST_LIST))).collect())
}

/// Our model's tools, with as much as fits of what its system prompt says. The servers have the first claim.
pub(super) fn described(workbench: &Workbench, workspace: Option<&Path>, belongings: &[String]) -> Vec<ToolDefinition> {
    let with = |servers: &str, more: &[String]| {
        let mut tools = Vec::from(own_tools());
        for tool in &mut tools {
            tool.read_only = tool.name == "read_source";
            if tool.name == "codemode" {
                // Some clients cut a long description, so this comes early.
                let (lead, api) = tool.description.split_once('\n').unwrap_or((&tool.description, ""));
                let parts = [lead, servers, workspace.map_or(NO_WORKSPACE, |_| WORKSPACE), api, &more.join("\n")];
                tool.description = Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n");
            }
        }
        tools
    };
    let fits = |tools: &Vec<ToolDefinition>| {
        let declared = |tool: &ToolDefinition| json!({ "name": tool.name, "description": tool.description, "inputSchema": tool.input_schema });
        json!(Vec::from_iter(tools.iter().map(declared))).to_string().len() <= MOST_BYTES
    };
    let servers = server_lines(workbench).into_iter().find(|servers| fits(&with(servers, &[]))).unwrap_or_default();
    let mut fullest_first = (1..=belongings.len()).rev().map(|count| with(&servers, &belongings[..count]));
    fullest_first.find(fits).unwrap_or_else(|| with(&servers, &[]))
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
