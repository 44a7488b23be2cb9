//! Results go to standard output, and all else to standard error. Text never drives a terminal.

use std::borrow::Cow;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::{LazyLock, OnceLock};

use serde::Serialize;
use tokio::sync::Notify;

use crate::context::Exit;
use crate::progress;

/// A line of the result.
macro_rules! out {
    ($($format:tt)*) => { $crate::output::write(&(format!($($format)*) + "\n")) };
}

/// A line for the person, beside the result.
macro_rules! note {
    ($($format:tt)*) => { $crate::output::write_note(&(format!($($format)*) + "\n")) };
}

static IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());
static FAILURE: OnceLock<io::Error> = OnceLock::new();
static CLOSED: Notify = Notify::const_new();

/// Shows the control characters that could move the cursor, hide text or reorder it.
fn defused(text: &str) -> Cow<'_, str> {
    let is_active = |c: char| {
        c.is_control() && !matches!(c, '\n' | '\t') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(is_active) {
        return text.into();
    }
    let show = |c: char| if is_active(c) { format!("\\u{:04x}", c as u32) } else { c.into() };
    text.replace("\r\n", "\n").chars().map(show).collect::<String>().into()
}

/// Exact in a pipe or a file.
pub fn write(text: &str) {
    write_bytes(if *IS_TERMINAL { defused(text) } else { text.into() }.as_bytes());
}

pub fn write_bytes(bytes: &[u8]) {
    let mut stdout = io::stdout().lock();
    if let Err(cause) = progress::hidden_for(|| stdout.write_all(bytes).and_then(|()| stdout.flush())) {
        let _ = FAILURE.set(cause);
        CLOSED.notify_one();
    }
}

pub fn write_note(text: &str) {
    let _ = progress::hidden_for(|| io::stderr().write_all(defused(text).as_bytes()));
}

/// One line of JSON.
pub fn json(value: &impl Serialize) {
    write(&(serde_json::to_string(value).expect("our types have string keys, so they serialise") + "\n"));
}

/// Aligned columns, one line a row.
pub fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    columns([header.map(String::from)].into_iter().chain(rows).map(Vec::from));
}

/// As [`table`], for any number of columns.
pub fn columns(rows: impl Iterator<Item = Vec<String>>) {
    let one_line = |cell: String| cell.replace(char::is_control, " ");
    let rows = Vec::from_iter(rows.map(|row| Vec::from_iter(row.into_iter().map(one_line))));
    let width = |column: usize| rows.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max();
    let widths = Vec::from_iter((0..).map_while(width));
    let line = |row: &Vec<String>| {
        let cells: String =
            row.iter().zip(widths.iter().copied()).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        cells.trim_end().to_owned() + "\n"
    };
    write(&rows.iter().map(line).collect::<String>());
}

/// Such as "1 call" or "3 calls".
pub fn count(number: impl Into<u64>, noun: &str) -> String {
    let number = number.into();
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A moment in Unix milliseconds, in the local zone.
pub fn time(ms: i64) -> String {
    let moment = chrono::DateTime::from_timestamp_millis(ms).unwrap_or_default();
    moment.with_timezone(&chrono::Local).format("%Y-%m-%d %H:%M").to_string()
}

/// The name that an enum's case has in JSON.
pub fn name(case: &impl Serialize) -> String {
    serde_json::json!(case).as_str().unwrap_or_default().into()
}

/// Resolves once standard output takes no more.
pub async fn closed() {
    CLOSED.notified().await;
}

/// A result that could not be written is a failure, unless its reader only left early.
pub fn final_status(exit: Exit) -> Exit {
    match FAILURE.get().filter(|cause| cause.kind() != ErrorKind::BrokenPipe) {
        Some(cause) => {
            note!("error: The result could not be written: {cause}.");
            Exit::Failed
        }
        None => exit,
    }
}
