//! Files and images that come with a message.

use readback_testkit::Services;
use readback_testkit::providers::{Turn, Wire};
use serde_json::json;

use super::{Chat, reference, text};

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";
const PNG_BASE64: &str = "iVBORw0KGgo=";

#[test]
fn a_small_file_is_shown_and_a_large_one_becomes_a_source() {
    let chat = Chat::new([Turn::say("Seen.")]);
    chat.home.file("note.html", "<p>Total <b>42.10</b></p>");
    let large = "한🧾 ".repeat(50_000) + "the last page";
    chat.home.file("large.txt", &large);
    let events = chat.say(&["--attach", "note.html", "--attach", "large.txt"]);
    let request = chat.providers.last_request();
    assert!(request.contains("42.10") && !request.contains("<b>") && !request.contains("the last page"));
    assert!(request.len() < 8000);
    let source = text(&events.messages("user")[0]["body"]["attachments"][1]["source"]);
    assert!(request.contains(&source));
    assert_eq!(chat.home.run(&["source", &source]).ok().stdout, large);
    assert_eq!(chat.session(&["list"])[0]["title"], "note.html");
}

#[test]
fn a_hosted_reader_needs_consent_for_an_attachment() {
    let services = Services::start(json!({}));
    let chat = Chat::new([Turn::say("Seen.")]);
    let chat = Chat { home: chat.home.with_services(&services).with_providers(&chat.providers), ..chat };
    chat.home.set("settings.json", &["defaultExtractor"], Services::CLAIRIC.into());
    chat.home.file("order.txt", "Order total $42.10\nCarrier: maybe UPS");
    let session = chat.say(&["--attach", "order.txt", "Look."]).session();
    let source = reference(&chat.providers.last_request());
    let extract = |flags: &[&str]| {
        let copied = Turn::script("return extract('Order total $42.10', { total: 'number' })");
        let saved = Turn::call("extract", json!({"source": source, "fields": {"total": "number"}}));
        chat.providers.then([saved, copied, Turn::say("Done.")]);
        chat.say(&[&["--session", &session, "Read it."], flags].concat()).results()
    };
    assert!(extract(&["--yes"]).iter().all(|result| result.contains("--allow-hosted order.txt")));
    assert_eq!(services.seen()["extracts"], json!([]));
    assert!(extract(&["--allow-hosted", "order.txt"]).iter().all(|result| result.contains(r#""total":42.1"#)));
}

#[test]
fn images_reach_every_api_from_the_person_and_from_tools() {
    for wire in Wire::ALL {
        let chat = Chat::new([Turn::call("mcp__steps__picture", json!({})), Turn::say("Seen.")]).with_steps();
        chat.home.file("no-extension", PNG);
        chat.say(&["--model", &wire.model(), "--attach", "no-extension", "Look."]);
        assert_eq!(chat.providers.last_request().matches(PNG_BASE64).count(), 2, "{wire:?}");
    }
}

#[test]
fn an_image_that_the_model_refuses_does_not_block_the_session() {
    let refusal = Turn::json(500, json!({"error": {"message": "image input is not supported"}}));
    let chat = Chat::new([refusal, Turn::say("I see no image.")]);
    chat.home.file("shot.png", PNG);
    chat.home.run(&["chat", "--attach", "shot.png", "Look."]).fails(0, &["refused the images"]);
    let session = chat.newest_session();
    assert!(!chat.go_on(&session, &["Never mind."]).contains(PNG_BASE64));
    assert!(chat.go_on(&session, &["--model", &Wire::Anthropic.model(), "You, then."]).contains(PNG_BASE64));
}

#[test]
fn what_cannot_be_sent_is_refused_before_anything_is_saved() {
    let chat = Chat::new([]);
    chat.home.file("data.bin", b"\x01\0\x02");
    chat.home.file("huge.png", [PNG, &vec![0; 32 << 20]].concat());
    for (file, words) in
        [("gone.txt", "does not exist"), ("data.bin", "binary data"), ("huge.png", "32 MiB"), (".", "folder")]
    {
        chat.home.run(&["chat", "--attach", file, "Look."]).fails(1, &[words]);
    }
    chat.home.run_with_input(&["chat", "-"], &"x".repeat((4 << 20) + 1)).fails(1, &["4 MiB", "Attach"]);
    assert_eq!(chat.session(&["list"]), json!([]));
}
