//! After any fault, the next request is valid for every provider and nothing typed is lost.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Child, Command};

use readback_testkit::providers::{KEY, Turn, Wire};
use readback_testkit::{Home, Output, Terminal, eventually};
use serde_json::json;

use super::{Chat, Events, last_result, text};

fn signal(child: &Child, name: &str) {
    assert!(Command::new("kill").args([name, &child.id().to_string()]).status().unwrap().success());
}

/// Reads a `chat --json`'s events until one holds `words`.
fn wait_for_event(child: &mut Child, words: &str) {
    let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains(words)), "no event with {words}");
}

/// Asks each provider in turn, and gives the requests.
fn ask_everyone(chat: &Chat, session: &str) -> [String; 4] {
    Wire::ALL.map(|wire| chat.go_on(session, &["--model", &wire.model(), "And now?"]))
}

#[test]
fn a_cut_stream_and_a_rate_limit_are_retried_in_plain_sight() {
    let limited = Turn::json(429, json!({"error": {"message": "Slow down"}}));
    let cut = |turn| Turn::Cut(Box::new(turn));
    let chat = Chat::new([cut(Turn::script("return 'ran'")), limited, Turn::say("Whole.")]);
    let output = chat.home.run(&["chat", "Go."]).fails(0, &["broke off", "Slow down", "Trying again in"]);
    assert_eq!(output.stdout, "Whole.\n");
    assert_eq!(chat.home.run(&["runs", "--json"]).ok().json(), json!([]));
}

#[test]
fn a_failed_turn_keeps_what_was_typed_and_can_be_tried_again() {
    let limited = Turn::json(429, json!({"error": {"message": "Slow down"}}));
    let cut = Turn::Cut(Turn::say("Half a thought").into());
    let chat = Chat::new([limited.clone(), limited, cut]);
    assert_eq!(chat.home.run(&["chat", "Remember the milk."]).fails(1, &["broke off"]).stdout, "");
    let session = chat.newest_session();
    assert!(chat.home.run(&["session", "show", &session]).ok().stdout.contains("Half a thought"));

    assert!(chat.go_on(&session, &["--retry"]).contains("Remember the milk."));
    for request in ask_everyone(&chat, &session) {
        assert!(request.contains("Remember the milk.") && !request.contains("Half a thought"));
    }
}

#[test]
fn reasoning_that_the_model_refuses_does_not_block_the_session() {
    let stale = || Turn::json(400, json!({"error": {"message": "Invalid `signature` in `thinking` block"}}));
    let chat = Chat::new([Turn::say("First."), stale(), Turn::say("Second.")]);
    let session = chat.say(&["--model", &Wire::Anthropic.model(), "Go."]).session();
    chat.home.run(&["chat", "--session", &session, "More."]).fails(0, &["refused its earlier reasoning"]);
    let request = chat.go_on(&session, &["And now?"]);
    assert!(request.contains("First.") && request.matches("signedFor").count() == 1, "{request}");

    chat.providers.then([stale(), stale()]);
    chat.home.run(&["chat", "--session", &session, "Again."]).fails(1, &["Invalid `signature`"]);
}

#[test]
fn a_reply_with_no_answer_is_named_and_left_out_of_the_next_request() {
    for delta in [json!({"content": ""}), json!({"reasoning_content": "Hm."})] {
        let chat = Chat::new([Turn::events(&[json!({"choices": [{"delta": delta, "finish_reason": "stop"}]})])]);
        chat.home.run(&["chat", "Remember the milk."]).fails(0, &["without an answer"]);
        assert!(ask_everyone(&chat, &chat.newest_session()).iter().all(|request| !request.contains("Hm.")));
    }
}

#[test]
fn a_model_that_cannot_be_used_names_the_cause_and_the_next_step() {
    let home = Home::new();
    home.run(&["chat", "Go."]).fails(1, &["No chat model", "--model"]);
    home.run(&["chat", "--model", "nowhere/x", "Go."]).fails(1, &["no provider", "models.json"]);
    home.run(&["chat", "--model", "openai/gpt-5", "Go."]).fails(1, &["OPENAI_API_KEY"]);
    home.run(&["chat", "--model", "gpt-5", "Go."]).fails(2, &["provider/id"]);
    assert_eq!(home.run(&["session", "list", "--json"]).ok().json(), json!([]));

    let refused = Chat::new([Turn::json(401, json!({"error": {"message": format!("Bad key {KEY}")}}))]);
    refused.home.run(&["chat", " \n"]).fails(2, &["empty"]);
    refused.home.run(&["chat", "--session", "nope", "Go."]).fails(1, &["session list"]);
    refused.home.run(&["chat", "Go."]).fails(1, &["401", "Check its key"]);
    assert!(!refused.session(&["export", &refused.newest_session()]).to_string().contains(KEY));
}

#[test]
fn an_unreachable_model_is_named() {
    // The port stays ours, and each connection to it is closed at once.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let home = Home::new();
    home.set("models.json", &["providers", "own"], json!({"baseUrl": address, "api": "openai-completions"}));
    home.run(&["chat", "--model", "own/any", "Keep this."]).fails(1, &["Could not reach", &address, "is running"]);
    assert_eq!(home.run(&["session", "list", "--json"]).ok().json()[0]["title"], "Keep this.");
}

#[test]
fn stop_ends_a_stream_a_wait_and_a_script() {
    let long_wait = Turn::Raw(429, "retry-after: 59\r\n", "{}".into());
    let moments = [
        (Turn::Stall(Turn::say("Unfinished").into()), "\"type\":\"text\""),
        (long_wait, "\"type\":\"retry\""),
        (Turn::script("for (;;);"), "runStarted"),
    ];
    for (turn, event) in moments {
        let chat = Chat::new([turn]);
        let mut child = chat.home.spawn(&["chat", "--json", "Remember the milk."], "");
        wait_for_event(&mut child, event);
        let session = chat.newest_session();
        chat.home.run(&["chat", "--session", &session, "Me too."]).fails(1, &["Another Readback process"]);
        chat.home.run(&["session", "delete", &session]).fails(1, &["Another Readback process"]);
        signal(&child, "-INT");
        Output::from(child.wait_with_output().unwrap()).fails(1, &["Stopped."]);
        let request = chat.go_on(&session, &["And now?"]);
        assert!(request.contains("Remember the milk.") && !request.contains("Unfinished"), "{request}");
    }
}

#[test]
fn calls_cut_off_by_stop_or_a_crash_say_so_and_are_not_run_again() {
    for (ending, wire) in [("-INT", Wire::Anthropic), ("-KILL", Wire::Responses), ("-KILL", Wire::Gemini)] {
        let steps = (1..=3).map(|n| ("mcp__steps__step".into(), json!({"n": n})));
        let chat = Chat::new([Turn::Call(steps.collect())]).with_steps();
        let child = chat.home.spawn(&["chat", "--json", "--yes", "--model", &wire.model(), "Take three steps."], "");
        eventually("the second step", || chat.steps_log().contains("step 2").then_some(()));
        signal(&child, ending);
        let output = Output::from(child.wait_with_output().unwrap());
        if ending == "-INT" {
            assert_eq!(Events::of(output).end()["error"]["code"], "cancelled");
            eventually("the cancellation", || chat.steps_log().contains("cancelled").then_some(()));
        }
        for request in ask_everyone(&chat, &chat.newest_session()) {
            let said = ["Take three steps.", "step 1 done", "may have taken effect", "Not run"];
            assert!(said.iter().all(|words| request.contains(words)) && !request.contains("late answer"), "{request}");
        }
        assert_eq!(chat.steps_log().replace("cancelled\n", ""), "step 1\nstep 2\n");
    }
}

#[test]
fn a_crash_while_the_model_thinks_loses_nothing_typed() {
    let chat = Chat::new([Turn::Stall(Turn::say("Unfinished").into())]);
    let mut child = chat.home.spawn(&["chat", "--json", "Remember the milk."], "");
    wait_for_event(&mut child, "replyProgress");
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(ask_everyone(&chat, &chat.newest_session()).iter().all(|request| request.contains("Remember the milk.")));
}

#[test]
fn a_crash_mid_reply_keeps_its_words_and_names_the_cause() {
    let chat = Chat::new([Turn::Stall(Turn::say("Unfinished").into())]);
    let mut child = chat.home.spawn(&["chat", "--json", "Go."], "");
    let log = chat.home.path().join("readback.db-wal");
    let is_saved = || String::from_utf8_lossy(&std::fs::read(&log).unwrap_or_default()).contains("ished");
    eventually("the words on disk", || is_saved().then_some(()));
    let session = chat.newest_session();
    let shown = || chat.home.run(&["session", "show", &session]).ok().stdout;
    assert!(!shown().contains("crashed"), "a live turn is left alone");
    child.kill().unwrap();
    child.wait().unwrap();
    for shown in [shown(), shown()] {
        assert!(shown.contains("> Unfinished") && shown.matches("crashed or was killed").count() == 1, "{shown}");
    }
    assert!(!chat.go_on(&session, &["--retry"]).contains("Unfinished"));
}

#[test]
fn after_a_crash_the_model_is_told_which_calls_took_effect_and_what_a_resume_did() {
    let code = "for (let n = 3; n < 33; n++) await tools.steps.step({ n });
        await Promise.all([tools.linear.close_issue({ issueId: 'RB-1' }), tools.steps.step({ n: 2 })])";
    let chat = Chat::new([Turn::script(code)]).with_steps().with_tracker(json!({}));
    let mut terminal = Terminal::start(chat.home.command(&["chat", "--allow", "step", "Go."]));
    terminal.wait_for("[n]o: ");
    eventually("the last step", || chat.steps_log().contains("step 2\n").then_some(()));
    terminal.kill();

    let session = chat.newest_session();
    let told = last_result(&chat.go_on(&session, &["--retry"]).parse().unwrap());
    let step = |n| format!("\n- mcp__steps__step({{\"n\":{n}}})");
    for section in [
        format!("may have taken effect:{}\nCalls", step(2)),
        format!("already took effect:{}\nCalls", String::from_iter((3..33).map(step))),
        "never sent, and changed nothing:\n- mcp__linear__close_issue".into(),
    ] {
        assert!(told.contains(&section), "{section} is not in: {told}");
    }

    let run = text(&chat.home.run(&["runs", "--json"]).json()[0]["id"]);
    let rest = "await tools.steps.step({ n: 3 }); await tools.steps.step({ n: 99 }); return 'all sent'";
    chat.home.run_with_input(&["replay", &run, "--yes", "--script", "-"], rest).ok();
    for request in ask_everyone(&chat, &session) {
        assert!(request.matches("The user resumed").count() == 1 && request.contains(":99}"), "{request}");
    }
}

#[test]
fn a_call_that_was_never_allowed_is_not_said_to_have_taken_effect() {
    let chat = Chat::new([Turn::call("mcp__steps__step", json!({"n": 1}))]).with_steps();
    let mut terminal = Terminal::start(chat.home.command(&["chat", "Go."]));
    terminal.wait_for("[n]o: ");
    let run =
        eventually("the run", || chat.home.run(&["runs", "--json"]).json().get(0).map(|run| json!({"run": run["id"]})));
    eventually("the call", || chat.home.trace(&run).pop());
    terminal.kill();
    let request = chat.go_on(&chat.newest_session(), &["--retry"]);
    assert!(request.contains("never sent") && !request.contains("taken effect"), "{request}");
}
