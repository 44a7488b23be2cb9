//! One reply in each API's stream format.

use serde_json::{Value, json};

use super::{Turn, Wire};

const THOUGHT: &str = "Weighing it up.";

/// Only the API that signed it can verify it.
pub fn signature(wire: Wire) -> &'static str {
    match wire {
        Wire::Completions => "signedForCompletions",
        Wire::Responses => "signedForResponses00",
        Wire::Anthropic => "signedForAnthropic00",
        Wire::Gemini => "signedForGemini00000",
    }
}

/// How the API's own call ids start. The first is illegal for Anthropic, and the second too long for Chat Completions.
pub fn id_prefix(wire: Wire) -> &'static str {
    match wire {
        Wire::Completions => "functions.call:",
        Wire::Responses => "call_with_an_id_that_is_over_forty_characters_",
        Wire::Anthropic => "toolu_",
        Wire::Gemini => "",
    }
}

pub fn event(data: &Value) -> String {
    let name = data["type"].as_str().map(|name| format!("event: {name}\r\n")).unwrap_or_default();
    format!(": keep-alive\r\n\r\n{name}data: {data}\r\n\r\n")
}

pub fn overflow(wire: Wire) -> Value {
    json!({"error": match wire {
        Wire::Completions => json!({"code": 400, "message": "the request exceeds the available context size"}),
        Wire::Responses => json!({"code": "context_length_exceeded", "message": "Your input exceeds the context window"}),
        Wire::Anthropic => json!({"type": "invalid_request_error", "message": "prompt is too long: 9 tokens > 8 maximum"}),
        Wire::Gemini => json!({"code": 400, "message": "The input token count (9) exceeds the maximum number of tokens allowed (8)."}),
    }})
}

struct Call<'a> {
    id: String,
    name: &'a str,
    arguments: &'a Value,
}

fn pieces(text: &str) -> Vec<String> {
    text.chars().collect::<Vec<_>>().chunks(9).map(String::from_iter).collect()
}

/// The reply's content, and then its terminal signal.
pub fn stream(wire: Wire, turn: &Turn, number: usize) -> (String, String) {
    let (text, calls) = match turn {
        Turn::Say(text) => (Some(text.as_str()), &[][..]),
        Turn::Call(calls) => (None, &calls[..]),
        other => panic!("{other:?} is not a reply"),
    };
    let id = |index| format!("{}{number}_{index}", id_prefix(wire));
    let calls = calls.iter().enumerate().map(|(index, (name, arguments))| Call { id: id(index), name, arguments });
    let calls: Vec<_> = calls.collect();
    let (content, end) = match wire {
        Wire::Completions => completions(text, &calls),
        Wire::Responses => responses(text, &calls, number),
        Wire::Anthropic => anthropic(text, &calls),
        Wire::Gemini => gemini(text, &calls),
    };
    let done = if wire == Wire::Completions { "data: [DONE]\n\n" } else { "" };
    (content.iter().map(event).collect(), end.iter().map(event).collect::<String>() + done)
}

fn completions(text: Option<&str>, calls: &[Call]) -> (Vec<Value>, Vec<Value>) {
    let delta = |delta: Value| json!({"choices": [{"index": 0, "delta": delta}]});
    let mut events = vec![delta(json!({"role": "assistant", "reasoning_content": THOUGHT}))];
    events.extend(pieces(text.unwrap_or_default()).into_iter().map(|piece| delta(json!({"content": piece}))));
    for (index, call) in calls.iter().enumerate() {
        let function = json!({"name": call.name, "arguments": ""});
        let mut parts = vec![json!({"index": index, "id": call.id, "type": "function", "function": function})];
        let arguments = pieces(&call.arguments.to_string());
        parts.extend(arguments.iter().map(|piece| json!({"index": index, "function": {"arguments": piece}})));
        parts.push(
            json!({"index": index, "extra_content": {"google": {"thought_signature": signature(Wire::Completions)}}}),
        );
        events.extend(parts.into_iter().map(|part| delta(json!({"tool_calls": [part]}))));
    }
    let usage = json!({"prompt_tokens": 120, "completion_tokens": 10, "prompt_tokens_details": {"cached_tokens": 20}});
    let finish = json!({"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]});
    (events, vec![finish, json!({"choices": [], "usage": usage})])
}

fn responses(text: Option<&str>, calls: &[Call], number: usize) -> (Vec<Value>, Vec<Value>) {
    // Each item as it starts and as it ends, with the event that fills it.
    let reasoning = json!({"type": "reasoning", "id": format!("rs_{number}"), "summary": []});
    let summary = json!([{"type": "summary_text", "text": THOUGHT}]);
    let signed = json!({"summary": summary, "encrypted_content": signature(Wire::Responses)});
    let mut items = vec![(reasoning, signed, "reasoning_summary_text", THOUGHT.to_owned())];
    items.extend(text.map(|text| {
        let start = json!({"type": "message", "id": format!("msg_{number}"), "role": "assistant", "content": []});
        let end = json!({"status": "completed", "content": [{"type": "output_text", "text": text, "annotations": []}]});
        (start, end, "output_text", text.to_owned())
    }));
    items.extend(calls.iter().enumerate().map(|(index, call)| {
        let (id, arguments) = (format!("fc_{number}_{index}"), call.arguments.to_string());
        let start = json!({"type": "function_call", "id": id, "call_id": call.id, "name": call.name, "arguments": ""});
        (start, json!({"status": "completed", "arguments": arguments}), "function_call_arguments", arguments)
    }));
    let (mut events, mut output) = (Vec::new(), Vec::new());
    for (index, (mut item, end, kind, filling)) in items.into_iter().enumerate() {
        events.push(json!({"type": "response.output_item.added", "output_index": index, "item": item}));
        events.extend(pieces(&filling).iter().map(|piece| {
            json!({"type": format!("response.{kind}.delta"), "output_index": index, "item_id": item["id"],
                   "content_index": 0, "summary_index": 0, "delta": piece})
        }));
        item.as_object_mut().unwrap().extend(end.as_object().unwrap().clone());
        events.push(json!({"type": "response.output_item.done", "output_index": index, "item": item}));
        output.push(item);
    }
    let usage = json!({"input_tokens": 120, "output_tokens": 10, "input_tokens_details": {"cached_tokens": 20}});
    let response = json!({"id": format!("resp_{number}"), "status": "completed", "output": output, "usage": usage});
    (events, vec![json!({"type": "response.completed", "response": response})])
}

fn anthropic(text: Option<&str>, calls: &[Call]) -> (Vec<Value>, Vec<Value>) {
    let deltas = |kind: &str, key: &str, text: &str| -> Vec<Value> {
        pieces(text).iter().map(|piece| json!({"type": kind, key: piece})).collect()
    };
    let mut thinking = deltas("thinking_delta", "thinking", THOUGHT);
    thinking.push(json!({"type": "signature_delta", "signature": signature(Wire::Anthropic)}));
    let mut blocks = vec![(json!({"type": "thinking", "thinking": ""}), thinking)];
    blocks.extend(text.map(|text| (json!({"type": "text", "text": ""}), deltas("text_delta", "text", text))));
    blocks.extend(calls.iter().map(|call| {
        let start = json!({"type": "tool_use", "id": call.id, "name": call.name, "input": {}});
        (start, deltas("input_json_delta", "partial_json", &call.arguments.to_string()))
    }));
    let usage = json!({"input_tokens": 100, "cache_read_input_tokens": 20, "output_tokens": 1});
    let message = json!({"id": "msg", "type": "message", "role": "assistant", "content": [], "usage": usage});
    let mut events = vec![json!({"type": "message_start", "message": message}), json!({"type": "ping"})];
    for (index, (start, deltas)) in blocks.into_iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": start}));
        events
            .extend(deltas.iter().map(|delta| json!({"type": "content_block_delta", "index": index, "delta": delta})));
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    let reason = if calls.is_empty() { "end_turn" } else { "tool_use" };
    let delta = json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 10}});
    (events, vec![delta, json!({"type": "message_stop"})])
}

fn gemini(text: Option<&str>, calls: &[Call]) -> (Vec<Value>, Vec<Value>) {
    let mut parts = vec![json!({"text": THOUGHT, "thought": true})];
    parts.extend(pieces(text.unwrap_or_default()).iter().map(|piece| json!({"text": piece})));
    parts.extend(calls.iter().map(|call| json!({"functionCall": {"name": call.name, "args": call.arguments}})));
    if !calls.is_empty() {
        parts[1]["thoughtSignature"] = signature(Wire::Gemini).into();
    }
    let so_far = json!({"promptTokenCount": 120, "cachedContentTokenCount": 20, "thoughtsTokenCount": 1});
    let chunk = |part: &Value| json!({"candidates": [{"content": {"role": "model", "parts": [part]}}], "usageMetadata": so_far});
    let usage = json!({"promptTokenCount": 120, "cachedContentTokenCount": 20, "candidatesTokenCount": 6, "thoughtsTokenCount": 4});
    (parts.iter().map(chunk).collect(), vec![json!({"candidates": [{"finishReason": "STOP"}], "usageMetadata": usage})])
}
