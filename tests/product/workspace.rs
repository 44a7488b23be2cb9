//! `read`, `ls`, `write`, `edit` and `bash`, called from scripts.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use readback_testkit::{Home, Terminal, eventually};
use serde_json::{Value, json};

const IN_WORKSPACE: [&str; 3] = ["--workspace", ".", "--yes"];

/// What each call gives, in turn. A failure gives `error: ` and its message.
pub fn results(home: &Home, calls: &[&str]) -> Vec<Value> {
    let caught =
        Vec::from_iter(calls.iter().map(|call| format!("await tools.{call}.catch((e) => `error: ${{e.message}}`)")));
    let mut report = home.script(&format!("return [{}]", caught.join(",\n")), &IN_WORKSPACE);
    assert_eq!(report["ok"], true, "{report}");
    serde_json::from_value(report["value"].take()).unwrap()
}

#[track_caller]
pub fn assert_error(result: &Value, words: &str) {
    assert!(result.as_str().is_some_and(|text| text.starts_with("error: ") && text.contains(words)), "{result}");
}

fn saved(home: &Home, name: &str) -> String {
    fs::read_to_string(home.folder().join(name)).unwrap()
}

#[test]
fn read_and_ls_take_pis_arguments_and_need_no_approval() {
    let home = Home::new();
    home.file("b.txt", "one\ntwo\nthree\n");
    home.file("Alpha/dot.png", b"\xff\xd8\xff, a JPEG under the wrong name");
    let code = r#"return [await tools.ls({}), await tools.ls({ path: "Alpha" }), await tools.read({ path: "b.txt" }),
        await tools.read({ path: "b.txt", offset: 2, limit: 1 }), (await tools.read({ path: "Alpha/dot.png" })).mimeType]"#;
    let part = "two\n\n[1 more lines in file. Use offset=3 to continue.]";
    let expected = json!(["Alpha/\nb.txt", "dot.png", "one\ntwo\nthree\n", part, "image/jpeg"]);
    assert_eq!(home.script(code, &["--workspace", "."])["value"], expected);

    let refused = home.script(r#"await tools.write({ path: "c", content: "" })"#, &["--workspace", "."]);
    assert!(refused["error"].as_str().unwrap().contains("--allow write"), "{refused}");
    assert!(home.error(r#"await tools.read({ path: "b.txt" })"#).contains("workspace"));
}

#[test]
fn no_path_or_link_leads_out_of_the_workspace() {
    let home = Home::new();
    let outside = home.folder().with_file_name("outside");
    fs::create_dir(&outside).unwrap();
    fs::write(outside.join("private.txt"), "private").unwrap();
    let inside = home.file("notes/inside.txt", "inside");
    let links = [
        ("out", outside.clone()),
        ("relative", "../outside/private.txt".into()),
        ("dangling", outside.join("new.txt")),
        ("in", inside.clone()),
    ];
    links.into_iter().for_each(|(name, target)| symlink(target, home.folder().join(name)).unwrap());

    let escapes = [
        r#"read({ path: "../outside/private.txt" })"#,
        r#"read({ path: "notes/../../outside/private.txt" })"#,
        &format!("read({{ path: {} }})", json!(outside.join("private.txt"))),
        r#"read({ path: "out/private.txt" })"#,
        r#"read({ path: "relative" })"#,
        r#"ls({ path: ".." })"#,
        r#"ls({ path: "out" })"#,
        r#"write({ path: "out/new.txt", content: "x" })"#,
        r#"write({ path: "dangling", content: "x" })"#,
        r#"write({ path: "fresh/../../outside/new.txt", content: "x" })"#,
        r#"edit({ path: "relative", edits: [{ oldText: "private", newText: "x" }] })"#,
    ];
    results(&home, &escapes).iter().for_each(|result| assert_error(result, "outside the workspace"));
    assert_eq!(fs::read_dir(&outside).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(outside.join("private.txt")).unwrap(), "private");

    let within = [
        r#"read({ path: "in" })"#,
        r#"read({ path: "notes/../in" })"#,
        &format!("read({{ path: {} }})", json!(inside)),
    ];
    assert_eq!(results(&home, &within), ["inside"; 3]);
}

#[test]
fn an_edit_changes_only_what_it_quotes() {
    let home = Home::new();
    let file = home.file("run.sh", "\u{feff}a = “1”  \r\nb = 2\r\nb = 2\r\nlast");
    fs::set_permissions(&file, fs::Permissions::from_mode(0o755)).unwrap();
    let outcomes = results(
        &home,
        &[
            r#"edit({ path: "run.sh", edits: [{ oldText: "last", newText: "x" }, { oldText: "b = 2", newText: "y" }] })"#,
            r#"edit({ path: "run.sh", edits: [{ oldText: "missing", newText: "x" }] })"#,
            r#"edit({ path: "run.sh", edits: [{ oldText: "las", newText: "x" }, { oldText: "ast", newText: "y" }] })"#,
            r#"edit({ path: "run.sh" })"#,
            r#"edit({ path: "run.sh", edits: [{ oldText: '"1"\nb', newText: "$&\nc" }] })"#,
            r#"edit({ path: "run.sh", oldText: "\nlast", newText: "\nend" })"#,
        ],
    );
    for (outcome, cause) in outcomes.iter().zip(["more than once", "is not in run.sh", "overlap", "oldText"]) {
        assert_error(outcome, cause);
    }
    assert_eq!(saved(&home, "run.sh"), "\u{feff}a = $&\r\nc = 2\r\nb = 2\r\nend");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o755);
}

#[test]
fn parallel_edits_of_one_file_all_land() {
    let home = Home::new();
    let code = r#"const names = [..."abcdefghij"], path = "new/folder/list.txt";
        await tools.write({ path, content: names.join("") });
        await Promise.all(names.map((name) => tools.edit({ path, edits: [{ oldText: name, newText: name.toUpperCase() }] })));"#;
    assert_eq!(home.script(code, &IN_WORKSPACE)["ok"], true);
    assert_eq!(saved(&home, "new/folder/list.txt"), "ABCDEFGHIJ");
    assert_eq!(fs::read_dir(home.folder().join("new/folder")).unwrap().count(), 1);
}

#[test]
fn a_change_is_approved_by_its_diff() {
    let home = Home::new();
    home.file("note.txt", "keep\nold\n");
    let code = r#"await tools.edit({ path: "note.txt", edits: [{ oldText: "old", newText: "new" }] });
        await tools.write({ path: "note.txt", content: "gone\n" });"#;
    home.file("change.js", code);
    let mut terminal = Terminal::start(home.command(&["script", "change.js", "--workspace", "."]));
    let question = terminal.answer("y");
    assert!(question.contains("-old") && question.contains("+new"), "{question}");
    let question = terminal.answer("n");
    assert!(question.contains("-keep") && question.contains("+gone"), "{question}");
    terminal.finish().fails(1, &["declined"]);
    assert_eq!(saved(&home, "note.txt"), "keep\nnew\n");
}

#[test]
fn bash_gives_output_and_status_and_keeps_both_ends_of_a_flood() {
    let home = Home::new();
    home.file("here.txt", "");
    let calls = [
        r#"bash({ command: "ls; cat; echo oops >&2; exit 3" })"#,
        r#"bash({ command: "echo begun; sleep 600", timeout: 2 })"#,
        r#"bash({ command: "echo first; yes 한🧾 | head -c 40000000; echo last" })
            .then(({ output, truncated }) => [output.slice(0, 5), output.slice(-5), truncated, output.length < 17e6, output.includes("bytes left out]")])"#,
    ];
    let outcomes = results(&home, &calls);
    assert_eq!((&outcomes[0]["output"], &outcomes[0]["exit_code"]), (&json!("here.txt\noops\n"), &json!(3)));
    assert_error(&outcomes[1], "begun\n\nCommand timed out after 2 seconds");
    assert_eq!(outcomes[2], json!(["first", "last\n", true, true, true]));
}

#[cfg(target_os = "linux")]
#[test]
fn bash_ends_with_its_children_on_stop_and_when_we_are_killed() {
    for signal in ["-INT", "-KILL"] {
        let home = Home::new();
        // `timeout` moves to a process group of its own.
        let command = "trap '' INT TERM HUP; sleep 600 & a=$!; timeout 600 sleep 600 & echo $$ $a $! > ids; wait";
        let code = format!("await tools.bash({{ command: {} }})", json!(command));
        let mut script = home.spawn(&[&["script", "-"], &IN_WORKSPACE[..]].concat(), &code);
        let ids = eventually("the children", || {
            fs::read_to_string(home.folder().join("ids")).ok().filter(|ids| ids.ends_with('\n'))
        });
        assert!(Command::new("kill").args([signal, &script.id().to_string()]).status().unwrap().success());
        script.wait().unwrap();
        let is_alive =
            |id: &str| fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| !stat.contains(") Z "));
        eventually(signal, || (!ids.split_whitespace().any(is_alive)).then_some(()));
    }
}
