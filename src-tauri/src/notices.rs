//! Desktop notifications.

use notify_rust::Notification;
use readback_workbench::schedule::Notice;

/// Where the desktop shows none, the window still has it all.
pub fn show(Notice { title, body }: Notice) {
    // Linux desktops read the body as markup.
    let is_markup = cfg!(not(any(target_os = "macos", windows)));
    let body = if is_markup { body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;") } else { body };
    // The message bus takes no NUL.
    let body = body.replace(char::is_control, " ");
    tauri::async_runtime::spawn_blocking(move || {
        let _ = Notification::new().appname("Readback").icon("readback-desktop").summary(&title).body(&body).show();
    });
}
