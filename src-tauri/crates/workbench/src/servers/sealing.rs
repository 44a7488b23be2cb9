//! Which of an entry's values go to the secret store: as the rule says, unless the user says otherwise.

use std::cell::LazyCell;
use std::collections::HashMap;

use indexmap::IndexMap;
use readback_mcp::entry;
use readback_mcp::secrets::{self, EntryValue, Kind, MASK};
use readback_settings::Settings;
use readback_types::{Error, Result, ServerConfig, ellipsize};
use secrecy::ExposeSecret;
use serde::Serialize;
use ts_rs::TS;

/// By a value's label: whether the user wants it sealed.
pub type Sealing = HashMap<String, bool>;

/// What saving an entry would do.
#[derive(Clone, Debug, Serialize, TS)]
pub struct ServerPreview {
    /// The exact command line or address, with secrets masked.
    pub target: String,
    /// The labels of the values that go to the secret store.
    pub secrets: Vec<String>,
    /// All that can be sealed or unsealed.
    pub values: Vec<ServerValue>,
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ServerValue {
    pub label: String,
    pub sealed: bool,
    /// Its start, if it holds nothing like a secret.
    pub shown: Option<String>,
}

pub(super) struct Sealed {
    /// With references in the place of its secrets.
    pub config: ServerConfig,
    /// The secrets to store, by name.
    pub taken: IndexMap<String, String>,
    pub preview: ServerPreview,
}

pub(super) fn secret_prefix(server: &str) -> String {
    format!("server/{server}/")
}

pub(super) fn reference(name: &str) -> String {
    format!("${{secret:{name}}}")
}

fn in_clear(config: &ServerConfig) -> Vec<String> {
    secrets::values(config).into_iter().filter(EntryValue::is_in_clear).map(|value| value.text).collect()
}

fn stored(settings: &Settings, name: &str) -> Option<String> {
    Some(settings.secrets().get(name).ok()??.expose_secret().into())
}

/// The entry with its secrets in their places, as far as they can be had. May block on the keychain.
pub(super) fn unsealed(settings: &Settings, config: &ServerConfig) -> ServerConfig {
    secrets::replaced(config, |value| match &value.kind {
        Kind::Sealed(name) => stored(settings, name),
        _ => None,
    })
}

/// With no keychain a sealed value is lost at exit, so then a doubtful one stays, and so does one that the file already
/// has in clear. It stores nothing, and may block on the keychain.
pub(super) fn seal(settings: &Settings, server: &str, config: &ServerConfig, sealing: &Sealing) -> Sealed {
    let written = settings.server_parts(server).ok().flatten().map(|parts| in_clear(&parts.config)).unwrap_or_default();
    let (suspects, in_use) = (in_clear(config), secrets::stored_names(config));
    let has_keychain = LazyCell::new(|| settings.secrets().has_keychain());
    let (mut taken, mut labels, mut values) = (IndexMap::new(), Vec::new(), Vec::new());
    let (mut cleared, mut problem) = (Vec::new(), None);
    let mut config = secrets::replaced(config, |EntryValue { label, text, kind, .. }| {
        let choice = sealing.get(label).copied();
        let sealed = choice.unwrap_or_else(|| match kind {
            Kind::Plain => false,
            Kind::Sealed(_) => true,
            // In the file it is a command.
            Kind::Secret if written.contains(text) => !text.starts_with('!') && *has_keychain,
            Kind::Secret => true,
            Kind::MaybeSecret => *has_keychain,
        });
        let is_harmless = *kind == Kind::Plain && !suspects.iter().any(|suspect| text.contains(suspect));
        values.push(ServerValue {
            label: label.clone(),
            sealed,
            shown: is_harmless.then(|| ellipsize(text, 40).into()),
        });
        match (kind, sealed) {
            (Kind::Sealed(_), true) | (Kind::Plain, false) => None,
            (Kind::Sealed(name), false) => {
                // In the file, these would be run or expanded.
                let secret = stored(settings, name).filter(|secret| !secret.starts_with('!') && !secret.contains("${"));
                if secret.is_none() {
                    problem = Some(format!("{label} cannot be unsealed. Enter its value again."));
                }
                cleared.extend(secret.clone());
                secret
            }
            (_, false) => {
                cleared.extend(choice.map(|_| text.clone()));
                None
            }
            (_, true) => {
                let plain = format!("{}{label}", secret_prefix(server))
                    .replace(|c: char| !c.is_alphanumeric() && !"/_-".contains(c), "_");
                let mut names = std::iter::once(plain.clone()).chain((2..).map(|number| format!("{plain}-{number}")));
                let name = names.find(|name| !in_use.contains(name) && !taken.contains_key(name))?;
                taken.insert(name.clone(), text.clone());
                labels.push(label.clone());
                Some(reference(&name))
            }
        }
    });
    config.not_secret.retain(|label| sealing.get(label) != Some(&true));
    let is_cleared = |value: &EntryValue| value.is_in_clear() && cleared.iter().any(|text| text.contains(&value.text));
    let now_plain = secrets::values(&config).into_iter().filter(is_cleared);
    config.not_secret.extend(now_plain.map(|value| value.label));

    let target = taken.keys().fold(entry::describe(&config), |target, name| target.replace(&reference(name), MASK));
    let problem = problem.or_else(|| entry::check(&config).err().map(|error| error.message));
    Sealed { config, taken, preview: ServerPreview { target, secrets: labels, values, problem } }
}

impl Sealed {
    pub fn checked(self) -> Result<Self> {
        self.preview.problem.clone().map_or(Ok(self), |problem| Err(Error::invalid(problem)))
    }
}

/// The stored secrets that a server's entry refers to, even if it is broken.
pub(super) fn names_in_use(settings: &Settings, server: &str) -> Result<Vec<String>> {
    let parts = settings.server_parts(server)?.unwrap_or_default();
    Ok(secrets::stored_names(&(parts.config, parts.unread)))
}

/// Deletes those of `earlier` that were saved for this server and that no entry refers to any more.
pub(super) fn drop_unused(settings: &Settings, server: &str, mut earlier: Vec<String>) -> Result<()> {
    earlier.retain(|name| name.starts_with(&secret_prefix(server)));
    for other in settings.servers()?.keys() {
        // An entry that cannot even be split may refer to any of them.
        let Ok(in_use) = names_in_use(settings, other) else { return Ok(()) };
        earlier.retain(|name| !in_use.contains(name));
    }
    earlier.iter().try_for_each(|name| settings.secrets().delete(name))
}
