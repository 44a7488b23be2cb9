//! The one table of what a person has answered yes to. Rules that they wrote are in the settings files, and stay as written.
//!
//! Each grant is a file in `grants/`. Every call looks for that file, so removing it ends the grant at once in every
//! process, and needs no room on the disk. One that is not for always is a [`Lease`], and ends with its holder.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use readback_types::{Error, ErrorCode, Origin, PromptId, Result, SessionId};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::events::Events;
use crate::prompts::Decision;
use crate::{Topic, json};

/// What a grant or a rule lets happen without asking.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Allowed {
    /// One exact `bash` command.
    Command { command: String },
    /// A built-in tool.
    Tool { tool: String },
    /// A server's tools that match. A grant has one tool's own name.
    ServerTools { server: String, pattern: String },
    /// Hosted readers may have text from `origin`: those of one provider, or all.
    Hosted { origin: Origin, provider: Option<String> },
    /// Another agent may read and change a collection.
    Collection { id: SessionId, name: String },
}

impl Allowed {
    pub(crate) fn digest(&self) -> String {
        digest(self)
    }
}

pub(crate) fn digest(value: &impl Serialize) -> String {
    blake3::hash(json::to_string(value).as_bytes()).to_hex()[..16].into()
}

/// What the settings say of the thing allowed. A yes is given under these, and does not outlast them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Terms {
    /// Tells its server from another of the same name.
    pub program: Option<String>,
    /// The rules that say to ask or to refuse, and which of the two they come to.
    pub restraints: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Grant {
    pub allowed: Allowed,
    pub lasts: Decision,
    /// Where it holds. One for always has none, unless it is a collection's own.
    pub session: Option<SessionId>,
    pub terms: Terms,
}

/// Names the file of a grant for always.
fn lasting_id(allowed: &Allowed, session: Option<&SessionId>) -> String {
    session.map_or_else(|| allowed.digest(), |session| digest(&(allowed, session)))
}

impl Grant {
    /// A yes outranks the rule that it answered, and no later one.
    pub fn stands_under(&self, now: &Terms) -> bool {
        now.program == self.terms.program && now.restraints.iter().all(|rule| self.terms.restraints.contains(rule))
    }
}

#[derive(Clone)]
pub(crate) struct Grants {
    folder: PathBuf,
    events: Events,
}

impl Grants {
    pub fn new(home: &Path, events: Events) -> Self {
        Self { folder: home.join("grants"), events }
    }

    pub fn keep(&self, grant: &Grant) -> Result<()> {
        self.add(&lasting_id(&grant.allowed, grant.session.as_ref()), grant).map(drop)
    }

    pub fn lease(&self, grant: Grant) -> Result<Lease> {
        // Listing clears away what ended processes have left.
        self.all()?;
        let id = PromptId::generate().to_string();
        Ok(Lease { _lock: self.add(&id, &grant)?, id, grant, grants: self.clone() })
    }

    /// Whether a yes for always covers it. One that a later rule has overtaken is removed.
    pub fn cover(&self, allowed: &Allowed, now: &Terms) -> bool {
        self.cover_within(None, allowed, now)
    }

    /// As [`Self::cover`], of the grants that hold just in `session`.
    pub fn cover_within(&self, session: Option<&SessionId>, allowed: &Allowed, now: &Terms) -> bool {
        let id = lasting_id(allowed, session);
        let Some(grant) = self.read(&id).filter(|grant| grant.allowed == *allowed) else { return false };
        let stands = grant.stands_under(now);
        if !stands {
            let _ = self.revoke(&id);
        }
        stands
    }

    /// Those of every process, each with its id.
    pub fn all(&self) -> Result<Vec<(String, Grant)>> {
        let entries = match fs::read_dir(&self.folder) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(|cause| self.failure(cause))?,
        };
        let ids = entries.filter_map(|entry| Some(entry.ok()?.file_name().to_str()?.strip_suffix(".json")?.to_owned()));
        let mut all = Vec::from_iter(ids.filter_map(|id| self.read(&id).map(|grant| (id, grant))));
        let has_holder = |id: &str| File::open(self.path(id)).is_ok_and(|file| file.try_lock().is_err());
        for (id, _) in all.extract_if(.., |(id, grant)| grant.lasts != Decision::Always && !has_holder(id)) {
            let _ = fs::remove_file(self.path(&id));
        }
        all.sort_by(|(one, _), (other, _)| one.cmp(other));
        Ok(all)
    }

    pub fn revoke(&self, id: &str) -> Result<()> {
        match fs::remove_file(self.path(id)) {
            Ok(()) => self.events.changed(Topic::Permissions),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
            Err(cause) => return Err(self.failure(cause)),
        }
        Ok(())
    }

    /// The file appears whole and already locked.
    fn add(&self, id: &str, grant: &Grant) -> Result<File> {
        let draft = self.folder.join(format!("{}.draft", PromptId::generate()));
        let add = || {
            fs::create_dir_all(&self.folder)?;
            let mut file = File::options().read(true).write(true).create_new(true).open(&draft)?;
            file.write_all(json::to_string(grant).as_bytes())?;
            file.lock_shared()?;
            fs::rename(&draft, self.path(id)).map(|()| file)
        };
        let file = add().inspect_err(|_| drop(fs::remove_file(&draft))).map_err(|cause| self.failure(cause))?;
        self.events.changed(Topic::Permissions);
        Ok(file)
    }

    fn read(&self, id: &str) -> Option<Grant> {
        serde_json::from_slice(&fs::read(self.path(id)).ok()?).ok()
    }

    fn path(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.json"))
    }

    fn failure(&self, cause: io::Error) -> Error {
        let advice = "Check that the disk has room and that the folder can be written to.";
        Error::new(
            ErrorCode::Storage,
            format!("The permissions in {} failed: {cause}. {advice}", self.folder.display()),
        )
    }
}

/// A grant that lasts until it is dropped or revoked, or its process ends.
pub(crate) struct Lease {
    id: String,
    grant: Grant,
    grants: Grants,
    _lock: File,
}

impl Lease {
    pub fn stands_under(&self, now: &Terms) -> bool {
        self.grant.stands_under(now) && self.grants.path(&self.id).exists()
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let _ = self.grants.revoke(&self.id);
    }
}

/// The grants of one run or session.
#[derive(Default)]
pub(crate) struct Leases(Mutex<Vec<Lease>>);

impl Leases {
    pub fn add(&self, lease: Lease) {
        self.0.lock().push(lease);
    }

    pub fn cover(&self, allowed: &Allowed, now: &Terms) -> bool {
        let mut leases = self.0.lock();
        leases.retain(|lease| lease.grant.allowed != *allowed || lease.stands_under(now));
        leases.iter().any(|lease| lease.grant.allowed == *allowed)
    }

    pub fn end(&self) {
        self.0.lock().clear();
    }
}
