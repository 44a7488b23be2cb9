//! Chat and the desktop around it, with the real dialogs, drags and close request.

use readback_testkit::Home;
use readback_testkit::providers::Turn;

use super::model_for;
use crate::harness::Window;

#[tokio::test]
async fn files_come_by_dialog_and_by_drag_and_a_draft_outlasts_closing_the_window() {
    let home = Home::new();
    let providers = model_for(&home, [Turn::say("Seen.")]);
    let picked = home.file("picked.txt", "Chosen in a dialog.");
    let dragged = home.file("Grüße & 100%.txt", "Dragged in.");
    let folder = home.folder().join("project");
    std::fs::create_dir(&folder).unwrap();
    let mut window = Window::open(&home.path()).await;

    // A new chat's settings are kept though nothing has been typed.
    window.click("Choose a workspace folder").await;
    window.choose_in_dialog("Choose a folder", &folder).await;
    window.click("Instructions").await;
    window.fill("For this session", "Answer in one word.").await;
    window.click("your instructions for all sessions").await;
    window.wait_for_no("For this session").await;
    window.type_close_and_reopen("").await;
    window.wait_for_css("[aria-label='Instructions (set)']").await;

    window.click("Attach files").await;
    window.choose_in_dialog("Attach files", &picked).await;
    let _source = window.drag_in(&[&dragged], "Drop to attach").await;
    window.wait_for("Grüße & 100%.txt").await;
    window.fill("Message", "Last").await;
    window.type_close_and_reopen(" words").await;
    window.wait_until("document.querySelector('#composer')?.value === 'Last words'").await;
    window.click("Send").await;
    window.wait_for("Seen.").await;
    let request = providers.last_request();
    for part in ["Chosen in a dialog.", "Dragged in.", "Answer in one word.", folder.to_str().unwrap()] {
        assert!(request.contains(part), "{part} is missing");
    }

    let export = home.folder().join("export.md");
    window.click("Session").await;
    window.click("Export as Markdown").await;
    window.choose_in_dialog("Save", &export).await;
    window.wait_for("Saved ").await;
    assert!(std::fs::read_to_string(export).unwrap().contains("Last words"));
}
