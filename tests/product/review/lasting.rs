//! A person's value holds, on another day and under other settings.

use readback_testkit::{Home, Orders};
use serde_json::{Value, json};

use super::{id, review};

fn orders() -> Orders {
    Orders::new(json!({
        "E-5": {"due": ["2027-01-20", 0.99], "total": [1450, 0.99]},
        "F-6": {"due": ["2027-01-05", 0.99]},
    }))
}

fn read(home: &Home, file: &str, fields: Value, flags: &[&str]) -> Value {
    home.file("asked.json", fields.to_string());
    home.run(&[&["extract", file, "--fields", "asked.json", "--json"], flags].concat()).ok().json()
}

#[test]
fn a_correction_holds_whatever_the_day_locale_threshold_or_spelling_of_the_description() {
    let orders = orders();
    let home = &orders.home;
    home.file("e.txt", "Order E-5\nDelivery date: Jan 20\n");
    let due = |description: &str| json!({"due": {"type": "date", "description": description}});
    let first = read(home, "e.txt", due("The delivery date"), &["--reference-date", "2027-01-04"]);
    review(&orders, &["correct", id(&first, "due"), "2027-01-22"]);

    for flags in [&["--reference-date", "2027-01-05"][..], &["--locale", "de-DE"], &["--threshold", "1"], &[]] {
        let again = read(home, "e.txt", due("the  delivery-date."), flags);
        assert_eq!(again["values"]["due"], "2027-01-22", "{flags:?}");
    }
    assert_eq!(orders.open(), Vec::<Value>::new());
    let as_text = read(home, "e.txt", json!({"due": "text"}), &[]);
    assert_ne!(as_text["fields"]["due"]["guess"], "2027-01-22");
}

#[test]
fn under_another_description_the_person_is_asked_again_unless_the_reader_agrees() {
    let orders = orders();
    let home = &orders.home;
    home.file("e.txt", "Order E-5\nTotal: 1450\nPaid: 1210\n");
    let total =
        |description: &str| read(home, "e.txt", json!({"total": {"type": "number", "description": description}}), &[]);
    review(&orders, &["correct", id(&total("What was paid"), "total"), "1210"]);

    let reworded = total("What was billed");
    assert_eq!(reworded["values"]["total"], Value::Null);
    assert_eq!(reworded["uncertain"]["total"], json!({"guess": 1210, "confidence": null, "reason": "reviewed_before"}));
    assert_eq!(orders.open()[0]["reason"], "reviewed_before");

    // Each description then keeps its own answer.
    review(&orders, &["correct", id(&reworded, "total"), "1450"]);
    let values = ["What was paid", "What was billed", "The sum"].map(|words| total(words)["values"]["total"].take());
    assert_eq!(json!(values), json!([1210, 1450, 1450]));
    assert_eq!(orders.open(), Vec::<Value>::new());
}

#[test]
fn a_relative_date_is_asked_again_under_another_reference_date() {
    let orders = orders();
    let home = &orders.home;
    home.file("f.txt", "Order F-6 is due tomorrow.\n");
    let on = |day: &str| {
        read(home, "f.txt", json!({"due": "date"}), &["--reference-date", day, "--reader", "local/extractor"])
    };
    review(&orders, &["correct", id(&on("2027-01-04"), "due"), "2027-01-06"]);
    assert_eq!(on("2027-01-04")["values"]["due"], "2027-01-06");
    assert_eq!(on("2027-01-05")["values"]["due"], "2027-01-06");
    let later = on("2027-02-01");
    assert_eq!(
        later["uncertain"]["due"],
        json!({"guess": "2027-01-06", "confidence": null, "reason": "reviewed_before"})
    );
}

#[test]
fn a_correction_that_names_no_currency_keeps_the_one_that_was_shown() {
    let orders = orders();
    orders.home.file("e.txt", "Order E-5\nTotal: 1450.00 GBP\n");
    let line = read(&orders.home, "e.txt", json!({"total": "money"}), &[]);
    let corrected = |text| review(&orders, &["correct", id(&line, "total"), text])["value"].take();
    assert_eq!(corrected("1210"), json!({"amount": 1210, "currency": "GBP"}));
    assert_eq!(corrected("1400 EUR"), json!({"amount": 1400, "currency": "EUR"}));
    assert_eq!(corrected("1300"), json!({"amount": 1300, "currency": "EUR"}));
}
