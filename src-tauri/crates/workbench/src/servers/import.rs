//! Importing other clients' servers, with a preview first.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use readback_mcp::import::{self, Draft, Place};
use readback_mcp::secrets;
use readback_mcp::serve::is_our_command;
use readback_settings::{EntryParts, Kept, Settings};
use readback_types::{Error, ErrorCode, Result, ServerConfig};
use serde::Serialize;
use ts_rs::TS;

use super::replacing::replace;
use super::sealing::{Sealing, ServerValue, seal, unsealed};
use crate::Workbench;
use crate::workbench::blocking;

/// Claude Code keeps its history in the same file.
const FILE_MIB: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ImportStatus {
    New,
    /// It is here already, secrets and all.
    Same,
    /// It is here with other values, and importing it replaces those.
    Differs,
    /// Another server has its name, and importing it replaces that one.
    Taken,
    /// It is `readback mcp serve`, which would call itself.
    Itself,
    Unusable,
}

/// A server in another client's file. It holds no secret's value.
#[derive(Clone, Debug, Serialize, TS)]
pub struct ImportCandidate {
    pub name: String,
    pub status: ImportStatus,
    pub target: String,
    /// The labels of the values that go to the secret store.
    pub secrets: Vec<String>,
    pub values: Vec<ServerValue>,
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

/// How `config` stands to our entry of its name, and what importing it would save.
fn compare(
    settings: &Settings,
    earlier: EntryParts,
    config: ServerConfig,
    notes: &mut Vec<String>,
) -> (ImportStatus, ServerConfig) {
    let (ours, is_whole) = (unsealed(settings, &earlier.config), earlier.unread.is_empty());
    let replacement = replace(earlier, config);
    let theirs = ServerConfig { transport: ours.transport.clone(), ..unsealed(settings, &replacement.config) };
    if is_whole && theirs == ours {
        return (ImportStatus::Same, replacement.config);
    }
    if replacement.is_same_server {
        let own = secrets::values(&ours);
        let mut changed = secrets::values(&theirs);
        changed.retain(|value| !own.iter().any(|own| (&own.label, &own.text) == (&value.label, &value.text)));
        let labels = Vec::from_iter(changed.into_iter().map(|value| value.label));
        notes.extend((!labels.is_empty()).then(|| format!("It differs from yours in: {}.", labels.join(", "))));
    }
    notes.extend(replacement.note.map(String::from));
    (if replacement.is_same_server { ImportStatus::Differs } else { ImportStatus::Taken }, replacement.config)
}

fn candidate(settings: &Settings, draft: Draft, sealing: &Sealing) -> ImportCandidate {
    let Draft { name, config, mut notes, problem } = draft;
    let (status, config) = match settings.server_parts(&name) {
        _ if is_our_command(&config) => (ImportStatus::Itself, config),
        _ if problem.is_some() => (ImportStatus::Unusable, config),
        Ok(None) => (ImportStatus::New, config),
        Ok(Some(earlier)) => compare(settings, earlier, config, &mut notes),
        Err(_) => (ImportStatus::Taken, config),
    };
    let shown = seal(settings, &name, &config, sealing).preview;
    ImportCandidate { name, status, target: shown.target, secrets: shown.secrets, values: shown.values, notes, problem }
}

impl Workbench {
    /// The other clients' files that name servers, or that ought to and cannot be read.
    pub async fn import_places(&self) -> Result<Vec<Place>> {
        let is_empty = |place: &Place| read_drafts(&place.path).is_err_and(|error| error.code == ErrorCode::NotFound);
        blocking(move || Ok(import::usual_places().into_iter().filter(|place| !is_empty(place)).collect())).await
    }

    /// `sealing` is by server.
    pub async fn preview_import(
        &self,
        path: PathBuf,
        sealing: Option<HashMap<String, Sealing>>,
    ) -> Result<Vec<ImportCandidate>> {
        self.settings.servers()?;
        let (settings, mut sealing) = (self.settings.clone(), sealing.unwrap_or_default());
        let candidate = move |draft: Draft| {
            let own = sealing.remove(&draft.name).unwrap_or_default();
            candidate(&settings, draft, &own)
        };
        blocking(move || Ok(read_drafts(&path)?.into_iter().map(candidate).collect())).await
    }

    /// Imports the servers named, each in the place of any that has its name. One that fails spares the others.
    pub async fn import_servers(
        &self,
        path: PathBuf,
        names: Vec<String>,
        sealing: Option<HashMap<String, Sealing>>,
    ) -> Result<Vec<ImportOutcome>> {
        let mut sealing = sealing.unwrap_or_default();
        let mut outcomes = Vec::new();
        for draft in blocking(move || read_drafts(&path)).await?.into_iter().filter(|draft| names.contains(&draft.name))
        {
            let own = sealing.remove(&draft.name).unwrap_or_default();
            let saved = match draft.problem {
                Some(problem) => Err(problem),
                None if is_our_command(&draft.config) => Err("It is Readback itself.".into()),
                None => self.replace_server(draft.name.clone(), draft.config, own).await.map_err(|error| error.message),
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
