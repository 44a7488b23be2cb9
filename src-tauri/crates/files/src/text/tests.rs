//! Text, JSON, HTML and e-mail. PDFs need the worker process, so `tests/product/files.rs` has them.

use std::path::PathBuf;

use super::*;

async fn read(name: &str, bytes: impl Into<Vec<u8>>) -> Result<String> {
    FileReader::new(PathBuf::new()).text(name, bytes.into()).await
}

#[tokio::test]
async fn plain_text_is_the_same_in_every_unicode_encoding_and_keeps_its_line_ends() {
    let text = "# 🧾 Summe\r\n19,90 €\r\n";
    let marked = format!("\u{feff}{text}");
    let utf16 = |order: fn(u16) -> [u8; 2]| Vec::from_iter(marked.encode_utf16().flat_map(order));
    for bytes in [text.into(), marked.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(read("note.MD", bytes).await.unwrap(), text);
    }
}

#[tokio::test]
async fn a_file_with_no_text_is_named_with_its_cause() {
    for (name, bytes, cause) in [
        ("old.txt", &b"ok\nM\xfcller"[..], "line 2 is not in the UTF-8 encoding"),
        ("bare.txt", b"T\0o\0t\0", "UTF-16 with no byte order mark"),
        ("photo.JPG", b"\xff\xd8", "OCR"),
        ("letter.docx", b"PK", ".docx files are not supported"),
        ("note.eml", b"just words", "no e-mail headers"),
    ] {
        let error = read(name, bytes).await.unwrap_err();
        assert!(error.message.contains(name) && error.message.contains(cause), "{error}");
    }
}

#[tokio::test]
async fn json_escapes_are_spelled_out_and_all_else_stays() {
    let text = read("a.json", r#"{"n": "M\u00fcller \"\/\" \ud83e\uddfe",  "id": 9007199254740993}"#).await;
    assert_eq!(text.unwrap(), r#"{"n": "Müller \"/\" 🧾",  "id": 9007199254740993}"#);
}

#[tokio::test]
async fn html_gives_its_words_with_no_value_cut_or_joined() {
    let long = "word ".repeat(100);
    let page = format!(
        "<html><head><title>t</title><style>p {{ color: red }}</style><script>total = 1</script></head><body>
        <p>{long}Total <b>$42</b>.10 &amp; 19,90&nbsp;&euro;<br>7 items</p><div>1</div><div>2</div>
        <p>Was <s>$50.00</s>, now $42<sup>99</sup></p>
        <table><tr><td><table><tr><th>Qty</th><th>Price</th></tr><tr><td>100</td><td>119,90</td></tr></table></td></tr></table>
        <ul><li>red</li><li>blue</li></ul>"
    );
    let text = read("page.html", page).await.unwrap();
    let lines = Vec::from_iter(text.lines().filter(|line| !line.is_empty()));
    let total = format!("{long}Total $42.10 & 19,90\u{a0}€");
    assert_eq!(lines[..4], [&total, "7 items", "1", "2"], "{text}");
    assert!(text.contains("100  119,90") && !text.contains("4299") && text.ends_with("blue"), "{text}");
}

#[tokio::test]
async fn a_mail_gives_its_headers_body_and_attachments() {
    let mail = "Received: by relay 99\r\nFrom: =?iso-8859-1?q?M=FCller?= <m@example.com>\r\nSubject: Your\r\n order\r\n\
        Date: Sat, 24 Oct 2026 23:30:00 -0800\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n\
        --b\r\nContent-Type: text/html; charset=windows-1252\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n\
        <p>Total 42.=\r\n10 =80</p>\r\n\
        --b\r\nContent-Type: text/csv\r\nContent-Disposition: attachment; filename=items.csv\r\n\
        Content-Transfer-Encoding: base64\r\n\r\nYSwx\r\n\
        --b\r\nContent-Type: message/rfc822\r\n\r\nSubject: Earlier\r\n\r\nDue Nov 2\r\n--b--\r\n";
    let expected = "From: Müller <m@example.com>\nSubject: Your order\nDate: Sat, 24 Oct 2026 23:30:00 -0800\n\n\
        Total 42.10 €\n\nAttachment: items.csv\n\na,1\n\nAttachment: unnamed\n\nSubject: Earlier\n\nDue Nov 2";
    for saved in [mail.to_owned(), mail.replace("\r\n", "\n"), format!("\u{feff}{mail}")] {
        assert_eq!(read("order.eml", saved).await.unwrap(), expected);
    }
}

#[tokio::test]
async fn a_file_past_the_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(100 * MAX_FILE_BYTES).unwrap();
    assert_eq!(FileReader::new(PathBuf::new()).read(file.path()).await.unwrap_err().code, ErrorCode::Limit);
}
