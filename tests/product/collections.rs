//! `collection`, and collections in scripts, on a stand-in reader.

use std::fs;

use readback_testkit::{Home, Orders, Services, tests_path};
use serde_json::{Value, json};
use sqlx::{Connection, SqliteConnection};

use crate::review::exports::csv_rows;

const NOTE_E: &str = "Order E-5\nTotal 55.00\nCarrier: DPD\n";

fn orders() -> Orders {
    Orders::new(json!({"E-5": {"total": [55, 0.99], "carrier": ["DPD", 0.99]}}))
}

#[track_caller]
fn collection(home: &Home, arguments: &[&str]) -> Value {
    home.run(&[&["collection", "--json"], arguments].concat()).ok().json()
}

/// The counts of an update that are not zero.
#[track_caller]
fn update(home: &Home) -> Value {
    let report = collection(home, &["update", "orders"]);
    let counts = ["added", "changed", "renamed", "removed", "reread", "open"];
    counts.into_iter().filter(|name| report[name] != 0).map(|name| (name, report[name].clone())).collect()
}

#[track_caller]
fn rows(home: &Home) -> Vec<Value> {
    home.run(&["collection", "export", "orders", "--format", "jsonl"]).ok().lines()
}

#[track_caller]
fn values(home: &Home) -> Vec<String> {
    home.run(&["collection", "export", "orders", "--values"]).ok().stdout.lines().map(String::from).collect()
}

#[track_caller]
fn correct(home: &Home, row: &str, field: &str, value: &str) {
    let row = rows(home).into_iter().find(|line| line["id"] == row).unwrap();
    home.run(&["review", "correct", row["fields"][field]["id"].as_str().unwrap(), value]).ok();
}

/// What the newest run asked of each input.
fn last_asked(orders: &Orders) -> Vec<Value> {
    let calls = orders.home.trace(&json!({"run": orders.last_run()}));
    let names = |call: &Value| call["arguments"]["fields"].as_object().unwrap().keys().cloned().collect();
    calls.iter().map(names).collect()
}

#[test]
fn a_folder_is_followed_through_every_kind_of_change() {
    let orders = orders();
    let (home, folder) = (&orders.home, orders.home.folder().join("orders"));
    collection(home, &["add", "orders", "--folder", "orders", "--field", "total:number"]);
    assert_eq!(update(home), json!({"added": 4, "open": 2}));
    correct(home, "a.txt", "total", "43");
    let first_run = orders.last_run();

    // None of these is a new document.
    fs::rename(folder.join("b.txt"), folder.join("renamed.txt")).unwrap();
    fs::write(folder.join("d.txt"), fs::read(folder.join("d.txt")).unwrap()).unwrap();
    for name in ["~$a.docx", ".~lock.a.odt#", "e.pdf.crdownload", "a.txt~"] {
        fs::write(folder.join(name), NOTE_E).unwrap();
    }
    home.run(&["collection", "export", "orders", "--output", "orders/out.xlsx"]).ok();
    home.file("orders/printed.csv", home.run(&["collection", "export", "orders"]).ok().stdout);
    assert_eq!(update(home), json!({"renamed": 1, "open": 1}));
    assert_eq!((orders.last_run(), &orders.open()[0]["title"]), (first_run, &json!("renamed.txt")));
    assert_eq!(orders.extract("orders").len(), 4);
    home.run(&["session", "delete", collection_session(home).as_str()]).fails(1, &["collection remove"]);
    delete_sessions(home);

    let a = fs::read(folder.join("a.txt")).unwrap();
    home.file("orders/a.txt", NOTE_E);
    home.file("orders/later/copy.txt", fs::read(folder.join("d.txt")).unwrap());
    home.file("orders/scan.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    home.file("orders/renamed.txt", format!("{NOTE_E}again"));
    fs::remove_file(folder.join("c.txt")).unwrap();
    assert_eq!(update(home), json!({"added": 2, "changed": 2, "removed": 1}));
    assert_eq!((update(home), orders.open().len()), (json!({}), 0));
    let table = values(home);
    let expected = ["id,total,status", "a.txt,55,ok", "c.txt,1200,removed", "d.txt,7,ok", "later/copy.txt,7,ok"];
    assert_eq!(table[..5], expected);
    assert!(table[6].starts_with("scan.png,,") && table[6].contains("unreadable: Could not read"), "{table:?}");

    // The review of what a file was holds when it changes back.
    home.file("orders/a.txt", a);
    assert_eq!(update(home), json!({"changed": 1}));
    collection(home, &["add", "orders", "--field", "carrier:text"]);
    let pending = home.run(&["collection", "export", "orders"]).ok().stderr;
    assert!(pending.contains("the next update will read: 6") && !pending.contains("0 fields are open"), "{pending}");
    assert_eq!(update(home), json!({"reread": 6, "open": 2}));
    assert_eq!(last_asked(&orders), vec![json!(["carrier"]); 6]);
    assert_eq!(values(home)[1..3], ["a.txt,43,,open: carrier", "c.txt,1200,,removed; open: carrier"]);
    let wide = csv_rows(&home.run(&["collection", "export", "orders"]).ok().stdout);
    assert_eq!([&wide[0]["total.status"], &wide[0]["removed"], &wide[1]["removed"]], ["corrected", "false", "true"]);

    // A folder that is away takes no rows with it.
    let before = values(home);
    fs::rename(&folder, home.folder().join("moved")).unwrap();
    home.run(&["collection", "update", "orders"]).fails(1, &["cannot be read", "rows are kept"]);
    collection(home, &["edit", "orders", "--folder", "moved"]);
    assert_eq!((update(home), values(home)), (json!({"open": 2}), before.clone()));
    assert_eq!(collection(home, &["update", "orders", "--again"])["reread"], 6);
    assert_eq!((&values(home)[..6], orders.open().len()), (&before[..6], 2));

    let source = rows(home)[0]["source"].as_str().unwrap().to_owned();
    collection(home, &["remove", "orders"]);
    assert_eq!((collection(home, &["list"]), orders.open().len()), (json!([]), 0));
    home.run(&["source", &source]).fails(1, &["There is no"]);
    assert!(home.folder().join("moved/a.txt").exists());
}

fn collection_session(home: &Home) -> String {
    collection(home, &["list"])[0]["session"].as_str().unwrap().into()
}

fn delete_sessions(home: &Home) {
    for session in home.run(&["session", "list", "--json"]).ok().json().as_array().unwrap() {
        home.run(&["session", "delete", session["id"].as_str().unwrap()]).ok();
    }
}

#[test]
fn two_updates_at_once_read_each_file_once_and_one_that_is_killed_is_taken_up() {
    let orders = orders();
    let home = &orders.home;
    let add_notes = |numbers: std::ops::Range<u32>| {
        numbers.for_each(|number| drop(home.file(&format!("many/{number}.txt"), format!("{NOTE_E}{number}"))));
    };
    add_notes(0..30);
    collection(home, &["add", "orders", "--folder", "many", "--field", "total:number"]);
    let start = || home.spawn(&["collection", "update", "orders", "--json"], "");
    let reports = [start(), start()].map(|child| readback_testkit::Output::from(child.wait_with_output().unwrap()));
    let mut added = reports.map(|report| report.ok().json()["added"].as_u64().unwrap());
    added.sort_unstable();
    assert_eq!(added, [0, 30]);

    add_notes(30..300);
    let (mut killed, count) = (start(), || collection(home, &["list"])[0]["rows"].as_u64().unwrap());
    while count() == 30 && killed.try_wait().unwrap().is_none() {}
    killed.kill().and_then(|()| killed.wait()).unwrap();
    let saved = count();
    assert_eq!(collection(home, &["update", "orders"])["added"], 300 - saved);
    assert_eq!(values(home)[1..], Vec::from_iter((0..300).map(|number| format!("{number}.txt,55,ok"))));
}

#[test]
fn a_script_keeps_a_ledger_that_outlives_its_sessions_and_that_no_replay_undoes() {
    let orders = orders();
    let home = &orders.home;
    let script = r#"const known = (await readCollection("orders").catch(() => [])).map((row) => row.id);
        const names = inputs.files.split(" ").filter((name) => inputs.again || !known.includes(name));
        for (const name of names)
          await extract(await tools.read({ path: name }), { total: "number" }, { collection: "orders", label: name });
        return [names, (await readCollection("orders")).map((row) => [row.id, row.values.total, !!row.uncertain])];"#;
    let day = |inputs: &[&str]| home.script(script, &[&["--workspace", "orders"], inputs].concat());
    let first = day(&["--input", "files=a.txt d.txt"]);
    assert_eq!(first["value"], json!([["a.txt", "d.txt"], [["a.txt", null, true], ["d.txt", 7, false]]]), "{first}");
    assert_eq!(day(&["--input", "files=a.txt c.txt"])["value"][0], json!(["c.txt"]));
    home.file("orders/d.txt", NOTE_E);
    day(&["--input", "files=d.txt", "--input", "again=yes"]);
    correct(home, "a.txt", "total", "43");

    let table = home.script(r#"return readCollection("orders")"#, &[]);
    correct(home, "c.txt", "total", "1201");
    let stale = home.run(&["export", table["run"].as_str().unwrap()]).ok().stderr;
    assert!(stale.contains("before your latest reviews"), "{stale}");

    let replay = home.run(&["replay", first["run"].as_str().unwrap(), "--json"]).ok().json();
    assert_eq!(replay["value"], json!([["a.txt", "d.txt"], [["a.txt", 43, false], ["d.txt", 7, false]]]));
    let ledger = ["id,total,status", "a.txt,43,ok", "c.txt,1201,ok", "d.txt,55,ok"];
    assert_eq!(values(home), ledger);
    delete_sessions(home);
    assert_eq!(values(home), ledger);
    correct(home, "c.txt", "total", "12");
    assert_eq!(
        home.value(r#"return (await readCollection("orders"))[1]"#),
        json!({"id": "c.txt", "values": {"total": 12}})
    );
    assert_eq!(rows(home)[2]["fields"]["total"]["quote"], "55.00");

    // A file with no text is a row, and the script goes on.
    let damaged = r#"const block = { type: "resource", resource: { uri: "file:///x.pdf", blob: btoa("%PDF-1.4 torn") } };
        return extract(block, { total: "number" }, { collection: "orders", label: "x.pdf" })"#;
    let result = home.value(damaged);
    assert!(result["values"] == json!({"total": null}) && result["error"].is_string(), "{result}");
    assert_eq!(rows(home)[3]["error"], result["error"]);

    // The rows' origins go with them.
    home.set("settings.json", &["allowHostedPaths"], json!([]));
    let leak = r#"await extract(JSON.stringify(await readCollection("orders")), { total: "number" })"#;
    assert!(home.error(leak).contains("may not have text from"));
    assert!(home.error(r#"await readCollection("order")"#).contains(r#"There are "orders""#));
}

#[test]
fn a_sheet_of_texts_gives_a_row_for_each_line() {
    let orders = orders();
    let home = &orders.home;
    let line = |ticket: &str, note: &str| format!("{ticket};\"{note}\"\n");
    let (e, d) = (line("T-1", NOTE_E), line("T-2", "Order D-4\nTotal 7.00"));
    home.file("sheets/tickets.csv", format!("Ticket;Body\n{e}{d}T-3;\n"));
    let read =
        |file: &str, more: &[&str]| home.run(&[&["extract", file, "--field", "total:number", "--json"], more].concat());
    let lines = read("sheets/tickets.csv", &["--text-column", "body", "--id-column", "Ticket"]).lines();
    let totals = Vec::from_iter(lines.iter().map(|line| json!([line["id"], line["values"]["total"]])));
    assert_eq!(json!(totals), json!([["T-1", 55], ["T-2", 7], ["T-3", null]]));
    read("sheets/tickets.csv", &["--text-column", "text"]).fails(1, &["no column \"text\"", "Ticket, Body"]);

    let run = home.script(&format!("return [{{ Ticket: 'T-1', Body: {} }}]", json!(NOTE_E)), &[]);
    home.run(&["export", run["run"].as_str().unwrap(), "--output", "tickets.xlsx"]).ok();
    let line = read("tickets.xlsx", &["--text-column", "Body"]).ok().json();
    assert_eq!([&line["id"], &line["values"]["total"]], [&json!("tickets.xlsx:Values:2"), &json!(55)]);
    assert_eq!(home.run(&["source", line["fullResult"].as_str().unwrap()]).ok().stdout, NOTE_E.trim());

    // Naming the folder and a hosted reader is consent, and a line that moves is not read again.
    home.set("settings.json", &["allowHostedPaths"], json!([])).set("settings.json", &["currency"], json!("eur"));
    let add = ["add", "orders", "--folder", "sheets", "--field", "total:money", "--text-column", "Body"];
    collection(home, &[&add[..], &["--reader", Services::CLAIRIC]].concat());
    home.file("sheets/tickets.csv", format!("Ticket;Body\n{e}"));
    assert_eq!(update(home), json!({"added": 1}));
    home.file("sheets/tickets.csv", format!("Ticket;Body\n{d}{e}"));
    assert_eq!(update(home), json!({"added": 1, "renamed": 1}));
    assert_eq!(values(home)[1..], ["tickets.csv:2,7,EUR,ok", "tickets.csv:3,55,EUR,ok"]);
    fs::rename(home.folder().join("sheets"), home.folder().join("moved")).unwrap();
    collection(home, &["add", "orders", "--folder", "moved", "--field", "carrier:text"]);
    assert_eq!(update(home), json!({"reread": 2, "open": 1}));
}

#[test]
fn consent_for_its_folder_is_listed_holds_nowhere_else_and_ends_when_revoked() {
    let orders = orders();
    let home = &orders.home;
    home.set("settings.json", &["allowHostedPaths"], json!([]));
    let listed = || home.run(&["permissions", "list", "--json"]).ok().json();
    let is_refused = || home.run(&["collection", "update", "orders"]).fails(1, &["may not have text from"]);
    collection(
        home,
        &["add", "orders", "--folder", "orders", "--field", "total:number", "--reader", Services::CLAIRIC],
    );
    assert_eq!(update(home)["added"], 4);
    let consent = listed()[0].take();
    assert_eq!([&consent["lasts"], &consent["session"], &consent["allowed"]["type"]], ["always", "orders", "hosted"]);
    let script = r#"await extract(await tools.read({ path: "a.txt" }), { total: "number" })"#;
    assert!(home.script(script, &["--workspace", "orders"]).to_string().contains("may not have text from"));

    home.run(&["permissions", "revoke", consent["id"].as_str().unwrap()]).ok();
    home.file("orders/e.txt", NOTE_E);
    let sent = orders.services.seen();
    collection(home, &["add", "orders", "--field", "carrier:text"]);
    is_refused();
    assert_eq!((orders.services.seen(), listed()), (sent, json!([])));
    collection(home, &["edit", "orders", "--reader", Services::CLAIRIC]);
    assert_eq!(update(home)["added"], 1);

    // Another folder needs a yes of its own.
    home.file("private/e.txt", format!("{NOTE_E}private"));
    collection(home, &["edit", "orders", "--folder", "private"]);
    is_refused();
    collection(home, &["edit", "orders", "--reader", Services::CLAIRIC]);
    assert_eq!((&update(home)["changed"], listed().as_array().unwrap().len()), (&json!(1), 2));
    collection(home, &["remove", "orders"]);
    assert_eq!(listed(), json!([]));
}

#[test]
fn an_export_has_every_column_and_one_that_the_record_never_saw_is_no_document() {
    let (elsewhere, orders) = (orders(), orders());
    let home = &orders.home;
    collection(home, &["add", "orders", "--folder", "orders", "--field", "total:money"]);
    assert_eq!(values(home), ["id,total,total.currency,status"]);

    elsewhere.extract("orders");
    for format in ["csv", "jsonl", "xlsx"] {
        let path = home.folder().join(format!("orders/earlier.{format}"));
        elsewhere.home.run(&["export", &elsewhere.last_run(), "--output", path.to_str().unwrap()]).ok();
    }
    home.file("orders/real.csv", "Order,Total\nE-5,55.00\n");
    let report = collection(home, &["update", "orders"]);
    assert_eq!(
        json!([report["added"], report["exports"]]),
        json!([5, ["earlier.csv", "earlier.jsonl", "earlier.xlsx"]])
    );

    collection(home, &["add", "orders", "--field", "carrier:text"]);
    assert_eq!(values(home)[0], "id,total,total.currency,carrier,status");
    assert_eq!(values(home)[4], "d.txt,7,,,not read: carrier");
    assert_eq!(rows(home)[3].get("carrier"), Some(&Value::Null));
    home.file("lines.json", r#"{"lines": {"type": "table", "columns": {"item": "text"}}}"#);
    collection(home, &["add", "orders", "--fields", "lines.json"]);
    assert_eq!(home.run(&["collection", "export", "orders", "--table", "lines"]).ok().stdout, "id,row,item\n");
}

#[tokio::test]
async fn a_saved_set_becomes_a_collection_and_what_cannot_be_done_is_named() {
    let orders = orders();
    let home = &orders.home;
    let record = home.path().join("readback.db");
    fs::copy(tests_path("fixtures/format-1/readback.db"), &record).unwrap();
    let mut connection = SqliteConnection::connect(record.to_str().unwrap()).await.unwrap();
    let save_set = r#"INSERT INTO field_sets VALUES ('orders', '{"fields": {"total": {"type": "number"}}}')"#;
    sqlx::query(save_set).execute(&mut connection).await.unwrap();
    connection.close().await.unwrap();
    collection(home, &["edit", "orders", "--folder", "orders"]);
    assert_eq!(update(home)["added"], 4);

    let fails = |arguments: &[&str], status, words: &str| {
        home.run(&[&["collection"], arguments].concat()).fails(status, &[words])
    };
    home.file("urgent.json", r#"{"type": "bool", "instructions": "Is it urgent?"}"#);
    fails(&["add", "orders", "--question", "urgent.json"], 1, "either fields or questions");
    fails(&["add", "orders", "--field", "due:date", "--folder", "."], 1, "already reads");
    fails(&["add", "new", "--field", "due:date", "--folder", "nowhere"], 1, "no folder nowhere");
    fails(&["add", "new", "--field", "due:date", "--locale", "UK"], 2, "UK");
    fails(&["add", " ", "--field", "due:date"], 2, "name");
    fails(&["update", "new"], 1, "no collection \"new\"");
    collection(home, &["add", "urgent", "--question", "urgent.json", "--folder", "orders"]);
    fails(&["edit", "urgent", "--rename", "orders"], 1, "Another collection");
    assert_eq!(collection(home, &["update", "urgent"])["added"], 4);
    assert_eq!(home.run(&["review", "answers", "--collection", "urgent", "--json"]).ok().json()["queued"], 4);
    assert!(orders.open().iter().any(|entry| entry["guess"] == false && entry["text"] == "no"));
    assert_eq!(home.value(r#"return (await readCollection("urgent"))[0].values"#), json!({"answer": false}));
}
