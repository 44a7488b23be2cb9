//! Importing other clients' servers, with a preview first.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use readback_mcp::entry::fingerprint;
use readback_mcp::import::{self, Draft, Place};
use readback_settings::Kept;
use readback_types::{Error, ErrorCode, Result};
use serde::Serialize;
use ts_rs::TS;

use super::edit::{preview, seal};
use crate::Workbench;
use crate::workbench::blocking;

/// Claude Code keeps its history in the same file.
const FILE_MIB: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ImportStatus {
    New,
    /// It is here already.
    Same,
    /// Another server has its name, and importing it replaces that one.
    Taken,
    Unusable,
}

/// A server in another client's file. It holds no secret's value.
#[derive(Clone, Debug, Serialize, TS)]
pub struct ImportCandidate {
    pub name: String,
    pub status: ImportStatus,
    pub target: String,
    /// The variables, headers and flags whose values go to the secret store.
    pub secrets: Vec<String>,
    pub notes: Vec<String>,
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ImportOutcome {
    pub name: String,
    pub secrets: Option<Kept>,
    /// Why it was not imported.
    pub error: Option<String>,
}

fn read_drafts(path: &Path) -> Result<Vec<Draft>> {
    let (name, mut bytes) = (path.display().to_string(), Vec::new());
    let length = File::open(path).and_then(|file| file.take((FILE_MIB << 20) + 1).read_to_end(&mut bytes));
    if length.map_err(|cause| Error::not_found(format!("{name} cannot be read: {cause}. Check the path.")))? as u64
        > FILE_MIB << 20
    {
        return Err(Error::new(
            ErrorCode::Limit,
            format!("{name} is over {FILE_MIB} MiB, which no client's settings are."),
        ));
    }
    let drafts =
        import::parse_file(&readback_documents::decode(&name, &bytes)?, std::path::absolute(path).ok().as_deref());
    drafts.map_err(|error| match error.code {
        ErrorCode::Invalid => Error::new(ErrorCode::Unreadable, error.message).during(name),
        _ => error.during(name),
    })
}

impl Workbench {
    /// The other clients' files that name servers, or that ought to and cannot be read.
    pub async fn import_places(&self) -> Result<Vec<Place>> {
        let is_empty = |place: &Place| read_drafts(&place.path).is_err_and(|error| error.code == ErrorCode::NotFound);
        blocking(move || Ok(import::usual_places().into_iter().filter(|place| !is_empty(place)).collect())).await
    }

    pub async fn preview_import(&self, path: PathBuf) -> Result<Vec<ImportCandidate>> {
        let existing = self.settings.servers()?;
        let candidate = |Draft { name, config, notes, problem }| {
            let shown = preview(&config);
            let status = match existing.get(&name) {
                _ if problem.is_some() => ImportStatus::Unusable,
                None => ImportStatus::New,
                Some(Ok(ours)) if fingerprint(ours) == fingerprint(&seal(&name, config, Some(ours)).0) => {
                    ImportStatus::Same
                }
                Some(_) => ImportStatus::Taken,
            };
            ImportCandidate { name, status, target: shown.target, secrets: shown.secrets, notes, problem }
        };
        Ok(blocking(move || read_drafts(&path)).await?.into_iter().map(candidate).collect())
    }

    /// Imports the servers named, each in the place of any that has its name. One that fails spares the others.
    pub async fn import_servers(&self, path: PathBuf, names: Vec<String>) -> Result<Vec<ImportOutcome>> {
        let mut outcomes = Vec::new();
        for draft in blocking(move || read_drafts(&path)).await?.into_iter().filter(|draft| names.contains(&draft.name))
        {
            let saved = match draft.problem {
                Some(problem) => Err(problem),
                None => self.save_server(draft.name.clone(), draft.config, true).await.map_err(|error| error.message),
            };
            outcomes.push(ImportOutcome {
                name: draft.name,
                secrets: saved.as_ref().ok().and_then(|saved| saved.secrets),
                error: saved.err(),
            });
        }
        Ok(outcomes)
    }
}
