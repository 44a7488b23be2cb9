//! Each API's traps, on a stand-in that refuses what the real service refuses.

mod quirks;
mod services;

use std::sync::Mutex;

use readback_chat::{Block, Message, Progress, Reply, Request, Role, Tab, ToolResult, complete, list_models, stream};
use readback_testkit::providers::{KEY, Providers, Received, Turn, Wire};
use readback_types::{Effort, Endpoint, ErrorCode, Image, ModelInfo, ModelKind, Price, Result, ToolDefinition};
use serde_json::{Value, json};

fn endpoint(providers: &Providers, wire: Wire) -> Endpoint {
    let (provider, id, api) = wire.names();
    let model = ModelInfo {
        kind: ModelKind::Chat,
        provider: provider.into(),
        id: id.into(),
        name: id.into(),
        api: serde_json::from_value(api.into()).unwrap(),
        input: vec!["text".into()],
        context_window: None,
        max_tokens: None,
        cost: None,
        reasoning: None,
    };
    Endpoint { model, base_url: providers.base_url(wire), key: Some(KEY.into()), headers: Vec::new() }
}

async fn ask(endpoint: &Endpoint, messages: &[Message]) -> (Result<Reply>, Vec<Progress>) {
    ask_at(endpoint, messages, None).await
}

async fn ask_at(endpoint: &Endpoint, messages: &[Message], effort: Option<Effort>) -> (Result<Reply>, Vec<Progress>) {
    let input_schema =
        json!({"anyOf": [{"properties": {"q": {"type": "string"}}}, {"properties": {"n": {"const": 1}}}]});
    let tools =
        [ToolDefinition { name: "find".into(), description: "Finds.".into(), input_schema, ..Default::default() }];
    let request =
        Request { system: "Be brief.", tools: &tools, messages, cache_key: Some("session"), reasoning: true, effort };
    let seen = Mutex::new(Vec::new());
    let reply = stream(endpoint, request, &Tab::default(), &|progress| seen.lock().unwrap().push(progress)).await;
    (reply, seen.into_inner().unwrap())
}

async fn reply_to(wire: Wire, turns: impl IntoIterator<Item = Turn>) -> Result<Reply> {
    ask(&endpoint(&Providers::start(turns), wire), &[Message::user("Go.")]).await.0
}

fn two_calls() -> Turn {
    Turn::Call(vec![("find".into(), json!({"q": "한🧾 first"})), ("find".into(), json!({"q": 9007199254740993_u64}))])
}

/// The reply as it would be after a restart, and a result with an image for each of its calls.
fn saved_and_answered(reply: Reply) -> Vec<Message> {
    let saved: Message = serde_json::from_str(&serde_json::to_string(&reply.message).unwrap()).unwrap();
    let results = saved.tool_calls().enumerate().map(|(index, call)| {
        let images = vec![Image { data: "iVBORw0KGgo=".into(), mime_type: "image/png".into() }];
        let result =
            ToolResult { call_id: call.id.clone(), text: format!("result {index}"), images, is_error: index == 1 };
        Message::new(Role::User, vec![Block::ToolResult(result)])
    });
    [saved.clone()].into_iter().chain(results).collect()
}

fn chunk(delta: Value, finish: Option<&str>) -> Value {
    json!({"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})
}

#[tokio::test]
async fn text_reasoning_and_usage_arrive_alike_from_every_api() {
    for wire in Wire::ALL {
        let providers = Providers::start([Turn::say("Grüße, 한국어 🧾 and a longer tail")]);
        let (reply, progress) = ask(&endpoint(&providers, wire), &[Message::user("Go.")]).await;
        let reply = reply.unwrap();
        let text = "Grüße, 한국어 🧾 and a longer tail".to_owned();
        let expected = [Block::Reasoning { text: "Weighing it up.".into() }, Block::Text { text: text.clone() }];
        assert_eq!(reply.message.blocks, expected, "{wire:?}");
        let pieces =
            progress.iter().filter_map(|it| if let Progress::Text { text, .. } = it { Some(&**text) } else { None });
        assert!(pieces.clone().count() > 1 && pieces.collect::<String>() == text, "{wire:?}");
        let usage = reply.usage.unwrap();
        assert_eq!((usage.input, usage.cache_read, usage.output), (100, 20, 10), "{wire:?}");
        assert_eq!(usage.cost.is_some(), wire != Wire::Completions, "only well-known models have a price");
        let asked = match wire {
            Wire::Completions => ["\"include_usage\":true", "\"content\":\"Be brief.\""],
            Wire::Responses => ["\"summary\":\"auto\"", "\"prompt_cache_key\":\"session\""],
            Wire::Anthropic => ["\"type\":\"adaptive\"", "\"cache_control\""],
            Wire::Gemini => ["\"includeThoughts\":true", "\"enum\":[1]"],
        };
        assert!(asked.iter().all(|part| providers.last_request().contains(part)), "{}", providers.last_request());
    }
}

#[tokio::test]
async fn a_saved_history_is_valid_for_its_own_model_and_for_every_other() {
    for first in Wire::ALL {
        let providers = Providers::start([two_calls()]);
        let mut history = vec![Message::user("Go.")];
        let reply = ask(&endpoint(&providers, first), &history).await.0.unwrap();
        let arguments: Vec<_> = reply.message.tool_calls().map(|call| call.arguments.to_string()).collect();
        assert_eq!(arguments, [r#"{"q":"한🧾 first"}"#, r#"{"q":9007199254740993}"#]);
        history.extend(saved_and_answered(reply));
        for second in Wire::ALL {
            providers.then([Turn::say("Done.")]);
            let reply = ask(&endpoint(&providers, second), &history).await.0;
            let sent = providers.last_request();
            assert!(reply.is_ok() && ["result 0", "result 1", "iVBORw0KGgo="].iter().all(|part| sent.contains(part)));
            assert_eq!(sent.contains("signedFor"), first == second, "{first:?} to {second:?}: {sent}");
            assert!(first == second || !sent.contains("Weighing it up."));
        }
    }
}

#[tokio::test]
async fn a_call_with_no_result_is_given_one() {
    for wire in Wire::ALL {
        let providers = Providers::start([two_calls(), Turn::say("Done.")]);
        let endpoint = endpoint(&providers, wire);
        let mut history = vec![Message::user("Go.")];
        history.extend(saved_and_answered(ask(&endpoint, &history).await.0.unwrap()));
        *history.last_mut().unwrap() = Message::user("Never mind.");
        assert_eq!(ask(&endpoint, &history).await.0.unwrap().message.text(), "Done.");
    }
}

#[tokio::test]
async fn a_cut_stream_is_no_reply_and_is_retried_visibly() {
    let cases = Wire::ALL.map(|wire| async move {
        let providers = Providers::start([Turn::Cut(two_calls().into()), Turn::say("Whole.")]);
        let (reply, progress) = ask(&endpoint(&providers, wire), &[Message::user("Go.")]).await;
        let reply = reply.unwrap().message;
        assert_eq!((reply.text().as_str(), reply.tool_calls().count()), ("Whole.", 0));
        let is_retry =
            |it: &Progress| matches!(it, Progress::Retry { number: 1, cause, .. } if cause.contains("broke off"));
        assert!(progress.iter().any(is_retry), "{wire:?}: {progress:?}");
    });
    futures::future::join_all(cases).await;
}

#[tokio::test]
async fn parallel_calls_stay_apart_with_one_index_or_none() {
    for index in [json!(0), Value::Null] {
        let start = |id: &str| json!({"index": index, "id": id, "function": {"name": "find", "arguments": "{\"q\":"}});
        let rest = |text: &str| json!({"index": index, "function": {"arguments": text}});
        let parts = [start("a"), rest("\"x\"}"), start("b"), rest("\"y\"}")];
        let mut events = parts.map(|part| chunk(json!({"tool_calls": [part]}), None)).to_vec();
        events.push(chunk(json!({}), Some("tool_calls")));
        let providers = Providers::start([Turn::events(&events), Turn::say("Done.")]);
        let endpoint = endpoint(&providers, Wire::Completions);
        let mut history = vec![Message::user("Go.")];
        let reply = ask(&endpoint, &history).await.0.unwrap();
        let calls: Vec<_> =
            reply.message.tool_calls().map(|call| json!([call.id, call.arguments, call.problem])).collect();
        assert_eq!(calls, [json!(["a", {"q": "x"}, null]), json!(["b", {"q": "y"}, null])]);
        history.extend(saved_and_answered(reply));
        ask(&endpoint, &history).await.0.unwrap();
    }
}

#[tokio::test]
async fn ids_that_are_missing_or_repeated_become_unique() {
    for id in [Value::Null, json!("call_0")] {
        let call = |index: u32| json!({"index": index, "id": id, "function": {"name": "find", "arguments": ""}});
        let calls = Turn::events(&[chunk(json!({"tool_calls": [call(0), call(1)]}), Some("tool_calls"))]);
        let providers = Providers::start([calls.clone(), calls, Turn::say("Done.")]);
        let mut history = vec![Message::user("Go.")];
        for _ in 0..3 {
            let reply = ask(&endpoint(&providers, Wire::Completions), &history).await.0.unwrap();
            assert!(reply.message.tool_calls().all(|call| call.arguments == json!({}) && call.problem.is_none()));
            history.extend(saved_and_answered(reply));
        }
        assert_eq!(providers.last_request().matches("result ").count(), 4);
    }
}

#[tokio::test]
async fn a_malformed_or_length_cut_call_is_marked() {
    for (arguments, finish, problem) in
        [("{\"q\": \"ab", "tool_calls", "not a JSON object"), ("{}", "length", "cut short")]
    {
        let call = json!({"index": 0, "id": "a", "function": {"name": "find", "arguments": arguments}});
        let turn = Turn::events(&[chunk(json!({"tool_calls": [call]}), Some(finish))]);
        let reply = reply_to(Wire::Completions, [turn]).await.unwrap();
        assert!(reply.message.tool_calls().next().unwrap().problem.as_ref().unwrap().contains(problem));
    }
}

#[tokio::test]
async fn openrouter_gets_its_reasoning_details_back_and_its_own_cost_stands() {
    let text = |text: &str| json!({"reasoning_details": [{"type": "reasoning.text", "index": 0, "text": text}]});
    let sealed = json!({"type": "reasoning.encrypted", "index": 1, "data": "sealed"});
    let mut end = chunk(json!({"reasoning_details": [sealed], "content": "Hi."}), Some("stop"));
    end["usage"] = json!({"prompt_tokens": 5, "completion_tokens": 5, "cost": 0.25});
    let providers = Providers::start([Turn::events(&[chunk(text("a"), None), chunk(text("b"), None), end])]);
    providers.then([Turn::json(402, json!({"error": {"code": 402, "message": "Insufficient credits"}}))]);
    let mut endpoint = endpoint(&providers, Wire::Completions);
    (endpoint.model.provider, endpoint.model.id) = ("openrouter".into(), "anthropic/claude-sonnet-4.5".into());
    endpoint.model.cost = Some(Price::default());
    let reply = ask(&endpoint, &[Message::user("Go.")]).await.0.unwrap();
    assert_eq!(reply.usage.unwrap().cost, Some(0.25));
    let history = [Message::user("Go."), reply.message, Message::user("More.")];
    assert_eq!(ask(&endpoint, &history).await.0.unwrap_err().code, ErrorCode::QuotaSpent);
    let sent = &providers.received()[1].body;
    let details = json!([{"type": "reasoning.text", "index": 0, "text": "ab"}, sealed]);
    assert_eq!(sent["messages"][2]["reasoning_details"], details);
    assert!(sent.to_string().contains("cache_control"));
}

#[tokio::test]
async fn failures_are_told_apart() {
    use {ErrorCode::*, Wire::*};
    let error = |status, error: Value| Turn::json(status, json!({"error": error}));
    let event = |event: Value| Turn::events(&[event]);
    let failed = json!({"status": "failed", "error": {"code": "server_error", "message": "Oops"}});
    let mut cases = vec![
        (Completions, error(401, json!({"message": format!("Bad key {KEY}")})), Unauthorized, "Bad key [key]. Check"),
        (Completions, error(429, json!({"code": "insufficient_quota", "message": "Spent"})), QuotaSpent, "Spent"),
        (Completions, error(429, json!({"message": "Rate limit: maximum context length"})), RateLimited, "Try again"),
        (Completions, error(404, json!("model not found")), Model, "model not found. Check the model's id"),
        (
            Completions,
            error(400, json!("The number of tokens is greater than the context length")),
            Overflow,
            "Send less",
        ),
        (Anthropic, error(400, json!({"message": "Invalid `signature` in `thinking` block"})), Conflict, "signature"),
        (Responses, error(400, json!({"code": "invalid_encrypted_content", "message": "No"})), Conflict, "No"),
        (Completions, error(200, json!({"message": "No such model"})), Model, "No such model"),
        (Completions, error(500, json!({"message": "image input is not supported"})), Unreadable, "image input"),
        (
            Completions,
            Turn::json(429, json!({"errors": [{"code": 4006, "message": "Used up"}]})),
            QuotaSpent,
            "Used up",
        ),
        (Completions, Turn::Raw(200, "content-type: text/html\r\n", "<html>".into()), Model, "baseUrl"),
        (Completions, event(json!({"error": {"code": 502, "message": "Upstream"}})), Unavailable, "Upstream"),
        (Completions, event(chunk(json!({}), Some("content_filter"))), Model, "content_filter"),
        (Responses, event(json!({"type": "response.failed", "response": failed})), Unavailable, "Oops"),
        (
            Anthropic,
            event(json!({"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}})),
            Unavailable,
            "Busy",
        ),
        (Gemini, event(json!({"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]})), Model, "MALFORMED"),
        (Gemini, event(json!({"promptFeedback": {"blockReason": "SAFETY"}})), Model, "SAFETY"),
    ];
    let too_large =
        "Request too large for gpt-5 in organization org-1 on tokens per min (TPM): Limit 30000, Requested 40571.";
    let quota =
        |id: &str| json!({"code": 429, "message": "Over quota", "details": [{"violations": [{"quotaId": id}]}]});
    let page = |status, title: &str| {
        let html = format!(
            "<!DOCTYPE html>\n<title>{title}</title><style>p {{ background-image: none }}</style><h1>{title}</h1>"
        );
        Turn::Raw(status, "content-type: text/html\r\n", html)
    };
    let upstream = |raw: Value| json!({"code": 400, "message": "Provider returned error", "metadata": {"raw": raw}});
    let bad_tool = json!({"error": {"message": "Tool names must be unique"}});
    cases.extend([
        (Responses, error(429, json!({"code": "rate_limit_exceeded", "message": too_large})), Overflow, "Send less"),
        (Gemini, error(429, quota("GenerateRequestsPerDayPerProjectPerModel-FreeTier")), QuotaSpent, "another model"),
        (Gemini, error(429, quota("GenerateRequestsPerMinutePerProjectPerModel")), RateLimited, "shortly"),
        (Completions, Turn::Raw(429, "retry-after: 600\r\n", "Slow down".into()), RateLimited, "again in 10 minutes"),
        (Completions, Turn::json(400, json!({"error": null, "message": "No such tool"})), Model, "400: No such tool."),
        (Completions, Turn::Raw(401, "", String::new()), Unauthorized, "answered 401. Check"),
        (Completions, page(404, "Not Found"), Model, "404: a web page, “Not Found”. Check the model's id"),
        (Anthropic, page(502, "502 Bad Gateway"), Unavailable, "502: a web page, “502 Bad Gateway”. Try again"),
        (Completions, error(400, upstream(bad_tool.to_string().into())), Model, "error: Tool names must be unique."),
        (Completions, error(400, upstream(bad_tool)), Model, "error: Tool names must be unique."),
    ]);
    let overflows = [
        "Input length 9 exceeds the maximum allowed input length of 8 tokens",
        "The input (9 tokens) is longer than the model's context length (8 tokens)",
        "Range of input length should be [1, 8]",
    ];
    cases.extend(overflows.map(|words| (Completions, error(400, json!({"message": words})), Overflow, "Send less")));
    cases.extend(Wire::ALL.map(|wire| (wire, Turn::Overflow, Overflow, "larger context")));
    for (wire, turn, code, words) in cases {
        let error =
            complete(&endpoint(&Providers::start([turn]), wire), "", &Message::user("Go.")).await.result.unwrap_err();
        assert!(
            error.code == code && error.message.contains(words),
            "{wire:?}: wanted {code:?} {words}, got {error:?}"
        );
    }
}

#[tokio::test]
async fn a_wait_comes_from_the_header_or_from_geminis_body() {
    let body = json!({"error": {"code": 429, "message": "Slow down", "details": [{"retryDelay": "0.02s"}]}});
    let turns = [Turn::json(429, json!({})), Turn::Raw(429, "", body.to_string()), Turn::say("Done.")];
    let (reply, progress) = ask(&endpoint(&Providers::start(turns), Wire::Gemini), &[Message::user("Go.")]).await;
    assert!(reply.is_ok());
    assert!(matches!(progress[..2], [Progress::Retry { wait_ms: 0, .. }, Progress::Retry { wait_ms: 20, .. }]));
}

#[tokio::test]
async fn a_prompt_that_ollama_cut_is_an_overflow() {
    let mut end = chunk(json!({"content": "A guess."}), Some("stop"));
    end["usage"] = json!({"prompt_tokens": 4096, "completion_tokens": 3});
    let providers = Providers::start([Turn::events(&[end.clone()]), Turn::events(&[end])]);
    let mut endpoint = endpoint(&providers, Wire::Completions);
    endpoint.model.provider = "ollama".into();
    assert!(complete(&endpoint, "", &Message::user("word ".repeat(4000))).await.result.is_ok());
    let error = complete(&endpoint, "", &Message::user("word ".repeat(20_000))).await.result.unwrap_err();
    assert!(error.code == ErrorCode::Overflow && error.message.contains("OLLAMA_CONTEXT_LENGTH"));
}

#[tokio::test]
async fn a_server_that_does_not_stream_is_understood() {
    let choice = json!({"message": {"role": "assistant", "content": "Whole."}, "finish_reason": "stop"});
    let reply = reply_to(Wire::Completions, [Turn::json(200, json!({"choices": [choice]}))]).await.unwrap();
    assert_eq!((reply.message.text().as_str(), reply.usage), ("Whole.", None));
}

#[tokio::test]
async fn each_provider_lists_its_chat_models() {
    let priced =
        json!({"id": "a/b", "context_length": 8000, "pricing": {"prompt": "0.000002", "completion": "0.000008"}});
    let gemini =
        |name: &str, method: &str| json!({"name": name, "inputTokenLimit": 7, "supportedGenerationMethods": [method]});
    let properties =
        json!([{"property_id": "beta", "value": "true"}, {"property_id": "context_window", "value": "24000"}]);
    let cases = [
        (
            Wire::Completions,
            json!({"data": [{"id": "llama", "meta": {"n_ctx": 4096}}]}),
            "/v1/models",
            json!([["llama", 4096, null]]),
        ),
        (
            Wire::Completions,
            json!({"result": [{"id": "7f3a", "name": "@cf/a/b", "task": {}, "properties": properties}]}),
            "/v1/models",
            json!([["@cf/a/b", 24000, null]]),
        ),
        (
            Wire::Completions,
            json!({"data": [priced, {"id": "nomic-embed-text"}]}),
            "/v1/models",
            json!([["a/b", 8000, 2.0]]),
        ),
        (
            Wire::Anthropic,
            json!({"data": [{"id": "claude-haiku-4-5"}]}),
            "/v1/models?limit=1000",
            json!([["claude-haiku-4-5", 200000, 1.0]]),
        ),
        (
            Wire::Gemini,
            json!({"models": [gemini("models/new", "generateContent"), gemini("models/aqa", "generateAnswer")]}),
            "/v1beta/models?pageSize=1000",
            json!([["new", 7, null]]),
        ),
    ];
    for (wire, listing, path, expected) in cases {
        let providers = Providers::start([Turn::json(200, listing), Turn::json(401, json!({"error": "Bad key"}))]);
        let models = list_models(&endpoint(&providers, wire)).await.unwrap();
        let facts =
            models.iter().map(|model| json!([model.id, model.context_window, model.cost.map(|cost| cost.input)]));
        assert_eq!((facts.collect::<Value>(), providers.received()[0].path.as_str()), (expected, path));
        assert_eq!(list_models(&endpoint(&providers, wire)).await.unwrap_err().code, ErrorCode::Unauthorized);
    }
}
