//! The tools that work on a workspace folder: `read`, `ls`, `write`, `edit` and `bash`.

mod bash;
mod change;
mod definitions;
mod folder;
mod quotation;
mod view;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use readback_documents::{FileReader, blocking};
use readback_types::{Error, Result, Source, ToolDefinition};
use serde::de::DeserializeOwned;
use serde_json::Value;

use change::Change;
use folder::Folder;

#[derive(Clone)]
pub struct Workspace {
    folder: Arc<Folder>,
    reader: FileReader,
    environment: bash::Environment,
}

/// What a script gets from a tool.
#[derive(Debug, PartialEq)]
pub enum ToolOutput {
    Text(String),
    /// The result of `bash`.
    Json(Value),
    /// A whole file from `read`, and the image block that stands for it if it is a picture.
    File {
        source: Source,
        path: PathBuf,
        image: Option<Value>,
    },
}

impl Workspace {
    pub fn open(root: &Path, reader: FileReader) -> Result<Self> {
        Ok(Self { folder: Arc::new(Folder::open(root)?), reader, environment: Default::default() })
    }

    /// Keeps these variables from `bash`, besides those that look like secrets.
    pub fn hiding(mut self, variables: Vec<String>) -> Self {
        self.environment.hidden = variables;
        self
    }

    /// Gives `bash` this `PATH` in place of ours.
    pub fn with_path(mut self, path: Option<OsString>) -> Self {
        self.environment.path = path;
        self
    }

    /// The folder, with links resolved.
    pub fn root(&self) -> &Path {
        self.folder.root()
    }

    pub fn definitions() -> Vec<ToolDefinition> {
        definitions::all()
    }

    /// The diff that `write` or `edit` would make. `None` for other tools, and for a call that would fail.
    pub async fn preview(&self, tool: &str, arguments: &Value) -> Option<String> {
        let change = Change::parse(tool, arguments.clone()).ok()?;
        let folder = self.folder.clone();
        blocking(move || change.diff(&folder)).await.ok()
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Result<ToolOutput> {
        let folder = self.folder.clone();
        match tool {
            "read" => view::read(folder, &self.reader, parse(tool, arguments)?).await,
            "ls" => blocking(move || view::list(&folder, parse("ls", arguments)?)).await.map(ToolOutput::Text),
            "bash" => bash::run(self.root(), &self.environment, parse(tool, arguments)?).await.map(ToolOutput::Json),
            _ => {
                let change = Change::parse(tool, arguments)?;
                blocking(move || change.apply(&folder)).await.map(ToolOutput::Text)
            }
        }
    }
}

fn parse<T: DeserializeOwned>(tool: &str, arguments: Value) -> Result<T> {
    let arguments = if arguments.is_null() { Value::Object(Default::default()) } else { arguments };
    serde_json::from_value(arguments).map_err(|cause| Error::invalid(format!("Bad arguments for {tool}: {cause}.")))
}
