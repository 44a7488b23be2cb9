//! What becomes of a reader's answers: each row of the tables in `docs/extraction.md` and `docs/judge.md`.

use readback_testkit::Services;
use serde_json::{Value, json};

use super::Rig;

const NOTE: &str = "Order #B-1001 confirmed\nOrder total $42.10\nArrives Nov 2\nCarrier: maybe UPS";

fn reasons(line: &Value) -> Value {
    line["uncertain"].as_object().unwrap().iter().map(|(name, doubt)| (name.clone(), doubt["reason"].clone())).collect()
}

#[test]
fn values_are_accepted_withheld_or_absent() {
    let rig = Rig::answering(json!({
        "total": {"value": 42.1}, "due": {"value": "2026-11-02"}, "carrier": {"value": "UPS", "confidence": 0.62},
        "order": {"value": "B-1001", "confidence": null}, "paid": {"value": null, "guess": "2026-11-02"},
    }));
    let required = json!({"type": "text", "required": true});
    let line = rig.extract(NOTE, json!({"total": "number", "due": "date", "carrier": "text", "order": "text", "paid": "date", "buyer": required}));
    assert_eq!(
        line["values"],
        json!({"total": 42.1, "due": "2026-11-02", "carrier": null, "order": null, "paid": null, "buyer": null})
    );
    assert_eq!(
        line["uncertain"],
        json!({"carrier": {"guess": "UPS", "confidence": 0.62}, "order": {"guess": "B-1001", "confidence": null}})
    );
    assert_eq!(rig.home.run(&["source", line["fullResult"].as_str().unwrap()]).ok().stdout, NOTE);

    let queue = rig.home.run(&["review", "list", "--json"]).ok().json();
    let mut queued: Vec<_> = queue.as_array().unwrap().iter().map(|item| item["field"].as_str().unwrap()).collect();
    queued.sort_unstable();
    assert_eq!(queued, ["buyer", "carrier", "order"]);
}

#[test]
fn a_fields_threshold_comes_before_the_calls() {
    let rig = Rig::answering(
        json!({"total": {"value": 42.1, "confidence": 0.6}, "order": {"value": "B-1001", "confidence": 0.6}}),
    );
    let fields = json!({"total": "number", "order": {"type": "text", "threshold": 0.7}});
    let line = rig.extract_with(Services::CLAIRIC, NOTE, fields, &["--threshold", "0.6"]);
    assert_eq!(line["values"], json!({"total": 42.1, "order": null}));
}

#[test]
fn a_confident_answer_is_withheld_with_its_reason() {
    let rig = Rig::answering(json!({
        "courier": {"value": "DHL"}, "box": {"value": "Box of 12, red"}, "part": {"value": 2.1},
        "carrier": {"value": "UPS"}, "sent": {"value": "2026-04-03"}, "weight": {"value": 3},
    }));
    let text = format!("{NOTE}\nBox of 6, blue\nSent 03/04/2026\nWeight: 3 kg\nWeight: 5 kg");
    let line = rig.extract(&text, json!({"courier": "text", "box": "text", "part": "number", "carrier": "text", "sent": "date", "weight": "number"}));
    let expected = json!({
        "courier": "not_in_source", "box": "not_in_source", "part": "not_in_source",
        "carrier": "hedged", "sent": "ambiguous", "weight": "conflict",
    });
    assert_eq!(reasons(&line), expected);
    assert!(line["values"].as_object().unwrap().values().all(Value::is_null));
    assert_eq!(line["fields"]["box"]["span"], Value::Null);
}

#[test]
fn a_bad_answer_is_rejected_and_the_other_fields_stand() {
    let rig = Rig::answering(json!({
        "issued": {"value": "14-02-2026"}, "sent": {"value": "03/04/2026"}, "due": {"value": "2026-02-30"},
        "total": {"value": 42.1}, "count": {"value": "many"}, "items": {"value": "one"},
        "paid": {"value": null, "valid": false, "failure_reason": "invalid_printed_temporal"},
    }));
    let fields = json!({"issued": "date", "sent": "date", "due": "date", "total": "number", "count": "integer", "items": "list", "paid": "date"});
    let line = rig.extract("Issued 14 February 2026, sent 03/04/2026, total 42.10", fields);
    assert_eq!((&line["values"]["issued"], &line["values"]["total"]), (&json!("2026-02-14"), &json!(42.1)));
    assert_eq!(reasons(&line), json!({"sent": "ambiguous"}));
    let rejected = json!({
        "due": "\"2026-02-30\" is not a calendar date.", "count": "\"many\" is not a whole number.",
        "items": "\"one\" is not a list.", "paid": "The reader could not read it: invalid_printed_temporal.",
    });
    assert_eq!(line["rejected"], rejected);
}

#[test]
fn spans_count_code_points() {
    let rig = Rig::answering(
        json!({"total": {"when": "Total", "value": 42.1}, "carrier": {"when": "配送", "value": "ヤマト運輸", "span": [0, 2]}}),
    );
    let span = |text: &str, name: &str| {
        rig.extract(text, json!({"total": "number", "carrier": "text"}))["fields"][name]["span"].take()
    };
    assert_eq!(span("🧾 Total 42.10", "total"), json!([8, 13]));
    assert_eq!(span("a\r\nb\r\n🧾 Total 42.10\r\n", "total"), json!([14, 19]));
    assert_eq!(span("配送会社はヤマト運輸です", "carrier"), json!([5, 10]));
}

#[test]
fn decimal_marks_and_currencies_come_from_the_source() {
    let rig = Rig::answering(json!({"sum": [
        {"when": "19,90", "value": 19.9}, {"when": "8,50", "value": 850}, {"when": "1.234,50", "value": 1234.5},
        {"when": "1,234", "value": 1234}, {"value": 75},
    ]}));
    let money = |text: &str, flags: &[&str]| {
        rig.extract_with(Services::CLAIRIC, text, json!({"sum": "money"}), flags)["values"]["sum"].take()
    };
    assert_eq!(money("Summe 19,90 €", &[]), json!({"amount": 19.9, "currency": "EUR"}));
    assert_eq!(money("Summe 8,50 €", &[]), Value::Null);
    assert_eq!(money("1.234,50", &[])["amount"], 1234.5);
    assert_eq!(money("1,234", &[]), Value::Null);
    assert_eq!(money("1,234", &["--locale", "en-US"])["amount"], 1234);
    assert_eq!(money("Betrag 75,00 $", &[]), json!({"amount": 75, "currency": "$"}));
    assert_eq!(money("Betrag 75,00", &["--locale", "de-DE"]), json!({"amount": 75, "currency": null}));
    rig.home.run(&["extract", "note.txt", "--field", "sum:money", "--locale", "german"]).fails(2, &["german", "de-DE"]);
}

#[test]
fn a_mails_own_date_settles_tomorrow_and_today_does_not() {
    let rig = Rig::answering(json!({"due": {"value": "2026-03-04"}}));
    rig.home
        .file("a.eml", "From: ann@shop.example\r\nDate: Tue, 03 Mar 2026 23:14:00 -0800\r\n\r\nIt comes tomorrow.\r\n");
    let line =
        rig.home.run(&["extract", "a.eml", "--field", "due:date", "--reader", Services::CLAIRIC, "--json"]).ok().json();
    assert_eq!(line["values"]["due"], "2026-03-04");
    assert_eq!(rig.requests()[0]["body"]["reference_date"], "2026-03-03");
    assert_eq!(
        rig.extract_with(Services::CLAIRIC, "It comes tomorrow.", json!({"due": "date"}), &[])["values"]["due"],
        Value::Null
    );
}

#[test]
fn an_accepted_date_can_be_corrected_and_stays_the_same_day_in_any_zone() {
    let rig = Rig::answering(json!({"issued": {"value": "2026-06-02", "confidence": 0.95}}));
    let text = "Issued 1 March 2026. Pay by 2 June 2026.";
    let field = rig.extract(text, json!({"issued": "date"}))["fields"]["issued"].take();
    assert_eq!((&field["status"], &field["span"]), (&json!("accepted"), &json!([28, 39])));

    let in_zone = |zone: &str, arguments: &[&str]| {
        readback_testkit::Output::from(rig.home.command(arguments).env("TZ", zone).output().unwrap()).ok()
    };
    in_zone("PST8", &["review", "correct", field["id"].as_str().unwrap(), "1 March 2026"]);
    for zone in ["PST8", "TOT-13"] {
        assert_eq!(
            in_zone(zone, &["review", "export", "--format", "jsonl"]).json()["expected"]["issued"],
            "2026-03-01"
        );
    }
}
