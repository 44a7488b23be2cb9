//! The files in a folder that are documents.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use readback_documents::{File, decode};
use readback_review::export::starts_an_export;
use readback_store::PastExport;
use readback_types::{Error, ErrorCode, FileId, Result};
use walkdir::{DirEntry, WalkDir};

use super::inputs::{MAX_INPUTS, too_many};
use crate::Workbench;
use crate::workbench::blocking;

/// What browsers and editors call a file that is not finished, or is only a lock or a backup.
const PASSING_ENDS: [&str; 8] = [".tmp", ".part", ".partial", ".crdownload", ".download", ".swp", ".lock", "~"];

pub(crate) struct Found {
    /// It starts with the path that was given.
    pub path: PathBuf,
    pub metadata: Result<Metadata>,
}

#[derive(Default)]
pub(crate) struct Listing {
    pub files: Vec<Found>,
    /// Readback's own exports, which are left out.
    pub exports: Vec<PathBuf>,
}

/// Windows hides its own files by an attribute that a copy loses, as it does Office's lock on an open file.
fn is_hidden(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_ascii_lowercase();
    name.starts_with('.') || name.starts_with("~$") || matches!(&*name, "thumbs.db" | "desktop.ini")
}

fn is_passing(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_ascii_lowercase();
    PASSING_ENDS.iter().any(|end| name.ends_with(end))
}

/// What Readback has exported.
struct Exports {
    paths: HashSet<PathBuf>,
    sizes: HashSet<u64>,
    contents: HashSet<FileId>,
}

impl Exports {
    fn new(exports: Vec<PastExport>) -> Self {
        Self {
            sizes: exports.iter().map(|export| export.bytes).collect(),
            contents: exports.iter().map(|export| export.content).collect(),
            paths: exports.into_iter().filter_map(|export| export.path).collect(),
        }
    }

    /// By its place, since a spreadsheet may have saved it again, or else by its bytes.
    fn include(&self, file: &Path, size: u64) -> bool {
        let has_their_bytes = || std::fs::read(file).is_ok_and(|bytes| self.contents.contains(&FileId::of(bytes)));
        self.paths.contains(file) || self.sizes.contains(&size) && has_their_bytes()
    }
}

fn unreadable(path: &Path, cause: &walkdir::Error) -> Error {
    let cause = cause.io_error().map_or_else(|| cause.to_string(), ToString::to_string);
    let message = format!("{} cannot be read: {cause}. Check the path and its permissions.", path.display());
    Error::new(ErrorCode::Unreadable, message)
}

fn walk(given: &Path, home: &Path, exports: &Exports) -> Result<Listing> {
    let root = given.canonicalize().unwrap_or_else(|_| given.into());
    let in_full = |path: &Path| root.join(path.strip_prefix(given).unwrap_or(path));
    let is_left_out = |entry: &DirEntry| match entry.file_type().is_dir() {
        true => is_hidden(entry.file_name()) || in_full(entry.path()) == home,
        false => is_hidden(entry.file_name()) || is_passing(entry.file_name()) || !entry.file_type().is_file(),
    };
    let mut listing = Listing::default();
    let entries = WalkDir::new(given).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| entry.depth() == 0 || !is_left_out(entry)) {
        match entry.and_then(|entry| Ok((entry.metadata()?, entry))) {
            Ok((_, entry)) if entry.file_type().is_dir() || entry.depth() == 0 && given.is_dir() => {}
            Ok((metadata, entry)) if entry.depth() > 0 && exports.include(&in_full(entry.path()), metadata.len()) => {
                listing.exports.push(entry.into_path());
            }
            Ok((metadata, entry)) => listing.files.push(Found { path: entry.into_path(), metadata: Ok(metadata) }),
            Err(cause) => {
                let path = cause.path().unwrap_or(given);
                listing.files.push(Found { path: path.into(), metadata: Err(unreadable(path, &cause)) });
            }
        }
        if listing.files.len() > MAX_INPUTS {
            return Err(too_many());
        }
    }
    Ok(listing)
}

impl Workbench {
    pub async fn is_folder(&self, path: PathBuf) -> Result<bool> {
        blocking(move || Ok(path.is_dir())).await
    }

    /// Whether it is an export of readings that the record does not know of, as one by an earlier version. From now on it does.
    pub(crate) async fn recognise_export(&self, path: &Path) -> bool {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if !["csv", "jsonl", "xlsx"].iter().any(|known| extension == *known) {
            return false;
        }
        let Ok(file) = File::open(path).await else { return false };
        let is_export = if extension == "xlsx" {
            // Ours have three sheets or more. A ZIP file ends with its list of parts, which spares parsing most others.
            let parts = String::from_utf8_lossy(&file.bytes[file.bytes.len().saturating_sub(8192)..]);
            let has_third_sheet = parts.contains("sheet3.xml");
            let sheets = if has_third_sheet { self.files.sheets(file.clone()).await.ok() } else { None };
            sheets.iter().flatten().filter_map(|sheet| sheet.rows.first()).any(|row| starts_an_export(&row.join(",")))
        } else {
            decode(&file.name, &file.bytes).is_ok_and(|text| text.lines().next().is_some_and(starts_an_export))
        };
        if is_export {
            self.note_export(&file.bytes, None).await;
        }
        is_export
    }

    /// A file stands for itself. Of a folder's files, links, hidden and unfinished ones and our own are left out.
    pub(crate) async fn files_under(&self, path: &Path) -> Result<Listing> {
        let (path, exports) = (path.to_owned(), self.store.past_exports().await?);
        let home = self.settings.home().canonicalize().unwrap_or_default();
        blocking(move || walk(&path, &home, &Exports::new(exports))).await
    }
}
