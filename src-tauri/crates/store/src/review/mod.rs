//! Reviews and the rows that are drawn with them: the queue, result tables and scores.

mod documents;
mod field;
mod lessons;
mod queue;
mod rereadings;
mod results;
mod scores;
mod tables;
mod verdicts;

pub use self::documents::{ReadingsTally, Received};
pub use self::lessons::{Studied, Unstudied};
pub use self::queue::QueueFilter;
pub use self::rereadings::{ReadAgain, Rereading, Unreviewed};
pub use self::results::ResultRun;
pub use self::scores::{ReaderSpend, RunEffort};
pub use self::tables::TableVersion;
pub use self::verdicts::ChangedField;
