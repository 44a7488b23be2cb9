//! File access that cannot leave one folder, by `..` or by a link.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_std::fs::{Dir, OpenOptions};
use readback_documents::{File, read_error, unreadable};
use readback_types::{Error, ErrorCode, Result};

pub struct Folder {
    dir: Dir,
    root: PathBuf,
    /// The root as the user named it, which may lead through a link.
    named_root: PathBuf,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || -> io::Result<Self> {
            let root = path.canonicalize()?;
            let dir = Dir::open_ambient_dir(&root, cap_std::ambient_authority())?;
            Ok(Self { dir, root, named_root: std::path::absolute(path)? })
        };
        open().map_err(|cause| {
            Error::not_found(format!("Could not open the workspace {}: {cause}. Choose a folder.", path.display()))
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn read(&self, path: &str) -> Result<Vec<u8>> {
        let relative = self.relative(path);
        let failed = |cause| self.error(path, cause, read_error);
        let kind = self.dir.metadata(&relative).map_err(failed)?.file_type();
        if !kind.is_file() {
            // Opening a pipe would wait for ever.
            let cause = if kind.is_dir() { "it is a folder. List it with ls." } else { "it is not a regular file." };
            return Err(unreadable(path, cause));
        }
        File::read(path, self.dir.open(&relative).map_err(failed)?.into_std())
            .map(|file| Arc::unwrap_or_clone(file.bytes))
    }

    /// Entry names, with `/` after those of folders.
    pub fn list(&self, path: &str) -> Result<Vec<String>> {
        let list = || -> io::Result<Vec<String>> {
            let relative = self.relative(path);
            let mut names = Vec::new();
            for entry in self.dir.read_dir(&relative)? {
                let entry = entry?;
                let (name, kind) = (entry.file_name().to_string_lossy().into_owned(), entry.file_type()?);
                let links_to_folder = || self.dir.is_dir(self.relative(relative.join(&name)));
                names.push(if kind.is_dir() || (kind.is_symlink() && links_to_folder()) { name + "/" } else { name });
            }
            Ok(names)
        };
        list().map_err(|cause| self.error(path, cause, read_error))
    }

    /// Replaces the file whole or not at all, and keeps its permissions.
    pub fn write(&self, path: &str, content: &[u8]) -> Result<()> {
        let write = || -> io::Result<()> {
            let relative = self.relative(path);
            let permissions = match self.dir.metadata(&relative) {
                Ok(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
                Ok(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
                Ok(old) => Some(old.permissions()),
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
                Err(cause) => return Err(cause),
            };
            let draft = relative.with_file_name(format!(".readback-{}.tmp", std::process::id()));
            self.dir.create_dir_all(draft.parent().unwrap_or(Path::new(".")))?;
            let mut file = self.dir.open_with(&draft, OpenOptions::new().write(true).create_new(true))?;
            let saved = permissions
                .map_or(Ok(()), |permissions| file.set_permissions(permissions))
                .and_then(|()| file.write_all(content))
                .and_then(|()| file.sync_all())
                .and_then(|()| self.dir.rename(&draft, &self.dir, &relative));
            saved.inspect_err(|_| drop(self.dir.remove_file(&draft)))
        };
        let write_error = |path: &str, cause| {
            Error::new(ErrorCode::Tool, format!("Could not write {path}: {cause}. It is unchanged."))
        };
        write().map_err(|cause| self.error(path, cause, write_error))
    }

    /// `Dir` refuses every absolute path and absolute link, so those that stay inside are made relative.
    /// This is a convenience only: whatever it returns, `Dir` keeps the bounds.
    fn relative(&self, path: impl AsRef<Path>) -> PathBuf {
        let written = self.root.join(path);
        let full = written.canonicalize().unwrap_or(written);
        let inside = full.strip_prefix(&self.root).or_else(|_| full.strip_prefix(&self.named_root));
        Path::new(".").join(inside.unwrap_or(&full))
    }

    fn error(&self, path: &str, cause: io::Error, otherwise: fn(&str, io::Error) -> Error) -> Error {
        // `Dir` reports an escape as a refusal that has no system error behind it.
        if cause.kind() != io::ErrorKind::PermissionDenied || cause.raw_os_error().is_some() {
            return otherwise(path, cause);
        }
        let root = self.root.display();
        Error::new(ErrorCode::Denied, format!("{path} is outside the workspace {root}. Use a path inside it."))
    }
}
