//! A guard that is mistyped still holds, or its server does not start.

use readback_testkit::Home;
use serde_json::{Value, json};

use super::{assert_says, listed, saved};

const CLOSE: &str = "await tools.mcp__linear__close_issue({ issueId: 'RB-1' })";

fn checked(home: &Home) -> Value {
    let checks = home.run(&["doctor", "--json"]).json();
    checks.as_array().unwrap().iter().find(|check| check["name"] == "Server linear").unwrap().clone()
}

#[test]
fn a_mistyped_tool_name_still_holds_and_the_doctor_names_it() {
    let home = Home::new().with_tracker(json!({ "toolApproval": { "*": "allow", "CloseIssues": "deny" } }));
    assert_says(&home.script(CLOSE, &["--yes"])["error"], &["denied"]);
    assert_eq!(home.effects(), [""; 0]);
    assert_says(&checked(&home)["detail"], &["\"CloseIssues\"", "applied to close_issue"]);

    let home = Home::new().with_tracker(json!({ "toolApproval": { "obliterate": "deny" } }));
    assert_says(&home.script(CLOSE, &["--yes"])["error"], &["\"obliterate\" names none"]);
    assert_eq!((home.effects().len(), &checked(&home)["health"]), (0, &json!("failed")));
    home.set("mcp.json", &["mcpServers", "linear", "toolApproval"], json!({ "obliterate*": "deny" }));
    assert_eq!(home.script(CLOSE, &["--yes"])["ok"], true);
}

#[test]
fn a_mistyped_key_keeps_the_server_from_starting() {
    let rules = json!({ "close_issue": "deny" });
    let slips = [
        ("toolApprovals", &rules),
        ("rules", &rules),
        ("enable", &json!(false)),
        ("isActive", &json!(false)),
        ("permissions", &json!({ "deny": ["close_issue"] })),
        ("disabledTools", &json!(["close_issue"])),
    ];
    for (key, value) in slips {
        let home = Home::new().with_tracker(json!({ key: value }));
        assert_says(&home.script(CLOSE, &["--yes"])["error"], &[key]);
        assert_eq!((home.effects().len(), &checked(&home)["health"]), (0, &json!("failed")));
    }
    let home = Home::new().with_tracker(json!({ "autoApprove": ["echo"], "disabled": false, "tool_timeout_sec": 5 }));
    assert_eq!(listed(&home)["state"], "connected");
    home.set("mcp.json", &["toolApproval"], rules);
    assert_says(&home.script(CLOSE, &["--yes"])["error"], &["\"toolApproval\" guards nothing here"]);
}

#[test]
fn disabled_means_disabled_until_the_server_is_enabled() {
    let home = Home::new().with_tracker(json!({ "disabled": true }));
    assert_eq!(listed(&home)["state"], "disabled");
    assert_eq!(home.script(CLOSE, &["--yes"])["ok"], false);
    home.run(&["mcp", "enable", "linear"]).ok();
    assert_eq!(listed(&home)["state"], "connected");
}

#[test]
fn an_import_drops_no_guard() {
    let home = Home::new();
    let theirs = json!({ "mcpServers": {
        "a": { "command": "a", "disabledTools": ["drop"] },
        "b": { "command": "b", "toolApprovals": { "drop": "deny" } },
    } });
    home.file("theirs.json", theirs.to_string());
    home.run(&["mcp", "import", "theirs.json"]).fails(1, &["b: \"toolApprovals\""]);
    assert_eq!(saved(&home), json!({ "a": { "command": "a", "toolExposure": { "drop": "hidden" } } }));
}
