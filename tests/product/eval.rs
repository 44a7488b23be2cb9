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
        "lostValues": 0, "needlessReviews": 0, "precision": 0.5, "coverage": 0.5, "top1": 0.75, "lost": 0.0, "needless": 0.0,
    });
    let [reader, parser] = [0, 1].map(|place| &report["readers"][place]);
    assert_eq!((&reader["fields"]["total"], &reader["usage"]["input"]), (&expected, &json!(5000)));
    assert_eq!((&parser["total"]["precision"], &parser["total"]["coverage"]), (&json!(1.0), &json!(0.75)));
    assert_eq!(rig.home.run(&["review", "list", "--json"]).ok().json(), json!([]));

    let table = rig.home.run(&[&command[..], &["--limit", "2", "--misses"]].concat()).ok().stdout;
    let has_row = |words: &str| table.lines().any(|line| line.split_whitespace().eq(words.split(' ')));
    assert!(
        has_row("parser.js total 2 0 0 100.0% 100.0% 100.0% 0.0% -")
            && has_row("cloudflare-workers-ai/clairic wrong total 20 2 0.99 wrong"),
        "{table}"
    );
}

#[test]
fn rows_bring_their_own_files_and_fields_and_hidden_values_count_as_lost() {
    let rig = Rig::new(json!({"answers": {
        "total": [{"when": "Total", "value": 10}],
        "tip": [{"when": "Table", "value": 4, "confidence": 0.5}],
        "due": [{"when": "03/11", "value": "2026-11-03"}],
    }}));
    rig.home.file("sets/files/bill.html", "<p>Table 4</p><p>Total <b>10</b></p>");
    rig.home.file("sets/files/broken.pdf", "%PDF-1.7 and no more");
    let lines_field = json!({"type": "table", "columns": {"amount": "number"}});
    let set = json!([
        {"file": "files/bill.html", "fields": {"total": "number", "tip": "number", "fee": "number", "lines": lines_field},
         "expected": {"total": 10, "tip": null, "fee": null, "lines": [{"amount": 10}]}},
        {"id": "hidden", "text": "That comes to 25.", "expected": {"total": 25}},
        {"text": "Due 03/11", "fields": {"due": "date"}, "locale": "en-GB", "referenceDate": "2026-10-30",
         "expected": {"due": "2026-11-03"}},
        {"file": "files/broken.pdf", "expected": {"total": 7}},
    ]);
    rig.home.file("sets/set.jsonl", lines(set));
    rig.home.file("parser.js", "return { total: inputs.text.includes('Total 10') ? 10 : null };");
    let command =
        ["eval", "sets/set.jsonl", "--field", "total:number", "--reader", Services::CLAIRIC, "--script", "parser.js"];

    let report = rig.home.run(&[&command[..], &["--json"]].concat()).fails(1, &["1 of 4 rows", "broken.pdf"]).json();
    let figures = |score: &Value| json!(["present", "correctAccepted", "lost", "needless"].map(|name| &score[name]));
    let [reader, parser] = [0, 1].map(|place| &report["readers"][place]);
    assert_eq!(figures(&reader["total"]), json!([4, 2, 0.25, 0.5]), "{reader}");
    assert_eq!(figures(&reader["fields"]["tip"]), json!([0, 0, null, 1.0]));
    assert_eq!(figures(&parser["total"]), json!([4, 1, 0.5, 0.0]));
    assert_eq!((&reader["misses"][0]["id"], &reader["misses"][0]["lost"]), (&json!("hidden"), &json!(true)));
    assert_eq!((&parser["tables"]["lines"]["lost"], &parser["tableTotal"]["f1"]), (&json!(1), &json!(0.0)));

    rig.home.run(&["eval", "sets/set.jsonl"]).fails(2, &["line 2", "--fields"]);
    rig.home.run(&["eval", "sets/set.jsonl", "--limit", "1", "--script", "parser.js"]).ok();
}

#[test]
fn a_set_cannot_send_a_hosted_reader_a_file_from_outside_its_folder() {
    let rig = Rig::new(json!({}));
    rig.home.file("private.txt", "Total 10");
    rig.home.file("sets/set.jsonl", lines(json!([{"file": "../private.txt", "expected": {"total": 10}}])));
    rig.home
        .run(&["eval", "sets/set.jsonl", "--field", "total:number", "--reader", Services::CLAIRIC])
        .fails(1, &["may not have text from", "private.txt"]);
    assert_eq!(rig.services.seen(), json!([]));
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
    eval(r#"{"file": "gone.pdf", "expected": {"total": 1}}"#, total).fails(2, &["line 1", "gone.pdf"]);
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
