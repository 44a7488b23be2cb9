//! Our prompts as forms for another agent's user.

use std::collections::HashMap;

use readback_mcp::ElicitationAnswer;
use readback_mcp::serve::{News, Question};
use readback_types::PromptId;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio_util::task::AbortOnDropHandle;

use crate::Workbench;
use crate::prompts::{Ask, Decision, Prompt, PromptAnswer};

const FIELD: &str = "allow";
/// "Always" would reach past this connection, so it is given only in Readback itself.
const OFFERED: [(Decision, &str); 3] =
    [(Decision::Once, "Once"), (Decision::Run, "For this script"), (Decision::Session, "For this connection")];

/// The prompts that are out with the client.
#[derive(Default)]
pub(super) struct Asking(HashMap<PromptId, AbortOnDropHandle<()>>);

impl Asking {
    /// With no call to carry it, the answer is no.
    pub fn put(&mut self, workbench: &Workbench, call: Option<mpsc::UnboundedSender<News>>, prompt: Prompt) {
        let (answer, answered) = oneshot::channel();
        let question = Question { message: prompt.ask.to_string(), schema: schema(&prompt), answer };
        call.inspect(|call| drop(call.send(News::Question(question))));
        let (workbench, id) = (workbench.clone(), prompt.id.clone());
        let task = tokio::spawn(async move {
            let answer = decided(&prompt, answered.await.unwrap_or(ElicitationAnswer::Cancel));
            // It may have been withdrawn just now.
            let _ = workbench.answer_prompt(prompt.id, answer).await;
        });
        self.0.insert(id, AbortOnDropHandle::new(task));
    }

    pub fn withdraw(&mut self, id: &PromptId) {
        self.0.remove(id);
    }
}

/// The ways to agree, the narrowest first.
fn offered(prompt: &Prompt) -> impl Iterator<Item = (Decision, &'static str)> {
    OFFERED.into_iter().filter(|(decision, _)| prompt.choices.contains(decision))
}

fn schema(prompt: &Prompt) -> Value {
    if let Ask::Form(form) = &prompt.ask {
        return form.schema.clone();
    }
    let (values, names): (Vec<_>, Vec<_>) = offered(prompt).unzip();
    let choice =
        json!({ "type": "string", "title": "Allow", "enum": values, "enumNames": names, "default": values.first() });
    json!({ "type": "object", "properties": { FIELD: choice } })
}

fn decided(prompt: &Prompt, answer: ElicitationAnswer) -> PromptAnswer {
    let ElicitationAnswer::Accept { content } = answer else {
        return PromptAnswer { decision: Decision::No, content: None };
    };
    if let Ask::Form(_) = prompt.ask {
        return PromptAnswer { decision: Decision::Once, content: Some(content) };
    }
    let is_chosen = |decision: &Decision| content.get(FIELD).is_none_or(|chosen| *chosen == json!(decision));
    let decision = offered(prompt).map(|(decision, _)| decision).find(is_chosen);
    PromptAnswer { decision: decision.unwrap_or(Decision::No), content: None }
}
