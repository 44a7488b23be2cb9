//! The inputs that files and folders stand for.

use std::path::PathBuf;

use readback_types::{Error, ErrorCode, Origin, Result, Source};
use serde_json::Value;

use super::folder::Found;
use super::lines::{TextColumn, holds_lines};
use crate::Workbench;
use crate::gate::ReaderInput;
use crate::inputs::Unreadable;

pub(crate) const MAX_INPUTS: usize = 200_000;

pub(crate) struct Input {
    /// A file's path as it was given, or a line's own id.
    pub id: Value,
    /// The file's full path.
    pub file: PathBuf,
    /// `None`: the file is read when its turn comes.
    pub text: Option<Result<String>>,
}

/// What names an input's row.
pub(crate) fn label_of(id: &Value) -> String {
    id.as_str().map_or_else(|| id.to_string(), str::to_owned)
}

impl Input {
    pub(crate) async fn load(self, workbench: Workbench, fresh: bool) -> (Value, ReaderInput) {
        let read = match self.text {
            Some(text) => text.map(Source::new).map_err(|error| Box::new(Unreadable::new(error, None))),
            None => workbench.read_path(&self.file, fresh).await,
        };
        let origin = Origin::Path(self.file);
        let input = match read {
            Ok(source) => ReaderInput::From(source, vec![origin]),
            Err(unreadable) => ReaderInput::Unreadable(unreadable, origin),
        };
        (self.id, input)
    }
}

pub(crate) fn too_many() -> Error {
    Error::new(ErrorCode::Limit, format!("A batch or a collection takes at most {MAX_INPUTS} inputs. Split it up."))
}

impl Workbench {
    /// What a file that was found gives: itself, its lines, or why it cannot be read. `file` is its full path.
    pub(crate) async fn inputs_of(
        &self,
        found: &Found,
        (name, file): (&str, PathBuf),
        column: Option<&TextColumn>,
    ) -> Vec<Input> {
        match &found.metadata {
            Ok(_) if holds_lines(&found.path, column) => self.lines_in(&file, name, column).await,
            metadata => vec![Input { id: name.into(), file, text: metadata.as_ref().err().cloned().map(Err) }],
        }
    }

    /// The full path of each of `paths` that exists, and the inputs under them.
    pub(super) async fn list_inputs(
        &self,
        paths: &[PathBuf],
        column: Option<&TextColumn>,
    ) -> Result<(Vec<PathBuf>, Vec<Input>)> {
        let (mut roots, mut inputs) = (Vec::new(), Vec::new());
        for path in paths {
            let root = path.canonicalize().inspect(|root| roots.push(root.clone())).unwrap_or_else(|_| path.clone());
            for found in self.files_under(path).await?.files {
                if found.path != *path && self.recognise_export(&found.path).await {
                    continue;
                }
                let file = root.components().chain(found.path.components().skip(path.components().count())).collect();
                let name = found.path.to_string_lossy().into_owned();
                inputs.extend(self.inputs_of(&found, (&name, file), column).await);
                if inputs.len() > MAX_INPUTS {
                    return Err(too_many());
                }
            }
        }
        if inputs.is_empty() {
            return Err(Error::not_found("There is nothing to read there. Name a file, or a folder that holds some."));
        }
        Ok((roots, inputs))
    }
}
