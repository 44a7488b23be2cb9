//! An open window beside other agents and commands. It never has the focus, as the display has no window manager.

use std::io::Write;
use std::process::Stdio;

use readback_testkit::{Orders, eventually};
use serde_json::json;

use crate::harness::Window;

#[tokio::test]
async fn the_window_shows_what_other_processes_do_as_they_do_it() {
    let orders = Orders::new(json!({}));
    let window = Window::open(&orders.home.path()).await;
    window.go_to("Servers").await;
    window.click("Other agents").await;
    window.wait_for("claude mcp add readback").await;
    window.click("Codex").await;
    window.wait_for("[mcp_servers.readback]").await;
    window.check_appearance("servers-other-agents").await;
    window.press("escape").await;

    orders.extract("orders");
    window.wait_until("parseInt(document.querySelector('.open-count')?.innerText) === 4").await;
    let home = orders.home.with_tracker(json!({}));
    window.wait_for("1 of 1 connected").await;
    let field = home.run(&["review", "list", "--json"]).ok().json()[0]["id"].take();
    home.run(&["review", "accept", field.as_str().unwrap()]).ok();
    window.wait_until("parseInt(document.querySelector('.open-count')?.innerText) === 3").await;

    let mut server = home.command(&["mcp", "serve"]).stdin(Stdio::piped()).spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let client =
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "cursor", "version": "1"}});
    writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": client})).unwrap();
    let mut run = |id: u32, code: &str| {
        let params = json!({"name": "codemode", "arguments": {"code": code}});
        writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params})).unwrap();
    };
    run(1, "return 'first ' + 'result'");
    window.click("cursor").await;
    window.wait_for("first result").await;
    run(2, "for (const ms of [1, 1, 600000]) await tools.mcp__linear__wait({ ms })");
    window.wait_for("2 of 3 calls").await;
    window.click("Stop").await;
    let latest = || home.run(&["runs", "--json"]).json()[0]["status"].take();
    eventually("the stop", || (latest() == "cancelled").then_some(()));
    run(3, "for (const ms of [1, 1, 1, 600000]) await tools.mcp__linear__wait({ ms })");
    window.wait_for("3 of 4 calls").await;
    window.screenshot("chat-other-agent").await;
    server.kill().and_then(|()| server.wait()).unwrap();
    window.wait_for("Interrupted").await;
}
