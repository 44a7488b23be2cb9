//! Adding, changing and removing servers. A secret goes to the secret store, and its reference to `mcp.json`.

use std::collections::HashSet;

use indexmap::IndexMap;
use readback_catalog::namespace_id;
use readback_mcp::import::{self, Draft, Preset};
use readback_mcp::{entry, secrets};
use readback_settings::{Kept, Settings, SettingsFile};
use readback_types::{Approval, Error, ErrorCode, Exposure, Result, ServerConfig};
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use crate::workbench::blocking;
use crate::{FrontEnd, Workbench};

const PASTED_BYTES: usize = 1 << 20;

/// What saving an entry would do.
#[derive(Clone, Debug, Serialize, TS)]
pub struct ServerPreview {
    /// The exact command line or address, with secrets masked.
    pub target: String,
    /// The variables, headers and flags whose values go to the secret store.
    pub secrets: Vec<String>,
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct SavedServer {
    /// How long its new secrets will last, if it has any.
    pub secrets: Option<Kept>,
}

/// One rule of a server. `null` takes the rule away.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "key", rename_all = "camelCase")]
pub enum ServerChange {
    Enabled { value: bool },
    AllowHostedReaders { value: bool },
    Exposure { value: Exposure },
    ToolExposure { tool: String, value: Option<Exposure> },
    ToolApproval { tool: String, value: Option<Approval> },
}

/// The entry with references in the place of its secrets, and those secrets by name. One that `earlier` already
/// has in clear stays, since the user wrote it there and the store may not outlast this process.
pub(super) fn seal(
    name: &str,
    mut config: ServerConfig,
    earlier: Option<&ServerConfig>,
) -> (ServerConfig, IndexMap<String, String>) {
    let written: HashSet<_> = earlier.into_iter().flat_map(secrets::in_clear).map(|(_, value)| value).collect();
    let (in_use, mut taken) = (secrets::stored_names(&config), IndexMap::new());
    secrets::take_out(&mut config, |found| {
        if written.contains(found.value) {
            return found.value.into();
        }
        let plain = format!("{}{}", secret_prefix(name), found.label)
            .replace(|c: char| !c.is_alphanumeric() && !"/_-".contains(c), "_");
        let mut names = std::iter::once(plain.clone()).chain((2..).map(|number| format!("{plain}-{number}")));
        let secret = names.find(|secret| !in_use.contains(secret) && !taken.contains_key(secret)).unwrap_or_default();
        taken.insert(secret.clone(), found.value.to_owned());
        format!("${{secret:{secret}}}")
    });
    (config, taken)
}

fn secret_prefix(server: &str) -> String {
    format!("server/{server}/")
}

pub(super) fn preview(config: &ServerConfig) -> ServerPreview {
    ServerPreview {
        target: entry::describe(config),
        secrets: secrets::in_clear(config).into_iter().map(|(label, _)| label).collect(),
        problem: entry::check(config).err().map(|error| error.message),
    }
}

/// Deletes the secrets that were saved for a server and that no entry refers to any more.
fn drop_unused_secrets(settings: &Settings, name: &str, earlier: &ServerConfig) -> Result<()> {
    let in_use: Vec<_> =
        settings.servers()?.into_values().flatten().flat_map(|config| secrets::stored_names(&config)).collect();
    let is_unused = |secret: &String| secret.starts_with(&secret_prefix(name)) && !in_use.contains(secret);
    secrets::stored_names(earlier)
        .into_iter()
        .filter(is_unused)
        .try_for_each(|secret| settings.secrets().delete(&secret))
}

impl Workbench {
    pub async fn server_presets(&self) -> Result<Vec<Preset>> {
        Ok(import::presets())
    }

    pub async fn parse_servers(&self, text: String) -> Result<Vec<Draft>> {
        if text.len() > PASTED_BYTES {
            return Err(Error::new(ErrorCode::Limit, "The pasted text is over 1 MiB. Import it as a file."));
        }
        import::parse_pasted(&text)
    }

    pub async fn preview_server(&self, config: ServerConfig) -> Result<ServerPreview> {
        Ok(preview(&config))
    }

    /// Without `replace`, a name that is taken is refused. In the window the server then starts.
    pub async fn save_server(&self, name: String, config: ServerConfig, replace: bool) -> Result<SavedServer> {
        entry::check(&config).map_err(|error| Error::invalid(error.message))?;
        let mut existing = self.settings.servers()?;
        let earlier = existing.shift_remove(&name).map(Result::unwrap_or_default);
        if earlier.is_none() {
            entry::check_name(&name)?;
        }
        let twin = existing.keys().find(|other| earlier.is_none() && namespace_id(other) == namespace_id(&name));
        if let Some(taken) = twin.or(earlier.as_ref().filter(|_| !replace).map(|_| &name)) {
            let message =
                format!("There already is a server \"{taken}\". Choose another name, or remove that one first.");
            return Err(Error::new(ErrorCode::Conflict, message));
        }
        let (config, taken) = seal(&name, config, earlier.as_ref());
        let (settings, server) = (self.settings.clone(), name.clone());
        let kept = blocking(move || {
            let kept = taken
                .iter()
                .map(|(secret, value)| settings.secrets().set(secret, value))
                .collect::<Result<Vec<_>>>()?;
            settings.save_server(&server, &config)?;
            drop_unused_secrets(&settings, &server, &earlier.unwrap_or_default())?;
            Ok(kept.last().copied())
        })
        .await?;
        let server = self.server(&name)?;
        if self.front_end == FrontEnd::Window && (kept.is_some() || server.problem().is_some()) {
            // A new secret under an old name leaves the entry as it was.
            tokio::spawn(async move { server.restart().await });
        } else if self.front_end == FrontEnd::Window {
            server.connect_in_background();
        }
        Ok(SavedServer { secrets: kept })
    }

    pub async fn change_server(&self, name: String, change: ServerChange) -> Result<()> {
        self.server(&name)?;
        let (key, tool, value) = match change {
            ServerChange::Enabled { value } => ("enabled", None, (!value).then_some(json!(false))),
            ServerChange::AllowHostedReaders { value } => ("allowHostedReaders", None, value.then_some(json!(true))),
            ServerChange::Exposure { value } => ("exposure", None, Some(json!(value))),
            ServerChange::ToolExposure { tool, value } => ("toolExposure", Some(tool), value.map(|value| json!(value))),
            ServerChange::ToolApproval { tool, value } => ("toolApproval", Some(tool), value.map(|value| json!(value))),
        };
        let tool = tool.map(|tool| globset::escape(&tool));
        let path = Vec::from_iter(["mcpServers", &name, key].into_iter().chain(tool.as_deref()));
        self.settings.set(SettingsFile::Mcp, &path, value)?;
        self.servers().map(drop)
    }

    /// Its secrets and its sign-in go with it.
    pub async fn remove_server(&self, name: String) -> Result<()> {
        let (server, settings) = (self.server(&name)?, self.settings.clone());
        self.settings.set(SettingsFile::Mcp, &["mcpServers", &name], None)?;
        self.servers()?;
        server.forget().await?;
        blocking(move || drop_unused_secrets(&settings, &name, &server.config())).await
    }
}
