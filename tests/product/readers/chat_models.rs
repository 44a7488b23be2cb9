//! A chat model as a reader, checked by the real on-device models.

use readback_testkit::Services;
use serde_json::json;

use super::{Rig, tone};

#[test]
fn a_value_needs_a_true_quote_and_the_on_device_readers_agreement() {
    let answers = json!({
        "total": {"value": "42.10", "quote": "Total: $42.10"},
        "tax": {"value": 38, "quote": "$38.00"},
        "carrier": {"value": "DHL", "quote": "Shipped by DHL"},
        "due": null,
    });
    let rig = Rig::new(json!({"chatReply": format!("<think>{{hm}}</think>Here:\n```json\n{answers}\n```")}));
    let fields = json!({"total": "number", "tax": "number", "carrier": "text", "due": "date"});
    let line = rig.extract_with(
        Services::CHAT,
        "Subtotal: $38.00\nTax: $4.10\nTotal: $42.10\nCarrier: DHL",
        fields,
        &["--threshold", "0.5"],
    );
    assert_eq!(line["values"], json!({"total": 42.1, "tax": null, "carrier": null, "due": null}), "{line}");
    assert_eq!(line["uncertain"]["tax"], json!({"guess": 38, "confidence": 0.6}));
    assert_eq!(line["uncertain"]["carrier"]["reason"], "not_in_source");
}

#[test]
fn a_label_is_confident_only_when_the_on_device_classifier_agrees() {
    let answers =
        json!({"right": {"answer": "Angry", "quote": "furious"}, "wrong": {"answer": "calm", "quote": "furious"}});
    let rig = Rig::new(json!({"chatReply": answers.to_string()}));
    let result = rig.classify(
        Services::CHAT,
        &json!({"state": "I am furious. This is a disgrace!", "questions": {"right": tone(), "wrong": tone()}}),
    );
    assert_eq!(result["answers"]["right"]["probabilities"]["angry"], 0.9, "{result}");
    assert_eq!(result["answers"]["wrong"]["probabilities"]["calm"], 0.6);
    assert_eq!(result["usage"]["totalTokens"], 110);
}

#[test]
fn a_reply_with_no_json_is_a_failure() {
    let rig = Rig::new(json!({"chatReply": "I cannot help with that."}));
    rig.home.file("note.txt", "Total 5");
    rig.home
        .run(&["extract", "note.txt", "--field", "total:number", "--reader", Services::CHAT])
        .fails(1, &["no JSON object"]);
}
