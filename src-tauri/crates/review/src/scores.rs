//! Readers scored by the user's own reviews.

use indexmap::IndexMap;
use readback_types::{FieldStatus, ModelKind, ModelRef};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::{Asked, FieldState, Manner, ReviewField};

/// The plot has a point for each hundredth.
const THRESHOLD_STEPS: u32 = 100;

/// All that one reader said for one field name, reviewed or not. A question that was put twice counts once.
#[derive(Clone, Debug)]
pub struct FieldCounts {
    pub reader: ModelRef,
    pub kind: ModelKind,
    pub name: String,
    pub accepted: u32,
    pub abstained: u32,
    pub absent: u32,
}

/// A reader's answer with the verdict on it.
pub struct ScoredField {
    pub reader: ModelRef,
    pub field: ReviewField,
    pub manner: Manner,
    /// A spot check drew it.
    pub was_drawn: bool,
}

/// Whether a guess counts as the right value.
pub type IsRight = fn(&Value, &Value) -> bool;

#[derive(Clone, Debug, Serialize, TS)]
pub struct ReaderScorecard {
    pub reader: ModelRef,
    pub kind: ModelKind,
    pub fields: Vec<FieldScorecard>,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FieldScorecard {
    pub name: String,
    /// These three count all that the reader read, reviewed or not.
    pub accepted: u32,
    pub abstained: u32,
    pub absent: u32,
    /// The accepted values that were reviewed.
    pub checked: Sample,
    /// Those of them that a spot check drew, which alone are a fair sample.
    pub spot_checked: Sample,
    /// The guesses on which it abstained that were reviewed.
    pub guesses: Sample,
    /// The reviewed fields that it called absent.
    pub absences: Sample,
    /// Of a table, which the others count as one value: the cells of the reviewed ones.
    pub cells: Sample,
    /// What each threshold from 0 to 1 would have done with the reviewed guesses.
    pub thresholds: Vec<ThresholdOutcome>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, TS)]
pub struct Sample {
    pub right: u32,
    pub wrong: u32,
}

#[derive(Clone, Copy, Debug, Default, Serialize, TS)]
pub struct ThresholdOutcome {
    pub threshold: f64,
    pub correct: u32,
    pub wrong: u32,
    pub abstained: u32,
}

impl Sample {
    fn add(&mut self, is_right: bool) {
        *(if is_right { &mut self.right } else { &mut self.wrong }) += 1;
    }
}

impl FieldScorecard {
    fn add(&mut self, field: &ReviewField, was_drawn: bool, is_equivalent: IsRight) {
        let judged = &field.judged;
        let is_right = field.state == FieldState::Confirmed
            || matches!(&field.ask, Asked::Field(spec) if spec.columns.is_none())
                && !field.value.is_null()
                && is_equivalent(&judged.guess, &field.value);
        if let Some((right, wrong)) = crate::table::score_cells(field) {
            self.cells = Sample { right: self.cells.right + right as u32, wrong: self.cells.wrong + wrong as u32 };
        }
        match judged.status {
            FieldStatus::Absent => return self.absences.add(is_right),
            FieldStatus::Accepted => self.checked.add(is_right),
            FieldStatus::Uncertain | FieldStatus::Rejected => self.guesses.add(is_right),
        }
        if was_drawn && judged.status == FieldStatus::Accepted {
            self.spot_checked.add(is_right);
        }
        // No threshold accepts a guess that is in doubt for another reason, or that is not in the source.
        let is_grounded = matches!(field.ask, Asked::Question(_)) || !judged.spans.is_empty();
        let is_sound = judged.status == FieldStatus::Accepted
            || judged.status == FieldStatus::Uncertain
                && judged.reason.or(judged.further_doubt).is_none()
                && is_grounded;
        if self.thresholds.is_empty() {
            let at = |step| ThresholdOutcome {
                threshold: f64::from(step) / f64::from(THRESHOLD_STEPS),
                ..Default::default()
            };
            self.thresholds = (0..=THRESHOLD_STEPS).map(at).collect();
        }
        for outcome in &mut self.thresholds {
            match is_sound && judged.confidence.is_some_and(|confidence| confidence >= outcome.threshold) {
                true if is_right => outcome.correct += 1,
                true => outcome.wrong += 1,
                false => outcome.abstained += 1,
            }
        }
    }
}

/// A guess that was accepted in bulk is left out, as nobody checked it.
pub fn scorecard(counts: Vec<FieldCounts>, scored: Vec<ScoredField>, is_right: IsRight) -> Vec<ReaderScorecard> {
    let mut readers: IndexMap<_, IndexMap<String, FieldScorecard>> = IndexMap::new();
    for count in counts {
        let (accepted, abstained, absent) = (count.accepted, count.abstained, count.absent);
        let score = FieldScorecard { name: count.name.clone(), accepted, abstained, absent, ..Default::default() };
        readers.entry((count.reader, count.kind == ModelKind::Classifier)).or_default().insert(count.name, score);
    }
    for ScoredField { reader, field, was_drawn, .. } in scored.into_iter().filter(|one| one.manner.is_inspected()) {
        let fields = readers.get_mut(&(reader, matches!(field.ask, Asked::Question(_))));
        if let Some(score) = fields.and_then(|fields| fields.get_mut(&field.name)) {
            score.add(&field, was_drawn, is_right);
        }
    }
    let score = |((reader, classifies), fields): (_, IndexMap<_, _>)| ReaderScorecard {
        reader,
        kind: if classifies { ModelKind::Classifier } else { ModelKind::Extractor },
        fields: fields.into_values().collect(),
    };
    readers.into_iter().map(score).collect()
}
