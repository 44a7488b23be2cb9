//! Review's figures with 50,000 fields stored. They want release builds and an idle machine:
//!
//! ```sh
//! READBACK_CLI=$PWD/target/release/readback READBACK_DESKTOP=$PWD/target/release/readback-desktop \
//!     cargo test --test window review::benchmarks -- --ignored --nocapture
//! ```

use std::time::Duration;

use readback_testkit::Orders;
use serde_json::{Map, Value, json};
use tokio::time::sleep;

use crate::harness::Window;

const DOCUMENTS: usize = 5000;
const FIELDS: [&str; 10] =
    ["alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf", "hotel", "india", "juliet"];

/// The times from `act` to the painted frame in which `ready` holds, as the median and the worst.
async fn time(window: &Window, what: &str, runs: usize, reset: &str, act: &str, ready: &str) {
    let body = format!(
        "const go = (route) => (location.hash = encodeURIComponent(JSON.stringify(route)));
        const field = () => document.querySelector('.current-field')?.dataset.field;
        const highlight = () => document.querySelector('mark[data-kind=current]');
        const pause = (ms) => new Promise((done) => setTimeout(done, ms));
        {reset};
        const [before, start] = [field(), performance.now()];
        {act};
        while (!({ready})) await new Promise(requestAnimationFrame);
        await new Promise(setTimeout);
        return performance.now() - start;"
    );
    let mut times = Vec::new();
    for _ in 0..runs {
        times.push(window.eval(&body).await.as_f64().unwrap());
    }
    let first = times[0];
    times.sort_by(f64::total_cmp);
    println!(
        "{what}: first {first:.0} ms, median {:.0} ms, worst {:.0} ms, of {runs}",
        times[runs / 2],
        times[runs - 1]
    );
}

#[tokio::test]
#[ignore = "a benchmark"]
async fn with_50_000_fields_open() {
    let guesses: Map<_, _> =
        FIELDS.iter().map(|name| (name.to_string(), json!([format!("{name}-value"), 0.5]))).collect();
    let orders = Orders::new(json!({"Sheet": guesses, "Ledger": {"carrier": ["Zephyr Post", 0.5]}}));
    let body =
        FIELDS.map(|name| format!("The {name} is {name}-value, as agreed with the customer last week.\n")).concat();
    let line = |number| json!({"id": number, "text": format!("Sheet {number}\n{body}")}).to_string() + "\n";
    orders.home.file("sheets.jsonl", (0..DOCUMENTS).map(line).collect::<String>());
    orders.home.file("fields.json", Value::from_iter(FIELDS.map(|name| (name, "text"))).to_string());
    orders.extract("sheets.jsonl");
    let sheets = orders.last_run();

    // Three sources, so that none is in a cache when it is opened.
    let filler = "🧾 nothing to see on this line of the file\r\n".repeat(218_000);
    let long_field = |number| {
        orders.home.file("ledger.txt", format!("{filler}Ledger {number} goes by Zephyr Post.\r\n"));
        let line = orders.home.run(&["extract", "ledger.txt", "--field", "carrier:text", "--json"]).ok().json();
        line["fields"]["carrier"]["id"].clone()
    };
    let long_fields = Vec::from_iter((0..3).map(long_field));

    let window = Window::open(&orders.home.path()).await;
    window.wait_for_count("50,003").await;
    sleep(Duration::from_secs(1)).await;
    let leave = "go({ screen: 'settings' }); await pause(1000)";
    time(&window, "the queue opens", 5, leave, "go({ screen: 'review' })", "highlight()").await;
    for (what, key) in [("accept to the next field", 'a'), ("skip to the next field", 's')] {
        let press = format!(
            "for (const kind of ['keydown', 'keyup'])
                document.body.dispatchEvent(new KeyboardEvent(kind, {{ key: '{key}', code: 'Key{}', bubbles: true }}))",
            key.to_ascii_uppercase()
        );
        time(&window, what, 40, "await pause(300)", &press, "field() !== before && highlight()").await;
    }

    window.run("window.longFields = args", json!(long_fields)).await;
    let open = "go({ screen: 'review', field: longFields.pop() })";
    time(&window, "a 10 MB source at its highlight", 3, leave, open, "highlight()?.textContent === 'Zephyr Post'")
        .await;
    let open = format!("go({{ screen: 'results', run: '{sheets}' }})");
    time(&window, "a table of 5,000 rows opens", 3, leave, &open, "document.querySelector('[role=gridcell] span')")
        .await;
    time(&window, "the scorecard opens", 3, leave, "go({ screen: 'scorecard' })", "document.querySelector('.scores')")
        .await;
}
