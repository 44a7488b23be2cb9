//! What is a secret: on import, in the log, in results, and for `bash`.

use std::fs;

use readback_testkit::{Home, Keychain, Output, tests_path};
use serde_json::{Value, json};

use super::{assert_nowhere_in_clear, listed, saved, set, unruly};

fn import(home: &Home, entry: &Value, flags: &[&str]) -> Output {
    let theirs = home.file("theirs.json", json!({ "mcpServers": { "shop": entry } }).to_string());
    home.run(&[&["mcp", "import", theirs.to_str().unwrap()], flags].concat())
}

fn started_with(arguments: &[&str]) -> Value {
    let server = tests_path("stand-ins/unruly.mjs");
    json!({ "command": "node", "args": ([&[server.to_str().unwrap()], arguments].concat()) })
}

#[test]
fn secrets_inside_arguments_are_sealed_reach_the_server_whole_and_show_nowhere() {
    let keychain = Keychain::start();
    let home = Home::new().with_keychain(&keychain);
    let twice = json!(json!({ "accessKey": "hunter2-\"c", "region": "eu" }).to_string()).to_string();
    let mut entry = started_with(&[
        "--secretKey",
        "hunter2-a",
        "--config",
        &twice,
        "host=h password=hunter2-d",
        "Password=hunter2 e;Server=db",
        "root:hunter2-f@tcp(host)/db",
        "postgres://me:hunter2/g?@db/shop",
        "-p",
        "hunter2-h",
        "--auth",
        "none",
        "--sort-key",
        "name",
    ]);
    entry["env"] =
        json!({ "SENTRY_DSN": "https://hunter2i@o1.example/5", "DB_PW": "hunter2-j", "QUIRKS": "indiscreet" });
    let preview = import(&home, &entry, &["--dry-run"]).ok().stdout;
    for kept in
        ["host=h password=***", "Password=***;Server=db", "root:***@tcp(host)/db", "--auth none --sort-key name"]
    {
        assert!(preview.contains(kept), "{preview}");
    }
    let said =
        [preview, import(&home, &entry, &[]).ok().stdout, home.run(&["mcp", "test", "shop"]).ok().stdout].concat();
    assert!(said.contains("Using") && !said.contains("hunter2"), "{said}");

    let seen = home.value("return (await tools.mcp__shop__environment({})).data");
    assert_eq!([&seen["args"][1], &seen["env"]["DB_PW"]], ["[secret]"; 2]);
    let reversed = home.value("return (await tools.mcp__shop__reversed({})).text");
    let arguments: Value = serde_json::from_str(&String::from_iter(reversed.as_str().unwrap().chars().rev())).unwrap();
    assert_eq!(arguments.as_array().unwrap()[..], entry["args"].as_array().unwrap()[1..]);
    assert_nowhere_in_clear(&home, "hunter2");
}

#[test]
fn a_shell_line_stays_readable_and_any_value_can_be_sealed_or_left() {
    let keychain = Keychain::start();
    let home = Home::new().with_keychain(&keychain);
    let line = format!(
        "export API_TOKEN=hunter2-a && node '{}' --api-key hunter2-b",
        tests_path("stand-ins/unruly.mjs").display()
    );
    let entry = json!({ "command": "sh", "args": ["-c", line], "env": { "TEAM": "hunter2-c", "MAP_KEY": "north-7" } });
    import(&home, &entry, &["--seal", "TAEM"]).fails(2, &["TEAM, MAP_KEY"]);
    import(&home, &entry, &["--seal", "TEAM", "--plain", "MAP_KEY"]).ok();
    let target = listed(&home)["target"].take().to_string();
    assert!(target.contains("MAP_KEY=north-7") && target.contains("API_TOKEN} && node"), "{target}");
    let env = &home.value("return (await tools.mcp__shop__environment({})).data")["env"];
    assert_eq!([&env["API_TOKEN"], &env["TEAM"], &env["MAP_KEY"]], ["[secret]", "[secret]", "north-7"]);
    assert_nowhere_in_clear(&home, "hunter2");
}

#[test]
fn a_doubtful_value_is_sealed_only_where_a_keychain_keeps_it() {
    let (keychain, entry) = (Keychain::start(), json!({ "command": "shop -p staging" }));
    for (home, expected) in
        [(Home::new(), "staging"), (Home::new().with_keychain(&keychain), "${secret:server/shop/p}")]
    {
        import(&home, &entry, &[]).ok();
        assert_eq!(saved(&home)["shop"]["args"], json!(["-p", expected]));
    }
}

#[test]
fn importing_again_keeps_the_rules_and_says_what_differs() {
    let keychain = Keychain::start();
    let home = Home::new().with_keychain(&keychain);
    let mut entry = started_with(&["--token", "hunter2-old"]);
    import(&home, &entry, &[]).ok();
    set(&home, &["toolApproval"], json!({ "crash": "deny", "flood": "allow" }));
    set(&home, &["toolExposure"], json!({ "never": "hidden" }));
    let before = saved(&home);
    assert!(import(&home, &entry, &[]).ok().stdout.contains("already here"));

    entry["args"][2] = json!("hunter2-new");
    let said = import(&home, &entry, &[]).ok().stdout;
    assert!(said.contains("differs from yours in: token") && !said.contains("already here"), "{said}");
    import(&home, &entry, &["--replace"]).ok();
    assert_eq!(saved(&home), before);
    assert!(import(&home, &entry, &[]).ok().stdout.contains("already here"));

    home.run(&["mcp", "add", "shop", "--replace", "--", "another"]).ok();
    let guards =
        json!({ "command": "another", "toolApproval": { "crash": "deny" }, "toolExposure": { "never": "hidden" } });
    assert_eq!(saved(&home)["shop"], guards);
    assert!(!fs::read_to_string(home.path().join("secrets.json")).unwrap().contains("shop"));
}

#[test]
fn a_password_that_is_also_a_word_leaves_the_data_right() {
    let home = unruly("").with_variable("INHERITED_TOKEN", "hunter2-inherited");
    set(&home, &["env", "PGPASSWORD"], json!("postgres"));
    assert_eq!(home.value("return (await tools.mcp__shop__echo({ owner: 'postgres' })).owner"), "postgres");
    let env = &home.value("return (await tools.mcp__shop__environment({})).data")["env"];
    assert_eq!([&env["PGPASSWORD"], &env["INHERITED_TOKEN"]], ["[secret]"; 2]);
}

#[test]
fn bash_gets_no_secret_variable_and_prints_none() {
    let secrets = [
        ("PGPASSWORD", "hunter2-a"),
        ("DB_PASS", "hunter2-b"),
        ("GH_PAT", "hunter2-c"),
        ("DB", "mysql://me:hunter2-d@db"),
    ];
    let home = secrets.iter().fold(Home::new(), |home, (name, value)| home.with_variable(name, value));
    let home = home.with_variable("SSH_AUTH_SOCK", "/run/agent");
    home.file("profile", "noted: hunter2-c");
    let code = "return (await tools.bash({ command: 'env; cat profile' })).output";
    let output = home.script(code, &["--yes", "--workspace", "."])["value"].take().to_string();
    assert!(output.contains("SSH_AUTH_SOCK=/run/agent") && output.contains("noted: [secret]"), "{output}");
    assert!(secrets.iter().all(|(name, _)| !output.contains(&format!("{name}="))), "{output}");
    assert_nowhere_in_clear(&home, "hunter2");
}
