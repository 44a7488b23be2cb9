//! Splits a pipe's bytes into lines of bounded length.

use std::borrow::Cow;

use crate::inbox::{EDGE_BYTES, decode};

pub(super) enum Line<'a> {
    Whole(Cow<'a, str>),
    /// Only its two ends were kept.
    Overlong(String),
}

pub(super) struct Lines {
    limit: usize,
    partial: Vec<u8>,
    is_overlong: bool,
}

impl Lines {
    pub fn new(limit: usize) -> Self {
        Self { limit, partial: Vec::new(), is_overlong: false }
    }

    pub fn feed(&mut self, chunk: &[u8], mut each: impl FnMut(Line<'_>)) {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', chunk) {
            let piece = &chunk[start..end];
            start = end + 1;
            if self.partial.is_empty() && piece.len() <= self.limit {
                each(Line::Whole(decode(piece.into())));
            } else {
                self.extend(piece);
                each(self.take());
            }
        }
        self.extend(&chunk[start..]);
    }

    pub fn has_partial(&self) -> bool {
        !self.partial.is_empty()
    }

    /// The line so far.
    pub fn take(&mut self) -> Line<'static> {
        let text = decode(std::mem::take(&mut self.partial).into());
        if std::mem::take(&mut self.is_overlong) { Line::Overlong(text.into_owned()) } else { Line::Whole(text) }
    }

    fn extend(&mut self, piece: &[u8]) {
        self.is_overlong |= self.partial.len() + piece.len() > self.limit;
        self.partial.extend_from_slice(piece);
        if self.is_overlong {
            let tail = self.partial.len().saturating_sub(EDGE_BYTES).max(EDGE_BYTES);
            self.partial = [&self.partial[..EDGE_BYTES], " … ".as_bytes(), &self.partial[tail..]].concat();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_the_same_however_the_bytes_are_cut() {
        let (at_limit, past_limit) = ("한".repeat(1000), format!("<{}>", "x".repeat(2999)));
        let input = format!("a\n\n{at_limit}\n{past_limit}\n🧾\n");
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..200 {
            let (mut lines, mut seen) = (Lines::new(3000), Vec::new());
            for chunk in input.as_bytes().chunks(random.usize(1..8000)) {
                lines.feed(chunk, |line| match line {
                    Line::Whole(text) => seen.push(text.into_owned()),
                    Line::Overlong(ends) => seen.push(ends.replace(['x', ' ', '…'], "")),
                });
            }
            assert_eq!(seen, ["a", "", &at_limit, "<>", "🧾"]);
        }
    }
}
