//! Adding, importing and removing servers.

use std::fs;

use readback_testkit::{Home, tests_path};
use serde_json::{Value, json};

use super::{assert_nowhere_in_clear, listed, saved, set, unruly};

#[test]
fn a_server_is_added_called_disabled_and_removed() {
    let home = Home::new();
    let tracker = tests_path("stand-ins/tracker.mjs");
    let add =
        |name: &str| home.run(&["mcp", "add", name, "--env", "ISSUES=2", "--", "node", tracker.to_str().unwrap()]);
    add("my-tracker").ok();
    add("my_tracker").fails(1, &["already is a server \"my-tracker\""]);
    add("my tracker").fails(2, &["letters, digits"]);
    home.run(&["mcp", "add", "web", "--url", "example.com"]).fails(2, &["https://"]);
    let row = listed(&home);
    assert_eq!(
        [&row["name"], &row["state"], &row["tools"][0], &row["error"]],
        [&json!("my-tracker"), &json!("connected"), &json!("list_issues"), &Value::Null]
    );

    let call = |rest: &[&str]| home.run(&[&["mcp", "call", "my-tracker"], rest].concat());
    assert_eq!(
        call(&["echo", r#"{"n": 7}"#, "--json"]).ok().json(),
        json!({ "content": [{ "type": "text", "text": "{\"n\":7}" }] })
    );
    call(&["echo", "{n: 7}"]).fails(2, &["JSON object"]);
    call(&["ecoh"]).fails(1, &["__echo"]);
    call(&["fail"]).fails(1, &["quota exhausted"]);
    call(&["close_issue", r#"{"issueId": "RB-1"}"#]).fails(1, &["--allow"]);
    call(&["close_issue", r#"{"issueId": "RB-1"}"#, "--yes"]).ok();

    home.run(&["mcp", "disable", "my-tracker"]).ok();
    assert_eq!(listed(&home)["state"], "disabled");
    call(&["echo"]).fails(1, &["disabled"]);
    home.run(&["mcp", "remove", "tracker"]).fails(1, &["The servers are: my-tracker"]);
    home.run(&["mcp", "remove", "my-tracker"]).ok();
    assert_eq!(saved(&home), json!({}));
}

#[test]
fn a_save_keeps_the_timeout_and_keys_that_we_do_not_know() {
    let home = unruly("");
    set(&home, &["timeout"], json!(2));
    set(&home, &["colour"], json!("teal"));
    let before = saved(&home)["shop"].take();
    for command in [&["disable", "shop"][..], &["add", "other", "--", "node"], &["enable", "shop"]] {
        home.run(&[&["mcp"], command].concat()).ok();
    }
    assert_eq!(saved(&home)["shop"], before);
}

/// Each client's file in its usual place under `HOME`, as that client saves it.
const CLIENTS: [(&str, &str); 6] = [
    (
        ".config/Claude/claude_desktop_config.json",
        "\u{feff}{\"globalShortcut\": \"\",\r\n\"mcpServers\": {\"Shop (EU)\": {\"command\": \"npx\", \"args\": [\"shop\", 8080]}}}",
    ),
    (
        ".claude.json",
        r#"{"numStartups": 4, "mcpServers": {"docs": {"type": "sse", "url": "https://docs.example/sse"}},
            "projects": {"/a": {"mcpServers": {"docs": {"type": "stdio", "command": "docs", "args": [], "env": {}}}}, "/b": {"mcpServers": {}}}}"#,
    ),
    (
        ".cursor/mcp.json",
        r#"{"mcpServers": {"crm": {"url": "https://crm.example/mcp", "auth": {"CLIENT_ID": "me", "scopes": ["a", "b"]}}}}"#,
    ),
    (
        ".config/Code/User/mcp.json",
        r#"{ // mine
            "inputs": [{"type": "promptString", "id": "git-key", "password": true}],
            "servers": {"git": {"type": "stdio", "command": "git-mcp", "env": {"GIT_KEY": "${input:git-key}"},},},}"#,
    ),
    (
        ".codex/config.toml",
        "model = \"x\"\n\n[mcp_servers.wiki]\nurl = \"https://wiki.example/mcp\"\nbearer_token_env_var = \"WIKI\"\n\
         tool_timeout_sec = 90\nenabled = false\ndisabled_tools = [\"erase\"]\n",
    ),
    (
        ".pi/agent/mcp.json",
        r#"{"mcpServers": {"pics": {"command": "pics", "exposure": "deferred", "toolExposure": {"get_*": "direct"}}}}"#,
    ),
];

#[test]
#[cfg(target_os = "linux")]
fn six_clients_files_are_found_previewed_and_imported() {
    let home = Home::new();
    let folder = home.folder().join("me");
    let home = home.with_variable("HOME", &folder);
    let paths = CLIENTS.map(|(path, text)| home.file(&format!("me/{path}"), text));
    home.file("me/.config/Code/User/settings.json", r#"{"editor.fontSize": 13}"#);
    let found = home.run(&["mcp", "import", "--json"]).ok().json();
    assert_eq!(Value::from_iter(found.as_array().unwrap().iter().map(|place| place["path"].clone())), json!(paths));

    let import = |at: usize, flags: &[&str]| {
        home.run(&[&["mcp", "import", paths[at].to_str().unwrap()], flags].concat()).ok().stdout
    };
    assert!(import(3, &["--dry-run"]).contains("VS Code asked for \"git-key\""));
    assert_eq!(saved(&home), Value::Null);
    (0..6).for_each(|at| drop(import(at, &[])));
    let expected = json!({
        "Shop-EU": { "command": "npx", "args": ["shop", "8080"] },
        "docs": { "url": "https://docs.example/mcp" },
        "docs-2": { "command": "docs" },
        "crm": { "url": "https://crm.example/mcp", "oauth": { "clientId": "me", "scope": "a b" } },
        "git": { "command": "git-mcp", "env": { "GIT_KEY": "${GIT_KEY}" } },
        "wiki": {
            "url": "https://wiki.example/mcp", "headers": { "Authorization": "Bearer ${WIKI}" },
            "enabled": false, "timeout": 90, "toolExposure": { "erase": "hidden" },
        },
        "pics": { "command": "pics", "exposure": "codemode", "toolExposure": { "get_*": "direct" } },
    });
    assert_eq!(saved(&home), expected);

    assert!(import(0, &[]).contains("already here"));
    fs::write(&paths[0], r#"{"mcpServers": {"git": {"command": "other"}}}"#).unwrap();
    assert!(import(0, &[]).contains("name is taken"));
    assert_eq!(saved(&home), expected);
}

#[test]
fn a_bad_file_or_entry_is_named_and_spares_the_rest() {
    let home = Home::new().with_variable("HOME", "/nowhere");
    let import = |text: &str| home.run(&["mcp", "import", home.file("theirs.json", text).to_str().unwrap()]);
    import("{\n\"mcpServers\": {\"a\": }").fails(1, &["theirs.json", "line 2"]);
    import("token = hunter2").fails(1, &["TOML", "line 1"]);
    import("{}").fails(1, &["No MCP servers"]);
    let mixed = r#"{"mcpServers": {"good": {"command": "a"}, "odd": {"command": "a", "args": "b"},
        "keyed": {"command": "a", "env": {"API_KEY": "hunter2"}}}}"#;
    let refused = import(mixed).fails(1, &["odd: Its \"args\" is not a list", "keychain", "${VAR}"]);
    assert!(!(refused.stdout + &refused.stderr).contains("hunter2"));
    assert_eq!(saved(&home), json!({ "good": { "command": "a" } }));
    assert_nowhere_in_clear(&home, "hunter2");
}

#[test]
fn a_file_is_imported_up_to_its_limit() {
    let home = Home::new();
    let path = home.file("theirs.json", "");
    let import = |bytes: u64| {
        fs::File::create(&path).unwrap().set_len(bytes).unwrap();
        home.run(&["mcp", "import", path.to_str().unwrap()])
    };
    import(4 << 30).fails(1, &["over 64 MiB"]);
    assert!(!import(64 << 20).fails(1, &["theirs.json"]).stderr.contains("MiB"));
}

#[test]
#[cfg(target_os = "linux")]
fn an_imported_secret_reaches_its_server_and_leaves_with_it() {
    let keychain = readback_testkit::Keychain::start();
    let home = Home::new().with_keychain(&keychain);
    let entry = json!({ "command": "node", "args": [tests_path("stand-ins/unruly.mjs"), "--token=hunter2-a"], "env": { "API_KEY": "hunter2-$b" } });
    let theirs = home.file("theirs.json", json!({ "mcpServers": { "shop": entry } }).to_string());
    home.run(&["mcp", "import", theirs.to_str().unwrap()]).ok();
    assert!(!home.run(&["mcp", "test", "shop"]).ok().stdout.contains("hunter2"));
    assert_nowhere_in_clear(&home, "hunter2");
    let code = "const { env, args } = await tools.mcp__shop__environment({}); return [env.API_KEY, args[0]]";
    assert_eq!(home.value(code), json!(["[secret]", "--token=[secret]"]));

    home.run(&["mcp", "remove", "shop"]).ok();
    assert!(!fs::read_to_string(home.path().join("secrets.json")).unwrap().contains("shop"));
}
