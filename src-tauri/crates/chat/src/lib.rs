//! Chat providers behind Readback's own message type. Only `wire` knows rig-core.

mod failure;
mod listing;
mod message;
mod reply;
mod schema;
mod wire;

pub use listing::list_models;
pub use message::{Block, Message, Replay, Role, ToolCall, ToolResult, estimate_tokens};
pub use reply::{Progress, Reply, Request, complete, stream};
pub use wire::with_known_facts;
