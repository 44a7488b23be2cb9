//! Saved text, and where it came from.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Document, Error, Result};

/// The first 128 bits of the text's BLAKE3 hash, written `source:HEX`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(into = "String", try_from = "String")]
#[ts(type = "string")]
pub struct SourceId(u128);

impl SourceId {
    pub fn of(text: &str) -> Self {
        let mut bytes = [0; 16];
        bytes.copy_from_slice(&blake3::hash(text.as_bytes()).as_bytes()[..16]);
        Self(u128::from_be_bytes(bytes))
    }
}

impl fmt::Display for SourceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "source:{:032x}", self.0)
    }
}

impl fmt::Debug for SourceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for SourceId {
    type Err = Error;

    fn from_str(reference: &str) -> Result<Self> {
        let hex = reference.strip_prefix("source:").unwrap_or(reference);
        match u128::from_str_radix(hex, 16) {
            Ok(hash) if hex.len() == 32 => Ok(Self(hash)),
            _ => Err(Error::invalid(format!(
                "\"{}\" is not a source reference. One looks like source: followed by 32 hex digits.",
                crate::ellipsize(reference, 60)
            ))),
        }
    }
}

impl TryFrom<String> for SourceId {
    type Error = Error;

    fn try_from(reference: String) -> Result<Self> {
        reference.parse()
    }
}

impl From<SourceId> for String {
    fn from(id: SourceId) -> Self {
        id.to_string()
    }
}

/// The first 128 bits of the BLAKE3 hash of a file's bytes. A text that is the whole of a file has the same id.
pub type FileId = SourceId;

/// An immutable document with its id. Cheap to clone.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub id: SourceId,
    /// The file that it was read from, unless its text is all of that file.
    pub file: Option<FileId>,
    pub document: Arc<Document>,
}

impl Source {
    pub fn new(text: String) -> Self {
        Self { id: SourceId::of(&text), file: None, document: Arc::new(text.into()) }
    }
}

impl std::ops::Deref for Source {
    type Target = Document;

    fn deref(&self) -> &Document {
        &self.document
    }
}

/// Where text entered Readback. Consent for hosted readers is given by origin.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(tag = "type", content = "name", rename_all = "camelCase")]
pub enum Origin {
    Server(String),
    /// A workspace folder, or a file or folder named for a batch.
    Path(PathBuf),
    Attachment(String),
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Server(name) => write!(f, "the server \"{name}\""),
            Self::Path(path) => write!(f, "{}", path.display()),
            Self::Attachment(name) => write!(f, "the attachment \"{name}\""),
        }
    }
}
