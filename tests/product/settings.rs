//! The settings files, providers and `doctor`.

use std::fs;

use readback_testkit::providers::{Providers, Turn, Wire};
use readback_testkit::{Home, Services};
use serde_json::{Value, json};

/// `doctor`'s exit status, and each check's health and detail by name.
fn doctor(home: &Home) -> (i32, Value) {
    let output = home.run(&["doctor", "--json"]);
    let checks: Vec<Value> = serde_json::from_value(output.json()).unwrap();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let entry =
        |check: Value| (text(&check["name"]), format!("{}: {}", text(&check["health"]), text(&check["detail"])));
    (output.status.unwrap(), checks.into_iter().map(entry).collect())
}

#[track_caller]
fn assert_check(checks: &Value, name: &str, health: &str, words: &str) {
    let check = checks[name].as_str().unwrap_or_default();
    assert!(check.starts_with(health) && check.contains(words), "{name} in {checks:#}");
}

#[test]
fn doctor_passes_a_fresh_home_and_says_what_is_not_set_up() {
    let home = Home::new().with_tracker(json!({}));
    let empty_cache = home.folder();
    let (status, checks) =
        doctor(&home.with_variable("HF_HOME", &empty_cache).with_variable("HF_HUB_CACHE", empty_cache));
    assert_eq!(status, 0, "{checks:#}");
    assert_check(&checks, "Database", "ok", "sound");
    assert_check(&checks, "Server linear", "ok", "Connects");
    assert_check(&checks, "Model local/extractor", "note", "at first use");
    assert_check(&checks, "Default chat model", "note", "--model");
}

#[test]
fn doctor_names_each_fault() {
    let home = Home::new().with_server("gone", json!({"command": "no-such-program"}));
    home.set("models.json", &["providers", "lab"], json!({"api": "openai-completions"}));
    home.set("models.json", &["providers", "local", "models"], json!([{"id": "extractor", "path": "missing"}]));
    home.set("settings.json", &["defaultModel"], json!("openai/gpt-4o"));
    let (status, checks) = doctor(&home);
    assert_eq!(status, 1);
    assert_check(&checks, "Server gone", "failed", "no-such-program");
    assert_check(&checks, "Provider lab", "failed", "baseUrl");
    assert_check(&checks, "Model local/extractor", "failed", "missing");
    assert_check(&checks, "Default chat model", "failed", "OPENAI_API_KEY");
}

#[test]
fn doctor_goes_on_without_a_database_and_leaves_it_alone() {
    let home = Home::new();
    let garbage = "not a database ".repeat(100);
    fs::write(home.path().join("readback.db"), &garbage).unwrap();
    fs::write(home.path().join("settings.json"), "{\n\"threshold\": 80\n}").unwrap();
    let (status, checks) = doctor(&home);
    assert_eq!(status, 1);
    assert_check(&checks, "Database", "failed", "not a database");
    assert_check(&checks, "settings.json", "failed", "line 2");
    assert_eq!(fs::read_to_string(home.path().join("readback.db")).unwrap(), garbage);
}

#[test]
fn a_broken_file_stops_the_command_that_needs_it_and_is_never_overwritten() {
    let broken = "{\n  \"a\": 1\n  \"b\": 2\n}";
    let commands: [(&str, &[&str]); 3] = [
        ("mcp.json", &["mcp", "add", "shop", "--", "true"]),
        ("models.json", &["models", "list"]),
        ("settings.json", &["script", "-"]),
    ];
    for (file, arguments) in commands {
        let home = Home::new();
        fs::write(home.path().join(file), broken).unwrap();
        home.run_with_input(arguments, "return 1").fails(1, &[&format!("{file}, line 2"), "left as it is"]);
        assert_eq!(fs::read_to_string(home.path().join(file)).unwrap(), broken);
    }
}

#[test]
fn only_the_models_of_providers_with_a_key_are_listed() {
    let home = Home::new().with_variable("GEMINI_API_KEY", "key");
    let models: Vec<Value> = serde_json::from_value(home.run(&["models", "list", "--json"]).ok().json()).unwrap();
    let mut providers = Vec::from_iter(models.iter().map(|model| model["provider"].as_str().unwrap()));
    providers.dedup();
    assert_eq!(providers, ["local", "google"]);
    assert!(home.run(&["key", "list"]).ok().stdout.contains("Key from GEMINI_API_KEY."));
}

#[test]
fn a_provider_is_tested_by_its_list_and_a_classifier_by_a_fixed_question() {
    let list = Turn::json(200, json!({"data": [{"id": "small"}, {"id": "text-embedding"}]}));
    let providers = Providers::start([list, Turn::json(401, json!({"error": {"message": "Bad key"}}))]);
    let services = Services::start(json!({}));
    let home = Home::new();
    home.set("models.json", &["providers", "lab"], json!({"baseUrl": providers.base_url(Wire::Completions)}));
    home.set(
        "models.json",
        &["providers", "typesafe"],
        json!({"baseUrl": format!("{}/v1", services.url), "apiKey": "k"}),
    );

    let offered = home.run(&["key", "test", "lab", "--json"]).ok().json();
    assert_eq!((offered.as_array().unwrap().len(), &offered[0]["id"]), (1, &json!("small")));
    home.run(&["key", "test", "lab"]).fails(1, &["Bad key"]);
    home.run(&["key", "test", "typesafe"]).ok();
    assert_eq!(services.seen()["classified"], 1);
    home.run(&["key", "test", "nobody"]).fails(1, &["no provider \"nobody\""]);
}

#[test]
fn a_key_in_full_width_letters_works_and_one_that_cannot_be_sent_is_named() {
    let services = Services::start(json!({}));
    let home = Home::new().with_services(&services).with_variable("OPENAI_API_KEY", "ключ");
    let wide = String::from_iter(Services::KEY.chars().map(|c| char::from_u32(c as u32 + 0xfee0).unwrap()));
    home.set("models.json", &["providers", "cloudflare-workers-ai", "apiKey"], json!(wide));
    home.set("models.json", &["providers", "rig", "apiKey"], json!("ключ"));
    let listed =
        home.run(&["models", "list"]).fails(0, &["rig is left out", "openai is left out: OPENAI_API_KEY", "ASCII"]);
    assert!(listed.stdout.contains(Services::JEV), "{}", listed.stdout);
    home.set("settings.json", &["defaultClassifier"], Services::JEV.into());
    home.value("await classify('Late', { late: { type: 'bool', instructions: 'Is it late?' } })");
}
