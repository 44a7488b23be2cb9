//! What the model is told before it has asked anything.

use readback_testkit::Home;
use readback_testkit::providers::Turn;
use serde_json::json;

use super::Chat;
use crate::codemode::assert_says;

#[test]
fn the_whole_first_request_is_small_and_gives_the_shapes_of_results() {
    let chat = Chat::new([Turn::say("Hello.")]).with_tracker(json!({"env": {"EXTRA_TOOLS": "17"}}));
    assert_eq!(chat.home.value("return Object.keys(tools.mcp__linear).length"), 26);
    chat.say(&["Hello."]);
    let request = chat.providers.last_request();
    assert!(request.len() < 5000, "{} bytes: {request}", request.len());
    let shapes = ["{amount, currency}", "array of row objects", "withheld", "readCollection", "openFields", "PDFs"];
    assert_says(&request, &shapes);
    assert_says(&request, &["mcp__linear: list_issues, list_comments"]);
}

#[test]
fn a_saved_script_that_the_user_ran_in_the_conversation_is_told_once() {
    let chat = Chat::new([Turn::say("Hello.")]);
    let session = chat.say(&["Hello."]).session();
    chat.home.run_with_input(&["scripts", "save", "tides", "-"], "return 'high at ' + 'noon'").ok();
    chat.home.run(&["script", "tides", "--session", &session]).ok();
    for _ in 0..2 {
        assert_eq!(chat.go_on(&session, &["What did it give?"]).matches("high at noon").count(), 1);
    }
}

#[test]
fn a_wrong_field_type_is_answered_with_the_right_form() {
    let code = r#"const wrong = ["boolean", { type: "enum", values: ["a"] }, [{ name: "text" }], { type: "array" }, "float"];
        return Promise.all(wrong.map((a) => extract("A: 1", { a }).catch(String)));"#;
    let home = Home::new();
    assert_eq!(
        home.value("return (await extract('Carrier: DHL', { carrier: 'string' })).values"),
        json!({"carrier": "DHL"})
    );
    let errors = home.value(code);
    let forms = [r#""type": "bool""#, r#""type": "choice""#, r#""type": "table""#, r#""type": "table""#, "`money`"];
    for (error, form) in errors.as_array().unwrap().iter().zip(forms) {
        assert_says(error.as_str().unwrap(), &[r#"Field "a""#, form]);
    }
}
