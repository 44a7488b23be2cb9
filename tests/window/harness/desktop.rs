//! What a user does outside the page: native dialogs, drags from another program, and closing the window.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use super::driver::Group;
use super::{Window, eventually, program};

impl Window {
    fn desktop(&self, action: &str) -> Command {
        let mut python = self.driver.on_display("python3");
        python.args(["-c", include_str!("desktop.py"), action]).env("NO_AT_BRIDGE", "1");
        python
    }

    fn xdotool(&self, arguments: &[&str]) -> Result<String, String> {
        let output = self.driver.on_display("xdotool").args(arguments).output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout).trim().to_owned();
        output.status.success().then_some(printed).ok_or_else(|| format!("xdotool {arguments:?} failed"))
    }

    fn native_window(&self, title: &str) -> Result<String, String> {
        self.xdotool(&["search", "--onlyvisible", "--name", &format!("^{title}")])
    }

    /// Types a path into the real dialog whose title starts so, and confirms it.
    pub async fn choose_in_dialog(&self, title: &str, path: &Path) {
        self.wait(title, async || self.native_window(title)).await;
        self.wait("the dialog to close", async || {
            let Ok(dialog) = self.native_window(title) else { return Ok(()) };
            // With the pointer beside the app, no key reaches that once the dialog is gone.
            self.xdotool(&["mousemove", "1590", "990", "windowfocus", &dialog])?;
            // Its first view, of recent files, takes no path.
            self.xdotool(&["key", "alt+Home", "sleep", "0.3", "key", "ctrl+l", "ctrl+a"])?;
            self.xdotool(&["type", path.to_str().unwrap()])?;
            for _ in 0..10 {
                // It takes Enter only once it has looked the path up.
                if self.native_window(title).is_ok() {
                    self.xdotool(&["key", "Return", "sleep", "0.2"])?;
                }
            }
            self.native_window(title).map_or(Ok(()), |_| Err("it is still open".into()))
        })
        .await;
        self.xdotool(&["windowfocus", &self.native_window("Readback$").unwrap()]).unwrap();
    }

    /// Drags files from another program, and lets go once the page says `hint`. They can be had until that is dropped.
    pub async fn drag_in(&self, paths: &[&Path], hint: &str) -> impl Sized + use<> {
        let mut source = Group::start(self.desktop("offer").args(paths).stdout(Stdio::piped()));
        BufReader::new(source.0.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        self.xdotool(&["mousemove", "1500", "950", "mousedown", "1", "mousemove", "1460", "910"]).unwrap();
        self.wait(hint, async || {
            self.xdotool(&["mousemove", "700", "400", "sleep", "0.05", "mousemove", "720", "420"])?;
            self.text().await.contains(hint).then_some(()).ok_or("it is not shown".into())
        })
        .await;
        self.xdotool(&["mouseup", "1"]).unwrap();
        source
    }

    /// Types, closes the window at once as its button does, and starts the app again.
    pub async fn type_close_and_reopen(&mut self, text: &str) {
        let (window, process) = (self.native_window("Readback$").unwrap(), self.process_id());
        self.run("document.execCommand('insertText', false, args[0])", serde_json::json!([text])).await;
        assert!(self.desktop("close").arg(window).status().unwrap().success());
        let has_ended = || std::fs::read_link(format!("/proc/{process}/exe")).is_err();
        eventually(async || has_ended().then_some(()).ok_or("the app still runs".into())).await.unwrap();
        self.driver.quit().await;
        self.launch(&program()).await;
    }
}
