//! Scripts that run by themselves, and the notifications that they send on a real message bus.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command};

use readback_store::Store;
use readback_testkit::{Home, Keychain, Output, eventually, example, tests_path};
use serde_json::{Value, json};

use crate::harness::Window;

struct Notifications {
    bus: Keychain,
    monitor: Child,
    log: PathBuf,
}

impl Notifications {
    fn watch(home: &Home) -> Self {
        let (bus, log) = (Keychain::start(), home.path().with_file_name("bus.log"));
        let mut monitor = Command::new("dbus-monitor");
        monitor.args(["--address", &bus.address, "member=Notify"]).stdout(File::create(&log).unwrap());
        let notifications = Self { monitor: monitor.spawn().unwrap(), bus, log };
        notifications.wait_for("NameLost");
        notifications
    }

    async fn open_window(&self, home: &Home) -> Window {
        Window::open_with(&home.path(), &[("DBUS_SESSION_BUS_ADDRESS", &self.bus.address)]).await
    }

    fn count(&self, words: &str) -> usize {
        fs::read_to_string(&self.log).unwrap().matches(words).count()
    }

    #[track_caller]
    fn wait_for(&self, words: &str) {
        eventually(words, || (self.count(words) > 0).then_some(()));
    }
}

impl Drop for Notifications {
    fn drop(&mut self) {
        let _ = self.monitor.kill().and_then(|()| self.monitor.wait());
    }
}

fn save(home: &Home, name: &str, code: &str) {
    home.run_with_input(&["scripts", "save", name, "-"], code).ok();
}

/// The oldest first.
fn statuses(home: &Home, script: &str) -> Vec<Value> {
    let runs = home.run(&["runs", "--limit", "1000", "--json"]).ok().json();
    runs.as_array()
        .unwrap()
        .iter()
        .rev()
        .filter(|run| run["title"] == script)
        .map(|run| run["status"].clone())
        .collect()
}

/// As if Readback had been closed for three years.
async fn miss_times_of(home: &Home, script: &str) {
    let store = Store::open(&home.path()).await.unwrap();
    let mut row = store.schedules().await.unwrap().into_iter().find(|row| row.script == script).unwrap();
    row.since -= 3 * 366 * 24 * 3_600_000;
    store.save_schedule(&row).await.unwrap();
    store.close().await.unwrap();
}

#[tokio::test]
async fn a_schedule_waits_for_its_answer_never_overlaps_and_repeats_no_effect_after_a_crash() {
    let home = Home::new().with_tracker(json!({"env": {"QUIRKS": "hang"}}));
    let notifications = Notifications::watch(&home);
    save(&home, "tidy", "await tools.linear.close_issue({ issueId: inputs.issue })");
    save(&home, "broken", "throw new Error('<b>no</b> & never')");
    home.run(&["scripts", "schedule", "broken", "every second"]).ok();

    let mut window = notifications.open_window(&home).await;
    window.navigate(json!({"screen": "scripts", "name": "tidy"})).await;
    window.fill("inputs.issue", "hang-1").await;
    window.click("Set a schedule").await;
    window.fill("When", "every other monday").await;
    window.wait_for("is not a schedule that Readback can keep exactly").await;
    window.fill("When", "every weekday at 7:30pm").await;
    window.wait_for("At 19:30, on Monday, Tuesday").await;
    window.check_appearance("scripts-schedule").await;
    window.fill("When", "every second").await;
    window.click("Save the schedule").await;
    window.wait_for("Run close_issue").await;
    notifications.wait_for("“tidy” has a question");
    notifications.wait_for("&lt;b&gt;no&lt;/b&gt; &amp; never");

    // While the question waits, the times of both scripts come and go, in two windows.
    let second = notifications.open_window(&home).await;
    let failures = statuses(&home, "broken").len();
    eventually("more turns", || (statuses(&home, "broken").len() > failures + 2).then_some(()));
    home.run(&["script", "tidy", "--yes"]).fails(1, &["is running on its schedule"]);
    assert_eq!(statuses(&home, "tidy"), ["running"]);
    assert!(notifications.count("“broken” failed") <= 2, "each window tells of it once at most");
    second.kill().await;
    drop(second);
    home.run(&["scripts", "delete", "broken"]).ok();

    // A missed turn that was cut short is taken again while it has had no effect, and then no more.
    window.kill().await;
    home.run(&["scripts", "schedule", "tidy", "@yearly"]).ok();
    miss_times_of(&home, "tidy").await;
    window.launch(&crate::harness::program()).await;
    window.wait_for("A question waits").await;
    window.restart().await;
    window.navigate(json!({"screen": "scripts", "name": "tidy"})).await;
    window.click("Allow once").await;
    eventually("the effect", || (home.effects() == ["close_issue hang-1"]).then_some(()));
    window.restart().await;
    notifications.wait_for("“tidy” was interrupted");
    window.navigate(json!({"screen": "scripts", "name": "tidy"})).await;
    window.wait_until("document.querySelector('[aria-label=Schedule]')?.innerText.includes('Interrupted')").await;
    window.check_appearance("scripts-scheduled").await;
    assert_eq!(statuses(&home, "tidy"), ["interrupted"; 3]);
    assert_eq!(home.effects().len(), 1);
}

#[tokio::test]
async fn the_ledger_recipe_makes_up_for_missed_mornings_once_and_reads_only_new_mail() {
    let home = Home::new();
    let mail = |id: &str, body: &str| home.file(&format!("inbox/{id}"), format!("Subject: Your invoice\n\n{body}\n"));
    let first = mail("m1", "Total: $42.10\nDue: 1 March 2026");
    mail("m2", "Total: $18.00\nDue: 2 March 2026\n\nTotal: $81.00");
    let server = json!({"command": "node", "args": [tests_path("stand-ins/mail.mjs"), first.parent()]});
    home.set("mcp.json", &["mcpServers", "mail"], server);
    let recipe = |language| example("schedules.md", "Every morning, read new mail into a ledger", language);
    home.file("ledger.js", recipe("js"));
    let mut shell = Command::new("sh");
    shell.args(["-ec", &format!("readback() {{ \"$0\" \"$@\"; }}\n{}", recipe("sh"))]).arg(Home::program());
    Output::from(shell.current_dir(home.folder()).env("READBACK_HOME", home.path()).output().unwrap()).ok();
    miss_times_of(&home, "ledger").await;

    let notifications = Notifications::watch(&home);
    let window = notifications.open_window(&home).await;
    notifications.wait_for("“ledger” has 1 new field to review");
    window.navigate(json!({"screen": "scripts", "name": "ledger"})).await;
    window.click("Last:").await;
    window.wait_for("2 new").await;
    window.screenshot("scripts-ledger").await;
    assert_eq!(statuses(&home, "ledger"), ["ok"]);

    mail("m3", "Total: $7.00\nDue: 3 March 2026");
    let has_run = |count| eventually("the run", || (statuses(&home, "ledger") == vec!["ok"; count]).then_some(()));
    miss_times_of(&home, "ledger").await;
    has_run(2);
    let ledger = home.value("return (await readCollection('ledger')).map((row) => [row.id, row.values.total?.amount])");
    assert_eq!(ledger, json!([["m1", 42.1], ["m2", null], ["m3", 7]]));
    let latest = home.run(&["scripts", "schedule", "ledger", "--json"]).ok().json();
    assert_eq!(latest["last"]["tally"]["calls"], 4, "the ledger, the search, and one mail fetched and read");

    // The clock was a year ahead when the schedule was last changed.
    let store = Store::open(&home.path()).await.unwrap();
    let mut row = store.schedules().await.unwrap().remove(0);
    (row.cron, row.since) = ("0 0 1 1 *".into(), row.since + 366 * 24 * 3_600_000);
    store.save_schedule(&row).await.unwrap();
    store.close().await.unwrap();
    let next = || home.run(&["scripts", "schedule", "ledger", "--json"]).ok().json()["next"].as_i64();
    eventually("the right year", || next().filter(|next| *next <= row.since));

    let folder = home.file("gone/note.txt", "").parent().unwrap().to_owned();
    home.run(&["scripts", "schedule", "ledger", "--workspace", "gone"]).ok();
    fs::remove_dir_all(folder).unwrap();
    miss_times_of(&home, "ledger").await;
    window.wait_for("Its last run could not start.").await;
    notifications.wait_for("“ledger” failed");
    assert_eq!(notifications.count("to review"), 1);
}
