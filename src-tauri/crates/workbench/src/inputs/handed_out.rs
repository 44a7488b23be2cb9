//! The way back from a string to the file that it was the text of.

use std::collections::HashMap;
use std::path::Path;

use parking_lot::Mutex;
use readback_types::{Source, SourceId};

/// The files whose text a run has given its script. A string can carry no mark, so it is known again by its hash.
#[derive(Default)]
pub(crate) struct HandedOut(Mutex<HashMap<SourceId, Vec<Handed>>>);

struct Handed {
    source: SourceId,
    name: String,
    is_taken: bool,
}

impl HandedOut {
    pub fn note(&self, source: &Source) {
        if let Some(file) = &source.file {
            let handed = Handed { source: source.id, name: file.name.clone(), is_taken: false };
            self.0.lock().entry(SourceId::of(&*source.text_with_gaps())).or_default().push(handed);
        }
    }

    /// Among files with equal text: the one that `label` names, else each in its turn, else the latest.
    pub fn take(&self, text: SourceId, label: Option<&str>) -> Option<SourceId> {
        let mut all = self.0.lock();
        let files = all.get_mut(&text)?;
        let is_named = |file: &Handed| {
            label.is_some_and(|label| Path::new(&file.name).ends_with(label) || Path::new(label).ends_with(&file.name))
        };
        let chosen = files.iter().rposition(is_named).or_else(|| files.iter().position(|file| !file.is_taken));
        let file = chosen.unwrap_or(files.len() - 1);
        files[file].is_taken = true;
        Some(files[file].source)
    }
}
