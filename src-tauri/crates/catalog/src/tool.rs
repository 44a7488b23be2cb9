//! One tool, with the rules that apply to it.

use std::sync::OnceLock;

use jsonschema::Validator;
use readback_types::{Approval, Exposure, ToolDefinition};
use serde_json::{Value, json};

use crate::namespace_id;
use crate::policy::{Names, Policy};
use crate::typescript::referent;

#[derive(Debug)]
pub struct Tool {
    /// A JavaScript identifier of at most 64 characters.
    pub id: String,
    /// `None` for one of Readback's own.
    pub server: Option<String>,
    /// With a `problem` if its schema refers to something that is missing, or a guard of its server names no tool.
    pub definition: ToolDefinition,
    pub exposure: Exposure,
    /// What `toolApproval` says of it.
    pub approval: Option<Approval>,
    /// The keys there that name it, and say to ask or to refuse.
    pub restraints: Vec<String>,
    /// Compiled at first use. `None` if the schema is not valid, and then the server alone judges.
    pub(crate) validator: OnceLock<Option<Validator>>,
}

impl Tool {
    pub(crate) fn builtin(definition: ToolDefinition) -> Self {
        let id = definition.name.clone();
        Self {
            id,
            server: None,
            definition,
            exposure: Exposure::Direct,
            approval: None,
            restraints: Vec::new(),
            validator: OnceLock::new(),
        }
    }

    pub(crate) fn of_server(id: String, server: &str, definition: &ToolDefinition, policy: &Policy) -> Self {
        let schema = &definition.input_schema;
        let dangling =
            || Some(format!("its schema refers to {}, which is missing.", dangling_reference(schema, schema)?));
        let names = Names::new(&definition.name, &id, server);
        let exposure = match policy.exposure(&names) {
            // Declaring it would fail every request to some providers.
            Exposure::Direct if !has_plain_parameter_names(schema) => Exposure::Codemode,
            exposure => exposure,
        };
        let problem = definition.problem.clone().or_else(dangling).or_else(|| policy.problem());
        Self {
            server: Some(server.into()),
            definition: ToolDefinition { problem, ..definition.clone() },
            exposure,
            approval: policy.approval(&names),
            restraints: policy.restraints(&names),
            validator: OnceLock::new(),
            id,
        }
    }

    /// As it is declared to a chat model: under its id, and always taking an object.
    pub fn declaration(&self) -> ToolDefinition {
        let mut input_schema = self.definition.input_schema.as_object().cloned().unwrap_or_default();
        input_schema.entry("type").or_insert(json!("object"));
        input_schema.entry("properties").or_insert(json!({}));
        ToolDefinition { name: self.id.clone(), input_schema: input_schema.into(), ..self.definition.clone() }
    }

    /// Its id, less the server's part.
    pub fn short_id(&self) -> &str {
        self.server.as_ref().map_or(&self.id, |server| short_id(&self.id, server))
    }

    /// The id before any character was replaced or cut.
    pub(crate) fn full_name(&self) -> String {
        self.server
            .as_ref()
            .map_or_else(|| self.id.clone(), |server| format!("mcp__{server}__{}", self.definition.name))
    }
}

pub(crate) fn short_id<'a>(id: &'a str, server: &str) -> &'a str {
    id.strip_prefix(&(namespace_id(server) + "__")).unwrap_or(id)
}

fn has_plain_parameter_names(schema: &Value) -> bool {
    let mut names = schema["properties"].as_object().into_iter().flat_map(|properties| properties.keys());
    names.all(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c)))
}

fn dangling_reference<'a>(root: &Value, schema: &'a Value) -> Option<&'a str> {
    match schema {
        Value::Array(items) => items.iter().find_map(|item| dangling_reference(root, item)),
        Value::Object(keywords) => keywords.iter().find_map(|(keyword, value)| match (keyword.as_str(), value) {
            ("$ref", Value::String(to)) => {
                (to.starts_with("#/") && referent(root, to).is_none()).then_some(to.as_str())
            }
            ("properties", Value::Object(named)) => named.values().find_map(|each| dangling_reference(root, each)),
            // These hold data, not schemas.
            ("const" | "default" | "enum" | "examples", _) => None,
            _ => dangling_reference(root, value),
        }),
        _ => None,
    }
}
