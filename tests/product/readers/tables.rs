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
fn a_sum_that_holds_does_not_vouch_for_rows_that_it_leaves_out() {
    let rig = Rig::new(json!({}));
    let read = |parts: &[&str]| rig.extract_with(LOCAL, &parts.join("\n"), lines(), &[]);
    let items = BILL.split("\nSubtotal").next().unwrap();
    let amount = |words: &str, figure: &str| format!("{words:28}{figure:>6}");
    let [subtotal, fitting, total] =
        [("Subtotal", "63.50"), ("Fitting", "30.00"), ("Total", "93.50")].map(|(words, figure)| amount(words, figure));

    assert_withheld(&read(&[items, &subtotal, "", "Further work", &fitting, &total]), "not read as a row");
    assert_eq!(read(&[items, &subtotal, &amount("Levy", "30.00"), &total])["values"]["lines"], json!(rows()));
    let (notes, teapot) = ("Handle with care\n".repeat(9), "Teapot          2   15.00    30.00");
    assert_withheld(&read(&[items, &subtotal, &notes, teapot, &total]), "not read as a row");
    assert_withheld(&read(&[items, &amount("Call-out", "63.50"), &amount("Total", "127.00")]), "not read as a row");

    let count = |line: Value| line["values"]["lines"].as_array().map(Vec::len);
    assert_eq!(count(read(&[items, &subtotal, "", items, &subtotal])), Some(3));
    assert_ne!(count(read(&[items, &subtotal, "", items, &subtotal, &amount("Total", "127.00")])), Some(3));
    let (header, carried) = (BILL.lines().next().unwrap(), amount("À reporter", "63.50"));
    let pages = [items, &carried, "", header, &amount("Report", "63.50"), teapot, &total, ""].join("\n");
    assert_eq!(count(read(&[&pages])), Some(4));
    assert!(matches!(count(read(&[&pages, "Customer copy", &pages])), None | Some(4)));
    assert_withheld(&read(&[items, &carried]), "nothing shows that no row is missing");
    assert_withheld(&read(&[BILL, "Optional, not billed", teapot]), "row 4 may not belong");

    let spanish = pages.replace(&carried, &amount("Suma y sigue", "63.50"));
    assert_eq!(count(read(&[&spanish])), Some(4));
    let fees = |last: &str| read(&["Description,Quantity,Amount\nVisit,,120.00\nFiling,,35.00", last, "Total,,235.00"]);
    assert_withheld(&fees("Tax advice,,80.00"), "not read as a row");
    assert_eq!(count(fees("Sales tax,,80.00")), Some(2));

    let mug = Vec::from_iter(BILL.lines().take(2)).join("\n");
    assert_withheld(&read(&[&mug, &amount("Please remit", "17.00")]), "row 2 may not belong");
    let statement =
        "Datum;Buchungstext;Betrag\n13.03.2026;Bäcker;-4,50\n14.03.2026;Übertrag;-500,00\n15.03.2026;Bus;-2,50";
    assert_withheld(&read(&[statement]), "not read as a row");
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
