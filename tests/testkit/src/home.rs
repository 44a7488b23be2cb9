//! A throw-away home, and the real `readback` command run on it.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Output, Services, tests_path};

pub struct Home {
    root: TempDir,
    variables: Vec<(String, OsString)>,
}

impl Default for Home {
    fn default() -> Self {
        Self::new()
    }
}

impl Home {
    pub fn new() -> Self {
        let home = Self { root: TempDir::new().unwrap(), variables: Vec::new() };
        fs::create_dir(home.path()).unwrap();
        fs::create_dir(home.folder()).unwrap();
        home
    }

    /// `READBACK_HOME`.
    pub fn path(&self) -> PathBuf {
        self.root.path().join("home")
    }

    /// `HOME`.
    pub fn user_folder(&self) -> PathBuf {
        user_folder_beside(&self.path())
    }

    /// The folder that commands run in.
    pub fn folder(&self) -> PathBuf {
        self.root.path().join("work")
    }

    /// Writes a file under [`Self::folder`].
    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Sets one value in a settings file, such as `set("settings.json", &["locale"], json!("de-DE"))`.
    pub fn set(&self, file: &str, keys: &[&str], value: Value) -> &Self {
        let path = self.path().join(file);
        let mut whole = fs::read(&path).map_or(json!({}), |bytes| serde_json::from_slice(&bytes).unwrap());
        *keys.iter().fold(&mut whole, |parent, key| &mut parent[*key]) = value;
        // In one step, as a running command may be reading it.
        let draft = path.with_extension("draft");
        fs::write(&draft, whole.to_string()).and_then(|()| fs::rename(draft, path)).unwrap();
        self
    }

    pub fn with_variable(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    pub fn with_server(self, name: &str, entry: Value) -> Self {
        self.set("mcp.json", &["mcpServers", name], entry);
        self
    }

    /// Adds `stand-ins/tracker.mjs` as the server `linear`, with `extra` keys in its entry.
    pub fn with_tracker(self, mut extra: Value) -> Self {
        extra["command"] = "node".into();
        extra["args"] = json!([tests_path("stand-ins/tracker.mjs")]);
        extra["env"]["CALL_LOG"] = json!(self.root.path().join("effects.log"));
        self.with_server("linear", extra)
    }

    /// The tracker's calls that changed something, such as `close_issue RB-1`.
    pub fn effects(&self) -> Vec<String> {
        fs::read_to_string(self.root.path().join("effects.log")).unwrap_or_default().lines().map(String::from).collect()
    }

    /// Makes the stand-in the default chat model, and routes Jev and Clairic to it.
    pub fn with_services(self, Services { url, .. }: &Services) -> Self {
        let chat = json!({"baseUrl": format!("{url}/v1"), "api": "openai-completions", "apiKey": "rig", "models": [{"id": "scripted"}]});
        let readers = json!({"baseUrl": format!("{url}/client/v4/accounts/rig/ai"), "apiKey": Services::KEY});
        self.set("models.json", &["providers", "rig"], chat);
        self.set("models.json", &["providers", "cloudflare-workers-ai"], readers);
        self.set("settings.json", &["defaultModel"], Services::CHAT.into());
        self
    }

    /// The binary beside the running test, or `READBACK_CLI`.
    pub fn program() -> PathBuf {
        let built = || env::current_exe().unwrap().parent().and_then(Path::parent).unwrap().join("readback");
        env::var_os("READBACK_CLI").map_or_else(built, PathBuf::from)
    }

    /// It shares the user's model cache, but not their keys, keychain or skills.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let is_kept = |name: &str| {
            ["PATH", "TMPDIR"].contains(&name) || ["HF_", "SSL_CERT_"].iter().any(|lead| name.starts_with(lead))
        };
        let mut command = Command::new(Self::program());
        command.args(arguments).current_dir(self.folder()).env_clear();
        command.envs(env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_kept)));
        command.envs(user_variables(&self.path())).env("READBACK_HOME", self.path());
        command.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}/no-bus", self.root.path().display()));
        command.envs(self.variables.iter().cloned());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(target_os = "linux")]
        cap_resources(&mut command);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap().into()
    }

    /// Starts a command, with `input` as all of its standard input.
    pub fn spawn(&self, arguments: &[&str], input: &str) -> Child {
        let mut child = self.command(arguments).stdin(Stdio::piped()).spawn().unwrap();
        // A command that refuses to start never reads it.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        child
    }

    pub fn run_with_input(&self, arguments: &[&str], input: &str) -> Output {
        self.spawn(arguments, input).wait_with_output().unwrap().into()
    }

    /// The report of `script --json`, whether or not the script succeeded.
    #[track_caller]
    pub fn script(&self, code: &str, flags: &[&str]) -> Value {
        self.run_with_input(&[&["script", "-", "--json"], flags].concat(), code).json()
    }

    /// What a script that must succeed returns.
    #[track_caller]
    pub fn value(&self, code: &str) -> Value {
        let mut report = self.script(code, &[]);
        assert_eq!(report["ok"], true, "{report}");
        report["value"].take()
    }

    /// The error of a script that must fail.
    #[track_caller]
    pub fn error(&self, code: &str) -> String {
        let report = self.script(code, &[]);
        assert_eq!(report["ok"], false, "{report}");
        report["error"].as_str().unwrap().into()
    }

    /// The calls of the run that a report names.
    #[track_caller]
    pub fn trace(&self, report: &Value) -> Vec<Value> {
        let calls = self.run(&["trace", report["run"].as_str().unwrap(), "--json"]).ok().json();
        serde_json::from_value(calls).unwrap()
    }
}

fn user_folder_beside(home: &Path) -> PathBuf {
    let folder = home.with_file_name("user");
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// An empty `HOME` beside Readback's `home`, with the real user's caches.
pub fn user_variables(home: &Path) -> [(OsString, OsString); 2] {
    let caches = env::home_dir().unwrap().join(".cache");
    [("HOME".into(), user_folder_beside(home).into()), ("XDG_CACHE_HOME".into(), caches.into())]
}

/// A limit that does not hold then fails its test, and spares the machine.
#[cfg(target_os = "linux")]
fn cap_resources(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    const CAPS: [(libc::__rlimit_resource_t, libc::rlim_t); 2] =
        [(libc::RLIMIT_DATA, 4 << 30), (libc::RLIMIT_CPU, 300)];
    // SAFETY: the call is async-signal-safe.
    unsafe {
        command.pre_exec(|| {
            for (resource, most) in CAPS {
                libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most });
            }
            Ok(())
        })
    };
}
