//! A run's two tables: its readings, and the array of objects that it returned.

use readback_review::export::{ReturnedTable, ShownCell};
use readback_review::{ReadingsPage, TableView};
use readback_store::RunSummary;
use readback_store::review::{ReadingsTally, ResultRun};
use readback_types::{Error, Result, RunId};
use serde::Serialize;
use ts_rs::TS;

use crate::Workbench;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RunReadings {
    pub run: RunSummary,
    pub tally: ReadingsTally,
    /// How many rows the array that it returned has, if that is a table.
    pub returned_rows: Option<usize>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ReturnedPage {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<ShownCell>>,
    /// The position of the first row.
    pub offset: u32,
    /// How many rows pass the filters.
    pub total: usize,
}

impl Workbench {
    pub async fn result_runs(&self, limit: u32) -> Result<Vec<ResultRun>> {
        self.store.result_runs(limit).await
    }

    pub async fn run_readings(&self, run: RunId) -> Result<RunReadings> {
        let row = self.store.run(&run).await?;
        Ok(RunReadings {
            returned_rows: row.value.as_deref().and_then(ReturnedTable::parse).map(|table| table.row_count()),
            tally: self.store.readings_tally(&run).await?,
            run: self.up_to_date(row.summary),
        })
    }

    pub async fn readings_page(&self, run: RunId, view: TableView, offset: u32, limit: u32) -> Result<ReadingsPage> {
        self.store.readings_page(&run, &view, offset, limit).await
    }

    pub async fn returned_page(&self, run: RunId, view: TableView, offset: u32, limit: u32) -> Result<ReturnedPage> {
        let table = self.store.run(&run).await?.value.as_deref().and_then(ReturnedTable::parse);
        let table = table.ok_or_else(|| Error::not_found(format!("Run {run} returned no array of objects.")))?;
        let (rows, total) = table.page(&view, offset as usize, limit as usize);
        Ok(ReturnedPage { columns: table.columns(), rows, offset, total })
    }
}
