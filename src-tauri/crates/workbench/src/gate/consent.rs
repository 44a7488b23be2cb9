//! Whether a hosted reader may have text from some origins.

use std::collections::HashSet;

use readback_types::{CallStatus, Error, ErrorCode, ModelRef, Origin, Result};

use super::Entry;
use crate::prompts::{Ask, Decision};
use crate::run::Run;
use crate::session_state::Grant;

/// What the person has refused in a run, so that a batch asks once. The lock is held while asking.
#[derive(Default)]
pub(crate) struct Consents(tokio::sync::Mutex<HashSet<Grant>>);

fn grant(reader: &ModelRef, origin: &Origin) -> Grant {
    Grant::Hosted { origin: origin.clone(), provider: reader.provider.clone() }
}

pub(super) async fn require(reader: &ModelRef, origins: Vec<Origin>, entry: &mut Entry) -> Result<()> {
    let origins = lacking_consent(&entry.run, reader, origins)?;
    if origins.is_empty() { Ok(()) } else { Box::pin(ask(reader, origins, entry)).await }
}

fn lacking_consent(run: &Run, reader: &ModelRef, origins: Vec<Origin>) -> Result<Vec<Origin>> {
    let mut lacking = Vec::new();
    for origin in origins {
        let grant = grant(reader, &origin);
        let granted = run.grants.lock().contains(&grant) || run.session.grants.lock().contains(&grant);
        if granted || run.workbench.flags.allow_hosted(&origin) {
            continue;
        }
        let standing = match &origin {
            Origin::Server(name) => run
                .workbench
                .servers()?
                .get(name)
                .is_some_and(|server| server.config().allow_hosted_readers == Some(true)),
            Origin::Path(path) => run.preferences.allow_hosted_paths.iter().any(|allowed| path.starts_with(allowed)),
            Origin::Attachment(_) | Origin::Tool(_) => false,
        };
        if !standing {
            lacking.push(origin);
        }
    }
    Ok(lacking)
}

async fn ask(reader: &ModelRef, origins: Vec<Origin>, entry: &mut Entry) -> Result<()> {
    let run = entry.run.clone();
    let refusal = |origins: &[Origin], next_step: &str| {
        let origins = Vec::from_iter(origins.iter().map(Origin::to_string)).join(" and ");
        let message = format!("{reader} is a hosted reader, and may not have text from {origins}. {next_step}");
        Err(Error::new(ErrorCode::Denied, message))
    };
    if !run.workbench.prompts.can_ask() {
        let flag = |origin: &Origin| match origin {
            Origin::Server(name) | Origin::Attachment(name) | Origin::Tool(name) => format!("--allow-hosted {name}"),
            Origin::Path(path) => format!("--allow-hosted {}", path.display()),
        };
        let flags = Vec::from_iter(origins.iter().map(flag)).join(" ");
        return refusal(
            &origins,
            &format!("Pass {flags}, set allowHostedReaders on a server, or use an on-device reader."),
        );
    }
    entry.show(CallStatus::Waiting);
    let mut refused = run.consents.0.lock().await;
    let origins = lacking_consent(&run, reader, origins)?;
    if origins.is_empty() {
        return Ok(());
    }
    let mut decision = Decision::No;
    if !origins.iter().any(|origin| refused.contains(&grant(reader, origin))) {
        let ask = Ask::Hosted { reader: reader.clone(), origins: origins.clone() };
        let answer =
            run.workbench.prompts.ask(Some(&run.session.id), Some(&run.id), ask, &[Decision::Run, Decision::Session]);
        decision = answer.await.map_or(Decision::No, |answer| answer.decision);
    }
    let grants = origins.iter().map(|origin| grant(reader, origin));
    if decision == Decision::No {
        refused.extend(grants);
        return refusal(&origins, "The user declined. An on-device reader needs no consent.");
    }
    grants.for_each(|grant| run.grant(decision, grant));
    Ok(())
}
