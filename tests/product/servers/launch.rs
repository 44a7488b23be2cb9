//! Finding and starting a server's command, and ending all that it started.

use std::process::Command;

use readback_testkit::{Home, eventually, tests_path};
use serde_json::json;

use super::{Running, assert_nowhere_in_clear, assert_says, events, executable, listed, set, unruly};

const ENVIRONMENT: &str = "return (await tools.mcp__shop__environment({})).data";

#[test]
fn a_command_is_found_on_the_login_shells_path() {
    let home = unruly("");
    let node = Command::new("node").args(["-p", "process.execPath"]).output().unwrap().stdout;
    let demo =
        executable(&home, "version manager/demo", &format!("exec '{}' \"$@\"", String::from_utf8_lossy(&node).trim()));
    let profile = format!(
        "echo 'Welcome! PATH=/nowhere'; printf 'no newline'; export PATH=\"{}:$PATH\"; exec /bin/sh -c \"$2\"",
        demo.parent().unwrap().display()
    );
    let shell = executable(&home, "shell", &profile);
    let home = home.with_variable("PATH", "/usr/bin:/bin").with_variable("SHELL", shell);
    let awkward = ["two words", "$HOME", "a\"b'c", "", "한"];
    set(&home, &["command"], json!("demo"));
    set(&home, &["args"], json!([&[tests_path("stand-ins/unruly.mjs").to_str().unwrap()], &awkward[..]].concat()));
    assert_eq!(home.value(ENVIRONMENT)["args"], json!(awkward));

    set(&home, &["command"], json!("absent"));
    assert_says(&listed(&home)["error"], &["\"absent\" was not found", "/usr/bin", "version manager"]);
}

#[test]
fn the_login_shell_is_left_alone_when_the_command_is_found() {
    let home = unruly("");
    let shell = executable(&home, "shell", "touch asked");
    let home = home.with_variable("SHELL", shell);
    assert_eq!(listed(&home)["state"], "connected");
    assert!(!home.folder().join("asked").exists());
}

#[test]
fn a_server_inherits_neither_our_keys_nor_our_bundle() {
    let home = unruly("")
        .with_variable("OPENAI_API_KEY", "ours")
        .with_variable("ANTHROPIC_API_KEY", "shared on purpose")
        .with_variable("APPDIR", "/tmp/.mount_rb")
        .with_variable("PYTHONHOME", "/tmp/.mount_rb/usr")
        .with_variable("LD_LIBRARY_PATH", "/tmp/.mount_rb/usr/lib:/opt/mine/lib:/tmp/.mount_rbx:");
    set(&home, &["env", "THEIR_KEY"], json!("${ANTHROPIC_API_KEY}"));
    set(&home, &["env", "FETCHED"], json!("!echo from a command"));
    let env = &home.value(ENVIRONMENT)["env"];
    for gone in ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "APPDIR", "PYTHONHOME"] {
        assert_eq!(env.get(gone), None, "{gone}");
    }
    assert_eq!(env["LD_LIBRARY_PATH"], "/opt/mine/lib:/tmp/.mount_rbx");
    assert_eq!([&env["THEIR_KEY"], &env["FETCHED"]], ["[secret]", "from a command"]);
}

#[test]
fn a_secret_that_a_server_prints_is_struck_out() {
    let home = unruly("").with_variable("MY_TOKEN", "hunter2-hunter2");
    set(&home, &["env", "SHOP_TOKEN"], json!("${MY_TOKEN}"));
    assert_says(&home.error("await tools.mcp__shop__crash({})").into(), &["lost the database, with [secret]"]);
    assert_nowhere_in_clear(&home, "hunter2");
}

#[test]
fn secrets_are_struck_out_of_error_results_descriptions_and_instructions() {
    let home = unruly("indiscreet")
        .with_variable("FIRST", "hunter2-in-a-variable")
        .with_variable("SECOND", "hunter2-after-a-flag");
    set(&home, &["env", "SHOP_TOKEN"], json!("${FIRST}"));
    set(&home, &["args"], json!([tests_path("stand-ins/unruly.mjs"), "--api-key", "${SECOND}"]));
    for command in [&["call", "shop", "echo", "--json"][..], &["tools", "shop"], &["test", "shop"]] {
        let said = home.run(&[&["mcp"], command].concat()).stdout;
        assert!(said.contains("Using [secret] and --api-key [secret]"), "{said}");
    }
    assert_nowhere_in_clear(&home, "hunter2");

    // Their names tell nothing. The places that they fill do.
    let env = &home.value(ENVIRONMENT)["env"];
    assert_eq!([env.get("FIRST"), env.get("SECOND")], [None, None]);
}

#[test]
fn a_relative_path_keeps_its_meaning_in_another_folder() {
    let home = Home::new();
    home.file("shop.mjs", std::fs::read(tests_path("stand-ins/unruly.mjs")).unwrap());
    home.run(&["mcp", "add", "shop", "--", "node", "shop.mjs"]).ok();
    assert!(home.command(&["mcp", "test", "shop"]).current_dir("/").output().unwrap().status.success());
}

#[test]
fn the_test_names_the_step_that_fails_and_the_likely_fix() {
    let home = Home::new();
    let unmarked = home.file("plain.sh", "#!/bin/sh\n");
    let orphaned = executable(&home, "orphaned", "");
    std::fs::write(&orphaned, "#!/no/such/interpreter\n").unwrap();
    for (entry, step, words) in [
        (json!({ "command": "node server.js" }), 0, "put the rest in \\\"args\\\""),
        (json!({ "command": unmarked }), 0, "not executable"),
        (json!({ "command": "node", "cwd": "gone" }), 0, "folder gone does not exist"),
        (json!({ "command": "node", "env": { "A": "${UNSET}" } }), 0, "UNSET is not set"),
        (json!({ "args": [] }), 0, "needs a \\\"command\\\""),
        (json!({ "command": orphaned }), 1, "interpreter"),
        (json!({ "command": "node", "args": ["gone.js"] }), 2, "run npm install"),
    ] {
        set(&home, &[], entry);
        let report = home.run(&["mcp", "test", "shop", "--json"]).fails(1, &[]);
        assert_eq!(report.json()["steps"][step]["status"], "failed", "{}", report.stdout);
        assert!(report.stdout.contains(words), "{words:?} is not in {}", report.stdout);
    }
}

#[test]
fn a_server_that_never_answers_holds_up_no_other() {
    let home = unruly("mute").with_tracker(json!({}));
    assert_eq!(home.value("return (await tools.mcp__linear__echo({n: 1})).n"), 1);
    set(&home, &["timeout"], json!(1));
    assert_says(&listed(&home)["error"], &["did not answer the handshake", "\"timeout\""]);
}

/// A wrapper whose child ignores both the end of its input and SIGTERM.
fn wrapped() -> Home {
    let home = unruly("stubborn");
    set(&home, &["command"], json!(executable(&home, "wrapper", "node \"$@\"; true")));
    home
}

fn await_the_end_of_the_first_server(home: &Home) {
    let pid = events(home, "start")[0].replace("start ", "");
    eventually("the server to end", || {
        let state = Command::new("ps").args(["-o", "state=", "-p", &pid]).output().unwrap().stdout;
        matches!(state.trim_ascii(), [] | [b'Z', ..]).then_some(())
    });
}

#[test]
fn no_descendant_outlives_us_however_we_end() {
    let (quit, killed) = (wrapped(), wrapped());
    let script = Running(killed.spawn(&["script", "-"], "await tools.mcp__shop__never({})"));
    quit.value("await tools.mcp__shop__echo({})");
    eventually("the call", || events(&killed, "call").pop());
    drop(script);
    [quit, killed].iter().for_each(await_the_end_of_the_first_server);
}

#[test]
fn no_descendant_outlives_a_disabled_or_changed_entry() {
    let homes = [("enabled", json!(false)), ("cwd", json!("."))].map(|(key, value)| {
        let home = wrapped().with_tracker(json!({}));
        let code = "tools.mcp__shop__never({}).catch(() => {});
            for (;;) { await tools.mcp__linear__wait({ms: 100}); await api('linear'); }";
        let script = Running(home.spawn(&["script", "-"], code));
        eventually("the call", || events(&home, "call").pop());
        set(&home, &[key], value);
        (home, script)
    });
    for (home, mut script) in homes {
        await_the_end_of_the_first_server(&home);
        assert_eq!(script.0.try_wait().unwrap(), None);
    }
}
