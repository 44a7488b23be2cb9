//! Text, JSON, HTML and e-mail. PDFs need the worker process, so `tests/product/files.rs` has them.

use super::*;

const MAIL: &str = "Received: by relay 99\r\nFrom: =?iso-8859-1?q?M=FCller?= <m@example.com>\r\nSubject: Your\r\n order\r\n\
    Date: Sat, 24 Oct 2026 23:30:00 -0800\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n\
    --b\r\nContent-Type: text/html; charset=windows-1252\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n\
    <p>Total 42.=\r\n10 =80</p>\r\n\
    --b\r\nContent-Type: text/csv\r\nContent-Disposition: attachment; filename=items.csv\r\n\
    Content-Transfer-Encoding: base64\r\n\r\nYSwx\r\n\
    --b\r\nContent-Type: message/rfc822\r\n\r\nSubject: Earlier\r\n\r\nDue Nov 2\r\n--b--\r\n";

async fn read(name: &str, bytes: impl Into<Vec<u8>>) -> Result<String> {
    Ok(format::convert(&File::new(name, bytes.into())?, &Ocr::none())?.text.to_string())
}

#[tokio::test]
async fn plain_text_is_the_same_in_every_unicode_encoding_and_keeps_its_line_ends() {
    let text = "# 🧾 Summe\r\n19,90 €\r\n";
    let marked = format!("\u{feff}{text}");
    let utf16 = |order: fn(u16) -> [u8; 2]| Vec::from_iter(marked.encode_utf16().flat_map(order));
    for bytes in [text.into(), marked.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(read("note.MD", bytes).await.unwrap(), text);
    }
    assert_eq!(read("mac.csv", "a\rb\r").await.unwrap(), "a\nb\n");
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

#[test]
fn html_gives_its_words_with_no_value_cut_or_joined() {
    for (markup, expected) in [
        ("<title>t</title><style>p { x: 1 }</style><script>if (a<b) '<p>'</script><!-- 5 -->Hi", "Hi"),
        (
            "<p>Total\n  <b>$42</b>.10 &amp; 19,90&nbsp;&euro;<br>7 items<div>1</div>2",
            "Total $42.10 & 19,90\u{a0}€\n7 items\n1\n2",
        ),
        ("<s>50</s> $42<sup>99</sup> 2<sup>nd</sup>", "5\u{336}0\u{336} $42⁹⁹ 2nd"),
        ("<span style='text-decoration: LINE-THROUGH'><span>5</span>0</span> 40", "5\u{336}0\u{336} 40"),
        ("<div style='display: none'>$0<div>$1</div>$2</div><template>$3</template><span hidden>$4</span>$5", "$5"),
        ("<ul><li>red<li>blue</ul><pre>a\n  b</pre><img alt=Lamp>", "• red\n• blue\n\na\n  b\n\nLamp"),
        ("<table><tr><th>Qty<th>Price<td><tr><td>100<td>&nbsp;<td>119,90</table>7", "Qty  Price\n100  119,90\n7"),
        (
            "<table><tr><td><p>Total</p></td><td><table><tbody><tr><td><p>$5</td></tr></table></td></tr></table>",
            "Total  $5",
        ),
        ("<table><tr><td>Ship to<br>Jo</td><td>Order<br>A-1</td></tr></table>", "Ship to\nJo\nOrder\nA-1"),
    ] {
        assert_eq!(html::text(markup), expected);
    }
}

#[test]
fn no_jumble_of_tags_loses_or_reorders_a_word() {
    let tags = ["table", "tr", "td", "th", "p", "br", "div", "pre", "b", "img"];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let mut piece = |number| match random.u8(..3) {
            0 => format!("<{}>", random.choice(tags).unwrap()),
            1 => format!("</{}>", random.choice(tags).unwrap()),
            _ => format!(" é{number} "),
        };
        let pieces = Vec::from_iter((0..60).map(&mut piece));
        let words = Vec::from_iter(pieces.iter().filter(|piece| !piece.starts_with('<')).map(|word| word.trim()));
        assert_eq!(Vec::from_iter(html::text(&pieces.concat()).split_whitespace()), words);
    }
}

#[tokio::test]
async fn deep_nesting_is_read_or_refused_and_never_overflows_the_stack() {
    assert_eq!(read("deep.html", "<table><tr><td><div>".repeat(20_000) + "42").await.unwrap(), "42");
    let forwarded = |depth| "Subject: a\nContent-Type: message/rfc822\n\n".repeat(depth) + "Subject: b\n\n42";
    assert!(read("deep.eml", forwarded(100)).await.unwrap().ends_with("42"));
    assert!(read("deep.eml", forwarded(50_000)).await.unwrap_err().message.contains("over 100 deep"));
}

#[tokio::test]
async fn a_mail_gives_its_headers_body_and_attachments() {
    let expected = "From: Müller <m@example.com>\nSubject: Your order\nDate: Sat, 24 Oct 2026 23:30:00 -0800\n\n\
        Total 42.10 €\n\nAttachment: items.csv\n\na,1\n\nAttachment: unnamed\n\nSubject: Earlier\n\nDue Nov 2";
    for saved in [MAIL.to_owned(), MAIL.replace("\r\n", "\n"), MAIL.replace("\r\n", "\r"), format!("\u{feff}{MAIL}")] {
        assert_eq!(read("order.eml", saved).await.unwrap(), expected);
    }
}

#[tokio::test]
async fn a_file_past_the_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(100 * MAX_FILE_BYTES).unwrap();
    assert_eq!(File::open(file.path()).await.unwrap_err().code, ErrorCode::Limit);
}

/// `READBACK_FUZZ_ROUNDS` makes it run longer.
#[tokio::test]
async fn a_damaged_file_is_read_or_refused_by_name() {
    let page =
        "<table hidden><tr><td><s>é&euro;<sup>9</sup></s><pre> a</pre></table><img alt='x'><script>1</script><li>🧾";
    let json = r#"{"n": ["M\u00fcller \"\/\" \ud83e\uddfe", "é"]}"#;
    let rounds = std::env::var("READBACK_FUZZ_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(5);
    for (name, sound) in [("a.eml", MAIL), ("a.html", page), ("a.json", json)].repeat(rounds) {
        let mut bytes = sound.as_bytes().to_vec();
        for _ in 0..random.usize(1..6) {
            let (at, from) = (random.usize(..=bytes.len()), random.usize(..sound.len()));
            let removed = at..bytes.len().min(at + random.usize(..12));
            bytes.splice(removed, sound.bytes().skip(from).take(random.usize(..40)));
        }
        match read(name, bytes.clone()).await {
            Ok(text) if name == "a.json" => {
                let parsed = |bytes: &[u8]| serde_json::from_slice::<serde_json::Value>(bytes).ok();
                assert!(parsed(&bytes).is_none_or(|value| parsed(text.as_bytes()) == Some(value)), "{text}");
            }
            Ok(_) => {}
            Err(error) => assert!(error.message.contains(name), "{error}"),
        }
    }
}
