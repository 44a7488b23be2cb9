//! The system prompt and the declared tools. Both stay the same from turn to turn, so that they cache.

use readback_mcp::Server;
use readback_store::Session;
use readback_types::{Exposure, Result, ToolDefinition};
use serde_json::{Value, json};

use super::surroundings::{Surroundings, paragraphs};
use crate::Workbench;

pub(crate) struct ModelSetup {
    pub system: String,
    pub tools: Vec<ToolDefinition>,
    /// These are part of `system`.
    pub surroundings: Surroundings,
}

fn tool(name: &str, description: &str, properties: Value, required: &[&str]) -> ToolDefinition {
    let input_schema = json!({ "type": "object", "properties": properties, "required": required });
    ToolDefinition {
        name: name.into(),
        description: description.trim().into(),
        input_schema,
        ..ToolDefinition::default()
    }
}

pub(crate) fn own_tools() -> [ToolDefinition; 3] {
    let (string, integer) = (json!({ "type": "string" }), json!({ "type": "integer" }));
    let fields = "Names mapped to a type or {type, description?, unit?, required?}.";
    [
        tool("codemode", include_str!("codemode.md"), json!({ "code": string, "replay": string }), &[]),
        tool(
            "extract",
            include_str!("extract.md"),
            json!({
                "tool": string,
                "args": { "type": "object" },
                "source": string,
                "fields": { "type": "object", "description": fields },
                "referenceDate": { "type": "string", "description": "YYYY-MM-DD" },
            }),
            &["fields"],
        ),
        tool(
            "read_source",
            "Read part of a saved source (source:…), by character offset or around the matches of find.",
            json!({ "source": string, "offset": integer, "limit": integer, "find": string }),
            &["source"],
        ),
    ]
}

fn has_direct_tools(server: &Server) -> bool {
    let config = server.config();
    config.exposure.iter().chain(config.tool_exposure.values()).any(|exposure| *exposure == Exposure::Direct)
}

fn must_declare_tools(server: &Server) -> bool {
    has_direct_tools(server) && server.known_tools().is_none() && server.problem().is_none()
}

impl Workbench {
    /// Gets the servers and a script worker going, for the turn that is about to start.
    pub(crate) fn prepare_for_turn(&self) {
        self.connect_servers();
        self.sandbox.warm();
    }

    /// Waits only for a server with `direct` tools that has never listed them.
    pub(crate) async fn model_setup(&self, session: &Session) -> Result<ModelSetup> {
        self.await_servers(must_declare_tools).await?;
        let catalog = self.catalog_of(session.workspace.as_deref(), has_direct_tools)?;
        let workspace_tools =
            if session.workspace.is_some() { readback_workspace::Workspace::definitions() } else { Vec::new() };
        let direct = catalog.tools().filter(|tool| tool.server.is_some() && tool.exposure == Exposure::Direct);
        let direct = direct.filter(|tool| tool.definition.problem.is_none()).map(|tool| tool.declaration());
        let tools = own_tools().into_iter().chain(workspace_tools).chain(direct).collect();

        let surroundings = self.surroundings(session).await?;
        let today = format!("Today is {}.", chrono::Local::now().format("%A %Y-%m-%d"));
        let ours = [include_str!("system.md").to_owned(), today, surroundings.text()];
        let theirs = self.settings.preferences()?.instructions.into_iter().chain(session.instructions.clone());
        Ok(ModelSetup { system: paragraphs(ours.into_iter().chain(theirs)), tools, surroundings })
    }
}
