//! `local/classifier`.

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
