//! A Tauri window of our size with one line in it, which the window's start and memory are measured against.

use tauri::http::Response;
use tauri::{WebviewUrl, WebviewWindowBuilder};

const PAGE: &str = "<!doctype html><p class=app>Hello</p>
    <script>requestAnimationFrame(() => performance.mark('usable'))</script>";

fn main() -> tauri::Result<()> {
    let page = || Response::builder().header("content-type", "text/html").body(PAGE.as_bytes()).unwrap();
    tauri::Builder::default()
        .register_uri_scheme_protocol("bare", move |_, _| page())
        .setup(|app| {
            let mut window = app.config().app.windows[0].clone();
            window.url = WebviewUrl::CustomProtocol("bare://localhost".parse()?);
            WebviewWindowBuilder::from_config(app, &window)?.build()?;
            Ok(())
        })
        .run(tauri::generate_context!())
}
