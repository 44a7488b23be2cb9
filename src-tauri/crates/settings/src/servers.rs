//! `mcp.json`.

use indexmap::IndexMap;
use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use readback_types::{Result, ServerConfig};
use serde_json::{Map, Value, json};

use crate::document::Document;
use crate::{Settings, SettingsFile};

pub(crate) type Servers = IndexMap<String, Result<ServerConfig>>;

const SECTION: &str = "mcpServers";
const DISABLED: &str = "disabled";

impl Settings {
    /// Each server as written, with nothing expanded. One bad entry spares the others.
    pub fn servers(&self) -> Result<IndexMap<String, Result<ServerConfig>>> {
        self.0.servers.get(self, SettingsFile::Mcp, read)
    }

    /// A server's entry, split into what can be read of it and the rest. A broken entry can thus be edited.
    pub fn server_parts(&self, name: &str) -> Result<Option<EntryParts>> {
        let document = Document::decode(self.path(SettingsFile::Mcp), &self.0.home.read(SettingsFile::Mcp.name())?)?;
        let written = |entry: Result<Document>| Ok(split(with_scalars_quoted(entry?)?.parse()?));
        document.entries(SECTION)?.shift_remove(name).map(written).transpose()
    }

    /// Adds or replaces a server. Keys of its entry that `ServerConfig` does not know are kept. So is what cannot be
    /// read, unless `unread` takes its place.
    pub fn save_server(&self, name: &str, config: &ServerConfig, unread: Option<Members>) -> Result<()> {
        let earlier = self.server_parts(name).ok().flatten().unwrap_or_default();
        let mut entry = json!(config);
        for (key, value) in earlier.foreign.into_iter().chain(unread.unwrap_or(earlier.unread)) {
            match (&mut entry[key], value) {
                (Value::Object(members), Value::Object(more)) => more.into_iter().for_each(|(name, member)| {
                    members.entry(name).or_insert(member);
                }),
                (absent @ Value::Null, value) => *absent = value,
                _ => {}
            }
        }
        self.set(SettingsFile::Mcp, &[SECTION, name], Some(entry))
    }
}

type Members = Map<String, Value>;

#[derive(Default)]
pub struct EntryParts {
    pub config: ServerConfig,
    /// The values that keep the server from starting. Of a map, only its bad members.
    pub unread: Members,
    /// Other programs' keys.
    foreign: Members,
}

fn split(mut entry: Members) -> EntryParts {
    let read = |key: &str, value: &Value| serde_json::from_value::<ServerConfig>(json!({ key: value })).ok();
    // Other clients' word for it.
    if let Some(is_disabled) = entry.get(DISABLED).and_then(Value::as_bool) {
        entry.shift_remove(DISABLED);
        entry.extend(is_disabled.then(|| ("enabled".into(), false.into())));
    }
    let (mut sound, mut parts) = (Members::new(), EntryParts::default());
    for (key, value) in entry {
        // No key that we know takes a list of lists.
        let is_known = read(&key, &json!([[]])) != Some(ServerConfig::default());
        match value {
            value if !is_known && ServerConfig::is_unread_guard(&key, &value) => parts.unread.insert(key, value),
            value if !is_known || read(&key, &value) == Some(ServerConfig::default()) => {
                parts.foreign.insert(key, value)
            }
            value if read(&key, &value).is_some() => sound.insert(key, value),
            Value::Object(members) if read(&key, &json!({})).is_some() => {
                let (good, bad): (Members, Members) =
                    members.into_iter().partition(|(name, member)| read(&key, &json!({ name: member })).is_some());
                sound.insert(key.clone(), good.into());
                parts.unread.insert(key, bad.into())
            }
            value => parts.unread.insert(key, value),
        };
    }
    EntryParts { config: serde_json::from_value(sound.into()).unwrap_or_default(), ..parts }
}

fn read(document: &Document) -> Result<Servers> {
    document.refuse_misplaced(SECTION, &["command", "url"])?;
    let root = document.object()?;
    let mut keys = root.iter().flat_map(|root| &root.properties);
    if let Some(guard) = keys.find(|key| ServerConfig::guard_spelled(key.name.as_str()).is_some()) {
        let problem = format!("\"{}\" guards nothing here. Move it into a server's entry.", guard.name.as_str());
        return Err(document.error_at(guard.start(), problem));
    }
    Ok(document.entries(SECTION)?.into_iter().map(|(name, entry)| (name, entry.and_then(read_entry))).collect())
}

fn read_entry(entry: Document) -> Result<ServerConfig> {
    let entry = with_scalars_quoted(entry)?;
    let config: ServerConfig = entry.parse()?;
    let (mut written, known): (Members, _) = (entry.parse()?, json!(config));
    written.retain(|key, _| known.get(key).is_none());
    let others = split(written);
    match others.unread.keys().next() {
        Some(key) => Err(entry.error(ServerConfig::unread_guard_advice(key))),
        None => Ok(ServerConfig { enabled: others.config.enabled.or(config.enabled), ..config }),
    }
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
