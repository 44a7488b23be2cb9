//! The record in SQLite.
//!
//! What a run produces is queued (`queue_*`) and commits in batches within 100 ms. Anything else writes
//! through [`Store::begin`]. Reads wait for the queue, so they always see this process's own writes.

mod calls;
mod clock;
pub mod collections;
mod column;
pub mod conversation;
mod database;
mod erase;
mod exports;
mod former_fields;
mod former_files;
mod kept;
mod liveness;
mod readings;
mod reserve;
pub mod review;
mod runs;
mod schedules;
mod script_store;
mod scripts;
mod sessions;
mod sources;
mod trace;
mod writer;

pub use calls::{CallRow, ResultForm};
pub use database::Store;
pub use exports::PastExport;
pub use former_files::FormerFile;
pub use kept::KeptAnswers;
pub use readings::{FieldRow, ReadingRow};
pub use runs::{RunError, RunRow, RunSetup, RunSummary, Tally};
pub use schedules::{LastTurn, ScheduleRow};
pub use script_store::{StoreScope, StoreSnapshot, StoreWrites};
pub use scripts::SavedScript;
pub use sessions::Session;
pub use sources::Origins;
pub use trace::{CallFilter, CallPlace, CallSummary, TraceGroup};
pub use writer::Durability;
