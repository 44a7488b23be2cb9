//! A CSV holds one table, so the items of each `table` field go into a file of their own.

use std::path::{Path, PathBuf};

use readback_review::export::ItemsCsv;
use readback_types::{Error, FileId, Result};

use super::Export;
use crate::Workbench;

impl Export {
    /// Just the items of the table field `name`.
    pub fn into_items(mut self, name: &str) -> Result<Self> {
        let Some(place) = self.items.iter().position(|items| items.field == name) else {
            let known = Vec::from_iter(self.items.iter().map(|items| items.field.as_str())).join(", ");
            let known = if known.is_empty() { "none".into() } else { known };
            return Err(Error::not_found(format!("There is no table \"{name}\". The tables here are: {known}.")));
        };
        let ItemsCsv { bytes, rows, .. } = self.items.swap_remove(place);
        self.summary.rows = rows;
        Ok(Self { bytes, items: Vec::new(), ..self })
    }

    /// For where no file can stand beside it. If a table is all that was read, its items are what is wanted.
    pub fn into_one_stream(mut self) -> Result<Self> {
        if let [ItemsCsv { field, is_all: true, .. }] = &self.items[..] {
            let field = field.clone();
            return self.into_items(&field);
        }
        let advice = |items: ItemsCsv| format!("For the items of \"{}\", add --table or --output.", items.field);
        self.summary.notes.extend(self.items.drain(..).map(advice));
        Ok(self)
    }
}

impl Workbench {
    /// `march.lines.csv` for `march.csv`. Nobody chose that name, so it replaces only an unchanged export of ours.
    pub(super) async fn path_beside(&self, path: &Path, field: &str, taken: &[PathBuf]) -> Result<PathBuf> {
        let past = self.store.past_exports().await?;
        let is_ours = |path: &Path| {
            let export = past.iter().find(|export| export.path.is_some() && export.path == path.canonicalize().ok());
            export.is_some_and(|export| std::fs::read(path).is_ok_and(|bytes| FileId::of(&bytes) == export.content))
        };
        let name = String::from_iter(field.chars().take(40).map(|c| if c.is_alphanumeric() { c } else { '_' }));
        let numbered = |number| if number == 1 { format!("{name}.csv") } else { format!("{name}-{number}.csv") };
        let mut paths = (1u32..).map(|number| path.with_extension(numbered(number)));
        let is_free = |path: &PathBuf| !taken.contains(path) && (path.symlink_metadata().is_err() || is_ours(path));
        Ok(paths.find(is_free).expect("a folder holds fewer files than there are numbers"))
    }
}
