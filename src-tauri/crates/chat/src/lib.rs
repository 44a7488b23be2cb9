//! Chat providers behind Readback's own message type. Only `wire` knows rig-core.

mod failure;
mod listing;
mod message;
mod picture;
mod reply;
mod schema;
mod spending;
mod wire;

pub use failure::refusal;
pub use listing::list_models;
pub use message::{Block, Message, Replay, Role, ToolCall, ToolResult, estimate_tokens};
pub use picture::{as_jpeg, fit_image};
pub use reply::{Progress, Reply, Request, complete, stream};
pub use spending::{Tab, stated_cost};
pub use wire::{EffortChoices, effort_choices, headers, with_known_facts};
