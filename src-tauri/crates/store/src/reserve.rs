//! Disk space that is held back, since deleting needs some: SQLite writes to its log before it frees anything.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// Room for the steps of a deletion.
const SPARE_BYTES: u64 = 1 << 20;
/// The reserve changes by multiples of this, which is also enough to open the record.
const STEP_BYTES: u64 = 128 << 10;

#[derive(Clone)]
pub(crate) struct Reserve {
    path: PathBuf,
    record: PathBuf,
}

fn size(path: &Path) -> u64 {
    path.metadata().map_or(0, |file| file.len())
}

impl Reserve {
    pub fn beside(record: &Path) -> Self {
        Self { path: record.with_file_name("reserve"), record: record.into() }
    }

    /// Holds the spare room, and what the record's file lacks of `record_bytes`. Without the latter, the log
    /// could never be moved into the file, and so never be reused. It fails only on a full disk.
    pub fn hold(&self, record_bytes: u64) -> io::Result<()> {
        let growth = record_bytes.saturating_sub(size(&self.record));
        let (held, wanted) = (size(&self.path), SPARE_BYTES + growth - growth % STEP_BYTES);
        if held == wanted {
            return Ok(());
        }
        let resized = self.open().and_then(|file| match wanted > held {
            true => fs4::FileExt::allocate(&file, wanted).inspect_err(|_| self.shrink_to(held)),
            false => file.set_len(wanted),
        });
        match resized {
            Err(cause) if matches!(cause.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded) => Err(cause),
            _ => Ok(()),
        }
    }

    /// The last process to close the record moves the log into the file, which takes the room that was held for that.
    pub async fn lend_to(&self, closing: impl Future<Output = ()>) {
        let held = size(&self.path);
        if held > SPARE_BYTES {
            self.shrink_to(SPARE_BYTES);
        }
        closing.await;
        let has_log = self.record.with_extension("db-wal").exists();
        let _ = self.hold(if has_log { size(&self.record) + held.saturating_sub(SPARE_BYTES) } else { 0 });
    }

    pub fn release_enough_to_open(&self) {
        self.shrink_to(size(&self.path).saturating_sub(STEP_BYTES));
    }

    pub fn release(&self) {
        self.shrink_to(0);
    }

    fn shrink_to(&self, bytes: u64) {
        let _ = self.open().and_then(|file| file.set_len(bytes));
    }

    fn open(&self) -> io::Result<File> {
        File::options().write(true).create(true).truncate(false).open(&self.path)
    }
}
