//! `chat` and `session`, against a stand-in that refuses what the real providers refuse.

mod attachments;
mod context;
mod faults;
mod main_job;
mod prompt;
mod sessions;
mod skills;
mod turns;

use readback_testkit::providers::{Providers, Turn};
use readback_testkit::{Home, Output, tests_path};
use serde_json::{Value, json};

struct Chat {
    home: Home,
    providers: Providers,
}

/// The events of one `chat --json`.
struct Events(Vec<Value>);

impl Chat {
    fn new(turns: impl IntoIterator<Item = Turn>) -> Self {
        let providers = Providers::start(turns);
        Self { home: Home::new().with_providers(&providers), providers }
    }

    fn with_tracker(self, extra: Value) -> Self {
        Self { home: self.home.with_tracker(extra), ..self }
    }

    /// Declares the tools of `stand-ins/steps.mjs` to the model.
    fn with_steps(self) -> Self {
        let (script, log) = (tests_path("stand-ins/steps.mjs"), self.home.file("steps.log", ""));
        let entry = json!({"command": "node", "args": [script], "env": {"LOG": log}, "exposure": "direct"});
        Self { home: self.home.with_server("steps", entry), ..self }
    }

    fn steps_log(&self) -> String {
        std::fs::read_to_string(self.home.folder().join("steps.log")).unwrap()
    }

    #[track_caller]
    fn say(&self, arguments: &[&str]) -> Events {
        Events::of(self.home.run(&[&["chat", "--json"], arguments].concat()).ok())
    }

    /// A turn that the model answers with "Fine.", and the request that it made.
    #[track_caller]
    fn go_on(&self, session: &str, arguments: &[&str]) -> String {
        self.providers.then([Turn::say("Fine.")]);
        self.say(&[&["--session", session], arguments].concat());
        self.providers.last_request()
    }

    #[track_caller]
    fn session(&self, arguments: &[&str]) -> Value {
        self.home.run(&[&["session", "--json"], arguments].concat()).ok().json()
    }

    fn newest_session(&self) -> String {
        text(&self.session(&["list"])[0]["id"])
    }
}

impl Events {
    fn of(output: Output) -> Self {
        Self(output.lines())
    }

    fn named<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Value> {
        self.0.iter().filter(move |event| event["type"] == kind)
    }

    fn end(&self) -> &Value {
        self.named("turnEnded").next().expect("the turn's end")
    }

    fn session(&self) -> String {
        text(&self.end()["session"])
    }

    fn messages(&self, kind: &str) -> Vec<&Value> {
        self.named("messageAdded").map(|event| &event["message"]).filter(|it| it["body"]["type"] == kind).collect()
    }

    /// What the model was told of each call, abridged.
    fn results(&self) -> Vec<String> {
        self.messages("toolResult").iter().map(|message| text(&message["body"]["text"])).collect()
    }
}

#[track_caller]
fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("not text: {value}")).to_owned()
}

/// The first source reference in a text.
#[track_caller]
fn reference(text: &str) -> String {
    let is_hash = |reference: &&str| reference[7..].chars().all(|c| c.is_ascii_hexdigit());
    let found = text.match_indices("source:").filter_map(|(at, _)| text.get(at..at + 39)).find(is_hash);
    found.unwrap_or_else(|| panic!("no reference in {text}")).to_owned()
}

/// The text of the last tool message in a Chat Completions request.
fn last_result(request: &Value) -> String {
    text(&request["messages"].as_array().unwrap().iter().rfind(|message| message["role"] == "tool").unwrap()["content"])
}
