//! The Inspector: a run's trace, its questions, and its replays.

use readback_testkit::{Home, Services, tests_path};
use serde_json::{Value, json};

use crate::harness::Window;

pub fn shop() -> Home {
    Home::new().with_server("shop", json!({ "command": "node", "args": [tests_path("stand-ins/shop.mjs")] }))
}

async fn inspect(window: &Window, run: &Value) {
    window.navigate(json!({ "screen": "scripts", "run": run })).await;
    window.wait_for_css(".run-head").await;
}

async fn start(window: &Window, code: &str) -> Value {
    window.command("start_script", json!({ "request": { "code": code } })).await["run"].take()
}

async fn wait_in(window: &Window, selector: &str, text: &str) {
    window
        .wait_until(&format!("document.querySelector({})?.innerText.includes({})", json!(selector), json!(text)))
        .await;
}

#[tokio::test]
async fn every_inner_call_opens_after_a_restart_and_is_linked_to_its_line() {
    let code = "const { orders } = await tools.mcp__shop__list_orders();
await tools.mcp__shop__get_order({ id: orders[0].id });
await tools.mcp__shop__photo();
const markup = '<img src=x onerror=alert(1)>';
await tools.mcp__shop__reply({ result: { content: [{ type: 'text', text: markup }], isError: true } });
return 4;";
    let home = shop();
    let mut window = Window::open(&home.path()).await;
    let run = start(&window, code).await;
    inspect(&window, &run).await;
    window.wait_for("4 calls · 1 failed").await;
    window.restart().await;
    inspect(&window, &run).await;

    window.click(r#"{"id":9007199254740993}"#).await;
    wait_in(&window, "[aria-label=Call] [aria-label=Result]", r#""id": 9007199254740993"#).await;
    wait_in(&window, ".line-marked", "get_order").await;
    window.check_appearance("inspector").await;
    window.press("down").await;
    window.press("down").await;
    window.wait_until("document.querySelector('[aria-label=Call] img')?.naturalWidth === 1").await;
    wait_in(&window, ".line-marked", "photo").await;

    window.click_css(".call-counts span").await;
    wait_in(&window, ".line-marked", "list_orders").await;
    window.wait_until("document.querySelectorAll('.trace-tool').length === 1").await;
    window.choose("Script line", "Any line").await;
    window.fill("Filter calls", "ONERROR").await;
    wait_in(&window, ".trace-tool", "reply").await;
    window.click_css(".trace-call").await;
    wait_in(&window, "[aria-label=Call] [role=alert]", "<img src=x onerror=alert(1)>").await;
    assert!(window.texts(".inspector img").await.is_empty());
}

#[tokio::test]
async fn a_question_shows_its_whole_argument_while_the_script_runs_on_and_a_replay_asks_only_for_what_is_new() {
    let code = "const note = Array.from({ length: 30 }, (_, n) => `Line ${n + 1} of the note`).join('\\n');
const sending = tools.mcp__shop__send_note({ note });
await tools.mcp__shop__list_orders();
await sending;
await tools.mcp__shop__hang();";
    let home = shop();
    let window = Window::open(&home.path()).await;
    inspect(&window, &start(&window, code).await).await;
    window.wait_for("1 of 2 calls").await;
    window.wait_for("Allow once").await;
    let question = window.texts(".inspector .prompt").await.concat();
    for words in ["shop", "send_note", "Line 1 of the note\n", "Line 30 of the note"] {
        assert!(question.contains(words), "{words:?} is not in: {question}");
    }
    window.check_appearance("inspector-question").await;
    window.resize(860, 540).await;
    window.screenshot("inspector-question-small").await;
    window.click("Allow once").await;
    window.wait_for("2 of 3 calls").await;
    window.click("Stop").await;

    window.click("Resume").await;
    window.wait_until("document.querySelectorAll('[aria-label=\"From the record\"]').length === 2").await;
    window.press("ctrl+.").await;
    window.wait_for("Resume").await;
    window.click("More for this run").await;
    window.click("Edit and run again…").await;
    window.fill("Edited script", "return (await tools.mcp__shop__send_note({ note: 'Shorter' })).text").await;
    window.click("Run from the record").await;
    wait_in(&window, ".prompt", "Before: this succeeded").await;
    window.screenshot("inspector-replay-small").await;
    window.click("Allow once").await;
    wait_in(&window, ".run-value", "sent").await;

    window.click("More for this run").await;
    window.click("Save as a script…").await;
    window.fill("Name", "Note").await;
    window.press("enter").await;
    window.click("Close the inspector").await;
    wait_in(&window, ".script-list", "Note").await;
    assert!(window.command("saved_scripts", json!({})).await[0]["code"].as_str().unwrap().contains("Shorter"));
}

#[tokio::test]
async fn a_reader_call_leads_to_its_source_and_the_meter_shows_what_stayed_out() {
    let code = r#"const { issues } = await tools.mcp__linear__list_issues({ limit: 40 });
const tone = { type: "choice", instructions: "How do they sound?", criteria: { calm: "Calm", annoyed: "Annoyed" } };
const tones = await Promise.all(issues.map(async ({ identifier }) => {
  const { comments } = await tools.mcp__linear__list_comments({ issueId: identifier });
  return (await classify({ identifier, comments }, { tone })).tone.choice;
}));
return { annoyed: tones.filter((tone) => tone === "annoyed").length };"#;
    let services =
        Services::start(json!({ "latencyMs": 30, "calls": [{ "name": "codemode", "arguments": { "code": code } }] }));
    let home = Home::new().with_tracker(json!({ "allowHostedReaders": true })).with_services(&services);
    home.set("settings.json", &["defaultClassifier"], Services::JEV.into());
    let window = Window::open(&home.path()).await;
    window.command("send_message", json!({ "request": { "text": "Who is annoyed?" } })).await;
    let runs = "__TAURI_INTERNALS__.invoke('dispatch', { name: 'runs', params: { limit: 1 } })";
    window.wait_until(&format!("(await {runs})[0]?.status === 'ok'")).await;
    let run = window.eval(&format!("return {runs}")).await[0].take();
    window.navigate(json!({ "screen": "chat", "session": run["session"], "run": run["id"], "call": 81 })).await;

    wait_in(&window, "[aria-label=Call]", "300 tokens").await;
    window.wait_for_css(".trace-links button").await;
    window.check_appearance("inspector-triage").await;
    window.click_css(".trace-links button").await;
    wait_in(&window, "[aria-label=Call] h2", "mcp__linear__list_").await;
    window.click("Context").await;
    wait_in(&window, ".context-meter", "Tool output that stayed out").await;
    wait_in(&window, ".context-meter", "99.").await;
    window.check_appearance("inspector-context").await;
}

/// Prints how the window takes a run of 100,000 calls.
#[tokio::test]
#[ignore = "a benchmark"]
async fn benchmark_100_000_calls() {
    const TYPE_WHILE_RUNNING: &str = "
        const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
        document.querySelector('[contenteditable=true]').focus();
        const delays = [];
        const until = performance.now() + 20000;
        while (document.querySelector('.run-head').innerText.includes('Running') && performance.now() < until) {
            const began = performance.now();
            document.execCommand('insertText', false, delays.length % 40 ? 'x' : '\\n');
            await frame();
            delays.push(performance.now() - began);
            await new Promise((done) => setTimeout(done, 30));
        }
        delays.sort((a, b) => a - b);
        const at = (share) => Math.round(delays[Math.floor(share * (delays.length - 1))]);
        return `${delays.length} keys, to the next frame: median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, worst ${at(1)} ms`;";
    const TIME: &str = "
        const until = async (selector) => {
            const began = performance.now();
            while (!document.querySelector(selector)) await new Promise(requestAnimationFrame);
            return Math.round(performance.now() - began);
        };
        location.hash = encodeURIComponent(JSON.stringify({ screen: 'scripts', run: args[0] }));
        const open = await until('.trace-call');
        document.querySelector('.waterfall .virtual-list').scrollTop = 1e9;
        return `opens in ${open} ms, its last row in ${await until('[aria-posinset=\"100001\"] .trace-call')} ms`;";

    let home = Home::new().with_tracker(json!({}));
    let mut window = Window::open(&home.path()).await;
    window.go_to("Scripts").await;
    window.wait_for_css("[contenteditable=true]").await;
    let code = "await Promise.all(Array.from({ length: 100000 }, (_, n) => tools.mcp__linear__echo({ n })))";
    let run = start(&window, code).await;
    inspect(&window, &run).await;
    println!("Typing during the run: {}", window.eval(TYPE_WHILE_RUNNING).await);
    window.wait_for("Run again from the record").await;
    println!("The run: {}", window.texts(".run-head p").await.concat());
    for _ in 0..3 {
        window.restart().await;
        window.go_to("Scripts").await;
        window.wait_for_css("[contenteditable=true]").await;
        println!("After a restart, the trace {}", window.run(TIME, json!([run])).await);
    }
}
