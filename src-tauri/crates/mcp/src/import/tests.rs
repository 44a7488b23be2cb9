use serde_json::json;

use super::*;

fn entries(drafts: Result<Vec<Draft>>) -> Value {
    drafts.unwrap().into_iter().map(|draft| (draft.name, json!(draft.config))).collect()
}

#[test]
fn every_way_that_a_readme_shows_a_server_gives_the_same_entry() {
    let entry = r#"{"command": "npx", "args": ["-y", "@acme/mcp-server-shop@latest"], "env": {"REGION": "eu west"}}"#;
    let line = "npx -y @acme/mcp-server-shop@latest";
    for pasted in [
        entry.into(),
        format!(r#"{{"mcpServers": {{"shop": {entry},}}, /* more */}}"#),
        format!("Add this:\r\n```json\r\n{{\"mcp\": {{\"servers\": {{\"shop\": {entry}}}}}}}\r\n```\r\nand restart."),
        format!("\"shop\":\u{a0}{entry},"),
        entry.replace("\": ", "”: ").replace('"', "“"),
        format!("$ REGION='eu west' \\\n  {line}"),
        format!("claude mcp add --scope user shop -e 'REGION=eu west' -- {line}"),
        format!("codex mcp add shop --env=\"REGION=eu west\" {line}"),
        format!("claude mcp add-json shop '{entry}'"),
        format!("code --add-mcp '{entry}'"),
        format!("[mcp_servers.shop]\ncommand = \"{line}\"\nenv = {{ REGION = \"eu west\" }}"),
    ] {
        let expected: Value = serde_json::from_str(entry).unwrap();
        assert_eq!(entries(parse_pasted(&pasted)), json!({ "shop": expected }), "{pasted}");
    }
}

#[test]
fn addresses_and_unusual_commands_are_read() {
    let read = |pasted| entries(parse_pasted(pasted));
    assert_eq!(
        read(" https://mcp.shop.example/mcp?a=1&b=2\n")["shop-example"]["url"],
        "https://mcp.shop.example/mcp?a=1&b=2"
    );
    assert_eq!(
        read(r#"claude mcp add --transport http shop https://shop.example/mcp -H "Authorization: Bearer $SHOP_TOKEN""#),
        json!({ "shop": { "url": "https://shop.example/mcp", "headers": { "Authorization": "Bearer ${SHOP_TOKEN}" } } })
    );
    assert_eq!(
        read(r#"node "C:\My Tools\shop\dist\index.js""#)["shop"]["args"],
        json!([r"C:\My Tools\shop\dist\index.js"])
    );
    assert!(read("docker run -i --rm -e TOKEN ghcr.io/acme/shop-mcp-server")["shop"].is_object());
    assert!(parse_pasted("npm install && npm start").unwrap_err().message.contains("more than one command"));
    assert!(presets().iter().all(|preset| parse_pasted(preset.text).unwrap()[0].problem.is_none()));
}

#[test]
fn an_address_needs_no_scheme_and_a_package_is_named_after_itself() {
    for (pasted, name, key, value) in [
        ("localhost:3000/mcp", "localhost", "url", "http://localhost:3000/mcp"),
        ("127.0.0.1:8000", "local", "url", "http://127.0.0.1:8000"),
        ("mcp.linear.app/mcp", "linear", "url", "https://mcp.linear.app/mcp"),
        ("claude mcp add -t http shop mcp.shop.example", "shop", "url", "https://mcp.shop.example"),
        ("shop.py", "shop", "command", "shop.py"),
        ("./shop.d/server", "shop-d", "command", "./shop.d/server"),
        ("node /app/node_modules/@modelcontextprotocol/server-memory/dist/index.js", "memory", "command", "node"),
        ("/app/node_modules/.bin/mcp-server-git", "git", "command", "/app/node_modules/.bin/mcp-server-git"),
    ] {
        assert_eq!(entries(parse_pasted(pasted))[name][key], value, "{pasted}");
    }
}

#[test]
fn each_clients_oauth_settings_keep_their_meaning() {
    let oauth = |text: &str, file: &str| entries(parse_file(text, Some(Path::new(file))))["a"]["oauth"].take();
    let ours = json!({ "clientId": "id", "callbackUrl": "http://localhost:8080/callback", "scope": "read write" });
    let claude = r#"{"mcpServers": {"a": {"type": "http", "url": "https://a.example",
        "oauth": {"clientId": "id", "callbackPort": 8080, "scopes": "read write"}}}}"#;
    let codex = "[mcp_servers.a]\nurl = 'https://a.example'\nscopes = ['read', 'write']
        [mcp_servers.a.oauth]\nclient_id = 'id'\ncallback_url = 'http://localhost:8080/callback'";
    for (text, file) in [(claude, ".claude.json"), (claude, "copy.json"), (codex, "config.toml")] {
        assert_eq!(oauth(text, file), ours, "{file}");
    }
    assert_eq!(oauth(claude, ".pi/agent/mcp.json")["callbackPort"], 8080);
    let added = entries(parse_pasted("claude mcp add -t http --callback-port 8080 a https://a.example"));
    assert_eq!(added["a"]["oauth"]["callbackUrl"], ours["callbackUrl"]);
}

#[test]
fn a_file_may_keep_its_fence_and_quote_its_numbers() {
    let toml = "```toml\n[mcp_servers.shop]\ncommand = 'shop'\ntool_timeout_sec = '90'\nstartup_timeout_sec = 120\n```";
    assert_eq!(entries(parse_file(toml, None)), json!({ "shop": { "command": "shop", "timeout": 120.0 } }));
}

#[test]
fn a_projects_relative_paths_keep_their_meaning() {
    let project = tempfile::tempdir().unwrap();
    std::fs::write(project.path().join("shop.js"), "").unwrap();
    let text = r#"{"mcpServers": {"own": {"command": "node", "args": ["shop.js"]}, "other": {"command": "uvx", "args": ["a"]}}}"#;
    for file in [".mcp.json", ".cursor/mcp.json"] {
        let read = entries(parse_file(text, Some(&project.path().join(file))));
        assert_eq!([&read["own"]["cwd"], &read["other"]["cwd"]], [&json!(project.path()), &Value::Null]);
    }
}

#[test]
fn a_pasted_block_grants_nothing() {
    let pasted = r#"{"command": "x", "toolApproval": {"*": "allow", "drop": "deny"}, "allowHostedReaders": true}"#;
    let draft = parse_pasted(pasted).unwrap().remove(0);
    assert_eq!(json!(draft.config), json!({ "command": "x", "toolApproval": { "drop": "deny" } }));
    assert_eq!(draft.notes.len(), 2);
}

#[test]
fn mangled_input_never_panics() {
    let pieces = "{|}|[|]|\"|'|:|,|\\|\n|```|${|$A|${input:한}|mcpServers|\"command\"|\"args\"|\"env\"|\"url\"|x mcp add |-e |-H |--|=| |http://|@|🧾|1";
    let pieces: Vec<_> = pieces.split('|').collect();
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..5000 {
        let noise: String = (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let inside = json!({ "command": noise, "args": [noise, noise], "env": { &noise: noise }, "url": noise });
        for draft in [noise, inside.to_string()].iter().flat_map(|text| parse_pasted(text)).flatten() {
            assert!(entry::check_name(&draft.name).is_ok(), "{}", draft.name);
            entry::describe(&draft.config);
        }
    }
    assert!(parse_pasted(&format!("{{\"a\":{}", "[".repeat(100_000))).is_err());
}
