//! Knows a file again that was reviewed under format 1, whose record kept its text and path, but not its bytes.

use std::collections::HashMap;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use readback_store::FormerFile;
use readback_types::{FileId, Result, Source, SourceId};

use crate::Workbench;

#[derive(Default)]
pub(crate) struct FormerFiles {
    by_path: HashMap<PathBuf, Vec<FormerFile>>,
    by_text: HashMap<SourceId, Vec<FormerFile>>,
}

impl FormerFiles {
    fn new(files: Vec<FormerFile>) -> Self {
        let mut index = Self::default();
        for file in files {
            index.by_path.entry(file.path.clone()).or_default().push(file.clone());
            index.by_text.entry(file.document).or_default().push(file);
        }
        index
    }

    /// What was read at this path since it was last written. If that was several texts, the latest.
    fn unchanged_at(&self, path: &Path, file: &Metadata) -> Option<&FormerFile> {
        let modified = file.modified().ok()?;
        let is_unchanged = |former: &&FormerFile| modified <= UNIX_EPOCH + Duration::from_millis(former.read_at as u64);
        self.by_path.get(path)?.iter().filter(is_unchanged).max_by_key(|former| former.read_at)
    }

    /// A file with this very text that is no longer where it was.
    fn moved(&self, text: &str) -> Option<&FormerFile> {
        self.by_text.get(&SourceId::of(text))?.iter().find(|former| !former.path.exists())
    }
}

/// A move or a copy changes this time, and may keep the time of writing.
fn last_touched_ms(file: &Metadata) -> Option<i64> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        Some(file.ctime() * 1000 + file.ctime_nsec() / 1_000_000)
    }
    #[cfg(not(unix))]
    None
}

/// A file that was put there since may be another one with an older time, so it must also have the old text's figures.
fn is_same_document(former: &FormerFile, former_text: &str, text: &str, file: &Metadata) -> bool {
    // Format 1 kept a note with its size in place of a file that it could not read.
    let was_unreadable = || former_text.contains(&format!("\n{} bytes, changed ", file.len()));
    let has_its_figures = || {
        let text = String::from_iter(text.split_whitespace());
        let figures = former_text.split(|c: char| !c.is_ascii_digit()).filter(|digits| digits.len() > 1).take(200);
        // The old text may have glued two figures, or shown a hidden one.
        let (kept, lost): (Vec<_>, Vec<_>) = figures.partition(|digits| text.contains(digits));
        lost.len() * 10 <= kept.len()
    };
    last_touched_ms(file).is_some_and(|touched| touched <= former.read_at) || was_unreadable() || has_its_figures()
}

impl Workbench {
    async fn former_files(&self) -> Result<&FormerFiles> {
        self.former_files.get_or_try_init(async || self.store.former_files().await.map(FormerFiles::new)).await
    }

    /// The document that a file's reviews belong to.
    pub(crate) async fn document_of(&self, file: FileId) -> Result<SourceId> {
        if self.former_files().await?.by_path.is_empty() { Ok(file) } else { self.store.document_of(file).await }
    }

    /// Lets the reviews that format 1 holds for this file apply to `source`, which was just read from it.
    pub(crate) async fn recognise_former_file(&self, path: &Path, source: &Source) -> Result<()> {
        let former_files = self.former_files().await?;
        if former_files.by_path.is_empty() {
            return Ok(());
        }
        let Ok(file) = path.metadata() else { return Ok(()) };
        let Some(former) = former_files.unchanged_at(path, &file).or_else(|| former_files.moved(&source.text)) else {
            return Ok(());
        };
        let Ok((read_then, _)) = self.store.source(former.document).await else { return Ok(()) };
        if former.document != source.content_id() && is_same_document(former, &read_then.text, &source.text, &file) {
            self.store.identify_former_file(former, source.content_id()).await?;
        }
        Ok(())
    }
}
