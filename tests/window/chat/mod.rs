//! The Chat screen, on stand-ins for the hosted models.

mod branches;
mod desktop;
mod inert;
mod providers;
mod questions;
mod sessions;
mod turns;

use readback_testkit::Home;
use readback_testkit::providers::{Providers, Turn, Wire};

use crate::harness::Window;

/// A PNG of two by two pixels.
const PNG: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAIAAAACCAIAAAD91JpzAAAAEElEQVR4nGPwj74KRAwQCgAn2gX9Gu6j8QAAAABJRU5ErkJggg==";

/// Makes a stand-in that plays these turns the home's default model.
fn model_for(home: &Home, turns: impl IntoIterator<Item = Turn>) -> Providers {
    let providers = Providers::start(turns);
    home.set("models.json", &["providers"], providers.settings());
    home.set("settings.json", &["defaultModel"], Wire::Completions.model().into());
    providers
}

fn stalled(words: &str) -> Turn {
    Turn::Stall(Box::new(Turn::say(words)))
}

/// An expression for whether a row with these words can be seen.
fn in_view(words: &str) -> String {
    format!(
        "[...document.querySelectorAll('.timeline-row')].some((row) => row.innerText.includes('{words}')
           && row.getBoundingClientRect().bottom > 44 && row.getBoundingClientRect().top < innerHeight - 100)"
    )
}

impl Window {
    async fn send(&self, text: &str) {
        self.wait_for_css("[aria-label^='Model: ']").await;
        self.fill("Message", text).await;
        self.press("enter").await;
        self.wait_until("document.querySelector('.timeline') && !document.querySelector('#composer').value").await;
    }

    async fn wait_until_idle(&self) {
        self.wait_until("!document.querySelector('.live-reply, .composer-bar .lucide-square')").await;
    }

    /// The open session's id.
    async fn session(&self) -> serde_json::Value {
        self.eval("return JSON.parse(decodeURIComponent(location.hash.slice(1))).session").await
    }
}
