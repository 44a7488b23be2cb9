//! The on-device models: weights, tokenizers and arithmetic.
//!
//! [`Models`] is the way in. It fetches a model at first use (`hub`), quantises it once into a file that later starts
//! only map (`packed`), runs batches through it (`network`, on the kernels in `math`), and unloads it when idle.

mod answering;
mod entailment;
mod folder;
mod hub;
mod math;
mod models;
mod network;
mod packed;
mod tokens;

pub use answering::TokenScore;
pub use folder::find as find_model;
pub use hub::Release;
pub use models::{Models, Progress, Status};

/// What a model is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Job {
    /// Pointing at the words that answer a question: RoBERTa with a SQuAD 2.0 head.
    Answering,
    /// Saying whether a text supports a statement: DeBERTa-v3 with an NLI head.
    Entailment,
    /// Reading scans: PP-OCR. It is only fetched here, and runs in the file worker.
    Ocr,
}

impl Job {
    pub const ALL: [Self; 3] = [Self::Answering, Self::Entailment, Self::Ocr];

    /// The `model_type` of a suitable model's `config.json`.
    fn model_type(self) -> &'static str {
        match self {
            Self::Answering => "roberta",
            Self::Entailment => "deberta-v2",
            Self::Ocr => "pp-ocr",
        }
    }
}

/// A text, with one question or statement.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Query {
    /// The question to answer, or the statement to check.
    pub prompt: String,
    pub text: String,
}

/// Statements that are checked against a text in one pass, which reads the text once.
///
/// Each then sways how the text is read for the others, by a few tenths in their log odds. One alone is exact.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Claims {
    pub statements: Vec<String>,
    pub text: String,
}

impl From<Query> for Claims {
    fn from(Query { prompt, text }: Query) -> Self {
        Self { statements: vec![prompt], text }
    }
}
