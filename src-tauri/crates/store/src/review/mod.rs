//! Reviews and what is drawn from them: the queue, result tables, scores and exports.

mod documents;
pub mod export;
mod field;
mod field_sets;
mod queue;
mod results;
mod scores;
mod verdicts;

pub use self::documents::{Document, ReadingsTally, Received};
pub use self::field::{Asked, FieldState, ReviewField, same_value};
pub use self::field_sets::FieldSet;
pub use self::queue::{Doubt, QueueEntry, QueueFacets, QueueFilter};
pub use self::results::{ReadingsPage, ResultRow, ResultRun, TableSort, TableView};
pub use self::scores::{FieldCounts, ReaderSpend};
pub use self::verdicts::{ChangedField, Review, ReviewKind};
