//! One session never sees another's folder through a server.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use readback_testkit::{Home, tests_path};
use serde_json::{Value, json};

use crate::harness::Window;

fn folders(home: &Home) -> [PathBuf; 2] {
    ["A", "B"].map(|name| home.file(&format!("{name}/note.txt"), format!("Text of {name}")).parent().unwrap().into())
}

async fn start(window: &Window, code: &str, folder: Option<&Path>) -> Value {
    window.command("start_script", json!({ "request": { "code": code, "workspace": folder } })).await["run"].take()
}

async fn value_of(window: &Window, run: Value) -> Value {
    let ended = async || match window.command("run_detail", json!({ "run": run })).await {
        detail if detail["value"].is_string() => Ok(serde_json::from_str(detail["value"].as_str().unwrap()).unwrap()),
        detail => Err(detail.to_string()),
    };
    window.wait("the run's value", ended).await
}

#[tokio::test]
async fn a_file_server_shows_each_session_its_own_folder_and_no_folder_takes_it_back() {
    let files = json!({ "command": tests_path("node_modules/.bin/mcp-server-filesystem") });
    let home = Home::new().with_server("files", files);
    let [a, b] = folders(&home);
    let window = Window::open(&home.path()).await;
    window.go_to("Scripts").await;
    let read = format!("tools.mcp__files__read_text_file({{ path: {} }})", json!(a.join("note.txt")));
    window.fill("Script's code", &format!("return (await {read}).text")).await;
    window.answer_file_dialog(&a).await;
    window.click("Choose a folder").await;
    window.wait_for_css("[aria-label='Use no folder']").await;
    window.press("ctrl+enter").await;
    window.wait_for("Text of A").await;
    window.click("Use no folder").await;
    window.press("ctrl+enter").await;
    window.wait_for("Access denied").await;

    // A reads until B, which starts later, has read too.
    const NOTE: &str = "(await tools.mcp__files__read_text_file({ path: 'note.txt' })).text";
    let until_told = format!(
        "const seen = new Set();
        do seen.add({NOTE}); while (!(await tools.ls({{}})).includes('done'));
        return [...seen.add({NOTE})]"
    );
    let of_a = start(&window, &until_told, Some(&a)).await;
    let of_b = start(&window, &format!("return [{NOTE}, (await {read}).text.slice(0, 13)]"), Some(&b)).await;
    assert_eq!(value_of(&window, of_b).await, json!(["Text of B", "Access denied"]));
    fs::write(a.join("done"), "").unwrap();
    assert_eq!(value_of(&window, of_a).await, json!(["Text of A"]));
}

#[tokio::test]
async fn a_server_is_shared_until_it_asks_for_roots_and_stays_apart_after_a_crash() {
    let home = Home::new();
    let events = home.folder().join("events");
    let entry = json!({ "command": "node", "args": [tests_path("stand-ins/unruly.mjs")], "env": { "EVENTS": events } });
    let home = home.with_server("shop", entry);
    let [a, b] = folders(&home);
    let starts = || fs::read_to_string(&events).unwrap().matches("start").count();
    let window = Window::open(&home.path()).await;
    let run = async |code: &str, folder| value_of(&window, start(&window, code, folder).await).await;
    for folder in [Some(&*a), Some(&*b), None] {
        run("return await tools.mcp__shop__echo({})", folder).await;
    }
    assert_eq!(starts(), 1);

    // It first asks while both folders have a call under way.
    let names = |arguments| format!("return (await tools.mcp__shop__roots({arguments})).data.map((root) => root.name)");
    let held = start(&window, &names("{ after: true }"), Some(&a)).await;
    readback_testkit::eventually("the call", || {
        fs::read_to_string(&events).unwrap().contains("call roots").then_some(())
    });
    assert_eq!(run(&names("{}"), Some(&b)).await, json!(["B"]));
    assert_eq!(value_of(&window, held).await, json!(["A"]));

    run("return await tools.mcp__shop__crash({}).catch(() => 1)", Some(&a)).await;
    for (folder, expected) in [(Some(&*b), json!(["B"])), (None, json!([])), (Some(&*a), json!(["A"]))] {
        assert_eq!(run(&names("{}"), folder).await, expected);
    }
    assert_eq!(starts(), 5);
}

#[tokio::test]
async fn a_remote_server_keeps_folders_apart_when_its_sessions_expire() {
    let mut remote = Command::new("node");
    remote.arg(tests_path("stand-ins/remote.mjs")).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut remote = remote.spawn().unwrap();
    let port = BufReader::new(remote.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let home = Home::new().with_server("shop", json!({ "url": format!("http://127.0.0.1:{port}/mcp") }));
    let [a, b] = folders(&home);
    let window = Window::open(&home.path()).await;
    let code = "const { data } = await tools.mcp__shop__roots({});
        await tools.mcp__shop__forget({});
        return data.map((root) => root.name)";
    let turns = [(Some(&*a), json!(["A"])), (Some(&*b), json!(["B"])), (None, json!([]))];
    for (folder, expected) in turns.iter().chain(&turns) {
        assert_eq!(value_of(&window, start(&window, code, *folder).await).await, *expected);
    }
    // It ends with its input.
    remote.wait().unwrap();
}
