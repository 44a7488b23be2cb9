//! Scripts saved under a name.

use readback_types::{Error, Result, now_ms};
use serde::Serialize;
use sqlx::SqliteConnection;
use ts_rs::TS;

use crate::column::storage_error;
use crate::erase::{Bulk, Erasable, STORE_VALUES};
use crate::{Durability, Store, StoreScope};

#[derive(Clone, Debug, Serialize, TS, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct SavedScript {
    pub name: String,
    pub code: String,
    pub updated_at: i64,
}

fn unknown(name: &str) -> Error {
    Error::not_found(format!("No script is saved as \"{name}\". `readback scripts list` shows the saved ones."))
}

impl Store {
    pub async fn scripts(&self) -> Result<Vec<SavedScript>> {
        let select = sqlx::query_as("SELECT name, code, updated_at FROM scripts ORDER BY name COLLATE NOCASE");
        select.fetch_all(self.reader().await).await.map_err(storage_error)
    }

    pub async fn script(&self, name: &str) -> Result<SavedScript> {
        let select = sqlx::query_as("SELECT name, code, updated_at FROM scripts WHERE name = ?").bind(name);
        select.fetch_optional(self.reader().await).await.map_err(storage_error)?.ok_or_else(|| unknown(name))
    }

    /// Saving over a name keeps its `store`.
    pub async fn save_script(&self, name: &str, code: &str) -> Result<()> {
        let mut transaction = self.begin(Durability::Disk).await?;
        let save = sqlx::query("REPLACE INTO scripts (name, code, updated_at) VALUES (?, ?, ?)")
            .bind(name)
            .bind(code)
            .bind(now_ms());
        save.execute(&mut *transaction).await.map_err(storage_error)?;
        transaction.commit().await.map_err(storage_error)
    }

    /// Its `store` goes with it.
    pub async fn delete_script(&self, name: &str) -> Result<()> {
        if self.erase(&Named(name)).await? { Ok(()) } else { Err(unknown(name)) }
    }
}

struct Named<'a>(&'a str);

impl Erasable for Named<'_> {
    const BULK: &'static [Bulk] = &[STORE_VALUES];

    fn owner(&self) -> String {
        StoreScope::Script(self.0.into()).key()
    }

    async fn delete(&self, connection: &mut SqliteConnection) -> sqlx::Result<bool> {
        let delete = sqlx::query("DELETE FROM scripts WHERE name = ?; DELETE FROM store_values WHERE scope = ?");
        Ok(delete.bind(self.0).bind(self.owner()).execute(connection).await?.rows_affected() > 0)
    }
}
