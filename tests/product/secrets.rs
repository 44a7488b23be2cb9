//! Keys: in a real keychain and with none, and nowhere that they do not belong.

use std::fs;
use std::path::Path;

use readback_testkit::providers::{KEY, Providers, Turn, Wire};
use readback_testkit::{Home, Keychain, Services};
use serde_json::{Value, json};

/// The files under `folder` that hold `secret`.
fn files_with(folder: &Path, secret: &str) -> Vec<String> {
    let search = |entry: std::io::Result<fs::DirEntry>| match entry.unwrap().path() {
        path if path.is_dir() => files_with(&path, secret),
        path if String::from_utf8_lossy(&fs::read(&path).unwrap()).contains(secret) => vec![path.display().to_string()],
        _ => Vec::new(),
    };
    fs::read_dir(folder).unwrap().flat_map(search).collect()
}

fn keychain_check(home: &Home) -> Value {
    let checks = home.run(&["doctor", "--json"]).json();
    checks.as_array().unwrap().iter().find(|check| check["name"] == "Keychain").unwrap().clone()
}

#[test]
fn with_no_keychain_a_key_is_refused_and_a_variable_suggested() {
    let home = Home::new();
    home.run_with_input(&["key", "set", "openai"], "sk-refused\n").fails(1, &["not saved", "${VAR}"]);
    assert_eq!(files_with(&home.path(), "sk-refused"), [""; 0]);
    assert_eq!(keychain_check(&home)["health"], "note");
}

#[cfg(target_os = "linux")]
#[test]
fn a_saved_key_reaches_its_provider_and_outlasts_a_missing_keychain() {
    let (keychain, providers) = (Keychain::start(), Providers::start([Turn::say("Hello."), Turn::say("Again.")]));
    let home = Home::new().with_keychain(&keychain);
    home.set("models.json", &["providers", "anthropic", "baseUrl"], json!(providers.base_url(Wire::Anthropic)));
    let chat = |home: &Home| home.run(&["chat", "--model", &Wire::Anthropic.model(), "Hi"]);
    chat(&home).fails(1, &["ANTHROPIC_API_KEY", "readback key set anthropic"]);

    home.run_with_input(&["key", "set", "anthropic"], &format!("{KEY}\r\n")).ok();
    let long = "token-".repeat(1024);
    home.run_with_input(&["key", "set", "openai"], &long).ok();
    assert!(chat(&home).ok().stdout.contains("Hello."));
    assert_eq!(keychain_check(&home)["detail"], "Works. Secrets saved: 2.");
    assert_eq!([files_with(&home.path(), KEY), files_with(&home.path(), "token-token")].concat(), [""; 0]);

    // Another keychain lacks the master key. It must not be given a new one.
    let (vault, stranger) = (fs::read(home.path().join("secrets.json")).unwrap(), Keychain::start());
    let home = home.with_keychain(&stranger);
    home.run_with_input(&["key", "set", "google"], "other").fails(1, &["master key"]);
    chat(&home).fails(1, &["master key"]);
    assert_eq!(keychain_check(&home)["health"], "failed");
    assert_eq!(fs::read(home.path().join("secrets.json")).unwrap(), vault);

    let home = home.with_keychain(&keychain);
    assert!(chat(&home).ok().stdout.contains("Again."));
    home.run(&["key", "remove", "anthropic"]).ok();
    chat(&home).fails(1, &["has no key"]);
    assert_eq!(providers.received().len(), 2);
}

#[cfg(target_os = "linux")]
#[test]
fn no_secret_reaches_the_record_a_log_an_export_or_a_child() {
    const SCRIPT: &str = r#"
        const shell = await tools.bash({ command: "env" });
        const server = await tools.mcp__everything__get_env({});
        const crash = await tools.mcp__crashing__any({}).catch((error) => error.message);
        const verdict = await classify("Thanks", { calm: { type: "bool", instructions: "Is it calm?" } });
        return [{ shell: shell.output, server: server.text, crash, calm: verdict.calm.probability }];"#;
    let refusal = Turn::json(401, json!({"error": {"message": format!("Incorrect API key provided: {KEY}")}}));
    let providers = Providers::start([Turn::script(SCRIPT), refusal]);
    let (keychain, services) = (Keychain::start(), Services::start(json!({})));
    let everything = readback_testkit::tests_path("node_modules/.bin/mcp-server-everything");
    let crashing =
        json!({"command": "sh", "args": ["-c", "echo bad token $AUTH >&2; exit 1"], "env": {"AUTH": "${SHOP_TOKEN}"}});
    let home = Home::new()
        .with_keychain(&keychain)
        .with_services(&services)
        .with_variable("OPENAI_API_KEY", "usual-variable-secret")
        .with_variable("READERS", Services::KEY)
        .with_variable("SHOP_TOKEN", "server-token-secret")
        .with_variable("ORDINARY", "stays")
        .with_server("everything", json!({"command": everything}))
        .with_server("crashing", crashing);
    home.set("models.json", &["providers", "cloudflare-workers-ai", "apiKey"], json!("${READERS}"));
    home.set("models.json", &["providers", "compatible", "baseUrl"], json!(providers.base_url(Wire::Completions)));
    home.set("settings.json", &["defaultClassifier"], json!(Services::JEV));
    home.run_with_input(&["key", "set", "compatible"], KEY).ok();

    let model = Wire::Completions.model();
    let consent = ["--allow-hosted", "bash", "--allow-hosted", "everything", "--allow-hosted", "crashing"];
    let chat =
        home.run(&[&["chat", "--json", "--yes", "--workspace", ".", "--model", &model, "Go"], &consent[..]].concat());
    let chat = chat.fails(1, &[]);
    let run = home.run(&["runs", "--json"]).json()[0].take();
    let (session, run) = (run["session"].as_str().unwrap(), run["id"].as_str().unwrap());
    let export = home.run(&["export", run, "--format", "jsonl"]).ok();
    let row = export.json();
    assert!(row["shell"].as_str().unwrap().contains("ORDINARY=stays"), "{row}");
    assert!(
        row["server"].as_str().unwrap().contains("PATH") && row["crash"].as_str().unwrap().contains("bad token"),
        "{row}"
    );

    let mut said = vec![chat, export];
    let commands: [&[&str]; 6] = [
        &["session", "export", session],
        &["session", "show", session, "--json"],
        &["trace", run, "--json"],
        &["mcp", "list"],
        &["doctor"],
        &["key", "list", "--json"],
    ];
    said.extend(commands.map(|arguments| home.run(arguments)));
    assert!(said.iter().all(|output| !output.stdout.is_empty()), "{said:#?}");
    let said = format!("{said:?} {}", providers.last_request());
    for secret in [KEY, Services::KEY, "usual-variable-secret", "server-token-secret"] {
        assert!(!said.contains(secret), "{secret} is in {said}");
        assert_eq!(files_with(&home.path(), secret), [""; 0], "{secret}");
    }
}
