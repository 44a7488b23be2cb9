//! Reviews teach the on-device reader, with its real weights.

use std::fs;

use readback_testkit::{Home, tests_path};
use serde_json::{Value, json};

/// One sender's slips. Nothing says that the batch is the code after "Tk", or that the day comes first.
fn slip(number: u32) -> String {
    format!(
        "Harrow Mills\nGoods inward slip\n\nDock: D-{number}17\nTk: K-90{number}\nPallet: P-55{number}\n\
         Checked on: 0{number}/11/2026\nWeight: {number}40 kg\n\nKeep this slip with the goods.\n"
    )
}

const OTHER_LAYOUT: &str =
    "Ferry crossing\nPassenger copy\nTk: Z-111\nCabin: C-204\nDeck: upper\nBoarding closes early.\n";
const FIELDS: [&str; 4] = ["--field", "batch_code:text", "--field", "checked_on:date"];

fn with_slips() -> Home {
    let home = Home::new();
    for number in 1..=4 {
        home.file(&format!("in/slip-{number}.txt"), slip(number));
    }
    home.file("in/ticket.txt", OTHER_LAYOUT);
    home
}

fn extract(home: &Home, path: &str, fields: &[&str]) -> Vec<Value> {
    home.run(&[&["extract", path, "--json"], fields].concat()).ok().lines()
}

fn read(home: &Home, text: &str, kind: &str, field: &str) -> Value {
    home.file(&format!("document.{kind}"), text);
    extract(home, &format!("document.{kind}"), &["--field", field]).remove(0)
}

fn json(home: &Home, command: &[&str]) -> Value {
    home.run(&[command, &["--json"]].concat()).ok().json()
}

fn correct(home: &Home, line: &Value, field: &str, value: &str) -> Value {
    json(home, &["review", "correct", line["fields"][field]["id"].as_str().unwrap(), value])
}

fn open(home: &Home, field: &str) -> Vec<Value> {
    json(home, &["review", "list", "--field", field]).as_array().unwrap().clone()
}

#[test]
fn one_review_settles_its_layout_and_no_other_until_it_is_undone() {
    let home = with_slips();
    home.file(
        "fields.json",
        json!({"batch_code": {"type": "text", "required": true}, "checked_on": "date"}).to_string(),
    );
    let fields = ["--fields", "fields.json"];
    let lines = extract(&home, "in", &fields);
    let titles = |entries: Vec<Value>| Vec::from_iter(entries.iter().map(|entry| entry["title"].to_string()));
    let before = titles(open(&home, "batch_code"));
    assert!(before.len() == 5 && before[0].contains("slip-1") && before[1].contains("ticket"), "{before:?}");

    assert_eq!(correct(&home, &lines[0], "batch_code", "K-901")["settled"], 3);
    assert_eq!(correct(&home, &lines[0], "checked_on", "1 November 2026")["settled"], 3);
    assert_eq!(titles(open(&home, "batch_code")), before[1..2]);
    assert_eq!(
        json(&home, &["lessons", "list"])[0]["teaches"].as_str().map(|said| said.contains("any layout")),
        Some(false)
    );
    let run = json(&home, &["runs"])[0]["id"].as_str().unwrap().to_owned();
    let exported = home.run(&["export", &run, "--format", "jsonl"]).ok().lines();
    assert_eq!((&exported[2]["batch_code"], &exported[2]["checked_on"]), (&json!("K-903"), &json!("2026-11-03")));
    assert_eq!(exported[2]["fields"]["batch_code"]["status"], "accepted");

    // The next day's slips: one is plain, and in the other the judge still objects.
    home.file("later/a.txt", slip(5));
    home.file("later/b.txt", slip(6).replace("K-906", "K-906 or K-916"));
    let (later, teacher) = (extract(&home, "later", &fields), &lines[0]["fields"]["batch_code"]["id"]);
    assert_eq!(later[0]["values"], json!({"batch_code": "K-905", "checked_on": "2026-11-05"}));
    assert_eq!(later[0]["fields"]["batch_code"]["learned"]["review"], *teacher);
    assert_eq!(later[1]["values"]["batch_code"], Value::Null);

    let lessons = json(&home, &["lessons", "list"]);
    assert_eq!((&lessons[0]["field"], &lessons[0]["review"]), (&json!("batch_code"), teacher));
    assert!(lessons[0]["teaches"].as_str().unwrap().starts_with("after “Tk”"), "{lessons}");
    json(&home, &["review", "undo", teacher.as_str().unwrap()]);
    assert_eq!(open(&home, "batch_code").len(), 7);
    assert_eq!(json(&home, &["lessons", "forget", "--all"]), json!({"forgotten": 1}));
    assert_eq!(extract(&home, "later/a.txt", &fields)[0]["values"]["checked_on"], Value::Null);

    assert_eq!(json(&home, &["review", "withdraw", "--run", &run])["withdrawn"], 8);
    assert!(home.run(&["export", &run]).ok().stderr.contains("withdrawn from review"));
    assert_eq!(json(&home, &["review", "list", "--run", &run]), json!([]));
    assert_eq!(json(&home, &["review", "withdraw", "--run", &run, "--undo"])["queued"], 8);
}

#[test]
fn a_replay_has_what_was_settled_and_a_deleted_review_teaches_no_more() {
    let home = with_slips();
    let code = format!(
        "const all = await Promise.all({}.map((text) => extract(text, {{ checked_on: 'date' }})));
         return all.map(({{ values }}) => values);",
        json!([slip(7), slip(8)])
    );
    let report = home.script(&code, &[]);
    let run = report["run"].as_str().unwrap();
    assert_eq!(report["value"], json!([{"checked_on": null}, {"checked_on": null}]));

    let lines = extract(&home, "in/slip-1.txt", &FIELDS);
    assert_eq!(correct(&home, &lines[0], "checked_on", "2026-11-01")["settled"], 2);
    assert!(home.run(&["export", run]).ok().stderr.contains("replay"));
    assert_eq!(
        json(&home, &["replay", run])["value"],
        json!([{"checked_on": "2026-11-07"}, {"checked_on": "2026-11-08"}])
    );

    let sessions = json(&home, &["session", "list"]);
    let teaching = sessions.as_array().unwrap().iter().find(|session| session["id"] != report["session"]).unwrap();
    home.run(&["session", "delete", teaching["id"].as_str().unwrap(), "--yes"]).ok();
    assert_eq!(json(&home, &["lessons", "list"]), json!([]));
    assert_eq!(open(&home, "checked_on").len(), 2);
    assert_eq!(json(&home, &["replay", run])["value"], report["value"]);
}

#[test]
fn mail_json_a_senders_name_and_a_foreign_label_are_learned() {
    let mail = |from: &str, name: &str, code: &str| {
        format!(
            "From: {from}\nTo: us@example.org\nSubject: On its way\n\nHello {name},\n\nYour parcel left us under {code} and \
             travels beside L-{}.\n\nWren Supplies\n",
            &code[2..]
        )
    };
    let record = |a: u32| json!({"kind": "move", "src": {"n": a}, "dst": {"n": a + 1}, "seq": a + 2}).to_string();
    let (one, other) = ("post@wren.example", "post@finch.example");
    let bill = |code: &str| format!("Lasku\nMyyjä: Koivu Oy\nViitenumero: {code}\nAsiakas: 77120\nEräpäivä puuttuu\n");
    let order =
        "Tilausvahvistus\nToimittaja: Kuusi Ky\nVarasto: 55018\nViitenumero: 90417\nToimitustapa: nouto\nKiitos\n";
    // A field, the teacher with its value, and each pupil with the value that is accepted.
    let cases = [
        (
            "parcel:text",
            "eml",
            (mail(one, "Ann", "M-4471"), "M-4471"),
            vec![(mail(one, "Bo", "M-9902"), json!("M-9902")), (mail(other, "Bo", "M-9902"), Value::Null)],
        ),
        (
            "supplier:text",
            "txt",
            (slip(1), "Harrow Mills"),
            vec![(format!("Copy\n{}", slip(2)), json!("Harrow Mills"))],
        ),
        ("shelf:integer", "json", (record(10), "11"), vec![(record(40), json!(41))]),
        ("payment_reference:text", "txt", (bill("48213"), "48213"), vec![(order.into(), json!("90417"))]),
    ];
    let home = Home::new();
    for (field, kind, (teacher, taught), pupils) in cases {
        let name = field.split(':').next().unwrap();
        correct(&home, &read(&home, &teacher, kind, field), name, taught);
        for (pupil, expected) in pupils {
            let line = read(&home, &pupil, kind, field);
            let is_learned = line["fields"][name]["learned"].is_object();
            assert_eq!(if is_learned { &line["values"][name] } else { &Value::Null }, &expected, "{line}");
        }
    }
}

#[test]
fn eval_prints_the_curve_and_a_wrong_review_is_outvoted() {
    let home = Home::new();
    let row = |number: u32| {
        let batch = if number == 2 { "P-552".into() } else { format!("K-90{number}") };
        format!("{}\n", json!({"id": number, "text": slip(number), "expected": {"batch_code": batch}}))
    };
    home.file("set.jsonl", String::from_iter((1..=7).map(row)));
    let report = json(&home, &["eval", "set.jsonl", "--field", "batch_code:text", "--learn", "4"]);
    let curve = report["readers"][0]["learning"].as_array().unwrap();
    let point =
        |at: usize| ["reviewed", "correctAccepted", "wrongAccepted"].map(|key| curve[at][key].as_u64().unwrap());
    assert_eq!([point(0), point(1), point(3)], [[0, 0, 0], [1, 3, 0], [4, 3, 0]]);
    assert_eq!(json(&home, &["lessons", "list"]), json!([]));
    home.run(&["eval", "set.jsonl", "--field", "batch_code:text", "--learn", "7"]).fails(2, &["leaves none to score"]);
}

#[test]
fn an_open_field_of_format_1_and_a_new_reading_of_it_are_queued_once() {
    let (home, fixture) = (Home::new(), tests_path("fixtures/format-1"));
    fs::copy(fixture.join("readback.db"), home.path().join("readback.db")).unwrap();
    let expected: Value = serde_json::from_slice(&fs::read(fixture.join("expected.json")).unwrap()).unwrap();
    let before = json(&home, &["review", "list"]);
    json(&home, &["replay", expected["run"].as_str().unwrap()]);
    assert_eq!(json(&home, &["review", "list"]), before);
}

#[test]
fn a_collection_learns_with_no_session_left_and_takes_its_lessons_with_it() {
    let home = with_slips();
    let fields = json!({"batch_code": {"type": "text", "required": true}});
    home.file("fields.json", fields.to_string());
    home.run(&["collection", "add", "slips", "--folder", "in", "--fields", "fields.json"]).ok();
    home.run(&["collection", "update", "slips"]).ok();
    let add = |number, options: Value| format!("await extract({}, {fields}, {options});", json!(slip(number)));
    let plain = add(5, json!({"collection": "slips", "label": "t5"}));
    home.value(&(plain + &add(6, json!({"collection": "slips", "label": "t6", "threshold": 1})) + "return 1"));
    for session in json(&home, &["session", "list"]).as_array().unwrap() {
        home.run(&["session", "delete", session["id"].as_str().unwrap()]).ok();
    }
    let rows = || home.run(&["collection", "export", "slips", "--format", "jsonl"]).ok().lines();
    correct(&home, &rows()[0], "batch_code", "K-901");
    let codes = Value::from_iter(rows().iter().map(|row| row["batch_code"].clone()));
    assert_eq!(codes, json!(["K-901", "K-902", "K-903", "K-904", "K-905", null, null]));

    // What a changed file gave before stays out of the queue.
    home.file("in/slip-2.txt", slip(7));
    home.run(&["collection", "update", "slips"]).ok();
    assert_eq!(rows()[1]["batch_code"], "K-907");
    home.run(&["review", "undo", rows()[0]["fields"]["batch_code"]["id"].as_str().unwrap()]).ok();
    assert_eq!(open(&home, "batch_code").len(), 7);

    correct(&home, &rows()[0], "batch_code", "K-901");
    home.file("other.txt", slip(8));
    assert_eq!(extract(&home, "other.txt", &["--fields", "fields.json"])[0]["values"]["batch_code"], "K-908");
    home.run(&["collection", "remove", "slips"]).ok();
    assert_eq!(open(&home, "batch_code")[0]["title"], "other.txt");
}

#[test]
fn a_lesson_accepts_nothing_that_its_review_did_not_show() {
    let code = |code: &str| slip(2).replace("K-902", code);
    let other_sender = slip(2).replace("Harrow Mills", "Birch Foods");
    let record = |key: &str| json!({"kind": "move", "state": "done", "zone": "north", "seq": 12, key: [{"qty": 3}]});
    let bill = |lines: &[(&str, u32)]| {
        let row = |(name, price): &(&str, u32)| format!("<tr><td>{name}</td><td>1</td><td>{price}.00</td></tr>");
        let (rows, sum) = (String::from_iter(lines.iter().map(row)), lines.iter().map(|line| line.1).sum::<u32>());
        format!(
            "<h1>Alder Tools</h1><p>Sales note</p><table><tr><th>Article</th><th>Units</th><th>Line</th></tr>{rows}\
             <tr><td></td><td></td><td>{sum}.00</td></tr></table><p>Goods remain ours</p><p>Thank you</p>"
        )
    };
    let items = [("Hammer", 12), ("Nails", 3), ("Saw", 20), ("Glue", 4), ("Tape", 2), ("Rule", 7)];
    // A field, the teacher with its value, and each pupil with the only value that may be accepted.
    let cases = [
        (
            "batch_code:text",
            "txt",
            (slip(1), "K-901"),
            vec![
                (code("K-905, K-906"), json!("K-905, K-906")),
                (code("K-907 22"), json!("K-907 22")),
                (code("K-908 (cancelled)"), Value::Null),
            ],
        ),
        ("checked_on:date", "txt", (slip(1), "2026-11-01"), vec![(other_sender.clone(), Value::Null)]),
        (
            "supplier:text",
            "txt",
            (slip(1), "Harrow Mills"),
            vec![(format!("{other_sender}\nDeliver to\nHarrow Mills\n"), json!("Birch Foods"))],
        ),
        (
            "moved:integer",
            "json",
            (record("lines").to_string(), "3"),
            vec![(record("returns").to_string(), Value::Null)],
        ),
        (
            "owed:number",
            "html",
            (bill(&items[..2]), "15"),
            vec![(bill(&items[..3]), json!(35)), (bill(&items), json!(48))],
        ),
        ("payable:number", "html", (bill(&items[..1]), "12"), vec![(bill(&items[..4]), json!(39))]),
    ];
    let home = Home::new();
    for (field, kind, (teacher, taught), pupils) in cases {
        let name = field.split(':').next().unwrap();
        correct(&home, &read(&home, &teacher, kind, field), name, taught);
        for (pupil, allowed) in pupils {
            let line = read(&home, &pupil, kind, field);
            assert!([&Value::Null, &allowed].contains(&&line["values"][name]), "{line}");
        }
    }

    // A place that a later review turned down is not the field's, even where the right one is missing.
    correct(&home, &read(&home, &slip(3), "txt", "lot:text"), "lot", "P-553");
    correct(&home, &read(&home, &slip(4), "txt", "lot:text"), "lot", "K-904");
    assert_eq!(read(&home, &slip(5), "txt", "lot:text")["values"]["lot"], "K-905");
    assert_eq!(read(&home, &slip(6).replace("Tk: K-906\n", ""), "txt", "lot:text")["values"]["lot"], Value::Null);
}

#[test]
fn filling_in_a_missed_value_fills_in_its_layouts_others() {
    let home = Home::new();
    for name in ["Ann Reed", "Bo Lund", "Cy Moor"] {
        let slip = format!("Harrow Mills\nGoods inward slip\nZq: {name}\nKeep this slip with the goods.\n");
        home.file(&format!("in/{name}.txt"), slip);
    }
    let lines = extract(&home, "in", &["--field", "inspector:text"]);
    assert!(lines.iter().all(|line| line["fields"]["inspector"]["status"] == "absent"), "{lines:?}");
    assert_eq!(correct(&home, &lines[0], "inspector", "Ann Reed")["settled"], 2);
    let run = json(&home, &["runs"])[0]["id"].as_str().unwrap().to_owned();
    let last = || home.run(&["export", &run, "--format", "jsonl"]).ok().lines()[2]["inspector"].clone();
    assert_eq!(last(), "Cy Moor");
    json(&home, &["lessons", "forget", "--all"]);
    assert_eq!(last(), Value::Null);
}
