//! Running a script again from the record, and saved scripts.

use readback_testkit::{Home, Services, Terminal, eventually};
use serde_json::{Value, json};

fn tracker() -> Home {
    Home::new().with_tracker(json!({}))
}

fn replay(home: &Home, report: &Value, edited: Option<&str>, flags: &[&str]) -> Value {
    let mut arguments = [&["replay", report["run"].as_str().unwrap(), "--json"], flags].concat();
    arguments.extend(edited.iter().flat_map(|_| ["--script", "-"]));
    home.run_with_input(&arguments, edited.unwrap_or_default()).json()
}

fn close(n: u32) -> String {
    format!("await tools.mcp__linear__close_issue({{ issueId: 'RB-{n}' }});")
}

#[test]
fn a_replay_has_the_same_clock_and_seed_and_needs_no_server() {
    let home = tracker();
    let code =
        format!("{} return [Date.now(), Math.random(), (await tools.linear.echo({{ n: 4 }})).n, new Date()]", close(1));
    let first = home.script(&code, &["--yes"]);
    home.run(&["mcp", "remove", "linear"]).ok();
    let again = replay(&home, &first, None, &[]);
    assert_eq!((&again["ok"], &again["value"]), (&json!(true), &first["value"]), "{again}");
    assert_eq!(again["session"], first["session"]);
    assert_eq!(home.effects(), ["close_issue RB-1"]);
}

#[test]
fn parallel_branches_interleave_as_they_first_did() {
    let home = tracker();
    let code = "const log = [];
        await Promise.all([300, 1, 150, 2, 3].map(async (ms, n) => {
            await tools.linear.wait({ ms });
            log.push(n, Math.random(), Date.now());
            await tools.linear.echo({ n });
            log.push(n);
        }));
        await tools.linear.close_issue({ issueId: log.join() });
        return log";
    let first = home.script(code, &["--yes"]);
    let second = replay(&home, &first, None, &[]);
    assert_eq!((&second["ok"], &second["value"]), (&json!(true), &first["value"]), "{second}");
    assert_eq!(replay(&home, &second, None, &[])["value"], first["value"]);
}

#[test]
fn an_edited_script_matches_calls_in_any_order_and_fetches_only_what_is_new() {
    let home = tracker();
    let first =
        home.script("await tools.linear.list_issues({ team: 'a', limit: 2 }); await tools.linear.echo({ n: 1 })", &[]);
    let edited = "await tools.linear.echo({ n: 1 }); await tools.linear.echo({ n: 1 });
                  return (await tools.mcp__linear__list_issues({ limit: 2, team: 'a' })).issues.length";
    let replayed = |report: &Value| Vec::from_iter(home.trace(report).iter().map(|call| call["replayed"] == true));
    let second = replay(&home, &first, Some(edited), &[]);
    assert_eq!((&second["value"], replayed(&second)), (&json!(2), vec![true, false, true]));
    // All replays share one record.
    assert_eq!(replayed(&replay(&home, &first, Some(edited), &[])), [true, true, true]);
}

#[test]
fn a_failed_run_resumes_without_repeating_its_side_effects() {
    let home = tracker();
    let first = home.script(&format!("{}\nthrow new Error('half way');", close(1)), &["--yes"]);
    let error = first["error"].as_str().unwrap();
    assert!(["line 2", "half way", "already took effect", "RB-1"].iter().all(|word| error.contains(word)), "{error}");
    assert_eq!(replay(&home, &first, Some(&(close(1) + &close(2))), &["--yes"])["ok"], true);
    assert_eq!(home.effects(), ["close_issue RB-1", "close_issue RB-2"]);
}

#[test]
fn a_side_effect_that_worked_at_its_second_try_is_not_repeated_by_the_retry_loop() {
    let home = tracker();
    let code =
        "for (const _ of [1, 2]) try { return (await tools.linear.closeIssue({ issueId: 'RB-1' })).data } catch {}";
    home.file("retry.js", code);
    let mut terminal = Terminal::start(home.command(&["script", "retry.js", "--json"]));
    terminal.answer("n");
    terminal.answer("y");
    let first = terminal.finish().ok().json();
    assert_eq!(replay(&home, &first, None, &["--yes"])["value"], json!({"closed": "RB-1"}));
    assert_eq!(home.effects(), ["close_issue RB-1"]);
}

#[test]
fn a_loosely_named_side_effect_is_known_again_after_a_run_that_found_no_server() {
    let home = tracker();
    home.set("mcp.json", &["mcpServers", "linear", "command"], "no-such-program".into());
    let first = home.script("await tools.linear.closeIssue({ issueId: 'RB-1' })", &["--yes"]);
    assert_eq!(first["ok"], false);
    home.set("mcp.json", &["mcpServers", "linear", "command"], "node".into());
    for _ in 0..2 {
        assert_eq!(replay(&home, &first, None, &["--yes"])["ok"], true);
    }
    assert_eq!(home.effects(), ["close_issue RB-1"]);
}

#[test]
fn a_changed_side_effect_asks_beside_the_earlier_call_whatever_was_approved() {
    let home = Home::new().with_tracker(json!({"toolApproval": {"*": "allow"}}));
    let first = home.script(&close(1), &[]);
    assert!(replay(&home, &first, Some(&close(2)), &[])["error"].as_str().unwrap().contains("--allow"));

    home.file("edited.js", close(3));
    let mut terminal =
        Terminal::start(home.command(&["replay", first["run"].as_str().unwrap(), "--script", "edited.js"]));
    let question = terminal.answer("y");
    assert!(question.contains("RB-3") && question.contains("before (ok): {\"issueId\":\"RB-1\"}"), "{question}");
    terminal.finish().ok();
    assert_eq!(home.effects(), ["close_issue RB-1", "close_issue RB-3"]);
}

#[test]
fn a_killed_run_resumes_from_what_it_saved() {
    let home = tracker();
    let mut running =
        home.spawn(&["script", "-", "--yes"], &format!("{} await tools.linear.wait({{ ms: 600000 }})", close(1)));
    let run =
        eventually("the run", || home.run(&["runs", "--json"]).json().get(0).map(|run| json!({"run": run["id"]})));
    eventually("the second call", || (home.trace(&run).len() == 2).then_some(()));
    assert!(replay_is_refused(&home, &run), "a live run is not replayed");
    running.kill().unwrap();
    running.wait().unwrap();

    assert_eq!(home.run(&["runs", "--json"]).json()[0]["status"], "interrupted");
    assert_eq!(replay(&home, &run, Some(&close(1)), &[])["ok"], true);
    assert_eq!(home.effects().len(), 1);
}

#[test]
fn a_killed_run_whose_calls_hold_the_time_sends_only_the_rest_however_often_and_wherever_it_is_resumed() {
    let home = tracker();
    let code = "for (let n = 1; n <= 20; n++) {
        await tools.linear.close_issue({ issueId: `${n} ${Date.now()} ${new Date()} ${performance.now()}` });
        while (n === 15 && !(await tools.read({ path: 'go' }).catch(() => false))) await tools.linear.wait({ ms: 600000 });
    }";
    home.file("send.js", code);
    let mut running =
        home.command(&["script", "send.js", "--yes", "--workspace", "."]).env("TZ", "JST-9").spawn().unwrap();
    let run =
        eventually("the run", || home.run(&["runs", "--json"]).json().get(0).map(|run| json!({"run": run["id"]})));
    eventually("the wait", || (home.trace(&run).len() == 17).then_some(()));
    running.kill().unwrap();
    running.wait().unwrap();

    home.file("go", "x");
    let resume = || home.spawn(&["replay", run["run"].as_str().unwrap(), "--yes"], "");
    for mut twin in [resume(), resume()] {
        twin.wait().unwrap();
    }
    assert_eq!(home.effects().len(), 20);
    assert_eq!(replay(&home, &run, None, &["--yes"])["ok"], true);
    assert_eq!(home.effects().len(), 20);
    assert!(home.effects().iter().all(|line| line.contains("GMT+0900")));
}

#[test]
fn a_call_that_was_on_its_way_at_a_kill_is_sent_again_only_on_a_yes_of_its_own() {
    let home = tracker();
    home.set("mcp.json", &["mcpServers", "linear", "env", "QUIRKS"], "hang".into());
    let code =
        "for (const id of ['a', 'hang', 'c']) await tools.linear.close_issue({ issueId: `${id} ${Date.now()}` })";
    let mut running = home.spawn(&["script", "-", "--yes"], code);
    eventually("the second effect", || (home.effects().len() == 2).then_some(()));
    running.kill().unwrap();
    running.wait().unwrap();
    home.set("mcp.json", &["mcpServers", "linear", "env", "QUIRKS"], "".into());

    let run = json!({"run": home.run(&["runs", "--json"]).json()[0]["id"]});
    for _ in 0..2 {
        let resumed = replay(&home, &run, None, &["--yes"]);
        let note = resumed["output"][0]["text"].as_str().unwrap_or_default();
        assert!(resumed["ok"] == true && note.contains("not sent again") && note.contains("hang"), "{resumed}");
        assert_eq!(home.effects().len(), 3);
    }
    let mut terminal = Terminal::start(home.command(&["replay", run["run"].as_str().unwrap()]));
    assert!(terminal.answer("n").contains("may have taken effect"));
    terminal.finish().ok();
    for _ in 0..2 {
        assert_eq!(replay(&home, &run, None, &["--yes", "--resend"])["output"], json!([]));
        assert_eq!(home.effects().len(), 4);
    }
}

#[test]
fn a_branch_that_now_works_does_not_make_the_others_timestamped_effects_new() {
    let home = tracker();
    let code = "await Promise.allSettled([1, 2, 3].map(async (n) => {
        await (n === 1 ? tools.read({ path: 'late' }) : tools.linear.wait({ ms: 100 * n }));
        await tools.linear.close_issue({ issueId: JSON.stringify([n, new Date(), Date.now(), `${new Date()}`]) });
    }))";
    let first = home.script(code, &["--yes", "--workspace", "."]);
    assert_eq!(home.effects().len(), 2);
    home.file("late", "x");
    // The added reading moves every later one, however the branches interleave.
    for script in [format!("Date.now(); {code}"), code.into()] {
        assert_eq!(replay(&home, &first, Some(&script), &["--yes"])["ok"], true);
        assert_eq!(home.effects().len(), 3, "{:?}", home.effects());
    }
}

#[test]
fn a_branch_that_is_tried_again_leaves_the_others_their_random_numbers() {
    let home = tracker();
    let code = "await Promise.allSettled(Array.from({ length: 60 }, async (_, n) => {
        await (n === 0 ? tools.read({ path: 'late' }) : tools.linear.echo({ n }));
        await tools.linear.close_issue({ issueId: `${n} ${Math.random()}` });
    }))";
    let first = home.script(code, &["--yes", "--workspace", "."]);
    home.file("late", "x");
    for _ in 0..2 {
        assert_eq!(replay(&home, &first, None, &["--yes"])["ok"], true);
        assert_eq!(home.effects().len(), 60);
    }
}

fn replay_is_refused(home: &Home, report: &Value) -> bool {
    home.run(&["replay", report["run"].as_str().unwrap()]).stderr.contains("still going")
}

#[test]
fn a_replays_writes_replace_its_runs_and_never_a_later_runs() {
    let home = Home::new();
    let start = home.script("store('n', 1)", &[]);
    let session = ["--session", start["session"].as_str().unwrap()];
    let middle =
        home.script("store('n', load('n') + 1); store('a', 'old'); store('b', 'old'); store('gone', 1)", &session);
    home.script("store('b', 'later')", &session);
    replay(&home, &middle, Some("store('n', load('n') + 10); store('a', 'new'); store('b', 'new')"), &[]);
    let stored = home.script("return ['n', 'a', 'b', 'gone'].map((key) => load(key))", &session);
    assert_eq!(stored["value"], json!([11, "new", "later", null]));
}

#[test]
fn a_correction_reaches_the_total_with_no_second_call() {
    let services = Services::start(json!({}));
    let home = Home::new().with_tracker(json!({"allowHostedReaders": true})).with_services(&services);
    home.set("settings.json", &["defaultExtractor"], Services::CLAIRIC.into());
    let code = "const order = await tools.linear.get_order({ id: 'B-1001' });
                return (await extract(order.text.trim() + '\\n', { carrier: 'text' })).values.carrier";
    let first = home.script(code, &[]);
    assert_eq!((&first["ok"], &first["value"]), (&json!(true), &Value::Null), "{first}");
    assert_eq!(home.trace(&first)[1]["from"], json!([1]));

    let open = home.run(&["review", "list", "--json"]).json();
    home.run(&["review", "correct", open[0]["id"].as_str().unwrap(), "DHL"]).ok();
    assert_eq!(replay(&home, &first, None, &[])["value"], "DHL");
    assert_eq!(services.seen()["extracts"].as_array().unwrap().len(), 1);
}

#[test]
fn a_saved_script_takes_inputs_and_keeps_its_store() {
    let home = Home::new();
    let draft =
        home.script("store('sum', (load('sum') ?? 0) + (inputs.n ?? 0)); return [inputs.zip, load('sum')]", &[]);
    home.run(&["scripts", "save", "add up", "--run", draft["run"].as_str().unwrap()]).ok();
    let add = || {
        home.run(&["script", "add up", "--input", "zip=01234", "--input", "n:=5", "--json"]).ok().json()["value"].take()
    };
    assert_eq!([add(), add()], [json!(["01234", 5]), json!(["01234", 10])]);
    assert_eq!(home.run(&["scripts", "list", "--json"]).json()[0]["name"], "add up");
    home.run(&["script", "add up", "--input", "n:=123456789012345678901234"]).fails(2, &["Give it as text"]);
    home.run(&["scripts", "delete", "add up"]).ok();
    home.run(&["script", "add up"]).fails(2, &["no saved script"]);
}
