//! The one writer. Queued rows commit together, soon, or as soon as someone waits for them.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::FutureExt;
use indexmap::IndexMap;
use parking_lot::Mutex;
use readback_types::{CallId, Error, Origin, Result, RunId, SessionId, Source, SourceId};
use sqlx::pool::PoolConnection;
use sqlx::query_builder::Separated;
use sqlx::{QueryBuilder, Sqlite, SqliteConnection, SqlitePool, Transaction};
use tokio::sync::{Notify, oneshot};

use crate::clock::{self, ClockReading};
use crate::collections::{self, RowFiling};
use crate::column::{is_passing, storage_error};
use crate::conversation::open_turns::{self, TurnNews};
use crate::conversation::{self, NewMessage};
use crate::liveness::Liveness;
use crate::reserve::Reserve;
use crate::{
    CallRow, Origins, ReadingRow, RunRow, StoreWrites, calls, kept, readings, runs, script_store, sessions, sources,
};

const BATCH_DELAY: Duration = Duration::from_millis(40);
/// A batch this heavy is written at once, beside the work that produced it.
const HEAVY_BYTES: usize = 256 * 1024;
/// How long a batch that finds no room is kept whole, and holds up the writes behind it.
const PATIENCE: Duration = Duration::from_secs(60);
const ROWS_PER_INSERT: usize = 64;

/// What a commit must survive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Durability {
    /// The end of this process, `kill -9` included.
    #[default]
    Process,
    /// A power cut too. It costs a sync of the disk.
    Disk,
}

/// A later state of a run or call replaces the one that is still queued.
#[derive(Default)]
pub(crate) struct Batch {
    pub runs: IndexMap<RunId, RunRow>,
    pub calls: IndexMap<(RunId, CallId), CallRow>,
    pub sources: IndexMap<(SourceId, Origins), Source>,
    pub kept: Vec<(SourceId, i64, String)>,
    pub readings: Vec<ReadingRow>,
    pub row_filings: Vec<RowFiling>,
    pub session_origins: Vec<(SessionId, Origin)>,
    pub last_results: IndexMap<String, SourceId>,
    pub store_writes: Vec<StoreWrites>,
    pub messages: Vec<NewMessage>,
    pub turns: IndexMap<SessionId, TurnNews>,
    pub clock_readings: IndexMap<RunId, Vec<ClockReading>>,
}

impl Batch {
    fn append(&mut self, later: Self) {
        self.runs.extend(later.runs);
        self.calls.extend(later.calls);
        self.sources.extend(later.sources);
        self.kept.extend(later.kept);
        self.readings.extend(later.readings);
        self.row_filings.extend(later.row_filings);
        self.session_origins.extend(later.session_origins);
        self.last_results.extend(later.last_results);
        self.store_writes.extend(later.store_writes);
        self.messages.extend(later.messages);
        for (session, news) in later.turns {
            self.turns.entry(session).or_default().append(news);
        }
        for (root, readings) in later.clock_readings {
            self.clock_readings.entry(root).or_default().extend(readings);
        }
    }

    /// The parts that can be saved without each other, those that guard against a repeated effect first.
    fn split(self) -> [Self; 8] {
        let Self {
            runs,
            calls,
            sources,
            kept,
            readings,
            row_filings,
            session_origins,
            last_results,
            store_writes,
            messages,
            turns,
            clock_readings,
        } = self;
        [
            Self { calls, clock_readings, ..Self::default() },
            Self { runs, ..Self::default() },
            Self { session_origins, ..Self::default() },
            Self { messages, turns, ..Self::default() },
            Self { store_writes, ..Self::default() },
            Self { sources, last_results, ..Self::default() },
            Self { readings, row_filings, ..Self::default() },
            Self { kept, ..Self::default() },
        ]
    }

    async fn write(&self, connection: &mut SqliteConnection, process: &str) -> sqlx::Result<()> {
        conversation::write(connection, self).await?;
        open_turns::write(connection, self).await?;
        runs::write(connection, self, process).await?;
        clock::write(connection, self).await?;
        calls::write(connection, self).await?;
        sources::write(connection, self).await?;
        kept::write(connection, self).await?;
        readings::write(connection, self).await?;
        collections::write(connection, self).await?;
        sessions::write_origins(connection, self).await?;
        script_store::write(connection, self).await
    }
}

#[derive(Default)]
struct Queue {
    batch: Option<Batch>,
    bytes: usize,
    is_hurried: bool,
    /// A batch has been taken and has not committed yet.
    writing: bool,
    durability: Durability,
    waiters: Vec<oneshot::Sender<Result<()>>>,
}

pub(crate) struct Writer {
    pool: SqlitePool,
    pub liveness: Liveness,
    pub reserve: Reserve,
    queue: Mutex<Queue>,
    /// When rows were last given up, and why.
    loss: Mutex<Option<(Instant, Error)>>,
    wake: Notify,
}

impl Writer {
    pub fn start(pool: SqlitePool, liveness: Liveness, reserve: Reserve) -> Arc<Self> {
        let writer = Arc::new(Self {
            pool,
            liveness,
            reserve,
            queue: Mutex::default(),
            loss: Mutex::default(),
            wake: Notify::new(),
        });
        tokio::spawn(writer.clone().work());
        writer
    }

    /// `bytes` is roughly how much `add` adds.
    pub fn queue(&self, bytes: usize, add: impl FnOnce(&mut Batch)) {
        let mut queue = self.queue.lock();
        queue.bytes += bytes;
        if queue.batch.is_none() || queue.bytes >= HEAVY_BYTES {
            self.wake.notify_one();
        }
        add(queue.batch.get_or_insert_default());
    }

    /// Has what is queued committed now, without waiting for that.
    pub fn hurry(&self) {
        self.queue.lock().is_hurried = true;
        self.wake.notify_one();
    }

    pub fn loss_since(&self, moment: Instant) -> Option<Error> {
        self.loss.lock().clone().filter(|(when, _)| *when >= moment).map(|(_, error)| error)
    }

    pub async fn flush(&self, durability: Durability) -> Result<()> {
        let (waiter, committed) = oneshot::channel();
        {
            let mut queue = self.queue.lock();
            if queue.batch.is_none() && !queue.writing {
                return Ok(());
            }
            queue.durability = queue.durability.max(durability);
            queue.waiters.push(waiter);
        }
        self.wake.notify_one();
        committed.await.unwrap_or_else(|_| Err(Error::cancelled()))
    }

    pub async fn begin(&self, durability: Durability) -> sqlx::Result<Transaction<'static, Sqlite>> {
        let statement = match durability {
            Durability::Process => "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE",
            Durability::Disk => "PRAGMA synchronous = FULL; BEGIN IMMEDIATE",
        };
        self.pool.begin_with(statement).await
    }

    /// Nothing else in this process writes while it is held.
    pub async fn connection(&self) -> sqlx::Result<PoolConnection<Sqlite>> {
        self.pool.acquire().await
    }

    pub async fn end_orphaned_runs(&self) -> Result<()> {
        self.liveness.end_orphaned_runs(&self.pool).await
    }

    pub async fn close(&self) {
        self.reserve.lend_to(self.pool.close()).await;
        self.liveness.withdraw();
        self.wake.notify_one();
    }

    async fn work(self: Arc<Self>) {
        let mut failing_since = None;
        while !self.pool.is_closed() {
            self.wake.notified().await;
            let _ = tokio::time::timeout(BATCH_DELAY, self.until_urgent()).await;
            let mut taken = std::mem::replace(&mut *self.queue.lock(), Queue { writing: true, ..Queue::default() });
            let committed = match &taken.batch {
                Some(batch) => self.commit(batch, taken.durability).await,
                None => Ok(()),
            };
            let mut is_kept =
                |cause| is_passing(cause) && failing_since.get_or_insert_with(Instant::now).elapsed() < PATIENCE;
            let (result, kept) = match &committed {
                Ok(()) => (Ok(()), None),
                Err(cause) if is_kept(cause) => (Err(storage_error(cause)), taken.batch.take()),
                Err(_) => (self.salvage(taken.batch.take().unwrap_or_default(), taken.durability).await, None),
            };
            let mut queue = self.queue.lock();
            queue.writing = false;
            match kept {
                // It goes back to the front, to be tried with the next flush.
                Some(mut kept) => {
                    kept.append(queue.batch.take().unwrap_or_default());
                    queue.batch = Some(kept);
                }
                None => failing_since = None,
            }
            if failing_since.is_none() && queue.batch.is_some() {
                self.wake.notify_one();
            }
            drop(queue);
            for waiter in taken.waiters {
                let _ = waiter.send(result.clone());
            }
        }
    }

    async fn until_urgent(&self) {
        let is_urgent = |queue: &Queue| queue.is_hurried || !queue.waiters.is_empty() || queue.bytes >= HEAVY_BYTES;
        while !is_urgent(&self.queue.lock()) {
            self.wake.notified().await;
        }
    }

    async fn commit(&self, batch: &Batch, durability: Durability) -> sqlx::Result<()> {
        let mut transaction = self.begin(durability).await?;
        // If this task ended, every later flush would wait for ever.
        let written = AssertUnwindSafe(batch.write(&mut transaction, &self.liveness.process)).catch_unwind().await;
        written.unwrap_or(Err(sqlx::Error::WorkerCrashed))?;
        let size = sqlx::query_scalar("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
        self.reserve.hold(size.fetch_one(&mut *transaction).await?)?;
        transaction.commit().await
    }

    /// Saves the parts of a failed batch that can be saved, and gives up the rest.
    async fn salvage(&self, batch: Batch, durability: Durability) -> Result<()> {
        let mut result = Ok(());
        for part in batch.split() {
            result = result.and(self.commit(&part, durability).await.map_err(storage_error));
        }
        result.inspect_err(|error| *self.loss.lock() = Some((Instant::now(), error.clone())))
    }
}

/// Runs `head VALUES (..), (..) tail` over `rows`. Each statement takes a power of two of them,
/// so that a handful of prepared statements serve every batch. `head` names its columns, since
/// a newer version may add some while this one is running.
pub(crate) async fn insert<T>(
    connection: &mut SqliteConnection,
    (head, tail): (&str, &str),
    mut rows: impl ExactSizeIterator<Item = T>,
    bind: impl Fn(Separated<'_, Sqlite, &'static str>, T),
) -> sqlx::Result<()> {
    while let Some(power) = rows.len().min(ROWS_PER_INSERT).checked_ilog2() {
        let mut query = QueryBuilder::new(head);
        query.push_values(rows.by_ref().take(1 << power), &bind).push(tail);
        query.build().execute(&mut *connection).await?;
    }
    Ok(())
}
