//! A server's connections: the first, and for a server that uses roots one more for each further folder.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use futures::future::{BoxFuture, Shared};
use readback_types::{Error, Result};
use tokio_util::sync::DropGuard;

use crate::connection::Connection;
use crate::roots::{Folder, Roots};

pub(super) type Attempt = Shared<BoxFuture<'static, Result<Arc<Connection>>>>;

/// Dropping a guard ends the task that makes and then tends the connection.
#[derive(Default)]
pub(super) enum Link {
    #[default]
    Idle,
    Connecting(Attempt, DropGuard),
    Open {
        connection: Arc<Connection>,
        _task: DropGuard,
    },
    /// Until `retry_at`, callers get the error and nothing is started.
    Failed {
        error: Error,
        retry_at: Instant,
    },
}

impl Link {
    pub fn live(&self) -> Option<&Arc<Connection>> {
        match self {
            Self::Open { connection, .. } if connection.calls().ending().is_none() => Some(connection),
            _ => None,
        }
    }
}

/// Which link is meant.
#[derive(Clone)]
pub(super) enum Lane {
    /// With the folder of the caller that it is opened for.
    First(Folder),
    Own(Folder),
}

impl Lane {
    pub fn is_first(&self) -> bool {
        matches!(self, Self::First(_))
    }

    pub fn roots(&self) -> Roots {
        match self.clone() {
            Self::First(folder) => Roots::Unasked(folder),
            Self::Own(folder) => Roots::Told(folder),
        }
    }
}

#[derive(Default)]
pub(super) struct Links {
    /// The server's state is this one's.
    pub first: Link,
    pub own: HashMap<Folder, Link>,
    pub is_retired: bool,
}

impl Links {
    pub fn get(&mut self, lane: &Lane) -> &mut Link {
        match lane {
            Lane::First(_) => &mut self.first,
            Lane::Own(folder) => self.own.entry(folder.clone()).or_default(),
        }
    }

    pub fn serving(&self, folder: &Folder) -> Option<Arc<Connection>> {
        self.own.get(folder).unwrap_or(&self.first).live().filter(|open| open.calls().roots().serves(folder)).cloned()
    }

    pub fn all(&mut self) -> impl Iterator<Item = &mut Link> {
        self.own.values_mut().chain([&mut self.first])
    }

    /// Ends every connection, and gives them for a last farewell.
    pub fn end(&mut self) -> Vec<Arc<Connection>> {
        let stop = |link: &mut Link| match std::mem::take(link) {
            Link::Open { connection, .. } => {
                connection.calls().close(connection.handler.inbox.unavailable("was stopped."));
                Some(connection)
            }
            _ => None,
        };
        let ended = self.all().filter_map(stop).collect();
        self.own.clear();
        ended
    }
}
