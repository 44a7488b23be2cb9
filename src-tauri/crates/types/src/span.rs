//! A place in a source.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Half-open, in code points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
pub struct Span(pub usize, pub usize);

impl Span {
    /// `bytes` must lie on character boundaries of `text`.
    pub fn from_bytes(text: &str, bytes: Range<usize>) -> Self {
        let start = text[..bytes.start].chars().count();
        Self(start, start + text[bytes].chars().count())
    }

    /// `None` if the span is reversed or ends past the text.
    pub fn to_bytes(self, text: &str) -> Option<Range<usize>> {
        let mut rest = text.chars();
        let mut skip = |count: usize| {
            if let Some(last) = count.checked_sub(1) {
                rest.nth(last)?;
            }
            Some(text.len() - rest.as_str().len())
        };
        Some(skip(self.0)?..skip(self.1.checked_sub(self.0)?)?)
    }

    /// The shortest span that holds all of `spans`.
    pub fn around(spans: &[Self]) -> Option<Self> {
        spans.iter().copied().reduce(|a, b| Self(a.0.min(b.0), a.1.max(b.1)))
    }

    pub fn slice(self, text: &str) -> Option<&str> {
        self.to_bytes(text).map(|bytes| &text[bytes])
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn counts_an_emoji_once() {
        assert_eq!(Span::from_bytes("🧾 Total 42.10", 11..16), Span(8, 13));
        assert_eq!(Span(8, 14).slice("🧾 Total 42.10"), None);
        assert_eq!(Span(3, 2).slice("🧾 Total 42.10"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn bytes_and_code_points_round_trip(before in ".{0,9}", inside in ".{0,9}", after in ".{0,9}") {
            let text = format!("{before}{inside}{after}");
            let span = Span::from_bytes(&text, before.len()..before.len() + inside.len());
            prop_assert_eq!(span.slice(&text), Some(inside.as_str()));
        }
    }
}
