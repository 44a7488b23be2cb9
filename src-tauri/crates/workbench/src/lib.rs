//! Coordinates the gate, runs, the agent and review behind one command list.
//!
//! A front end opens a [`Workbench`], calls its commands and follows its events. Each area adds its
//! commands in an `impl Workbench` of its own, and lists them with `commands!`.

// Proving that a turn can move between threads walks through the whole HTTP stack.
#![recursion_limit = "256"]

#[macro_use]
pub mod api;

pub mod batch;
pub mod collections;
pub mod conversation;
pub mod eval;
mod events;
mod follow;
mod gate;
mod grants;
mod inputs;
mod json;
pub mod learning;
mod model_tools;
mod opener;
mod output_file;
pub mod preferences;
pub mod prompts;
pub mod review;
pub mod run;
pub mod sample;
pub mod schedule;
pub mod script;
pub mod serve;
pub mod servers;
mod session_state;
pub mod skills;
mod tools;
pub mod trace;
mod workbench;

pub use events::{Event, Topic};
pub use workbench::{FrontEnd, Options, Workbench, become_worker_if_asked, home_folder};
