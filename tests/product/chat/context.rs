//! Summarising when the context fills.

use readback_testkit::providers::{Turn, Wire};
use serde_json::json;

use super::{Chat, reference};

const LONG: &str =
    "store('kept', 'in the store'); return 'filler '.repeat(5000) + 'the needle' + ' filler'.repeat(5000)";

#[test]
fn an_overflow_is_summarised_away_and_references_keep_working() {
    for wire in Wire::ALL {
        let chat = Chat::new([Turn::script(LONG), Turn::say("That was long.")]);
        let session = chat.say(&["--model", &wire.model(), "The first request."]).session();
        let source = reference(&chat.providers.last_request());

        chat.providers.then([Turn::Overflow, Turn::say("The gist.")]);
        chat.providers.then([Turn::call("read_source", json!({"source": source, "find": "needle"}))]);
        chat.providers.then([Turn::script("return load('kept')"), Turn::say("Done.")]);
        let events = chat.say(&["--session", &session, "The second request."]);
        assert!(events.results()[0].contains("the needle") && events.results()[1].ends_with("in the store"));
        assert_eq!(events.end()["totals"]["chat"]["input"], 400, "the summary is paid for too");

        let requests = Vec::from_iter(chat.providers.received().iter().map(|request| request.body.to_string()));
        assert!(requests[3].contains("The first request.") && !requests[3].contains("The second request."));
        for request in [&requests[4], &chat.go_on(&session, &["After a restart."])] {
            assert!(["The gist.", &source, "The second request."].iter().all(|words| request.contains(words)));
            assert!(!request.contains("The first request.") && request.len() < 12_000, "{request}");
        }
        assert!(chat.home.run(&["session", "show", &session]).ok().stdout.contains("The first request."));
    }
}

#[test]
fn a_known_window_is_summarised_before_it_overflows_even_in_mid_turn() {
    let chat = Chat::new([Turn::script(LONG), Turn::say("Gist one."), Turn::script(&LONG.replace("needle", "pin"))]);
    chat.providers.then([Turn::say("Gist two."), Turn::say("Done.")]);
    chat.home.set(
        "models.json",
        &["providers", "compatible", "models"],
        json!([{"id": "scripted", "contextWindow": 6000}]),
    );
    let events = chat.say(&["Go."]);
    assert!(chat.providers.received()[3].body.to_string().contains("Gist one."));
    let last = chat.providers.last_request();
    assert!(last.contains("Gist two.") && !last.contains("Gist one.") && !last.contains("filler"));
    assert!(events.messages("toolResult").len() == 2 && last.matches("(from codemode)").count() == 2, "{last}");

    let meter = chat.session(&["context", &events.session()]);
    let parts = ["system", "tools", "summary", "conversation", "attachments", "toolResults"];
    assert_eq!(parts.map(|part| meter[part].as_u64().unwrap()).iter().sum::<u64>(), 130);
    assert!(meter["used"] == 130 && meter["window"] == 6000 && meter["summary"] != 0, "{meter}");
}

#[test]
fn a_message_that_is_too_long_by_itself_fails_and_the_session_recovers() {
    let chat = Chat::new([Turn::Overflow]);
    chat.home.run_with_input(&["chat", "-"], &"long ".repeat(9000)).fails(1, &["Send less"]);
    // The transcript is too long as well, so it is read in two parts.
    chat.providers.then([Turn::Overflow, Turn::Overflow, Turn::say("Half."), Turn::say("Whole.")]);
    let request = chat.go_on(&chat.newest_session(), &["Shorter, then."]);
    assert!(request.contains("Whole.") && request.contains("Shorter, then.") && !request.contains("long long"));
}

#[test]
fn a_session_can_be_summarised_on_request() {
    let chat = Chat::new([Turn::say("An answer of some length."), Turn::say("The gist.")]);
    let session = chat.say(&["The first request."]).session();
    chat.home.run(&["session", "summarise", &session]).ok();
    let request = chat.go_on(&session, &["More."]);
    assert!(request.contains("The gist.") && !request.contains("The first request."));
}
