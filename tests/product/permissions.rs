//! Every yes is listed, and ends when another process revokes it or a later rule overtakes it.

use readback_testkit::{Home, Services, Terminal, eventually};
use serde_json::{Value, json};

const CLOSE: &str = "await tools.linear.close_issue({ issueId: 'RB-0' })";
/// Each round ends when the test creates a file with its number.
const ROUNDS: &str = "for (const n of [1, 2, 3]) {
    await tools.linear.close_issue({ issueId: `RB-${n}` });
    while (!(await tools.read({ path: `${n}` }).catch(() => false))) await tools.linear.wait({ ms: 20 });
}";

fn on_terminal(home: &Home, code: &str) -> Terminal {
    home.file("script.js", code);
    Terminal::start(home.command(&["script", "script.js", "--workspace", ".", "--json"]))
}

fn listed(home: &Home) -> Vec<Value> {
    serde_json::from_value(home.run(&["permissions", "list", "--json"]).ok().json()).unwrap()
}

/// Revokes the one that lasts this long.
fn revoke(home: &Home, lasts: Value) {
    let permission = eventually("the permission", || listed(home).into_iter().find(|it| it["lasts"] == lasts));
    home.run(&["permissions", "revoke", permission["id"].as_str().unwrap()]).ok();
}

fn wait_for_effects(home: &Home, count: usize) {
    eventually("the calls", || (home.effects().len() == count).then_some(()));
}

fn set_rules(home: &Home, rules: Value) {
    home.set("mcp.json", &["mcpServers", "linear", "toolApproval"], rules);
}

#[test]
fn revoking_a_yes_or_a_rule_reaches_a_script_that_runs_in_another_process() {
    for lasts in [json!("run"), json!("session"), json!("always"), Value::Null] {
        let home = Home::new().with_tracker(json!({}));
        set_rules(&home, if lasts.is_null() { json!({"close_*": "allow"}) } else { json!({}) });
        let mut terminal = on_terminal(&home, ROUNDS);
        if let Some(answer) = lasts.as_str() {
            terminal.answer(answer);
        }
        home.file("1", "go");
        wait_for_effects(&home, 2);
        revoke(&home, lasts);
        home.file("2", "go");
        assert!(terminal.answer("n").contains("RB-3"));
        terminal.finish();
        assert_eq!((home.effects().len(), listed(&home).len()), (2, 0));
    }
}

#[test]
fn revoking_a_yes_for_once_holds_back_the_calls_that_are_still_in_line() {
    let home = Home::new();
    let code = "const command = 'echo >> started; until [ -e go ]; do sleep 0.05; done';
                await Promise.allSettled(Array.from({ length: 20 }, () => tools.bash({ command })))";
    let started = || std::fs::read(home.folder().join("started")).map_or(0, |lines| lines.len());
    let mut terminal = on_terminal(&home, code);
    terminal.answer("y");
    eventually("a full window of calls", || (started() == 16).then_some(()));
    revoke(&home, json!("once"));
    home.file("go", "");
    terminal.answer("n");
    // Calls that leave the line at different moments are asked about apart.
    (0..3).for_each(|_| terminal.type_line("n"));
    terminal.finish().ok();
    assert_eq!(started(), 16);
}

#[test]
fn always_and_revoke_leave_the_rules_as_they_were_written() {
    let home = Home::new().with_tracker(json!({"toolApproval": {"*": "allow", "close_issue": "ask"}}));
    let file = || std::fs::read(home.path().join("mcp.json")).unwrap();
    let written = file();
    let mut terminal = on_terminal(&home, CLOSE);
    terminal.answer("a");
    terminal.finish().ok();
    home.value(CLOSE);
    revoke(&home, json!("always"));
    assert!(home.error(CLOSE).contains("needs approval"));
    assert!(file() == written && home.effects().len() == 2);
}

#[test]
fn a_later_ask_or_deny_beats_an_earlier_yes() {
    let cases = [("s", json!({}), "ask"), ("a", json!({"*": "ask"}), "ask"), ("r", json!({}), "deny")];
    for (answer, mut rules, later) in cases {
        let home = Home::new().with_tracker(json!({}));
        rules["wait"] = "allow".into();
        set_rules(&home, rules.clone());
        let mut terminal = on_terminal(&home, ROUNDS);
        terminal.answer(answer);
        wait_for_effects(&home, 1);
        rules["list_issues"] = "deny".into();
        set_rules(&home, rules.clone());
        home.file("1", "go");
        wait_for_effects(&home, 2);

        rules["close_issue"] = later.into();
        set_rules(&home, rules);
        home.file("2", "go");
        if later == "ask" {
            terminal.answer("n");
        }
        assert_eq!(terminal.finish().json()["ok"], false);
        assert_eq!(home.effects().len(), 2);
        assert!(listed(&home).iter().all(|permission| permission["lasts"].is_null()));
    }
}

#[test]
fn a_deny_reaches_a_loop_of_read_only_calls() {
    let home = Home::new().with_tracker(json!({}));
    let running =
        home.spawn(&["script", "-", "--yes"], &format!("{CLOSE}; for (;;) await tools.linear.wait({{ ms: 5 }})"));
    wait_for_effects(&home, 1);
    set_rules(&home, json!({"wait": "deny"}));
    readback_testkit::Output::from(running.wait_with_output().unwrap()).fails(1, &["is denied"]);
}

#[test]
fn a_yes_ends_with_its_process_or_its_server() {
    let home = Home::new().with_tracker(json!({}));
    let mut terminal = on_terminal(&home, CLOSE);
    terminal.answer("s");
    terminal.finish().ok();
    assert_eq!(listed(&home).len(), 0);

    let mut terminal = on_terminal(&home, CLOSE);
    terminal.answer("a");
    terminal.finish().ok();
    home.run(&["mcp", "remove", "linear"]).ok();
    assert!(home.with_tracker(json!({})).error(CLOSE).contains("needs approval"));
}

#[test]
fn what_the_first_release_saved_for_always_still_holds() {
    let home = Home::new().with_tracker(json!({"toolApproval": {"close_issue": "allow"}}));
    home.set("settings.json", &["allowedCommands"], json!(["true"]));
    home.set("settings.json", &["allowedTools"], json!(["write"]));
    let code =
        format!("{CLOSE}; await tools.bash({{ command: 'true' }}); await tools.write({{ path: 'a', content: '' }})");
    assert_eq!(home.script(&code, &["--workspace", "."])["ok"], true);
    assert_eq!(listed(&home).len(), 3);
}

#[test]
fn revoking_consent_holds_back_a_hosted_readers_calls_that_are_still_in_line() {
    let services = Services::start(json!({"latencyMs": 400, "maxInFlight": 2}));
    let home = Home::new().with_tracker(json!({})).with_services(&services);
    home.set("settings.json", &["defaultClassifier"], Services::JEV.into());
    let code = "const { text } = await tools.linear.get_order({ id: 'B-1' });
        const late = { type: 'bool', instructions: 'Is it late?' };
        await Promise.all(Array.from({ length: 500 }, (_, n) => classify(text + n, { late })))";
    let mut terminal = on_terminal(&home, code);
    terminal.answer("s");
    revoke(&home, json!("session"));
    assert!(terminal.finish().json()["error"].as_str().unwrap().contains("taken back"));
    assert!(services.seen()["classified"].as_u64().unwrap() < 500);
}
