//! Scripts that will not end, or want too much, and workers that die.

use std::process::{Child, Command};
use std::sync::Arc;
use std::time::Duration;

use futures::future::{BoxFuture, FutureExt};
use readback_sandbox::{Clock, Host, Limits, Outcome, Reply, Request, Sandbox, Script};
use readback_testkit::{Home, Output, eventually};
use readback_types::{ErrorCode, Result};
use serde_json::{Value, json};

use crate::codemode::{assert_says, shop};

/// One a line. The engine cannot interrupt those that are stuck in a built-in.
const ENDLESS: &str = include_str!("../fixtures/endless-scripts.txt");

#[test]
fn every_endless_script_ends_at_its_deadline_with_its_output() {
    let home = Home::new().with_tracker(json!({}));
    for code in ENDLESS.lines() {
        let report = home.script(&format!("// @options: {{\"timeout_ms\": 400}}\ntext('before'); {code}"), &[]);
        assert_says(report["error"].as_str().unwrap(), &["timed out after 400 ms"]);
        assert_eq!(report["output"][0]["text"], "before", "{code}");
    }
}

#[test]
fn a_script_that_wants_too_much_fails_with_the_cause() {
    let home = Home::new();
    for (code, words) in [
        ("'a'.repeat(1e9)", "256 MB"),
        ("const all = []; for (;;) all.push(new Array(1e4).fill(0))", "256 MB"),
        ("(function down() { down(); })()", "call stack"),
        ("JSON.parse('['.repeat(1e6))", "call stack"),
        ("let a = []; for (let i = 0; i < 3e5; i++) a = [a]; JSON.stringify(a)", "call stack"),
        ("await new Promise(() => {})", "never settle"),
        ("for (;;) text('x'.repeat(1 << 20))", "output passed"),
    ] {
        assert_says(&home.error(code), &[words]);
    }
    assert_eq!(home.value("return new Uint8Array(240 << 20).length >> 20"), 240);
}

/// Starts a script, and gives its run once the trace has calls in these states.
fn start_until(home: &Home, code: &str, states: &[&str]) -> (Child, Value) {
    let child = home.spawn(&["script", "-", "--json"], code);
    let report = eventually("the calls to show in the trace", || {
        let runs = home.run(&["runs", "--json"]).ok().json();
        let report = json!({ "run": runs.as_array()?.iter().find(|run| run["status"] == "running")?["id"] });
        (statuses(home, &report) == states).then_some(report)
    });
    (child, report)
}

fn statuses(home: &Home, report: &Value) -> Vec<Value> {
    home.trace(report).iter().map(|call| call["status"].clone()).collect()
}

fn signal(name: &str, process: u32) {
    assert!(Command::new("kill").args([name, &process.to_string()]).status().unwrap().success());
}

fn report_of(child: Child) -> Value {
    Output::from(child.wait_with_output().unwrap()).json()
}

#[test]
fn a_hung_call_shows_in_the_trace_while_other_sessions_go_on_and_stop_ends_it() {
    let home = shop();
    let code =
        "await Promise.all([1, 2, 3, 4, 5].map((id) => id === 3 ? tools.shop.hang() : tools.shop.get_order({ id })))";
    let (child, run) = start_until(&home, code, &["ok", "ok", "running", "ok", "ok"]);
    assert_eq!(home.value("return (await tools.shop.get_order({ id: 6 })).id"), 6);
    signal("-INT", child.id());
    assert_says(report_of(child)["error"].as_str().unwrap(), &["Stopped"]);
    assert_eq!(statuses(&home, &run), ["ok", "ok", "cancelled", "ok", "ok"]);
}

#[test]
fn stop_ends_a_loop_that_the_engine_cannot_interrupt() {
    let home = shop();
    let (child, _) = start_until(&home, "await tools.shop.photo(); new Array(2 ** 32 - 1).join('')", &["ok"]);
    signal("-INT", child.id());
    assert_says(report_of(child)["error"].as_str().unwrap(), &["Stopped"]);
}

#[test]
fn a_flood_of_calls_shares_one_wait_for_a_server_that_cannot_start() {
    let home = Home::new().with_server("shop", json!({ "command": "sh", "args": ["-c", "echo >> starts; exit 1"] }));
    home.set("mcp.json", &["mcpServers", "shop", "cwd"], json!(home.folder()));
    let code = "const ends = await Promise.allSettled(Array.from({ length: 5000 }, () => tools.shop.photo()));
                return ends.filter((end) => end.status === 'rejected').length";
    assert_eq!(home.value(code), 5000);
    assert!(std::fs::read(home.folder().join("starts")).unwrap().len() < 20);
}

#[cfg(target_os = "linux")]
mod worker {
    use std::fs;

    use super::*;

    fn worker_of(parent: &Child) -> u32 {
        let threads = fs::read_dir(format!("/proc/{}/task", parent.id())).unwrap();
        let children: String =
            threads.flatten().flat_map(|task| fs::read_to_string(task.path().join("children"))).collect();
        let is_worker = |id: &&str| {
            fs::read_to_string(format!("/proc/{id}/cmdline"))
                .is_ok_and(|line| line.contains(readback_sandbox::WORKER_FLAG))
        };
        children.split_whitespace().find(is_worker).unwrap().parse().unwrap()
    }

    #[test]
    fn its_crash_fails_the_run_and_keeps_the_trace() {
        let home = shop();
        let (child, run) = start_until(&home, "await tools.shop.photo(); await tools.shop.hang()", &["ok", "running"]);
        signal("-KILL", worker_of(&child));
        assert_says(report_of(child)["error"].as_str().unwrap(), &["worker process crashed"]);
        assert_eq!(statuses(&home, &run), ["ok", "cancelled"]);
    }

    #[test]
    fn it_has_no_environment_and_dies_with_its_parent() {
        let home = shop();
        let (mut child, _) = start_until(&home, "await tools.shop.photo(); for (;;) {}", &["ok"]);
        let worker = worker_of(&child);
        assert_eq!(fs::read(format!("/proc/{worker}/environ")).unwrap(), b"");
        child.kill().unwrap();
        child.wait().unwrap();
        let is_gone = || fs::read(format!("/proc/{worker}/cmdline")).unwrap_or_default().is_empty();
        eventually("the worker to end", || is_gone().then_some(()));
    }
}

/// Answers every call after the number of milliseconds in its `ms`.
struct Sleeper;

impl Host for Sleeper {
    fn call(self: Arc<Self>, request: Request, _line: Option<u32>) -> BoxFuture<'static, Result<Reply>> {
        let Request::Tool { arguments, .. } = request else { panic!("only tools are called") };
        let ms = serde_json::from_str::<Value>(arguments.get()).unwrap()["ms"].as_u64().unwrap();
        tokio::time::sleep(Duration::from_millis(ms)).map(|()| Ok(Reply::Undefined)).boxed()
    }
}

async fn run(sandbox: &Sandbox, code: &str) -> Outcome {
    let script = Script { code: code.into(), inputs: Value::Null, seed: 1, clock: Clock::live() };
    sandbox.run(script, Arc::new(Sleeper), Default::default()).await
}

/// The real limits take half a minute to reach, so these are small.
#[tokio::test]
async fn computing_and_calls_are_capped_but_waiting_is_not() {
    let sandbox = Sandbox::with_limits(Home::program(), Limits { computing: Duration::from_millis(500), calls: 100 });
    let calls =
        |count| format!("await Promise.all(Array.from({{ length: {count} }}, () => tools.wait({{ ms: 1200 }})))");
    let (at_limit, past_limit) = (calls(100), calls(100_000));
    let (looping, waiting, flooding) =
        tokio::join!(run(&sandbox, "for (;;) {}"), run(&sandbox, &at_limit), run(&sandbox, &past_limit));
    assert_eq!(looping.error.unwrap().code, ErrorCode::Timeout);
    assert_eq!(waiting.error, None);
    assert_says(&flooding.error.unwrap().message, &["more than 100 calls"]);
}

#[tokio::test]
async fn a_reused_worker_keeps_nothing_of_the_last_script() {
    let sandbox = Sandbox::new(Home::program());
    run(&sandbox, "globalThis.left = 1; Array.prototype.map = null; tools.wait({ ms: 0 })").await;
    let next = run(&sandbox, "await tools.wait({ ms: 0 }); return [typeof left].map(String)").await;
    assert_eq!(next.value.unwrap().get(), r#"["undefined"]"#);
}

#[tokio::test]
async fn a_hundred_thousand_chains_of_calls_fit_in_memory() {
    let code = "const chain = async (_, n) => { await tools.wait({ ms: 0 }); await tools.wait({ ms: 0 }); return n; };
                return (await Promise.all(Array.from({ length: 100000 }, chain))).length";
    let outcome = run(&Sandbox::new(Home::program()), code).await;
    assert_eq!(outcome.error, None);
    assert_eq!(outcome.value.unwrap().get(), "100000");
}
