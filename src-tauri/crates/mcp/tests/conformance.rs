//! The official conformance suite, against the client that the product uses.
//!
//! The suite starts a client command for each scenario. That command is this test binary, told to run `client` alone.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::{env, thread};

use parking_lot::Mutex;
use readback_mcp::{Caller, Elicitation, ElicitationAnswer, Host, Servers, ToolProgress};
use readback_types::{Result, SessionId};
use secrecy::SecretString;
use serde_json::value::to_raw_value;
use serde_json::{Value, json};

/// Grants for machines, which a desktop client has no use for.
const EXTENSIONS: [&str; 3] =
    ["auth/client-credentials-basic", "auth/client-credentials-jwt", "auth/cross-app-access-complete-flow"];

/// A person who agrees to everything, with a browser that follows redirects.
#[derive(Default)]
struct Agreeable(Mutex<HashMap<String, String>>);

#[async_trait::async_trait]
impl Host for Agreeable {
    fn expand(&self, text: &str) -> Result<String> {
        Ok(text.into())
    }

    fn secret(&self, name: &str) -> Result<Option<SecretString>> {
        Ok(self.0.lock().get(name).cloned().map(Into::into))
    }

    fn set_secret(&self, name: &str, value: Option<&str>) -> Result<()> {
        let mut secrets = self.0.lock();
        secrets.remove(name);
        secrets.extend(value.map(|value| (name.into(), value.into())));
        Ok(())
    }

    fn lock(&self, _name: &str) -> Result<Box<dyn Send>> {
        Ok(Box::new(()))
    }

    fn private_variables(&self) -> Vec<String> {
        Vec::new()
    }

    fn started_from_desktop(&self) -> bool {
        false
    }

    async fn elicit(&self, question: Elicitation, _session: Option<SessionId>) -> Result<ElicitationAnswer> {
        Ok(ElicitationAnswer::Accept { content: question.defaults() })
    }

    async fn offer_sign_in(&self, _server: &str, _session: Option<&SessionId>) -> bool {
        true
    }

    fn open_browser(&self, _server: &str, url: &str) {
        tokio::spawn(reqwest::Client::builder().tls_certs_only([]).build().unwrap().get(url).send());
    }

    fn changed(&self, _server: &str) {}

    fn progress(&self, _progress: ToolProgress) {}
}

#[tokio::test]
#[ignore = "the suite runs it"]
async fn client() {
    let Some(url) = env::args().find(|argument| argument.starts_with("http://")) else { return };
    let given: Value =
        env::var("MCP_CONFORMANCE_CONTEXT").map_or(json!({}), |json| serde_json::from_str(&json).unwrap());
    let oauth = json!({
        "clientId": given["client_id"],
        "clientSecret": given["client_secret"],
        "clientMetadataUrl": "https://conformance-test.local/client-metadata.json",
    });
    let cache = tempfile::tempdir().unwrap();
    let servers = Servers::new(Arc::<Agreeable>::default(), cache.path().into());
    servers.sync([("suite".into(), Ok(serde_json::from_value(json!({ "url": url, "oauth": oauth })).unwrap()))].into());
    let server = servers.get("suite").unwrap();
    server.ready_to_call(&Caller::default()).await.unwrap();
    for tool in server.known_tools().unwrap().iter() {
        let arguments = if tool.name == "add_numbers" { json!({ "a": 2, "b": 3 }) } else { json!({}) };
        server.call(&tool.name, &to_raw_value(&arguments).unwrap(), &Caller::default()).await.unwrap();
    }
    servers.shutdown().await;
}

/// Whether the suite was content, and what it printed.
fn suite(arguments: &[&str]) -> (bool, String) {
    let launcher = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/conformance.mjs");
    let folder = tempfile::tempdir().unwrap();
    let output = Command::new("node").arg(launcher).args(arguments).current_dir(&folder).output().unwrap();
    (output.status.success(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
}

#[test]
fn every_client_scenario_passes_but_the_three_extensions() {
    let listed = suite(&["list", "--client"]).1;
    let mut scenarios: Vec<_> =
        listed.lines().filter_map(|line| line.trim().strip_prefix("- ")?.split(' ').next()).collect();
    scenarios.retain(|scenario| !EXTENSIONS.contains(scenario));
    assert_eq!(scenarios.len(), 23, "{listed}");

    // Each by itself, since a whole suite's summary hides a client that failed. So does a scenario with no check run.
    let command = format!("{} --ignored --exact --nocapture client", env::current_exe().unwrap().display());
    let failures_among = |scenarios: &[&str]| -> Vec<String> {
        let run =
            |scenario: &&str| (suite(&["client", "--command", &command, "--scenario", scenario]), scenario.to_string());
        let failed =
            scenarios.iter().map(run).filter(|((passed, printed), _)| !passed || printed.contains("Passed: 0/"));
        failed.map(|((_, printed), scenario)| format!("==== {scenario}\n{printed}")).collect()
    };
    let (timed, others): (Vec<_>, Vec<_>) = scenarios.into_iter().partition(|scenario| *scenario == "sse-retry");
    let (first_half, second_half) = others.split_at(others.len() / 2);
    let mut failures = thread::scope(|scope| {
        let beside = scope.spawn(|| failures_among(first_half));
        [failures_among(second_half), beside.join().unwrap()].concat()
    });
    // It measures a delay to 200 ms, which a busy machine can miss.
    failures.extend(
        (0..3).map(|_| failures_among(&timed)).take_while(|failed| !failed.is_empty()).nth(2).into_iter().flatten(),
    );
    assert!(failures.is_empty(), "{}", failures.concat());
}
