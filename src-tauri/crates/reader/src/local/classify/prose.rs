//! The part of a state that a classifier should read.

use serde_json::Value;

use crate::local::words::{parts, words};

const OPENING_BYTES: usize = 160;

/// JSON becomes a sentence for each value. For a question about tone, only the writer's own words are kept.
pub fn of(state: &str, is_json: bool, for_tone: bool) -> String {
    let json = parsed(state, is_json);
    let leaves = leaves(state, json.as_ref());
    let own = leaves.iter().filter(|(_, text)| for_tone && text.trim().contains(' ')).map(|(_, text)| own_words(text));
    let mut texts: Vec<String> = own.filter(|text| !text.is_empty()).collect();
    if texts.is_empty() {
        let labelled = |(key, text): (&str, String)| match key {
            "" => text,
            _ => format!("{}: {text}", words(key).join(" ")),
        };
        texts = leaves.into_iter().map(labelled).collect();
    }
    let tidy = |text: &String| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut prose = String::new();
    for text in texts.iter().map(tidy) {
        if !prose.is_empty() {
            prose += if prose.ends_with(char::is_alphanumeric) { ". " } else { " " };
        }
        prose += &text;
    }
    prose
}

/// The title or first sentence of a text that goes on for much longer. A greeting is passed over.
pub fn opening(state: &str, is_json: bool) -> Option<String> {
    let json = parsed(state, is_json);
    let leaves = leaves(state, json.as_ref());
    let mut lines = leaves.iter().flat_map(|(_, text)| text.lines()).map(str::trim);
    let line = lines.find(|line| line.split_whitespace().nth(2).is_some() && !line.ends_with(','))?;
    let line = &line[..line.floor_char_boundary(2 * OPENING_BYTES)];
    let opening = line[parts(line, OPENING_BYTES).first()?.clone()].trim_end();
    (2 * opening.len() < leaves.iter().map(|(_, text)| text.len()).sum()).then(|| opening.to_owned())
}

fn parsed(state: &str, is_json: bool) -> Option<Value> {
    is_json.then(|| serde_json::from_str(state).ok()).flatten()
}

/// Each value of the JSON with its key, or else the whole state with none.
fn leaves<'a>(state: &str, json: Option<&'a Value>) -> Vec<(&'a str, String)> {
    let mut leaves = Vec::new();
    match json {
        Some(json) => collect(json, "", &mut leaves),
        None => leaves.push(("", state.to_owned())),
    }
    leaves
}

fn collect<'a>(value: &'a Value, key: &'a str, leaves: &mut Vec<(&'a str, String)>) {
    match value {
        Value::Object(entries) => entries.iter().for_each(|(key, value)| collect(value, key, leaves)),
        Value::Array(items) => items.iter().for_each(|item| collect(item, key, leaves)),
        Value::String(text) => leaves.push((key, text.clone())),
        Value::Null => {}
        other => leaves.push((key, other.to_string())),
    }
}

/// Without fenced code, quoted lines and links.
fn own_words(text: &str) -> String {
    let lines = text.split("```").step_by(2).flat_map(str::lines).filter(|line| !line.trim_start().starts_with('>'));
    lines.flat_map(str::split_whitespace).filter(|word| !word.contains("://")).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tone_is_read_from_the_writers_own_words() {
        let state = r#"{"id": "A-1", "comments": [{"body": "> you fools\nThanks, fixed. ```panic!()```"}]}"#;
        assert_eq!(of(state, true, true), "Thanks, fixed.");
        assert_eq!(of(r#"{"issueId": 7, "title": "Hangs"}"#, true, false), "issue id: 7. title: Hangs");
    }

    #[test]
    fn only_a_longer_text_has_an_opening() {
        let body = "It began after the update. ".repeat(3);
        let issue = serde_json::json!({"id": 7, "state": "open", "title": "Export hangs at night", "body": body});
        assert_eq!(opening(&issue.to_string(), true).unwrap(), "Export hangs at night");
        assert_eq!(
            opening(&format!("Dear support team,\nMy export hangs.\n{body}"), false).unwrap(),
            "My export hangs."
        );
        assert_eq!(opening(&body, false), None);
    }
}
