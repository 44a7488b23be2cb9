//! Files that were reviewed under format 1, which knew them only by their text.

use std::path::PathBuf;

use readback_types::{FileId, Result, SourceId};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use crate::column::{Columns, storage_error};
use crate::{Durability, Store};

#[derive(Clone, Debug)]
pub struct FormerFile {
    pub row: i64,
    /// The source that its reviews were made on.
    pub document: SourceId,
    pub path: PathBuf,
    /// When that source was last read.
    pub read_at: i64,
}

impl Store {
    pub async fn former_files(&self) -> Result<Vec<FormerFile>> {
        sqlx::query("SELECT rowid, document, path, read_at FROM former_files")
            .try_map(|row: SqliteRow| {
                Ok(FormerFile {
                    row: row.try_get("rowid")?,
                    document: row.named("document")?,
                    path: row.named("path")?,
                    read_at: row.try_get("read_at")?,
                })
            })
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }

    /// From now on `file` is that document, unless either has been spoken for or it has reviews of its own.
    pub async fn identify_former_file(&self, former: &FormerFile, file: FileId) -> Result<()> {
        let update = "UPDATE OR IGNORE former_files SET file = ?1
            WHERE rowid = ?2 AND file IS NULL AND NOT EXISTS (SELECT 1 FROM reviews WHERE document = ?1)";
        let mut transaction = self.begin(Durability::Process).await?;
        let update = sqlx::query(update).bind(file.to_string()).bind(former.row);
        update.execute(&mut *transaction).await.map_err(storage_error)?;
        transaction.commit().await.map_err(storage_error)
    }

    /// The document that a file's reviews belong to: the file itself, unless it is a former one.
    pub async fn document_of(&self, file: FileId) -> Result<SourceId> {
        let select = sqlx::query("SELECT document FROM former_files WHERE file = ?").bind(file.to_string());
        let former = select.try_map(|row: SqliteRow| row.named("document")).fetch_optional(self.reader().await);
        Ok(former.await.map_err(storage_error)?.unwrap_or(file))
    }
}
