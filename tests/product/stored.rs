//! `store` under runs side by side, and the space that its old values take.

use readback_testkit::{Home, Output, eventually};
use serde_json::{Value, json};

fn record_bytes(home: &Home) -> u64 {
    home.path().join("readback.db").metadata().unwrap().len()
}

fn replay(home: &Home, report: &Value) -> Output {
    home.run(&["replay", report["run"].as_str().unwrap(), "--json"])
}

#[test]
fn runs_side_by_side_each_store_their_write_or_say_that_they_did_not() {
    let home = Home::new();
    let code = "const seen = load('seen') ?? [];
                for (let n = 0; n < 30; n++) await tools.ls({});
                store('seen', [...seen, inputs.id]);
                return seen";
    home.file("add.js", code);
    home.run(&["scripts", "save", "add", "add.js"]).ok();
    let session = home.script("", &[])["session"].take();
    for script in [&["add"][..], &["add.js", "--session", session.as_str().unwrap()]] {
        let add = |id: usize| {
            home.spawn(
                &[&["script", "--workspace", ".", "--json", "--input", &format!("id:={id}")], script].concat(),
                "",
            )
        };
        let finish = |child: std::process::Child| Output::from(child.wait_with_output().unwrap()).json();
        let reports = [0, 1, 2, 3].map(add).map(finish);
        let mut stored: Vec<usize> = serde_json::from_value(finish(add(9))["value"].take()).unwrap();
        stored.sort();
        assert_eq!(stored, Vec::from_iter((0..4).filter(|id| reports[*id]["ok"] == true)));
        assert!(reports.iter().all(|it| it["ok"] == true || it["error"].as_str().unwrap().contains("Another run")));
    }
}

#[test]
fn a_resumed_run_whose_value_has_moved_on_says_that_it_stored_nothing() {
    let home = Home::new();
    let code = "const n = load('n') ?? 0; await tools.read({ path: inputs.needs }); store('n', n + 1); return n";
    let run =
        |needs: &str| home.script(code, &["--save", "count", "--workspace", ".", "--input", &format!("needs={needs}")]);
    home.file("here", "x");
    let failed = run("later");
    assert_eq!(run("here")["value"], 0);
    home.file("later", "x");
    assert!(replay(&home, &failed).json()["error"].as_str().unwrap().contains("Another run stored \"n\""));
    assert_eq!(run("here")["value"], 1);
}

#[test]
fn a_write_that_comes_between_a_load_and_its_store_is_not_overwritten() {
    let home = Home::new().with_tracker(json!({}));
    let session = home.script("store('n', 1)", &[])["session"].take();
    let session = ["--session", session.as_str().unwrap()];
    let code = "const n = load('n');
        await tools.linear.close_issue({ issueId: 'loaded' });
        while (!(await tools.read({ path: 'go' }).catch(() => false))) await tools.linear.wait({ ms: 20 });
        store('n', n + 1)";
    let slow = home.spawn(&[&["script", "-", "--yes", "--workspace", "."][..], &session].concat(), code);
    eventually("the load", || home.effects().pop());
    assert_eq!(home.script("store('n', 50)", &session)["ok"], true);
    home.file("go", "x");
    Output::from(slow.wait_with_output().unwrap()).fails(1, &["nothing was stored", "already took effect"]);
    assert_eq!(home.script("return load('n')", &session)["value"], 50);
}

#[test]
fn old_values_are_bounded_shown_and_freed() {
    let home = Home::new();
    let code = "const { n = 0 } = load('all') ?? {}; store('all', { n: n + 1, ids: 'x'.repeat(3e6) }); return n";
    let runs = Vec::from_iter((0..8).map(|_| home.script(code, &["--save", "daily"])));
    assert!(record_bytes(&home) < 11 << 20, "{}", record_bytes(&home));
    for _ in 0..2 {
        assert_eq!(replay(&home, &runs[7]).ok().json()["value"], 7);
    }
    assert!(replay(&home, &runs[1]).json()["error"].as_str().unwrap().contains("no longer kept"));

    let largest = home.run(&["session", "disk", "--json"]).ok().json()[0].take();
    assert!(largest["id"] == "script:daily" && largest["bytes"].as_u64().unwrap() > 6_000_000, "{largest}");
    home.run(&["scripts", "delete", "daily"]).ok();
    assert!(record_bytes(&home) < 1 << 20);
    assert!(replay(&home, &runs[7]).json()["error"].as_str().unwrap().contains("was deleted"));
}

#[test]
fn a_run_takes_no_room_for_the_keys_that_it_leaves_alone() {
    let home = Home::new();
    home.script("for (let n = 0; n < 3000; n++) store(`seen ${n}`, true)", &["--save", "keys"]);
    let later = home.script("return load('seen 7')", &["--save", "keys"]);
    let disk = home.run(&["session", "disk", "--json"]).ok().json();
    let own = disk.as_array().unwrap().iter().find(|row| row["id"] == later["session"]).unwrap();
    assert!(later["value"] == true && own["bytes"].as_u64().unwrap() < 2000, "{disk}");
}
