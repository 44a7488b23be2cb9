//! Deleting so that nothing stays in the file and its space is given back, on a full disk too.

use readback_types::Result;
use serde_json::Value;
use sqlx::{AssertSqlSafe, Connection, SqliteConnection};

use crate::column::{is_passing, storage_error, to_json};
use crate::{Durability, Store};

/// A step's rows at most. One that finds no room is halved.
const STEP_ROWS: usize = 1024;
/// Moving this many pages fits in the reserve.
const STEP_PAGES: u32 = 48;

/// Rows that may be too many to delete at once.
pub(crate) struct Bulk {
    /// Gives their ids as a JSON array, for the owner `?1`.
    pub select: &'static str,
    /// Deletes those in the JSON array `?1`.
    pub delete: &'static str,
}

pub(crate) const STORE_VALUES: Bulk = Bulk {
    select: "SELECT json_group_array(id) FROM store_values WHERE scope = ?1",
    delete: "DELETE FROM store_values WHERE id IN (SELECT value FROM json_each(?1))",
};

/// Something that can be deleted with all that it owns.
pub(crate) trait Erasable: Sync {
    const BULK: &'static [Bulk];

    /// What its rows call it.
    fn owner(&self) -> String;
    /// False if there was nothing to delete.
    fn delete(&self, connection: &mut SqliteConnection) -> impl Future<Output = sqlx::Result<bool>> + Send;
}

impl Store {
    /// In one transaction if the disk has room for that. False if there was nothing to delete.
    pub(crate) async fn erase<T: Erasable>(&self, doomed: &T) -> Result<bool> {
        let erased = match self.erase_at_once(doomed, false).await {
            Err(cause) if is_passing(&cause) => {
                self.thin_out(&doomed.owner(), T::BULK).await.map_err(storage_error)?;
                self.erase_at_once(doomed, true).await.map(|_| true)
            }
            erased => erased,
        };
        let erased = erased.map_err(storage_error)?;
        // What finds no room here is done by the next deletion.
        let _ = self.shrink().await;
        Ok(erased)
    }

    async fn erase_at_once(&self, doomed: &impl Erasable, is_tight: bool) -> sqlx::Result<bool> {
        // Rows that wait for room must not keep it from being made.
        let _ = self.flush(Durability::Process).await;
        let mut transaction = self.writer.begin(Durability::Disk).await?;
        if is_tight {
            self.writer.reserve.release();
        }
        let erased = doomed.delete(&mut transaction).await?;
        sqlx::query("PRAGMA incremental_vacuum").execute(&mut *transaction).await?;
        transaction.commit().await.map(|()| erased)
    }

    /// Frees the bulk in steps that each fit in the reserve.
    async fn thin_out(&self, owner: &str, bulk: &[Bulk]) -> sqlx::Result<()> {
        let mut connection = self.writer.connection().await?;
        // Its setting is changed below, so it must not serve anything else.
        connection.close_on_drop();
        self.writer.reserve.release();
        // Zeroing freed pages would need as much log as they hold. The vacuum overwrites them or cuts them off.
        sqlx::query("PRAGMA secure_delete = FAST").execute(&mut *connection).await?;
        for Bulk { select, delete } in bulk {
            let ids: String = sqlx::query_scalar(*select).bind(owner).fetch_one(&mut *connection).await?;
            let ids: Vec<Value> = serde_json::from_str(&ids).map_err(sqlx::Error::decode)?;
            let (mut rest, mut most) = (&ids[..], STEP_ROWS);
            while !rest.is_empty() {
                let (step, later) = rest.split_at(most.min(rest.len()));
                match delete_step(&mut connection, delete, step).await {
                    Ok(()) => rest = later,
                    Err(_) if step.len() > 1 => most = step.len() / 2,
                    Err(cause) => return Err(cause),
                }
            }
        }
        // The rows are gone even if no page can be moved yet.
        let _ = vacuum_in_steps(&mut connection).await;
        Ok(())
    }

    async fn shrink(&self) -> sqlx::Result<()> {
        let mut connection = self.writer.connection().await?;
        empty_log(&mut connection).await;
        // Deleted words stay in the index until it is merged. FTS5's own secure-delete is far slower for a long session.
        let merge = "INSERT INTO message_search (message_search) VALUES ('optimize'); PRAGMA incremental_vacuum";
        sqlx::query(merge).execute(&mut *connection).await?;
        empty_log(&mut connection).await;
        Ok(())
    }
}

async fn delete_step(connection: &mut SqliteConnection, delete: &'static str, ids: &[Value]) -> sqlx::Result<()> {
    empty_log(connection).await;
    let mut transaction = connection.begin_with("BEGIN IMMEDIATE").await?;
    sqlx::query(delete).bind(to_json(&ids)).execute(&mut *transaction).await?;
    transaction.commit().await
}

async fn vacuum_in_steps(connection: &mut SqliteConnection) -> sqlx::Result<()> {
    let free: u32 = sqlx::query_scalar("PRAGMA freelist_count").fetch_one(&mut *connection).await?;
    for _ in 0..free.div_ceil(STEP_PAGES) {
        empty_log(connection).await;
        sqlx::query(AssertSqlSafe(format!("PRAGMA incremental_vacuum({STEP_PAGES})")))
            .execute(&mut *connection)
            .await?;
    }
    empty_log(connection).await;
    Ok(())
}

/// The log holds old pages, and takes room. If it cannot be emptied, the next write says why.
async fn empty_log(connection: &mut SqliteConnection) {
    let _ = sqlx::query("PRAGMA wal_checkpoint(TRUNCATE)").execute(connection).await;
}
