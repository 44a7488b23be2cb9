//! What servers offer besides tools: resources, also as tools for scripts, and prompts.

use std::path::PathBuf;
use std::sync::Arc;

use futures::future::join_all;
use indexmap::IndexMap;
use readback_mcp::{Caller, List, Server, ServerPrompt};
use readback_types::{Error, Exposure, Origin, Result, ToolDefinition};
use serde::Serialize;
use serde_json::{Value, json};
use ts_rs::TS;

use crate::Workbench;

const LIST_RESOURCES: &str = "list_mcp_resources";
const LIST_TEMPLATES: &str = "list_mcp_resource_templates";
const READ_RESOURCE: &str = "read_mcp_resource";

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ServerResource {
    pub name: String,
    pub uri: String,
    /// Its `uri` has `{variables}` to fill in.
    pub is_template: bool,
    pub description: Option<String>,
    pub mime_type: Option<String>,
}

fn is_visible(server: &Server) -> bool {
    server.is_enabled() && server.config().exposure != Some(Exposure::Hidden)
}

fn has_resources(server: &Server) -> bool {
    is_visible(server) && server.listing().is_some_and(|listing| listing.has_resources)
}

fn uri_of(resource: &Value) -> &str {
    resource["uri"].as_str().or(resource["uriTemplate"].as_str()).unwrap_or_default()
}

/// Each with its server's name. Those of MCP Apps are left out, as we do not draw them.
fn listed(server: &Server, resources: Vec<Value>) -> impl Iterator<Item = Value> {
    let is_app = |resource: &Value| {
        uri_of(resource).starts_with("ui://")
            || resource["mimeType"].as_str().is_some_and(|kind| kind.contains("mcp-app"))
    };
    resources.into_iter().filter(move |resource| !is_app(resource)).map(|mut resource| {
        resource.as_object_mut().map(|fields| fields.shift_remove("icons"));
        resource["server"] = server.name().into();
        resource
    })
}

impl Workbench {
    /// The tools through which scripts reach the servers' resources.
    pub(crate) fn resource_tools(&self) -> Vec<ToolDefinition> {
        if !self.server_pool.get().is_some_and(|servers| servers.all().iter().any(|server| has_resources(server))) {
            return Vec::new();
        }
        let tool = |name: &str, description: &str, [first, second]: [&str; 2], required: &[&str]| {
            let properties = json!({ first: { "type": "string" }, second: { "type": "string" } });
            let input_schema = json!({ "type": "object", "properties": properties, "required": required });
            ToolDefinition {
                name: name.into(),
                description: description.into(),
                input_schema,
                read_only: true,
                ..Default::default()
            }
        };
        let paging = "With server, one page, and nextCursor for the next. Without, those of every server.";
        vec![
            tool(
                LIST_RESOURCES,
                &format!("List MCP resources, as {{resources: [{{server, uri, name}}]}}. {paging}"),
                ["server", "cursor"],
                &[],
            ),
            tool(
                LIST_TEMPLATES,
                &format!(
                    "List MCP resource templates, as {{resourceTemplates: [{{server, uriTemplate, name}}]}}. {paging}"
                ),
                ["server", "cursor"],
                &[],
            ),
            tool(
                READ_RESOURCE,
                "Read an MCP resource, as {server, uri, contents: [{text} or {blob}]}.",
                ["server", "uri"],
                &["server", "uri"],
            ),
        ]
    }

    pub(crate) async fn call_resource_tool(
        &self,
        name: &str,
        arguments: Value,
        caller: &Caller,
    ) -> Result<(Value, Vec<Origin>)> {
        let (list, key) = if name == LIST_TEMPLATES {
            (List::ResourceTemplates, "resourceTemplates")
        } else {
            (List::Resources, "resources")
        };
        let Some(server) = arguments["server"].as_str().filter(|server| !server.is_empty() || name == READ_RESOURCE)
        else {
            return self.list_everywhere(list, key, caller).await;
        };
        let server = self.server(server)?;
        if !is_visible(&server) {
            return Err(Error::not_found(format!("The server \"{}\" is disabled or hidden.", server.name())));
        }
        let mut answer = json!({ "server": server.name() });
        if name == READ_RESOURCE {
            answer["uri"] = arguments["uri"].clone();
            answer["contents"] = server.read_resource(uri_of(&arguments), caller).await?.into();
        } else {
            let page = server.page(list, arguments["cursor"].as_str(), caller).await?;
            answer[key] = listed(&server, page.items).collect();
            if let Some(cursor) = page.next_cursor {
                answer["nextCursor"] = cursor.into();
            }
        }
        Ok((answer, vec![Origin::Server(server.name().into())]))
    }

    /// A server that fails is named under `errors`, and spares the others.
    async fn list_everywhere(&self, list: List, key: &str, caller: &Caller) -> Result<(Value, Vec<Origin>)> {
        self.await_servers(|server| is_visible(server) && server.listing().is_none()).await?;
        let servers: Vec<Arc<Server>> =
            self.servers()?.all().into_iter().filter(|server| has_resources(server)).collect();
        let (mut resources, mut errors) = (Vec::new(), Vec::new());
        for (server, found) in
            servers.iter().zip(join_all(servers.iter().map(|server| server.list(list, caller))).await)
        {
            match found {
                Ok(found) => resources.extend(listed(server, found)),
                Err(error) => errors.push(json!({ "server": server.name(), "error": error.message })),
            }
        }
        let answer =
            if errors.is_empty() { json!({ key: resources }) } else { json!({ key: resources, "errors": errors }) };
        Ok((answer, servers.iter().map(|server| Origin::Server(server.name().into())).collect()))
    }

    /// Resources, then templates.
    pub async fn server_resources(&self, name: String) -> Result<Vec<ServerResource>> {
        let server = self.server(&name)?;
        let caller = Caller::default();
        let (resources, templates) =
            tokio::try_join!(server.list(List::Resources, &caller), server.list(List::ResourceTemplates, &caller))?;
        let describe = |resource: Value| ServerResource {
            name: resource["title"].as_str().or(resource["name"].as_str()).unwrap_or(uri_of(&resource)).into(),
            uri: uri_of(&resource).into(),
            is_template: resource["uri"].is_null(),
            description: resource["description"].as_str().map(Into::into),
            mime_type: resource["mimeType"].as_str().map(Into::into),
        };
        Ok(listed(&server, [resources, templates].concat()).map(describe).collect())
    }

    /// Those known now, from live or cached lists. It never waits for a server.
    pub async fn server_prompts(&self) -> Result<Vec<ServerPrompt>> {
        Ok(self
            .servers()?
            .all()
            .iter()
            .filter_map(|server| server.listing())
            .flat_map(|listing| listing.prompts.clone())
            .collect())
    }

    /// The prompts that a server has just now.
    pub async fn prompts_of_server(&self, name: &str) -> Result<Vec<ServerPrompt>> {
        self.server(name)?.prompts().await
    }

    /// A prompt's messages as one text, for the person to read and send. A blank argument is left out.
    /// `folder` is the workspace of the session that it is for.
    pub async fn server_prompt_text(
        &self,
        server: String,
        name: String,
        mut arguments: IndexMap<String, String>,
        folder: Option<PathBuf>,
    ) -> Result<String> {
        let caller =
            Caller { session: None, folder: folder.and_then(|folder| folder.canonicalize().ok()).map(Arc::from) };
        arguments.retain(|_, value| !value.is_empty());
        let text_of = |message: &Value| {
            let content = &message["content"];
            let text = content["text"].as_str().or(content["resource"]["text"].as_str()).or(content["uri"].as_str());
            let text = text
                .map_or_else(|| format!("[{} left out]", content["type"].as_str().unwrap_or("content")), Into::into);
            if message["role"] == "assistant" { format!("Assistant: {text}") } else { text }
        };
        Ok(Vec::from_iter(self.server(&server)?.prompt(&name, &arguments, &caller).await?.iter().map(text_of))
            .join("\n\n"))
    }
}
