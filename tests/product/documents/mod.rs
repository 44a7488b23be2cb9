//! Files as people save them, through the real worker process.

mod formats;
mod from_tools;
mod pdf;
mod record;
mod scans;
#[cfg(target_os = "linux")]
mod workers;

use readback_testkit::{Home, Services, tests_path};
use serde_json::{Value, json};

/// The sample's PDF. With `edition` it has other bytes, and the same text.
fn order_pdf(edition: &str) -> Vec<u8> {
    let sample = tests_path("../src-tauri/crates/workbench/src/sample/orders/13-tern-outfitters.pdf");
    [std::fs::read(sample).unwrap(), format!("%{edition}\n").into()].concat()
}

/// A home whose default extractor is a stand-in. It is sure of that PDF's total, and unsure of its carrier.
fn home_with_reader() -> (Home, Services) {
    let notes = json!({"TO-55821": {"total": [211, 0.99], "carrier": ["FedEx", 0.5]}});
    let services = Services::start(json!({ "notes": notes }));
    let home = Home::new().with_services(&services);
    home.set("settings.json", &["defaultExtractor"], Services::CLAIRIC.into());
    (home, services)
}

/// The one line that `extract` gives for a file.
#[track_caller]
fn extract(home: &Home, file: &str) -> Value {
    home.run(&["extract", file, "--field", "total:number", "--field", "carrier:text", "--allow-hosted", ".", "--json"])
        .ok()
        .json()
}

#[track_caller]
fn correct_carrier(home: &Home, line: &Value, carrier: &str) {
    home.run(&["review", "correct", line["fields"]["carrier"]["id"].as_str().unwrap(), carrier]).ok();
}
