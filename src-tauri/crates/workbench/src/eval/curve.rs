//! The learning curve: the first rows of a set are reviewed as their labels say, and the rest are read after each step.

use std::sync::Arc;

use readback_reader::learn::{Reviewed, fingerprint, study};
use readback_reader::score::is_equivalent;
use readback_review::learning::{LayoutLessons, Library, NewLabel};
use readback_review::{Verdict, topic};
use readback_store::Session;
use readback_types::lesson::{Fingerprint, Learned, LessonId, Showing};
use readback_types::{Error, Extraction, FieldId, ModelRef, ReferenceDate, Result, RunKind, SourceId};
use serde_json::{Value, json};

use super::set::Row;
use super::{LearningPoint, Loaded, ReaderScore, answers, score};
use crate::Workbench;
use crate::batch::BatchTask;
use crate::gate::Judged;
use crate::inputs::laid_out;
use crate::workbench::blocking;

/// The steps that are scored on the way to the last.
const STEPS: [usize; 7] = [0, 1, 3, 10, 30, 100, 300];

/// What the reviews of one row show, each with its topic.
struct Taught {
    source: SourceId,
    fingerprint: Fingerprint,
    showings: Vec<(String, Showing)>,
}

/// A person confirms a right guess, and types the label in place of any other.
fn review(row: &Row, read: Extraction) -> Vec<Reviewed> {
    let BatchTask::Fields(specs) = &row.task else { return Vec::new() };
    let reviews = read.fields.into_iter().filter_map(|(name, judged)| {
        let expected = row.expected.get(&name)?;
        let mut right = row.accept.get(&name).and_then(Value::as_array).into_iter().flatten().chain([expected]);
        let is_right = right.any(|right| is_equivalent(right, &judged.guess));
        let verdict = Verdict { value: if is_right { &judged.guess } else { expected }.clone(), spans: Vec::new() };
        let (spans, spec) = (verdict.spans_in(&judged), specs.get(&name)?.clone());
        Some(Reviewed { name, spec, judged, value: verdict.value, spans })
    });
    reviews.collect()
}

fn library(taught: &[Option<Taught>]) -> Library {
    let (mut reviewed, mut labels, mut lesson) = (Vec::new(), Vec::new(), LessonId::default());
    for Taught { source, fingerprint, showings } in taught.iter().flatten() {
        let mut written = Vec::new();
        for (topic, showing) in showings {
            lesson += 1;
            let by = Learned { lesson, review: FieldId::generate(), source: *source };
            written.push(json!([lesson, by.review, topic, showing]));
            labels.extend(showing.new_label.clone().map(|label| NewLabel { topic: topic.clone(), label, by }));
        }
        reviewed.push(LayoutLessons::new(*source, fingerprint.clone(), lesson, Value::from(written).to_string()));
    }
    Library::new(reviewed, labels)
}

async fn teach(row: &Row, input: &Loaded, read: Result<Judged>, locale: Option<String>) -> Result<Taught> {
    let ((source, _), Judged::Fields(read)) = (input.clone()?, read?) else {
        return Err(Error::invalid("Only fields are learned."));
    };
    let (reviews, document) = (review(row, read), laid_out(&source).await?);
    let day = row.options.reference_date.map_or_else(ReferenceDate::today, ReferenceDate::Given);
    let locale = row.options.locale.clone().or(locale);
    blocking(move || {
        let showings = study(document, day, locale.as_deref(), &reviews);
        let topics = reviews.iter().map(|review| topic(&review.name, &review.spec));
        let showings = topics.zip(showings).filter(|(_, showing)| !showing.is_empty()).collect();
        Ok(Taught { source: source.id, fingerprint: fingerprint(&source.text), showings })
    })
    .await
}

impl Workbench {
    /// The reader's score on the rows after the first `count`, once those are reviewed. The lessons are not kept.
    pub(super) async fn try_learning(
        &self,
        (reader, session): (&ModelRef, &Session),
        (rows, inputs): (&[Row], &[Loaded]),
        count: usize,
        threshold: f64,
    ) -> Result<ReaderScore> {
        let plan = |step: &str| self.trial(RunKind::Batch, &format!("{reader} {step}"), session);
        let (_, read) =
            self.try_reader(plan("on the rows to review"), reader, &rows[..count], &inputs[..count], None).await?;
        if read.len() < count {
            return Err(Error::cancelled());
        }
        let (locale, mut taught) = (self.settings.preferences()?.locale.clone(), Vec::new());
        for (index, read) in read.into_iter().enumerate() {
            taught.push(teach(&rows[index], &inputs[index], read, locale.clone()).await.ok());
        }
        let (rows, inputs, mut learning) = (&rows[count..], &inputs[count..], Vec::new());
        let steps = Vec::from_iter(STEPS.into_iter().filter(|step| *step < count).chain([count]));
        for step in steps {
            let (plan, library) = (plan(&format!("after {step} reviewed")), Arc::new(library(&taught[..step])));
            let (run, read) = self.try_reader(plan, reader, rows, inputs, Some(library)).await?;
            let trial = (run, read.into_iter().map(|judged| judged.map(answers)).collect());
            let score = score(reader.to_string(), trial, rows, threshold)?;
            learning.push(LearningPoint {
                reviewed: step as u32,
                ms: score.ms,
                score: score.total.clone().unwrap_or_default(),
            });
            if step == count {
                return Ok(ReaderScore { learning, ..score });
            }
        }
        unreachable!("the last step is the count")
    }
}
