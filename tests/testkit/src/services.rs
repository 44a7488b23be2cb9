//! The hosted stand-ins of `stand-ins/services.mjs`, on a loopback port of their own.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Mutex;

use serde_json::Value;

pub struct Services {
    pub url: String,
    process: Mutex<(Child, BufReader<ChildStdout>)>,
}

impl Services {
    pub const CHAT: &str = "rig/scripted";
    pub const JEV: &str = "cloudflare-workers-ai/typesafe/jev";
    pub const CLAIRIC: &str = "cloudflare-workers-ai/clairic";
    pub const KEY: &str = "rig-secret-key";

    /// `options` are those of `startServices`.
    pub fn start(options: Value) -> Self {
        let mut command = Command::new("node");
        command.arg(crate::tests_path("stand-ins/serve.mjs")).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().expect("the tests need Node");
        let answers = BufReader::new(child.stdout.take().unwrap());
        let mut services = Self { url: String::new(), process: Mutex::new((child, answers)) };
        services.url = services.ask(&options.to_string()).as_str().unwrap().into();
        services
    }

    /// `{chats, classified, extracts, refused}` so far.
    pub fn seen(&self) -> Value {
        self.ask("seen")
    }

    fn ask(&self, line: &str) -> Value {
        let (child, answers) = &mut *self.process.lock().unwrap();
        writeln!(child.stdin.as_mut().unwrap(), "{line}").unwrap();
        serde_json::from_str(&answers.lines().next().expect("the stand-ins ended").unwrap()).unwrap()
    }
}

impl Drop for Services {
    fn drop(&mut self) {
        if let Ok((child, _)) = self.process.get_mut() {
            let _ = child.wait();
        }
    }
}
