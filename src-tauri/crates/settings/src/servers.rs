//! `mcp.json`.

use indexmap::IndexMap;
use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use readback_types::{Result, ServerConfig};
use serde_json::{Value, json};

use crate::document::Document;
use crate::{Settings, SettingsFile};

pub(crate) type Servers = IndexMap<String, Result<ServerConfig>>;

const SECTION: &str = "mcpServers";

impl Settings {
    /// Each server as written, with nothing expanded. One bad entry spares the others.
    pub fn servers(&self) -> Result<IndexMap<String, Result<ServerConfig>>> {
        self.0.servers.get(self, SettingsFile::Mcp, read)
    }

    /// Adds or replaces a server. Keys of its entry that `ServerConfig` does not know are kept.
    pub fn save_server(&self, name: &str, config: &ServerConfig) -> Result<()> {
        let is_unknown = |key: &str, value: &Value| {
            serde_json::from_value(json!({ key: value })).is_ok_and(|read: ServerConfig| read == Default::default())
        };
        self.update(SettingsFile::Mcp, &[SECTION, name], |old| {
            let mut entry = json!(config);
            for (key, value) in old.iter().filter_map(Value::as_object).flatten() {
                if entry.get(key).is_none() && is_unknown(key, value) {
                    entry[key] = value.clone();
                }
            }
            Some(entry)
        })
    }
}

fn read(document: &Document) -> Result<Servers> {
    document.refuse_misplaced(SECTION, &["command", "url"])?;
    let read_entry = |entry: Result<Document>| with_scalars_quoted(entry?)?.parse();
    Ok(document.entries(SECTION)?.into_iter().map(|(name, entry)| (name, read_entry(entry))).collect())
}

/// People write `"PORT": 3000` and `"args": ["--port", 3000]`, which can only mean the text.
fn with_scalars_quoted(mut entry: Document) -> Result<Document> {
    let mut scalars = Vec::new();
    for property in entry.object()?.iter().flat_map(|object| &object.properties) {
        let values: Vec<_> = match (property.name.as_str(), &property.value) {
            ("args", ast::Value::Array(list)) => list.elements.iter().collect(),
            ("env" | "headers", ast::Value::Object(map)) => map.properties.iter().map(|pair| &pair.value).collect(),
            _ => continue,
        };
        let is_scalar = |value: &&ast::Value| matches!(value, ast::Value::NumberLit(_) | ast::Value::BooleanLit(_));
        scalars.extend(values.into_iter().filter(is_scalar).flat_map(|value| [value.start(), value.end()]));
    }
    scalars.into_iter().rev().for_each(|at| entry.text.insert(at, '"'));
    Ok(entry)
}
