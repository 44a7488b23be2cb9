//! The inputs that files and folders stand for.

use std::path::{Path, PathBuf};

use readback_documents::{File, decode};
use readback_types::{Error, ErrorCode, Origin, Result, Source};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use walkdir::WalkDir;

use crate::Workbench;
use crate::gate::ReaderInput;
use crate::inputs::Unreadable;

const MAX_INPUTS: usize = 200_000;

pub(crate) struct Input {
    /// A file's path as it was given, or a line's own id.
    pub id: Value,
    /// The file's full path.
    pub file: PathBuf,
    /// `None`: the file is read when its turn comes.
    pub text: Option<Result<String>>,
}

impl Input {
    pub(crate) async fn load(self, workbench: Workbench) -> (Value, ReaderInput) {
        let read = match self.text {
            Some(text) => text.map(Source::new).map_err(|error| Box::new(Unreadable::new(error, None))),
            None => workbench.read_path(&self.file).await,
        };
        let origin = Origin::Path(self.file);
        let input = match read {
            Ok(source) => ReaderInput::From(source, vec![origin]),
            Err(unreadable) => ReaderInput::Unreadable(unreadable, origin),
        };
        (self.id, input)
    }
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorCode::Unreadable,
        format!("{} cannot be read: {cause}. Check the path and its permissions.", path.display()),
    )
}

/// Windows hides its own files by an attribute that a copy loses, as it does Office's lock on an open file.
fn is_hidden(name: &std::ffi::OsStr) -> bool {
    let name = name.to_string_lossy().to_ascii_lowercase();
    name.starts_with('.') || name.starts_with("~$") || matches!(&*name, "thumbs.db" | "desktop.ini")
}

/// The full path of each of `paths` that exists, and the inputs under them. Hidden files and links in a folder are left out.
pub(super) async fn list(paths: &[PathBuf]) -> Result<(Vec<PathBuf>, Vec<Input>)> {
    let (mut roots, mut inputs) = (Vec::new(), Vec::new());
    for path in paths {
        let root = path.canonicalize().inspect(|root| roots.push(root.clone())).unwrap_or_else(|_| path.clone());
        let visible = |entry: &walkdir::DirEntry| entry.depth() == 0 || !is_hidden(entry.file_name());
        for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(visible) {
            let given =
                entry.as_ref().map_or_else(|cause| cause.path().unwrap_or(path), |entry| entry.path()).to_owned();
            let file = root.components().chain(given.components().skip(path.components().count())).collect();
            let input = Input { id: given.to_string_lossy().into(), file, text: None };
            match entry {
                Err(cause) => {
                    let cause = cause.io_error().map_or_else(|| cause.to_string(), ToString::to_string);
                    inputs.push(Input { text: Some(Err(unreadable(&given, cause))), ..input });
                }
                Ok(entry) if given.is_dir() || entry.depth() > 0 && !entry.file_type().is_file() => {}
                Ok(_) if given.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jsonl")) => {
                    match File::open(&input.file).await.and_then(|file| decode(&file.name, &file.bytes)) {
                        Ok(text) => inputs.extend(lines(&given, &input.file, &text).take(MAX_INPUTS + 1)),
                        Err(error) => inputs.push(Input { text: Some(Err(error)), ..input }),
                    }
                }
                Ok(_) => inputs.push(input),
            }
            if inputs.len() > MAX_INPUTS {
                return Err(Error::new(
                    ErrorCode::Limit,
                    format!("A batch takes at most {MAX_INPUTS} inputs. Split it up."),
                ));
            }
        }
    }
    if inputs.is_empty() {
        return Err(Error::not_found("There is nothing to read there. Name a file, or a folder that holds some."));
    }
    Ok((roots, inputs))
}

/// A number that would lose digits is kept as text.
fn exact_id(written: &RawValue) -> Value {
    let id = serde_json::from_str(written.get()).ok();
    id.filter(|id: &Value| !id.is_f64() || id.to_string() == written.get()).unwrap_or_else(|| written.get().into())
}

fn lines<'a>(given: &'a Path, file: &'a Path, text: &'a str) -> impl Iterator<Item = Input> + 'a {
    #[derive(Deserialize)]
    struct Line {
        id: Option<Box<RawValue>>,
        text: String,
    }
    text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()).map(move |(line, number)| {
        let place = || Value::from(format!("{}:{number}", given.display()));
        let (id, text) = match serde_json::from_str::<Line>(line) {
            Ok(line) => (line.id.map_or_else(place, |id| exact_id(&id)), Ok(line.text)),
            Err(cause) => {
                let cause = cause.to_string().replace(" at line 1 column", " at column");
                let message = format!(
                    r#"{}, line {number}: {cause}. Write each line as {{"id": …, "text": "…"}}."#,
                    given.display()
                );
                (place(), Err(Error::new(ErrorCode::Unreadable, message)))
            }
        };
        Input { id, file: file.into(), text: Some(text) }
    })
}
