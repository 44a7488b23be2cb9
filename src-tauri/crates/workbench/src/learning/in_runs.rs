//! What a run's readers get from the lessons.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use readback_reader::learn::fingerprint;
use readback_review::learning::Library;
use readback_store::review::ReadAgain;
use readback_types::lesson::Lessons;
use readback_types::{Error, Extraction, FieldStatus, Fields, Result, Source, SourceId};
use tokio::sync::OnceCell;

use crate::run::Run;

#[derive(Default)]
pub(crate) struct RunLearning {
    /// A trial is taught by this, and never by the user's reviews.
    pub for_trial: OnceLock<Arc<Library>>,
    is_up_to_date: OnceCell<()>,
    read_again: OnceCell<HashMap<SourceId, Vec<ReadAgain>>>,
}

impl Run {
    /// A review that this process saves during the run teaches the documents that are yet to be read.
    pub(crate) async fn lessons(&self, source: &Source, fields: &Fields) -> Result<Lessons> {
        let own = self.shared::<RunLearning>();
        let library = if self.is_trial {
            own.for_trial.get().cloned().unwrap_or_default()
        } else {
            own.is_up_to_date.get_or_try_init(|| async { Box::pin(self.workbench.library()).await.map(drop) }).await?;
            self.workbench.learning.library.lock().1.clone()
        };
        Ok(match library.is_empty() {
            true => Lessons::default(),
            false => library.lessons_for(source.id, &fingerprint(&source.text), fields),
        })
    }

    /// A recorded reading takes on what has been settled or unsettled in it since.
    pub(crate) async fn update_recalled(
        &self,
        source: SourceId,
        specs: &Fields,
        recalled: &mut Extraction,
    ) -> Result<()> {
        let load = || async {
            let mut by_source = HashMap::<_, Vec<_>>::new();
            for field in self.workbench.store.read_again_in_family(&self.id).await? {
                by_source.entry(field.source).or_default().push(field);
            }
            Ok::<_, Error>(by_source)
        };
        let own = self.shared::<RunLearning>();
        let Some(changed) = own.read_again.get_or_try_init(load).await?.get(&source) else {
            return Ok(());
        };
        for (name, field) in &mut recalled.fields {
            let is_own = |one: &&ReadAgain| one.name == *name && specs.get(name) == Some(&one.spec);
            let may_have_changed = field.status != FieldStatus::Accepted || field.learned.is_some();
            if let Some(now) = changed.iter().rfind(is_own).filter(|_| may_have_changed) {
                *field = now.judged.clone();
            }
        }
        Ok(())
    }
}
