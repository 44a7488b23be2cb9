//! Tables, as the on-device reader, Clairic and a chat model read them.

use readback_testkit::Services;
use serde_json::{Value, json};

use super::Rig;

const LOCAL: &str = "local/extractor";
const BILL: &str = "\
Description   Qty   Price   Amount
Blue mug        2    8.50    17.00
Tea towel       1    6.50     6.50
Kettle          1   40.00    40.00
Subtotal                     63.50
Tax                           5.00
Total                        68.50
";

fn lines() -> Value {
    json!({"lines": {"type": "table", "columns": {"description": "text", "quantity": "number", "amount": "number"}}})
}

fn rows() -> Vec<Value> {
    let row =
        |(description, quantity, amount)| json!({"description": description, "quantity": quantity, "amount": amount});
    [("Blue mug", 2, json!(17)), ("Tea towel", 1, json!(6.5)), ("Kettle", 1, json!(40))].map(row).into()
}

#[track_caller]
fn assert_withheld(line: &Value, problem: &str) {
    assert!(line["values"]["lines"].is_null(), "{line}");
    assert!(line["uncertain"]["lines"]["problem"].as_str().is_some_and(|own| own.contains(problem)), "{line}");
}

#[test]
fn a_table_needs_no_model_and_is_accepted_only_when_it_is_whole() {
    let rig = Rig::new(json!({}));
    let gone = rig.home.folder().join("gone-models");
    let own = json!([{"id": "extractor", "path": gone}, {"id": "classifier", "path": gone}]);
    rig.home.set("models.json", &["providers", "local", "models"], own);
    let read = |text: &str| rig.extract_with(LOCAL, text, lines(), &[]);
    assert_eq!(read(BILL)["values"]["lines"], json!(rows()));

    let towel = "Tea towel       1    6.50     6.50\n";
    assert_withheld(&read(&BILL.replace(towel, "")), "rows add up to 57.00, and the subtotal is 63.50");
    assert_withheld(&read(&BILL.replace(towel, &towel.repeat(2))), "rows add up to 70.00");
    assert_withheld(&read(&BILL.replace("mug        2", "mug        3")), "3 × 8.50 is 25.50");
    assert_withheld(&read("2 x Blue mug - $17.00\n1 x Tea towel - $6.50"), "nothing shows that no row is missing");
    let statement = "Date,Description,Amount,Balance\n2026-03-01,Baker,-4.50,95.50\n2026-03-02,Bus,-5.50,90.00\n2026-03-04,Books,-10.00,70.00";
    assert_withheld(&read(statement), "the balance comes to 80.00, and 70.00 is printed");
    let json = json!({"lines": rows()}).to_string();
    assert_eq!(read(&json[..json.len() - 20])["uncertain"]["lines"]["reason"], "unread");

    assert_eq!(
        read("I would like two mugs at $8.50 and a towel for $6.50, please.")["uncertain"]["lines"]["reason"],
        "unparsed"
    );
    let absent = read("The meeting has moved to the small room.");
    assert!(absent["values"]["lines"].is_null() && absent["uncertain"]["lines"].is_null(), "{absent}");
    let long = read(&format!("description,quantity,amount\n{}", "Mug,1,2\n".repeat(20_001)));
    assert!(long["rejected"]["lines"].as_str().is_some_and(|problem| problem.contains("at most 20000")), "{long}");

    assert_eq!(rig.extract(BILL, lines())["values"]["lines"], json!(rows()));
    assert!(rig.requests().is_empty(), "Clairic has no tables");
}

#[test]
fn a_chat_models_rows_must_stand_in_the_source_and_be_whole() {
    let read = |text: &str, rows: &[Value]| {
        let rig = Rig::new(json!({"chatReply": json!({"lines": rows}).to_string()}));
        rig.extract_with(Services::CHAT, text, lines(), &[])
    };
    let rows = rows();
    assert_eq!(read(BILL, &rows)["values"]["lines"], json!(rows));
    assert_withheld(&read(BILL, &rows[..2]), "rows add up to 23.50, and the subtotal is 63.50");
    assert_withheld(&read(BILL, &[&rows[..], &rows[2..]].concat()), "read twice");
    let mut invented = rows.clone();
    invented[1]["description"] = "Bath towel".into();
    assert_withheld(&read(BILL, &invented), "description in row 2 is uncertain");

    let prose = "We took 2 of the Blue mug for $17.00 and then 1 Tea towel, which cost $6.50 in the sale.";
    let quoted = |row: &Value| json!({"description": {"value": row["description"], "quote": row["description"]}, "quantity": row["quantity"], "amount": row["amount"]});
    assert_eq!(read(prose, &[quoted(&rows[0]), quoted(&rows[1])])["values"]["lines"], json!(rows[..2]));
}
