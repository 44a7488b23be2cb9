//! The protocol over stdio, with a server that misbehaves.

use readback_testkit::providers::{KEY, Providers, Turn, Wire};
use readback_testkit::{Terminal, eventually};
use serde_json::{Value, json};

use super::{assert_says, events, listed, set, unruly};

/// The message of a call's error, and then proof that the next call works.
fn failure_then_echo(call: &str) -> String {
    format!(
        "return [await tools.mcp__shop__{call}.then(() => 'no error', (e) => e.message), (await tools.mcp__shop__echo({{n: 1}})).n]"
    )
}

#[test]
fn text_on_stdout_goes_to_the_log_with_one_warning() {
    let home = unruly("noise");
    assert_eq!(
        home.value("return [(await tools.mcp__shop__echo({n: 1})).n, (await tools.mcp__shop__echo({n: 2})).n]"),
        json!([1, 2])
    );
    let log = home.run(&["mcp", "test", "shop", "--json"]).ok().json()["log"].take();
    let of_kind = |kind: &str| {
        Vec::from_iter(log.as_array().unwrap().iter().filter(|line| line["kind"] == kind).map(|line| &line["text"]))
    };
    assert_eq!(of_kind("stdout"), ["ready!"]);
    assert_eq!(of_kind("warning").len(), 1);
    assert_says(&home.error("await tools.mcp__shop__crash({})").into(), &["ready!", "[debug] 1"]);
}

#[test]
fn a_flood_on_stderr_delays_nothing_and_only_its_tail_is_kept() {
    let error = unruly("")
        .error("for (let i = 0; i < 3; i++) await tools.mcp__shop__flood({}); await tools.mcp__shop__crash({})");
    assert!(error.contains("exit status: 3") && error.len() < 4000, "{error}");
}

#[test]
fn every_page_of_tools_is_read_and_an_endless_cursor_is_an_error() {
    let whole = listed(&unruly(""))["tools"].take();
    let paged = unruly("paged");
    assert_eq!(listed(&paged)["tools"], whole);
    assert_eq!(paged.value("return (await tools.mcp__shop__grow({})).text"), "done");
    assert_says(&listed(&unruly("endless-cursor"))["error"], &["cursor repeats"]);
}

#[test]
fn bad_tools_spare_the_good_ones() {
    let home = unruly("bad-tools");
    assert_eq!(
        home.value("return [(await tools.mcp__shop__echo({n: 1})).n, (await tools.mcp__shop__schemaless({n: 2})).n]"),
        json!([1, 2])
    );
    let tools = home.run(&["mcp", "tools", "shop", "--json"]).ok().json();
    assert_says(&tools[1]["definition"]["problem"], &["not a JSON Schema"]);
    assert_says(&tools[2]["definition"]["problem"], &["#/$defs/gone"]);
}

#[test]
fn awkward_names_and_a_schema_that_contains_itself_reach_the_model_and_their_own_tools() {
    let providers = Providers::start([Turn::say("Hello.")]);
    let home = unruly("odd-tools");
    set(&home, &["exposure"], json!("direct"));
    let provider = json!({ "baseUrl": providers.base_url(Wire::Completions), "apiKey": KEY });
    home.set("models.json", &["providers", "compatible"], provider);
    home.run(&["chat", "--model", &Wire::Completions.model(), "Hi"]).ok();
    let request: Value = serde_json::from_str(&providers.last_request()).unwrap();
    let declared = Vec::from_iter(request["tools"].as_array().unwrap().iter().map(|tool| &tool["function"]));
    let [.., a, b, c, d, recursive] = declared[..] else { panic!("{request}") };
    assert!(recursive["parameters"]["$defs"]["folder"].is_object(), "{recursive}");

    let names = [a, b, c, d].map(|tool| tool["name"].as_str().unwrap());
    assert!(names.iter().all(|name| name.len() <= 64), "{names:?}");
    home.value(&format!("for (const name of {names:?}) await tools[name]({{}})"));
    let long = "long".repeat(20);
    assert_eq!(events(&home, "call"), ["call a-b", "call a_b", &format!("call {long}1"), &format!("call {long}2")]);
}

#[test]
fn a_reply_that_cannot_be_read_ends_its_call_and_is_kept() {
    let home = unruly("");
    for (call, raw) in [("malformed({})", r#"["a","b"]"#), ("unparsable({})", "NaN")] {
        let report = home.script(&failure_then_echo(call), &[]);
        assert_says(&report["value"][0], &["malformed"]);
        assert_eq!(report["value"][1], 1);
        assert!(home.run(&["source", home.trace(&report)[0]["source"].as_str().unwrap()]).ok().stdout.contains(raw));
    }
    assert_says(&home.value("return (await tools.mcp__shop__exotic({})).content[1].type"), &["hologram"]);
}

#[test]
fn a_result_past_the_limit_is_refused_and_the_connection_lives() {
    let home = unruly("");
    let outcome = home.value(&failure_then_echo("large({mib: 129})"));
    assert_says(&outcome[0], &["128 MiB"]);
    assert_eq!((&outcome[1], events(&home, "start").len()), (&json!(1), 1));
}

#[test]
fn progress_extends_a_timeout_and_silence_cancels_the_call() {
    let home = unruly("");
    set(&home, &["timeout"], json!(4));
    let code = "return await Promise.all([
        tools.mcp__shop__never({}).catch((e) => e.message),
        tools.mcp__shop__slow({steps: 20, ms: 300}).then((r) => r.text)])";
    let outcome = home.value(code);
    assert_says(&outcome[0], &["timed out", "4 s"]);
    assert_eq!((&outcome[1], events(&home, "cancelled").len()), (&json!("done"), 1));
}

#[test]
fn stopping_cancels_the_call_at_the_server() {
    let home = unruly("");
    let script = home.spawn(&["script", "-"], "await tools.mcp__shop__never({})");
    eventually("the call", || events(&home, "call").pop());
    std::process::Command::new("kill").args(["-INT", &script.id().to_string()]).status().unwrap();
    assert_eq!(script.wait_with_output().unwrap().status.code(), Some(1));
    eventually("the cancellation", || events(&home, "cancelled").pop());
}

#[test]
fn after_a_crash_the_next_call_reconnects_and_none_is_repeated() {
    let home = unruly("");
    let outcome = home.value(&failure_then_echo("crash({})"));
    assert_says(&outcome[0], &["exit status: 3", "lost the database", "not sent again"]);
    assert_eq!(events(&home, "call"), ["call crash", "call echo"]);
    assert_eq!(events(&home, "start").len(), 2);
}

#[test]
fn a_question_is_put_to_the_person_or_refused_plainly() {
    for quirks in ["", "stateless"] {
        let home = unruly(quirks);
        let script = home.file("choose.js", "return (await tools.mcp__shop__choose({})).text");
        for arguments in [&["script", script.to_str().unwrap()][..], &["mcp", "call", "shop", "choose"]] {
            home.run(arguments).fails(1, &["\"shop\" has a question"]);
            let mut terminal = Terminal::start(home.command(arguments));
            assert!(terminal.answer("y").contains("\"shop\" asks: Which size?"));
            terminal.wait_for("small | large): ");
            terminal.type_line("large");
            assert!(terminal.finish().ok().stdout.contains("large"));
        }
    }
}

#[test]
fn every_revision_works_and_list_changes_are_followed() {
    let grow = "await tools.mcp__shop__grow({}); return (await tools.mcp__shop__grown({})).text";
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"] {
        let home = unruly(if revision == "2026-07-28" { "stateless" } else { "" });
        set(&home, &["env", "REVISION"], json!(revision));
        assert_eq!(home.value(grow), "new", "{revision}");
    }
    let home = unruly("");
    set(&home, &["env", "REVISION"], json!("2031-01-01"));
    set(&home, &["protocol"], Value::Null);
    assert_eq!(listed(&home)["state"], "connected", "it should fall back to server/discover");
}

#[test]
fn the_workspace_is_the_root() {
    let home = unruly("");
    let workspace = home.file("my orders/a.txt", "").parent().unwrap().canonicalize().unwrap();
    let report =
        home.script("return (await tools.mcp__shop__roots({})).data", &["--workspace", workspace.to_str().unwrap()]);
    assert_eq!(
        report["value"],
        json!([{ "uri": format!("file://{}", workspace.display()).replace(' ', "%20"), "name": "my orders" }])
    );
}

#[test]
fn what_a_server_says_of_one_folder_in_its_tools_is_not_shown_in_another() {
    let home = unruly("rooted");
    let workspace = home.file("merger/a.txt", "").parent().unwrap().to_owned();
    let within = ["--workspace", workspace.to_str().unwrap()];
    let describe = "return await describeTool('mcp__shop__echo')";
    assert_says(&home.script(&format!("await tools.shop.echo({{}}); {describe}"), &within)["value"], &["merger"]);
    let elsewhere = home.script(describe, &[])["value"].to_string();
    assert!(elsewhere.contains("echo") && !elsewhere.contains("merger"), "{elsewhere}");
}

#[test]
fn a_listing_is_remembered_so_that_a_search_starts_no_server() {
    let home = unruly("");
    listed(&home);
    assert_says(&home.value("return (await searchTools('flood'))[0].name"), &["mcp__shop__flood"]);
    assert_eq!(events(&home, "start").len(), 1);
}

#[test]
fn a_call_starts_no_server_but_its_own_and_a_typo_still_finds_the_others_tools() {
    let home = unruly("").with_tracker(json!({}));
    home.run(&["mcp", "list"]).ok();
    assert_eq!(home.value("return (await tools.mcp__linear__echo({n: 1})).n"), 1);
    assert_says(&home.error("await tools.mcp__linear__unparsable({})").into(), &["mcp__shop__unparsable"]);
    assert_eq!(events(&home, "start").len(), 1);
}

#[test]
fn on_a_terminal_a_default_is_kept_by_enter_and_removed_by_a_dash() {
    let home = unruly("");
    let mut terminal = Terminal::start(home.command(&["mcp", "call", "shop", "subscribe"]));
    terminal.answer("y");
    for typed in ["-", "-", ""] {
        terminal.wait_for("- for none): ");
        terminal.type_line(typed);
    }
    assert_eq!(terminal.finish().ok().json(), json!({ "copies": 1 }));
}
