//! The record under faults: kills, a full disk, a read-only home, and files from other versions.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Instant;

use readback_testkit::{Home, Output, Services, eventually};
use serde_json::{Value, json};
use sqlx::{Connection, SqliteConnection};

const KILLS_EACH: usize = 50;

/// The first column of each row.
#[tokio::main(flavor = "current_thread")]
async fn query(home: &Home, sql: &'static str) -> Vec<String> {
    let mut connection = SqliteConnection::connect(home.path().join("readback.db").to_str().unwrap()).await.unwrap();
    let rows = sqlx::query_scalar(sql).fetch_all(&mut connection).await.unwrap();
    connection.close().await.unwrap();
    rows
}

fn assert_sound(home: &Home) {
    assert_eq!(query(home, "PRAGMA integrity_check"), ["ok"]);
}

/// Kills each command at a seeded point of the time that the first one takes, or a little after.
/// Gives the numbers and outputs of those that had answered by then.
fn kill_each(seed: u64, command: impl Fn(usize) -> Command) -> Vec<(usize, String)> {
    let started = Instant::now();
    let mut answered = vec![(0, Output::from(command(0).output().unwrap()).ok().stdout)];
    let (mut usual, mut random) = (started.elapsed(), fastrand::Rng::with_seed(seed));
    for number in 1..=KILLS_EACH {
        let mut child = command(number).spawn().unwrap();
        std::thread::sleep(usual.mul_f64(0.2 + random.f64()));
        child.kill().unwrap();
        let output = Output::from(child.wait_with_output().unwrap());
        assert!(matches!(output.status, None | Some(0)), "{output:?}");
        let has_answered = output.status.is_some() || !output.stdout.is_empty();
        answered.extend(has_answered.then_some((number, output.stdout)));
        // Following the machine's pace keeps the kills spread over the command's whole life.
        usual = usual.mul_f64(if has_answered { 0.9 } else { 1.04 });
    }
    answered
}

#[test]
fn two_hundred_kills_lose_nothing_that_was_acknowledged() {
    let services = Services::start(json!({}));
    let home = Home::new().with_services(&services);
    let notes =
        (0..=KILLS_EACH).map(|n| json!({"id": n, "text": format!("Order total $42.10 no. {n}\nCarrier: maybe UPS")}));
    home.file("notes.jsonl", notes.map(|note| format!("{note}\n")).collect::<String>());
    let fields = home
        .run(&["extract", "notes.jsonl", "--field", "carrier:text", "--reader", Services::CLAIRIC, "--json"])
        .ok()
        .lines();
    let field = |n: usize| fields[n]["fields"]["carrier"]["id"].as_str().unwrap();
    home.file(
        "job.js",
        "for (let i = 0; i < 20; i++) await tools.ls({}); store('k' + inputs.n, true); return inputs.n",
    );
    home.run(&["scripts", "save", "job", "job.js"]).ok();

    let run = |n| home.command(&["script", "job", "--workspace", ".", "--input", &format!("n={n}"), "--json"]);
    let review = |n| home.command(&["review", "correct", field(n), &format!("Carrier {n}"), "--json"]);
    let save = |n| home.command(&["scripts", "save", &format!("script {n}"), "job.js"]);
    let add = |n| home.command(&["mcp", "add", &format!("server{n}"), "--", "no-such-program"]);
    let [runs, reviews, saves, additions] = std::thread::scope(|scope| {
        let kinds: [&(dyn Fn(usize) -> Command + Sync); 4] = [&run, &review, &save, &add];
        let mut seeds = 1..;
        kinds
            .map(|kind| (seeds.next().unwrap(), kind))
            .map(|(seed, kind)| scope.spawn(move || kill_each(seed, kind)))
            .map(|kills| kills.join().unwrap())
    });

    assert_sound(&home);
    let listed = home.run(&["runs", "--limit", "999", "--json"]).ok().json();
    assert!(listed.as_array().unwrap().iter().all(|run| run["status"] != "running"));
    let keys = query(&home, "SELECT key FROM store_values WHERE current");
    for (n, report) in &runs {
        assert_eq!(home.trace(&serde_json::from_str(report).unwrap()).len(), 20);
        assert!(keys.contains(&format!("k{n}")));
    }
    let corrections = query(&home, "SELECT value FROM reviews");
    assert!(reviews.iter().all(|(n, _)| corrections.contains(&format!("\"Carrier {n}\""))));
    let names = query(&home, "SELECT name FROM scripts");
    assert!(saves.iter().all(|(n, _)| names.contains(&format!("script {n}"))));
    let servers: Value = serde_json::from_slice(&fs::read(home.path().join("mcp.json")).unwrap()).unwrap();
    assert!(additions.iter().all(|(n, _)| servers["mcpServers"][format!("server{n}")].is_object()));
    for answered in [runs, reviews, saves, additions] {
        assert!((2..=KILLS_EACH).contains(&answered.len()), "the kills fall before and after the answer");
    }
}

/// A home with one saved value, and the check that it is still whole.
fn home_with_a_value() -> (Home, impl Fn(&Home)) {
    let home = Home::new();
    let first = home.script("store('kept', 7)", &[]);
    let check = move |home: &Home| {
        assert_sound(home);
        assert_eq!(home.script("return load('kept')", &["--session", first["session"].as_str().unwrap()])["value"], 7);
    };
    (home, check)
}

/// Runs a command that can write no file past 1 MiB.
fn with_little_room(home: &Home, arguments: &[&str]) -> Output {
    let mut command = home.command(arguments);
    // SAFETY: both calls are async-signal-safe.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
            libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: 1 << 20, rlim_max: 1 << 20 });
            Ok(())
        })
    };
    command.output().unwrap().into()
}

#[test]
fn a_full_disk_gives_a_clear_error_and_damages_nothing() {
    let (home, assert_whole) = home_with_a_value();
    home.file("big.js", "store('big', 'x'.repeat(4e6)); return 'computed'");
    let output = with_little_room(&home, &["script", "big.js"]).fails(1, &["not saved", "the disk has room"]);
    assert_eq!(output.stdout, "computed\n");
    assert_whole(&home);
}

#[test]
fn an_export_that_finds_no_room_leaves_the_old_file_whole() {
    let home = Home::new();
    let report = home.script("return [{ note: 'x'.repeat(2e6) }]", &[]);
    let (export, old) = (["export", report["run"].as_str().unwrap(), "-o", "link.csv"], home.file("old.csv", "kept"));
    std::os::unix::fs::symlink(&old, home.folder().join("link.csv")).unwrap();
    with_little_room(&home, &export).fails(1, &["link.csv cannot be written"]);
    assert_eq!((fs::read(&old).unwrap(), fs::read_dir(home.folder()).unwrap().count()), (b"kept".into(), 2));
    home.run(&export).ok();
    assert!(old.metadata().unwrap().len() > 2_000_000);
}

/// The home is a file system of 24 MiB, in a mount namespace of the test's own.
#[test]
#[cfg(target_os = "linux")]
fn on_a_disk_that_is_really_full_deleting_gives_the_space_back() {
    const SCENE: &str = r#"
        set -e; mount -t tmpfs -o size=24m tmpfs "$READBACK_HOME"
        readback=$0; rest=$READBACK_HOME/rest
        fill() { cat /dev/zero >> "$rest" 2> /dev/null || true; }
        room() { df --output=avail "$READBACK_HOME" | tail -1; }
        "$readback" script big.js --save kept > /dev/null
        session=$("$readback" script big.js --workspace . --input reads=1 --json | sed 's/.*"session":"\([^"]*\)".*/\1/')
        while "$readback" script small.js > /dev/null; do :; done
        fill; "$readback" session disk > /dev/null
        fill; "$readback" session delete "$session"; room
        fill; "$readback" scripts delete kept; room
        rm "$rest"; cp "$READBACK_HOME"/readback.db* .
    "#;
    if !Command::new("unshare").args(["-rm", "true"]).status().is_ok_and(|status| status.success()) {
        return eprintln!("skipped: this system allows no mount namespace");
    }
    let home = Home::new();
    home.file("big.js", "store('a', 'zzgone'.repeat(8e5)); for (let n = 0; inputs.reads && n < 600; n++) await tools.ls({ path: './'.repeat(1500) })");
    home.file("small.js", "store('a', 'x'.repeat(2.5e6))");
    let readback = home.command(&[]);
    let mut scene = Command::new("unshare");
    scene.args(["-rm", "sh", "-c", SCENE]).arg(readback.get_program()).current_dir(home.folder());
    scene.envs(readback.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let freed = Output::from(scene.output().unwrap()).ok().lines();
    assert!(freed.len() == 2 && freed.iter().all(|kib| kib.as_u64().unwrap() > 2000), "{freed:?}");

    let record = fs::read(home.folder().join("readback.db")).unwrap();
    assert!(!String::from_utf8_lossy(&record).contains("zzgonezzgone"));
    fs::write(home.path().join("readback.db"), record).unwrap();
    assert_sound(&home);
}

/// What a newer version's migration does under a process that is running.
#[test]
fn a_running_process_goes_on_saving_when_the_schema_changes_under_it() {
    let home = Home::new().with_tracker(json!({}));
    let code = "await tools.linear.close_issue({ issueId: 'RB-1' }); load('n');
        while (!(await tools.read({ path: inputs.go }).catch(() => false))) await tools.linear.wait({ ms: 20 });
        store('n', 1)";
    let run_across = |go: &str, change: &'static str| {
        let before = home.effects().len();
        let running = home.spawn(&["script", "-", "--yes", "--workspace", ".", "--input", &format!("go={go}")], code);
        eventually("the first call", || (home.effects().len() > before).then_some(()));
        query(&home, change);
        home.file(go, "x");
        Output::from(running.wait_with_output().unwrap())
    };
    let widen = "ALTER TABLE runs ADD later TEXT; ALTER TABLE calls ADD later TEXT; ALTER TABLE sources ADD later TEXT; ALTER TABLE store_values ADD later TEXT";
    run_across("a", widen).ok();

    // Rows that can never be saved are given up and reported, and hold up no others.
    let refuse =
        "CREATE TRIGGER refuse BEFORE INSERT ON last_results BEGIN SELECT RAISE(ABORT, 'no longer taken'); END";
    run_across("b", refuse).fails(1, &["no longer taken"]);
    assert_eq!(query(&home, "SELECT status FROM runs"), ["ok", "ok"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_read_only_home_gives_a_clear_error_and_damages_nothing() {
    const CAP_DAC_OVERRIDE: libc::c_ulong = 1;
    let (home, assert_whole) = home_with_a_value();
    let chmod = |mode| assert!(Command::new("chmod").args(["-R", mode]).arg(home.path()).status().unwrap().success());
    chmod("a-w");
    for arguments in [&["script", "-"][..], &["mcp", "add", "a", "--", "node"]] {
        let mut command = home.command(arguments);
        // SAFETY: the call is async-signal-safe. It makes root obey permissions, and fails harmlessly for others.
        unsafe {
            command.pre_exec(|| {
                libc::prctl(libc::PR_CAPBSET_DROP, CAP_DAC_OVERRIDE);
                Ok(())
            })
        };
        Output::from(command.output().unwrap()).fails(1, &["Permission denied", home.path().to_str().unwrap()]);
    }
    chmod("u+w");
    assert_whole(&home);
}

#[test]
fn the_record_is_private_to_its_user() {
    let home = Home::new();
    fs::remove_dir(home.path()).unwrap();
    home.value("1");
    assert_eq!(home.path().metadata().unwrap().permissions().mode() & 0o077, 0);
}

#[test]
fn a_newer_or_foreign_database_is_refused_untouched() {
    let (home, _) = home_with_a_value();
    query(&home, "INSERT INTO _sqlx_migrations VALUES (9999, 'later', CURRENT_TIMESTAMP, 1, x'00', 0)");
    let path = home.path().join("readback.db");
    for (bytes, cause) in [(fs::read(&path).unwrap(), "newer Readback"), (vec![b'x'; 5000], "not a database")] {
        fs::write(&path, &bytes).unwrap();
        home.run(&["runs"]).fails(1, &[cause]);
        assert!(fs::read(&path).unwrap() == bytes, "the file changed");
    }
}
