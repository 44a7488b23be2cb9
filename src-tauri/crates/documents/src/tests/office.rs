use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use super::tables::TABLE;
use super::*;

pub fn zipped(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn workbook(rows: &str) -> Vec<u8> {
    let (main, related) = (
        "http://schemas.openxmlformats.org/spreadsheetml/2006/main",
        "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
    );
    let book = format!(
        r#"<workbook xmlns="{main}" xmlns:r="{related}"><sheets><sheet name="A" r:id="a"/></sheets></workbook>"#
    );
    let list = format!(
        r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="a" Type="{related}/worksheet" Target="a.xml"/></Relationships>"#
    );
    let sheet = format!(r#"<worksheet xmlns="{main}"><sheetData>{rows}</sheetData></worksheet>"#);
    zipped(&[
        ("xl/workbook.xml", book.as_bytes()),
        ("xl/_rels/workbook.xml.rels", list.as_bytes()),
        ("xl/a.xml", sheet.as_bytes()),
    ])
}

#[test]
fn a_letter_gives_its_margins_and_text_boxes_and_nothing_hidden_or_deleted() {
    let old = struck("$59.00");
    let start = format!("Müller Joinery\nInvoice no:  K-2207\nTotal: {old} $42¹⁰\nPaid: $8");
    // LibreOffice, which saved these, leaves the text box out of an RTF file.
    for (name, text_box) in [("letter.docx", "Ref: BOX-9\n"), ("letter.odt", "Ref: BOX-9\n"), ("letter.rtf", "")] {
        let expected = format!("{start}\n{TABLE}\n{text_box}VAT no: GB123");
        let letter = document("unnamed", fixture(name)).unwrap();
        assert_eq!(letter.text.replace("\n\n", "\n"), expected, "{name}");
        assert_eq!((regions(&letter), &letter.gaps[..]), (vec![(RegionKind::Struck, &*old)], &[][..]), "{name}");
        assert_eq!(&letter.text[letter.layout.cells[2].range.clone()], "K-2207", "{name}");
    }
    let older = read("letter.doc", fixture("letter.doc"));
    for words in
        ["Müller Joinery", "VAT no: GB123", "Ref: BOX-9", "$42¹⁰", &struck("$1"), &format!("Paid: {}$8", struck("$7"))]
    {
        assert!(older.contains(words), "{words} in {older}");
    }
}

#[test]
fn a_workbook_gives_its_visible_cells_as_they_are_shown() {
    for (name, was) in [("book.xlsx", struck("15")), ("book.ods", struck("15")), ("book.xls", "15".into())] {
        let book = document(name, fixture(name)).unwrap();
        assert_eq!(
            *book.text,
            format!("Lines\n{TABLE}\n\nSums\nSummary\nTax  19%\nTotal  1,268.40 €\nWas  {was}"),
            "{name}"
        );
        assert_eq!(book.gaps, [], "{name}");
    }
}

#[test]
fn a_formula_with_no_result_is_a_gap() {
    let gaps = document("a.xlsx", fixture("uncalculated.xlsx")).unwrap().gaps;
    assert!(matches!(&gaps[..], [gap] if gap.what == "part of the sheet Sums" && gap.cause.contains("C4")), "{gaps:?}");
}

#[test]
fn a_locked_damaged_or_oversized_file_is_refused_with_its_cause() {
    let word = |body: &str| zipped(&[("word/document.xml", body.as_bytes())]);
    // Both of the entry's headers state a size of 2 GiB.
    let (mut bomb, size) = (word(&" ".repeat(0x1234)), 0x1234u32.to_le_bytes());
    for at in Vec::from_iter((0..bomb.len()).filter(|&at| bomb[at..].starts_with(&size))) {
        bomb[at + 3] = 0x7f;
    }
    let corners = r#"<row r="1"><c r="A1"><v>1</v></c></row><row r="1048576"><c r="XFD1048576"><v>2</v></c></row>"#;
    for (name, bytes, cause) in [
        ("locked.xlsx", fixture("locked.xlsx"), "locked with a password"),
        ("cut.docx", fixture("letter.docx")[..5000].to_vec(), "damaged"),
        ("cut.doc", fixture("letter.doc")[..5000].to_vec(), "damaged"),
        ("bomb.docx", bomb, "too large"),
        ("deep.docx", word(&"<p>".repeat(50_000)), "nested too deep"),
        ("sparse.xlsx", workbook(corners), "too large"),
        ("photos.zip", zipped(&[("a.txt", b"a")]), "ZIP archive"),
    ] {
        let message = refusal(name, bytes);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn an_rtf_text_box_is_read() {
    assert_eq!(read("a.rtf", r"{\rtf1{\shp{\*\shpinst{\sp{\sn a}{\sv 1}}{\shptxt Ref:\tab 9\par}}}}"), "Ref:  9");
}

#[test]
fn slides_are_read_unless_they_are_hidden() {
    assert_eq!(read("slides.pptx", fixture("slides.pptx")), "Offer\n• Total: $42");
}

#[test]
fn white_or_tiny_type_is_left_out_unless_it_is_on_a_colour() {
    for name in ["white.docx", "white.odt", "white.rtf", "white.xlsx", "white.ods"] {
        let text = read(name, fixture(name));
        assert_eq!(Vec::from_iter(text.split_whitespace()).join(" "), "Seen on blue Total $42.10", "{name}");
    }
}

#[test]
fn a_picture_in_an_older_workbook_goes_to_ocr() {
    let gaps = document("a.xls", fixture("picture.xls")).unwrap().gaps;
    assert!(matches!(&gaps[..], [gap] if gap.cause.contains("no OCR here")), "{gaps:?}");
}
