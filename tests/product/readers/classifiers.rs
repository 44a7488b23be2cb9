//! System One on each of its routes.

use readback_testkit::Services;
use serde_json::{Value, json};

use super::{Rig, tone};

const PIXEL: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const CLEF: &str = "cloudflare-workers-ai/@cf/cloudflare/clef";

/// Points every other provider of classifiers at the stand-in too.
fn with_all_routes(options: Value) -> Rig {
    let rig = Rig::new(options);
    let provider = |path: &str| json!({"baseUrl": format!("{}/{path}", rig.services.url), "apiKey": Services::KEY, "gatewayId": "main"});
    let own = json!({"baseUrl": format!("{}/self-hosted/v1", rig.services.url), "api": "typesafe-system-one", "models": [{"id": "nimble", "type": "classifier"}]});
    let providers = [
        ("typesafe", provider("v1")),
        ("openrouter", provider("api/v1")),
        ("ollama", provider("self-hosted/v1")),
        ("cloudflare-ai-gateway", provider("client/v4/accounts/rig/ai")),
        ("own", own),
    ];
    for (name, entry) in providers {
        rig.home.set("models.json", &["providers", name], entry);
    }
    rig
}

#[test]
fn every_route_answers_every_kind_of_question() {
    let rig = with_all_routes(json!({}));
    let heat = json!({"type": "score", "instructions": "How hot?", "criteria": ["Cold", "Warm", "Hot"]});
    let request = json!({"state": {"body": "angry"}, "questions": {"tone": tone(), "heat": heat, "is it a bug?": {"type": "bool", "instructions": "A bug?"}}});
    let answers = json!({
        "tone": {"type": "choice", "choice": "angry", "probabilities": {"calm": 0.1, "angry": 0.9}, "confidence": 0.8},
        "heat": {"type": "score", "score": 1.2, "confidence": 0.4},
        "is it a bug?": {"type": "bool", "probability": 0.25},
    });
    let routes = [
        (Services::JEV, "/client/v4/accounts/rig/ai/run", Some(0.042)),
        (CLEF, "/client/v4/accounts/rig/ai/run/@cf/cloudflare/clef", Some(0.24)),
        ("cloudflare-ai-gateway/typesafe/jev", "/client/v4/accounts/rig/ai/run", Some(0.042)),
        ("typesafe/jev-1.14.0", "/v1/systemone", Some(0.042)),
        ("openrouter/typesafe/jev-1.16", "/api/v1/systemone", Some(0.021)),
        ("ollama/nimble", "/self-hosted/v1/systemone", None),
        ("own/nimble", "/self-hosted/v1/systemone", None),
    ];
    for (reader, url, price) in routes {
        let result = rig.classify(reader, &request);
        assert_eq!((&result["answers"], &result["usage"]["input"]), (&answers, &json!(1000)), "{result}");
        assert!(
            price.is_none_or(|price| (result["usage"]["cost"]["total"].as_f64().unwrap() - price / 1e3).abs() < 1e-12),
            "{result}"
        );
        let sent = rig.requests().pop().unwrap();
        assert_eq!(
            (&sent["url"], &sent["body"].get("input").unwrap_or(&sent["body"])["state"]),
            (&json!(url), &request["state"])
        );
    }
}

#[test]
fn images_go_in_each_hosts_own_form() {
    let rig = with_all_routes(json!({}));
    let request = json!({"state": "calm", "questions": {"tone": tone()}, "images": [{"type": "image", "data": PIXEL, "mimeType": "image/png"}]});
    let url = format!("data:image/png;base64,{PIXEL}");
    let forms = [
        ("typesafe/jev-1.14.0", "/body/assets/image_1/data_base64", PIXEL),
        (CLEF, "/body/images/0", &url),
        ("openrouter/typesafe/jev-1.16", "/body/state/0/image_url/url", &url),
        ("ollama/nimble", "/body/images/0", PIXEL),
    ];
    for (reader, place, expected) in forms {
        assert_eq!(rig.classify(reader, &request)["stopReason"], "stop");
        assert_eq!(rig.requests().pop().unwrap().pointer(place), Some(&json!(expected)));
    }
}

#[test]
fn a_classifier_gets_only_the_formats_and_the_number_of_images_that_it_takes() {
    const GIF: &str = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7";
    let rig = with_all_routes(json!({}));
    let script = |reader: &str, data: &str, count: usize| {
        let (provider, id) = reader.split_once('/').unwrap();
        let images = vec![json!({"type": "image", "data": data, "mimeType": "image/gif"}); count];
        let request = json!({"state": "calm", "questions": {"tone": tone()}, "images": images});
        format!("return (await models.classify({}, {request})).stopReason", json!({"provider": provider, "id": id}))
    };
    assert_eq!(rig.home.value(&script("typesafe/jev-1.14.0", GIF, 1)), "stop");
    assert_eq!(rig.requests()[0]["body"]["assets"]["image_1"]["format"], "jpeg");
    assert!(rig.home.error(&script("typesafe/jev-1.14.0", &GIF[..8], 1)).contains("takes PNG and JPEG"));
    for (reader, most) in [(CLEF, 4), ("cloudflare-workers-ai/clef-2", 32)] {
        assert_eq!(rig.home.value(&script(reader, GIF, most)), "stop");
        let refused = rig.home.error(&script(reader, GIF, most + 1));
        assert!(refused.contains(&format!("takes up to {most} images")), "{refused}");
    }
    assert_eq!(rig.requests().len(), 3);
}

#[test]
fn a_malformed_answer_fails_the_call_and_is_still_billed() {
    let invented = json!({"type": "choice", "choice": "sad", "probabilities": {"sad": 1}, "confidence": 1});
    let rig = Rig::new(json!({"answers": {"answer": invented}}));
    rig.home.file("set.jsonl", r#"{"text": "calm", "label": "calm"}"#);
    rig.home.file("tone.json", tone().to_string());
    let output = rig.home.run(&["eval", "set.jsonl", "--question", "tone.json", "--reader", Services::JEV, "--json"]);
    assert_eq!(output.fails(1, &["no valid answer"]).json()["readers"][0]["usage"]["input"], 1000);
}

#[test]
fn a_stated_cost_comes_before_the_price_list() {
    let rig = with_all_routes(
        json!({"usage": {"cost": 0.25, "is_byok": true, "cost_details": {"upstream_inference_cost": 0.5}}}),
    );
    let result = rig.classify("openrouter/typesafe/jev-1.16", &json!({"state": "calm", "questions": {"tone": tone()}}));
    assert_eq!(result["usage"]["cost"]["total"], 0.75);
}

#[test]
fn a_passing_refusal_is_retried_and_many_questions_are_split() {
    let rig = Rig::new(json!({"busy": 2}));
    let questions: Value = (0..70).map(|number| (format!("q{number}"), tone())).collect();
    let result = rig.classify(CLEF, &json!({"state": "calm", "questions": questions}));
    assert_eq!(
        (result["answers"].as_object().unwrap().len(), &result["usage"]["input"], rig.requests().len()),
        (70, &json!(2000), 4)
    );
}

#[test]
fn a_spent_quota_stops_a_batch_and_keeps_its_answers() {
    let rig = Rig::new(json!({"quota": 20}));
    rig.home.file(
        "items.jsonl",
        (0..50).map(|id| format!("{}\n", json!({"id": id, "text": format!("calm {id}")}))).collect::<String>(),
    );
    rig.home.file("tone.json", tone().to_string());
    let output =
        rig.home.run(&["classify", "items.jsonl", "--question", "tone.json", "--reader", Services::JEV, "--json"]);
    let lines = output.fails(1, &["30 of 50", "allowance"]).lines();
    let count = |key: &str| lines.iter().filter(|line| line.get(key).is_some()).count();
    assert_eq!((count("answer"), count("error")), (20, 30));
    let mut states: Vec<_> =
        rig.requests().iter().map(|request| request["body"]["input"]["state"].to_string()).collect();
    states.sort_unstable();
    assert!(states.windows(2).all(|pair| pair[0] != pair[1]), "a request was repeated");
}

#[test]
fn a_long_state_is_cut_between_characters_and_marked() {
    let rig = Rig::new(json!({"mostBytes": 60_000}));
    rig.home.file("long.txt", "한🧾".repeat(30_000) + " angry");
    rig.home.file("tone.json", tone().to_string());
    let line = rig
        .home
        .run(&["classify", "long.txt", "--question", "tone.json", "--reader", Services::JEV, "--json"])
        .ok()
        .json();
    assert_eq!((&line["answer"]["choice"], &line["truncated"]), (&json!("angry"), &json!(true)));
    for request in rig.requests() {
        let state = request["body"]["input"]["state"].as_str().unwrap();
        assert!(state.len() <= 100 << 10 && state.contains("[…]") && !state.contains('\u{fffd}'));
    }
}

#[test]
fn neither_an_empty_file_nor_a_question_with_one_answer_is_sent() {
    let rig = Rig::new(json!({}));
    rig.home.file("empty.txt", " \r\n");
    let classify = |question: Value| {
        rig.home.file("question.json", question.to_string());
        rig.home.run(&["classify", "empty.txt", "--question", "question.json", "--reader", Services::JEV])
    };
    classify(tone()).fails(1, &["empty.txt: it holds no text"]);
    classify(json!({"type": "choice", "instructions": "Tone?", "criteria": {"calm": "Calm"}}))
        .fails(2, &["two criteria"]);
    assert!(rig.requests().is_empty());
}
