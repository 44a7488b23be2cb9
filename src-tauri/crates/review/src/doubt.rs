//! Why a field waits for a review.

use readback_types::{FieldStatus, JudgedField, Reason};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Asked;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    LowConfidence,
    WrongType,
    /// It is required, and the source does not say.
    Required,
    /// An accepted value, drawn at random.
    SpotCheck,
    /// A classifier's answer that the user asked to see.
    Requested,
    #[serde(untagged)]
    Judged(Reason),
}

impl Doubt {
    /// What puts a new reading's field in the queue, if anything does.
    pub fn about(ask: &Asked, judged: &JudgedField) -> Option<Self> {
        let is_required = matches!(ask, Asked::Field(spec) if spec.required == Some(true));
        match judged.status {
            FieldStatus::Accepted => None,
            FieldStatus::Absent => is_required.then_some(Self::Required),
            FieldStatus::Rejected => Some(Self::WrongType),
            FieldStatus::Uncertain => Some(judged.reason.map_or(Self::LowConfidence, Self::Judged)),
        }
    }
}
