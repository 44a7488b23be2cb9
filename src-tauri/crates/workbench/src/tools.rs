//! The catalogue of tools, kept in step with the servers.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use parking_lot::Mutex;
use readback_catalog::{Catalog, Namespace, namespace_id};
use readback_mcp::Server;
use readback_types::{Error, ErrorCode, Result, SourceId};
use readback_workspace::Workspace;

use crate::Workbench;

const CATALOGS_KEPT: usize = 64;
/// How long a search waits for servers that it does not name.
const SEARCH_PATIENCE: Duration = Duration::from_secs(10);

/// A catalog's workspace folder, and the servers whose tools it has.
type Scope = (Option<PathBuf>, Vec<String>);

#[derive(Default)]
pub(crate) struct Catalogs {
    built: Mutex<HashMap<Scope, Built>>,
    /// Each tool's last result, and its shape.
    shapes: Mutex<HashMap<String, (SourceId, Option<String>)>>,
}

struct Built {
    namespaces: Vec<Namespace>,
    builtins: usize,
    catalog: Arc<Catalog>,
}

/// A server's tools are read from disk, and so left out where they are not needed.
pub(crate) fn namespace(server: &Server, folder: Option<&Path>, with_tools: bool) -> Namespace {
    let config = server.config();
    Namespace {
        server: server.name().into(),
        description: config.description.clone(),
        instructions: server.instructions(),
        tools: with_tools.then(|| server.tools_in(folder)).flatten(),
        problem: server.problem(),
        config,
    }
}

/// It has never listed its tools, and may yet.
pub(crate) fn is_new(server: &Server) -> bool {
    server.known_tools().is_none() && server.problem().is_none()
}

fn is_same(one: &Namespace, other: &Namespace) -> bool {
    let list = |space: &Namespace| space.tools.as_ref().map(Arc::as_ptr);
    list(one) == list(other)
        && (&one.server, &one.instructions, &one.problem, &one.config)
            == (&other.server, &other.instructions, &other.problem, &other.config)
}

/// Whether `id` could be that of one of the server's tools.
fn is_under(id: &str, server: &Server) -> bool {
    id.strip_prefix(&namespace_id(server.name())).is_some_and(|rest| rest.starts_with("__"))
}

impl Workbench {
    /// The tools known now, from live or cached lists. It never waits for a server.
    pub(crate) fn catalog(&self, folder: Option<&Path>) -> Result<Arc<Catalog>> {
        self.catalog_of(folder, |_| true)
    }

    /// Enough of the catalogue to resolve `name`, so that a call costs the same however many servers there are.
    pub(crate) fn catalog_for(&self, name: &str, folder: Option<&Path>) -> Result<Arc<Catalog>> {
        let part = self.catalog_of(folder, |server| is_under(name, server))?;
        let is_unlisted = |server: &Arc<Server>| is_under(name, server) && server.tools_in(folder).is_none();
        if part.tools().any(|tool| tool.id == name) || self.servers()?.all().iter().any(is_unlisted) {
            return Ok(part);
        }
        self.catalog(folder)
    }

    /// It names every server, and has the tools of those that `wanted` picks. It is built again, with its search
    /// index, only when what it holds has changed.
    pub(crate) fn catalog_of(&self, folder: Option<&Path>, wanted: impl Fn(&Server) -> bool) -> Result<Arc<Catalog>> {
        let namespaces =
            Vec::from_iter(self.servers()?.all().iter().map(|server| namespace(server, folder, wanted(server))));
        let mut builtins = if folder.is_some() { Workspace::definitions() } else { Vec::new() };
        builtins.extend(self.resource_tools());
        let listed = namespaces.iter().filter(|space| space.tools.is_some()).map(|space| space.server.clone());
        let key = (folder.map(Path::to_owned), listed.collect());
        let is_current = |old: &Built| {
            (old.builtins, old.namespaces.len()) == (builtins.len(), namespaces.len())
                && old.namespaces.iter().zip(&namespaces).all(|(one, other)| is_same(one, other))
        };
        let mut built = self.catalogs.built.lock();
        if let Some(old) = built.get(&key).filter(|old| is_current(old)) {
            return Ok(old.catalog.clone());
        }
        if built.len() >= CATALOGS_KEPT {
            built.clear();
        }
        let count = builtins.len();
        let catalog = Arc::new(Catalog::new(namespaces.clone(), builtins));
        built.insert(key, Built { namespaces, builtins: count, catalog: catalog.clone() });
        Ok(catalog)
    }

    /// The error for a tool's name that points to a disabled server, of which the catalogue knows nothing.
    pub(crate) fn disabled_server_of(&self, name: &str) -> Option<Error> {
        let servers = self.servers().ok()?.configured();
        let leading = servers.iter().filter(|server| readback_catalog::is_under(name, server.name()));
        let server = leading.max_by_key(|server| server.name().len()).filter(|server| !server.is_enabled())?.name();
        let advice = format!("Enable it in Servers, or with `readback mcp enable {server}`.");
        Some(Error::new(ErrorCode::Conflict, format!("The server \"{server}\" is disabled. {advice}")))
    }

    /// Waits, side by side, for the servers that `wanted` picks. One that fails is listed with its problem.
    pub(crate) async fn await_servers(&self, wanted: impl Fn(&Server) -> bool) -> Result<()> {
        let mut servers = self.servers()?.all();
        servers.retain(|server| wanted(server));
        join_all(servers.iter().map(|server| server.ready())).await;
        Ok(())
    }

    /// Gives the new servers a while to list their tools. One that hangs must not hold up every search.
    pub(crate) async fn await_new_servers(&self) -> Result<()> {
        tokio::time::timeout(SEARCH_PATIENCE, self.await_servers(is_new)).await.unwrap_or(Ok(()))
    }

    /// By tool id: the TypeScript shape of the last result, with no values.
    pub(crate) async fn result_shapes(&self) -> Result<HashMap<String, String>> {
        let mut shapes = HashMap::new();
        for (tool, source) in self.store.last_results().await? {
            let known = self.catalogs.shapes.lock().get(&tool).filter(|(of, _)| *of == source).cloned();
            let shape = match known {
                Some((_, shape)) => shape,
                None => readback_catalog::shape_of(&self.store.source(source).await?.0.text),
            };
            self.catalogs.shapes.lock().insert(tool.clone(), (source, shape.clone()));
            shapes.extend(shape.map(|shape| (tool, shape)));
        }
        Ok(shapes)
    }
}
