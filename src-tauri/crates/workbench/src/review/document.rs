//! What the Review screen shows: a reading, the part of its source around a field, and the file that it came from.

use std::path::{Path, PathBuf};

use readback_review::ReviewedReading;
use readback_types::{Error, ErrorCode, Origin, ReadingId, Result, SourceId, Span};
use serde::Serialize;
use ts_rs::TS;

use super::Outline;
use crate::Workbench;

/// The kinds of file that the system shows. It might run any other, so for those we open the folder.
const VIEWED: [&str; 27] = [
    "pdf", "png", "jpg", "jpeg", "gif", "webp", "tif", "tiff", "bmp", "heic", "txt", "md", "json", "jsonl", "log",
    "eml", "msg", "html", "htm", "csv", "docx", "xlsx", "pptx", "odt", "ods", "odp", "rtf",
];

#[derive(Clone, Debug, Serialize, TS)]
pub struct ReviewDocument {
    #[serde(flatten)]
    pub reading: ReviewedReading,
    #[serde(flatten)]
    pub outline: Outline,
    /// The file that its text came from, if that is still there.
    pub original: Option<PathBuf>,
}

/// Part of a source. Positions are in code points.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Excerpt {
    pub text: String,
    pub start: usize,
    pub end: usize,
    /// The length of the whole source.
    pub length: usize,
}

/// Of the files that gave this text, the one that `label` names. In a script, a label may name a file of the workspace.
fn original(origins: &[Origin], label: Option<&str>) -> Option<PathBuf> {
    let paths = || origins.iter().filter_map(|origin| if let Origin::Path(path) = origin { Some(path) } else { None });
    let label = label.map(Path::new);
    let inside = |folder: &PathBuf| folder.join(label?).canonicalize().ok().filter(|file| file.starts_with(folder));
    let named = paths().filter(|path| path.file_name() == label.and_then(Path::file_name)).cloned();
    named.chain(paths().filter_map(inside)).chain(paths().cloned()).find(|path| path.is_file())
}

fn safe_to_open(file: &Path) -> &Path {
    let is_viewed = file.extension().is_some_and(|kind| VIEWED.iter().any(|viewed| kind.eq_ignore_ascii_case(viewed)));
    if is_viewed { file } else { file.parent().unwrap_or(Path::new(".")) }
}

impl Workbench {
    pub async fn review_document(&self, reading: ReadingId) -> Result<ReviewDocument> {
        let reading = self.store.document(&reading).await?;
        let mut origins = self.store.source_origins(reading.source).await?;
        // A collection knows where a file is that has since been renamed or moved.
        if let Some((_, Some(folder))) = self.store.collection_of(&reading.session).await? {
            origins.push(Origin::Path(folder));
        }
        let outline = self.outline(reading.source).await?;
        Ok(ReviewDocument { original: original(&origins, reading.label.as_deref()), outline, reading })
    }

    /// Without `end`, the rest of the source. Both are cut to its length.
    pub async fn source_excerpt(&self, source: SourceId, start: usize, end: Option<usize>) -> Result<Excerpt> {
        let text = self.store.source_text(source).await?;
        let length = text.chars().count();
        let end = end.unwrap_or(length).min(length);
        let start = start.min(end);
        Ok(Excerpt { text: Span(start, end).slice(&text).unwrap_or_default().into(), start, end, length })
    }

    pub async fn open_original(&self, reading: ReadingId) -> Result<()> {
        let file = self.review_document(reading).await?.original;
        let file = file.ok_or_else(|| Error::not_found("The original file has been moved or deleted."))?;
        crate::opener::open(&self.settings, safe_to_open(&file)).map_err(|cause| {
            Error::new(ErrorCode::Unavailable, format!("No program could open {}: {cause}.", file.display()))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_could_run_opens_as_its_folder() {
        assert_eq!(safe_to_open(Path::new("/in/scan.PDF")), Path::new("/in/scan.PDF"));
        for file in ["/in/invoice.pdf.exe", "/in/start.desktop", "/in/run"] {
            assert_eq!(safe_to_open(Path::new(file)), Path::new("/in"));
        }
    }

    #[test]
    fn a_label_names_no_file_outside_its_folder() {
        let parent = tempfile::tempdir().unwrap();
        let folder = parent.path().canonicalize().unwrap().join("in");
        std::fs::create_dir(&folder).unwrap();
        std::fs::write(folder.join("a.txt"), "").unwrap();
        std::fs::write(folder.join("../b.txt"), "").unwrap();
        let origins = [Origin::Path(folder.clone())];
        assert_eq!(original(&origins, Some("a.txt")), Some(folder.join("a.txt")));
        assert_eq!(original(&origins, Some("../b.txt")), None);
    }
}
