//! The first start: the sample, on the real on-device extractor.

use std::io::{Read, Write};
use std::net::TcpListener;

use readback_testkit::Home;
use serde_json::json;

use crate::harness::Window;

impl Window {
    /// A first run also downloads the model, which takes longer than any one wait allows.
    async fn wait_for_the_run(&self) {
        self.wait_until("location.hash.includes('run')").await;
        while self.command("runs", json!({"limit": 1})).await[0]["status"] == "running" {
            tokio::time::sleep(std::time::Duration::from_millis(200)).await;
        }
    }

    async fn wait_for_sample_field(&self, name: &str, value: &str) {
        self.wait_until(&format!(
            "[...document.querySelectorAll('.field-list > *')]
                .some(({{ innerText }}) => innerText.startsWith('{name}') && innerText.includes('{value}'))"
        ))
        .await;
    }
}

#[tokio::test]
async fn one_click_leads_to_a_review_that_outlives_a_crash() {
    let home = Home::new();
    let mut window = Window::open(&home.path()).await;
    window.click("Run the sample").await;
    window.wait_for_the_run().await;
    let run = window.command("runs", json!({"limit": 1})).await[0]["id"].as_str().unwrap().to_owned();

    window.wait_for_css(".current-field").await;
    window.resize(1360, 720).await;
    window.click("Ambiguous · 13-tern-outfitters.pdf").await;
    window.wait_for_css(".page-sheet:has(img) mark[data-kind=current]").await;
    // The light one is docs/images/window.png.
    window.check_appearance("sample-page").await;
    window.click("Hedged · 03-larkspur-lamps.txt").await;
    window.wait_for("Carrier: maybe UPS").await;
    window.wait_for_sample_field("carrier", "UPS").await;
    window.wait_for_sample_field("total", "128").await;
    window.check_appearance("sample-review").await;
    let hedged = window.eval("return document.querySelector('.current-field').dataset.field").await;
    let open = window.command("review_count", json!({"filter": {}})).await.as_u64().unwrap();
    window.press("c").await;
    window.fill("Value of carrier", "UPS Ground").await;
    window.press("enter").await;
    window.wait_for(&format!("{} open", open - 1)).await;

    window.restart().await;
    window.navigate(json!({"screen": "review", "field": hedged})).await;
    window.wait_for_sample_field("carrier", "UPS Ground").await;

    let rows = home.run(&["export", &run, "--readings", "--format", "jsonl"]).ok().lines();
    let photo = rows.iter().find(|row| row["id"] == "14-wren-hardware.jpg").unwrap();
    window.navigate(json!({"screen": "review", "field": photo["fields"]["total"]["id"]})).await;
    window.wait_for_sample_field("total", "47.8").await;
    window.wait_for_css(".page-sheet:has(img) mark[data-kind=current]").await;
    window.wait_for("Read by").await;
    window.check_appearance("sample-photo").await;

    window.click("Sample: order notes").await;
    window.click("Inspect").await;
    window.wait_for("await extract(note, fields").await;
    window.wait_for("29 calls").await;
    window.wait_for("FB-20418").await;
    // The light one is docs/images/run.png.
    window.check_appearance("sample-run").await;
}

#[tokio::test]
async fn a_download_shows_its_progress_and_its_failure() {
    let hub = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", hub.local_addr().unwrap());
    let (refuse, refusals) = std::sync::mpsc::channel::<()>();
    std::thread::spawn(move || {
        for mut connection in hub.incoming().flatten() {
            let _ = connection.read(&mut [0; 8192]);
            let _ = refusals.recv();
            let _ = connection.write_all(b"HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\nconnection: close\r\n\r\n");
        }
    });
    let home = Home::new();
    let cache = home.folder().display().to_string();
    let variables = [("HF_ENDPOINT", address.as_str()), ("HF_HOME", &cache), ("HF_HUB_CACHE", &cache)];
    let window = Window::open_with(&home.path(), &variables).await;
    window.wait_for("The first run downloads").await;
    window.click("Run the sample").await;
    window.wait_for_css("[role=progressbar][aria-label^=Download]").await;
    window.screenshot("sample-downloading").await;

    drop(refuse);
    window.wait_until("document.querySelector('.run-card [role=alert]')?.innerText.includes('403')").await;
    window.screenshot("sample-download-failed").await;
}
