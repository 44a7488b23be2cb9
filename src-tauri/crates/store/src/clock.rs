//! The times that scripts read. They are saved as they come, so that a killed run makes the same calls again.

use readback_types::{Result, RunId};
use sqlx::SqliteConnection;
use sqlx::sqlite::SqliteRow;

use crate::Store;
use crate::column::{Columns, storage_error, to_json};
use crate::writer::{Batch, insert};

/// A time, and how often in a row it was read.
pub(crate) type ClockReading = (i64, u32);

impl Store {
    /// A run and its replays share one clock, under their `root`.
    pub fn queue_clock_reading(&self, root: &RunId, reading: ClockReading) {
        self.writer.queue(0, |batch| batch.clock_readings.entry(root.clone()).or_default().push(reading));
    }

    /// In the order in which they were read.
    pub async fn clock_readings(&self, root: &RunId) -> Result<Vec<ClockReading>> {
        let select = sqlx::query("SELECT readings FROM clock_readings WHERE root = ? ORDER BY rowid");
        let select = select.bind(root.as_str()).try_map(|row: SqliteRow| row.json::<Vec<ClockReading>>("readings"));
        Ok(select.fetch_all(self.reader().await).await.map_err(storage_error)?.concat())
    }
}

pub(crate) async fn write(connection: &mut SqliteConnection, batch: &Batch) -> sqlx::Result<()> {
    let head = "INSERT INTO clock_readings (root, readings) ";
    insert(connection, (head, ""), batch.clock_readings.iter(), |mut row, (root, readings)| {
        row.push_bind(root.as_str()).push_bind(to_json(readings));
    })
    .await
}
