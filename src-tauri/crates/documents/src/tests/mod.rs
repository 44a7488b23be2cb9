//! Every format but PDF and pictures, read on the test's own thread.

mod html;
mod mail;
mod office;
mod tables;

use base64::prelude::{BASE64_STANDARD, Engine};
use readback_types::RegionKind;

use super::*;

fn document(name: &str, bytes: impl Into<Vec<u8>>) -> Result<Document> {
    format::convert(&File::new(name, bytes.into())?, &ocr::Ocr::none())
}

fn read(name: &str, bytes: impl Into<Vec<u8>>) -> String {
    document(name, bytes).unwrap().text.to_string()
}

fn refusal(name: &str, bytes: impl Into<Vec<u8>>) -> String {
    let message = document(name, bytes).unwrap_err().message;
    assert!(message.contains(name), "{message}");
    message
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../../tests/fixtures/office/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn regions(document: &Document) -> Vec<(RegionKind, &str)> {
    document.layout.regions.iter().map(|region| (region.kind, &document.text[region.range.clone()])).collect()
}

fn struck(words: &str) -> String {
    words.chars().flat_map(|character| [character, plain::STRIKE_OUT]).collect()
}

#[test]
fn plain_text_is_the_same_in_every_unicode_encoding_and_keeps_its_line_ends() {
    let text = "# 🧾 Summe\r\n19,90 €\r\n";
    let marked = format!("\u{feff}{text}");
    let utf16 = |order: fn(u16) -> [u8; 2]| Vec::from_iter(marked.encode_utf16().flat_map(order));
    for bytes in [text.into(), marked.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(read("note.MD", bytes), text);
    }
    assert_eq!(read("mac.txt", "a\rb\r"), "a\nb\n");
}

#[test]
fn older_encodings_are_read() {
    for (encoding, text) in [
        (encoding_rs::WINDOWS_1252, "Zoë Müller;1.248,50 €"),
        (encoding_rs::WINDOWS_1252, "Total: £148.20"),
        (encoding_rs::WINDOWS_1250, "Sprzedawca: Łukasz Wiśniewski, Łódź, 120 zł"),
        (encoding_rs::WINDOWS_1251, "Итого к оплате: 500 рублей"),
        (encoding_rs::SHIFT_JIS, "ご注文の合計は5,000円です"),
    ] {
        assert_eq!(read("old.txt", encoding.encode(text).0), text);
    }
}

#[test]
fn a_file_with_no_text_is_named_with_its_cause() {
    for (name, bytes, cause) in [
        ("bare.txt", &b"T\0o\0t\0"[..], "UTF-16 with no byte order mark"),
        ("letter.docx", b"PK", "damaged"),
        ("note.eml", b"just words", "no e-mail headers"),
    ] {
        assert!(refusal(name, bytes).contains(cause), "{name}");
    }
}

#[test]
fn json_escapes_are_spelled_out_and_all_else_stays() {
    let text = read("a.json", r#"{"n": "M\u00fcller \"\/\" \ud83e\uddfe",  "id": 9007199254740993}"#);
    assert_eq!(text, r#"{"n": "Müller \"/\" 🧾",  "id": 9007199254740993}"#);
}

#[test]
fn xml_gives_labelled_values_and_a_table_of_its_records() {
    let xml =
        b"<?xml version='1.0' encoding='ISO-8859-1'?><Invoice xmlns:b='urn:b'><b:IssueDate>2026-03-04</b:IssueDate>\
        <Seller><Name>B\xe6k &amp; Co</Name></Seller><PayableAmount currencyID='EUR'>12.50</PayableAmount>\
        <Line no='1'><Item><Name>Oak</Name></Item><qty>2</qty></Line><Line no='2'><qty>3</qty><Tag>a</Tag><Tag>b</Tag></Line></Invoice>";
    let expected = "Invoice\nIssue Date: 2026-03-04\n\nSeller\nName: Bæk & Co\n\nPayable Amount: 12.50 EUR\n\n\
        Line\nno  Name  qty\n1  Oak  2\n2  3\n\nLine 2\nTag: a\nTag: b";
    assert_eq!(read("invoice", xml), expected);
    for as_written in ["<a>5 < 6".into(), "<a>".repeat(50_000) + &"</a>".repeat(50_000)] {
        assert_eq!(read("odd.xml", &*as_written), as_written);
    }
}

#[test]
fn a_format_is_told_by_the_bytes_before_the_name() {
    let page = "<!DOCTYPE html><html><p>Hi";
    for (name, bytes, format) in [
        ("a.txt", fixture("letter.docx"), Format::Office),
        ("a", page.into(), Format::Html),
        ("a.xls", "<table><tr><td>1</td></table>".into(), Format::Html),
        ("a.xls", "a\tb\n1\t2".into(), Format::Csv),
        ("a.doc", "MIME-Version: 1.0\nContent-Type: text/html\n\nHi".into(), Format::Mail),
        ("a", "Name;Total\nJo;5".into(), Format::Csv),
        ("a", "Dear Jo, hello\nThanks, Al".into(), Format::Plain),
        ("a.txt", "From: Jo\nSubject: Hi\n\nHello".into(), Format::Plain),
        ("a.php", page.into(), Format::Plain),
    ] {
        assert_eq!(Format::of(&File::new(name, bytes).unwrap()), format, "{name}");
    }
}

#[test]
fn a_tools_text_is_plain_unless_its_format_is_sure() {
    for (text, hint, format) in [
        ("a,b\n1,2", Some("in/a.CSV"), Format::Csv),
        ("a,b\n1,2", None, Format::Plain),
        ("Subject: Hi\n\nHello", Some("a.eml"), Format::Mail),
        ("Subject: Hi\n\nHello", None, Format::Plain),
        ("From: a@example.com\nMessage-ID: <1@example.com>\n\nHello", None, Format::Mail),
        ("<html><p>Hi", None, Format::Html),
        ("# Converted", Some("a.html"), Format::Plain),
        ("Total 5", Some("a.pdf"), Format::Plain),
        (r#"{"n": "M\u00fcller"}"#, None, Format::Json),
        (r"[C:\users]", None, Format::Plain),
        (r"{\rtf1 Hi}", Some("a.rtf"), Format::Office),
    ] {
        assert_eq!(Format::of_text(text, hint), format, "{text}");
        assert_eq!(Format::of(&File::of_text(text, format).unwrap()), format, "{text}");
    }
}

#[test]
fn a_binary_file_in_a_text_is_known() {
    let workbook = fixture("book.xlsx");
    let encoded = BASE64_STANDARD.encode(&workbook);
    let in_json = format!(r#"{{"content": "{encoded}"}}"#);
    for text in [
        "%PDF-1.3\n1 0 obj",
        &String::from_utf8_lossy(&workbook),
        &String::from_utf8_lossy(&workbook[200..]),
        &encoded,
        &in_json,
    ] {
        assert!(is_binary_text(text), "{:.40}", text);
    }
    let mail = format!("Subject: Sums\nContent-Transfer-Encoding: base64\n\n{encoded}");
    for text in
        ["", "It starts with %PDF-1.3", "M\u{fffd}ller", "\x1b[1mok\x1b[0m", r"{\rtf1 Hi}", &"ab12".repeat(500), &mail]
    {
        assert!(!is_binary_text(text), "{:.40}", text);
    }
}

#[tokio::test]
async fn a_file_past_the_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(100 * MAX_FILE_BYTES).unwrap();
    assert_eq!(File::open(file.path()).await.unwrap_err().code, ErrorCode::Limit);
}

/// `READBACK_FUZZ_ROUNDS` makes it run longer.
#[test]
fn a_damaged_file_is_read_or_refused_by_name() {
    let page = "<style>@media all{.a>b{display:flex}}</style><table class=a><tr><td rowspan=2><s>é&euro;<sup>9</sup></s>\
        <pre> a  b\nc  d</pre><td>1<br>2</table><blockquote type=cite><img alt='x'><script>1</script><li>🧾";
    let json = r#"{"n": ["M\u00fcller \"\/\" \ud83e\uddfe", "é"]}"#;
    let rtf = r"{\rtf1{\footer\pard a\par}{\v \'e9\u233?}\super 1\tab\trowd\cellx9\intbl b\cell\row}";
    let xml = "<a><b c='é'><d>1</d><e>2</e></b><b><d>3</d></b></a>";
    let csv = "sep=;\né; \"a;\"\"\nb\";3\r\n1;2";
    let files =
        [("a.eml", mail::MAIL), ("a.html", page), ("a.json", json), ("a.rtf", rtf), ("a.xml", xml), ("a.csv", csv)];
    let rounds = std::env::var("READBACK_FUZZ_ROUNDS").map_or(200, |rounds| rounds.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(5);
    for (name, sound) in files.repeat(rounds) {
        let mut bytes = sound.as_bytes().to_vec();
        for _ in 0..random.usize(1..6) {
            let (at, from) = (random.usize(..=bytes.len()), random.usize(..sound.len()));
            let removed = at..bytes.len().min(at + random.usize(..12));
            bytes.splice(removed, sound.bytes().skip(from).take(random.usize(..40)));
        }
        match document(name, bytes.clone()) {
            Ok(Document { text, .. }) if name == "a.json" => {
                let parsed = |bytes: &[u8]| serde_json::from_slice::<serde_json::Value>(bytes).ok();
                assert!(parsed(&bytes).is_none_or(|value| parsed(text.as_bytes()) == Some(value)), "{text}");
            }
            Ok(Document { text, layout, .. }) => {
                assert!(layout.cells.iter().all(|cell| !text[cell.range.clone()].trim().is_empty()), "{text}");
                assert!(layout.cells.is_sorted_by(|a, b| a.range.end <= b.range.start), "{text}");
                assert!(layout.regions.iter().all(|region| !text[region.range.clone()].is_empty()), "{text}");
            }
            Err(error) => assert!(error.message.contains(name), "{error}"),
        }
    }
}
