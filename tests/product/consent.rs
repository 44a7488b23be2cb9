//! Hosted readers get text only from the origins that the person has allowed.

use readback_testkit::{Home, Services, Terminal};
use serde_json::json;

const FETCH: &str = "const order = await tools.mcp__linear__get_order({ id: 'B-1' });";
const QUESTION: &str = "{ late: { type: 'bool', instructions: 'Is it late?' } }";

fn hosted(server: serde_json::Value) -> (Home, Services) {
    let services = Services::start(json!({}));
    let home = Home::new().with_tracker(server).with_services(&services);
    home.set("settings.json", &["defaultClassifier"], Services::JEV.into());
    (home, services)
}

fn classify(state: &str) -> String {
    format!("return await classify({state}, {QUESTION})")
}

#[test]
fn a_servers_text_needs_its_own_flag_or_setting() {
    let (home, services) = hosted(json!({}));
    let code = format!("{FETCH} {}", classify("order.text.toUpperCase()"));
    let report = home.script(&code, &["--yes"]);
    assert!(report["error"].as_str().unwrap().contains("--allow-hosted linear"), "{report}");
    let pi_style = format!(
        "{FETCH} const jev = await models.getModelOfType('classifier', 'cloudflare-workers-ai', 'typesafe/jev');
         await models.classify(jev, {{ state: order.text, questions: {QUESTION} }})"
    );
    assert!(home.error(&pi_style).contains("--allow-hosted linear"));
    assert_eq!(services.seen()["classified"], 0);

    assert_eq!(home.script(&code, &["--allow-hosted", "linear"])["ok"], true);
    home.set("mcp.json", &["mcpServers", "linear", "allowHostedReaders"], true.into());
    home.value(&code.replace("toUpperCase", "toLowerCase"));
    assert_eq!(services.seen()["classified"], 2);
}

#[test]
fn text_keeps_its_origin_through_a_session_a_store_and_an_old_source() {
    let (home, services) = hosted(json!({}));
    let code =
        format!("if (inputs.fetch) {{ {FETCH} store('note', order.text); return; }} {}", classify("load('note')"));
    let first = home.script(&code, &["--save", "keeper", "--input", "fetch=yes"]);
    let (session, source) = (first["session"].as_str().unwrap(), &home.trace(&first)[0]["source"]);

    let in_session = home.script(&classify("'retyped words'"), &["--session", session]);
    let from_store = home.run(&["script", "keeper", "--json"]).json();
    let from_source = home.script(&classify(&format!("(await readSource({source})).slice(1)")), &[]);
    for report in [in_session, from_store, from_source] {
        assert!(report["error"].as_str().is_some_and(|error| error.contains("the server \"linear\"")), "{report}");
    }
    assert_eq!(services.seen()["classified"], 0);
    home.value(&classify("'words of my own'"));
}

#[test]
fn a_workspace_is_an_origin() {
    let (home, services) = hosted(json!({}));
    home.file("notes/a.txt", "It is late.");
    let code = classify("await tools.read({ path: 'a.txt' })");
    assert_eq!(home.script(&code, &["--workspace", "notes"])["ok"], false);
    assert_eq!(services.seen()["classified"], 0);
    assert_eq!(home.script(&code, &["--workspace", "notes", "--allow-hosted", "notes"])["ok"], true);
}

#[test]
fn bash_is_an_origin_of_its_own() {
    let (home, services) = hosted(json!({}));
    home.file("notes/a.txt", "");
    home.file("private.txt", "It is late.");
    let code = classify("(await tools.bash({ command: 'cat ../private.txt' })).output");
    let run = |allowed| home.script(&code, &["--yes", "--workspace", "notes", "--allow-hosted", allowed]);
    assert!(run("notes")["error"].as_str().unwrap().contains("--allow-hosted bash"));
    assert_eq!(services.seen()["classified"], 0);
    assert_eq!(run("bash")["ok"], true);
}

#[test]
fn naming_a_file_and_a_hosted_reader_together_is_consent_and_a_default_reader_is_not() {
    let (home, services) = hosted(json!({}));
    home.file("a.txt", "It is late.");
    home.file("late.json", r#"{"type": "bool", "instructions": "Is it late?"}"#);
    let command = ["classify", "a.txt", "--question", "late.json", "--json"];
    home.run(&command).fails(1, &["--allow-hosted"]);
    assert_eq!(services.seen()["classified"], 0);
    let line = home.run(&[&command[..], &["--reader", Services::JEV]].concat()).ok().json();
    assert_eq!(line, json!({"id": "a.txt", "answer": {"type": "bool", "probability": 0.1}}));
}

#[test]
fn many_calls_ask_once() {
    let (home, services) = hosted(json!({}));
    let code = format!(
        "{FETCH} const ends = await Promise.allSettled([1, 2, 3].map((n) => classify(order.text + n, {QUESTION})));
         return ends.filter((end) => end.status === 'fulfilled').length"
    );
    home.file("script.js", code);
    for (answer, answered) in [("n", 0), ("y", 3)] {
        let mut terminal = Terminal::start(home.command(&["script", "script.js", "--json"]));
        let question = terminal.answer(answer);
        assert!(question.contains("\"linear\"") && question.contains(Services::JEV), "{question}");
        assert_eq!(terminal.finish().json()["value"], answered);
        assert_eq!(services.seen()["classified"], answered);
    }
}
