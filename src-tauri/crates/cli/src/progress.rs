//! One progress bar on a terminal, for the download or the run that is going on.

use std::io::{self, IsTerminal};
use std::sync::Mutex;

use indicatif::{ProgressBar, ProgressStyle};
use readback_workbench::Event;
use tokio::sync::mpsc::UnboundedReceiver;

const DOWNLOAD: &str = "Downloading {msg} {wide_bar} {bytes}/{total_bytes}, {eta} left";
const BATCH: &str = "Reading {wide_bar} {pos}/{len}, {eta} left";
const CALLS: &str = "{spinner} {pos} of {len} calls";

struct Display {
    /// With its template.
    bar: Option<(ProgressBar, &'static str)>,
    is_paused: bool,
}

static DISPLAY: Mutex<Display> = Mutex::new(Display { bar: None, is_paused: false });

fn with_display<T>(work: impl FnOnce(&mut Display) -> T) -> T {
    work(&mut DISPLAY.lock().unwrap_or_else(|poisoned| poisoned.into_inner()))
}

impl Display {
    fn clear(&mut self) {
        self.bar.take().inspect(|(bar, _)| bar.finish_and_clear());
    }

    fn show(&mut self, template: &'static str, message: String, done: u64, total: u64) {
        let is_downloading = self.bar.as_ref().is_some_and(|(_, shown)| *shown == DOWNLOAD);
        if self.is_paused || is_downloading && template != DOWNLOAD {
            return;
        }
        if self.bar.as_ref().is_some_and(|(_, shown)| *shown != template) {
            self.clear();
        }
        let style = || ProgressStyle::with_template(template).expect("the templates are valid");
        let (bar, _) = self.bar.get_or_insert_with(|| (ProgressBar::new(total).with_style(style()), template));
        bar.set_message(message);
        bar.set_length(total);
        bar.set_position(done);
    }
}

pub fn clear() {
    with_display(Display::clear);
}

/// Keeps the bar away while a person answers a question.
pub fn pause(is_paused: bool) {
    clear();
    with_display(|display| display.is_paused = is_paused);
}

/// Takes the bar off the screen while `write` prints.
pub fn hidden_for<T>(write: impl FnOnce() -> T) -> T {
    with_display(|display| match &display.bar {
        Some((bar, _)) => bar.suspend(write),
        None => write(),
    })
}

pub async fn follow(mut events: UnboundedReceiver<Event>) {
    let is_terminal = io::stderr().is_terminal();
    let (mut downloading, mut has_named_stand_in) = (String::new(), false);
    while let Some(event) = events.recv().await {
        match event {
            Event::SignIn { server, url } => note!("To sign in to \"{server}\", open {url}"),
            Event::OcrStandsIn { cause } if !has_named_stand_in => {
                note!("Tesseract reads the scans instead, less well. {cause}");
                has_named_stand_in = true;
            }
            Event::Download(download) if !is_terminal && download.model != downloading => {
                note!("Downloading {} ({} MB). This happens once.", download.model, download.total.div_ceil(1_000_000));
                downloading = download.model;
            }
            _ if !is_terminal => {}
            Event::Download(download) if download.done < download.total => {
                with_display(|display| display.show(DOWNLOAD, download.model, download.done, download.total));
            }
            Event::Download(_) | Event::RunEnded { .. } => clear(),
            Event::RunProgress { tally, .. } => {
                let (template, total) = tally.expected.map_or((CALLS, tally.calls), |total| (BATCH, total));
                with_display(|display| display.show(template, String::new(), tally.finished.into(), total.into()));
            }
            _ => {}
        }
    }
}
