//! Fields or questions saved under a name.

use readback_types::Result;
use serde::Serialize;
use serde_json::Value;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use ts_rs::TS;

use crate::column::{Columns, storage_error, to_json};
use crate::{Durability, Store};

#[derive(Clone, Debug, Serialize, TS)]
pub struct FieldSet {
    pub name: String,
    #[ts(type = "BatchTask")]
    pub task: Value,
}

impl Store {
    pub async fn field_sets(&self) -> Result<Vec<FieldSet>> {
        sqlx::query("SELECT name, task FROM field_sets ORDER BY name COLLATE NOCASE")
            .try_map(|row: SqliteRow| Ok(FieldSet { name: row.try_get("name")?, task: row.json("task")? }))
            .fetch_all(self.reader().await)
            .await
            .map_err(storage_error)
    }

    /// `None` deletes the set.
    pub async fn save_field_set(&self, name: &str, task: Option<Value>) -> Result<()> {
        let write = match task {
            Some(task) => {
                sqlx::query("REPLACE INTO field_sets (name, task) VALUES (?, ?)").bind(name).bind(to_json(&task))
            }
            None => sqlx::query("DELETE FROM field_sets WHERE name = ?").bind(name),
        };
        let mut transaction = self.begin(Durability::Disk).await?;
        write.execute(&mut *transaction).await.map_err(storage_error)?;
        transaction.commit().await.map_err(storage_error)
    }
}
