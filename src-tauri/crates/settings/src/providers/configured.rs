//! `models.json`: users' own providers, and their changes to the built-in ones.

use indexmap::IndexMap;
use readback_types::{Api, ModelInfo, ModelKind, Price, Result};
use serde::Deserialize;

use super::built_in::{self, LOCAL};
use super::{AccountSetting, Model, Provider, Providers, SECTION};
use crate::document::Document;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct ProviderEntry {
    name: Option<String>,
    /// Passing over an SDK's spelling would send text to the provider in place of the user's proxy.
    #[serde(alias = "baseURL", alias = "base_url")]
    base_url: Option<String>,
    api: Option<String>,
    #[serde(alias = "api_key")]
    api_key: Option<String>,
    headers: IndexMap<String, String>,
    account_id: Option<String>,
    gateway_id: Option<String>,
    models: Vec<ModelEntry>,
    model_overrides: IndexMap<String, ModelEntry>,
    classifier_model_overrides: IndexMap<String, ModelEntry>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "a model, written as { \"id\": \"NAME\" }")]
struct ModelEntry {
    id: String,
    #[serde(rename = "type")]
    kind: Option<EntryKind>,
    name: Option<String>,
    api: Option<String>,
    #[serde(alias = "baseURL", alias = "base_url")]
    base_url: Option<String>,
    /// An on-device model's folder.
    path: Option<String>,
    headers: IndexMap<String, String>,
    input: Option<Vec<String>>,
    /// Some programs write every number with a point.
    context_window: Option<f64>,
    max_tokens: Option<f64>,
    cost: Option<CostEntry>,
    reasoning: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum EntryKind {
    Chat,
    Classifier,
    Extractor,
    Ocr,
    /// Pi's image generators, which are passed over.
    Image,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CostEntry {
    input: Option<f64>,
    output: Option<f64>,
    cache_read: Option<f64>,
    cache_write: Option<f64>,
}

pub(super) fn read(document: &Document) -> Result<Providers> {
    document.refuse_misplaced(SECTION, &["baseUrl", "apiKey"])?;
    let mut providers = built_in::providers();
    for (id, entry) in document.entries(SECTION)? {
        let provider = providers.entry(id).or_insert_with_key(|id| Provider::named(id));
        provider.configured = true;
        let configure = |entry: Document| {
            let problem = provider.configure(entry.parse()?).err();
            problem.map_or(Ok(()), |problem| Err(entry.error(format!("the provider \"{}\" {problem}", provider.id))))
        };
        provider.problem = entry.and_then(configure).err();
    }
    Ok(providers)
}

impl Provider {
    /// An error completes a sentence that starts with the provider's name.
    fn configure(&mut self, entry: ProviderEntry) -> Result<(), String> {
        if self.id.is_empty() || self.id.contains('/') {
            return Err("needs an id with no slash in it. Rename it.".into());
        }
        let names_a_service = |model: &ModelEntry| model.base_url.is_some() || model.api.is_some();
        let is_hosted = entry.base_url.is_some() || entry.api.is_some() || entry.models.iter().any(names_a_service);
        // `local` skips the consent that hosted readers need, so it must never lead to an address.
        if self.id == LOCAL && is_hosted {
            return Err("is reserved for the on-device readers and takes no baseUrl or api. Give your server another \
                        id. To use a model folder of your own, set \"path\" on the model."
                .into());
        }

        match entry.api.as_deref().map(parse_api).transpose()? {
            Some(Api::SystemOne) => self.apis.extend([(ModelKind::Classifier, Api::SystemOne)]),
            Some(Api::WorkersAi) => {
                self.apis.extend([(ModelKind::Classifier, Api::WorkersAi), (ModelKind::Extractor, Api::WorkersAi)]);
            }
            Some(api) => self.apis.extend([(ModelKind::Chat, api)]),
            None if !self.built_in => self.apis.extend([(ModelKind::Chat, Api::OpenAiCompletions)]),
            None => {}
        }
        for model in &mut self.models {
            model.info.api = self.apis.get(&model.info.kind).copied().unwrap_or(model.info.api);
        }
        self.name = entry.name.unwrap_or(self.name.clone());
        self.base_url = entry.base_url.unwrap_or(self.base_url.clone());
        self.api_key = entry.api_key.filter(|key| !key.trim().is_empty());
        self.headers = entry.headers;
        let account = [(AccountSetting::AccountId, entry.account_id), (AccountSetting::GatewayId, entry.gateway_id)];
        self.account = account.into_iter().filter_map(|(setting, value)| Some((setting, value?))).collect();

        entry.models.into_iter().try_for_each(|model| self.declare(model))?;
        let overrides =
            [(ModelKind::Chat, entry.model_overrides), (ModelKind::Classifier, entry.classifier_model_overrides)];
        for (kind, overrides) in overrides {
            for model in self.models.iter_mut().filter(|model| model.info.kind == kind) {
                if let Some(changes) = overrides.get(&model.info.id) {
                    changes.describe(&mut model.info);
                    model.headers.extend(changes.headers.clone());
                }
            }
        }
        let has_own_addresses = !self.models.is_empty() && self.models.iter().all(|model| model.location.is_some());
        if self.base_url.trim().is_empty() && self.id != LOCAL && !has_own_addresses {
            return Err("has no address. Add a \"baseUrl\", such as \"http://localhost:8080/v1\".".into());
        }
        Ok(())
    }

    /// Adds a model, or changes the listed one of the same kind and id.
    fn declare(&mut self, entry: ModelEntry) -> Result<(), String> {
        let id = entry.id.trim();
        if id.is_empty() {
            return Err("has a model with no id. Write each as { \"id\": \"NAME\" }.".into());
        }
        if entry.kind == Some(EntryKind::Image) {
            return Ok(());
        }
        let api = entry.api.as_deref().map(parse_api).transpose()?;
        let listed_kind = self.models.iter().find(|model| model.info.id == id).map(|model| model.info.kind);
        let kind = match (entry.kind, api) {
            (_, Some(api)) if is_chat(api) => ModelKind::Chat,
            (Some(EntryKind::Chat | EntryKind::Image), _) => ModelKind::Chat,
            (Some(EntryKind::Classifier), _) => ModelKind::Classifier,
            (Some(EntryKind::Extractor), _) => ModelKind::Extractor,
            (Some(EntryKind::Ocr), _) => ModelKind::Ocr,
            (None, None) if self.built_in && listed_kind.is_some() => listed_kind.unwrap_or_default(),
            (None, None) if self.apis.contains_key(&ModelKind::Chat) || self.id == LOCAL => ModelKind::Chat,
            (None, _) => ModelKind::Classifier,
        };
        let (kind, api) = match (kind, api.or(self.apis.get(&kind).copied())) {
            (ModelKind::Ocr, _) if listed_kind != Some(kind) => {
                return Err(format!("cannot serve \"{id}\" for OCR. The only OCR model is local/ocr."));
            }
            (ModelKind::Ocr, _) => (kind, Api::OnDevice),
            (ModelKind::Chat, _) if self.id == LOCAL => {
                return Err(format!("needs a \"type\" of \"extractor\" or \"classifier\" for the model \"{id}\"."));
            }
            _ if self.id == LOCAL => (kind, Api::OnDevice),
            (ModelKind::Chat, api) => (kind, api.filter(|&api| is_chat(api)).unwrap_or(Api::OpenAiCompletions)),
            (_, Some(api)) => (kind, api),
            (ModelKind::Classifier, None) => (kind, Api::SystemOne),
            // A provider with no extraction protocol reads through its chat model.
            (ModelKind::Extractor, None) => match self.apis.get(&ModelKind::Chat) {
                Some(&api) => (ModelKind::Chat, api),
                None => return Err(format!("cannot serve the extractor \"{id}\". Give the model an \"api\".")),
            },
        };

        let listed = self.models.iter().position(|model| model.info.id == id && model.info.kind == kind);
        if api == Api::OnDevice && listed.is_none() && entry.path.is_none() {
            return Err(format!("needs a \"path\" to the folder of the model \"{id}\"."));
        }
        let at = listed.unwrap_or_else(|| {
            self.models.push(Model { added: true, ..self.model(id, kind, api) });
            self.models.len() - 1
        });
        let model = &mut self.models[at];
        entry.describe(&mut model.info);
        model.info.api = api;
        model.location = if api == Api::OnDevice { entry.path } else { entry.base_url };
        model.headers = entry.headers;
        Ok(())
    }
}

impl ModelEntry {
    fn describe(&self, info: &mut ModelInfo) {
        info.name = self.name.clone().unwrap_or(info.name.clone());
        info.input = self.input.clone().unwrap_or(info.input.clone());
        let tokens = |count: Option<f64>| count.filter(|count| *count >= 1.0).map(|count| count as u64);
        info.context_window = tokens(self.context_window).or(info.context_window);
        info.max_tokens = tokens(self.max_tokens).or(info.max_tokens);
        info.reasoning = self.reasoning.or(info.reasoning);
        if let Some(cost) = &self.cost {
            info.cost = cost.over(info.cost, info.kind);
        }
    }
}

impl CostEntry {
    /// Half a price is an unknown price, not a low one. A reader's output is free.
    fn over(&self, listed: Option<Price>, kind: ModelKind) -> Option<Price> {
        let input = self.input.or(listed.map(|price| price.input))?;
        Some(Price {
            input,
            output: self.output.or(listed.map(|price| price.output)).or((kind != ModelKind::Chat).then_some(0.0))?,
            cache_read: self.cache_read.or(listed.map(|price| price.cache_read)).unwrap_or(input),
            cache_write: self.cache_write.or(listed.map(|price| price.cache_write)).unwrap_or(input),
        })
    }
}

fn is_chat(api: Api) -> bool {
    !matches!(api, Api::SystemOne | Api::WorkersAi | Api::OnDevice)
}

fn parse_api(name: &str) -> Result<Api, String> {
    serde_json::from_value(name.into()).ok().filter(|&api| api != Api::OnDevice).ok_or_else(|| {
        format!(
            "names the unknown api \"{name}\". Use openai-completions, openai-responses, anthropic-messages, \
             google-generative-ai, typesafe-system-one or cloudflare-workers-ai-system-one."
        )
    })
}
