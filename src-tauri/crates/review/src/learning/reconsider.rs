//! What a lesson that came or went changes in the fields that nobody has reviewed.

use readback_types::lesson::{Fingerprint, LessonId};
use readback_types::{FieldStatus, JudgedField};

use super::layouts::is_same_layout;

pub struct LessonChange {
    pub id: i64,
    pub lesson: LessonId,
    pub name: String,
    pub fingerprint: Fingerprint,
    pub is_new: bool,
    /// It went, or it turned a guess down.
    pub is_contrary: bool,
    /// It shows a value that the reader missed, so its layout's absent fields count as open.
    pub was_missed: bool,
}

impl LessonChange {
    /// Whether a field that is open, or else learned, must be read again.
    pub fn concerns(&self, name: &str, layout: &Fingerprint, is_open: bool, learned_from: Option<LessonId>) -> bool {
        let may_change = name == self.name && (is_open || self.is_contrary);
        may_change && (learned_from == Some(self.lesson) || is_same_layout(&self.fingerprint, layout))
    }
}

/// What a field becomes, if that is something else. `fresh` is its reading with today's lessons and no model, and
/// `original` its first reading, if it has been changed before.
pub fn reconsidered(current: &JudgedField, original: Option<&JudgedField>, fresh: JudgedField) -> Option<JudgedField> {
    let untaught = original.filter(|original| original.learned.is_none());
    let next = match (fresh.learned.is_some(), untaught) {
        (true, _) => fresh,
        (false, _) if current.learned.is_none() => return None,
        (false, Some(original)) => original.clone(),
        (false, None) if !fresh.guess.is_null() => fresh,
        // Only the lesson spoke for its value, and a person should see that go.
        (false, None) => {
            JudgedField { status: FieldStatus::Uncertain, confidence: None, learned: None, ..current.clone() }
        }
    };
    (next != *current).then_some(next)
}
