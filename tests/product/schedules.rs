//! Setting schedules. `tests/window/schedules.rs` lets them run.

use chrono::DateTime;
use readback_testkit::Home;
use serde_json::{Value, json};

fn with_script(home: Home) -> Home {
    home.run_with_input(&["scripts", "save", "job", "-"], "return inputs").ok();
    home
}

fn schedule(home: &Home, arguments: &[&str]) -> Value {
    home.run(&[&["scripts", "schedule", "job", "--json"], arguments].concat()).ok().json()
}

#[test]
fn words_become_the_cron_that_they_mean_or_are_refused() {
    let home = with_script(Home::new());
    for (words, cron) in [
        ("every morning", "0 8 * * *"),
        ("Every weekday at 8:30.", "30 8 * * MON-FRI"),
        ("every day at 8", "0 8 * * *"),
        ("daily at 7.30pm", "30 19 * * *"),
        ("every evening at 7:00", "0 19 * * *"),
        ("every night at 2", "0 2 * * *"),
        ("at 12 am every Sunday", "0 0 * * SUN"),
        ("Mondays, Tues, and Friday at noon and 6pm", "0 12,18 * * MON,TUE,FRI"),
        ("fri-mon at 17:45", "45 17 * * FRI,SAT,SUN,MON"),
        ("every 15 minutes on weekends", "*/15 * * * SAT,SUN"),
        ("every 6 hours", "0 */6 * * *"),
        ("every 2 seconds", "*/2 * * * * *"),
        ("on the 1st and 15th of each month at 6pm", "0 18 1,15 * *"),
        ("last day of the month at 6pm", "0 18 L * *"),
        ("first Monday of the month", "0 8 * * MON#1"),
        ("on the last Friday of each month at five pm", "0 17 * * FRI#L"),
        ("every two hours", "0 */2 * * *"),
        ("once a day", "0 8 * * *"),
        ("daily 9:00", "0 9 * * *"),
        ("8 a.m. every Thurs", "0 8 * * THU"),
        ("every day at 7 o’clock in the evening", "0 19 * * *"),
        ("0/20 9-17 * * 1-5", "0/20 9-17 * * 1-5"),
        ("@daily", "@daily"),
    ] {
        assert_eq!(schedule(&home, &[words])["cron"], cron, "{words}");
    }
    for unclear in [
        "every day at 8:30 except sunday",
        "every other monday at 9am",
        "every second monday",
        "fifth monday of the month",
        "every twenty five minutes",
        "every day at eight thirty",
        "every day 3 and 5pm",
        "every 1.30 hours",
        "every day 9am to 5pm",
        "every 90 minutes",
        "every 0 minutes",
        "every 2 weeks",
        "every hour at 8",
        "every day at 8:15am and 5:45pm",
        "every day at 3 and 5pm",
        "every day at 8 30",
        "every day at 25",
        "every day at 8am UTC",
        "every morning at 7pm",
        "monday night at 1",
        "on the 31st of each month",
        "at 8",
        "0 0 30 2 *",
        "61 * * * *",
        "",
    ] {
        home.run(&["scripts", "schedule", "job", unclear]).fails(2, &[]);
    }
    assert_eq!(schedule(&home, &[])["cron"], "@daily");
}

#[test]
fn a_time_that_the_clocks_skip_or_repeat_comes_once() {
    let home = with_script(Home::new().with_variable("TZ", "CET-1CEST,M3.5.0,M10.5.0/3"));
    let upcoming = |cron: &str| {
        let times = schedule(&home, &[cron])["upcoming"].take();
        let utc = |time: &Value| DateTime::from_timestamp_millis(time.as_i64().unwrap()).unwrap().format("%d %H:%M");
        Vec::from_iter(times.as_array().unwrap().iter().map(|time| utc(time).to_string()))
    };
    assert_eq!(upcoming("0 30 2 25-27 3 * 2090"), ["25 01:30", "26 01:00", "27 00:30"]);
    assert_eq!(upcoming("0 30 2 28-30 10 * 2090"), ["28 00:30", "29 00:30", "30 01:30"]);
    assert_eq!(upcoming("0 0 3 28-30 10 * 2090"), ["28 01:00", "29 02:00", "30 02:00"]);
    assert_eq!(upcoming("0 */30 2 29,30 10 * 2090"), ["29 00:00", "29 00:30", "29 01:00"]);
}

#[test]
fn a_schedule_keeps_its_inputs_and_folder_and_goes_with_its_script() {
    let home = with_script(Home::new());
    home.run(&["scripts", "schedule", "other", "daily"]).fails(1, &["No script is saved"]);
    home.run(&["scripts", "schedule", "job"]).fails(1, &["has no schedule"]);
    assert_ne!(home.run(&["scripts", "schedule", "job", "daily", "--workspace", "gone"]).status, Some(0));
    schedule(&home, &["daily", "--workspace", ".", "--input", "days:=3"]);

    let shown = home.run(&["scripts", "schedule", "job", "every", "monday", "at", "9"]).ok().stdout;
    assert!(shown.starts_with("At 09:00, on Monday. (0 9 * * MON)\nNext: "), "{shown}");
    let home = with_script(home);
    let kept = home.run(&["scripts", "list", "--json"]).ok().json()[0]["schedule"].take();
    assert_eq!(
        (&kept["inputs"], &kept["workspace"]),
        (&json!({"days": 3}), &json!(home.folder().canonicalize().unwrap()))
    );

    home.run(&["scripts", "unschedule", "job"]).ok();
    home.run(&["scripts", "unschedule", "job"]).fails(1, &["No script"]);
    schedule(&home, &["daily"]);
    home.run(&["scripts", "delete", "job"]).ok();
    assert_eq!(with_script(home).run(&["scripts", "list", "--json"]).ok().json()[0]["schedule"], Value::Null);
}
