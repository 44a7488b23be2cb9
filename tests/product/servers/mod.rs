//! MCP servers: starting them, speaking to them, signing in, and setting them up.

mod guards;
mod http;
mod launch;
mod proxy;
mod real;
#[cfg(target_os = "linux")]
mod sealing;
mod setup;
#[cfg(target_os = "linux")]
mod sign_in;
mod stdio;

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use readback_testkit::{Home, tests_path};
use serde_json::{Value, json};

/// A home whose server `shop` is `stand-ins/unruly.mjs`.
fn unruly(quirks: &str) -> Home {
    let home = Home::new();
    let env = json!({ "QUIRKS": quirks, "EVENTS": home.folder().join("events") });
    home.with_server("shop", json!({ "command": "node", "args": [tests_path("stand-ins/unruly.mjs")], "env": env }))
}

fn set(home: &Home, keys: &[&str], value: Value) {
    home.set("mcp.json", &[&["mcpServers", "shop"], keys].concat(), value);
}

fn saved(home: &Home) -> Value {
    let text = fs::read(home.path().join("mcp.json")).unwrap_or(b"{}".into());
    serde_json::from_slice::<Value>(&text).unwrap()["mcpServers"].take()
}

/// The unruly server's starts, calls and cancellations that begin with `kind`.
fn events(home: &Home, kind: &str) -> Vec<String> {
    let log = fs::read_to_string(home.folder().join("events")).unwrap_or_default();
    log.lines().filter(|line| line.starts_with(kind)).map(String::from).collect()
}

fn executable(home: &Home, name: &str, body: &str) -> PathBuf {
    let path = home.file(name, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path
}

/// The one server's row of `mcp list`.
fn listed(home: &Home) -> Value {
    home.run(&["mcp", "list", "--json"]).ok().json()[0].take()
}

#[track_caller]
fn assert_says(text: &Value, words: &[&str]) {
    words
        .iter()
        .for_each(|word| assert!(text.as_str().is_some_and(|text| text.contains(word)), "{word:?} is not in {text}"));
}

#[track_caller]
fn assert_nowhere_in_clear(home: &Home, secret: &str) {
    let search = Command::new("grep").args(["-rlF", secret]).arg(home.path()).output().unwrap();
    assert_eq!((search.status.code(), String::from_utf8_lossy(&search.stdout)), (Some(1), "".into()));
}

/// Ends its process when dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// `stand-ins/remote.mjs`.
struct Remote {
    address: String,
    _process: Running,
}

impl Remote {
    fn start() -> Self {
        let mut node = Command::new("node");
        let mut process = Running(
            node.arg(tests_path("stand-ins/remote.mjs")).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap(),
        );
        let port = BufReader::new(process.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Self { address: format!("127.0.0.1:{port}"), _process: process }
    }

    fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// A home whose server `shop` is at `path`.
    fn home(&self, path: &str) -> Home {
        Home::new().with_server("shop", json!({ "url": self.url(path) }))
    }

    fn get(&self, path: &str) -> String {
        let (mut stream, mut reply) = (TcpStream::connect(&self.address).unwrap(), String::new());
        write!(stream, "GET {path} HTTP/1.0\r\nhost: {}\r\n\r\n", self.address).unwrap();
        stream.read_to_string(&mut reply).unwrap();
        reply.split_once("\r\n\r\n").unwrap().1.into()
    }

    fn events(&self) -> Vec<String> {
        serde_json::from_str(&self.get("/events")).unwrap()
    }
}
