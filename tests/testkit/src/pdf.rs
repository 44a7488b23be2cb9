//! Small PDFs, written by hand.
//!
//! A page may use the fonts `/F` (Helvetica), `/G` (not embedded) and `/H` (code 2 has no name, and 3 to 5 are Hebrew),
//! the pictures `/Dark` and `/Scan` (stripes), and the states `/Clear` and `/Marker`.
//! Object 6 is a field's drawing of "Al Drawn".

/// Objects that any page may use. They are numbered from 3.
const SHARED: [&str; 4] = [
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding << /BaseEncoding /WinAnsiEncoding \
     /Differences [1 /fi] >> >>",
    "<< /Type /Font /Subtype /TrueType /BaseFont /NotEmbedded /Encoding /WinAnsiEncoding /FirstChar 77 /LastChar 79 \
     /Widths [500 1200 600] /FontDescriptor << /Flags 32 >> >>",
    "<< /Subtype /Image /Width 1 /Height 1 /ColorSpace /DeviceGray /BitsPerComponent 8 /Filter /ASCIIHexDecode \
     /Length 3 >>\nstream\n20>\nendstream",
    "<< /Subtype /Form /BBox [0 0 200 16] /Length 35 >>\nstream\nBT /F 12 Tf 2 4 Td (Al Drawn) Tj ET\nendstream",
];

const RESOURCES: &str = "/Font << /F 3 0 R /G 4 0 R /H << /Subtype /Type1 /BaseFont /Helvetica /FirstChar 2 \
    /LastChar 5 /Widths [500 500 500 500] /Encoding << /Differences [2 /nameless /uni05D0 /uni05D1 /uni05D2] >> >> >> \
    /XObject << /Dark 5 0 R /Scan 7 0 R >> /ExtGState << /Clear << /ca 0 >> /Marker << /BM /Multiply >> >>";

/// A PDF whose pages each have extra entries and a content stream.
pub fn pdf(pages: &[(&str, &str)]) -> String {
    pdf_with("", pages)
}

/// With extra entries in its catalog. Its first page is object 8, and that page's content is object 9.
pub fn pdf_with(catalog: &str, pages: &[(&str, &str)]) -> String {
    let stream =
        |entries: &str, body: &str| format!("<< {entries} /Length {} >>\nstream\n{body}\nendstream", body.len());
    let kids = String::from_iter((0..pages.len()).map(|page| format!("{} 0 R ", 8 + 2 * page)));
    let count = pages.len();
    let mut objects = vec![
        format!("<< /Type /Catalog /Pages 2 0 R {catalog} >>"),
        format!(
            "<< /Type /Pages /Count {count} /Kids [{kids}] /MediaBox [0 0 600 800] /Resources << {RESOURCES} >> >>"
        ),
    ];
    objects.extend(SHARED.map(String::from));
    let scan = "/Subtype /Image /Width 400 /Height 400 /ColorSpace /DeviceGray /BitsPerComponent 1";
    objects.push(stream(scan, &"U".repeat(400 * 400 / 8)));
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
    let trailer = format!("trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{start}\n%%EOF\n");
    format!("{file}xref\n0 {size}\n0000000000 65535 f \n{table}{trailer}")
}

/// Draws each text at its place, in this order.
pub fn draw(texts: &[(u32, u32, &str)]) -> String {
    texts.iter().map(|(x, y, text)| format!("BT /F 12 Tf {x} {y} Td ({text}) Tj ET\n")).collect()
}
