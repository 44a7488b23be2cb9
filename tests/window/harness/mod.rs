//! Opens the real app on a throw-away home, and looks at it as a user would.

mod desktop;
mod driver;
mod input;

use std::ffi::OsString;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs};

use base64::Engine;
use serde_json::{Value, json};
use tokio::sync::{Semaphore, SemaphorePermit};

use self::driver::Driver;

/// How long anything may take on a busy machine.
const PATIENCE: Duration = Duration::from_secs(30);
const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

/// Each window is several processes, so only so many are open at once.
static OPEN_WINDOWS: Semaphore = Semaphore::const_new(2);

pub struct Window {
    driver: Driver,
    _turn: SemaphorePermit<'static>,
}

/// The app under test: `READBACK_DESKTOP`, else the one just built.
pub fn program() -> String {
    env::var("READBACK_DESKTOP").unwrap_or_else(|_| env!("CARGO_BIN_EXE_readback-desktop").into())
}

impl Window {
    pub async fn open(home: &Path) -> Self {
        Self::open_with(home, &[]).await
    }

    /// With further environment variables.
    pub async fn open_with(home: &Path, variables: &[(&str, &str)]) -> Self {
        let turn = OPEN_WINDOWS.acquire().await.unwrap();
        let is_kept = |name: &str| {
            ["PATH", "READBACK_UI"].contains(&name) || name.starts_with("HF_") || name.starts_with("SSL_CERT_")
        };
        let mut environment: Vec<(OsString, OsString)> =
            env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_kept)).collect();
        environment.extend(readback_testkit::user_variables(home));
        environment.push(("READBACK_HOME".into(), home.into()));
        // Never the developer's own keychain.
        environment.push(("DBUS_SESSION_BUS_ADDRESS".into(), format!("unix:path={}/no-bus", home.display()).into()));
        environment.extend(variables.iter().map(|(name, value)| (name.into(), value.into())));
        let mut window = Self { driver: Driver::start(environment).await, _turn: turn };
        window.launch(&program()).await;
        window
    }

    pub async fn launch(&mut self, program: &str) {
        self.driver.launch(program).await;
        self.wait_for_css(".app").await;
    }

    /// Kills the app with `kill -9`, and starts it again on the same home.
    pub async fn restart(&mut self) {
        self.kill().await;
        self.launch(&program()).await;
    }

    pub async fn kill(&self) {
        driver::signal("KILL", &self.process_id().to_string());
        self.driver.quit().await;
    }

    pub fn process_id(&self) -> u32 {
        let driver = self.driver.process_id();
        let children = fs::read_to_string(format!("/proc/{driver}/task/{driver}/children")).unwrap();
        children.split_whitespace().last().expect("the app is running").parse().unwrap()
    }

    pub async fn resize(&self, width: u32, height: u32) {
        self.driver.resize(width, height);
        self.wait_until(&format!("innerWidth === {width} && innerHeight === {height}")).await;
    }

    /// Runs the body of an async function in the page.
    pub async fn eval(&self, body: &str) -> Value {
        self.run(body, json!([])).await
    }

    /// As `eval`, with an array that the body knows as `args`.
    pub async fn run(&self, body: &str, args: Value) -> Value {
        self.try_run(body, args).await.unwrap_or_else(|cause| panic!("a script failed in the page: {cause}"))
    }

    async fn try_run(&self, body: &str, args: Value) -> Result<Value, String> {
        let script = format!(
            "const args = [...arguments], done = args.pop();
            (async () => {{ {body}\n }})().then((value) => done({{ value }}), (error) => done({{ error: error.message }}));"
        );
        let mut outcome = self.driver.post("execute/async", json!({"script": script, "args": args})).await?;
        outcome.get("error").map(Value::to_string).map_or_else(|| Ok(outcome["value"].take()), Err)
    }

    /// Calls a workbench command as the page does, to set a scene or check its effect.
    pub async fn command(&self, name: &str, params: Value) -> Value {
        // As text, since WebDriver reorders an object's keys.
        let body = "return __TAURI_INTERNALS__.invoke('dispatch', { name: args[0], params: JSON.parse(args[1]) })";
        self.run(body, json!([name, params.to_string()])).await
    }

    /// Goes to a route of `ui/src/app/routes.ts`.
    pub async fn navigate(&self, route: Value) {
        self.run("location.hash = encodeURIComponent(JSON.stringify(args[0]))", json!([route])).await;
    }

    /// The visible text of every element that matches.
    pub async fn texts(&self, selector: &str) -> Vec<String> {
        let body = "return [...document.querySelectorAll(args[0])].map((element) => element.innerText)";
        serde_json::from_value(self.run(body, json!([selector])).await).unwrap()
    }

    pub async fn text(&self) -> String {
        self.texts("body").await.concat()
    }

    pub async fn wait_for(&self, text: &str) {
        self.wait_until(&format!("document.body.innerText.includes({})", json!(text))).await;
    }

    pub async fn wait_for_no(&self, text: &str) {
        self.wait_until(&format!("!document.body.innerText.includes({})", json!(text))).await;
    }

    pub async fn wait_for_css(&self, selector: &str) {
        self.wait_until(&format!("document.querySelector({})", json!(selector))).await;
    }

    /// Waits until a JavaScript expression is truthy.
    pub async fn wait_until(&self, expression: &str) {
        let body = format!("if (!({expression})) throw new Error('still false')");
        self.wait(expression, async || self.try_run(&body, json!([])).await).await;
    }

    /// Tries `attempt` until it works.
    pub async fn wait<T>(&self, what: &str, attempt: impl AsyncFn() -> Result<T, String>) -> T {
        match eventually(attempt).await {
            Ok(value) => value,
            Err(cause) => {
                let picture =
                    self.screenshot(&format!("failed-{}", std::thread::current().name().unwrap_or("test"))).await;
                panic!("waited in vain for {what}: {cause}\nSee {picture}. The window says:\n{}", self.text().await)
            }
        }
    }

    /// Checks the screen with axe in both themes, and saves `target/screenshots/NAME-{light,dark}.png`.
    pub async fn check_appearance(&self, name: &str) {
        const AUDIT: &str =
            "const { violations } = await axe.run({ runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa'] });
            return violations.flatMap(({ id, nodes }) =>
              nodes.slice(0, 3).map((node) => `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`));";
        if self.eval("return !window.axe").await == true {
            let axe = fs::read_to_string(format!("{PROJECT}/ui/node_modules/axe-core/axe.min.js")).unwrap();
            self.eval(&axe).await;
        }
        let mut violations = Vec::new();
        for theme in ["dark", "light"] {
            self.run("document.documentElement.dataset.theme = args[0]", json!([theme])).await;
            self.screenshot(&format!("{name}-{theme}")).await;
            violations.extend(serde_json::from_value::<Vec<String>>(self.eval(AUDIT).await).unwrap());
        }
        assert!(violations.is_empty(), "{name} is not accessible:\n{}", violations.join("\n"));
    }

    /// Saves `target/screenshots/NAME.png`, and returns its path.
    pub async fn screenshot(&self, name: &str) -> String {
        // WebKit takes the picture at its next paint, which a still page never has.
        const KEEP_PAINTING: &str = "await document.fonts.ready;
            const dot = document.body.appendChild(document.createElement('div'));
            dot.id = 'paint';
            dot.style.cssText = 'position: fixed; inset: 0 auto auto 0; width: 1px; height: 1px';
            dot.animate({ background: ['#80808001', '#80808010'] }, { duration: 200, iterations: Infinity });
            await new Promise(requestAnimationFrame)";
        self.eval(KEEP_PAINTING).await;
        let encoded = self.driver.get("screenshot").await.unwrap();
        self.eval("document.getElementById('paint').remove()").await;
        let folder = format!("{PROJECT}/target/screenshots");
        let path = format!("{folder}/{}.png", name.replace("::", "-"));
        fs::create_dir_all(folder).unwrap();
        fs::write(&path, base64::prelude::BASE64_STANDARD.decode(encoded.as_str().unwrap()).unwrap()).unwrap();
        path
    }
}

/// Tries until it works or patience runs out.
async fn eventually<T>(attempt: impl AsyncFn() -> Result<T, String>) -> Result<T, String> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match attempt().await {
            Err(_) if Instant::now() < deadline => tokio::time::sleep(Duration::from_millis(60)).await,
            outcome => return outcome,
        }
    }
}
