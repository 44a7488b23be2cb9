//! MCP servers: launch, connections and sign-in.
//!
//! [`Servers`] holds a [`Server`] for each entry of `mcp.json`. A server turns its entry into a program or an
//! address (`launch`), and opens a `connection` over `stdio` or `http`. Replies come back through the `inbox`
//! to the waiting `calls`; the server's own requests go to the `handler`. `roots` keeps folders apart.
//! [`serve`] is the other side, where Readback is the server.

mod calls;
mod checkup;
mod connection;
pub mod entry;
mod handler;
mod host;
mod http;
pub mod import;
mod inbox;
mod launch;
mod listing;
mod log;
mod oauth;
mod pool;
mod remembered;
mod roots;
pub mod secrets;
pub mod serve;
mod server;
mod stdio;

pub use checkup::{Checkup, Step, StepStatus};
pub use host::{Elicitation, ElicitationAnswer, Host, ToolProgress};
pub use listing::{List, Listing, Page, PromptArgument, ServerPrompt};
pub use log::{LogKind, LogLine};
pub use pool::Servers;
pub use roots::Caller;
pub use server::{Server, ServerState};
