//! Readers scored by the user's own reviews.

use readback_review::scores::{ReaderScorecard, scorecard};
use readback_store::review::{ReaderSpend, RunEffort};
use readback_types::{ModelKind, ModelRef, Result};

use crate::Workbench;

const RUNS_PLOTTED: u32 = 100;

impl Workbench {
    /// By the rule of `eval`, under which a text's case and punctuation do not count.
    pub async fn scorecard(&self) -> Result<Vec<ReaderScorecard>> {
        let (counts, scored) = tokio::try_join!(self.store.field_counts(), self.store.scored_fields())?;
        Ok(scorecard(counts, scored, readback_reader::score::is_equivalent))
    }

    pub async fn run_efforts(&self) -> Result<Vec<RunEffort>> {
        self.store.run_efforts(RUNS_PLOTTED).await
    }

    pub async fn reader_spend(&self, reader: ModelRef, kind: ModelKind, field: Option<String>) -> Result<ReaderSpend> {
        self.store.reader_spend(&reader, kind, field.as_deref()).await
    }
}
