//! Turns what a README shows, or what another client saved, into entries of our own.

mod command_line;
mod oauth;
mod places;
mod presets;
mod translate;

use std::path::Path;

use readback_types::{Error, Result, ServerConfig};
use serde::Serialize;
use serde_json::{Map, Value};
use ts_rs::TS;

pub use self::command_line::{complete_address, split_command};
pub use self::places::{Place, usual_places};
pub use self::presets::{Preset, presets};
pub use self::translate::guessed_name;
use crate::entry;

/// A server that has been read, and not yet saved.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "ServerDraft")]
pub struct Draft {
    pub name: String,
    pub config: ServerConfig,
    /// What was changed or left out, and what the user still has to fill in.
    pub notes: Vec<String>,
    /// Why it cannot be used as it is.
    pub problem: Option<String>,
}

/// What the place of an entry's file tells.
#[derive(Clone, Copy, Default)]
struct Whence<'a> {
    /// The folder that `${workspaceFolder}` stands for.
    project: Option<&'a Path>,
    is_claude_code: Option<bool>,
}

impl<'a> Whence<'a> {
    fn of(path: &'a Path) -> Self {
        let is_tool_folder = |folder: &&Path| [".vscode", ".cursor", ".pi"].iter().any(|name| folder.ends_with(name));
        let project = match path.ends_with(".mcp.json") {
            true => path.parent(),
            false => path.parent().filter(is_tool_folder).and_then(Path::parent),
        };
        let is_claude_codes = path.ends_with(".mcp.json") || path.ends_with(".claude.json");
        let is_pis = path.iter().any(|part| part == ".pi");
        Self { project, is_claude_code: (is_claude_codes || is_pis).then_some(is_claude_codes) }
    }
}

/// The first Markdown code block, if there is one.
fn unfenced(text: &str) -> &str {
    text.split("```").nth(1).map_or(text, |fenced| fenced.split_once('\n').map_or(fenced, |(_, code)| code))
}

/// A JSON or TOML block, a command line, or an address.
pub fn parse_pasted(pasted: &str) -> Result<Vec<Draft>> {
    let mut text = unfenced(pasted).replace('\u{a0}', " ").replace(['\u{feff}', '\u{200b}'], "");
    if !text.contains('"') {
        text = text.replace(['“', '”'], "\"");
    }
    let text = text.trim().trim_matches('`');
    let is_member =
        text.starts_with('"') && text[1..].split_once('"').is_some_and(|(_, rest)| rest.trim_start().starts_with(':'));
    if is_member {
        parse_file(&format!("{{{text}\n}}"), None)
    } else if text.starts_with(['{', '[']) || text.starts_with("//") || text.contains("[mcp_servers") {
        parse_file(text, None)
    } else {
        let (name, entry) = command_line::parse(text)?;
        drafts(
            name.map_or(entry.clone(), |name| serde_json::json!({ "mcpServers": { name: entry } })),
            Whence::default(),
        )
    }
}

/// A client's settings, in JSON with or without comments, or in TOML. `path` is where they came from.
pub fn parse_file(text: &str, path: Option<&Path>) -> Result<Vec<Draft>> {
    let text = if text.trim_start().starts_with("```") { unfenced(text) } else { text };
    let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with("//"));
    let document = match first.is_some_and(|line| line.starts_with(['{', '/'])) {
        true => jsonc_parser::parse_to_serde_value(text, &Default::default())
            .map_err(|cause| Error::invalid(format!("This is not valid JSON: {cause}.")))?,
        // The error's own text would quote the line, which may hold a secret.
        false => toml::from_str(text).map_err(|cause| {
            let line = text[..text.floor_char_boundary(cause.span().map_or(0, |span| span.start))].split('\n').count();
            Error::invalid(format!("This is neither a JSON object nor valid TOML: {} on line {line}.", cause.message()))
        })?,
    };
    drafts(document, path.map(Whence::of).unwrap_or_default())
}

fn is_entry(value: &Value) -> bool {
    ["command", "url", "serverUrl", "httpUrl"].iter().any(|key| value[key].is_string() || value[key].is_array())
}

fn drafts(document: Value, whence: Whence) -> Result<Vec<Draft>> {
    const SECTIONS: [&str; 6] =
        ["/mcpServers", "/servers", "/mcp/servers", "/mcp.servers", "/mcp_servers", "/context_servers"];
    let in_section = |section: &Map<String, Value>, whence: Whence| {
        Vec::from_iter(section.iter().map(|(name, entry)| translate::draft(Some(name), entry, whence)))
    };
    let sections = SECTIONS.iter().filter_map(|pointer| document.pointer(pointer)?.as_object());
    let mut found: Vec<_> = sections.flat_map(|section| in_section(section, whence)).collect();
    // Claude Code keeps each project's servers under that project's folder.
    for (folder, settings) in document["projects"].as_object().into_iter().flatten() {
        found.extend(
            settings["mcpServers"]
                .as_object()
                .into_iter()
                .flat_map(|section| in_section(section, Whence { project: Some(Path::new(folder)), ..whence })),
        );
    }
    if found.is_empty() && is_entry(&document) {
        found.push(translate::draft(document["name"].as_str(), &document, whence));
    } else if found.is_empty() {
        let named = document.get("mcp").unwrap_or(&document).as_object().into_iter().flatten();
        found.extend(
            named.filter(|(_, entry)| is_entry(entry)).map(|(name, entry)| translate::draft(Some(name), entry, whence)),
        );
    }
    if found.is_empty() {
        return Err(Error::not_found(
            "No MCP servers are named here. Expected a \"mcpServers\", \"servers\" or \"mcp_servers\" section.",
        ));
    }
    Ok(with_distinct_names(found))
}

fn with_distinct_names(found: Vec<Draft>) -> Vec<Draft> {
    let mut kept = indexmap::IndexMap::<String, Draft>::new();
    for mut draft in found {
        let numbered = (2..).map(|number| format!("{}-{number}", draft.name));
        let is_free = |name: &String| kept.get(name).is_none_or(|taken| taken.config == draft.config);
        draft.name = std::iter::once(draft.name.clone()).chain(numbered).find(is_free).unwrap_or_default();
        draft.problem = draft.problem.or_else(|| entry::check(&draft.config).err().map(|error| error.message));
        kept.entry(draft.name.clone()).or_insert(draft);
    }
    kept.into_values().collect()
}

#[cfg(test)]
mod tests;
