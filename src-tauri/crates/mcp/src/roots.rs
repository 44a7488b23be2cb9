//! Whose folder a connection shows.
//!
//! The protocol does not say for which call a server wants its roots, and servers keep the answer. So a connection is
//! shared by all until its server first asks, and from then on serves one folder for good.

use std::path::Path;
use std::sync::Arc;

use readback_types::SessionId;

/// A run's workspace, if it has one.
pub(crate) type Folder = Option<Arc<Path>>;

/// Who makes a request.
#[derive(Clone, Debug, Default)]
pub struct Caller {
    pub session: Option<SessionId>,
    /// The only folder that the server may be told of on this caller's behalf.
    pub folder: Folder,
}

#[derive(Clone)]
pub(crate) enum Roots {
    /// With the folder of the latest caller.
    Unasked(Folder),
    Told(Folder),
    /// The server first asked while calls from several folders were under way. Each now gets another connection.
    Refused,
}

impl Default for Roots {
    fn default() -> Self {
        Self::Unasked(None)
    }
}

impl Roots {
    pub fn serves(&self, folder: &Folder) -> bool {
        match self {
            Self::Unasked(_) => true,
            Self::Told(own) => own == folder,
            Self::Refused => false,
        }
    }

    /// Whether the caller may use the connection.
    pub fn admit(&mut self, folder: &Folder) -> bool {
        if let Self::Unasked(latest) = self {
            latest.clone_from(folder);
        }
        self.serves(folder)
    }

    /// The server asks, with calls from these folders under way.
    pub fn settle<'a>(&mut self, mut in_flight: impl Iterator<Item = &'a Folder>) {
        let Self::Unasked(latest) = &*self else { return };
        let folder = in_flight.next().unwrap_or(latest).clone();
        *self = if in_flight.all(|other| *other == folder) { Self::Told(folder) } else { Self::Refused };
    }
}
