//! The private folder: where it is, its locks, and atomic saves inside it.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use etcetera::BaseStrategy;
use readback_types::{Error, ErrorCode, Result};

use crate::settings_error;

#[derive(Clone)]
pub(crate) struct Home(PathBuf);

/// Held until dropped, or until the process ends.
pub struct FileLock(File, PathBuf);

impl FileLock {
    /// Also removes the lock's file, once what it guarded is gone for good.
    pub fn discard(self) {
        let _ = fs::remove_file(&self.1);
    }
}

impl Drop for FileLock {
    fn drop(&mut self) {
        // Closing is not enough: a child that is being spawned holds a copy of the descriptor.
        let _ = self.0.unlock();
    }
}

impl Home {
    pub fn open(chosen: Option<PathBuf>) -> Result<Self> {
        let from_variable = || std::env::var_os("READBACK_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
        let path = match chosen.or_else(from_variable) {
            Some(path) => path,
            None => etcetera::base_strategy::choose_native_strategy()
                .map_err(|_| settings_error("This user has no home folder. Set READBACK_HOME to a folder."))?
                .data_dir()
                .join("readback"),
        };
        create_private(&path).and_then(|()| std::path::absolute(&path)).map(Self).map_err(|cause| {
            let advice = "Set READBACK_HOME to a folder that you can write to.";
            Error::new(ErrorCode::Storage, format!("Could not create the folder {}: {cause}. {advice}", path.display()))
        })
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn lock(&self, name: &str) -> Result<FileLock> {
        let lock = self.open_lock(name)?;
        lock.0.lock().map_err(|cause| write_error(&self.0, cause))?;
        Ok(lock)
    }

    pub fn try_lock(&self, name: &str) -> Result<Option<FileLock>> {
        let lock = self.open_lock(name)?;
        match lock.0.try_lock() {
            Ok(()) => Ok(Some(lock)),
            Err(fs::TryLockError::WouldBlock) => Ok(None),
            Err(fs::TryLockError::Error(cause)) => Err(write_error(&self.0, cause)),
        }
    }

    fn open_lock(&self, name: &str) -> Result<FileLock> {
        let folder = self.0.join("locks");
        let path = folder.join(name.replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
        let file =
            fs::create_dir_all(&folder).and_then(|()| File::options().append(true).read(true).create(true).open(&path));
        Ok(FileLock(file.map_err(|cause| write_error(&self.0, cause))?, path))
    }

    /// A file that is not there yet reads as empty.
    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        let path = self.0.join(name);
        match fs::read(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            read => read.map_err(|cause| {
                settings_error(format!("Could not read {}: {cause}. Check its permissions.", path.display()))
            }),
        }
    }

    /// Replaces the file whole or not at all. A link, as into a dotfiles folder, stays a link.
    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.0.join(name);
        let path = path.canonicalize().unwrap_or(path);
        let save = || {
            let mut options = AtomicWriteFile::options();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            let mut file = options.open(&path)?;
            file.write_all(text.as_bytes())?;
            file.commit()
        };
        save().map_err(|cause| write_error(&path, cause))
    }
}

fn write_error(path: &Path, cause: io::Error) -> Error {
    let advice = "Nothing was changed. Check that the disk has room and that the folder can be written to.";
    Error::new(ErrorCode::Storage, format!("Could not write to {}: {cause}. {advice}", path.display()))
}

#[cfg(unix)]
fn create_private(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::{DirBuilderExt, PermissionsExt};

    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    let mode = fs::metadata(path)?.permissions().mode();
    // A folder that the user made for us is closed to others. One with other uses is not ours to change.
    let is_ours = |entry: io::Result<fs::DirEntry>| {
        entry.is_ok_and(|entry| crate::SettingsFile::ALL.iter().any(|file| entry.file_name() == file.name()))
    };
    let is_shared = mode & 0o1000 != 0;
    if mode & 0o077 != 0 && !is_shared && fs::read_dir(path)?.all(is_ours) {
        // Some mounts have no permissions to set; `readback doctor` reports a folder that stays open.
        let _ = fs::set_permissions(path, fs::Permissions::from_mode(mode & 0o700));
    }
    Ok(())
}

#[cfg(not(unix))]
fn create_private(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).create(path)
}
