//! `local/classifier`.

use std::collections::BTreeMap;

use readback_testkit::Home;
use serde_json::json;

#[test]
fn answers_a_choice_a_score_and_a_yes_or_no() {
    let questions = json!({
        "team": {"type": "choice", "instructions": "Which team should answer?",
                 "criteria": {"billing": "Charges and refunds", "shipping": "Delivery of parcels", "other": null}},
        "heat": {"type": "score", "instructions": "How annoyed is the writer?", "criteria": ["Calm", "Annoyed", "Furious"]},
        "refund": {"type": "bool", "instructions": "Is the customer asking for a refund?"},
    });
    let states = json!([
        {"body": "You charged my card twice AGAIN. This is outrageous, give me my money back!"},
        "Hello, could you tell me which day the parcel will reach me? Thank you.",
    ]);
    let answers =
        Home::new().value(&format!("return Promise.all({states}.map((state) => classify(state, {questions})))"));
    let number = |at: usize, question: &str, key: &str| answers[at][question][key].as_f64().unwrap();

    assert_eq!([&answers[0]["team"]["choice"], &answers[1]["team"]["choice"]], ["billing", "shipping"]);
    assert!(number(0, "heat", "score") > 1.0 && number(1, "heat", "score") < 0.8, "{answers}");
    assert!(number(0, "refund", "probability") > 0.7 && number(1, "refund", "probability") < 0.2, "{answers}");
}

#[test]
fn many_labels_do_not_hide_an_answer_late_in_the_text() {
    let opening =
        "Thank you for the notes from last week, which I have passed on to everyone who was away. ".repeat(14);
    let text = format!("{opening}\nOur dog has been vomiting since Sunday, and I need to take her to the vet today.");
    let topics = "taxes football cooking music banking weather politics software gardening cars travel films fashion \
        chess mining sailing printing pets";
    let question = |count: usize| {
        let labels = topics.split(' ').rev().take(count).map(|topic| (topic, format!("Anything to do with {topic}")));
        json!({"type": "choice", "instructions": "What is it about?", "criteria": BTreeMap::from_iter(labels)})
    };
    let questions = json!({"nine": question(9), "eighteen": question(18)});
    let answers = Home::new().value(&format!("return classify({}, {questions})", json!(text)));
    for id in ["nine", "eighteen"] {
        assert!(answers[id]["probabilities"]["pets"].as_f64().unwrap() > 0.5, "{answers}");
    }
}
