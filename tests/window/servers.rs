//! The Servers screen.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use readback_testkit::{Home, eventually, tests_path};
use serde_json::{Value, json};

use crate::harness::Window;

pub fn saved(home: &Home) -> Value {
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

    window.fill("b", "41").await;
    window.click("JSON").await;
    window.wait_until("document.querySelector('[aria-label=Arguments]')?.value.includes('41')").await;
    window.fill("Filter tools", "long-running").await;
    window.click("trigger-long-running-operation").await;
    window.fill("duration", "60").await;
    window.click("Run").await;
    window.wait_for("Stop").await;
    window.click("Overview").await;
    window.click("Edit").await;
    window.fill("Name", "all").await;
    window.click("Save").await;
    window.wait_for("renaming would cut it off").await;
    window.click("Cancel").await;
    window.click("Tools").await;
    window.click("Stop").await;
    window.wait_for_css(".server-try .notice").await;
    assert_eq!(home.run(&["session", "list", "--json"]).ok().json().as_array().unwrap().len(), 1);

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
    window.resize(860, 540).await;
    window.check_appearance("servers-log-small").await;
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
    window.fill("Name", "store").await;
    window.press("escape").await;
    window.click("Edit").await;
    window.wait_for("need the new one").await;
    window.click("Save").await;
    window.wait_for("1 of 1 connected").await;
    eventually("the new name", || saved(&home)["store"].is_object().then_some(()));
    window.wait_until("document.querySelector('.server-head h2')?.innerText === 'store'").await;
    window.click("Tools").await;
    window.fill("Filter tools", "choose").await;
    window.click("Run").await;
    window.choose("size", "large").await;
    window.screenshot("servers-question").await;
    window.click_css(".prompt button[type=submit]").await;
    window.wait_until("document.querySelector('[aria-label=Result]')?.innerText.trim() === 'large'").await;

    window.click("More for this server").await;
    window.click("Remove the server").await;
    window.click("Remove").await;
    window.wait_for("No servers yet").await;
    assert_eq!(saved(&home), json!({}));
}

#[tokio::test]
async fn a_form_adds_a_server_whose_schema_contains_itself_and_a_test_leaves_no_process() {
    let home = Home::new();
    let events = home.folder().join("events");
    fs::write(home.path().join("mcp.json"), "{\n\"mcpServers\": {,").unwrap();
    let window = Window::open(&home.path()).await;
    window.resize(860, 540).await;
    window.go_to("Servers").await;
    window.wait_for("mcp.json, line 2").await;
    window.check_appearance("servers-broken-file").await;
    window.click("Try again").await;
    window.wait_for("mcp.json, line 2").await;
    fs::remove_file(home.path().join("mcp.json")).unwrap();
    window.wait_for("No servers yet").await;
    window.check_appearance("servers-empty").await;

    window.click("Add a server").await;
    let three = json!({ "a": { "command": "a" }, "b": { "command": "b" }, "c": { "command": "c" } });
    window.fill("Paste what its README shows", &three.to_string()).await;
    window.click("Continue").await;
    window.click("Skip this one").await;
    window.wait_for("1 more to follow").await;
    window.click("Cancel").await;

    window.click("Add a server").await;
    window.click("Fill in a form").await;
    window.fill("Name", "shop").await;
    window.press("escape").await;
    window.click("Add a server").await;
    window.fill("Command", "node").await;
    window.fill("Arguments", tests_path("stand-ins/unruly.mjs").to_str().unwrap()).await;
    window.fill("Environment variables", &format!("QUIRKS=odd-tools,stubborn\nEVENTS={}", events.display())).await;
    window.wait_for("/events node ").await;
    window.check_appearance("servers-form-small").await;
    window.click("Add and start").await;
    window.wait_for("1 of 1 connected").await;
    window.click("Tools").await;
    window.fill("Filter tools", "move").await;
    window.wait_for("folder").await;
    window.click("Run").await;
    window.wait_for("Done").await;
    window.check_appearance("servers-tools-small").await;

    window.click("Test").await;
    let processes = eventually("the second start", || {
        let log = fs::read_to_string(&events).unwrap();
        let started = log.lines().filter_map(|line| line.strip_prefix("start ")).map(String::from);
        <[String; 2]>::try_from(Vec::from_iter(started)).ok()
    });
    let has_ended = |process: &str| {
        fs::read_to_string(format!("/proc/{process}/stat")).map_or(true, |stat| stat.contains(") Z ")).then_some(())
    };
    eventually("the first process to end", || has_ended(&processes[0]));
    window.kill().await;
    eventually("the second process to end", || has_ended(&processes[1]));
}

#[tokio::test]
async fn with_no_keychain_a_sign_in_is_held_until_exit_and_the_window_says_so() {
    let start = |port: &[&str]| {
        let mut node = Command::new("node");
        node.arg(tests_path("stand-ins/remote.mjs")).args(port).stdin(Stdio::piped()).stdout(Stdio::piped());
        node.spawn().unwrap()
    };
    let mut remote = start(&[]);
    let port = BufReader::new(remote.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let home = Home::new();
    let browser = home.file("bin/xdg-open", "#!/bin/sh\nexec node -e 'fetch(process.argv[1])' \"$1\"\n");
    fs::set_permissions(&browser, fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", browser.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let window = Window::open_with(&home.path(), &[("PATH", &path)]).await;
    window.go_to("Servers").await;
    window.click("Add a server").await;
    window.fill("Paste what its README shows", &format!("127.0.0.1:{port}/guarded")).await;
    window.click("Continue").await;
    window.click("Add and connect").await;
    window.wait_for("This server wants you to sign in.").await;
    window.check_appearance("servers-sign-in").await;
    window.click("Sign in").await;
    window.wait_for("1 of 1 connected").await;
    window.wait_for("this sign-in lasts only until Readback closes").await;
    window.screenshot("servers-signed-in").await;
    assert!(!home.path().join("secrets.json").exists());

    window.click("More for this server").await;
    window.click("Sign out").await;
    window.wait_for("This server wants you to sign in.").await;
    window.click("Sign in").await;
    window.wait_for("1 of 1 connected").await;

    // It ends with its input.
    remote.wait().unwrap();
    window.click("Tools").await;
    window.click("Run").await;
    window.wait_for("Could not reach").await;
    window.wait_for("0 of 1 connected").await;

    // It comes back, having forgotten every token, and nobody calls it.
    let mut remote = start(&[&port]);
    window.wait_for("This server wants you to sign in.").await;
    remote.wait().unwrap();
}

/// `READBACK_DESKTOP=… cargo test --test window servers::start_with -- --ignored --nocapture`
#[tokio::test]
#[ignore = "a benchmark"]
async fn start_with_one_server_and_with_twenty() {
    const USABLE: &str = "return performance.timeOrigin + performance.getEntriesByName('usable')[0].startTime";
    let entry =
        json!({ "command": "node", "args": [tests_path("stand-ins/tracker.mjs")], "env": { "EXTRA_TOOLS": "41" } });
    for count in [1, 20] {
        let home = (0..count).fold(Home::new(), |home, n| home.with_server(&format!("tracker{n}"), entry.clone()));
        let mut window = Window::open(&home.path()).await;
        window.go_to("Servers").await;
        window.wait_for(&format!("{count} of {count} connected")).await;
        window.screenshot(&format!("servers-{count}")).await;
        window.navigate(json!({ "screen": "chat" })).await;
        let mut times = Vec::new();
        for _ in 0..7 {
            window.kill().await;
            // The last servers are still ending.
            tokio::time::sleep(std::time::Duration::from_secs(1)).await;
            let start = readback_types::now_ms() as f64;
            window.launch(&crate::harness::program()).await;
            window.wait_until("performance.getEntriesByName('usable').length").await;
            times.push(window.eval(USABLE).await.as_f64().unwrap() - start);
        }
        times.sort_by(f64::total_cmp);
        println!("{count} servers of 50 tools: usable after {:.0} ms (median of 7)", times[3]);
    }
}
