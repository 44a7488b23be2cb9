//! How a file, or a text that is or brings one, becomes the source that a reader gets.

mod former;
mod handed_out;

use std::path::Path;
use std::sync::Arc;

use readback_documents::{File, FileReader, Format, Recall, is_binary_text, layout_of, unreadable};
use readback_store::Store;
use readback_types::{Document, Error, FileId, Result, Source, SourceFile};

pub(crate) use self::former::FormerFiles;
pub(crate) use self::handed_out::HandedOut;
use crate::Workbench;
use crate::workbench::blocking;

/// A file that gave no text. It keeps its row, for entry by hand, under a source that says why.
pub(crate) struct Unreadable {
    pub source: Source,
    pub error: Error,
}

impl Unreadable {
    /// A file with no bytes to know it by is known by the error.
    pub fn new(error: Error, file: Option<(FileId, &str)>) -> Self {
        let note = error.message.clone();
        let source = match file {
            Some((id, name)) => Source::with_file(
                note.into(),
                SourceFile { id, name: name.into(), is_read: true, bytes: None, terms: None },
            ),
            None => Source::new(note),
        };
        Self { source, error }
    }
}

/// What other code made of a file or had from a model is not used again.
pub(crate) const READING_CODE: &str = env!("READING_CODE");

/// Gives the documents that the record has. One that cannot be loaded is parsed again.
pub(crate) fn parsed_files(store: Store) -> Recall {
    Arc::new(move |file| {
        let store = store.clone();
        Box::pin(async move { store.parsed_file(file).await.ok()?.map(|(terms, source)| (terms, source.document)) })
    })
}

impl Workbench {
    /// For a `fresh` reading, a known file is parsed again.
    fn file_reader(&self, fresh: bool) -> FileReader {
        if fresh { self.files.recalling(None) } else { self.files.clone() }
    }

    /// A file of a batch. An empty one counts as unreadable.
    pub(crate) async fn read_path(&self, path: &Path, fresh: bool) -> Result<Source, Box<Unreadable>> {
        let file = File::open(path).await.map_err(|error| Unreadable::new(error, None))?;
        let read =
            self.file_reader(fresh).source(file.clone()).await.and_then(|source| require_content(source, &file.name));
        let known_by = || (!file.bytes.is_empty()).then(|| (FileId::of(&*file.bytes), file.name.as_str()));
        let read = read.map_err(|error| Box::new(Unreadable::new(error, known_by())));
        let source = read.as_ref().unwrap_or_else(|unreadable| &unreadable.source);
        self.recognise_former_file(path, source).await.map_err(|error| Unreadable::new(error, None))?;
        read
    }

    /// The document that a tool's result or a script's text stands for.
    pub(crate) async fn read_brought(&self, source: Source, fresh: bool) -> Result<Source> {
        let name = match &source.file {
            Some(file) if file.is_read => return Ok(source),
            Some(file) if file.id != source.id => {
                let file = self.file_of(&source).await?;
                let name = file.name.clone();
                return require_content(self.file_reader(fresh).source(file).await?, &name);
            }
            Some(file) => Some(file.name.as_str()),
            None => None,
        };
        if is_binary_text(&source.text) {
            return Err(Error::invalid(
                "This is binary data in a text block, and cannot be read. Call a tool that returns the file as a \
                 resource or an image, such as the filesystem server's read_media_file, and pass its result.",
            ));
        }
        match Format::of_text(&source.text, name) {
            Format::Plain => Ok(source),
            format => self.file_reader(fresh).source(File::of_text(&source.text, format)?).await,
        }
    }

    pub(crate) async fn file_of(&self, source: &Source) -> Result<File> {
        let file = source.file.as_ref().ok_or_else(|| Error::not_found(format!("{} has no file.", source.id)))?;
        let bytes = match &file.bytes {
            Some(bytes) => bytes.clone(),
            None => Arc::new(self.store.file_bytes(file.id).await?),
        };
        Ok(File { name: file.name.clone(), bytes })
    }
}

fn require_content(source: Source, name: &str) -> Result<Source> {
    if source.text.trim().is_empty() && source.gaps.is_empty() {
        return Err(unreadable(name, "it holds no text. Save or export it again."));
    }
    Ok(source)
}

/// The record keeps no layout for bare text, which shows its own.
pub(crate) async fn laid_out(source: &Source) -> Result<Arc<Document>> {
    if source.file.as_ref().is_some_and(|file| file.is_read) || !source.layout.cells.is_empty() {
        return Ok(source.document.clone());
    }
    let text = source.text.clone();
    blocking(move || Ok(Arc::new(Document { layout: layout_of(&text), text, gaps: Vec::new() }))).await
}
