//! A turn's requests: every wire format, the cache, instructions, and the runaway limit.

use readback_testkit::Terminal;
use readback_testkit::providers::{Turn, Wire};
use serde_json::{Value, json};

use super::{Chat, Events};

#[test]
fn a_session_moves_between_all_four_apis_with_a_restart_between_turns() {
    let chat = Chat::new([]);
    let mut session = Vec::new();
    for (number, wire) in Wire::ALL.into_iter().chain(Wire::ALL).enumerate() {
        chat.providers.then([Turn::script(&format!("return 'result ' + {number}")), Turn::say("Grüße 🧾")]);
        let (model, known) = (wire.model(), Vec::from_iter(session.iter().map(String::as_str)));
        let events = chat.say(&[&["--model", &model, "Go."], &known[..]].concat());
        session = vec!["--session".to_owned(), events.session()];

        let request = chat.providers.last_request();
        assert!((0..=number).all(|earlier| request.contains(&format!("result {earlier}"))), "{request}");
        let pieces = events.named("replyProgress").map(|event| &event["progress"]).filter(|it| it["type"] == "text");
        assert_eq!(String::from_iter(pieces.filter_map(|piece| piece["text"].as_str())), "Grüße 🧾");
        let reply = &events.messages("assistant")[1]["body"];
        assert_eq!(reply["blocks"][0], json!({"type": "reasoning", "text": "Weighing it up."}));
        let usage = &reply["totals"]["total"];
        assert_eq!([&usage["input"], &usage["cacheRead"], &usage["output"]], [200, 40, 20], "{wire:?}");
        assert_eq!(usage["cost"].as_f64().is_some_and(|cost| cost > 0.0), wire != Wire::Completions);
    }
    chat.go_on(&session[1], &["The last model stays."]);
    assert!(chat.providers.received().last().unwrap().path.contains("gemini"));
}

#[test]
fn an_effort_stays_with_its_session_and_goes_only_to_a_model_that_has_one() {
    let chat = Chat::new([Turn::say("Yes.")]);
    chat.home.run(&["chat", "--effort", "hard", "Go."]).fails(2, &["xhigh"]);
    chat.home.run(&["chat", "--effort", "high", "Go."]).fails(0, &["takes no effort"]);
    let session = chat.newest_session();
    assert!(chat.go_on(&session, &["--model", &Wire::Responses.model(), "More."]).contains(r#""effort":"high""#));
    chat.home.set("models.json", &["providers", "compatible", "models"], json!([{"id": "own", "reasoning": true}]));
    assert!(chat.go_on(&session, &["--model", "compatible/own", "More."]).contains(r#""reasoning_effort":"high""#));
    assert!(!chat.go_on(&session, &["--effort", "default", "More."]).contains("reasoning_effort"));
}

#[test]
fn the_tokens_of_a_cut_reply_count_where_the_provider_had_stated_them() {
    for wire in [Wire::Anthropic, Wire::Gemini] {
        let chat = Chat::new([Turn::Cut(Turn::say("Half").into()), Turn::say("Whole.")]);
        let events = chat.say(&["--model", &wire.model(), "Go."]);
        let used = &events.end()["totals"]["chat"];
        assert_eq!([&used["input"], &used["cacheRead"], &used["output"]], [200, 40, 11], "{wire:?}");
        assert_eq!(chat.session(&["show", &events.session()])["totals"]["chat"]["input"], 200);
        assert_eq!(chat.session(&["context", &events.session()])["used"], 130);
    }
}

#[test]
fn each_request_starts_with_the_one_before() {
    let echo = "return (await tools.mcp__linear__echo({ n: 1 })).n";
    let chat = Chat::new([Turn::script(echo), Turn::script(echo), Turn::say("Done.")]).with_tracker(json!({}));
    chat.go_on(&chat.say(&["Go."]).session(), &["More."]);
    for pair in chat.providers.received().windows(2) {
        let (before, after) = (&pair[0].body, &pair[1].body);
        assert_eq!(before["tools"].to_string(), after["tools"].to_string());
        let (before, after) = (before["messages"].to_string(), after["messages"].to_string());
        assert!(after.starts_with(before.trim_end_matches(']')), "{before}\n{after}");
    }
}

#[test]
fn calls_that_share_an_index_both_run() {
    let piece = |call: Value| json!({"choices": [{"index": 0, "delta": {"tool_calls": [call]}}]});
    let start =
        |id: &str| piece(json!({"index": 0, "id": id, "function": {"name": "codemode", "arguments": "{\"code\":"}}));
    let rest = |text: &str| piece(json!({"index": 0, "function": {"arguments": text}}));
    let end = json!({"choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls"}]});
    let events = [start("a"), rest("\"return 1\"}"), start("b"), rest("\"return 2\"}"), start("c"), rest("\"ret"), end];
    let results = Chat::new([Turn::events(&events), Turn::say("Done.")]).say(&["Go."]).results();
    assert!(
        results[0].ends_with("\n1") && results[1].ends_with("\n2") && results[2].starts_with("Not run."),
        "{results:?}"
    );
}

#[test]
fn instructions_hold_for_all_sessions_or_for_one() {
    let chat = Chat::new([Turn::say("Ja."), Turn::say("Ja.")]);
    chat.home.set("settings.json", &["instructions"], "Answer in German.".into());
    let session = chat.say(&["--instructions", "Use no lists.", "Go."]).session();
    let output = chat.home.run_with_input(&["chat", "-"], "From a pipe.").ok();
    assert_eq!(output.stdout, "Ja.\n");
    let other = chat.providers.last_request();
    assert!(other.contains("Answer in German.") && other.contains("From a pipe.") && !other.contains("Use no lists."));
    let own = chat.go_on(&session, &["More."]);
    assert!(own.contains("Answer in German.") && own.contains("Use no lists."));
}

#[test]
fn a_runaway_loop_stops_after_200_replies_and_asks() {
    // A call with malformed arguments needs no run, and a reply with no reasoning keeps the requests small.
    let call = json!({"index": 0, "id": "a", "function": {"name": "codemode", "arguments": "{"}});
    let again = Turn::events(&[json!({"choices": [{"delta": {"tool_calls": [call]}, "finish_reason": "tool_calls"}]})]);
    let asked = Chat::new(vec![again.clone(); 201].into_iter().chain([Turn::say("Done.")]));
    let mut terminal = Terminal::start(asked.home.command(&["chat", "Go."]));

    let alone = Chat::new(vec![again; 200]);
    let events = Events::of(alone.home.run(&["chat", "--json", "--yes", "Go."]).fails(1, &["200 times", "go on"]));
    assert_eq!((events.results().len(), &events.end()["error"]["code"]), (200, &json!("limit")));
    alone.go_on(&events.session(), &["Stop that."]);

    assert!(terminal.answer("y").contains("200 times"));
    assert_eq!(terminal.finish().ok().stdout, "Done.\n");
}
