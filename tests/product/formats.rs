//! What a released version stored opens whole. A fixture is never regenerated: a new format gets a new one.

use std::fs;

use readback_testkit::{Home, tests_path};
use serde_json::{Value, json};

/// Whether `now` says all that `then` did. Objects may have gained keys.
fn keeps(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().all(|(key, then)| now.get(key).is_some_and(|now| keeps(now, then)))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| keeps(now, then))
        }
        _ => now == then,
    }
}

/// A home with the fixture's record, whose commands have printed what they did then.
fn opened(fixture: &str) -> (Home, Value) {
    let (home, fixture) = (Home::new(), tests_path("fixtures").join(fixture));
    fs::copy(fixture.join("readback.db"), home.path().join("readback.db")).unwrap();
    let expected: Value = serde_json::from_slice(&fs::read(fixture.join("expected.json")).unwrap()).unwrap();
    for check in expected["checks"].as_array().unwrap() {
        let command = Vec::from_iter(check["command"].as_array().unwrap().iter().filter_map(Value::as_str));
        let output = home.run(&command).ok();
        let printed = if command.contains(&"--json") { output.json() } else { output.stdout.into() };
        assert!(keeps(&printed, &check["prints"]), "{command:?} now prints {printed}");
    }
    (home, expected)
}

/// It holds a chat whose script read two orders and closed an issue, one correction, one open field and a saved script.
#[test]
fn a_format_1_database_opens_whole() {
    let (home, expected) = opened("format-1");
    // No server or reader is set up, so these answers can only come from the record.
    let replay = home.run(&["replay", expected["run"].as_str().unwrap(), "--json"]).ok().json();
    assert_eq!(replay["value"], json!([{"total": 42.1, "due": "2026-11-02", "carrier": "DHL", "tone": "calm"}]));
    let stored = home.script("return load('order').carrier", &["--session", expected["session"].as_str().unwrap()]);
    assert_eq!(stored["value"], "DHL");
    assert_eq!(home.run(&["script", "count"]).ok().stdout, "2\n");
}

/// It holds a collection of a PDF and three slips, a review and what that settled, a table with an edited cell, and a
/// saved script with a schedule.
#[test]
fn a_format_2_database_opens_whole() {
    let (home, expected) = opened("format-2");
    assert_eq!(home.value("return readCollection('slips')"), expected["rows"]);
    assert_eq!(home.run(&["script", "count"]).ok().stdout, "2\n");

    home.file("slip.txt", expected["nextSlip"].as_str().unwrap());
    let reading = home.run(&["extract", "slip.txt", "--field", "batch_code:text", "--json"]).ok().lines().remove(0);
    assert_eq!(reading["values"]["batch_code"], "K-909");
    assert!(reading["fields"]["batch_code"]["learned"].is_object(), "{reading}");
}
