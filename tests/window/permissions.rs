//! Answers to questions, as Settings lists them and takes them back.

use readback_testkit::Home;
use serde_json::json;

use crate::harness::Window;

#[tokio::test]
async fn each_yes_is_listed_and_revoking_it_reaches_the_running_script_and_spares_the_rules() {
    let home = Home::new().with_tracker(json!({"toolApproval": {"*": "allow", "close_issue": "ask", "echo": "ask"}}));
    let rules = || std::fs::read_to_string(home.path().join("mcp.json")).unwrap();
    let written = rules();
    let window = Window::open(&home.path()).await;
    window.navigate(json!({"screen": "settings", "section": "permissions"})).await;
    // The question about `echo` holds the loop between two calls.
    let code = "for (let n = 1; ; n++) {
        await tools.linear.close_issue({ issueId: `RB-${n}` });
        await tools.linear.echo({ n });
    }";
    window.command("start_script", json!({"request": {"code": code, "title": "Tidy up"}})).await;

    let answers = [
        ("Always allow", "linear · Always"),
        ("Allow for this session", "Until Readback closes, in “Tidy up”"),
        ("Allow for this run", "For one run, in “Tidy up”"),
    ];
    for (done, (answer, listed)) in answers.into_iter().enumerate() {
        window.wait_for("Run close_issue").await;
        assert_eq!(home.effects().len(), done);
        window.click(answer).await;
        window.wait_for("Run echo").await;
        window.wait_for(listed).await;
        window.screenshot("settings-grants").await;
        window.click("Revoke close_issue").await;
        window.wait_for_no(listed).await;
        window.click("Allow once").await;
    }
    window.wait_for("Run close_issue").await;
    assert_eq!((home.effects().len(), rules()), (3, written));
}
