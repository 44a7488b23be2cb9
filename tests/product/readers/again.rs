//! The same reading a second time.

use std::fs;

use readback_testkit::pdf::{draw, pdf};
use readback_testkit::{Home, Services};
use serde_json::{Value, json};

use super::{Rig, tone};

/// The one call of the latest run.
fn last_call(home: &Home) -> Value {
    let run = home.run(&["runs", "--json"]).ok().json()[0]["id"].take();
    home.trace(&json!({ "run": run })).remove(0)
}

#[test]
fn a_hosted_reader_is_billed_once_unless_the_request_differs_or_a_fresh_reading_is_wanted() {
    let answers = json!({"total": {"value": 42.1, "confidence": 0.85}});
    let rig = Rig::new(json!({"answers": answers, "usage": {"cost": 0.5}}));
    let read = |fields: Value, flags: &[&str]| {
        let total = rig.extract_with(Services::CLAIRIC, "Total 42.10", fields, flags)["values"]["total"].take();
        let call = last_call(&rig.home);
        json!([total, rig.requests().len(), call["kept"], call["usage"]["cost"]])
    };
    let total = || json!({"total": "number"});
    assert_eq!(read(total(), &[]), json!([42.1, 1, null, 0.5]));
    assert_eq!(read(total(), &[]), json!([42.1, 1, true, 0.0]));
    assert_eq!(read(json!({"total": {"type": "number", "threshold": 0.9}}), &[]), json!([null, 1, true, 0.0]));
    assert_eq!(read(total(), &["--fresh"]), json!([42.1, 2, null, 0.5]));
    assert_eq!(read(json!({"total": {"type": "number", "description": "Paid"}}), &[]), json!([42.1, 3, null, 0.5]));
    let elsewhere = format!("{}/client/v4/accounts/other/ai", rig.services.url);
    rig.home.set("models.json", &["providers", "cloudflare-workers-ai", "baseUrl"], elsewhere.into());
    assert_eq!(read(total(), &[]), json!([42.1, 4, null, 0.5]));

    rig.home.file("set.jsonl", json!({"text": "Total 42.10", "expected": {"total": 42.1}}).to_string());
    rig.home.run(&["eval", "set.jsonl", "--fields", "fields.json", "--reader", Services::CLAIRIC]).ok();
    assert_eq!(rig.requests().len(), 5);

    rig.home.set("settings.json", &["defaultClassifier"], Services::JEV.into());
    let code = format!(
        "const ask = async (options) => (await classify('I am angry', {{ tone: {} }}, options)).tone.choice;
         return [await ask(), await ask(), await ask({{ fresh: true }})]",
        tone()
    );
    assert_eq!((rig.home.value(&code), rig.requests().len()), (json!(["angry", "angry", "angry"]), 7));
}

#[test]
fn an_answer_holds_on_another_day_unless_it_counted_from_the_first() {
    let Rig { mut home, services } = Rig::answering(json!({"due": {"value": "2031-11-02"}}));
    home.file("full.txt", "Due 2 November 2031, or pay tomorrow.");
    home.file("yearless.txt", "Due 2 November");
    let mut asked = Vec::new();
    // These are never on the same day.
    for zone in ["WEST+12", "EAST-14"] {
        home = home.with_variable("TZ", zone);
        for file in ["full.txt", "yearless.txt"] {
            home.run(&["extract", file, "--field", "due:date", "--reader", Services::CLAIRIC]).ok();
            asked.push(services.seen().as_array().unwrap().len());
        }
    }
    assert_eq!(asked, [1, 2, 2, 3]);
}

#[test]
fn a_known_file_needs_no_parser_and_no_model_until_its_sessions_are_deleted() {
    let mut home = Home::new();
    home.file("note.pdf", pdf(&[("", &draw(&[(50, 700, "We handed your parcel to Purolator this morning.")]))]));
    let command = ["extract", "note.pdf", "--field", "carrier:text", "--json"];
    let read = |home: &Home| {
        let mut line = home.run(&command).ok().json();
        line["fields"]["carrier"]["id"].take();
        line
    };
    let first = read(&home);
    assert_eq!(first["fields"]["carrier"]["guess"], "Purolator");

    let no_models = home.folder().join("no-models");
    home = home.with_variable("HF_HUB_CACHE", no_models).with_variable("HF_HUB_OFFLINE", "1");
    assert_eq!(read(&home), first);
    assert_eq!(last_call(&home)["kept"], true);
    home.run(&[&command[..], &["--fresh"]].concat()).fails(1, &["HF_HUB_OFFLINE"]);

    for session in home.run(&["session", "disk", "--json"]).ok().json().as_array().unwrap() {
        home.run(&["session", "delete", session["id"].as_str().unwrap()]).ok();
    }
    let record = fs::read(home.path().join("readback.db")).unwrap();
    assert!(!String::from_utf8_lossy(&record).contains("Purolator"));
    home.run(&command).fails(1, &["HF_HUB_OFFLINE"]);
}

#[test]
fn a_kept_answer_counts_on_the_disk_and_is_erased_with_its_source() {
    let words = "words-of-the-reader ".repeat(2000);
    let rig = Rig::answering(json!({"note": {"value": words}}));
    let code =
        format!("await extract('All is well.', {{ note: 'text' }}, {{ model: '{}' }}); return 1", Services::CLAIRIC);
    assert_eq!([rig.home.value(&code), rig.home.value(&code), rig.requests().len().into()], [1; 3]);

    let is_on_disk = || {
        let record = fs::read(rig.home.path().join("readback.db")).unwrap();
        String::from_utf8_lossy(&record).contains("words-of-the-reader")
    };
    for session in rig.home.run(&["session", "disk", "--json"]).ok().json().as_array().unwrap() {
        assert!(is_on_disk() && session["sharedBytes"].as_u64().unwrap() > words.len() as u64, "{session}");
        rig.home.run(&["session", "delete", session["id"].as_str().unwrap()]).ok();
    }
    assert!(!is_on_disk());
}

#[test]
fn a_deleted_sessions_questions_do_not_stay_with_a_source_that_another_uses() {
    let rig = Rig::new(json!({"chatReply": json!({"about-kowalczyk": {"answer": "dismiss-kowalczyk"}}).to_string()}));
    let criteria = json!({"1": "Keep", "dismiss-kowalczyk": "Dismiss", "0": "Wait"});
    let questions = json!({"about-kowalczyk": {"type": "choice", "instructions": "What now?", "criteria": criteria}});
    let request = json!({"state": "Late again, so 1 more warning.", "questions": questions});
    for (reader, choice) in [(Services::JEV, "1"), (Services::CHAT, "dismiss-kowalczyk")] {
        let answers = [(); 2].map(|()| rig.classify(reader, &request)["answers"].take());
        assert_eq!((&answers[0], &answers[0]["about-kowalczyk"]["choice"]), (&answers[1], &json!(choice)));
    }
    assert_eq!(rig.requests().len(), 2);

    let asking = rig.home.run(&["session", "disk", "--json"]).ok().json();
    rig.classify(Services::JEV, &json!({"state": request["state"], "questions": {"tone": tone()}}));
    for session in asking.as_array().unwrap() {
        rig.home.run(&["session", "delete", session["id"].as_str().unwrap()]).ok();
    }
    let record = String::from_utf8_lossy(&fs::read(rig.home.path().join("readback.db")).unwrap()).into_owned();
    assert!(record.contains("Late again") && !record.contains("kowalczyk"));
}

#[test]
fn an_answer_that_failed_for_a_field_is_asked_for_again() {
    let rig = Rig::answering(json!({"total": {"value": 42.1}, "items": {"value": ["bolts"], "complete": false}}));
    for asked in [1, 2] {
        rig.extract("Total 42.10 for bolts and nuts", json!({"total": "number", "items": "list"}));
        assert_eq!(rig.requests().len(), asked);
    }
}

#[test]
fn an_answer_that_the_judge_rejects_is_asked_for_again() {
    let rig = Rig::new(json!({"chatReply": r#"{"total": {"value": "banana", "quote": "Bolts"}}"#}));
    for asked in [1, 2] {
        let reading = rig.extract_with(Services::CHAT, "Bolts, 42.10 in all", json!({"total": "money"}), &[]);
        assert_eq!((&reading["fields"]["total"]["status"], rig.requests().len()), (&json!("rejected"), asked));
    }
}

#[test]
fn a_deleted_sessions_column_names_do_not_stay_with_a_source_that_another_uses() {
    let rig = Rig::new(json!({"chatReply": r#"{"lines": [{"kowalczyk": "Bolts"}]}"#}));
    let fields = json!({"lines": {"type": "table", "columns": {"kowalczyk": "text"}}});
    let guess = || rig.extract_with(Services::CHAT, "Bolts", fields.clone(), &[])["fields"]["lines"]["guess"].take();
    assert_eq!(
        json!([guess(), guess(), rig.requests().len()]),
        json!([[{"kowalczyk": "Bolts"}], [{"kowalczyk": "Bolts"}], 1])
    );

    let asking = rig.home.run(&["session", "disk", "--json"]).ok().json();
    rig.extract("Bolts", json!({"total": "number"}));
    for session in asking.as_array().unwrap() {
        rig.home.run(&["session", "delete", session["id"].as_str().unwrap()]).ok();
    }
    let record = String::from_utf8_lossy(&fs::read(rig.home.path().join("readback.db")).unwrap()).into_owned();
    assert!(record.contains("Bolts") && !record.contains("kowalczyk"));
}

#[test]
fn a_collection_that_is_read_anew_asks_its_reader_anew() {
    let rig = Rig::answering(json!({"total": {"value": 42.1}}));
    rig.home.file("in/a.txt", "Total 42.10");
    let add = ["collection", "add", "all", "--folder", "in", "--field", "total:number", "--reader", Services::CLAIRIC];
    rig.home.run(&add).ok();
    for (flags, asked) in [(&[][..], 1), (&[], 1), (&["--again"], 2)] {
        rig.home.run(&[&["collection", "update", "all"], flags].concat()).ok();
        assert_eq!(rig.requests().len(), asked);
    }
}

#[test]
fn a_chat_model_is_asked_again_once_a_date_in_the_source_has_passed() {
    let Rig { mut home, services } = Rig::new(json!({"chatReply": r#"{"next_payment": null}"#}));
    let mut asked = Vec::new();
    // The first is always a day or two behind the second.
    for zone in ["WEST+12", "EAST-14"] {
        home = home.with_variable("TZ", zone);
        if asked.is_empty() {
            let today =
                home.value("const now = new Date(); return [now.getFullYear(), now.getMonth() + 1, now.getDate()]");
            let [year, month, day]: [u32; 3] = serde_json::from_value(today).unwrap();
            home.file("near.txt", format!("Instalments fall on {year}-{month:02}-{day:02} and 2999-01-01."));
            home.file("far.txt", "Instalments fall on 2001-01-01 and 2999-01-01.");
        }
        for file in ["far.txt", "near.txt"] {
            home.run(&["extract", file, "--field", "next_payment:date", "--reader", Services::CHAT]).ok();
            asked.push(services.seen().as_array().unwrap().len());
        }
    }
    assert_eq!(asked, [1, 2, 2, 3]);
}
