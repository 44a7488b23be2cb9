//! From a folder on the first screen to a table that grows by itself.

use std::fs;

use readback_testkit::Orders;
use serde_json::json;

use crate::harness::Window;

#[tokio::test]
async fn a_folder_becomes_a_collection_that_is_watched_edited_and_removed() {
    let orders = Orders::new(json!({"E-5": {"total": [55, 0.99], "carrier": ["DPD", 0.99]}}));
    let (home, folder) = (&orders.home, orders.home.folder().join("orders"));
    let window = Window::open(&home.path()).await;
    window.wait_for("Use my own folder").await;
    window.drop_files(&[&folder]).await;
    window.fill("Name of field 1", "total").await;
    window.choose("Type of field 1", "money").await;

    // Esc loses nothing that was typed.
    window.press("escape").await;
    window.press("ctrl+n").await;
    window.answer_file_dialog(&folder).await;
    window.click("Use my own folder").await;
    window.fill("Name of the collection", "Orders").await;
    window.check_appearance("collection-form").await;
    window.press("enter").await;
    window.wait_for_rows(&["a.txt", "b.txt", "c.txt", "d.txt"]).await;

    window.click("Review 2 fields").await;
    window.wait_for_highlight("total", "42.10").await;
    window.press("a").await;
    window.wait_for_highlight("total", "18.00").await;
    window.press("a").await;
    window.click("See the results").await;

    home.file("orders/e.txt", "Order E-5\nTotal 55.00\nCarrier: DPD\n");
    home.file("orders/f.txt.part", "Order");
    fs::rename(folder.join("b.txt"), folder.join("b2.txt")).unwrap();
    fs::remove_file(folder.join("c.txt")).unwrap();
    window.wait_for_rows(&["a.txt", "b2.txt", "c.txt", "d.txt", "e.txt"]).await;
    window.wait_for("5 rows · 1 removed").await;

    window.press("e").await;
    window.click("Add a field").await;
    window.type_text("carrier").await;
    window.check_appearance("collection-edit").await;
    window.click("Save").await;
    window.wait_for("DPD").await;
    window.wait_for("Review 2 fields").await;
    window.check_appearance("collection").await;

    window.answer_file_dialog(&folder.join("out.csv")).await;
    window.click("Export").await;
    window.click("Export as CSV").await;
    window.wait_for("Exported 5 rows").await;
    let csv = fs::read_to_string(folder.join("out.csv")).unwrap();
    assert!(
        csv.starts_with("id,total,total.currency,carrier,status\na.txt,42.1,,,open: carrier\nb2.txt,18,,DHL,ok"),
        "{csv}"
    );
    window.click("Read again").await;
    window.wait_for("Orders is up to date").await;

    // A sheet of texts, read once with the collection's fields.
    let tickets = home.file("tickets.csv", "Ticket,Body\nT-1,Order D-4 Total 7.00\nT-2,Order E-5 Total 55.00\n");
    window.drop_files(&[&tickets]).await;
    window.choose("Copy from a collection", "Orders").await;
    window.choose("Rows from a CSV file or workbook", "One for each line, reading “Body”").await;
    window.choose("Name each row by", "Ticket").await;
    window.check_appearance("results-form-sheet").await;
    window.click("Read").await;
    window.wait_for_rows(&["T-1", "T-2"]).await;

    window.navigate(json!({"screen": "results", "collection": "Orders"})).await;
    window.click("More for this collection").await;
    window.click("Remove the collection…").await;
    window.click("Remove").await;
    window.wait_for_rows(&["T-1", "T-2"]).await;
    assert_eq!(window.command("collections", json!({})).await, json!([]));
}
