//! The real window, under Xvfb and WebKitWebDriver.

#![cfg(target_os = "linux")]

mod benchmarks;
mod chat;
mod following;
mod harness;
mod inspector;
mod interfaces;
mod long_session;
mod permissions;
#[expect(dead_code, reason = "included for its unit test")]
#[path = "../../src-tauri/src/renderer.rs"]
mod renderer;
mod review;
mod roots;
mod sample;
mod schedules;
mod scripts;
mod server_entries;
mod servers;
mod settings;
mod shell;
