//! How each server is doing, and the ways to get it going again.

use std::sync::Arc;

use readback_catalog::{Catalog, Slip, Tool};
use readback_chat::estimate_tokens;
use readback_mcp::{Checkup, LogLine, Server, ServerPrompt, ServerState, entry, secrets};
use readback_settings::Kept;
use readback_types::{Approval, Exposure, Result, ServerConfig, ToolDefinition};
use serde::Serialize;
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::tools::namespace;
use crate::workbench::blocking;
use crate::{FrontEnd, Workbench};

#[derive(Clone, Debug, Serialize, TS)]
pub struct ServerSummary {
    pub name: String,
    pub state: ServerState,
    /// Their names: the live ones, else those of its last run.
    pub tools: Vec<String>,
    pub error: Option<String>,
    /// Its command line or address, with secrets masked.
    pub target: String,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ServerDetails {
    pub summary: ServerSummary,
    /// What can be read of its entry.
    pub config: ServerConfig,
    /// The rest, which keeps it from starting.
    pub unread: Map<String, Value>,
    /// A sentence on each rule that holds tools back and names none.
    pub slips: Vec<String>,
    /// The server's own name and version.
    pub identity: String,
    pub protocol: String,
    pub instructions: Option<String>,
    /// How long its sign-in will last, if it has one.
    pub sign_in: Option<Kept>,
    /// Where the browser was sent, while a sign-in waits for it.
    pub sign_in_page: Option<String>,
    pub checkup: Checkup,
    pub tools: Vec<ServerTool>,
    pub prompts: Vec<ServerPrompt>,
    pub has_resources: bool,
    pub weight: PromptWeight,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ServerTool {
    /// Its name in scripts.
    pub id: String,
    pub definition: ToolDefinition,
    pub exposure: Exposure,
    /// `None`: its hints decide.
    pub approval: Option<Approval>,
    /// What declaring it adds to each request.
    pub tokens: u64,
}

/// A server's estimated tokens in each request to the chat model.
#[derive(Clone, Copy, Debug, Serialize, TS)]
pub struct PromptWeight {
    pub now: u64,
    /// With every tool left to scripts.
    pub codemode: u64,
    /// With every tool declared.
    pub direct: u64,
}

fn summary(server: &Server) -> ServerSummary {
    let (state, error) = server.state();
    ServerSummary {
        name: server.name().into(),
        state,
        tools: server.known_tools().iter().flat_map(|tools| tools.iter()).map(|tool| tool.name.clone()).collect(),
        error: error.map(|error| error.message),
        target: entry::describe(&server.config()),
    }
}

/// For each rule that holds tools back and names none: whether it is taken to mean some, and a sentence on that.
pub(crate) fn slips(server: &Server) -> Vec<(bool, String)> {
    let explain = |slip @ Slip { key, tools }: &Slip| match tools.is_empty() {
        true => slip.problem().map(|problem| (false, format!("No tool can be called: {problem}"))),
        false => {
            Some((true, format!("The rule \"{key}\" names none of its tools, and is applied to {}.", tools.join(", "))))
        }
    };
    Catalog::new(vec![namespace(server, None, true)], Vec::new()).slips().iter().filter_map(explain).collect()
}

fn server_tool(tool: &Arc<Tool>) -> ServerTool {
    let ToolDefinition { name, description, input_schema, .. } = tool.declaration();
    ServerTool {
        id: tool.id.clone(),
        definition: tool.definition.clone(),
        exposure: tool.exposure,
        approval: tool.approval,
        tokens: estimate_tokens(&format!("{name} {description} {input_schema}")),
    }
}

impl Workbench {
    /// As they are just now: it waits for none. The window follows what was added or signed in to elsewhere.
    pub async fn list_servers(&self) -> Result<Vec<ServerSummary>> {
        let servers = self.servers()?.configured();
        if self.front_end == FrontEnd::Window {
            for server in &servers {
                match server.state().0 {
                    ServerState::Idle => server.connect_in_background(),
                    _ => drop(tokio::spawn(server.clone().follow_sign_in())),
                }
            }
        }
        Ok(servers.iter().map(|server| summary(server)).collect())
    }

    /// Connects the server `name`, or all of them side by side. A failure shows in its summary.
    pub async fn connect_to_servers(&self, name: Option<&str>) -> Result<()> {
        self.await_servers(|server| name.is_none_or(|name| name == server.name())).await
    }

    pub async fn server_details(&self, name: String) -> Result<ServerDetails> {
        let server = self.server(&name)?;
        let listing = server.listing().unwrap_or_default();
        let parts = self.settings.server_parts(&name).ok().flatten().unwrap_or_default();
        let alone = Catalog::new(vec![namespace(&server, None, true)], Vec::new());
        let tools: Vec<_> = alone.tools().map(server_tool).collect();
        let line = estimate_tokens(&alone.prompt_section());
        let with = |declared: fn(&&ServerTool) -> bool| {
            line + tools.iter().filter(declared).map(|tool| tool.tokens).sum::<u64>()
        };
        let weight = PromptWeight {
            now: with(|tool| tool.exposure == Exposure::Direct),
            codemode: line,
            direct: with(|_| true),
        };
        let sign_in = match server.is_signed_in().await {
            true => self.settings.secrets().kept(&secrets::sign_in_name(&name))?,
            false => None,
        };
        Ok(ServerDetails {
            summary: summary(&server),
            config: parts.config,
            unread: parts.unread,
            slips: slips(&server).into_iter().map(|(_, sentence)| sentence).collect(),
            identity: listing.identity.clone(),
            protocol: listing.protocol.clone(),
            instructions: listing.instructions.clone(),
            sign_in,
            sign_in_page: server.sign_in_page(),
            checkup: server.checkup(),
            tools,
            prompts: listing.prompts.clone(),
            has_resources: listing.has_resources,
            weight,
        })
    }

    pub async fn server_log(&self, name: String) -> Result<Vec<LogLine>> {
        Ok(self.server(&name)?.log())
    }

    /// Starts the server afresh, and tells how each step went.
    pub async fn test_server(&self, name: String) -> Result<Checkup> {
        let server = self.server(&name)?;
        match server.restart().await {
            Err(error) if !server.is_enabled() => Err(error),
            _ => Ok(server.checkup()),
        }
    }

    pub async fn sign_in_to_server(&self, name: String) -> Result<()> {
        let (server, settings) = (self.server(&name)?, self.settings.clone());
        if self.front_end != FrontEnd::Window && server.config().url.is_some() {
            // Better now than after the browser.
            blocking(move || settings.secrets().check())
                .await
                .map_err(|error| error.during("A sign-in could not be kept"))?;
        }
        server.sign_in().await
    }

    pub async fn cancel_server_sign_in(&self, name: String) -> Result<()> {
        self.server(&name).map(|server| server.cancel_sign_in())
    }

    pub async fn sign_out_of_server(&self, name: String) -> Result<()> {
        self.server(&name)?.sign_out().await
    }
}
