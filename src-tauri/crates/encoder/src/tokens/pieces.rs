//! DeBERTa's SentencePiece vocabulary, searched in place in the mapped copy.
//!
//! The `tokenizers` crate builds a trie of all 128,000 pieces at each start, which takes longer than the whole model.

use std::io;
use std::path::Path;

use serde::Deserialize;
use tokenizers::normalizers::NormalizerWrapper;
use tokenizers::{NormalizedString, Normalizer};

use crate::folder::{self, invalid};
use crate::packed::{Reader, Section, Writer};

/// Stands for the space before a word.
const WORD_START: char = '▁';
/// The log probability of a character that no piece covers: below that of any piece.
const UNKNOWN_SCORE: f32 = -40.0;

pub struct Pieces {
    normalizer: NormalizerWrapper,
    spellings: Section<u8>,
    /// `[start, end, id]` of each spelling, in byte order.
    sorted: Section<[u32; 3]>,
    /// By id.
    scores: Section<f32>,
    unknown: u32,
    pub start: u32,
    pub separator: u32,
}

impl Pieces {
    pub fn write(folder: &Path, file: &mut Writer) -> io::Result<()> {
        #[derive(Deserialize)]
        struct Definition {
            normalizer: serde_json::Value,
            model: Unigram,
        }
        #[derive(Deserialize)]
        struct Unigram {
            vocab: Vec<(String, f32)>,
        }
        let Definition { normalizer, model } = serde_json::from_slice(&folder::read(&folder.join("tokenizer.json"))?)?;
        let id = |name| {
            let id = model.vocab.iter().position(|(piece, _)| piece == name);
            id.map(|id| id as u32).ok_or_else(|| invalid(format!("tokenizer.json has no {name}")))
        };
        // Only special tokens have a score of zero.
        let mut pieces: Vec<_> = model.vocab.iter().zip(0..).filter(|((_, score), _)| *score < 0.0).collect();
        pieces.sort_by_key(|((piece, _), _)| piece);
        let (mut spellings, mut sorted) = (String::new(), Vec::new());
        for ((piece, _), id) in pieces {
            sorted.push([spellings.len() as u32, (spellings.len() + piece.len()) as u32, id]);
            spellings += piece;
        }
        file.put(&[id("[UNK]")?, id("[CLS]")?, id("[SEP]")?])?;
        file.put(&serde_json::to_vec(&normalizer)?)?;
        file.put(spellings.as_bytes())?;
        file.put(&sorted)?;
        file.put(&model.vocab.iter().map(|(_, score)| *score).collect::<Vec<_>>())
    }

    pub fn read(file: &mut Reader) -> io::Result<Self> {
        let [unknown, start, separator] = file.take::<[u32; 3]>()?[0];
        let normalizer = serde_json::from_slice(&file.take::<u8>()?)?;
        Ok(Self {
            normalizer,
            spellings: file.take()?,
            sorted: file.take()?,
            scores: file.take()?,
            unknown,
            start,
            separator,
        })
    }

    pub fn vocabulary_size(&self) -> usize {
        self.scores.len()
    }

    pub fn encode(&self, text: &str) -> io::Result<Vec<u32>> {
        let mut text = NormalizedString::from(text);
        self.normalizer.normalize(&mut text).map_err(invalid)?;
        Ok(text.get().split_whitespace().flat_map(|word| self.split(&format!("{WORD_START}{word}"))).collect())
    }

    /// The likeliest way to spell `word` in pieces (Viterbi).
    fn split(&self, word: &str) -> Vec<u32> {
        let (spellings, scores) = (&*self.spellings, &*self.scores);
        let spelling = |&[start, end, _]: &[u32; 3]| &spellings[start as usize..end as usize];
        // For each end: the best score up to it, and the start and id of its last piece.
        let mut best = vec![(f32::NEG_INFINITY, 0, 0); word.len() + 1];
        best[0].0 = 0.0;
        for (start, character) in word.char_indices() {
            let before = best[start].0;
            let mut offer = |end: usize, score: f32, id: u32| {
                if before + score > best[end].0 {
                    best[end] = (before + score, start, id);
                }
            };
            offer(start + character.len_utf8(), UNKNOWN_SCORE, self.unknown);
            let mut pieces = &*self.sorted;
            for end in start + 1..=word.len() {
                let prefix = &word.as_bytes()[start..end];
                pieces = &pieces[pieces.partition_point(|piece| spelling(piece) < prefix)..];
                match pieces.first() {
                    Some(piece) if spelling(piece) == prefix => offer(end, scores[piece[2] as usize], piece[2]),
                    Some(piece) if spelling(piece).starts_with(prefix) => {}
                    _ => break,
                }
            }
        }
        let (mut ids, mut end) = (Vec::new(), word.len());
        while end > 0 {
            ids.push(best[end].2);
            end = best[end].1;
        }
        ids.reverse();
        ids.dedup_by(|id, last| *id == self.unknown && *last == self.unknown);
        ids
    }
}
