//! Which tool calls run, ask or are refused.

use readback_testkit::{Home, Terminal, eventually};
use serde_json::{Value, json};

const CLOSE: &str = "return (await tools.mcp__linear__close_issue({ issueId: 'RB-1' })).data";

fn tracker() -> Home {
    Home::new().with_tracker(json!({}))
}

fn on_terminal(home: &Home, code: &str) -> Terminal {
    home.file("script.js", code);
    Terminal::start(home.command(&["script", "script.js", "--json"]))
}

fn statuses(home: &Home, report: &Value) -> Vec<Value> {
    home.trace(report).iter().map(|call| call["status"].clone()).collect()
}

#[test]
fn with_nobody_to_ask_the_answer_is_no_and_the_error_names_the_flag() {
    let home = tracker();
    assert!(home.error(CLOSE).contains("--allow mcp__linear__close_issue"));
    assert_eq!(home.script(CLOSE, &["--allow", "mcp__other__*"])["ok"], false);
    assert!(home.effects().is_empty());
    for flags in [&["--allow", "mcp__linear__close_issue"][..], &["--allow", "close_*"], &["--yes"]] {
        assert_eq!(home.script(CLOSE, flags)["value"], json!({"closed": "RB-1"}), "{flags:?}");
    }
}

#[test]
fn deny_beats_every_hint_and_flag() {
    let home = Home::new().with_tracker(json!({"toolApproval": {"echo": "deny", "close_*": "deny"}}));
    for code in [CLOSE, "await tools.mcp__linear__echo({ n: 1 })"] {
        let report = home.script(code, &["--yes", "--allow", "*"]);
        assert_eq!(statuses(&home, &report), ["denied"]);
    }
    assert!(home.effects().is_empty());
}

/// Pitfall 23.
#[test]
fn calls_inside_a_script_obey_the_rules_while_the_rest_runs_on() {
    let rules = json!({"list_issues": "allow", "echo": "ask", "close_issue": "deny"});
    let home = Home::new().with_tracker(json!({"toolApproval": rules}));
    let mut terminal = on_terminal(
        &home,
        "const { linear } = tools;
         const ends = await Promise.allSettled([linear.list_issues({}), linear.echo({ n: 7 }), linear.close_issue({ issueId: 'RB-1' })]);
         return ends.map((end) => end.status)",
    );
    terminal.wait_for("[n]o: ");
    let run =
        eventually("the run", || home.run(&["runs", "--json"]).json().get(0).map(|run| json!({"run": run["id"]})));
    eventually("the other calls", || (statuses(&home, &run) == ["ok", "waiting", "denied"]).then_some(()));
    terminal.type_line("y");
    assert_eq!(terminal.finish().ok().json()["value"], json!(["fulfilled", "fulfilled", "rejected"]));
    assert!(home.effects().is_empty());
}

#[test]
fn parallel_calls_share_a_prompt_and_once_covers_only_those_listed() {
    let home = tracker();
    let mut terminal = on_terminal(
        &home,
        "const close = (n) => tools.mcp__linear__close_issue({ issueId: `RB-${n}` });
         await Promise.all([1, 2, 3].map(close));
         await close(4);",
    );
    let first = terminal.answer("y");
    assert!(["\"linear\"", "RB-1", "RB-2", "RB-3"].iter().all(|word| first.contains(word)), "{first}");
    assert!(terminal.answer("").contains("RB-4"));
    assert!(terminal.finish().json()["error"].as_str().unwrap().contains("declined"));
    assert_eq!(home.effects().len(), 3);
}

#[test]
fn a_yes_for_the_run_ends_with_it_and_always_is_saved() {
    let home = tracker();
    let twice = "for (const issueId of ['RB-1', 'RB-2']) await tools.mcp__linear__close_issue({ issueId })";
    for answer in ["r", "a"] {
        assert_eq!(home.script(CLOSE, &[])["ok"], false);
        let mut terminal = on_terminal(&home, twice);
        terminal.answer(answer);
        terminal.finish().ok();
    }
    home.value(CLOSE);
    assert_eq!(home.effects().len(), 5);
}

#[test]
fn time_spent_waiting_for_a_person_does_not_count_toward_a_timeout() {
    let home = tracker();
    // The clock must stand still for longer than the script may take.
    let mut terminal = on_terminal(&home, &format!("// @options: {{\"timeout_ms\": 4000}}\n{CLOSE}"));
    terminal.wait_for("[n]o: ");
    std::thread::sleep(std::time::Duration::from_millis(4500));
    terminal.type_line("y");
    terminal.finish().ok();
}

#[test]
fn arguments_cannot_redraw_the_prompt() {
    let home = tracker();
    let mut terminal = on_terminal(&home, r"await tools.mcp__linear__close_issue({ issueId: 'RB\u009b2K\u202e-1' })");
    assert!(terminal.answer("n").contains(r"RB\u009b2K\u202e-1"));
    terminal.finish();
}
