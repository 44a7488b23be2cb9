//! The Review, Results and Scorecard screens.

mod benchmarks;
mod collections;
mod learning;
mod pages;
mod results;
mod scorecard;
mod tables;

use readback_testkit::providers::{Providers, Turn};
use readback_testkit::{Orders, Output};
use serde_json::{Value, json};

use crate::harness::Window;

impl Window {
    /// Waits until the field under review has this name, with these words highlighted.
    async fn wait_for_highlight(&self, name: &str, words: &str) {
        let highlighted =
            "[...document.querySelectorAll('mark[data-kind=current]')].map((mark) => mark.textContent).join('')";
        let shown = format!("document.querySelector('.current-field h3')?.textContent === {}", json!(name));
        let has_room = "document.querySelector('.cm-scroller').offsetHeight > 300";
        self.wait_until(&format!("{shown} && {has_room} && {highlighted} === {}", json!(words))).await;
    }

    async fn wait_for_count(&self, open: &str) {
        let count = "(document.querySelector('.sidebar-screens .badge')?.textContent ?? '0 open')";
        self.wait_until(&format!("{count} === '{open} open'")).await;
    }
}

fn values(orders: &Orders) -> Vec<Value> {
    orders.extract("orders").into_iter().map(|mut line| line["values"].take()).collect()
}

#[tokio::test]
async fn the_queue_is_worked_by_keyboard_alone_and_survives_kill_9() {
    let orders = Orders::new(json!({}));
    orders.extract("orders");
    let mut window = Window::open(&orders.home.path()).await;
    window.wait_for_count("4").await;
    window.press("ctrl+3").await;

    // After emoji and CRLF.
    window.wait_for_highlight("total", "42.10").await;
    window.check_appearance("review").await;
    window.press("a").await;
    window.wait_for_highlight("carrier", "UPS").await;
    window.press("x").await;
    window.wait_for_highlight("total", "18.00").await;
    window.press("u").await;
    window.wait_for_highlight("carrier", "UPS").await;
    window.press("s").await;

    // The other total is a candidate, under its digit.
    window.wait_for_highlight("total", "18.00").await;
    window.wait_for("Two parts of the source disagree").await;
    assert_eq!(window.texts("mark[data-digit='1']").await, ["81.00"]);
    assert_eq!(window.texts("mark[data-kind=objection]").await, ["81.00"]);
    // A key that is still held from the last field decides nothing.
    window.eval("document.body.dispatchEvent(new KeyboardEvent('keydown', { key: 'a', code: 'KeyA', repeat: true, bubbles: true }));
        document.body.dispatchEvent(new KeyboardEvent('keyup', { key: 'a', code: 'KeyA', bubbles: true }))").await;
    window.press("c").await;
    window.type_text("a lot").await;
    window.press("enter").await;
    window.wait_for("is not a number").await;
    window.check_appearance("review-refused").await;
    window.press("escape").await;
    window.wait_for_no("is not a number").await;
    window.press("1").await;

    // The Enter that confirms an input method's word saves nothing.
    window.wait_for_highlight("carrier", "ヤマト運輸").await;
    window.press("c").await;
    window.run("document.execCommand('insertText', false, args[0])", json!(["ヤマト"])).await;
    window.confirm_composition().await;
    window.wait_for("Saves as ヤマト").await;
    assert_eq!(orders.open().len(), 2);
    let skipped = orders.open()[0]["id"].as_str().unwrap().to_owned();
    let beside = orders.home.spawn(
        &["review", "correct", orders.extract("orders/d.txt")[0]["fields"]["total"]["id"].as_str().unwrap(), "8"],
        "",
    );
    window.press("enter").await;

    // The skipped field comes round again. All before it is on the disk.
    window.wait_for_css(&format!(".current-field[data-field='{skipped}']")).await;
    window.restart().await;
    Output::from(beside.wait_with_output().unwrap()).ok();
    let values = values(&orders);
    let decided = [&values[0]["total"], &values[1]["total"], &values[2]["carrier"], &values[3]["total"]];
    assert_eq!(json!(decided), json!([42.1, 81, "ヤマト", 8]));

    window.wait_for_count("1").await;
    window.press("ctrl+3").await;
    window.wait_for_highlight("carrier", "UPS").await;
    window.press("d").await;
    window.wait_for("Nothing to review").await;
    window.wait_for_count("0").await;
    window.check_appearance("review-empty").await;
    assert_eq!(orders.home.run(&["review", "export", "--json"]).ok().lines()[0]["expected"]["due"], "2026-03-01");
}

#[tokio::test]
async fn selected_words_correct_an_accepted_value_and_a_replay_shows_what_changed() {
    let orders = Orders::new(json!({}));
    let providers = Providers::start([Turn::script(Orders::SUM), Turn::say("They come to 1207.")]);
    let orders = Orders { home: orders.home.with_providers(&providers), ..orders };
    orders.home.run(&["chat", "--workspace", "orders", "Add them up."]).ok();
    let run = orders.last_run();
    let due = orders.home.run(&["export", &run, "--readings", "--json"]).ok().lines()[3]["fields"]["due"]["id"].clone();
    let window = Window::open(&orders.home.path()).await;
    window.navigate(json!({"screen": "review", "run": run, "field": due})).await;
    window.wait_for_highlight("due", "3 May 2026").await;
    window.wait_for("Issued 3 May 2026. Pay by 2 June 2026.").await;

    // The caret starts at the highlight.
    window.press("v").await;
    for keys in ["end", "left"].into_iter().chain(["shift+left"; 11]) {
        window.press(keys).await;
    }
    window.wait_for("Saves as 2026-06-02").await;
    window.check_appearance("review-selection").await;
    window.press("enter").await;
    window.wait_for_highlight("due", "2 June 2026").await;
    window.wait_for("The reader said 2026-05-03").await;

    // One key to the tool call, one to the script line, one to the chat turn, and back to the same field.
    for (key, call) in [("t", 7), ("l", 8)] {
        window.press(key).await;
        window.wait_until(&format!("JSON.parse(decodeURIComponent(location.hash.slice(1))).call === {call}")).await;
        window.wait_for("out of date").await;
        window.press("ctrl+[").await;
        window.wait_for_highlight("due", "2 June 2026").await;
    }

    window.press("g").await;
    window.wait_until("JSON.parse(decodeURIComponent(location.hash.slice(1))).message").await;
    window.wait_for("They come to 1207.").await;
    window.press("ctrl+[").await;
    window.wait_for_highlight("due", "2 June 2026").await;

    // Bulk accept lists what it takes, and leaves the conflict.
    window.press("b").await;
    window.wait_for("Accept 1 guess").await;
    window.press("ctrl+a").await;
    window.type_text("50").await;
    window.wait_for("Accept 3 guesses").await;
    window.check_appearance("review-bulk").await;
    window.press("enter").await;
    window.wait_for_count("1").await;
    assert_eq!(orders.open()[0]["reason"], "conflict");
    window.wait_for_no("One Undo takes them all back").await;
    window.press("u").await;
    window.wait_for_count("4").await;
    let guesses = orders.open().into_iter().filter(|entry| entry["reason"] != "conflict");
    let fields = Vec::from_iter(guesses.map(|entry| entry["id"].clone()));
    window.command("accept_fields", json!({"fields": fields, "manner": "bulk"})).await;

    window.navigate(json!({"screen": "results", "run": run})).await;
    window.wait_for("This result is out of date: 4 reviews since").await;
    window.wait_until("document.querySelector('.results-head h2').textContent === 'Add them up.'").await;
    window.check_appearance("results-out-of-date").await;
    window.click("Replay with reviews").await;
    window.wait_for("The replay changed 2 values").await;
    let changes = window.texts(".change-list li").await;
    let words = |change: &String| change.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(Vec::from_iter(changes.iter().map(words)), ["result[a.txt].total null 42.1", "store.sum 1207 1249.1"]);
    window.wait_for_no("out of date").await;
    window.check_appearance("results-replayed").await;
    assert_eq!(orders.services.seen()["extracts"].as_array().unwrap().len(), 4);
}

#[tokio::test]
async fn a_long_source_opens_at_its_highlight_without_being_loaded_whole() {
    let orders = Orders::new(json!({"E-5": {"carrier": ["Zephyr Post", 0.5]}}));
    let filler = "🧾 nothing to see on this line, 配送\r\n".repeat(10_000);
    orders.home.file("long.txt", format!("{filler}Order E-5 🧾 goes by Zephyr Post.\r\n{filler}"));
    orders.home.run(&["extract", "long.txt", "--field", "carrier:text"]).ok();
    let window = Window::open(&orders.home.path()).await;
    window.press("ctrl+3").await;
    let is_in_view =
        "(({ top }) => top > 100 && top < innerHeight - 50)(document.querySelector('mark').getBoundingClientRect())";
    window.wait_for_highlight("carrier", "Zephyr Post").await;
    window.wait_until(is_in_view).await;
    window.wait_for("Characters 300,000 to 380,000 of 700,034").await;

    // A search loads the rest, draws only what is in view, and fills no field.
    window.press("/").await;
    window.wait_for("Select words to fill the field").await;
    window.type_text("goes").await;
    window.press("enter").await;
    window.wait_for_css(".cm-searchMatch-selected").await;
    assert!(window.texts(".cm-line").await.len() < 1000 && window.texts(".correction").await.is_empty());
    window.press("escape").await;
    window.wait_for_highlight("carrier", "Zephyr Post").await;
    window.wait_until(is_in_view).await;
    window.resize(860, 540).await;
    window.wait_until(&format!("innerWidth < 1000 && {is_in_view}")).await;
    window.check_appearance("review-small").await;
}
