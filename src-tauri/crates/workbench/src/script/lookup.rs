//! Discovery: the tools and models that a script, or its author, can ask about.

use std::collections::HashMap;

use readback_types::{Error, Exposure, Result};
use readback_workspace::Workspace;
use serde::Serialize;
use serde_json::{Value, json};
use ts_rs::TS;

use crate::Workbench;
use crate::run::Run;
use crate::tools::is_new;
use crate::workbench::blocking;

/// A tool, for the script editor.
#[derive(Serialize, TS)]
pub struct ToolCompletion {
    pub name: String,
    pub description: String,
    pub schema: Value,
}

/// The server or tool that each argument of a look-up names. A search of all servers gives an empty name.
fn subjects<'a>(function: &str, arguments: &'a [Value]) -> impl Iterator<Item = &'a str> {
    let query_count = usize::from(function == "searchTools");
    let arguments = arguments.iter().skip(query_count);
    arguments.map(|argument| argument.as_str().or(argument["namespace"].as_str()).unwrap_or_default())
}

impl Run {
    pub(super) async fn look_up(&self, function: &str, arguments: &[Value]) -> Result<Option<Value>> {
        match function {
            "getModelsOfType" | "getAvailableOfType" | "getModelOfType" => {
                self.look_up_models(function, arguments).await
            }
            "openFields" => Ok(Some(self.workbench.waiting_fields(&self.session.id).await?.into())),
            _ => self.look_up_tools(function, arguments).await,
        }
    }

    async fn look_up_tools(&self, function: &str, arguments: &[Value]) -> Result<Option<Value>> {
        let workbench = &self.workbench;
        // A cached list will do here. Only a server that has never listed its tools is waited for.
        let catalog = workbench.catalog(self.folder())?;
        let named = Vec::from_iter(subjects(function, arguments).map(|name| catalog.servers_named(name)));
        workbench
            .await_servers(|server| is_new(server) && named.iter().flatten().any(|name| name == server.name()))
            .await?;
        if named.is_empty() || named.iter().any(Vec::is_empty) {
            workbench.await_new_servers().await?;
        }
        let shapes = if matches!(function, "ALL_TOOLS" | "toolNames") {
            HashMap::new()
        } else {
            workbench.result_shapes().await?
        };
        workbench.catalog(self.folder())?.lookup(function, arguments, &shapes)
    }

    async fn look_up_models(&self, function: &str, arguments: &[Value]) -> Result<Option<Value>> {
        let settings = self.workbench.settings.clone();
        let argument = |index: usize| arguments.get(index).and_then(Value::as_str);
        if !matches!(argument(0), Some("chat" | "classifier" | "extractor" | "image")) {
            return Err(Error::invalid(format!("{function}() takes a type first: chat, classifier or extractor.")));
        }
        let mut models = settings.models()?;
        models.retain(|model| {
            Some(&json!(model.kind)) == arguments.first()
                && argument(1).is_none_or(|provider| provider == model.provider)
        });
        Ok(match function {
            "getModelOfType" => {
                models.iter().find(|model| Some(model.id.as_str()) == argument(2)).map(|model| json!(model))
            }
            "getAvailableOfType" => {
                let available = move || {
                    Ok(Vec::from_iter(models.into_iter().filter(|model| settings.has_credentials(&model.provider))))
                };
                Some(json!(blocking(available).await?))
            }
            _ => Some(json!(models)),
        })
    }
}

impl Workbench {
    /// An editor that asks for these is about to run a script, so a worker is started too.
    pub async fn tool_completions(&self) -> Result<Vec<ToolCompletion>> {
        self.sandbox.warm();
        let catalog = self.catalog(None)?;
        let callable = catalog.tools().filter(|tool| tool.exposure != Exposure::Hidden).map(|tool| tool.declaration());
        Ok(Workspace::definitions()
            .into_iter()
            .chain(callable)
            .map(|tool| ToolCompletion { name: tool.name, description: tool.description, schema: tool.input_schema })
            .collect())
    }
}
