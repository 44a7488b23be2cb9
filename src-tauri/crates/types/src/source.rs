//! Saved text, and where it came from.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Document, Error, Result};

/// The first 128 bits of a BLAKE3 hash, written `source:HEX`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(into = "String", try_from = "String")]
#[ts(type = "string")]
pub struct SourceId(u128);

impl SourceId {
    pub fn of(content: impl AsRef<[u8]>) -> Self {
        let mut bytes = [0; 16];
        bytes.copy_from_slice(&blake3::hash(content.as_ref()).as_bytes()[..16]);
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

/// The hash of a file's bytes. A text that is the whole of a file has the same id.
pub type FileId = SourceId;

/// An immutable document with its id. Cheap to clone.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub id: SourceId,
    pub document: Arc<Document>,
    pub file: Option<Arc<SourceFile>>,
}

/// The file that a source was read from, or that it only brings.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceFile {
    pub id: FileId,
    /// Its end tells the format where the bytes do not.
    pub name: String,
    /// Otherwise the source's text is a note on the file, or its markup, and a reader needs it read first.
    pub is_read: bool,
    /// Only on their way to the record, and not where the source's text is all of them.
    pub bytes: Option<Arc<Vec<u8>>>,
    /// Only on its way to the record, and only if the same bytes on these terms would give the same source.
    pub terms: Option<String>,
}

impl Source {
    pub fn new(text: String) -> Self {
        Self { id: SourceId::of(&text), document: Arc::new(text.into()), file: None }
    }

    /// What was read from a file. Another engine or version may read it otherwise, and that is another source.
    pub fn read_from(name: String, bytes: Arc<Vec<u8>>, document: Document, terms: Option<String>) -> Self {
        if document.text.as_bytes() == *bytes {
            return Self { id: SourceId::of(&*bytes), document: Arc::new(document), file: None }.named(name);
        }
        Self::with_file(
            document,
            SourceFile { id: FileId::of(&*bytes), name, is_read: true, bytes: Some(bytes), terms },
        )
    }

    /// A text that brings a file, which is read only if a reader is given it.
    pub fn bringing(text: String, name: String, bytes: Arc<Vec<u8>>) -> Self {
        if text.as_bytes() == *bytes {
            return Self::new(text).named(name);
        }
        Self::with_file(
            text.into(),
            SourceFile { id: FileId::of(&*bytes), name, is_read: false, bytes: Some(bytes), terms: None },
        )
    }

    /// Says that its text is a file of this name, as it is written.
    pub fn named(self, name: String) -> Self {
        Self {
            file: Some(Arc::new(SourceFile { id: self.id, name, is_read: false, bytes: None, terms: None })),
            ..self
        }
    }

    pub fn with_file(document: Document, file: SourceFile) -> Self {
        let made_of = (file.id, file.is_read, &document.text, &document.layout.pages, &document.gaps);
        let id = SourceId::of(serde_json::to_vec(&made_of).expect("it is plain data"));
        Self { id, document: Arc::new(document), file: Some(Arc::new(file)) }
    }

    /// What its reviews belong to: the file's bytes, whatever is made of them, or else the text.
    pub fn content_id(&self) -> FileId {
        self.file.as_ref().map_or(self.id, |file| file.id)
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
    /// One of our own tools that is not confined to the workspace: `bash`.
    Tool(String),
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Server(name) => write!(f, "the server \"{name}\""),
            Self::Path(path) => write!(f, "{}", path.display()),
            Self::Attachment(name) => write!(f, "the attachment \"{name}\""),
            Self::Tool(name) => write!(f, "the tool \"{name}\""),
        }
    }
}
