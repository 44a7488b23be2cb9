//! Text that is read as it is written.

mod cells;
mod regions;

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

/// What bare text shows of its own layout, in time linear in its length. No two regions overlap.
pub fn layout_of(text: &str) -> Layout {
    Layout { cells: cells::cells(text), regions: regions::flattened(regions::regions(text)), ..Layout::default() }
}

/// Each line without its end, and where it starts.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.lines().map(move |line| (range_in(text, line).start, line))
}

/// Where `part`, a slice of `text`, stands in it.
fn range_in(text: &str, part: &str) -> std::ops::Range<usize> {
    let start = part.as_ptr() as usize - text.as_ptr() as usize;
    start..start + part.len()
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

#[cfg(test)]
mod tests;
