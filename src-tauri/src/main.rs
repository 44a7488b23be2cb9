//! The desktop shell: commands in, events out, and no logic of its own.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

#[cfg(debug_assertions)]
mod assets;
mod bridge;
mod notices;
#[cfg(target_os = "linux")]
mod renderer;
mod window;

use tauri::{Manager, RunEvent};

use crate::bridge::Bridge;

fn main() -> tauri::Result<()> {
    readback_workbench::become_worker_if_asked();
    #[cfg(target_os = "linux")]
    // SAFETY: no other thread exists yet.
    unsafe {
        renderer::choose()
    };

    let context = tauri::generate_context!();
    #[cfg(debug_assertions)]
    let context = assets::from_folder_if_asked(context);

    let app = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .manage(Bridge::open())
        .invoke_handler(tauri::generate_handler![bridge::dispatch, bridge::subscribe, window::set_zoom])
        .setup(|app| Ok(window::open(app)?))
        .on_window_event(window::announce_dropped_files)
        .build(context)?;
    app.run(|app, event| {
        if let RunEvent::Exit = event {
            tauri::async_runtime::block_on(app.state::<Bridge>().shutdown());
        }
    });
    Ok(())
}
