//! Model providers: the built-in ones, with `models.json` laid over them.

mod built_in;
mod configured;
mod endpoint;
mod manage;
mod status;

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use readback_types::{Api, Error, ModelInfo, ModelKind, Price, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use built_in::PROVIDER_KEY_VARIABLES;
pub use manage::{NewModel, NewProvider};
pub use status::{KeySource, ListedModel, ProviderStatus};

use crate::expand::{Piece, Syntax, pieces};
use crate::{Settings, SettingsFile};

const SECTION: &str = "providers";

pub(crate) type Providers = IndexMap<String, Provider>;

/// Values are as written: references in them expand when a model is called.
#[derive(Clone, Default)]
pub(crate) struct Provider {
    id: String,
    name: String,
    built_in: bool,
    base_url: String,
    /// The protocol for each kind of model that the provider serves.
    apis: HashMap<ModelKind, Api>,
    /// Empty when the provider can do without a key.
    key_variables: Vec<&'static str>,
    api_key: Option<String>,
    headers: IndexMap<String, String>,
    /// What the provider needs besides a key, and the values that `models.json` gives.
    account_settings: Vec<AccountSetting>,
    account: HashMap<AccountSetting, String>,
    models: Vec<Model>,
    /// It has an entry in `models.json`.
    configured: bool,
    /// Why its entry in `models.json` cannot be used.
    problem: Option<Error>,
}

#[derive(Clone)]
struct Model {
    info: ModelInfo,
    /// Overrides the provider's address. For an on-device model, the user's own folder.
    location: Option<String>,
    headers: IndexMap<String, String>,
    /// Only `models.json` lists it.
    added: bool,
}

/// Cloudflare's ids. Each is named as its key in `models.json`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum AccountSetting {
    AccountId,
    GatewayId,
}

impl AccountSetting {
    pub fn key(self) -> &'static str {
        match self {
            Self::AccountId => "accountId",
            Self::GatewayId => "gatewayId",
        }
    }

    fn variable(self) -> &'static str {
        match self {
            Self::AccountId => "CLOUDFLARE_ACCOUNT_ID",
            Self::GatewayId => "CLOUDFLARE_GATEWAY_ID",
        }
    }
}

/// The name under which the secret store keeps a provider's key.
pub fn provider_secret_name(provider: &str) -> String {
    format!("provider.{provider}")
}

impl From<ModelInfo> for Model {
    fn from(info: ModelInfo) -> Self {
        Self { info, location: None, headers: IndexMap::new(), added: false }
    }
}

impl Provider {
    fn named(id: &str) -> Self {
        Self { id: id.to_owned(), name: id.to_owned(), ..Self::default() }
    }

    /// A model of this provider about which nothing more is known.
    fn model(&self, id: &str, kind: ModelKind, api: Api) -> Model {
        Model::from(ModelInfo {
            kind,
            provider: self.id.clone(),
            id: id.to_owned(),
            name: id.to_owned(),
            api,
            input: vec!["text".to_owned()],
            context_window: None,
            max_tokens: None,
            cost: (api == Api::OnDevice).then(Price::default),
            reasoning: None,
        })
    }

    fn is_cloudflare(&self) -> bool {
        self.account_settings.contains(&AccountSetting::AccountId)
    }
}

impl Settings {
    /// Every listed model, whether or not its provider has a key.
    pub fn models(&self) -> Result<Vec<ModelInfo>> {
        let providers = self.provider_table()?;
        Ok(providers.values().flat_map(|provider| &provider.models).map(|model| model.info.clone()).collect())
    }

    /// The variables that hold a provider's key: the usual ones, and those that `models.json` refers to.
    pub fn key_variables(&self) -> Vec<String> {
        let mut names: Vec<String> = PROVIDER_KEY_VARIABLES.iter().map(|&name| name.to_owned()).collect();
        for provider in self.provider_table().iter().flat_map(|providers| providers.values()) {
            let model_headers = provider.models.iter().flat_map(|model| model.headers.values());
            let credentials = provider.api_key.iter().chain(provider.headers.values()).chain(model_headers);
            for piece in credentials.flat_map(|text| pieces(text, Syntax::Credential)) {
                if let Piece::Variable { name, .. } = piece {
                    names.push(name.to_owned());
                }
            }
        }
        names
    }

    fn provider_table(&self) -> Result<Arc<Providers>> {
        self.0.providers.get(self, SettingsFile::Models, |document| configured::read(document).map(Arc::new))
    }
}

#[cfg(test)]
mod tests;
