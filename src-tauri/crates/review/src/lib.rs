//! What a review means: which readings it binds, why a field waits for one, and the tables and scores that follow.
//!
//! It does no I/O. The store hands it rows, and the gate hands it what a reader said.

mod answer;
mod correction;
mod difference;
mod doubt;
pub mod export;
mod field;
mod identity;
pub mod learning;
mod queue;
mod reading;
pub mod scores;
pub mod table;
mod text;
mod verdict;

pub use answer::judge_answer;
pub use correction::correction;
pub use difference::Differences;
pub use doubt::Doubt;
pub use field::{FieldState, ReviewField};
pub use identity::{Asked, Binding, PastReview, ReviewKey, Subject, topic};
pub use queue::{QueueEntry, QueueFacets};
pub use reading::{ReadingsPage, ResultRow, ReviewedReading, TableSort, TableView};
pub use text::{brief_text, value_text};
pub use verdict::{Manner, Review, ReviewKind, Verdict, same_value};
