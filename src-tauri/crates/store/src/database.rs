//! Opening and closing the database, and the two ways into it.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use readback_types::{Error, ErrorCode, Result};
use sqlx::migrate::MigrateError;
use sqlx::sqlite::{SqliteAutoVacuum, SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{Sqlite, SqlitePool, Transaction};

use crate::column::{is_passing, storage_error};
use crate::kept::Lookups;
use crate::liveness::Liveness;
use crate::reserve::Reserve;
use crate::writer::{Durability, Writer};

/// SQLite's code.
const NOT_A_DATABASE: &str = "26";
/// How long a write waits for another process's.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// A handle to the record. Cheap to clone.
#[derive(Clone)]
pub struct Store {
    pub(crate) writer: Arc<Writer>,
    /// They do not wait for the queue: see [`Store::reader`].
    pub(crate) readers: SqlitePool,
    pub(crate) lookups: Arc<Lookups>,
}

impl Store {
    /// Opens or creates the record in `home`, migrates it, and ends the runs of dead processes.
    /// The caller holds a cross-process lock meanwhile.
    pub async fn open(home: &Path) -> Result<Self> {
        let file = home.join("readback.db");
        let reading = SqliteConnectOptions::new().filename(&file).busy_timeout(BUSY_TIMEOUT);
        let mut writing = reading.clone().synchronous(SqliteSynchronous::Normal).pragma("secure_delete", "on");
        // Checkpoints are rare, so that one seldom falls on a commit that someone waits for.
        writing = writing.pragma("wal_autocheckpoint", "8192").pragma("journal_size_limit", "33554432");
        if file.metadata().map_or(true, |file| file.len() == 0) {
            // Both last for the life of the file, and setting them again would write to it.
            writing = writing.auto_vacuum(SqliteAutoVacuum::Incremental).create_if_missing(true);
        }
        let pool = |size| SqlitePoolOptions::new().max_connections(size).test_before_acquire(false).max_lifetime(None);
        let writer = pool(1).idle_timeout(None).acquire_timeout(BUSY_TIMEOUT * 20);
        let writer = writer.connect_lazy_with(writing.journal_mode(SqliteJournalMode::Wal));
        let (migrations, reserve) = (sqlx::migrate!(), Reserve::beside(&file));
        let mut migrated = migrations.run(&writer).await;
        if matches!(&migrated, Err(MigrateError::Execute(cause) | MigrateError::ExecuteMigration(cause, _)) if is_passing(cause))
        {
            reserve.release_enough_to_open();
            migrated = migrations.run(&writer).await;
        }
        migrated.map_err(|cause| match cause {
            MigrateError::VersionMissing(_) => Error::new(
                ErrorCode::Storage,
                format!(
                    "{} was written by a newer Readback, and was left untouched. Update Readback to open it.",
                    file.display()
                ),
            ),
            MigrateError::Execute(sqlx::Error::Database(cause))
                if cause.code().is_some_and(|code| code == NOT_A_DATABASE) =>
            {
                let advice = "Restore it from a backup, or move it away to start a new record.";
                Error::new(
                    ErrorCode::Storage,
                    format!("{} is not a database, and was left untouched. {advice}", file.display()),
                )
            }
            cause => storage_error(cause),
        })?;
        let liveness = Liveness::announce(home).map_err(storage_error)?;
        liveness.end_orphaned_runs(&writer).await?;
        let readers = pool(3).connect_lazy_with(reading.pragma("query_only", "on"));
        Ok(Self { writer: Writer::start(writer, liveness, reserve), readers, lookups: Arc::default() })
    }

    /// Waits until all that was queued has committed.
    pub async fn flush(&self, durability: Durability) -> Result<()> {
        self.writer.flush(durability).await
    }

    /// As `flush`, and it also fails if any rows have been given up since `began`.
    pub async fn flush_since(&self, began: Instant, durability: Durability) -> Result<()> {
        self.flush(durability).await?;
        self.writer.loss_since(began).map_or(Ok(()), Err)
    }

    /// Ends the runs of processes that have died meanwhile. The caller holds the same lock as for [`Store::open`].
    pub async fn end_orphaned_runs(&self) -> Result<()> {
        self.writer.end_orphaned_runs().await
    }

    /// A number that changes when another process commits, and how many runs of other processes are going on.
    pub async fn doings_of_others(&self) -> Result<(i64, u32)> {
        // The number is blind to its own connection's commits, and all of ours go through this one.
        let mut connection = self.writer.connection().await.map_err(storage_error)?;
        let select = "SELECT data_version, (SELECT count(*) FROM runs WHERE status = 'running' AND process != ?)
            FROM pragma_data_version";
        let select = sqlx::query_as(select).bind(&self.writer.liveness.process);
        select.fetch_one(&mut *connection).await.map_err(storage_error)
    }

    /// A write transaction that follows all that was queued.
    pub(crate) async fn begin(&self, durability: Durability) -> Result<Transaction<'static, Sqlite>> {
        self.flush(Durability::Process).await?;
        self.writer.begin(durability).await.map_err(storage_error)
    }

    /// Connections for reading. What is saved stays readable while new writes fail.
    pub(crate) async fn reader(&self) -> &SqlitePool {
        let _ = self.flush(Durability::Process).await;
        &self.readers
    }

    /// What SQLite's integrity check finds wrong: nothing, for a sound file.
    pub async fn integrity_problems(&self) -> Result<Vec<String>> {
        let check = sqlx::query_scalar("SELECT * FROM pragma_integrity_check WHERE integrity_check != 'ok'");
        check.fetch_all(self.reader().await).await.map_err(storage_error)
    }

    pub async fn close(&self) -> Result<()> {
        let flushed = self.flush(Durability::Process).await;
        self.readers.close().await;
        self.writer.close().await;
        flushed
    }
}
