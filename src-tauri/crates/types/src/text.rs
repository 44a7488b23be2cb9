//! Small conveniences that every crate needs.

use std::borrow::Cow;

use serde_json::Value;

/// At most `limit` characters of `text`, with the cut marked.
pub fn ellipsize(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((cut, _)) => format!("{}…", &text[..cut]).into(),
        None => text.into(),
    }
}

/// The strings and numbers of JSON objects or arrays, one or several, in order. Any other text is its own one leaf.
pub fn json_leaves(text: &str) -> Vec<Cow<'_, str>> {
    fn collect(value: Value, leaves: &mut Vec<Cow<'_, str>>) {
        match value {
            Value::String(text) => leaves.push(text.into()),
            Value::Number(number) => leaves.push(number.to_string().into()),
            Value::Array(items) => items.into_iter().for_each(|item| collect(item, leaves)),
            Value::Object(entries) => entries.into_values().for_each(|value| collect(value, leaves)),
            Value::Null | Value::Bool(_) => {}
        }
    }
    let mut leaves = Vec::new();
    for value in serde_json::Deserializer::from_str(text).into_iter() {
        let Ok(value @ (Value::Object(_) | Value::Array(_))) = value else { return vec![text.into()] };
        collect(value, &mut leaves);
    }
    leaves
}

/// Milliseconds since the Unix epoch.
pub fn now_ms() -> i64 {
    chrono::Utc::now().timestamp_millis()
}

/// The creation flag without which Windows opens a console for each child process.
#[cfg(windows)]
pub const CREATE_NO_WINDOW: u32 = 0x0800_0000;
