//! Writing a file that a person asked for, such as an export.

use std::io::Write;
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use readback_types::{Error, ErrorCode, Result};

/// A file that is there is replaced whole or not at all, and a link to it stays a link.
pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        // A pipe or a device is written to, and a file that may not be changed says so.
        if path.metadata().is_ok_and(|file| !file.is_file() || file.permissions().readonly()) {
            return std::fs::write(path, bytes);
        }
        let mut file = AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))?;
        file.write_all(bytes)?;
        file.commit()
    };
    write().map_err(|cause| {
        let advice = "Choose another place, make room, or close the program that has it open.";
        Error::new(ErrorCode::Storage, format!("{} cannot be written: {cause}. {advice}", path.display()))
    })
}
