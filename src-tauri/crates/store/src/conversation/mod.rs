//! Messages, and the sessions that hold them.

mod disk;
mod drafts;
mod messages;
pub(crate) mod open_turns;
mod search;
mod sessions;

pub use disk::SessionDiskUse;
pub(crate) use messages::write;
pub use messages::{Leaf, MessageRow, NewMessage, Reach};
pub use search::{SearchHit, SnippetPart};
pub use sessions::{SessionChange, SessionSummary, Totals};
