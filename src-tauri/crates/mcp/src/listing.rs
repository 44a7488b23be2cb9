//! What a server offers, read leniently.

use std::collections::HashSet;
use std::time::Duration;

use readback_secrets::Strictness;
use readback_types::{ErrorCode, Result, ToolDefinition};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use ts_rs::TS;

use crate::Caller;
use crate::connection::{Connection, Request};
use crate::log::LogKind;

const MOST_PAGES: usize = 2000;

/// All that is known of a server but its tools, which are larger and less often needed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    /// The server's own name and version.
    pub identity: String,
    /// The revision of MCP that was agreed.
    pub protocol: String,
    pub instructions: Option<String>,
    pub has_resources: bool,
    pub prompts: Vec<ServerPrompt>,
    /// When it first listed its tools, in milliseconds.
    #[serde(default)]
    pub known_since: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ServerPrompt {
    #[serde(default)]
    pub server: String,
    pub name: String,
    pub description: Option<String>,
    #[serde(default)]
    pub arguments: Vec<PromptArgument>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PromptArgument {
    pub name: String,
    pub description: Option<String>,
    #[serde(default)]
    pub required: bool,
}

/// One of the protocol's paged lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    Tools,
    Prompts,
    Resources,
    ResourceTemplates,
}

impl List {
    pub(crate) fn method(self) -> &'static str {
        match self {
            Self::Tools => "tools/list",
            Self::Prompts => "prompts/list",
            Self::Resources => "resources/list",
            Self::ResourceTemplates => "resources/templates/list",
        }
    }
}

pub struct Page {
    pub items: Vec<Value>,
    pub next_cursor: Option<String>,
}

impl Connection {
    /// An item that cannot be read is left out with a warning. A list that the server lacks is empty.
    pub async fn page(
        &self,
        list: List,
        cursor: Option<&str>,
        caller: Option<&Caller>,
        patience: Duration,
    ) -> Result<Page> {
        #[derive(Deserialize)]
        struct Written<'a> {
            #[serde(borrow, alias = "tools", alias = "prompts", alias = "resources", alias = "resourceTemplates")]
            items: Option<Vec<&'a RawValue>>,
            #[serde(rename = "nextCursor")]
            next_cursor: Option<String>,
        }
        let (inbox, method) = (&self.handler.inbox, list.method());
        let members = cursor.map_or_else(String::new, |cursor| format!(r#""cursor":{}"#, json!(cursor)));
        let result = match self.request(Request { method, members: &members, caller, patience }).await {
            Err(error) if error.code == ErrorCode::NotFound && cursor.is_none() => "{}".into(),
            result => result?,
        };
        let result = inbox.log.struck_json(&result, Strictness::SparingWords).unwrap_or(result);
        let written: Written = serde_json::from_str(&result)
            .map_err(|cause| inbox.fault(&format!("sent a malformed answer to {method}: {cause}.")))?;
        let read = |item: &RawValue| {
            let value = serde_json::from_str(item.get()).ok();
            value.filter(|item: &Value| item["name"].is_string() || item["uri"].is_string()).or_else(|| {
                inbox
                    .log
                    .push(LogKind::Warning, &format!("An item of {method} cannot be read, and is left out: {item}"));
                None
            })
        };
        let items = written.items.into_iter().flatten().filter_map(read).collect();
        Ok(Page { items, next_cursor: written.next_cursor.filter(|cursor| !cursor.is_empty()) })
    }

    pub async fn list(&self, list: List, caller: Option<&Caller>, patience: Duration) -> Result<Vec<Value>> {
        let Page { mut items, mut next_cursor } = self.page(list, None, caller, patience).await?;
        let mut seen = HashSet::new();
        while let Some(cursor) = next_cursor {
            if !seen.insert(cursor.clone()) || seen.len() >= MOST_PAGES {
                let deed = format!(
                    "never ends {}: its cursor repeats, or passes {MOST_PAGES} pages. Tell its author.",
                    list.method()
                );
                return Err(self.handler.inbox.fault(&deed));
            }
            let page = self.page(list, Some(&cursor), caller, patience).await?;
            items.extend(page.items);
            next_cursor = page.next_cursor;
        }
        Ok(items)
    }

    /// Waits until each change of the tools that the server has announced is fetched.
    pub async fn listed(&self) -> Result<()> {
        let mut changes = self.handler.inbox.tool_list.subscribe();
        let announced = changes.borrow().announced;
        tokio::select! {
            biased;
            _ = changes.wait_for(|list| list.fetched >= announced) => Ok(()),
            ending = self.calls().closed() => Err(ending),
        }
    }

    pub async fn tools(&self, patience: Duration) -> Result<Vec<ToolDefinition>> {
        let mut names = HashSet::new();
        // Some servers declare no capability at all, and still have tools.
        let has_tools = self.offers("tools") || !(self.offers("prompts") || self.offers("resources"));
        let tools = if has_tools { self.list(List::Tools, None, patience).await? } else { Vec::new() };
        Ok(tools.into_iter().map(tool).filter(|tool| names.insert(tool.name.clone())).collect())
    }

    /// What the handshake told. The prompts come later, since no call has to wait for them.
    pub fn listing(&self, old: Option<&Listing>) -> Listing {
        let identity: Vec<_> =
            ["name", "version"].iter().filter_map(|key| self.about["serverInfo"][key].as_str()).collect();
        let struck = |text: &str| self.handler.inbox.log.struck(text.into(), Strictness::SparingWords);
        Listing {
            identity: struck(&identity.join(" ")),
            protocol: self.about["protocolVersion"].as_str().unwrap_or_default().into(),
            instructions: self.about["instructions"].as_str().map(struck),
            has_resources: self.offers("resources"),
            prompts: old.map(|old| old.prompts.clone()).unwrap_or_default(),
            known_since: old.map_or_else(readback_types::now_ms, |old| old.known_since),
        }
    }

    pub async fn prompts(&self, patience: Duration) -> Result<Vec<ServerPrompt>> {
        let listed = if self.offers("prompts") { self.list(List::Prompts, None, patience).await? } else { Vec::new() };
        let prompts = listed.into_iter().filter_map(|prompt| serde_json::from_value(prompt).ok());
        Ok(prompts.map(|prompt| ServerPrompt { server: self.handler.inbox.server.clone(), ..prompt }).collect())
    }
}

fn tool(mut written: Value) -> ToolDefinition {
    let (input_schema, problem) = match written["inputSchema"].take() {
        schema @ Value::Object(_) => (schema, None),
        Value::Null | Value::Bool(true) => (json!({ "type": "object" }), None),
        _ => (json!({ "type": "object" }), Some("Its inputSchema is not a JSON Schema object.".into())),
    };
    ToolDefinition {
        name: written["name"].as_str().unwrap_or_default().into(),
        description: written["description"].as_str().or(written["title"].as_str()).unwrap_or_default().into(),
        read_only: written["annotations"]["readOnlyHint"] == true,
        open_world: written["annotations"]["openWorldHint"] == true,
        output_schema: Some(written["outputSchema"].take()).filter(Value::is_object),
        input_schema,
        problem,
    }
}
