//! Corrections reach a replay and the chat model.

use readback_testkit::Orders;
use readback_testkit::providers::{Providers, Turn};
use serde_json::json;

use super::review;
use crate::codemode::assert_says;

#[test]
fn a_replay_has_the_reviews_and_reads_nothing_again() {
    let orders = Orders::new(json!({}));
    let run = orders.sum();
    let export = |run: &str| orders.home.run(&["export", run]).ok();
    assert!(!export(&run).stderr.contains("replay"));

    let total = orders.open()[0]["id"].as_str().unwrap().to_owned();
    review(&orders, &["correct", &total, "40"]);
    assert!(export(&run).stderr.contains(&format!("readback replay {run}")));

    std::fs::remove_file(orders.home.folder().join("orders/a.txt")).unwrap();
    let replay = orders.home.run(&["replay", &run, "--json"]).ok().json();
    let replay = replay["run"].as_str().unwrap();
    let exported = export(replay);
    assert_eq!(exported.stdout, "name,total\na.txt,40\nb.txt,\nc.txt,1200\nd.txt,7\n");
    assert!(!exported.stderr.contains("replay") && exported.stderr.contains("3 fields are still open"));
    assert_eq!(orders.services.seen()["extracts"].as_array().unwrap().len(), 4);
    assert_eq!(orders.open().len(), 3);

    // An undo puts the replay out of date in its turn, and the first run right again.
    review(&orders, &["undo", &total]);
    assert!(export(replay).stderr.contains("replay") && !export(&run).stderr.contains("replay"));
}

/// A session in which the model has added up the orders.
fn chat_about_orders() -> (Orders, Providers, String) {
    let providers = Providers::start([Turn::script(Orders::SUM), Turn::say("Done.")]);
    let Orders { home, services } = Orders::new(json!({}));
    let orders = Orders { home: home.with_providers(&providers), services };
    orders.home.run(&["chat", "--workspace", "orders", "Add them up."]).ok();
    let session = orders.home.run(&["session", "list", "--json"]).ok().json()[0]["id"].as_str().unwrap().into();
    (orders, providers, session)
}

fn last_told(providers: &Providers) -> String {
    let request = providers.received().pop().unwrap().body;
    request["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap().into()
}

#[test]
fn the_model_hears_what_is_withheld_lists_it_and_replays_with_the_reviews() {
    let (orders, providers, session) = chat_about_orders();
    let run = orders.last_run();
    let replay = format!(r#"{{"replay":"{run}"}}"#);
    assert_says(&last_told(&providers), &["4 values are withheld", r#""total" 2 of 4, "carrier" 2 of 4"#, &replay]);
    let other = orders.home.script(Orders::SUM, &["--workspace", "orders"]);
    assert_eq!(other["open"], 4);
    assert_eq!(orders.home.value("return openFields()"), json!([]), "another session's are not listed");

    let call = |turn: Turn| {
        providers.then([turn, Turn::say("So.")]);
        orders.home.run(&["chat", "--session", &session, "And now?"]).ok();
        last_told(&providers)
    };
    let ids = Vec::from_iter(orders.open().iter().map(|field| field["id"].as_str().unwrap().to_owned()));
    review(&orders, &["correct", &ids[0], "40.5"]);
    review(&orders, &["reject", &ids[2]]);
    let listed = call(Turn::script("return (await openFields()).map((it) => [it.label, it.field, it.guess])"));
    assert!(listed.ends_with(r#"[["a.txt","carrier","UPS"],["c.txt","carrier","ヤマト運輸"]]"#), "{listed}");
    assert_says(&providers.last_request(), &["still wait for review: 2."]);
    assert_eq!(providers.last_request().matches(&run).count(), 2, "the reviews name the run to replay");

    let replayed = call(Turn::call("codemode", json!({"replay": run})));
    assert_says(&replayed, &[r#"null: "carrier" 2 of 4."#, r#"{"name":"a.txt","total":40.5}"#]);
    assert_says(&call(Turn::call("codemode", json!({"replay": other["run"]}))), &["This session has no run"]);
    let request = providers.last_request();
    for (words, times) in [("is now 40.5, and no", 1), ("is absent from its source", 1), ("user resumed", 0)] {
        assert_eq!(request.matches(words).count(), times, "{words} in {request}");
    }
    assert_eq!((orders.open().len(), orders.services.seen()["extracts"].as_array().unwrap().len()), (2, 4));

    let elsewhere = orders.home.folder().join("elsewhere");
    std::fs::create_dir(&elsewhere).unwrap();
    let looking_back = json!({"replay": run, "code": "return tools.ls({ path: '.' })"});
    providers.then([Turn::call("codemode", looking_back), Turn::say("So.")]);
    orders.home.run(&["chat", "--session", &session, "--workspace", "elsewhere", "And here?"]).ok();
    assert_says(&last_told(&providers), &["had another workspace folder"]);
}

#[test]
fn a_value_that_a_script_gets_twice_is_open_once() {
    let orders = Orders::new(json!({}));
    let code = Orders::SUM.replace("{ label: name }", "{ label: name, collection: 'orders' }");
    let report = orders
        .home
        .script(&code.replace("return rows;", "return readCollection('orders');"), &["--workspace", "orders"]);
    assert_eq!((&report["open"], orders.open().len()), (&json!(4), 4), "{report}");
}

#[test]
fn a_review_is_told_on_a_second_try_and_so_is_a_later_replay() {
    let (orders, providers, session) = chat_about_orders();
    let (run, chat) = (orders.last_run(), |words: &str| orders.home.run(&["chat", "--session", &session, words]));
    providers.then([Turn::json(401, json!({"error": {"message": "No."}})), Turn::say("Oh."), Turn::say("I see.")]);
    assert_ne!(chat("And now?").status, Some(0));
    review(&orders, &["correct", orders.open()[0]["id"].as_str().unwrap(), "40.5"]);
    chat("--retry").ok();
    assert_says(&providers.last_request(), &["is now 40.5, and no"]);

    orders.home.run(&["replay", &run]).ok();
    chat("And now?").ok();
    orders.home.run(&["replay", &run]).ok();
    providers.then([Turn::say("Yes.")]);
    chat("Sure?").ok();
    let request = providers.last_request();
    assert_eq!(
        ["is now 40.5, and no", r#"\"total\":40.5"#].map(|told| request.matches(told).count()),
        [1, 1],
        "{request}"
    );
}
