//! A file is known by its bytes, which the record keeps.

use std::fs;
use std::process::Command;
use std::time::{Duration, SystemTime};

use readback_testkit::{Home, tests_path};
use serde_json::{Value, json};

use super::{correct_carrier, extract, home_with_reader, order_pdf};

#[test]
fn a_review_follows_its_file_and_never_passes_to_one_with_equal_text() {
    let (home, _services) = home_with_reader();
    let first = home.file("a.pdf", order_pdf("a"));
    home.file("b.pdf", order_pdf("b"));
    correct_carrier(&home, &extract(&home, "a.pdf"), "FedEx Ground");

    fs::rename(first, home.folder().join("renamed.pdf")).unwrap();
    assert_eq!(extract(&home, "renamed.pdf")["values"], json!({"total": 211, "carrier": "FedEx Ground"}));
    assert_eq!(extract(&home, "b.pdf")["values"]["carrier"], Value::Null);

    let code = "const files = ['b.pdf', 'renamed.pdf'];
        const texts = await Promise.all(files.map((path) => tools.read({ path })));
        const read = (text, at) => extract(text, { carrier: 'text' }, { label: files[at] });
        return [texts[0] === texts[1], ...(await Promise.all(texts.map(read))).map(({ values }) => values.carrier)]";
    let report = home.script(code, &["--workspace", ".", "--allow-hosted", "."]);
    assert_eq!(report["value"], json!([true, null, "FedEx Ground"]), "{report}");
}

#[test]
fn what_is_entered_for_an_unreadable_file_follows_it_too() {
    let (home, _services) = home_with_reader();
    let exported = |file: &str| {
        home.run(&["extract", file, "--field", "carrier:text"]).fails(1, &[file]);
        let run = home.run(&["runs", "--json"]).ok().json()[0]["id"].take();
        home.run(&["export", run.as_str().unwrap(), "--format", "jsonl"]).ok().json()
    };
    let cut = home.file("cut.pdf", &order_pdf("")[..60]);
    correct_carrier(&home, &exported("cut.pdf"), "DHL");
    fs::rename(cut, home.folder().join("moved.pdf")).unwrap();
    assert_eq!(exported("moved.pdf")["carrier"], "DHL");
}

#[test]
fn a_files_bytes_are_counted_and_are_erased_with_its_last_session() {
    let (home, _services) = home_with_reader();
    let filler = "only-in-the-bytes ".repeat(20_000);
    home.file("a.pdf", order_pdf(&filler));
    let sessions = || home.run(&["session", "disk", "--json"]).ok().json();
    let size = |key: &str| sessions()[0][key].as_u64().unwrap() as usize;
    let delete_one = || home.run(&["session", "delete", sessions()[0]["id"].as_str().unwrap()]).ok();
    let is_kept = || {
        let record =
            ["readback.db", "readback.db-wal"].map(|name| fs::read(home.path().join(name)).unwrap_or_default());
        String::from_utf8_lossy(&record.concat()).contains("only-in-the-bytes")
    };

    extract(&home, "a.pdf");
    assert!(size("bytes") > filler.len());
    extract(&home, "a.pdf");
    assert!(size("bytes") < filler.len() && size("sharedBytes") > filler.len());
    delete_one();
    assert!(is_kept());
    delete_one();
    assert!(!is_kept());
}

/// The format 1 record, with its corrected source turned into the old text of `order.pdf` by this further SQL.
fn reviewed_under_format_1(home: &Home, sql: &str) {
    let record = home.path().join("readback.db");
    fs::copy(tests_path("fixtures/format-1/readback.db"), &record).unwrap();
    let sql = format!(
        "UPDATE sources SET text = 'TO-55821 04/03/2026 Fed Ex Or der total $211.00' WHERE id IN (SELECT source FROM reviews);
         UPDATE readings SET created_at = unixepoch() * 1000 - 60000;
         UPDATE runs SET started_at = unixepoch() * 1000 - 60000; {}",
        sql.replace("FOLDER", home.folder().canonicalize().unwrap().to_str().unwrap())
    );
    let python = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
    assert!(Command::new("python3").args(["-c", python]).arg(record).arg(sql).status().unwrap().success());
}

fn save_order(home: &Home, age: Duration) {
    let file = fs::File::options().write(true).open(home.file("order.pdf", order_pdf(""))).unwrap();
    file.set_modified(SystemTime::now() - age).unwrap();
}

const IN_A_BATCH: &str = r#"UPDATE sources SET origins = '[{"type":"path","name":"FOLDER/order.pdf"}]'
    WHERE id IN (SELECT source FROM reviews)"#;
const IN_A_SCRIPT: &str = r#"UPDATE runs SET setup = json_set(setup, '$.workspace', 'FOLDER');
    UPDATE calls SET name = 'read', arguments = '{"path":"./order.pdf"}'
    WHERE name LIKE 'mcp%' AND source IN (SELECT source FROM reviews)"#;
const AN_HOUR: Duration = Duration::from_secs(3600);

#[test]
fn a_format_1_review_holds_for_the_same_file_although_its_text_differs() {
    for read_then in [IN_A_BATCH, IN_A_SCRIPT] {
        let (home, _services) = home_with_reader();
        reviewed_under_format_1(&home, read_then);
        save_order(&home, AN_HOUR);
        assert_eq!(extract(&home, "order.pdf")["values"]["carrier"], "DHL");

        // From then on it is known by its bytes, and needs no old session.
        fs::rename(home.folder().join("order.pdf"), home.folder().join("moved.pdf")).unwrap();
        let sessions = home.run(&["session", "list", "--json"]).ok().json();
        for session in &sessions.as_array().unwrap()[1..] {
            home.run(&["session", "delete", session["id"].as_str().unwrap()]).ok();
        }
        assert_eq!(extract(&home, "moved.pdf")["values"]["carrier"], "DHL");
    }
}

#[test]
fn a_format_1_review_does_not_pass_to_a_newer_or_another_file_at_its_path() {
    let other_figures = format!("{IN_A_BATCH}; UPDATE sources SET text = 'TO-55890 04/03/2026 $211.00'");
    for (read_then, age) in [(IN_A_BATCH, Duration::ZERO), (&other_figures, AN_HOUR)] {
        let (home, _services) = home_with_reader();
        reviewed_under_format_1(&home, read_then);
        save_order(&home, age);
        assert_eq!(extract(&home, "order.pdf")["values"]["carrier"], Value::Null);
    }
}
