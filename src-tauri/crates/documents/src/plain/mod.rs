//! Text that is read as it is written.

mod cells;
mod regions;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use readback_types::{Layout, Result};

pub(crate) use self::cells::cells;
pub(crate) use self::regions::{STRIKE_OUT, announces_forward, flattened, regions};

use crate::unreadable;

/// How far into a page its charset is looked for.
const PRESCAN_BYTES: usize = 4 << 10;

/// Plain text in any encoding that a browser reads.
pub fn decode(name: &str, bytes: &[u8]) -> Result<String> {
    decode_declared(name, bytes, None)
}

/// Programs declare ASCII, UTF-8 and Latin-1 out of habit, so bytes that show otherwise outweigh the declaration.
pub(crate) fn decode_declared(name: &str, bytes: &[u8], charset: Option<&str>) -> Result<String> {
    let declared = charset.filter(|label| !label.to_ascii_lowercase().contains("ascii"));
    let declared = declared.and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    let encoding = match declared {
        Some(encoding) if !encoding.is_ascii_compatible() => encoding,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        Some(encoding) if encoding != UTF_8 => encoding,
        _ => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, true);
            // The detector weighs letters, so it takes the pound sign of "£5" for a Polish Ł unless it is told the country.
            let is_apart = |byte: u8| byte.is_ascii() && !byte.is_ascii_alphabetic();
            let has_pounds = bytes.windows(3).any(|three| three[1] == 0xA3 && is_apart(three[0]) && is_apart(three[2]));
            detector.guess(has_pounds.then_some(b"uk"), Utf8Detection::Allow)
        }
    };
    // A byte order mark decides over all of these.
    let (text, ..) = encoding.decode(bytes);
    if text.contains('\0') {
        let causes = "it holds binary data, or is UTF-16 with no byte order mark";
        return Err(unreadable(name, format!("{causes}. Save it as UTF-8 text.")));
    }
    // Excel for Mac can still end lines with CR alone. Offsets stay the same.
    Ok(if text.contains('\n') { text.into_owned() } else { text.replace('\r', "\n") })
}

/// HTML or XML, which may declare its own charset where its mail part does not.
pub(crate) fn decode_markup(name: &str, bytes: &[u8], charset: Option<&str>) -> Result<String> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(PRESCAN_BYTES)]).to_ascii_lowercase();
    let after = ["charset=", "encoding="].iter().find_map(|key| Some(head.split_once(key)?.1));
    let own = after.and_then(|after| after.split(['"', '\'', ';', '>', '/', ' ']).find(|label| !label.is_empty()));
    // What could be read as ASCII is not UTF-16, whatever it says.
    decode_declared(name, bytes, charset.or(own.filter(|label| !label.starts_with("utf-16") && *label != "unicode")))
}

/// What bare text shows of its own layout, in time linear in its length. No two regions overlap.
pub fn layout_of(text: &str) -> Layout {
    Layout { cells: cells(text), regions: flattened(regions(text)), ..Layout::default() }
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

#[cfg(test)]
mod tests;
