//! Renaming a server. Its rules, secrets, sign-in and standing permissions go with it.

use indexmap::IndexMap;
use readback_catalog::namespace_id;
use readback_mcp::secrets::{self, Kind};
use readback_settings::{Settings, SettingsFile};
use readback_types::{Error, ErrorCode, Origin, Result};
use secrecy::ExposeSecret;

use super::sealing::{self, reference, secret_prefix};
use crate::Workbench;
use crate::grants::{Allowed, Grant};
use crate::prompts::Decision;
use crate::workbench::blocking;

impl Workbench {
    pub async fn rename_server(&self, name: String, to: String) -> Result<()> {
        let server = self.server(&name)?;
        if to == name {
            return Ok(());
        }
        self.check_free_name(&to, Some(&name))?;
        if server.is_being_called() {
            let message =
                format!("A call to \"{name}\" is under way, and renaming would cut it off. Wait for it, or stop it.");
            return Err(Error::new(ErrorCode::Conflict, message));
        }
        let grants = self.standing_grants()?;
        let (settings, names) = (self.settings.clone(), (name.clone(), to.clone()));
        blocking(move || move_entry(&settings, &names.0, &names.1)).await?;
        for (_, grant) in grants.into_iter().filter(|(_, grant)| grant.lasts == Decision::Always) {
            if let Some(allowed) = renamed(&grant.allowed, &name, &to) {
                self.grants.keep(&Grant { allowed, ..grant })?;
            }
        }
        self.standing_grants().map(drop)
    }

    /// Two names that scripts would spell alike are one name. `own` may be taken again.
    pub(super) fn check_free_name(&self, name: &str, own: Option<&str>) -> Result<()> {
        readback_mcp::entry::check_name(name)?;
        let is_twin = |other: &String| Some(other.as_str()) != own && namespace_id(other) == namespace_id(name);
        self.settings.servers()?.into_keys().find(is_twin).map_or(Ok(()), |twin| Err(name_taken(&twin)))
    }
}

pub(super) fn name_taken(name: &str) -> Error {
    let message = format!("There already is a server \"{name}\". Choose another name, or remove that one first.");
    Error::new(ErrorCode::Conflict, message)
}

fn renamed(allowed: &Allowed, name: &str, to: &str) -> Option<Allowed> {
    let mut allowed = allowed.clone();
    match &mut allowed {
        Allowed::ServerTools { server, .. } | Allowed::Hosted { origin: Origin::Server(server), .. }
            if server == name =>
        {
            *server = to.into()
        }
        _ => return None,
    }
    Some(allowed)
}

/// A rule may be written by its tools' ids, which hold the server's name.
fn respelt<Rule: Copy>(rules: &IndexMap<String, Rule>, name: &str, to: &str) -> IndexMap<String, Rule> {
    let (old, new) = (namespace_id(name), namespace_id(to));
    let respell = |key: &String| key.strip_prefix(&old).map_or_else(|| key.clone(), |tool| format!("{new}{tool}"));
    rules.iter().map(|(key, rule)| (respell(key), *rule)).collect()
}

/// Secrets and rules are copied first and deleted last, so that the entry works at every step.
fn move_entry(settings: &Settings, name: &str, to: &str) -> Result<()> {
    let copy = |from: &str, to: &str| match settings.secrets().get(from)? {
        Some(secret) => settings.secrets().set(to, secret.expose_secret()).map(drop),
        None => Ok(()),
    };
    let moved = |secret: &str| Some(secret_prefix(to) + secret.strip_prefix(&secret_prefix(name))?);
    let earlier = sealing::names_in_use(settings, name)?;
    earlier.iter().try_for_each(|secret| moved(secret).map_or(Ok(()), |moved| copy(secret, &moved)))?;
    let sign_in = secrets::sign_in_name(name);
    let _no_refresh = settings.lock(&sign_in)?;
    copy(&sign_in, &secrets::sign_in_name(to))?;

    let config = settings.server_parts(name)?.unwrap_or_default().config;
    let mut afterwards = secrets::replaced(&config, |value| match &value.kind {
        Kind::Sealed(secret) => moved(secret).map(|moved| reference(&moved)),
        _ => None,
    });
    afterwards.tool_approval = respelt(&config.tool_approval, name, to);
    afterwards.tool_exposure = respelt(&config.tool_exposure, name, to);
    let mut meanwhile = config.clone();
    meanwhile.tool_approval.extend(afterwards.tool_approval.clone());
    meanwhile.tool_exposure.extend(afterwards.tool_exposure.clone());
    if meanwhile != config {
        settings.save_server(name, &meanwhile, None)?;
    }
    settings.rename_key(SettingsFile::Mcp, &["mcpServers", name], to)?;
    if afterwards != meanwhile {
        settings.save_server(to, &afterwards, None)?;
    }
    settings.secrets().delete(&sign_in)?;
    sealing::drop_unused(settings, name, earlier)
}
