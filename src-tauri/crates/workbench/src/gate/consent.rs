//! Whether a hosted reader may have text from some origins.

use std::collections::HashSet;

use readback_types::{CallStatus, Error, ErrorCode, ModelRef, Origin, Result, ServerConfig};

use super::Entry;
use super::rules::program;
use crate::Workbench;
use crate::grants::{Allowed, Terms};
use crate::prompts::{Ask, Decision};
use crate::run::Run;

/// What the person has refused in a run, so that a batch asks once. The lock is held while asking.
#[derive(Default)]
pub(super) struct Consents(pub(super) tokio::sync::Mutex<HashSet<Allowed>>);

fn allowed(reader: &ModelRef, origin: &Origin) -> Allowed {
    Allowed::Hosted { origin: origin.clone(), provider: Some(reader.provider.clone()) }
}

/// The entry of the server that is this origin.
fn entry_of(workbench: &Workbench, origin: &Origin) -> Result<Option<ServerConfig>> {
    let Origin::Server(name) = origin else { return Ok(None) };
    Ok(workbench.servers()?.get(name).map(|server| server.config()))
}

fn terms_of(entry: Option<&ServerConfig>) -> Terms {
    let forbids = entry.is_some_and(|entry| entry.allow_hosted_readers == Some(false));
    Terms { program: entry.map(program), restraints: Vec::from_iter(forbids.then(|| "allowHostedReaders".into())) }
}

pub(crate) fn terms(workbench: &Workbench, origin: &Origin) -> Result<Terms> {
    Ok(terms_of(entry_of(workbench, origin)?.as_ref()))
}

fn refusal(reader: &ModelRef, origins: &[Origin], next_step: &str) -> Result<()> {
    let origins = Vec::from_iter(origins.iter().map(Origin::to_string)).join(" and ");
    let message = format!("{reader} is a hosted reader, and may not have text from {origins}. {next_step}");
    Err(Error::new(ErrorCode::Denied, message))
}

/// Checks the call's consent again as each of its requests leaves, which may be long after [`require`].
pub(super) fn guard(reader: &ModelRef, entry: &Entry) -> impl Fn() -> Result<()> + use<> {
    let (run, reader, origins) = (entry.run.clone(), reader.clone(), entry.consented.clone());
    move || {
        let lacking = lacking_consent(&run, &reader, origins.clone())?;
        if lacking.is_empty() { Ok(()) } else { refusal(&reader, &lacking, "Its consent was taken back.") }
    }
}

pub(super) async fn require(reader: &ModelRef, origins: Vec<Origin>, entry: &mut Entry) -> Result<()> {
    entry.consented.clone_from(&origins);
    let origins = lacking_consent(&entry.run, reader, origins)?;
    if origins.is_empty() { Ok(()) } else { Box::pin(ask(reader, origins, entry)).await }
}

fn lacking_consent(run: &Run, reader: &ModelRef, origins: Vec<Origin>) -> Result<Vec<Origin>> {
    let mut lacking = Vec::new();
    for origin in origins {
        if run.workbench.flags.allow_hosted(&origin) {
            continue;
        }
        let entry = entry_of(&run.workbench, &origin)?;
        let standing = match &origin {
            Origin::Server(_) => entry.as_ref().is_some_and(|entry| entry.allow_hosted_readers == Some(true)),
            Origin::Path(path) => {
                run.workbench.settings.preferences()?.allow_hosted_paths.iter().any(|allowed| path.starts_with(allowed))
            }
            Origin::Attachment(_) | Origin::Tool(_) => false,
        };
        if standing {
            continue;
        }
        let (allowed, terms) = (allowed(reader, &origin), terms_of(entry.as_ref()));
        let is_a_collections = || run.workbench.grants.cover_within(Some(&run.session.id), &allowed, &terms);
        if !run.has_lease(&allowed, &terms) && !is_a_collections() {
            lacking.push(origin);
        }
    }
    Ok(lacking)
}

async fn ask(reader: &ModelRef, origins: Vec<Origin>, entry: &mut Entry) -> Result<()> {
    let run = entry.run.clone();
    if !run.workbench.prompts.can_ask() {
        let flag = |origin: &Origin| match origin {
            Origin::Server(name) | Origin::Attachment(name) | Origin::Tool(name) => format!("--allow-hosted {name}"),
            Origin::Path(path) => format!("--allow-hosted {}", path.display()),
        };
        let pass = run.workbench.front_end.how_to_pass(&Vec::from_iter(origins.iter().map(flag)).join(" "));
        return refusal(
            reader,
            &origins,
            &format!("{pass}, set allowHostedReaders on a server, or use an on-device reader."),
        );
    }
    entry.show(CallStatus::Waiting);
    let consents = run.shared::<Consents>();
    let mut refused = consents.0.lock().await;
    let origins = lacking_consent(&run, reader, origins)?;
    if origins.is_empty() {
        return Ok(());
    }
    let mut decision = Decision::No;
    if !origins.iter().any(|origin| refused.contains(&allowed(reader, origin))) {
        let ask = Ask::Hosted { reader: reader.clone(), origins: origins.clone() };
        let answer =
            run.workbench.prompts.ask(Some(&run.session.id), Some(&run.id), ask, &[Decision::Run, Decision::Session]);
        decision = answer.await.map_or(Decision::No, |answer| answer.decision);
    }
    if decision == Decision::No {
        refused.extend(origins.iter().map(|origin| allowed(reader, origin)));
        return refusal(reader, &origins, "The user declined. An on-device reader needs no consent.");
    }
    for origin in &origins {
        run.grant(decision, allowed(reader, origin), terms(&run.workbench, origin)?)?;
    }
    Ok(())
}
