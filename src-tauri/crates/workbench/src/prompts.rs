//! Questions that wait for a person.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use indexmap::IndexMap;
use parking_lot::Mutex;
use readback_mcp::Elicitation;
use readback_types::{CallId, CallStatus, Error, ErrorCode, ModelRef, Origin, PromptId, Result, RunId, SessionId};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tokio::sync::oneshot;
use ts_rs::TS;

use crate::events::{Event, Events};
use crate::{FrontEnd, Workbench};

commands! {
    open_prompts() -> Vec<Prompt>;
    answer_prompt(id: PromptId, answer: PromptAnswer) -> ();
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Prompt {
    pub id: PromptId,
    pub session: Option<SessionId>,
    pub run: Option<RunId>,
    pub ask: Ask,
    /// The answers to offer. `no` is always the last.
    pub choices: Vec<Decision>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Ask {
    /// May these calls of one tool run? In a replay, they would repeat or add a side effect.
    Calls { tool: String, server: Option<String>, calls: Vec<AskedCall>, replay: bool },
    /// May this reader's provider have text from these origins?
    Hosted { reader: ModelRef, origins: Vec<Origin> },
    /// A server's own question.
    Form(Elicitation),
    /// Yes or no. `action` is the word on the button.
    Confirm { message: String, action: String },
}

/// The question in plain text, for a front end that has no card for it.
impl fmt::Display for Ask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Calls { tool, server, calls, replay } => {
                let place = server.as_ref().map(|server| format!(" on the server \"{server}\"")).unwrap_or_default();
                let warning = if *replay { " This is a replay, and the record has no success for it." } else { "" };
                let plural = if calls.len() == 1 { "" } else { "s" };
                write!(f, "Run {tool}{place}? {} call{plural}.{warning}", calls.len())?;
                calls.iter().try_for_each(|call| write!(f, "\n{call}"))
            }
            Self::Hosted { reader, origins } => {
                let origins = Vec::from_iter(origins.iter().map(Origin::to_string)).join(" and ");
                write!(f, "Send text from {origins} to the hosted reader {reader}?")
            }
            Self::Form(form) => write!(f, "The server \"{}\" asks: {}", form.server, form.message),
            Self::Confirm { message, action } => write!(f, "{message} {action}?"),
        }
    }
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct AskedCall {
    pub id: CallId,
    pub line: Option<u32>,
    /// JSON, in full and with its digits as written.
    pub arguments: Arc<String>,
    /// A diff of what the call would change.
    pub preview: Option<String>,
    /// In a replay: the call that stood in its place before.
    pub earlier: Option<EarlierCall>,
}

impl fmt::Display for AskedCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!("line {line}: ")).unwrap_or_default();
        write!(f, "  {line}{}", self.arguments)?;
        if let Some(earlier) = &self.earlier {
            let status = serde_json::json!(earlier.status);
            write!(f, "\n    before ({}): {}", status.as_str().unwrap_or_default(), earlier.arguments)?;
            if earlier.in_doubt {
                f.write_str("\n    It may have taken effect. On a no, the script goes on without sending it again.")?;
            }
        }
        self.preview.iter().try_for_each(|diff| write!(f, "\n{diff}"))
    }
}

impl AskedCall {
    pub(crate) fn is_in_doubt(&self) -> bool {
        self.earlier.as_ref().is_some_and(|earlier| earlier.in_doubt)
    }
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct EarlierCall {
    pub arguments: Arc<String>,
    pub status: CallStatus,
    pub in_doubt: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Decision {
    /// Yes, to what the prompt lists.
    Once,
    Run,
    Session,
    Always,
    No,
}

#[derive(Clone, Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct PromptAnswer {
    pub decision: Decision,
    /// A form's fields.
    pub content: Option<Map<String, Value>>,
}

type Waiting = IndexMap<PromptId, (Prompt, oneshot::Sender<PromptAnswer>)>;

#[derive(Clone)]
pub(crate) struct Prompts {
    waiting: Arc<Mutex<Waiting>>,
    events: Events,
    can_ask: Arc<AtomicBool>,
}

impl Prompts {
    pub fn new(events: Events, front_end: FrontEnd) -> Self {
        Self { waiting: Arc::default(), events, can_ask: Arc::new((front_end != FrontEnd::Headless).into()) }
    }

    pub fn can_ask(&self) -> bool {
        self.can_ask.load(Ordering::Relaxed)
    }

    /// Another agent's client says with its calls whether it takes questions.
    pub fn set_can_ask(&self, can_ask: bool) {
        self.can_ask.store(can_ask, Ordering::Relaxed);
    }

    pub fn is_open_in(&self, session: &SessionId) -> bool {
        self.waiting.lock().values().any(|(prompt, _)| prompt.session.as_ref() == Some(session))
    }

    /// `yes` lists the ways to agree. `None` means that nobody can be asked.
    /// Dropping the future withdraws the prompt.
    pub async fn ask(
        &self,
        session: Option<&SessionId>,
        run: Option<&RunId>,
        ask: Ask,
        yes: &[Decision],
    ) -> Option<PromptAnswer> {
        if !self.can_ask() {
            return None;
        }
        let id = PromptId::generate();
        let choices = [yes, &[Decision::No]].concat();
        let prompt = Prompt { id: id.clone(), session: session.cloned(), run: run.cloned(), ask, choices };
        let (sender, answer) = oneshot::channel();
        self.waiting.lock().insert(id.clone(), (prompt, sender));
        self.events.emit(Event::PromptOpened { id: id.clone(), session: session.cloned() });
        let _withdrawal = Withdrawal { prompts: self, id };
        answer.await.ok()
    }
}

struct Withdrawal<'a> {
    prompts: &'a Prompts,
    id: PromptId,
}

impl Drop for Withdrawal<'_> {
    fn drop(&mut self) {
        self.prompts.waiting.lock().shift_remove(&self.id);
        self.prompts.events.emit(Event::PromptClosed { id: self.id.clone() });
    }
}

impl Workbench {
    /// The oldest first.
    pub async fn open_prompts(&self) -> Result<Vec<Prompt>> {
        Ok(self.prompts.waiting.lock().values().map(|(prompt, _)| prompt.clone()).collect())
    }

    pub async fn answer_prompt(&self, id: PromptId, answer: PromptAnswer) -> Result<()> {
        let mut waiting = self.prompts.waiting.lock();
        if waiting.get(&id).is_some_and(|(prompt, _)| !prompt.choices.contains(&answer.decision)) {
            return Err(Error::invalid("That is not one of this question's answers."));
        }
        let (_, asker) = waiting
            .shift_remove(&id)
            .ok_or_else(|| Error::new(ErrorCode::Conflict, "That question is no longer open."))?;
        let _ = asker.send(answer);
        Ok(())
    }
}
