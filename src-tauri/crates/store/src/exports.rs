//! What Readback has exported, so that it is not read back as a document.

use std::path::PathBuf;

use readback_types::{FileId, Result};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use crate::column::{Columns, storage_error};
use crate::{Durability, Store};

pub struct PastExport {
    pub content: FileId,
    pub bytes: u64,
    /// `None`: it went to standard output.
    pub path: Option<PathBuf>,
}

impl Store {
    pub async fn past_exports(&self) -> Result<Vec<PastExport>> {
        let select = sqlx::query("SELECT content, bytes, path FROM exports").try_map(|row: SqliteRow| {
            Ok(PastExport { content: row.named("content")?, bytes: row.try_get("bytes")?, path: row.named("path")? })
        });
        select.fetch_all(self.reader().await).await.map_err(storage_error)
    }

    /// What was exported to the same path before is still known by its content, since it may have been copied.
    pub async fn note_export(&self, PastExport { content, bytes, path }: PastExport) -> Result<()> {
        let write = "UPDATE OR REPLACE exports SET path = NULL WHERE path = ?3;
            REPLACE INTO exports (content, bytes, path) VALUES (?1, ?2, ?3)";
        let path = path.map(|path| path.to_string_lossy().into_owned());
        let write = sqlx::query(write).bind(content.to_string()).bind(bytes as i64).bind(path);
        let mut transaction = self.begin(Durability::Process).await?;
        write.execute(&mut *transaction).await.map_err(storage_error)?;
        transaction.commit().await.map_err(storage_error)
    }
}
