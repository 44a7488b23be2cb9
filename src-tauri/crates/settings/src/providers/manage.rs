//! The changes that Settings and `readback key` make to providers.

use readback_types::{Api, Error, ErrorCode, ModelInfo, ModelKind, Price, Result};
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::{Value, json};
use ts_rs::TS;

use super::built_in::LOCAL;
use super::endpoint::{header_value, is_account_id, web_address};
use super::{AccountSetting, SECTION, provider_secret_name};
use crate::{Kept, Settings, SettingsFile};

/// A server of the user's own.
#[derive(Clone, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct NewProvider {
    pub id: String,
    pub base_url: String,
    pub api: Api,
    /// It goes to the secret store, never to `models.json`.
    pub key: Option<String>,
}

/// What `models.json` records of a model that the user picked or typed.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct NewModel {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: ModelKind,
    pub name: Option<String>,
    pub input: Option<Vec<String>>,
    #[ts(optional = nullable)]
    pub context_window: Option<u64>,
    #[ts(optional = nullable)]
    pub max_tokens: Option<u64>,
    #[ts(optional = nullable)]
    pub cost: Option<Price>,
    pub reasoning: Option<bool>,
}

impl From<ModelInfo> for NewModel {
    fn from(ModelInfo { id, kind, name, input, context_window, max_tokens, cost, reasoning, .. }: ModelInfo) -> Self {
        Self { id, kind, name: Some(name), input: Some(input), context_window, max_tokens, cost, reasoning }
    }
}

impl Settings {
    pub fn add_provider(&self, new: &NewProvider) -> Result<()> {
        let (id, base_url) = (new.id.trim(), new.base_url.trim());
        if id.is_empty() || !id.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) {
            return Err(Error::invalid("Name the server with letters, digits, - and _, such as my-server."));
        }
        if self.provider_table()?.contains_key(id) {
            return Err(Error::new(
                ErrorCode::Conflict,
                format!("There is already a provider {id}. Use another name."),
            ));
        }
        check_address(base_url)?;
        match new.key.as_deref().filter(|key| !key.trim().is_empty()) {
            Some(key) => drop(self.store_key(id, key)?),
            // A key that an earlier provider of this name left behind must not reach the new address.
            None => self.secrets().delete(&provider_secret_name(id))?,
        }
        self.set(SettingsFile::Models, &[SECTION, id], Some(json!({"baseUrl": base_url, "api": new.api})))
    }

    /// Removes the provider's entry and its saved key. A built-in provider goes back to its defaults.
    /// A default model that can no longer be called is unset.
    pub fn remove_provider(&self, id: &str) -> Result<()> {
        self.set(SettingsFile::Models, &[SECTION, id], None)?;
        self.secrets().delete(&provider_secret_name(id))?;
        if self.has_credentials(id) { Ok(()) } else { self.unset_defaults_of(id) }
    }

    pub fn set_provider_address(&self, id: &str, base_url: &str) -> Result<()> {
        self.hosted_provider(id)?;
        check_address(base_url.trim())?;
        self.set(SettingsFile::Models, &[SECTION, id, "baseUrl"], Some(base_url.trim().into()))
    }

    pub fn save_provider_key(&self, id: &str, key: &str) -> Result<Kept> {
        self.hosted_provider(id)?;
        self.store_key(id, key)
    }

    /// A blank value removes the setting.
    pub fn set_provider_account(&self, id: &str, setting: AccountSetting, value: &str) -> Result<()> {
        self.hosted_provider(id)?;
        let value = Some(value.trim()).filter(|value| !value.is_empty());
        if value.is_some_and(|value| !is_account_id(value)) {
            return Err(Error::invalid("An id is made of letters, digits, - and _. Copy it from the dashboard again."));
        }
        self.set(SettingsFile::Models, &[SECTION, id, setting.key()], value.map(Value::from))
    }

    /// Adds a model to the provider's entry, unless the provider lists it already.
    pub fn add_model(&self, provider: &str, model: &NewModel) -> Result<()> {
        self.hosted_provider(provider)?;
        let id = model.id.trim();
        if id.is_empty() {
            return Err(Error::invalid("Type the model's id, as its provider spells it."));
        }
        let listed = &self.provider_table()?[provider].models;
        if listed.iter().any(|other| other.info.id == id && other.info.kind == model.kind) {
            return Ok(());
        }
        let mut entry = json!({
            "id": id,
            "type": model.kind,
            "name": model.name.as_ref().filter(|name| *name != id),
            "input": model.input.as_ref().filter(|input| **input != ["text"]),
            "contextWindow": model.context_window,
            "maxTokens": model.max_tokens,
            "cost": model.cost,
            "reasoning": model.reasoning,
        });
        entry.as_object_mut().into_iter().for_each(|members| members.retain(|_, value| !value.is_null()));
        self.update_models(provider, |models| models.push(entry))
    }

    pub fn remove_model(&self, provider: &str, id: &str, kind: ModelKind) -> Result<()> {
        let is_of_kind = |entry: &Value| entry.get("type").is_none_or(|written| *written == json!(kind));
        self.update_models(provider, |models| {
            // An entry that names its kind goes first, as a chat model and a classifier may share an id.
            let exact = models.iter().position(|entry| entry["id"] == id && entry["type"] == json!(kind));
            let at = exact.or_else(|| models.iter().position(|entry| entry["id"] == id && is_of_kind(entry)));
            if let Some(at) = at {
                models.remove(at);
            }
        })
    }

    /// Points the on-device model `id` at a folder of the user's own, or back at the standard weights.
    pub fn set_model_folder(&self, id: &str, folder: Option<&str>) -> Result<()> {
        self.update_models(LOCAL, |models| {
            models.retain(|entry| entry["id"] != id);
            models.extend(folder.map(|folder| json!({"id": id, "path": folder.replace("${", "$${")})));
        })
    }

    fn update_models(&self, provider: &str, change: impl FnOnce(&mut Vec<Value>)) -> Result<()> {
        self.update(SettingsFile::Models, &[SECTION, provider, "models"], |written| {
            let mut models = match written {
                Some(Value::Array(models)) => models,
                None | Some(Value::Null) => Vec::new(),
                // Not a list: the provider reports it, and it stays as written.
                other => return other,
            };
            change(&mut models);
            (!models.is_empty()).then_some(Value::Array(models))
        })
    }

    fn store_key(&self, id: &str, key: &str) -> Result<Kept> {
        let key = header_value(key.trim()).ok().filter(|key| !key.expose_secret().is_empty());
        let key =
            key.ok_or_else(|| Error::invalid("A key is one line of ASCII letters, digits and signs. Copy it again."))?;
        self.secrets().set(&provider_secret_name(id), key.expose_secret())
    }

    fn hosted_provider(&self, id: &str) -> Result<()> {
        match self.provider_table()? {
            _ if id == LOCAL => Err(Error::invalid("The on-device readers take no key and no address.")),
            providers if providers.contains_key(id) => Ok(()),
            providers => Err(self.unknown_provider(id, &providers)),
        }
    }
}

fn check_address(address: &str) -> Result<()> {
    match web_address(address) {
        None => Err(Error::invalid("Start the address with http:// or https://, as in http://localhost:8080/v1.")),
        Some(url) if url.password().is_some() => {
            Err(Error::invalid("Leave the password out of the address, which is saved in clear. Enter it as the key."))
        }
        Some(_) => Ok(()),
    }
}
