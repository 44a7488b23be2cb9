//! A private X display with a WebKitWebDriver on it, and the WebDriver wire protocol.

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use reqwest::Method;
use serde_json::{Value, json};

use super::{PATIENCE, eventually};

/// A process and all that it started, which end when this is dropped.
pub struct Group(pub Child);

impl Group {
    pub fn start(command: &mut Command) -> Self {
        let child = command.process_group(0).stdin(Stdio::null()).spawn();
        Self(child.unwrap_or_else(|cause| panic!("cannot start {command:?} (scripts/test installs it): {cause}")))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        signal("TERM", &format!("-{}", self.0.id()));
        let _ = self.0.wait();
    }
}

pub fn signal(name: &str, target: &str) {
    let _ = Command::new("sh").args(["-c", r#"kill -s "$0" -- "$1""#, name, target]).status();
}

pub struct Driver {
    http: reqwest::Client,
    address: String,
    session: String,
    process: Group,
    display_name: String,
    _display: Group,
}

impl Driver {
    /// `environment` is what the app sees, beside the display.
    pub async fn start(environment: Vec<(OsString, OsString)>) -> Self {
        let arguments = ["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1600x1000x24"];
        let mut display =
            Group::start(Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()));
        let mut number = String::new();
        BufReader::new(display.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();

        let display_name = format!(":{}", number.trim());

        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let process = Group::start(
            Command::new("WebKitWebDriver")
                .arg(format!("--port={}", address.port()))
                .env_clear()
                .envs(environment)
                .env("DISPLAY", &display_name)
                .env("TAURI_WEBVIEW_AUTOMATION", "true")
                .env("WEBKIT_DISABLE_DMABUF_RENDERER", "1")
                .env("GSETTINGS_BACKEND", "memory")
                .env("NO_AT_BRIDGE", "1"),
        );
        let http = reqwest::Client::builder().no_proxy().timeout(PATIENCE).pool_max_idle_per_host(0).build().unwrap();
        let driver = Self {
            http,
            address: format!("http://{address}"),
            session: String::new(),
            process,
            display_name,
            _display: display,
        };
        eventually(async || driver.request(Method::GET, "status", None).await).await.expect("the driver starts");
        driver
    }

    pub async fn launch(&mut self, program: &str) {
        let wanted =
            json!({"capabilities": {"alwaysMatch": {"webkitgtk:browserOptions": {"binary": program, "args": []}}}});
        let session = self.request(Method::POST, "session", Some(wanted)).await.expect("the app starts");
        self.session = format!("session/{}", session["sessionId"].as_str().unwrap());
    }

    pub async fn quit(&self) {
        // It fails if the app is gone already.
        let _ = self.request(Method::DELETE, &self.session, None).await;
    }

    /// WebDriver's own command for this waits for a window manager, and the display has none.
    pub fn resize(&self, width: u32, height: u32) {
        let mut xdotool = self.on_display("xdotool");
        xdotool.args(["search", "--onlyvisible", "--name", "^Readback$", "windowsize"]);
        let status = xdotool.args([width.to_string(), height.to_string()]).status();
        assert!(status.expect("scripts/test installs xdotool").success());
    }

    pub fn on_display(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env("DISPLAY", &self.display_name).env_remove("WAYLAND_DISPLAY");
        command
    }

    pub fn process_id(&self) -> u32 {
        self.process.0.id()
    }

    pub async fn get(&self, path: &str) -> Result<Value, String> {
        self.request(Method::GET, &format!("{}/{path}", self.session), None).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Result<Value, String> {
        self.request(Method::POST, &format!("{}/{path}", self.session), Some(body)).await
    }

    async fn request(&self, method: Method, path: &str, body: Option<Value>) -> Result<Value, String> {
        let mut request = self.http.request(method, format!("{}/{path}", self.address));
        if let Some(body) = body {
            request = request.json(&body);
        }
        let response = request.send().await.map_err(|cause| format!("{path}: {cause:?}"))?;
        let succeeded = response.status().is_success();
        let value = response.json::<Value>().await.map_err(|cause| cause.to_string())?["value"].take();
        if succeeded { Ok(value) } else { Err(format!("{} {}", value["error"], value["message"])) }
    }
}
