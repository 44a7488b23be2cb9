//! The real window, under Xvfb and WebKitWebDriver.

#![cfg(target_os = "linux")]

mod harness;
mod inspector;
#[expect(dead_code, reason = "included for its unit test")]
#[path = "../../src-tauri/src/renderer.rs"]
mod renderer;
mod review;
mod scripts;
mod servers;
mod settings;
mod shell;
