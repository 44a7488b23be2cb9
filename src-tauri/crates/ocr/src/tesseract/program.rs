//! Finds the `tesseract` program, and runs it.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::{env, thread};

use image::GrayImage;
use readback_types::{Error, ErrorCode, Rect, Result};
use serde::{Deserialize, Serialize};

use super::lines;

/// Each language costs time on every word, so with more than this installed the user must choose.
const MOST_LANGUAGES: usize = 4;
const ENGLISH: &str = "eng";
/// All that it is given of the environment.
const VARIABLES: [&str; 3] = ["TESSDATA_PREFIX", "LD_LIBRARY_PATH", "SystemRoot"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tesseract {
    pub(crate) program: PathBuf,
    variables: Vec<(String, OsString)>,
    pub languages: Vec<String>,
}

#[derive(Clone)]
pub(super) struct Found {
    pub text: String,
    /// As shares of the picture's width and height.
    pub share: Rect,
    pub score: f32,
    /// The numbers of its block, paragraph and line.
    pub line: [u32; 3],
}

impl Found {
    pub fn length(&self) -> f32 {
        self.text.chars().count() as f32
    }
}

impl Tesseract {
    /// The one on the `PATH`, if any. With no `languages`, it reads those that are installed. Blocks.
    pub fn find(languages: &[String]) -> Result<Option<Self>> {
        let Ok(program) = which::which("tesseract") else { return Ok(None) };
        let variables = VARIABLES.iter().filter_map(|&name| Some((name.into(), env::var_os(name)?))).collect();
        let tesseract = Self { program, variables, languages: Vec::new() };
        let Ok(listing) = tesseract.command().arg("--list-langs").output() else { return Ok(None) };
        let listing = String::from_utf8_lossy(&listing.stdout);
        let installed = Vec::from_iter(listing.lines().skip(1).filter(|&name| name != "osd").map(String::from));
        let languages = match installed.len() {
            _ if !languages.is_empty() => languages.to_vec(),
            0 => return Ok(None),
            1..=MOST_LANGUAGES => installed.clone(),
            _ => vec![installed.iter().find(|&name| name == ENGLISH).unwrap_or(&installed[0]).clone()],
        };
        if let Some(missing) = languages.iter().find(|name| !installed.contains(name)) {
            let next = format!("Install it, or change ocrLanguages in settings.json. It has {}.", installed.join(", "));
            return Err(Error::new(ErrorCode::Settings, format!("Tesseract lacks the language \"{missing}\". {next}")));
        }
        Ok(Some(Self { languages, ..tesseract }))
    }

    pub(crate) fn knows_more_than_english(&self) -> bool {
        self.languages != [ENGLISH]
    }

    pub(super) fn words(&self, picture: &GrayImage) -> Result<Vec<Found>> {
        let failed = |cause: &str| {
            Error::new(ErrorCode::Model, format!("Tesseract failed ({cause}). Check it with `tesseract --version`."))
        };
        let output = self.run(picture).map_err(|cause| failed(&cause.to_string()))?;
        if !output.status.success() {
            return Err(failed(String::from_utf8_lossy(&output.stderr).lines().last().unwrap_or("it gave no reason")));
        }
        let (width, height) = (picture.width() as f32, picture.height() as f32);
        let word = |row: &str| {
            let (numbers, text) = row.rsplit_once('\t')?;
            let numbers: Vec<f32> = numbers.split('\t').map(|number| number.parse().ok()).collect::<Option<_>>()?;
            let [_, _, block, paragraph, line, _, left, top, across, down, score] = numbers[..] else { return None };
            let share = [left / width, top / height, (left + across) / width, (top + down) / height].into();
            let line = [block, paragraph, line].map(|number| number as u32);
            // A table's rules come as bars.
            let text = text.trim().trim_matches('|');
            (!text.is_empty()).then(|| Found { text: text.into(), share, score: score / 100.0, line })
        };
        Ok(lines::mended(String::from_utf8_lossy(&output.stdout).lines().filter_map(word).collect()))
    }

    fn run(&self, picture: &GrayImage) -> io::Result<Output> {
        let mut command = self.command();
        // As one block of lines: its own search for columns drops the figures at the side of a receipt.
        command.args(["stdin", "stdout", "--psm", "6", "-c", "tessedit_create_tsv=1", "-l", &self.languages.join("+")]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let mut input = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        thread::scope(|scope| {
            scope.spawn(move || {
                write!(input, "P5\n{} {}\n255\n", picture.width(), picture.height())?;
                input.write_all(picture)
            });
            child.wait_with_output()
        })
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        // Its threads spin, and so slow it down wherever the cores are busy.
        command.env_clear().envs(self.variables.iter().cloned()).env("OMP_THREAD_LIMIT", "1");
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, readback_types::CREATE_NO_WINDOW);
        #[cfg(target_os = "linux")]
        // SAFETY: the call is async-signal-safe.
        unsafe {
            std::os::unix::process::CommandExt::pre_exec(&mut command, || {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                Ok(())
            })
        };
        command
    }
}
