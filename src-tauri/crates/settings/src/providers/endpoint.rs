//! From a model's name to its address, key and headers.

use readback_types::{Api, Endpoint, Error, ModelInfo, ModelKind, ModelRef, Result};
use secrecy::SecretString;
use unicode_normalization::UnicodeNormalization;

use super::built_in::{CLOUDFLARE_MODEL_PREFIX, LOCAL};
use super::{AccountSetting, Model, Provider, Providers, provider_secret_name};
use crate::expand::Syntax;
use crate::{Settings, SettingsFile, settings_error};

impl Settings {
    /// All that is needed to call `model` as `wanted`. An id that is not listed is tried all the same,
    /// and a chat model may serve as a reader. May block on the keychain.
    pub fn endpoint(&self, model: &ModelRef, wanted: ModelKind) -> Result<Endpoint> {
        let providers = self.provider_table()?;
        let provider = self.sound_provider(&model.provider, &providers)?;
        let found = provider.find(&model.id, wanted)?;
        self.resolve(provider, found).map_err(|error| error.during(format!("Cannot use {model}")))
    }

    /// What is known of a chat model, whether or not it can be called.
    pub fn chat_model_info(&self, model: &ModelRef) -> Result<ModelInfo> {
        let providers = self.provider_table()?;
        Ok(self.sound_provider(&model.provider, &providers)?.find(&model.id, ModelKind::Chat)?.info)
    }

    /// Where to ask for the provider's own list of models of one kind. May block on the keychain.
    pub fn listing_endpoint(&self, provider: &str, kind: ModelKind) -> Result<Endpoint> {
        let providers = self.provider_table()?;
        let provider = self.sound_provider(provider, &providers)?;
        self.resolve(provider, provider.find("", kind)?)
            .map_err(|error| error.during(format!("Cannot use {}", provider.id)))
    }

    fn sound_provider<'a>(&self, id: &str, providers: &'a Providers) -> Result<&'a Provider> {
        let provider = providers.get(id).ok_or_else(|| self.unknown_provider(id, providers))?;
        provider.problem.clone().map_or(Ok(provider), Err)
    }

    pub(super) fn unknown_provider(&self, id: &str, providers: &Providers) -> Error {
        let known = Vec::from_iter(providers.keys().map(String::as_str)).join(", ");
        let file = self.path(SettingsFile::Models);
        Error::not_found(format!(
            "There is no provider \"{id}\". Choose from {known}, or add it to {}.",
            file.display()
        ))
    }

    fn resolve(&self, provider: &Provider, model: Model) -> Result<Endpoint> {
        if model.info.api == Api::OnDevice {
            let folder = model.location.map(|folder| self.folder(&folder)).transpose()?;
            return Ok(Endpoint {
                model: model.info,
                base_url: folder.unwrap_or_default(),
                key: None,
                headers: vec![],
            });
        }
        let key = self.key(provider)?;
        let mut written_headers = provider.headers.clone();
        written_headers.extend(model.headers.clone());
        let mut headers = Vec::new();
        for (name, value) in written_headers {
            headers.push((name, self.credential(&value)?));
        }
        if provider.account_settings.contains(&AccountSetting::GatewayId) {
            let gateway = self.account_value(provider, AccountSetting::GatewayId)?;
            headers.push(("cf-aig-gateway-id".to_owned(), gateway.into()));
        }
        Ok(Endpoint { base_url: self.base_url(provider, &model)?, model: model.info, key, headers })
    }

    /// `~` is the user's folder, and a relative path starts at our own.
    fn folder(&self, written: &str) -> Result<String> {
        let folder = self.expand(written)?;
        let folder = match (folder.strip_prefix("~/"), std::env::home_dir()) {
            (Some(rest), Some(user)) => user.join(rest),
            _ => self.home().join(folder),
        };
        Ok(folder.display().to_string())
    }

    fn base_url(&self, provider: &Provider, model: &Model) -> Result<String> {
        let mut address = self.expand(model.location.as_ref().unwrap_or(&provider.base_url).trim())?;
        for setting in [AccountSetting::AccountId, AccountSetting::GatewayId] {
            let placeholder = format!("{{{}}}", setting.variable());
            if address.contains(&placeholder) {
                address = address.replace(&placeholder, &self.account_value(provider, setting)?);
            }
        }
        if web_address(&address).is_none() {
            let file = self.path(SettingsFile::Models);
            let advice = format!("Start it with http:// or https:// in {}.", file.display());
            return Err(settings_error(format!("its baseUrl is not a web address. {advice}")));
        }

        // People paste a request's whole address as often as its base.
        let address = address.trim_end_matches('/');
        let routes = ["/chat/completions", "/responses", "/messages", "/systemone"];
        let base = routes.iter().find_map(|route| address.strip_suffix(route)).unwrap_or(address);
        let unversioned = base.strip_suffix("/v1").unwrap_or(base);
        Ok(match model.info.api {
            Api::WorkersAi | Api::AnthropicMessages => unversioned.to_owned(),
            Api::OpenAiCompletions if provider.is_cloudflare() || provider.id == "ollama" => {
                format!("{unversioned}/v1")
            }
            _ => base.to_owned(),
        })
    }

    /// A saved key, else `apiKey`, else the provider's usual variable.
    fn key(&self, provider: &Provider) -> Result<Option<SecretString>> {
        let saved = self.secrets().get(&provider_secret_name(&provider.id));
        if let Ok(Some(key)) = saved {
            return Ok(Some(key));
        }
        // A saved key that is out of reach, as over SSH with no keychain, gives way to the other two.
        if let Some(written) = &provider.api_key {
            return self.credential(written).map(Some);
        }
        if let Some(key) = provider.key_variables.iter().find_map(|name| self.variable(name)) {
            return header_value(&key).map(Some);
        }
        saved?;
        provider.missing_key().map_or(Ok(None), Err)
    }

    pub(super) fn credential(&self, written: &str) -> Result<SecretString> {
        if written.starts_with('!') {
            return Err(settings_error(
                "its key or a header is a !command, and Readback runs no commands from models.json. \
                 Put the value in a variable and write ${VAR}, or save the key in Settings.",
            ));
        }
        header_value(self.expand_as(written, Syntax::Credential)?.trim())
    }

    pub(super) fn account_value(&self, provider: &Provider, setting: AccountSetting) -> Result<String> {
        let written = provider.account.get(&setting).map(|value| self.expand(value.trim())).transpose()?;
        let (key, variable) = (setting.key(), setting.variable());
        written.or_else(|| self.variable(variable)).filter(|id| is_account_id(id)).ok_or_else(|| {
            settings_error(format!(
                "{} needs its {key}, made of letters, digits, - and _. Set {variable}, or enter it in Settings.",
                provider.name
            ))
        })
    }
}

pub(super) fn is_account_id(id: &str) -> bool {
    !id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
}

pub(super) fn web_address(address: &str) -> Option<url::Url> {
    url::Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// Full-width letters, which an input method types unasked, stand for the plain ones.
pub(super) fn header_value(value: &str) -> Result<SecretString> {
    let value: String = value.nfkc().collect();
    if value.chars().all(|c| matches!(c, ' '..='~')) {
        return Ok(value.into());
    }
    Err(settings_error("its key or a header holds a line break or a character outside ASCII. Copy it again."))
}

impl Provider {
    /// The error for having no key, if the provider needs one.
    pub(super) fn missing_key(&self) -> Option<Error> {
        let variable = self.key_variables.first()?;
        Some(settings_error(format!(
            "{} has no key. Set {variable}, paste a key in Settings, or run `readback key set {}`.",
            self.name, self.id
        )))
    }

    fn find(&self, id: &str, wanted: ModelKind) -> Result<Model> {
        // Cloudflare's own models answer to a short name and a full one.
        let short = |id| if self.is_cloudflare() { str::trim_start_matches(id, CLOUDFLARE_MODEL_PREFIX) } else { id };
        let listed: Vec<_> = self.models.iter().filter(|model| short(&model.info.id) == short(id)).collect();
        let usable = [wanted, ModelKind::Chat];
        if let Some(model) = usable.iter().find_map(|&kind| listed.iter().find(|model| model.info.kind == kind)) {
            return Ok((*model).clone());
        }
        let unlisted = usable.iter().find_map(|kind| Some(self.model(id, *kind, *self.apis.get(kind)?)));
        let (provider, role) = (&self.id, role(wanted));
        match (listed.first(), unlisted) {
            (None, Some(model)) => Ok(model),
            (Some(other), _) => Err(Error::invalid(format!(
                "{provider}/{id} is {}, and {role} is needed here. Choose another model.",
                self::role(other.info.kind)
            ))),
            (None, None) if provider == LOCAL => Err(Error::not_found(format!(
                "There is no on-device model \"{id}\". The built-in readers are local/extractor and local/classifier."
            ))),
            (None, None) => {
                Err(Error::invalid(format!("{} does not offer {role}. Choose another provider.", self.name)))
            }
        }
    }
}

fn role(kind: ModelKind) -> &'static str {
    match kind {
        ModelKind::Chat => "a chat model",
        ModelKind::Classifier => "a classifier",
        ModelKind::Extractor => "an extractor",
        ModelKind::Ocr => "an OCR model",
    }
}
