//! Makes the lessons of new reviews.

use readback_reader::learn::{Reviewed, fingerprint, study};
use readback_review::{Asked, ReviewField, topic};
use readback_store::review::{Studied, Unstudied};
use readback_types::{ErrorCode, ReadingId, Result};

use crate::Workbench;
use crate::inputs::laid_out;
use crate::workbench::blocking;

fn as_reviewed(field: &ReviewField) -> Option<Reviewed> {
    let Asked::Field(spec) = &field.ask else { return None };
    let ReviewField { name, judged, value, spans, .. } = field.clone();
    field.is_reviewed().then(|| Reviewed { name, spec: spec.clone(), judged, value, spans })
}

impl Workbench {
    pub(super) async fn study_reviews(&self) -> Result<()> {
        let reading_of = |one: &Unstudied| one.field.as_ref().map(|(_, reading)| reading.clone());
        let all = self.store.unstudied_lessons().await?;
        let groups = Vec::from_iter(all.chunk_by(|one, next| reading_of(one) == reading_of(next)));
        for together in groups {
            let studied = match reading_of(&together[0]) {
                Some(reading) => self.study_reading(&reading, together).await,
                None => Ok(Vec::new()),
            };
            // What cannot be studied teaches nothing, and must not hold up the rest.
            let studied =
                studied.or_else(|error| if error.code == ErrorCode::Storage { Err(error) } else { Ok(Vec::new()) })?;
            let is_idle = |lesson: &u32| studied.iter().all(|one| one.lesson != *lesson);
            let idle = Vec::from_iter(together.iter().map(|one| one.lesson).filter(is_idle));
            self.store.save_lessons(&studied).await?;
            if !idle.is_empty() {
                self.store.delete_lessons(&idle).await?;
            }
        }
        Ok(())
    }

    /// Without the reviews that show nothing.
    async fn study_reading(&self, reading: &ReadingId, unstudied: &[Unstudied]) -> Result<Vec<Studied>> {
        let mut reading = self.store.document(reading).await?;
        for field in reading.fields.iter_mut().filter(|field| field.is_reviewed()) {
            if let Some(table) = &mut field.judged.table {
                table.headings = self.reviewed_headings(&field.id).await?;
            }
        }
        let Some(day) = reading.reference_date.filter(|_| reading.error.is_none()) else { return Ok(Vec::new()) };
        let review = |Unstudied { lesson, field }: &Unstudied| {
            let (id, _) = field.as_ref()?;
            Some((*lesson, as_reviewed(reading.fields.iter().find(|field| field.id == *id)?)?))
        };
        let (lessons, reviews): (Vec<_>, Vec<_>) = unstudied.iter().filter_map(review).unzip();
        let document = laid_out(&self.store.source(reading.source).await?.0).await?;
        blocking(move || {
            let fingerprint = fingerprint(&document.text);
            let showings = study(document, day, reading.locale.as_deref(), &reviews);
            let all = lessons.into_iter().zip(&reviews).zip(showings).filter(|(_, showing)| !showing.is_empty());
            let studied = all.map(|((lesson, review), showing)| Studied {
                lesson,
                topic: topic(&review.name, &review.spec),
                fingerprint: fingerprint.clone(),
                showing,
            });
            Ok(studied.collect())
        })
        .await
    }
}
