//! What the server pool needs from the workbench: secrets, a person, and someone to tell.

use std::io::IsTerminal;

use readback_mcp::{Elicitation, ElicitationAnswer, ToolProgress};
use readback_settings::Settings;
use readback_types::{Error, ErrorCode, Result, SessionId};
use secrecy::SecretString;

use crate::events::Events;
use crate::prompts::{Ask, Decision, Prompts};
use crate::{Event, FrontEnd, Topic, Workbench};

pub(super) struct Host {
    settings: Settings,
    prompts: Prompts,
    events: Events,
    front_end: FrontEnd,
}

impl Host {
    pub fn of(workbench: &Workbench) -> Self {
        Self {
            settings: workbench.settings.clone(),
            prompts: workbench.prompts.clone(),
            events: workbench.events.clone(),
            front_end: workbench.front_end,
        }
    }
}

#[async_trait::async_trait]
impl readback_mcp::Host for Host {
    fn expand(&self, text: &str) -> Result<String> {
        self.settings.expand(text)
    }

    fn secret(&self, name: &str) -> Result<Option<SecretString>> {
        self.settings.secrets().get(name)
    }

    fn set_secret(&self, name: &str, value: Option<&str>) -> Result<()> {
        match value {
            Some(value) => self.settings.secrets().set(name, value).map(drop),
            None => self.settings.secrets().delete(name),
        }
    }

    fn lock(&self, name: &str) -> Result<Box<dyn Send>> {
        Ok(Box::new(self.settings.lock(name)?))
    }

    fn private_variables(&self) -> Vec<String> {
        crate::preferences::private_variables(&self.settings)
    }

    fn started_from_desktop(&self) -> bool {
        self.front_end == FrontEnd::Window && !std::io::stdin().is_terminal()
    }

    async fn elicit(&self, question: Elicitation, session: Option<SessionId>) -> Result<ElicitationAnswer> {
        let nobody = format!("The server \"{}\" has a question, and {}.", question.server, self.front_end.silence());
        let answer = self.prompts.ask(session.as_ref(), None, Ask::Form(question), &[Decision::Once]).await;
        let answer = answer.ok_or_else(|| Error::new(ErrorCode::Denied, nobody))?;
        Ok(match answer.decision {
            Decision::No => ElicitationAnswer::Decline,
            _ => ElicitationAnswer::Accept { content: answer.content.unwrap_or_default() },
        })
    }

    async fn offer_sign_in(&self, server: &str, session: Option<&SessionId>) -> bool {
        let ask = Ask::Confirm {
            message: format!("The server \"{server}\" wants you to sign in."),
            action: "Sign in".into(),
        };
        let answer = self.prompts.ask(session, None, ask, &[Decision::Once]).await;
        answer.is_some_and(|answer| answer.decision == Decision::Once)
    }

    fn open_browser(&self, server: &str, url: &str) {
        // The event shows the address, for when no browser opens.
        self.events.emit(Event::SignIn { server: server.into(), url: url.into() });
        let _ = crate::opener::open(&self.settings, url);
    }

    fn changed(&self, _server: &str) {
        self.events.changed(Topic::Servers);
    }

    fn progress(&self, progress: ToolProgress) {
        self.events.emit(Event::ToolProgress(progress));
    }
}
