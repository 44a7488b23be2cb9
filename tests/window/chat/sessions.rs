//! Sessions as wholes: branches, search, export, deletion, attachments and length.

use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use readback_testkit::providers::Turn;
use readback_testkit::{Home, eventually, tests_path};
use serde_json::json;

use super::{PNG, in_view, model_for};
use crate::harness::Window;
use crate::long_session;

#[tokio::test]
async fn a_session_is_branched_found_renamed_exported_and_deleted() {
    let home = Home::new();
    let providers = model_for(&home, ["Lisbon, on the Tagus.", "Madrid.", "Madrid, inland."].map(Turn::say));
    let window = Window::open(&home.path()).await;
    window.send("The capital of Portugal?").await;
    window.wait_for_css(".reply footer").await;

    window.click("Copy the reply").await;
    window.wait_for_css("[aria-label=Copied]").await;
    window.fill("Message", "").await;
    window.press("ctrl+v").await;
    window.wait_until("document.querySelector('#composer').value === 'Lisbon, on the Tagus.'").await;

    window.press("ctrl+e").await;
    window.fill("Edited message", "The capital of Spain?").await;
    window.press("enter").await;
    window.wait_for("Madrid.").await;
    window.wait_for("2 / 2").await;
    assert!(!providers.last_request().contains("Lisbon") && !window.text().await.contains("Lisbon"));
    window.click("Ask again").await;
    window.wait_for("Madrid, inland.").await;
    window.wait_until("document.querySelectorAll('.branches').length === 2").await;
    window.click("Previous branch").await;
    window.wait_for("Lisbon").await;
    window.click("Next branch").await;
    window.wait_for("Madrid, inland.").await;

    window.press("ctrl+n").await;
    window.fill("Search sessions", "tagus").await;
    window.wait_for_css(".search-hit strong").await;
    window.press("enter").await;
    window.wait_until("document.querySelector('[data-found]')?.innerText.includes('Lisbon')").await;
    window.check_appearance("chat-search").await;
    window.click("Go on in this branch").await;
    window.fill("Search sessions", "").await;

    window.click("Session").await;
    window.click("Rename").await;
    window.fill("Title", "Capitals").await;
    window.press("enter").await;
    window.wait_until("document.querySelector('h1').innerText === 'Capitals'").await;

    let export = home.folder().join("capitals.md");
    window.answer_file_dialog(&export).await;
    window.click("More for Capitals").await;
    window.click("Export as Markdown").await;
    window.wait_for("Saved ").await;
    assert!(std::fs::read_to_string(export).unwrap().contains("Lisbon, on the Tagus."));

    window.click("Session").await;
    window.click("Delete").await;
    window.wait_for("cannot be undone").await;
    window.click("Delete").await;
    window.wait_for("Run the sample").await;
    assert_eq!(window.command("sessions", json!({})).await, json!([]));
}

#[tokio::test]
async fn a_draft_outlasts_a_crash_and_no_file_holds_it_once_its_session_is_deleted() {
    let home = Home::new();
    let _model = model_for(&home, [Turn::say("Noted.")]);
    let mut window = Window::open(&home.path()).await;
    let files_that_hold = |words: &str| {
        // The web view saves text as UTF-16 too.
        let pattern = String::from_iter(words.chars().map(|letter| format!("{letter}\\x00?")));
        let found = Command::new("grep").args(["-rlaP", &pattern]).arg(home.path()).output().unwrap();
        String::from_utf8(found.stdout).unwrap()
    };
    window.fill("Message", "zzsent").await;
    eventually("the draft", || (!files_that_hold("zzsent").is_empty()).then_some(()));
    window.restart().await;
    window.wait_until("document.querySelector('#composer')?.value === 'zzsent'").await;
    window.send("zzsent").await;
    window.wait_for("Noted.").await;
    window.fill("Message", "zzunsent").await;
    eventually("the draft", || (!files_that_hold("zzunsent").is_empty()).then_some(()));

    window.click("Session").await;
    window.click("Delete").await;
    window.wait_for("cannot be undone").await;
    window.click("Delete").await;
    window.wait_for("Run the sample").await;
    assert_eq!([files_that_hold("zzsent"), files_that_hold("zzunsent")], ["", ""]);
}

#[tokio::test]
async fn a_prompt_files_and_instructions_reach_the_model() {
    let everything = tests_path("node_modules/@modelcontextprotocol/server-everything/dist/index.js");
    let home = Home::new().with_server("demo", json!({"command": "node", "args": [everything]}));
    let shows_image = Turn::script(&format!("image('data:image/png;base64,{PNG}')"));
    let providers = model_for(&home, [shows_image, Turn::say("Seen.")]);
    let note = home.file("note.txt", "The door code is on the fridge.");
    let long = home.file("long.txt", "A line of filler.\n".repeat(5000) + "The very end.");
    let picture = home.file("photo.png", BASE64_STANDARD.decode(PNG).unwrap());
    let window = Window::open(&home.path()).await;

    window.click("Instructions").await;
    window.fill("For this session", "Answer in one word.").await;
    window.click("Save").await;
    window.answer_file_dialog(&note).await;
    window.click("Attach files").await;
    window.wait_for("note.txt").await;
    window.drop_files(&[&long, &picture, &home.folder().join("gone.txt")]).await;

    window.fill("Message", "/args").await;
    window.wait_for("/demo:args-prompt").await;
    window.check_appearance("chat-slash").await;
    window.press("enter").await;
    window.fill("city", "Oslo").await;
    window.press("enter").await;
    window.wait_until("document.querySelector('#composer').value.includes('Oslo')").await;

    window.click("Send").await;
    window.wait_until("document.querySelector('.chat-foot [role=alert]')?.innerText.includes('gone.txt')").await;
    window.click("Remove gone.txt").await;
    window.click("Send").await;
    window.wait_for("Seen.").await;
    window.wait_for("saved as a source").await;
    window
        .wait_until("[...document.querySelectorAll('.picture img')].filter((one) => one.naturalWidth).length === 2")
        .await;
    window.check_appearance("chat-attachments").await;

    let request = providers.received()[0].body.to_string();
    for part in ["Oslo", "Answer in one word.", "on the fridge", PNG] {
        assert!(request.contains(part), "{part} is missing");
    }
    assert!(!request.contains("The very end."));
}

#[tokio::test]
async fn a_long_session_draws_only_what_is_in_view() {
    let home = Home::new();
    let session = long_session::write(&home, 5000).await;
    let window = Window::open(&home.path()).await;
    window.navigate(json!({"screen": "chat", "session": session})).await;
    window.wait_until(&in_view("Answer 4999")).await;
    assert!(window.texts(".timeline-row").await.len() < 30);

    // A key leaves the end though the content grows with every frame.
    const GROW: &str = "const { style } = document.querySelector('.timeline .chat-column');
        const grow = (time) => { style.paddingBottom = `${40 + time % 20}px`; window.growing = requestAnimationFrame(grow) };
        grow(0)";
    window.eval(GROW).await;
    window.press("pageup").await;
    window.wait_for("Latest").await;
    window.eval("cancelAnimationFrame(window.growing)").await;

    // At the top of the first page the one before it loads, and the view stays where it was.
    window.eval("document.querySelector('.timeline .scroll').scrollTop = 0").await;
    window.wait_until("document.querySelector('.timeline .scroll').scrollTop > 2000").await;
    window.wait_until(&in_view("Question 4940")).await;
    window.click("Latest").await;
    window.wait_until(&in_view("Answer 4999")).await;

    window.fill("Search sessions", "Question 3500").await;
    window.click_css(".search-hit").await;
    window.wait_until(&in_view("Question 3500")).await;
    assert!(window.texts(".timeline-row").await.len() < 30);
}

#[tokio::test]
async fn large_results_stay_out_of_the_page_until_opened() {
    let home = Home::new();
    let model = model_for(&home, [Turn::script("return 'word '.repeat(1e6) + 'finis'"), Turn::say("That was long.")]);
    let window = Window::open(&home.path()).await;
    window.send("Dump it").await;
    window.wait_for("That was long.").await;
    let session = window.session().await;
    let request = json!({"session": session, "title": "Own script", "code": "return 'more '.repeat(1e6)"});
    window.command("start_script", json!({"request": request})).await;
    window.wait_for("more more").await;

    assert!(window.command("messages", json!({"session": session, "limit": 60})).await.to_string().len() < 10_000);
    assert!(window.text().await.len() < 5000 && model.last_request().len() < 40_000);
    window.click_css(".run-card .disclosure + .disclosure > button").await;
    window.wait_for("finis\n").await;
}
