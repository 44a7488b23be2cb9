//! Small PDFs, written by hand.

pub const IMAGE: &str = "/Resources << /XObject << /Scan 4 0 R >> >>";
pub const FORM: &str = "/Annots [5 0 R]";

/// A PDF whose pages each have extra entries and a content stream.
pub fn pdf(pages: &[(&str, &str)]) -> String {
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
pub fn draw(texts: &[(u32, u32, &str)]) -> String {
    texts.iter().map(|(x, y, text)| format!("BT /F 12 Tf {x} {y} Td ({text}) Tj ET\n")).collect()
}
