//! What a server said last time, kept on disk between starts.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fs, io};

use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio_util::task::TaskTracker;

/// It is read when it is first wanted. It is only ever a head start: a missing or damaged file reads as none.
pub(crate) struct Remembered<T> {
    path: PathBuf,
    /// Of the entry that the value came from.
    fingerprint: String,
    value: OnceLock<Mutex<Option<Arc<T>>>>,
    unsaved: Arc<Mutex<Option<Arc<T>>>>,
}

impl<T: PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static> Remembered<T> {
    pub fn new(folder: &Path, server: &str, subject: &str, fingerprint: &str) -> Self {
        let name = format!("{}-{subject}.json", &blake3::hash(server.as_bytes()).to_hex()[..32]);
        let path = folder.join("servers").join(name);
        Self { path, fingerprint: fingerprint.into(), value: OnceLock::new(), unsaved: Arc::default() }
    }

    fn slot(&self) -> &Mutex<Option<Arc<T>>> {
        let read = || {
            let (fingerprint, value): (String, T) = serde_json::from_str(&fs::read_to_string(&self.path).ok()?).ok()?;
            (fingerprint == self.fingerprint).then(|| Arc::new(value))
        };
        self.value.get_or_init(|| Mutex::new(read()))
    }

    pub fn get(&self) -> Option<Arc<T>> {
        self.slot().lock().clone()
    }

    /// Whether the value changed. It is saved in the background, and of several the last one stands.
    pub fn update(&self, saves: &TaskTracker, change: impl FnOnce(Option<&T>) -> T) -> bool {
        let mut slot = self.slot().lock();
        let value = change(slot.as_deref());
        if slot.as_deref() == Some(&value) {
            return false;
        }
        *self.unsaved.lock() = Some(slot.insert(Arc::new(value)).clone());
        let (path, fingerprint, unsaved) = (self.path.clone(), self.fingerprint.clone(), self.unsaved.clone());
        saves.spawn_blocking(move || -> io::Result<()> {
            let mut unsaved = unsaved.lock();
            let Some(value) = unsaved.take() else { return Ok(()) };
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(&path, serde_json::to_vec(&(fingerprint, value))?)
        });
        true
    }

    pub fn remove(&self) {
        let _ = fs::remove_file(&self.path);
    }
}
