//! The one window, and what passes between it and the desktop: zoom and dropped files.

use serde_json::json;
use tauri::{App, DragDropEvent, Manager, Url, WebviewWindow, WebviewWindowBuilder, Window, WindowEvent};

pub fn open(app: &App) -> tauri::Result<()> {
    let mut window = WebviewWindowBuilder::from_config(app, &app.config().app.windows[0])?.on_navigation(is_our_page);
    // What the page keeps is as private as the record. With no home, the page shows why.
    if let Ok(home) = readback_workbench::home_folder() {
        window = window.data_directory(home.join("webview"));
    }
    window.build().map(drop)
}

fn is_our_page(url: &Url) -> bool {
    match url.host_str() {
        _ if url.scheme() == "tauri" => true,
        Some("tauri.localhost") => cfg!(windows),
        Some("localhost") => tauri::is_dev(),
        _ => false,
    }
}

#[tauri::command]
pub fn set_zoom(window: WebviewWindow, factor: f64) -> tauri::Result<()> {
    window.set_zoom(factor)
}

/// Tells the page through a DOM event, which needs no permission.
pub fn announce_dropped_files(window: &Window, event: &WindowEvent) {
    let WindowEvent::DragDrop(drag) = event else { return };
    let detail = match drag {
        DragDropEvent::Enter { .. } => json!({ "hovering": true, "paths": [] }),
        DragDropEvent::Leave => json!({ "hovering": false, "paths": [] }),
        DragDropEvent::Drop { paths, .. } => {
            json!({ "hovering": false, "paths": paths.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>() })
        }
        _ => return,
    };
    if let Some(page) = window.get_webview_window(window.label()) {
        // It fails only when the window is closing.
        let _ = page.eval(format!("dispatchEvent(new CustomEvent('filedrag', {{ detail: {detail} }}))"));
    }
}
