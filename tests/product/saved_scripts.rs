//! A script that calls a saved one.

use readback_testkit::Home;
use serde_json::{Value, json};

use crate::codemode::assert_says;

fn save(home: &Home, name: &str, code: &str) {
    home.run_with_input(&["scripts", "save", name, "-"], code).ok();
}

#[test]
fn a_called_script_passes_the_gate_keeps_its_own_store_and_is_replayed_as_it_was() {
    const CLOSE: &str = "const closed = load('closed') ?? [];
        try { if (closed.includes(inputs.id)) exit(); } catch {}
        store('closed', [...closed, inputs.id]);
        await tools.linear.close_issue({ issueId: inputs.id });
        return closed.length + 1;";
    let home = Home::new().with_tracker(json!({}));
    save(&home, "close", CLOSE);
    let alone = |id: &str| home.run(&["script", "close", "--json", "--yes", "--input", &format!("id={id}")]).json();
    assert_eq!(alone("RB-1")["value"], 1);

    let refused = home.value("return runScript('close', { id: 'RB-2' }).catch(String)");
    assert_says(refused.as_str().unwrap(), &[r#"In the saved script "close""#, "needs approval"]);
    let caller =
        "const counts = [];\nfor (const id of ['RB-1', 'RB-2', 'RB-2'])\ncounts.push(await runScript('close', { id }));
                  return [counts, load('closed')];";
    let report = home.script(caller, &["--yes"]);
    assert_eq!(report["value"], json!([[null, 2, null], null]), "{report}");
    let calls = Vec::from_iter(home.trace(&report).iter().map(|call| json!([call["name"], call["line"]])));
    let expected = ["run_script", "run_script", "mcp__linear__close_issue", "run_script"];
    assert_eq!(calls, expected.map(|name| json!([name, 3])));
    assert_eq!([alone("RB-2")["value"].take(), alone("RB-3")["value"].take()], [Value::Null, json!(3)]);

    save(&home, "close", "return load('closed')");
    let replay = home.run(&["replay", report["run"].as_str().unwrap(), "--json"]).ok().json();
    assert_eq!(replay["value"], report["value"]);
    assert_eq!(home.value("return runScript('close')"), json!(["RB-1", "RB-2", "RB-3"]));
    assert_eq!(home.effects(), ["close_issue RB-1", "close_issue RB-2", "close_issue RB-3"]);
}

#[test]
fn a_called_script_fails_with_its_own_line_and_never_calls_itself() {
    let home = Home::new();
    save(&home, "ping", "return runScript('pong')");
    save(&home, "pong", "\nreturn runScript('ping')");
    save(&home, "count", "store('n', (load('n') ?? 0) + 1);\nawait readScript('ping');\nif (inputs.fail) null.x;");
    assert_says(&home.error("await runScript('ping')"), &["ping → pong → ping"]);
    home.run(&["script", "ping"]).fails(1, &["cannot call itself"]);
    assert_says(&home.error("await runScript('count', { fail: 1 })"), &["line 1:", r#""count", line 3: TypeError"#]);
    save(&home, "slow", "load('n');\nfor (let n = 0; n < 50; n++) await readScript('ping');\nstore('n', 1)");
    assert_says(&home.error("await Promise.all([1, 2].map(() => runScript('slow')))"), &["once at a time"]);
    save(&home, "leave", "try { await api(); exit(); } finally { text('went on'); }");
    let left = home.script("await runScript('leave');\nreturn 1", &[]);
    assert_eq!([&left["value"], &left["output"]], [&json!(1), &json!([])]);
    assert_says(&home.error("await runScript('cont')"), &[r#"No script is saved as "cont""#]);

    let first =
        home.run_with_input(&["script", "-", "--json", "--input", "a=1", "--input", "b=2"], "return inputs").json();
    let replay = home.run(&["replay", first["run"].as_str().unwrap(), "--json", "--input", "b:=3"]).json();
    assert_eq!(replay["value"], json!({"a": "1", "b": 3}));
}
