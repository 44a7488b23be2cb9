//! The Scripts screen.

use readback_testkit::Home;
use readback_testkit::providers::{Providers, Turn};
use serde_json::json;

use crate::harness::Window;
use crate::inspector::shop;

const EDITOR: &str = "Script's code";

#[tokio::test]
async fn a_script_is_completed_run_saved_and_deleted() {
    let home = shop();
    let folder = home.file("notes/a.txt", "From the folder").parent().unwrap().to_owned();
    let mut window = Window::open(&home.path()).await;
    window.go_to("Scripts").await;
    window.wait_for("Choose a folder").await;
    window.check_appearance("scripts-empty").await;
    window.press("ctrl+enter").await;
    assert!(window.texts(".inspector").await.is_empty());

    window
        .wait_until(
            "(await __TAURI_INTERNALS__.invoke('dispatch', { name: 'tool_completions', params: {} })).length > 5",
        )
        .await;
    window.fill(EDITOR, "return (await tools.").await;
    window.type_text("get_or").await;
    window.wait_for("Give back the arguments").await;
    window.screenshot("scripts-completion").await;
    window.click("mcp__shop__get_order").await;
    window.type_text("i").await;
    window
        .wait_until("document.querySelector('.cm-tooltip-autocomplete [aria-selected]')?.innerText.includes('integer')")
        .await;

    let code = "const order = await tools.mcp__shop__get_order({ id: inputs.order });\n\
                return [order.id, await tools.read({ path: inputs.file })];";
    window.fill(EDITOR, code).await;
    window.fill("inputs.order", "7").await;
    window.fill("inputs.file", "a.txt").await;
    window.press("ctrl+enter").await;
    window.wait_for("Line 2: Error: tools.read does not exist. It needs a workspace folder.").await;
    window.wait_for_css("[aria-label=Editor] .line-failed").await;
    window.check_appearance("scripts-failed").await;
    window.answer_file_dialog(&folder).await;
    window.click("Choose a folder").await;
    window.wait_for_css("[aria-label='Use no folder']").await;
    window.press("ctrl+enter").await;
    window.wait_for(r#"[7,"From the folder"]"#).await;

    window.fill("inputs.order", "8").await;
    window.press("ctrl+shift+enter").await;
    window.wait_for(r#"[8,"From the folder"]"#).await;
    let code = code.replace("[order.id,", "[order.id + 1,");
    window.fill(EDITOR, &code).await;
    window.click("Run again from the record").await;
    window.wait_for(r#"[9,"From the folder"]"#).await;

    window.press("ctrl+s").await;
    window.fill("Name", "Daily order").await;
    window.press("enter").await;
    window.wait_until("document.querySelector('[aria-label=Editor] h2')?.innerText === 'Daily order'").await;
    window.wait_until("document.querySelectorAll('.script-list .toned').length === 3").await;
    window.resize(860, 540).await;
    window.wait_until("!document.querySelector('.script-list')").await;
    window
        .wait_until(
            "document.querySelector('[aria-label=\"Close the inspector\"]').getBoundingClientRect().right < 860",
        )
        .await;
    window.check_appearance("scripts-small").await;

    window.restart().await;
    window.go_to("Scripts").await;
    window.click("Daily order").await;
    window.wait_for("inputs.order").await;
    assert_eq!(window.command("saved_scripts", json!({})).await[0]["code"], code);
    window.click("More for this script").await;
    window.click("Delete the script…").await;
    window.click("Delete").await;
    window.wait_for_no("Daily order").await;
    assert_eq!(window.command("saved_scripts", json!({})).await, json!([]));
}

#[tokio::test]
async fn a_slash_offers_skills_and_saved_scripts_and_the_meter_weighs_the_skills() {
    let providers = Providers::start([Turn::script("return readSkill('tides')"), Turn::say("High at noon.")]);
    let home = Home::new().with_providers(&providers);
    let skill = home.path().join("skills/tides");
    std::fs::create_dir_all(&skill).unwrap();
    std::fs::write(skill.join("SKILL.md"), "---\ndescription: Reads tide tables\n---\nStart at noon.").unwrap();
    home.run_with_input(&["scripts", "save", "greet", "-"], "return `Hello, ${inputs.who}`").ok();
    let window = Window::open(&home.path()).await;

    window.fill("Message", "/").await;
    window.wait_for("Reads tide tables").await;
    window.check_appearance("chat-slash-skills").await;
    window.type_text("gre").await;
    window.wait_for_no("Reads tide tables").await;
    window.press("enter").await;
    window.fill("inputs.who", "Kim").await;
    window.check_appearance("chat-run-script").await;
    window.press("enter").await;
    window.wait_until("document.querySelector('.run-card')?.innerText.includes('Hello, Kim')").await;

    window.fill("Message", "/tid").await;
    window.wait_for("/skill:tides").await;
    window.press("enter").await;
    window.wait_for_no("/skill:tides").await;
    window.press("enter").await;
    window.wait_for("High at noon.").await;
    assert!(["Use the skill", "Start at noon."].iter().all(|words| providers.last_request().contains(words)));
    window.press("ctrl+i").await;
    window.click("Context").await;
    window.wait_for("List of skills").await;
    window.screenshot("inspector-skills").await;
}

#[tokio::test]
async fn a_double_click_runs_a_script_or_a_tool_once() {
    let home = Home::new().with_tracker(json!({"toolApproval": {"*": "allow"}}));
    let window = Window::open(&home.path()).await;
    window.go_to("Scripts").await;
    for (issue, pause_ms) in [("RB-1", 0), ("RB-2", 300)] {
        window
            .fill(EDITOR, &format!("await tools.linear.close_issue({{ issueId: '{issue}' }}); return 'did {issue}'"))
            .await;
        window.double_click("Run", pause_ms).await;
        window.wait_until(&format!("document.querySelector('.run-value')?.innerText.includes('did {issue}')")).await;
    }
    window.go_to("Servers").await;
    window.click("Tools").await;
    window.fill("Filter tools", "close").await;
    window.fill("issueId", "RB-3").await;
    window.double_click("Run", 300).await;
    window.wait_for("Done").await;
    assert_eq!(window.command("runs", json!({"limit": 9})).await.as_array().unwrap().len(), 3);
    assert_eq!(home.effects(), ["close_issue RB-1", "close_issue RB-2", "close_issue RB-3"]);
}
