//! PDFs, through the real worker process. The `documents` crate tests how pages are laid out.

use readback_testkit::pdf::{draw, pdf};
use readback_testkit::{Home, Services, tests_path};
use serde_json::json;

use crate::workspace::{assert_error, results};

/// What each fixture shows. They were made with ReportLab and pypdf, and `locked` opens with "secret".
const RECEIPT: [&str; 4] = ["Harbour Cycles", "Receipt number 4471", "Repair of the rear wheel", "Total due 42.10"];

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(tests_path(&format!("fixtures/pdf/{name}.pdf"))).unwrap()
}

fn lines_of(file: impl AsRef<[u8]>) -> Vec<String> {
    let home = Home::new();
    home.file("unnamed", file);
    let text = results(&home, &[r#"read({ path: "unnamed" })"#]).remove(0);
    let lines = text.as_str().unwrap_or_else(|| panic!("{text}")).lines().filter(|line| !line.is_empty());
    lines.map(String::from).collect()
}

#[test]
fn a_pdf_reads_as_it_looks_whatever_was_drawn_first() {
    let labels_first = draw(&[
        (50, 700, "Total"),
        (50, 686, "Carrier:"),
        (400, 700, "119,90 \\200"),
        (300, 700, "2"),
        (300, 686, "UPS"),
    ]);
    let unseen = format!("{} 1 g {}", draw(&[(50, 700, "Thank you")]), draw(&[(50, 600, "Total 9,000.00")]));
    let file = pdf(&[("", &labels_first), ("", ""), ("", &unseen)]);
    assert_eq!(lines_of(file), ["Total  2  119,90 €", "Carrier:  UPS", "Thank you"]);
}

#[test]
fn a_password_that_only_forbids_changes_is_not_asked_for() {
    assert_eq!(lines_of(fixture("owner-password")), RECEIPT);
}

#[test]
fn a_scan_is_read_under_a_text_footer_and_on_its_side() {
    let (total, footer) = (RECEIPT[3], "Scanned at the front desk");
    let lines = lines_of(fixture("scans"));
    assert_eq!((lines.len(), [3, 4, 8].map(|at| lines[at].as_str())), (9, [total, footer, total]), "{lines:?}");
}

#[test]
fn a_pdf_that_cannot_be_read_is_named_with_its_cause() {
    let sound = pdf(&[("", &draw(&[(50, 700, "Total 42.10")]))]);
    let files = [
        ("locked.pdf", fixture("locked"), "it is locked with a password"),
        ("cut.pdf", sound[..200].into(), "it is damaged"),
        ("hollow.pdf", sound.replace("/Contents 9 0 R", "/Contents 0 0 R").into(), "it is damaged"),
        ("blank.pdf", pdf(&[("", "")]).into(), "its pages show no text"),
        ("long.pdf", pdf(&[("", ""); 5001]).into(), "5001 pages, which is over the limit of 5000"),
    ];
    let home = Home::new();
    for (name, bytes, cause) in files {
        home.file(name, bytes);
        let result = results(&home, &[&format!("read({{ path: '{name}' }})")]).remove(0);
        assert_error(&result, name);
        assert_error(&result, cause);
    }
}

#[test]
fn a_page_that_ends_the_worker_is_a_gap_and_the_rest_is_read() {
    // Each filter makes the first two bytes 64 times as many. The rest are their end marks.
    let filters = format!("/Filter [/ASCIIHexDecode {}] /Length 27 >>", "/RunLengthDecode ".repeat(6));
    let file = pdf(&[("", &draw(&[(50, 700, "Total 42.10")])), ("", "81810806040200808080808080>")])
        .replace("/Length 27 >>", &filters);
    let mail = format!(
        "From: a@example.com\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nHello\n\
    --b\nContent-Type: application/pdf; name=a.pdf\n\n{file}\n--b--\n"
    );
    let text = lines_of(mail).join("\n");
    for words in ["Hello", "Total 42.10", "page 2 of the attachment a.pdf", "too large to unpack"] {
        assert!(text.contains(words), "{words} in {text}");
    }
}

#[test]
fn every_format_gives_the_same_value_at_its_own_words_and_a_locked_file_stops_nothing() {
    let services = Services::start(json!({}));
    let home = Home::new().with_services(&services);
    let note = "🧾 한\r\nOrder total 42.10\r\n";
    home.file("in/a-locked.pdf", fixture("locked"));
    home.file("in/~$open.docx", "\x02Jo");
    home.file("in/Thumbs.db", "\0");
    home.file("in/crlf.md", format!("\u{feff}{note}"));
    home.file("in/utf16.txt", Vec::from_iter(format!("\u{feff}{note}").encode_utf16().flat_map(u16::to_le_bytes)));
    home.file("in/data.json", r#"{"note": "\ud83e\uddfe Order total 42.10"}"#);
    home.file("in/page.html", "<p>&#x1F9FE;<table><tr><td>Order total<td><b>42</b>.10</table>");
    home.file("in/mail.eml", format!("Subject: Hi\r\nContent-Type: text/plain; charset=utf-8\r\n\r\n{note}"));
    home.file("in/print.pdf", pdf(&[("", &draw(&[(400, 700, "42.10"), (50, 700, "Order total")]))]));

    let output = home.run(&["extract", "in", "--field", "total:number", "--reader", Services::CLAIRIC, "--json"]);
    let lines = output.fails(1, &["a-locked.pdf", "password"]).lines();
    assert_eq!(lines.len(), 7);
    for line in &lines[1..] {
        assert_eq!(line["values"]["total"], 42.1, "{line}");
        let [start, end]: [usize; 2] = serde_json::from_value(line["fields"]["total"]["span"].clone()).unwrap();
        let source = home.run(&["source", line["fullResult"].as_str().unwrap()]).ok().stdout;
        assert_eq!(String::from_iter(source.chars().take(end).skip(start)), "42.10", "{line}");
    }
}
