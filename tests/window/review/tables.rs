//! A table, from the batch form to its grid beside the page.

use readback_testkit::Home;
use readback_testkit::pdf::{draw, pdf};
use serde_json::{Value, json};

use crate::harness::Window;

/// The second amount is misprinted, and a row was torn off.
fn invoice() -> String {
    let rows = [
        ["Description", "Quantity", "Unit price", "Amount"],
        ["Oak shelf", "2", "90.00", "180.00"],
        ["Brass hooks", "4", "4.50", "l8.OO"],
        ["Fitting", "1", "200.00", "200.00"],
        ["Subtotal", "", "", "428.00"],
    ];
    let mut texts = vec![(50, 740, "Invoice 1042")];
    for (row, y) in rows.iter().zip([660, 635, 610, 585, 560]) {
        texts.extend(
            [50, 260, 360, 480].into_iter().zip(row).map(|(x, text)| (x, y, *text)).filter(|one| !one.2.is_empty()),
        );
    }
    pdf(&[("", &draw(&texts))])
}

impl Window {
    async fn wait_for_cell(&self, text: &str) {
        self.wait_until(&format!(
            "document.querySelector('.table-cell[aria-current]').textContent === {}",
            json!(text)
        ))
        .await;
    }

    async fn wait_for_box_in_table(&self, row_count: usize) {
        self.wait_for(&format!("{row_count} rows")).await;
        self.wait_for_css(".page-sheet mark[data-kind=current]").await;
    }
}

#[tokio::test]
async fn a_table_is_defined_in_the_form_and_mended_by_keyboard_beside_its_page() {
    let home = Home::new();
    let file = home.file("in/invoice.pdf", invoice());
    let window = Window::open(&home.path()).await;
    window.press("ctrl+2").await;
    window.wait_for("Drop a folder or files here").await;
    window.drop_files(&[&file]).await;
    window.fill("Name of field 1", "lines").await;
    window.choose("Type of field 1", "table").await;
    window.fill("Name of column 1 of field 1", "description").await;
    for (number, name) in [(2, "quantity"), (3, "amount")] {
        window.click("Add a column").await;
        window.type_text(name).await;
        window.choose(&format!("Type of column {number} of field 1"), "number").await;
    }
    window.check_appearance("table-form").await;
    window.click_css("button[type=submit]").await;
    window.wait_for("Review 1 field").await;
    window.click_css("[role=gridcell][data-tone=warning]").await;

    // The cursor starts on the doubt, and no bulk accept lets the table by.
    window.wait_for_box_in_table(3).await;
    window.wait_for_cell("8").await;
    let table = window.command("review_queue", json!({"filter": {}, "limit": 9})).await[0].take();
    assert_eq!(table["guess"], json!({"rows": 3}));
    for manner in ["bulk", "document"] {
        assert_eq!(
            window.command("accept_fields", json!({"fields": [table["id"]], "manner": manner})).await,
            json!([])
        );
    }

    // The checks follow the typing, and what was typed outlasts the screen.
    window.press("c").await;
    window.type_text("18").await;
    window.wait_for("Rows add up to 398.00, and the subtotal is 428.00").await;
    window.check_appearance("table-review").await;
    window.go_to("Scorecard").await;
    window.go_to("Review").await;
    window.wait_for("Enter saves it as 18").await;
    window.press("enter").await;
    window.wait_for_css(".table-cell[data-state=corrected]:not([data-unsaved])").await;

    window.press("left").await;
    window.press("h").await;
    window.choose("Heading", "Unit price").await;
    window.click("Read it there").await;
    window.wait_for_cell("4.5").await;
    window.press("u").await;
    window.wait_for_cell("4").await;

    window.press("i").await;
    for (text, key) in [("Delivery", "tab"), ("1", "tab"), ("30", "enter")] {
        window
            .wait_until("document.activeElement.matches('.table-cell-bar input') && !document.activeElement.value")
            .await;
        window.type_text(text).await;
        window.press(key).await;
    }
    window.wait_for("Rows add up to the subtotal, 428.00").await;
    window.wait_for_count("0").await;

    // Two rows with amounts of their own are not merged, and a removed row reopens the table.
    window.press("m").await;
    window.wait_for("The two rows differ").await;
    window.press("shift+r").await;
    window.wait_for_count("1").await;
    window.press("u").await;
    window.wait_for_count("0").await;
    window.press("ctrl+enter").await;
    window.wait_for("Nothing to review").await;
    let run = table["run"].as_str().unwrap();
    let lines = home.run(&["export", run, "--format", "jsonl"]).ok().json()["lines"].take();
    let descriptions: Value = lines.as_array().unwrap().iter().map(|row| row["description"].clone()).collect();
    assert_eq!(descriptions, json!(["Oak shelf", "Brass hooks", "Delivery", "Fitting"]));
}
