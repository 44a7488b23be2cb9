//! Adding, changing and removing servers. A secret goes to the secret store, and its reference to `mcp.json`.

use readback_mcp::import::{self, Draft, Preset};
use readback_settings::{Kept, SettingsFile};
use readback_types::{Approval, Error, ErrorCode, Exposure, Result, ServerConfig};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use ts_rs::TS;

use super::rename::name_taken;
use super::replacing;
use super::sealing::{self, Sealed, Sealing, ServerPreview};
use crate::workbench::blocking;
use crate::{FrontEnd, Workbench};

const PASTED_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, Serialize, TS)]
pub struct SavedServer {
    /// How long its new secrets will last, if it has any.
    pub secrets: Option<Kept>,
    pub preview: ServerPreview,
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

    pub async fn preview_server(
        &self,
        mut config: ServerConfig,
        name: Option<String>,
        sealing: Option<Sealing>,
    ) -> Result<ServerPreview> {
        import::complete_address(&mut config);
        let (settings, name, sealing) = (self.settings.clone(), name.unwrap_or_default(), sealing.unwrap_or_default());
        blocking(move || Ok(sealing::seal(&settings, &name, &config, &sealing).preview)).await
    }

    /// Saves an entry that was written with no regard to one of the same name, whose rules it keeps.
    pub async fn replace_server(
        &self,
        name: String,
        mut config: ServerConfig,
        sealing: Sealing,
    ) -> Result<SavedServer> {
        import::complete_address(&mut config);
        let Some(earlier) = self.settings.server_parts(&name)? else {
            return self.save_server(name, config, true, Some(sealing), None).await;
        };
        let replacement = replacing::replace(earlier, config);
        self.save_server(name, replacement.config, true, Some(sealing), Some(replacement.unread)).await
    }

    /// Without `replace`, a name that is taken is refused. `unread` takes the place of what could not be read of the
    /// earlier entry, which is otherwise kept. In the window the server then starts.
    pub async fn save_server(
        &self,
        name: String,
        mut config: ServerConfig,
        replace: bool,
        sealing: Option<Sealing>,
        unread: Option<Map<String, Value>>,
    ) -> Result<SavedServer> {
        import::complete_address(&mut config);
        match self.settings.servers()?.contains_key(&name) {
            true if replace => {}
            true => return Err(name_taken(&name)),
            false => self.check_free_name(&name, None)?,
        }
        let (settings, server) = (self.settings.clone(), name.clone());
        let (kept, preview) = blocking(move || {
            // It fails for an entry that could not be shown, which a save would erase.
            let earlier = sealing::names_in_use(&settings, &server)?;
            let Sealed { config, taken, preview } =
                sealing::seal(&settings, &server, &config, &sealing.unwrap_or_default()).checked()?;
            let kept = taken
                .iter()
                .map(|(secret, value)| settings.secrets().set(secret, value))
                .collect::<Result<Vec<_>>>()?;
            settings.save_server(&server, &config, unread)?;
            sealing::drop_unused(&settings, &server, earlier)?;
            Ok((kept.last().copied(), preview))
        })
        .await?;
        let server = self.server(&name)?;
        if self.front_end == FrontEnd::Window && (kept.is_some() || server.problem().is_some()) {
            // A new secret under an old name leaves the entry as it was.
            tokio::spawn(async move { server.restart().await });
        } else if self.front_end == FrontEnd::Window {
            server.connect_in_background();
        }
        Ok(SavedServer { secrets: kept, preview })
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
        if key == "enabled" {
            self.settings.set(SettingsFile::Mcp, &["mcpServers", &name, "disabled"], None)?;
        }
        self.standing_grants().map(drop)
    }

    /// Its secrets and its sign-in go with it.
    pub async fn remove_server(&self, name: String) -> Result<()> {
        let (server, settings) = (self.server(&name)?, self.settings.clone());
        let earlier = sealing::names_in_use(&settings, &name).unwrap_or_default();
        self.settings.set(SettingsFile::Mcp, &["mcpServers", &name], None)?;
        self.servers()?;
        self.standing_grants()?;
        server.forget().await?;
        blocking(move || sealing::drop_unused(&settings, &name, earlier)).await
    }
}
