//! JSON with its words spelled out.

/// Whether this is JSON that `unescaped` may change.
pub fn has_escapes(text: &str) -> bool {
    text.trim_start().starts_with(['{', '[', '"'])
        && (text.contains("\\u") || text.contains("\\/"))
        && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

/// The same JSON with `\u00fc` as `ü` and `\/` as `/`, so that a reader finds and quotes the real value.
/// Layout and numbers stay as written.
pub fn unescaped(json: String) -> String {
    if !json.contains("\\u") && !json.contains("\\/") {
        return json;
    }
    let mut plain = String::with_capacity(json.len());
    let mut rest = json.as_str();
    while let Some(quote) = rest.find('"') {
        let mut strings = serde_json::Deserializer::from_str(&rest[quote..]).into_iter::<String>();
        let Some(Ok(string)) = strings.next() else { break };
        plain.push_str(&rest[..quote]);
        plain.push_str(&serde_json::Value::from(string).to_string());
        rest = &rest[quote + strings.byte_offset()..];
    }
    plain + rest
}
