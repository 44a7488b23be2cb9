//! Keeping one's place, and one's branch, in a long session.

use readback_testkit::Home;
use readback_testkit::providers::Turn;
use serde_json::json;

use super::{in_view, model_for};
use crate::harness::Window;
use crate::long_session;

#[tokio::test]
async fn searching_editing_and_switching_branch_keep_the_place_and_the_branch() {
    let home = Home::new();
    let _model = model_for(&home, [Turn::say("A short branch.")]);
    let session = long_session::write(&home, 300).await;
    let window = Window::open(&home.path()).await;
    let head = async || window.command("session_detail", json!({"session": session})).await["session"]["head"].take();
    window.navigate(json!({"screen": "chat", "session": session})).await;
    window.wait_until(&in_view("Answer 299")).await;
    let long_head = head().await;

    window.fill("Search sessions", "Question").await;
    window.wait_for("These are the first 50").await;
    window.click("Show more").await;
    window.wait_until("document.querySelectorAll('.search-hit').length === 100").await;
    window.fill("Search sessions", "Question 100").await;
    window.wait_until("document.querySelectorAll('.search-hit').length === 1").await;
    window.click_css(".search-hit").await;
    window.wait_until(&in_view("Question 100")).await;

    // Far above the last message, the key brings its editor into view, and a second press keeps what was typed.
    window.press("ctrl+e").await;
    window.wait_until("document.activeElement.value?.startsWith('Question 298')").await;
    window.wait_until(&in_view("The old version stays")).await;
    window.type_text(" Really?").await;
    window.click_css("#composer").await;
    window.press("ctrl+e").await;
    window.wait_until("document.activeElement.value?.endsWith(' Really?')").await;
    window.press("escape").await;

    let hit = window.command("search_sessions", json!({"query": "Question 100", "limit": 1})).await[0].take();
    window.command("send_message", json!({"request": {"text": "Another question", "replaces": hit["message"]}})).await;
    window.wait_until(&in_view("A short branch.")).await;
    window.wait_until_idle().await;
    let short_head = head().await;

    window.click_css(".search-hit").await;
    window.wait_until(&in_view("Question 100")).await;
    window.wait_for("This is another branch").await;
    window.check_appearance("chat-other-branch").await;
    assert_eq!(head().await, short_head);
    window.click("Back to the current one").await;
    window.wait_until(&in_view("A short branch.")).await;

    window.click("Previous branch").await;
    window.wait_until(&in_view("Question 100")).await;
    window.wait_until(&in_view("Answer 101")).await;
    assert_eq!(head().await, long_head);
    window.click("Next branch").await;
    window.wait_until(&in_view("Another question")).await;
    window.click_css(".search-hit").await;
    window.click("Go on in this branch").await;
    window.wait_for_css("#composer").await;
    window.wait_until(&in_view("Question 100")).await;
    assert_eq!(head().await, long_head);

    window.press("ctrl+k").await;
    window.wait_for_css("[cmdk-input]:focus").await;
    window.type_text("theme").await;
    window.wait_until("/theme/i.test(document.querySelector('[cmdk-item][data-selected=true]')?.innerText)").await;
}
