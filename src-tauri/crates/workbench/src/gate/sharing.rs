//! Whether another agent may use a collection, which holds what other sessions have read.

use readback_types::{CallStatus, Error, ErrorCode, Result, SessionId};

use super::Entry;
use super::consent::Consents;
use crate::FrontEnd;
use crate::grants::{Allowed, Terms};
use crate::prompts::{Ask, Decision};
use crate::run::Run;

fn allowed(id: &SessionId, name: &str) -> Allowed {
    Allowed::Collection { id: id.clone(), name: name.into() }
}

impl Run {
    pub fn is_guest(&self) -> bool {
        self.workbench.front_end == FrontEnd::Agent
    }

    /// A connection needs no yes for a collection that it has made.
    pub fn own_collection(&self, id: &SessionId, name: &str) -> Result<()> {
        if self.is_guest() {
            self.grant(Decision::Session, allowed(id, name), Terms::default())?;
        }
        Ok(())
    }
}

pub(crate) async fn require_collection(id: &SessionId, name: &str, entry: &mut Entry) -> Result<()> {
    let (run, allowed, flag) = (entry.run.clone(), allowed(id, name), format!("collection:{name}"));
    let is_allowed = || run.workbench.flags.allow_name(&flag) || run.has_lease(&allowed, &Terms::default());
    if !run.is_guest() || is_allowed() {
        return Ok(());
    }
    let (front_end, prompts) = (run.workbench.front_end, &run.workbench.prompts);
    if !prompts.can_ask() {
        let (silence, pass) = (front_end.silence(), front_end.how_to_pass(&format!("--allow '{flag}'")));
        let message = format!("The collection \"{name}\" needs approval, and {silence}. {pass} to allow it.");
        return Err(Error::new(ErrorCode::Denied, message));
    }
    entry.show(CallStatus::Waiting);
    let consents = run.shared::<Consents>();
    let mut refused = consents.0.lock().await;
    if is_allowed() {
        return Ok(());
    }
    let mut decision = Decision::No;
    if !refused.contains(&allowed) {
        let message = format!("The agent asks for your collection \"{name}\".");
        let ask = Ask::Confirm { message, action: "Let it read, add and replace rows".into() };
        let answer = prompts.ask(Some(&run.session.id), Some(&run.id), ask, &[Decision::Run, Decision::Session]);
        decision = answer.await.map_or(Decision::No, |answer| answer.decision);
    }
    if decision == Decision::No {
        refused.insert(allowed);
        return Err(Error::new(ErrorCode::Denied, format!("The user declined to share the collection \"{name}\".")));
    }
    run.grant(decision, allowed, Terms::default()).map(drop)
}
