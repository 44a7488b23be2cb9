//! The configured servers, kept in step with `mcp.json`.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use indexmap::IndexMap;
use parking_lot::RwLock;
use readback_types::{Error, Result, ServerConfig};
use tokio::task::JoinHandle;
use tokio_util::task::TaskTracker;

use crate::launch::LoginPath;
use crate::{Host, Server, ServerState};

const START_GAP: Duration = Duration::from_millis(100);

/// What the servers of one pool have in common.
pub(crate) struct Shared {
    pub host: Arc<dyn Host>,
    pub cache_dir: PathBuf,
    pub login_path: LoginPath,
    /// Listings and refreshed tokens on their way to disk, which `shutdown` waits for.
    pub saves: TaskTracker,
    revision: AtomicU64,
}

impl Shared {
    pub fn changed(&self, server: &str) {
        self.revision.fetch_add(1, Ordering::Release);
        self.host.changed(server);
    }

    /// Uses the host off the async threads.
    pub async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Host) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let host = self.host.clone();
        tokio::task::spawn_blocking(move || work(&*host)).await.map_err(Error::internal)?
    }
}

pub struct Servers {
    shared: Arc<Shared>,
    servers: RwLock<IndexMap<String, Arc<Server>>>,
}

impl Servers {
    /// The `PATH` that programs get when we were started from the desktop, whose own is often bare.
    pub async fn desktop_path(&self) -> Option<std::ffi::OsString> {
        crate::launch::desktop_path(&self.shared).await
    }

    /// An empty pool, which [`Self::sync`] fills. Tool lists are remembered in `cache_dir`.
    pub fn new(host: Arc<dyn Host>, cache_dir: PathBuf) -> Self {
        let shared = Shared {
            host,
            cache_dir,
            login_path: LoginPath::default(),
            saves: TaskTracker::new(),
            revision: AtomicU64::default(),
        };
        Self { shared: Arc::new(shared), servers: RwLock::default() }
    }

    /// Takes on the entries of `mcp.json`. It starts nothing, and stops only the servers that were
    /// removed, disabled, or changed in how they are reached.
    pub fn sync(&self, entries: IndexMap<String, Result<ServerConfig>>) {
        let mut changed = Vec::new();
        {
            let mut servers = self.servers.write();
            let mut before = std::mem::take(&mut *servers);
            for (name, entry) in entries {
                let server = match before.swap_remove(&name) {
                    Some(server) if server.has_entry(&entry) => server,
                    Some(server) => {
                        changed.push(name.clone());
                        server.reconfigured(entry)
                    }
                    None => {
                        changed.push(name.clone());
                        Server::new(name.clone(), entry, self.shared.clone())
                    }
                };
                servers.insert(name, server);
            }
            for (name, removed) in before {
                removed.retire();
                changed.push(name);
            }
        }
        changed.iter().for_each(|name| self.shared.changed(name));
    }

    /// The enabled servers. One whose entry is broken is among them, with its problem.
    pub fn all(&self) -> Vec<Arc<Server>> {
        self.servers.read().values().filter(|server| server.is_enabled()).cloned().collect()
    }

    /// Disabled servers too.
    pub fn configured(&self) -> Vec<Arc<Server>> {
        self.servers.read().values().cloned().collect()
    }

    pub fn get(&self, name: &str) -> Option<Arc<Server>> {
        self.servers.read().get(name).cloned()
    }

    /// Changes with any server's entry, state or tools.
    pub fn revision(&self) -> u64 {
        self.shared.revision.load(Ordering::Acquire)
    }

    /// Connects the enabled servers side by side, in the background. They start a moment apart, those never heard
    /// from first, so that twenty do not take the processor from the work at hand. A call never waits for its turn.
    /// The task ends once all have been started.
    pub fn connect_all(&self) -> JoinHandle<()> {
        let mut servers = self.all();
        servers.retain(|server| !matches!(server.state().0, ServerState::Connected | ServerState::Connecting));
        servers.sort_by_key(|server| server.listing().is_some());
        tokio::spawn(async move {
            for server in servers {
                server.connect_in_background();
                tokio::time::sleep(START_GAP).await;
            }
        })
    }

    /// Closes every connection. It does not wait for processes to end: their guards see to that.
    pub async fn shutdown(&self) {
        futures::future::join_all(self.configured().iter().map(|server| server.close())).await;
        self.shared.saves.close();
        let _ = tokio::time::timeout(Duration::from_secs(10), self.shared.saves.wait()).await;
    }
}
