use super::*;

pub const TABLE: &str = "Item  Qty  Due  Amount\nOak table  2  2026-03-04  $1,248.50\nLamp, blue  2026-11-30  $19.90";
const CSV: &str = "Item,Qty,Due,Amount\nOak table,2,2026-03-04,\"$1,248.50\"\n\"Lamp, blue\",,2026-11-30,$19.90\n";

/// The cells of the grid that starts with "Item": words, row, extent and whether it is a heading.
fn cells(document: &Document) -> Vec<(&str, u32, u32, f32, f32, bool)> {
    let (cells, words) = (&document.layout.cells, |cell: &readback_types::Cell| &document.text[cell.range.clone()]);
    let grid = cells.iter().find(|cell| words(cell) == "Item").unwrap().grid;
    let cells = cells.iter().filter(|cell| cell.grid == grid);
    cells.map(|cell| (words(cell), cell.row, cell.column, cell.left, cell.right, cell.is_heading)).collect()
}

#[test]
fn one_table_reads_the_same_in_every_format() {
    let csv = document("a.csv", CSV).unwrap();
    assert_eq!(*csv.text, TABLE);
    assert_eq!(cells(&csv)[3], ("Amount", 0, 3, 3.0, 4.0, true));
    assert_eq!(cells(&csv)[9], ("2026-11-30", 2, 2, 2.0, 3.0, false));

    let markdown =
        "Item|Qty|Due|Amount\n---|--:|---|--:\nOak table|2|2026-03-04|$1,248.50\nLamp, blue||2026-11-30|$19.90";
    assert_eq!(cells(&document("a.md", markdown).unwrap()), cells(&csv));
    let html = "<table><tr><th>Item<th>Qty<th>Due<th>Amount<tr><td>Oak table<td>2<td>2026-03-04<td>$1,248.50\
        <tr><td>Lamp, blue<td><td>2026-11-30<td>$19.90</table>";
    let files = ["letter.docx", "letter.odt", "letter.rtf", "letter.doc", "book.xlsx", "book.ods", "book.xls"];
    for (name, bytes) in files.map(|name| (name, fixture(name))).into_iter().chain([("a.html", html.into())]) {
        let document = document(name, bytes).unwrap();
        assert!(document.text.contains(TABLE), "{name}: {}", document.text);
        assert_eq!(cells(&document), cells(&csv), "{name}");
    }
}

#[test]
fn a_csv_reads_the_same_however_it_was_saved() {
    let clean = document("a.csv", CSV).unwrap();
    let with = |delimiter: &str| {
        CSV.replace(',', delimiter).replace(&format!("1{delimiter}2"), "1,2").replace(&format!("p{delimiter} "), "p, ")
    };
    for saved in [
        with(";"),
        with(";").replace('"', ""),
        with("\t"),
        with("|"),
        with(", "),
        format!("\u{feff}sep=;\r\n{}", with(";").replace('\n', "\r\n")),
        CSV.replace('\n', "\r"),
        CSV.replace('\n', ",,\n,,,\n\n"),
        CSV.replace("Oak table", "\"Oak\ntable\"").replace(",2,", ",=\"2\","),
    ] {
        assert_eq!(document("a.csv", &*saved).unwrap(), clean, "{saved}");
    }
    let titled = document("a.csv", format!("Orders, March\n\n{}", with(";"))).unwrap();
    assert_eq!(*titled.text, format!("Orders, March\n{TABLE}"));
    assert_eq!(cells(&titled)[4], ("Amount", 1, 3, 3.0, 4.0, true));
    assert_eq!(
        read("a.csv", b"Customer;Total\r\nZo\xeb M\xfcller;1.248,50 \x80\r\n"),
        "Customer  Total\nZoë Müller  1.248,50 €"
    );
    assert_eq!(read("a.csv", "Betrag\n12,50\n"), "Betrag\n12,50");
}

#[test]
fn cells_keep_their_columns_past_merged_ones() {
    let page = "<table><tr><td rowspan=2>Item<td colspan=2>Price<tr><td>Net<td>Gross</table>";
    let expected = [
        ("Item", 0, 0, 0.0, 1.0, false),
        ("Price", 0, 1, 1.0, 3.0, false),
        ("Net", 1, 1, 1.0, 2.0, false),
        ("Gross", 1, 2, 2.0, 3.0, false),
    ];
    assert_eq!(cells(&document("a.html", page).unwrap()), expected);
}

#[test]
fn rows_that_are_each_a_table_make_one_grid() {
    let page = document("a.html", "<table><tr><td>Item<td>Sum</table><table><tr><td>Lamp<td>5</table>").unwrap();
    assert_eq!(cells(&page)[3], ("5", 1, 1, 1.0, 2.0, false));
}
