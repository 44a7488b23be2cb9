//! Sorts readings into layouts, and reads again the fields that a lesson concerns. No model runs.

use readback_reader::ExtractRequest;
use readback_reader::learn::{HEAD_CHARACTERS, fingerprint, read_again};
use readback_review::learning::{Layouts, LessonChange, Library, reconsidered};
use readback_review::{Asked, Doubt};
use readback_store::review::{Rereading, Unreviewed};
use readback_types::lesson::LessonId;
use readback_types::{ErrorCode, Fields, Result};
use serde_json::{Value, json};

use crate::inputs::laid_out;
use crate::workbench::blocking;
use crate::{Topic, Workbench};

/// How many readings are sorted, and how many read again, between two writes.
const SORTED_AT_ONCE: u32 = 1000;
const READ_AT_ONCE: usize = 50;
/// A reading's layout is looked for among this many of the latest.
const KNOWN_LAYOUTS: u32 = 2000;

/// A field to read again, with the newest new lesson that concerns it.
type Concerned = (Unreviewed, Option<LessonId>);

fn concerned(field: Unreviewed, changes: &[LessonChange]) -> Option<Concerned> {
    let Unreviewed { name, fingerprint, is_open, is_absent, learned_from, .. } = &field;
    let is_open = |change: &LessonChange| *is_open || *is_absent && change.was_missed;
    let own = Vec::from_iter(changes.iter().filter(|one| one.concerns(name, fingerprint, is_open(one), *learned_from)));
    let cause = own.iter().rfind(|change| change.is_new).map(|change| change.lesson);
    (!own.is_empty()).then_some((field, cause))
}

impl Workbench {
    /// Gives each new reading with an open field its fingerprint, and notes which are the first of their layouts.
    pub(crate) async fn sort_into_layouts(&self) -> Result<()> {
        let _turn = self.learning.sorting.lock().await;
        let mut known: Option<Layouts> = None;
        loop {
            let unsorted = self.store.unsorted_readings(HEAD_CHARACTERS, SORTED_AT_ONCE).await?;
            let count = unsorted.len();
            if count == 0 {
                return Ok(());
            }
            let mut layouts = match known.take() {
                Some(layouts) => layouts,
                None => Layouts::from_iter(self.store.known_layouts(KNOWN_LAYOUTS).await?),
            };
            let (sorted, layouts) = blocking(move || {
                let sorted = Vec::from_iter(unsorted.into_iter().map(|(reading, head)| {
                    let fingerprint = fingerprint(&head);
                    let (_, is_first) = layouts.sort(&fingerprint);
                    (reading, fingerprint, is_first)
                }));
                Ok((sorted, layouts))
            })
            .await?;
            self.store.save_layouts(&sorted).await?;
            if count < SORTED_AT_ONCE as usize {
                return Ok(());
            }
            known = Some(layouts);
        }
    }

    /// Brings the unreviewed fields up to date with the lessons.
    pub(crate) async fn settle(&self) -> Result<()> {
        let _turn = self.learning.settling.lock().await;
        'anew: loop {
            let (version, library) = self.library().await?;
            let mut changes = self.store.lesson_changes().await?;
            changes.retain(|change| change.id <= version);
            if changes.is_empty() {
                return Ok(());
            }
            let missed = Vec::from_iter(changes.iter().filter(|one| one.was_missed).map(|one| one.name.as_str()));
            if !missed.is_empty() {
                self.store.note_absences(&missed).await?;
            }
            self.sort_into_layouts().await?;
            let names = Vec::from_iter(changes.iter().map(|change| change.name.as_str()));
            let is_contrary = changes.iter().any(|change| change.is_contrary);
            let fields = self.store.unreviewed_fields(&names, is_contrary, !missed.is_empty()).await?;
            let fields: Vec<Concerned> =
                blocking(move || Ok(fields.into_iter().filter_map(|field| concerned(field, &changes)).collect()))
                    .await?;
            let readings = Vec::from_iter(fields.chunk_by(|one, next| one.0.reading == next.0.reading));
            for together in readings.chunks(READ_AT_ONCE) {
                let mut changed = Vec::new();
                for fields in together {
                    match self.read_again(fields, &library).await {
                        Ok(rereadings) => changed.extend(rereadings),
                        Err(error) if error.code == ErrorCode::Storage => return Err(error),
                        // Its session has been deleted, or it is beyond the reader. It stays as it is.
                        Err(_) => {}
                    }
                }
                if changed.is_empty() {
                    continue;
                }
                if !self.store.save_rereadings(&changed, version).await? {
                    continue 'anew;
                }
                self.events.changed(Topic::Reviews);
            }
            self.store.delete_lesson_changes(version).await?;
        }
    }

    /// These fields of one reading, on the terms of its call. Gives those that change.
    async fn read_again(&self, concerned: &[Concerned], library: &Library) -> Result<Vec<Rereading>> {
        let (first, _) = &concerned[0];
        let mut reading = self.store.document(&first.reading).await?;
        let Some(reference_date) = reading.reference_date else { return Ok(Vec::new()) };
        let cause_of = |id: &_| concerned.iter().find(|(one, _)| one.field == *id).map(|(_, cause)| *cause);
        reading.fields.retain(|field| cause_of(&field.id).is_some());
        let specs = reading.fields.iter().filter_map(|field| match &field.ask {
            Asked::Field(spec) => Some((field.name.clone(), json!(spec))),
            Asked::Question(_) => None,
        });
        let mut fields = Fields::try_from(Value::Object(specs.collect()))?;
        let ((threshold, originals), preferences) =
            (self.store.first_reading(&reading.id).await?, self.settings.preferences()?);
        if threshold.is_none() {
            fields.default_thresholds(&preferences.field_thresholds);
        }
        let request = ExtractRequest {
            document: laid_out(&self.store.source(reading.source).await?.0).await?,
            lessons: library.lessons_for(reading.source, &first.fingerprint, &fields),
            fields,
            reference_date,
            locale: reading.locale,
            threshold: threshold.unwrap_or(preferences.threshold),
            chat: None,
            kept: Default::default(),
        };
        let mut fresh = blocking(move || Ok(read_again(&request))).await?.fields;
        if let Some(currency) = &preferences.currency {
            fresh.values_mut().for_each(|field| field.default_currency(currency));
        }
        let changed = reading.fields.into_iter().filter_map(|field| {
            let original = originals.iter().find(|(id, _)| *id == field.id).map(|(_, original)| original);
            let judged = reconsidered(&field.judged, original, fresh.swap_remove(&field.name)?)?;
            let (doubt, cause) = (Doubt::about(&field.ask, &judged), cause_of(&field.id)?);
            Some(Rereading { field: field.id, judged, doubt, cause })
        });
        Ok(changed.collect())
    }
}
