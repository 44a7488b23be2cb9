//! The product, through the real `readback` command.

#![cfg(unix)]

mod approvals;
mod chat;
mod codemode;
mod collections;
mod command_line;
mod consent;
mod documents;
mod durability;
mod eval;
mod formats;
mod learning;
mod on_device;
mod permissions;
mod readers;
mod recipes;
mod replay;
mod review;
mod runaways;
mod saved_scripts;
mod schedules;
mod secrets;
mod serve;
mod servers;
mod settings;
mod stored;
mod workspace;
