//! A review settles the other documents of its layout.

use readback_testkit::Home;

use crate::harness::Window;

#[tokio::test]
async fn a_review_says_what_it_settled_and_settings_forgets_it() {
    let home = Home::new();
    for day in 1..=5 {
        home.file(
            &format!("in/slip-{day}.txt"),
            format!("Harrow Mills\nGoods inward slip\nChecked on: 0{day}/11/2026\n"),
        );
    }
    home.run(&["extract", "in", "--field", "checked_on:date"]).ok();
    let window = Window::open(&home.path()).await;
    window.wait_for_count("5").await;
    window.press("ctrl+3").await;
    window.wait_for_highlight("checked_on", "01/11/2026").await;
    window.press("a").await;
    window.wait_for("This settled 4 more").await;
    window.wait_for_count("0").await;

    window.click("Look").await;
    window.click("slip-4.txt").await;
    window.wait_for_highlight("checked_on", "04/11/2026").await;
    window.wait_for("Learned from your review of slip-1.txt").await;
    window.check_appearance("review-settled").await;
    window.click("Undo that").await;
    window.wait_for_count("4").await;

    window.wait_for("Ambiguous").await;
    window.press("a").await;
    window.wait_for("This settled 3 more").await;
    window.press("ctrl+4").await;
    window.wait_for("Learned from reviews 60%").await;
    window.check_appearance("scorecard-effort").await;

    window.click("Settings").await;
    window.click("Learned").await;
    window.wait_for("after “Checked on”").await;
    window.check_appearance("settings-learned").await;
    window.click("Forget this layout").await;
    window.click_css(".dialog button[type=submit]").await;
    window.wait_for("Nothing has been learned yet").await;
    window.wait_for_count("3").await;
}
