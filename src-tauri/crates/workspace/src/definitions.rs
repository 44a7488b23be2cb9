//! How the workspace tools are declared. Their arguments are Pi's, so that its scripts run unchanged.

use readback_types::ToolDefinition;
use serde_json::{Value, json};

pub fn all() -> Vec<ToolDefinition> {
    let path = json!({"type": "string", "description": "Relative to the workspace folder"});
    let count = |description| json!({"type": "integer", "minimum": 0, "description": description});
    let replacement = object(
        json!({
            "oldText": {"type": "string", "description": "Exact text that occurs once in the file"},
            "newText": {"type": "string"},
        }),
        &["oldText", "newText"],
    );
    let read = tool(
        "read",
        "Read a file in the workspace. Gives the text of plain, PDF, Office, HTML and e-mail files, or an image. extract and classify take either.",
        json!({
            "path": path,
            "offset": count("First line to read, from 1"),
            "limit": count("Most lines to read"),
            "raw": {"type": "boolean", "description": "Give an HTML or e-mail file's markup, as needed to edit it"},
        }),
        &["path"],
    );
    let ls = tool(
        "ls",
        "List a folder in the workspace: one name a line, sorted, with / after folders.",
        json!({"path": path, "limit": count("Most entries to list")}),
        &[],
    );
    let write = tool(
        "write",
        "Create or replace a file in the workspace, with any folders that it needs.",
        json!({"path": path, "content": {"type": "string"}}),
        &["path", "content"],
    );
    let edit = tool(
        "edit",
        "Replace exact text in a workspace file. All edits match the file as it is now, and must not overlap.",
        json!({"path": path, "edits": {"type": "array", "items": replacement, "minItems": 1}}),
        // Older scripts give one `oldText` and `newText` in place of `edits`.
        &["path"],
    );
    let bash = tool(
        "bash",
        "Run a bash command in the workspace folder. What it leaves in the background ends with it.",
        json!({"command": {"type": "string"}, "timeout": {"type": "number", "description": "Seconds; none by default"}}),
        &["command"],
    );
    let bash_result = object(
        json!({
            "output": {"type": "string", "description": "Standard output and error together"},
            "truncated": {"type": "boolean"},
            "exit_code": {"type": "number"},
            "wall_time_seconds": {"type": "number"},
        }),
        &["output", "truncated", "exit_code", "wall_time_seconds"],
    );
    vec![
        ToolDefinition { read_only: true, ..read },
        ToolDefinition { read_only: true, ..ls },
        write,
        edit,
        ToolDefinition { output_schema: Some(bash_result), ..bash },
    ]
}

fn tool(name: &str, description: &str, properties: Value, required: &[&str]) -> ToolDefinition {
    ToolDefinition {
        name: name.to_owned(),
        description: description.to_owned(),
        input_schema: object(properties, required),
        ..ToolDefinition::default()
    }
}

fn object(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required})
}
