//! Editing and importing a server's entry, and answering its questions, with nothing lost or leaked.

use readback_testkit::{Home, Keychain, eventually, tests_path};
use serde_json::json;

use crate::harness::Window;
use crate::servers::saved;

#[tokio::test]
async fn editing_a_broken_entry_loses_nothing() {
    let server = tests_path("stand-ins/unruly.mjs");
    let mut entry = json!({
        "command": "node", "args": [server, "--prefix", "", "--sep", " | "], "env": { "BANNER": "two\nlines" },
        "timeout": "30s", "toolApproval": { "crash": "deny", "flood": "never" }, "colour": "teal",
    });
    let home = Home::new().with_server("shop", entry.clone());
    let window = Window::open(&home.path()).await;
    window.go_to("Servers").await;
    window.click("Edit").await;
    window.wait_for("The timeout must be a number").await;
    window.fill("Timeout in seconds", "30").await;
    window.wait_for("--prefix '' --sep ' | '").await;
    window.check_appearance("servers-edit-broken").await;
    window.click("Save").await;
    entry["timeout"] = json!(30);
    eventually("the timeout", || (saved(&home)["shop"] == entry).then_some(()));

    window.wait_for_no("Edit shop").await;
    window.wait_for("never").await;
    window.click("Edit").await;
    window.fill("Could not be read", r#"{"toolApproval": {"flood": "deny"}}"#).await;
    let shown =
        window.eval("return [...document.querySelectorAll('.dialog textarea')].map((area) => area.value)").await;
    window.fill("Arguments", &format!("{}\n--more", shown[1].as_str().unwrap())).await;
    window.fill("Environment variables", &format!("{}\nMORE=1", shown[2].as_str().unwrap())).await;
    window.click("Save").await;
    window.wait_for("1 of 1 connected").await;
    entry["args"].as_array_mut().unwrap().push(json!("--more"));
    (entry["env"]["MORE"], entry["toolApproval"]["flood"]) = (json!("1"), json!("deny"));
    assert_eq!(saved(&home)["shop"], entry);
}

#[tokio::test]
async fn one_click_seals_or_unseals_a_value_and_a_second_import_tells_the_truth() {
    let (home, keychain) = (Home::new(), Keychain::start());
    let write_theirs = |token: &str| {
        let line = format!("API_TOKEN={token} node {}", tests_path("stand-ins/unruly.mjs").display());
        let entry =
            json!({ "command": "bash", "args": ["-c", line], "env": { "TEAM": "blue-9", "MAP_KEY": "north-7" } });
        home.file(".cursor/mcp.json", json!({ "mcpServers": { "shop": entry } }).to_string());
    };
    write_theirs("hunter2-old");
    let folder = home.folder();
    let variables = [("HOME", folder.to_str().unwrap()), ("DBUS_SESSION_BUS_ADDRESS", &keychain.address)];
    let window = Window::open_with(&home.path(), &variables).await;
    window.go_to("Servers").await;
    window.click("Import").await;
    window.wait_for("TEAM=blue-9 MAP_KEY=*** bash -c 'API_TOKEN=*** node").await;
    window.click("Seal TEAM").await;
    window.click("Unseal MAP_KEY").await;
    window.wait_for("TEAM=*** MAP_KEY=north-7").await;
    window.check_appearance("servers-import-seals").await;
    window.click("Import and start 1 server").await;
    window.wait_for("1 of 1 connected").await;
    assert_eq!(saved(&home)["shop"]["env"], json!({ "TEAM": "${secret:server/shop/TEAM}", "MAP_KEY": "north-7" }));
    assert!(!window.text().await.contains("hunter2"));

    window.click("Edit").await;
    window.click("Unseal TEAM").await;
    window.wait_for("TEAM=blue-9").await;
    window.check_appearance("servers-edit-seals").await;
    window.click("Save").await;
    eventually("the value", || (saved(&home)["shop"]["env"]["TEAM"] == "blue-9").then_some(()));
    window.wait_for_no("Edit shop").await;

    home.set("mcp.json", &["mcpServers", "shop", "toolApproval"], json!({ "crash": "deny" }));
    window.click("Import").await;
    window.wait_for("Already here").await;
    window.click("Cancel").await;
    write_theirs("hunter2-new");
    window.click("Import").await;
    window.wait_for("It differs from yours in: API_TOKEN").await;
    window.click("shop").await;
    window.click("Import and start 1 server").await;
    window.wait_for_no("Import servers").await;
    assert_eq!(saved(&home)["shop"]["toolApproval"], json!({ "crash": "deny" }));
}

#[tokio::test]
async fn a_server_is_not_sent_what_was_removed_from_its_form() {
    let home =
        Home::new().with_server("shop", json!({ "command": "node", "args": [tests_path("stand-ins/unruly.mjs")] }));
    let window = Window::open(&home.path()).await;
    window.go_to("Servers").await;
    window.wait_for("1 of 1 connected").await;
    window.click("Tools").await;
    window.fill("Filter tools", "subscribe").await;
    window.click("Run").await;
    window.fill("mail", "").await;
    window.choose("share", "Not set").await;
    window.click_css(".prompt button[type=submit]").await;
    window.wait_for_css("[aria-label=Result]").await;
    let sent = window.texts("[aria-label=Result]").await.concat();
    assert_eq!(serde_json::from_str::<serde_json::Value>(&sent).unwrap(), json!({ "copies": 1 }));
}
