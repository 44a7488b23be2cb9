//! A scripted stand-in for all four chat APIs. It refuses the requests that the real services refuse.

mod replies;
mod rules;

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, OnceLock};

use serde_json::{Value, json};

use crate::Home;

pub const KEY: &str = "stand-in-secret-key";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wire {
    Completions,
    Responses,
    Anthropic,
    Gemini,
}

impl Wire {
    pub const ALL: [Self; 4] = [Self::Completions, Self::Responses, Self::Anthropic, Self::Gemini];

    /// The provider, model id and `api` that stand for it in `models.json`.
    pub fn names(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Completions => ("compatible", "scripted", "openai-completions"),
            Self::Responses => ("openai", "gpt-5", "openai-responses"),
            Self::Anthropic => ("anthropic", "claude-sonnet-4-6", "anthropic-messages"),
            Self::Gemini => ("google", "gemini-3-flash-preview", "google-generative-ai"),
        }
    }

    pub fn model(self) -> String {
        let (provider, id, _) = self.names();
        format!("{provider}/{id}")
    }
}

/// What the stand-in does with one valid request. Each reply starts with signed reasoning, and counts 100 new input
/// tokens, 20 cached ones and 10 of output.
#[derive(Clone, Debug)]
pub enum Turn {
    Say(String),
    /// Names and arguments.
    Call(Vec<(String, Value)>),
    /// The reply without its terminal signal, and then the connection closes.
    Cut(Box<Turn>),
    /// The same, but the connection stays open until the client leaves.
    Stall(Box<Turn>),
    /// Nothing until the signal is set, and then the turn.
    After(Arc<OnceLock<()>>, Box<Turn>),
    /// Each API's own answer to a prompt that is too long.
    Overflow,
    /// A status, header lines and a body, sent as they are.
    Raw(u16, &'static str, String),
}

impl Turn {
    pub fn say(text: &str) -> Self {
        Self::Say(text.into())
    }

    pub fn call(name: &str, arguments: Value) -> Self {
        Self::Call(vec![(name.into(), arguments)])
    }

    pub fn script(code: &str) -> Self {
        Self::call("codemode", json!({"code": code}))
    }

    pub fn json(status: u16, body: Value) -> Self {
        Self::Raw(status, "content-type: application/json\r\nretry-after: 0\r\n", body.to_string())
    }

    pub fn events(events: &[Value]) -> Self {
        Self::Raw(200, EVENT_STREAM, events.iter().map(replies::event).collect())
    }
}

pub const EVENT_STREAM: &str = "content-type: text/event-stream\r\n";

#[derive(Clone, Debug)]
pub struct Received {
    pub path: String,
    /// The request line and the headers.
    pub head: String,
    pub body: Value,
}

/// The refusal that a valid body gets, if any.
pub type AccountRule = fn(&Value) -> Option<Turn>;

#[derive(Default)]
struct State {
    turns: VecDeque<Turn>,
    received: Vec<Received>,
    refusals: Vec<String>,
    account: Option<AccountRule>,
}

pub struct Providers {
    url: String,
    state: Arc<Mutex<State>>,
}

impl Providers {
    pub fn start(turns: impl IntoIterator<Item = Turn>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let providers = Self { url: format!("http://{}", listener.local_addr().unwrap()), state: Arc::default() };
        providers.then(turns);
        let state = providers.state.clone();
        std::thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                let state = state.clone();
                std::thread::spawn(move || serve(connection, &state));
            }
        });
        providers
    }

    /// Adds to the script.
    pub fn then(&self, turns: impl IntoIterator<Item = Turn>) {
        self.state.lock().unwrap().turns.extend(turns);
    }

    /// Refuses what only some accounts or servers do, without using up a turn.
    pub fn refusing(self, rule: AccountRule) -> Self {
        self.state.lock().unwrap().account = Some(rule);
        self
    }

    pub fn base_url(&self, wire: Wire) -> String {
        match wire {
            Wire::Completions | Wire::Responses => format!("{}/v1", self.url),
            Wire::Anthropic => self.url.clone(),
            Wire::Gemini => format!("{}/v1beta", self.url),
        }
    }

    /// The `providers` object of a `models.json` that reaches each API here.
    pub fn settings(&self) -> Value {
        let provider = |wire: Wire| {
            let (provider, id, api) = wire.names();
            (provider, json!({"baseUrl": self.base_url(wire), "api": api, "apiKey": KEY, "models": [{"id": id}]}))
        };
        Wire::ALL.into_iter().map(provider).collect()
    }

    /// Every request so far. Panics if one was invalid.
    pub fn received(&self) -> Vec<Received> {
        let state = self.state.lock().unwrap();
        assert!(state.refusals.is_empty(), "refused: {:#?}", state.refusals);
        state.received.clone()
    }

    /// The latest request's body, as text to search.
    pub fn last_request(&self) -> String {
        self.received().last().expect("a request").body.to_string()
    }
}

impl Home {
    /// Routes each [`Wire`]'s model to the stand-in. The Chat Completions one is the default.
    pub fn with_providers(self, providers: &Providers) -> Self {
        for (name, provider) in providers.settings().as_object().unwrap() {
            self.set("models.json", &["providers", name], provider.clone());
        }
        self.set("settings.json", &["defaultModel"], Wire::Completions.model().into());
        self
    }
}

fn serve(mut connection: TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let mut reader = BufReader::new(connection.try_clone()?);
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        if reader.read_line(&mut head)? == 0 {
            return Ok(());
        }
    }
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    let path = head.split(' ').nth(1).unwrap_or_default().to_owned();
    let body: Value = serde_json::from_slice(&body).unwrap_or_default();
    let wire = match path.as_str() {
        "/v1/responses" => Wire::Responses,
        "/v1/messages" => Wire::Anthropic,
        path if path.ends_with(":streamGenerateContent?alt=sse") => Wire::Gemini,
        _ => Wire::Completions,
    };

    let (turn, number) = {
        let mut state = state.lock().unwrap();
        let verdict = if head.starts_with("GET") { Ok(()) } else { rules::check(wire, &head, &body) };
        let refusal = state.account.and_then(|rule| rule(&body));
        let turn =
            verdict.and_then(|()| refusal.or_else(|| state.turns.pop_front()).ok_or("the script has ended".into()));
        let turn = turn.unwrap_or_else(|reason| {
            state.refusals.push(format!("{wire:?} {path}: {reason} in {body}"));
            Turn::json(400, json!({"error": {"type": "invalid_request_error", "message": reason}}))
        });
        state.received.push(Received { path, head, body });
        (turn, state.received.len())
    };
    let turn = match turn {
        Turn::After(signal, turn) => {
            signal.wait();
            *turn
        }
        turn => turn,
    };
    let (status, headers, text) = match &turn {
        Turn::Raw(status, headers, text) => (*status, *headers, text.clone()),
        Turn::Overflow => (400, "content-type: application/json\r\n", replies::overflow(wire).to_string()),
        Turn::Cut(reply) | Turn::Stall(reply) => (200, EVENT_STREAM, replies::stream(wire, reply, number).0),
        reply => {
            let (start, end) = replies::stream(wire, reply, number);
            (200, EVENT_STREAM, start + &end)
        }
    };
    connection.set_nodelay(true)?;
    write!(connection, "HTTP/1.1 {status} Status\r\n{headers}connection: close\r\n\r\n")?;
    // Small pieces, so that events and characters are split.
    text.as_bytes().chunks(61).try_for_each(|piece| connection.write_all(piece))?;
    if matches!(turn, Turn::Stall(_)) {
        io::copy(&mut reader, &mut io::sink())?;
    }
    Ok(())
}
