//! From `models.json` to an address and a key.

use readback_types::ModelKind::{Chat, Classifier, Extractor};
use readback_types::{Api, Endpoint, ModelKind, Price, Result};
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{KeySource, NewModel, NewProvider};
use crate::tests::with_file;
use crate::{Settings, SettingsFile};

fn with_providers(providers: Value) -> (TempDir, Settings) {
    with_file(SettingsFile::Models, format!("{:#}", json!({"providers": providers})))
}

fn endpoint(settings: &Settings, model: &str, kind: ModelKind) -> Result<Endpoint> {
    settings.endpoint(&model.parse()?, kind)
}

fn key(settings: &Settings, model: &str) -> Option<String> {
    endpoint(settings, model, Chat).unwrap().key.map(|key| key.expose_secret().to_owned())
}

#[test]
fn a_base_url_alone_reroutes_a_built_in_provider() {
    let (_folder, settings) = with_providers(json!({"openai": {"baseUrl": "http://proxy/v1/"}}));
    let found = endpoint(&settings, "openai/gpt-4o", Chat).unwrap();
    assert_eq!((found.base_url.as_str(), found.model.api), ("http://proxy/v1", Api::OpenAiResponses));
    assert_eq!(found.model.cost.map(|price| price.input), Some(2.5));
    assert_eq!(endpoint(&settings, "openai/unheard-of", Chat).unwrap().model.cost, None);
}

#[test]
fn a_saved_key_beats_the_file_which_beats_the_variable() {
    assert_eq!(key(&with_providers(json!({})).1, "openai/gpt-4o").as_deref(), Some("from-variable"));
    let (_folder, settings) = with_providers(json!({"openai": {"apiKey": "$TOKEN-$$"}}));
    assert_eq!(key(&settings, "openai/gpt-4o").as_deref(), Some("t0ken-$"));
    assert!(settings.key_variables().contains(&"TOKEN".to_owned()));
    settings.save_provider_key("openai", " pasted\n").unwrap();
    assert_eq!(key(&settings, "openai/gpt-4o").as_deref(), Some("pasted"));
    assert_eq!(settings.providers().unwrap()[1].key, Some(KeySource::Memory));
}

#[test]
fn what_is_missing_is_named_with_the_next_step() {
    let (_folder, settings) = with_providers(json!({
        "cloudflare-workers-ai": {"apiKey": "k"},
        "runs": {"baseUrl": "http://x", "apiKey": "!pass show key"},
        "bare": {"baseUrl": "localhost:8080"},
        "lost": {"models": [{"id": "m"}]},
        "odd": {"baseUrl": "http://x", "api": "openai"},
    }));
    for (model, kind, cause) in [
        ("anthropic/any", Chat, "ANTHROPIC_API_KEY"),
        ("cloudflare-workers-ai/clairic", Extractor, "CLOUDFLARE_ACCOUNT_ID"),
        ("cloudflare-workers-ai/clairic", Classifier, "is an extractor"),
        ("runs/m", Chat, "runs no commands"),
        ("bare/m", Chat, "http://"),
        ("lost/m", Chat, "baseUrl"),
        ("odd/m", Chat, "openai-completions"),
        ("nobody/m", Chat, "Choose from local, openai"),
        ("local/other", Extractor, "local/extractor"),
    ] {
        let error = endpoint(&settings, model, kind).unwrap_err();
        assert!(error.message.contains(cause), "{model}: {error}");
    }
    assert!(endpoint(&settings, "openai/gpt-4o", Chat).is_ok(), "bad entries spare the others");
}

#[test]
fn cloudflare_addresses_carry_the_account_and_the_gateway() {
    let entry = json!({"apiKey": "k", "accountId": "a1", "gatewayId": "g"});
    let (_folder, settings) = with_providers(json!({"cloudflare-ai-gateway": entry}));
    let base = "https://api.cloudflare.com/client/v4/accounts/a1/ai";
    let reader = endpoint(&settings, "cloudflare-ai-gateway/clef", Classifier).unwrap();
    assert_eq!((reader.base_url.as_str(), reader.model.id.as_str()), (base, "@cf/cloudflare/clef"));
    assert_eq!(reader.headers[0].0, "cf-aig-gateway-id");
    assert_eq!(settings.listing_endpoint("cloudflare-ai-gateway", Chat).unwrap().base_url, format!("{base}/v1"));
}

#[test]
fn pis_entries_are_read_with_all_their_extras() {
    let (_folder, settings) = with_providers(json!({
        "home": {"baseUrl": "http://h/v1/chat/completions", "api": "openai-completions", "compat": {"x": 1}, "models": [
            {"id": "gemma", "reasoning": true, "cost": {"input": 1, "output": 2, "tiers": []}},
            {"id": "gemma", "type": "classifier", "api": "typesafe-system-one", "contextWindow": 32768},
            {"id": "painter", "type": "image", "api": "openai-images"},
        ]},
        "openai": {"modelOverrides": {"gpt-4o": {"contextWindow": 1000.0}, "unknown": {}}},
    }));
    let chat = endpoint(&settings, "home/gemma", Extractor).unwrap();
    assert_eq!((chat.model.kind, chat.base_url.as_str()), (Chat, "http://h/v1"));
    assert_eq!(chat.model.cost, Some(Price { input: 1.0, output: 2.0, cache_read: 1.0, cache_write: 1.0 }));
    assert_eq!(endpoint(&settings, "home/gemma", Classifier).unwrap().model.api, Api::SystemOne);
    assert_eq!(endpoint(&settings, "openai/gpt-4o", Chat).unwrap().model.context_window, Some(1000));
}

#[test]
fn a_reroute_is_never_passed_over_and_half_a_price_is_unknown() {
    let models = json!([{"id": "m", "cost": {"output": 2}}]);
    let (_folder, settings) = with_providers(json!({"openai": {"baseURL": "http://proxy", "models": models}}));
    let found = endpoint(&settings, "openai/m", Chat).unwrap();
    assert_eq!((found.base_url.as_str(), found.model.cost), ("http://proxy", None));

    let (_folder, settings) = with_file(SettingsFile::Models, r#"{"openai": {"baseUrl": "http://proxy"}}"#);
    assert!(endpoint(&settings, "openai/m", Chat).unwrap_err().message.contains("\"providers\""));
}

#[test]
fn the_on_device_provider_never_leads_to_an_address() {
    for entry in [json!({"baseUrl": "http://x"}), json!({"models": [{"id": "extractor", "api": "openai-completions"}]})]
    {
        let error = endpoint(&with_providers(json!({"local": entry})).1, "local/extractor", Extractor).unwrap_err();
        assert!(error.message.contains("reserved"), "{error}");
    }
    let (_folder, settings) = with_providers(json!({}));
    let folder = || endpoint(&settings, "local/extractor", Extractor).unwrap().base_url;
    settings.set_model_folder("extractor", Some("/models/${mine}")).unwrap();
    assert_eq!(folder(), "/models/${mine}");
    settings.set_model_folder("extractor", None).unwrap();
    assert_eq!(folder(), "");
}

#[test]
fn a_provider_is_added_and_removed_with_its_key_kept_out_of_the_file() {
    let (_folder, settings) = with_providers(json!({}));
    let new = NewProvider {
        id: "lab".into(),
        base_url: "http://lab/v1".into(),
        api: Api::SystemOne,
        key: Some("s3cret".into()),
    };
    settings.add_provider(&new).unwrap();
    assert!(settings.add_provider(&new).unwrap_err().message.contains("already"));
    let model = |kind: ModelKind| serde_json::from_value::<NewModel>(json!({"id": "m", "type": kind})).unwrap();
    [Classifier, Chat, Chat].into_iter().for_each(|kind| settings.add_model("lab", &model(kind)).unwrap());
    assert_eq!(key(&settings, "lab/m").as_deref(), Some("s3cret"));
    settings.remove_model("lab", "m", Chat).unwrap();

    let written: Value = serde_json::from_slice(&std::fs::read(settings.path(SettingsFile::Models)).unwrap()).unwrap();
    let models = json!([{"id": "m", "type": "classifier"}]);
    assert_eq!(
        written["providers"]["lab"],
        json!({"baseUrl": "http://lab/v1", "api": "typesafe-system-one", "models": models})
    );

    // The entry is deleted by hand, and its name is used again for another address.
    settings.set(SettingsFile::Models, &["providers", "lab"], None).unwrap();
    settings.add_provider(&NewProvider { api: Api::OpenAiCompletions, key: None, ..new }).unwrap();
    assert_eq!(key(&settings, "lab/m"), None);
    settings.remove_provider("lab").unwrap();
    assert!(!settings.has_credentials("lab"));
}
