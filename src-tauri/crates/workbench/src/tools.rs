//! The catalogue of tools, kept in step with the servers.

use std::collections::HashMap;
use std::sync::Arc;

use futures::future::join_all;
use parking_lot::Mutex;
use readback_catalog::{Catalog, Namespace};
use readback_files::Workspace;
use readback_mcp::Server;
use readback_types::{Result, SourceId};

use crate::Workbench;

#[derive(Default)]
pub(crate) struct Catalogs {
    /// With and without the workspace tools, each with the servers' revision that it was built from.
    built: Mutex<[Option<(u64, Arc<Catalog>)>; 2]>,
    /// Each tool's last result, and its shape.
    shapes: Mutex<HashMap<String, (SourceId, Option<String>)>>,
}

pub(crate) fn namespace(server: &Arc<Server>) -> Namespace {
    let config = server.config();
    Namespace {
        server: server.name().into(),
        description: config.description.clone(),
        instructions: server.instructions(),
        tools: server.known_tools(),
        problem: server.problem(),
        config,
    }
}

impl Workbench {
    /// The tools known now, from live or cached lists. It never waits for a server.
    pub(crate) fn catalog(&self, with_workspace: bool) -> Result<Arc<Catalog>> {
        let servers = self.servers()?;
        let revision = servers.revision();
        let slot = &mut self.catalogs.built.lock()[usize::from(with_workspace)];
        if let Some((built_from, catalog)) = slot
            && *built_from == revision
        {
            return Ok(catalog.clone());
        }
        let mut builtins = if with_workspace { Workspace::definitions() } else { Vec::new() };
        builtins.extend(self.resource_tools());
        let catalog = Arc::new(Catalog::new(servers.all().iter().map(namespace).collect(), builtins));
        *slot = Some((revision, catalog.clone()));
        Ok(catalog)
    }

    /// Waits, side by side, for the servers that `wanted` picks. One that fails is listed with its problem.
    pub(crate) async fn await_servers(&self, wanted: impl Fn(&Server) -> bool) -> Result<()> {
        let mut servers = self.servers()?.all();
        servers.retain(|server| wanted(server));
        join_all(servers.iter().map(|server| server.ready())).await;
        Ok(())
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
