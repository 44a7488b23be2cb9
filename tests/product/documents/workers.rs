//! One worker process reads many files.

use readback_testkit::Home;
use serde_json::{Value, json};

/// What `code` returns. It has `read(number)` for a mail's last line, and `workers()` for the ids of the file workers.
fn with_mails(code: &str) -> Value {
    let home = Home::new();
    for number in 0..4 {
        home.file(&format!("{number}.eml"), format!("From: a@example.com\nSubject: Hi\n\nOrder {number}\n"));
    }
    let helpers = r#"
        const bash = async (command) => (await tools.bash({ command })).output.split("\n").filter(Boolean);
        const read = async (number) => (await tools.read({ path: `${number}.eml` })).trim().split("\n").pop();
        const workers = () => bash(`for id in $(cat /proc/$PPID/task/*/children); do
            grep -qsa 'document-[w]orker' /proc/$id/cmdline && echo $id; done`);"#;
    let mut report = home.script(&format!("{helpers}\n{code}"), &["--workspace", ".", "--yes"]);
    assert_eq!(report["ok"], true, "{report}");
    report["value"].take()
}

#[test]
fn files_in_turn_share_a_worker_which_ends_when_no_more_come() {
    let found = with_mails(
        "const texts = [await read(0)];
        const first = await workers();
        texts.push(await read(1), await read(2));
        const later = await workers();
        for (let tries = 0; tries < 600 && (await workers()).length; tries++) await bash('sleep 0.1');
        return { texts, first, later, atRest: await workers(), afterwards: await read(3) };",
    );
    assert_eq!(found["texts"], json!(["Order 0", "Order 1", "Order 2"]));
    assert_eq!(found["first"].as_array().unwrap().len(), 1);
    assert_eq!(found["later"], found["first"]);
    assert_eq!((&found["atRest"], &found["afterwards"]), (&json!([]), &json!("Order 3")));
}

#[test]
fn a_worker_that_dies_between_two_files_costs_neither() {
    let found = with_mails(
        "const before = await read(0);
        const [first] = await workers();
        await bash(`kill -KILL ${first}`);
        return [before, await read(1), (await workers()).map((id) => id === first)];",
    );
    assert_eq!(found, json!(["Order 0", "Order 1", [false]]));
}

#[test]
fn a_worker_that_is_stuck_at_rest_does_not_hold_up_the_exit() {
    let id = with_mails("await read(0); const [id] = await workers(); await bash(`kill -STOP ${id}`); return id;");
    assert!(!std::path::Path::new("/proc").join(id.as_str().unwrap()).exists());
}
