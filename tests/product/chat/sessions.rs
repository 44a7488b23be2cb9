//! Titles, search, branches, export and deletion.

use readback_testkit::Services;
use readback_testkit::providers::Turn;
use serde_json::{Value, json};

use super::{Chat, text};

#[test]
fn a_title_is_the_first_words_until_it_is_renamed() {
    let chat = Chat::new(vec![Turn::say("Yes."); 2]);
    chat.say(&[&"한🧾".repeat(50)]);
    let session =
        chat.say(&["\n  Which of the open orders from last month are still waiting for a carrier?\nMore"]).session();
    let titles = || Vec::from_iter(chat.session(&["list"]).as_array().unwrap().iter().map(|it| text(&it["title"])));
    assert_eq!(
        titles(),
        ["Which of the open orders from last month are still waiting…".to_owned(), "한🧾".repeat(30) + "…"]
    );
    chat.home.run(&["session", "rename", &session, " Late\norders "]).ok();
    chat.home.run(&["session", "rename", &session, " "]).fails(2, &["blank"]);
    chat.home.run(&["session", "rename", "nope", "Title"]).fails(1, &["no session"]);
    chat.go_on(&session, &["More."]);
    assert_eq!(titles()[0], "Late orders");
}

#[test]
fn search_finds_words_in_any_script_and_reads_no_syntax() {
    let reply = Turn::say("配送会社はヤマト運輸です。한국어로 말해요. Café in Zürich, order B-1001.");
    let chat = Chat::new([Turn::script("return ['tracking', 'XQ77'].join(' ')"), reply]);
    let session = chat.say(&["Hello.\nWho delivers \"it\" (NOT me)?"]).session();
    chat.home.run(&["session", "rename", &session, "Parcels for Évora"]).ok();
    let matched = |query: &str| {
        let hits = chat.session(&["search", "--", query]);
        let parts = hits[0]["snippet"].as_array().into_iter().flatten().filter(|part| part["matched"] == true);
        String::from_iter(parts.map(|part| text(&part["text"])))
    };
    let found = [
        ("ヤマト", "ヤマト"),
        ("運", "運"),
        ("국어", "국어"),
        ("cafe ZURICH", "CaféZürich"),
        ("Zu\u{308}rich", "Zürich"),
        ("b-1001", "B-1001"),
        ("deliv", "delivers"),
        ("xq77", "XQ77"),
        ("\"it (NOT", "itNOT"),
    ];
    for (query, words) in found {
        assert_eq!(matched(query), words, "{query}");
    }
    for query in ["トマヤ", "cafe delivers", "*", "\"", "text:café", "a OR b", "'; DROP TABLE messages; --"] {
        assert_eq!(chat.session(&["search", "--", query]), json!([]), "{query}");
    }
    chat.home.run(&["session", "search", &"word ".repeat(201)]).fails(2, &["1000 characters"]);
    let by_title = chat.session(&["search", "parcel evora"]);
    assert_eq!((&by_title[0]["session"], &by_title[0]["message"]), (&json!(session), &Value::Null));
    chat.home.run(&["session", "search", "--limit", "1", "xq77"]).fails(0, &["the first 1", "--limit"]);
}

#[test]
fn an_edit_starts_a_branch_and_the_store_follows_it() {
    let chat = Chat::new([Turn::script("store('list', ['first'])"), Turn::say("One.")]);
    let session = chat.say(&["Start."]).session();
    let add = |word: &str, flags: &[&str]| {
        chat.providers
            .then([Turn::script(&format!("store('list', [...load('list'), '{word}'])")), Turn::say("Added.")]);
        chat.say(&[&["--session", &session, &format!("Add {word}.")], flags].concat()).messages("user")[0].clone()
    };
    let stored = || chat.home.script("return load('list')", &["--session", &session])["value"].take();
    let apples = text(&add("apples", &[])["id"]);
    let pears = add("pears", &["--edit", &apples]);
    assert!(!chat.providers.last_request().contains("apples"));
    assert_eq!(pears["alternatives"], json!([apples, pears["id"]]));
    assert_eq!(stored(), json!(["first", "pears"]));

    chat.home.run(&["session", "branch", &apples]).ok();
    assert_eq!(stored(), json!(["first", "apples"]));
    let request = chat.go_on(&session, &["Which?"]);
    assert!(request.contains("Add apples.") && !request.contains("pears"));
    let markdown = chat.home.run(&["session", "export", &session]).ok().stdout;
    let whole = chat.session(&["export", &session]).to_string();
    assert!(!markdown.contains("pears") && whole.contains("Add pears.") && whole.contains("Add apples."));
    assert!(!whole.contains("signedFor"));
}

#[test]
fn markdown_keeps_tool_output_inside_its_fence() {
    let chat = Chat::new([Turn::script("return '```\\n# <b>'"), Turn::say("It is **done**.")]);
    let events = chat.say(&["<i>Go</i>\n```"]);
    chat.home.run(&["session", "export", &events.session(), "-o", "out.md"]).ok();
    let markdown = std::fs::read_to_string(chat.home.folder().join("out.md")).unwrap();
    let parts = [
        "# \\<i>Go\\</i>\n\n## You\n\n> <i>Go</i>\n> ```\n\n## compatible/scripted\n",
        "````js\nreturn '```\\n# <b>'\n````\n",
        "Output:\n```\n# <b>\n````\n",
        "\nIt is **done**.\n",
    ];
    assert!(parts.iter().all(|part| markdown.contains(part)), "{markdown}");

    let cut = [
        ("Here:\n\n````md\n```\ncut", "\n```\ncut\n````\n"),
        ("~~~\ncut", "\n~~~\ncut\n~~~\n"),
        ("<!-- cut", "\n> <!-- cut\n"),
        ("- ```\n  ends with its list", "\n  ends with its list\n"),
    ];
    for (reply, ending) in cut {
        chat.providers.then([Turn::say(reply)]);
        let markdown = chat.home.run(&["session", "export", &chat.say(&["Go."]).session()]).ok().stdout;
        assert!(markdown.ends_with(ending), "{markdown}");
    }
}

#[test]
fn delete_erases_all_that_no_other_session_uses_and_frees_the_space() {
    let services = Services::start(json!({}));
    let chat = Chat::new([]);
    let chat = Chat { home: chat.home.with_services(&services).with_providers(&chat.providers), ..chat };
    chat.home.set("settings.json", &["defaultExtractor"], Services::CLAIRIC.into());
    let script = "store('key', 'zzstored'); await extract('zzread. Order total $1. Maybe UPS', { carrier: 'text' })";
    chat.providers.then([Turn::script(script), Turn::say("zzreplied"), Turn::say("Seen.")]);
    chat.home.file("own.txt", "zzattached ".repeat(300_000));
    chat.home.file("shared.txt", "Both sessions hold this.");
    let consent = ["--allow-hosted", "own.txt", "--allow-hosted", "shared.txt"];
    let doomed = chat.say(&[&consent[..], &["--attach", "own.txt", "--attach", "shared.txt", "zztyped"]].concat());
    let other = chat.say(&["--attach", "shared.txt", "Stay."]).session();
    let field = text(&chat.home.run(&["review", "list", "--json"]).ok().json()[0]["id"]);
    chat.home.run(&["review", "correct", &field, "zzcorrected"]).ok();

    let disk = chat.session(&["disk"]);
    assert!(disk[0]["id"] == doomed.session() && disk[0]["bytes"].as_u64().unwrap() > 3_300_000, "{disk}");
    assert!(
        disk[1]["bytes"].as_u64().unwrap() < 5000 && (24..40).contains(&disk[1]["sharedBytes"].as_u64().unwrap()),
        "{disk}"
    );
    let record = || {
        let files = ["readback.db", "readback.db-wal"].map(|name| std::fs::read(chat.home.path().join(name)));
        String::from_utf8_lossy(&Vec::from_iter(files.into_iter().flatten().flatten())).into_owned()
    };
    let traces = ["zztyped", "zzreplied", "zzattached", "zzstored", "zzread", "zzcorrected", "own.txt"];
    let left = |record: String| Vec::from_iter(traces.into_iter().filter(|words| record.contains(words)));
    assert_eq!(left(record()), traces);

    chat.home.run(&["session", "delete", &doomed.session()]).ok();
    assert_eq!(left(record()), [""; 0]);
    assert!(chat.home.path().join("readback.db").metadata().unwrap().len() < 400_000);
    assert_eq!(chat.session(&["search", "zztyped"]), json!([]));
    let shared = text(&doomed.messages("user")[0]["body"]["attachments"][1]["source"]);
    assert_eq!(chat.home.run(&["source", &shared]).ok().stdout, "Both sessions hold this.");
    chat.go_on(&other, &["Still there?"]);
    chat.home.run(&["session", "delete", &doomed.session()]).fails(1, &["no session"]);
}
