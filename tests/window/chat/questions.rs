//! Approvals and a server's own questions.

use readback_testkit::providers::Turn;
use readback_testkit::{Home, tests_path};
use serde_json::json;

use super::model_for;
use crate::harness::Window;

#[tokio::test]
async fn a_call_waits_for_its_approval_with_all_of_its_arguments_in_view() {
    let home = Home::new().with_tracker(json!({}));
    let notes = home.file("notes.txt", "one\ntwo\nthree\n");
    let lines = Vec::from_iter((1..=30).map(|line| format!("line {line}"))).join("\n");
    let close =
        format!("await tools.mcp__linear__close_issue({{ issueId: 'RB-1', id: 9007199254740993n, why: {lines:?} }})");
    let edit = Turn::call("edit", json!({"path": "notes.txt", "edits": [{"oldText": "two", "newText": "2"}]}));
    let shell = Turn::call("bash", json!({"command": "touch made # \u{202e}txt"}));
    let _model = model_for(&home, [Turn::script(&close), edit, shell, Turn::say("Finished.")]);
    let window = Window::open(&home.path()).await;
    window.answer_file_dialog(&home.folder()).await;
    window.click("Choose a workspace folder").await;
    window.wait_for_css(".composer-bar .lucide-folder-open").await;
    window.send("Tidy up").await;

    window.wait_for("Run close_issue on the server “linear”?").await;
    assert_eq!(window.texts(".arguments dd").await, ["RB-1", "9007199254740993", &lines]);
    window.wait_for_css(".prompt-answers button:enabled").await;
    window.check_appearance("prompt-call").await;

    // From another session the sidebar points to it, and on another screen it comes along.
    window.press("ctrl+n").await;
    window.wait_until("!document.querySelector('.prompt') && document.querySelector('.session-row').innerText.includes('Needs you')").await;
    window.go_to("Settings").await;
    window.wait_for_css(".stray-prompts button:enabled").await;
    window.screenshot("prompt-stray").await;
    assert_eq!(home.effects(), [""; 0]);
    window.click("Tidy up").await;
    window.wait_for_css(".chat-foot .prompt-answers button:enabled").await;
    window.press("alt+y").await;

    window.wait_for_css(".diff").await;
    assert_eq!(home.effects(), ["close_issue RB-1"]);
    assert_eq!(window.texts(".diff [data-mark='-'], .diff [data-mark='+']").await, ["-two", "+2"]);
    window.resize(860, 540).await;
    window.wait_for_css(".prompt-answers button:enabled").await;
    window.check_appearance("prompt-diff").await;
    window.click("Allow once").await;

    window.wait_for(r"touch made # \u202etxt").await;
    window.click("Deny").await;
    window.wait_for("Finished.").await;
    assert_eq!(std::fs::read_to_string(notes).unwrap(), "one\n2\nthree\n");
    assert!(!home.folder().join("made").exists());
}

#[tokio::test]
async fn a_replay_shows_the_earlier_call_and_a_server_gets_its_form_back() {
    let everything = tests_path("node_modules/@modelcontextprotocol/server-everything/dist/index.js");
    let allowed = json!({"toolApproval": {"*": "allow"}});
    let demo = json!({"command": "node", "args": [everything], "toolApproval": {"*": "allow"}});
    let home = Home::new().with_tracker(allowed).with_server("demo", demo);
    let window = Window::open(&home.path()).await;
    let close = |issue: &str| format!("await tools.mcp__linear__close_issue({{ issueId: '{issue}' }})");
    let started = window.command("start_script", json!({"request": {"code": close("RB-1")}})).await;
    window.navigate(json!({"screen": "chat", "session": started["session"]})).await;
    window.wait_for("Done").await;

    window.command("start_replay", json!({"run": started["run"], "script": close("RB-2")})).await;
    window.wait_for("Before: this succeeded").await;
    assert_eq!(window.texts(".arguments dd").await, ["RB-2", "RB-1"]);
    window.screenshot("prompt-replay").await;
    window.click("Deny").await;
    window.wait_for("declined").await;
    assert_eq!(home.effects(), ["close_issue RB-1"]);

    let code = "return (await tools.mcp__demo__trigger_elicitation_request({})).text.includes('Ada')";
    window.command("start_script", json!({"request": {"code": code, "session": started["session"]}})).await;
    window.wait_for("The server “demo” asks").await;
    window.fill("String", "Ada").await;
    window.check_appearance("prompt-form").await;
    window.click_css(".prompt [type=submit]").await;
    window.wait_until("[...document.querySelectorAll('.run-card code')].at(-1).innerText === 'true'").await;
}

/// The question's arguments have room, and a click on each answer would reach it.
const CAN_BE_READ_AND_ANSWERED: &str = "document.querySelectorAll('.prompt').length === 1
    && [...document.querySelectorAll('.arguments dd, .prompt-answers button')].every((part) => {
      const { left, top } = part.getBoundingClientRect();
      return !part.disabled && part.contains(document.elementFromPoint(left + 4, top + 8));
    })";

#[tokio::test]
async fn in_a_small_window_a_question_is_never_answered_blind() {
    let home = Home::new().with_tracker(json!({}));
    let _model = model_for(&home, []);
    let window = Window::open(&home.path()).await;
    window.resize(860, 540).await;
    let ask = async |title: &str, issue: &str| {
        let code = format!("await tools.linear.close_issue({{ issueId: '{issue}', why: 'Done', by: 'Me' }})");
        window.command("start_script", json!({"request": {"code": code, "title": title}})).await
    };
    let (mine, _other) = (ask("Mine", "RB-1").await, ask("Weekly tidy", "RB-2").await);
    window.navigate(json!({"screen": "chat", "session": mine["session"], "run": mine["run"]})).await;
    window.fill("Message", &"A long draft.\n".repeat(40)).await;
    window.fill("Search sessions", "nothing has this").await;
    window.wait_for("A question waits in “Weekly tidy”").await;
    window.wait_until(CAN_BE_READ_AND_ANSWERED).await;
    window.check_appearance("prompt-crowded").await;

    // With no sidebar, or in the inspector of another screen, the other session's question still covers nothing.
    window.press("ctrl+b").await;
    window.wait_until(&format!("!document.querySelector('.sidebar') && {CAN_BE_READ_AND_ANSWERED}")).await;
    window.press("ctrl+b").await;
    window.navigate(json!({"screen": "scripts", "run": mine["run"]})).await;
    window.wait_until(&format!("document.querySelector('.inspector .prompt') && {CAN_BE_READ_AND_ANSWERED}")).await;
    window.screenshot("prompt-inspector-small").await;
    window.click("Deny").await;
    window.wait_for("In the session “Weekly tidy”").await;
    window.click("Deny").await;
    window.wait_until("!document.querySelector('.prompt')").await;

    window.go_to("Servers").await;
    window.click("Tools").await;
    window.fill("Filter tools", "close").await;
    window.fill("issueId", "RB-3").await;
    window.click("Run").await;
    window.wait_until(CAN_BE_READ_AND_ANSWERED).await;
    window.screenshot("prompt-try-small").await;
    window.eval("document.querySelector('.prompt').closest('.scroll').scrollTop = 0").await;
    window.wait_for_css(".prompt-answers button:first-child:disabled").await;
    window.press("alt+y").await;
    window.press("alt+n").await;
    window.wait_for("declined").await;
    assert_eq!(home.effects(), [""; 0]);
}
