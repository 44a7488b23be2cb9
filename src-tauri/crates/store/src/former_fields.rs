//! Fields that were open under format 1, whose keys were made in another way.

use readback_review::ReviewKey;
use readback_types::{FieldId, Result, SourceId};
use sqlx::sqlite::SqliteRow;

use crate::column::{Columns, storage_error, to_json};
use crate::{Durability, Store};

impl Store {
    /// Each with its document.
    pub async fn former_fields(&self) -> Result<Vec<(FieldId, SourceId)>> {
        let select = "SELECT field, document FROM former_fields CROSS JOIN fields ON fields.id = field
            JOIN readings ON readings.id = reading";
        let select = sqlx::query(select).try_map(|row: SqliteRow| Ok((row.named("field")?, row.named("document")?)));
        select.fetch_all(self.reader().await).await.map_err(storage_error)
    }

    /// Gives all of them their new keys.
    pub async fn rekey_former_fields(&self, keys: &[(FieldId, ReviewKey)]) -> Result<()> {
        let update = "UPDATE fields SET review_key = given.value ->> 1 FROM json_each(?) given
                WHERE fields.id = given.value ->> 0 AND review_key NOT IN (SELECT review_key FROM reviews);
            DELETE FROM former_fields";
        let mut transaction = self.begin(Durability::Process).await?;
        sqlx::query(update).bind(to_json(&keys)).execute(&mut *transaction).await.map_err(storage_error)?;
        transaction.commit().await.map_err(storage_error)
    }
}
