//! Every yes in one list, so that each can be taken back: the grants, and the settings files' rules that allow.

use std::path::PathBuf;

use readback_settings::{Settings, SettingsFile};
use readback_types::{Approval, Error, Origin, Result};
use serde::Serialize;
use serde_json::json;
use ts_rs::TS;

use crate::gate::{Rule, consent_terms, program};
use crate::grants::{Allowed, Grant, Terms};
use crate::prompts::Decision;
use crate::{Topic, Workbench};

#[derive(Clone, Debug, Serialize, TS)]
pub struct Permission {
    pub id: String,
    pub allowed: Allowed,
    /// The answer that gave it. `None` for a rule in a settings file.
    pub lasts: Option<Decision>,
    /// The title of the session that it holds in.
    pub session: Option<String>,
}

impl Workbench {
    pub async fn permissions(&self) -> Result<Vec<Permission>> {
        let mut all = Vec::new();
        for (id, Grant { allowed, lasts, session, .. }) in self.standing_grants()? {
            let session = match session {
                Some(session) => self.store.session(&session).await.ok().map(|session| session.title),
                None => None,
            };
            all.push(Permission { id, allowed, lasts: Some(lasts), session });
        }
        let as_rule = |allowed: Allowed| Permission {
            id: format!("rule-{}", allowed.digest()),
            allowed,
            lasts: None,
            session: None,
        };
        all.extend(allowed_by_rules(&self.settings)?.into_iter().map(as_rule));
        Ok(all)
    }

    pub async fn revoke_permission(&self, id: String) -> Result<()> {
        let Some(permission) = self.permissions().await?.into_iter().find(|permission| permission.id == id) else {
            self.events.changed(Topic::Permissions);
            return Err(Error::not_found(format!("There is no permission {id}. It may have ended already.")));
        };
        if permission.lasts.is_some() {
            return self.grants.revoke(&id);
        }
        self.change_settings(move |settings| remove_rule(settings, permission.allowed)).await?;
        // The pool takes the new rules now. A broken `mcp.json` shows where servers are listed.
        let _ = self.servers();
        self.events.changed(Topic::Servers);
        Ok(())
    }

    /// Ends the grants that the settings have overtaken, and gives the rest.
    pub(crate) fn standing_grants(&self) -> Result<Vec<(String, Grant)>> {
        self.servers()?;
        let mut standing = Vec::new();
        for (id, grant) in self.grants.all()? {
            match grant.stands_under(&self.terms_now(&grant)?) {
                true => standing.push((id, grant)),
                false => self.grants.revoke(&id)?,
            }
        }
        Ok(standing)
    }

    fn terms_now(&self, grant: &Grant) -> Result<Terms> {
        match &grant.allowed {
            Allowed::Command { .. } | Allowed::Tool { .. } | Allowed::Collection { .. } => Ok(Terms::default()),
            Allowed::Hosted { origin, .. } => consent_terms(self, origin),
            Allowed::ServerTools { server, pattern } => {
                // An entry that cannot be read just now has not changed its terms.
                let config = match self.settings.servers()?.shift_remove(server) {
                    Some(Ok(config)) => config,
                    Some(Err(_)) => return Ok(grant.terms.clone()),
                    None => return Ok(Terms::default()),
                };
                let catalog = self.catalog_of(None, |known| known.name() == server)?;
                let tool =
                    catalog.tools().find(|it| it.server.as_ref() == Some(server) && it.definition.name == *pattern);
                let unlisted = || Terms { program: Some(program(&config)), restraints: Vec::new() };
                Ok(tool.map_or_else(unlisted, |tool| Rule::of(tool, &config).terms))
            }
        }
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

fn allowed_by_rules(settings: &Settings) -> Result<Vec<Allowed>> {
    let preferences = settings.preferences()?;
    let hosted = |origin| Allowed::Hosted { origin, provider: None };
    let mut all = Vec::from_iter(preferences.allowed_tools.into_iter().map(|tool| Allowed::Tool { tool }));
    all.extend(preferences.allowed_commands.into_iter().map(|command| Allowed::Command { command }));
    all.extend(preferences.allow_hosted_paths.into_iter().map(Origin::Path).map(hosted));
    for (server, config) in settings.servers()? {
        let Ok(config) = config else { continue };
        let allowed = config.tool_approval.into_iter().filter(|(_, approval)| *approval == Approval::Allow);
        all.extend(allowed.map(|(pattern, _)| Allowed::ServerTools { server: server.clone(), pattern }));
        all.extend((config.allow_hosted_readers == Some(true)).then(|| hosted(Origin::Server(server))));
    }
    Ok(all)
}

fn remove_rule(settings: &Settings, allowed: Allowed) -> Result<()> {
    let unlist = |key, item| settings.set_membership(SettingsFile::Settings, &[key], item, false);
    match allowed {
        Allowed::Command { command } => unlist("allowedCommands", json!(command)),
        Allowed::Tool { tool } => unlist("allowedTools", json!(tool)),
        Allowed::ServerTools { server, pattern } => {
            settings.set(SettingsFile::Mcp, &["mcpServers", &server, "toolApproval", &pattern], None)
        }
        Allowed::Hosted { origin: Origin::Server(server), .. } => {
            settings.set(SettingsFile::Mcp, &["mcpServers", &server, "allowHostedReaders"], None)
        }
        Allowed::Hosted { origin, .. } => unlist("allowHostedPaths", json!(origin.to_string())),
        Allowed::Collection { .. } => Err(Error::internal("no rule allows a collection")),
    }
}
