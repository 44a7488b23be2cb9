//! Calls that read a saved source.

use std::sync::Arc;

use readback_store::ResultForm;
use readback_types::{Result, Source, SourceId};
use serde_json::json;

use super::{Call, Entry};
use crate::run::Recorded;

pub(crate) struct ReadSourceCall {
    pub reference: String,
}

impl Call for ReadSourceCall {
    type Target = SourceId;
    type Outcome = Source;
    type Answer = Source;

    fn describe(&self) -> (String, Arc<String>) {
        ("read_source".into(), Arc::new(json!({ "source": self.reference }).to_string()))
    }

    async fn validate(&mut self, _: &mut Entry) -> Result<SourceId> {
        self.reference.parse()
    }

    /// Whoever holds a reference may read it. What follows is bound by the source's origins.
    async fn authorize(&self, _: &SourceId, _: &mut Entry) -> Result<()> {
        Ok(())
    }

    async fn run(&self, id: SourceId, entry: &mut Entry) -> Result<Source> {
        Ok(entry.run.open_source(id).await?.0)
    }

    fn recall(&self, recorded: Recorded) -> Result<Source> {
        Ok(recorded.into_parts()?.1)
    }

    async fn save(&self, source: Source, entry: &mut Entry) -> Result<Source> {
        entry.row.source = Some(source.id);
        entry.row.form = Some(ResultForm::Text);
        Ok(source)
    }
}
