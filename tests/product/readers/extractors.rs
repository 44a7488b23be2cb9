//! Clairic's requests, windows and failures.

use readback_testkit::Services;
use serde_json::{Value, json};

use super::Rig;

/// About `kib` KiB, with wide characters across any cut.
fn filler(kib: usize) -> String {
    "한🧾".repeat(kib * 1024 / 7)
}

#[test]
fn every_type_is_sent_in_a_form_that_the_service_takes() {
    let rig = Rig::answering(json!({
        "Größe in m²": {"value": 12.5}, "nights": {"value": 3}, "price": {"value": 90}, "door": {"value": "15:00:00"},
        "at": {"value": "2026-11-02T15:00"}, "stay": {"value": 72}, "guests": {"value": ["Bo", "Ann"]},
        "tips": {"value": [5, 5]}, "days": {"value": ["2026-11-02"]},
    }));
    let fields = json!({
        "Größe in m²": {"type": "number", "decimals": 1}, "nights": {"type": "integer", "decimals": 2}, "price": {"type": "money", "unit": "EUR"},
        "door": {"type": "time", "unit": "x"}, "at": "datetime", "stay": "duration.hours", "guests": "list", "tips": "list.number", "days": "list.date",
    });
    let line = rig.extract("Ann and Bo have 12.5 m² for 3 nights at €90. They come Nov 2 at 3pm. Tips: 5, 5.", fields);
    let expected = json!({
        "Größe in m²": 12.5, "nights": 3, "price": {"amount": 90, "currency": "EUR"}, "door": "15:00", "at": "2026-11-02T15:00",
        "stay": 72, "guests": ["Ann", "Bo"], "tips": [5, 5], "days": ["2026-11-02"],
    });
    assert_eq!(line["values"], expected, "{line}");
}

#[test]
fn long_text_is_read_whole_in_windows_of_100_kib() {
    let rig = Rig::answering(json!({
        "total": {"when": "42.10", "value": 42.1},
        "names": [{"when": "Ann", "value": ["Ann"]}, {"when": "Bo", "value": ["Bo"]}],
        "carrier": [{"when": "UPS", "value": "UPS"}, {"when": "DHL", "value": "DHL"}],
    }));
    let text = format!("Ann sent it by UPS.\n{}\nBo got it from DHL. Total 42.10", filler(250));
    let line = rig.extract(&text, json!({"total": "number", "names": "list", "carrier": "text"}));
    assert_eq!(line["values"], json!({"total": 42.1, "names": ["Ann", "Bo"], "carrier": null}));
    assert_eq!((&line["uncertain"]["carrier"]["reason"], &line["truncated"]), (&json!("conflict"), &Value::Null));
    assert_eq!(line["fields"]["total"]["span"][1], text.chars().count());
    let sizes: Vec<_> = rig.requests().iter().map(|request| request["body"]["state"].as_str().unwrap().len()).collect();
    assert!(sizes.len() == 3 && sizes.iter().all(|size| *size <= 100 << 10), "{sizes:?}");
}

#[test]
fn a_window_that_the_model_refuses_is_read_in_parts() {
    let rig = Rig::new(json!({"mostBytes": 20_000, "answers": {"total": {"when": "42.10", "value": 42.1}}}));
    assert_eq!(rig.extract(&(filler(40) + " Total 42.10"), json!({"total": "number"}))["values"]["total"], 42.1);
}

#[test]
fn a_failing_reader_throws_in_a_script_and_never_shows_the_key() {
    let rig = Rig::new(json!({}));
    rig.home.set("models.json", &["providers", "cloudflare-workers-ai", "apiKey"], "a-wrong-key".into());
    let error =
        rig.home.error(&format!("await extract('Total 5', {{total: 'number'}}, {{model: '{}'}})", Services::CLAIRIC));
    assert!(error.contains("401") && error.contains("Check its key") && !error.contains("a-wrong-key"), "{error}");
    assert_eq!(rig.requests().len(), 1);
}

#[test]
fn the_gateway_is_reached_by_header_or_on_its_own_host() {
    let rig = Rig::answering(json!({"total": {"value": 5}}));
    for path in ["client/v4/accounts/rig/ai", "v1/rig/main/workers-ai"] {
        let provider =
            json!({"baseUrl": format!("{}/{path}", rig.services.url), "apiKey": Services::KEY, "gatewayId": "main"});
        rig.home.set("models.json", &["providers", "cloudflare-ai-gateway"], provider);
        let line = rig.extract_with("cloudflare-ai-gateway/clairic-flash", "Total 5", json!({"total": "number"}), &[]);
        assert_eq!(line["values"]["total"], 5);
    }
    assert_eq!(rig.requests()[0]["headers"]["cf-aig-gateway-id"], "main");
}
