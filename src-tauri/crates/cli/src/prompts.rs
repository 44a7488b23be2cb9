//! The workbench's questions, put on the terminal one at a time.

use std::io;

use readback_workbench::prompts::{Ask, Decision, Prompt, PromptAnswer};
use readback_workbench::{Event, Workbench};
use serde_json::{Map, Value};
use tokio::sync::mpsc::UnboundedReceiver;

use crate::{output, progress};

pub async fn follow(mut events: UnboundedReceiver<Event>, workbench: Workbench) {
    while let Some(event) = events.recv().await {
        let Event::PromptOpened { id, .. } = event else { continue };
        let open = workbench.open_prompts().await.unwrap_or_default();
        let Some(prompt) = open.into_iter().find(|prompt| prompt.id == id) else { continue };
        progress::pause(true);
        // The end of input is a no.
        let answer = tokio::task::spawn_blocking(move || ask(&prompt)).await.ok().flatten();
        progress::pause(false);
        let answer = answer.unwrap_or(PromptAnswer { decision: Decision::No, content: None });
        if let Err(error) = workbench.answer_prompt(id, answer).await {
            note!("{error}");
        }
    }
}

fn read_line(lead: &str) -> Option<String> {
    output::write_note(lead);
    Some(io::stdin().lines().next()?.ok()?.trim().to_owned())
}

fn ask(prompt: &Prompt) -> Option<PromptAnswer> {
    note!("\n{}{}", prompt.ask, if matches!(prompt.ask, Ask::Form(_)) { "\nAnswer it?" } else { "" });
    let decision = choose(&prompt.choices)?;
    let content = match &prompt.ask {
        Ask::Form(form) if decision != Decision::No => Some(fill(&form.schema, form.defaults())?),
        _ => None,
    };
    Some(PromptAnswer { decision, content })
}

/// Its word, and how it is offered.
fn wording(decision: Decision) -> (&'static str, &'static str) {
    match decision {
        Decision::Once => ("yes", "[y]es"),
        Decision::Run => ("run", "for this [r]un"),
        Decision::Session => ("session", "for this [s]ession"),
        Decision::Always => ("always", "[a]lways"),
        Decision::No => ("no", "[n]o"),
    }
}

/// An empty line is a no, and "yes" is the narrowest way to agree.
fn choose(choices: &[Decision]) -> Option<Decision> {
    let offered = Vec::from_iter(choices.iter().map(|choice| wording(*choice).1)).join(", ");
    loop {
        let typed = read_line(&format!("{offered}: "))?.to_lowercase();
        let chosen = match typed.as_str() {
            "" => Some(&Decision::No),
            "y" | "yes" => choices.first(),
            typed => choices.iter().find(|choice| wording(**choice).0.starts_with(typed)),
        };
        if let Some(decision) = chosen {
            return Some(*decision);
        }
    }
}

/// Asks for each field of a flat form. An empty line keeps its default, and `-` takes that away.
fn fill(schema: &Value, mut content: Map<String, Value>) -> Option<Map<String, Value>> {
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let is_required = schema["required"].as_array().is_some_and(|names| names.contains(&name.as_str().into()));
        let allowed = allowed_values(field.get("items").unwrap_or(field));
        let mut hints = vec![field["description"].as_str().or(field["type"].as_str()).unwrap_or("text").to_owned()];
        hints.extend((!allowed.is_empty()).then(|| allowed.join(" | ")));
        hints.extend(field.get("default").map(|default| format!("default {default}")));
        let is_removable = !is_required && content.contains_key(name);
        hints.extend(is_removable.then(|| "- for none".into()));
        let lead = format!("{} ({}): ", field["title"].as_str().unwrap_or(name), hints.join("; "));
        loop {
            let typed = read_line(&lead)?;
            if typed.is_empty() && (!is_required || field.get("default").is_some()) {
                break;
            }
            if is_removable && typed == "-" {
                content.shift_remove(name);
                break;
            }
            if let Some(value) = parse_field(&typed, &field["type"], &allowed) {
                content.insert(name.clone(), value);
                break;
            }
        }
    }
    Some(content)
}

fn allowed_values(field: &Value) -> Vec<&str> {
    let options = ["enum", "oneOf", "anyOf"].into_iter().filter_map(|key| field[key].as_array()).flatten();
    options.filter_map(|option| option.get("const").unwrap_or(option).as_str()).collect()
}

fn parse_field(typed: &str, kind: &Value, allowed: &[&str]) -> Option<Value> {
    let text = |text: &str| (!text.is_empty() && (allowed.is_empty() || allowed.contains(&text))).then(|| text.into());
    match (kind.as_str(), typed.to_lowercase().as_str()) {
        (Some("boolean"), "y" | "yes" | "true") => Some(true.into()),
        (Some("boolean"), "n" | "no" | "false") => Some(false.into()),
        (Some("boolean"), _) => None,
        (Some("integer"), _) => typed.parse::<i64>().ok().map(Value::from),
        (Some("number"), _) => typed.parse().ok().map(Value::Number),
        (Some("array"), _) => {
            typed.split(',').map(|item| text(item.trim())).collect::<Option<Vec<Value>>>().map(Value::from)
        }
        _ => text(typed),
    }
}
