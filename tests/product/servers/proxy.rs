//! With a proxy set: this computer is reached directly, and any other through the proxy.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use readback_testkit::{Home, Services};
use serde_json::json;

use super::{Remote, assert_says, listed};

/// A proxy that forwards nothing: it notes the head of each request, and answers 407.
fn behind_proxy(home: Home) -> (Home, Arc<Mutex<Vec<String>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, seen) =
        (format!("http://me:p%40ss@{}", listener.local_addr().unwrap()), Arc::<Mutex<Vec<_>>>::default());
    let noted = seen.clone();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut lines = BufReader::new(stream.try_clone().unwrap()).lines().map_while(Result::ok);
            let head = Vec::from_iter(lines.by_ref().take_while(|line| !line.is_empty())).join("\n");
            noted.lock().unwrap().push(head);
            let _ = stream.write_all(b"HTTP/1.1 407 Who are you\r\ncontent-length: 0\r\nconnection: close\r\n\r\n");
            let _ = stream.shutdown(std::net::Shutdown::Write);
            lines.count();
        }
    });
    (home.with_variable("HTTP_PROXY", &address).with_variable("HTTPS_PROXY", &address), seen)
}

#[test]
fn models_readers_servers_and_downloads_on_this_computer_are_reached_directly() {
    let (remote, services) = (Remote::start(), Services::start(json!({})));
    let by_name = json!({ "url": remote.url("/mcp").replace("127.0.0.1", "localhost") });
    let home = remote.home("/mcp").with_server("named", by_name).with_services(&services);
    let cache = home.folder().join("cache");
    let (home, seen) =
        behind_proxy(home.with_variable("HF_ENDPOINT", remote.url("")).with_variable("HF_HUB_CACHE", cache));
    home.set("settings.json", &["defaultClassifier"], Services::JEV.into());
    home.value("await classify('Late', { late: { type: 'bool', instructions: 'Is it late?' } })");
    home.value("await tools.mcp__shop__echo({}); await tools.mcp__named__echo({})");
    home.run(&["chat", "Hello"]).ok();
    home.run(&["models", "download", "local/extractor"]).fails(1, &["404"]);
    assert_eq!(*seen.lock().unwrap(), [""; 0]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_sign_in_on_this_computer_goes_directly() {
    let (remote, keychain) = (Remote::start(), readback_testkit::Keychain::start());
    let (home, seen) = behind_proxy(super::sign_in::with_browser(remote.home("/guarded").with_keychain(&keychain)));
    home.run(&["mcp", "login", "shop"]).ok();
    remote.get("/expire");
    home.value("await tools.mcp__shop__echo({})");
    home.run(&["mcp", "logout", "shop"]).ok();
    assert!(remote.events().contains(&"refresh_token".into()));
    assert_eq!(*seen.lock().unwrap(), [""; 0]);
}

#[test]
fn another_address_goes_through_the_proxy_and_its_error_says_so() {
    for scheme in ["http", "https"] {
        let url = format!("{scheme}://shop.invalid/v1");
        let (home, seen) = behind_proxy(Home::new().with_server("shop", json!({ "url": url })));
        let error = listed(&home)["error"].take();
        assert_says(&error, &["through the proxy http://127.0.0.1:", "add shop.invalid to NO_PROXY"]);
        home.set("models.json", &["providers", "lab"], json!({ "baseUrl": url }));
        home.run(&["key", "test", "lab"]).fails(1, &["through the proxy"]);
        let seen = seen.lock().unwrap();
        assert!(seen.len() >= 2 && seen.iter().all(|head| head.contains("Basic bWU6cEBzcw==")), "{seen:?}");
    }
}
