//! Review's figures with 50,000 fields stored, and with 200 pages. They want release builds and an idle machine:
//!
//! ```sh
//! READBACK_CLI=$PWD/target/release/readback READBACK_DESKTOP=$PWD/target/release/readback-desktop \
//!     cargo test --test window review::benchmarks -- --ignored --nocapture
//! ```

use std::time::Duration;

use readback_testkit::Orders;
use readback_testkit::pdf::{draw, pdf};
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

fn press(key: char) -> String {
    format!(
        "for (const kind of ['keydown', 'keyup'])
            document.body.dispatchEvent(new KeyboardEvent(kind, {{ key: '{key}', code: 'Key{}', bubbles: true }}))",
        key.to_ascii_uppercase()
    )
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
        time(&window, what, 40, "await pause(300)", &press(key), "field() !== before && highlight()").await;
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

#[tokio::test]
#[ignore = "a benchmark"]
async fn with_a_collection_of_10_000_files() {
    let guesses: Map<_, _> =
        FIELDS.iter().map(|name| (name.to_string(), json!([format!("{name}-value"), 0.9]))).collect();
    let Orders { home, services: _services } = Orders::new(json!({ "Sheet": guesses }));
    let body = FIELDS.map(|name| format!("{name}: {name}-value\n")).concat();
    (0..10_000).for_each(|number| drop(home.file(&format!("sheets/{number}.txt"), format!("Sheet {number}\n{body}"))));
    home.file("fields.json", Value::from_iter(FIELDS[..5].iter().map(|name| (*name, "text"))).to_string());
    home.run(&["collection", "add", "sheets", "--folder", "sheets", "--fields", "fields.json"]).ok();
    for _ in 0..6 {
        let start = std::time::Instant::now();
        let report = home.run(&["collection", "update", "sheets"]).ok().stdout;
        println!("{} ms: {}", start.elapsed().as_millis(), report.trim());
    }

    let window = Window::open(&home.path()).await;
    let (leave, open) = ("go({ screen: 'settings' }); await pause(3000)", "go({ screen: 'results' })");
    time(&window, "its table opens", 5, leave, open, "document.querySelector('[role=gridcell] span')").await;
}

#[tokio::test]
#[ignore = "a benchmark"]
async fn with_200_pages() {
    let guesses: Map<_, _> =
        FIELDS.iter().map(|name| (name.to_string(), json!([format!("{name}-value"), 0.5]))).collect();
    let orders = Orders::new(json!({ "Ledger": guesses }));
    orders.home.file("fields.json", Value::from_iter(FIELDS.map(|name| (name, "text"))).to_string());
    // 500 words a page, with each field on a page of its own. Five files, so that none is in a cache when it is opened.
    let page = |file: usize, number: usize| {
        let mut lines = vec!["Goods and services as agreed with the customer last week".to_owned(); 50];
        lines[0] = format!("Ledger {file}");
        if number % 20 == 10 {
            lines[40] = format!("{0}: {0}-value", FIELDS[number / 20]);
        }
        draw(&Vec::from_iter(lines.iter().zip(0..).map(|(line, row)| (50, 760 - 14 * row, line.as_str()))))
    };
    let first_field = |file| {
        let pages = Vec::from_iter((0..200).map(|number| page(file, number)));
        orders.home.file("ledger.pdf", pdf(&Vec::from_iter(pages.iter().map(|page| ("", page.as_str())))));
        orders.extract("ledger.pdf")[0]["fields"]["alpha"]["id"].clone()
    };
    let first_fields = Vec::from_iter((0..5).map(first_field));

    let window = Window::open(&orders.home.path()).await;
    window.run("window.firstFields = args", json!(first_fields)).await;
    let shown = "highlight()?.parentElement.querySelector('img')?.complete";
    let (leave, open) =
        ("go({ screen: 'settings' }); await pause(1000)", "go({ screen: 'review', field: firstFields.pop() })");
    time(&window, "a page of 200 at its highlight", 5, leave, open, shown).await;
    let moved = format!("field() !== before && {shown}");
    time(&window, "the next field, 20 pages on", 25, "await pause(700)", &press('s'), &moved).await;
}

#[tokio::test]
#[ignore = "a benchmark"]
async fn with_a_table_of_10_000_rows() {
    let home = readback_testkit::Home::new();
    let rows = String::from_iter((0..10_000).map(|row| format!("Part {row},2,{row}.50,{}.00\n", 2 * row + 1)));
    home.file("parts.csv", format!("Description,Quantity,Unit price,Amount\n{rows}"));
    let columns = json!({"description": "text", "quantity": "number", "unit_price": "number", "amount": "number"});
    home.file("asked.json", json!({"lines": {"type": "table", "columns": columns}}).to_string());
    let line = home.run(&["extract", "parts.csv", "--fields", "asked.json", "--json"]).ok().json();
    let window = Window::open(&home.path()).await;

    let open = format!("go({{ screen: 'review', field: {} }})", line["fields"]["lines"]["id"]);
    let leave = "go({ screen: 'settings' }); await pause(500)";
    time(&window, "Open the table", 5, leave, &open, "document.querySelector('.table-cell[aria-current]')").await;
    let list = "const list = document.querySelector('.table-grid .virtual-list');
        const isFilled = () => [...list.querySelectorAll('.virtual-row')].every((row) => row.children.length > 1);
        const first = () => list.querySelector('.virtual-row').ariaPosInSet; const was = first()";
    for (what, pixels) in [("Scroll by 10 rows", 280), ("Jump 400 rows", 11_200)] {
        time(&window, what, 20, list, &format!("list.scrollTop += {pixels}"), "first() !== was && isFilled()").await;
    }
    let input = "const input = document.querySelector('.table-cell-bar input'), text = 'Part ' + Math.random();
        input.select(); await pause(300)";
    let previewed = "document.querySelector('.table-cell-bar p').textContent.includes(text)";
    time(&window, "Check a typed cell", 10, input, "document.execCommand('insertText', false, text)", previewed).await;
    let typed = format!("{input}; document.execCommand('insertText', false, text); await pause(1500)");
    let enter = "input.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', bubbles: true }))";
    time(&window, "Save a cell", 5, &typed, enter, "!document.querySelector('.table-cell-bar button')").await;
}
