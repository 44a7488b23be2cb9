//! The bounded tail of what a server printed, with its secrets struck out.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::{Mutex, RwLock};
use readback_secrets::{Strictness, Striker};
use readback_types::{ellipsize, now_ms};
use serde::Serialize;
use ts_rs::TS;

const LINES_KEPT: usize = 1000;
const LINE_CHARACTERS: usize = 2000;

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
    /// Each with its author.
    lines: Arc<Mutex<VecDeque<(u64, LogLine)>>>,
    secrets: Arc<RwLock<Striker>>,
    /// 0 for the server as a whole, else one of its connections.
    author: u64,
}

impl Log {
    /// The same log, as one connection writes it.
    pub fn of_connection(&self) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self { lines: self.lines.clone(), secrets: self.secrets.clone(), author: NEXT.fetch_add(1, Ordering::Relaxed) }
    }

    pub fn hide(&self, secret: &str) {
        self.secrets.write().add(secret);
    }

    /// Hides the secrets that it holds, if any.
    pub fn hide_variable(&self, name: &str, value: &str) {
        self.secrets.write().add_variable(name, value);
    }

    /// A server's words, made fit to show and to save.
    pub fn clean(&self, text: &str) -> String {
        let text = self.struck(without_terminal_codes(text), Strictness::Everywhere);
        ellipsize(text.trim_end(), LINE_CHARACTERS).into_owned()
    }

    pub fn struck(&self, text: String, strictness: Strictness) -> String {
        self.secrets.read().strike(&text, strictness).unwrap_or(text)
    }

    /// `None` if it holds no secret.
    pub fn struck_json(&self, json: &str, strictness: Strictness) -> Option<String> {
        self.secrets.read().strike_json(json, strictness)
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
        lines.push_back((self.author, LogLine { at: now_ms(), kind, text }));
    }

    pub fn lines(&self) -> Vec<LogLine> {
        self.lines.lock().iter().map(|(_, line)| line.clone()).collect()
    }

    /// What the server has printed since it was last started, oldest first. A connection sees only its own lines,
    /// as they go into errors, and another's may name another folder.
    pub fn since_start(&self) -> Vec<String> {
        let lines = self.lines.lock();
        let own = lines.iter().filter(|(author, _)| self.author == 0 || *author == self.author).map(|(_, line)| line);
        let latest = own.rev().take_while(|line| line.kind != LogKind::Note);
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
