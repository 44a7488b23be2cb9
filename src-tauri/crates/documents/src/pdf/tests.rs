//! Pages drawn by hand. `tests/product/documents/pdf.rs` has the worker process, OCR and the reader.

use readback_testkit::pdf::pdf_with;
use readback_types::RegionKind;

use super::*;

fn pdf(catalog: &str, pages: &[(&str, &str)]) -> File {
    File::new("a.pdf", pdf_with(catalog, pages).into()).unwrap()
}

fn at(x: i32, y: i32, text: &str) -> String {
    format!("BT /F 10 Tf {x} {y} Td ({text}) Tj ET\n")
}

/// Lines of cells, which `|` parts, from the top down.
fn grid(columns: &[i32], top: i32, pitch: i32, lines: &[&str]) -> String {
    let line = |(line, row): (&&str, i32)| {
        String::from_iter(line.split('|').zip(columns).map(|(cell, x)| at(*x, top - row * pitch, cell)))
    };
    lines.iter().zip(0..).map(line).collect()
}

fn document(entries: &str, content: &str) -> Document {
    read(&pdf("", &[(entries, content)]), &Ocr::none()).unwrap()
}

fn text(content: &str) -> String {
    document("", content).text.to_string()
}

fn has_ink(picture: &RgbImage, bounds: readback_types::Rect) -> bool {
    let mut places = (bounds.left as u32..bounds.right as u32)
        .flat_map(|x| (bounds.top as u32..bounds.bottom as u32).map(move |y| (x, y)));
    places.any(|(x, y)| picture.get_pixel(x, y).0[0] < 160)
}

#[test]
fn glyphs_make_the_words_that_a_person_sees() {
    for (shown, expected) in [
        ("[(W) 80 (ord) -300 (4) 20 (2)] TJ", "Word 42"),
        ("3 Tc (INVOICE NO 42) Tj", "INVOICE NO 42"),
        ("[(1) -500 (2) -500 (3)] TJ", "1  2  3"),
        (r"(of\001ce) Tj", "office"),
        (r"[(M) -100 (\250) 440 (uller)] TJ", "Müller"),
        ("/G 10 Tf (MNOMNO) Tj", "MNOMNO"),
        ("(Bill 11.00) Tj 0.4 0 Td (Bill 11.00) Tj 0 0.4 Td (Bill 11.00) Tj", "Bill 11.00"),
        ("2 Tr (1100) Tj", "1100"),
        ("11.12 0 Td (.50) Tj -11.12 0 Td (42) Tj", "42.50"),
        (r"(A) Tj /Span << /ActualText (-) >> BDC /H 10 Tf (\002) Tj EMC /F 10 Tf (7) Tj", "A-7"),
        ("/Span << /ActualText (900) >> BDC (100) Tj EMC", "100"),
        (r"/H 10 Tf (\005\004) Tj /F 10 Tf ( 12.50 ) Tj /H 10 Tf (\004\003) Tj", "אב 12.50 בג"),
    ] {
        assert_eq!(text(&format!("BT /F 10 Tf 50 700 Td {shown} ET")), expected, "{shown}");
    }
}

#[test]
fn small_digits_are_cents_only_after_a_whole_amount() {
    for (whole, small, expected) in [
        ("$1,249", "50", "$1,249.50"),
        ("EUR 1.249", "50", "EUR 1.249,50"),
        ("$19.", "99", "$19.99"),
        ("$19.99", "12", "$19.99¹²"),
        ("$19", "1", "$19¹"),
        ("in 2019", "12", "in 2019¹²"),
    ] {
        assert_eq!(text(&format!("BT /F 12 Tf 50 700 Td ({whole}) Tj /F 7 Tf 4 Ts ({small}) Tj ET")), expected);
    }
}

#[test]
fn cells_that_touch_stay_apart() {
    let clipped = |x, text| format!("q {x} 690 36 30 re W n {} Q ", at(x, 700, text));
    assert_eq!(text(&(clipped(50, "$155.00") + &clipped(87, "4"))), "$155.00  4");
    assert_eq!(text(&(at(50, 700, "12") + &at(64, 700, "345") + "62.5 690 m 62.5 715 l S")), "12  345");
    assert_eq!(text(&clipped(50, "1,249,000.50 unseen")), "1,249,000.50");
    assert_eq!(text(&(clipped(50, "1000000000000") + &clipped(89, "0 to 9"))), "1000000000000  0 to 9");
    let watermarked = text(&format!("BT /F 60 Tf 48 698 Td (A) Tj ET {}", at(50, 700, "Amy")));
    assert!(watermarked.contains("Amy"), "{watermarked}");
}

#[test]
fn what_cannot_be_seen_is_not_read() {
    let (words, area) = (at(50, 650, "Secret 99"), "40 640 200 30 re");
    let picture = "q 200 0 0 30 40 640 cm /Dark Do Q";
    let rounded = "40 640 m 240 640 l 250 650 250 660 240 670 c 40 670 l f";
    let hidden = [
        format!("1 g {words}"),
        format!("0 0 0 0 k {words}"),
        format!("{area} f {words}"),
        format!("{words} 1 g {area} f"),
        format!("{words} 1 g {rounded}"),
        format!("{words} {picture}"),
        format!("{words} 20 w 40 654 m 240 654 l S"),
        format!("{picture} 3 Tr {words}"),
        format!("0 0 10 10 re W n {words}"),
        format!("/Clear gs {words}"),
        format!("3 Tr {words}"),
        format!("1 0 0 1 700 0 cm {words}"),
        format!("0.05 0 0 0.05 0 0 cm {words}"),
    ];
    for content in hidden {
        assert_eq!(text(&format!("{} {content}", at(50, 700, "Total"))), "Total", "{content}");
    }
    let shown = [
        format!("{area} f 1 g {words}"),
        format!("{rounded} 1 g {words}"),
        format!("{picture} 1 g {words}"),
        format!("{words} /Marker gs 1 1 0 rg {area} f"),
        format!("{words} 0 0 600 800 re {area} f*"),
        format!("{} 1 g {area} f 0 g {words}", at(50, 650, "Secret 11")),
    ];
    for content in shown {
        assert_eq!(text(&content), "Secret 99", "{content}");
    }
}

#[test]
fn a_scan_needs_ocr_unless_it_has_a_text_layer() {
    let (scan, line) = ("q 600 0 0 800 0 0 cm /Scan Do Q", "Received with thanks on 3 May, the sum of 42.10 in cash");
    for content in [format!("{scan} 3 Tr {}", at(50, 700, line)), format!("{} {scan}", at(50, 700, line))] {
        let layered = document("", &content);
        assert_eq!((layered.text.as_str(), layered.gaps.len()), (line, 0));
    }
    let outlines =
        String::from_iter((0..90).map(|x| format!("{0} 400 m {0} 408 {1} 408 {1} 400 c f ", 6 * x, 6 * x + 5)));
    for unread in [scan, &outlines, r"BT /H 10 Tf 50 700 Td (\002\002\002) Tj ET"] {
        let footed = document("", &format!("{unread} {}", at(50, 20, "Scanned by us")));
        assert_eq!((footed.text.as_str(), footed.gaps[0].what.as_str()), ("Scanned by us", "part of page 1"));
    }
    assert_eq!(document("", &format!("{scan} {}", grid(&[50], 600, 12, &[line; 5]))).gaps, []);
}

#[test]
fn a_page_reads_the_same_however_it_is_turned() {
    let lines = grid(&[50, 300], 500, 14, &["Amount due|42.10", "Items|7"]);
    for (entries, turn, turns) in [
        ("/Rotate 90", "0 1 -1 0 600 0", 0),
        ("", "0 1 -1 0 600 0", 1),
        ("", "-1 0 0 -1 600 800", 2),
        ("/Rotate 90 /CropBox [20 20 500 600]", "1 0 0 1 0 0", 3),
        ("", "0.9986 0.0523 -0.0523 0.9986 0 0", 0),
    ] {
        let file = pdf("", &[(entries, &format!("{turn} cm {lines}"))]);
        let Document { text, layout, .. } = read(&file, &Ocr::none()).unwrap();
        let page = &layout.pages[0];
        assert_eq!((text.as_str(), page.turns), ("Amount due  42.10\nItems  7", turns));
        let mut picture = render(&file, 0, if turns % 2 == 0 { page.width } else { page.height } as u32).unwrap();
        (0..turns).for_each(|_| picture = image::imageops::rotate90(&picture));
        assert!(layout.words.iter().all(|word| has_ink(&picture, word.bounds)), "{entries} {turn}");
    }
    let stamped = format!("{lines} 0.7 0.7 -0.7 0.7 100 480 cm {}", at(0, 0, "COPY"));
    assert_eq!(text(&stamped), "Amount due  42.10\nItems  7\n\nCOPY");
}

#[test]
fn blocks_side_by_side_are_read_one_after_the_other() {
    let prose = [
        "The tenant shall pay the rent on|Either party may end this lease by",
        "the first day of each month, and|giving the other sixty days of notice",
        "keep the rooms in good repair.|in writing, at any time after May.",
    ];
    let addresses =
        ["Bill to|Ship to", "Acme Ltd|Jo Marsh", "12 High Street|4 Elm Road", "Leeds LS1 4AP|Austin, TX 78701"];
    let details = ["Acme GmbH|Invoice no: 42", "Ringweg 5|Date: 3 May 2026", "10115 Berlin|Terms: net 30"];
    for lines in [&prose[..], &addresses, &details] {
        let side = |at| Vec::from_iter(lines.iter().map(|line| line.split('|').nth(at).unwrap())).join("\n");
        assert_eq!(text(&grid(&[50, 300], 700, 12, lines)), format!("{}\n\n{}", side(0), side(1)));
    }
}

#[test]
fn a_row_stays_on_one_line() {
    for lines in [
        &["Carrier|UPS", "Customer|Acme Ltd", "Status|Paid"][..],
        &["Name|Acme Ltd", "Street|12 High Street", "Town|Leeds LS1 4AP"],
        &[
            "design of the new shop front and its sign|1,200.00",
            "printing of menus for the opening night|80.00",
            "hire of tables and chairs for a week|95.00",
        ],
        &[
            "Replacement of the kitchen tap|Plumbing|80.00",
            "Repainting of the back bedroom|Painting|240.00",
            "Clearing of the front gutters|Roofing|60.00",
        ],
    ] {
        assert_eq!(text(&grid(&[50, 300, 450], 700, 12, lines)), lines.join("\n").replace('|', "  "));
    }
    assert_eq!(text(&(at(400, 700, "119,90") + &at(50, 700, "Total") + &at(300, 700, "2"))), "Total  2  119,90");
}

#[test]
fn a_table_has_the_cells_that_a_spreadsheet_would() {
    let (columns, long) = ([50, 300, 400], ["Oak desk with two drawers and", "Brass handles"]);
    let rest = grid(&columns, 700, 58, &["Item|Qty|Amount", "Delivery||15.00"]);
    let wrapped = grid(&columns, 677, 12, &long);
    for figures_at in [677, 671] {
        let table = document("", &format!("{rest} {wrapped} {}", grid(&columns, figures_at, 0, &["|2|480.00"])));
        assert_eq!(*table.text, format!("Item  Qty  Amount\n{}  2  480.00\nDelivery  15.00", long.join(" ")));
        let places = Vec::from_iter(table.layout.cells.iter().map(|cell| (cell.row, cell.column)));
        assert_eq!(places, [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (2, 0), (2, 2)]);
    }
}

#[test]
fn a_boxed_value_is_under_its_label_and_a_comb_is_one_word() {
    let boxes = String::from("50 690 120 30 re 170 690 120 30 re S ");
    let Document { text: words, layout, .. } = document(
        "",
        &(boxes + &grid(&[52, 172], 710, 0, &["Wages|Tax"]) + &grid(&[130, 256], 694, 0, &["500.00|60.00"])),
    );
    assert_eq!(*words, "Wages  Tax\n500.00  60.00");
    let extents = Vec::from_iter(layout.cells.iter().map(|cell| (cell.column, cell.left, cell.right)));
    assert_eq!(extents, [(0, 50.5, 169.5), (1, 170.5, 289.5)].repeat(2));

    let comb = (0..6)
        .map(|digit| format!("{} 696 14 16 re S {}", 120 + 14 * digit, at(124 + 14 * digit, 700, &digit.to_string())));
    assert_eq!(text(&(at(50, 700, "Account") + &String::from_iter(comb))), "Account  012345");
}

#[test]
fn the_wide_spaces_of_a_justified_line_part_no_cells() {
    assert_eq!(
        text(&format!("8 Tw {}", at(50, 700, "The tenant shall pay Acme Ltd the rent"))),
        "The tenant shall pay Acme Ltd the rent"
    );
}

#[test]
fn a_line_through_words_strikes_them_out_and_one_beneath_does_not() {
    let words = at(50, 700, "Was 50.00") + &at(110, 700, "now 40.00");
    let mark = "/Annots [<< /Subtype /StrikeOut /Rect [49 698 99 708] /QuadPoints [49 708 99 708 49 698 99 698] >>]";
    for (entries, line) in [("", "49 703 m 99 703 l S"), ("", "49 703 50 0.5 re f"), (mark, "")] {
        let Document { text, layout, .. } = document(entries, &format!("{words} {line} 110 699 m 160 699 l S"));
        let struck = Vec::from_iter(layout.regions.iter().map(|region| (&text[region.range.clone()], region.kind)));
        assert_eq!(struck, [("Was 50.00", RegionKind::Struck)]);
    }
}

#[test]
fn a_forms_values_stand_once_beside_their_labels_and_show_in_its_picture() {
    let labels = at(50, 700, "Name __________________");
    let drawn = "/FT /Tx /V (Jo Typed) /AP << /N 6 0 R >>";
    for (form, field, expected) in [
        ("", r"/FT /Tx /V (Jo \2405)", "Name  Jo €5"),
        ("", "/Parent << /FT /Tx /V <FEFF004A00F6> >>", "Name  Jö"),
        ("", drawn, "Name  Al Drawn"),
        ("/AcroForm << /NeedAppearances true >>", drawn, "Name  Jo Typed"),
        ("", "/FT /Ch /V (uk) /Opt [[(fr) (France)] [(uk) (Britain)]]", "Name  Britain"),
        ("", "/FT /Btn /V /Yes", "Name  ☒"),
    ] {
        let file =
            pdf(form, &[(&format!("/Annots [<< /Subtype /Widget /Rect [100 696 200 712] {field} >>]"), &labels)]);
        let Document { text, layout, .. } = read(&file, &Ocr::none()).unwrap();
        assert_eq!(*text, expected);
        let value = layout.words[1].bounds;
        assert!(
            has_ink(&render(&file, 0, 600).unwrap(), readback_types::Rect { bottom: value.bottom - 4.0, ..value }),
            "{field}"
        );
    }
    for (field, expected) in
        [("/FT /Btn /V /Off", "Paid  ☐"), ("/FT /Tx /V (x) /F 2", "Paid"), ("/FT /Tx /V (x) /Ff 8192", "Paid")]
    {
        let entries = format!("/Annots [<< /Subtype /Widget /Rect [100 696 112 708] {field} >>]");
        assert_eq!(*document(&entries, &at(50, 700, "Paid")).text, expected);
    }
}

#[test]
fn a_damaged_page_is_a_gap_and_a_blank_one_is_not() {
    let sound = pdf("", &[("", &at(50, 700, "One")), ("", ""), ("", &at(50, 700, "Three"))]);
    let sound = String::from_utf8(sound.bytes.to_vec()).unwrap();
    for (part, broken, gap) in
        [("/Contents 13 0 R", "/Contents 99 0 R", "page 3"), ("12 0 obj", "98 0 obj", "1 of its 3 pages")]
    {
        let Document { text, gaps, .. } =
            read(&File::new("a.pdf", sound.replace(part, broken).into()).unwrap(), &Ocr::none()).unwrap();
        assert_eq!((text.trim(), Vec::from_iter(gaps.iter().map(|gap| gap.what.as_str()))), ("One", vec![gap]));
    }
}

#[test]
fn two_tables_under_the_same_headings_are_read_one_after_the_other() {
    let columns = [50, 150, 330, 430];
    let twins =
        text(&grid(&columns, 700, 14, &["Item|Amount|Item|Amount", "Oak|9.00|Paint|3.00", "Lamp|1.90|Tape|6.00"]));
    assert_eq!(
        twins.replace("\n\n", "\n"),
        "Item  Amount\nOak  9.00\nLamp  1.90\nItem  Amount\nPaint  3.00\nTape  6.00"
    );
    let one = text(&grid(&columns, 700, 14, &["Qty|Amount|Qty|Amount", "1|9.00|2|3.00", "4|1.90|5|6.00"]));
    assert!(one.contains("1  9.00  2  3.00"), "{one}");
}

#[test]
fn a_picture_is_never_very_large() {
    let file = pdf("", &[("/MediaBox [0 0 10 14400]", "")]);
    assert_eq!(render(&file, 0, 5000).unwrap().dimensions(), (11, 16_000));
    assert_eq!(render(&file, 1, 100).unwrap_err().code, ErrorCode::NotFound);
}

#[test]
fn no_placing_of_words_loses_or_repeats_one() {
    let mut random = fastrand::Rng::with_seed(7);
    let kinds = ["Total:", "12.50", "a long line that runs on and", "10115 Berlin", "Ringweg 5", "Qty"];
    for _ in 0..300 {
        let words = Vec::from_iter((0..random.usize(..40)).map(|_| {
            let (left, top) = (random.u8(..6) as f32 * 60.0, random.u8(..24) as f32 * 6.0);
            let [width, height] =
                [[50.0, 55.0, 100.0, 0.0], [10.0, 10.0, 30.0, 0.0]].map(|it| random.choice(it).unwrap());
            let bounds = [left, top, left + width, top + height].into();
            page::PlacedWord { text: random.choice(kinds).unwrap().into(), bounds, level: bounds, confidence: None }
        }));
        let mut placed = Vec::from_iter(words.iter().map(|word| word.text.clone()));
        let mut builder = Builder::default();
        page::write(&mut builder, Page::default(), words, &[]);
        let mut written =
            Vec::from_iter(builder.layout.words.iter().map(|word| builder.text[word.range.clone()].to_owned()));
        placed.sort();
        written.sort();
        assert_eq!(written, placed);
        assert!(
            builder
                .layout
                .cells
                .is_sorted_by(|a, b| a.range.end < b.range.start && (a.row, a.column) < (b.row, b.column))
        );
    }
}
