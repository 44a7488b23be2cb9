//! Text that is read as it is written.

use readback_types::{Layout, Result};

use crate::unreadable;

/// Plain text: UTF-8, or UTF-16 with a byte order mark.
pub fn decode(name: &str, bytes: &[u8]) -> Result<String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') {
        let causes = "it holds binary data, or is UTF-16 with no byte order mark";
        return Err(unreadable(name, format!("{causes}. Save it as UTF-8 text.")));
    }
    if malformed {
        let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).unwrap_or(0) + 1;
        return Err(unreadable(name, format!("line {line} is not in the UTF-8 encoding. Save the file as UTF-8.")));
    }
    // Excel for Mac can still end lines with CR alone. Offsets stay the same.
    Ok(if text.contains('\n') { text.into_owned() } else { text.replace('\r', "\n") })
}

/// What bare text shows of its own layout.
pub fn layout_of(_text: &str) -> Layout {
    Layout::default()
}

/// Drops the padding that page and table layout leave: spaces at line ends, and runs of blank lines.
pub(crate) fn without_padding(text: &str) -> String {
    let mut tidy = String::with_capacity(text.len());
    for line in text.lines().map(str::trim_end) {
        if !line.is_empty() || !(tidy.is_empty() || tidy.ends_with("\n\n")) {
            tidy.push_str(line);
            tidy.push('\n');
        }
    }
    tidy.truncate(tidy.trim_end().len());
    tidy
}
