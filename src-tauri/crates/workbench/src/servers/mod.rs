//! MCP servers: the pool, and the commands that manage it.

mod host;

use std::sync::Arc;

use readback_mcp::Servers;
use readback_types::{Error, Origin, Result, ToolDefinition};
use serde_json::Value;

use crate::Workbench;

commands! {}

impl Workbench {
    /// The pool, in step with `mcp.json`.
    pub(crate) fn servers(&self) -> Result<&Servers> {
        let create = || Servers::new(Arc::new(host::Host::of(self)), self.settings.home().join("cache"));
        let servers = self.server_pool.get_or_init(create);
        servers.sync(self.settings.servers()?);
        Ok(servers)
    }

    /// Connects the enabled servers in the background. A broken `mcp.json` shows when a server is needed.
    pub(crate) fn connect_servers(&self) {
        if let Ok(servers) = self.servers() {
            servers.connect_all();
        }
    }

    /// The tools through which scripts reach the servers' resources.
    pub(crate) fn resource_tools(&self) -> Vec<ToolDefinition> {
        Vec::new()
    }

    pub(crate) async fn call_resource_tool(&self, name: &str, _arguments: Value) -> Result<(Value, Vec<Origin>)> {
        Err(Error::invalid(format!("{name}: not written yet")))
    }
}
