//! The pinned models, kept in the standard Hugging Face cache so that other programs share them.

mod download;
mod releases;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

pub use releases::Release;

pub struct Hub {
    endpoint: String,
    token: Option<String>,
    cache: PathBuf,
    /// Where the standard layout keeps what a program derives from a model.
    assets: PathBuf,
    offline: bool,
}

impl Hub {
    /// Follows the same variables as Hugging Face's own clients.
    pub fn from_env() -> Self {
        let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let path = |name| variable(name).map(PathBuf::from);
        let user_cache = path("XDG_CACHE_HOME").unwrap_or_else(|| env::home_dir().unwrap_or_default().join(".cache"));
        let home = path("HF_HOME").unwrap_or_else(|| user_cache.join("huggingface"));
        Self {
            endpoint: variable("HF_ENDPOINT")
                .map_or("https://huggingface.co".into(), |url| url.trim_end_matches('/').into()),
            token: variable("HF_TOKEN").map(|token| token.trim().to_owned()),
            cache: path("HF_HUB_CACHE").unwrap_or_else(|| home.join("hub")),
            assets: path("HF_ASSETS_CACHE").unwrap_or_else(|| home.join("assets")).join("readback"),
            offline: variable("HF_HUB_OFFLINE")
                .is_some_and(|value| ["1", "true", "yes", "on"].contains(&&*value.to_lowercase())),
        }
    }

    pub fn assets(&self) -> &Path {
        &self.assets
    }

    /// The folder that holds the release's files under their own names.
    pub fn snapshot(&self, release: &Release) -> PathBuf {
        self.repository(release).join("snapshots").join(release.revision)
    }

    pub fn has(&self, release: &Release) -> bool {
        release.files.iter().all(|file| size_of_file(&self.snapshot(release).join(file.name)) == file.size)
    }

    /// How much of the release is here, counting a download that was cut short.
    pub fn bytes_present(&self, release: &Release) -> u64 {
        let present = |file| self.places(release, file).iter().map(|path| size_of_file(path)).max().unwrap_or(0);
        release.files.iter().map(|file| present(file).min(file.size)).sum()
    }

    /// Removes only the files that Readback uses; another program may keep more of the same model.
    pub fn remove(&self, release: &Release) -> io::Result<()> {
        release.files.iter().flat_map(|file| self.places(release, file)).try_for_each(|path| remove_file(&path))
    }

    fn repository(&self, release: &Release) -> PathBuf {
        self.cache.join(folder_name(release))
    }

    /// A file's link in the snapshot, its content, and its content while it downloads.
    fn places(&self, release: &Release, file: &releases::File) -> [PathBuf; 3] {
        let blob = self.repository(release).join("blobs").join(file.etag);
        let partial = blob.with_extension("incomplete");
        [self.snapshot(release).join(file.name), blob, partial]
    }
}

fn folder_name(release: &Release) -> String {
    format!("models--{}", release.repository.replace('/', "--"))
}

fn size_of_file(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |file| file.len())
}

/// A file that is gone already is no failure.
pub fn remove_file(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|cause| if cause.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(cause) })
}
