//! `readback mcp serve`, as other agents meet it.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use readback_testkit::{Home, Orders, Output, eventually, example, tests_path};
use serde_json::{Value, json};

/// Runs a script of `tests/agents`, which is given the program and the home's environment.
fn node(home: &Home, script: &str, arguments: &[&str]) -> Output {
    let readback = home.command(&[]);
    let mut node = Command::new("node");
    node.arg(tests_path("agents").join(script)).arg(Home::program()).args(arguments).current_dir(home.folder());
    node.env_clear().envs(readback.get_envs().filter_map(|(name, value)| Some((name, value?))));
    Output::from(node.output().unwrap()).ok()
}

fn stand_in(name: &str) -> Value {
    json!({"command": "node", "args": [tests_path("stand-ins").join(name)]})
}

/// A client that writes its messages by hand.
struct Wire {
    server: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Wire {
    fn open(home: &Home) -> Self {
        let mut server = home.command(&["mcp", "serve", "--workspace", "."]).stdin(Stdio::piped()).spawn().unwrap();
        Self { lines: BufReader::new(server.stdout.take().unwrap()).lines(), server }
    }

    /// In the stateless revision, where each request says who asks.
    fn send(&mut self, method: &str, mut params: Value) {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientInfo": {"name": "stateless\nagent", "version": "1"},
            "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
        });
        let request = json!({"jsonrpc": "2.0", "id": fastrand::u32(..), "method": method, "params": params});
        writeln!(self.server.stdin.as_mut().unwrap(), "{request}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params);
        serde_json::from_str(&self.lines.next().unwrap().unwrap()).unwrap()
    }
}

#[test]
fn the_official_sdk_runs_scripts_in_a_session_of_its_own() {
    let home = Home::new().with_tracker(json!({})).with_server("shop", stand_in("shop.mjs"));
    node(&home, "sdk.mjs", &["calls"]);
}

#[test]
fn a_question_goes_to_the_client_and_only_a_yes_lets_the_call_run() {
    let home = Home::new().with_tracker(json!({})).with_server("unruly", stand_in("unruly.mjs"));
    node(&home, "sdk.mjs", &["questions"]);
    assert_eq!(home.effects(), ["by-flag", "once", "replay", "session", "again"].map(|id| format!("close_issue {id}")));
    assert_eq!(home.run(&["permissions", "list", "--json"]).ok().json(), json!([]));
}

#[test]
fn the_recipe_sums_what_is_sure_and_queues_the_rest() {
    let Orders { home, services: _services } = Orders::new(json!({}));
    home.file("orders/.DS_Store", "Bud1\0");
    home.file("orders/2025/old.txt", "Total: 5.00");
    home.file("recipe.js", example("other-agents.md", "Total a folder of orders", "js"));
    let told = node(&home, "sdk.mjs", &["recipe", "recipe.js"]).stdout;
    assert!(told.contains(r#"{"sum":1207,"leftOut":["a.txt","b.txt"]}"#), "{told}");

    let queue = home.run(&["review", "list", "--json"]).ok().json();
    assert_eq!(queue.as_array().unwrap().len(), 2, "{queue}");
    for field in queue.as_array().unwrap() {
        home.run(&["review", "accept", field["id"].as_str().unwrap()]).ok();
    }
    let told = node(&home, "sdk.mjs", &["recipe", "recipe.js"]).stdout;
    assert!(told.contains(r#"{"sum":1267.1,"leftOut":[]}"#), "{told}");
}

#[test]
fn a_collection_that_it_did_not_make_needs_a_yes() {
    let Orders { home, services: _services } = Orders::new(json!({}));
    home.run(&["collection", "add", "orders", "--folder", "orders", "--field", "total:number"]).ok();
    home.run(&["collection", "update", "orders"]).ok();
    node(&home, "sdk.mjs", &["collections"]);
}

#[test]
fn it_passes_the_conformance_scenarios_that_apply() {
    let report = node(&Home::new(), "conformance.mjs", &[]).stdout;
    assert_eq!(report.matches("Passed: 1/1, 0 failed").count(), 3, "{report}");
}

#[test]
fn a_stateless_client_answers_in_rounds_and_its_leaving_ends_the_work() {
    let home = Home::new().with_tracker(json!({}));
    for number in 0..200 {
        home.set("mcp.json", &["mcpServers", &format!("server-{number}")], json!({"command": "never-started"}));
    }
    let mut wire = Wire::open(&home);
    let list = wire.ask("tools/list", json!({})).to_string();
    assert!(list.len() < 4000 && list.contains("201 MCP servers"), "{} bytes: {list}", list.len());

    let code = r#"await tools.mcp__linear__close_issue({ issueId: "RB-1" }); return "closed""#;
    let mut call = json!({"name": "codemode", "arguments": {"code": code}});
    let asked = wire.ask("tools/call", call.clone())["result"].take();
    assert!(asked["inputRequests"]["question"]["params"]["message"].as_str().unwrap().contains("RB-1"), "{asked}");
    assert!(home.effects().is_empty());
    call["requestState"] = asked["requestState"].clone();
    call["inputResponses"] = json!({"question": {"action": "accept", "content": {"allow": "once"}}});
    let done = wire.ask("tools/call", call.clone());
    assert!(done["result"]["content"][0]["text"].as_str().unwrap().contains("closed"), "{done}");
    assert_eq!(wire.ask("tools/call", call)["error"]["code"], -32602);
    assert_eq!(home.effects(), ["close_issue RB-1"]);
    assert_eq!(home.run(&["session", "list", "--json"]).json()[0]["title"], "stateless agent");

    let code = "await tools.mcp__linear__wait({ ms: 600000 })";
    wire.send("tools/call", json!({"name": "codemode", "arguments": {"code": code}}));
    let latest = || home.run(&["runs", "--json"]).json()[0].take();
    eventually("the call", || Some(latest()).filter(|run| run["status"] == "running" && run["tally"]["calls"] == 1));
    drop(wire.server.stdin.take());
    assert!(wire.server.wait().unwrap().success());
    assert_eq!(latest()["status"], "cancelled");
    assert_eq!(home.run(&["mcp", "serve"]).ok().stdout, "");
}

#[test]
fn a_client_hears_of_saved_scripts_skills_and_instructions_and_every_script_gets_a_whole_engine() {
    let home = Home::new();
    home.run_with_input(&["scripts", "save", "double", "-"], "return inputs.n * 2").ok();
    home.file("AGENTS.md", "Amounts are in krona.");
    home.file(".agents/skills/invoices/SKILL.md", "---\nname: invoices\ndescription: Read invoices\n---\nAdd VAT.");
    let mut wire = Wire::open(&home);
    let about = wire.ask("server/discover", json!({}));
    assert!(about["result"]["instructions"].as_str().unwrap().contains("in krona"), "{about}");
    let list = wire.ask("tools/list", json!({}));
    let description = list["result"]["tools"][0]["description"].as_str().unwrap();
    assert!(description.contains(r#"["double"]"#) && description.contains(r#"["invoices"]"#), "{description}");

    // Only a worker's first engine is compiled from source.
    let code = r#"text([globalThis.left, await runScript("double", { n: 4 }), new URL("http://a/b").pathname].join("|"));
        text(await readSkill("invoices"));
        globalThis.left = "over";
        null.x"#;
    for _ in 0..3 {
        let told = wire.ask("tools/call", json!({"name": "codemode", "arguments": {"code": code}})).to_string();
        assert!(
            ["|8|/b", "Add VAT.", "line 4"].iter().all(|part| told.contains(part)) && !told.contains("over|"),
            "{told}"
        );
    }
    drop(wire.server.stdin.take());
    assert!(wire.server.wait().unwrap().success());
}

#[test]
fn a_snippet_names_a_home_that_a_variable_has_moved() {
    let home = Home::new();
    let mut command = home.command(&["mcp", "snippet"]);
    command.env_remove("READBACK_HOME").env("XDG_DATA_HOME", home.folder());
    let told = Output::from(command.output().unwrap()).ok().stdout;
    assert!(told.contains(&format!("READBACK_HOME={}/readback", home.folder().display())), "{told}");
}

#[test]
fn its_own_entry_makes_no_loop() {
    let home = Home::new();
    for snippet in home.run(&["mcp", "snippet", "--json"]).ok().json().as_array().unwrap() {
        let text = snippet["text"].as_str().unwrap();
        assert!(text.contains(Home::program().canonicalize().unwrap().to_str().unwrap()), "{text}");
        assert!(text.contains(home.path().to_str().unwrap()), "{text}");
        if snippet["id"] != "claude-code" {
            home.file("theirs", text);
            let report = home.run(&["mcp", "import", "theirs", "--replace", "--json"]).ok().json();
            assert_eq!(report[0]["result"], "skipped, as it is Readback itself");
        }
    }
    assert_eq!(home.run(&["mcp", "list", "--json"]).ok().json(), json!([]));

    // Under another name, behind a wrapper that clears the environment, and with the home reached by a link.
    let wrapper = |home: &std::path::Path| {
        let line = r#"exec env -i READBACK_HOME="$1" "$0" "$2" "$3""#;
        json!({"command": "sh", "args": ["-c", line, Home::program(), home, "mcp", "serve"]})
    };
    let link = home.folder().join("link");
    std::os::unix::fs::symlink(home.path(), &link).unwrap();
    let other = Home::new().with_server("back", wrapper(&home.path()));
    let home = home.with_server("wrapped", wrapper(&link)).with_server("other", wrapper(&other.path()));
    let servers = home.run(&["mcp", "list", "--json"]).ok().json();
    assert!(servers[0]["error"].as_str().unwrap().contains("is this Readback itself"), "{servers}");

    // A Readback with another home is a server like any other, even if it names this one in turn.
    let reply = home.run(&["mcp", "call", "other", "codemode", r#"{"code": "return 6 * 7"}"#, "--yes"]).ok();
    assert!(reply.stdout.contains("42"), "{reply:?}");
}
