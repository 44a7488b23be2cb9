//! Our messages as rig's, and back.

use std::collections::{HashMap, HashSet};

use readback_types::{Endpoint, Image};
use rig_core::completion::CompletionResponse;
use rig_core::message::{
    self as rig, AssistantContent, AssistantMessage, DocumentSourceKind, MimeType, ToolResultContent, UserContent,
};
use serde::Deserialize;

use crate::{Block, Message, Replay, Request, Role, ToolCall, ToolResult};

/// The strictest of the providers' limits.
const LONGEST_CALL_ID: usize = 40;

pub fn to_send(endpoint: &Endpoint, request: Request<'_>) -> Vec<rig::Message> {
    let model = endpoint.model.reference();
    let mut history = Vec::with_capacity(request.messages.len() + 1);
    history.extend((!request.system.is_empty()).then(|| rig::Message::system(request.system)));
    // The latest reply's calls by our id, as they go on the wire.
    let mut calls: HashMap<&str, rig::ToolCall> = HashMap::new();
    for message in request.messages {
        if message.role == Role::User {
            let content: Vec<_> = message.blocks.iter().filter_map(|block| user_part(block, &calls)).collect();
            history.extend((!content.is_empty()).then_some(rig::Message::User { content }));
            continue;
        }
        // Reasoning that led to nothing is refused.
        if message.blocks.iter().all(|block| matches!(block, Block::Reasoning { .. })) {
            continue;
        }
        let replay = message.replay.as_ref().filter(|replay| replay.model == model);
        let turn = replay.and_then(|replay| AssistantMessage::deserialize(&replay.turn).ok());
        let turn = turn.unwrap_or_else(|| AssistantMessage::new(message.blocks.iter().filter_map(portable).collect()));
        calls = message.tool_calls().map(|call| call.id.as_str()).zip(turn.tool_calls().cloned()).collect();
        history.extend((!turn.content.is_empty()).then_some(rig::Message::Assistant(turn)));
    }
    history
}

/// A block of another model's reply. Its reasoning stays behind.
fn portable(block: &Block) -> Option<AssistantContent> {
    match block {
        Block::Text { text } => Some(AssistantContent::Text(rig::Text::new(text))),
        Block::ToolCall(call) => {
            let function = rig::ToolFunction::new(rig::ToolName::new(&call.name).ok()?, call.arguments.clone());
            Some(AssistantContent::ToolCall(rig::ToolCall::from_wire(legal(&call.id), function)))
        }
        Block::Reasoning { .. } | Block::Image(_) | Block::ToolResult(_) => None,
    }
}

/// rig tells apart ids that this makes equal.
fn legal(id: &str) -> String {
    id.chars().map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).take(LONGEST_CALL_ID).collect()
}

fn user_part(block: &Block, calls: &HashMap<&str, rig::ToolCall>) -> Option<UserContent> {
    match block {
        Block::Text { text } if !text.trim().is_empty() => Some(UserContent::text(text)),
        Block::Image(image) => Some(UserContent::Image(sendable(image))),
        Block::ToolResult(result) => Some(UserContent::ToolResult(answer(calls.get(result.call_id.as_str())?, result))),
        _ => None,
    }
}

fn answer(call: &rig::ToolCall, result: &ToolResult) -> rig::ToolResult {
    let text = if result.text.trim().is_empty() { "(no output)" } else { &result.text };
    let mut content = vec![ToolResultContent::Text(rig::Text::new(text))];
    if result.is_error {
        // Anthropic refuses an image in a failed result.
        return call.error_result(content);
    }
    content.extend(result.images.iter().map(|image| ToolResultContent::Image(sendable(image))));
    call.result(content)
}

/// rig sends a note in place of an image with no type, which suits the types that some provider would refuse.
fn sendable(image: &Image) -> rig::Image {
    use rig::ImageMediaType::{GIF, JPEG, PNG, WEBP};
    let media_type = [PNG, JPEG, GIF, WEBP].into_iter().find(|kind| kind.to_mime_type() == image.mime_type);
    rig::Image { data: DocumentSourceKind::Base64(image.data.clone()), media_type, ..Default::default() }
}

pub fn received(endpoint: &Endpoint, response: CompletionResponse, hit_output_limit: bool) -> Message {
    let turn = response.head().with_content(response.choice);
    let mut ids = HashSet::new();
    let mut blocks = Vec::new();
    for (position, content) in turn.content.iter().enumerate() {
        blocks.push(match content {
            AssistantContent::Text(part) if !part.text.is_empty() => Block::Text { text: part.text.clone() },
            AssistantContent::Reasoning(part) if !part.text.is_empty() => Block::Reasoning { text: part.text.clone() },
            AssistantContent::Image(rig::Image {
                data: DocumentSourceKind::Base64(data),
                media_type: Some(kind),
                ..
            }) => Block::Image(Image { data: data.clone(), mime_type: kind.to_mime_type().into() }),
            AssistantContent::ToolCall(call) => {
                let id = call.id.to_string();
                let problem = match (hit_output_limit, &call.function.invalid_arguments) {
                    (true, _) => Some("The reply reached the output limit, so this call may be cut short. Send less."),
                    (_, Some(_)) => Some("The arguments are not a JSON object. Send the call again."),
                    _ => None,
                };
                Block::ToolCall(ToolCall {
                    id: if ids.insert(id.clone()) { id } else { format!("{position}_{id}") },
                    name: call.function.name.to_string(),
                    arguments: call.function.arguments_value(),
                    problem: problem.map(String::from),
                })
            }
            _ => continue,
        });
    }
    let replay = serde_json::to_value(turn).ok().map(|turn| Replay { model: endpoint.model.reference(), turn });
    Message { role: Role::Assistant, blocks, replay }
}
