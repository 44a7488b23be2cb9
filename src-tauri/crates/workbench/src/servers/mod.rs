//! MCP servers: the pool, and the commands that manage it.

mod edit;
mod host;
mod import;
mod offers;
mod rename;
mod replacing;
mod sealing;
mod status;
mod try_it;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
pub use readback_mcp::entry::anchor;
pub use readback_mcp::import::{Draft, Place, Preset};
pub use readback_mcp::{Checkup, LogLine, ServerPrompt, ServerState, StepStatus};
use readback_mcp::{Server, Servers};
use readback_types::{Error, Result, ServerConfig, SessionId};
use serde_json::{Map, Value};

pub use self::edit::{SavedServer, ServerChange};
pub use self::import::{ImportCandidate, ImportOutcome, ImportStatus};
pub use self::offers::ServerResource;
pub use self::sealing::{Sealing, ServerPreview, ServerValue};
pub(crate) use self::status::slips;
pub use self::status::{ServerDetails, ServerSummary};
pub use self::try_it::TriedTool;
use crate::Workbench;
use crate::workbench::blocking;

const WINDOW_HEAD_START: Duration = Duration::from_secs(1);

commands! {
    list_servers() -> Vec<ServerSummary>;
    server_details(name: String) -> ServerDetails;
    server_log(name: String) -> Vec<LogLine>;
    test_server(name: String) -> Checkup;
    sign_in_to_server(name: String) -> ();
    cancel_server_sign_in(name: String) -> ();
    sign_out_of_server(name: String) -> ();
    server_presets() -> Vec<Preset>;
    parse_servers(text: String) -> Vec<Draft>;
    preview_server(config: ServerConfig, name: Option<String>, sealing: Option<Sealing>) -> ServerPreview;
    save_server(name: String, config: ServerConfig, replace: bool, sealing: Option<Sealing>, unread: Option<Map<String, Value>>) -> SavedServer;
    change_server(name: String, change: ServerChange) -> ();
    rename_server(name: String, to: String) -> ();
    remove_server(name: String) -> ();
    import_places() -> Vec<Place>;
    preview_import(path: PathBuf, sealing: Option<HashMap<String, Sealing>>) -> Vec<ImportCandidate>;
    import_servers(path: PathBuf, names: Vec<String>, sealing: Option<HashMap<String, Sealing>>) -> Vec<ImportOutcome>;
    session_for_tries(earlier: Option<SessionId>) -> SessionId;
    try_tool(server: Option<String>, tool: String, arguments: String, session: Option<SessionId>) -> TriedTool;
    server_resources(name: String) -> Vec<ServerResource>;
    server_prompts() -> Vec<ServerPrompt>;
    server_prompt_text(server: String, name: String, arguments: IndexMap<String, String>, folder: Option<PathBuf>) -> String;
}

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

    /// Once a window that is just opening has had the processor to itself, connects them and prepares the search.
    pub(crate) fn connect_servers_soon(&self) {
        let workbench = self.clone();
        tokio::spawn(self.stopping.clone().run_until_cancelled_owned(async move {
            tokio::time::sleep(WINDOW_HEAD_START).await;
            let _ = workbench.servers()?.connect_all().await;
            workbench.await_servers(|server| server.state().0 == ServerState::Connecting).await?;
            blocking(move || workbench.catalog(None).map(|catalog| drop(catalog.search("", None, 0)))).await
        }));
    }

    pub(crate) fn server(&self, name: &str) -> Result<Arc<Server>> {
        let servers = self.servers()?;
        servers.get(name).ok_or_else(|| {
            let known = Vec::from_iter(servers.configured().iter().map(|server| server.name().to_owned())).join(", ");
            let advice = if known.is_empty() { "Add one first.".into() } else { format!("The servers are: {known}.") };
            Error::not_found(format!("There is no server \"{name}\". {advice}"))
        })
    }
}
