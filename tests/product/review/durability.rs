//! No review is lost, whoever else writes and whenever a process dies.

use std::thread;
use std::time::Duration;

use readback_testkit::Orders;
use serde_json::json;

/// Notes with one doubtful total each, and those fields' ids.
fn doubtful_notes(count: usize) -> (Orders, Vec<String>) {
    let orders = Orders::new(json!({"Note": {"total": [5, 0.5]}}));
    let line = |number| json!({"id": number, "text": format!("Note n{number}x\nTotal 5")}).to_string() + "\n";
    orders.home.file("notes.jsonl", (0..count).map(line).collect::<String>());
    let ids = orders.extract("notes.jsonl").iter().map(|line| super::id(line, "total").to_owned()).collect();
    (orders, ids)
}

#[test]
fn reviews_from_many_processes_all_stand_while_a_batch_writes() {
    let (orders, ids) = doubtful_notes(12);
    let mut processes = vec![orders.home.spawn(&["extract", "notes.jsonl", "--fields", "fields.json"], "")];
    for (number, id) in ids.iter().enumerate() {
        processes.push(orders.home.spawn(&["review", "correct", id, &format!("{}", 100 + number)], ""));
    }
    for process in processes {
        readback_testkit::Output::from(process.wait_with_output().unwrap()).ok();
    }
    let totals = Vec::from_iter(orders.extract("notes.jsonl").iter().map(|line| line["values"]["total"].clone()));
    assert_eq!(totals, Vec::from_iter(100..112));
    assert!(orders.open().is_empty());
}

#[test]
fn a_review_that_was_reported_survives_kill_9_and_one_cut_short_is_whole_or_absent() {
    use std::io::{BufRead, BufReader};

    let (orders, ids) = doubtful_notes(12);
    let (reported, cut_short) = ids.split_at(4);
    for id in reported {
        let mut process = orders.home.spawn(&["review", "correct", id, "9"], "");
        BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        process.kill().unwrap();
        process.wait().unwrap();
    }
    for (id, wait) in cut_short.iter().zip(1..) {
        let mut process = orders.home.spawn(&["review", "correct", id, "9"], "");
        thread::sleep(Duration::from_millis(wait * 6));
        process.kill().unwrap();
        process.wait().unwrap();
    }
    let open = orders.open();
    for (id, line) in ids.iter().zip(orders.extract("notes.jsonl")) {
        let is_open = open.iter().any(|entry| entry["id"] == **id);
        assert_eq!(line["values"]["total"], if is_open { json!(null) } else { json!(9) });
        assert!(!(is_open && reported.contains(id)));
    }
}
