//! A turn from its start to each of its ends.

use readback_testkit::providers::{Providers, Turn, Wire};
use readback_testkit::{Home, Services, tests_path};
use serde_json::json;

use super::{model_for, stalled};
use crate::harness::Window;

const TRIAGE: &str = r#"const { issues } = await tools.mcp__linear__list_issues({ team: "Readback", limit: 30 });
const jev = await models.getModelOfType("classifier", "cloudflare-workers-ai", "typesafe/jev");
const tone = { type: "choice", instructions: "How does the reporter feel?", criteria: { calm: "Calm", annoyed: "Annoyed" } };
const tones = await Promise.all(issues.map(async ({ identifier }) => {
  const { comments } = await tools.mcp__linear__list_comments({ issueId: identifier });
  const { answers } = await models.classify(jev, { state: { comments }, questions: { tone } });
  return answers.tone.choice;
}));
return { annoyed: tones.filter((one) => one === "annoyed").length, of: tones.length };"#;

const ANSWER: &str = "**Two** of the thirty reporters are annoyed:

| Issue | Last comment |
|---|---|
| RB-15 | Still broken |
| RB-30 | Still broken |

To list them again:

```js
const rows = load(\"rows\").filter((row) => row.annoyed);
```";

#[tokio::test]
async fn a_newcomer_adds_a_server_picks_a_model_chats_and_stops() {
    let services = Services::start(json!({}));
    let never_answers = Turn::script("await tools.mcp__linear__wait({ ms: 600000 })");
    let providers = Providers::start([Turn::script(TRIAGE), Turn::say(ANSWER), stalled("So far so"), never_answers]);
    let home = Home::new().with_services(&services);
    std::fs::remove_file(home.path().join("settings.json")).unwrap();
    home.set("models.json", &["providers", "compatible"], providers.settings()["compatible"].take());
    let window = Window::open(&home.path()).await;

    window.click("Add an MCP server").await;
    window.click("Add a server").await;
    window.click("Fill in a form").await;
    window.fill("Name", "linear").await;
    window.fill("Command", "node").await;
    window.fill("Arguments", tests_path("stand-ins/tracker.mjs").to_str().unwrap()).await;
    window.click("Add and start").await;
    window.wait_for("1 of 1 connected").await;

    window.go_to("Chat").await;
    window.fill("Message", "Which reporters are annoyed?").await;
    window.press("enter").await;
    window.fill("Find a model", "compatible").await;
    window
        .wait_until("document.querySelector('[cmdk-item][data-selected=true]').innerText.includes('compatible')")
        .await;
    window.check_appearance("chat-models").await;
    window.press("enter").await;
    window.send("Which reporters are annoyed?").await;

    window.wait_for("Send text to cloudflare-workers-ai?").await;
    window.wait_for("The server “linear”").await;
    assert_eq!(services.seen()["classified"], 0);
    window.click("Allow for this run").await;
    window.wait_for_css(".reply table").await;
    window.wait_for_css(".reply .hljs-keyword").await;
    window.wait_for("61 calls").await;
    window.wait_for("by specialists").await;
    let request = providers.last_request();
    assert!(request.contains(r#"{\"annoyed\":2,\"of\":30}"#) && !request.contains("getting annoying"), "{request}");

    assert!(!window.text().await.contains("Weighing it up."));
    window.click("Reasoning").await;
    window.wait_for("Weighing it up.").await;
    window.click("Inspect").await;
    window.wait_for_css(".inspector .cm-line").await;
    window.check_appearance("chat").await;
    window.resize(860, 540).await;
    window.screenshot("small-chat-inspector").await;
    window.resize(1360, 860).await;
    window.press("ctrl+i").await;

    window.send("Tell me more").await;
    window.wait_until("document.querySelector('.live-reply')?.innerText.includes('So far so')").await;
    window.click("Stop").await;
    window.wait_until_idle().await;
    window.wait_for("So far so").await;

    window.send("Wait for the server").await;
    window.wait_for("0 of 1 call").await;
    window.screenshot("chat-running").await;
    window.press("escape").await;
    window.wait_until_idle().await;
    providers.then([Turn::say("Still here.")]);
    window.send("Are you there?").await;
    window.wait_for("Still here.").await;
}

#[tokio::test]
async fn the_model_pickers_field_stays_under_the_pointer_while_its_list_loads_and_narrows() {
    const HOLD_THE_LIST: &str = "const { fetch } = window;
        const held = new Promise((release) => (window.releaseModels = release));
        window.fetch = async (address, request) => {
          if (String(request?.body).includes('usable_models')) await held;
          return fetch(address, request);
        };";
    const PLACE: &str = "return Math.round(document.querySelector('[cmdk-input]').getBoundingClientRect().top)";
    let home = Home::new();
    let _model = model_for(&home, []);
    let window = Window::open(&home.path()).await;
    window.eval(HOLD_THE_LIST).await;
    window.click("Model: ").await;
    window.fill("Find a model", "").await;
    assert!(window.texts("[cmdk-item]").await.is_empty());
    let place = window.eval(PLACE).await;

    window.eval("releaseModels()").await;
    window.wait_for("Add a provider").await;
    window.type_text("sonnet").await;
    window.wait_until("document.querySelector('[cmdk-item][data-selected=true]')?.innerText.includes('Sonnet')").await;
    window
        .wait("the field at its place", async || {
            (window.eval(PLACE).await == place).then_some(()).ok_or("it has moved".into())
        })
        .await;
}

#[tokio::test]
async fn a_reply_cut_by_a_crash_keeps_its_words_names_the_cause_and_goes_on() {
    let home = Home::new();
    let _model = model_for(&home, [stalled("Half a thought"), Turn::say("A whole one.")]);
    let mut window = Window::open(&home.path()).await;
    window.send("Think").await;
    window.wait_for("Half a thought").await;
    // A read waits for all that is queued.
    window.command("sessions", json!({})).await;

    window.restart().await;
    window.click("Think").await;
    window.wait_for("Half a thought").await;
    window.wait_for("Readback crashed or was killed").await;
    window.screenshot("chat-crashed").await;
    window.click("Go on").await;
    window.wait_for("A whole one.").await;
}

#[tokio::test]
async fn nothing_typed_is_lost_to_a_retry_a_failure_or_a_crash() {
    let home = Home::new();
    let busy = Turn::Raw(429, "retry-after: 30\r\n", json!({"error": {"message": "Slow down"}}).to_string());
    let refused = Turn::json(401, json!({"error": {"message": "Bad key"}}));
    let providers = model_for(&home, [busy, refused, stalled("Half a thought"), Turn::say("Both are answered.")]);
    let mut window = Window::open(&home.path()).await;

    window.fill("Message", "こんにちは").await;
    window.confirm_composition().await;
    window.press("shift+enter").await;
    assert_eq!(window.eval("return document.querySelector('#composer').value").await, "こんにちは\n");
    assert_eq!(window.command("sessions", json!({})).await, json!([]));

    window.send("First").await;
    window.wait_for("Retry 1 in").await;
    window.check_appearance("chat-retry").await;
    window.click("Cancel").await;
    window.click("Go on").await;
    window.wait_for("Open Settings").await;
    window.screenshot("chat-failed").await;
    window.click("Try again").await;
    window.wait_for("Half a thought").await;

    // The reply so far is there again after a visit elsewhere.
    window.go_to("Settings").await;
    window.wait_for_no("Half a thought").await;
    window.go_to("Chat").await;
    window.wait_for("Half a thought").await;

    window.drop_files(&[&home.file("list.txt", "Eggs, and crème fraîche")]).await;
    window.send("On second thoughts, no").await;
    window.click("Take back").await;
    window.wait_for_css(".composer .chip").await;
    window.wait_until("document.querySelector('#composer').value === 'On second thoughts, no'").await;
    window.send("Second").await;
    window.wait_until("document.querySelector('.queued')?.innerText.includes('Second')").await;
    window.check_appearance("chat-queued").await;

    window.restart().await;
    window.click("First").await;
    window.click("Model: ").await;
    window.click("Claude Sonnet 4.6").await;
    window.wait_for_css(&format!("[aria-label='Model: {}']", Wire::Anthropic.model())).await;
    window.click("Send now").await;
    window.wait_for("Both are answered.").await;
    let request = providers.last_request();
    assert!(request.contains("First") && request.contains("Second") && !request.contains("second thoughts"));
    assert!(request.contains("Eggs, and crème fraîche"));
    assert_eq!(providers.received().last().unwrap().path, "/v1/messages");
    window.wait_until("/130 tokens · \\$0\\.\\d+/.test(document.querySelector('.timeline').innerText)").await;
}
