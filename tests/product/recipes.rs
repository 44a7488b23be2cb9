//! The examples of `docs/recipes.md`, as they are written, on the real on-device readers.

use readback_testkit::pdf::{draw, pdf};
use readback_testkit::{Home, Output, example};
use serde_json::{Value, json};

/// Runs the section's commands, and gives the last one's output.
fn follow(home: &Home, heading: &str) -> Output {
    let commands = example("recipes.md", heading, "sh");
    let run = |line: &str| home.run(&Vec::from_iter(line.split_whitespace().skip(1))).ok();
    Vec::from_iter(commands.lines().map(run)).pop().unwrap()
}

fn invoice(number: &str, date: &str, total: &str) -> String {
    let rows = [("Invoice number", number), ("Invoice date", date), ("Total", total)];
    let cells = rows.into_iter().zip([700, 680, 600]).flat_map(|((label, value), y)| [(50, y, label), (300, y, value)]);
    pdf(&[("", &draw(&Vec::from_iter([(50, 750, "Tern Outfitters Ltd")].into_iter().chain(cells))))])
}

#[test]
fn a_months_invoices_become_one_table() {
    let home = Home::new();
    home.file("march/tern-1.pdf", invoice("T-1041", "3 March 2027", "EUR 120.50"));
    home.file("march/wren.txt", "Invoice number: W-77\nInvoice date: 9 March 2027\nTotal: about EUR 40");
    assert!(follow(&home, "A month's invoices").stdout.contains("wren.txt"));

    let open = home.run(&["review", "list", "--json"]).ok().json();
    assert_eq!((open.as_array().unwrap().len(), &open[0]["field"]), (1, &json!("total")));
    home.run(&["review", "correct", open[0]["id"].as_str().unwrap(), "41.20"]).ok();
    home.file("march/tern-2.pdf", invoice("T-1058", "24 March 2027", "EUR 18.00"));
    follow(&home, "Export them");
    let table = std::fs::read_to_string(home.folder().join("march.csv")).unwrap();
    let mut rows = Vec::from_iter(table.lines().skip(1));
    rows.sort();
    let expected = [
        "tern-1.pdf,T-1041,2027-03-03,120.5,EUR,ok",
        "tern-2.pdf,T-1058,2027-03-24,18,EUR,ok",
        "wren.txt,W-77,2027-03-09,41.2,EUR,ok",
    ];
    assert_eq!(rows, expected);
}

#[test]
fn a_triage_returns_the_annoyed_and_is_saved() {
    let home = Home::new().with_tracker(json!({ "env": { "ISSUES": "30" } }));
    home.file("triage.js", example("recipes.md", "An issue triage", "js"));
    let printed = follow(&home, "An issue triage").json();
    let identifiers =
        |rows: &Value| json!(Vec::from_iter(rows.as_array().unwrap().iter().map(|row| &row["identifier"])));
    assert_eq!(identifiers(&printed), json!(["RB-15", "RB-30"]));
    assert_eq!(home.run(&["script", "triage", "--input", "team=RB"]).ok().json(), printed);
}
