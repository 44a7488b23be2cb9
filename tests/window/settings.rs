//! The Settings screen.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use readback_testkit::providers::{Providers, Turn, Wire};
use readback_testkit::{Home, Keychain, eventually};
use serde_json::{Value, json};

use crate::harness::Window;

fn saved(home: &Home, file: &str) -> Value {
    serde_json::from_slice(&fs::read(home.path().join(file)).unwrap_or_default()).unwrap_or_default()
}

#[track_caller]
fn wait_for_saved(home: &Home, file: &str, expected: Value) {
    eventually(&format!("{file} to be {expected}"), || (saved(home, file) == expected).then_some(()));
}

#[tokio::test]
async fn a_key_is_pasted_and_tested_and_a_model_picked_from_the_list() {
    let list =
        || Turn::json(200, json!({"data": [{"id": "qwen-small", "context_length": 32768}, {"id": "qwen-large"}]}));
    let refusal = Turn::json(401, json!({"error": {"message": "That key is wrong."}}));
    let providers = Providers::start([refusal, list(), list(), list()]);
    let address = providers.base_url(Wire::Completions);
    let home = Home::new();
    let window = Window::open(&home.path()).await;
    window.go_to("Settings").await;
    window.click("Cloudflare Workers AI").await;
    window.wait_for("typesafe/jev").await;
    window.check_appearance("settings-providers").await;

    window.click("Add a server").await;
    window.fill("Name", "lab").await;
    window.fill("Address", "localhost").await;
    window.press("enter").await;
    window.wait_for("Start the address with http://").await;
    window.fill("Address", &address).await;
    window.press("enter").await;
    window.wait_for("Press Test").await;
    window.click("Test").await;
    window.wait_for("That key is wrong.").await;
    window.fill("API key", "pasted-secret").await;
    window.press("enter").await;
    window.wait_for("offers 2 models").await;
    window.wait_for("held only until Readback closes").await;
    window.click("qwen-small").await;
    window.wait_for("Ready until exit").await;
    window.check_appearance("settings-server").await;
    let models = json!([{"id": "qwen-small", "type": "chat", "contextWindow": 32768}]);
    let entry = json!({"baseUrl": address, "api": "openai-completions", "models": models});
    assert_eq!(saved(&home, "models.json"), json!({"providers": {"lab": entry}}));

    // The usual ports are replaced before the search, so that only the stand-in is asked.
    let port = address.trim_end_matches("/v1").rsplit(':').next().unwrap();
    window.click("Find on this computer").await;
    window.fill("Ports", port).await;
    window.wait_until(&format!("document.querySelector('[role=dialog] input').value === '{port}'")).await;
    assert_eq!(providers.received().len(), 2);
    window.click("Search").await;
    window.wait_for("2 models").await;
    window.check_appearance("settings-find").await;
    window.click("Add Server on port").await;
    window.wait_for(&format!("localhost-{port}")).await;

    window.click("Models").await;
    window.choose("Chat model", "lab/qwen-small").await;
    wait_for_saved(&home, "settings.json", json!({"defaultModel": "lab/qwen-small"}));
}

/// A hub that sends the start of a file, hangs up, and then never answers. Returns its address.
fn failing_hub() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut first, _) = listener.accept().unwrap();
        BufReader::new(&first).lines().find(|line| line.as_ref().unwrap().is_empty());
        write!(first, "HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n{}", " ".repeat(400)).unwrap();
        drop(first);
        let _unanswered = Vec::from_iter(listener.incoming());
    });
    address
}

#[tokio::test]
async fn downloads_thresholds_and_general_settings() {
    let home = Home::new();
    home.set("settings.json", &["unknown"], json!("kept"));
    let (cache, hub) = (home.folder().join("cache"), failing_hub());
    let cache = cache.to_str().unwrap();
    let window =
        Window::open_with(&home.path(), &[("HF_HOME", cache), ("HF_HUB_CACHE", cache), ("HF_ENDPOINT", &hub)]).await;
    window.navigate(json!({"screen": "settings", "section": "models"})).await;
    window.click("Download local/extractor").await;
    window.wait_for("400 B of").await;
    window.fill("Threshold", "85").await;
    window.press("enter").await;
    window.wait_for("Write a number from 0 to 1").await;
    window.check_appearance("settings-models").await;
    window.fill("Threshold", "0,9").await;
    window.click("Pause local/extractor").await;
    window.wait_for("Resume").await;
    window.click("More for local/extractor").await;
    window.click("Delete the download").await;
    window.click("Delete").await;
    window.wait_for_no("Resume").await;

    window.answer_file_dialog(&home.folder()).await;
    window.click("More for local/classifier").await;
    window.click("Use my own folder").await;
    window.wait_for("config.json").await;
    window.click("Dismiss").await;
    assert_eq!(saved(&home, "models.json"), Value::Null);

    window.click("Add a field").await;
    window.fill("Field name", "total").await;
    window.press("enter").await;
    window.click("General").await;
    window.fill("Locale", "de_DE").await;
    window.fill("Instructions", "Be brief.").await;
    window.press("ctrl+2").await;
    window.wait_for_no("Appearance").await;
    window.press("alt+left").await;
    window.click("Dark").await;
    window.wait_until("document.documentElement.dataset.theme === 'dark'").await;
    window.click("System").await;
    let expected = json!({"unknown": "kept", "threshold": 0.9, "fieldThresholds": {"total": 0.9}, "locale": "de-DE", "instructions": "Be brief."});
    wait_for_saved(&home, "settings.json", expected);
    window.check_appearance("settings-general").await;
}

#[tokio::test]
async fn permissions_are_revoked_sessions_deleted_and_a_broken_file_named() {
    let home = Home::new()
        .with_tracker(json!({"toolApproval": {"close_*": "allow", "erase": "deny"}, "allowHostedReaders": true}));
    home.set("settings.json", &["allowedCommands"], json!(["git status", "ls <b>x</b>"]));
    home.file("note.txt", "word ".repeat(20_000));
    home.script("await tools.read({ path: 'note.txt' })", &["--workspace", "."]);
    let window = Window::open(&home.path()).await;
    window.resize(900, 600).await;
    window.navigate(json!({"screen": "settings", "section": "permissions"})).await;
    window.wait_for("ls <b>x</b>").await;
    window.check_appearance("settings-permissions").await;
    for subject in ["git status", "close_*", "linear"] {
        window.click(&format!("Revoke {subject}")).await;
        window.wait_until(&format!("!document.querySelector('[aria-label=\"Revoke {subject}\"]')")).await;
    }
    assert_eq!(saved(&home, "settings.json"), json!({"allowedCommands": ["ls <b>x</b>"]}));
    let server = &saved(&home, "mcp.json")["mcpServers"]["linear"];
    assert_eq!((&server["toolApproval"], &server["allowHostedReaders"]), (&json!({"erase": "deny"}), &Value::Null));

    window.click("Storage").await;
    window.wait_for("1 session, 10").await;
    window.check_appearance("settings-storage").await;
    window.click_css("[aria-label='Sessions by size'] .icon-button").await;
    window.click("Delete").await;
    window.wait_for("Nothing is saved yet").await;
    home.script("store('ids', 'x'.repeat(50000))", &["--save", "Daily"]);
    let session = home.run(&["session", "list", "--json"]).json()[0]["id"].take();
    window.command("delete_session", json!({"session": session})).await;
    window.wait_for("0 sessions and 1 saved script, 50").await;
    window.click("Delete Daily").await;
    window.wait_for("cannot be undone").await;
    window.click("Delete").await;
    window.wait_for("Nothing is saved yet").await;

    fs::write(home.path().join("models.json"), "{\n\"providers\": oops }").unwrap();
    window.click("Check-up").await;
    window.click("Run the checks").await;
    window.wait_for("models.json, line 2").await;
    window.check_appearance("settings-checkup").await;
    window.click("Providers").await;
    window.wait_for("This could not be loaded").await;
    window.check_appearance("settings-broken").await;
}

#[tokio::test]
async fn a_saved_key_outlasts_a_restart_and_bash_gets_the_login_path() {
    let (keychain, home) = (Keychain::start(), Home::new());
    let shell = home.file("login-shell", "#!/bin/sh\nPATH=/from/profile:$PATH exec sh -c \"$2\"\n");
    fs::set_permissions(&shell, fs::Permissions::from_mode(0o755)).unwrap();
    let variables = [("DBUS_SESSION_BUS_ADDRESS", keychain.address.as_str()), ("SHELL", shell.to_str().unwrap())];
    let mut window = Window::open_with(&home.path(), &variables).await;
    window.command("save_provider_key", json!({"provider": "openai", "key": "pasted-secret"})).await;
    window.restart().await;
    window.go_to("Settings").await;
    window.click("OpenAI").await;
    window.wait_for("A key is saved, encrypted.").await;
    window.click("Remove key").await;
    window.wait_for("Or set OPENAI_API_KEY").await;

    let command = "echo $PATH > path";
    home.set("settings.json", &["allowedCommands"], json!([command]));
    let code = format!("await tools.bash({{ command: '{command}' }})");
    window.command("start_script", json!({"request": {"code": code, "workspace": home.folder()}})).await;
    let path =
        eventually("bash", || fs::read_to_string(home.folder().join("path")).ok().filter(|path| !path.is_empty()));
    assert!(path.starts_with("/from/profile:"), "{path}");
}
