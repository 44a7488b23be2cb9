//! What each API refuses in a request.

use std::collections::HashSet;
use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::replies::{id_prefix, signature};
use super::{KEY, Wire};

type Verdict = Result<(), String>;

fn require(holds: bool, rule: &str) -> Verdict {
    if holds { Ok(()) } else { Err(format!("expected {rule}")) }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn is_plain(id: &str) -> bool {
    (1..=64).contains(&id.len()) && id.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
}

/// Pairs calls with results.
#[derive(Default)]
struct Calls<'a> {
    open: Vec<&'a str>,
    used: HashSet<&'a str>,
}

impl<'a> Calls<'a> {
    fn make(&mut self, id: &'a str) -> Verdict {
        self.open.push(id);
        require(self.used.insert(id), "unique call ids")
    }

    fn answer(&mut self, id: &str) -> Verdict {
        let index = self.open.iter().position(|open| *open == id).ok_or("a result answers no call")?;
        self.open.remove(index);
        Ok(())
    }

    fn all_answered(&self) -> Verdict {
        require(self.open.is_empty(), "a result for every call, before anything else")
    }
}

pub fn check(wire: Wire, head: &str, body: &Value) -> Verdict {
    let key_header = match wire {
        Wire::Completions | Wire::Responses => "authorization: Bearer",
        Wire::Anthropic => "x-api-key:",
        Wire::Gemini => "x-goog-api-key:",
    };
    require(head.contains(&format!("{key_header} {KEY}\r\n")) && head.matches(KEY).count() == 1, "the key, once")?;
    require(head.contains("user-agent: readback/"), "a User-Agent")?;
    let whole = body.to_string();
    require(whole.len() <= 32_000_000 || wire != Wire::Anthropic, "a request of at most 32 MB")?;
    let is_foreign = |other: Wire| other != wire && whole.contains(signature(other));
    require(!Wire::ALL.into_iter().any(is_foreign), "no other model's signature")?;
    let tools = if wire == Wire::Gemini { &body["tools"][0]["functionDeclarations"] } else { &body["tools"] };
    for tool in list(tools) {
        let places = ["/function/parameters", "/parametersJsonSchema", "/input_schema", "/parameters"];
        let schema = places.iter().find_map(|place| tool.pointer(place)).ok_or("a tool has no schema")?;
        let is_union = ["anyOf", "oneOf", "allOf"].iter().any(|keyword| schema.get(keyword).is_some());
        require(schema["type"] == "object" && !is_union, "a plain object at a schema's root")?;
    }
    match wire {
        Wire::Completions => completions(body),
        Wire::Responses => responses(body),
        Wire::Anthropic => anthropic(head, body),
        Wire::Gemini => gemini(body),
    }
}

fn completions(body: &Value) -> Verdict {
    require(body.get("store").is_none() && body["stream"] == true, "a stream, and no `store`")?;
    let model = text(&body["model"]);
    require(
        model != Wire::Completions.names().1 || body.get("reasoning_effort").is_none(),
        "no effort for this model",
    )?;
    let mut calls = Calls::default();
    for message in list(&body["messages"]) {
        let role = text(&message["role"]);
        let takes_parts = role == "user" || body["model"] != Wire::Completions.names().1;
        require(takes_parts || !message["content"].is_array(), "content as a string")?;
        if role == "tool" {
            calls.answer(text(&message["tool_call_id"]))?;
            continue;
        }
        calls.all_answered()?;
        require(["system", "user", "assistant"].contains(&role), "a known role")?;
        let made = list(&message["tool_calls"]);
        require(!made.is_empty() || !message["content"].is_null() && message["content"] != "", "no empty message")?;
        require(
            !model.contains("@cf/") || message.get("content").is_some(),
            "content in each message, for Workers AI",
        )?;
        require(!model.contains("bedrock") || message["content"] != "", "no blank content, for Bedrock")?;
        for call in made {
            let id = text(&call["id"]);
            require((1..=40).contains(&id.len()), "a call id of at most 40 characters")?;
            let signed = call["extra_content"]["google"]["thought_signature"] == signature(Wire::Completions);
            let is_whole = signed && message["reasoning_content"].is_string();
            require(is_whole || !id.starts_with(id_prefix(Wire::Completions)), "our call's signature and reasoning")?;
            serde_json::from_str::<Value>(text(&call["function"]["arguments"])).map_err(|error| error.to_string())?;
            calls.make(id)?;
        }
    }
    calls.all_answered()
}

fn responses(body: &Value) -> Verdict {
    let encrypted = list(&body["include"]).contains(&"reasoning.encrypted_content".into());
    require(body["store"] == false && encrypted, "nothing stored, and encrypted reasoning")?;
    let (model, effort) = (text(&body["model"]), text(&body["reasoning"]["effort"]));
    require(!model.starts_with("gpt-4") || body.get("reasoning").is_none(), "no reasoning for this model")?;
    require(model != "gpt-5" || ["", "minimal", "low", "medium", "high"].contains(&effort), "an effort that it has")?;
    require(text(&body["prompt_cache_key"]).len() <= 64, "a cache key of at most 64 characters")?;
    require(list(&body["tools"]).iter().all(|tool| tool["strict"] == false), "tools that are not strict")?;
    let (mut calls, input) = (Calls::default(), list(&body["input"]));
    for (index, item) in input.iter().enumerate() {
        match text(&item["type"]) {
            "reasoning" => {
                require(item["encrypted_content"] == signature(Wire::Responses), "reasoning as it was sent")?;
                let led_to = input.get(index + 1).filter(|next| next["id"].is_string());
                require(led_to.is_some(), "the item that reasoning led to")?;
            }
            "function_call" => {
                let reply = text(&item["id"]).split('_').nth(1);
                let has_reasoning = |reply| input[..index].iter().any(|item| item["id"] == format!("rs_{reply}"));
                require(reply.is_none_or(has_reasoning), "the reasoning that a call's item id is tied to")?;
                require(is_plain(text(&item["call_id"])), "a plain call id")?;
                calls.make(text(&item["call_id"]))?;
            }
            "function_call_output" => calls.answer(text(&item["call_id"]))?,
            _ if item["role"] == "user" => calls.all_answered()?,
            _ => {}
        }
    }
    calls.all_answered()
}

fn anthropic(head: &str, body: &Value) -> Verdict {
    require(head.contains("anthropic-version:") && body["max_tokens"].is_u64(), "a version and max_tokens")?;
    require(body.to_string().matches("\"cache_control\"").count() <= 4, "at most four cache marks")?;
    let budget = body["thinking"]["budget_tokens"].as_u64();
    let room = 1024..body["max_tokens"].as_u64().unwrap_or(0);
    require(budget.is_none_or(|budget| room.contains(&budget)), "a thinking budget from 1024 to under max_tokens")?;
    require(body["model"] != "claude-haiku-4-5" || body.get("output_config").is_none(), "no effort for this model")?;
    let messages = list(&body["messages"]);
    anthropic_images(messages)?;
    let is_user = |message: Option<&Value>| message.is_some_and(|message| message["role"] == "user");
    require(is_user(messages.first()) && is_user(messages.last()), "a user message first and last")?;
    let mut calls = Calls::default();
    for message in messages {
        let blocks = list(&message["content"]);
        require(!blocks.is_empty() || !text(&message["content"]).is_empty(), "no empty message")?;
        let results = blocks.iter().take_while(|block| block["type"] == "tool_result").count();
        for result in &blocks[..results] {
            calls.answer(text(&result["tool_use_id"]))?;
            let is_text = list(&result["content"]).iter().all(|part| part["type"] == "text");
            require(is_text || result["is_error"] != true, "only text in a failed result")?;
        }
        calls.all_answered()?;
        for block in &blocks[results..] {
            match text(&block["type"]) {
                "text" => require(!text(&block["text"]).trim().is_empty(), "no blank text")?,
                "thinking" => require(block["signature"] == signature(Wire::Anthropic), "signed thinking")?,
                "redacted_thinking" => require(block["data"].is_string(), "redacted thinking with its data")?,
                "tool_use" => {
                    let id = text(&block["id"]);
                    require(is_plain(id), "a plain call id")?;
                    let is_ours = id.starts_with(id_prefix(Wire::Anthropic));
                    require(!is_ours || blocks[0]["type"] == "thinking", "the thinking that led to a call")?;
                    calls.make(id)?;
                }
                kind => require(kind == "image", "results first")?,
            }
        }
    }
    calls.all_answered()
}

fn anthropic_images(messages: &[Value]) -> Verdict {
    let blocks = messages.iter().flat_map(|message| list(&message["content"]));
    let parts = blocks.flat_map(|block| [block].into_iter().chain(list(&block["content"])));
    let images = Vec::from_iter(parts.filter(|part| part["type"] == "image").map(|part| text(&part["source"]["data"])));
    let edge = |data: &str| {
        let reader = image::ImageReader::new(Cursor::new(BASE64_STANDARD.decode(data).ok()?));
        reader.with_guessed_format().ok()?.into_dimensions().ok().map(|(width, height)| width.max(height))
    };
    let longest = if images.len() > 20 { 2000 } else { 8000 };
    let fits = |data: &&str| data.len() <= 5 << 20 && edge(data).is_none_or(|edge| edge <= longest);
    require(images.len() <= 100 && images.iter().all(fits), "at most 100 images, none too large for their number")
}

fn gemini(body: &Value) -> Verdict {
    let thinking = &body["generationConfig"]["thinkingConfig"];
    let has_both = thinking.get("thinkingLevel").and(thinking.get("thinkingBudget")).is_some();
    require(!has_both, "a thinking level or a budget, not both")?;
    let contents = list(&body["contents"]);
    require(contents.first().is_some_and(|first| first["role"] == "user"), "a user turn first")?;
    require(contents.last().is_some_and(|last| last["role"] == "user"), "a user turn last")?;
    let mut open = 0;
    for content in contents {
        let parts = list(&content["parts"]);
        let with = |key: &'static str| parts.iter().filter(move |part| part.get(key).is_some());
        require(!parts.is_empty() && with("functionResponse").count() == open, "one response for each call, together")?;
        open = with("functionCall").count();
        let accepted = [signature(Wire::Gemini), "skip_thought_signature_validator"];
        let first = with("functionCall").next();
        require(first.is_none_or(|call| accepted.contains(&text(&call["thoughtSignature"]))), "a call's signature")?;
    }
    Ok(())
}
