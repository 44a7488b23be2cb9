//! RoBERTa's byte-level BPE, with each token's place in the text.

use std::io;
use std::ops::Range;
use std::path::Path;

use tokenizers::models::bpe::BPE;
use tokenizers::pre_tokenizers::byte_level::ByteLevel;
use tokenizers::{Model, OffsetType, PreTokenizedString, PreTokenizer};

use crate::folder::invalid;

pub struct BytePairs {
    model: BPE,
    pub start: u32,
    pub separator: u32,
}

impl BytePairs {
    pub fn open(folder: &Path) -> io::Result<Self> {
        let [vocabulary, merges] = ["vocab.json", "merges.txt"].map(|name| folder.join(name).display().to_string());
        let model = BPE::from_file(&vocabulary, &merges).build();
        let model = model.map_err(|cause| invalid(format!("vocab.json and merges.txt: {cause}")))?;
        let id = |token| model.token_to_id(token).ok_or_else(|| invalid(format!("vocab.json has no {token}")));
        Ok(Self { start: id("<s>")?, separator: id("</s>")?, model })
    }

    pub fn vocabulary_size(&self) -> usize {
        self.model.get_vocab_size()
    }

    /// Each token with its bytes, less any leading space. The tokens of one character share its range.
    pub fn encode(&self, text: &str) -> io::Result<Vec<(u32, Range<usize>)>> {
        let mut words = PreTokenizedString::from(text);
        ByteLevel::new(false, false, true).pre_tokenize(&mut words).map_err(invalid)?;
        words.tokenize(|word| self.model.tokenize(word.get())).map_err(invalid)?;
        let encoding = words.into_encoding(None, 0, OffsetType::Byte).map_err(invalid)?;
        let trimmed = |&(start, end): &(usize, usize)| end - text[start..end].trim_start().len()..end;
        Ok(encoding.get_ids().iter().copied().zip(encoding.get_offsets().iter().map(trimmed)).collect())
    }
}
