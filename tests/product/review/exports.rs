//! What exports hold, read back with a CSV parser and from the workbook's XML.

use std::collections::HashMap;
use std::fs::File;

use readback_testkit::{Home, Orders, Services};
use serde_json::{Value, json};

use super::{id, read_orders, review};

pub(crate) fn csv_rows(text: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// The XML of the first sheet of the workbook that `export` writes, and of all its text. It must hold no formula.
fn workbook(home: &Home, run: &str) -> (String, String) {
    home.run(&["export", run, "--output", "out.xlsx"]).ok();
    let mut archive = zip::ZipArchive::new(File::open(home.folder().join("out.xlsx")).unwrap()).unwrap();
    let mut part = |name| std::io::read_to_string(archive.by_name(name).unwrap()).unwrap();
    let (values, texts) = (part("xl/worksheets/sheet1.xml"), part("xl/sharedStrings.xml"));
    assert!(!values.contains("<f>"));
    (values, texts)
}

#[test]
fn a_guess_is_in_no_export_until_it_is_reviewed() {
    let (orders, lines) = read_orders();
    let run = orders.last_run();
    review(&orders, &["accept", id(&lines[0], "total")]);

    let csv = orders.home.run(&["export", &run]).ok();
    assert!(csv.stdout.starts_with("id,total,due,carrier,total.status,"), "{}", csv.stdout);
    assert!(csv.stderr.contains("3 fields are still open"));
    let row = &csv_rows(&csv.stdout)[0];
    let cells = ["total", "total.status", "total.quote", "total.start_code_point", "carrier", "carrier.status"];
    assert_eq!(cells.map(|name| &row[name]), ["42.1", "confirmed", "42.10", "26", "", "uncertain"]);

    let jsonl = orders.home.run(&["export", &run, "--format", "jsonl"]).ok();
    let line = &jsonl.lines()[0];
    assert_eq!((&line["total"], &line["carrier"]), (&json!(42.1), &Value::Null));
    let evidence = json!({"id": id(&lines[0], "total"), "status": "confirmed", "confidence": 0.55, "quote": "42.10", "spanCodePoints": [26, 31]});
    assert_eq!(line["fields"]["total"], evidence);

    let (values, texts) = workbook(&orders.home, &run);
    // A number, the serial number of 1 March 2026, and no carrier.
    assert!(
        values.contains(r#"<c r="B2"><v>42.1</v>"#) && values.contains("<v>46082</v>") && !values.contains(r#"r="D2""#)
    );
    assert!(texts.contains("3 fields are still open") && texts.contains("<t>42.10</t>"));
    let reviews = orders.home.run(&["review", "export"]).ok().stdout;
    for export in [csv.stdout, jsonl.stdout, texts, reviews] {
        assert!(!export.contains("UPS") && !export.contains("ヤマト") && !export.contains("18.0"), "{export}");
    }
}

#[test]
fn text_never_becomes_a_formula_and_numbers_keep_their_digits() {
    let home = Home::new();
    let script = r#"return [{ "=name": "=1+1", plus: "+A1", minus: "-2+3", at: " @x", tab: "\tx", lines: 'a,"b"\r\nc',
        number: -5, id: 9007199254740993n, nested: { a: [1] } }, { extra: true }]"#;
    let report = home.script(script, &[]);
    let run = report["run"].as_str().unwrap();

    let rows = csv_rows(&home.run(&["export", run]).ok().stdout);
    let cells = ["'=name", "plus", "minus", "at", "tab", "lines", "number", "id", "nested", "extra"];
    let expected =
        ["'=1+1", "'+A1", "'-2+3", "' @x", "'\tx", "a,\"b\"\r\nc", "-5", "9007199254740993", r#"{"a":[1]}"#, ""];
    assert_eq!(cells.map(|name| &rows[0][name]), expected);
    assert_eq!(rows[1]["extra"], "true");

    let (values, texts) = workbook(&home, run);
    assert!(values.contains("<v>-5</v>") && texts.contains("<t>=1+1</t>") && texts.contains("<t>9007199254740993</t>"));
    let jsonl = home.run(&["export", run, "--json"]).ok().stdout;
    assert!(jsonl.starts_with(r#"{"=name":"=1+1""#) && jsonl.contains(r#""id":9007199254740993,"#), "{jsonl}");

    let (orders, _) = read_orders();
    let row = &csv_rows(&orders.home.run(&["export", &orders.last_run()]).ok().stdout)[3];
    assert_eq!([&row["carrier"], &row["carrier.quote"]], ["'=SUM(A1:A9)"; 2]);
}

#[test]
fn returned_money_and_dates_are_typed_and_a_level_has_its_name() {
    let orders = Orders::new(json!({}));
    let script =
        r#"return [{ total: { amount: 60.45, currency: "EUR" }, due: "2026-03-01" }, { total: null, due: "soon" }]"#;
    let report = orders.home.script(script, &[]);
    let run = report["run"].as_str().unwrap();
    assert_eq!(
        orders.home.run(&["export", run]).ok().stdout,
        "total,total.currency,due\n60.45,EUR,2026-03-01\n,,soon\n"
    );
    let (values, _) = workbook(&orders.home, run);
    assert!(values.contains("<v>60.45</v>") && values.contains("<v>46082</v>"), "{values}");

    orders.home.file("scale.json", r#"{"type": "score", "instructions": "How urgent?", "criteria": ["low", "high"]}"#);
    orders.home.run(&["classify", "orders/a.txt", "--question", "scale.json"]).ok();
    let run = orders.last_run();
    let answer = orders.home.run(&["export", &run, "--json"]).ok().json();
    review(&orders, &["correct", id(&answer, "answer"), "high"]);
    let csv = orders.home.run(&["export", &run, "--values"]).ok().stdout;
    assert_eq!(csv, "id,answer,answer.label,status\norders/a.txt,1,high,ok\n");
}

#[test]
fn a_date_is_the_same_day_in_every_time_zone() {
    let Orders { mut home, services: _services } = Orders::new(json!({}));
    for zone in ["PST8", "TOT-13"] {
        home = home.with_variable("TZ", zone);
        let line = home.run(&["extract", "orders/a.txt", "--fields", "fields.json", "--json"]).ok().json();
        home.run(&["review", "accept", id(&line, "due")]).ok();
        assert_eq!(csv_rows(&home.run(&["review", "export"]).ok().stdout)[0]["due"], "2026-03-01");
    }
}

#[test]
fn an_unreadable_file_keeps_its_row_and_what_was_entered_by_hand() {
    let orders = Orders::new(json!({}));
    orders.home.file("orders/scan.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    orders.extract("orders");
    let run = orders.last_run();
    let export = orders.home.run(&["export", &run, "--json"]).ok();
    let scan = &export.lines()[4];
    assert!(export.stderr.contains("1 of 5 inputs could not be read") && scan["error"].is_string());
    assert_eq!(scan["fields"]["total"]["status"], "unreadable");

    let total = scan["fields"]["total"]["id"].as_str().unwrap();
    orders.home.run(&["review", "accept", total]).fails(1, &["no guess"]);
    review(&orders, &["correct", total, "12.5"]);
    orders.extract("orders");
    assert_eq!(orders.home.run(&["export", &orders.last_run(), "--json"]).ok().lines()[4]["total"], 12.5);

    orders.home.file("urgent.json", r#"{"type": "bool", "instructions": "Is it urgent?"}"#);
    orders.home.run(&["classify", "orders/scan.png", "--question", "urgent.json"]).fails(1, &["picture"]);
    let run = orders.last_run();
    let exported = || orders.home.run(&["export", &run, "--json"]).ok().json();
    let unanswered = exported();
    let (name, answer) = unanswered["fields"].as_object().unwrap().iter().next().unwrap();
    assert_eq!([&unanswered[name], &answer["status"]], [&Value::Null, &json!("unreadable")]);
    assert_eq!(review(&orders, &["answers", &run])["queued"], 0);
    review(&orders, &["correct", answer["id"].as_str().unwrap(), "no"]);
    assert_eq!(exported()[name], false);
}

#[test]
fn a_field_may_have_the_name_of_one_of_our_columns() {
    let orders = Orders::new(json!({"E-5": {"id": ["E-5", 0.9], "source": ["Web", 0.9]}}));
    orders.home.file("e.txt", "Order E-5\nSource: Web");
    orders.home.run(&["extract", "e.txt", "--field", "id:text", "--field", "source:text"]).ok();
    let row = &csv_rows(&orders.home.run(&["export", &orders.last_run()]).ok().stdout)[0];
    assert_eq!([&row["_id"], &row["id"], &row["source"]], ["e.txt", "E-5", "Web"]);
}

#[test]
fn readings_of_one_source_share_a_row_unless_that_would_hide_a_value() {
    let orders = Orders::new(json!({}));
    let rows = |second: &str| {
        let script = format!(
            r#"const note = "Order D-4\nPay by 3 May 2026.\nTotal 7.00";
            await extract(note, {{ total: "number" }});
            await extract(note, {second});
            await classify(note, {{ urgent: {{ type: "bool", instructions: "Is it urgent?" }} }});"#
        );
        let report = orders.home.script(&script, &[]);
        let rows = csv_rows(&orders.home.run(&["export", report["run"].as_str().unwrap()]).ok().stdout);
        Vec::from_iter(rows.iter().map(|row| ["total", "due", "urgent"].map(|name| &*row[name]).join(",")))
    };
    assert_eq!(rows(r#"{ due: "date" }"#), ["7,2026-05-03,false"]);
    assert_eq!(rows(r#"{ due: "date", total: "number" }"#), ["7,,", "7,2026-05-03,", ",,false"]);
}

#[test]
fn reviews_export_as_a_set_that_eval_takes() {
    let (orders, lines) = read_orders();
    review(&orders, &["accept", id(&lines[0], "total")]);
    review(&orders, &["correct", id(&lines[3], "due"), "2026-06-02"]);
    orders.extract("orders");
    let set = orders.home.run(&["review", "export", "--format", "jsonl"]).ok();
    let expected = Vec::from_iter(set.lines().iter().map(|line| line["expected"].clone()));
    assert_eq!(expected, [json!({"total": 42.1}), json!({"due": "2026-06-02"})]);

    orders.home.file("set.jsonl", set.stdout);
    let eval = ["eval", "set.jsonl", "--fields", "fields.json", "--reader", Services::CLAIRIC, "--json"];
    let report = orders.home.run(&eval).ok().json();
    let scores = &report["readers"][0]["fields"];
    assert_eq!([&scores["total"]["abstained"], &scores["due"]["wrongAccepted"], &scores["due"]["labelled"]], [1, 1, 1]);
}

#[test]
fn what_cannot_be_exported_is_named() {
    let home = Home::new();
    let run = |script| home.script(script, &[])["run"].as_str().unwrap().to_owned();
    home.run(&["export", "nothing"]).fails(1, &["no run nothing"]);
    home.run(&["export", &run("return 5")]).fails(1, &["no array of objects"]);
    let long = run("return [{ note: 'é'.repeat(40000) }]");
    home.run(&["export", &long, "--format", "pdf"]).fails(2, &["csv, jsonl and xlsx"]);
    home.run(&["export", &long, "--output", "out.xlsx"]).fails(1, &["Row 1, column \"note\"", "CSV"]);
    home.run(&["export", &long, "--output", "no/folder.csv"]).fails(1, &["no/folder.csv cannot be written"]);
    home.run(&["export", &long, "--output", "out.csv"]).ok();
    assert!(std::fs::read_to_string(home.folder().join("out.csv")).unwrap().starts_with("\u{feff}note\né"));
}
