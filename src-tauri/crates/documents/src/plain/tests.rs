use readback_types::RegionKind::{self, Forwarded, Quoted, Struck};

use super::*;

/// Each cell as "grid.row.column words", with `#` after a heading.
fn cells(text: &str) -> Vec<String> {
    let shown = |cell: &readback_types::Cell| {
        let mark = if cell.is_heading { "#" } else { "" };
        format!("{}.{}.{} {}{mark}", cell.grid, cell.row, cell.column, &text[cell.range.clone()])
    };
    layout_of(text).cells.iter().map(shown).collect()
}

fn regions(text: &str) -> Vec<(RegionKind, &str)> {
    layout_of(text).regions.into_iter().map(|region| (region.kind, text[region.range].trim())).collect()
}

#[test]
fn aligned_lines_and_markdown_tables_have_cells() {
    for (text, expected) in [
        ("It came on Monday at last.  Then it broke.\nSorry.", &[][..]),
        (
            "         Last year   This year\r\nPremium  £1,104.00   £1,236.48\r\n",
            &["0.0.1 Last year", "0.0.2 This year", "0.1.0 Premium", "0.1.1 £1,104.00", "0.1.2 £1,236.48"],
        ),
        ("a\tb\tc\n1\t\t3", &["0.0.0 a", "0.0.1 b", "0.0.2 c", "0.1.0 1", "0.1.2 3"]),
        (
            "Hi\n\n| Item | Sum |\n|---|--:|\n| a\\|b | **5** |\n| | 7 |\n\nTotal:  12",
            &["0.0.0 Item#", "0.0.1 Sum#", "0.1.0 a\\|b", "0.1.1 5", "0.2.1 7", "1.0.0 Total:", "1.0.1 12"],
        ),
        (
            "Item   Sum\n----   ---\nLamp,  5\nblue",
            &["0.0.0 Item", "0.0.1 Sum", "0.1.0 Lamp,", "0.1.1 5", "0.2.0 blue"],
        ),
    ] {
        assert_eq!(cells(text), expected);
    }
}

#[test]
fn cells_that_are_only_set_apart_stand_under_their_own_heading() {
    let cells = layout_of("No  A very long heading  Due\n1234567890123456  x  9 May").cells;
    for (index, value) in cells[3..].iter().enumerate() {
        let above = cells[..3].iter().filter(|heading| heading.left < value.right && value.left < heading.right);
        assert_eq!(Vec::from_iter(above), [&cells[index]]);
    }
}

#[test]
fn older_messages_are_marked_in_each_mail_programs_style() {
    for (kind, new, old) in [
        (Quoted, "Now £5.\n\n", "On Fri, 4 Dec 2026, Owen wrote:\n> Price: £7\n>\n> Owen"),
        (Quoted, "Now £5.\n\n", "On Fri, 4 Dec 2026 at 10:00, Owen <o@example.com>\nwrote:\n\n> £7"),
        (Quoted, "Now £5.\n", "Am 04.12.2026 um 10:00 schrieb Owen <o@example.com>:\n£7"),
        (Quoted, "Now £5.\n", "On 4 Dec 2026, Owen wrote:\nPrice: £7"),
        (Quoted, "Thursday.\n\n", "-----Original Message-----\nTime: 10:00"),
        (Quoted, "Ja.\n\n", "Von: Owen\nGesendet: Freitag, 4. Dezember 2026 10:00\nAn: Pat\nBetreff: Preis\n\n7 €"),
        (
            Quoted,
            "Jah.\n",
            "Saatja: O <o@example.com>\nSaadetud: 4.12.2026 10:00\nAdressaat: p@example.com\nTeema: Hind\n7",
        ),
        (Forwarded, "See this.\n\n", "---------- Forwarded message ---------\nFrom: Owen\nSubject: Price\n\n£7"),
        (
            Forwarded,
            "From: Pat\nSubject: FW: Price\n\n",
            "________\nFrom: Owen\nSent: 4 May 2026 10:00\nSubject: Price\n£7",
        ),
    ] {
        assert_eq!(regions(&format!("{new}{old}")), [(kind, old)]);
    }
}

#[test]
fn a_messages_own_headers_and_a_forms_labels_are_no_older_message() {
    for text in [
        "From: Owen <o@example.com>\nTo: p@example.com\nSubject: Price\nDate: 4 May 2026 10:00\n\n£7",
        "MEMO\nFrom: Owen\nTo: Pat\nSubject: Price\nDate: 4 May 2026",
        "Receipt\n----- Order details -----\nEmail: o@example.com\nDate: 4 May 2026 10:00\nOrder: 5\nTotal: £7",
        "Your trip\nFrom: Leeds\nTo: York\nLeaves: 10:00",
        "Discounts\n> 100 units: 5%",
    ] {
        assert_eq!(regions(text), []);
    }
}

#[test]
fn struck_words_are_marked_and_no_regions_overlap() {
    let text = "~~$9~~ $8 ~~ a ~~ 7\u{336}€\u{336}\n> was ~~$10~~ then";
    let expected =
        [(Struck, "~~$9~~"), (Struck, "7\u{336}€\u{336}"), (Quoted, "> was"), (Struck, "~~$10~~"), (Quoted, "then")];
    assert_eq!(regions(text), expected);
}

#[test]
fn any_text_gives_cells_and_regions_in_order() {
    let pieces = [
        "  ",
        " ",
        "\t",
        "\n",
        "\n",
        "\r\n",
        "|",
        "--",
        "é",
        "a.",
        "B",
        "> ",
        "~~",
        "\u{336}",
        "\u{a0}",
        "**",
        "From: a@b.c",
        "Subject: 1:00",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let text = String::from_iter((0..40).map(|_| random.choice(pieces).unwrap()));
        let Layout { cells, regions, .. } = layout_of(&text);
        assert!(
            cells.iter().all(|cell| !text[cell.range.clone()].trim().is_empty() && cell.left < cell.right),
            "{text:?}"
        );
        assert!(
            cells.is_sorted_by(
                |a, b| a.range.end <= b.range.start && (a.grid, a.row, a.column) < (b.grid, b.row, b.column)
            ),
            "{text:?}"
        );
        assert!(regions.is_sorted_by(|a, b| a.range.end <= b.range.start), "{text:?}");
    }
}
