//! The bounded tail of what a server printed, with its secrets struck out.

use std::collections::VecDeque;

use parking_lot::Mutex;
use readback_types::{ellipsize, now_ms};
use serde::Serialize;
use ts_rs::TS;

const LINES_KEPT: usize = 1000;
const LINE_CHARACTERS: usize = 2000;
/// A shorter value would match ordinary words.
const SHORTEST_SECRET: usize = 6;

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
        for part in secret.lines().filter(|part| part.len() >= SHORTEST_SECRET) {
            if !secrets.iter().any(|known| known == part) {
                secrets.push(part.into());
            }
        }
    }

    /// A server's words, made fit to show and to save.
    pub fn clean(&self, text: &str) -> String {
        let text = self.secrets.lock().iter().fold(text.to_owned(), |text, secret| text.replace(secret, "[secret]"));
        ellipsize(without_terminal_codes(&text).trim_end(), LINE_CHARACTERS).into_owned()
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
