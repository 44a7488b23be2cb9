//! What joins the queue, and what each decision does.

use readback_testkit::{Orders, Services};
use serde_json::{Value, json};

use super::{id, read_orders, review};

#[test]
fn the_queue_gives_each_doubt_with_its_reason_and_exact_words() {
    let (orders, _) = read_orders();
    let described = |entry: &Value| {
        let source = orders.home.run(&["source", entry["source"].as_str().unwrap()]).ok().stdout;
        let [start, end] = [0, 1].map(|side| entry["span"][side].as_u64().unwrap() as usize);
        let words: String = source.chars().take(end).skip(start).collect();
        json!([entry["field"], entry["guess"], entry["confidence"], entry["reason"], words])
    };
    let expected = [
        json!(["total", 42.1, 0.55, "low_confidence", "42.10"]),
        json!(["carrier", "UPS", 0.62, "low_confidence", "UPS"]),
        json!(["total", 18, 0.95, "conflict", "18.00"]),
        json!(["carrier", "ヤマト運輸", 0.75, "low_confidence", "ヤマト運輸"]),
    ];
    assert_eq!(Vec::from_iter(orders.open().iter().map(described)), expected);
}

#[test]
fn a_field_is_never_asked_twice() {
    let (orders, first) = read_orders();
    let second = orders.extract("orders");
    assert_eq!(orders.open().len(), 4);

    review(&orders, &["accept", id(&first[0], "total")]);
    review(&orders, &["correct", id(&second[0], "carrier"), "FedEx"]);
    review(&orders, &["reject", id(&first[1], "total")]);
    orders.home.set("settings.json", &["threshold"], json!(0.78));
    let third = orders.extract("orders");
    assert_eq!(third[0]["values"], json!({"total": 42.1, "due": "2026-03-01", "carrier": "FedEx"}));
    assert_eq!((&third[1]["values"]["total"], third[1].get("uncertain")), (&Value::Null, None));
    assert_eq!(Vec::from_iter(orders.open().iter().map(|entry| entry["guess"].clone())), ["ヤマト運輸"]);

    // Another type is another field.
    let other = orders.home.run(&["extract", "orders/a.txt", "--field", "total:money", "--json"]).ok().json();
    assert_eq!(other["values"]["total"], Value::Null);
    assert_eq!(orders.open().len(), 2);
}

#[test]
fn undo_steps_back_through_a_fields_reviews() {
    let (orders, lines) = read_orders();
    let total = id(&lines[0], "total");
    let state = |field: Value| json!([field["status"], field["value"]]);
    assert_eq!(state(review(&orders, &["accept", total])), json!(["confirmed", 42.1]));
    assert_eq!(state(review(&orders, &["correct", total, "-5.5"])), json!(["corrected", -5.5]));
    assert_eq!(state(review(&orders, &["reject", total])), json!(["corrected", null]));
    assert_eq!(state(review(&orders, &["undo", total])), json!(["corrected", -5.5]));
    assert_eq!(state(review(&orders, &["undo", total])), json!(["confirmed", 42.1]));
    assert_eq!(orders.open().len(), 3);
    assert_eq!(state(review(&orders, &["undo", total])), json!(["uncertain", null]));
    assert_eq!(orders.open().len(), 4);
    orders.home.run(&["review", "undo", total]).fails(1, &["no review to undo"]);
}

#[test]
fn a_correction_must_have_the_fields_type_and_an_accepted_value_takes_one_too() {
    let (orders, lines) = read_orders();
    let (total, due) = (id(&lines[0], "total"), id(&lines[3], "due"));
    orders.home.run(&["review", "correct", total, "plenty"]).fails(2, &["plenty", "a number"]);
    orders.home.run(&["review", "correct", total, " "]).fails(2, &["absent"]);
    orders.home.run(&["review", "correct", due, "2026-02-30"]).fails(2, &["date"]);
    orders.home.run(&["review", "accept", "nothing"]).fails(1, &["no field nothing", "review list"]);
    let carrier = id(&lines[0], "carrier");
    orders.home.run(&["review", "correct", carrier, &"é".repeat(20_001)]).fails(1, &["20000 characters"]);
    assert_eq!(orders.open().len(), 4);
    assert_eq!(review(&orders, &["correct", carrier, &"é".repeat(20_000)])["status"], "corrected");

    assert_eq!(lines[3]["values"]["due"], "2026-05-03");
    assert_eq!(review(&orders, &["correct", due, "2 June 2026"])["value"], "2026-06-02");
    assert_eq!(orders.extract("orders/d.txt")[0]["values"]["due"], "2026-06-02");
}

#[test]
fn words_deep_in_a_long_source_mean_what_they_mean_there() {
    let orders = Orders::new(json!({"E-5": {"total": [9, 0.5]}}));
    let filler = "🧾 nothing to see on this line\n".repeat(3000);
    orders.home.file("e.txt", format!("Order E-5, 9 items\n{filler}Netto 1.037,50 €\nSumme 1.234 €\n{filler}"));
    let line = &orders.extract("e.txt")[0];
    assert_eq!(review(&orders, &["correct", id(line, "total"), "1.234"])["value"], 1234);
}

#[test]
fn an_answer_with_the_wrong_type_cannot_be_accepted() {
    let orders = Orders::new(json!({"E-5": {"due": ["2026-02-30", 0.9]}}));
    orders.home.file("e.txt", "Order E-5, due 2026-02-30");
    let line = &orders.extract("e.txt")[0];
    assert_eq!(orders.open()[0]["reason"], "wrong_type");
    orders.home.run(&["review", "accept", id(line, "due")]).fails(1, &["no guess to accept"]);
}

#[test]
fn answers_join_the_queue_only_on_request() {
    let orders = Orders::new(json!({}));
    let script = r#"return (await classify("So annoying.", {
        mood: { type: "choice", instructions: "How does it sound?", criteria: { calm: "Calm", angry: "Angry" } } })).mood"#;
    let report = orders.home.script(script, &[]);
    let run = report["run"].as_str().unwrap();
    assert_eq!(report["value"]["choice"], "angry");
    assert_eq!(review(&orders, &["answers", run, "--below", "0.8"])["queued"], 0);
    orders.home.run(&["review", "answers", run, "--below", "80"]).fails(2, &["from 0 to 1"]);
    assert!(orders.open().is_empty());

    assert_eq!(review(&orders, &["answers", run])["queued"], 1);
    let open = orders.open();
    let mood = open[0]["id"].as_str().unwrap();
    assert_eq!((&open[0]["guess"], &open[0]["reason"]), (&json!("angry"), &json!("requested")));
    orders.home.run(&["review", "correct", mood, "sad"]).fails(2, &["calm, angry"]);
    orders.home.run(&["review", "reject", mood]).fails(2, &["cannot be absent"]);
    assert_eq!(review(&orders, &["correct", mood, "Calm"])["value"], "calm");
    let replayed = orders.home.run(&["replay", run, "--json"]).ok().json();
    assert_eq!(replayed["value"]["probabilities"], json!({"calm": 1, "angry": 0}));
}

#[test]
fn a_spot_check_draws_each_accepted_value_once() {
    let (orders, _) = read_orders();
    orders.extract("orders");
    assert_eq!(review(&orders, &["spot-check", Services::CLAIRIC, "--size", "4"])["queued"], 4);
    assert_eq!(review(&orders, &["spot-check", Services::CLAIRIC, "--size", "50"])["queued"], 2);
    assert_eq!(orders.open().iter().filter(|entry| entry["reason"] == "spot_check").count(), 6);
    assert_eq!(review(&orders, &["spot-check", Services::CLAIRIC])["queued"], 0);
    let notes = orders.home.run(&["review", "export"]).ok().stderr;
    assert!(notes.contains("4 fields are still open") && notes.contains("6 accepted values wait"), "{notes}");
    orders.home.run(&["review", "spot-check", Services::CLAIRIC, "--field", "sum"]).fails(1, &["no field named"]);
    orders.home.run(&["review", "spot-check", "local/extractor"]).fails(1, &["has read nothing"]);
    orders.home.run(&["review", "answers", &orders.last_run()]).fails(1, &["no answers"]);
}

#[test]
fn a_long_id_keeps_its_digits_and_a_level_is_corrected_by_name() {
    let orders = Orders::new(json!({}));
    let home = &orders.home;
    home.file("notes.jsonl", r#"{"id": 12345678901234567890123, "text": "Late again."}"#);
    home.file("q.json", r#"{"type": "score", "instructions": "How urgent?", "criteria": ["low", "medium", "high"]}"#);
    assert_eq!(
        home.run(&["classify", "notes.jsonl", "--question", "q.json", "--json"]).ok().json()["id"],
        "12345678901234567890123"
    );
    review(&orders, &["answers", &orders.last_run()]);
    assert_eq!(review(&orders, &["correct", orders.open()[0]["id"].as_str().unwrap(), "High"])["value"], 2);
}

#[test]
fn a_day_or_a_locale_that_could_be_misread_is_refused() {
    let orders = Orders::new(json!({}));
    let extract = |flag, value| orders.home.run(&["extract", "orders/a.txt", "--field", "total:number", flag, value]);
    extract("--reference-date", "04/01/2027").fails(2, &["such as 2027-01-04"]);
    extract("--locale", "UK").fails(2, &["en-US or de-DE"]);
    extract("--locale", "DE").ok();
}
