//! Every standing yes in the settings files, in one list, so that each can be taken back.

use std::path::PathBuf;

use readback_settings::{Settings, SettingsFile};
use readback_types::{Approval, Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use crate::{Topic, Workbench};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Permission {
    /// One exact `bash` command runs without asking.
    Command { command: String },
    /// A built-in tool runs without asking.
    Tool { tool: String },
    /// A server's tools that match run without asking.
    ServerTools { server: String, pattern: String },
    /// Hosted readers may have a server's text.
    HostedServer { server: String },
    /// Hosted readers may have the text of a file or folder.
    HostedPath { path: PathBuf },
}

impl Workbench {
    pub async fn permissions(&self) -> Result<Vec<Permission>> {
        let preferences = self.settings.preferences()?;
        let mut all = Vec::from_iter(preferences.allowed_tools.into_iter().map(|tool| Permission::Tool { tool }));
        all.extend(preferences.allowed_commands.into_iter().map(|command| Permission::Command { command }));
        all.extend(preferences.allow_hosted_paths.into_iter().map(|path| Permission::HostedPath { path }));
        for (server, config) in self.settings.servers()? {
            let Ok(config) = config else { continue };
            let allowed = config.tool_approval.into_iter().filter(|(_, approval)| *approval == Approval::Allow);
            all.extend(allowed.map(|(pattern, _)| Permission::ServerTools { server: server.clone(), pattern }));
            all.extend((config.allow_hosted_readers == Some(true)).then_some(Permission::HostedServer { server }));
        }
        Ok(all)
    }

    pub async fn revoke_permission(&self, permission: Permission) -> Result<()> {
        self.change_settings(move |settings| revoke(settings, permission)).await?;
        // The pool takes the new rules now. A broken `mcp.json` shows where servers are listed.
        let _ = self.servers();
        self.events.changed(Topic::Servers);
        Ok(())
    }

    pub async fn allow_hosted_path(&self, path: PathBuf) -> Result<()> {
        // Origins are recorded with their links resolved.
        let path = path.canonicalize().map_err(|cause| Error::not_found(format!("{}: {cause}.", path.display())))?;
        let path = json!(path.to_string_lossy());
        self.change_settings(|settings| {
            settings.set_membership(SettingsFile::Settings, &["allowHostedPaths"], path, true)
        })
        .await
    }
}

fn revoke(settings: &Settings, permission: Permission) -> Result<()> {
    let unlist = |key, item| settings.set_membership(SettingsFile::Settings, &[key], item, false);
    match permission {
        Permission::Command { command } => unlist("allowedCommands", json!(command)),
        Permission::Tool { tool } => unlist("allowedTools", json!(tool)),
        Permission::HostedPath { path } => unlist("allowHostedPaths", json!(path)),
        Permission::ServerTools { server, pattern } => {
            settings.set(SettingsFile::Mcp, &["mcpServers", &server, "toolApproval", &pattern], None)
        }
        Permission::HostedServer { server } => {
            settings.set(SettingsFile::Mcp, &["mcpServers", &server, "allowHostedReaders"], None)
        }
    }
}
