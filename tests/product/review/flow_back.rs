//! Corrections reach a replay and the chat model.

use readback_testkit::Orders;
use readback_testkit::providers::{Providers, Turn};
use serde_json::json;

use super::review;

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

#[test]
fn the_chat_model_is_told_of_a_correction_once() {
    let providers =
        Providers::start([Turn::script(Orders::SUM), Turn::say("Done."), Turn::say("Oh."), Turn::say("Yes.")]);
    let Orders { home, services } = Orders::new(json!({}));
    let orders = Orders { home: home.with_providers(&providers), services };
    orders.home.run(&["chat", "--workspace", "orders", "Add them up."]).ok();
    review(&orders, &["correct", orders.open()[0]["id"].as_str().unwrap(), "40.5"]);

    let sessions = orders.home.run(&["session", "list", "--json"]).ok().json();
    for _ in 0..2 {
        orders.home.run(&["chat", "--session", sessions[0]["id"].as_str().unwrap(), "And now?"]).ok();
        let request = providers.last_request();
        assert_eq!(request.matches("is 40.5, not null").count(), 1, "{request}");
    }
}
