//! The text of files as people save them. PDFs go through the real worker process.

use readback_testkit::{Home, Services};
use serde_json::json;

use crate::workspace::{assert_error, results};

const IMAGE: &str = "/Resources << /XObject << /Scan 4 0 R >> >>";
const FORM: &str = "/Annots [5 0 R]";

/// A PDF whose pages each have extra entries and a content stream.
fn pdf(pages: &[(&str, &str)]) -> String {
    let kids = String::from_iter((0..pages.len()).map(|page| format!("{} 0 R ", 6 + 2 * page)));
    let shared = "/MediaBox [0 0 600 800] /Resources << /Font << /F 3 0 R >> >>";
    let stream =
        |entries: &str, body: &str| format!("<< {entries} /Length {} >>\nstream\n{body}\nendstream", body.len());
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Count {} /Kids [{kids}] {shared} >>", pages.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>".to_owned(),
        stream("/Subtype /Image /Width 1 /Height 1 /ColorSpace /DeviceGray /BitsPerComponent 8", "x"),
        "<< /Subtype /Widget /FT /Tx /V (Jo Typed) /Rect [100 696 300 712] >>".to_owned(),
    ];
    for (entries, content) in pages {
        objects.push(format!("<< /Type /Page /Parent 2 0 R /Contents {} 0 R {entries} >>", objects.len() + 2));
        objects.push(stream("", content));
    }
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), String::new());
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (size, start) = (objects.len() + 1, file.len());
    format!(
        "{file}xref\n0 {size}\n0000000000 65535 f \n{table}trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{start}\n%%EOF\n"
    )
}

/// Draws each text at its place, in this order.
fn draw(texts: &[(u32, u32, &str)]) -> String {
    texts.iter().map(|(x, y, text)| format!("BT /F 12 Tf {x} {y} Td ({text}) Tj ET\n")).collect()
}

#[test]
fn a_pdf_reads_as_it_looks_and_never_joins_two_figures() {
    let labels_first = draw(&[
        (50, 700, "Total"),
        (50, 686, "Carrier:"),
        (400, 700, "119,90 \\200"),
        (300, 700, "2"),
        (300, 686, "UPS"),
    ]);
    let turned = format!("0 1 -1 0 600 0 cm {}", draw(&[(50, 500, "Due 42.10"), (50, 486, "7 items")]));
    let columns =
        draw(&[(50, 700, "left one"), (50, 686, "left two"), (300, 700, "right one"), (300, 686, "right two")]);
    let kerned = "BT /F 12 Tf 50 700 Td [(W) 80 (ord) -300 (4) 20 (2)] TJ 5 Ts (99) Tj ET";
    let form = draw(&[(50, 700, "Name"), (50, 686, "Signed")]);
    let pages = [
        ("", &*labels_first),
        ("/Rotate 90", &turned),
        ("", &columns),
        (IMAGE, ""),
        ("", ""),
        ("", kerned),
        (FORM, &form),
    ];
    let home = Home::new();
    home.file("invoice", pdf(&pages));
    let expected = [
        "Total  2  119,90 €\nCarrier:  UPS",
        "Due 42.10\n7 items",
        "left one\nleft two\nright one\nright two",
        "[A scanned page with no text layer was not read here.]",
        "Word 42 99",
        "Name  Jo Typed\nSigned",
    ];
    assert_eq!(results(&home, &[r#"read({ path: "invoice" })"#]), [expected.join("\n\n")]);
}

#[test]
fn a_mails_pdfs_are_read_and_one_that_cannot_be_is_named() {
    let attach = |name: &str, content: String| {
        format!(
            "--b\nContent-Type: application/octet-stream\nContent-Disposition: attachment; filename={name}\n\n{content}\n"
        )
    };
    let invoice = attach("invoice.pdf", pdf(&[("", &draw(&[(50, 700, "Total 42.10")]))]));
    let scan = attach("scan.pdf", pdf(&[(IMAGE, "")]));
    let home = Home::new();
    home.file(
        "order.eml",
        format!(
            "Subject: Order\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nAttached.\n{invoice}{scan}--b--\n"
        ),
    );
    let text = results(&home, &[r#"read({ path: "order.eml" })"#]).remove(0);
    let start = "Subject: Order\n\nAttached.\n\nAttachment: invoice.pdf\n\nTotal 42.10\n\nAttachment: scan.pdf\n\n[Could not read scan.pdf: the PDF has no text layer";
    assert!(text.as_str().unwrap().starts_with(start), "{text}");
}

#[test]
fn a_pdf_with_no_text_is_named_with_its_cause() {
    let sound = pdf(&[("", &draw(&[(50, 700, "Total 42.10")]))]);
    let home = Home::new();
    home.file("scan.pdf", pdf(&[(IMAGE, "")]));
    home.file("cut.pdf", &sound[..200]);
    // The library panics on a font that is not there.
    home.file("odd.pdf", sound.replace("/F 12", "/G 12"));
    let calls = ["scan", "cut", "odd"].map(|name| format!("read({{ path: '{name}.pdf' }})"));
    let causes = ["scan.pdf: the PDF has no text layer", "cut.pdf: it is damaged", "odd.pdf: the PDF is damaged"];
    results(&home, &calls.each_ref().map(String::as_str))
        .iter()
        .zip(causes)
        .for_each(|(result, cause)| assert_error(result, cause));
}

#[test]
fn every_format_gives_the_same_value_at_its_own_words_and_a_scan_stops_nothing() {
    let services = Services::start(json!({}));
    let home = Home::new().with_services(&services);
    let note = "🧾 한\r\nOrder total 42.10\r\n";
    home.file("in/a-scan.pdf", pdf(&[(IMAGE, "")]));
    home.file("in/crlf.md", format!("\u{feff}{note}"));
    home.file("in/utf16.txt", Vec::from_iter(format!("\u{feff}{note}").encode_utf16().flat_map(u16::to_le_bytes)));
    home.file("in/data.json", r#"{"note": "\ud83e\uddfe Order total 42.10"}"#);
    home.file("in/page.html", "<p>&#x1F9FE;<table><tr><td>Order total<td><b>42</b>.10</table>");
    home.file("in/mail.eml", format!("Subject: Hi\r\nContent-Type: text/plain; charset=utf-8\r\n\r\n{note}"));
    home.file("in/print.pdf", pdf(&[("", &draw(&[(400, 700, "42.10"), (50, 700, "Order total")]))]));

    let output = home.run(&["extract", "in", "--field", "total:number", "--reader", Services::CLAIRIC, "--json"]);
    let lines = output.fails(1, &["a-scan.pdf", "no text layer"]).lines();
    assert_eq!(lines.len(), 7);
    for line in &lines[1..] {
        assert_eq!(line["values"]["total"], 42.1, "{line}");
        let [start, end]: [usize; 2] = serde_json::from_value(line["fields"]["total"]["span"].clone()).unwrap();
        let source = home.run(&["source", line["fullResult"].as_str().unwrap()]).ok().stdout;
        assert_eq!(String::from_iter(source.chars().take(end).skip(start)), "42.10", "{line}");
    }
}
