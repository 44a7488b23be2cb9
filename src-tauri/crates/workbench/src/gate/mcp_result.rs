//! The text and files of an MCP `CallToolResult`, which are what gets saved as its source.

use std::fmt;

use readback_types::{Image, json_leaves};
use serde::de::Visitor;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::Blob;

pub(super) struct McpResult {
    pub text: String,
    pub images: Vec<Image>,
    /// Its images too.
    pub files: Vec<Blob>,
    pub is_error: bool,
    /// The text is all that there is, so the JSON need not be kept.
    pub is_plain: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Plain {
    content: [PlainBlock; 1],
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PlainBlock {
    #[serde(rename = "type")]
    kind: String,
    text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Full<'a> {
    content: Option<Vec<Block>>,
    #[serde(borrow)]
    structured_content: Option<&'a RawValue>,
    is_error: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a content block")]
struct Block {
    #[serde(rename = "type")]
    kind: Option<String>,
    text: Option<Lossy>,
    resource: Option<Box<Block>>,
    uri: Option<String>,
    data: Option<String>,
    blob: Option<String>,
    mime_type: Option<String>,
}

/// A string that may hold half of an emoji, as servers that cut text by UTF-16 units send.
struct Lossy(String);

impl<'de> Deserialize<'de> for Lossy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Bytes;
        impl Visitor<'_> for Bytes {
            type Value = Lossy;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Lossy, E> {
                Ok(Lossy(String::from_utf8_lossy(bytes).into_owned()))
            }
        }
        deserializer.deserialize_bytes(Bytes)
    }
}

pub(super) fn parse(json: &str) -> serde_json::Result<McpResult> {
    if let Ok(Plain { content: [block] }) = serde_json::from_str(json)
        && block.kind == "text"
    {
        return Ok(McpResult {
            text: block.text,
            images: Vec::new(),
            files: Vec::new(),
            is_error: false,
            is_plain: true,
        });
    }
    let full: Full = serde_json::from_str(json)?;
    let (mut texts, mut images, mut files) = (Vec::new(), Vec::new(), Vec::new());
    for block in full.content.unwrap_or_default() {
        match (block.kind.as_deref(), block.data.zip(block.mime_type), block.resource.map(|resource| *resource)) {
            (Some("image"), Some((data, mime_type)), _) => {
                files.push(Blob::new(data.clone(), None, Some(&mime_type)));
                images.push(Image { data, mime_type });
            }
            (Some("resource_link"), ..) => texts.extend(block.uri),
            (.., Some(Block { blob: Some(blob), uri, mime_type, .. })) => {
                files.push(Blob::new(blob, uri.as_deref(), mime_type.as_deref()))
            }
            (.., resource) => {
                texts.extend(block.text.or(resource.and_then(|resource| resource.text)).map(|text| text.0))
            }
        }
    }
    let mut text = texts.join("\n");
    let repeats_a_file = |structured: &str| {
        !files.is_empty() && json_leaves(structured).iter().any(|leaf| files.iter().any(|file| file.base64 == *leaf))
    };
    let adds_text = |structured: &&RawValue| !repeats_a_file(structured.get()) && says_more(structured.get(), &text);
    if let Some(structured) = full.structured_content.filter(adds_text) {
        text = if text.is_empty() { structured.get().into() } else { format!("{text}\n{structured}") };
    }
    Ok(McpResult { text, images, files, is_error: full.is_error == Some(true), is_plain: false })
}

/// Whether the text is only a summary of the structured content, rather than a copy of it.
fn says_more(structured: &str, text: &str) -> bool {
    let is_copy = serde_json::from_str::<&RawValue>(text).is_ok();
    text.is_empty() || !is_copy && json_leaves(structured).iter().any(|leaf| !text.contains(leaf.as_ref()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn structured_content_is_added_only_where_the_text_lacks_it() {
        let text_of = |text: &str| {
            let json =
                format!(r#"{{"content":[{{"type":"text","text":{text:?}}}],"structuredContent":{{"total":42}}}}"#);
            parse(&json).unwrap().text
        };
        assert_eq!(text_of("Found 1 order"), "Found 1 order\n{\"total\":42}");
        assert_eq!(text_of("The total is 42"), "The total is 42");
        assert_eq!(text_of(r#"{"total": 42}"#), r#"{"total": 42}"#);
    }

    #[test]
    fn half_an_emoji_does_not_fail_the_call() {
        assert!(
            parse(r#"{"content":[{"type":"text","text":"cut \ud83d"}]}"#).unwrap().text.starts_with("cut \u{fffd}")
        );
    }
}
