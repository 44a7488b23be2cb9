//! A real gnome-keyring, on a message bus of its own.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use crate::{Home, eventually};

pub struct Keychain {
    /// For `DBUS_SESSION_BUS_ADDRESS`.
    pub address: String,
    processes: [Child; 2],
    _folder: TempDir,
}

impl Keychain {
    pub fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let address = format!("unix:path={}/bus", folder.path().display());
        // With no service folders, the bus starts nothing by itself.
        let policy = r#"<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>"#;
        let config = format!("<busconfig><type>session</type><listen>{address}</listen>{policy}</busconfig>");
        fs::write(folder.path().join("bus.conf"), config).unwrap();
        let start = |program: &str, arguments: &[&str]| {
            let mut command = Command::new(program);
            command.args(arguments).current_dir(&folder).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
            command.env("HOME", folder.path()).env("XDG_RUNTIME_DIR", folder.path());
            command.env("DBUS_SESSION_BUS_ADDRESS", &address);
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
            command.spawn().unwrap_or_else(|cause| panic!("the tests need {program}: {cause}"))
        };
        let mut bus = start("dbus-daemon", &["--config-file=bus.conf", "--nofork", "--print-address"]);
        BufReader::new(bus.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        let mut keyring = start("gnome-keyring-daemon", &["--foreground", "--unlock", "--components=secrets"]);
        keyring.stdin.take().unwrap().write_all(b"password").unwrap();

        let keychain = Self { address, processes: [keyring, bus], _folder: folder };
        let probe = Home::new().with_keychain(&keychain);
        eventually("the keyring", || {
            (probe.run_with_input(&["key", "set", "openai"], "probe").status == Some(0)).then_some(())
        });
        keychain
    }
}

impl Drop for Keychain {
    fn drop(&mut self) {
        for process in &mut self.processes {
            let _ = process.kill().and_then(|()| process.wait());
        }
    }
}

impl Home {
    pub fn with_keychain(self, keychain: &Keychain) -> Self {
        self.with_variable("DBUS_SESSION_BUS_ADDRESS", &keychain.address)
    }
}
