//! The frame around the screens, and what the page may not do.

use readback_testkit::Home;
use serde_json::json;

use crate::harness::Window;

#[tokio::test]
async fn every_screen_opens_from_the_keyboard_on_an_empty_home() {
    let home = Home::new();
    let window = Window::open(&home.path()).await;
    window.wait_for("Run the sample").await;
    window.check_appearance("welcome").await;

    window.resize(860, 540).await;
    let screens = ["Results", "Review", "Scorecard", "Scripts", "Servers", "Settings", "Chat"];
    for (key, screen) in ["2", "3", "4", "5", "6", ",", "1"].into_iter().zip(screens) {
        window.press(&format!("ctrl+{key}")).await;
        window
            .wait_until(&format!("document.querySelector('[aria-current=page]').innerText.startsWith('{screen}')"))
            .await;
        window.wait_until("document.querySelector('main h1') && !document.querySelector('main .loading')").await;
        assert_eq!(window.texts("main [role=alert]").await, [""; 0], "{screen}");
        window.screenshot(&format!("small-{}", screen.to_lowercase())).await;
    }

    window.press("ctrl+k").await;
    window.wait_for_css("[cmdk-input]:focus").await;
    window.screenshot("palette").await;
    window.type_text("dark theme").await;
    window.press("enter").await;
    window.wait_for_css("html[data-theme=dark]").await;
}

#[tokio::test]
async fn the_page_can_run_no_foreign_code_and_reach_no_host() {
    let (home, listener) = (Home::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    listener.set_nonblocking(true).unwrap();
    let address = format!("http://{}/", listener.local_addr().unwrap());
    let window = Window::open(&home.path()).await;

    const TRY: &str = "window.refused = new Set();
        document.addEventListener('securitypolicyviolation', (event) => refused.add(event.effectiveDirective));
        const add = (tag, properties) => document.body.append(Object.assign(document.createElement(tag), properties));
        add('script', { textContent: 'window.ran = true' });
        add('img', { src: args[0] });
        add('iframe', { src: args[0] });
        await fetch(args[0]).catch(() => {});
        location.href = args[0];";
    window.run(TRY, json!([address])).await;
    window
        .wait_until("['script-src-elem', 'img-src', 'frame-src', 'connect-src'].every((rule) => refused.has(rule))")
        .await;
    assert_eq!(window.eval("return window.ran ?? false").await, false);
    assert!(listener.accept().is_err(), "the page reached a host");

    const REFUSAL: &str = "return __TAURI_INTERNALS__.invoke(...args).then(() => '', (error) => JSON.stringify(error))";
    for command in ["plugin:window|title", "plugin:app|version", "plugin:event|emit", "plugin:path|resolve_directory"] {
        assert!(window.run(REFUSAL, json!([command])).await.to_string().contains("not allowed"), "{command}");
    }
    let refusal =
        window.run(REFUSAL, json!(["dispatch", {"name": "open_link", "params": {"url": "javascript:void(0)"}}])).await;
    assert!(refusal.to_string().contains("Only http and https"), "{refusal}");
}

#[tokio::test]
async fn a_record_that_cannot_open_is_explained_and_left_alone() {
    let home = Home::new();
    let (record, junk) = (home.path().join("readback.db"), "These bytes are no database. ".repeat(200));
    std::fs::write(&record, &junk).unwrap();
    let window = Window::open(&home.path()).await;
    window.wait_for("Readback could not start").await;
    window.screenshot("could-not-start").await;
    assert!(window.text().await.contains("readback.db is not a database"));
    assert_eq!(std::fs::read_to_string(&record).unwrap(), junk);

    std::fs::remove_file(record).unwrap();
    window.click("Try again").await;
    window.wait_for("Run the sample").await;
}
