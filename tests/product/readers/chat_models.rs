//! A chat model as a reader, checked by the real on-device models.

use std::process::Command;

use readback_testkit::{Services, tests_path};
use serde_json::json;

use super::{Rig, tone};

#[test]
fn a_value_needs_a_true_quote_and_no_sure_rival() {
    let answers = json!({
        "total": {"value": "42.10", "quote": "Total: $42.10"},
        "tax": {"value": 38, "quote": "$38.00"},
        "carrier": {"value": "DHL", "quote": "Shipped by DHL"},
        "due": null,
        "order": null,
    });
    let rig = Rig::new(json!({"chatReply": format!("<think>{{hm}}</think>Here is {{it}}:\n```json\n{answers}\n```")}));
    let fields = json!({"total": "number", "tax": "number", "carrier": "text", "due": "date", "order": "text"});
    let line = rig.extract_with(
        Services::CHAT,
        "Order: B-1001\nSubtotal: $38.00\nTax: $4.10\nTotal: $42.10\nCarrier: DHL",
        fields,
        &["--threshold", "0.5"],
    );
    assert_eq!(
        line["values"],
        json!({"total": 42.1, "tax": null, "carrier": null, "due": null, "order": null}),
        "{line}"
    );
    assert_eq!(line["uncertain"]["order"], json!({"guess": "B-1001", "confidence": 0.6}));
    assert_eq!(line["uncertain"]["tax"], json!({"guess": 38, "confidence": 0.6}));
    assert_eq!(line["uncertain"]["carrier"]["reason"], "not_in_source");
}

#[test]
fn a_value_that_the_on_device_reader_cannot_find_is_accepted() {
    let answers = json!({"carrier": {"value": "Siipikuljetus", "quote": "kuljettaa Siipikuljetus"}});
    let rig = Rig::new(json!({"chatReply": answers.to_string()}));
    let text = "Hei Aino, tilauksesi on nyt matkalla. Paketin kuljettaa Siipikuljetus ja se saapuu pian.";
    let read = |reader| rig.extract_with(reader, text, json!({"carrier": "text"}), &[])["values"]["carrier"].take();
    assert_eq!([read("local/extractor"), read(Services::CHAT)], [json!(null), json!("Siipikuljetus")]);
}

#[test]
fn a_fault_in_the_users_model_folder_is_reported_before_anything_is_sent() {
    let rig = Rig::new(json!({"chatReply": "{}"}));
    let gone = rig.home.folder().join("gone-models");
    let own = json!([{"id": "extractor", "path": gone}, {"id": "classifier", "path": gone}]);
    rig.home.set("models.json", &["providers", "local", "models"], own);
    rig.home.file("note.txt", "Anna Berg wrote to Tom Lee about the roof.");
    rig.home.file("tone.json", tone().to_string());
    for task in [["extract", "--field", "writer:text:Who wrote?"], ["classify", "--question", "tone.json"]] {
        let command = [&task[..], &["note.txt", "--reader", Services::CHAT]].concat();
        rig.home.run(&command).fails(1, &["checks a chat model's answers", "gone-models"]);
    }
    assert!(rig.requests().is_empty());
}

#[test]
fn a_model_that_sees_images_is_shown_a_scan_and_held_to_its_words() {
    let answers = json!({
        "total": {"value": 86.95, "quote": "86.95"},
        "receipt_number": {"value": "48218", "quote": "48213"},
    });
    let rig = Rig::new(json!({"chatReply": answers.to_string()}));
    let mut draw = Command::new(tests_path(".venv/bin/python"));
    draw.arg(tests_path("fixtures/scans.py")).arg("scan.png").current_dir(rig.home.folder());
    assert!(draw.status().unwrap().success());
    for (input, pictures) in [(json!(["text"]), 0), (json!(["text", "image"]), 1)] {
        rig.home.set("models.json", &["providers", "rig", "models"], json!([{"id": "scripted", "input": input}]));
        let fields = ["--field", "total:number", "--field", "receipt_number:text"];
        let command = [&["extract", "scan.png", "--reader", Services::CHAT, "--json"], &fields[..]].concat();
        let line = rig.home.run(&command).ok().json();
        assert_eq!(line["values"], json!({"total": 86.95, "receipt_number": null}), "{line}");
        assert_eq!(line["uncertain"]["receipt_number"]["guess"], "48218");
        let sent = rig.requests().pop().unwrap().to_string();
        assert_eq!(sent.matches("data:image/").count(), pictures);
        assert!(sent.contains("Fernhill Books"));
    }
}

#[test]
fn a_label_is_confident_unless_the_on_device_classifier_is_sure_of_another() {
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
