use std::io::{Cursor, Write};

use super::tables::TABLE;
use super::*;

pub const MAIL: &str = "Received: by relay 99\r\nFrom: =?iso-8859-1?q?M=FCller?= <m@example.com>\r\nSubject: Your\r\n order\r\n\
    Date: Sat, 24 Oct 2026 23:30:00 -0800\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n\
    --b\r\nContent-Type: text/html; charset=windows-1252\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n\
    <p>Total 42.=\r\n10 =80</p>\r\n\
    --b\r\nContent-Type: text/csv\r\nContent-Disposition: attachment; filename=items.csv\r\n\
    Content-Transfer-Encoding: base64\r\n\r\nYSwx\r\n\
    --b\r\nContent-Type: message/rfc822\r\n\r\nSubject: Earlier\r\n\r\nDue Nov 2\r\n--b--\r\n";

fn multipart(kind: &str, parts: &[String]) -> String {
    let parts = String::from_iter(parts.iter().map(|part| format!("--{kind}\n{part}\n")));
    format!("Content-Type: multipart/{kind}; boundary={kind}\n\n{parts}--{kind}--\n")
}

fn attached(headers: &str, bytes: &[u8]) -> String {
    format!("Content-Type: {headers}\nContent-Transfer-Encoding: base64\n\n{}", BASE64_STANDARD.encode(bytes))
}

fn png(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::GrayImage::new(width, height).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

#[test]
fn a_mail_gives_its_headers_body_and_attachments() {
    let expected = "From: Müller <m@example.com>\nSubject: Your order\nDate: Sat, 24 Oct 2026 23:30:00 -0800\n\n\
        Total 42.10 €\n\nAttachment: items.csv\n\na  1\n\nAttachment: unnamed.eml\n\nSubject: Earlier\n\nDue Nov 2";
    for saved in [MAIL.to_owned(), MAIL.replace("\r\n", "\n"), MAIL.replace("\r\n", "\r"), format!("\u{feff}{MAIL}")] {
        let mail = document("order.eml", saved).unwrap();
        assert_eq!(*mail.text, expected);
        assert_eq!(regions(&mail), [(RegionKind::Forwarded, "Subject: Earlier\n\nDue Nov 2")]);
    }
}

#[test]
fn a_body_is_read_whatever_is_said_of_its_charset() {
    for mail in [
        &b"Subject: Zo\xeb\n\nZo\xeb M\xfcller 5 \x80"[..],
        "Subject: Zoë\nContent-Type: text/plain; charset=us-ascii\n\nZoë Müller 5 €".as_bytes(),
        "Subject: Zoë\nContent-Type: text/plain; charset=iso-8859-1\n\nZoë Müller 5 €".as_bytes(),
        b"Subject: Zo\xeb\nContent-Type: text/plain; charset=utf-8\n\nZo\xeb M\xfcller 5 \x80",
        b"Subject: =?utf-8?q?Zo=C3=AB?=\nContent-Type: TEXT/HTML\n\n<meta charset='iso-8859-15'>Zo\xeb M\xfcller 5 \xa4",
    ] {
        assert_eq!(read("a.eml", mail), "Subject: Zoë\n\nZoë Müller 5 €", "{}", mail.escape_ascii());
    }
}

#[test]
fn flowed_lines_are_joined() {
    let mail =
        |more: &str, body: &str| read("a.eml", format!("Content-Type: text/plain; format=flowed{more}\n\n{body}"));
    assert_eq!(mail("", "Total: 12 \n480,00\n> a \n> b\n-- \n From Jo"), "Total: 12 480,00\n> a b\n-- \nFrom Jo");
    assert_eq!(mail("; delsp=yes", "AB- \n123"), "AB-123");
}

#[test]
fn of_two_forms_of_a_body_the_one_that_holds_the_message_is_read() {
    let (plain, html) =
        (|text| format!("Content-Type: text/plain\n\n{text}"), |text| format!("Content-Type: text/html\n\n{text}"));
    let stub = "This message needs a mail program that shows HTML.";
    for forms in [
        [plain(stub), html("<p>Total: $5")],
        [html("<p>Total: $5"), plain(stub)],
        [plain("Total: $5"), html("<img src=x>")],
    ] {
        assert_eq!(read("a.eml", multipart("alternative", &forms)), "Total: $5");
    }
}

#[test]
fn an_older_message_in_html_is_marked_and_an_attachment_after_it_is_not() {
    let outlook = "<hr><b>Von:</b> Jo<br><b>Gesendet:</b> 4. Mai 2026 10:00<br><b>Betreff:</b> Preis<p>7 €";
    for (old, words) in [
        ("On 4 May 2026, Jo wrote:<blockquote type=cite>7 €</blockquote>Or 6 €", "On 4 May 2026, Jo wrote:\n\n7 €"),
        (outlook, "Von: Jo\nGesendet: 4. Mai 2026 10:00\nBetreff: Preis\n\n7 €"),
    ] {
        let parts = [format!("Content-Type: text/html\n\n<p>5 €</p>{old}"), attached("text/plain; name=a.txt", b"9")];
        assert_eq!(regions(&document("a.eml", multipart("mixed", &parts)).unwrap()), [(RegionKind::Quoted, words)]);
    }
}

#[test]
fn a_cited_block_under_a_forwarding_banner_is_forwarded() {
    let mail = document("a.eml", "Content-Type: text/html\n\nFYI<p>Begin forwarded message:<blockquote type=cite>7 €");
    assert_eq!(regions(&mail.unwrap()), [(RegionKind::Forwarded, "Begin forwarded message:\n\n7 €")]);
}

#[test]
fn each_attachment_is_read_or_is_a_gap_and_a_logo_is_neither() {
    let unknown = |name: &str, bytes: &[u8]| attached(&format!("application/octet-stream; name={name}"), bytes);
    let inner = multipart(
        "related",
        &["\nSee".into(), unknown("sums.dat", &fixture("book.xlsx")), unknown("cut.docx", b"PK\x03\x04")],
    );
    let parts = [
        "\nAttached.".into(),
        attached("image/png; name=logo.png\nContent-ID: <a>", &png(200, 60)),
        attached("image/png; name=scan.png\nContent-ID: <b>", &png(400, 400)),
        format!("Content-Type: message/rfc822\n\nSubject: Sums\n{inner}"),
        attached("application/pkcs7-signature; name=smime.p7s", b"\0"),
    ];
    let file = File::new("a.eml", multipart("mixed", &parts).into()).unwrap();
    let mail = document("a.eml", &file.bytes[..]).unwrap();
    assert!(mail.text.contains(TABLE) && !mail.text.contains("logo"), "{}", mail.text);
    assert_eq!(&mail.text[mail.layout.cells[3].range.clone()], "Amount");
    let gaps = Vec::from_iter(mail.gaps.iter().map(|gap| &*gap.what));
    assert_eq!(gaps, ["the embedded file scan.png", "the attachment cut.docx of the attachment unnamed.eml"]);
    assert!(mail.gaps[1].cause.starts_with("it is damaged"), "{:?}", mail.gaps);
    assert_eq!(*format::attachment(&file, &[2, 0]).unwrap().bytes, fixture("book.xlsx"));
}

#[test]
fn messages_nested_too_deep_end_in_a_gap() {
    let forwarded = |depth| "Subject: a\nContent-Type: message/rfc822\n\n".repeat(depth) + "Subject: b\n\n42";
    assert!(read("deep.eml", forwarded(20)).ends_with("42"));
    assert!(document("deep.eml", forwarded(5_000)).unwrap().gaps[0].cause.contains("files deep"));
}

#[test]
fn an_outlook_message_reads_as_a_mail_does() {
    let wide = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let rtf = r"{\rtf1\ansicpg1252\fromhtml1{\fonttbl{\f0 Arial;}}{\*\htmltag1 <p>}\htmlrtf {\htmlrtf0 Total: 5 \'80{\*\htmltag2 <i hidden>}9\htmlrtf }\htmlrtf0}";
    let sent_at = [&[0; 32][..], &[0x40, 0, 0x39, 0, 0, 0, 0, 0], &134_170_920_000_000_000u64.to_le_bytes()].concat();
    let (sheet, inner) = ("__attach_version1.0_#00000000", "__attach_version1.0_#00000001/__substg1.0_3701000D");
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    for (storage, stream, bytes) in [
        ("", "__properties_version1.0", sent_at),
        ("", "__substg1.0_0C1A001F", wide("Zoë")),
        ("", "__substg1.0_0037001F", wide("Order")),
        ("", "__substg1.0_1000001F", wide("Total: 5 € 9")),
        ("", "__substg1.0_10090102", compressed_rtf::compress_rtf(rtf).unwrap()),
        ("__recip_version1.0_#00000000", "__substg1.0_39FE001F", wide("pat@example.com")),
        (sheet, "__substg1.0_3707001F", wide("a.csv")),
        (sheet, "__substg1.0_37010102", b"a;1".into()),
        (inner, "__properties_version1.0", vec![0; 24]),
        (inner, "__substg1.0_1000001E", b"Zo\xeb M\xfcller\0".into()),
    ] {
        file.create_storage_all(format!("/{storage}")).unwrap();
        file.create_stream(format!("/{storage}/{stream}")).unwrap().write_all(&bytes).unwrap();
    }
    let expected = "From: Zoë\nTo: pat@example.com\nSubject: Order\nDate: Wed, 4 Mar 2026 10:00:00 +0000\n\nTotal: 5 €\n\n\
        Attachment: a.csv\n\na  1\n\nAttachment: unnamed\n\nZoë Müller";
    assert_eq!(read("a.msg", file.into_inner().into_inner()), expected);
}
