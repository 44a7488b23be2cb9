//! Steps through text. Each step looks at a bounded stretch, which keeps every finder linear.

use std::ops::{Range, RangeInclusive};

/// The widest gap between two parts of one value, in characters.
const WIDEST_GAP: usize = 6;
pub const DASHES: &str = "-‐‑–—−";

/// A place in a text. A step gives a new cursor, so a failed attempt costs nothing to undo.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
}

impl<'a> From<&'a str> for Cursor<'a> {
    fn from(text: &'a str) -> Self {
        Self { text, at: 0 }
    }
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        Self { text, at }
    }

    pub fn rest(self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn before(self) -> &'a str {
        &self.text[..self.at]
    }

    #[inline]
    pub fn peek(self) -> Option<char> {
        match self.text.as_bytes().get(self.at) {
            Some(byte) if byte.is_ascii() => Some(char::from(*byte)),
            _ => self.rest().chars().next(),
        }
    }

    #[inline]
    pub fn previous(self) -> Option<char> {
        self.before().chars().next_back()
    }

    pub fn to(self, end: Self) -> Range<usize> {
        self.at..end.at
    }

    #[inline]
    pub fn take(self, wanted: impl Fn(char) -> bool) -> Option<Self> {
        self.peek().filter(|c| wanted(*c)).map(|c| Self { at: self.at + c.len_utf8(), ..self })
    }

    /// Past one of `chars`.
    #[inline]
    pub fn eat(self, chars: &str) -> Option<Self> {
        self.take(|c| is_among(c, chars))
    }

    #[inline]
    pub fn maybe(self, chars: &str) -> Self {
        self.eat(chars).unwrap_or(self)
    }

    fn skip(self, most: usize, wanted: impl Fn(char) -> bool) -> Self {
        let mut here = self;
        for _ in 0..most {
            let Some(next) = here.take(&wanted) else { break };
            here = next;
        }
        here
    }

    /// Past a few spaces on this line.
    #[inline]
    pub fn spaces(self) -> Self {
        self.skip(WIDEST_GAP, is_space)
    }

    /// Past a few spaces, and a line break where prose may have wrapped.
    pub fn gap(self) -> Self {
        let spaced = self.spaces();
        spaced.maybe("\r").eat("\n").map_or(spaced, Self::spaces)
    }

    /// A whole run of digits, if its length is in `lengths`.
    #[inline]
    pub fn digits(self, lengths: RangeInclusive<usize>) -> Option<(u32, Self)> {
        let (mut value, mut count, mut end) = (0, 0, self);
        while let Some(next) = end.peek().and_then(digit) {
            count += 1;
            if count > *lengths.end() {
                return None;
            }
            value = value * 10 + next;
            end = end.take(|_| true)?;
        }
        lengths.contains(&count).then_some((value, end))
    }

    #[inline]
    pub fn at_digit(self) -> bool {
        self.peek().is_some_and(is_digit)
    }

    #[inline]
    pub fn at_letter(self) -> bool {
        self.peek().is_some_and(is_letter)
    }

    pub fn at_line_end(self) -> bool {
        self.spaces().peek().is_none_or(|c| c == '\n' || c == '\r')
    }

    /// Whether one of `joiners` and a digit come next, so that a value ending here would be part of a longer one.
    #[inline]
    pub fn continues_with(self, joiners: &str) -> bool {
        self.eat(joiners).is_some_and(Self::at_digit)
    }

    /// Whether a digit and one of `joiners` came last.
    #[inline]
    pub fn continues_from(self, joiners: &str) -> bool {
        let mut before = self.before().chars().rev();
        before.next().is_some_and(|c| is_among(c, joiners)) && before.next().is_some_and(is_digit)
    }

    /// Whether a letter came last, other than that of a JSON escape such as `\n`.
    pub fn follows_letter(self) -> bool {
        self.previous().is_some_and(is_letter) && !ends_with_escape(self.before())
    }
}

/// Tries `read` at the start of each token in `range`, and goes on from where a match ends.
pub fn scan<'a, T>(
    text: &'a str,
    range: Range<usize>,
    mut read: impl FnMut(Cursor<'a>) -> Option<(T, Cursor<'a>)>,
) -> impl Iterator<Item = (Range<usize>, T)> {
    let mut here = Cursor::new(text, range.start);
    std::iter::from_fn(move || {
        while here.at < range.end {
            let (start, first) = (here, here.peek()?);
            if let Some((found, end)) = (!first.is_whitespace()).then(|| read(start)).flatten() {
                here = end;
                return Some((start.to(end), found));
            }
            here = match first {
                c if is_digit(c) => here.skip(usize::MAX, is_digit),
                c if is_letter(c) => here.skip(usize::MAX, is_letter),
                '\\' => here.maybe("\\").maybe("nrt"),
                _ => here.take(|_| true)?,
            };
        }
        None
    })
}

/// For a few characters, this is much faster than `str::contains`.
#[inline(always)]
fn is_among(c: char, chars: &str) -> bool {
    if c.is_ascii() { chars.bytes().any(|byte| byte == c as u8) } else { chars.contains(c) }
}

pub fn ends_with_escape(text: &str) -> bool {
    matches!(text.as_bytes(), [.., b'\\', b'n' | b'r' | b't'])
}

/// The value of a Western, Arabic, Indic, Thai or full-width digit.
#[inline]
pub fn digit(c: char) -> Option<u32> {
    let zero = match c {
        '0'..='9' => '0',
        _ if c.is_ascii() => return None,
        '٠'..='٩' => '٠',
        '۰'..='۹' => '۰',
        '०'..='൯' if (0x66..=0x6F).contains(&(c as u32 % 0x80)) => return Some(c as u32 % 0x80 - 0x66),
        '๐'..='๙' => '๐',
        '０'..='９' => '０',
        _ => return None,
    };
    Some(c as u32 - zero as u32)
}

#[inline]
pub fn is_digit(c: char) -> bool {
    digit(c).is_some()
}

/// Marks of direction count, as they take no room.
#[inline]
pub fn is_space(c: char) -> bool {
    c.is_whitespace() && c != '\n' && c != '\r' || matches!(c, '\u{200b}'..='\u{200f}')
}

/// A letter of a script that puts spaces between words. In the others, each character is a token.
#[inline]
pub fn is_letter(c: char) -> bool {
    match c {
        _ if c.is_ascii() => c.is_ascii_alphabetic(),
        '\u{0300}'..='\u{036F}' => true,
        // Thai and Lao, Myanmar, Khmer, Chinese and Japanese, and Korean, whose particles join their noun.
        '\u{0E00}'..='\u{0EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}' | '\u{2E80}'..='\u{D7AF}' => false,
        '\u{F900}'..='\u{FAFF}' | '\u{FF66}'..='\u{FF9F}' | '\u{20000}'.. => false,
        _ => c.is_alphabetic(),
    }
}
