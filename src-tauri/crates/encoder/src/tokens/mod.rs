//! The two tokenizers. Neither treats any text as a special token, so a source cannot end its own sequence.

mod byte_pairs;
mod pieces;

pub use byte_pairs::BytePairs;
pub use pieces::Pieces;

/// A longer question or statement is cut, to leave room for the text.
pub const MAX_PROMPT_TOKENS: usize = 128;
