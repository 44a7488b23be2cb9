//! Scores, the threshold plot, spot checks and comparing readers.

use readback_testkit::{Orders, Services};
use serde_json::{Value, json};

use crate::harness::Window;

#[tokio::test]
async fn reviews_score_a_reader_and_set_a_threshold() {
    let orders = Orders::new(json!({}));
    let lines = orders.extract("orders");
    let review = |action: &str, line: usize, field: &str, value: &[&str]| {
        let id = lines[line]["fields"][field]["id"].as_str().unwrap();
        orders.home.run(&[&["review", action, id], value].concat()).ok();
    };
    // At 0.55 right, at 0.95 in conflict, at 0.9 right, and at 0.99 wrong.
    review("accept", 0, "total", &[]);
    review("accept", 1, "total", &[]);
    review("accept", 2, "total", &[]);
    review("correct", 3, "total", &["70"]);
    let window = Window::open(&orders.home.path()).await;
    window.press("ctrl+4").await;
    window.wait_for("4 calls · 2.6K tokens").await;
    window.click("total").await;
    let figures = window.texts(".scores tr:has([aria-expanded=true]) td").await;
    let figures = Vec::from_iter(figures.iter().map(|cell| cell.split_whitespace().collect::<Vec<_>>().join(" ")));
    assert_eq!(figures, ["4", "50% 9–91% 1 of 2", "50% 9–91% 1 of 2", "no data", "50% 15–85% 2 of 4"]);

    window.wait_for("Correct accepted 1").await;
    window.eval("document.querySelector('[type=range]').focus()").await;
    window.press("home").await;
    window.wait_for("Correct accepted 2").await;
    window.wait_for("Abstained 1").await;
    window.press("right").await;
    window.check_appearance("scorecard").await;
    window.click("Use this threshold").await;
    window.wait_for("use the threshold 0.01").await;
    let settings: Value =
        serde_json::from_slice(&std::fs::read(orders.home.path().join("settings.json")).unwrap()).unwrap();
    assert_eq!(settings["fieldThresholds"], json!({"total": 0.01}));

    window.click("Spot check").await;
    window.click("Review 10 accepted values").await;
    window.wait_for("An accepted value, drawn at random").await;
    window.press("a").await;
    window.wait_for_count("5").await;
    window.press("ctrl+4").await;
    window.wait_for("0 of 1").await;

    let other = "cloudflare-workers-ai/clairic-flash";
    window.choose("Against", other).await;
    window.click("Compare").await;
    window.wait_for(&format!("{other}: ")).await;
    assert_eq!(window.texts("[aria-label=Comparison] td:not(.numeric)").await[..2], [Services::CLAIRIC, other]);
    window.eval("document.querySelector('[aria-label=Comparison]').scrollIntoView()").await;
    window.check_appearance("scorecard-compare").await;
    window.wait_for_count("5").await;

    window.answer_file_dialog(&orders.home.folder().join("set.jsonl")).await;
    window.click("Save as an eval set").await;
    window.wait_for("--fields set.fields.json").await;
    let report = orders.home.run(&["eval", "set.jsonl", "--fields", "set.fields.json", "--json"]).ok().json();
    assert_eq!(report["readers"][0]["fields"]["total"]["labelled"], 4);
}
