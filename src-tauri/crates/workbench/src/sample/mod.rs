//! The job of the first start: a script that reads a folder with the on-device extractor.

use std::fs;
use std::path::{Path, PathBuf};

use readback_types::{Error, ErrorCode, Result};

use crate::Workbench;
use crate::run::Started;
use crate::script::ScriptRequest;

commands! {
    start_sample(folder: Option<PathBuf>) -> Started;
}

const SCRIPT: &str = include_str!("orders.js");

macro_rules! notes {
    ($($name:literal),* $(,)?) => { [$(($name, include_bytes!(concat!("orders/", $name)))),*] };
}

const NOTES: [(&str, &[u8]); 14] = notes![
    "01-fernhill-books.txt",
    "02-kiln-and-kettle.eml",
    "03-larkspur-lamps.txt",
    "04-phone-note.txt",
    "05-meridian-cables.txt",
    "06-oakum-supply.html",
    "07-backorder.eml",
    "08-halden-kaffe.txt",
    "09-rescheduled.txt",
    "10-team-chat.txt",
    "11-counter-pickup.txt",
    "12-torn-slip.txt",
    "13-tern-outfitters.pdf",
    "14-wren-hardware.jpg",
];

impl Workbench {
    /// Runs the sample script in a new session. With no `folder` it reads the sample notes.
    pub async fn start_sample(&self, folder: Option<PathBuf>) -> Result<Started> {
        let (title, folder) = match folder {
            Some(folder) => {
                let folder = self.workspace_root(&folder)?;
                require_files(&folder)?;
                (format!("Read {}", folder.file_name().unwrap_or(folder.as_os_str()).display()), folder)
            }
            None => ("Sample: order notes".into(), self.write_notes()?),
        };
        let (code, title, workspace) = (Some(SCRIPT.into()), Some(title), Some(folder));
        self.start_script(ScriptRequest { code, title, workspace, ..ScriptRequest::default() }).await
    }

    /// A note that the user has changed is left as it is.
    fn write_notes(&self) -> Result<PathBuf> {
        let folder = self.settings.home().join("sample");
        let write_missing = |(name, bytes): &(&str, &[u8])| {
            let path = folder.join(name);
            if path.metadata().is_ok_and(|file| file.len() > 0) { Ok(()) } else { fs::write(path, bytes) }
        };
        fs::create_dir_all(&folder).and_then(|()| NOTES.iter().try_for_each(write_missing)).map_err(|cause| {
            let message = format!("The sample cannot be put in {}: {cause}. Make that writable.", folder.display());
            Error::new(ErrorCode::Storage, message)
        })?;
        Ok(folder)
    }
}

fn require_files(folder: &Path) -> Result<()> {
    let is_read =
        |entry: fs::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".") && entry.path().is_file();
    if folder.read_dir().into_iter().flatten().flatten().any(is_read) {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "{} has no files of its own. Choose the folder that holds the documents.",
        folder.display()
    )))
}
