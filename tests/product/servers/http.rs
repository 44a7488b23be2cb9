//! The protocol over streamable HTTP.

use serde_json::json;

use super::{Remote, assert_says, listed, set};

#[test]
fn arguments_keep_their_digits_whether_the_reply_is_json_or_a_stream() {
    let remote = Remote::start();
    for arguments in
        [r#"{"id": 123456789012345678901234567890}"#, "{\"stream\": true,\n \"id\": 123456789012345678901234567890}"]
    {
        let sent = remote.home("/moved").run(&["mcp", "call", "shop", "echo", arguments]).ok().stdout;
        assert!(sent.contains("123456789012345678901234567890"), "{sent}");
    }
}

#[test]
fn an_expired_session_costs_one_handshake_and_the_tool_runs_once() {
    let remote = Remote::start();
    remote.home("/mcp").value("await tools.mcp__shop__forget({}); await tools.mcp__shop__echo({})");
    assert_eq!(remote.events(), ["initialize", "call forget", "initialize", "call echo"]);
}

#[test]
fn only_a_call_that_was_turned_away_is_sent_again() {
    let remote = Remote::start();
    let code = "const lost = await tools.mcp__shop__drop({}).catch((e) => e.message); await tools.mcp__shop__throttled({}); return lost";
    assert_says(&remote.home("/mcp").value(code), &["may have taken effect"]);
    assert_eq!(remote.events(), ["initialize", "call drop", "429", "call throttled"]);
}

#[test]
fn a_result_past_the_limit_is_refused_and_the_session_lives() {
    let remote = Remote::start();
    let code = "const large = (stream) => tools.mcp__shop__large({mib: 129, stream}).catch((e) => e.message);
        return [await large(false), await large(true), (await tools.mcp__shop__large({mib: 1, stream: true})).text.length]";
    let outcome = remote.home("/mcp").value(code);
    (0..2).for_each(|at| assert_says(&outcome[at], &["128 MiB"]));
    assert_eq!(outcome[2], 1 << 20);
}

#[test]
fn a_stateless_server_gets_its_headers() {
    let remote = Remote::start();
    assert_eq!(remote.home("/stateless").value("return (await tools.mcp__shop__echo({region: 'eu'})).text"), "echo eu");
    let unknown = remote.home("/stateless").run(&["mcp", "prompts", "shop", "greet"]);
    assert!(!unknown.fails(1, &["No method prompts/get"]).stderr.contains("address"));
}

#[test]
fn a_bearer_token_is_sent_and_never_shown() {
    let remote = Remote::start();
    let home = remote.home("/keyed").with_variable("GOOD", "open-sesame").with_variable("BAD", "open-barley");
    set(&home, &["headers", "Authorization"], json!("Bearer ${GOOD}"));
    assert_eq!(listed(&home)["state"], "connected");
    set(&home, &["headers", "Authorization"], json!("Bearer ${BAD}"));
    assert_says(&listed(&home)["error"], &["401", "[secret] is no key", "Check the token"]);

    set(&home, &["headers"], json!({ "X-Api-Key": "${BAD}" }));
    assert_eq!(listed(&home)["state"], "failed");
    assert_says(&listed(&home)["error"], &["401", "That key has lapsed", "Check the token or key"]);
}

#[test]
fn a_wrong_address_says_what_to_try() {
    let remote = Remote::start();
    for (path, words) in [("/old", "legacy SSE"), ("/nothing", "ends in /mcp"), ("/events", "other than MCP")] {
        assert_says(&listed(&remote.home(path))["error"], &[words]);
    }
    let home = remote.home("/mcp");
    set(&home, &["type"], json!("sse"));
    assert_says(&listed(&home)["error"], &["legacy SSE", "/mcp"]);
}
