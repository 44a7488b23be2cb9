//! One session on each hosted API in turn, and a provider that goes away.

use readback_testkit::Home;
use readback_testkit::providers::{Turn, Wire};
use serde_json::json;

use super::{model_for, stalled};
use crate::harness::Window;

#[tokio::test]
async fn a_session_runs_scripts_at_an_effort_on_anthropic_gemini_and_responses() {
    let home = Home::new();
    let providers = model_for(&home, []);
    let window = Window::open(&home.path()).await;
    window.wait_for_css("[aria-label^='Model: ']").await;
    assert!(window.texts("[aria-label^='Reasoning effort']").await.is_empty());

    let cases = [
        (Wire::Anthropic, "Low", "/output_config/effort"),
        (Wire::Gemini, "Minimal", "/generationConfig/thinkingConfig/thinkingLevel"),
        (Wire::Responses, "High", "/reasoning/effort"),
    ];
    for (number, (wire, effort, place)) in cases.into_iter().enumerate() {
        providers
            .then([Turn::script(&format!("return 'sum ' + ({number} + 40)")), Turn::say(&format!("By {wire:?}."))]);
        window.click("Model: ").await;
        window.fill("Find a model", &wire.model()).await;
        window.click_css(&format!("[cmdk-item][data-value='{}']", wire.model())).await;
        window.wait_for_css(&format!("[aria-label='Model: {}']", wire.model())).await;
        window.click("Reasoning effort").await;
        window.click(effort).await;
        window.wait_for_css(&format!("[aria-label='Reasoning effort: {effort}']")).await;
        window.send("Add it up").await;
        window.wait_for(&format!("By {wire:?}.")).await;
        window.wait_for(&format!("sum 4{number}")).await;
        window.wait_until_idle().await;
        let request = providers.received().pop().unwrap().body;
        assert_eq!(request.pointer(place), Some(&json!(effort.to_lowercase())));
        assert!((0..=number).all(|earlier| request.to_string().contains(&format!("sum 4{earlier}"))));
    }
    window.wait_for("780 tokens").await;

    providers.then([stalled("So far so"), Turn::say("All of it.")]);
    window.send("And then?").await;
    window.wait_for("So far so").await;
    window.eval("const { now } = Date; Date.now = () => now() + 60_000").await;
    window.wait_for("The model has sent nothing for").await;
    window.check_appearance("chat-silence").await;
    window.click("Ask again now").await;
    window.wait_for("All of it.").await;

    window.command("remove_provider", json!({"provider": "compatible"})).await;
    assert_eq!(window.command("preferences", json!({})).await["defaultModel"], json!(null));
    // One that was removed by hand stays named in the settings, until another is picked.
    home.set("settings.json", &["defaultModel"], Wire::Completions.model().into());
    providers.then([Turn::say("A fresh start.")]);
    window.press("ctrl+n").await;
    window.click("Choose a model").await;
    window.click("Claude Sonnet 4.6").await;
    window.send("Hello").await;
    window.wait_for("A fresh start.").await;
    assert_eq!(window.command("preferences", json!({})).await["defaultModel"], Wire::Anthropic.model());
}
