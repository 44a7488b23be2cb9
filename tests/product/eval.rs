//! `readback eval`.

use readback_testkit::{Home, Services};
use serde_json::{Value, json};

use crate::readers::{Rig, tone};

fn lines(rows: Value) -> String {
    rows.as_array().unwrap().iter().map(|row| format!("{row}\r\n")).collect()
}

#[test]
fn a_reader_and_a_parser_are_scored_in_one_table() {
    let rig = Rig::new(json!({"answers": {"total": [
        {"when": "10", "value": 10}, {"when": "20", "value": 2}, {"when": "30", "value": 30, "confidence": 0.5},
        {"when": "40", "value": 40}, {"when": "1,500", "value": 1500},
    ]}}));
    let set = json!([
        {"id": "right", "text": "Total 10", "expected": {"total": 10}},
        {"id": "wrong", "text": "Tax 2, total 20", "expected": {"total": 20}},
        {"id": "unsure", "text": "Total 30", "expected": {"total": 31}, "accept": {"total": [31, 30]}},
        {"id": "absent", "text": "Tip 40", "expected": {"total": null}},
        {"id": "unlabelled", "text": "Total 10", "expected": {}},
        {"id": "local", "text": "Total 1,500", "expected": {"total": 1500}, "locale": "en-US"},
    ]);
    rig.home.file("set.jsonl", format!("\u{feff}{}", lines(set)));
    rig.home.file(
        "parser.js",
        "const found = /total (\\d+)$/i.exec(inputs.text);\nreturn { total: found && Number(found[1]) }; // or null",
    );
    let command =
        ["eval", "set.jsonl", "--field", "total:number", "--reader", Services::CLAIRIC, "--script", "parser.js"];

    let report = rig.home.run(&[&command[..], &["--json"]].concat()).ok().json();
    let expected = json!({
        "labelled": 5, "present": 4, "correctAccepted": 2, "wrongAccepted": 2, "abstained": 1, "correctGuesses": 3,
        "precision": 0.5, "coverage": 0.5, "top1": 0.75,
    });
    let [reader, parser] = [0, 1].map(|place| &report["readers"][place]);
    assert_eq!((&reader["fields"]["total"], &reader["usage"]["input"]), (&expected, &json!(5000)));
    assert_eq!((&parser["total"]["precision"], &parser["total"]["coverage"]), (&json!(1.0), &json!(0.75)));
    assert_eq!(rig.home.run(&["review", "list", "--json"]).ok().json(), json!([]));

    let table = rig.home.run(&[&command[..], &["--limit", "2", "--misses"]].concat()).ok().stdout;
    let has_row = |words: &str| table.lines().any(|line| line.split_whitespace().eq(words.split(' ')));
    assert!(
        has_row("parser.js total 2 0 0 100.0% 100.0% 100.0%")
            && has_row("cloudflare-workers-ai/clairic wrong total 20 2 0.99 wrong"),
        "{table}"
    );
}

#[test]
fn a_question_gets_accuracy_and_calibration() {
    let rig = Rig::new(json!({}));
    let set = json!([
        {"text": "calm", "label": "calm"}, {"text": "angry", "label": "angry"},
        {"text": "so calm", "label": "calm"}, {"text": "hmph", "label": "angry"},
    ]);
    rig.home.file("set.jsonl", lines(set));
    rig.home.file("tone.json", tone().to_string());
    rig.home.file("always.js", "return 'calm'");
    let command =
        ["eval", "set.jsonl", "--question", "tone.json", "--reader", Services::JEV, "--script", "always.js", "--json"];
    let report = rig.home.run(&command).ok().json();
    let [reader, script] = [0, 1].map(|place| &report["readers"][place]["questions"]["answer"]);
    assert_eq!((&reader["accuracy"], &reader["confident"]), (&json!(0.75), &json!(4)));
    assert!((reader["calibrationError"].as_f64().unwrap() - 0.15).abs() < 1e-9, "{reader}");
    assert_eq!((&script["accuracy"], &script["calibrationError"]), (&json!(0.5), &Value::Null));
}

#[test]
fn faults_in_the_set_or_the_script_are_named() {
    let home = Home::new();
    home.file("tone.json", tone().to_string());
    home.file("parser.js", "if (inputs.id === 2) throw new Error('odd row');\nreturn { total: 1 }");
    let eval = |set: &str, task: [&str; 2]| {
        home.file("set.jsonl", set);
        home.run(&["eval", "set.jsonl", task[0], task[1], "--script", "parser.js", "--json"])
    };
    let (total, row) = (["--field", "total:number"], r#"{"text": "1", "expected": {"total": 1}}"#);
    eval(&format!("{row}\n{{\"text\": 5}}"), total).fails(2, &["set.jsonl, line 2"]);
    eval(row, ["--field", "sum:number"]).fails(2, &["sum under \"expected\""]);
    eval(r#"{"text": "a", "label": "sad"}"#, ["--question", "tone.json"]).fails(2, &["line 1", "\"sad\""]);
    let report = eval(&format!("{row}\n{row}"), total).fails(1, &["1 of 2 rows", "odd row"]).json();
    assert_eq!(report["readers"][0]["total"]["coverage"], 0.5);
}

#[test]
fn labels_as_a_spreadsheet_writes_them_are_read_or_refused() {
    let home = Home::new();
    home.file("parser.js", "return { total: 1234.5, due: '2026-11-03', order: '77', note: null };");
    home.file("fields.json", r#"{"total": "number", "due": "date", "order": "text", "note": "text"}"#);
    let eval = |due: &str, flags: &[&str]| {
        let expected = json!({"total": "1,234.50", "due": due, "order": 77, "note": ""});
        home.file("set.jsonl", lines(json!([{"text": "any", "expected": expected}])));
        home.run(
            &[&["eval", "set.jsonl", "--fields", "fields.json", "--script", "parser.js", "--json"], flags].concat(),
        )
    };
    for (due, flags) in [("3 Nov 2026", &[][..]), ("03/11/2026", &["--locale", "en-GB"])] {
        let total = eval(due, flags).ok().json()["readers"][0]["total"].take();
        assert_eq!((&total["present"], &total["correctAccepted"]), (&json!(3), &json!(3)));
    }
    eval("03/11/2026", &[]).fails(2, &["line 1", "due", "2026-11-03"]);
}
