//! Providers: their keys and models, a test of each, and servers that run on this computer.

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use readback_chat::list_models;
use readback_pace::Window;
use readback_reader::ClassifyRequest;
use readback_settings::{AccountSetting, Kept, NewModel, NewProvider, ProviderStatus, provider_secret_name};
use readback_types::{Api, Endpoint, Error, ErrorCode, ModelInfo, ModelKind, ModelRef, Question, Result};
use serde::Serialize;
use tokio::time::timeout;
use ts_rs::TS;

use crate::Workbench;

const TEST_DEADLINE: Duration = Duration::from_secs(20);
const LOCAL_DEADLINE: Duration = Duration::from_secs(3);
const MAX_PORTS: usize = 16;

/// The provider id and the name of the program that usually listens on a port.
const USUAL_SERVERS: [(u16, &str, &str); 3] =
    [(11434, "ollama", "Ollama"), (1234, "lm-studio", "LM Studio"), (8080, "llama-cpp", "llama.cpp")];

/// An OpenAI-compatible server on this computer.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct LocalServer {
    pub port: u16,
    pub name: String,
    pub models: Vec<ModelInfo>,
    #[serde(skip)]
    provider: String,
    pub base_url: String,
}

impl Workbench {
    pub async fn providers(&self) -> Result<Vec<ProviderStatus>> {
        self.settings.providers()
    }

    pub async fn add_provider(&self, provider: NewProvider) -> Result<()> {
        self.change_settings(move |settings| settings.add_provider(&provider)).await
    }

    pub async fn remove_provider(&self, provider: String) -> Result<()> {
        self.change_settings(move |settings| settings.remove_provider(&provider)).await
    }

    pub async fn set_provider_address(&self, provider: String, base_url: String) -> Result<()> {
        self.change_settings(move |settings| settings.set_provider_address(&provider, &base_url)).await
    }

    pub async fn set_provider_account(&self, provider: String, setting: AccountSetting, value: String) -> Result<()> {
        self.change_settings(move |settings| settings.set_provider_account(&provider, setting, &value)).await
    }

    pub async fn save_provider_key(&self, provider: String, key: String) -> Result<Kept> {
        self.change_settings(move |settings| settings.save_provider_key(&provider, &key)).await
    }

    pub async fn remove_provider_key(&self, provider: String) -> Result<()> {
        self.change_settings(move |settings| {
            let name = provider_secret_name(&provider);
            match settings.secrets().kept(&name)? {
                Some(_) => settings.secrets().delete(&name),
                None => Err(Error::not_found(format!("No key is saved for {provider}."))),
            }
        })
        .await
    }

    pub async fn add_model(&self, provider: String, model: NewModel) -> Result<()> {
        self.change_settings(move |settings| settings.add_model(&provider, &model)).await
    }

    pub async fn remove_model(&self, provider: String, id: String, kind: ModelKind) -> Result<()> {
        self.change_settings(move |settings| settings.remove_model(&provider, &id, kind)).await
    }

    /// Proves the address and the key, with none of the user's text. Returns the models that the provider offers.
    pub async fn test_provider(&self, provider: String) -> Result<Vec<ModelInfo>> {
        let status = self.settings.providers()?.into_iter().find(|status| status.id == provider);
        let serves_chat = status.as_ref().is_none_or(|status| status.kinds.contains(&ModelKind::Chat));
        let mut listed = status.into_iter().flat_map(|status| status.models).map(|model| model.info);
        let classifier = listed.find(|model| model.kind == ModelKind::Classifier && !serves_chat);
        let late = format!("{provider} gave no answer in {} s. Check its address.", TEST_DEADLINE.as_secs());
        let test = async {
            if let Some(classifier) = classifier {
                return self.ask_fixed_question(classifier.reference()).await.map(|()| Vec::new());
            }
            let kind = if serves_chat { ModelKind::Chat } else { ModelKind::Classifier };
            let endpoint = self.with_settings(move |settings| settings.listing_endpoint(&provider, kind)).await?;
            Ok(list_models(&endpoint).await?.into_iter().map(|model| ModelInfo { kind, ..model }).collect())
        };
        timeout(TEST_DEADLINE, test).await.map_err(|_| Error::new(ErrorCode::Timeout, late))?
    }

    /// A classifier's service need not list its models, so it is tested by use.
    async fn ask_fixed_question(&self, classifier: ModelRef) -> Result<()> {
        let endpoint =
            self.with_settings(move |settings| settings.endpoint(&classifier, ModelKind::Classifier)).await?;
        let question = Question::Bool { instructions: "Is this a greeting?".into(), criteria: Default::default() };
        let request = ClassifyRequest {
            kept: Default::default(),
            state: Arc::new("Hello.".into()),
            state_is_json: false,
            questions: [("greeting".to_owned(), question)].into(),
            images: Vec::new(),
            chat: None,
        };
        self.readers.classify(&endpoint, &request, &Window::new(1, 1).ticket()).await.result.map(drop)
    }

    /// Asks these ports of this computer, and no others, for their models.
    pub async fn find_local_servers(&self, ports: Vec<u16>) -> Result<Vec<LocalServer>> {
        if ports.len() > MAX_PORTS {
            return Err(Error::new(ErrorCode::Limit, format!("Name at most {MAX_PORTS} ports.")));
        }
        Ok(join_all(ports.into_iter().map(local_server)).await.into_iter().flatten().collect())
    }

    /// Saves the server on `port` with its models. Returns its provider id.
    pub async fn add_local_server(&self, port: u16) -> Result<String> {
        let LocalServer { provider: id, base_url, models, .. } = local_server(port).await?;
        self.change_settings(move |settings| {
            match settings.providers()?.into_iter().find(|provider| provider.id == id) {
                None => {
                    let api = Api::OpenAiCompletions;
                    settings.add_provider(&NewProvider { id: id.clone(), base_url, api, key: None })?;
                }
                Some(known) if known.base_url.replace("//localhost:", "//127.0.0.1:") != base_url => {
                    let advice = "Add this server by its address, under another name.";
                    return Err(Error::new(ErrorCode::Conflict, format!("{id} already has another address. {advice}")));
                }
                Some(_) => {}
            }
            models.into_iter().try_for_each(|model| settings.add_model(&id, &model.into()))?;
            Ok(id)
        })
        .await
    }
}

async fn local_server(port: u16) -> Result<LocalServer> {
    let (provider, name) = match USUAL_SERVERS.iter().find(|usual| usual.0 == port) {
        Some(&(_, provider, name)) => (provider.to_owned(), name.to_owned()),
        None => (format!("localhost-{port}"), format!("Server on port {port}")),
    };
    let base_url = format!("http://127.0.0.1:{port}/v1");
    let model = ModelInfo {
        kind: ModelKind::Chat,
        provider: provider.clone(),
        id: String::new(),
        name: String::new(),
        api: Api::OpenAiCompletions,
        input: Vec::new(),
        context_window: None,
        max_tokens: None,
        cost: None,
        reasoning: None,
    };
    let endpoint = Endpoint { model, base_url: base_url.clone(), key: None, headers: Vec::new() };
    let late =
        |_| Error::new(ErrorCode::Timeout, format!("Port {port} gave no answer. Check that the server is running."));
    let models = timeout(LOCAL_DEADLINE, list_models(&endpoint)).await.map_err(late)??;
    Ok(LocalServer { port, name, models, provider, base_url })
}
