//! Messages that are still being typed.

use readback_types::Result;

use crate::column::storage_error;
use crate::{Durability, Store};

impl Store {
    /// Each with its session's id, or `new`.
    pub async fn drafts(&self) -> Result<Vec<(String, String)>> {
        sqlx::query_as("SELECT session, draft FROM drafts").fetch_all(self.reader().await).await.map_err(storage_error)
    }

    /// `None` erases it. One for a session that has been deleted is not saved.
    pub async fn save_draft(&self, session: &str, draft: Option<&str>) -> Result<()> {
        let save = "DELETE FROM drafts WHERE session = ?1;
                    INSERT INTO drafts (session, draft) SELECT ?1, ?2
                    WHERE ?2 IS NOT NULL AND (?1 = 'new' OR ?1 IN (SELECT id FROM sessions))";
        let mut transaction = self.begin(Durability::Process).await?;
        sqlx::query(save).bind(session).bind(draft).execute(&mut *transaction).await.map_err(storage_error)?;
        transaction.commit().await.map_err(storage_error)
    }
}
