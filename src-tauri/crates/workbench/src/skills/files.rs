//! Reading a skill's or a workspace's own files, and no others.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use readback_documents::{decode, read_error, unreadable};
use readback_types::{Error, ErrorCode, Result};
use walkdir::WalkDir;

const FILE_MIB: u64 = 1;
const INSTRUCTIONS_BYTES: usize = 32 << 10;
const FILES_LISTED: usize = 500;
/// The first that a workspace has counts.
const INSTRUCTION_FILES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];

pub(super) fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// The file of that name in `folder`, in whatever case it is spelled.
pub(super) fn named(folder: &Path, name: &str) -> Option<PathBuf> {
    let spellings = folder.read_dir().ok()?.flatten().filter(|entry| entry.file_name().eq_ignore_ascii_case(name));
    spellings.map(|entry| entry.path()).min_by_key(|path| !path.ends_with(name))
}

/// Where `path` really is, if that is in `folder` and not among its dot files, which may hold keys.
pub(super) fn inside(folder: &Path, path: &Path) -> Result<PathBuf> {
    let name = path.display().to_string();
    let real = |path: &Path| path.canonicalize().map_err(|cause| read_error(&name, cause));
    let (folder, path) = (real(folder)?, real(path)?);
    match path.strip_prefix(&folder) {
        Err(_) => Err(refusal(&name, &format!("it leads outside {}", folder.display()))),
        Ok(rest) if rest.file_name().is_some_and(is_hidden) || rest.starts_with(".git") => {
            Err(refusal(&name, "it is hidden"))
        }
        Ok(_) => Ok(path),
    }
}

fn refusal(name: &str, why: &str) -> Error {
    Error::new(ErrorCode::Denied, format!("{name} is not read: {why}."))
}

pub(super) fn text(path: &Path) -> Result<String> {
    let name = path.display().to_string();
    let metadata = path.metadata().map_err(|cause| read_error(&name, cause))?;
    // Opening a pipe would wait for ever.
    if !metadata.is_file() {
        return Err(unreadable(&name, "it is not a regular file."));
    }
    if metadata.len() > FILE_MIB << 20 {
        return Err(Error::new(ErrorCode::Limit, format!("{name} is larger than {FILE_MIB} MiB. Split it up.")));
    }
    decode(&name, &std::fs::read(path).map_err(|cause| read_error(&name, cause))?)
}

/// A file beside or below the `SKILL.md` at `main`, or that itself. A folder gives its place and its files.
pub(super) fn of_skill(main: &Path, file: Option<&str>) -> Result<String> {
    let folder = main.parent().unwrap_or(main);
    let Some(path) = file.map(|file| folder.join(file)).filter(|path| path != main) else { return text(main) };
    if !path.exists() {
        let files = listing(folder);
        return Err(Error::not_found(format!("The skill has no file {}. {files}", file.unwrap_or_default())));
    }
    let path = inside(folder, &path)?;
    let depth = inside(folder, folder)?.iter().count();
    if path.iter().skip(depth).any(is_hidden) {
        return Err(refusal(&path.display().to_string(), "it is hidden"));
    }
    if path.is_dir() { Ok(listing(&path)) } else { text(&path) }
}

fn listing(folder: &Path) -> String {
    let walk = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    let files =
        walk.filter_entry(|entry| !is_hidden(entry.file_name())).flatten().filter(|it| !it.file_type().is_dir());
    let names = files.filter_map(|file| Some(file.path().strip_prefix(folder).ok()?.display().to_string()));
    format!("{} holds:\n{}", folder.display(), Vec::from_iter(names.take(FILES_LISTED)).join("\n"))
}

/// A workspace's instructions as the prompt has them, or why they are not there.
pub(crate) fn workspace_instructions(root: &Path) -> Option<String> {
    let path = INSTRUCTION_FILES.iter().find_map(|name| named(root, name))?;
    let name = path.file_name()?.display();
    let whole = match inside(root, &path).and_then(|path| text(&path)) {
        Ok(whole) => whole,
        Err(error) => return Some(format!("The workspace's {name} is left out. Tell the user why: {error}")),
    };
    let (start, rest) = whole.split_at(whole.floor_char_boundary(INSTRUCTIONS_BYTES));
    let cut = if rest.is_empty() { "" } else { "\n[It goes on. Read the file for the rest.]" };
    (!start.trim().is_empty()).then(|| format!("The workspace's {name} says:\n{}{cut}", start.trim()))
}
