//! Reading the queue, and adding to it on request.

use readback_review::scores::FieldCounts;
use readback_review::{QueueEntry, QueueFacets};
use readback_store::review::QueueFilter;
use readback_types::{Error, FieldId, ModelRef, Result};

use crate::batch::BatchTask;
use crate::{Topic, Workbench};

impl Workbench {
    pub async fn review_count(&self, filter: QueueFilter) -> Result<u32> {
        self.store.count_open(&filter).await
    }

    /// One document of each layout first.
    pub async fn review_queue(&self, filter: QueueFilter, limit: u32) -> Result<Vec<QueueEntry>> {
        if let Some(run) = &filter.run {
            self.store.run(run).await?;
        }
        // With no room to write, new readings keep the order that they came in.
        let _ = self.sort_into_layouts().await;
        self.store.open_fields(&filter, limit as usize).await
    }

    pub async fn review_facets(&self) -> Result<QueueFacets> {
        self.store.queue_facets().await
    }

    pub async fn review_entry(&self, field: FieldId) -> Result<QueueEntry> {
        self.store.queue_entry(&field).await
    }

    /// Makes the queue hold just those answers of a run or a collection that are less sure than `below`, and counts them.
    pub async fn queue_answers(&self, within: QueueFilter, below: f64) -> Result<u32> {
        let has_answers = match (&within.run, &within.collection) {
            (Some(run), _) => self.run_readings(run.clone()).await?.tally.answers > 0,
            (None, Some(name)) => matches!(self.collection_definition(name).await?.task, BatchTask::Questions(_)),
            (None, None) => return Err(Error::invalid("Name a run or a collection.")),
        };
        if !has_answers {
            return Err(Error::not_found("It asked a classifier nothing, so it has no answers."));
        }
        self.store.queue_answers(within, below).await.inspect(|_| self.events.changed(Topic::Reviews))
    }

    /// Takes open fields out of the queue with no review, and names them. A guess stays withheld.
    pub async fn withdraw_fields(&self, filter: QueueFilter) -> Result<Vec<FieldId>> {
        if let Some(run) = &filter.run {
            self.store.run(run).await?;
        }
        self.store.withdraw(&filter).await.inspect(|_| self.events.changed(Topic::Reviews))
    }

    pub async fn withdrawn_fields(&self, filter: QueueFilter) -> Result<Vec<FieldId>> {
        self.store.withdrawn(filter.run.as_ref(), filter.doubt).await
    }

    pub async fn restore_fields(&self, fields: Vec<FieldId>) -> Result<()> {
        self.store.restore(&fields).await.inspect(|()| self.events.changed(Topic::Reviews))
    }

    /// Queues up to `size` of a reader's accepted values, drawn at random, and counts them.
    pub async fn spot_check(&self, reader: ModelRef, field: Option<String>, size: u32) -> Result<u32> {
        let drawn = self.store.draw_spot_check(&reader, field.as_deref(), size).await?;
        let is_wanted =
            |read: &FieldCounts| read.reader == reader && field.as_ref().is_none_or(|name| *name == read.name);
        if drawn == 0 && !self.store.field_counts().await?.iter().any(is_wanted) {
            let what = field.map_or("nothing".into(), |name| format!("no field named \"{name}\""));
            return Err(Error::not_found(format!("{reader} has read {what}, so there is nothing to check.")));
        }
        self.events.changed(Topic::Reviews);
        Ok(drawn)
    }
}
