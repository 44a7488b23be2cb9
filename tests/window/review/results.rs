//! From dropped files to an exported table.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use readback_testkit::Orders;
use serde_json::json;

use crate::harness::Window;

impl Window {
    pub async fn wait_for_rows(&self, titles: &[&str]) {
        let shown = "JSON.stringify([...document.querySelectorAll('[role=gridcell]:first-child')].map((cell) => cell.textContent))";
        self.wait_until(&format!("{shown} === JSON.stringify({})", json!(titles))).await;
    }
}

#[tokio::test]
async fn a_dropped_folder_becomes_a_table_to_sort_fill_in_and_export() {
    let orders = Orders::new(json!({}));
    orders.home.file("orders/scan.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    let folder = orders.home.folder().join("orders");
    // In place of the system's viewer, a program that notes what it was given.
    orders.home.file("bin/xdg-open", "#!/bin/sh\nprintf %s \"$1\" > \"$0.part\" && mv \"$0.part\" \"$0.opened\"\n");
    let programs = orders.home.folder().join("bin");
    fs::set_permissions(programs.join("xdg-open"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let window = Window::open_with(&orders.home.path(), &[("PATH", &path)]).await;
    window.press("ctrl+2").await;
    window.wait_for("Drop a folder or files here").await;
    window.drop_files(&[&folder]).await;
    window.fill("Name of field 1", "total").await;
    window.choose("Type of field 1", "number").await;
    window.click("Add a field").await;
    window.type_text("carrier").await;
    window.click("Keep reading new files, as the collection").await;
    window.check_appearance("results-form").await;
    window.click("Read").await;
    window.wait_for_rows(&["a.txt", "b.txt", "c.txt", "d.txt", "scan.png"]).await;
    window.wait_for("Review 4 fields").await;
    assert_eq!(window.texts("[role=gridcell][data-tone=warning]").await.len(), 6);
    window.check_appearance("results").await;

    // By total, as numbers, with the empty one last.
    for key in ["t", "right", "s"] {
        window.press(key).await;
    }
    window.wait_for_rows(&["d.txt", "b.txt", "a.txt", "c.txt", "scan.png"]).await;

    window.press("end").await;
    window.press("enter").await;
    window.wait_for("Enter its values by hand").await;
    window.press("o").await;
    let opened = window
        .wait("the viewer", async || {
            fs::read_to_string(programs.join("xdg-open.opened")).map_err(|cause| cause.to_string())
        })
        .await;
    assert!(opened.ends_with("orders/scan.png"), "{opened}");
    window.press("c").await;
    window.type_text("12.5").await;
    window.check_appearance("review-by-hand").await;
    window.press("enter").await;
    window.wait_for_highlight("carrier", "").await;
    window.press("r").await;

    // The table is as it was left.
    window.wait_for_rows(&["d.txt", "scan.png", "b.txt", "a.txt", "c.txt"]).await;
    window.click("Sort by confidence").await;
    window.wait_for_rows(&["a.txt", "c.txt", "b.txt", "d.txt", "scan.png"]).await;
    window.eval("document.activeElement.blur()").await;

    window.press("/").await;
    window.type_text("dhl").await;
    window.wait_for_rows(&["b.txt"]).await;
    window.fill("Filter rows", "[*]").await;
    window.wait_for("No row matches").await;

    let file = orders.home.folder().join("out.csv");
    window.answer_file_dialog(&file).await;
    window.click("Export").await;
    window.click("Export as CSV").await;
    window.wait_for("Exported 5 rows to out.csv. 4 fields are still open").await;
    assert!(fs::read_to_string(file).unwrap().contains("scan.png,12.5,,unreadable: Could not read"));

    // A question, whose answers are reviewed on request.
    window.drop_files(&[&folder.join("a.txt"), &folder.join("b.txt")]).await;
    window.click("Ask a question").await;
    window.fill("Question", "Is it urgent?").await;
    window.press("enter").await;
    window.wait_for_rows(&["a.txt", "b.txt"]).await;
    window.click("Review answers…").await;
    window.choose("Answers to review", "All of them").await;
    window.click("Update the queue").await;
    window.wait_for("Is it urgent?").await;
    window.check_appearance("review-answer").await;
    window.press("1").await;
    window.wait_for_count("5").await;
    let answers = orders.home.run(&["export", &orders.last_run(), "--json"]).ok().lines();
    assert_eq!([&answers[0]["answer"], &answers[1]["answer"]], [true, false]);
}
