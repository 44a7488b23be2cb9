//! A command on a pseudo-terminal, with the test in the person's place.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{FromRawFd, OwnedFd};
use std::process::{Child, Command};
use std::ptr::null_mut;
use std::sync::{Arc, Mutex};

use crate::{Output, eventually};

/// Standard input and standard error are the terminal. Standard output stays a pipe.
pub struct Terminal {
    child: Child,
    keyboard: File,
    screen: Arc<Mutex<Vec<u8>>>,
    seen: usize,
}

impl Terminal {
    pub fn start(mut command: Command) -> Self {
        let (mut ours, mut theirs) = (0, 0);
        // SAFETY: on success both descriptors are new, and nothing else owns them.
        let (keyboard, theirs) = unsafe {
            assert_eq!(libc::openpty(&mut ours, &mut theirs, null_mut(), null_mut(), null_mut()), 0);
            for descriptor in [ours, theirs] {
                libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
            }
            (File::from_raw_fd(ours), OwnedFd::from_raw_fd(theirs))
        };
        let child = command.env("TERM", "xterm").stdin(theirs.try_clone().unwrap()).stderr(theirs).spawn().unwrap();
        let screen = Arc::<Mutex<Vec<u8>>>::default();
        let (mut shown, written) = (keyboard.try_clone().unwrap(), screen.clone());
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = shown.read(&mut buffer) {
                written.lock().unwrap().extend(&buffer[..length]);
            }
        });
        Self { child, keyboard, screen, seen: 0 }
    }

    /// Waits for `text`, and gives all that was shown since the last wait, up to its end.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> String {
        let shown = eventually(text, || {
            let fresh = String::from_utf8_lossy(&self.screen.lock().unwrap()[self.seen..]).into_owned();
            Some(fresh[..fresh.find(text)? + text.len()].to_owned())
        });
        self.seen += shown.len();
        shown
    }

    pub fn type_line(&mut self, line: &str) {
        writeln!(self.keyboard, "{line}").unwrap();
    }

    /// Waits for a question, answers it, and gives its text.
    #[track_caller]
    pub fn answer(&mut self, line: &str) -> String {
        let question = self.wait_for("[n]o: ");
        self.type_line(line);
        question
    }

    /// As `kill -9` does.
    pub fn kill(mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }

    #[track_caller]
    pub fn finish(mut self) -> Output {
        eventually("the command to end", || self.child.try_wait().unwrap());
        let stderr = String::from_utf8_lossy(&self.screen.lock().unwrap()).into_owned();
        Output { stderr, ..self.child.wait_with_output().unwrap().into() }
    }
}
