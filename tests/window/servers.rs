//! The Servers screen.

use std::fs;

use readback_testkit::{Home, eventually, tests_path};
use serde_json::{Value, json};

use crate::harness::Window;

fn saved(home: &Home) -> Value {
    serde_json::from_slice::<Value>(&fs::read(home.path().join("mcp.json")).unwrap()).unwrap()["mcpServers"].take()
}

#[tokio::test]
async fn a_real_server_is_pasted_started_and_tried() {
    let home = Home::new();
    let window = Window::open(&home.path()).await;
    window.go_to("Servers").await;
    window.wait_for("No servers yet").await;
    window.click("Add a server").await;
    let program = tests_path("node_modules/.bin/mcp-server-everything");
    let block = json!({ "mcpServers": { "everything": { "command": program, "env": { "API_KEY": "hunter2-key" } } } });
    window.fill("Paste what its README shows", &block.to_string()).await;
    window.check_appearance("servers-add").await;
    window.click("Continue").await;
    window.wait_for(&format!("API_KEY=*** {}", program.display())).await;
    window.check_appearance("servers-form").await;
    window.click("Add and start").await;
    window.wait_for("held only until Readback closes").await;
    window.click("Dismiss").await;
    window.wait_for("1 of 1 connected").await;
    assert_eq!(saved(&home)["everything"]["env"]["API_KEY"], "${secret:server/everything/API_KEY}");
    window.check_appearance("servers-overview").await;

    window.click("Tools").await;
    window.click("get-sum").await;
    window.fill("a", "2").await;
    window.click("Run").await;
    window.wait_for("This is required.").await;
    window.fill("b", "40").await;
    window.choose("Approval", "Ask").await;
    eventually("the rule", || {
        (saved(&home)["everything"]["toolApproval"] == json!({ "get-sum": "ask" })).then_some(())
    });
    window.click("Run").await;
    window.wait_for_css(".server-try .prompt").await;
    window.wait_until("document.querySelector('.prompt button:enabled')").await;
    window.screenshot("servers-asking").await;
    window.click("Allow once").await;
    window.wait_for("The sum of 2 and 40 is 42.").await;
    window.check_appearance("servers-tools").await;

    window.click("Resources").await;
    window.click("Read").await;
    window.wait_for("Everything Server").await;
    window.click("Prompts").await;
    window.click("args-prompt").await;
    window.fill("city", "Oslo").await;
    window.press("enter").await;
    window.wait_for("weather in Oslo").await;
    window.click("Log").await;
    window.wait_for("Starting default (STDIO) server").await;
}

#[tokio::test]
async fn an_imported_server_that_fails_is_explained_corrected_and_removed() {
    let home = Home::new();
    let theirs =
        json!({ "mcpServers": { "shop": { "command": "node", "args": ["/gone/shop.js"] }, "odd": { "args": [] } } });
    home.file(".cursor/mcp.json", theirs.to_string());
    let window = Window::open_with(&home.path(), &[("HOME", home.folder().to_str().unwrap())]).await;
    window.go_to("Servers").await;
    window.click("Import").await;
    window.wait_for("node /gone/shop.js").await;
    window.check_appearance("servers-import").await;
    window.click("Import and start 1 server").await;
    window.wait_for("Likely fix: Node cannot find a file").await;
    window.wait_for("Cannot find module '/gone/shop.js'").await;
    window.check_appearance("servers-failed").await;

    window.click("Edit").await;
    window.fill("Arguments", tests_path("stand-ins/unruly.mjs").to_str().unwrap()).await;
    window.click("Save").await;
    window.wait_for("1 of 1 connected").await;
    window.click("Tools").await;
    window.fill("Filter tools", "choose").await;
    window.click("Run").await;
    window.choose("size", "large").await;
    window.screenshot("servers-question").await;
    window.click_css(".prompt button[type=submit]").await;
    window.wait_until("document.querySelector('[aria-label=Result]')?.innerText === 'large'").await;

    window.click("More for this server").await;
    window.click("Remove the server").await;
    window.click("Remove").await;
    window.wait_for("No servers yet").await;
    assert_eq!(saved(&home), json!({}));
}
