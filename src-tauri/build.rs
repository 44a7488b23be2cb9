//! Builds the UI that the window embeds, then Tauri's context.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// Lets a dev build leave the UI alone, for use with `READBACK_UI` (see `src/assets.rs`).
const SKIP_UI: &str = "READBACK_SKIP_UI_BUILD";

fn main() {
    println!("cargo:rerun-if-changed=src-tauri/capabilities");
    println!("cargo:rerun-if-env-changed={SKIP_UI}");
    if env::var_os(SKIP_UI).is_some() && env::var("PROFILE").is_ok_and(|profile| profile == "debug") {
        fs::create_dir_all("ui/dist").expect("cannot create ui/dist");
    } else if !tauri_build::is_dev() {
        build_ui();
    }
    let attributes = tauri_build::Attributes::new().capabilities_path_pattern("./src-tauri/capabilities/**/*");
    tauri_build::try_build(attributes).expect("tauri.conf.json or a capability is invalid");
}

fn build_ui() {
    for path in ["ui/src", "ui/index.html", "ui/vite.config.ts", "ui/package-lock.json"] {
        println!("cargo:rerun-if-changed={path}");
    }
    let modified = |path| Path::new(path).metadata().and_then(|file| file.modified()).ok();
    if modified("ui/node_modules/.package-lock.json") < modified("ui/package-lock.json") {
        npm(&["ci", "--include=dev", "--no-audit", "--no-fund"]);
    }
    npm(&["run", "build"]);
}

fn npm(arguments: &[&str]) {
    let status = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" })
        .args(arguments)
        .current_dir("ui")
        .status()
        .expect("the window is built with npm: install Node 20.19 or later");
    assert!(status.success(), "`npm {}` failed in ui/", arguments.join(" "));
}
