//! OAuth, with a real keychain and a stand-in for the browser.

use readback_testkit::{Home, Keychain, Terminal};

use super::{Remote, assert_nowhere_in_clear, executable, listed};

/// The browser also notes its environment.
pub(super) fn with_browser(home: Home) -> Home {
    let browser = executable(&home, "bin/xdg-open", "env > \"$0.env\"; exec node -e 'fetch(process.argv[1])' \"$1\"");
    let home = home.with_variable("OPENAI_API_KEY", "not-for-browsers");
    home.with_variable("PATH", format!("{}:{}", browser.parent().unwrap().display(), std::env::var("PATH").unwrap()))
}

fn oauth_events(remote: &Remote) -> Vec<String> {
    remote.events().into_iter().filter(|event| event != "initialize" && !event.starts_with("call")).collect()
}

#[test]
fn one_refresh_serves_every_call_and_process_until_sign_out() {
    let (remote, keychain) = (Remote::start(), Keychain::start());
    let home = with_browser(remote.home("/guarded").with_keychain(&keychain));
    assert_eq!(listed(&home)["state"], "needs-sign-in");
    assert!(home.error("await tools.mcp__shop__echo({})").contains("readback mcp login shop"));
    home.run(&["mcp", "login", "shop"]).ok();
    let environment = std::fs::read_to_string(home.folder().join("bin/xdg-open.env")).unwrap();
    assert!(environment.contains("PATH=") && !environment.contains("not-for-browsers"));

    let eight = "await Promise.all(Array.from({length: 8}, () => tools.mcp__shop__echo({})))";
    home.value(&format!("await tools.mcp__shop__expire({{}}); {eight}"));
    remote.get("/expire");
    for script in [(); 3].map(|()| home.spawn(&["script", "-"], eight)) {
        assert!(script.wait_with_output().unwrap().status.success());
    }
    assert_eq!(remote.events().iter().filter(|event| *event == "call echo").count(), 32);
    ["access-", "refresh-"].iter().for_each(|token| assert_nowhere_in_clear(&home, token));

    home.run(&["mcp", "logout", "shop"]).ok();
    assert_eq!(listed(&home)["state"], "needs-sign-in");
    assert_eq!(
        oauth_events(&remote),
        ["authorize read", "authorization_code", "refresh_token", "refresh_token", "revoke true"]
    );
}

#[test]
fn a_script_gets_the_same_offer_of_a_wider_scope_as_a_direct_call() {
    let keychain = Keychain::start();
    for arguments in [&["script", "admin.js"][..], &["mcp", "call", "shop", "admin"]] {
        let remote = Remote::start();
        let home = with_browser(remote.home("/guarded").with_keychain(&keychain));
        home.file("admin.js", "await Promise.all([1, 2, 3].map(() => tools.mcp__shop__admin({})))");
        home.run(&["mcp", "login", "shop"]).ok();
        home.run(arguments).fails(1, &["wider scope", "readback mcp login shop"]);

        let mut terminal = Terminal::start(home.command(arguments));
        assert!(terminal.answer("y").contains("\"shop\" wants you to sign in"));
        terminal.finish().ok();
        assert_eq!(
            oauth_events(&remote),
            ["authorize read", "authorization_code", "authorize read admin", "authorization_code"]
        );
    }
}

#[test]
fn login_asks_for_the_scope_that_an_earlier_command_lacked() {
    let (remote, keychain) = (Remote::start(), Keychain::start());
    let home = with_browser(remote.home("/guarded").with_keychain(&keychain));
    home.run(&["mcp", "login", "shop"]).ok();
    home.run(&["mcp", "call", "shop", "admin"]).fails(1, &["wider scope"]);
    home.run(&["mcp", "login", "shop"]).ok();
    home.run(&["mcp", "call", "shop", "admin"]).ok();

    // A token is for one address only.
    super::set(&home, &["url"], remote.url("/guarded?team=other").into());
    assert_eq!(listed(&home)["state"], "needs-sign-in");
}

#[test]
fn with_no_keychain_the_browser_is_never_opened() {
    let remote = Remote::start();
    with_browser(remote.home("/guarded")).run(&["mcp", "login", "shop"]).fails(1, &["keychain"]);
    assert_eq!(remote.events(), [""; 0]);
}

#[test]
fn a_renamed_server_keeps_its_sign_in_secrets_rules_and_comments() {
    let (remote, keychain) = (Remote::start(), Keychain::start());
    let home = with_browser(Home::new().with_keychain(&keychain));
    let address = remote.url("/guarded").replace("http://", "");
    let add = |name, key| home.run(&["mcp", "add", name, "--url", &address, "--header", key]).ok();
    add("shop", "X-Api-Key=hunter2-first");
    super::set(&home, &["toolApproval", "drop"], "deny".into());
    super::set(&home, &["toolApproval", "mcp__shop__for*"], "deny".into());
    let file = home.path().join("mcp.json");
    std::fs::write(&file, std::fs::read_to_string(&file).unwrap().replace("\"url\"", "/* Ours. */ \"url\"")).unwrap();
    home.run(&["mcp", "login", "shop"]).ok();

    home.run(&["mcp", "rename", "shop", "my store"]).fails(2, &["letters, digits"]);
    home.run(&["mcp", "rename", "shop", "store"]).ok();
    home.run(&["mcp", "call", "store", "echo"]).ok();
    assert!(home.error("await tools.mcp__store__drop({})").contains("den"));
    home.run(&["mcp", "call", "store", "forget"]).fails(1, &["denied"]);
    let written = std::fs::read_to_string(&file).unwrap();
    assert!(written.contains("${secret:server/store/X-Api-Key}") && written.contains("/* Ours. */"), "{written}");
    assert!(!written.contains("shop"), "{written}");
    assert!(!std::fs::read_to_string(home.path().join("secrets.json")).unwrap().contains("shop"));

    add("shop", "X-Api-Key=hunter2-second");
    home.run(&["mcp", "call", "shop", "echo"]).fails(1, &["sign in"]);
    home.run(&["mcp", "rename", "shop", "store"]).fails(1, &["already is a server"]);
}
