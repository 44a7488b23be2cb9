//! A file's bytes, within the size limit.

use std::fmt::Display;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use readback_types::{Error, ErrorCode, Result};

use crate::{Format, format};

pub const MAX_FILE_BYTES: u64 = 128 << 20;

/// Cheap to clone.
#[derive(Clone, Debug, PartialEq)]
pub struct File {
    /// For messages. Its end tells the format where the bytes do not.
    pub name: String,
    pub bytes: Arc<Vec<u8>>,
}

impl File {
    pub fn new(name: impl Into<String>, bytes: Vec<u8>) -> Result<Self> {
        let name = name.into();
        check_size(&name, bytes.len() as u64)?;
        Ok(Self { name, bytes: Arc::new(bytes) })
    }

    /// A tool's text as a file that is read in the format that `Format::of_text` gave.
    pub fn of_text(text: &str, format: Format) -> Result<Self> {
        Self::new(format!("text.{}", format.usual_extension()), text.into())
    }

    pub async fn open(path: &Path) -> Result<Self> {
        let (path, name) = (path.to_owned(), path.display().to_string());
        crate::blocking(move || Self::read(&name, std::fs::File::open(path).map_err(|cause| read_error(&name, cause))?))
            .await
    }

    pub fn read(name: &str, file: std::fs::File) -> Result<Self> {
        let size = file.metadata().map_err(|cause| read_error(name, cause))?.len();
        check_size(name, size)?;
        // A pipe states no size, so the limit also bounds the read.
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(|cause| read_error(name, cause))?;
        Self::new(name, bytes)
    }

    pub(crate) fn extension(&self) -> String {
        format::extension(&self.name)
    }
}

fn check_size(name: &str, size: u64) -> Result<()> {
    if size <= MAX_FILE_BYTES {
        return Ok(());
    }
    let limit = MAX_FILE_BYTES >> 20;
    Err(Error::new(ErrorCode::Limit, format!("{name} is over the limit of {limit} MiB a file. Split it into parts.")))
}

pub fn read_error(name: &str, cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::NotFound => Error::not_found(format!("{name} does not exist. Check the path.")),
        io::ErrorKind::IsADirectory => unreadable(name, "it is a folder. Name a file in it."),
        _ => unreadable(name, format!("{cause}. Check the path and its permissions.")),
    }
}

pub fn unreadable(name: &str, cause: impl Display) -> Error {
    Error::new(ErrorCode::Unreadable, format!("Could not read {name}: {cause}"))
}

/// What `unreadable` was told.
pub(crate) fn cause_of<'a>(name: &str, error: &'a Error) -> &'a str {
    error.message.strip_prefix(&unreadable(name, "").message).unwrap_or(&error.message)
}
