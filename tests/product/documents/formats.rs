//! Mail, web pages, tables and Office files, from the command to the value.

use readback_testkit::{Home, tests_path};
use serde_json::{Value, json};

use super::{extract, home_with_reader, order_pdf};

fn fixture(path: &str) -> Vec<u8> {
    std::fs::read(tests_path(&format!("fixtures/{path}"))).unwrap()
}

/// What the on-device reader makes of each file, for one field.
fn read_on_device(files: &[&str], field: &str) -> Vec<Value> {
    let home = Home::new();
    for (file, number) in files.iter().zip(10..) {
        home.file(&format!("in/{number}-{}", file.replace('/', "-")), fixture(file));
    }
    let lines = home.run(&["extract", "in", "--field", field, "--json"]).ok().lines();
    assert_eq!(lines.len(), files.len());
    lines
}

#[test]
fn a_name_is_read_in_any_encoding_however_it_is_declared() {
    let files = ["inputs/mail-undeclared-1252.eml", "inputs/mail-says-ascii.eml", "inputs/declared-1252.htm"];
    for line in read_on_device(&files, "name:text") {
        assert_eq!(line["values"]["name"], "Zoë Müller", "{line}");
    }
    let lines = read_on_device(&["inputs/mail-meta-charset.eml", "inputs/excel-1252.csv"], "customer:text");
    assert_eq!(
        [&lines[0]["values"]["customer"], &lines[1]["values"]["customer"]],
        ["Søren Bæk", "Zoë Müller"],
        "{lines:?}"
    );
}

#[test]
fn a_total_is_the_one_that_a_person_sees() {
    let totals = [
        ("inputs/mail-flowed.eml", 12480.0),
        ("inputs/mail-stub-plain-part.eml", 148.2),
        ("inputs/struck-by-class.html", 42.1),
        ("inputs/html-table.html", 418.0),
        ("inputs/excel-1252.csv", 1248.5),
        ("office/book.xlsx", 1268.4),
        ("office/book.ods", 1268.4),
    ];
    for (line, (_, total)) in read_on_device(&totals.map(|(file, _)| file), "total:money").iter().zip(totals) {
        assert_eq!(line["fields"]["total"]["guess"]["amount"].as_f64(), Some(total), "{line}");
    }
}

#[test]
fn a_mails_attachments_are_read_and_one_that_cannot_be_is_a_gap() {
    let attach = |name: &str, bytes: Vec<u8>| {
        let headers = format!("--b\nContent-Type: application/octet-stream; name={name}\n\n");
        [headers.as_bytes(), &bytes, b"\r\n"].concat()
    };
    let attachments = [
        attach("terms", fixture("office/letter.docx")),
        attach("order", order_pdf("")),
        attach("sums.xlsx", fixture("office/locked.xlsx")),
    ];
    let (home, _services) = home_with_reader();
    let headers = b"Subject: Order\nContent-Type: multipart/mixed; boundary=b\n\n";
    home.file("order.eml", [&headers[..], &attachments.concat(), b"--b--\n"].concat());

    let line = extract(&home, "order.eml");
    assert_eq!(line["values"]["total"], 211);
    let cause = "it is locked with a password. Open it and save a copy without one.";
    assert_eq!(line["gaps"], json!([{"what": "the attachment sums.xlsx", "cause": cause}]));
    let source = home.run(&["source", line["fullResult"].as_str().unwrap()]).ok().stdout;
    assert!(source.contains("Attachment: terms\n\nMüller Joinery\nInvoice no:  K-2207"), "{source}");
}
