//! What single servers and model generations do differently.

use readback_testkit::providers::EVENT_STREAM;

use super::*;

fn said(text: &str) -> Value {
    chunk(json!({"content": text}), Some("stop"))
}

/// The body of the request that `change` to the endpoint leads to.
async fn request_with(wire: Wire, history: &[Message], change: impl FnOnce(&mut ModelInfo)) -> Received {
    let providers = Providers::start([Turn::say("Done.")]);
    let mut endpoint = endpoint(&providers, wire);
    change(&mut endpoint.model);
    ask(&endpoint, history).await.0.unwrap();
    providers.received().remove(0)
}

#[tokio::test]
async fn a_model_newer_than_the_catalogue_is_asked_to_reason() {
    let cases = [
        (Wire::Responses, "/reasoning/summary", "gpt-9.1-nova", "gpt-4.9"),
        (Wire::Anthropic, "/thinking/block_binding", "claude-sonnet-9-1", "claude-2.9"),
        (Wire::Gemini, "/generationConfig/thinkingConfig", "gemini-9-flash", "gemma-9-it"),
    ];
    for (wire, option, reasons, does_not) in cases {
        for id in [reasons, does_not] {
            let sent = request_with(wire, &[Message::user("Go.")], |model| model.id = id.into()).await;
            assert_eq!(sent.body.pointer(option).is_some(), id == reasons, "{}", sent.body);
        }
    }
}

#[tokio::test]
async fn a_compatible_server_gets_an_output_cap_that_fits_its_context() {
    let cases = [
        ("compatible", None, None, Value::Null),
        ("compatible", Some(2000), None, json!(2000)),
        ("cloudflare-workers-ai", None, None, json!(8192)),
        ("cloudflare-ai-gateway", Some(24_000), Some(24_000), json!(7000)),
    ];
    for (provider, max_tokens, context_window, cap) in cases {
        // With the system prompt, 10,000 tokens by our estimate.
        let history = [Message::user("x".repeat(39_988))];
        let sent = request_with(Wire::Completions, &history, |model| {
            *model = ModelInfo { provider: provider.into(), max_tokens, context_window, ..model.clone() };
        });
        let body = sent.await.body;
        assert_eq!(body["max_tokens"], cap, "{provider}");
        assert!(["reasoning_effort", "prompt_cache_retention"].iter().all(|key| body.get(key).is_none()));
    }
}

#[tokio::test]
async fn deepseek_gets_reasoning_on_another_models_reply_too() {
    let reply = reply_to(Wire::Anthropic, [two_calls()]).await.unwrap();
    let history = [vec![Message::user("Go.")], saved_and_answered(reply)].concat();
    let sent = request_with(Wire::Completions, &history, |model| model.provider = "deepseek".into()).await;
    assert!(sent.body["messages"][2]["reasoning_content"].is_string(), "{}", sent.body);
}

#[tokio::test]
async fn reasoning_goes_back_under_the_name_that_it_came_with() {
    let thought = chunk(json!({"reasoning_content": "", "reasoning": "Hm."}), None);
    let providers = Providers::start([Turn::events(&[thought, said("Hi.")]), Turn::say("Done.")]);
    let endpoint = endpoint(&providers, Wire::Completions);
    let reply = ask(&endpoint, &[Message::user("Go.")]).await.0.unwrap().message;
    assert_eq!(reply.blocks[0], Block::Reasoning { text: "Hm.".into() });
    ask(&endpoint, &[Message::user("Go."), reply, Message::user("More.")]).await.0.unwrap();
    assert_eq!(providers.received()[1].body["messages"][2]["reasoning"], "Hm.");
}

#[tokio::test]
async fn usage_is_found_in_a_choice_and_under_deepseeks_names() {
    let mut end = said("Hi.");
    end["choices"][0]["usage"] = json!({"prompt_tokens": 30, "prompt_cache_hit_tokens": 10, "completion_tokens": 5});
    let usage = reply_to(Wire::Completions, [Turn::events(&[end])]).await.unwrap().usage.unwrap();
    assert_eq!((usage.input, usage.cache_read, usage.output), (20, 10, 5));
}

#[tokio::test]
async fn an_event_may_span_lines_and_an_unknown_one_is_passed_over() {
    let lines = format!("{:#}", said("Hi.")).replace('\n', "\r\ndata: ");
    let body = format!("event: news\ndata: {{\"news\": 1}}\n\ndata: {lines}\n\n");
    assert_eq!(reply_to(Wire::Completions, [Turn::Raw(200, EVENT_STREAM, body)]).await.unwrap().message.text(), "Hi.");
}

#[tokio::test]
async fn headers_decide_on_a_retry_and_its_wait() {
    let fault = |status, headers| Turn::Raw(status, headers, "{}".into());
    let asked = fault(400, "x-should-retry: true\r\nretry-after-ms: 7\r\nretry-after: 50\r\n");
    let dated = fault(409, "retry-after: Fri, 01 Jan 2100 00:00:00 GMT\r\n");
    let cases = [
        (vec![asked, fault(413, "")], ErrorCode::Overflow, vec![7]),
        (vec![fault(503, "x-should-retry: false\r\n")], ErrorCode::Model, vec![]),
        (vec![dated], ErrorCode::Unavailable, vec![]),
    ];
    for (turns, code, waits) in cases {
        let providers = Providers::start(turns);
        let (reply, progress) = ask(&endpoint(&providers, Wire::Completions), &[Message::user("Go.")]).await;
        let waited = progress.iter().map(|it| if let Progress::Retry { wait_ms, .. } = it { *wait_ms } else { 0 });
        assert_eq!((reply.unwrap_err().code, Vec::from_iter(waited)), (code, waits));
    }
}

fn anthropic_reply(blocks: &[Value], stop_reason: &str) -> Turn {
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    let message = json!({"id": "msg", "type": "message", "role": "assistant", "content": [], "usage": usage});
    let mut events = vec![json!({"type": "message_start", "message": message})];
    for (index, block) in blocks.iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    events.push(json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}));
    events.push(json!({"type": "message_stop"}));
    Turn::events(&events)
}

#[tokio::test]
async fn anthropic_gets_its_hidden_thinking_back_in_place_and_none_that_is_unsigned() {
    let redacted = json!({"type": "redacted_thinking", "data": "sealed"});
    let empty = json!({"type": "thinking", "thinking": "", "signature": "signedForAnthropic00"});
    let unsigned = json!({"type": "thinking", "thinking": "Unsigned."});
    let blocks = [redacted.clone(), empty.clone(), unsigned, json!({"type": "text", "text": "Hi."})];
    let reply = reply_to(Wire::Anthropic, [anthropic_reply(&blocks, "end_turn")]).await.unwrap().message;
    let sent = request_with(Wire::Anthropic, &[Message::user("Go."), reply, Message::user("More.")], |_| {}).await;
    assert_eq!(sent.body["messages"][1]["content"].as_array().unwrap()[..2], [redacted, empty]);
}

#[tokio::test]
async fn each_way_to_stop_is_a_reply_a_cut_reply_or_a_failure() {
    let anthropic = |reason| (Wire::Anthropic, anthropic_reply(&[json!({"type": "text", "text": "Hi."})], reason));
    let details = json!({"reason": "max_output_tokens"});
    let response = json!({"id": "resp", "status": "incomplete", "incomplete_details": details, "output": []});
    let candidate = json!({"content": {"role": "model", "parts": [{"text": "Hi."}]}, "finishReason": "MAX_TOKENS"});
    let cases = [
        (anthropic("pause_turn"), Some(false)),
        (anthropic("max_tokens"), Some(true)),
        (anthropic("refusal"), None),
        (anthropic("a_new_reason"), None),
        ((Wire::Responses, Turn::events(&[json!({"type": "response.incomplete", "response": response})])), Some(true)),
        ((Wire::Gemini, Turn::events(&[json!({"candidates": [candidate]})])), Some(true)),
    ];
    for ((wire, turn), hit_output_limit) in cases {
        let reply = reply_to(wire, [turn.clone()]).await;
        assert_eq!(reply.as_ref().ok().map(|reply| reply.hit_output_limit), hit_output_limit, "{turn:?}: {reply:?}");
    }
}
