//! What a user does with the pointer and the keyboard. Each action waits for its target.

use std::path::Path;

use serde_json::{Value, json};

use super::Window;

const CLICKABLE: &str = "button, a, summary, label, input[type=checkbox], [role=option], [role=menuitem], [role=row]";
const TYPEABLE: &str = "input, textarea, [contenteditable=true]";
const NEXT_FRAME: &str = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));";

impl Window {
    /// Clicks the control with this text or label. An exact match wins, and an open dialog or menu hides the rest.
    pub async fn click(&self, name: &str) {
        self.click_match(CLICKABLE, Some(name)).await;
    }

    pub async fn click_css(&self, selector: &str) {
        self.click_match(selector, None).await;
    }

    /// Presses the pointer at one point of the window, and lets go at another.
    pub async fn drag(&self, from: [i64; 2], to: [i64; 2]) {
        let move_to = |[x, y]: [i64; 2]| json!({"type": "pointerMove", "origin": "viewport", "x": x, "y": y});
        let button = |kind| json!({"type": kind, "button": 0});
        let steps = [move_to(from), button("pointerDown"), move_to(to), button("pointerUp")];
        let actions = json!({"actions": [{"type": "pointer", "id": "mouse", "actions": steps}]});
        self.driver.post("actions", actions).await.unwrap();
    }

    /// Opens a screen from the sidebar.
    pub async fn go_to(&self, screen: &str) {
        self.click_match(".sidebar-screens button", Some(screen)).await;
    }

    /// Replaces the text of the field with this label or placeholder.
    pub async fn fill(&self, label: &str, text: &str) {
        self.click_match(TYPEABLE, Some(label)).await;
        self.wait_until(&format!("document.activeElement.matches({})", json!(TYPEABLE))).await;
        self.press("ctrl+a").await;
        self.run("document.execCommand(args[0] ? 'insertText' : 'delete', false, args[0])", json!([text])).await;
    }

    /// Picks the option with this text or value in the select with this label.
    pub async fn choose(&self, label: &str, option: &str) {
        const CHOOSE: &str = "const [select, wanted] = args;
            select.value = [...select.options].find((one) => one.value === wanted || one.text === wanted).value;
            select.dispatchEvent(new Event('change', { bubbles: true }));";
        self.wait(&format!("\"{option}\" in \"{label}\""), async || {
            self.try_run(CHOOSE, json!([self.find("select", Some(label)).await?, option])).await
        })
        .await;
    }

    /// Types key by key into whatever has the focus.
    pub async fn type_text(&self, text: &str) {
        let strokes = text.chars().flat_map(|key| [stroke("keyDown", key), stroke("keyUp", key)]);
        self.keyboard(strokes.collect()).await;
    }

    /// Presses keys such as `a`, `enter` or `ctrl+k`.
    pub async fn press(&self, keys: &str) {
        let keys: Vec<char> = keys.split('+').map(webdriver_key).collect();
        let down = keys.iter().map(|key| stroke("keyDown", *key));
        self.keyboard(down.chain(keys.iter().rev().map(|key| stroke("keyUp", *key))).collect()).await;
    }

    /// Confirms an input method's word with Enter, in WebKit's order of events.
    pub async fn confirm_composition(&self) {
        self.eval(
            "const field = document.activeElement;
            field.dispatchEvent(new CompositionEvent('compositionend', { bubbles: true }));
            const enter = { key: 'Enter', code: 'Enter', keyCode: 229, bubbles: true, cancelable: true };
            field.dispatchEvent(new KeyboardEvent('keydown', enter));",
        )
        .await;
    }

    /// Answers the next native file or folder dialog, which WebDriver cannot reach.
    pub async fn answer_file_dialog(&self, path: &Path) {
        const ANSWER: &str = "const { fetch } = window;
            window.fetch = (address, request) => {
              if (!decodeURIComponent(address).includes('plugin:dialog|')) return fetch(address, request);
              window.fetch = fetch;
              const answer = JSON.parse(request.body).options.multiple ? args : args[0];
              return Promise.resolve(Response.json(answer, { headers: { 'Tauri-Response': 'ok' } }));
            };";
        self.run(ANSWER, json!([path])).await;
    }

    /// Announces dropped files as the shell does.
    pub async fn drop_files(&self, paths: &[&Path]) {
        self.run(
            "dispatchEvent(new CustomEvent('filedrag', { detail: { hovering: false, paths: args } }))",
            json!(paths),
        )
        .await;
    }

    async fn keyboard(&self, strokes: Vec<Value>) {
        // Keys are bound, and the focus moves, a moment after what they belong to is drawn.
        self.eval(NEXT_FRAME).await;
        let actions = json!({"actions": [{"type": "key", "id": "keyboard", "actions": strokes}]});
        self.driver.post("actions", actions).await.unwrap();
    }

    /// Two clicks on a control, with this pause between them.
    pub async fn double_click(&self, name: &str, pause_ms: u32) {
        const TWICE: &str = "const click = (detail) =>
              args[0].dispatchEvent(new MouseEvent('click', { bubbles: true, cancelable: true, detail }));
            click(1);
            await new Promise((done) => setTimeout(done, args[1]));
            click(2);";
        let control = self.wait(name, async || self.find(CLICKABLE, Some(name)).await).await;
        self.run(TWICE, json!([control, pause_ms])).await;
    }

    async fn click_match(&self, selector: &str, name: Option<&str>) {
        self.wait(&format!("\"{}\" to click", name.unwrap_or(selector)), async || {
            let element = self.find(selector, name).await?;
            let id = element.as_object().and_then(|reference| reference.values().next()?.as_str()).unwrap();
            self.driver.post(&format!("element/{id}/click"), json!({})).await
        })
        .await;
    }

    /// Only what stands still is found, since a click lands where its target was a moment before.
    async fn find(&self, selector: &str, name: Option<&str>) -> Result<Value, String> {
        let body = format!(
            "function find() {{ {} }}
            const place = (element) => JSON.stringify(element.getBoundingClientRect());
            const found = find(...args);
            if (!found) throw new Error('nothing matches');
            const before = place(found);
            {NEXT_FRAME}
            if (find(...args) !== found || place(found) !== before) throw new Error('it is still moving');
            return found;",
            include_str!("find.js")
        );
        self.try_run(&body, json!([selector, name])).await
    }
}

fn stroke(kind: &str, key: char) -> Value {
    json!({"type": kind, "value": key})
}

fn webdriver_key(name: &str) -> char {
    match name {
        "backspace" => '\u{E003}',
        "tab" => '\u{E004}',
        "enter" => '\u{E006}',
        "shift" => '\u{E008}',
        "ctrl" => '\u{E009}',
        "alt" => '\u{E00A}',
        "escape" => '\u{E00C}',
        "space" => '\u{E00D}',
        "pageup" => '\u{E00E}',
        "pagedown" => '\u{E00F}',
        "end" => '\u{E010}',
        "home" => '\u{E011}',
        "left" => '\u{E012}',
        "up" => '\u{E013}',
        "right" => '\u{E014}',
        "down" => '\u{E015}',
        _ => name.parse().unwrap_or_else(|_| panic!("no key is called {name}")),
    }
}
