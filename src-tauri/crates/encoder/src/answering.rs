//! Question answering: where in a text an answer starts and ends.

use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use readback_types::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};

use crate::folder::{Config, Tensors, invalid};
use crate::math::dot;
use crate::models::Model;
use crate::network::{Family, MAX_TOKENS, Network, Wanted};
use crate::packed::{Reader, Section, Writer};
use crate::tokens::{BytePairs, MAX_PROMPT_TOKENS};
use crate::{Job, Query};

/// A text too long for one pass is read in parts that share this many tokens.
const OVERLAP: usize = 64;

/// The log odds of a span against "no answer" are its first token's `start` plus its last token's `end`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "WrittenScore", into = "WrittenScore")]
pub struct TokenScore {
    /// Bytes of the query's text; empty for white space.
    pub range: Range<usize>,
    pub start: f32,
    pub end: f32,
}

/// With no keys, as a pass has hundreds.
type WrittenScore = (usize, usize, f32, f32);

impl From<WrittenScore> for TokenScore {
    fn from((from, to, start, end): WrittenScore) -> Self {
        Self { range: from..to, start, end }
    }
}

impl From<TokenScore> for WrittenScore {
    fn from(TokenScore { range, start, end }: TokenScore) -> Self {
        (range.start, range.end, start, end)
    }
}

pub struct Answering {
    tokenizer: BytePairs,
    network: Network,
    /// The weights for the start, then for the end. Their bias cancels against that of "no answer".
    head: Section<f32>,
}

impl Model for Answering {
    const JOB: Job = Job::Answering;
    type Input = Query;
    type Output = Vec<TokenScore>;

    fn write_head(_: &Path, config: &Config, tensors: &Tensors, file: &mut Writer) -> io::Result<()> {
        file.put(&tensors.get("qa_outputs.weight", 2 * config.hidden_size)?)
    }

    fn read_head(folder: &Path, _: &Config, network: Network, file: &mut Reader) -> io::Result<Self> {
        let tokenizer = BytePairs::open(folder)?;
        if tokenizer.vocabulary_size() > network.vocabulary_size() {
            return Err(invalid("vocab.json belongs to another model"));
        }
        Ok(Self { tokenizer, network, head: file.take()? })
    }

    fn run(&self, queries: &[Query], stop: &AtomicBool) -> Result<Vec<Self::Output>> {
        let encode =
            |text| self.tokenizer.encode(text).map_err(|cause| Error::new(ErrorCode::Model, cause.to_string()));
        let BytePairs { start, separator, .. } = self.tokenizer;
        let (mut sequences, mut parts, mut results) = (Vec::new(), Vec::new(), Vec::<Vec<TokenScore>>::new());
        let mut last_text = ("", Vec::new());
        for (index, query) in queries.iter().enumerate() {
            if last_text.0 != query.text {
                last_text = (&query.text, encode(&query.text)?);
            }
            let tokens = &last_text.1;
            let question = encode(&query.prompt)?.into_iter().take(MAX_PROMPT_TOKENS).map(|(id, _)| id);
            let lead: Vec<u32> = [start].into_iter().chain(question).chain([separator; 2]).collect();
            let room = MAX_TOKENS - lead.len() - 1;
            for first in (0..tokens.len().saturating_sub(OVERLAP).max(1)).step_by(room - OVERLAP) {
                let ids = tokens[first..].iter().take(room).map(|(id, _)| *id);
                let rest = Vec::from_iter(lead[1..].iter().copied().chain(ids).chain([separator]));
                sequences.push(Family::of_one(start, &rest));
                parts.push((index, first, lead.len()));
            }
            let unread =
                |(_, range): &(u32, Range<usize>)| TokenScore { range: range.clone(), start: f32::MIN, end: f32::MIN };
            results.push(tokens.iter().map(unread).collect());
        }

        let (starts, ends) = self.head.split_at(self.head.len() / 2);
        let logits = |states: &[f32]| {
            states.chunks(starts.len()).map(|row| (dot(row, starts), dot(row, ends))).collect::<Vec<_>>()
        };
        for (logits, (index, first, lead)) in
            self.network.run(&sequences, Wanted::All, stop, logits)?.into_iter().zip(parts)
        {
            let no_answer = logits[0];
            for (token, (start, end)) in results[index][first..].iter_mut().zip(&logits[lead..logits.len() - 1]) {
                token.start = token.start.max(start - no_answer.0);
                token.end = token.end.max(end - no_answer.1);
            }
        }
        Ok(results)
    }
}
