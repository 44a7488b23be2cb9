//! Fitting long text into requests: overlapping windows for extraction, and one shortened text for classification.

use std::borrow::Cow;
use std::ops::Range;

use futures::{StreamExt, TryStreamExt, stream};
use readback_types::{ErrorCode, Result};

use crate::proposal::{Proposal, Proposals};

/// The most bytes of text in one request.
pub const LARGEST: usize = 100 << 10;
/// A model that cannot take this much is of no use.
pub const SMALLEST: usize = 2 << 10;
/// Text past this is not sent.
const MOST_TEXT: usize = 16 << 20;
const WIDEST_OVERLAP: usize = 2 << 10;
const SIDE_BY_SIDE: usize = 8;
const CUT_MARK: &str = "\n[…]\n";

/// Windows of at most `size` bytes that cover `whole` and overlap. Each ends at a line's or a word's end if one is near.
pub fn split(text: &str, whole: Range<usize>, size: usize) -> Vec<Range<usize>> {
    let overlap = (size / 8).min(WIDEST_OVERLAP);
    let seam_before = |limit: usize| {
        let limit = text.floor_char_boundary(limit);
        let from = text.ceil_char_boundary(limit - overlap / 2);
        let near = &text[from..limit];
        near.rfind('\n').or_else(|| near.rfind(' ')).map_or(limit, |at| from + at + 1)
    };
    let (mut windows, mut start) = (Vec::new(), whole.start);
    while whole.end - start > size {
        let end = seam_before(start + size);
        windows.push(start..end);
        start = seam_before(end - overlap);
    }
    windows.push(start..whole.end);
    windows
}

/// Reads every window and pools the answers. A window that proves too long for the model is read in parts.
pub async fn read_all<F>(text: &str, size: usize, fields: usize, read: impl Fn(Range<usize>) -> F) -> Result<Proposals>
where
    F: Future<Output = Result<Vec<Proposal>>>,
{
    let end = text.floor_char_boundary(MOST_TEXT);
    let mut pooled = Proposals { fields: vec![Proposal::default(); fields], truncated: end < text.len() };
    let mut pending = if text.trim().is_empty() { Vec::new() } else { split(text, 0..end, size) };
    while !pending.is_empty() {
        let attempt = |window: Range<usize>| {
            let answers = read(window.clone());
            async move {
                match answers.await {
                    Err(error) if error.code == ErrorCode::Overflow && window.len() > SMALLEST => Ok(Err(window)),
                    answers => answers.map(Ok),
                }
            }
        };
        let outcomes: Vec<_> =
            stream::iter(std::mem::take(&mut pending)).map(attempt).buffered(SIDE_BY_SIDE).try_collect().await?;
        for outcome in outcomes {
            match outcome {
                Ok(answers) => pooled.fields.iter_mut().zip(answers).for_each(|(field, answer)| field.absorb(answer)),
                Err(window) => pending.extend(split(text, window.clone(), window.len() * 3 / 5)),
            }
        }
    }
    Ok(pooled)
}

/// Reads as much of `text` as the model takes: its start and its end, with the cut marked. Also says if it was cut.
pub async fn read_shortened<'a, T, F>(
    text: &'a str,
    mut size: usize,
    read: impl Fn(Cow<'a, str>) -> F,
) -> Result<(T, bool)>
where
    F: Future<Output = Result<T>>,
{
    loop {
        match read(shorten(text, size)).await {
            Err(error) if error.code == ErrorCode::Overflow && size.min(text.len()) > SMALLEST => {
                size = size.min(text.len()) / 2
            }
            result => return Ok((result?, text.len() > size)),
        }
    }
}

fn shorten(text: &str, size: usize) -> Cow<'_, str> {
    if text.len() <= size {
        return text.into();
    }
    let tail = size / 4;
    let head = &text[..text.floor_char_boundary(size - tail - CUT_MARK.len())];
    [head, CUT_MARK, &text[text.ceil_char_boundary(text.len() - tail)..]].concat().into()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 64, ..Default::default() })]

        #[test]
        fn windows_cover_the_text_overlap_and_fit(piece in "[a 한🧾\n]{1,40}", repeats in 1..900usize, size in 1000..5000usize) {
            let text = piece.repeat(repeats);
            let windows = split(&text, 0..text.len(), size);
            prop_assert_eq!((windows[0].start, windows[windows.len() - 1].end), (0, text.len()));
            prop_assert!(windows.iter().all(|window| text[window.clone()].len() <= size));
            prop_assert!(windows.windows(2).all(|pair| pair[0].start < pair[1].start && pair[1].start + size / 8 <= pair[0].end));

            let short = shorten(&text, size);
            prop_assert!(short.len() <= size && short.contains(CUT_MARK) == (text.len() > size));
        }
    }
}
