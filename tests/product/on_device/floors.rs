//! The extractor's quality on the project's own sets must not fall. Raise a floor when the figure rises.
//!
//! These are tuning rows, so that a failure can be studied without spending the held-out ones. Each floor leaves room
//! for a value or two that other processors round differently.

use readback_testkit::{Home, tests_path};

struct Floor {
    rows: u32,
    precision: f64,
    coverage: f64,
    most_lost: f64,
}

#[track_caller]
fn holds(set: &str, Floor { rows, precision, coverage, most_lost }: Floor) {
    let set = tests_path(&format!("benchmarks/on-device/notes/tuning/{set}.jsonl"));
    let report = Home::new().run(&["eval", set.to_str().unwrap(), "--limit", &rows.to_string(), "--json"]).ok().json();
    assert_eq!(report["rows"], rows);
    let (total, misses) = (&report["readers"][0]["total"], &report["readers"][0]["misses"]);
    let figure = |name: &str| total[name].as_f64().unwrap();
    assert!(
        figure("precision") >= precision && figure("coverage") >= coverage && figure("lost") <= most_lost,
        "{total}\n{misses}"
    );
}

#[test]
fn pdf_and_html_documents() {
    holds("documents", Floor { rows: 12, precision: 0.94, coverage: 0.84, most_lost: 0.04 });
}

#[test]
fn long_mail() {
    holds("long_mail", Floor { rows: 12, precision: 0.9, coverage: 0.34, most_lost: 0.05 });
}

#[test]
fn tool_results() {
    holds("tool_results", Floor { rows: 8, precision: 0.9, coverage: 0.56, most_lost: 0.06 });
}

#[test]
fn tables() {
    let set = tests_path("benchmarks/on-device/notes/tuning/tables.jsonl");
    let report = Home::new().run(&["eval", set.to_str().unwrap(), "--json"]).ok().json();
    let (total, misses) = (&report["readers"][0]["tableTotal"], &report["readers"][0]["misses"]);
    let figure = |name: &str| total[name].as_f64().unwrap();
    let is_held = figure("f1") >= 0.98 && figure("precision") >= 0.99 && figure("accepted") >= 0.9 * figure("present");
    assert!(is_held && figure("lost") == 0.0, "{total}\n{misses}");
}
