//! The model's tools at work: scripts, `extract`, `read_source` and declared tools.

use readback_testkit::providers::Turn;
use readback_testkit::{Home, Services};
use serde_json::{Value, json};

use super::{Chat, Events, last_result, reference, text};

const TRIAGE: &str = r#"
const { issues } = await tools.mcp__linear__list_issues({ team: "RB", state: "open", limit: 250 });
const tone = { type: "choice", instructions: "How do the writers sound?", criteria: { calm: "Calm", annoyed: "Annoyed" } };
const rows = await Promise.all(issues.map(async (issue) => {
  const { comments } = await tools.mcp__linear__list_comments({ issueId: issue.identifier });
  const answers = await classify({ ...issue, comments }, { tone });
  return { id: issue.identifier, tone: answers.tone.choice };
}));
store("rows", rows);
const count = (tone) => rows.filter((row) => row.tone === tone).length;
return { calm: count("calm"), annoyed: count("annoyed") };"#;

fn hosted(services: &Services) -> Home {
    let home = Home::new().with_tracker(json!({"allowHostedReaders": true})).with_services(services);
    home.set("settings.json", &["defaultClassifier"], Services::JEV.into());
    home.set("settings.json", &["defaultExtractor"], Services::CLAIRIC.into());
    home
}

#[test]
fn triage_returns_its_counts_and_no_comment_reaches_the_model() {
    let later = r#"return load("rows").filter((row) => row.tone === "annoyed").map((row) => row.id).slice(0, 2);"#;
    let calls = [TRIAGE, later].map(|code| json!({"name": "codemode", "arguments": {"code": code}}));
    let services = Services::start(json!({"calls": calls}));
    let home = hosted(&services);
    let events = Events::of(home.run(&["chat", "--json", "Triage the open issues."]).ok());

    let results = events.results();
    assert!(results[0].ends_with(r#"{"calm":156,"annoyed":11}"#), "{results:?}");
    assert!(results[1].ends_with(r#"["RB-15","RB-30"]"#), "{results:?}");
    let trace = home.trace(&events.messages("toolResult")[0]["body"]);
    assert_eq!(trace.iter().filter(|call| call["status"] == "ok").count(), 335);
    let seen = services.seen();
    assert_eq!(seen["classified"], 167);
    let sent = seen["chats"].to_string();
    assert!(sent.contains("RB-15") && !["getting annoying", "Thanks for looking"].iter().any(|it| sent.contains(it)));

    let totals = &events.end()["totals"];
    assert_eq!((&totals["chat"]["input"], &totals["specialists"]["input"]), (&json!(300), &json!(167 * 300)));
    assert_eq!(totals["total"]["cost"], Value::Null, "the chat model has no price");
    let session = |command| home.run(&["session", command, &events.session(), "--json"]).ok().json();
    assert_eq!(session("show")["totals"]["total"], totals["total"]);
    let meter = session("context");
    assert!(
        meter["toolBytes"].as_u64().unwrap() > 80_000 && meter["toolBytesShown"].as_u64().unwrap() < 200,
        "{meter}"
    );
}

#[test]
fn the_order_note_gives_its_fields_and_a_correction_is_told_once() {
    let fields = json!({"total": "number", "due": "date", "carrier": "text"});
    let arguments = json!({"tool": "mcp__linear__get_order", "args": {"id": "B-1001"}, "fields": fields, "referenceDate": "2026-10-24"});
    let services = Services::start(json!({"calls": [{"name": "extract", "arguments": arguments}]}));
    let home = hosted(&services);
    let session = Events::of(home.run(&["chat", "--json", "When is B-1001 due?"]).ok()).session();

    let last_request = || services.seen()["chats"].as_array().unwrap().last().unwrap()["body"].clone();
    let told = last_result(&last_request());
    let source = reference(&told);
    let expected = json!({
        "values": {"total": 42.1, "due": "2026-11-02", "carrier": null},
        "uncertain": {"carrier": {"guess": "UPS", "confidence": 0.62}},
        "fullResult": source,
    });
    assert_eq!(serde_json::from_str::<Value>(&told).unwrap(), expected);
    let note = "Order #B-1001 confirmed\nOrder total $42.10\nArrives Nov 2\nCarrier: maybe UPS";
    assert_eq!(home.run(&["source", &source]).ok().stdout, note);

    let field = text(&home.run(&["review", "list", "--json"]).ok().json()[0]["id"]);
    home.run(&["review", "correct", &field, "Pony Express"]).ok();
    for prompt in ["Who carries it?", "Thanks."] {
        home.run(&["chat", "--session", &session, prompt]).ok();
        assert_eq!(last_request().to_string().matches("Pony Express").count(), 1);
    }
}

#[test]
fn a_long_result_is_cut_and_can_be_read_in_parts() {
    let script = r#"return "START " + "한🧾".repeat(9000) + " the needle " + "한🧾".repeat(9000) + " END";"#;
    let chat = Chat::new([Turn::script(script), Turn::say("Long.")]);
    let session = chat.say(&["Go."]).session();
    let told = last_result(&chat.providers.received()[1].body);
    assert!(told.len() <= 20_000 && told.contains("START 한") && told.ends_with("🧾 END") && !told.contains("needle"));

    let source = reference(&told);
    let read = |arguments| ("read_source".to_owned(), arguments);
    let reads = vec![read(json!({"source": source, "find": "NEEDLE"})), read(json!({"source": source, "limit": 7}))];
    chat.providers.then([Turn::Call(reads), Turn::say("Found.")]);
    let results = chat.say(&["--session", &session, "Find it."]).results();
    assert!(results[0].contains("🧾 the needle 한") && results[1].starts_with("START 한\n"), "{results:?}");
}

#[test]
fn only_a_direct_tool_is_declared_and_it_passes_the_gate() {
    let calls = [("mcp__linear__echo", json!({"n": 7})), ("mcp__linear__close_issue", json!({"issueId": "RB-1"}))];
    let calls = Turn::Call(calls.map(|(name, arguments)| (name.into(), arguments)).into());
    let exposure = json!({"toolExposure": {"echo": "direct", "close_issue": "direct"}});
    let chat = Chat::new([calls, Turn::call("no_such_tool", json!({})), Turn::say("Done.")]).with_tracker(exposure);
    let results = chat.say(&["Go."]).results();

    let first = &chat.providers.received()[0].body;
    let declared =
        Vec::from_iter(first["tools"].as_array().unwrap().iter().map(|tool| text(&tool["function"]["name"])));
    assert_eq!(declared, ["codemode", "extract", "read_source", "mcp__linear__echo", "mcp__linear__close_issue"]);
    assert_eq!(results[0], r#"{"n":7}"#);
    assert!(results[1].contains("--allow") && chat.home.effects().is_empty(), "{results:?}");
    assert!(results[2].contains("no_such_tool"));
}

#[test]
fn the_model_works_in_the_workspace_and_reads_a_command_as_plain_text() {
    let calls = [
        ("write", json!({"path": "a.txt", "content": "one \"1\"\n"})),
        ("edit", json!({"path": "a.txt", "edits": [{"oldText": "one", "newText": "two"}]})),
        ("bash", json!({"command": "cat a.txt; exit 3"})),
        ("read", json!({"path": "../a.txt"})),
    ];
    let chat = Chat::new([Turn::Call(calls.map(|(name, given)| (name.into(), given)).into()), Turn::say("Done.")]);
    let results = chat.say(&["--workspace", ".", "--yes", "Go."]).results();
    assert_eq!(results[2], "two \"1\"\n\nCommand exited with code 3.");
    assert!(results[3].contains("outside the workspace"), "{results:?}");
}

#[test]
fn neighbouring_calls_that_only_read_run_together_and_answer_in_order() {
    let meet = |n: u32| ("mcp__steps__meet".to_owned(), json!({"n": n}));
    let chat = Chat::new([Turn::Call(vec![meet(1), meet(2)]), Turn::say("Done.")]).with_steps();
    assert_eq!(chat.say(&["Go."]).results(), ["met 1", "met 2"]);
}
