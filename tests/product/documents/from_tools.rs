//! Files that a script gets from the real filesystem server, and from `read`.

use readback_testkit::{Home, Services, tests_path};
use serde_json::{Value, json};

use super::{correct_carrier, extract, home_with_reader, order_pdf};

const FLAGS: [&str; 6] = ["--workspace", ".", "--allow-hosted", ".", "--allow-hosted", "files"];

fn with_filesystem_server() -> (Home, Services) {
    let (home, services) = home_with_reader();
    let server = json!({"command": tests_path("node_modules/.bin/mcp-server-filesystem"), "args": [home.folder()]});
    (home.with_server("files", server), services)
}

#[track_caller]
fn run(home: &Home, code: &str) -> Value {
    let report = home.script(&format!("const fields = {{ total: 'number', carrier: 'text' }};\n{code}"), &FLAGS);
    assert_eq!(report["ok"], true, "{report}");
    report
}

#[test]
fn a_pdf_is_the_same_document_from_a_folder_a_server_and_read() {
    let (home, services) = with_filesystem_server();
    home.file("March order.pdf", order_pdf(""));
    let from_folder = extract(&home, "March order.pdf");
    let report = run(
        &home,
        "const path = 'March order.pdf';
        const result = await tools.mcp__files__read_media_file({ path });
        const inputs = [result, result.content[0], await tools.read({ path })];
        const readings = await Promise.all(inputs.map((input) => extract(input, fields)));
        return readings.map(({ values, fullResult }) => ({ ...values, fullResult }))",
    );
    let expected = |carrier| json!({"total": 211, "carrier": carrier, "fullResult": from_folder["fullResult"]});
    assert_eq!(report["value"], json!(vec![expected(None); 3]));
    assert_eq!(home.run(&["review", "list", "--json"]).ok().json().as_array().unwrap().len(), 1);
    let trace = home.trace(&report);
    assert!(trace[2..].iter().all(|call| call["from"].as_array().is_some_and(|from| from.len() == 1)), "{trace:?}");

    correct_carrier(&home, &from_folder, "FedEx Ground");
    std::fs::remove_file(home.folder().join("March order.pdf")).unwrap();
    let asked = services.seen()["extracts"].clone();
    let replay = home.run(&["replay", report["run"].as_str().unwrap(), "--json"]).ok().json();
    assert_eq!(replay["value"], json!(vec![expected(Some("FedEx Ground")); 3]));
    assert_eq!(services.seen()["extracts"], asked);
}
