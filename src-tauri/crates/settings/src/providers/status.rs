//! What each provider has and lacks, worked out without the keychain or the network.

use std::fmt;

use readback_types::{ModelInfo, ModelKind, Result};
use serde::Serialize;
use ts_rs::TS;

use super::endpoint::header_value;
use super::{AccountSetting, Provider, provider_secret_name};
use crate::expand::{Piece, Syntax, pieces};
use crate::{Kept, Settings};

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ProviderStatus {
    pub id: String,
    pub name: String,
    pub built_in: bool,
    /// It has an entry in `models.json`.
    pub configured: bool,
    /// As written.
    pub base_url: String,
    /// The kinds of model that it serves.
    pub kinds: Vec<ModelKind>,
    pub key: Option<KeySource>,
    /// The usual variable for its key. `None` when it can do without a key.
    pub key_variable: Option<String>,
    /// What it needs besides a key, with the values that it has.
    pub account: Vec<(AccountSetting, Option<String>)>,
    pub models: Vec<ListedModel>,
    /// Why its entry in `models.json` is broken.
    pub problem: Option<String>,
    /// What must be supplied before it can be called.
    pub missing: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct ListedModel {
    pub info: ModelInfo,
    /// Only `models.json` lists it, so it can be removed.
    pub added: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "type", content = "name", rename_all = "camelCase")]
pub enum KeySource {
    Keychain,
    /// Held until exit, for want of a keychain.
    Memory,
    /// Written in `models.json`.
    File,
    Variable(String),
}

impl fmt::Display for KeySource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Keychain => write!(f, "Key in the secret store."),
            Self::Memory => write!(f, "Key held until Readback exits."),
            Self::File => write!(f, "Key written in models.json."),
            Self::Variable(name) => write!(f, "Key from {name}."),
        }
    }
}

impl ProviderStatus {
    /// What it still lacks, if the user has begun to set it up.
    pub fn unfinished(&self) -> Option<&str> {
        let has_variable = self.key_variable.as_ref().and_then(std::env::var_os).is_some_and(|key| !key.is_empty());
        self.missing.as_deref().filter(|_| self.configured || self.key.is_some() || has_variable)
    }

    pub fn is_ready(&self) -> bool {
        self.problem.is_none() && self.missing.is_none()
    }
}

impl Settings {
    pub fn providers(&self) -> Result<Vec<ProviderStatus>> {
        Ok(self.provider_table()?.values().map(|provider| self.status(provider)).collect())
    }

    /// Whether the provider has all that a call needs, which for some is no key at all.
    pub fn has_credentials(&self, provider: &str) -> bool {
        self.provider_table().is_ok_and(|table| table.get(provider).is_some_and(|found| self.status(found).is_ready()))
    }

    fn status(&self, provider: &Provider) -> ProviderStatus {
        let key = self.key_source(provider);
        let account: Vec<_> =
            provider.account_settings.iter().map(|&setting| (setting, self.account_value(provider, setting))).collect();
        let is_needed = |setting: AccountSetting| {
            setting == AccountSetting::GatewayId || provider.base_url.contains(setting.variable())
        };
        let missing_account =
            account.iter().filter(|(setting, _)| is_needed(*setting)).find_map(|(_, id)| id.clone().err());
        let missing_key = match &key {
            Ok(Some(_)) => None,
            Ok(None) => provider.missing_key(),
            Err(unset) => Some(unset.clone()),
        };
        let serves = |kind: &ModelKind| {
            provider.apis.contains_key(kind) || provider.models.iter().any(|model| model.info.kind == *kind)
        };
        ProviderStatus {
            id: provider.id.clone(),
            name: provider.name.clone(),
            built_in: provider.built_in,
            configured: provider.configured,
            base_url: provider.base_url.clone(),
            kinds: [ModelKind::Chat, ModelKind::Classifier, ModelKind::Extractor].into_iter().filter(serves).collect(),
            key: key.ok().flatten(),
            key_variable: provider.key_variables.first().map(|&name| name.to_owned()),
            account: account.into_iter().map(|(setting, value)| (setting, value.ok())).collect(),
            models: provider
                .models
                .iter()
                .map(|model| ListedModel { info: model.info.clone(), added: model.added })
                .collect(),
            problem: provider.problem.as_ref().map(ToString::to_string),
            missing: missing_key.or(missing_account).map(|error| error.message),
        }
    }

    /// Fails when `apiKey` refers to something that is not there, or the key cannot be sent.
    fn key_source(&self, provider: &Provider) -> Result<Option<KeySource>> {
        let stored = |name: &str| match self.secrets().kept(name).ok()?? {
            Kept::Saved => Some(KeySource::Keychain),
            Kept::UntilExit => Some(KeySource::Memory),
        };
        if let Some(source) = stored(&provider_secret_name(&provider.id)) {
            return Ok(Some(source));
        }
        let Some(written) = &provider.api_key else {
            let set = provider.key_variables.iter().find_map(|&name| Some((name, self.variable(name)?)));
            let check = |(name, key): (&str, String)| match header_value(&key) {
                Ok(_) => Ok(KeySource::Variable(name.to_owned())),
                Err(error) => Err(error.during(name)),
            };
            return set.map(check).transpose();
        };
        let source = pieces(written, Syntax::Credential).find_map(|piece| match piece {
            Piece::Text(_) => None,
            Piece::Variable { name, .. } => Some(KeySource::Variable(name.to_owned())),
            Piece::Secret(name) => stored(name),
        });
        if source != Some(KeySource::Keychain) {
            self.credential(written)?;
        }
        Ok(source.or(Some(KeySource::File)))
    }
}
