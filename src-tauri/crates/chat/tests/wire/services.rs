//! What a service or an account asks beyond its API: efforts, limits on images, and changes that a refusal names.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::*;

fn model_at(providers: &Providers, wire: Wire, model: &str) -> Endpoint {
    let (mut endpoint, (provider, id)) = (endpoint(providers, wire), model.split_once('/').unwrap());
    (endpoint.model.provider, endpoint.model.id) = (provider.into(), id.into());
    endpoint
}

fn go() -> Vec<Message> {
    vec![Message::user("Go.")]
}

#[tokio::test]
async fn a_model_gets_the_nearest_effort_that_it_has_in_its_apis_words() {
    use {Effort::*, Wire::*};
    let thinking = "/generationConfig/thinkingConfig";
    let cases = [
        (Responses, "openai/gpt-5", Max, "/reasoning", json!({"effort": "high", "summary": "auto"})),
        (Responses, "openai/gpt-5", Off, "/reasoning/effort", json!("minimal")),
        (Responses, "openai/gpt-5.5", Off, "/reasoning", json!({"effort": "none"})),
        (Responses, "openai/gpt-5.5", Minimal, "/reasoning/effort", json!("low")),
        (Responses, "openai/gpt-9-nova", Medium, "/reasoning/effort", json!("medium")),
        (Responses, "openai/gpt-4o", High, "/reasoning", Value::Null),
        (Anthropic, "anthropic/claude-sonnet-4-6", Low, "/output_config/effort", json!("low")),
        (Anthropic, "anthropic/claude-sonnet-4-6", Off, "/thinking", json!({"type": "disabled"})),
        (Anthropic, "anthropic/claude-haiku-4-5", Max, "/thinking/budget_tokens", json!(24_576)),
        (Anthropic, "own/reasoner", High, "/thinking/budget_tokens", json!(6144)),
        (Anthropic, "own/plain", High, "/thinking", Value::Null),
        (
            Gemini,
            "google/gemini-3-flash-preview",
            Low,
            thinking,
            json!({"includeThoughts": true, "thinkingLevel": "low"}),
        ),
        (Gemini, "google/gemini-2.5-flash", Off, thinking, json!({"thinkingBudget": 0})),
        (Gemini, "google/gemini-2.5-pro", Off, thinking, json!({"includeThoughts": true, "thinkingBudget": 2048})),
        (Gemini, "google/gemini-2.0-flash", High, thinking, Value::Null),
        (Completions, "openrouter/anthropic/claude-haiku-4.5", High, "/reasoning/effort", json!("high")),
        (Completions, "openrouter/amazon/nova-lite-v1", High, "/reasoning", Value::Null),
        (Completions, "own/reasoner", XHigh, "/reasoning_effort", json!("high")),
        (Completions, "compatible/scripted", High, "/reasoning_effort", Value::Null),
    ];
    for (wire, model, effort, place, expected) in cases {
        let providers = Providers::start([Turn::say("Done.")]);
        let mut endpoint = model_at(&providers, wire, model);
        endpoint.model.reasoning = (model == "own/reasoner").then_some(true);
        ask_at(&endpoint, &go(), Some(effort)).await.0.unwrap();
        let body = providers.received().remove(0).body;
        assert_eq!(body.pointer(place).unwrap_or(&Value::Null), &expected, "{model} at {effort:?}: {body}");
    }
}

#[tokio::test]
async fn calls_with_no_text_go_back_as_each_server_wants_them() {
    fn wants_content(body: &Value) -> Option<Turn> {
        let is_bare = body["messages"].as_array()?.iter().any(|message| message.get("content").is_none());
        let error = json!({"errors": [{"code": 5006, "message": "required properties are 'role,content'"}]});
        (is_bare && body["model"] == "renamed").then(|| Turn::json(400, error))
    }
    for (model, requests) in
        [("cloudflare-workers-ai/@cf/openai/gpt-oss-120b", 3), ("own/bedrock/claude", 3), ("own/renamed", 4)]
    {
        let providers = Providers::start([two_calls(), Turn::say("Done."), Turn::say("Done.")]).refusing(wants_content);
        let endpoint = model_at(&providers, Wire::Completions, model);
        let history = [go(), saved_and_answered(ask(&endpoint, &go()).await.0.unwrap())].concat();
        for _ in 0..2 {
            ask(&endpoint, &history).await.0.unwrap();
        }
        let received = providers.received();
        assert_eq!(received.len(), requests, "{model}");
        assert_eq!(received[0].head.contains("x-session-affinity: session\r\n"), model.contains("@cf/"));
    }
}

#[tokio::test]
async fn an_unverified_organisation_is_asked_once_for_a_summary() {
    let providers = Providers::start(vec![Turn::say("Done."); 2]).refusing(|body| {
        let message = "Your organization must be verified to generate reasoning summaries.";
        let error = json!({"error": {"message": message, "param": "reasoning.summary", "code": "unsupported_value"}});
        body.pointer("/reasoning/summary").map(|_| Turn::json(400, error))
    });
    for _ in 0..2 {
        ask_at(&endpoint(&providers, Wire::Responses), &go(), Some(Effort::Low)).await.0.unwrap();
    }
    let received = providers.received();
    assert_eq!((received.len(), &received[2].body["reasoning"]), (3, &json!({"effort": "low"})));
}

#[tokio::test]
async fn openrouter_is_asked_for_what_the_balance_covers_and_an_upstream_key_is_paid_too() {
    let charged = |usage: Value| {
        let mut end = chunk(json!({"content": "Hi."}), Some("stop"));
        end["usage"] = json!({"prompt_tokens": 5, "completion_tokens": 5, "cost": 0.25, "is_byok": usage["is_byok"],
                              "cost_details": {"upstream_inference_cost": usage["upstream"]}});
        Turn::events(&[end])
    };
    let cases = [(true, json!(5.0), Some(5.25)), (false, json!(0.25), Some(0.25)), (true, Value::Null, None)];
    for (is_byok, upstream, cost) in cases {
        let providers =
            Providers::start([charged(json!({"is_byok": is_byok, "upstream": upstream}))]).refusing(|body| {
                let asked = body["max_tokens"].as_u64().unwrap_or(65_536);
                let message =
                    format!("You requested up to {asked} tokens, but can only afford 3000. To increase, pay.");
                (asked > 3000).then(|| Turn::json(402, json!({"error": {"code": 402, "message": message}})))
            });
        let reply = ask(&model_at(&providers, Wire::Completions, "openrouter/a/b"), &go()).await.0.unwrap();
        assert_eq!(reply.usage.unwrap().cost, cost);
        assert_eq!(
            Value::from_iter(providers.received().iter().map(|it| it.body["max_tokens"].clone())),
            json!([null, 2700])
        );
    }
}

#[tokio::test]
async fn geminis_continuation_is_a_stop_for_length_and_a_refusal_is_billed() {
    let ending = |reason: &str| {
        let candidate = json!({"content": {"role": "model", "parts": [{"text": "So far"}]}, "finishReason": reason});
        let usage = json!({"promptTokenCount": 100, "candidatesTokenCount": 7});
        Turn::events(&[json!({"candidates": [candidate], "usageMetadata": usage})])
    };
    let providers = Providers::start([ending("CONTINUATION"), Turn::say("Done."), ending("SAFETY")]);
    let mut endpoint = endpoint(&providers, Wire::Gemini);
    endpoint.model.cost = Some(Price { output: 1e6, ..Price::default() });
    let reply = ask(&endpoint, &go()).await.0.unwrap();
    assert_eq!((reply.hit_output_limit, reply.usage.unwrap().cost), (true, Some(7.0)));
    ask(&endpoint, &[go(), vec![reply.message], go()].concat()).await.0.unwrap();
    assert!(providers.last_request().contains("So far"));
    let refused = complete(&endpoint, "", &go()[0]).await;
    assert_eq!((refused.result.is_err(), refused.usage.unwrap().cost), (true, Some(7.0)));
}

#[tokio::test]
async fn many_or_heavy_images_are_scaled_until_anthropic_takes_them() {
    let png = |width: u32, bytes: usize| {
        let mut png = Vec::new();
        image::GrayImage::new(width, 2).write_to(&mut Cursor::new(&mut png), image::ImageFormat::Png).unwrap();
        png.resize(png.len().max(bytes), 0);
        Block::Image(Image { data: BASE64_STANDARD.encode(png), mime_type: "image/png".into() })
    };
    // The images, and how many of them arrive as they were, scaled, and as a note.
    let cases = [
        (vec![png(2001, 0); 20], [20, 0, 0]),
        ([vec![png(2001, 0); 20], vec![png(2000, 0)]].concat(), [1, 20, 0]),
        (vec![png(9, 3_600_000); 7], [0, 7, 0]),
        (vec![png(9, 0); 102], [100, 0, 2]),
    ];
    for (images, expected) in cases {
        let providers = Providers::start([Turn::say("Seen.")]);
        ask(&endpoint(&providers, Wire::Anthropic), &[Message::new(Role::User, images)]).await.0.unwrap();
        let sent = providers.last_request();
        assert_eq!(["image/png", "image/jpeg", "is left out"].map(|words| sent.matches(words).count()), expected);
    }
}
