//! Hands links and files to the desktop's own programs.

use std::ffi::OsStr;
use std::io;
use std::process::Stdio;

use readback_settings::Settings;
use readback_types::{Error, ErrorCode, Result};
use tokio::process::Command;
use url::Url;

use crate::Workbench;
use crate::preferences::private_variables;

commands! {
    open_link(url: String) -> ();
}

impl Workbench {
    pub async fn open_link(&self, url: String) -> Result<()> {
        let url = Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| Error::invalid("Only http and https links are opened."))?;
        open(&self.settings, url.as_str()).map_err(|cause| {
            Error::new(ErrorCode::Unavailable, format!("No browser could be started ({cause}). Open {url} yourself."))
        })
    }
}

/// Starts the first of the platform's openers that exists. It gets none of our keys, and outlives us.
pub(crate) fn open(settings: &Settings, target: impl AsRef<OsStr>) -> io::Result<()> {
    let private = private_variables(settings);
    let started = open::commands(target).into_iter().map(Command::from).find_map(|mut opener| {
        for name in &private {
            opener.env_remove(name);
        }
        #[cfg(unix)]
        opener.process_group(0);
        opener.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
    });
    started.map(drop).ok_or_else(|| io::Error::other("the desktop has no opener, such as xdg-open"))
}
