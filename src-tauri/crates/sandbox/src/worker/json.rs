//! Quick looks at JSON text, which spare the prelude a walk over every value.

use memchr::memchr2;
use rquickjs::{Ctx, FromJs, Result, Value};

use super::text::Text;

const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;
/// The fewest digits of an integer past 2^53.
const UNSAFE_DIGITS: usize = 16;

/// The output of `JSON.stringify`, with U+FFFD for each half of a surrogate pair, which other parsers refuse.
pub struct JsonText(pub String);

impl<'js> FromJs<'js> for JsonText {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let Text(mut json) = Text::from_js(ctx, value)?;
        // Whole pairs are written as they are, so any escaped surrogate is a lone one.
        let lone: Vec<_> = memchr::memmem::find_iter(json.as_bytes(), br"\ud")
            .filter(|&at| json[..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 0)
            .filter(|&at| json.as_bytes().get(at + 3..at + 6).is_some_and(|hex| hex.is_ascii() && hex[0] >= b'8'))
            .collect();
        lone.into_iter().for_each(|at| json.replace_range(at..at + 6, r"\ufffd"));
        Ok(Self(json))
    }
}

/// Whether some number in `json` is past 2^53.
///
/// One with an exponent is sure to be found only as `JSON.stringify` writes it.
pub fn has_unsafe_number(json: &[u8]) -> bool {
    if !has_long_digits(json) && memchr::memmem::find(json, b"e+").is_none() {
        return false;
    }
    let mut at = 0;
    while let Some(&byte) = json.get(at) {
        at += match byte {
            b'"' => string_len(&json[at..]),
            b'0'..=b'9' => {
                let rest = &json[at..];
                let len =
                    rest.iter().take_while(|b| matches!(b, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-')).count();
                let may_be_large = len >= UNSAFE_DIGITS || rest[..len].contains(&b'e');
                let number = || std::str::from_utf8(&rest[..len]).ok()?.parse::<f64>().ok();
                if may_be_large && number().is_some_and(|number| number > MAX_SAFE_INTEGER) {
                    return true;
                }
                len
            }
            _ => 1,
        };
    }
    false
}

/// Such a run of digits, wherever it starts, covers a whole block of half its length.
fn has_long_digits(json: &[u8]) -> bool {
    const BLOCK: usize = UNSAFE_DIGITS / 2;
    let (blocks, _) = json.as_chunks::<BLOCK>();
    let digits_around = |index: usize| {
        let (before, after) = json.split_at(index * BLOCK);
        let before = before.iter().rev().take_while(|byte| byte.is_ascii_digit());
        before.chain(after.iter().take_while(|byte| byte.is_ascii_digit())).count()
    };
    // The high half of each digit is 3, so a block is tested in one step.
    let may_be_digits = |block| u64::from_ne_bytes(block) & 0xf0f0_f0f0_f0f0_f0f0 == 0x3030_3030_3030_3030;
    blocks.iter().enumerate().any(|(index, block)| may_be_digits(*block) && digits_around(index) >= UNSAFE_DIGITS)
}

/// The length of the string literal that `json` starts with.
fn string_len(json: &[u8]) -> usize {
    let mut at = 1;
    while let Some(found) = json.get(at..).and_then(|rest| memchr2(b'"', b'\\', rest)) {
        at += found;
        if json[at] == b'"' {
            return at + 1;
        }
        at += 2;
    }
    json.len()
}
