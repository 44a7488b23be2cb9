//! The bounded tail of what a server printed, with its secrets struck out.

use std::cmp::Reverse;
use std::collections::VecDeque;

use parking_lot::Mutex;
use readback_types::{ellipsize, now_ms};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

const LINES_KEPT: usize = 1000;
const LINE_CHARACTERS: usize = 2000;
/// A shorter value would match ordinary words.
const SHORTEST_SECRET: usize = 6;
/// From this length on, a value is not also a word such as `postgres`, which a tool's name may hold.
const SHORTEST_KEY: usize = 16;
const STRUCK_OUT: &str = "[secret]";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "ServerLogKind")]
pub enum LogKind {
    Stderr,
    /// Text among the messages on standard output.
    Stdout,
    /// A logging notification.
    Message,
    /// A remark of ours.
    Note,
    Warning,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "ServerLogLine")]
pub struct LogLine {
    pub at: i64,
    pub kind: LogKind,
    pub text: String,
}

#[derive(Default)]
pub(crate) struct Log {
    lines: Mutex<VecDeque<LogLine>>,
    secrets: Mutex<Vec<String>>,
}

impl Log {
    pub fn hide(&self, secret: &str) {
        let mut secrets = self.secrets.lock();
        // The token of `Bearer TOKEN` is also quoted alone.
        let token = secret.split_once(' ').map(|(_, token)| token).filter(|token| !token.contains(' '));
        for part in secret.lines().chain(token).filter(|part| part.len() >= SHORTEST_SECRET) {
            if !secrets.iter().any(|known| known == part) {
                secrets.push(part.into());
            }
        }
        // One secret may be the start of another.
        secrets.sort_by_key(|secret| Reverse(secret.len()));
    }

    /// A server's words, made fit to show and to save.
    pub fn clean(&self, text: &str) -> String {
        let text = self.secrets.lock().iter().fold(text.to_owned(), |text, secret| text.replace(secret, STRUCK_OUT));
        ellipsize(without_terminal_codes(&text).trim_end(), LINE_CHARACTERS).into_owned()
    }

    /// For what a server says of itself, which is cached and goes into prompts.
    pub fn without_keys(&self, json: String) -> String {
        self.struck_from(&json, SHORTEST_KEY).unwrap_or(json)
    }

    /// `None` if it holds no secret of that many bytes. Mere digits stay, as they may be a JSON number.
    pub fn struck_from(&self, json: &str, shortest: usize) -> Option<String> {
        let secrets = self.secrets.lock().clone();
        let mut struck: Option<String> = None;
        for secret in secrets.iter().filter(|secret| secret.len() >= shortest && secret.parse::<f64>().is_err()) {
            let (quoted, text) = (Value::from(secret.as_str()).to_string(), struck.as_deref().unwrap_or(json));
            let escaped = &quoted[1..quoted.len() - 1];
            if memchr::memmem::find(text.as_bytes(), escaped.as_bytes()).is_some() {
                struck = Some(text.replace(escaped, STRUCK_OUT));
            }
        }
        struck
    }

    pub fn push(&self, kind: LogKind, text: &str) {
        let text = self.clean(text);
        if text.is_empty() {
            return;
        }
        let mut lines = self.lines.lock();
        if lines.len() == LINES_KEPT {
            lines.pop_front();
        }
        lines.push_back(LogLine { at: now_ms(), kind, text });
    }

    pub fn lines(&self) -> Vec<LogLine> {
        self.lines.lock().iter().cloned().collect()
    }

    /// What the server has printed since it was last started, oldest first.
    pub fn since_start(&self) -> Vec<String> {
        let lines = self.lines.lock();
        let latest = lines.iter().rev().take_while(|line| line.kind != LogKind::Note);
        let mut printed: Vec<_> =
            latest.filter(|line| line.kind != LogKind::Warning).map(|line| line.text.clone()).collect();
        printed.reverse();
        printed
    }
}

fn without_terminal_codes(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        if character == '\x1b' && characters.next_if_eq(&'[').is_some() {
            characters.find(char::is_ascii_alphabetic);
        } else if !character.is_control() || matches!(character, '\t' | '\n') {
            plain.push(character);
        }
    }
    plain
}
