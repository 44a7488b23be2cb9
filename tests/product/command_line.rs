//! The command line as a whole: exit status, clean output, signals and bad input.

use std::fs;
use std::process::Command;

use readback_testkit::{Home, Services, Terminal, eventually};
use serde_json::{Value, json};

#[test]
fn results_go_to_standard_output_and_the_rest_to_standard_error() {
    let output = Home::new().run_with_input(&["script", "-"], "text('first'); return { n: 1 }").ok();
    assert_eq!(output.stdout, "first\n{\"n\":1}\n");
    assert!(output.stderr.starts_with("Run ") && !output.stderr.contains('\x1b'), "{}", output.stderr);
}

#[test]
fn a_trace_has_each_calls_line_and_its_source_prints_exactly() {
    let home = Home::new().with_tracker(json!({}));
    let report = home
        .script("\nawait tools.mcp__linear__get_order({ id: 'B\\r\\n🧾' });\nawait tools.mcp__linear__fail({})", &[]);
    let calls = home.trace(&report);
    let told = |call: usize| json!(["id", "name", "arguments", "status", "line"].map(|key| &calls[call][key]));
    assert_eq!(told(0), json!([1, "mcp__linear__get_order", {"id": "B\r\n🧾"}, "ok", 2]));
    assert_eq!(told(1), json!([2, "mcp__linear__fail", {}, "error", 3]));
    let source = home.run(&["source", calls[0]["source"].as_str().unwrap()]).ok();
    assert_eq!(source.stdout, "Order #B\r\n🧾 confirmed\nOrder total $42.10\nArrives Nov 2\nCarrier: maybe UPS");
}

#[test]
fn a_readers_input_is_linked_to_the_json_line_or_the_cell_that_it_came_from() {
    let services = Services::start(json!({}));
    let home = Home::new().with_services(&services);
    home.set("settings.json", &["defaultExtractor"], Services::CLAIRIC.into());
    home.file("notes.jsonl", "{\"text\": \"Paid\\nin full\\ntoday\"}\n{\"text\": \"Unpaid\"}\n");
    home.file("rows.csv", "id,note\n7,overdue\n");
    let code = r#"const [notes, rows] = [await tools.read({ path: "notes.jsonl" }), await tools.read({ path: "rows.csv" })];
        for (const text of [JSON.parse(notes.split("\n")[0]).text, rows.split(",").at(-1), "Made up"]) {
            await extract(text, { total: "number" });
        }"#;
    let calls = home.trace(&home.script(code, &["--workspace", ".", "--allow-hosted", "."]));
    assert_eq!(Value::from_iter(calls[2..].iter().map(|call| call["from"].clone())), json!([[1], [2], null]));
}

#[test]
fn bad_usage_exits_with_2_and_names_the_cause() {
    let home = Home::new();
    home.file("a.txt", "Total 5");
    home.file("broken.json", "{\"total\": }");
    home.file("huge.js", vec![b' '; 17 << 20]);
    let cases: [(&[&str], &str); 11] = [
        (&["frobnicate"], "unrecognized subcommand"),
        (&["script", "missing.js"], "no file missing.js"),
        (&["script", "huge.js"], "over 16 MiB"),
        (&["script", "a.txt", "--input", "novalue"], "KEY=VALUE"),
        (&["script", "a.txt", "--allow", "["], "--allow takes a glob"),
        (&["source", "nonsense"], "not a source reference"),
        (&["extract", "a.txt"], "--field total:money"),
        (&["extract", "a.txt", "--field", "total:float"], "`number`"),
        (&["extract", "a.txt", "--fields", "broken.json"], "line 1"),
        (&["extract", "a.txt", "--field", "total:number", "--threshold", "80"], "from 0 to 1"),
        (&["classify", "a.txt", "--question", "a.txt"], "a.txt"),
    ];
    for (arguments, cause) in cases {
        assert_eq!(home.run(arguments).fails(2, &[cause]).stdout, "");
    }
}

#[test]
fn a_script_just_under_the_size_limit_runs_and_endless_input_is_refused() {
    let home = Home::new();
    home.file("large.js", format!("return 7 //{}", " ".repeat((16 << 20) - 11)));
    assert_eq!(home.run(&["script", "large.js"]).ok().stdout, "7\n");
    home.run(&["script", "/dev/zero"]).fails(2, &["over 16 MiB"]);
}

#[test]
fn a_batch_past_its_limit_is_refused_before_any_reading() {
    let home = Home::new();
    home.file("notes.jsonl", "{\"text\":\"a\"}\n".repeat(3_000_000));
    home.run(&["extract", "notes.jsonl", "--field", "total:number"]).fails(1, &["at most 200000 inputs"]);
    assert_eq!(home.run(&["runs", "--json"]).ok().json(), json!([]));
}

#[test]
fn failed_work_exits_with_1_and_names_the_next_step() {
    let home = Home::new().with_server("ghost", json!({"command": "no-such-program"}));
    home.run_with_input(&["script", "-"], "const a = 1;\nreturn a +;").fails(1, &["line 2", "SyntaxError"]);
    home.run_with_input(&["script", "-"], "await tools.mcp__ghost__list({})").fails(1, &["no-such-program"]);
    home.run(&["trace", "nonesuch"]).fails(1, &["readback runs"]);
    home.run_with_input(&["script", "-", "--session", "nonesuch"], "1").fails(1, &["readback session list"]);
}

#[test]
fn a_broken_settings_file_is_named_and_never_overwritten() {
    let home = Home::new();
    let (path, broken) = (home.path().join("mcp.json"), "{\"mcpServers\": {\n  \"a\": {\"command\": \"x\"\n");
    fs::write(&path, broken).unwrap();
    home.run(&["mcp", "add", "b", "--", "node"]).fails(1, &["mcp.json", "line"]);
    assert!(home.error("await tools.mcp__a__list({})").contains("mcp.json"));
    assert_eq!(fs::read_to_string(path).unwrap(), broken);
}

#[test]
#[cfg(target_os = "linux")]
fn ctrl_c_records_the_stop_and_ends_the_children() {
    let home = Home::new().with_tracker(json!({"env": {"QUIRKS": "ignore-eof"}}));
    let running = home.spawn(&["script", "-", "--json"], "text('so far'); await tools.linear.wait({ ms: 600000 })");
    let run =
        eventually("the run", || home.run(&["runs", "--json"]).json().get(0).map(|run| json!({"run": run["id"]})));
    eventually("the call", || home.trace(&run).first().filter(|call| call["status"] == "running").map(drop));
    let children = descendants(running.id());
    assert!(children.len() >= 2, "a worker and a server");

    Command::new("kill").args(["-INT", &running.id().to_string()]).status().unwrap();
    let report = readback_testkit::Output::from(running.wait_with_output().unwrap()).fails(1, &[]).json();
    assert_eq!(report["output"][0]["text"], "so far");
    assert_eq!(home.trace(&run)[0]["status"], "cancelled");
    let is_gone = |id: &u32| fs::read_to_string(format!("/proc/{id}/cmdline")).unwrap_or_default().is_empty();
    eventually("the children to end", || children.iter().all(is_gone).then_some(()));
}

#[cfg(target_os = "linux")]
fn descendants(id: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten();
    let lists: String = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    let children = lists.split_whitespace().map(|child| child.parse().unwrap());
    children.flat_map(|child| [child].into_iter().chain(descendants(child))).collect()
}

#[test]
fn a_terminal_shows_progress() {
    let home = Home::new().with_tracker(json!({}));
    home.file("slow.js", "await tools.linear.echo({ n: 1 }); await tools.linear.wait({ ms: 1000 })");
    let mut terminal = Terminal::start(home.command(&["script", "slow.js"]));
    terminal.wait_for("1 of 2 calls");
    assert_eq!(terminal.finish().ok().stdout, "");
}

#[test]
fn a_reader_that_leaves_early_causes_no_error() {
    let home = Home::new();
    let mut running = home.spawn(&["script", "-"], "for (let i = 0; i < 20000; i++) text('line ' + i)");
    drop(running.stdout.take());
    readback_testkit::Output::from(running.wait_with_output().unwrap()).ok();
}

#[test]
fn completions_need_no_home() {
    let home = Home::new();
    for shell in ["bash", "zsh", "fish"] {
        assert!(home.run(&["completions", shell]).ok().stdout.contains("allow-hosted"));
    }
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
}
