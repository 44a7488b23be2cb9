//! The home folder, its settings files and secrets.

mod document;
mod edit;
mod expand;
mod home;
mod preferences;
mod providers;
mod secrets;
mod servers;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use readback_types::{Error, ErrorCode, Result};

use document::Cached;
pub use document::SettingsFile;
pub use home::FileLock;
use home::Home;
pub use preferences::{PreferenceChange, Preferences};
pub use providers::{
    AccountSetting, KeySource, ListedModel, NewModel, NewProvider, PROVIDER_KEY_VARIABLES, ProviderStatus,
    provider_secret_name,
};
pub use secrets::{Kept, Secrets};
pub use servers::EntryParts;

/// Reads an environment variable.
type Environment = fn(&str) -> Option<String>;

/// A handle on one home folder. Its getters see a file's changes as soon as they are saved.
#[derive(Clone)]
pub struct Settings(Arc<Shared>);

struct Shared {
    home: Home,
    environment: Environment,
    secrets: Secrets,
    preferences: Cached<Preferences>,
    providers: Cached<Arc<providers::Providers>>,
    servers: Cached<servers::Servers>,
}

impl Settings {
    /// Opens `home`, else `READBACK_HOME`, else the platform's folder. A broken file fails only its own getters.
    pub fn open(home: Option<PathBuf>) -> Result<Self> {
        let home = Home::open(home)?;
        Ok(Self::new(home.clone(), |name| std::env::var(name).ok(), Secrets::new(home)))
    }

    fn new(home: Home, environment: Environment, secrets: Secrets) -> Self {
        Self(Arc::new(Shared {
            secrets,
            home,
            environment,
            preferences: Cached::default(),
            providers: Cached::default(),
            servers: Cached::default(),
        }))
    }

    pub fn home(&self) -> &Path {
        self.0.home.path()
    }

    pub fn path(&self, file: SettingsFile) -> PathBuf {
        self.home().join(file.name())
    }

    /// Blocks until no other thread or process of this home holds the lock `name`.
    pub fn lock(&self, name: &str) -> Result<FileLock> {
        self.0.home.lock(name)
    }

    /// `None` while another thread or process holds the lock.
    pub fn try_lock(&self, name: &str) -> Result<Option<FileLock>> {
        self.0.home.try_lock(name)
    }

    pub fn secrets(&self) -> &Secrets {
        &self.0.secrets
    }

    /// From now on, a secret that no keychain can protect is held until exit in place of being refused.
    pub fn keep_secrets_in_memory(&self) {
        self.0.secrets.allow_memory();
    }

    /// A variable's value, unless it is unset or blank.
    fn variable(&self, name: &str) -> Option<String> {
        (self.0.environment)(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }
}

fn settings_error(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::Settings, message)
}

#[cfg(test)]
mod tests;
